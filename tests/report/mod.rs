//! Tests of `report`, from scan lines to each form of output.

mod differences;
mod drafts;
mod hosts;
mod languages;
pub mod made;
mod outputs;
mod questions;
mod reading;
