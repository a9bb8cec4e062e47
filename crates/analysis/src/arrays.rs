//! From the arrays that a model gives to those that are analysed.

use serde::{Deserialize, Serialize};

use crate::error::{ensure, same_rows};
use crate::stats::linear::arg_max;
use crate::{Matrix, Result, UNKNOWN};

/// The most classes that can be analysed; the work grows with their square.
pub(crate) const MOST_CLASSES: usize = 512;

/// One more than the highest known class.
pub(crate) fn class_count(classes: &[u32]) -> usize {
    classes.iter().filter(|&&class| class != UNKNOWN).max().map_or(0, |&last| last as usize + 1)
}

pub(crate) fn check_class_count(name: &str, count: usize) -> Result<()> {
    ensure!(
        count <= MOST_CLASSES,
        "`{name}` implies {count} classes, but at most {MOST_CLASSES}, numbered from 0, can be analysed"
    );
    Ok(())
}

/// A classifier's answer for every row.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    name: String,
    classes: Vec<u32>,
    class_count: usize,
    /// `rows × class_count`. From logits these are log-odds, which unlike probabilities do not
    /// round to a tie; from weights they are log-probabilities.
    evidence: Option<Vec<f32>>,
}

impl Predictions {
    /// Bare predicted classes, numbered from 0.
    ///
    /// # Errors
    /// If a class is [`UNKNOWN`] or past the limit of 512.
    pub fn from_classes(classes: Vec<u32>) -> Result<Self> {
        ensure!(
            !classes.contains(&UNKNOWN),
            "`predictions` must give every row a class, from 0 up"
        );
        let class_count = class_count(&classes);
        check_class_count("predictions", class_count)?;
        Ok(Self { name: "predictions".into(), classes, class_count, evidence: None })
    }

    /// The largest of each row's logits or log-probabilities. A single column is the logit of class
    /// 1 against class 0.
    ///
    /// # Errors
    /// If there are over 512 columns, or a single column plainly holds probabilities.
    pub fn from_logits(logits: Matrix) -> Result<Self> {
        let (name, values, width) = (logits.name(), logits.values(), logits.width());
        check_class_count(name, width)?;
        let reaches = |low: f32, high: f32| values.iter().any(|value| (low..=high).contains(value));
        let in_unit_range = || values.iter().all(|value| (0.0..=1.0).contains(value));
        ensure!(
            !(width == 1 && in_unit_range() && reaches(0.0, 0.25) && reaches(0.5, 1.0)),
            "`{name}` is one column between 0 and 1, like probabilities; give the logits from \
             before the sigmoid, or `predictions`"
        );
        let (mut classes, mut evidence) = (Vec::new(), Vec::with_capacity(values.len()));
        let mut weights = vec![0.0; width];
        for row in values.chunks(width) {
            if let &[logit] = row {
                classes.push(u32::from(logit > 0.0));
                evidence.extend([-logit, logit]);
                continue;
            }
            let top = arg_max(row);
            let gap = |class: usize| f64::from(row[class]) - f64::from(row[top]);
            weights.iter_mut().enumerate().for_each(|(class, weight)| *weight = gap(class).exp());
            weights[top] = 0.0;
            let rest: f64 = weights.iter().sum();
            let others = |class| if class == top { rest } else { 1.0 + rest - weights[class] };
            evidence.extend((0..width).map(|class| (gap(class) - others(class).ln()) as f32));
            classes.push(top as u32);
        }
        Ok(Self { name: name.into(), classes, class_count: width.max(2), evidence: Some(evidence) })
    }

    /// The largest of each row's two or more logits, and no ranking, which costs far more to score.
    ///
    /// # Errors
    /// As [`Predictions::from_classes`].
    pub fn likeliest(logits: Matrix) -> Result<Self> {
        let rows = logits.values().chunks(logits.width());
        Self::from_classes(rows.map(|row| arg_max(row) as u32).collect())
    }

    /// These classes, which may come from a threshold, ranked by `logits`.
    ///
    /// # Errors
    /// If the two differ in their rows, or a class has no logit.
    pub fn ranked_by(self, logits: Self) -> Result<Self> {
        same_rows((&self.name, self.classes.len()), (&logits.name, logits.classes.len()))?;
        ensure!(
            self.class_count <= logits.class_count,
            "`{}` holds {}, but `{}` has {} classes, numbered from 0",
            self.name,
            self.class_count - 1,
            logits.name,
            logits.class_count
        );
        Ok(Self { classes: self.classes, ..logits })
    }

    /// Predictions from positive weights, such as probabilities, in rows of `classes.len()`.
    pub(crate) fn from_weights(weights: &[f32], classes: &[u32], class_count: usize) -> Self {
        let mut evidence = vec![f32::MIN; weights.len() / classes.len() * class_count];
        for (odds, row) in evidence.chunks_mut(class_count).zip(weights.chunks(classes.len())) {
            let total: f32 = row.iter().sum();
            classes
                .iter()
                .zip(row)
                .for_each(|(&class, weight)| odds[class as usize] = (weight / total).ln());
        }
        let classes = weights.chunks(classes.len()).map(|row| classes[arg_max(row)]).collect();
        Self { name: "predictions".into(), classes, class_count, evidence: Some(evidence) }
    }

    /// Each row's predicted class.
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// The number of classes that the model could predict, as far as can be told.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// A score for one class in each of `rows`, higher where it is likelier.
    pub(crate) fn evidence(&self, class: usize, rows: &[usize]) -> Option<Vec<f32>> {
        let evidence = self.evidence.as_ref().filter(|_| class < self.class_count)?;
        Some(rows.iter().map(|row| evidence[row * self.class_count + class]).collect())
    }
}

/// How a graph's nodes are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// Their mean, which does not mistake a graph's size for co-activation.
    Mean,
    /// Their sum.
    Sum,
}

/// Turns a row per node into a row per graph. `batch` gives each node's graph, in any order.
///
/// # Errors
/// If `batch` does not have one entry per row, or does not name each of `graphs` graphs and no other.
pub fn pool(nodes: Matrix, batch: &[u32], graphs: usize, pooling: Pooling) -> Result<Vec<f32>> {
    same_rows(("batch", batch.len()), (nodes.name(), nodes.rows()))?;
    ensure!(
        graphs <= batch.len(),
        "`batch` has {} nodes, too few for {graphs} graphs",
        batch.len()
    );
    let (mut sums, mut sizes) = (vec![0.0; graphs * nodes.width()], vec![0.0; graphs]);
    for (node, graph) in batch.iter().map(|&graph| graph as usize).enumerate() {
        ensure!(
            graph < graphs,
            "`batch` names graph {graph}, but there are {graphs}, numbered from 0"
        );
        sizes[graph] += 1.0;
        let own = sums[graph * nodes.width()..].iter_mut().zip(nodes.row(node));
        own.for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let empty = sizes.iter().take_while(|&&size| size > 0.0).count();
    ensure!(empty == graphs, "`batch` gives graph {empty} no nodes");
    let divisor =
        |at: usize| if pooling == Pooling::Mean { sizes[at / nodes.width()] } else { 1.0 };
    Ok(sums.iter().enumerate().map(|(at, sum)| (sum / divisor(at)) as f32).collect())
}
