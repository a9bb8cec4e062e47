use serde::{Deserialize, Serialize};

use crate::{Column, Dataset, Error, Features, Graphs, Result, SparseRows, Values};

/// All that a model may see of a dataset.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    /// Nodes and edges.
    pub graphs: &'a Graphs,
    /// A row per node; at least one column.
    pub nodes: Features,
    /// A row per edge, if edges have features.
    pub edges: Option<Features>,
    /// Each edge's message weight, near 1 for a typical edge.
    pub weights: Option<Vec<f32>>,
    /// Categories that the encoding was not fitted on. They add nothing to their rows.
    pub unseen: Vec<Unseen>,
}

/// A category that training never saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unseen {
    /// The column, such as `element`.
    pub column: String,
    /// The category.
    pub value: String,
    /// How many nodes or edges have it.
    pub count: usize,
}

/// How columns become numbers. It is fitted on training data and saved with the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    directed: bool,
    nodes: Vec<(String, Rule)>,
    edges: Vec<(String, Rule)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Rule {
    OneHot(Vec<String>),
    Unchanged(usize),
}

impl Rule {
    fn width(&self) -> usize {
        match self {
            Self::OneHot(names) => names.len(),
            Self::Unchanged(width) => *width,
        }
    }
}

impl Encoding {
    /// Learns categories and scales from the feature columns alone.
    pub fn fit(dataset: &Dataset) -> Self {
        let rule = |column: &Column| match &column.values {
            Values::Categories(categories) => Rule::OneHot(categories.names.clone()),
            Values::Matrix(matrix) => Rule::Unchanged(matrix.width()),
        };
        let rules =
            |columns: &[Column]| columns.iter().map(|c| (c.name.clone(), rule(c))).collect();
        Self {
            directed: dataset.graphs.is_directed(),
            nodes: rules(&dataset.node_columns),
            edges: rules(&dataset.edge_columns),
        }
    }

    /// Whether it was fitted on directed graphs.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The width of [`Inputs::nodes`].
    pub fn node_width(&self) -> usize {
        self.nodes.iter().map(|(_, rule)| rule.width()).sum()
    }

    /// The width of [`Inputs::edges`]; 0 if there are none.
    pub fn edge_width(&self) -> usize {
        self.edges.iter().map(|(_, rule)| rule.width()).sum()
    }

    /// Encodes a dataset that has the fitted columns, in any order.
    pub fn apply<'a>(&self, dataset: &'a Dataset) -> Result<Inputs<'a>> {
        let graphs = &dataset.graphs;
        let nodes = encode(&self.nodes, &dataset.node_columns, graphs.node_count())?;
        let edges = encode(&self.edges, &dataset.edge_columns, graphs.edges().len())?;
        let edges = Some(edges).filter(|edges| edges.width() > 0);
        Ok(Inputs {
            graphs,
            nodes,
            edges,
            weights: dataset.edge_weights.clone(),
            unseen: Vec::new(),
        })
    }
}

fn encode(rules: &[(String, Rule)], columns: &[Column], rows: usize) -> Result<Features> {
    let mut matrix = SparseRows::new(rules.iter().map(|(_, rule)| rule.width()).sum());
    for row in 0..rows {
        let (mut entries, mut first) = (Vec::new(), 0);
        for (name, rule) in rules {
            let column = columns.iter().find(|column| column.name == *name);
            match (rule, column.map(|column| &column.values)) {
                (Rule::OneHot(known), Some(Values::Categories(found))) => {
                    let name = found.get(row).map(|code| &found.names[code]);
                    let code = known.iter().position(|known| Some(known) == name);
                    entries.extend(code.map(|code| (first + code as u32, 1.0)));
                }
                (Rule::Unchanged(_), Some(Values::Matrix(found))) => {
                    entries.extend(found.row(row).map(|(at, value)| (first + at, value)));
                }
                _ => return Err(Error::Usage(format!("the model needs the column `{name}`"))),
            }
            first += rule.width() as u32;
        }
        matrix.push_row(entries);
    }
    Ok(Features::Sparse(matrix))
}
