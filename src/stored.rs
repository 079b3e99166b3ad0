//! Opens stored verdicts, which take the place of every stage before rendering.

use std::collections::HashMap;

use crate::format::verdicts::{Document, Own, Reading};
use crate::history::Line;
use crate::ids::ApplicationId;
use crate::source::Member;
use crate::{Error, Input, Result, Verdict};

impl Document for Line {
    fn schema_version(&self) -> u32 {
        self.verdict.schema_version
    }
}

/// The verdicts in those of the inputs' files that hold some, and what could not be read of these.
pub(crate) fn open(inputs: Vec<Input>) -> Result<(Vec<Verdict>, Vec<String>)> {
    let (mut reading, mut kept, mut sought) = (Reading::default(), Kept::default(), None);
    for input in inputs {
        let wanted = input.wanted;
        sought = sought.or(wanted);
        for Member { name, opened, .. } in input.open() {
            // The search for logs has told of the other files.
            if let Some(opened) = opened.ok().filter(|own| Own::of(&own.head) == Some(Own::Verdicts)) {
                reading.file(&name, opened.stream, wanted, &mut |line| {
                    kept.add(line, wanted);
                    Ok(())
                })?;
            }
        }
    }
    if kept.verdicts.is_empty() {
        let of = sought.map(|id| format!(" of {id}")).unwrap_or_default();
        let missing = || Error::NotFound(format!("the input holds no logs and no verdict{of}"));
        return Err(reading.failure().map_or_else(missing, Error::Refused));
    }
    kept.verdicts.iter_mut().for_each(Verdict::mask_secrets);
    Ok((kept.verdicts, reading.warnings))
}

#[derive(Default)]
struct Kept {
    verdicts: Vec<Verdict>,
    /// Where each application stands that a scan wrote.
    scanned: HashMap<String, usize>,
}

impl Kept {
    /// A scan that was interrupted leaves an application's earlier line before the one that replaces it.
    fn add(&mut self, Line { verdict, scan }: Line, wanted: Option<ApplicationId>) {
        let id = verdict.application.id.as_ref();
        if wanted.is_some() && id.and_then(|id| id.parse().ok()) != wanted {
            return;
        }
        let end = self.verdicts.len();
        let at =
            id.filter(|_| scan.is_some()).map_or(end, |id| *self.scanned.entry(id.clone()).or_insert(end));
        match self.verdicts.get_mut(at) {
            Some(_) if scan.is_some_and(|scan| scan.error.is_some()) => {}
            Some(earlier) => *earlier = verdict,
            None => self.verdicts.push(verdict),
        }
    }
}
