//! Tests the HTML pages in Chromium. With `chromium` and `chromedriver` on `PATH`, run
//! `cargo test browser:: -- --ignored`.
#![cfg(unix)]

mod driver;
mod report;
mod verdict;
