//! Edges with their weights and attributes, each undirected one once.

use std::cmp::Ordering;

use super::columns::Columns;
use super::ends::Direction;
use super::{features, gather};
use crate::column::{Kind, name_key};
use crate::pairs::visit_repeats;
use crate::read::table::{ABSENT, Header, flag, names};
use crate::{Column, Reading, Result, Values};

const TRUTH_NAMES: &[&str] = &["edgegt", "edgetruth", "groundtruth", "gt"];

/// Each field has a value per edge.
pub(crate) struct Edges {
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) weights: Option<Vec<f32>>,
    pub(crate) columns: Vec<Column>,
    pub(crate) truth: Option<Vec<bool>>,
    /// Set by [`Edges::settle`] if some edges are parallel.
    pub(crate) rows: Option<Vec<u32>>,
    /// Set by it too, unless each row stays the edge of its own number.
    pub(crate) of_row: Option<Vec<u32>>,
}

/// What was found among rows that join the same two nodes.
#[derive(Default)]
struct Repeats {
    /// An earlier row, and the later one that only repeats it the other way round.
    mirrors: Vec<[u32; 2]>,
    any_parallel: bool,
    /// Pairs that are listed both ways with different values.
    unequal: usize,
}

impl Edges {
    /// An edge per row of the table.
    pub(super) fn read(table: &mut Columns, ends: Vec<[u32; 2]>) -> Result<Self> {
        let weights = weights(table)?;
        let truth = table.usual(TRUTH_NAMES).into_iter().find_map(|column| {
            let truth = table.table.columns[column].iter().map(flag).collect::<Option<_>>()?;
            table.assign(column, "ground truth");
            Some(truth)
        });
        Ok(Self {
            ends,
            weights,
            truth,
            columns: features::choose(table, None)?,
            rows: None,
            of_row: None,
        })
    }

    /// Merges mirrored rows, and sorts edges by their `graphs`, if any. Returns whether they are
    /// directed. `table_rows` is each row's number in the file, if some were rejected.
    pub(crate) fn settle(
        &mut self,
        direction: Direction,
        graphs: &[u32],
        table_rows: Option<Vec<u32>>,
        reading: &mut Reading,
    ) -> bool {
        let Direction { mut directed, reason, unless_symmetric } = direction;
        reading.direction_reason = reason;
        let mut repeats = self.repeats(directed && !unless_symmetric);
        if unless_symmetric {
            directed = repeats.mirrors.len() * 2 < self.ends.iter().filter(|[a, b]| a != b).count();
            if directed {
                repeats = self.repeats(true);
            } else {
                reading.direction_reason = "every edge is listed both ways".to_owned();
            }
        }
        let Repeats { mirrors, any_parallel, unequal } = repeats;
        if !mirrors.is_empty() {
            reading
                .notes
                .push(format!("Edges listed both ways, and read as one: {}.", mirrors.len()));
        }
        if unequal > 0 {
            reading.notes.push(format!(
                "Pairs listed both ways with different values, and kept as parallel edges: {unequal}; \
                 if their direction matters, pass --directed."
            ));
        }

        let every_row = || (0..self.ends.len() as u32).collect::<Vec<u32>>();
        if mirrors.is_empty() && graphs.is_sorted() {
            self.rows = any_parallel.then(|| table_rows.unwrap_or_else(every_row));
            return directed;
        }
        let mut kept = every_row();
        for &[first, mirror] in &mirrors {
            kept[mirror as usize] = ABSENT;
            if let Some(truth) = &mut self.truth {
                truth[first as usize] |= truth[mirror as usize];
            }
        }
        kept.retain(|&row| row != ABSENT);
        if !graphs.is_sorted() {
            kept.sort_by_key(|&row| graphs[row as usize]);
        }
        let of_row = self.of_row.insert(vec![ABSENT; self.ends.len()]);
        kept.iter().zip(0..).for_each(|(&row, edge)| of_row[row as usize] = edge);
        for [first, mirror] in mirrors {
            of_row[mirror as usize] = of_row[first as usize];
        }
        self.ends = gather(&self.ends, &kept, [0; 2]);
        self.weights = self.weights.take().map(|weights| gather(&weights, &kept, 0.0));
        self.truth = self.truth.take().map(|truth| gather(&truth, &kept, false));
        self.columns.iter_mut().for_each(|column| features::select(&mut column.values, &kept));
        self.rows =
            any_parallel.then(|| table_rows.map(|rows| gather(&rows, &kept, 0)).unwrap_or(kept));
        directed
    }

