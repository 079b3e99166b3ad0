//! Says what `yarndiag errors` lists an event as.

use super::collect::fault::fingerprint_of;
use super::collect::fingerprint::without_numbers;
use super::collect::{Classification, PatternMatch};
use crate::Library;
use crate::parse::{ChainedException, Event, Excerpt, Level};
use crate::text::words;

/// An event as an error. Its texts have their marked secrets masked.
pub(crate) struct ErrorDescription {
    /// The same as in a verdict, if that can list the event.
    pub fingerprint: String,
    /// The exception's class. It is empty if there is no exception.
    pub class: String,
    /// The exception or the message, in the log's words.
    pub title: String,
    /// The title without its numbers, ids, paths and quoted values.
    pub stable_title: String,
    /// The id of the pattern that knows it.
    pub pattern: Option<String>,
    pub is_harmless: bool,
    /// The line that the title is from, and its number in the event's piece.
    pub text: String,
    pub line: u64,
}

/// Returns `None` unless the event has an exception, is logged as an error, or states a fault.
pub(crate) fn describe_error(event: &Event, library: &Library) -> Option<ErrorDescription> {
    let classification = Classification::new(event, &PatternMatch::all(event, library));
    if event.exceptions.is_empty() && event.level != Some(Level::Error) && !classification.is_fault() {
        return None;
    }
    let classification = match (classification, event.exceptions.last()) {
        (Classification::Nothing, Some(deepest)) => Classification::Unknown(deepest),
        (Classification::Nothing, None) => Classification::ErrorLine(&event.headline),
        (classification, _) => classification,
    };
    let telling = classification.excerpt()?;
    let mut exceptions = event.exceptions.iter().rev();
    let in_line =
        exceptions.find(|exception| exception.excerpt.segment_position() == telling.segment_position());
    // A pattern that finds a fault in a line without an exception has found something more telling than one.
    let exception = in_line.or(event.exceptions.last().filter(|_| !classification.is_fault()));
    let (line, title) = match exception {
        Some(exception) => (&exception.excerpt, title_of(exception)),
        // Of a long line, only the headline's excerpt has the start.
        None if telling.segment_position() == event.headline.segment_position() => {
            (telling, message_of(&event.headline))
        }
        None => (telling, message_of(telling)),
    };
    Some(ErrorDescription {
        fingerprint: fingerprint_of(classification),
        class: exception.map(|exception| exception.excerpt.focus()).unwrap_or_default(),
        stable_title: without_numbers(&title),
        title,
        pattern: classification.pattern_match().map(|matched| matched.pattern.id.clone()),
        is_harmless: matches!(classification, Classification::Harmless(_)),
        text: line.text(),
        line: line.position.line,
    })
}

/// Hadoop's `RemoteException` has the class in brackets, of which the second would be left over.
fn title_of(exception: &ChainedException) -> String {
    let class = exception.excerpt.focus();
    exception.message().replacen(&format!("{class})"), &class, 1).replace('\n', " ")
}

fn message_of(line: &Excerpt) -> String {
    words::message(line.whole_statement().trim()).into()
}
