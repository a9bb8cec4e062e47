//! Parts of a dataset: some of its graphs, or all of them with some edges deleted.

use crate::{
    Categories, Column, Dataset, Features, Graphs, Id, Ids, Incidence, Labels, Level, Reading,
    SparseRows, Values,
};

impl Dataset {
    /// These graphs of a collection, in this order, with all that is known of them.
    ///
    /// # Panics
    /// If this is a network, or a graph is not there.
    #[must_use]
    pub fn subset(&self, chosen: &[usize]) -> Self {
        Self {
            graph_ids: self.graph_ids.select(chosen),
            structures: (chosen.iter().filter(|_| !self.structures.is_empty()))
                .map(|&at| self.structures.get(at))
                .collect(),
            labels: self.labels.as_ref().map(|labels| labels.select(chosen)),
            split: self.split.as_ref().map(|split| select(split, chosen)),
            reading: self.reading.clone(),
            ..self.bare_subset(chosen)
        }
    }

    /// Likewise, with only what is known of their nodes and edges. That is enough to encode them.
    #[must_use]
    pub fn bare_subset(&self, chosen: &[usize]) -> Self {
        assert_eq!(self.level, Level::Graph);
        let (all, mut graphs) = (&self.graphs, Graphs::new(self.graphs.is_directed()));
        chosen.iter().for_each(|&at| graphs.push(all.node_range(at).len(), all.local_edges(at)));
        let nodes: Vec<usize> = chosen.iter().flat_map(|&at| all.node_range(at)).collect();
        let edges: Vec<usize> = chosen.iter().flat_map(|&at| all.edge_range(at)).collect();
        Self {
            node_ids: self.node_ids.select(&nodes),
            node_columns: self.node_columns.iter().map(|column| column.select(&nodes)).collect(),
            ..self.with_edges(graphs, &edges)
        }
    }

    /// The same nodes with only the edges that are `kept`.
    ///
    /// A molecule's features follow: a hydrogen caps each end of a cut bond, and what is no longer
    /// on a ring is neither in a ring nor aromatic.
    ///
    /// # Panics
    /// If `kept` does not have a value per edge.
    #[must_use]
    pub fn keep_edges(&self, kept: &[bool]) -> Self {
        let (all, mut graphs) = (&self.graphs, Graphs::new(self.graphs.is_directed()));
        assert_eq!(kept.len(), all.edges().len());
        for graph in 0..all.len() {
            let own = all.local_edges(graph).zip(&kept[all.edge_range(graph)]);
            graphs.push(all.node_range(graph).len(), own.filter(|own| *own.1).map(|own| own.0));
        }
        let edges: Vec<usize> = (0..kept.len()).filter(|&edge| kept[edge]).collect();
        let mut damaged = Self {
            graph_ids: self.graph_ids.clone(),
            node_ids: self.node_ids.clone(),
            node_columns: self.node_columns.clone(),
            labels: self.labels.clone(),
            split: self.split.clone(),
            reading: self.reading.clone(),
            ..self.with_edges(graphs, &edges)
        };
        if self.is_molecules() {
            damaged.mend_molecules(&Incidence::new(all));
        }
        damaged
    }

    /// `graphs`, with what is known of the `edges` that they are made of.
    fn with_edges(&self, graphs: Graphs, edges: &[usize]) -> Self {
        Self {
            edge_rows: self.edge_rows.as_ref().map(|rows| select(rows, edges)),
            edge_weights: self.edge_weights.as_ref().map(|weights| select(weights, edges)),
            edge_columns: self.edge_columns.iter().map(|column| column.select(edges)).collect(),
            edge_truth: self.edge_truth.as_ref().map(|truth| select(truth, edges)),
            reading: Reading { format: self.reading.format.clone(), ..Reading::default() },
            ..Self::new(self.level, graphs)
        }
    }

