//! Tests of `report`, from scan lines to each form of output.

mod choosing;
mod differences;
mod drafts;
pub mod fixtures;
mod hosts;
mod languages;
mod outputs;
mod questions;
mod reading;
mod schema;
