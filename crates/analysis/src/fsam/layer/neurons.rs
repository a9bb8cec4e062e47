//! Which neurons are alive, and how each relates to each predicted class.

use serde::Serialize;

use crate::stats::linear::{arg_max, sum_blocks};
use crate::stats::moments::Moments;
use crate::stats::ranks::Ranked;
use crate::stats::significance::q_values;
use crate::stats::{largest, ratio};
use crate::{Matrix, Settings};

/// Whether a neuron takes part in the analysis, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It varies, and is analysed.
    Live,
    /// It is always zero.
    Dead,
    /// It varies by no more than numerical dust.
    Constant,
    /// It has one value in all but a few rows.
    Rare,
}

/// One column of a layer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neuron {
    /// Whether it is analysed.
    pub status: Status,
    /// Its mean over all rows.
    pub mean: f64,
    /// Its population standard deviation.
    pub deviation: f64,
    /// Its place in [`Layer::communities`](super::Layer::communities), if it is live.
    pub community: Option<usize>,
    /// Its link to each class; undefined unless it is live, and the class is predicted at least
    /// twice and not predicted at least twice.
    pub links: Vec<Option<Link>>,
}

/// How a neuron's value relates to one class being predicted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Link {
    /// The point-biserial correlation.
    pub r_pb: f64,
    /// The paper's version, t/√n; undefined where `r_pb` is ±1.
    pub r_pooled: Option<f64>,
    /// The correlation with both groups weighted equally, which defines sets and scores.
    pub b: f64,
    /// The Benjamini–Hochberg q-value of `r_pb` among the layer's links.
    pub q: f64,
    /// Whether it is an edge of the co-activation graph.
    pub kept: bool,
}

/// Each neuron's moments within each predicted class, or within one group if there is none.
pub(super) fn class_moments(
    layer: Matrix,
    predicted: Option<&[u32]>,
    classes: usize,
) -> Vec<Vec<Moments>> {
    let (width, groups, first) = (layer.width(), classes.max(1), layer.row(0));
    let stride = 1 + 2 * width;
    let totals = sum_blocks(0..layer.rows(), 8192, &|rows| {
        let mut totals = vec![0.0; groups * stride];
        for row in rows {
            let own = &mut totals[predicted.map_or(0, |classes| classes[row] as usize) * stride..]
                [..stride];
            own[0] += 1.0;
            let (sums, squares) = own[1..].split_at_mut(width);
            for ((sum, square), (&value, &first)) in
                sums.iter_mut().zip(squares).zip(layer.row(row).iter().zip(first))
            {
                let gap = f64::from(value) - f64::from(first);
                *sum += gap;
                *square += gap * gap;
            }
        }
        totals
    });
    let of = |own: &[f64], neuron: usize| Moments {
        count: own[0],
        sum: own[1 + neuron],
        squares: own[1 + width + neuron],
    };
    (0..width).map(|neuron| totals.chunks(stride).map(|own| of(own, neuron)).collect()).collect()
}

/// Describes every neuron but for its community.
pub(super) fn describe(
    layer: Matrix,
    moments: &[Vec<Moments>],
    ranked: &[Ranked],
    classes: usize,
    settings: &Settings,
) -> Vec<Neuron> {
    let totals: Vec<Moments> = moments.iter().map(|groups| groups.iter().copied().sum()).collect();
    let widest = largest(totals.iter().map(|total| total.variance().sqrt())).unwrap_or(0.0);
    let neuron = |at: usize| {
        let (total, rows) = (totals[at], ranked[at].ranks.len());
        let (mean, deviation) =
            (f64::from(layer.row(0)[at]) + total.mean(), total.variance().sqrt());
        let differing = rows - ranked[at].commonest;
        let status = if mean == 0.0 && deviation == 0.0 {
            Status::Dead
        } else if deviation <= settings.constant_share * widest.max(mean.abs()) {
            Status::Constant
        } else if differing < settings.rare_rows.max(1) && differing * 100 < rows {
            Status::Rare
        } else {
            Status::Live
        };
        let link_to =
            |&inside: &Moments| link(inside, total - inside).filter(|_| status == Status::Live);
        let links = moments[at][..classes].iter().map(link_to).collect();
        Neuron { status, mean, deviation, community: None, links }
    };
    let mut neurons: Vec<Neuron> = (0..layer.width()).map(neuron).collect();
    let links: Vec<&mut Link> =
        neurons.iter_mut().flat_map(|neuron| neuron.links.iter_mut().flatten()).collect();
    let q_values = q_values(&Vec::from_iter(links.iter().map(|link| link.r_pb)), layer.rows());
    for (link, q) in links.into_iter().zip(q_values) {
        (link.q, link.kept) = (q, q <= settings.alpha && link.b.abs() >= settings.edge_threshold);
    }
    neurons
}

fn link(inside: Moments, outside: Moments) -> Option<Link> {
    let (r_pb, rows) = (inside.point_biserial(outside)?, inside.count + outside.count);
    let unexplained = Some(1.0 - r_pb * r_pb).filter(|&share| share > 1e-12);
    let r_pooled =
        unexplained.and_then(|share| ratio(r_pb * (1.0 - 2.0 / rows).sqrt(), share.sqrt()));
    Some(Link { r_pb, r_pooled, b: inside.balanced(outside)?, q: 1.0, kept: false })
}

impl Neuron {
    /// The class to which it has its strongest retained positive edge.
    pub fn best_class(&self) -> Option<usize> {
        let strength =
            |link: &Option<Link>| link.filter(|link| link.kept && link.b > 0.0).map(|link| link.b);
        let strengths: Vec<Option<f64>> = self.links.iter().map(strength).collect();
        let best = arg_max(&strengths);
        strengths.get(best)?.and(Some(best))
    }
}
