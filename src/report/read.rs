//! Reads every file of the inputs as verdicts.

use std::path::Path;

use super::entry::Entry;
use crate::format::verdicts::{Document, Reading};
use crate::source::Member;
use crate::{Error, Input, Result};

impl Document for Entry {
    fn schema_version(&self) -> u32 {
        self.schema_version
    }
}

/// Hands each verdict to `take`, in order.
pub(super) fn all(inputs: Vec<Input>, mut take: impl FnMut(Entry) -> Result<()>) -> Result<Reading> {
    let mut reading = Reading::default();
    for Member { name, path, opened } in inputs.into_iter().flat_map(Input::open) {
        // Spark leaves it empty on HDFS, and fills it with statistics on S3.
        if !path.ends_with("_SUCCESS") {
            reading.file(&name, opened.map_err(Error::at(Path::new(&*name)))?.stream, None, &mut take)?;
        }
    }
    match reading.failure() {
        Some(why) => Err(Error::Refused(format!(
            "{why}\n`report` reads what `yarndiag scan` or `yarndiag --json` wrote"
        ))),
        None => Ok(reading),
    }
}