    fn mend_molecules(&mut self, before: &Incidence) {
        let (bonds, mut was_ring) = (Incidence::new(&self.graphs), Vec::new());
        rewrite(&mut self.edge_columns, "ring_bond", |_, flag| {
            was_ring.push(flag == "true");
            None
        });
        let ring = bonds.on_cycle(|bond| was_ring.get(bond) == Some(&true));
        rewrite(&mut self.edge_columns, "ring_bond", |bond, _| (!ring[bond]).then(no));
        rewrite(&mut self.edge_columns, "bond_order", |bond, order| {
            (order == "aromatic" && !ring[bond]).then(|| "single".into())
        });
        let is_open = |atom| !bonds.of(atom).iter().any(|link| ring[link[1] as usize]);
        for flag in ["in_ring", "aromatic"] {
            rewrite(&mut self.node_columns, flag, |atom, _| is_open(atom).then(no));
        }
        rewrite(&mut self.node_columns, "hydrogens", |atom, count| {
            let cut = before.of(atom).len() - bonds.of(atom).len();
            count.parse::<usize>().ok().filter(|_| cut > 0).map(|count| (count + cut).to_string())
        });
    }
}

fn no() -> String {
    false.to_string()
}

/// Shows `change` each row of a column of categories, and stores any new value that it returns.
fn rewrite(
    columns: &mut [Column],
    name: &str,
    mut change: impl FnMut(usize, &str) -> Option<String>,
) {
    let column = columns.iter_mut().find(|column| column.name == name);
    let Some(Column { values: Values::Categories(Categories { names, codes }), .. }) = column
    else {
        return;
    };
    for (row, code) in codes.iter_mut().enumerate() {
        if let Some(new) = change(row, &names[*code as usize]) {
            let known = names.iter().position(|name| *name == new);
            *code = known.unwrap_or(names.len()) as u32;
            names.extend(known.is_none().then_some(new));
        }
    }
}

fn select<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

impl Features {
    /// These rows, in this order.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            &Self::Dense { width, values: ref all } => {
                let mut values = Vec::with_capacity(rows.len() * width);
                rows.iter().for_each(|row| values.extend_from_slice(&all[row * width..][..width]));
                Self::Dense { width, values }
            }
            Self::Sparse(all) => {
                let stored = rows.iter().map(|&row| all.row(row).0.len()).sum();
                let (mut columns, mut values) =
                    (Vec::with_capacity(stored), Vec::with_capacity(stored));
                let ends = rows.iter().map(|&row| {
                    columns.extend_from_slice(all.row(row).0);
                    values.extend_from_slice(all.row(row).1);
                    values.len()
                });
                let offsets = [0].into_iter().chain(ends).collect();
                Self::Sparse(SparseRows::from_parts(all.width(), offsets, columns, values))
            }
        }
    }
}

impl Labels {
    pub(crate) fn select(&self, items: &[usize]) -> Self {
        match self {
            Self::Classes(classes) => Self::Classes(classes.select(items)),
            Self::Numbers(targets) => Self::Numbers(
                targets.iter().map(|(name, all)| (name.clone(), select(all, items))).collect(),
            ),
        }
    }
}

impl Categories {
    fn select(&self, rows: &[usize]) -> Self {
        Self { names: self.names.clone(), codes: select(&self.codes, rows) }
    }
}

impl Column {
    fn select(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Categories(categories) => Values::Categories(categories.select(rows)),
            Values::Numbers(numbers) => Values::Numbers(select(numbers, rows)),
            Values::Times(times) => Values::Times(select(times, rows)),
            Values::Matrix(matrix) => Values::Matrix(matrix.select(rows)),
        };
        Self { name: self.name.clone(), values }
    }
}

impl Ids {
    fn select(&self, rows: &[usize]) -> Self {
        if let Self::Texts(texts) = self {
            return Self::Texts(rows.iter().map(|&row| texts.get(row)).collect());
        }
        let number = |&row: &usize| match self.get(row) {
            Id::Number(number) => number as u32,
            Id::Text(_) => unreachable!("only `Ids::Texts` holds text"),
        };
        Self::Numbers(rows.iter().map(number).collect())
    }
}
