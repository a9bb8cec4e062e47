use std::fmt;

use glassgraph_analysis::{Measure, mean};
use glassgraph_data::Level;
use glassgraph_data::words::{counted, grouped, printable, some_of};

use super::{EvaluateRun, Figures, METRICS, Metrics, RunAgreement, Task, findings};
use crate::report::REPORT;

type Column = (&'static str, fn(&Figures) -> Option<f64>);

const PROBE: [Column; 5] = [
    ("accuracy", |all| all.probe.accuracy),
    ("balanced", |all| all.probe.balanced_accuracy),
    ("ROC AUC", |all| all.probe.roc_auc),
    ("avg precision", |all| all.probe.average_precision),
    ("R²", |all| all.probe.r2),
];
const EDGES: [Column; 6] = [
    ("edge AUC", |all| all.edges.edge_auc),
    ("per graph", |all| all.edges.edge_auc_per_graph),
    ("strict", |all| all.strict_ratio),
    ("faithfulness gap", |all| all.faithfulness_gap),
    ("Wasserstein gap", |all| all.wasserstein_gap),
    ("sparsity", |all| all.sparsity),
];

impl fmt::Display for EvaluateRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (folder, metrics)) in self.runs.iter().enumerate() {
            let item = metrics.level.noun();
            let (gap, items) = (if at > 0 { "\n" } else { "" }, counted(metrics.items, item));
            write!(out, "{gap}Scored {items} of {}.\n{metrics}", folder.display())?;
            writeln!(out, "All figures are in {}.", folder.join(METRICS).display())?;
            if let Some(report) = self.reports.iter().find(|report| **report == folder.join(REPORT))
            {
                writeln!(out, "Their plots are in {}.", report.display())?;
            }
        }
        out.write_str(&crate::record::computed_on(self.device))?;
        match self.runs.first().and_then(|run| run.1.agreement.as_ref()) {
            Some(agreement) => self.across_runs(agreement, out),
            None => Ok(()),
        }
    }
}

impl EvaluateRun {
    fn across_runs(&self, agreement: &RunAgreement, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "\nAcross the {} runs:", self.runs.len())?;
        for (name, figure) in PROBE.iter().chain(&EDGES) {
            let mut values: Vec<f64> =
                self.runs.iter().filter_map(|run| figure(&run.1.figures)).collect();
            values.sort_by(f64::total_cmp);
            if let (Some(mean), [low, .., high]) = (mean(values.iter().copied()), &values[..]) {
                writeln!(out, "  {name:<20}  {mean:.3}, from {low:.3} to {high:.3}")?;
            }
        }
        if let Some(rho) = agreement.mean.edge_spearman {
            let verdict =
                if rho < 0.5 { ": which edges stand out depends largely on the run" } else { "" };
            writeln!(out, "Their edge scores have a rank correlation of {rho:.2}{verdict}.")?;
        }
        if let Some(share) = agreement.mean.shared_neighbours {
            writeln!(
                out,
                "They agree on {:.0}% of an item's ten nearest neighbours.",
                100.0 * share
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(probe) = &self.probe {
            let names = some_of(probe.tasks.iter().map(|task| format!("`{}`", task.name)), 3);
            let names = match &probe.tasks[..] {
                [task] => format!("{names} ({})", kind(task)),
                _ => names,
            };
            let means = if probe.tasks.len() > 1 { ", as means over the tasks" } else { "" };
            let rare = (probe.measure == Measure::AveragePrecision)
                .then(|| format!("; labels are rare, so go by {}", findings::name(probe.measure)));
            let title = format!(
                "Predicting {names} with a linear probe on {}{means}{}:",
                probe.split,
                rare.unwrap_or_default()
            );
            self.table(out, &title, &PROBE)?;
        }
        self.table(out, "Edge scores:", &EDGES)?;
        writeln!(out)?;
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}"));
        let mut lines = self.findings.iter().cloned().chain(warnings);
        lines.try_for_each(|line| writeln!(out, "{}", printable(line)))
    }
}

/// What a label was taken for, so that a stray class such as −1 shows.
fn kind(task: &Task) -> String {
    if task.classes.is_empty() {
        return counted(task.labelled, "number");
    }
    some_of(
        task.classes.iter().map(|(name, count)| format!("{} of `{name:.30}`", grouped(*count))),
        4,
    )
}

impl Metrics {
    /// The columns in which the model has a figure, for it and for each baseline that has one.
    fn table(&self, out: &mut fmt::Formatter<'_>, title: &str, columns: &[Column]) -> fmt::Result {
        let is_shown = |(name, figure): &&Column| {
            figure(&self.figures).is_some() && (self.level == Level::Graph || *name != "per graph")
        };
        let columns: Vec<&Column> = columns.iter().filter(is_shown).collect();
        if columns.is_empty() {
            return Ok(());
        }
        let mut lines =
            vec![(String::new(), Vec::from_iter(columns.iter().map(|column| column.0.to_owned())))];
        let baselines = self.baselines.iter().map(|(name, figures)| (name.to_string(), figures));
        for (name, figures) in [("this run".to_owned(), &self.figures)].into_iter().chain(baselines)
        {
            let cell = |column: &&Column| {
                column.1(figures)
                    .map_or(String::new(), |value| format!("{value:.3}").replace("-0.000", "0.000"))
            };
            lines.push((name, columns.iter().map(cell).collect()));
        }
        writeln!(out, "\n{}", printable(title.into()))?;
        for (name, cells) in lines.iter().filter(|line| !line.1.concat().is_empty()) {
            let padded = cells
                .iter()
                .zip(&columns)
                .map(|(cell, column)| format!("  {cell:>0$}", column.0.len().max(6)));
            writeln!(out, "  {name:<20}{}", String::from_iter(padded).trim_end())?;
        }
        Ok(())
    }
}
