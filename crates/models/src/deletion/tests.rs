//! Each result is worked out again the slow way: one item and one step at a time, on whole inputs.

use glassgraph_data::{Dataset, Encoding, Graphs, Level};

use super::*;
use crate::{Embedder, Method, Settings, Trainer};
use glassgraph_nn::{Batch, to_vec};

const TAILED_TRIANGLE: [[u32; 2]; 5] = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]];

fn presets() -> [Settings; 2] {
    [Settings::default(), Method::Ingenious.settings()]
}

fn trained(dataset: &Dataset, layers: usize, preset: Settings) -> Embedder {
    let encoding = Encoding::fit(dataset);
    let inputs = encoding.apply(dataset).unwrap();
    let settings = Settings { epochs: 2, dim: 16, layers, ..preset };
    let mut trainer = Trainer::new(&inputs, dataset.level, encoding.clone(), settings).unwrap();
    while !trainer.is_done() {
        trainer.step().unwrap();
    }
    trainer.finish()
}

fn collection(graphs: &[(usize, &[[u32; 2]])]) -> Dataset {
    let mut all = Graphs::new(false);
    graphs.iter().for_each(|&(nodes, edges)| all.push(nodes, edges.iter().copied()));
    Dataset::new(Level::Graph, all)
}

fn apart(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>().sqrt()
}

/// The area when the gates of `order` close one by one. `distance` compares the nodes' rows and
/// the vectors, before and after.
fn area(
    model: &Embedder,
    dataset: &Dataset,
    scores: &[f32],
    order: &[usize],
    distance: impl Fn(&[Vec<f32>; 2], &[Vec<f32>; 2]) -> f64,
) -> f64 {
    let inputs = model.encoding().apply(dataset).unwrap();
    let all = Vec::from_iter(0..dataset.graphs.len());
    let batch = Batch::new(&model.read(&inputs), &all, &burn::tensor::Device::flex());
    let rows = |gates: &[f32]| {
        let nodes = model.prepare(&batch).encode(Some(gates)).layers.pop().unwrap();
        [to_vec(nodes), model.encode(&inputs, Some(gates))]
    };
    let after = |step: usize| {
        let (mut gates, gone) = (scores.to_vec(), (order.len() as f64 * step as f64 / 30.0).ceil());
        order[..gone as usize].iter().for_each(|&edge| gates[edge] = 0.0);
        distance(&rows(scores), &rows(&gates))
    };
    ((1..30).map(after).sum::<f64>() / after(30) + 0.5) / 30.0
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-3, "{found} against {wanted}");
}

#[test]
fn an_area_is_a_trapezoid_of_each_items_own_scale() {
    let line = std::array::from_fn(|step| 7.0 * step as f64);
    let jump = std::array::from_fn(|step| f64::from(step > 0));
    let found = curves::curve([line, [0.0; 31], jump].into_iter()).unwrap();
    assert_near(found.area, (0.5 + 29.5 / 30.0) / 2.0);
    assert_eq!(curves::curve([[0.0; 31]].into_iter()), None);
}

#[test]
fn batched_curves_are_those_of_each_graph_alone() {
    presets().into_iter().for_each(assert_curves_of_graphs);
}

