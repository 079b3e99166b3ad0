//! An application's id and remote addresses, against mocks. `lab/check` tests against real servers.

mod by_id;
#[path = "../common/mod.rs"]
mod common;
mod gateway;
mod nodes;
mod replies;
mod server;
mod stores;
