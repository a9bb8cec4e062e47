//! glassgraph-analysis