fn assert_curves_of_graphs(preset: Settings) {
    let dataset = collection(&[(5, &TAILED_TRIANGLE), (1, &[]), (3, &[[0, 1], [1, 2]])]);
    let (model, scores) = (trained(&dataset, 3, preset), [0.9, 0.2, 0.6, 0.4, 0.7, 0.3, 0.8]);
    let inputs = model.encoding().apply(&dataset).unwrap();
    let deletion = Deletion::new(&model, &inputs, &[0, 1, 2], usize::MAX, 0);
    let found = deletion.curves(&scores, &[&scores, &scores.map(|score| -score)]);

    let orders: [[&[usize]; 2]; 2] = [[&[0, 4, 2, 3, 1], &[6, 5]], [&[1, 3, 2, 4, 0], &[5, 6]]];
    let summed = |[a, _]: &[Vec<f32>; 2], [b, _]: &[Vec<f32>; 2]| {
        a.chunks(a.len() / 9).zip(b.chunks(a.len() / 9)).map(|(a, b)| apart(a, b)).sum()
    };
    for (found, orders) in found.into_iter().zip(orders) {
        let nodes = orders.map(|order| area(&model, &dataset, &scores, order, summed));
        assert_near(found.nodes.unwrap().area, (nodes[0] + nodes[1]) / 2.0);
        let pooled =
            orders.map(|order| area(&model, &dataset, &scores, order, |a, b| apart(&a[1], &b[1])));
        assert_near(found.pooled.unwrap().area, (pooled[0] + pooled[1]) / 2.0);
    }
    let edgeless = Deletion::new(&model, &inputs, &[1], usize::MAX, 0).curves(&scores, &[&scores]);
    assert_eq!(edgeless, [DeletionCurves { nodes: None, pooled: None }]);
}

#[test]
fn a_node_loses_only_the_edges_of_its_receptive_field() {
    presets().into_iter().for_each(assert_curve_of_node);
}

fn assert_curve_of_node(preset: Settings) {
    let dataset = Dataset::new(Level::Node, Graphs::single(5, TAILED_TRIANGLE.into(), false));
    let (model, scores) = (trained(&dataset, 2, preset), [0.9, 0.2, 0.6, 0.4, 0.7]);
    let inputs = model.encoding().apply(&dataset).unwrap();
    let found = Deletion::new(&model, &inputs, &[3], usize::MAX, 0).curves(&scores, &[&scores]);
    // Edge 0 joins two nodes that are both two hops from node 3. It can only weigh their rows.
    let order = if model.reach() == 2 { &[4, 2, 3, 1][..] } else { &[0, 4, 2, 3, 1] };
    let wanted = area(&model, &dataset, &scores, order, |a, b| apart(&a[1][48..64], &b[1][48..64]));
    assert_near(found[0].nodes.as_ref().unwrap().area, wanted);
}

#[test]
fn the_strict_test_embeds_the_graph_that_is_left() {
    // Any edge of a square leaves a path. Its degrees, which are the features, change too.
    let square = [[0, 1], [1, 2], [2, 3], [3, 0]];
    let dataset = collection(&[(5, &TAILED_TRIANGLE), (4, &square)]);
    let left = collection(&[(5, &[[1, 2], [2, 0], [3, 4]]), (4, &square[1..])]);
    let model = trained(&dataset, 3, Settings::default());
    let [before, after] = [&dataset, &left]
        .map(|data| model.embed(&model.encoding().apply(data).unwrap()).unwrap().vectors);
    let ranking = [5.0, 1.0, 2.0, 4.0, 3.0, 9.0, 6.0, 7.0, 8.0];
    let strict = |item| {
        StrictTest::new(&model, &dataset, &[item], 0).unwrap().of(&ranking).unwrap().unwrap()
    };
    assert_near(strict(0).distance / apart(&before[..16], &after[..16]), 1.0);
    assert_near(strict(1).random_distance / apart(&before[16..], &after[16..]), 1.0);
    assert_near(strict(1).ratio, 1.0);

    let edgeless = collection(&[(2, &[])]);
    assert_eq!(StrictTest::new(&model, &edgeless, &[0], 0).unwrap().of(&[]).unwrap(), None);
}

#[test]
fn ties_are_broken_evenly() {
    let graphs = Graphs::single(2, vec![[0, 1]; 4000], false);
    let marks = top_edges(&graphs, &[0.5; 4000], |edges| edges.len() / 2, 0);
    assert_eq!(marks.iter().filter(|&&mark| mark).count(), 2000);
    assert!(marks[..2000].iter().filter(|&&mark| mark).count().abs_diff(1000) < 60);
}
