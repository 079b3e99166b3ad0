//! Warnings about files, or parts of files, that could not be read.

use std::collections::HashMap;
use std::io;

use super::{LogName, Section};
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, message};
use crate::source::reason::{Impact, Reason, reason_text};

/// How many warnings of one kind are shown for an application. Any further ones are only counted.
const MAX_OF_KIND: usize = 5;

/// A problem that a reader found in its file. It becomes a [`Warning`] once the file's name is added.
pub(super) enum Damage {
    /// A log has fewer bytes than its header or its index declares.
    Short {
        name: LogName,
        found: u64,
        declared: u64,
        /// Whether it probably lacks only white space.
        is_trimmed: bool,
    },
    /// The file's stream ended with an error.
    Unreadable(io::Error),
    Other(Text),
}

impl Damage {
    pub fn kind(&self) -> WarningKind {
        match self {
            Self::Short { is_trimmed: true, .. } => WarningKind::Trimmed,
            Self::Short { .. } => WarningKind::Short,
            Self::Unreadable(_) | Self::Other(_) => WarningKind::Damaged,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warning {
    /// The application that it concerns, if that is known.
    pub application: Option<ApplicationId>,
    pub kind: WarningKind,
    pub message: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WarningKind {
    /// A part of a log is missing.
    Short,
    /// A log seems to lack only white space.
    Trimmed,
    /// A file, or a part of one, could not be read.
    Damaged,
    /// A file holds none of the application's logs, so nothing is lost by skipping it.
    PassedOver,
    /// The ResourceManager no longer knows the application, so there is no point in suggesting to ask it.
    Forgotten,
}

impl WarningKind {
    /// Whether logs are missing, which makes the verdict partial.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Short | Self::Damaged)
    }
}

impl Warning {
    fn new(application: Option<ApplicationId>, kind: WarningKind, message: Text) -> Self {
        Self { application, kind, message }
    }

    /// A warning about something that was skipped without losing any logs.
    pub fn passed_over(message: impl Into<Text>) -> Self {
        Self::new(None, WarningKind::PassedOver, message.into())
    }

    /// A warning about a file that could not be opened, or is in no known format.
    pub fn unopened(file: &str, error: &io::Error) -> Self {
        let Reason { text, subject, impact } = Reason::from_io(error);
        let (application, kind) = match impact {
            Impact::LogsLost => (None, WarningKind::Damaged),
            Impact::NothingLost => (None, WarningKind::PassedOver),
            Impact::Forgotten(id) => (Some(id), WarningKind::Forgotten),
        };
        let file = subject.map_or_else(|| Argument::Input(file.into()), Argument::from);
        Self::new(application, kind, message!(input_not_read, file = file, reason = text))
    }

    /// A warning about a file that ended with `error`, in or after a log of `application`.
    fn unreadable(file: &str, application: Option<ApplicationId>, error: &io::Error) -> Self {
        let text =
            message!(input_not_read_to_end, file = Argument::Input(file.into()), reason = reason_text(error));
        Self::new(application, WarningKind::Damaged, text)
    }

    /// A warning about a section whose bytes could not all be read from its file.
    pub fn unreadable_section(Section { name, origin, .. }: &Section, error: &io::Error) -> Self {
        Self::unreadable(&origin.name, name.application(), error)
    }

    pub fn texts(warnings: Vec<Self>) -> Vec<String> {
        warnings.into_iter().map(|warning| warning.message.into()).collect()
    }

    /// Adds those of `more` that are not in `warnings` yet. Two threads may meet the same error in one file.
    pub fn add_new(warnings: &mut Vec<Self>, more: impl Iterator<Item = Self>) {
        let new: Vec<_> =
            more.filter(|new| warnings.iter().all(|known| known.message != new.message)).collect();
        warnings.extend(new);
    }

    /// `application` is the one that the file's latest log belongs to.
    pub(super) fn from_damage(damage: Damage, file_name: &str, application: Option<ApplicationId>) -> Self {
        let (kind, file) = (damage.kind(), Argument::Input(file_name.into()));
        match damage {
            Damage::Short { name, found, declared, is_trimmed } => {
                let short = message!(
                    input_log_short,
                    file = file,
                    found = found,
                    declared = declared,
                    log = name.to_text()
                );
                let text = if is_trimmed { message!(input_log_trimmed, shortfall = short) } else { short };
                Self::new(name.application(), kind, text)
            }
            Damage::Unreadable(error) => Self::unreadable(file_name, application, &error),
            Damage::Other(reason) => {
                Self::new(application, kind, message!(input_file_and_reason, file = file, reason = reason))
            }
        }
    }

    pub fn is_loss(&self) -> bool {
        self.kind.is_loss()
    }

    pub fn says_forgotten(&self) -> bool {
        self.kind == WarningKind::Forgotten
    }

    /// Keeps the first few warnings of each kind, and replaces the rest with one that counts them.
    pub fn condensed(warnings: Vec<Self>) -> Vec<Self> {
        let mut counts = HashMap::<_, (usize, usize)>::new();
        warnings
            .iter()
            .for_each(|warning| counts.entry((warning.application, warning.kind)).or_default().1 += 1);
        let condense = |warning: Self| {
            let (seen, total) = counts.get_mut(&(warning.application, warning.kind))?;
            *seen += 1;
            let shown = if warning.kind == WarningKind::Trimmed { 1 } else { MAX_OF_KIND };
            if *seen <= shown || *total == shown + 1 {
                return Some(warning);
            }
            let count = *total - shown;
            let rest = || match warning.kind {
                WarningKind::Short => message!(input_more_short, count = count),
                WarningKind::Trimmed => message!(input_more_trimmed, count = count),
                WarningKind::Damaged => message!(input_more_damaged, count = count),
                WarningKind::PassedOver | WarningKind::Forgotten => {
                    message!(input_more_passed_over, count = count)
                }
            };
            (*seen == shown + 1).then(|| Self::new(warning.application, warning.kind, rest()))
        };
        warnings.into_iter().filter_map(condense).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use flate2::write::GzEncoder;

    use super::*;
    use crate::format::Sections;
    use crate::message::Language;
    use crate::source::Input;

    #[test]
    fn a_reason_stays_a_message_on_its_way_out_of_an_archive() {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, bytes) in [("a.png", &b"\x89PNG"[..]), ("stderr", b"text\n")] {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, path, bytes).unwrap();
        }
        // The blocks that end the archive have not been written yet.
        let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(archive.get_ref()).unwrap();
        let mut sections =
            Sections::new(vec![Input::from_reader("case.tgz", Cursor::new(gzip.finish().unwrap()))]);
        while sections.next_section().is_some() {}

        let texts: Vec<_> = sections.finish().unwrap().into_iter().map(|warning| warning.message).collect();
        assert_eq!(texts[0].message().unwrap().arguments["file"], Argument::Input("case.tgz!/a.png".into()));
        assert_eq!(
            texts.into_iter().map(|text| Language::Chinese.say(text)).collect::<Vec<_>>(),
            ["未读取 case.tgz!/a.png：这是图片，不是日志", "未读取 case.tgz 的剩余部分：tar 包被截断"]
        );
    }
}
