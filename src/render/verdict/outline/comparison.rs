//! What differs from a good run.

use super::{Row, Section, Topic, Writer};
use crate::text::words::word;
use crate::verdict::{Change, Comparison, NewEvent, Outcome};

impl<'v> Writer<'v, '_> {
    pub(super) fn comparison(&self, comparison: &'v Comparison) -> Section<'v> {
        let Comparison { application, outcome, new_events, versions, jars, settings } = comparison;
        let id = application.id.as_ref().map(|id| format!(" {id}")).unwrap_or_default();
        let title = match outcome {
            Outcome::Failed | Outcome::Stuck => {
                format!("Against the baseline{id}, whose outcome is {}", word(outcome))
            }
            _ => format!("Against the good run{id}"),
        };
        let plain = |text| Row { text, ..Row::default() };
        let (mut rows, mut same, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |kind: &str, mut own: Vec<Row<'v>>| {
            let limit = self.limit.saturating_mul(2);
            let more = self.more(own.len(), limit).map(plain);
            own.truncate(limit);
            own.iter_mut().take(1).for_each(|first| first.lead = self.say(kind));
            rows.extend(own.into_iter().chain(more));
        };
        for (kind, changes) in [("versions", versions), ("jars", jars), ("settings", settings)] {
            match changes {
                None => unknown.push(self.say(kind)),
                Some(changes) if changes.is_empty() => same.push(self.say(kind)),
                Some(changes) => {
                    add(kind, changes.iter().map(|own| plain(self.change(own, kind != "jars"))).collect());
                }
            }
        }
        let event = |event: &'v NewEvent| {
            let evidence = if self.is_brief() { &[] } else { event.evidence.as_slice() };
            self.row(&event.title, Vec::from_iter(self.how_often(&event.title, event.count)), evidence)
        };
        add("new events", new_events.iter().map(event).collect());
        same.extend(new_events.is_empty().then(|| self.say("kinds of events")));
        let listed = |kinds: Vec<String>| {
            (!kinds.is_empty()).then(|| plain(kinds.join(self.verdict.language.comma())))
        };
        add("unchanged", Vec::from_iter(listed(same)));
        let notes = self.say("one of the inputs doesn't show them");
        add("unknown", Vec::from_iter(listed(unknown).map(|row| Row { notes, ..row })));
        self.section(Topic::Comparison, &title, rows)
    }

    fn change(&self, change: &Change, named: bool) -> String {
        let name = if named { format!("{}: ", change.name) } else { String::new() };
        let noted =
            |value: &str, note| format!("{name}{value}{}{}", self.verdict.language.comma(), self.say(note));
        match (&change.before, &change.after) {
            (Some(before), Some(after)) if before == after => {
                format!("{name}{}", self.say("changed; the value is not shown"))
            }
            (Some(before), Some(after)) if named => {
                format!("{name}{} → {}", differing(before, after), differing(after, before))
            }
            (Some(before), Some(after)) => format!("{before} → {after}"),
            (None, Some(after)) => noted(after, "new"),
            (before, None) => noted(before.as_deref().unwrap_or_default(), "gone"),
        }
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
