//! One title for findings whose own titles differ. It is true of each, and holds no value that only
//! some of them have.
//!
//! It comes from the pattern's template where the report knows that, and otherwise from the words that
//! the titles share.

mod by_template;
mod by_words;

use self::by_template::ByTemplate;
use self::by_words::ByWords;
use crate::Result;
use crate::message::Language;

/// `masked` is not empty. `others` are read one at a time, as there may be as many as applications. They
/// can only take words and values away, so their secrets need no masking.
pub(super) fn generalize(
    pattern: &str,
    language: Language,
    masked: &[&str],
    others: impl Iterator<Item = Result<String>>,
) -> Result<String> {
    let (mut by_template, mut by_words) = (ByTemplate::new(pattern, masked), ByWords::new(masked[0]));
    for title in masked.iter().map(|&title| Ok(title.into())).chain(others) {
        let title = title?;
        by_template.iter_mut().for_each(|by_template| by_template.add(&title));
        by_words.add(&title);
    }
    Ok(by_template.and_then(ByTemplate::title).unwrap_or_else(|| by_words.title(language)))
}
