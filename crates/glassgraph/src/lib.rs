//! glassgraph
