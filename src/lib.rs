//! Reads the logs of a Hadoop YARN application and says why it failed.
//!
//! Give [`explain`] some [`Input`]s and a [`Library`] of patterns, and get a [`Verdict`] for each
//! application in them:
//!
//! ```
//! use yarndiag::verdict::{Category, Outcome};
//! use yarndiag::{Input, Library, render};
//!
//! let log = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";
//! let input = Input::from_reader("paste", log.as_bytes());
//! let verdicts = yarndiag::explain(vec![input], &Library::built_in())?;
//!
//! assert_eq!(verdicts[0].outcome, Outcome::Failed);
//! assert_eq!(verdicts[0].root_cause.as_ref().unwrap().category, Category::Memory);
//! assert!(render::text(&verdicts, &render::Options::default()).contains("Java heap space"));
//! # Ok::<(), yarndiag::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | read files, a stream or a cluster | [`Input::from_path`], [`Input::from_reader`], [`Input::from_cluster`] |
//! | add your own patterns | [`Library::with_folders`] |
//! | look into the job's jars, or compare with a good run | [`explain_with`], [`Jars`], [`baseline`] |
//! | ask a scan's lines about the fault and the job | [`explain_with`], [`History`] |
//! | see where the time went | [`profile`] |
//! | get Chinese, or hide names and data | [`Verdict::translate`], [`Verdict::anonymize`] |
//! | write text, Markdown, HTML or JSON | [`render`] |
//!
//! Make one [`Library`] and share it, also between threads: it keeps the regexes that it has compiled.
//! Every call blocks, so an async program makes them on a blocking thread. Secrets are masked before
//! they reach a verdict.
//!
//! A verdict's sentences are [`Text`](verdict::Text)s, which read as a `str`. The public structs and enums are
//! `#[non_exhaustive]`, so a later release can add a field or a variant without breaking your code.
//!
//! | feature | adds | by default |
//! | --- | --- | --- |
//! | `cli` | The `yarndiag` command, with clap. | on |
//! | `cluster` | Reading from HDFS and object stores, and by an application's id, with tokio and TLS. | on |
//!
//! `examples/ticket.rs` is a whole program. What these pages don't show is public only for the
//! `yarndiag` command, and may change in any release.

#![warn(missing_docs)]

mod diagnose;
mod error;
#[doc(hidden)]
pub mod extract;
mod format;
#[doc(hidden)]
pub mod history;
#[doc(hidden)]
pub mod ids;
mod language;
mod lock;
mod message;
mod parse;
#[doc(hidden)]
pub mod pattern;
mod privacy;
pub mod render;
#[doc(hidden)]
pub mod report;
mod source;
mod stored;
#[doc(hidden)]
pub mod suggest;
mod text;
pub mod verdict;

pub use diagnose::{Baseline, Extras};
pub use error::{Error, Result};
#[doc(inline)]
pub use ids::ApplicationId;
#[doc(inline)]
pub use parse::Library;
pub use parse::MAX_THREADS;
#[doc(hidden)]
pub use privacy::anonymize::anonymize;
pub use privacy::anonymize::anonymize_profiles;
pub use privacy::secrets::mask_secrets;
pub use privacy::{Masked, ToMasked};
pub use source::jars::Jars;
pub use source::{Input, InputCopies, cluster, store};
pub use stored::History;
pub use verdict::Verdict;

/// One verdict for each application in the inputs. It parses on rayon's current thread pool.
///
/// Inputs about one application, or that name none, give one verdict. An input that is damaged or can't
/// be read becomes one of its `warnings`. Inputs that hold stored verdicts and no logs give those verdicts.
///
/// # Errors
///
/// [`Error::NothingRead`] if no input held a log or a verdict, and [`Error::Refused`] for a stored verdict
/// that is damaged or of a newer schema.
pub fn explain(inputs: Vec<Input>, library: &Library) -> Result<Vec<Verdict>> {
    explain_with(inputs, library, &Extras::default())
}

