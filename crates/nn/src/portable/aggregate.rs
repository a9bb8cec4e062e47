use std::sync::Arc;

use burn::tensor::Tensor;

use super::activation::zero_unless_positive;
use super::buckets::{self, Bucket, By};
use crate::kernel::Kernel;
use crate::{Activation, Adjacency, Aggregate};

impl Aggregate {
    /// The same result as [`Aggregate::apply`] gives on a GPU.
    pub fn portable(self) -> Tensor<2> {
        let kernel = Portable { adjacency: self.adjacency, activation: self.activation };
        super::run(kernel, [Some(self.x), self.gates, self.terms, self.bias])
    }
}

#[derive(Debug)]
struct Portable {
    adjacency: Arc<Adjacency>,
    activation: Activation,
}

/// Each link's message, before its weight and gate.
fn messages(links: &Bucket, x: &Tensor<2>, terms: &Option<Tensor<2>>) -> Tensor<2> {
    let add = |own, terms| Activation::Relu.of(own + links.pick(terms, By::Kind));
    terms.iter().fold(links.pick(x, By::Source), add)
}

fn factors(links: &Bucket, gates: &Option<Tensor<2>>) -> Tensor<2> {
    gates.iter().fold(links.weights.clone(), |weights, gates| weights * links.pick(gates, By::Edge))
}

impl Kernel<4, Tensor<2>> for Portable {
    fn forward(&self, inputs: &[Option<Tensor<2>>; 4]) -> Tensor<2> {
        let [Some(x), gates, terms, bias] = inputs else { unreachable!() };
        let like = ([self.adjacency.targets(), x.dims()[1]], &x.device());
        let sums = buckets::sum(&self.adjacency, By::Target, like, |links| {
            messages(links, x, terms) * factors(links, gates)
        });
        let others = self.adjacency.has_self_term().then_some(x).into_iter().chain(bias);
        self.activation.of(others.cloned().fold(sums, Tensor::add))
    }

    fn backward(
        &self,
        inputs: &[Option<Tensor<2>>; 4],
        output: &Tensor<2>,
        gradient: Tensor<2>,
        [x_wanted, gates_wanted, terms_wanted, bias_wanted]: [bool; 4],
    ) -> [Option<Tensor<2>>; 4] {
        let [Some(x), gates, terms, _] = inputs else { unreachable!() };
        let (gradient, device) = (self.activation.back(gradient, output), &x.device());
        let passed = |links: &Bucket| {
            let passed = links.pick(&gradient, By::Target) * factors(links, gates);
            match terms {
                Some(_) => zero_unless_positive(passed, &messages(links, x, terms)),
                None => passed,
            }
        };
        let of = |input: &Tensor<2>, by| {
            buckets::sum(&self.adjacency, by, (input.dims(), device), passed)
        };
        let of_x = x_wanted.then(|| match self.adjacency.has_self_term() {
            true => of(x, By::Source) + gradient.clone(),
            false => of(x, By::Source),
        });
        let of_gates = gates.as_ref().filter(|_| gates_wanted).map(|gates| {
            buckets::sum(&self.adjacency, By::Edge, (gates.dims(), device), |links| {
                let products = messages(links, x, terms) * links.pick(&gradient, By::Target);
                products.sum_dim(1) * links.weights.clone()
            })
        });
        let of_terms = terms.as_ref().filter(|_| terms_wanted).map(|terms| of(terms, By::Kind));
        [of_x, of_gates, of_terms, bias_wanted.then(|| gradient.sum_dim(0))]
    }
}
