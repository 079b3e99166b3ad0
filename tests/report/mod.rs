//! `report`, from lines to each form of output.

mod differences;
mod drafts;
mod hosts;
pub mod made;
mod outputs;
mod questions;
mod reading;
