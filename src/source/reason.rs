//! Carries the reason why something could not be read, as a typed message, from a reader to a warning.
//!
//! Readers report errors as `io::Error`, which passes through decompressors and other libraries. A [`Reason`]
//! travels inside it, so that the warning can be translated and anonymized.

use std::io;

use crate::ids::ApplicationId;
use crate::message::Text;

/// Why something could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Reason {
    pub text: Text,
    /// What could not be read, if that is not a file with a name, such as "the list of nodes".
    pub subject: Option<Text>,
    pub impact: Impact,
}

/// What it means for a verdict that something could not be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Impact {
    /// Logs may be missing, so the verdict is partial.
    LogsLost,
    /// It held no logs, like the screenshot in a support bundle.
    NothingLost,
    /// There is no report, because the ResourceManager no longer knows this application.
    Forgotten(ApplicationId),
}

impl Reason {
    /// A reason why logs may be missing.
    pub fn new(text: Text) -> Self {
        Self { text, subject: None, impact: Impact::LogsLost }
    }

    /// Returns the reason inside `error`. An error from the system or a library has none, and its own words
    /// become the text.
    pub fn from_io(error: &io::Error) -> Self {
        let inner = error.get_ref().and_then(|inner| inner.downcast_ref());
        inner.cloned().unwrap_or_else(|| Self::new(error.to_string().into()))
    }

    pub fn about(self, subject: Text) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact, ..self }
    }
}

impl From<Reason> for io::Error {
    fn from(reason: Reason) -> Self {
        Self::other(reason)
    }
}

/// Makes an error that says why logs may be missing.
pub(crate) fn io_error(text: Text) -> io::Error {
    Reason::new(text).into()
}

/// Returns what `error` says, to be used in another message.
pub(crate) fn reason_text(error: &io::Error) -> Text {
    Reason::from_io(error).text
}

/// Makes and recognises the errors that skip a file because it holds no logs.
pub(crate) struct NoLog;

impl NoLog {
    pub fn because(text: impl Into<Text>) -> io::Error {
        Reason::new(text.into()).with_impact(Impact::NothingLost).into()
    }

    pub fn is_in(error: &io::Error) -> bool {
        Reason::from_io(error).impact == Impact::NothingLost
    }
}
