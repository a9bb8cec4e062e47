//! How well predictions and rankings match the truth.

/// The chance that a true item scores above a false one, with ties counting half. `None` unless
/// both kinds occur, or if a score is NaN.
///
/// # Panics
/// If the lengths differ.
pub fn roc_auc(scores: &[f32], truth: &[bool]) -> Option<f64> {
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for [wrong, right] in tied_counts(scores, truth)? {
        wins += wrong * (positives + right / 2.0);
        positives += right;
        negatives += wrong;
    }
    (positives > 0.0 && negatives > 0.0).then(|| wins / (positives * negatives))
}

/// The mean, over true items, of the precision among all items scoring at least as high. Undefined
/// and panicking where [`roc_auc`] is.
pub fn average_precision(scores: &[f32], truth: &[bool]) -> Option<f64> {
    let (mut sum, mut positives, mut seen) = (0.0, 0.0, 0.0);
    for [wrong, right] in tied_counts(scores, truth)? {
        positives += right;
        seen += wrong + right;
        sum += right * positives / seen;
    }
    (positives > 0.0 && positives < seen).then(|| sum / positives)
}

/// The numbers of false and true items at each distinct score, from the highest down.
fn tied_counts(scores: &[f32], truth: &[bool]) -> Option<Vec<[f64; 2]>> {
    assert_eq!(scores.len(), truth.len());
    if scores.iter().any(|score| score.is_nan()) {
        return None;
    }
    let mut items: Vec<(f32, bool)> = scores.iter().copied().zip(truth.iter().copied()).collect();
    items.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let counts = items.chunk_by(|a, b| a.0 == b.0).map(|tied| {
        let right = tied.iter().filter(|item| item.1).count();
        [(tied.len() - right) as f64, right as f64]
    });
    Some(counts.collect())
}
