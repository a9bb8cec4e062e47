use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

use crate::dataset::is_molecule_format;
use crate::pairs::visit_repeats;
use crate::words::{counted, grouped, printable, some_of};
use crate::{Column, ColumnUse, Dataset, Labels, Level, Part, Rejected, Values};

/// Lists in text are cut to this many entries. The serialised form has them all.
const SHOWN: usize = 40;
const SHOWN_IN_LINE: usize = 8;
const FEATURES_IN_LINE: usize = 48;

/// What a dataset holds, how it was understood, and what is odd about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Info {
    /// The format's name.
    pub format: String,
    /// Every file that was read.
    #[serde(serialize_with = "as_text")]
    pub files: Vec<PathBuf>,
    /// Whether it is a collection or one network.
    pub level: Level,
    /// The number of graphs.
    pub graphs: usize,
    /// The number of nodes in all graphs.
    pub nodes: usize,
    /// Distinct unordered pairs of different nodes that an edge joins.
    pub edges: usize,
    /// The edges that get a score each, self-loops and parallel edges included.
    pub scored_edges: usize,
    /// Features per node: one for each number, time or category. OGB's coded columns count once.
    pub features: usize,
    /// Features per edge, counted likewise.
    pub edge_features: usize,
    /// The number of classes; 0 without class labels.
    pub classes: usize,
    /// Each class's name and size.
    pub class_sizes: Vec<(String, usize)>,
    /// The names of numeric targets or tasks.
    pub targets: Vec<String>,
    /// Items with no label, if others have one.
    pub unlabelled: usize,
    /// The sizes of the training, validation and test parts, if a split is given.
    pub split: Option<[usize; 3]>,
    /// The edges in the known explanation, if there is one.
    pub ground_truth_edges: Option<usize>,
    /// Whether edges have a direction.
    pub directed: bool,
    /// Why they were read so.
    pub direction_reason: String,
    /// Whether edges have weights.
    pub weighted: bool,
    /// What became of each column.
    pub columns: Vec<ColumnUse>,
    /// Edges from a node to itself.
    pub self_loops: usize,
    /// Edges that repeat an earlier one's ends.
    pub parallel_edges: usize,
    /// Nodes with no edge to another.
    pub isolated_nodes: usize,
    /// Each feature column that has gaps, and how many.
    pub missing_values: Vec<(String, usize)>,
    /// Records that could not be read.
    pub rejected: Vec<Rejected>,
    /// Other oddities.
    pub notes: Vec<String>,
}

/// A path need not be Unicode, and JSON must.
fn as_text<S: serde::Serializer>(files: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|file| file.to_string_lossy()))
}

impl Info {
    /// Counts everything, in time proportional to the dataset's size.
    pub fn of(dataset: &Dataset) -> Self {
        let Dataset { graphs, reading, node_columns, edge_columns, .. } = dataset;
        let (edges, directed) = (graphs.edges(), graphs.is_directed());
        let (mut is_linked, mut self_loops) = (vec![false; graphs.node_count()], 0);
        for &[a, b] in edges {
            self_loops += usize::from(a == b);
            is_linked[a as usize] |= a != b;
            is_linked[b as usize] |= a != b;
        }
        let repeats =
            visit_repeats(edges, false, |(of_pairs, parallel): &mut (usize, usize), set| {
                let first = edges[set[0] as usize];
                let both_ways = directed && set.iter().any(|&edge| edges[edge as usize] != first);
                *of_pairs += if first[0] == first[1] { 0 } else { set.len() - 1 };
                *parallel += set.len() - 1 - usize::from(both_ways);
            });

        let (class_sizes, targets, unlabelled) = match &dataset.labels {
            Some(Labels::Classes(classes)) => {
                let sizes = classes.counts();
                let unlabelled = classes.codes.len() - sizes.iter().sum::<usize>();
                (classes.names.iter().cloned().zip(sizes).collect(), Vec::new(), unlabelled)
            }
            Some(Labels::Numbers(targets)) => {
                let is_unknown =
                    |item: &usize| targets.iter().all(|(_, values)| values[*item].is_nan());
                let items = targets.first().map_or(0, |(_, values)| values.len());
                let names = targets.iter().map(|(name, _)| name.clone()).collect();
                (Vec::new(), names, (0..items).filter(is_unknown).count())
            }
            None => (Vec::new(), Vec::new(), 0),
        };
        let width = |column: &Column| match &column.values {
            Values::Categories(categories) if reading.format != "OGB" => {
                categories.counts().iter().filter(|&&count| count > 0).count()
            }
            Values::Matrix(matrix) => matrix.width(),
            _ => 1,
        };
        let gaps = node_columns
            .iter()
            .chain(edge_columns)
            .map(|column| (column.name.clone(), column.values.missing()));
        let sizes = |parts: &Vec<Part>| {
            [Part::Train, Part::Validation, Part::Test]
                .map(|part| parts.iter().filter(|&&other| other == part).count())
        };
        Self {
            format: reading.format.clone(),
            files: reading.files.clone(),
            level: dataset.level,
            graphs: graphs.len(),
            nodes: graphs.node_count(),
            edges: edges.len() - self_loops - repeats.iter().map(|found| found.0).sum::<usize>(),
            scored_edges: edges.len(),
            features: node_columns.iter().map(width).sum(),
            edge_features: edge_columns.iter().map(width).sum(),
            classes: class_sizes.len(),
            class_sizes,
            targets,
            unlabelled,
            split: dataset.split.as_ref().map(sizes),
            ground_truth_edges: dataset
                .edge_truth
                .as_ref()
                .map(|truth| truth.iter().filter(|&&marked| marked).count()),
            directed,
            direction_reason: reading.direction_reason.clone(),
            weighted: dataset.edge_weights.is_some(),
            columns: reading.columns.clone(),
            self_loops,
            parallel_edges: repeats.iter().map(|found| found.1).sum(),
            isolated_nodes: is_linked.iter().filter(|&&linked| !linked).count(),
            missing_values: gaps.filter(|(_, count)| *count > 0).collect(),
            rejected: reading.rejected.clone(),
            notes: reading.notes.clone(),
        }
    }

