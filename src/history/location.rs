//! A location is a file or a folder in which a scan has found, or expected to find, an application's logs.

use std::sync::Arc;
use std::{fmt, io};

use super::bundle::Bundle;
use crate::source::store::{FileInfo, StorePath};

/// Where some of an application's logs are.
pub(super) enum Location {
    /// A file or a folder that holds only this application's logs.
    Exclusive(FileInfo),
    /// A file that also holds other applications' logs.
    Shared(Arc<Bundle>),
    /// A path from `--from-list` or from a stored line that is gone, or doesn't hold the application any more.
    Lost(StorePath, io::Error),
}

impl Location {
    pub fn from_bundle(bundle: &Arc<Bundle>) -> Self {
        if bundle.applications().len() > 1 {
            Self::Shared(bundle.clone())
        } else {
            Self::Exclusive(bundle.entry.clone())
        }
    }

    pub fn path(&self) -> &StorePath {
        match self {
            Self::Exclusive(entry) => &entry.path,
            Self::Shared(bundle) => &bundle.entry.path,
            Self::Lost(path, _) => path,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().fmt(f)
    }
}
