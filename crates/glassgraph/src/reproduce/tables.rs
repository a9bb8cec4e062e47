//! Each table and figure of the two papers, as a choice of datasets, rows and measures.

use glassgraph_models::Method;
use serde_json::{Value, json};

const COLLECTIONS: &[&str] = &["ba2motifs", "mutag", "spmotif"];
const NETWORKS: &[&str] = &["cora", "tree-cycles", "tree-grid"];
const LARGE: &[&str] = &["amazon-photo", "coauthor-cs", "amazon-computers"];

/// A table or figure.
pub(super) struct Table {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) datasets: &'static [&'static str],
    pub(super) rows: fn() -> Vec<Row>,
    /// Its columns, by their names in a run's figures.
    pub(super) measures: &'static [&'static str],
    /// Lists of numbers, which go into a file of their own.
    pub(super) curves: &'static [&'static str],
    pub(super) remark: Option<Remark>,
}

/// A statistic across rows.
#[derive(Clone, Copy)]
pub(super) enum Remark {
    /// Pearson's correlation, over all runs, between the first measure and each other.
    Correlations,
    /// The change in each measure from the first row to the last, paired by seed.
    Change,
}

#[derive(Clone)]
pub(super) struct Row {
    pub(super) label: String,
    pub(super) model: Model,
}

#[derive(Clone)]
pub(super) enum Model {
    /// A method, and where its settings depart from its own defaults.
    Embedder(Method, Value),
    /// A GCN of this depth.
    Classifier(usize),
}

const PLAIN: Table = Table {
    name: "",
    title: "",
    datasets: COLLECTIONS,
    rows: every_row,
    measures: &[],
    curves: &[],
    remark: None,
};
const ON_NETWORKS: Table = Table { datasets: NETWORKS, rows: || gated_rows(false), ..PLAIN };
const BY_DEPTH: Table = Table { datasets: LARGE, rows: || depths(&[1, 2, 3, 4]), ..PLAIN };
const GAPS: &[&str] = &["faithfulness_gap", "wasserstein_gap"];
const DELETION: &[&str] = &["faithfulness", "opposite_faithfulness"];
const SPARSITY: &[&str] = &["random_faithfulness", "sparsity"];
const LEARNING: &[&str] = &["accuracy_by_epoch", "edge_auc_by_epoch"];

pub(super) const TABLES: [Table; 20] = [
    Table {
        name: "table-1",
        title: "Faithfulness and Wasserstein gaps",
        rows: main_rows,
        measures: GAPS,
        ..PLAIN
    },
    Table {
        name: "table-2",
        title: "The gaps, with and without the watchman",
        measures: GAPS,
        ..PLAIN
    },
    Table {
        name: "table-3",
        title: "Accuracy and edge AUC on networks",
        measures: &["accuracy", "edge_auc"],
        ..ON_NETWORKS
    },
    Table {
        name: "table-4",
        title: "Accuracy and edge AUC on collections",
        measures: &["accuracy", "weighted_accuracy", "edge_auc"],
        ..PLAIN
    },
    Table {
        name: "table-5",
        title: "Random faithfulness and sparsity on collections",
        measures: SPARSITY,
        ..PLAIN
    },
    Table { name: "table-6", title: "Faithfulness on networks", measures: DELETION, ..ON_NETWORKS },
    Table {
        name: "table-7",
        title: "Random faithfulness and sparsity on networks",
        measures: SPARSITY,
        ..ON_NETWORKS
    },
    Table {
        name: "table-8",
        title: "Wasserstein distances",
        measures: &["wasserstein_global", "wasserstein_local"],
        ..PLAIN
    },
    Table { name: "table-9", title: "Faithfulness on collections", measures: DELETION, ..PLAIN },
    Table {
        name: "figure-4",
        title: "The spread of edge scores",
        rows: main_rows,
        measures: &["sparsity"],
        curves: &["histogram"],
        ..PLAIN
    },
    Table {
        name: "figure-5",
        title: "Sparsity against faithfulness",
        measures: &["sparsity", "faithfulness", "opposite_faithfulness"],
        remark: Some(Remark::Correlations),
        ..PLAIN
    },
    Table {
        name: "figure-6",
        title: "The temperature of sampling",
        datasets: &["ba2motifs"],
        rows: || {
            varied(
                "τ",
                &[0.1, 1.0, 5.0, 10.0, 20.0, 50.0, 100.0],
                |to| json!({"selector": {"temperature": to}}),
            )
        },
        measures: &["sparsity", "edge_auc"],
        ..PLAIN
    },
    Table {
        name: "figure-7",
        title: "The prior r",
        rows: || varied("r", &[0.1, 0.3, 0.5, 0.7, 0.9], |to| json!({"keep": {"end": to}})),
        measures: &["sparsity", "faithfulness_gap", "wasserstein_gap", "accuracy"],
        ..PLAIN
    },
    Table {
        name: "figure-8",
        title: "GSAT with and without the batch-norm switch",
        datasets: &["ba2motifs"],
        rows: switch_rows,
        measures: &["accuracy", "weighted_accuracy", "edge_auc"],
        curves: &[
            "accuracy_by_epoch",
            "edge_auc_by_epoch",
            "motif_score_by_epoch",
            "other_score_by_epoch",
        ],
        ..PLAIN
    },
    Table {
        name: "figure-12",
        title: "Training with and without the watchman",
        datasets: &["ba2motifs", "mutag"],
        rows: || {
            [false, true]
                .into_iter()
                .flat_map(|on| [0, 1, 4].map(|row| gated_rows(on).swap_remove(row)))
                .collect()
        },
        measures: &["accuracy", "edge_auc"],
        curves: LEARNING,
        ..PLAIN
    },
    Table {
        name: "figure-14",
        title: "Deletion curves",
        datasets: &["ba2motifs"],
        rows: || main_rows().into_iter().take(4).collect(),
        measures: &[
            "faithfulness",
            "truth_faithfulness",
            "shuffled_faithfulness",
            "random_faithfulness",
            "opposite_faithfulness",
        ],
        curves: &[
            "faithfulness_curve",
            "truth_faithfulness_curve",
            "shuffled_faithfulness_curve",
            "random_faithfulness_curve",
            "opposite_faithfulness_curve",
        ],
        ..PLAIN
    },
    Table {
        name: "fsam-2",
        title: "Accuracy and overlap against mistakes",
        measures: &["accuracy", "overlap_correlation"],
        ..BY_DEPTH
    },
    Table {
        name: "fsam-3",
        title: "Depth 1 against depth 4",
        rows: || depths(&[1, 4]),
        measures: &["accuracy", "overlap_correlation", "p_value"],
        remark: Some(Remark::Change),
        ..BY_DEPTH
    },
    Table {
        name: "fsam-4",
        title: "Communities and mistakes",
        datasets: &["coauthor-cs", "amazon-photo", "pubmed", "cora", "amazon-computers"],
        measures: &["mistakes", "mistake_share", "class_communities", "communities"],
        ..BY_DEPTH
    },
    Table {
        name: "fsam-5",
        title: "Time; the paper gives no unit",
        datasets: &[
            "amazon-computers",
            "amazon-photo",
            "coauthor-cs",
            "cora",
            "citeseer",
            "pubmed",
        ],
        rows: || depths(&[1, 2, 3, 4, 5]),
        measures: &["seconds"],
        ..BY_DEPTH
    },
];

