//! A verdict in another language.
//!
//! A diagnosis is written in English, from templates. To translate a text, the template that made it is
//! found again, and its values go into that template's translation. So a stored verdict is translated
//! as a new one is, and a text that no template made, such as an exception's message, stays as it is.

mod phrasebook;

use std::collections::HashMap;

use self::phrasebook::Phrasebook;
pub(crate) use self::phrasebook::templates;
use crate::Library;
use crate::verdict::{EntryKind, Finding, Language, Reasoning, Verdict};

/// The same as [`Verdict::translate`] for each. The templates are read once for all.
pub fn translate(verdicts: &mut [Verdict], language: Language, library: &Library) {
    let mut book = None;
    let is_wanted =
        |verdict: &&mut Verdict| verdict.language == Language::English && language == Language::Chinese;
    for verdict in verdicts.iter_mut().filter(is_wanted) {
        verdict.translate_by(book.get_or_insert_with(|| Phrasebook::chinese(library.patterns())));
        verdict.language = language;
    }
}

impl Verdict {
    /// Puts the titles, explanations and advice into `language`. Ids, keys and evidence stay as they are,
    /// and so does a verdict that is not in English.
    pub fn translate(&mut self, language: Language, library: &Library) {
        translate(std::slice::from_mut(self), language, library);
    }

    fn translate_by(&mut self, book: &mut Phrasebook) {
        // Those of the verdict before are not this one's.
        book.settle_titles(HashMap::new());
        let of_jobs = self.failed_jobs.iter_mut().filter_map(|job| job.cause.as_mut());
        let lists = [&mut self.consequences, &mut self.other_problems, &mut self.harmless];
        let mut titles = HashMap::new();
        for finding in self.root_cause.iter_mut().chain(lists.into_iter().flatten()).chain(of_jobs) {
            let english = finding.title.clone();
            translate_finding(finding, book);
            titles.insert(english, finding.title.clone());
        }
        book.settle_titles(titles);

        book.put("summary", &mut self.summary);
        self.next_steps.iter_mut().for_each(|step| book.put("fix", &mut step.text));
        for entry in &mut self.timeline {
            let is_title =
                matches!(entry.kind, EntryKind::Cause | EntryKind::Problem | EntryKind::Consequence);
            book.put(if is_title { "title" } else { "event" }, &mut entry.text);
        }
        let new_events = self.baseline.iter_mut().flat_map(|baseline| &mut baseline.new_events);
        new_events.for_each(|event| book.put("title", &mut event.title));
        if let Some(Reasoning { outcome, cause, chain, rejected }) = &mut self.reasoning {
            [outcome].into_iter().chain(cause).for_each(|ruling| book.put("why", &mut ruling.text));
            chain.iter_mut().for_each(|link| book.put("why", &mut link.text));
            for rival in rejected {
                book.put("title", &mut rival.title);
                book.put("why", &mut rival.reason);
            }
        }
        self.warnings.iter_mut().for_each(|warning| book.put("warning", warning));
    }
}

fn translate_finding(finding: &mut Finding, book: &Phrasebook) {
    // These titles are the log's own words, which may happen to read like a pattern's.
    if !matches!(finding.pattern.as_str(), "unknown.exception" | "unknown.message") {
        book.put("title", &mut finding.title);
    }
    book.put("explanation", &mut finding.explanation);
    finding.ruled_out.iter_mut().for_each(|reason| book.put("why", reason));
    finding.details.iter_mut().for_each(|detail| book.put("detail", &mut detail.text));
    for fix in &mut finding.fixes {
        book.put("fix", &mut fix.text);
        fix.risk.iter_mut().for_each(|risk| book.put("risk", risk));
    }
}
