//! One module for each command: its arguments, and the calls to the library that they stand for.

pub mod cat;
pub mod completions;
pub mod explain;
pub mod ls;
pub mod man;
pub mod patterns;
pub mod report;
pub mod scan;
pub mod schema;
pub mod split;
