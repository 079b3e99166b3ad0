//! Writes a verdict for people. `outline` decides what is said and in which order, and each format decides
//! only how it looks.

mod command;
mod html;
mod markdown;
mod new_findings;
mod outline;
mod profile;
mod screen;
mod spans;
mod text;

pub use self::html::{html, profile_html};
pub use self::markdown::markdown;
pub use self::new_findings::NewFindings;
pub use self::profile::profile_text;
pub use self::screen::text;

/// How a verdict is shown. Start from the default, and set its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The width that text for a terminal is fitted to, in columns.
    pub width: usize,
    /// The terminal's height, in rows. Text that would leave no row for the next prompt ends with a recap of
    /// the outcome and the cause.
    pub height: usize,
    /// How much is shown. An HTML page ignores this and has everything, in folded sections.
    pub verbosity: Verbosity,
    /// The paths or ids that the logs were read from, for the commands that show more of them.
    pub inputs: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 100, height: 24, verbosity: Verbosity::Brief, inputs: Vec::new() }
    }
}

/// How much of a verdict is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verbosity {
    /// The answer, and the first few of the other findings.
    Brief,
    /// Every finding with its evidence, the whole timeline and the containers.
    Findings,
    /// Also whole stack traces and the lines around them, if the verdict has its passages.
    Traces,
}
