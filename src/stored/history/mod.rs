//! Looks up an application's fault and its job in the lines of a scan.
//!
//! One pass over the lines answers for any number of applications, the *subjects*. It keeps only the runs of their
//! jobs and the runs that had their causes, and parses only the start of nearly every other line.

mod noise;
mod past;
mod run;
mod search;
mod subject;

use std::sync::Mutex;

pub(crate) use self::noise::UsualNoise;
pub(crate) use self::past::Past;
use self::run::Run;
use self::subject::Subject;
use crate::lock::lock;
use crate::source::Input;
use crate::verdict::Application;
use crate::{Error, Result};

/// The lines that `yarndiag scan` wrote, for [`Extras::history`](crate::Extras::history).
///
/// The files are read again for each diagnosis, so a program that keeps running sees what later scans add to them.
pub struct History {
    /// The lock is only there because an input can't be shared between threads.
    inputs: Mutex<Vec<Input>>,
    is_optional: bool,
}

/// What [`History::look_up`] found.
pub(crate) struct Lookup {
    /// One for each application that was asked about, in their order. Empty if an optional history can't be read.
    pub pasts: Vec<Past>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

impl History {
    /// Takes files of a scan's lines or of other stored verdicts, which may be compressed.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if an input is a stream, and can't be copied to a temporary file.
    pub fn new(inputs: Vec<Input>) -> Result<Self> {
        let inputs = inputs.into_iter().map(|input| Ok(input.twice()?.0)).collect::<Result<_>>()?;
        Ok(Self { inputs: Mutex::new(inputs), is_optional: false })
    }

    /// Makes a history that can't be read a warning instead of an error, so that it never costs a verdict.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Reads the history. Each application comes with the fingerprint of its root cause, if that is wanted.
    pub(crate) fn look_up<'v>(
        &self,
        applications: impl IntoIterator<Item = (&'v Application, Option<&'v str>)>,
    ) -> Result<Lookup> {
        let mut subjects: Vec<_> =
            applications.into_iter().map(|(application, cause)| Subject::new(application, cause)).collect();
        match self.runs(&mut subjects) {
            Ok((runs, warnings)) => Ok(Lookup {
                pasts: subjects.iter().map(|subject| Past::new(subject, &runs)).collect(),
                warnings,
            }),
            Err(error) if self.is_optional => {
                Ok(Lookup { pasts: Vec::new(), warnings: vec![Self::left_out(&error)] })
            }
            Err(error) => Err(error),
        }
    }

    /// The warning for an optional history that can't be read.
    #[doc(hidden)]
    pub fn left_out(error: &Error) -> String {
        format!("the history is left out: {}", error.to_string().replace('\n', "; "))
    }

    fn runs(&self, subjects: &mut [Subject]) -> Result<(Vec<Run>, Vec<String>)> {
        let (runs, warnings) = search::runs(self.reopen()?, subjects)?;
        // The scan may have had more of a subject's logs, and so know a name that the input lacks.
        let mut has_new_job = false;
        for subject in subjects.iter_mut().filter(|subject| subject.job.is_none()) {
            subject.job = runs.iter().find(|run| subject.is(run.id)).and_then(|own| own.job.clone());
            has_new_job |= subject.job.is_some();
        }
        if has_new_job { search::runs(self.reopen()?, subjects) } else { Ok((runs, warnings)) }
    }

    fn reopen(&self) -> Result<Vec<Input>> {
        let is_gone = |input: &Input| Error::NotFound(format!("{} is no longer there", input.name));
        lock(&self.inputs).iter().map(|input| input.reopen().ok_or_else(|| is_gone(input))).collect()
    }
}
