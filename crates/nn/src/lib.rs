//! glassgraph-nn
