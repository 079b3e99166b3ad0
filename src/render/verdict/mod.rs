//! A verdict for people. `outline` decides what is said, and each format only how it looks.

mod command;
mod html;
mod markdown;
mod outline;
mod spans;
mod text;

pub use self::html::html;
pub use self::markdown::markdown;
pub use self::text::text;

/// How a verdict is shown. Start from the default, and set its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The columns that text is fitted to.
    pub width: usize,
    /// How much is shown. A page always has everything, folded.
    pub verbosity: Verbosity,
    /// The paths or ids that the logs were read from, for the commands that show more of them.
    pub inputs: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 100, verbosity: Verbosity::Brief, inputs: Vec::new() }
    }
}

/// How much of a verdict is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verbosity {
    /// What fits one screen.
    Brief,
    /// Every finding with its evidence, the whole timeline and the containers.
    Findings,
    /// Also whole traces and the lines around them, if the verdict has its passages.
    Traces,
}
