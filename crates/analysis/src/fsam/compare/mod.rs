//! Comparisons between models: across depths, widths, epochs and interventions.

pub(super) mod ablation;
pub(super) mod depths;
pub(super) mod penalty;
pub(super) mod recommendation;
pub(super) mod runs;
pub(super) mod training;
pub(super) mod widths;
