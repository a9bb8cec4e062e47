//! The same work on both devices.

use glassgraph::data::{Dataset, Encoding, Inputs, Level};
use glassgraph::models::{
    Architecture, Blueprint, Classifier, ClassifierGraph, ClassifierSettings, ClassifierTrainer,
    Embedder, Examples, Supervision, Trainer,
};
use glassgraph::{Device, Result, Settings};

const STEPS: usize = 6;
const CLASSES: [&str; 3] = ["a", "b", "c"];

/// Each is the largest difference from the CPU's results, as a share of the largest of those.
pub struct Gaps {
    /// Of a model that was trained on the CPU, and applied on both.
    pub to_gpu: f64,
    /// Of one that was trained on the GPU, and applied there and, from its file, on the CPU.
    pub from_gpu: f64,
    /// Of each step's losses.
    pub training: f64,
    /// The same on the CPU at half the learning rate, which the tolerance must catch.
    pub control: f64,
}

/// Between two lists of results. A NaN, or a result that is missing, is as far off as can be.
fn gap(found: &[Vec<f32>], expected: &[Vec<f32>]) -> f64 {
    let mut worst = if found.len() == expected.len() { 0.0 } else { f32::INFINITY };
    for (found, expected) in found.iter().zip(expected) {
        let scale = expected.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let gaps = found.iter().zip(expected).map(|(a, b)| (a - b).abs() / scale);
        let gaps = gaps.chain((found.len() != expected.len()).then_some(f32::NAN));
        worst =
            gaps.fold(worst, |most, gap| if gap.is_nan() { f32::INFINITY } else { most.max(gap) });
    }
    worst.into()
}

fn labelled(dataset: &Dataset) -> Vec<(usize, u32)> {
    (0..dataset.item_count()).map(|item| (item, (item % CLASSES.len()) as u32)).collect()
}

pub fn embedder(dataset: &Dataset, settings: &Settings, gpu: Device) -> Result<Gaps> {
    let encoding = Encoding::fit(dataset);
    let inputs = encoding.apply(dataset)?;
    let (items, classes) = (&labelled(dataset), &CLASSES.map(String::from));
    let is_supervised = settings.method.is_supervised();
    let examples =
        if is_supervised { Examples::Labelled { items, classes } } else { Examples::All };
    // Takes some steps on each of `devices` in turn, going from one to the next by a checkpoint.
    let train = |devices: &[Device], settings: &Settings| -> Result<_> {
        let (mut losses, mut last) = (Vec::new(), None::<Trainer>);
        for &device in devices {
            let (encoding, settings) = (encoding.clone(), settings.clone());
            let mut trainer =
                Trainer::on(examples, &inputs, dataset.level, encoding, settings, device)?;
            if let Some(last) = last {
                trainer = trainer.restore(&last.checkpoint())?;
            }
            for _ in 0..STEPS / devices.len() {
                losses.push(
                    trainer.step()?.0.into_values().flatten().map(|loss| loss as f32).collect(),
                );
            }
            last = Some(trainer);
        }
        Ok((losses, last.expect("there are devices").finish()))
    };
    let cpu = Device::CPU;
    let ((expected, of_cpu), (found, of_gpu)) =
        (train(&[cpu], settings)?, train(&[gpu], settings)?);
    let moved = train(&[gpu, cpu, gpu], settings)?.0;
    let slower = Settings { learning_rate: settings.learning_rate / 2.0, ..settings.clone() };
    let reopened = Embedder::from_bytes(&of_gpu.to_bytes())?;
    Ok(Gaps {
        to_gpu: gap(&results(&of_cpu.clone().on(gpu), &inputs)?, &results(&of_cpu, &inputs)?),
        from_gpu: gap(&results(&of_gpu, &inputs)?, &results(&reopened, &inputs)?),
        training: gap(&found, &expected).max(gap(&moved, &expected)),
        control: gap(&train(&[cpu], &slower)?.0, &expected),
    })
}

/// All that the jobs ask of a model.
fn results(model: &Embedder, inputs: &Inputs) -> Result<Vec<Vec<f32>>> {
    let (embedding, mut results) = (model.embed(inputs)?, model.layers(inputs));
    results.push(model.encode(inputs, None));
    results.extend(model.logits(&embedding));
    let features = model.feature_importance(inputs).unwrap_or_default();
    results.push(features.iter().filter_map(|feature| Some(feature.importance? as f32)).collect());
    if model.level() == Level::Node {
        results.push(model.explain(inputs, inputs.graphs.node_count() - 1)?.vector);
    }
    results.extend([embedding.vectors, embedding.scores]);
    Ok(results)
}

pub fn classifier(dataset: &Dataset, architecture: Architecture, gpu: Device) -> Result<Gaps> {
    let (encoding, examples) = (Encoding::fit(dataset), &labelled(dataset));
    let inputs = encoding.apply(dataset)?;
    let usual = ClassifierSettings { architecture, ..Default::default() };
    let [on_cpu, on_gpu] = [Device::CPU, gpu].map(|on| ClassifierGraph::new(&inputs, &usual, on));
    let train = |graph, learning_rate| -> Result<_> {
        let settings = ClassifierSettings { learning_rate, ..usual.clone() };
        let (class_names, encoding) = (CLASSES.map(String::from).into(), encoding.clone());
        let blueprint = Blueprint { settings, depth: 2, seed: 0, class_names, encoding };
        let supervision = Supervision { examples, balanced: true, overlap: Some((1.0, &[[0, 1]])) };
        let mut trainer = ClassifierTrainer::new(graph, blueprint, supervision)?;
        let losses: Result<Vec<_>> = (0..STEPS).map(|_| Ok(vec![trainer.step()? as f32])).collect();
        Ok((losses?, trainer.classifier()))
    };
    let results = |model: &Classifier, graph| {
        let outputs = model.run(graph);
        let again = model.rerun(graph, 0, outputs.layers[0].clone());
        [outputs.layers, vec![outputs.logits, again]].concat()
    };
    let ((expected, of_cpu), (found, of_gpu)) = (train(&on_cpu, 0.01)?, train(&on_gpu, 0.01)?);
    let (reopened, ()) = Classifier::from_bytes(&of_gpu.to_bytes(&()))?;
    Ok(Gaps {
        to_gpu: gap(&results(&of_cpu, &on_gpu), &results(&of_cpu, &on_cpu)),
        from_gpu: gap(&results(&of_gpu, &on_gpu), &results(&reopened, &on_cpu)),
        training: gap(&found, &expected),
        control: gap(&train(&on_cpu, 0.005)?.0, &expected),
    })
}
