//! All integration tests, as one binary so that they link once. `cargo test reasoning::` runs one module.
//!
//! The tests have two tiers. `cargo test` runs the quick one. A test that goes over all cases or over thousands
//! of inputs is in its file's `mod slow`, usually beside a quick version that takes a sample. Run those with
//! `cargo test slow:: -- --ignored`.

mod advice;
mod aggregated;
mod anonymize;
mod archives;
mod baseline;
mod browser;
mod cases;
mod classes;
mod cluster;
mod command;
mod common;
mod conformance;
mod damage;
mod disturbances;
mod earlier_faults;
mod endings;
mod facts;
mod formats;
mod forms;
mod history;
mod imports;
mod keys;
mod language;
mod layouts;
mod logs;
mod long_work;
mod mcp;
mod missing_classes;
mod mistakes;
mod opening;
mod passages;
mod pastes;
mod planted;
mod profile;
mod quoting;
mod reasoning;
mod recipes;
mod report;
mod risks;
mod saved;
mod scale;
mod scan;
mod screen;
mod secrets;
mod sizes;
mod snapshots;
mod special_files;
mod split;
mod stored;
mod tickets;
mod timeline;
mod unknown_errors;
mod why;
