//! What stops a command. Damage that leaves something to read is a warning instead.

use std::io;
use std::path::{Path, PathBuf};

/// A reason why there is no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder could not be opened, read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// Its path or address.
        path: PathBuf,
        /// What the system or the server said.
        source: io::Error,
    },
    /// No input held any log; the reasons, one for each input.
    #[error("no logs were read: {}", .0.join("; "))]
    NothingRead(Vec<String>),
    /// A pattern file is wrong.
    #[error("{file}: {reason}")]
    Pattern {
        /// It ends with the line: `own.toml:12`.
        file: String,
        /// What is wrong there.
        reason: String,
    },
    /// The log or pattern that was asked for does not exist.
    #[error("{0}")]
    NotFound(String),
    /// What was asked for is not done, and the text says why.
    #[error("{0}")]
    Refused(String),
    /// The logs of the good run are those of several applications.
    #[error("the baseline holds {0} applications; give the logs of one good run")]
    SeveralBaselines(usize),
    /// The output could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// The file or folder that does not exist, if that is the error.
    pub fn missing_path(&self) -> Option<&Path> {
        match self {
            Self::File { path, source } if source.kind() == io::ErrorKind::NotFound => Some(path),
            _ => None,
        }
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}

/// A result with this crate's [`Error`](enum@Error).
pub type Result<T> = std::result::Result<T, Error>;
