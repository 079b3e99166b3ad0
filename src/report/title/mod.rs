//! Makes a general title for findings whose titles differ. It is true of each of them, and holds no value
//! that only some of them have.
//!
//! If the titles come from a built-in pattern's template, the general title does too. Otherwise it is made
//! of the words that the titles share.

mod by_template;
mod by_words;

use self::by_template::ByTemplate;
pub(super) use self::by_template::general_template;
use self::by_words::ByWords;
use crate::Result;
use crate::message::{Language, Text};

/// `masked` must not be empty. The `others` are read one at a time, because there may be as many of them as
/// there are applications. They can only take words and values away, so their secrets need no masking.
pub(super) fn generalize(
    pattern: &str,
    language: Language,
    masked: &[&Text],
    others: impl Iterator<Item = Result<Text>>,
) -> Result<Text> {
    let (mut by_template, mut by_words) = (ByTemplate::new(pattern, masked), ByWords::new(masked[0]));
    for title in masked.iter().map(|&title| Ok(title.clone())).chain(others) {
        let title = title?;
        by_template.iter_mut().for_each(|by_template| by_template.add(&title));
        by_words.add(&title);
    }
    Ok(by_template
        .and_then(|by_template| by_template.title(language))
        .unwrap_or_else(|| by_words.title(language)))
}
