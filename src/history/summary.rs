//! Counts what a scan did, for the line that it prints at the end.

use std::fmt;

use super::line_update::LineUpdate;
use crate::text::words::counted;

/// Counts of applications, and warnings about what was skipped. It prints as one line.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// All applications that were found.
    pub found: usize,
    /// The applications that got a new line with a verdict.
    pub read: usize,
    /// Those among `read` that are [failures](crate::Verdict::is_failure).
    pub failed: usize,
    /// Those among `read` that were read again only because the release or the patterns changed.
    pub renewed: usize,
    /// The applications whose stored verdict stays.
    pub kept: usize,
    /// The applications whose logs could not be read.
    pub unreadable: usize,
    /// The applications that the filter excluded.
    pub filtered: usize,
    /// The applications that this scan did not find, but that have a stored line, which stays.
    pub elsewhere: usize,
    /// A warning for each folder that could not be listed.
    pub skipped_folders: Vec<String>,
    /// A warning for each file that belongs to no application.
    pub skipped_files: Vec<String>,
}

impl Summary {
    pub(super) fn count(&mut self, update: &LineUpdate) {
        self.found += 1;
        match *update {
            LineUpdate::Kept { is_unreadable: true } | LineUpdate::Read { is_unreadable: true, .. } => {
                self.unreadable += 1
            }
            LineUpdate::Kept { .. } => self.kept += 1,
            LineUpdate::Filtered => self.filtered += 1,
            LineUpdate::Read { is_failure, is_for_new_version, .. } => {
                self.read += 1;
                self.failed += usize::from(is_failure);
                self.renewed += usize::from(is_for_new_version);
            }
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let part = |count, what: &str| (count > 0).then(|| format!("{count} {what}"));
        let renewed = part(self.renewed, "re-read because the release or the patterns changed");
        let read = format!(
            "read ({} failed{})",
            self.failed,
            renewed.map_or(String::new(), |renewed| format!(", {renewed}"))
        );
        let parts = [
            (self.read, &*read),
            (self.kept, "kept"),
            (self.unreadable, "unreadable"),
            (self.filtered, "filtered out"),
        ];
        f.write_str(&counted(self.found, "application"))?;
        for (number, part) in parts.into_iter().filter_map(|(count, what)| part(count, what)).enumerate() {
            write!(f, "{} {part}", if number == 0 { ":" } else { "," })?;
        }
        for (count, noun, what) in [
            (self.elsewhere, "line", "of other applications kept"),
            (self.skipped_folders.len(), "folder", "skipped"),
            (self.skipped_files.len(), "file", "skipped"),
        ] {
            if count > 0 {
                write!(f, "; {} {what}", counted(count, noun))?;
            }
        }
        Ok(())
    }
}
