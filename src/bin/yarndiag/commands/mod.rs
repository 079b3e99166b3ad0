//! One module for each command: its arguments, and a function `run` that calls the library.

pub mod cat;
pub mod completions;
pub mod errors;
pub mod explain;
pub mod grep;
pub mod ls;
pub mod man;
pub mod mcp;
pub mod merge;
pub mod patterns;
pub mod profile;
pub mod report;
pub mod scan;
pub mod schema;
pub mod split;
