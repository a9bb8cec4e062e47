//! What an embedding may and may not depend on.

use fastrand::Rng;
use glassgraph_data::{Column, Dataset, Encoding, Features, Graphs, Inputs, Level, Values};
use glassgraph_models::{
    Device, Embedder, Embedding, Error, Examples, Method, Preset, SelectorMode, Settings, Trainer,
};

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

fn paper() -> Settings {
    Settings { epochs: 3, dim: 24, batch_size: 40, ..Method::Ingenious.settings() }
}

fn with_mode(mut settings: Settings, mode: SelectorMode) -> Settings {
    settings.selector.mode = Some(mode);
    settings
}

/// The default recipe, each method, and one with feature gates.
fn all_settings() -> [Settings; 6] {
    let of = |method: Method| Settings { epochs: 2, dim: 24, batch_size: 40, ..method.settings() };
    let gated = Settings { feature_gates: true, ..of(Method::Ingenious) };
    [settings(), paper(), gated, of(Method::Gsat), of(Method::AdGcl), of(Method::Mega)]
}

/// A supervised method is told whether each item's number is odd.
fn start<'a>(
    dataset: &Dataset,
    inputs: &'a Inputs,
    settings: Settings,
) -> Result<Trainer<'a>, Error> {
    let items: Vec<_> = (0..dataset.item_count()).map(|item| (item, item as u32 % 2)).collect();
    let labelled = Examples::Labelled { items: &items, classes: &["even".into(), "odd".into()] };
    let examples = if settings.method.is_supervised() { labelled } else { Examples::All };
    Trainer::on(examples, inputs, dataset.level, Encoding::fit(dataset), settings, Device::CPU)
}

fn finish(mut trainer: Trainer) -> Result<Embedder, Error> {
    while !trainer.is_done() {
        trainer.step()?;
    }
    Ok(trainer.finish())
}

fn train(dataset: &Dataset, settings: Settings) -> Result<Embedder, Error> {
    finish(start(dataset, &Encoding::fit(dataset).apply(dataset).unwrap(), settings)?)
}

fn network(graph: Graph, directed: bool) -> Dataset {
    Dataset { level: Level::Node, ..dataset(&[graph], directed) }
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
    let modes = [SelectorMode::Node, SelectorMode::Edge].repeat(2);
    let modes = [settings(), paper()]
        .into_iter()
        .flat_map(|preset| modes.iter().map(move |&mode| with_mode(preset.clone(), mode)));
    for (seed, settings) in (0..).zip(modes.chain(all_settings().into_iter().skip(2))) {
        let (rng, directed) = (&mut Rng::with_seed(seed), seed & 2 != 0);
        let mut graphs = collection(rng);
        // All its nodes are alike, so instance normalisation magnifies any difference in rounding.
        let edges = (0..8).map(|node| ([node, (node + 1) % 8], (node % 2) as f32)).collect();
        graphs.push(Graph { nodes: vec![[0.3, 1.0]; 8], edges });
        let all = dataset(&graphs, directed);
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
fn in_the_default_recipe_batch_mates_change_no_bit() {
    for directed in [false, true] {
        let all = collection(&mut Rng::with_seed(3));
        let model = train(&dataset(&all, directed), settings()).unwrap();
        let together = embed(&model, &dataset(&all, directed));
        let alone = all.chunks(1).map(|graph| embed(&model, &dataset(graph, directed)));
        let (vectors, scores): (Vec<_>, Vec<_>) =
            alone.map(|own| (own.vectors, own.scores)).unzip();
        assert_eq!((vectors.concat(), scores.concat()), (together.vectors, together.scores));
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
    let rng = &mut Rng::with_seed(1);
    let (graphs, network) =
        (dataset(&collection(rng), false), network(Graph::random(rng, 900), true));
    for settings in all_settings() {
        assert_reproducible(&graphs, &settings);
        if !settings.method.has_augmenter() {
            assert_reproducible(&network, &settings);
        }
    }
}

fn assert_reproducible(dataset: &Dataset, settings: &Settings) {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let model = train(dataset, settings.clone()).unwrap();
            (model.to_bytes(), embed(&model, dataset))
        })
    };
    let first @ (bytes, embedding) = &on(1);
    assert!(on(2) == *first && on(7) == *first, "{settings:?}");
    assert_eq!(embed(&Embedder::from_bytes(bytes).unwrap(), dataset), *embedding);

    let inputs = Encoding::fit(dataset).apply(dataset).unwrap();
    let fresh = || start(dataset, &inputs, settings.clone()).unwrap();
    let mut trainer = fresh();
    while !trainer.is_done() {
        trainer = fresh().restore(&trainer.checkpoint()).unwrap();
        trainer.step().unwrap();
        embed(&trainer.embedder(), dataset);
    }
    assert!(trainer.finish().to_bytes() == *bytes, "{settings:?}");
}

