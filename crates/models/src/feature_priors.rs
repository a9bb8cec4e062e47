//! The prior of each feature's gates.
//!
//! Contrast rewards whatever tells items apart, and nothing does that as well as noise: under one
//! prior for all, noise gets the most open gates. Without labels, what marks noise is that it has
//! nothing to do with the graph. So a feature that shows no such relation gets a lower prior.

use glassgraph_data::Inputs;

use crate::Keep;

/// A prior for each node feature, from the nodes of these graphs.
pub(crate) fn feature_priors(inputs: &Inputs, graphs: &[usize], keep: &Keep) -> Vec<f32> {
    let prior =
        |evidence| keep.unrelated_features + (keep.features - keep.unrelated_features) * evidence;
    relatedness(inputs, graphs).into_iter().map(prior).collect()
}

/// For each node feature, from 0 if it is no more related to these graphs than by chance, to 1.
pub(crate) fn relatedness(inputs: &Inputs, graphs: &[usize]) -> Vec<f32> {
    // The largest of this many scores by chance, and one more.
    let chance = (2.0 * (inputs.nodes.width() as f64 + 1.0).ln()).sqrt() + 1.0;
    let evidence = |score: f64| ((score - chance) / 2.0).clamp(0.0, 1.0) as f32;
    relations(inputs, graphs).into_iter().map(|score| score.map_or(1.0, evidence)).collect()
}

/// For each feature that varies, its strongest correlation with any column of the nodes'
/// [`surroundings`], in standard errors.
fn relations(inputs: &Inputs, graphs: &[usize]) -> Vec<Option<f64>> {
    let width = inputs.nodes.width();
    let (mut own, mut around) = (vec![Sums::default(); width], vec![Sums::default(); width + 1]);
    let (mut products, mut nodes) = (vec![0.0; width * (width + 1)], 0.0);
    for &graph in graphs {
        let rows = surroundings(inputs, graph);
        for (node, row) in inputs.graphs.node_range(graph).zip(rows.chunks(width + 1)) {
            nodes += 1.0;
            around.iter_mut().zip(row).for_each(|(sums, &value)| sums.add(value));
            for (feature, value) in inputs.nodes.row(node) {
                own[feature as usize].add(value.into());
                let products = products[feature as usize * (width + 1)..].iter_mut();
                products.zip(row).for_each(|(sum, other)| *sum += f64::from(value) * other);
            }
        }
    }
    let strongest = |(feature, own): (usize, &Sums)| {
        let spread = own.spread(nodes)?;
        let score = |(column, other): (usize, &Sums)| {
            let product =
                products[feature * (width + 1) + column] - own.plain * other.plain / nodes;
            // Against itself, a feature counts each edge twice.
            let independent = if column == feature { nodes / 2.0 } else { nodes };
            Some(product.abs() / spread / other.spread(nodes)? * independent.sqrt())
        };
        around.iter().enumerate().filter_map(score).reduce(f64::max)
    };
    own.iter().enumerate().map(strongest).collect()
}

/// A row for each node of a graph: the mean of its neighbours' features, then `ln(1 + degree)`.
fn surroundings(inputs: &Inputs, graph: usize) -> Vec<f64> {
    let (nodes, width) = (inputs.graphs.node_range(graph), inputs.nodes.width());
    let mut rows = vec![0.0; nodes.len() * (width + 1)];
    let links = inputs.graphs.local_edges(graph).filter(|[u, v]| u != v);
    for [node, other] in links.flat_map(|[u, v]| [[u, v], [v, u]]) {
        let row = &mut rows[node as usize * (width + 1)..];
        let features = inputs.nodes.row(nodes.start + other as usize);
        features.for_each(|(feature, value)| row[feature as usize] += f64::from(value));
        row[width] += 1.0;
    }
    for row in rows.chunks_mut(width + 1) {
        let degree = row[width];
        row.iter_mut().for_each(|sum| *sum /= degree.max(1.0));
        row[width] = degree.ln_1p();
    }
    rows
}

#[derive(Clone, Copy, Default)]
struct Sums {
    plain: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, value: f64) {
        (self.plain, self.squares) = (self.plain + value, self.squares + value * value);
    }

    /// The root of the squared deviations from the mean, unless they are only rounding.
    fn spread(self, count: f64) -> Option<f64> {
        let deviations = self.squares - self.plain * self.plain / count;
        (deviations > 1e-9 * self.squares).then(|| deviations.sqrt())
    }
}
