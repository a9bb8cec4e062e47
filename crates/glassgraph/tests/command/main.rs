//! The real binary, as users run it.

#[path = "../../../data/tests/common/mod.rs"]
mod common;
mod data;
mod embed;
mod folder;
mod inspect;
mod sandbox;
