//! Reads one pattern file, and says on which line of it a pattern is wrong.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::check::Flaw;
use super::{Pattern, literals};
use crate::message::Language;
use crate::text::search::count_newlines;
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
    pattern: Vec<Spanned<Pattern>>,
}

/// Read first, since a later format may have fields that this one refuses.
#[derive(Deserialize)]
struct Format {
    format: Option<Spanned<u32>>,
}

/// Where a user's pattern stands.
#[derive(Debug)]
pub(crate) struct Origin {
    file: String,
    text: Arc<str>,
    table: Range<usize>,
}

/// Undoes what copying from a web page or a chat does, and keeps the lines' numbers.
fn as_typed(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let fenced = text.trim_start().strip_prefix("```").and(text.trim_end().strip_suffix("```"));
    fenced.map_or_else(|| text.clone(), |open| open.replacen("```", "#", 1))
}

pub(super) fn read(path: &Path, text: &str) -> Result<Vec<Pattern>> {
    let text = &*as_typed(text);
    let name = path.display().to_string();
    let error_at = |at: usize, reason: String| Error::Pattern { file: place(&name, text, at), reason };
    let not_toml =
        |error: toml::de::Error| error_at(error.span().map_or(0, |span| span.start), error.message().into());
    if let Some(format) =
        toml::from_str::<Format>(text).map_err(not_toml)?.format.filter(|own| *own.get_ref() != FORMAT)
    {
        let reason =
            format!("format {} needs a newer yarndiag; this one reads format {FORMAT}", format.get_ref());
        return Err(error_at(format.span().start, reason));
    }
    let mut document = DeTable::parse(text).map_err(not_toml)?;
    gather_translations(document.get_mut());
    let file = PatternFile::deserialize(toml::Deserializer::from(document)).map_err(not_toml)?;
    let ends: Vec<_> =
        file.pattern.iter().skip(1).map(|next| next.span().start).chain([text.len()]).collect();
    let text = Arc::<str>::from(text);
    let placed = |(pattern, end): (Spanned<Pattern>, usize)| {
        let origin = Origin { file: name.clone(), text: text.clone(), table: pattern.span().start..end };
        let mut pattern =
            Pattern { only_in_errors: file.only_in_errors, origin: Some(origin), ..pattern.into_inner() };
        // Curly quotes and no-break spaces in a log are made plain before it is matched.
        for expression in [Some(&mut pattern.regex), pattern.context.as_mut(), pattern.unless.as_mut()]
            .into_iter()
            .flatten()
        {
            expression.source =
                String::from_utf8_lossy(&untypeset(expression.source.as_bytes())).into_owned();
        }
        Pattern { needed: literals::needed(&pattern.regex.source), ..pattern }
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

/// The error for a flaw, at the first line of the pattern's table that has the flaw's text.
pub(crate) fn wrong(pattern: &Pattern, (sought, reason): Flaw) -> Error {
    let file = pattern.origin.as_ref().map_or("built-in".into(), |Origin { file, text, table }| {
        let within = &text[table.clone()];
        let starts_line = |at: &usize| within[..*at].trim_end_matches([' ', '\t']).ends_with('\n');
        let found = || within.match_indices(sought).map(|(at, _)| at);
        place(file, text, table.start + found().find(starts_line).or(found().next()).unwrap_or(0))
    });
    Error::Pattern { file, reason: format!("{}: {reason}", pattern.id) }
}

fn place(file: &str, text: &str, at: usize) -> String {
    format!("{file}:{}", count_newlines(&text.as_bytes()[..at.min(text.len())]) + 1)
}