    /// Such as `105 nodes, 441 edges; undirected (the file says so)`.
    pub fn counts_line(&self) -> String {
        let graphs = (self.level == Level::Graph).then(|| counted(self.graphs, "graph") + ", ");
        let direction = if self.directed { "directed" } else { "undirected" };
        let reason = Some(&self.direction_reason).filter(|reason| !reason.is_empty());
        printable(format!(
            "{}{}, {}; {direction}{}",
            graphs.unwrap_or_default(),
            counted(self.nodes, "node"),
            counted(self.edges, "edge"),
            reason.map_or(String::new(), |reason| format!(" ({reason})")),
        ))
    }

    /// Such as `node features: age, kind; weight: count; label: class; ignored: name`.
    pub fn columns_line(&self) -> String {
        let names = |role: &str, table: Option<&str>| {
            let found = self.columns.iter().filter(|used| {
                used.role.starts_with(role) && table.is_none_or(|table| used.table == table)
            });
            let limit = if role == "feature" { FEATURES_IN_LINE } else { SHOWN_IN_LINE };
            some_of(found.map(|used| &used.name), limit)
        };
        let features = if is_molecule_format(&self.format) {
            ("features", "from atoms and bonds".to_owned())
        } else if self.features == 0 {
            ("node features", "degrees".to_owned())
        } else {
            let names = Some(names("feature", Some("nodes"))).filter(|names| !names.is_empty());
            ("node features", names.unwrap_or_else(|| "from the structure alone".to_owned()))
        };
        let parts = [
            ("structure", names("structure", None)),
            features,
            ("edge features", names("feature", Some("edges"))),
            ("weight", names("weight", None)),
            ("label", names("label", None)),
            ("split", names("split", None)),
            ("ignored", names("ignored", None)),
        ];
        let parts = parts.iter().filter(|(_, names)| !names.is_empty());
        printable(
            parts.map(|(what, names)| format!("{what}: {names}")).collect::<Vec<_>>().join("; "),
        )
    }

    /// A phrase for each thing that a user might not expect; none for a clean dataset.
    pub fn oddities(&self) -> Vec<String> {
        let counts = [
            (self.self_loops, "self-loop"),
            (self.parallel_edges, "parallel edge"),
            (self.isolated_nodes, "isolated node"),
        ];
        let counts = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| counted(count, what));
        let gaps =
            self.missing_values.iter().map(|(name, count)| format!("{name} ({})", grouped(*count)));
        let gaps =
            (gaps.len() > 0).then(|| format!("missing values in {}", some_of(gaps, SHOWN_IN_LINE)));
        let rejected = self.rejected.first().map(|Rejected { line, reason, .. }| {
            format!(
                "{}, the first on line {line}: {reason}",
                counted(self.rejected.len(), "rejected record")
            )
        });
        counts
            .chain(gaps)
            .chain(rejected)
            .chain(self.notes.iter().cloned())
            .map(printable)
            .collect()
    }
}

impl Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut field = |name: &str, value: String| writeln!(out, "{name:<14}{}", printable(value));
        field("Format", self.format.clone())?;
        field("Files", some_of(self.files.iter().map(|file| file.display()), 3))?;
        field("Size", self.counts_line() + if self.weighted { "; weighted" } else { "" })?;
        let per_node = if self.features == 0 {
            "none per node, so degrees stand in".to_owned()
        } else {
            format!("{} per node", grouped(self.features))
        };
        field("Features", format!("{per_node}; {} per edge", grouped(self.edge_features)))?;
        let sizes =
            self.class_sizes.iter().map(|(name, size)| format!("{name} ({})", grouped(*size)));
        let labels = match (self.classes, self.targets.len()) {
            (0, 0) => "none".to_owned(),
            (0, _) => format!("numeric: {}", some_of(self.targets.iter(), SHOWN_IN_LINE)),
            (classes, _) => {
                format!("{}: {}", counted(classes, "class"), some_of(sizes, SHOWN_IN_LINE))
            }
        };
        let unlabelled =
            (self.unlabelled > 0).then(|| format!("; {} unlabelled", grouped(self.unlabelled)));
        field("Labels", labels + &unlabelled.unwrap_or_default())?;
        if let Some([train, validation, test]) = self.split.map(|sizes| sizes.map(grouped)) {
            field("Split", format!("{train} train, {validation} validation, {test} test"))?;
        }
        if let Some(marked) = self.ground_truth_edges {
            field("Ground truth", counted(marked, "edge"))?;
        }

        let width =
            self.columns.iter().map(|used| used.name.chars().count()).max().unwrap_or(0).min(30);
        let columns = self.columns.iter().map(|ColumnUse { table, name, role }| {
            printable(format!("{table:<11}{name:<width$}  {role}"))
        });
        for (title, lines) in [("Columns", columns.collect()), ("Oddities", self.oddities())] {
            if !lines.is_empty() {
                writeln!(out, "\n{title}")?;
            }
            lines.iter().take(SHOWN).try_for_each(|line| writeln!(out, "  {line}"))?;
            if lines.len() > SHOWN {
                writeln!(
                    out,
                    "  and {} more; --json lists them all",
                    grouped(lines.len() - SHOWN)
                )?;
            }
        }
        Ok(())
    }
}
