//! Fills `{name}`, `{name|default}` and `{name:filter}` in a pattern's texts.

use std::sync::LazyLock;

use regex::Regex;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z_]+)(?::([a-z]+))?(?:\|([^{}]*))?\}").expect("a valid regex"));

/// The text with its placeholders filled; `None` if one has neither a value nor a default.
pub(crate) fn fill(template: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let mut complete = true;
    let text = PLACEHOLDER.replace_all(template, |found: &regex::Captures| {
        let value = value_of(&found[1]).and_then(|value| match found.get(2).map(|name| name.as_str()) {
            None => Some(value),
            Some("dotted") => Some(value.replace('/', ".")),
            Some("size") => mebibytes(&value).map(|size| format!("{size}m")),
            Some("double") => mebibytes(&value).map(|size| format!("{}m", size * 2)),
            Some(_) => None,
        });
        value.or_else(|| Some(found.get(3)?.as_str().to_owned())).unwrap_or_else(|| {
            complete = false;
            String::new()
        })
    });
    complete.then(|| text.into_owned())
}

/// A size as the JVM, Flink and YARN write it: `1728m`, `4 GB`, `1.5 gb`, or bytes.
fn mebibytes(size: &str) -> Option<u64> {
    let number = size.trim_end_matches(char::is_alphabetic);
    let exponent = match size[number.len()..].chars().next().map(|unit| unit.to_ascii_lowercase()) {
        None | Some('b') => -2,
        Some('k') => -1,
        Some('m') => 0,
        Some('g') => 1,
        Some(_) => return None,
    };
    let size = number.trim().parse::<f64>().ok()? * 1024_f64.powi(exponent);
    (1.0..1e9).contains(&size).then(|| size.round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders() {
        let value_of = |name: &str| match name {
            "class" => Some("a/b/C{x}".to_owned()),
            "limit" => Some("1.5 GB".to_owned()),
            "heap" => Some("536870902".to_owned()),
            _ => None,
        };
        let fill = |template| fill(template, &value_of);
        assert_eq!(fill("{class:dotted} in {jar|the jar}").unwrap(), "a.b.C{x} in the jar");
        assert_eq!(fill("{limit:double} {heap:size}").unwrap(), "3072m 512m");
        assert_eq!(fill("add {jar}"), None);
        assert_eq!(fill("{class:double}"), None);
    }
}
