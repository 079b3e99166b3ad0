//! What must not leave in a verdict.

pub(crate) mod anonymize;
pub(crate) mod secrets;
mod stock;
