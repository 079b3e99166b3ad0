//! What must not leave in a verdict.

mod anonymize;
pub(crate) mod secrets;
