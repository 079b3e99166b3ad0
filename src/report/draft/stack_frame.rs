//! Reads the function from a Java or Python stack frame, for a draft's `context`.

use std::sync::LazyLock;

use regex::Regex;

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let java = r"at (?:[^\s(]*/)?(?<java>[[:word:]$.<>]+\()[^()]*\)";
    let python = r#"File "(?:[^"]*/)?(?<python>[[:word:].-]+", line [0-9]+(?:, in [[:word:]<>.]+)?)"#;
    Regex::new(&format!(r"(?:^|\s)(?:{java}|{python})")).expect("a valid regex")
});
static DIGITS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("a valid regex"));

/// If the line has a stack frame, returns a regex for its function and the frame itself. The regex accepts
/// any digits, because line numbers and the numbers of lambdas change from one build to the next.
pub(super) fn parse(line: &str) -> Option<(String, String)> {
    let found = FRAME.captures(line)?;
    let function = regex::escape(found.name("java").or(found.name("python"))?.as_str());
    Some((DIGITS.replace_all(&function, r"\d+").into_owned(), found[0].trim_start().into()))
}
