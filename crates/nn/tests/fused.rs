//! Every fused and portable operation against its composed form, in values and gradients.

use std::sync::Arc;

use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use glassgraph_data::{Features, Graphs, Inputs, SparseRows};
use glassgraph_nn::*;

/// Widths that exercise every size of strip, whole, ragged and partial.
const WIDTHS: [usize; 12] = [1, 3, 8, 15, 20, 32, 40, 45, 50, 64, 77, 136];

fn random(rng: &mut Rng, rows: usize, width: usize) -> Tensor<2> {
    let values = (0..rows * width).map(|_| 2.0 * rng.f32() - 1.0).collect();
    matrix(values, [rows, width], &Device::flex().autodiff()).require_grad()
}

fn activation(rng: &mut Rng) -> Activation {
    let dropout = Activation::ReluDropout(0.3, Noise::new(rng.u64(..)));
    rng.choice([Activation::Identity, Activation::Relu, dropout]).unwrap()
}

fn assert_close(fused: Tensor<2>, composed: Tensor<2>, what: &str) {
    assert_eq!(fused.dims(), composed.dims(), "{what}");
    let (fused, composed) = (to_vec(fused), to_vec(composed));
    let scale = composed.iter().fold(1.0f32, |most, value| most.max(value.abs()));
    for (at, (a, b)) in fused.iter().zip(&composed).enumerate() {
        assert!((a - b).abs() <= 2e-5 * scale, "{what}, value {at}: {a} against {b}");
    }
}

/// Each of `forms` of `op` against the last, which is the composed one.
fn assert_agree<T: Clone>(
    rng: &mut Rng,
    inputs: &[Option<Tensor<2>>],
    op: T,
    forms: &[fn(T) -> Tensor<2>],
) {
    let seed = rng.u64(..);
    let run = |form: &fn(T) -> Tensor<2>| {
        let result = form(op.clone());
        let [rows, width] = result.dims();
        let probe = random(&mut Rng::with_seed(seed), rows, width).detach();
        let gradients = (result.clone() * probe).sum().backward();
        let gradients = inputs.iter().flatten().map(|input| input.grad(&gradients).unwrap());
        [result].into_iter().chain(gradients).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = forms.iter().map(run).collect();
    let composed = results.pop().unwrap();
    for (form, results) in results.into_iter().enumerate() {
        for (at, (a, b)) in results.into_iter().zip(&composed).enumerate() {
            assert_close(a, b.clone(), &format!("case {seed}, form {form}, result {at}"));
        }
    }
}

#[test]
fn aggregate() {
    for seed in 0..64 {
        let rng = &mut Rng::with_seed(seed);
        let (width, sources, self_term) =
            (WIDTHS[seed as usize % WIDTHS.len()], rng.u32(1..900), rng.bool());
        let targets = if self_term { sources } else { rng.u32(1..900) };
        let (edges, kinds) = (rng.u32(1..2000), rng.choice([1, 4, 1500]).unwrap());
        let link = |_| Link {
            source: rng.u32(..sources),
            target: rng.u32(..targets),
            weight: rng.f32() + 0.5,
            edge: rng.u32(..edges),
            kind: rng.u32(..kinds),
        };
        let links: Vec<Link> = (0..2 * edges).map(link).collect();
        let adjacency = Adjacency::new(sources as usize, targets as usize, &links);
        let op = Aggregate {
            adjacency: Arc::new(if self_term { adjacency.with_self_term() } else { adjacency }),
            x: random(rng, sources as usize, width),
            gates: rng.bool().then(|| random(rng, edges as usize, 1)),
            terms: rng.bool().then(|| random(rng, kinds as usize, width)),
            bias: rng.bool().then(|| random(rng, 1, width)),
            activation: activation(rng),
        };
        let inputs = [Some(op.x.clone()), op.gates.clone(), op.terms.clone(), op.bias.clone()];
        assert_agree(
            rng,
            &inputs,
            op,
            &[Aggregate::apply, Aggregate::portable, Aggregate::composed],
        );
    }
}

/// One segment, or many that include empty ones, single rows and one that spans blocks.
fn segments(rng: &mut Rng) -> Segments {
    if rng.bool() {
        return Segments::new([rng.usize(5..900)]);
    }
    Segments::new([0, 1, 450].into_iter().chain((0..rng.usize(..20)).map(|_| rng.usize(5..40))))
}

#[test]
fn dense() {
    for seed in 0..96 {
        let rng = &mut Rng::with_seed(seed);
        let (inputs, outputs) = (WIDTHS[seed as usize % WIDTHS.len()], rng.choice(WIDTHS).unwrap());
        let segments = segments(rng);
        let x = random(rng, segments.rows(), inputs);
        let norm = (seed % 5 > 1).then(|| Norm {
            moments: Moments::of(&x, &segments),
            measured: rng.bool(),
            affine: rng.bool().then(|| [random(rng, 1, inputs), random(rng, 1, inputs)]),
            activation: activation(rng),
        });
        let op = Dense {
            x,
            norm,
            weight: random(rng, inputs, outputs),
            bias: rng.bool().then(|| random(rng, 1, outputs)),
            activation: activation(rng),
        };
        let mut inputs = vec![Some(op.x.clone()), Some(op.weight.clone()), op.bias.clone()];
        inputs.extend(op.norm.iter().flat_map(|norm| norm.affine.clone()).flatten().map(Some));
        assert_agree(rng, &inputs, op, &[Dense::apply, Dense::portable, Dense::composed]);
    }
}

#[test]
fn moments() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let segments = segments(rng);
        let x = random(rng, segments.rows(), WIDTHS[seed as usize % WIDTHS.len()]) + 20.0;
        let composed = Moments::composed(x.clone(), &segments);
        for found in [Moments::of(&x, &segments), Moments::portable(&x, &segments)] {
            assert_close(found.mean, composed.mean.clone(), "mean");
            assert_close(found.variance, composed.variance.clone(), "variance");
        }
    }
}

