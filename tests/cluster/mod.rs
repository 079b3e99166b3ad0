//! Tests for application ids and remote addresses, against mock servers. `lab/check` tests against real ones.

mod by_id;
mod configuration;
mod follow;
pub mod gateway;
mod hdfs;
mod nodes;
mod replies;
mod restricted;
pub mod server;
mod stores;
mod tls;
#[cfg(unix)]
mod yarn_command;
