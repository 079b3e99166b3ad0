//! Works out what fills the placeholders in a pattern's texts: `{name}`, `{name:filter}` and sums of sizes.

use crate::message::{self, Argument, placeholder};
use crate::text::words::{self, is_among};

/// A computed size is rounded to a multiple of this many MiB.
const SIZE_STEP: f64 = 16.0;

/// The placeholders whose numbers count or measure something, and so are nobody's phone or account number.
const MEASURES: &str =
    "asked bytes count had limit maximum minimum offered offset seconds size used waited wanted";

/// Gives the value for a name.
pub(crate) type Values<'a> = &'a dyn Fn(&str) -> Option<String>;
/// Gives the value for a name with its type.
pub(crate) type Arguments<'a> = &'a dyn Fn(&str) -> Option<Argument>;

/// Gives a value from a log the type that its name implies.
pub(crate) fn typed(name: &str, value: String) -> Argument {
    match name {
        "host" | "node" => Argument::Host(value),
        "user" | "log_owner" => Argument::User(value),
        "job_name" => Argument::Job(value),
        "queue" | "queue_name" => Argument::Queue(value),
        "table" | "topic" | "column" => Argument::Name(value),
        "path" | "named_path" => Argument::Path(value),
        _ if is_among(MEASURES, name) && value.parse::<u64>().is_ok() => Argument::Size(value),
        _ => Argument::Quote(value),
    }
}

/// What fills a placeholder such as `heap:size`. `None` if its value is missing, or doesn't suit its filter.
pub(super) fn evaluate(placeholder: &str, argument_for: Arguments) -> Option<Argument> {
    let (name, filter) =
        placeholder.split_once(':').map_or((placeholder, None), |(name, filter)| (name, Some(filter)));
    let argument = match name.strip_prefix('=') {
        Some(terms) => Argument::Size(sum(terms, &|name| Some(argument_for(name)?.words().into_owned()))?),
        None => argument_for(name)?,
    };
    let Some(filter) = filter else { return Some(argument) };
    let value = argument.words();
    let whole_mebibytes = || mebibytes(&value).filter(|size| *size >= 1.0).map(f64::round);
    Some(match filter {
        "dotted" => Argument::Quote(value.replace('/', ".")),
        "shell" => match shlex::try_quote(&value).ok()? {
            quoted if quoted == value => argument.clone(),
            quoted => Argument::Quote(quoted.into()),
        },
        "sql" => Argument::Quote(value.replace('\\', "\\\\").replace('\'', "''")),
        "size" => Argument::Size(format!("{}m", whole_mebibytes()?)),
        "double" => Argument::Size(format!("{}m", whole_mebibytes()? * 2.0)),
        "mb" => Argument::Size(whole_mebibytes()?.to_string()),
        "bytes" => Argument::Size(words::size(amount(&value)? as u64)),
        "duration" => Argument::Size(words::duration(amount(&value)? / 1000.0)),
        _ => return None,
    })
}

/// Fills a template that is no sentence, such as a setting's value. `None` if a placeholder has neither a value
/// nor a default.
pub(crate) fn fill(template: &str, value_of: Values) -> Option<String> {
    let argument_for = |name: &str| value_of(name).map(Argument::Quote);
    message::fill(template, |placeholder| {
        Some(evaluate(placeholder, &argument_for)?.words().into_owned().into())
    })
}

/// The text for a reader who has no job at hand: `‹name›` for each placeholder.
pub(crate) fn outline(template: &str) -> String {
    let mut text = String::new();
    for (words, placeholder) in placeholder::split(template) {
        text += words;
        if let Some(placeholder) = placeholder {
            let (name, filter) = placeholder.name.split_once(':').unwrap_or((placeholder.name, ""));
            let twice = if filter == "double" { "twice " } else { "" };
            text += &format!("‹{twice}{}›", name.trim_start_matches('='));
        }
    }
    text
}

/// `limit*1.5 - heap + 64m` as a size, if that is above zero.
fn sum(terms: &str, value_of: Values) -> Option<String> {
    let size_of = |term: &str| {
        let (term, sign) = term.strip_prefix('-').map_or((term, 1.0), |term| (term, -1.0));
        let (size, factor) = term.split_once('*').unwrap_or((term, "1"));
        Some(sign * mebibytes(size).or_else(|| mebibytes(&value_of(size)?))? * factor.parse::<f64>().ok()?)
    };
    let total: f64 = terms.replace(' ', "").replace('-', "+-").split('+').map(size_of).sum::<Option<_>>()?;
    let total = (total / SIZE_STEP).round() * SIZE_STEP;
    (total > 0.0).then(|| format!("{total}m"))
}

/// A number, where a time in seconds becomes one in milliseconds.
pub(crate) fn amount(text: &str) -> Option<f64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let factor = if text[number.len()..].starts_with('s') { 1000.0 } else { 1.0 };
    Some(number.trim().parse::<f64>().ok()? * factor)
}

/// The first filter in the text that `fill` doesn't have.
pub(crate) fn unknown_filter(template: &str) -> Option<&str> {
    let mut filters = placeholder::split(template)
        .filter_map(|(_, placeholder)| Some(placeholder?.name.split_once(':')?.1));
    filters.find(|filter| fill(&format!("{{any:{filter}}}"), &|_| Some("1g".into())).is_none())
}

/// A size as the JVM, Flink, Spark and YARN write it: `1728m`, `4 GB`, `1.5 GiB`, or bytes.
pub(crate) fn mebibytes(size: &str) -> Option<f64> {
    let number = size.trim_end_matches(char::is_alphabetic);
    let exponent = match size[number.len()..].chars().next().map(|unit| unit.to_ascii_lowercase()) {
        None | Some('b') => -2,
        Some('k') => -1,
        Some('m') => 0,
        Some('g') => 1,
        Some(_) => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * 1024_f64.powi(exponent))
        .filter(|size| (0.0..1e9).contains(size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str) -> Option<String> {
        fill(template, &|name| match name {
            "class" => Some("a/b/C{x}".to_owned()),
            "limit" => Some("1.5 GB".to_owned()),
            "heap" => Some("536870902".to_owned()),
            "off_heap" => Some("0b".to_owned()),
            _ => None,
        })
    }

    #[test]
    fn placeholders() {
        assert_eq!(filled("{class:dotted} in {jar|the jar}").unwrap(), "a.b.C{x} in the jar");
        assert_eq!(filled("{limit:double} {heap:size} {heap:mb}").unwrap(), "3072m 512m 512");
        assert_eq!(filled("add {jar}"), None);
        assert_eq!(filled("{class:double}"), None);
    }

    #[test]
    fn a_value_stays_text_in_a_command_or_a_statement() {
        let with = |template, value: &str| fill(template, &|_| Some(value.into())).unwrap();
        assert_eq!(with("-ls {path:shell}", "hdfs://nn:8020/a_b/c-1.jar"), "-ls hdfs://nn:8020/a_b/c-1.jar");
        assert_eq!(with("-ls {path:shell}", "/a;$(id) `id`"), "-ls '/a;$(id) `id`'");
        assert_eq!(with("'{option:sql}'", r"a\'; --"), r"'a\\''; --'");
    }

    #[test]
    fn sums() {
        assert_eq!(
            filled("{=limit*1.5 - heap} {=off_heap + 256m} {=heap*2.51:mb}").unwrap(),
            "1792m 256m 1280"
        );
        assert_eq!(filled("{=heap - limit|less} {=heap + jar|more}").unwrap(), "less more");
        assert_eq!(filled("{=heap + class}"), None);
    }
}
