//! Every fused operation against its composed form, in values and gradients.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use glassgraph_nn::*;

/// Widths that exercise every size of strip, and the partial one.
const WIDTHS: [usize; 8] = [1, 3, 8, 20, 32, 64, 77, 136];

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

fn assert_agree(
    rng: &mut Rng,
    inputs: &[Option<Tensor<2>>],
    fused: impl FnOnce() -> Tensor<2>,
    composed: impl FnOnce() -> Tensor<2>,
) {
    let case = format!("case {}", rng.get_seed());
    let fused = fused();
    let [rows, width] = fused.dims();
    let probe = random(rng, rows, width).detach();
    let of_fused = (fused.clone() * probe.clone()).sum().backward();
    let composed = composed();
    let of_composed = (composed.clone() * probe).sum().backward();
    assert_close(fused, composed, &case);
    for (at, input) in inputs.iter().enumerate() {
        if let Some(input) = input {
            let [a, b] = [&of_fused, &of_composed].map(|gradients| input.grad(gradients).unwrap());
            assert_close(a, b, &format!("{case}, gradient {at}"));
        }
    }
}

#[test]
fn aggregate() {
    for seed in 0..64 {
        let rng = &mut Rng::with_seed(seed);
        let (width, sources, self_term) = (WIDTHS[seed as usize % 8], rng.u32(1..900), rng.bool());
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
        assert_agree(rng, &inputs, || op.clone().apply(), || op.clone().composed());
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
        let (inputs, outputs) = (WIDTHS[seed as usize % 8], rng.choice(WIDTHS).unwrap());
        let segments = segments(rng);
        let x = random(rng, segments.rows(), inputs);
        let norm = (seed % 3 > 0).then(|| Norm {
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
        assert_agree(rng, &inputs, || op.clone().apply(), || op.clone().composed());
    }
}

#[test]
fn moments() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let segments = segments(rng);
        let x = random(rng, segments.rows(), WIDTHS[seed as usize % 8]) + 20.0;
        let (fused, composed) = (Moments::of(&x, &segments), Moments::composed(x, &segments));
        assert_close(fused.mean, composed.mean, "mean");
        assert_close(fused.variance, composed.variance, "variance");
    }
}

#[test]
fn log_partition() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let rows = if seed < 4 { 2 } else { rng.usize(3..600) };
        let x = random(rng, rows, WIDTHS[seed as usize % 8]);
        let units = (x.clone() / x.square().sum_dim(1).sqrt()).detach().require_grad();
        let temperature = rng.choice([LogPartition::LOWEST_TEMPERATURE, 0.07, 1.0]).unwrap();
        let op = LogPartition { units: units.clone(), temperature };
        assert_agree(rng, &[Some(units)], || op.clone().apply(), || op.clone().composed());
    }
}

#[test]
fn cross_entropy() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, classes) = (rng.usize(1..900), WIDTHS[seed as usize % 8]);
        let spread = rng.choice([1.0, 100.0]).unwrap();
        let logits = (random(rng, rows, classes) * spread).detach().require_grad();
        let target = |_| Target {
            class: rng.u32(..classes as u32),
            weight: rng.f32() * f32::from(rng.bool()),
        };
        let op = CrossEntropy { logits: logits.clone(), targets: (0..rows).map(target).collect() };
        assert_agree(rng, &[Some(logits)], || op.clone().apply(), || op.clone().composed());
    }
}

#[test]
fn bit_product() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, inputs) = (rng.usize(1..900), rng.usize(1..500));
        let ones = (0..rows * inputs / 3).map(|_| [rng.usize(..rows), rng.usize(..inputs)]);
        let bits = Arc::new(Bits::new([rows, inputs], ones));
        let op = BitProduct { bits, weight: random(rng, inputs, WIDTHS[seed as usize % 8]) };
        assert_agree(
            rng,
            &[Some(op.weight.clone())],
            || op.clone().apply(),
            || op.clone().composed(),
        );
    }
}

#[test]
fn detect() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let (inputs, outputs) = (WIDTHS[seed as usize % 8], rng.choice(WIDTHS).unwrap());
        let segments = segments(rng);
        let rows = segments.rows();
        let [x, weight, bias, shares] =
            [[rows, inputs], [inputs, outputs], [1, outputs], [rows, 1]]
                .map(|[rows, width]| random(rng, rows, width).without_autodiff());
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
