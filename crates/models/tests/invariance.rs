//! What an embedding may and may not depend on.

use fastrand::Rng;
use glassgraph_data::{Column, Dataset, Encoding, Features, Graphs, Level, Values};
use glassgraph_models::{Embedder, Embedding, Error, SelectorMode, Settings, Trainer};

/// A graph with two features on each node and one on each edge.
#[derive(Clone)]
struct Graph {
    nodes: Vec<[f32; 2]>,
    edges: Vec<([u32; 2], f32)>,
}

impl Graph {
    fn random(rng: &mut Rng, nodes: u32) -> Self {
        let count = if nodes > 1 { rng.u32(..2 * nodes) } else { 0 };
        Self {
            nodes: (0..nodes).map(|_| [rng.f32(), rng.u8(..3).into()]).collect(),
            edges: (0..count)
                .map(|_| ([rng.u32(..nodes), rng.u32(..nodes)], rng.u8(..3).into()))
                .collect(),
        }
    }

    /// The same graph with other node numbers and another order of edges, and each edge's old place.
    fn renumbered(&self, rng: &mut Rng, directed: bool) -> (Self, Vec<usize>) {
        let mut number: Vec<u32> = (0..self.nodes.len() as u32).collect();
        let mut order: Vec<usize> = (0..self.edges.len()).collect();
        rng.shuffle(&mut number);
        rng.shuffle(&mut order);
        let mut nodes = self.nodes.clone();
        self.nodes.iter().zip(&number).for_each(|(node, &new)| nodes[new as usize] = *node);
        let edge = |&old: &usize| {
            let [u, v] = self.edges[old].0.map(|node| number[node as usize]);
            (if directed || rng.bool() { [u, v] } else { [v, u] }, self.edges[old].1)
        };
        (Self { nodes, edges: order.iter().map(edge).collect() }, order)
    }
}

fn dataset(all: &[Graph], directed: bool) -> Dataset {
    let mut graphs = Graphs::new(directed);
    all.iter()
        .for_each(|graph| graphs.push(graph.nodes.len(), graph.edges.iter().map(|edge| edge.0)));
    let column = |width, values| {
        vec![Column { name: "x".into(), values: Values::Matrix(Features::Dense { width, values }) }]
    };
    Dataset {
        node_columns: column(2, all.iter().flat_map(|graph| graph.nodes.concat()).collect()),
        edge_columns: column(
            1,
            all.iter().flat_map(|graph| &graph.edges).map(|edge| edge.1).collect(),
        ),
        ..Dataset::new(Level::Graph, graphs)
    }
}

fn collection(rng: &mut Rng) -> Vec<Graph> {
    let sizes: Vec<u32> = (0..120).map(|_| rng.u32(1..40)).chain([700]).collect();
    sizes.into_iter().map(|nodes| Graph::random(rng, nodes)).collect()
}

fn settings() -> Settings {
    Settings { epochs: 3, dim: 24, batch_size: 40, ..Settings::default() }
}

fn train(dataset: &Dataset, settings: Settings) -> Result<Embedder, Error> {
    let encoding = Encoding::fit(dataset);
    let inputs = encoding.apply(dataset).unwrap();
    let mut trainer = Trainer::new(&inputs, dataset.level, encoding, settings)?;
    while !trainer.is_done() {
        trainer.step()?;
    }
    Ok(trainer.finish())
}

fn embed(model: &Embedder, dataset: &Dataset) -> Embedding {
    model.embed(&model.encoding().apply(dataset).unwrap()).unwrap()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1.0f32, |most, value| most.max(value.abs()));
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-4 * scale, "{a} against {b}");
    }
}

