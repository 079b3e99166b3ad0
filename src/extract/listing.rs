//! `ls`: the containers and their logs.

use super::stray::{stray_text_test, stray_text_warning};
use crate::format::Warning;
use crate::parse::{self, LogDigest, ParseOptions};
use crate::privacy::{Masked, secrets};
use crate::verdict::Container;
use crate::{Input, Library, Result, diagnose};

/// The containers in the inputs, and what could not be read.
pub struct Listing {
    pub containers: Masked<Vec<Container>>,
    pub warnings: Vec<String>,
    pub(super) logs: Vec<LogDigest>,
}

/// Lists the containers and their logs.
pub fn list(inputs: Vec<Input>, library: &Library) -> Result<Listing> {
    let mut digests = parse::digest(inputs, library, ParseOptions::default())?;
    let mut warnings = Warning::texts(std::mem::take(&mut digests.warnings));
    let is_stray = stray_text_test(digests.logs.iter().map(|log| &log.section));
    let stray = digests.logs.extract_if(.., |log| is_stray(&log.section));
    warnings.extend(stray.map(|log| stray_text_warning(&log.section, log.bytes)));
    let mut containers = diagnose::containers(&digests, library);
    let logs = containers.iter_mut().flat_map(|container| &mut container.logs);
    secrets::mask_together(logs.flat_map(|log| &mut log.log_type).chain(&mut warnings).collect());
    Ok(Listing { containers: Masked::already_masked(containers), warnings, logs: digests.logs })
}