    /// Rows mirror each other only if all their values agree. So of the rows with one set of
    /// values, as many remain as run in the commoner direction, whatever their order.
    fn repeats(&self, directed: bool) -> Repeats {
        let is_forward = |row: &u32| self.ends[*row as usize].is_sorted();
        let found = visit_repeats(&self.ends, directed, |found: &mut Repeats, rows| {
            let (mut remaining, mut unmatched) = (rows.len(), [false; 2]);
            if !directed {
                rows.sort_by(|&a, &b| {
                    self.compare(a, b).then_with(|| is_forward(&a).cmp(&is_forward(&b)))
                });
                for alike in rows.chunk_by(|&a, &b| self.compare(a, b).is_eq()) {
                    let (backward, forward) =
                        alike.split_at(alike.partition_point(|row| !is_forward(row)));
                    found
                        .mirrors
                        .extend(backward.iter().zip(forward).map(|(&a, &b)| [a.min(b), a.max(b)]));
                    remaining -= backward.len().min(forward.len());
                    unmatched[0] |= backward.len() > forward.len();
                    unmatched[1] |= forward.len() > backward.len();
                }
            }
            found.any_parallel |= remaining > 1;
            found.unequal += usize::from(unmatched == [true; 2]);
        });
        found.into_iter().fold(Repeats::default(), |mut all, found| {
            all.mirrors.extend(found.mirrors);
            Repeats {
                any_parallel: all.any_parallel || found.any_parallel,
                unequal: all.unequal + found.unequal,
                ..all
            }
        })
    }

    fn compare(&self, a: u32, b: u32) -> Ordering {
        let (a, b) = (a as usize, b as usize);
        let weights = self.weights.iter().map(|weights| weights[a].total_cmp(&weights[b]));
        let columns = self.columns.iter().map(|column| match &column.values {
            Values::Categories(categories) => categories.codes[a].cmp(&categories.codes[b]),
            Values::Numbers(values) | Values::Times(values) => values[a].total_cmp(&values[b]),
            Values::Matrix(matrix) => {
                let bits = |row| matrix.row(row).map(|(column, value)| (column, value.to_bits()));
                bits(a).cmp(bits(b))
            }
        });
        weights.chain(columns).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

fn weights(edges: &mut Columns) -> Result<Option<Vec<f32>>> {
    let named = edges.find("--weight", edges.wishes.options.weight.as_deref(), names::WEIGHT)?;
    let Some(column) = named.or_else(|| conventional_weight(edges)) else { return Ok(None) };
    let numbers = edges.table.numbers(column)?;
    if let Some(row) = numbers.iter().position(|&weight| weight < 0.0 || weight > f32::MAX.into()) {
        let name = &edges.table.names[column];
        let problem = format!(
            "cannot weigh a message, being negative or huge; pass --features \"{name}\" to use it as an attribute, or --ignore \"{name}\""
        );
        return Err(edges.table.cell_error(column, row, problem));
    }
    // Gephi leaves out a weight of 1.
    let weights: Vec<f32> =
        numbers.iter().map(|&weight| if weight.is_nan() { 1.0 } else { weight as f32 }).collect();
    if weights.iter().all(|&weight| weight == 1.0)
        && !edges.wishes.model.is_some_and(|model| model.is_weighted())
    {
        edges.assign(column, "ignored: every weight is 1");
        return Ok(None);
    }
    let blank = numbers.iter().filter(|weight| weight.is_nan()).count();
    if blank > 0 {
        edges.table.note(format!("edges without a weight, which were given 1: {blank}"));
    }
    edges.assign(column, "weight");
    Ok(Some(weights))
}

/// The third of three columns without a header, or the `value` of GML and D3 beside `source`.
/// Beside `from` or `payer`, a `value` is money.
fn conventional_weight(edges: &Columns) -> Option<usize> {
    let table = &edges.table;
    let column = if table.header == Header::Absent {
        edges.free().first().copied().filter(|_| table.names.len() == 3)?
    } else {
        table.names.iter().find(|name| name_key(name) == "source")?;
        *edges.usual(&["value"]).first()?
    };
    let can_weigh = table.kind(column) == Some(Kind::Number)
        && !table.numbers(column).ok()?.iter().any(|&x| x < 0.0);
    can_weigh.then_some(column)
}
