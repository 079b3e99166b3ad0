//! Files of verdicts that were met in search of logs. They are read only if there turn out to be no logs.

use std::sync::{Arc, Mutex, PoisonError};

use super::Own;
use crate::Input;
use crate::format::{FileId, Warning};
use crate::ids::ApplicationId;
use crate::source::{Member, NoLog, Spool};

/// All inputs of a diagnosis share it.
#[derive(Clone, Default)]
pub(crate) struct Aside(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    /// What reads each file again. The first of an archive that can be opened again stands for all.
    all: Vec<(FileId, Arc<str>, Option<Input>)>,
    spool: Spool,
}

impl Aside {
    /// For a file in an input that can be opened again.
    pub fn note(&self, id: FileId, name: Arc<str>, again: Option<Input>) {
        self.with(|files| files.all.push((id, name, again)));
    }

    /// For one from a pipe. If that is an archive, which must be read on, the file is copied.
    pub fn keep(&self, id: FileId, member: Member, is_in_archive: bool, wanted: Option<ApplicationId>) {
        let name = member.name.clone();
        let kept = if is_in_archive {
            let copy = member.opened.and_then(|mut own| self.with(|files| files.spool.add(&mut own.stream)));
            Input::of_copy(member.name, member.path, copy.map(|(copy, _)| copy))
        } else {
            Input::of_member(member)
        };
        self.note(id, name, Some(wanted.into_iter().fold(kept, Input::only)));
    }

    /// The inputs that hold the files, in order, and a warning for each file in case it is not read.
    pub fn take(&self) -> (Vec<Input>, Vec<Warning>) {
        let mut all = self.with(|files| std::mem::take(&mut files.all));
        all.sort_by_key(|(id, ..)| *id);
        let why = NoLog::because(Own::Verdicts.reason());
        let warnings = all.iter().map(|(_, name, _)| Warning::unopened(name, &why)).collect();
        (all.into_iter().filter_map(|(.., input)| input).collect(), Warning::condensed(warnings))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Files) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