#[test]
fn a_graph_is_embedded_alike_whatever_its_batch_mates_numbering_and_edge_order() {
    for (seed, mode) in (0..4).zip([SelectorMode::Node, SelectorMode::Edge].repeat(2)) {
        let (rng, directed) = (&mut Rng::with_seed(seed), seed >= 2);
        let mut graphs = collection(rng);
        // All its nodes are alike, so instance normalisation magnifies any difference in rounding.
        let edges = (0..8).map(|node| ([node, (node + 1) % 8], (node % 2) as f32)).collect();
        graphs.push(Graph { nodes: vec![[0.3, 1.0]; 8], edges });
        let (all, mut settings) = (dataset(&graphs, directed), settings());
        settings.selector.mode = Some(mode);
        let model = train(&all, settings).unwrap();
        let together = embed(&model, &all);
        for (at, graph) in graphs.iter().enumerate() {
            let (renumbered, order) = graph.renumbered(rng, directed);
            let alone = embed(&model, &dataset(&[renumbered], directed));
            assert_close(&alone.vectors, &together.vectors[at * 24..][..24]);
            let scores = &together.scores[all.graphs.edge_range(at)];
            assert_close(&alone.scores, &order.iter().map(|&old| scores[old]).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_directed_model_tells_incoming_from_outgoing() {
    let model = train(&dataset(&collection(&mut Rng::with_seed(0)), true), settings()).unwrap();
    let star = |edges: [[u32; 2]; 3]| {
        let graph =
            Graph { nodes: vec![[0.5, 1.0]; 4], edges: edges.map(|ends| (ends, 0.0)).into() };
        embed(&model, &dataset(&[graph], true)).vectors
    };
    let (outgoing, incoming) = (star([[0, 1], [0, 2], [0, 3]]), star([[1, 0], [2, 0], [3, 0]]));
    assert!(outgoing.iter().zip(incoming).any(|(a, b)| (a - b).abs() > 1e-3));
}

#[test]
fn threads_and_breaks_change_no_byte() {
    let dataset = dataset(&collection(&mut Rng::with_seed(1)), false);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let model = train(&dataset, settings()).unwrap();
            (model.to_bytes(), embed(&model, &dataset))
        })
    };
    let (bytes, embedding) = on(1);
    assert!(
        on(2) == (bytes.clone(), embedding.clone()) && on(7) == (bytes.clone(), embedding.clone())
    );
    assert_eq!(embed(&Embedder::from_bytes(&bytes).unwrap(), &dataset), embedding);

    let encoding = Encoding::fit(&dataset);
    let inputs = encoding.apply(&dataset).unwrap();
    let fresh = || Trainer::new(&inputs, Level::Graph, encoding.clone(), settings()).unwrap();
    let mut trainer = fresh();
    while !trainer.is_done() {
        trainer = fresh().restore(&trainer.checkpoint()).unwrap();
        trainer.step().unwrap();
    }
    assert!(trainer.finish().to_bytes() == bytes);
}

#[test]
fn degenerate_graphs_and_batches_train() {
    let rng = &mut Rng::with_seed(2);
    for sizes in [&[1, 1, 1][..], &[0, 0, 0], &[0, 1, 9, 2, 1], &[1, 30]] {
        let graphs: Vec<_> = sizes.iter().map(|&nodes| Graph::random(rng, nodes)).collect();
        for mode in [SelectorMode::Node, SelectorMode::Edge] {
            let (dataset, mut settings) = (dataset(&graphs, false), settings());
            (settings.batch_size, settings.selector.mode) = (2, Some(mode));
            let embedding = embed(&train(&dataset, settings).unwrap(), &dataset);
            assert_eq!(embedding.vectors.len(), 24 * sizes.len());
            assert_eq!(embedding.scores.len(), dataset.graphs.edges().len());
        }
    }
}

#[test]
fn each_loss_alone_moves_the_scores() {
    let dataset = dataset(&collection(&mut Rng::with_seed(3)), false);
    // Without decay, only a loss's own gradient can move a weight.
    let scores = |term: usize, learning_rate| {
        let mut settings = Settings { learning_rate, weight_decay: 0.0, ..settings() };
        let loss = &mut settings.loss;
        [loss.contrast, loss.negative, loss.info, loss.watchman] =
            std::array::from_fn(|at| if at == term { 1.0 } else { 0.0 });
        embed(&train(&dataset, settings).unwrap(), &dataset).scores
    };
    for term in 0..4 {
        let (moved, still) = (scores(term, 1e-3), scores(term, 0.0));
        assert!(moved.iter().zip(still).any(|(a, b)| (a - b).abs() > 1e-3), "loss {term}");
    }
}

#[test]
fn a_loss_that_is_not_finite_is_named() {
    let mut graphs = collection(&mut Rng::with_seed(4));
    graphs.iter_mut().for_each(|graph| graph.nodes.fill([3e38, 3e38]));
    let message = train(&dataset(&graphs, false), settings()).unwrap_err().to_string();
    assert!(message.contains("in epoch 1, the contrast loss is not finite"), "{message}");
}

#[test]
fn damage_anywhere_in_a_model_file_is_noticed() {
    let rng = &mut Rng::with_seed(5);
    let bytes = train(&dataset(&collection(rng), false), settings()).unwrap().to_bytes();
    for trial in 0..400 {
        let mut damaged = bytes.clone();
        let at = rng.usize(..if trial % 2 == 0 { 6000 } else { bytes.len() });
        match trial % 5 {
            0 => damaged.truncate(at),
            _ => damaged[at] ^= 1 << rng.u8(..8),
        }
        assert!(matches!(Embedder::from_bytes(&damaged), Err(Error::File(_))), "byte {at}");
    }
}
