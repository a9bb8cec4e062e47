//! Synthetic benchmarks with known explanations.
