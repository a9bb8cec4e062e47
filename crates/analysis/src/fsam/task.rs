//! What is known besides the model, and which rows serve which purpose.

use glassgraph_data::{Features, Level, Part};

use crate::arrays::{check_class_count, class_count};
use crate::error::ensure;
use crate::splits::shuffled_classes;
use crate::{Result, Scores, Settings, Topology, UNKNOWN};

/// Nothing is concluded about a class from fewer rows.
pub(super) const FEWEST_ROWS: usize = 10;
/// A probe learns from at least this many rows of each class, if there are as many.
const FEWEST_PROBE_ROWS: usize = 50;

/// Whatever is known of the rows besides the model's outputs. All of it is optional.
#[derive(Clone, Copy, Debug, Default)]
pub struct Task<'a> {
    /// Whether rows are nodes (the default) or graphs. It changes only the wording.
    pub level: Option<Level>,
    /// Each row's true class, or [`UNKNOWN`].
    pub labels: Option<&'a [u32]>,
    /// Each row's part of the split that the model was trained with.
    pub parts: Option<&'a [Part]>,
    /// A name per class. Without them, classes go by their numbers.
    pub class_names: Option<&'a [String]>,
    /// The graph whose nodes are the rows.
    pub topology: Option<&'a Topology>,
    /// The model's input, measured beside its layers.
    pub features: Option<&'a Features>,
    /// Whether the nodes had no features, so that the input is made from their degrees.
    pub degrees_only: bool,
}

impl Task<'_> {
    /// Checks that each array describes `rows` rows.
    pub(super) fn check_rows(&self, rows: usize) -> Result<()> {
        let counts = [
            ("`labels` has", self.labels.map(<[_]>::len)),
            ("the masks have", self.parts.map(<[_]>::len)),
            ("the graph has", self.topology.map(Topology::nodes)),
            ("`features` has", self.features.map(Features::rows)),
        ];
        for (subject, count) in counts {
            let count = count.unwrap_or(rows);
            ensure!(count == rows, "{subject} {count} rows, but the layers have {rows}");
        }
        Ok(())
    }

    /// Checks that a named array's `count` classes are within the limit, and all have names.
    pub(super) fn check_classes(&self, name: &str, count: usize) -> Result<()> {
        check_class_count(name, count)?;
        let named = self.class_names.map_or(count, <[_]>::len);
        ensure!(count <= named, "`{name}` has {count} classes, but `class_names` has {named}");
        check_class_count("class_names", named)
    }
}

/// The labelled rows, by purpose.
#[derive(Debug)]
pub(super) struct Labelled<'a> {
    pub labels: &'a [u32],
    pub classes: usize,
    /// Whether one class dwarfs the others. Test rows have no say, since this steers training.
    pub rare: bool,
    /// Whether the model is known not to have learnt from `validation` and `test`.
    pub held_out: bool,
    pub training: Vec<usize>,
    /// For decisions. The same as `test` unless both were given.
    pub validation: Vec<usize>,
    /// For reporting.
    pub test: Vec<usize>,
    /// A sample of the known rows: those that probes and label propagation may learn from.
    pub probe_fit: Vec<usize>,
    /// The rows of `test` that are not known.
    pub unseen_test: Vec<usize>,
    /// The rows of `validation` and `test` that are not known.
    pub unseen: Vec<usize>,
    /// Label propagation's scores on `unseen_test`.
    pub propagation: Option<Scores>,
    pub class_edges: Option<Vec<Vec<usize>>>,
}

