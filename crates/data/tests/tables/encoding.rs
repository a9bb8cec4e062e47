//! Fitting an encoding, and applying it to new data.

use glassgraph_data::{Column, Dataset, Encoding, Features, Graphs, Level, Unseen, Values};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const EDGES: &str = "from,to,weight,day\na,b,10,1970-01-01\nb,c,20,1970-01-03\nc,d,40,1970-01-05\n";
const NODES: &str = "id,team,flag,cash\na,red,1,10\nb,blue,1,20\nc,red,1,30\nd,,0,90\n";

/// An encoding of [`EDGES`] and [`NODES`] in a model file. Its meaning must never change.
fn saved() -> Value {
    json!({
        "molecules": false, "directed": true, "typical_weight": 20.0,
        "nodes": [
            {"name": "cash", "rule": {"number": {"center": 20.0, "unit": 10.0, "spread": 1.0}}, "marks_missing": false},
            {"name": "flag", "rule": {"number": {"center": 0.0, "unit": 1.0, "spread": 1.0}}, "marks_missing": false},
            {"name": "team", "rule": {"one_hot": ["blue", "red"]}, "marks_missing": true},
        ],
        "edges": [
            {"name": "day", "rule": {"age": {"latest": 345_600.0, "days": {"center": 2.0, "unit": 2.0, "spread": 1.0}}}, "marks_missing": false},
        ],
    })
}

fn dense(features: &Features) -> Vec<Vec<f32>> {
    let mut rows = vec![vec![0.0; features.width()]; features.rows()];
    for (at, row) in rows.iter_mut().enumerate() {
        features.row(at).for_each(|(column, value)| row[column as usize] = value);
    }
    rows
}

fn with_numbers(columns: Vec<Vec<f64>>) -> Dataset {
    let bare = Dataset::new(Level::Node, Graphs::single(columns[0].len(), Vec::new(), false));
    let column =
        |(at, values)| Column { name: format!("c{at:03}"), values: Values::Numbers(values) };
    Dataset { node_columns: columns.into_iter().enumerate().map(column).collect(), ..bare }
}

#[test]
fn the_saved_form_and_its_values_are_as_worked_out_by_hand() {
    let dataset = tables(EDGES, NODES, json!({})).unwrap();
    let mut fitted = saved();
    fitted["edges"][0]["rule"] =
        json!({"age_in_graph": {"center": 2.0, "unit": 2.0, "spread": 1.0}});
    let column = |table, name, role| json!({"table": table, "name": name, "role": role});
    let columns = [
        column("edges", "from", "source"),
        column("edges", "to", "target"),
        column("edges", "weight", "weight"),
        column("nodes", "id", "id"),
    ];
    fitted["reading"] = json!({"columns": columns, "directed": null, "dates": {}});
    assert_eq!(serde_json::to_value(Encoding::fit(&dataset)).unwrap(), fitted);
    let encoding: Encoding = serde_json::from_value(saved()).unwrap();
    assert_eq!(
        encoding.node_feature_names(),
        ["cash", "flag", "team=blue", "team=red", "team (missing)"]
    );
    assert_eq!(encoding.edge_feature_names(), ["day (age)"]);
    let inputs = encoding.apply(&dataset).unwrap();
    let nodes =
        [[-1., 1., 0., 1., 0.], [0., 1., 1., 0., 0.], [1., 1., 0., 1., 0.], [3., 0., 0., 0., 1.]];
    assert_eq!(dense(&inputs.nodes), nodes);
    assert_eq!(dense(&inputs.edges.unwrap()), [[1.0], [0.0], [-1.0]]);
    assert_eq!((inputs.weights, inputs.unseen), (Some(vec![0.5, 1.0, 2.0]), Vec::new()));
}

#[test]
fn new_data_is_read_as_the_model_needs_it() {
    let model: Encoding = serde_json::from_value(saved()).unwrap();
    let edges = "Day,to,from,weight\n1970-01-03,y,x,1\n";
    // Alone, `team` would be a number here, and `flag` a constant.
    let dataset = for_model(
        edges,
        "extra,CASH,Flag,team,id\n1,1e300,1,7,x\n2,,1,7,y\n",
        json!({}),
        Some(&model),
    )
    .unwrap();
    let inputs = model.apply(&dataset).unwrap();
    assert_eq!(dense(&inputs.nodes), [[6., 1., 0., 0., 0.], [0., 1., 0., 0., 0.]]);
    let unseen = |column: &str, value: &str, count| Unseen {
        column: column.into(),
        value: value.into(),
        count,
    };
    assert_eq!(
        inputs.unseen,
        [
            unseen("cash", "(out of range)", 1),
            unseen("cash", "(missing)", 1),
            unseen("team", "7", 2)
        ]
    );
    assert_eq!(inputs.weights, Some(vec![0.05]));

    let read = |nodes, options| for_model(edges, nodes, options, Some(&model));
    assert_refused(
        read("id,team,flag\nx,red,1\ny,red,0\n", json!({})),
        &["needs the node column `cash`"],
    );
    assert_refused(read("", json!({})), &["`cash`", "--nodes"]);
    assert_refused(
        read("id,team,flag,cash\nx,red,1,lots\ny,red,0,1\n", json!({})),
        &["line 2", "`lots`"],
    );
    assert_refused(
        read("id,team,flag,cash\nx,red,1,2\ny,red,0,1\n", json!({"label": "flag"})),
        &["`flag`", "label"],
    );
}