#[test]
fn degenerate_graphs_and_batches_train() {
    let rng = &mut Rng::with_seed(2);
    for sizes in [&[1, 1, 1][..], &[0, 0, 0], &[0, 1, 9, 2, 1], &[1, 30]] {
        let graphs: Vec<_> = sizes.iter().map(|&nodes| Graph::random(rng, nodes)).collect();
        for settings in all_settings().into_iter().chain([with_mode(paper(), SelectorMode::Edge)]) {
            let dataset = dataset(&graphs, false);
            let model = train(&dataset, Settings { batch_size: 2, ..settings }).unwrap();
            let embedding = embed(&model, &dataset);
            assert_eq!(embedding.vectors.len(), 24 * sizes.len());
            assert_eq!(embedding.scores.len(), dataset.graphs.edges().len());
        }
    }
}

#[test]
fn the_encoder_under_the_scores_gives_the_vectors() {
    let dataset = dataset(&collection(&mut Rng::with_seed(6)), false);
    for settings in all_settings() {
        let model = train(&dataset, settings).unwrap();
        let (inputs, made) = (model.encoding().apply(&dataset).unwrap(), embed(&model, &dataset));
        let [gated, raw] = [Some(&made.scores[..]), None].map(|gates| model.encode(&inputs, gates));
        assert_ne!(gated, raw);
        let rows = if model.settings().method.has_augmenter() { raw } else { gated };
        assert_close(&rows, &made.vectors);
    }
}

#[test]
fn nothing_far_from_a_node_changes_its_vector() {
    let rng = &mut Rng::with_seed(9);
    let mut path = Graph::random(rng, 60);
    path.edges = (1..60).map(|node| ([node - 1, node], rng.u8(..3).into())).collect();
    // Node 0 reaches node 6. The rest becomes another graph altogether.
    let mut other = Graph::random(rng, 500);
    other.nodes.iter_mut().for_each(|features| features[0] += 9.0);
    other.edges.retain(|edge| edge.0.iter().all(|&node| node >= 6));
    other.nodes[..7].copy_from_slice(&path.nodes[..7]);
    other.edges.splice(..0, path.edges[..6].iter().copied());
    let [path, other] = [path, other].map(|graph| network(graph, false));
    let settings = all_settings().into_iter().chain([with_mode(paper(), SelectorMode::Node)]);
    for settings in settings.filter(|settings| !settings.method.has_augmenter()) {
        // The default recipe's profiles reach three hops beyond its links.
        let is_paper = settings.preset == Preset::Paper;
        let model =
            train(&path, Settings { layers: if is_paper { 3 } else { 2 }, ..settings }).unwrap();
        let [before, after] = [&path, &other].map(|data| embed(&model, data));
        assert_close(&after.vectors[..24], &before.vectors[..24]);
        assert_close(&after.scores[..3], &before.scores[..3]);
        let first_changed = if is_paper { 3 } else { 5 };
        assert_ne!(after.scores[first_changed], before.scores[first_changed]);
    }
}

