use std::sync::Arc;

use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use glassgraph_nn::{Adjacency, Aggregate, Link, column, indices};

use super::Supervision;

/// Punishes neurons that stand for both classes of a pair: `λ Σ meanⱼ b⁺[j, a] · b⁺[j, c]`, over the
/// pairs, where `b` is the balanced point-biserial correlation on the training nodes.
pub(super) struct OverlapPenalty {
    /// Sums the training nodes of each class.
    by_class: Arc<Adjacency>,
    /// The training nodes inside and outside each class, `[classes, 1]`.
    sizes: [Tensor<2>; 2],
    pairs: Vec<[usize; 2]>,
    strength: f64,
}

impl OverlapPenalty {
    /// `None` if there is nothing to punish.
    pub(super) fn new(
        supervision: &Supervision,
        classes: usize,
        rows: usize,
        device: &Device,
    ) -> Option<Self> {
        let (strength, pairs) =
            supervision.overlap.filter(|(strength, pairs)| *strength > 0.0 && !pairs.is_empty())?;
        let links: Vec<Link> = supervision
            .examples
            .iter()
            .map(|&(node, class)| Link::new(node as u32, class))
            .collect();
        let inside = supervision.class_sizes(classes);
        let outside: Vec<f32> = inside.iter().map(|size| links.len() as f32 - size).collect();
        Some(Self {
            by_class: Arc::new(Adjacency::new(rows, classes, &links)),
            sizes: [inside, outside].map(|sizes| column(sizes, device).clamp_min(1.0)),
            pairs: pairs.into(),
            strength,
        })
    }

    /// The penalty on a layer `h`, `[1, 1]`.
    pub(super) fn of(&self, h: Tensor<2>) -> Tensor<2> {
        // The mean of `x` inside and outside each class, `[classes, width]`.
        let means = |x: Tensor<2>| {
            let sums = Aggregate::new(&self.by_class, x).apply();
            let [inside, outside] = self.sizes.clone();
            (sums.clone() / inside, (sums.clone().sum_dim(0) - sums) / outside)
        };
        let ((inside, outside), squares) = (means(h.clone()), means(h.square()));
        let variances = squares.0 - inside.clone().square() + squares.1 - outside.clone().square();
        let gap = inside - outside;
        let links = relu(gap.clone() / (gap.square() + relu(variances) * 2.0 + 1e-8).sqrt());
        let side = |at: usize| {
            links
                .clone()
                .select(0, indices(self.pairs.iter().map(|pair| pair[at] as u32), &links.device()))
        };
        (side(0) * side(1)).mean_dim(1).sum_dim(0) * self.strength
    }
}
