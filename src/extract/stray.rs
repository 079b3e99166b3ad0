//! Stray text belongs to no container, but is in a file that also has containers' logs. The lines that `yarn logs`
//! itself prints are such text.

use std::collections::BTreeSet;

use crate::format::Section;

pub(super) fn stray_text_warning(section: &Section, bytes: u64) -> String {
    format!("{}: {bytes} bytes outside any log are left out", section.origin.name)
}

/// Returns a test for stray text, given all sections of the input.
pub(super) fn stray_text_test<'a>(
    sections: impl Iterator<Item = &'a Section>,
) -> impl Fn(&Section) -> bool + 'static {
    let named = sections.filter(|section| !section.name.is_bare_text());
    let dumps: BTreeSet<_> = named.map(|section| section.origin.id).collect();
    move |section| section.name.is_bare_text() && dumps.contains(&section.origin.id)
}
