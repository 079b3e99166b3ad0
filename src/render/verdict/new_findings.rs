//! Writes the findings of a running application as they appear, each once.

use std::collections::HashSet;

use super::Options;
use super::outline::finding_rows;
use super::text::write_rows;
use crate::privacy::Masked;
use crate::render::terminal::Page;
use crate::verdict::{Finding, Verdict};

/// Remembers which findings have been shown.
#[derive(Default)]
pub struct NewFindings {
    /// The fingerprints, each with whether it was shown as the cause.
    shown: HashSet<(String, bool)>,
}

impl NewFindings {
    /// Whether none has been shown.
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// Returns text for a terminal about the findings that no earlier verdict had. A problem is shown once more
    /// if it becomes the cause. Harmless findings are left out.
    pub fn text(&mut self, verdict: &Masked<Verdict>, options: &Options) -> String {
        let cause = verdict.root_cause.iter().map(|cause| (cause, true));
        let others = verdict.problems().chain(&verdict.stall).chain(&verdict.slowdowns);
        let is_new = |&(finding, is_cause): &(&Finding, bool)| {
            let is_new_problem = self.shown.insert((finding.fingerprint.clone(), false));
            if is_cause { self.shown.insert((finding.fingerprint.clone(), true)) } else { is_new_problem }
        };
        let mut new: Vec<_> = cause.chain(others.map(|other| (other, false))).filter(is_new).collect();
        new.sort_by_key(|(finding, _)| finding.evidence.first().map(|best| &best.time));
        let mut page = Page::new(options.width);
        finding_rows(verdict, options, &new).chunks(1).for_each(|row| write_rows(&mut page, row));
        page.text
    }
}
