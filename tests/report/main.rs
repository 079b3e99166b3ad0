//! `report`, from lines to each form of output.

#[path = "../common/mod.rs"]
mod common;
mod drafts;
mod hosts;
mod made;
mod outputs;
mod questions;
mod reading;
