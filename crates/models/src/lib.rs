//! glassgraph-models
