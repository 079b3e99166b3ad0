//! What must not leave in a verdict.

pub(crate) mod secrets;
