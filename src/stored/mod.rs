//! Reads stored verdicts: the JSON that `yarndiag --json` or `yarndiag scan` wrote earlier.
//!
//! `yarndiag` shows them again, `--history` looks up a fault and a job in them, `report` adds them up, and `scan`
//! resumes its own output file. All of these use [`Latest`] to decide which of an application's verdicts counts.

mod history;
pub(crate) mod job_name;
mod job_users;
mod latest;
mod line;
mod reader;
pub(crate) mod scan_file;
mod search;

pub use self::history::History;
pub(crate) use self::history::{Lookup, Past, UsualNoise};
pub(crate) use self::job_users::JobUsers;
pub(crate) use self::latest::{Latest, VerdictKey};
pub use self::line::{ScanDetails, ScanLine};
pub(crate) use self::reader::{VerdictReader, Versioned};
pub(crate) use self::search::{Contents, search};
use crate::privacy::Masked;
use crate::source::{Input, Member};
use crate::verdict::Verdict;
use crate::{Error, Result};

/// Reads the verdicts in the inputs that [`search`] found to hold some, and masks their secrets again.
/// Also returns a warning for each part that could not be read.
pub(crate) fn open(inputs: Vec<Input>) -> Result<(Vec<Masked<Verdict>>, Vec<String>)> {
    let (mut reader, mut latest) = (VerdictReader::default(), Latest::default());
    let first_wanted = inputs.iter().find_map(|input| input.wanted);
    for input in inputs {
        let wanted = input.wanted;
        // The search has already warned about an archive's other files.
        for Member { name, opened, .. } in input.open().filter(crate::format::verdicts::holds_verdicts) {
            reader.read_file(&name, opened?.stream, wanted, &|_| false, &mut |line: ScanLine| {
                let id = line.verdict.application.id.as_ref();
                if wanted.is_none() || id.and_then(|id| id.parse().ok()) == wanted {
                    latest.add(line.key(), line.verdict);
                }
                Ok(())
            })?;
        }
    }
    let verdicts = latest.into_items();
    if verdicts.is_empty() {
        let of_id = first_wanted.map(|id| format!(" of {id}")).unwrap_or_default();
        let not_found = || Error::NotFound(format!("the input holds no logs and no verdict{of_id}"));
        return Err(reader.failure().map_or_else(not_found, Error::Refused));
    }
    Ok((
        verdicts.into_iter().map(Masked::from).collect(),
        reader.warnings.into_iter().map(Into::into).collect(),
    ))
}
