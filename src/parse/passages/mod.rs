//! Keeps *passages*: an event's full text with the lines around it. They have to be kept while parsing, since
//! a pipe can't be read again.
//!
//! What is kept depends only on the log's bytes, and not on where chunks were cut. Each piece comes with
//! *margins*, which are the bytes just before and after it, and a passage never reaches further than those.

mod collector;
mod margins;

pub(super) use self::collector::{PassageCollector, PieceContext};
pub(super) use self::margins::{MARGIN, Margins};
