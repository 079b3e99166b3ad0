//! Turns an application's name into its job's name, by removing what changes from run to run.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The name of a month or a weekday.
const CALENDAR: &str = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)";

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("a valid regex")
}

/// A UUID, or any run of letters and digits.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[[:xdigit:]]{8}(?:[-_][[:xdigit:]]{4}){3}[-_][[:xdigit:]]{12}|[[:alnum:]]+"));
/// A word that is a number, a piece of a timestamp, a hash, a UUID or a numbered run.
static RUN_ID: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r"^(?:[0-9]+(?:T[0-9]+)?Z?|[[:xdigit:]_-]{{6,}}|[0-9]+{CALENDAR}[0-9]*|(?i:run|try|attempt)[0-9]+)$"
    ))
});
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| regex("[0-9]{4,}(?:T[0-9]+Z?)?"));
/// Several stars in a row, with the separators and the names of months and weekdays among them.
static STARS: LazyLock<Regex> = LazyLock::new(|| {
    let named = format!("(?:(?-u:\\b){CALENDAR}[-_,. ]+)*");
    regex(&format!(r"{named}\*(?:[-_:.+/, ]*{named}\*)*"))
});

/// Replaces dates and run ids with a star, so that `orders-2025-12-31T03:00` becomes `orders-*`. A few
/// digits that are part of a word stay, as in `s3-export-v2`.
pub(crate) fn normalize(name: &str) -> String {
    let starred = WORD.replace_all(name.trim(), |word: &Captures| match &word[0] {
        word if word.contains(|c: char| c.is_ascii_digit()) && RUN_ID.is_match(word) => "*".into(),
        word => LONG_NUMBER.replace_all(word, "*").into_owned(),
    });
    STARS.replace_all(&starred, "*").into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_and_run_ids_are_left_out() {
        for (name, job) in [
            ("orders-2025-12-31", "orders-*"),
            ("orders_20251231_0300", "orders_*"),
            ("orders20251231T030000Z", "orders*"),
            ("load scheduled__2025-12-31T03:00:00+00:00 eu", "load scheduled__* eu"),
            ("HIVE-0b1c2d3e-aaaa-4bcd-bead-0123456789ab", "HIVE-*"),
            ("train-9f86d08 run17", "train-*"),
            ("export Wed Dec 31 03:00:00 2025", "export *"),
            ("export-31-Dec-2025", "export-*"),
            (
                "oozie:launcher:T=spark:W=etl:ID=0000123-251231030000123-oozie-oozi-W",
                "oozie:launcher:T=spark:W=etl:ID=*-oozie-oozi-W",
            ),
            ("订单20251231", "订单*"),
            ("s3-export-v2", "s3-export-v2"),
            ("facade-decade", "facade-decade"),
            ("grammar 12", "grammar *"),
        ] {
            assert_eq!(super::normalize(name), job);
        }
    }
}
