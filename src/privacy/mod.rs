//! Keeps what must not be shared out of the output. Secrets are always masked. Names and data are anonymized
//! on request.

pub(crate) mod anonymize;
mod masked;
pub(crate) mod secrets;
mod stock;

pub use self::masked::{Masked, ToMasked};
