//! A first pass over the input, for what only a diagnosis can tell: roles, hosts, clocks and the time of the cause.

use foldhash::{HashMap, HashSet};
use jiff::SignedDuration;

use crate::diagnose::{self, Overview, Question};
use crate::format::{NameKey, Section, Warning};
use crate::parse::{self, ParseOptions, Relevance};
use crate::privacy::secrets::KnownSecrets;
use crate::{Input, Library, Result};

/// What YARN itself writes for every container. It never has times, and nobody expects it among the records.
const LAUNCH_LOGS: [&str; 3] = ["directory.info", "launch_container.sh", "prelaunch.out"];

pub(super) struct Survey {
    pub overview: Overview,
    pub secrets: KnownSecrets,
    /// For each log that has times, its place among all logs. The older files of a rolled log come first.
    ranks: HashMap<NameKey, u32>,
    /// The logs that have text but no times, apart from the [`LAUNCH_LOGS`].
    pub timeless: HashSet<NameKey>,
    pub warnings: Vec<String>,
}

impl Survey {
    /// Returns the survey, and the inputs to read on with.
    pub fn new(inputs: Vec<Input>, library: &Library, question: Question) -> Result<(Self, Vec<Input>)> {
        let (first, second) = Input::all_twice(inputs)?;
        let mut digests = parse::digest(first, library, ParseOptions::default())?;
        let mut overview = diagnose::overview(&digests, library, question)?;
        digests.secrets.join(std::mem::take(&mut overview.secrets));
        let is_launch_log = |name: &str| LAUNCH_LOGS.contains(&name);
        digests
            .logs
            .retain(|log| log.bytes > 0 && !log.section.name.log_type.as_deref().is_some_and(is_launch_log));
        let (mut timed, timeless): (Vec<_>, Vec<_>) =
            digests.logs.iter().partition(|log| log.last_time.is_some());
        timed.sort_by_cached_key(|&log| log.order());
        let survey = Self {
            warnings: [Warning::texts(digests.warnings), std::mem::take(&mut overview.warnings)].concat(),
            overview,
            ranks: timed.iter().map(|log| log.section.name_key()).zip(0..).collect(),
            timeless: timeless.iter().map(|log| log.section.name_key()).collect(),
            secrets: digests.secrets,
        };
        Ok((survey, second))
    }

    /// Returns a log's place among all logs, and the time to add to its timestamps to get the master's time. Returns
    /// `None` if the log has no times, or is about other applications.
    pub fn rank_and_lag(&self, section: &Section) -> Option<(u32, SignedDuration)> {
        // Of a daemon's log, a digest has only the events of the wanted application, and no times.
        if Relevance::for_section(section).is_sparse() {
            return Some((u32::MAX, SignedDuration::ZERO));
        }
        Some((*self.ranks.get(&section.name_key())?, self.overview.processes.get(&section.owner())?.lag))
    }

    /// Like [`Self::new`], but reads nothing unless `is_needed` or there is a question.
    pub fn if_needed(
        is_needed: bool,
        inputs: Vec<Input>,
        library: &Library,
        question: Question,
    ) -> Result<(Option<Self>, Vec<Input>)> {
        match is_needed || !matches!(question, Question::Nothing) {
            true => Self::new(inputs, library, question).map(|(survey, inputs)| (Some(survey), inputs)),
            false => Ok((None, inputs)),
        }
    }
}
