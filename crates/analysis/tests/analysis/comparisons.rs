//! Sweeps and interventions, on analyses whose headline figures are set by hand.

use glassgraph_analysis::*;

use crate::case::*;

/// `base` with the given accuracy and quality, on validation and test rows alike.
fn scoring(base: &Analysis, accuracy: f64, quality: f64) -> Analysis {
    let mut analysis = base.clone();
    [&mut analysis.validation, &mut analysis.test]
        .into_iter()
        .flatten()
        .for_each(|own| own.accuracy = accuracy);
    let last = analysis.layers.last_mut().unwrap();
    (last.quality.as_mut().unwrap().score, last.validation_quality) = (quality, Some(quality));
    analysis
}

/// A sweep with the given mean accuracy and quality at each depth, give or take `noise`.
pub fn sweep(means: &[(f64, f64)], seeds: u64, noise: f64) -> DepthSweep {
    let (base, mut sweep, mut random) =
        (Case::healthy().analyse(), DepthSweep::default(), fastrand::Rng::with_seed(0));
    for (&(accuracy, quality), depth) in means.iter().zip(1..) {
        let mut offsets = || {
            let mut offsets =
                Vec::from_iter((0..seeds).map(|at| noise * (at as f64 - (seeds - 1) as f64 / 2.0)));
            random.shuffle(&mut offsets);
            offsets
        };
        for (seed, (a, b)) in (0..).zip(offsets().into_iter().zip(offsets())) {
            // Seeds differ far more than depths do, so only paired tests can see anything.
            let luck = 0.02 * seed as f64;
            sweep
                .add(depth, seed, scoring(&base, accuracy + a + luck, quality + b - luck))
                .unwrap();
        }
    }
    sweep
}

fn summary(sweep: &DepthSweep) -> Depths {
    sweep.summary(&Settings::default()).unwrap()
}

fn first_words(depths: Depths) -> String {
    Inspection::of_sweep(depths, Experiments::default(), &Settings::default()).diagnosis.remove(0)
}

#[test]
fn each_verdict_follows_from_its_changes() {
    let means =
        [(0.7, 0.5), (0.75, 0.6), (0.78, 0.5), (0.75, 0.6), (0.75, 0.5), (0.7, 0.4), (0.7, 0.4)];
    let depths = summary(&sweep(&means, 6, 0.001));
    use Verdict::*;
    let verdicts: Vec<Verdict> = depths.steps.iter().map(|step| step.verdict).collect();
    assert_eq!(
        verdicts,
        [Gain, WrongReasons, CleanerButLessAccurate, HiddenDegradation, Loss, Inconclusive]
    );
    assert_eq!(
        Vec::from_iter(depths.findings.iter().map(|own| (own.kind, own.depth))),
        [(Kind::WrongReasons, Some(3))]
    );
    assert_near(depths.steps[0].similarity, 1.0, 1e-6);
    assert_near(depths.depths[0].seed_similarity, 1.0, 1e-6);
    assert!(
        first_words(depths)
            .starts_with("Recommended depth: 3. When the 6 seeds are resampled, depth 3 wins 100%")
    );
}

#[test]
fn intervals_are_students() {
    // Five values 0.02 apart have a standard error of 0.02 √0.5, and t(4) at 97.5% is 2.776445.
    let depth = summary(&sweep(&[(0.7, 0.5)], 5, 0.0)).depths.remove(0);
    assert_near(depth.accuracy, 0.74, 1e-12);
    assert_near(depth.accuracy_interval.unwrap()[1], 0.74 + 2.776445 * 0.02 * 0.5f64.sqrt(), 1e-7);
}

#[test]
fn the_shallowest_adequate_depth_is_recommended() {
    let choice = |means: &[(f64, f64)]| summary(&sweep(means, 5, 0.0)).recommended_depth;
    assert_eq!(choice(&[(0.7, 0.9), (0.795, 0.5), (0.8, 0.5)]), 2);
    assert_eq!(choice(&[(0.7, 0.9), (0.8, 0.5), (0.795, 0.6)]), 3);
    assert_eq!(choice(&[(0.7, 0.9), (0.8, 0.5), (0.78, 0.6)]), 2);
}