/// The same as [`explain`], with a job's jars, a good run to compare with, or a history.
pub fn explain_with(inputs: Vec<Input>, library: &Library, extras: &Extras) -> Result<Vec<Verdict>> {
    let Answer { verdicts, warnings, .. } = answer(inputs, library, extras)?;
    let mut verdicts: Vec<_> = verdicts.into_iter().map(Masked::into_inner).collect();
    verdicts.iter_mut().for_each(|verdict| {
        verdict.warnings.extend(warnings.iter().map(|warning| mask_secrets(warning).into()))
    });
    Ok(verdicts)
}

/// What [`answer`] gives.
#[doc(hidden)]
pub struct Answer {
    pub verdicts: Vec<Masked<Verdict>>,
    /// Whether they were opened, not diagnosed.
    pub are_stored: bool,
    /// What could not be read of the history, or beside stored verdicts, which stay as they were written.
    pub warnings: Vec<String>,
}

/// The same as [`explain_with`], for a caller that treats stored verdicts apart.
#[doc(hidden)]
pub fn answer(inputs: Vec<Input>, library: &Library, extras: &Extras) -> Result<Answer> {
    let mut answer = match stored::search(inputs) {
        stored::Contents::Logs(inputs) => diagnose_logs(inputs, library, extras)?,
        stored::Contents::Verdicts { inputs, warnings } => open_stored(inputs, warnings, extras)?,
    };
    answer.verdicts.iter_mut().for_each(|verdict| diagnose::add_notes(verdict, library));
    Ok(answer)
}

fn diagnose_logs(inputs: Vec<Input>, library: &Library, extras: &Extras) -> Result<Answer> {
    let options = parse::ParseOptions {
        settings: extras.baseline.is_some(),
        passages: extras.passages,
        for_profile: extras.baseline.is_some(),
        ..Default::default()
    };
    let (digests, ()) = rayon::join(|| parse::digest(inputs, library, options), privacy::secrets::prepare);
    let (verdicts, warnings) = diagnose::verdicts(&digests?, library, extras)?;
    Ok(Answer { verdicts, are_stored: false, warnings })
}

/// Answers with stored verdicts, unless `extras` asks for something that only the logs can give.
fn open_stored(inputs: Vec<Input>, mut warnings: Vec<String>, extras: &Extras) -> Result<Answer> {
    if extras.baseline.is_some() || extras.jars.count() > 0 {
        return Err(Error::Refused(
            "--jars and --baseline need the logs, and the input holds only verdicts".into(),
        ));
    }
    let (mut verdicts, damage) = stored::open(inputs)?;
    warnings.extend(damage);
    if extras.reasoning && verdicts.iter().any(|verdict| verdict.reasoning.is_none()) {
        return Err(Error::Refused(
            "--why needs the logs, since this verdict was stored without its reasoning".into(),
        ));
    }
    if let Some(history) = &extras.history {
        warnings.extend(diagnose::add_history(&mut verdicts, history, |_, _| None)?);
    }
    Ok(Answer { verdicts, are_stored: true, warnings })
}

/// One profile for each application in the inputs, which says where its time went. With a `baseline` it also says
/// where the application lost time against that good run.
///
/// # Errors
///
/// [`Error::NothingRead`] if no input held a log.
pub fn profile(
    inputs: Vec<Input>,
    library: &Library,
    baseline: Option<&Baseline>,
) -> Result<Vec<Masked<verdict::Profile>>> {
    let options = parse::ParseOptions { for_profile: true, ..Default::default() };
    let (digests, ()) = rayon::join(|| parse::digest(inputs, library, options), privacy::secrets::prepare);
    Ok(diagnose::profiles(&digests?, library, baseline))
}

/// Reads the logs of one good run, for [`Extras::baseline`].
///
/// # Errors
///
/// As for [`explain`], and [`Error::SeveralBaselines`].
pub fn baseline(inputs: Vec<Input>, library: &Library) -> Result<Baseline> {
    let options = parse::ParseOptions { settings: true, for_profile: true, ..Default::default() };
    let mut runs = diagnose::baselines(&parse::digest(inputs, library, options)?, library);
    match runs.len() {
        1 => Ok(runs.remove(0)),
        count => Err(Error::SeveralBaselines(count)),
    }
}