#[test]
fn log_partition() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let rows = if seed < 4 { 2 } else { rng.usize(3..600) };
        let x = random(rng, rows, WIDTHS[seed as usize % WIDTHS.len()]);
        let units = (x.clone() / x.square().sum_dim(1).sqrt()).detach().require_grad();
        let temperature = rng.choice([LogPartition::LOWEST_TEMPERATURE, 0.07, 1.0]).unwrap();
        let op = LogPartition { units: units.clone(), temperature };
        assert_agree(
            rng,
            &[Some(units)],
            op,
            &[LogPartition::apply, LogPartition::portable, LogPartition::composed],
        );
    }
}

#[test]
fn cross_entropy() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, classes) = (rng.usize(1..900), WIDTHS[seed as usize % WIDTHS.len()]);
        let spread = rng.choice([1.0, 100.0]).unwrap();
        let logits = (random(rng, rows, classes) * spread).detach().require_grad();
        let target = |_| Target {
            class: rng.u32(..classes as u32),
            weight: rng.f32() * f32::from(rng.bool()),
        };
        let op = CrossEntropy { logits: logits.clone(), targets: (0..rows).map(target).collect() };
        assert_agree(rng, &[Some(logits)], op, &[CrossEntropy::apply, CrossEntropy::composed]);
    }
}

#[test]
fn bit_product() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, inputs) = (rng.usize(1..900), rng.usize(1..500));
        let ones = (0..rows * inputs / 3).map(|_| [rng.usize(..rows), rng.usize(..inputs)]);
        let bits = Arc::new(Bits::new([rows, inputs], ones));
        let op =
            BitProduct { bits, weight: random(rng, inputs, WIDTHS[seed as usize % WIDTHS.len()]) };
        assert_agree(
            rng,
            &[Some(op.weight.clone())],
            op.clone(),
            &[BitProduct::apply, BitProduct::composed],
        );
    }
}

#[test]
fn aggregate_at_a_hub_whose_links_are_summed_in_pieces() {
    let rng = &mut Rng::with_seed(0);
    // Whole numbers add up exactly, in any order.
    let x = (random(rng, 140_000, 2) * 4.0).round().detach().require_grad();
    let links: Vec<Link> = (0..140_000).map(|row| Link::new(row, u32::from(row > 2))).collect();
    let op = Aggregate::new(&Arc::new(Adjacency::new(140_000, 3, &links)), x.clone());
    assert_agree(
        rng,
        &[Some(x)],
        op,
        &[Aggregate::apply, Aggregate::portable, Aggregate::composed],
    );
}

#[test]
fn activation_and_normalisation_alone() {
    // With seed 17, one value is within rounding of the ReLU's kink.
    for seed in 24..48 {
        let rng = &mut Rng::with_seed(seed);
        let (segments, width) = (segments(rng), WIDTHS[seed as usize % WIDTHS.len()]);
        let (x, alone) = (random(rng, segments.rows(), width), activation(rng));
        let forms: [fn((Activation, Tensor<2>)) -> _; 3] =
            [|(of, x)| of.apply(x), |(of, x)| of.portable(x), |(of, x)| of.composed(x)];
        assert_agree(rng, &[Some(x.clone())], (alone, x.clone()), &forms);

        let affine = [random(rng, 1, width), random(rng, 1, width)];
        let inputs = [x.clone(), affine[0].clone(), affine[1].clone()].map(Some);
        let norm = Norm {
            moments: Moments::of(&x, &segments),
            measured: rng.bool(),
            affine: Some(affine),
            activation: rng.choice([Activation::Identity, Activation::Relu]).unwrap(),
        };
        let op = Normalize { x, norm, dropout: alone };
        assert_agree(
            rng,
            &inputs,
            op,
            &[Normalize::apply, Normalize::portable, Normalize::composed],
        );
    }
}

