//! Reads a history, and keeps the runs that matter to some subjects.

use std::cell::RefCell;

use aho_corasick::AhoCorasick;

use super::run::{Line, LineApplication, Run};
use super::subject::Subject;
use crate::source::Input;
use crate::stored::latest::{Latest, VerdictKey};
use crate::stored::reader::{VerdictReader, parse_first};
use crate::{Error, Result};

/// Every line that a scan writes starts with this.
const LINE_START: &[u8] = br#"{"schema_version":1,"application":"#;
/// If this comes again in a line, the line holds several verdicts, as after `jq -sc`.
const FIRST_FIELD: &str = "schema_version";

struct Search<'s> {
    subjects: &'s [Subject<'s>],
    /// Finds the texts that make a line worth parsing, whatever its application is called.
    triggers: AhoCorasick,
    /// `None` stands for a later line that replaces a run, and doesn't matter itself.
    runs: RefCell<Latest<Option<Run>>>,
}

/// Returns the runs that are related to a subject, from the earliest to the latest. Also returns a
/// warning for each part that could not be read.
pub(super) fn runs(inputs: Vec<Input>, subjects: &[Subject]) -> Result<(Vec<Run>, Vec<String>)> {
    let triggers = AhoCorasick::new(subjects.iter().filter_map(|subject| subject.cause).chain([FIRST_FIELD]))
        .map_err(|error| Error::Refused(format!("cannot search the history: {error}")))?;
    let (search, mut reader) =
        (Search { subjects, triggers, runs: RefCell::default() }, VerdictReader::default());
    reader.read_inputs(inputs, &|text| search.can_skip(text), &mut |line| {
        search.add(line);
        Ok(())
    })?;
    if let Some(why) = reader.failure() {
        return Err(Error::Refused(format!("{why}\na history is what `yarndiag scan` wrote")));
    }
    let mut runs: Vec<_> = search.runs.into_inner().into_items().into_iter().flatten().collect();
    runs.sort_by_key(|run| (run.time, run.id));
    // Otherwise a failed export would silently make every fault look new.
    let emptiness = (reader.verdict_count == 0).then(|| "the history is empty".to_owned());
    Ok((runs, reader.warnings.into_iter().map(Into::into).chain(emptiness).collect()))
}

impl Search<'_> {
    /// Parses only the line's application, which takes a few of its several thousand bytes.
    fn can_skip(&self, text: &[u8]) -> bool {
        let after_start = text.strip_prefix(LINE_START).filter(|rest| rest.starts_with(b"{"));
        let Some(Ok((LineApplication { id: Some(id), name, .. }, rest))) = after_start.map(parse_first)
        else {
            return false;
        };
        let (parsed_id, name) = (id.parse().ok(), name.as_deref());
        let may_matter = |subject: &Subject| {
            subject.is(parsed_id) || name.is_some_and(|name| subject.may_share_job_with(name))
        };
        !self.subjects.iter().any(may_matter)
            && !self.runs.borrow().has(&VerdictKey::new(Some(&id), &[], false))
            && !self.triggers.is_match(rest)
    }

    fn add(&self, line: Line) {
        if line.anonymized {
            return;
        }
        let (key, run) = (line.key(), Run::from(line));
        let matters = self.subjects.iter().any(|subject| subject.is_related_to(&run));
        let mut runs = self.runs.borrow_mut();
        if matters || runs.has(&key) {
            runs.add(key, matters.then_some(run));
        }
    }
}
