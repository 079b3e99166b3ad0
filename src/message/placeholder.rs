//! Finds the placeholders in a template: `{name}`, `{name|default}`, `{name:filter}` and `{=a sum of sizes}`.
//!
//! The build script includes this file too, so it uses only the standard library.

/// A gap in a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placeholder<'a> {
    /// All that stands before the default, such as `heap:size`. It names the argument that fills the gap.
    pub name: &'a str,
    /// The words that fill the gap if there is no such argument.
    pub default: Option<&'a str>,
}

/// Each stretch of fixed words, with the placeholder that follows it. The last stretch has none. Braces
/// around anything else, such as JSON or a shell's `${HOME}`, are fixed words.
pub(crate) fn split(template: &str) -> impl Iterator<Item = (&str, Option<Placeholder<'_>>)> {
    let mut rest = Some(template);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        for (start, _) in text.match_indices('{') {
            let Some((inside, after)) = text[start + 1..].split_once('}') else { break };
            if let Some(placeholder) = parse(inside) {
                rest = Some(after);
                return Some((&text[..start], Some(placeholder)));
            }
        }
        Some((text, None))
    })
}

fn parse(inside: &str) -> Option<Placeholder<'_>> {
    let (name, default) = inside.split_once('|').map_or((inside, None), |(name, words)| (name, Some(words)));
    let (value, filter) = name.split_once(':').map_or((name, None), |(value, filter)| (value, Some(filter)));
    let is_word = |word: &str, extra| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || Some(byte) == extra)
    };
    let is_sum = value.len() > 1 && value.starts_with('=');
    let is_valid =
        (is_sum || is_word(value, Some(b'_'))) && filter.is_none_or(|filter| is_word(filter, None));
    (is_valid && !inside.contains('{')).then_some(Placeholder { name, default })
}
