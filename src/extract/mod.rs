//! The commands that give access to the logs themselves. `cat` and `split` copy them byte for byte. `ls`, `grep`,
//! `merge` and `errors` mask secrets.
//!
//! A section is one stretch of a log's bytes in an input. A log may come in several sections, and the inputs may
//! hold several copies of it.
//!
//! `grep`, `merge` and `errors` each have a reader, which the parse stage's threads run on the pieces of the logs.
//! `walk` gives its results back in order, each with its log. What `grep` and `merge` find is kept as `rows`
//! until all the input has been read, since its last line may show that a word in its first is a secret.

mod cat;
mod container_name;
mod errors;
mod found;
mod grep;
mod lines;
mod listing;
mod merge;
mod not_found;
mod printer;
mod rows;
mod scope;
mod sections;
mod selection;
mod split;
mod stray;
mod survey;
mod walk;

pub use self::cat::cat;
pub use self::container_name::ContainerName;
pub use self::errors::errors;
pub use self::found::Found;
pub use self::grep::{Search, grep};
pub use self::lines::LineRange;
pub use self::listing::{Listing, list};
pub use self::merge::{RecordFilter, WrittenTime, merge, parse_duration};
pub use self::selection::Selection;
pub use self::split::split;
pub use crate::parse::Level;
