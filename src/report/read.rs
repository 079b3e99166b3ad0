//! Reads a report's input, in which every file is expected to hold stored verdicts.

use std::path::Path;

use super::slim_line::SlimLine;
use crate::source::Member;
use crate::stored::VerdictReader;
use crate::{Error, Input, Result};

/// Hands each verdict to `take`, in order. The returned reader knows what had to be left out.
pub(super) fn each_line(
    inputs: Vec<Input>,
    mut take: impl FnMut(SlimLine) -> Result<()>,
) -> Result<VerdictReader> {
    let mut reader = VerdictReader::default();
    for Member { name, path, opened } in inputs.into_iter().flat_map(Input::open) {
        // Spark writes this marker beside its output. It is empty on HDFS, and holds statistics on S3.
        if !path.ends_with("_SUCCESS") {
            reader.read_file(&name, opened.map_err(Error::at(Path::new(&*name)))?.stream, None, &mut take)?;
        }
    }
    match reader.failure() {
        Some(why) => Err(Error::Refused(format!(
            "{why}\n`report` reads what `yarndiag scan` or `yarndiag --json` wrote"
        ))),
        None => Ok(reader),
    }
}
