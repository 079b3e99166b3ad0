//! Looks up what is known about an exception besides its message: its SQLSTATE and its superclasses.
//!
//! `lab/errors` generates both tables from the products' jars.

use std::iter;
use std::sync::LazyLock;

use memchr::memmem;

use crate::text::LazyRegex;

/// Each line has a class and its superclass.
const PARENTS: &str = include_str!("../../../data/exception-parents.tsv");
/// Each line has one of Spark's error conditions or Hive's error numbers, and its SQLSTATE.
const SQLSTATES: &str = include_str!("../../../data/sqlstates.tsv");

static CODE: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?i:sql ?state)[ :=\[]+(?<state>[0-9A-Z]{5})\b|\[(?<condition>[A-Z][A-Z_0-9]{4,})[.\]]|\[(?<state_of_h2>\d{5})-\d+\]|\[Error (?<hive>\d{5})\]",
    )
});

/// Returns the message's SQLSTATE, which is the five-character code by which SQL engines classify an error.
pub(super) fn sqlstate(message: &str) -> Option<String> {
    CODE.regex().captures_iter(message.as_bytes()).find_map(|found| {
        let text =
            |name| found.name(name).map(|group| String::from_utf8_lossy(group.as_bytes()).into_owned());
        let code = text("condition").or_else(|| Some(format!("Hive {}", text("hive")?)));
        text("state").or_else(|| text("state_of_h2")).or_else(|| Some(look_up(SQLSTATES, &code?)?.to_owned()))
    })
}

/// Returns the class and then its superclasses, as far as they are known.
pub(super) fn lineage(class: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(original(class).unwrap_or(class)), |class| look_up(PARENTS, class))
}

/// Returns the known class that a shaded or forked class is a copy of. That is the one with the same name and
/// the same last two package names, provided that there is only one.
fn original(class: &str) -> Option<&'static str> {
    let (start, _) = class.rmatch_indices('.').nth(2)?;
    let ending = format!("{}\t", &class[start..]);
    let mut found = memmem::find_iter(PARENTS.as_bytes(), ending.as_bytes());
    let end = found.next().filter(|_| found.next().is_none())? + ending.len() - 1;
    PARENTS[..end].rsplit('\n').next()
}

fn look_up(table: &'static str, key: &str) -> Option<&'static str> {
    let start = format!("\n{key}\t");
    table[memmem::find(table.as_bytes(), start.as_bytes())? + start.len()..].lines().next()
}
