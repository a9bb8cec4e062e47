//! Public benchmarks, downloaded into a cache.
