//! Shows a team's note on a finding, and the fingerprint that such a note is attached to.

use super::{OutlineWriter, Row};
use crate::message::{Argument, message};
use crate::verdict::Finding;

impl<'v> OutlineWriter<'v, '_> {
    /// Returns a row of its own for the note on a finding that has no row, such as the cause.
    pub(super) fn note_row(&self, finding: &'v Finding) -> Option<Row<'v>> {
        let note = finding.note.as_ref()?;
        let link = note.web_address();
        // Any other link is only text.
        let words = note.text.iter().chain(note.link.iter().filter(|_| link.is_none()));
        let text = self.say(message!(label_note)) + &words.map(String::as_str).collect::<Vec<_>>().join(" ");
        Some(Row { text, link, ..Row::default() })
    }

    /// The brief form has no room for fingerprints. Those of an anonymized verdict are stand-ins, which no note
    /// would match.
    pub(super) fn fingerprint(&self, finding: &Finding) -> Option<String> {
        let fingerprint = Argument::Quote(finding.fingerprint.clone());
        (!self.is_brief() && !self.verdict.anonymized && !finding.fingerprint.is_empty())
            .then(|| self.say(message!(shown_fingerprint, fingerprint = fingerprint)))
    }

    /// Adds a finding's fingerprint and its note to its row.
    pub(super) fn with_note(&self, mut row: Row<'v>, finding: &'v Finding) -> Row<'v> {
        row.facts.extend(self.fingerprint(finding));
        if let Some(note) = self.note_row(finding) {
            row.facts.push(note.text);
            row.link = note.link;
        }
        row
    }
}