#[test]
fn an_explanation_agrees_with_closing_edges_of_the_whole_network() {
    // In the second, the field is too large for every link to be measured.
    let networks = [(60, 40, true), (500, 4000, false)].into_iter();
    for ((nodes, extra, directed), settings) in
        networks.flat_map(|own| [(own, settings()), (own, paper())])
    {
        let rng = &mut Rng::with_seed(10);
        let mut graph = Graph::random(rng, nodes);
        graph.edges.extend((0..extra).map(|at| ([at % nodes, rng.u32(..nodes)], 1.0)));
        let dataset = network(graph, directed);
        let model = train(&dataset, settings).unwrap();
        let (inputs, whole) = (model.encoding().apply(&dataset).unwrap(), embed(&model, &dataset));
        let found = model.explain(&inputs, 0).unwrap();
        assert_close(&found.vector, &whole.vectors[..24]);
        let movement = |is_closed: &dyn Fn(usize) -> bool| {
            let gate = |(edge, &score)| if is_closed(edge) { 0.0 } else { score };
            let gates: Vec<f32> = whole.scores.iter().enumerate().map(gate).collect();
            let moved = model.encode(&inputs, Some(&gates));
            moved.iter().zip(&found.vector).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
        };

        let links: Vec<_> = found.links.iter().map(|link| link.0).collect();
        assert_close(&[movement(&|edge| links.iter().all(|link| link.number != edge))], &[0.0]);
        assert_close(&[movement(&|_| true)], &[found.all_links as f32]);
        assert!(links.is_sorted_by_key(|link| -link.movement) && links[0].measured);
        assert_eq!(links.iter().all(|link| link.measured), directed);
        for link in links.iter().take(10) {
            assert_close(&[link.movement as f32], &[movement(&|edge| edge == link.number)]);
        }
        for link in links.iter().filter(|link| !link.measured).take(20) {
            let ratio = link.movement as f32 / movement(&|edge| edge == link.number);
            assert!((0.5..2.0).contains(&ratio), "{ratio}");
        }
        for node in found.neighbours.iter().take(10) {
            let touches =
                |edge: usize| dataset.graphs.edges()[edge].contains(&(node.number as u32));
            assert_close(&[node.movement as f32], &[movement(&touches)]);
        }
    }
}

#[test]
fn graphs_outside_the_examples_change_nothing() {
    let graphs = collection(&mut Rng::with_seed(7));
    let (all, odd) = (dataset(&graphs, false), Vec::from_iter((1..graphs.len()).step_by(2)));
    let few = dataset(&odd.iter().map(|&at| graphs[at].clone()).collect::<Vec<_>>(), false);
    let (encoding, examples) = (Encoding::fit(&all), Examples::Only(&odd));
    let inputs = encoding.apply(&all).unwrap();
    for settings in all_settings().into_iter().filter(|settings| !settings.method.is_supervised()) {
        let trainer = Trainer::on(
            examples,
            &inputs,
            all.level,
            encoding.clone(),
            settings.clone(),
            Device::CPU,
        );
        assert!(
            finish(trainer.unwrap()).unwrap().to_bytes()
                == train(&few, settings).unwrap().to_bytes()
        );
    }
}

#[test]
fn only_gsat_takes_labels_and_examples_are_checked() {
    let dataset = dataset(&collection(&mut Rng::with_seed(8)), false);
    let (encoding, classes) = (Encoding::fit(&dataset), &["a".into(), "b".into()]);
    let inputs = encoding.apply(&dataset).unwrap();
    let labelled = |items| Examples::Labelled { items, classes };
    for (method, examples, words) in [
        (Method::Ingenious, labelled(&[(0, 0), (1, 1)]), "takes no labels"),
        (Method::AdGcl, labelled(&[(0, 0), (1, 1)]), "takes no labels"),
        (Method::Mega, labelled(&[(0, 0), (1, 1)]), "takes no labels"),
        (Method::Gsat, Examples::All, "needs labels"),
        (Method::Gsat, labelled(&[(0, 1), (1, 1)]), "two classes"),
        (Method::Gsat, labelled(&[(0, 0), (1, 2)]), "not among the 2"),
        (Method::Ingenious, Examples::Only(&[0, 121]), "not among the 121"),
        (Method::Ingenious, Examples::Only(&[0]), "at least two"),
    ] {
        let trainer = Trainer::on(
            examples,
            &inputs,
            dataset.level,
            encoding.clone(),
            method.settings(),
            Device::CPU,
        );
        let message = trainer.err().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn each_loss_alone_moves_the_scores() {
    let dataset = dataset(&collection(&mut Rng::with_seed(3)), false);
    // Without decay, only a loss's own gradient can move a weight.
    let scores = |term: usize, learning_rate| {
        let mut settings = Settings { learning_rate, weight_decay: 0.0, ..paper() };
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
    let message = train(&dataset(&graphs, false), paper()).unwrap_err().to_string();
    assert!(message.contains("in epoch 1, the contrast loss is not finite"), "{message}");
}

#[test]
fn damage_anywhere_in_a_model_file_is_noticed() {
    let rng = &mut Rng::with_seed(5);
    let bytes = train(&dataset(&collection(rng), false), paper()).unwrap().to_bytes();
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
