//! Tests for application ids and remote addresses, against mock servers. `lab/check` tests against real ones.

mod by_id;
mod configuration;
pub mod gateway;
mod hdfs;
mod nodes;
mod replies;
pub mod server;
mod stores;
mod tls;
