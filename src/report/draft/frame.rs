//! The function in a stack frame, as a draft's `context`.

use std::sync::LazyLock;

use regex::Regex;

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let java = r"at (?:[^\s(]*/)?(?<java>[[:word:]$.<>]+\()[^()]*\)";
    let python = r#"File "(?:[^"]*/)?(?<python>[[:word:].-]+", line [0-9]+(?:, in [[:word:]<>.]+)?)"#;
    Regex::new(&format!(r"(?:^|\s)(?:{java}|{python})")).expect("a valid regex")
});
static DIGITS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("a valid regex"));

/// A regex for the function that holds in any build, and the frame itself, if the line has one.
pub(super) fn function(line: &str) -> Option<(String, String)> {
    let found = FRAME.captures(line)?;
    let function = regex::escape(found.name("java").or(found.name("python"))?.as_str());
    Some((DIGITS.replace_all(&function, r"\d+").into_owned(), found[0].trim_start().into()))
}
