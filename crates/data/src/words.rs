//! Counts and lists, as summaries give them.

use std::fmt::Display;

/// Users' text must not move a terminal's cursor.
pub fn printable(text: String) -> String {
    text.replace(char::is_control, " ")
}

/// The first `limit` items, and how many more there are.
pub fn some_of(mut items: impl Iterator<Item = impl Display>, limit: usize) -> String {
    let first: Vec<String> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), grouped(more)),
    }
}

/// `1 graph`, `4,337 graphs`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{plural}", grouped(count))
}

/// With commas between thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
