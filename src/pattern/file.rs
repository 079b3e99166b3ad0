//! Reads one of a user's pattern files.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::flaw::{Flaw, Origin, file_and_line};
use super::note::{NoteTable, Notes};
use super::{Pattern, literals};
use crate::message::Language;
use crate::text::typeset::untypeset;
use crate::{Error, Result};

/// The version of the pattern files' format.
const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PatternFile {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(default)]
    only_in_errors: bool,
    #[serde(default)]
    pattern: Vec<Spanned<Pattern>>,
    #[serde(default)]
    note: Vec<Spanned<NoteTable>>,
}

/// The file's format. It is read before the rest, since a later format may have fields that this one refuses.
#[derive(Deserialize)]
struct Format {
    format: Option<Spanned<u32>>,
}

/// Undoes what copying from a web page or a chat does to a file: other line ends, no-break spaces and a Markdown
/// fence. Line numbers stay the same.
fn undo_pasting(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let fenced = text.trim_start().strip_prefix("```").and(text.trim_end().strip_suffix("```"));
    fenced.map_or_else(|| text.clone(), |open| open.replacen("```", "#", 1))
}

/// Returns the file's patterns, and adds its notes to `notes`. What defines the patterns goes into `hash`. Notes,
/// comments and the layout don't, so that a change to them doesn't make a scan read everything again.
pub(super) fn read(path: &Path, text: &str, notes: &mut Notes, hash: &mut Sha256) -> Result<Vec<Pattern>> {
    let text = &*undo_pasting(text);
    let name = path.display().to_string();
    let error_at =
        |at: usize, reason: String| Error::Pattern { file: file_and_line(&name, text, at), reason };
    let not_toml =
        |error: toml::de::Error| error_at(error.span().map_or(0, |span| span.start), error.message().into());
    if let Some(format) =
        toml::from_str::<Format>(text).map_err(not_toml)?.format.filter(|format| *format.get_ref() != FORMAT)
    {
        let reason =
            format!("format {} needs a newer yarndiag; this one reads format {FORMAT}", format.get_ref());
        return Err(error_at(format.span().start, reason));
    }
    let mut document = DeTable::parse(text).map_err(not_toml)?;
    gather_translations(document.get_mut());
    let file = PatternFile::deserialize(toml::Deserializer::from(document)).map_err(not_toml)?;
    if !file.pattern.is_empty() {
        let values: serde_json::Value = toml::from_str(text).map_err(not_toml)?;
        hash.update(format!("{} {}\n", file.only_in_errors, values["pattern"]));
    }
    for note in file.note {
        let origin = file_and_line(&name, text, note.span().start);
        notes.add(note.into_inner(), origin);
    }
    let ends: Vec<_> =
        file.pattern.iter().skip(1).map(|next| next.span().start).chain([text.len()]).collect();
    let text = Arc::<str>::from(text);
    let placed = |(pattern, end): (Spanned<Pattern>, usize)| {
        let origin = Origin { file: name.clone(), text: text.clone(), table: pattern.span().start..end };
        let mut pattern =
            Pattern { only_in_errors: file.only_in_errors, origin: Some(origin), ..pattern.into_inner() };
        // A log's curly quotes and no-break spaces are replaced before matching, so a regex's must be too.
        for regex in [Some(&mut pattern.regex), pattern.context.as_mut(), pattern.unless.as_mut()]
            .into_iter()
            .flatten()
        {
            regex.source = String::from_utf8_lossy(&untypeset(regex.source.as_bytes())).into_owned();
        }
        Pattern { needed: literals::required_literals(&pattern.regex.source), ..pattern }
    };
    Ok(file.pattern.into_iter().zip(ends).map(placed).collect())
}

/// In each pattern, fix and detail, moves the keys that are languages' codes into one table, `translations`.
fn gather_translations(parent: &mut DeTable) {
    for (_, value) in parent.iter_mut() {
        let DeValue::Array(items) = value.get_mut() else { continue };
        for item in items.iter_mut() {
            let span = item.span();
            let DeValue::Table(table) = item.get_mut() else { continue };
            gather_translations(table);
            let found: DeTable =
                Language::all().filter_map(|language| table.remove_entry(language.code())).collect();
            if !found.is_empty() {
                table.insert(
                    Spanned::new(span.clone(), "translations".into()),
                    Spanned::new(span, DeValue::Table(found)),
                );
            }
        }
    }
}

/// Returns the error for a flaw, which names the pattern's file and the line of the flaw.
pub(crate) fn flaw_error(pattern: &Pattern, (sought, reason): Flaw) -> Error {
    let file = pattern.origin.as_ref().map_or("built-in".into(), |origin| origin.locate(sought));
    Error::Pattern { file, reason: format!("{}: {reason}", pattern.id) }
}
