//! Inference on a large network, a block of rows at a time, so that wide results are never whole.

use std::ops::Range;

use burn::tensor::Tensor;
use glassgraph_data::{Features, Graphs, Inputs};
use glassgraph_nn::{Batch, indices, renumber, to_vec};
use rayon::prelude::*;

const ROWS: usize = 4096;

/// The values of a matrix, given what some of its rows are.
pub(crate) fn in_blocks(
    [rows, width]: [usize; 2],
    block: impl Fn(Range<usize>) -> Tensor<2> + Sync,
) -> Vec<f32> {
    let mut values = vec![0.0; rows * width];
    values.par_chunks_mut(ROWS * width).enumerate().for_each(|(at, values)| {
        values.copy_from_slice(&to_vec(block(at * ROWS..at * ROWS + values.len() / width)));
    });
    values
}

/// Some edges of a network as a batch without features, and the rows of `h` for its nodes.
pub(crate) fn some_edges(
    network: &Batch,
    edges: impl Iterator<Item = usize>,
    h: &Tensor<2>,
) -> (Batch, Tensor<2>) {
    let mut ends = Vec::from_iter(edges.map(|edge| network.ends[edge]));
    let rows = renumber(ends.as_flattened_mut());
    let graphs = &Graphs::single(rows.len(), ends, network.directed);
    let nodes = Features::Dense { width: 1, values: vec![0.0; rows.len()] };
    let inputs = Inputs { graphs, nodes, edges: None, weights: None, unseen: Vec::new() };
    (
        Batch::new(&inputs, &[0], &network.device),
        h.clone().select(0, indices(rows, &network.device)),
    )
}
