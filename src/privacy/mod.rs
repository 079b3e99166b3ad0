//! Keeps out of the output what must not be shared: secrets always, and names and data on request.

pub(crate) mod anonymize;
mod masked;
pub(crate) mod secrets;
mod stock;

pub use self::masked::{Masked, ToMasked};