fn embedder(label: impl Into<String>, method: Method, changes: Value) -> Row {
    Row { label: label.into(), model: Model::Embedder(method, changes) }
}

/// GSAT, then INGENIOUS with its ablations.
fn gated_rows(watchman: bool) -> Vec<Row> {
    let (plus, weight) = if watchman { (" + watchman", 0.3) } else { ("", 0.0) };
    let ablations =
        [("", 1, 1), (" − info", 1, 0), (" − negative", 0, 1), (" − negative − info", 0, 0)];
    let ablations = ablations.map(|(less, negative, info)| {
        let changes = json!({"loss": {"negative": negative, "info": info, "watchman": weight}});
        embedder(format!("INGENIOUS{less}{plus}"), Method::Ingenious, changes)
    });
    let gsat = embedder(format!("GSAT{plus}"), Method::Gsat, json!({"loss": {"watchman": weight}}));
    [gsat].into_iter().chain(ablations).collect()
}

fn every_row() -> Vec<Row> {
    let mut rows = [gated_rows(false), gated_rows(true)].concat();
    rows.splice(
        1..1,
        [embedder("AD-GCL", Method::AdGcl, json!({})), embedder("MEGA", Method::Mega, json!({}))],
    );
    rows
}

/// The three rivals without a watchman, and INGENIOUS with one.
fn main_rows() -> Vec<Row> {
    every_row().into_iter().take(3).chain(gated_rows(true).into_iter().skip(1)).collect()
}

fn varied(symbol: &str, values: &[f64], changes: fn(f64) -> Value) -> Vec<Row> {
    values
        .iter()
        .map(|&to| embedder(format!("{symbol} = {to}"), Method::Ingenious, changes(to)))
        .collect()
}

/// Appendix A uses the settings of GSAT's own authors, for five times as long.
fn switch_rows() -> Vec<Row> {
    let row = |(keep, switch): (f64, bool)| {
        let changes = json!({
            "layers": 2, "batch_size": 128, "epochs": 500, "selector": {"mode": "edge"},
            "keep": {"end": keep}, "batch_norm_switch": switch,
        });
        embedder(
            format!("r = {keep} {} the switch", if switch { "with" } else { "without" }),
            Method::Gsat,
            changes,
        )
    };
    [(0.5, false), (0.5, true), (0.1, false), (0.1, true)].map(row).into()
}

fn depths(depths: &[usize]) -> Vec<Row> {
    depths
        .iter()
        .map(|&depth| Row { label: format!("depth {depth}"), model: Model::Classifier(depth) })
        .collect()
}

impl Row {
    /// The paper's figure as it prints it, such as `0.959±0.01`.
    pub(super) fn published(&self, dataset: &str, measure: &str) -> Option<&'static str> {
        let text = match self.model {
            Model::Embedder(..) => include_str!("published/ingenious.csv"),
            Model::Classifier(_) => include_str!("published/fsam.csv"),
        };
        let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let column = lines.next()?.iter().position(|&name| name == measure)?;
        Some(lines.find(|cells| cells[..2] == [dataset, &self.label])?[column])
            .filter(|cell| !cell.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cell_of_the_numbered_tables_finds_its_published_figure() {
        for table in
            TABLES.iter().filter(|table| table.name.starts_with("table") || table.name == "fsam-2")
        {
            for (&dataset, row) in table
                .datasets
                .iter()
                .flat_map(|dataset| (table.rows)().into_iter().map(move |row| (dataset, row)))
            {
                for &measure in table.measures {
                    let is_absent = measure == "weighted_accuracy"
                        || (dataset, measure) == ("cora", "edge_auc");
                    assert_eq!(
                        row.published(dataset, measure).is_none(),
                        is_absent,
                        "{dataset}, {}, {measure}",
                        row.label
                    );
                }
            }
        }
        assert_eq!(main_rows()[3].published("mutag", "edge_auc"), Some("0.771±0.16"));
    }
}
