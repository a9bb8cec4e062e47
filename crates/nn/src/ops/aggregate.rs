use std::ops::Range;
use std::sync::Arc;

use burn::tensor::activation::relu;
use burn::tensor::{IndexingUpdateOp, Tensor};

use crate::adjacency::Grouped;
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
            return self.composed();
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
        let pass = Sum::new(&self.adjacency, self.adjacency.by_target(), x, gates);
        let work = |rows: Range<usize>, out: &mut [f32]| {
            match terms {
                Some(terms) => pass.with_terms(&rows, terms.values(), out),
                None => pass.plain(&rows, out),
            }
            if let Some(bias) = bias.as_ref().map(Matrix::values) {
                for_strips!(x.width, 4, |strip| for row in 0..rows.len() {
                    strip.add_to(out, row, strip.load(bias, 0));
                });
            }
            self.activation.forward(out, rows.start * x.width);
        };
        blocks::build(&pass.links.blocks, x.width, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        [x, gates, terms, bias]: &[Option<Matrix>; 4],
        output: &Matrix,
        mut gradient: Matrix,
        [_, gates_wanted, _, _]: [bool; 4],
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
        let pass = Sum::new(&self.adjacency, links, &gradient, gates);
        let slots = terms.as_ref().map(|terms| (terms, self.adjacency.kind_slots()));
        let work = |rows: Range<usize>, of_x: &mut [f32]| {
            let count = if gates_wanted { links.span(&rows).len() } else { 0 };
            let (mut of_links, mut of_slots) = (vec![0.0; count], Vec::new());
            if let Some((terms, slots)) = slots {
                let block = links.blocks.partition_point(|&bound| bound < rows.start);
                of_slots.resize(slots.kinds[block].len() * width, 0.0);
                let outputs = [of_x, &mut of_links, &mut of_slots];
                pass.through_terms(&rows, x.values(), terms.values(), &slots.slots, outputs);
            } else {
                pass.plain(&rows, of_x);
                if gates_wanted {
                    pass.dots(&rows, x.values(), &mut of_links);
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
        [Some(of_x), of_gates, of_terms, of_bias]
    }
}

/// Sums over each row's links of the `values` at their far ends: inputs on the way forward,
/// gradients on the way back.
struct Sum<'a> {
    links: &'a Grouped,
    self_term: bool,
    gates: Option<&'a [f32]>,
    values: &'a [f32],
    width: usize,
}

impl<'a> Sum<'a> {
    fn new(
        adjacency: &Adjacency,
        links: &'a Grouped,
        values: &'a Matrix,
        gates: &'a Option<Matrix>,
    ) -> Self {
        let (self_term, gates) = (adjacency.has_self_term(), gates.as_ref().map(Matrix::values));
        Self { links, self_term, gates, values: values.values(), width: values.width }
    }

    #[inline(always)]
    fn factor(&self, link: usize) -> f32 {
        match self.gates {
            Some(gates) => self.links.weights[link] * gates[self.links.edges[link] as usize],
            None => self.links.weights[link],
        }
    }

    fn plain(&self, rows: &Range<usize>, out: &mut [f32]) {
        let Self { links, values, self_term, .. } = *self;
        for_strips!(self.width, 8, |strip| for row in rows.clone() {
            let mut sum = if self_term { strip.load(values, row) } else { strip.splat(0.0) };
            for link in links.range(row) {
                let far = strip.load(values, links.far[link] as usize);
                sum = far.mul_add(strip.splat(self.factor(link)), sum);
            }
            strip.store(out, row - rows.start, sum);
        });
    }

    fn with_terms(&self, rows: &Range<usize>, terms: &[f32], out: &mut [f32]) {
        let Self { links, values, self_term, .. } = *self;
        for_strips!(self.width, 8, |strip| for row in rows.clone() {
            let mut sum = if self_term { strip.load(values, row) } else { strip.splat(0.0) };
            for link in links.range(row) {
                let far = strip.load(values, links.far[link] as usize);
                let message = (far + strip.load(terms, links.kinds[link] as usize)).relu();
                sum = message.mul_add(strip.splat(self.factor(link)), sum);
            }
            strip.store(out, row - rows.start, sum);
        });
    }

    /// The gradient of each link's factor, when its message is `x[row]`.
    fn dots(&self, rows: &Range<usize>, x: &[f32], of_links: &mut [f32]) {
        let Self { links, values, .. } = *self;
        let first = links.span(rows).start;
        for_strips!(self.width, 8, |strip| for row in rows.clone() {
            let message = strip.load(x, row);
            for link in links.range(row) {
                of_links[link - first] += message.dot(strip.load(values, links.far[link] as usize));
            }
        });
    }

    /// The gradients of `x`, of each link's factor (if there is room) and of the block's terms.
    fn through_terms(
        &self,
        rows: &Range<usize>,
        x: &[f32],
        terms: &[f32],
        slots: &[u32],
        [of_x, of_links, of_slots]: [&mut [f32]; 3],
    ) {
        let Self { links, values, self_term, .. } = *self;
        let first = links.span(rows).start;
        for_strips!(self.width, 4, |strip| for row in rows.clone() {
            let mut sum = if self_term { strip.load(values, row) } else { strip.splat(0.0) };
            for link in links.range(row) {
                let inner = strip.load(x, row) + strip.load(terms, links.kinds[link] as usize);
                let passed = strip.load(values, links.far[link] as usize).where_positive(inner);
                if let Some(of_link) = of_links.get_mut(link - first) {
                    *of_link += passed.dot(inner);
                }
                let of_inner = passed * strip.splat(self.factor(link));
                strip.add_to(of_slots, slots[link] as usize, of_inner);
                sum = sum + of_inner;
            }
            strip.store(of_x, row - rows.start, sum);
        });
    }
}
