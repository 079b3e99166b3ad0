//! What could not be read, in words.

use std::collections::HashMap;
use std::io;

use super::LogName;
use crate::ids::ApplicationId;
use crate::source::NoLog;
use crate::source::cluster::Forgotten;

/// How many warnings of one kind are given for an application. The others are counted.
const MAX_OF_KIND: usize = 5;

/// What a reader met.
pub(super) enum Damage {
    /// `is_trimmed` says that it probably lacks only white space.
    Short {
        name: LogName,
        found: u64,
        declared: u64,
        is_trimmed: bool,
    },
    Unreadable(io::Error),
    Other(String),
}

impl Damage {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Short { is_trimmed: true, .. } => Kind::Trimmed,
            Self::Short { .. } => Kind::Short,
            Self::Unreadable(_) | Self::Other(_) => Kind::Damaged,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warning {
    /// The application that it concerns, where that is known.
    pub application: Option<ApplicationId>,
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Short,
    Trimmed,
    Damaged,
    /// A file holds nothing of the application's logs, so nothing is lost with it.
    PassedOver,
    /// The ResourceManager no longer knows the application, so it is of no use to ask it.
    Forgotten,
}

impl Kind {
    /// Whether a verdict then rests on a part of the logs.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Short | Self::Damaged)
    }
}

impl Warning {
    pub fn passed_over(text: String) -> Self {
        Self { application: None, kind: Kind::PassedOver, text }
    }

    pub(super) fn unopened(file: &str, error: &io::Error) -> Self {
        let (application, kind) = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(Forgotten { id, .. }) => (Some(*id), Kind::Forgotten),
            None => (None, if NoLog::is_in(error) { Kind::PassedOver } else { Kind::Damaged }),
        };
        Self { application, kind, text: format!("{file} was not read: {error}") }
    }

    /// For a file that ended in `error`, in or after a log of this application.
    pub fn unreadable(file: &str, application: Option<ApplicationId>, error: &io::Error) -> Self {
        Self {
            application,
            kind: Kind::Damaged,
            text: format!("{file} could not be read to its end: {error}"),
        }
    }

    /// `application` is that of the file's latest log.
    pub(super) fn of(damage: Damage, file: &str, application: Option<ApplicationId>) -> Self {
        let kind = damage.kind();
        match damage {
            Damage::Short { name, found, declared, is_trimmed } => {
                let why = if is_trimmed { ", as if its lines were trimmed" } else { "" };
                let text = format!("{file} holds {found} of the {declared} bytes of {name}{why}");
                Self { application: name.application(), kind, text }
            }
            Damage::Unreadable(error) => Self::unreadable(file, application, &error),
            Damage::Other(text) => Self { application, kind, text: format!("{file}: {text}") },
        }
    }

    pub fn is_loss(&self) -> bool {
        self.kind.is_loss()
    }

    pub fn says_forgotten(&self) -> bool {
        self.kind == Kind::Forgotten
    }

    /// The first few of each kind, and after them a count of the rest.
    pub fn condensed(warnings: Vec<Self>) -> Vec<Self> {
        let mut counts = HashMap::<_, (usize, usize)>::new();
        warnings
            .iter()
            .for_each(|warning| counts.entry((warning.application, warning.kind)).or_default().1 += 1);
        let condense = |warning: Self| {
            let (seen, all) = counts.get_mut(&(warning.application, warning.kind))?;
            *seen += 1;
            let most = if warning.kind == Kind::Trimmed { 1 } else { MAX_OF_KIND };
            if *seen <= most || *all == most + 1 {
                return Some(warning);
            }
            let what = match warning.kind {
                Kind::Short => "logs are only there in part",
                Kind::Trimmed => "logs seem trimmed",
                Kind::Damaged => "files or parts of files could not be read",
                Kind::PassedOver | Kind::Forgotten => "files were passed over",
            };
            let text = format!("{} more {what}", *all - most);
            (*seen == most + 1).then_some(Self { text, ..warning })
        };
        warnings.into_iter().filter_map(condense).collect()
    }
}
