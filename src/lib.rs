//! Reads the logs of a Hadoop YARN application and says why it failed.
//!
//! ```
//! use yarndiag::verdict::{Category, Outcome};
//! use yarndiag::{Input, Library};
//!
//! let log = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";
//! let input = Input::from_reader("paste", log.as_bytes());
//! let verdicts = yarndiag::explain(vec![input], &Library::built_in())?;
//!
//! assert_eq!(verdicts[0].outcome, Outcome::Failed);
//! assert_eq!(verdicts[0].root_cause.as_ref().unwrap().category, Category::Memory);
//! # Ok::<(), yarndiag::Error>(())
//! ```

mod diagnose;
mod error;
pub mod extract;
mod format;
pub mod history;
pub mod ids;
mod language;
pub mod pattern;
mod privacy;
pub mod render;
pub mod report;
mod scan;
mod source;
mod text;
pub mod verdict;

pub use diagnose::Baseline;
pub use error::{Error, Result};
pub use pattern::Library;
pub use scan::MAX_THREADS;
pub use source::jars::Jars;
pub use source::{Input, cluster, store};
pub use verdict::Verdict;

/// What a diagnosis may draw on beside the logs.
#[derive(Default)]
#[non_exhaustive]
pub struct Extras {
    pub jars: Jars,
    pub baseline: Option<Baseline>,
    /// Whether verdicts keep the lines around their evidence.
    pub passages: bool,
}

/// One verdict for each application in the inputs. It scans on rayon's current thread pool.
pub fn explain(inputs: Vec<Input>, library: &Library) -> Result<Vec<Verdict>> {
    explain_with(inputs, library, &Extras::default())
}

/// The same as [`explain`], with a job's jars or a good run to compare with.
pub fn explain_with(inputs: Vec<Input>, library: &Library, extras: &Extras) -> Result<Vec<Verdict>> {
    let tuning = scan::Tuning { settings: extras.baseline.is_some(), ..Default::default() };
    let (scanned, ()) = rayon::join(|| scan::scan(inputs, library, tuning), privacy::secrets::prepare);
    Ok(diagnose::verdicts(&scanned?, library, extras))
}

/// Reads the logs of one good run.
pub fn baseline(inputs: Vec<Input>, library: &Library) -> Result<Baseline> {
    let tuning = scan::Tuning { settings: true, ..Default::default() };
    let mut runs = diagnose::baselines(&scan::scan(inputs, library, tuning)?, library);
    match runs.len() {
        1 => Ok(runs.remove(0)),
        count => Err(Error::SeveralBaselines(count)),
    }
}
