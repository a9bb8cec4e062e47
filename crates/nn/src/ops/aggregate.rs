use std::ops::Range;
use std::sync::Arc;

use burn::tensor::activation::relu;
use burn::tensor::{IndexingUpdateOp, Tensor};

use super::sums::Sums;
use crate::cpu::simd::{add_rows, for_strips};
use crate::cpu::{self, Kernel, Matrix, blocks};
use crate::{Activation, Adjacency, Link, column, indices};

/// Weighted message passing:
///
/// `y[v] = activation(x[v] + bias + Σ weight · gate · message)`, over the links `u → v`,
///
/// where the message is `x[u]` or, given terms, `ReLU(x[u] + term)`. The leading `x[v]` is there
/// only if the adjacency has a self term.
#[derive(Clone, Debug)]
pub struct Aggregate {
    /// The links.
    pub adjacency: Arc<Adjacency>,
    /// `[sources, width]`.
    pub x: Tensor<2>,
    /// `[edges, 1]`.
    pub gates: Option<Tensor<2>>,
    /// `[kinds, width]`.
    pub terms: Option<Tensor<2>>,
    /// `[1, width]`.
    pub bias: Option<Tensor<2>>,
    /// Applied last.
    pub activation: Activation,
}

impl Aggregate {
    /// The plain sum over links.
    pub fn new(adjacency: &Arc<Adjacency>, x: Tensor<2>) -> Self {
        let (adjacency, activation) = (adjacency.clone(), Activation::Identity);
        Self { adjacency, x, gates: None, terms: None, bias: None, activation }
    }

    /// The result, `[targets, width]`.
    pub fn apply(self) -> Tensor<2> {
        assert_eq!(self.x.dims()[0], self.adjacency.sources());
        if !cpu::is_cpu(&self.x) {
            return self.portable();
        }
        let kernel = Fused { adjacency: self.adjacency, activation: self.activation };
        cpu::run(kernel, [Some(self.x), self.gates, self.terms, self.bias])
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let (adjacency, device) = (&self.adjacency, self.x.device());
        let each = |field: fn(Link) -> u32| indices(adjacency.links().map(field), &device);
        let mut messages = self.x.clone().select(0, each(|link| link.source));
        if let Some(terms) = self.terms {
            messages = relu(messages + terms.select(0, each(|link| link.kind)));
        }
        if let Some(gates) = self.gates {
            messages = messages * gates.select(0, each(|link| link.edge));
        }
        messages = messages * column(adjacency.links().map(|link| link.weight).collect(), &device);
        let mut sums = Tensor::zeros([adjacency.targets(), self.x.dims()[1]], &device)
            .select_assign(0, each(|link| link.target), messages, IndexingUpdateOp::Add);
        if adjacency.has_self_term() {
            sums = sums + self.x;
        }
        self.activation.composed(self.bias.into_iter().fold(sums, Tensor::add))
    }
}

#[derive(Debug)]
struct Fused {
    adjacency: Arc<Adjacency>,
    activation: Activation,
}

impl Kernel<4> for Fused {
    fn forward(&self, [x, gates, terms, bias]: &[Option<Matrix>; 4]) -> Matrix {
        let x = x.as_ref().expect("the first input is present");
        let links = self.adjacency.by_target();
        let work = |rows: Range<usize>, out: &mut [f32]| {
            let sums = Sums::new(&self.adjacency, links, &rows, x, gates.as_ref());
            let bias = bias.as_ref().map(Matrix::values);
            match terms {
                Some(terms) => sums.with_terms(terms.values(), out),
                None => sums.plain(bias, out),
            }
            if let Some(bias) = bias.filter(|_| terms.is_some()) {
                for_strips!(x.width, 4, |strip| for row in 0..rows.len() {
                    strip.add_to(out, row, strip.load(bias, 0));
                });
            }
            self.activation.forward(out, rows.start * x.width);
        };
        blocks::build(&links.blocks, x.width, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        [x, gates, terms, bias]: &[Option<Matrix>; 4],
        output: &Matrix,
        mut gradient: Matrix,
        [x_wanted, gates_wanted, _, _]: [bool; 4],
    ) -> [Option<Matrix>; 4] {
        let x = x.as_ref().expect("the first input is present");
        let width = x.width;
        let of_bias = (bias.is_some() || self.activation != Activation::Identity).then(|| {
            let work = |rows: Range<usize>, gradient: &mut [f32]| {
                self.activation.backward(gradient, output.slice(&rows));
                let mut sums = vec![0.0; width];
                add_rows(&mut sums, gradient);
                sums
            };
            let bounds = blocks::even(output.rows);
            let sums = blocks::update(&bounds, gradient.values_mut(), width, &work, &blocks::add);
            Matrix::new(sums, 1, width)
        });

        let links = self.adjacency.by_source();
        let slots = terms.as_ref().map(|terms| (terms, self.adjacency.kind_slots()));
        let work = |rows: Range<usize>, of_x: &mut [f32]| {
            let sums = Sums::new(&self.adjacency, links, &rows, &gradient, gates.as_ref());
            let count = if gates_wanted { links.span(&rows).len() } else { 0 };
            let (mut of_links, mut of_slots) = (vec![0.0; count], Vec::new());
            if let Some((terms, slots)) = slots {
                let block = links.blocks.partition_point(|&bound| bound < rows.start);
                of_slots.resize(slots.kinds[block].len() * width, 0.0);
                let outputs = [of_x, &mut of_links, &mut of_slots];
                sums.through_terms(x.values(), terms.values(), &slots.slots, outputs);
            } else {
                if x_wanted {
                    sums.plain(None, of_x);
                }
                if gates_wanted {
                    sums.dots(x.values(), &mut of_links);
                }
            }
            vec![(of_links, of_slots)]
        };
        let (of_x, parts) = blocks::build(&links.blocks, width, work, blocks::concatenate);

        let of_gates = gates.as_ref().map(|gates| {
            let mut sums = vec![0.0; gates.rows];
            for (at, of_link) in parts.iter().flat_map(|part| &part.0).enumerate() {
                sums[links.edges[at] as usize] += links.weights[at] * of_link;
            }
            Matrix::new(sums, gates.rows, 1)
        });
        let of_terms = slots.map(|(terms, slots)| {
            let mut sums = vec![0.0; terms.rows * width];
            let of_slots = parts.iter().flat_map(|part| part.1.chunks_exact(width));
            for (&kind, of_slot) in slots.kinds.iter().flatten().zip(of_slots) {
                blocks::add_to(&mut sums[kind as usize * width..][..width], of_slot);
            }
            Matrix::new(sums, terms.rows, width)
        });
        [x_wanted.then_some(of_x), of_gates, of_terms, of_bias]
    }
}
