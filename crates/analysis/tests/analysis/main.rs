//! The crate as its callers see it.

mod awkward;
mod case;
mod comparisons;
mod evidence;
mod exports;
mod faults;
mod metrics;
mod motifs;
mod peers;
mod probe;
mod sanity;
mod space;