/// Whether a tile skips zeros depends on its other rows, which must not show.
#[test]
fn a_row_of_a_product_is_the_same_among_dense_rows_and_among_sparse_ones() {
    for (inputs, outputs) in WIDTHS.into_iter().flat_map(|inputs| WIDTHS.map(|to| (inputs, to))) {
        let rng = &mut Rng::with_seed(0);
        let (weight, bias) = (random(rng, inputs, outputs), Some(random(rng, 1, outputs)));
        let row = Activation::Relu.apply(random(rng, 1, inputs));
        let [a, b] = [random(rng, 9, inputs), random(rng, 9, inputs) * 0.0].map(|others| {
            let rows = FeatureRows::Dense(Tensor::cat(vec![others, row.clone()], 0).into());
            to_vec(rows.times(weight.clone(), bias.clone()).narrow(0, 9, 1))
        });
        assert_eq!(a, b, "{inputs} × {outputs}");
    }
}

#[test]
fn adam() {
    let rng = &mut Rng::with_seed(0);
    let [weight, gradient, mean, root] = [(); 4].map(|()| random(rng, 7, 19).without_autodiff());
    let means = [mean, root.square()];
    let step = AdamStep { weight, gradient, means, number: 3, rate: 0.01, decay: 0.1 };
    for (fused, composed) in step.clone().apply().into_iter().zip(step.composed()) {
        assert_close(fused, composed, "Adam");
    }
}

#[test]
fn detect() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (inputs, outputs) = (WIDTHS[seed as usize % WIDTHS.len()], rng.choice(WIDTHS).unwrap());
        let segments = segments(rng);
        let rows = segments.rows();
        let [x, weight, bias, shares] =
            [[rows, inputs], [inputs, outputs], [1, outputs], [rows, 1]]
                .map(|[rows, width]| random(rng, rows, width).without_autodiff());
        // Some rows repeat, within a segment or in another.
        let x =
            x.select(0, indices((0..rows).map(|_| rng.u32(..rows as u32 / 4)), &Device::flex()));
        let op = Detect { x, weight, bias, shares: shares.abs(), segments };
        assert_close(op.clone().apply(), op.composed(), &format!("case {seed}"));
    }
}

#[test]
fn a_row_of_a_wide_product_is_the_same_alone() {
    let rng = &mut Rng::with_seed(0);
    let [x, weight, bias] =
        [[500, 77], [77, 256], [1, 256]].map(|[rows, width]| random(rng, rows, width));
    let op =
        Dense { x: x.clone(), norm: None, weight, bias: Some(bias), activation: Activation::Relu };
    let alone = Dense { x: x.narrow(0, 321, 1), ..op.clone() }.apply();
    assert_eq!(to_vec(op.clone().apply().narrow(0, 321, 1)), to_vec(alone));
    assert_close(op.clone().apply(), op.composed(), "a wide product");
}

#[test]
fn a_table_of_first_messages_gives_the_same_layers_and_gradients() {
    // The second width makes the features sparse.
    for (width, directed) in [(5, false), (40, true)] {
        let (rng, mut graphs) = (&mut Rng::with_seed(0), Graphs::new(directed));
        graphs.push(400, (0..500).map(|_| [rng.u32(..400), rng.u32(..400)]));
        let mut one_hot = |rows, width| {
            let mut sparse = SparseRows::new(width);
            (0..rows).for_each(|_| sparse.push_row([(rng.u32(..3), 1.0)]));
            Features::Sparse(sparse)
        };
        let (nodes, edges) = (one_hot(400, width), Some(one_hot(500, 3)));
        let weights = Some((0..500).map(|_| rng.f32()).collect());
        let inputs = Inputs { graphs: &graphs, nodes, edges, weights, unseen: Vec::new() };
        let batch = Batch::new(&inputs, &[0], &Device::flex());
        let init = &mut Init::new(Noise::new(0), &Device::flex());
        let gin = Gin::new([width, arc_feature_width(3, directed)], 8, 1, 0.0, false, init);
        assert!(format!("{:?}", gin.read(&batch)).contains("Tabled"));

        let gates = random(rng, 500, 1);
        let mut inputs = Parameters(vec![Some(gates.clone())]);
        gin.visit(&mut inputs);
        let layers = |gin: &Gin, input, gates| {
            gin.forward(&input, Some(gates), View::Raw, &mut Pass::Inference)
        };
        let form = |is_tabled: bool| match is_tabled {
            true => layers(&gin, gin.read(&batch), gates.clone()),
            false => layers(&gin, gin.read_features(&batch, &batch.features), gates.clone()),
        };
        let form: &dyn Fn(bool) -> Tensor<2> = &form;
        assert_agree(rng, &inputs.0, form, &[|form| form(true), |form| form(false)]);
    }
}

struct Parameters(Vec<Option<Tensor<2>>>);

impl ModuleVisitor for Parameters {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let any: Box<dyn std::any::Any> = Box::new(param.val());
        self.0.push(Some(*any.downcast().unwrap()).filter(Tensor::is_require_grad));
    }
}
