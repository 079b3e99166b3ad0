//! What differs from a good run, for a terminal.

use anstyle::Style;

use super::lists::{how_often, noted};
use crate::render::page::Page;
use crate::text::words::{list, word};
use crate::verdict::{Change, Comparison, NewEvent, Outcome};

/// `limit` is the most rows of each kind.
pub(super) fn write(page: &mut Page, comparison: &Comparison, limit: usize) {
    let Comparison { application, outcome, new_events, versions, jars, settings } = comparison;
    let id = application.id.as_ref().map(|id| format!(" {id}")).unwrap_or_default();
    let title = match outcome {
        Outcome::Failed | Outcome::Stuck => {
            format!("Against the baseline{id}, whose outcome is {}", word(outcome))
        }
        _ => format!("Against the good run{id}"),
    };
    page.blank();
    page.wrapped(Style::new().bold(), "", "", &title);

    let (mut rows, mut same, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |kind: &str, texts: Vec<String>| {
        let more = (texts.len() > limit).then(|| format!("and {} more (-v lists them)", texts.len() - limit));
        let labels = [kind].into_iter().chain(std::iter::repeat(""));
        rows.extend(
            labels
                .zip(texts.into_iter().take(limit).chain(more))
                .map(|(label, text)| vec![label.into(), text]),
        );
    };
    for (kind, changes) in [("versions", versions), ("jars", jars), ("settings", settings)] {
        match changes {
            None => unknown.push(kind),
            Some(changes) if changes.is_empty() => same.push(kind),
            Some(changes) => {
                add(kind, changes.iter().map(|change| describe(change, kind != "jars")).collect())
            }
        }
    }
    let counted = |event: &NewEvent| noted(&event.title, how_often(&event.title, event.count));
    add("new events", new_events.iter().map(counted).collect());
    same.extend(new_events.is_empty().then_some("kinds of events"));
    add("unchanged", Vec::from_iter((!same.is_empty()).then(|| list(same))));
    add(
        "unknown",
        Vec::from_iter(
            (!unknown.is_empty()).then(|| format!("{}: one of the inputs doesn't show them", list(unknown))),
        ),
    );
    page.table("  ", &[], rows);
}

fn describe(change: &Change, named: bool) -> String {
    let name = if named { format!("{}: ", change.name) } else { String::new() };
    match (&change.before, &change.after) {
        (Some(before), Some(after)) if before == after => format!("{name}changed; the value is not shown"),
        (Some(before), Some(after)) if named => {
            format!("{name}{} → {}", differing(before, after), differing(after, before))
        }
        (Some(before), Some(after)) => format!("{before} → {after}"),
        (None, Some(after)) => format!("{name}{after}, new"),
        (before, None) => format!("{name}{}, gone", before.as_deref().unwrap_or_default()),
    }
}

/// Of a long list, such as a classpath or JVM options, only the stretch that differs from `other`.
fn differing(value: &str, other: &str) -> String {
    const LONG: usize = 80;
    let items = |text| str::split_inclusive(text, [' ', ':']).collect::<Vec<_>>();
    let (own, others) = (items(value), items(other));
    let start = own.iter().zip(&others).take_while(|(a, b)| a == b).count();
    let end = own[start..].iter().rev().zip(others[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let gap = |items| if items > 0 { "…" } else { "" };
    match value.len().max(other.len()) > LONG {
        true => [gap(start), &own[start..own.len() - end].concat(), gap(end)].concat().replace("……", "…"),
        false => value.into(),
    }
}
