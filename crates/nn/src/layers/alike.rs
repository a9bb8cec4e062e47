//! A first layer's messages, when there are few distinct ones.

use std::collections::HashMap;
use std::sync::Arc;

use burn::tensor::Tensor;
use glassgraph_data::{Features, SparseRows};

use crate::cpu::{self, Matrix};
use crate::{Adjacency, Aggregate, Batch, FeatureRows, Link};

/// Molecules have few kinds of atom and of bond. A table then has a row for each kind of node, and
/// one for each pair of kinds that sends a message, and a linear layer need only multiply those.
pub(super) struct Alike {
    /// The distinct rows of node features.
    pub(super) nodes: FeatureRows,
    /// From those to each distinct message.
    messages: Arc<Adjacency>,
    /// From the table to the nodes. A node's link to itself has the gate after the last edge's.
    pub(super) sums: Arc<Adjacency>,
}

impl Alike {
    /// `None` unless the table is small.
    pub(super) fn find(batch: &Batch, [features, arc_kinds]: [usize; 2]) -> Option<Self> {
        let count = batch.nodes.rows();
        let (kinds, distinct) = node_kinds(&batch.features, features, count / 4)?;
        if distinct.rows() * arc_kinds > 4 * count {
            return None;
        }
        let edge = batch.ends.len() as u32;
        let own = |(node, &kind)| Link { edge, ..Link::new(kind, node) };
        let mut sums: Vec<Link> = (0..).zip(&kinds).map(own).collect();
        let (mut places, mut messages) = (vec![None; distinct.rows() * arc_kinds], Vec::new());
        batch.adjacency.links().for_each(|link| {
            let source = kinds[link.source as usize];
            let place = &mut places[source as usize * arc_kinds + link.kind as usize];
            let place = *place.get_or_insert_with(|| {
                messages.push(Link { kind: link.kind, ..Link::new(source, messages.len() as u32) });
                distinct.rows() + messages.len() - 1
            });
            sums.push(Link { source: place as u32, ..link });
        });
        let rows = distinct.rows();
        (1..=count).contains(&messages.len()).then(|| Self {
            nodes: FeatureRows::gather(&Features::Sparse(distinct), 0..rows, &batch.device),
            messages: Arc::new(Adjacency::new(rows, messages.len(), &messages)),
            sums: Arc::new(Adjacency::new(rows + messages.len(), count, &sums)),
        })
    }

    /// The table, from the projections of [`Alike::nodes`] and of the kinds of arc.
    pub(super) fn table(&self, nodes: Tensor<2>, terms: Option<Tensor<2>>) -> Tensor<2> {
        let messages = Aggregate { terms, ..Aggregate::new(&self.messages, nodes.clone()) };
        Tensor::cat(vec![nodes, messages.apply()], 0)
    }
}

/// Each row's kind, and the row of each kind, if there are at `most` so many.
fn node_kinds(rows: &FeatureRows, width: usize, most: usize) -> Option<(Vec<u32>, SparseRows)> {
    let (mut known, mut distinct) = (HashMap::<Vec<[u32; 2]>, u32>::new(), SparseRows::new(width));
    let mut key = Vec::new();
    let mut kind = |entries: &mut dyn Iterator<Item = (u32, &f32)>| {
        key.clear();
        key.extend(entries.map(|(column, value)| [column, value.to_bits()]));
        known.get(&key).copied().or_else(|| {
            let kind = known.len();
            distinct.push_row(key.iter().map(|&[column, bits]| (column, f32::from_bits(bits))));
            known.insert(key.clone(), kind as u32);
            (kind < most).then_some(kind as u32)
        })
    };
    let kinds: Option<Vec<u32>> = match rows {
        // Reading them back from a GPU would stall it.
        FeatureRows::Dense(x) if cpu::is_cpu(x) => {
            let x = Matrix::from_tensor(Tensor::clone(x));
            let entries = |row| (0..).zip(x.row(row)).filter(|(_, value)| **value != 0.0);
            (0..x.rows).map(|row| kind(&mut entries(row))).collect()
        }
        FeatureRows::Sparse(features) => {
            let links = features.by_target();
            let entries = |row| links.range(row).map(|at| (links.far()[at], &links.weights[at]));
            (0..features.targets()).map(|row| kind(&mut entries(row))).collect()
        }
        _ => None,
    };
    Some((kinds?, distinct))
}
