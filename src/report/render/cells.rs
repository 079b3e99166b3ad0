//! The columns and cells of the tables that people read, in a terminal or a browser.

use self::ColumnKind::{Detail, Subject};
use super::labels::{self, day};
use crate::message::{Argument, Language, Text, list, message};
use crate::report::{Cause, Count};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColumnKind {
    Number,
    /// A short text, which is never wrapped.
    Word,
    /// The column that says what the row is about.
    Subject,
    /// A column for which a terminal has no room. There its cells go under the subject.
    Detail,
}

#[derive(Default)]
pub(super) struct Cell {
    pub text: String,
    /// The whole content, if `text` is only a part of it. A browser shows it as a tooltip and filters by it.
    pub full_text: Option<String>,
    /// Lines that go under the text.
    pub notes: Vec<String>,
    /// A line of a log.
    pub quote: Option<String>,
    /// A draft pattern, which a browser shows on a click.
    pub draft: Option<String>,
}

impl Cell {
    pub fn new(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn optional(text: Option<impl ToString>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }

    /// The first few counts, each with the `label` for its name.
    pub fn top_counts(counts: &[Count], label: fn(&str) -> Text, language: Language) -> Self {
        let labelled = |count: &Count| Count { name: language.say(label(&count.name)), count: count.count };
        Self::new(match count_list(&counts.iter().map(labelled).collect::<Vec<_>>()) {
            Argument::Text(several) => language.say(several),
            one => one.words().into_owned(),
        })
    }

    /// The number of users, and the names of those with the most applications.
    fn users(users: &[Count]) -> Self {
        const MAX_NAMED: usize = 3;
        let named = users.iter().take(MAX_NAMED).map(|user| user.name.as_str());
        let named: Vec<_> = named.chain((users.len() > MAX_NAMED).then_some("…")).collect();
        let text = (!users.is_empty()).then(|| format!("{} ({})", users.len(), named.join(", ")));
        Self { full_text: (users.len() > 1).then(|| all_counts(users)), ..Self::optional(text) }
    }
}

/// Every count, such as `etl (3), ads (1)`.
pub(super) fn all_counts(counts: &[Count]) -> String {
    counts.iter().map(Count::to_string).collect::<Vec<_>>().join(", ")
}

/// The first few counts, and how many more there are.
pub(super) fn count_list(counts: &[Count]) -> Argument {
    list(counts.iter().map(|count| Argument::Quote(count.to_string())))
}

pub(super) fn title_with_pattern(cause: &Cause) -> String {
    format!("{} [{}]", cause.title, cause.pattern)
}

/// The columns that every table of findings ends with. `subject` is the label of the first.
pub(super) fn cause_columns(subject: Text) -> [(Text, ColumnKind); 5] {
    [
        (subject, Subject),
        (message!(report_column_owner), Detail),
        (message!(report_column_users), Detail),
        (message!(report_column_first), Detail),
        (message!(report_column_last), Detail),
    ]
}

/// The cells for [`cause_columns`]. The `notes` go under the title.
pub(super) fn cause_cells(cause: &Cause, mut notes: Vec<String>, language: Language) -> [Cell; 5] {
    let example = &cause.example;
    notes.push(
        language
            .say(message!(report_note_fingerprint, fingerprint = Argument::Code(cause.fingerprint.clone()))),
    );
    if let Some(application) = example.application.as_ref().or(example.locations.first()) {
        notes.push(
            language.say(message!(report_note_example, application = Argument::Input(application.clone()))),
        );
    }
    let quote = example.evidence.as_ref().map(|line| line.text.to_string());
    let owner = match cause.shared_owner() {
        Some(owner) => Cell::new(language.say(labels::owner(Some(owner)))),
        None => Cell::top_counts(&cause.owners, |code| labels::owner(labels::from_code(code)), language),
    };
    [
        Cell { notes, quote, ..Cell::new(title_with_pattern(cause)) },
        owner,
        Cell::users(&cause.users),
        Cell::new(day(cause.first)),
        Cell::new(day(cause.last)),
    ]
}
