//! The cells of a report's tables, as people read them.

use self::Kind::{Aside, Subject};
use super::answers::day;
use super::differences;
use crate::report::{Cause, Count};
use crate::text::words::{list, word};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Word,
    /// The column that says what the row is about.
    Subject,
    /// A terminal has no room for it, and puts it under the subject.
    Aside,
}

#[derive(Default)]
pub(super) struct Cell {
    pub text: String,
    /// What the text abridges. A browser shows it as a tooltip, and filters by it.
    pub in_full: Option<String>,
    pub notes: Vec<String>,
    /// A line of a log.
    pub quote: Option<String>,
    /// A draft pattern, which a browser unfolds.
    pub draft: Option<String>,
}

pub(super) const CAUSE: [(&str, Kind); 5] =
    [("Cause", Subject), ("Owner", Aside), ("Users", Aside), ("First", Aside), ("Last", Aside)];

pub(super) fn cell(text: impl ToString) -> Cell {
    Cell { text: text.to_string(), ..Cell::default() }
}

pub(super) fn optional(text: Option<impl ToString>) -> Cell {
    text.map(cell).unwrap_or_default()
}

/// All of them, unlike [`commonest`].
pub(super) fn counts(counts: &[Count]) -> String {
    counts.iter().map(Count::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn commonest(counts: &[Count]) -> Cell {
    cell(list(counts))
}

/// How many, and those with the most.
fn users(users: &[Count]) -> Cell {
    const NAMED: usize = 3;
    let named = users.iter().take(NAMED).map(|user| user.name.as_str());
    let named: Vec<_> = named.chain((users.len() > NAMED).then_some("…")).collect();
    let text = (!users.is_empty()).then(|| format!("{} ({})", users.len(), named.join(", ")));
    Cell { in_full: (users.len() > 1).then(|| counts(users)), ..optional(text) }
}

pub(super) fn titled(cause: &Cause) -> String {
    format!("{} [{}]", cause.title, cause.pattern)
}

/// The `leading` cells, and those of [`CAUSE`].
pub(super) fn cause<const N: usize>(leading: [Cell; N], cause: &Cause) -> Vec<Cell> {
    cause_with(leading, cause, differences::notes(cause))
}

/// The same, with other notes on what differs.
pub(super) fn cause_with<const N: usize>(
    leading: [Cell; N],
    cause: &Cause,
    mut notes: Vec<String>,
) -> Vec<Cell> {
    let example = &cause.example;
    let place = example.application.as_ref().or(example.locations.first());
    notes.extend(place.map(|place| format!("example: {place}")));
    let subject =
        Cell { notes, quote: example.evidence.as_ref().map(|line| line.text.clone()), ..cell(titled(cause)) };
    let rest = [
        subject,
        cause.shared_owner().map_or_else(|| commonest(&cause.owners), |owner| cell(word(owner))),
        users(&cause.users),
        cell(day(cause.first)),
        cell(day(cause.last)),
    ];
    leading.into_iter().chain(rest).collect()
}
