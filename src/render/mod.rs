//! The render stage, which writes verdicts as text for a terminal, Markdown, HTML or JSON.
//!
//! In every format, log text is escaped so that a terminal or a browser can't take it for a command or for
//! markup. Every writer works on a [`Masked`] value, so it prints no secret.

#[doc(hidden)]
mod errors;
pub(crate) mod frame;
mod listing;
#[doc(hidden)]
mod log_lines;
mod patterns;
pub(crate) mod terminal;
mod verdict;

use serde::Serialize;

#[doc(hidden)]
pub use self::errors::{ErrorExample, ErrorHistogram, GoodRuns, LoggedError, errors};
#[doc(hidden)]
pub use self::listing::containers;
#[doc(hidden)]
pub use self::log_lines::{LineWriter, LogLabel, LogLine};
#[doc(hidden)]
pub use self::patterns::{catalog, pattern, patterns};
#[doc(hidden)]
pub use self::terminal::inert;
#[doc(hidden)]
pub use self::verdict::NewFindings;
pub use self::verdict::{Options, Verbosity, html, markdown, profile_html, profile_text, text};
use crate::privacy::{Masked, ToMasked};

/// Returns one JSON document and a newline. Characters that a terminal would interpret are escaped.
pub fn json(value: &impl ToMasked<Value: Serialize>) -> String {
    escaped(serde_json::to_string_pretty(&value.to_masked()).expect("verdicts hold only what JSON can"))
}

/// Like [`json`], on one line.
pub(crate) fn json_line(value: &Masked<impl Serialize>) -> String {
    unmasked_json_line(value)
}

/// Like [`json_line`], without masking secrets. It is for `scan --list`, whose lines hold no log text, and
/// whose paths must be exact so that they can be opened again.
pub(crate) fn unmasked_json_line(value: &impl Serialize) -> String {
    escaped(serde_json::to_string(value).expect("verdicts hold only what JSON can"))
}

fn escaped(document: String) -> String {
    // JSON itself escapes the control characters below the space.
    if document.bytes().max() < Some(0x7f) {
        return document + "\n";
    }
    let mut out = String::with_capacity(document.len() + 1);
    for character in document.chars().chain(['\n']) {
        match character != '\n' && terminal::is_active(character) {
            true => out.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => out.push(character),
        }
    }
    out
}
