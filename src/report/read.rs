//! Reads a report's input, in which every file is expected to hold stored verdicts.

use super::slim_line::SlimLine;
use crate::stored::VerdictReader;
use crate::{Error, Input, Result};

/// Hands each verdict to `take`, in order. The returned reader knows what had to be left out.
pub(super) fn each_line(
    inputs: Vec<Input>,
    mut take: impl FnMut(SlimLine) -> Result<()>,
) -> Result<VerdictReader> {
    let mut reader = VerdictReader::default();
    reader.read_inputs(inputs, &|_| false, &mut take)?;
    match reader.failure() {
        Some(why) => Err(Error::Refused(format!(
            "{why}\n`report` reads what `yarndiag scan` or `yarndiag --json` wrote"
        ))),
        None => Ok(reader),
    }
}
