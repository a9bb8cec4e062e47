//! glassgraph-chem
