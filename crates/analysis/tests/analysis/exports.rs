//! The JSON, tables and graphs that other programs read.

use glassgraph_analysis::*;
use glassgraph_data::Ids;

use serde_json::json;

use crate::case::*;

#[test]
fn the_json_has_its_fixed_fields() {
    let mut case = Case::healthy();
    case.layers[1].0.fill(0.0);
    let json = json!(case.inspection());
    let finding = &json["findings"][0];
    assert_eq!(
        json!([finding["kind"], finding["layer"], finding["classes"]]),
        json!(["dead_neurons", "layer_2", []])
    );
    let layer = json["layers"][1].as_object().unwrap();
    assert_eq!(
        json!([layer["name"], layer["mean_abs_spearman"], layer["dead_neurons"]]),
        json!(["layer_2", null, 16])
    );

    let depths = crate::comparisons::sweep(&[(0.5, 0.5), (0.75, 0.25)], 5, 0.0)
        .summary(&case.settings)
        .unwrap();
    let inspection = Inspection::of_sweep(depths, Experiments::default(), &case.settings);
    let json = json!(inspection);
    assert_eq!(
        json!([json["recommended_depth"], json["depths"][1]["depth"], json["findings"][0]["kind"]]),
        json!([2, 2, "wrong_reasons"])
    );
    assert_near(json["depths"][1]["accuracy"].as_f64(), 0.79, 1e-12);
    assert_eq!(inspection.graphml().last().unwrap().0, "depth_2_model.graphml");
    let tracking = inspection
        .tables(&Ids::From(0))
        .into_iter()
        .find(|table| table.name == "tracking")
        .unwrap();
    // Flows between the layers of each model, and four communities that last across the depths.
    let between_layers = inspection.model.layers[1].tracking.as_ref().unwrap().flows.len();
    assert_eq!((tracking.columns[0].0, tracking.rows), ("depth", 2 * between_layers + 4));
}

#[test]
fn class_names_stay_text() {
    let names = ["</data>&\u{1b}[2J", "=1+1", "c", "d"].map(String::from).to_vec();
    let mut case = Case { class_names: Some(names), ..Case::healthy() };
    case.labels.iter_mut().flatten().take(200).for_each(|class| *class = (*class).max(1));
    let inspection = case.inspection();
    assert!(inspection.diagnosis.concat().contains("“</data>& [2J” and “=1+1”"));

    let (name, graph) = inspection.graphml().next().unwrap();
    assert_eq!((name.as_str(), graph.matches("<node ").count()), ("layer_1.graphml", 16 + 4));
    assert!(graph.contains("<data key=\"label\">&lt;/data&gt;&amp;\u{fffd}[2J</data>"));
    let layer = &inspection.model.layers[0];
    let links =
        layer.neurons.iter().flat_map(|own| own.links.iter().flatten()).filter(|link| link.kept);
    assert_eq!(graph.matches("<edge ").count(), layer.edges.len() + links.count());

    let folder = tempfile::tempdir().unwrap();
    for table in inspection.tables(&Ids::From(1000)) {
        table.write_csv(&folder.path().join(table.name)).unwrap();
    }
    let text = std::fs::read_to_string(folder.path().join("misclassified")).unwrap();
    let first = 1000 + inspection.model.misclassified[0].row;
    assert!(text.lines().nth(1).unwrap().starts_with(&format!("{first},'=1+1,")), "{text}");
}

#[test]
fn experiments_are_put_into_words_and_tables() {
    let (analysis, settings) = (Case::healthy().analyse(), Settings::default());
    let (mut penalty, mut widths, mut history) =
        (PenaltySweep::default(), WidthSweep::default(), History::default());
    [0.0, 0.1].into_iter().for_each(|strength| penalty.add(strength, 0, &analysis).unwrap());
    widths.add(16, 0, &analysis).unwrap();
    history.add(0, Some(1.5), &analysis, &settings).unwrap();
    let ablation = Ablation {
        layer: "layer_2".into(),
        classes: [0, 1],
        neurons: vec![4, 9],
        mistakes: [20, 12],
        score: [Some(0.8), Some(0.81)],
        control_mistakes: Some(21.5),
        control_score: Some(0.79),
        p_value: 0.01,
        outcome: Outcome::Helped,
    };
    let idle = Ablation { outcome: Outcome::Inconclusive, ..ablation.clone() };
    let experiments = Experiments {
        ablations: Some(vec![ablation, idle.clone(), idle]),
        penalty: penalty.summary(&[[0, 1]], &settings).ok(),
        widths: Some(widths.summary(&settings)),
        history: Some(history),
    };
    let inspection = Inspection::of_model(analysis, experiments, &settings);
    let openings = [
        "Silencing neurons 4 and 9 of layer_2 helped: test mistakes between “0” and “1” went from 20 to 12 \
         (21.5 for random neurons; accuracy +1.0 points). Silencing the shared neurons of 2 other \
         pairs was inconclusive.",
        "Retraining with the overlap penalty (λ = 0.1, 1 seed) was inconclusive: accuracy +0.0 points",
        "Accuracy by width (and quality of 8 random neurons): 100.0% at 16",
        "No sign of grokking in 1 snapshot.",
    ];
    for opening in openings {
        assert!(inspection.diagnosis.iter().any(|text| text.starts_with(opening)), "{opening}");
    }
    let names: Vec<&str> =
        inspection.tables(&Ids::From(0)).iter().map(|table| table.name).collect();
    assert!(names.ends_with(&["widths", "snapshots"]));
}