#[test]
fn ages_count_from_the_end_of_each_graph() {
    let graph = |name: &str, year: u32, days: [u32; 3]| {
        days.map(|day| format!("{name},a,n{day},{year}-01-{day:02}\n")).concat()
    };
    let read = |rows: String, model| {
        for_model(&format!("graph,from,to,day\n{rows}"), "", json!({}), model).unwrap()
    };
    let model = Encoding::fit(&read(graph("g", 2024, [1, 3, 5]), None));
    let later = read(graph("h", 2026, [11, 13, 15]) + &graph("i", 2031, [1, 3, 5]), Some(&model));
    let inputs = model.apply(&later).unwrap();
    assert_eq!(dense(&inputs.edges.unwrap()).concat(), [1., 0., -1., 1., 0., -1.]);
    assert_eq!(inputs.unseen, []);

    // With one time to a graph, only a fixed origin tells them apart.
    let dated = read(graph("g", 2023, [1; 3]) + &graph("h", 2024, [1; 3]), None);
    let model = Encoding::fit(&dated);
    assert_eq!(
        dense(&model.apply(&dated).unwrap().edges.unwrap()).concat(),
        [1., 1., 1., 0., 0., 0.]
    );
    let unseen = model.apply(&later).unwrap().unseen;
    assert_eq!((unseen[0].value.as_str(), unseen[0].count), ("(out of range)", 6));
}

#[test]
fn data_of_another_kind_is_refused() {
    let plain = csv("source,target\na,b\n");
    let mut molecules = plain.clone();
    molecules.reading.format = "SMILES".into();
    let others = [
        (csv("from,to\na,b\n"), "--directed", "--undirected"),
        (csv("source,target,weight\na,b,2\n"), "--weight", "--ignore"),
        (molecules, "needs SMILES or SDF", "cannot take molecules"),
        (with_numbers(vec![vec![1.0, 2.0]]), "node column `c000`", "without features"),
    ];
    for (other, on_plain, on_other) in others {
        assert_refused(Encoding::fit(&other).apply(&plain), &[on_plain]);
        assert_refused(Encoding::fit(&plain).apply(&other), &[on_other]);
    }
}

#[test]
fn a_damaged_encoding_is_an_error() {
    let dataset = tables(EDGES, NODES, json!({})).unwrap();
    let damages = [
        ("/typical_weight", json!(0.0)),
        ("/nodes/0/rule/number/unit", json!(0.0)),
        ("/nodes/0/rule/number/spread", json!(-1.0)),
        ("/nodes/2/rule/one_hot", json!(["red", "red"])),
        ("/nodes/0/rule", json!({"unchanged": {"width": u64::MAX}})),
        ("/edges/0/rule", json!({"one_hot": []})),
    ];
    for (place, value) in damages {
        let mut damaged = saved();
        *damaged.pointer_mut(place).unwrap() = value;
        assert_refused(
            serde_json::from_value::<Encoding>(damaged).unwrap().apply(&dataset),
            &["damaged"],
        );
    }
}

#[test]
fn heavy_tails_end_up_near_flags_and_sparse_columns_stay_sparse() {
    let (rows, mut random) = (10_000, fastrand::Rng::with_seed(1));
    let money = with_numbers(vec![(0..rows).map(|_| 10_f64.powf(random.f64() * 9.0)).collect()]);
    let scaled = Encoding::fit(&money).apply(&money).unwrap().nodes;
    let Features::Dense { values, .. } = scaled else { panic!("one full column is dense") };
    let typical = (values.iter().map(|x| x * x).sum::<f32>() / rows as f32).sqrt();
    assert!((0.5..2.0).contains(&typical) && values.iter().all(|x| x.abs() < 3.0), "{typical}");

    let words = with_numbers(
        (0..50).map(|word| (0..rows).map(|row| f64::from(row % 50 == word)).collect()).collect(),
    );
    let Features::Sparse(sparse) = Encoding::fit(&words).apply(&words).unwrap().nodes else {
        panic!("it is sparse")
    };
    assert!((0..rows).all(|row| sparse.row(row) == (&[row as u32 % 50][..], &[1.0][..])));
}

#[test]
fn structural_features_depend_only_on_the_neighbourhood() {
    let encode = |text: &str, node: &str| {
        let dataset = csv(text);
        let at = node_ids(&dataset).iter().position(|id| id == node).unwrap();
        dense(&Encoding::fit(&dataset).apply(&dataset).unwrap().nodes).swap_remove(at)
    };
    // Degree 3, neighbours of degree 1, no edges in and three out; each as log2(1 + x) / 2.
    let hub = [1.0, 1.0, 0.5, 0.5, 0.5, 0.0, 1.0];
    assert_eq!(encode("from,to\nh,a\nh,b\nh,c\n", "h"), hub);
    assert_eq!(encode("from,to\nx,y\ny,z\nh,c\nz,x\nh,a\nh,b\n", "h"), hub);
    assert_eq!(encode("source,target\na,h\nh,b\nh,c\n", "h"), hub[..5]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_numbers_scale_to_bounded_rising_values_in_any_order(
        mut trained in prop::collection::vec(prop_oneof![any::<f64>(), Just(0.0), Just(f64::MAX), Just(f64::MIN), Just(f64::NAN)], 1..20),
        mut new in prop::collection::vec(any::<f64>(), 1..20),
    ) {
        let encoding = Encoding::fit(&with_numbers(vec![trained.clone()]));
        trained.reverse();
        prop_assert_eq!(&encoding, &Encoding::fit(&with_numbers(vec![trained])));
        prop_assert_eq!(&encoding, &serde_json::from_str(&serde_json::to_string(&encoding).unwrap()).unwrap());
        new.sort_by(f64::total_cmp);
        let scaled: Vec<f32> = dense(&encoding.apply(&with_numbers(vec![new])).unwrap().nodes).iter().map(|row| row[0]).collect();
        prop_assert!(scaled.is_sorted() && scaled.iter().all(|x| x.abs() <= 6.0));
    }
}
