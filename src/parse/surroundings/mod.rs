//! Keeps the text of an event and the lines around it, since a pipe can't be read again.
//!
//! What is kept depends only on the log's bytes: it reaches no further than the margins that come
//! with each piece.

mod keeper;
mod margins;
mod stretch;

pub(super) use self::keeper::{Keeper, Kept};
pub(super) use self::margins::{MARGIN, Margins};
pub(crate) use self::stretch::{Line, Stretch};
