//! Listings of containers and of patterns.

use anstyle::Style;

use super::page::Page;
use crate::pattern::Pattern;
use crate::verdict::{Container, word};

/// Each container on a line, with a table of its logs below.
pub fn containers(containers: &[Container], width: usize) -> String {
    let mut page = Page::new(width);
    for container in containers {
        let id = container.container.clone().unwrap_or("(no container)".into());
        let heading = [Some(id), container.role.map(word), container.node.clone()];
        page.line(Style::new().bold(), &heading.into_iter().flatten().collect::<Vec<_>>().join("  "));
        let rows = container.logs.iter().map(|log| {
            vec![format!("{:>9}", size(log.bytes)), log.log_type.clone().unwrap_or("(text)".into())]
        });
        page.table("", &[], rows.collect());
    }
    page.text
}

fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let unit = units.into_iter().find(|(size, _)| bytes >= *size);
    unit.map_or(format!("{bytes} B"), |(size, name)| format!("{:.1} {name}", bytes as f64 / size as f64))
}

pub fn patterns(patterns: &[Pattern], width: usize) -> String {
    let mut page = Page::new(width);
    let row = |pattern: &Pattern| {
        vec![pattern.id.clone(), word(pattern.role), pattern.category.map(word).unwrap_or_default()]
    };
    page.table("", &["PATTERN", "ROLE", "CATEGORY"], patterns.iter().map(row).collect());
    page.text
}

pub fn pattern(pattern: &Pattern, width: usize) -> String {
    let (mut page, plain) = (Page::new(width), Style::new());
    let heading = [Some(pattern.id.clone()), Some(word(pattern.role)), pattern.category.map(word)];
    page.line(plain.bold(), &heading.into_iter().flatten().collect::<Vec<_>>().join("  "));
    for text in pattern.title.iter().chain(&pattern.explanation) {
        page.blank();
        page.wrapped(plain, "", "", text);
    }
    page.blank();
    for fix in &pattern.fixes {
        let since = fix.since.as_ref().map(|version| format!("from {version}"));
        let before = fix.before.as_ref().map(|version| format!("before {version}"));
        let when: Vec<_> =
            [fix.engine.map(word), fix.role.map(word), since, before].into_iter().flatten().collect();
        let when = if when.is_empty() { String::new() } else { format!("({}) ", when.join(", ")) };
        page.wrapped(plain, "Fix:     ", "         ", &format!("{when}{}", fix.text));
    }
    page.line(plain, &format!("Regex:   {}", pattern.regex.source));
    for line in pattern.matches.iter().flat_map(|text| text.lines()) {
        page.line(plain, &format!("Matches: {line}"));
    }
    page.text
}
