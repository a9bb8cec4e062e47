//! Edges as files list them, both ways and with repeats, merged into one edge per pair.

use std::cmp::Ordering;

use super::grid::select_rows;
use super::parts::{EDGE_ATTRIBUTES, category_column, matrix_column};
use crate::{Dataset, Features, Graphs, Ids, Level};

/// Every list that is present has an entry, or a row, per arc.
#[derive(Default)]
pub(super) struct Listing {
    /// The number of nodes in each graph. Together they fit 32 bits.
    pub sizes: Vec<usize>,
    /// Numbered across all graphs. Each lies within one graph.
    pub arcs: Vec<[u32; 2]>,
    /// Named columns of category codes.
    pub labels: Vec<(String, Vec<i64>)>,
    /// A width, and rows of finite values.
    pub attributes: Option<(usize, Vec<f32>)>,
    pub weights: Option<Vec<f32>>,
    pub truth: Option<Vec<bool>>,
    /// The convention of the citation and co-purchase benchmarks.
    pub drops_loops: bool,
}

impl Listing {
    /// Edges come sorted, so the order of the rows leaves no trace. Nodes are numbered from 0
    /// within each graph.
    pub fn merge(mut self, level: Level, directed: bool) -> Dataset {
        if !directed {
            self.arcs
                .iter_mut()
                .for_each(|ends| *ends = [ends[0].min(ends[1]), ends[0].max(ends[1])]);
        }
        let described =
            !self.labels.is_empty() || self.attributes.is_some() || self.weights.is_some();
        let (starts, mut targets) = self.by_source();
        let mut graphs = Graphs::new(directed);
        let (mut edges, mut kept, mut truth) = (Vec::new(), Vec::new(), Vec::new());
        let (mut loops, mut disputed) = (0, 0);
        for &size in &self.sizes {
            let first = graphs.node_count();
            for source in first..first + size {
                let targets = &mut targets[starts[source]..starts[source + 1]];
                targets.sort_unstable_by_key(|&(target, _)| target);
                for same in targets.chunk_by(|a, b| a.0 == b.0) {
                    let (target, mut best) = same[0];
                    if self.drops_loops && target as usize == source {
                        loops += 1;
                        continue;
                    }
                    edges.push([source as u32, target].map(|node| node - first as u32));
                    if let Some(marks) = &self.truth {
                        truth.push(same.iter().any(|&(_, row)| marks[row as usize]));
                    }
                    if described {
                        let mut agree = true;
                        for &(_, row) in &same[1..] {
                            let order = self.compare(row as usize, best as usize);
                            agree &= order.is_eq();
                            best = if order.is_gt() { row } else { best };
                        }
                        disputed += usize::from(!agree);
                        kept.push(best);
                    }
                }
            }
            graphs.push(size, edges.drain(..));
        }

        let mut dataset = Dataset::new(level, graphs);
        if self.sizes.len() > 1 {
            dataset.node_ids = Ids::Numbers(self.sizes.iter().flat_map(|&n| 0..n as u32).collect());
        }
        if let Some((width, values)) = self.attributes {
            let features = Features::Dense { width, values: select_rows(&values, width, &kept) };
            dataset.edge_columns.push(matrix_column(EDGE_ATTRIBUTES, features));
        }
        for (name, codes) in self.labels {
            dataset.edge_columns.push(category_column(name, &select_rows(&codes, 1, &kept)));
        }
        dataset.edge_weights = self.weights.map(|weights| select_rows(&weights, 1, &kept));
        dataset.edge_truth = self.truth.map(|_| truth);
        let notes = &mut dataset.reading.notes;
        if loops > 0 {
            notes.push(format!("Self-loops left out, as is usual for this format: {loops}."));
        }
        if disputed > 0 {
            notes.push(format!(
                "Edges listed more than once with different values: {disputed}. \
                 Each keeps its greatest row."
            ));
        }
        dataset
    }

    /// Where each source starts in a list of `(target, row)`.
    fn by_source(&mut self) -> (Vec<usize>, Vec<(u32, u32)>) {
        let arcs = std::mem::take(&mut self.arcs);
        let mut starts = vec![0; self.sizes.iter().sum::<usize>() + 2];
        arcs.iter().for_each(|&[source, _]| starts[source as usize + 2] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![(0, 0); arcs.len()];
        for (row, [source, target]) in (0..).zip(arcs) {
            let next = &mut starts[source as usize + 1];
            targets[*next] = (target, row);
            *next += 1;
        }
        (starts, targets)
    }

    /// Orders rows by their values alone, which no renumbering of nodes can change.
    fn compare(&self, a: usize, b: usize) -> Ordering {
        let labels = |row: usize| self.labels.iter().map(move |(_, codes)| codes[row]);
        let numbers = |row: usize| {
            let attributes = self.attributes.as_ref();
            let attributes = attributes.map(|(width, values)| &values[row * width..][..*width]);
            (attributes, self.weights.as_ref().map(|weights| weights[row]))
        };
        let by_numbers = || numbers(a).partial_cmp(&numbers(b)).unwrap_or(Ordering::Equal);
        labels(a).cmp(labels(b)).then_with(by_numbers)
    }
}
