//! What must not leave in a verdict.

mod anonymize;
mod fields;
pub(crate) mod secrets;