#[test]
fn doubtful_sweeps_say_inconclusive() {
    for (seeds, noise, second, doubt) in [
        (1, 0.0, 0.8, Doubt::FewSeeds),
        (4, 0.0, 0.8, Doubt::FewSeeds),
        (8, 0.002, 0.71, Doubt::Unstable),
    ] {
        let depths = summary(&sweep(&[(0.7, 0.6), (second, 0.5)], seeds, noise));
        assert_eq!(depths.inconclusive, Some(doubt));
        assert_eq!(depths.steps[0].verdict == Verdict::Inconclusive, seeds < 5);
        assert!(first_words(depths).starts_with("Inconclusive: depth "));
    }
    assert!(DepthSweep::default().summary(&Settings::default()).is_err());
}

#[test]
fn a_sweep_reports_the_faults_that_most_seeds_have() {
    let [healthy, failed] =
        [Case::healthy(), Case { predictions: predicting(&[0; 800]), ..Case::healthy() }]
            .map(|case| case.analyse());
    let with_failures = |counts: [u64; 2]| {
        let mut sweep = DepthSweep::default();
        for (depth, seed) in (0..10).map(|at| (at / 5, at as u64 % 5)) {
            sweep
                .add(depth + 1, seed, if seed < counts[depth] { &failed } else { &healthy }.clone())
                .unwrap();
        }
        summary(&sweep)
    };
    let findings = with_failures([2, 3]).findings;
    assert_eq!(
        Vec::from_iter(findings.iter().map(|own| (own.kind, own.depth))),
        [(Kind::NotTrained, Some(2))]
    );
    assert!(findings[0].message.starts_with("Depth 2, in 3 of 5 seeds"));
    let text =
        Inspection::of_sweep(with_failures([0, 5]), Experiments::default(), &Settings::default())
            .diagnosis;
    assert_says(&text[1], "No fault found at depth 1");
    assert_says(&text[2], "Not at the recommended depth. Depth 2, in 5 of 5 seeds");
    assert_eq!(with_failures([5, 5]).inconclusive, Some(Doubt::NotTrained));
    assert!(DepthSweep::default().add(1, 0, Case::healthy().bare().analyse()).is_err());
}

#[test]
fn rare_labels_choose_the_depth_by_average_precision() {
    let mut sweep = DepthSweep::default();
    for (depth, accuracy, precision) in [(1, 0.99, 0.1), (2, 0.9, 0.6)] {
        let mut analysis = scoring(&Case::healthy().analyse(), accuracy, 0.5);
        analysis.rare_labels = true;
        [&mut analysis.validation, &mut analysis.test]
            .into_iter()
            .flatten()
            .for_each(|own| own.average_precision = Some(precision));
        sweep.add(depth, 0, analysis).unwrap();
    }
    assert_eq!(summary(&sweep).recommended_depth, 2);
}

#[test]
fn an_automatic_sweep_stops_after_two_depths_that_change_nothing() {
    let means = [(0.7, 0.5), (0.8, 0.5), (0.8, 0.5), (0.7, 0.5)];
    let settled = [0, 1, 2, 3, 4]
        .map(|count| sweep(&means[..count], 2, 0.0).is_settled(&Settings::default()));
    assert_eq!(settled, [false, false, false, false, true]);
}

#[test]
fn widths_are_compared_on_equal_subsets() {
    let (labels, mut random, mut sweep) =
        (cycle(2000, 2), fastrand::Rng::with_seed(0), WidthSweep::default());
    for width in [8, 64] {
        let noisy = layer(&labels, width, |class, neuron| {
            f32::from(neuron % 2 == class) + 4.0 * random.f32()
        });
        sweep.add(width, 0, &Case::perfect(&labels, vec![noisy]).analyse()).unwrap();
    }
    let widths = sweep.summary(&Settings::default());
    let narrow = widths[0].quality.unwrap().mean;
    assert!(widths[1].quality.unwrap().mean > narrow + 0.2);
    widths.iter().for_each(|width| assert_near(width.subset_quality.unwrap().mean, narrow, 0.08));
}

