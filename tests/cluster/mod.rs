//! Tests for application ids and remote addresses, against mock servers. `lab/check` tests against real ones.

mod by_id;
pub mod gateway;
mod nodes;
mod replies;
pub mod server;
mod stores;
