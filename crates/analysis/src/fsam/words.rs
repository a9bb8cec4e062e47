//! Numbers and names as they appear in sentences.

use crate::{Analysis, Estimate, Performance, Scores};

pub(crate) fn percent(share: f64) -> String {
    // An interval's ends may pass what a share can be.
    format!("{:.1}%", 100.0 * share.clamp(0.0, 1.0))
}

pub(crate) fn decimal(value: f64) -> String {
    format!("{value:.2}")
}

/// A difference between shares, in percentage points.
pub(crate) fn points(difference: f64) -> String {
    format!("{:+.1} points", 100.0 * difference)
}

pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub(crate) fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// The first few of `items`, and how many more there are.
pub(crate) fn short_list(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let listed: Vec<String> = items.by_ref().take(6).collect();
    let rest = (items.len() > 0).then(|| format!("{} more", items.len()));
    list(listed.into_iter().chain(rest), "and")
}

/// Those of `parts` that there are, in brackets after a space; nothing if there are none.
pub(crate) fn aside(parts: impl IntoIterator<Item = Option<String>>) -> String {
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
}

impl Estimate {
    /// The mean and, if there is one, the interval.
    pub(crate) fn describe(&self, number: fn(f64) -> String) -> String {
        number(self.mean)
            + &aside([self
                .interval
                .map(|[low, high]| format!("{} to {}", number(low), number(high)))])
    }
}

impl Analysis {
    /// A user's class name, quoted, and with no control characters for a terminal to obey.
    pub(crate) fn name_class(&self, class: usize) -> String {
        format!("“{}”", self.class_names[class].replace(char::is_control, " "))
    }

    pub(crate) fn name_pair(&self, pair: [usize; 2]) -> String {
        list(pair.map(|class| self.name_class(class)), "and")
    }

    pub(crate) fn name_classes(&self, classes: &[usize]) -> String {
        short_list(classes.iter().map(|&class| self.name_class(class)))
    }

    pub(crate) fn describe_scores(&self, scores: &Scores) -> String {
        self.describe(&Performance::new(scores, self.rare_labels))
    }

    /// The figure that matters: accuracy or, with rare labels, average precision if there is any.
    pub(crate) fn describe(&self, performance: &Performance) -> String {
        match performance.average_precision.filter(|_| self.rare_labels) {
            Some(precision) => format!("{} average precision", percent(precision)),
            None if self.rare_labels => {
                format!("{} balanced accuracy", percent(performance.balanced_accuracy))
            }
            None => format!("{} accuracy", percent(performance.accuracy)),
        }
    }
}
