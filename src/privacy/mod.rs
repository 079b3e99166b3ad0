//! What must not leave in a verdict.

pub(crate) mod anonymize;
mod fields;
pub(crate) mod secrets;
