//! What all rules have in common.

use crate::message::Text;

/// Builds a sentence that explains a decision. It is a function so that the tables of rules can be constants, and
/// so that only the sentences which are shown get built.
pub type Sentence = fn() -> Text;

/// A rule's name and description, as `--why` shows them. `docs/reasoning.md` lists all rules.
#[derive(Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    /// Says what is true if this rule decided.
    pub text: Sentence,
}
