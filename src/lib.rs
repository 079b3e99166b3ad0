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
pub mod ids;
pub mod pattern;
pub mod render;
mod scan;
mod search;
mod secrets;
mod source;
pub mod verdict;

pub use error::{Error, Result};
pub use pattern::Library;
pub use source::Input;
pub use verdict::Verdict;

/// One verdict for each application in the inputs. It scans on rayon's current thread pool.
pub fn explain(inputs: Vec<Input>, library: &Library) -> Result<Vec<Verdict>> {
    let scanned = scan::scan(inputs, library, scan::Tuning::default())?;
    Ok(diagnose::verdicts(&scanned, library))
}
