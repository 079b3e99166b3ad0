//! A first pass over the input, for what only a diagnosis can tell: roles, hosts, clocks and the time of the cause.

use std::collections::{HashMap, HashSet};

use crate::diagnose::{self, Overview};
use crate::format::{NameKey, Warning};
use crate::parse::{self, ParseOptions};
use crate::privacy::secrets::KnownSecrets;
use crate::{Extras, Input, Library, Result};

pub(super) struct Survey {
    pub overview: Overview,
    pub secrets: KnownSecrets,
    /// For each log that has times, its place among all logs. The older files of a rolled log come first.
    pub ranks: HashMap<NameKey, u32>,
    /// The logs that have text but no times.
    pub timeless: HashSet<NameKey>,
    pub warnings: Vec<String>,
}

impl Survey {
    /// Returns the survey, and the inputs to read on with. With `extras`, it also finds the causes.
    pub fn new(inputs: Vec<Input>, library: &Library, extras: Option<&Extras>) -> Result<(Self, Vec<Input>)> {
        let (first, second) = Input::all_twice(inputs)?;
        let mut digests = parse::digest(first, library, ParseOptions::default())?;
        let overview = diagnose::overview(&digests, library, extras);
        digests.logs.retain(|log| log.bytes > 0);
        let (mut timed, timeless): (Vec<_>, Vec<_>) =
            digests.logs.iter().partition(|log| log.last_time.is_some());
        timed.sort_by_cached_key(|&log| log.order());
        let survey = Self {
            overview,
            ranks: timed.iter().map(|log| log.section.name_key()).zip(0..).collect(),
            timeless: timeless.iter().map(|log| log.section.name_key()).collect(),
            secrets: digests.secrets,
            warnings: Warning::texts(digests.warnings),
        };
        Ok((survey, second))
    }

    /// Like [`Self::new`] without extras, but reads nothing unless `is_needed`.
    pub fn if_needed(
        is_needed: bool,
        inputs: Vec<Input>,
        library: &Library,
    ) -> Result<(Option<Self>, Vec<Input>)> {
        match is_needed {
            true => Self::new(inputs, library, None).map(|(survey, inputs)| (Some(survey), inputs)),
            false => Ok((None, inputs)),
        }
    }
}
