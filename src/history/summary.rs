//! What a scan did.

use std::fmt;

use super::reader::Step;
use crate::text::words::counted;
use crate::verdict::Outcome;

/// Counts of applications, and what belongs to none. It prints as one sentence.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    pub found: usize,
    /// Those that got a new line with a verdict.
    pub read: usize,
    /// Of those, the ones that failed.
    pub failed: usize,
    /// Of those, the ones whose logs are the same, and whose line was from another release or other patterns.
    pub renewed: usize,
    /// Those whose stored verdict stays.
    pub kept: usize,
    pub unreadable: usize,
    /// Those that the filter leaves without a line.
    pub filtered: usize,
    /// Those that were not found, and whose stored line stays.
    pub elsewhere: usize,
    /// A sentence for each folder that was not entered.
    pub unlisted: Vec<String>,
    /// A sentence for each file that belongs to no application.
    pub strays: Vec<String>,
}

impl Summary {
    pub(super) fn count(&mut self, step: &Step) {
        self.found += 1;
        match *step {
            Step::Kept { is_unreadable: true } | Step::Read { is_unreadable: true, .. } => {
                self.unreadable += 1
            }
            Step::Kept { .. } => self.kept += 1,
            Step::Filtered => self.filtered += 1,
            Step::Read { outcome, is_for_new_version, .. } => {
                self.read += 1;
                self.failed += usize::from(outcome == Outcome::Failed);
                self.renewed += usize::from(is_for_new_version);
            }
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let part = |count, what: &str| (count > 0).then(|| format!("{count} {what}"));
        let renewed = part(self.renewed, "again for another release or other patterns");
        let read = format!(
            "read ({} failed{})",
            self.failed,
            renewed.map_or(String::new(), |own| format!(", {own}"))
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
            (self.elsewhere, "other line", "kept"),
            (self.unlisted.len(), "folder", "not entered"),
            (self.strays.len(), "file", "passed over"),
        ] {
            if count > 0 {
                write!(f, "; {} {what}", counted(count, noun))?;
            }
        }
        Ok(())
    }
}
