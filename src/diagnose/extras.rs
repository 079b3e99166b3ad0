//! The options of a diagnosis.

use super::explain::Baseline;
use crate::Jars;
use crate::stored::History;
#[cfg(doc)]
use crate::verdict::Verdict;

/// What a diagnosis may use besides the logs, and what else it should give. Start from the default, and set its fields.
#[derive(Default)]
#[non_exhaustive]
pub struct Extras {
    /// Searched if the cause is about a class.
    pub jars: Jars,
    /// A good run, for [`Verdict::baseline`].
    pub baseline: Option<Baseline>,
    /// A scan's lines, for [`Verdict::history`]. The errors that they show to be a job's usual noise count against
    /// being the cause.
    pub history: Option<History>,
    /// Whether verdicts keep the lines around their evidence, which a page and whole traces need.
    pub passages: bool,
    /// Whether verdicts say how their outcome and cause were chosen, in [`Verdict::reasoning`].
    pub reasoning: bool,
}
