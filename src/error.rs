//! The errors that stop a command. Damage that still leaves something to read is a warning instead.

use std::io;
use std::path::{Path, PathBuf};

/// Why a call could not give its result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be opened, read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// Its path or address.
        path: PathBuf,
        /// What the system or the server said.
        source: io::Error,
    },
    /// No input held any logs. It has the reason for each input.
    #[error("no logs were read: {}", .0.join("; "))]
    NothingRead(Vec<String>),
    /// A pattern file is wrong.
    #[error("{file}: {reason}")]
    #[non_exhaustive]
    Pattern {
        /// The file and the line, such as `team.toml:12`.
        file: String,
        /// What is wrong there.
        reason: String,
    },
    /// The log or pattern that was asked for does not exist.
    #[error("{0}")]
    NotFound(String),
    /// The request can't be carried out as it was made, and the text says why.
    #[error("{0}")]
    Refused(String),
    /// The baseline must be one good run, but its logs are of this many applications.
    #[error("the baseline holds {0} applications; give the logs of one good run")]
    SeveralBaselines(usize),
    /// The output could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// Returns the path, if the error is that a file or a folder doesn't exist.
    pub fn missing_path(&self) -> Option<&Path> {
        match self {
            Self::File { path, source } if source.kind() == io::ErrorKind::NotFound => Some(path),
            _ => None,
        }
    }

    /// Returns a function that adds `path` to an I/O error.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}

/// A result with this crate's [`Error`](enum@Error).
pub type Result<T> = std::result::Result<T, Error>;
