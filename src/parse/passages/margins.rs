//! The margins of a piece: the bytes of its log just before and after it, which may be in other chunks.

use std::borrow::Cow;

use crate::format::Section;
use crate::parse::digest::{LineKind, OUTPUT_LOGS};
use crate::parse::raw_passage::REACH;
use crate::source::FileRange;

/// The length of a margin. The extra byte shows whether the section continues beyond the reach.
pub(in crate::parse) const MARGIN: usize = REACH + 1;

/// Containers with a higher number than this mostly repeat what the earlier ones logged.
const EARLY_CONTAINERS: u64 = 200;

pub(in crate::parse) struct Margins {
    /// Each margin has [`MARGIN`] bytes, or fewer if the section begins or ends within it.
    before: Vec<u8>,
    after: Vec<u8>,
    is_worker_log: bool,
    /// Whether the log is one of the [`OUTPUT_LOGS`].
    is_output: bool,
    /// Whether the container's number is above [`EARLY_CONTAINERS`]. Then only its faults get passages.
    pub(super) is_late_container: bool,
}

impl Margins {
    /// The margins for a section's first piece. Returns `None` for a launch script, which gets no passages
    /// because it consists of environment variables and credentials.
    pub fn for_section(Section { name, origin, .. }: &Section) -> Option<Self> {
        let log = name.log_type.as_deref().or(origin.name.rsplit('/').next()).unwrap_or_default();
        (!log.starts_with("launch_container")).then(|| Self {
            before: Vec::new(),
            after: Vec::new(),
            is_worker_log: name.is_worker_log(),
            is_output: OUTPUT_LOGS.contains(&log),
            is_late_container: name.container.is_some_and(|id| id.number > EARLY_CONTAINERS),
        })
    }

    /// Fills in the trailing margin of a piece after which the section continues, and returns the margins for
    /// the next piece.
    ///
    /// The piece's text is `buffered` followed by `unread`. The text after it is in `rest` if the section is
    /// read as a range of a file, and otherwise in `carried`.
    pub fn advance(
        &mut self,
        (buffered, unread): (&[u8], Option<&FileRange>),
        carried: &[u8],
        rest: Option<&FileRange>,
    ) -> Self {
        let mut scratch = [0; MARGIN];
        let after = rest.map_or(carried, |rest| rest.peek(0, &mut scratch));
        self.after = after[..after.len().min(MARGIN)].to_vec();
        let end = unread.map(|range| range.peek(range.len().saturating_sub(MARGIN as u64), &mut scratch));
        let before = [&self.before, last(buffered, MARGIN), end.unwrap_or_default()].concat();
        Self { before: last(&before, MARGIN).to_vec(), after: Vec::new(), ..*self }
    }

    /// Whether a last line of this kind can be evidence.
    pub(super) fn wants_last_line(&self, kind: &LineKind) -> bool {
        !self.is_worker_log || (self.is_output && *kind == LineKind::Plain)
    }

    /// Up to [`MARGIN`] bytes of the log that end where `text` does. `text` must begin at the piece's start.
    pub(super) fn leading<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match MARGIN.saturating_sub(text.len()).min(self.before.len()) {
            0 => last(text, MARGIN).into(),
            lacking => [last(&self.before, lacking), text].concat().into(),
        }
    }

    /// Up to [`MARGIN`] bytes of the log that begin where `text` does. `text` must end at the piece's end.
    pub(super) fn trailing<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match MARGIN.saturating_sub(text.len()).min(self.after.len()) {
            0 => text[..text.len().min(MARGIN)].into(),
            lacking => [text, &self.after[..lacking]].concat().into(),
        }
    }
}

fn last(text: &[u8], count: usize) -> &[u8] {
    &text[text.len().saturating_sub(count)..]
}
