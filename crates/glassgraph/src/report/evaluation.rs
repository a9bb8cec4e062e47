//! What `evaluate` adds to a run's report.

use glassgraph_report::Page;
use serde_json::json;

use crate::Metrics;

/// The page with these metrics in place of any earlier ones; `None` if it is no report.
///
/// Fields are chosen one by one, since others name the user's folders and features.
pub fn with_evaluation(page: &str, metrics: &Metrics) -> Option<String> {
    let baselines = metrics.baselines.iter().map(|(name, figures)| (name.to_string(), figures));
    let rows = [("this run".to_owned(), &metrics.figures)].into_iter().chain(baselines);
    let probe = metrics.probe.as_ref().map(|probe| {
        let targets = Vec::from_iter(probe.tasks.iter().map(|task| &task.name));
        json!({"targets": targets, "split": probe.split.to_string(), "measure": probe.measure})
    });
    let curves = metrics.faithfulness.iter().flat_map(|all| {
        let orders = [
            ("faithfulness", Some(&all.faithfulness)),
            ("opposite", Some(&all.opposite)),
            ("random", Some(&all.random)),
            ("shuffled", Some(&all.shuffled)),
            ("ground_truth", all.ground_truth.as_ref()),
        ];
        orders.into_iter().filter_map(|(order, curves)| Some((order, curves?.nodes.as_ref()?)))
    });
    let evaluation = json!({
        "findings": metrics.findings,
        "warnings": warnings(metrics),
        "rows": Vec::from_iter(rows),
        "probe": probe,
        "curves": Vec::from_iter(curves),
    });
    Page::amended(page, "evaluation", evaluation)
}

/// Warnings quote the user's text in backticks. Those that quote more than a label are only counted.
fn warnings(metrics: &Metrics) -> Vec<String> {
    let tasks = metrics.probe.iter().flat_map(|probe| &probe.tasks);
    let is_safe = |warning: &String| {
        let unquoted = |text: String, name| text.replace(&format!("`{name}`"), "");
        !tasks.clone().map(|task| &task.name).fold(warning.clone(), unquoted).contains('`')
    };
    let (mut shown, withheld): (Vec<_>, Vec<_>) =
        metrics.warnings.iter().cloned().partition(is_safe);
    if tasks.clone().any(|task| task.giveaway.is_some()) {
        shown.push("One feature alone nearly gives a label away, so predicting it says little about the vectors.".into());
    }
    if !withheld.is_empty() {
        shown.push(format!(
            "Warnings that quote your data are left to metrics.json: {}.",
            withheld.len()
        ));
    }
    shown
}
