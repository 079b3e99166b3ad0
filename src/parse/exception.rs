//! What is kept of each exception in an event's stack trace. An exception and its causes form a *chain*, which
//! [`super::trace`] reads.

use super::excerpt::Excerpt;

/// One exception in a chain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChainedException {
    /// The exception's line. The excerpt's focus is the class name.
    pub excerpt: Excerpt,
    /// The second line of its message, if the first ends with a colon.
    pub second_line: Option<Box<Excerpt>>,
    /// The innermost frame outside the language's runtime.
    pub origin: Option<Excerpt>,
    /// The innermost frame of the job's own code.
    pub user_frame: Option<Excerpt>,
    /// Whether Python raised it while handling an exception that is printed above it. Unlike a Java cause,
    /// such an exception comes later in the chain without being the deeper one.
    pub is_raised_after: bool,
}

impl ChainedException {
    /// Its class and all of its message that is kept.
    pub fn message(&self) -> String {
        let second_line = self.second_line.as_ref().map(|line| format!("\n{}", line.statement()));
        self.excerpt.statement() + &second_line.unwrap_or_default()
    }

    /// The frame whose function goes into its fingerprint.
    pub fn identifying_frame(&self) -> Option<&Excerpt> {
        self.user_frame.as_ref().or(self.origin.as_ref())
    }

    /// Whether its innermost frame outside the runtime is in the job's own code.
    pub fn is_thrown_by_job(&self) -> bool {
        self.user_frame.is_some() && self.user_frame == self.origin
    }

    pub fn has_message(&self) -> bool {
        !matches!(self.excerpt.after_focus().trim_ascii(), b"" | b":" | b": null")
    }
}
