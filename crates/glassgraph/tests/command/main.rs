//! The real binary, as users run it.

mod activations;
#[path = "../../../data/tests/common/mod.rs"]
mod common;
mod data;
mod embed;
mod evaluate;
mod folder;
mod inspect;
mod methods;
mod recipe;
mod report;
mod reproduce;
mod sandbox;
mod scale;
mod similar;
mod stream;