impl<'a> Labelled<'a> {
    /// `None` if no row has a label.
    pub fn new(task: &Task<'a>, settings: &Settings) -> Option<Self> {
        let labels = task.labels.filter(|labels| class_count(labels) > 0)?;
        let classes = task.class_names.map_or(class_count(labels), <[_]>::len);
        let all: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] != UNKNOWN).collect();
        let part = |row: usize| task.parts.map_or(Part::Unused, |parts| parts[row]);
        let rows_in = |wanted: &[Part]| {
            let rows: Vec<usize> =
                all.iter().copied().filter(|&row| wanted.contains(&part(row))).collect();
            Some(rows).filter(|rows| !rows.is_empty())
        };
        let training = rows_in(&[Part::Train]);
        let masked = rows_in(&[Part::Validation, Part::Test]);
        let held = masked.or_else(|| training.as_ref().and(rows_in(&[Part::Unused])));
        let held_out = held.is_some();
        let held = held.unwrap_or_else(|| all.clone());
        let test = rows_in(&[Part::Test]).unwrap_or_else(|| held.clone());

        let by_class = |rows: &[usize]| {
            let classes: Vec<u32> = rows.iter().map(|&row| labels[row]).collect();
            let to_rows = |group: Vec<usize>| group.into_iter().map(|at| rows[at]).collect();
            shuffled_classes(&classes, settings.seed)
                .into_iter()
                .map(to_rows)
                .collect::<Vec<Vec<usize>>>()
        };
        let sample = |rows: &[usize], size: &dyn Fn(usize) -> usize| {
            let take = |group: Vec<usize>| group[..size(group.len()).min(group.len())].to_vec();
            let mut sample: Vec<usize> = by_class(rows).into_iter().flat_map(take).collect();
            sample.sort_unstable();
            sample
        };
        let not_held = training.clone().or_else(|| rows_in(&[Part::Unused])).filter(|_| held_out);
        let known = not_held.unwrap_or_else(|| sample(&all, &|size| size.div_ceil(2)));
        let unknown = |rows: &[usize]| {
            rows.iter().copied().filter(|row| known.binary_search(row).is_err()).collect::<Vec<_>>()
        };
        let unseen_test = unknown(&test);
        let validation = rows_in(&[Part::Validation]).unwrap_or_else(|| test.clone());
        let is_lopsided = |rows: &Vec<usize>| {
            let least = settings.rare_label_majority * rows.len() as f64;
            by_class(rows).iter().any(|group| group.len() as f64 >= least)
        };
        let propagate = |topology: &Topology| {
            Scores::new(&topology.propagate(labels, &known, classes), labels, &unseen_test, classes)
        };
        Some(Self {
            labels,
            classes,
            rare: classes > 1 && training.iter().chain([&validation]).any(is_lopsided),
            held_out,
            training: training.unwrap_or_default(),
            validation,
            probe_fit: sample(&known, &|size| {
                (size * settings.probe_rows / known.len()).max(FEWEST_PROBE_ROWS)
            }),
            unseen: unknown(&held),
            propagation: task.topology.and_then(propagate),
            class_edges: task.topology.map(|topology| topology.class_edges(labels, classes)),
            test,
            unseen_test,
        })
    }

    /// How many of `rows` each of `classes` classes has.
    pub fn sizes(&self, rows: impl IntoIterator<Item = usize>, classes: usize) -> Vec<usize> {
        let mut sizes = vec![0; classes];
        let known = rows.into_iter().map(|row| self.labels[row]).filter(|&class| class != UNKNOWN);
        known.for_each(|class| sizes[class as usize] += 1);
        sizes
    }

    /// The classes that occur, but too seldom for a probe to learn them and be tested on them.
    pub fn small_classes(&self) -> Vec<usize> {
        let [fit, unseen] =
            [&self.probe_fit, &self.unseen].map(|rows| self.sizes(rows.clone(), self.classes));
        let is_small = |&class: &usize| {
            fit[class] + unseen[class] > 0 && (fit[class] == 0 || unseen[class] < FEWEST_ROWS)
        };
        (0..self.classes).filter(is_small).collect()
    }

    pub fn labels_of(&self, rows: &[usize]) -> Vec<u32> {
        rows.iter().map(|&row| self.labels[row]).collect()
    }

    /// The number of edges between two classes, if there is a graph.
    pub fn edges_between(&self, [a, b]: [usize; 2]) -> Option<usize> {
        Some(self.class_edges.as_ref()?.get(a).and_then(|row| row.get(b)).copied().unwrap_or(0))
    }
}
