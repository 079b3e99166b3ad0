//! A team's notes on faults, which its pattern files attach to fingerprints.

use serde::Deserialize;

use crate::verdict;

/// How many hexadecimal digits a fingerprint has.
const FINGERPRINT_DIGITS: usize = 16;

/// A `[[note]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NoteTable {
    fingerprint: String,
    text: Option<String>,
    link: Option<String>,
}

/// The notes of all pattern files, in the order in which they were read.
#[derive(Default)]
pub(crate) struct Notes(Vec<Entry>);

struct Entry {
    fingerprint: String,
    note: verdict::Note,
    /// The file and the line of its table.
    origin: String,
}

impl Notes {
    pub(super) fn add(&mut self, NoteTable { fingerprint, text, link }: NoteTable, origin: String) {
        // A long text is written over several lines of the file, and is shown as one paragraph.
        let tidy = |text: Option<String>| {
            Some(text?.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
        };
        let note = verdict::Note { text: tidy(text), link: tidy(link) };
        self.0.push(Entry { fingerprint: fingerprint.trim().to_ascii_lowercase(), note, origin });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns the first note on this fingerprint that says anything.
    pub fn get(&self, fingerprint: &str) -> Option<&verdict::Note> {
        let mut entries = self.0.iter().filter(|entry| entry.fingerprint == fingerprint);
        entries.find(|entry| !entry.is_empty()).map(|entry| &entry.note)
    }

    /// Returns a message, with the file and the line, for each note that would not be shown as it was meant.
    pub fn mistakes(&self) -> impl Iterator<Item = String> {
        self.0.iter().enumerate().filter_map(|(index, entry)| {
            let mistake = entry.mistake(&self.0[..index])?;
            Some(format!("{}: the note on {}: {mistake}", entry.origin, entry.fingerprint))
        })
    }
}

impl Entry {
    fn is_empty(&self) -> bool {
        self.note.text.is_none() && self.note.link.is_none()
    }

    fn mistake(&self, earlier: &[Self]) -> Option<String> {
        let is_fingerprint = self.fingerprint.len() == FINGERPRINT_DIGITS
            && self.fingerprint.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_fingerprint {
            Some(format!(
                "a fingerprint has {FINGERPRINT_DIGITS} hexadecimal digits; `yarndiag INPUT -v` shows each finding's"
            ))
        } else if self.is_empty() {
            Some("it needs a `text`, a `link` or both".into())
        } else if self.note.link.is_some() && self.note.web_address().is_none() {
            Some(
                "`link` must be an http:// or https:// address without spaces; put any other in `text`"
                    .into(),
            )
        } else {
            let first =
                earlier.iter().find(|other| other.fingerprint == self.fingerprint && !other.is_empty())?;
            Some(format!(
                "{} already has a note on this fingerprint, and only that one is shown",
                first.origin
            ))
        }
    }
}