#[test]
fn grokking_is_a_late_rise_after_the_fit() {
    let base = Case::healthy().analyse();
    let history = |validation: [f64; 6]| {
        let mut history = History::default();
        for (at, accuracy) in validation.into_iter().enumerate() {
            let mut analysis = scoring(&base, accuracy, 0.5);
            analysis.training.as_mut().unwrap().accuracy = if at == 0 { 0.2 } else { 1.0 };
            history.add(10 * at, None, &analysis, &Settings::default()).unwrap();
        }
        history
    };
    let late = history([0.25, 0.25, 0.25, 0.3, 0.75, 0.75]);
    assert_eq!(
        late.grokking,
        Some(Grokking { fitted_epoch: 10, generalised_epoch: 40, rise: 0.5 })
    );
    assert_near(late.snapshots[1].tracking.as_ref().unwrap().similarity, 1.0, 1e-6);
    assert_eq!(history([0.25, 0.5, 0.75, 0.75, 0.75, 0.75]).grokking, None);
    assert_eq!(history([0.25, 0.7, 0.7, 0.7, 0.7, 0.75]).grokking, None);
}

#[test]
fn an_ablation_must_beat_random_neurons() {
    // Neuron 63 stands for both 0 and 1. The model takes the first `wrong` rows of 1 for 0.
    let labels = cycle(800, 4);
    let guesses = |wrong: usize| {
        let classes = labels
            .iter()
            .enumerate()
            .map(|(row, &class)| if class == 1 && row / 4 < wrong { 0 } else { class });
        Predictions::from_classes(classes.collect())
    };
    let layers = vec![layer(&labels, 64, |class, neuron| {
        f32::from(if neuron == 63 { class < 2 } else { neuron % 4 == class })
    })];
    let case = Case { predictions: guesses(40).ok(), ..Case::perfect(&labels, layers) };
    let analysis = case.analyse();
    for (suspect, others, outcome) in
        [(0, 40, Outcome::Helped), (120, 40, Outcome::Harmed), (0, 0, Outcome::Inconclusive)]
    {
        let rerun = |silenced: &[(usize, f32)]| {
            guesses(if silenced == [(63, 0.5)] { suspect } else { others })
        };
        let ablations = case.inspect(|inspector, _| inspector.ablate(&analysis, 0, rerun)).unwrap();
        assert_eq!(
            Vec::from_iter(ablations.iter().map(|own| (
                own.classes,
                &own.neurons[..],
                own.outcome
            ))),
            [([0, 1], &[63][..], outcome)]
        );
    }
}

#[test]
fn the_penalty_is_judged_by_paired_differences() {
    let base = Case::healthy().analyse();
    let judge = |seeds: u64, accuracy: f64, quality: f64| {
        let mut sweep = PenaltySweep::default();
        for (seed, luck) in (0..seeds).map(|seed| (seed, 0.03 * seed as f64)) {
            for (strength, accuracy, quality) in
                [(10.0, 0.1, 0.9), (0.0, 0.75, 0.5), (0.5, accuracy, quality)]
            {
                sweep.add(strength, seed, &scoring(&base, accuracy + luck, quality)).unwrap();
            }
        }
        let penalty = sweep.summary(&[[0, 1]], &Settings::default()).unwrap();
        assert_eq!(penalty.strength, 0.5);
        let (outcome, penalty) = (penalty.outcome, Some(penalty));
        let experiments = Experiments { penalty, ..Experiments::default() };
        let text = Inspection::of_model(base.clone(), experiments, &Settings::default()).diagnosis;
        let only_cleaner = outcome == Outcome::Helped && accuracy == 0.75;
        assert_eq!(text.concat().contains("helped quality, but not accuracy"), only_cleaner);
        outcome
    };
    assert_eq!([judge(5, 0.76, 0.5), judge(5, 0.75, 0.6)], [Outcome::Helped; 2]);
    assert_eq!([judge(5, 0.75, 0.5), judge(4, 0.76, 0.6)], [Outcome::Inconclusive; 2]);
    assert_eq!(judge(5, 0.7, 0.6), Outcome::Harmed);
}
