//! `scan`: a verdict for every application below some roots, one a line.

mod line;

pub use self::line::{Line, Origin};
