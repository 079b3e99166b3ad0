//! The pages in Chromium. It needs `chromium` and `chromedriver` on `PATH`:
//! `cargo test --test browser -- --ignored`.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod driver;
#[path = "../report/made.rs"]
mod made;
mod report;
mod verdict;
