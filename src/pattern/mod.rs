//! Patterns: what is known about the engines' messages, as data. `docs/patterns.md` is the
//! reference for the fields.

pub(crate) mod check;
mod deferred;
mod fact;
mod file;
mod fix;
pub(crate) mod literals;
mod load;
pub(crate) mod packages;
mod profile;
pub(crate) mod template;
mod texts;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use self::deferred::Deferred;
pub(crate) use self::fact::{Fact, PROCESS_PREFIX, RoleFact};
pub(crate) use self::file::wrong;
use self::fix::Stated;
pub(crate) use self::fix::{Fix, Pool};
pub(crate) use self::load::{built_in_patterns, hash_with_built_in, with_own_patterns};
pub(crate) use self::profile::{EngineProfile, MemoryModel};
pub(crate) use self::texts::template_of_message;
use self::texts::{DetailTranslation, PatternTranslation, Translations};
use crate::text::LazyRegex;
use crate::verdict::{self, Category, Engine, Outcome, Owner};

/// One kind of message.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub id: String,
    pub role: Role,
    pub(crate) regex: LazyRegex,
    /// What `literals::needed` gives for the regex.
    #[serde(skip)]
    pub(crate) needed: Vec<(Vec<u8>, bool)>,
    /// A search for each of those literals. Setting one up takes longer than running it on a message.
    #[serde(skip)]
    finders: OnceLock<Vec<Finder<'static>>>,
    /// Must also match somewhere in the event, its frames included.
    pub(crate) context: Option<LazyRegex>,
    /// Must match nowhere in the event.
    pub(crate) unless: Option<LazyRegex>,
    /// The message only announces the fault, which the line this far from it states.
    pub(crate) stated_at: Option<isize>,
    /// It counts only in an event that holds a sign of trouble. Its file says so.
    #[serde(skip)]
    pub(crate) only_in_errors: bool,
    pub category: Option<Category>,
    owner: Option<Stated<Owner>>,
    retryable: Option<Stated<bool>>,
    /// It covers many faults, so what the message and its code advise comes before its own fixes.
    #[serde(default)]
    pub(crate) general: bool,
    /// A hint that is only for exceptions that the job's own code threw.
    #[serde(default)]
    pub(crate) own_code: bool,
    /// It is a fault of the machine where it happened, or of the one that `node` captures.
    #[serde(default)]
    pub(crate) of_node: bool,
    #[serde(default)]
    pub(crate) weight: Weight,
    /// Only this engine logs it.
    pub engine: Option<Engine>,
    /// Only a process in this role logs it.
    pub(crate) logged_by: Option<verdict::Role>,
    pub(crate) outcome: Option<Outcome>,
    #[serde(default)]
    pub(crate) scope: Scope,
    /// Things may yet turn out otherwise: a failure may be caught. Any other last word is heard first.
    #[serde(default)]
    pub(crate) tentative: bool,
    /// The match states a fault in free words, where an exception's class is missing.
    #[serde(default)]
    pub(crate) states_fault: bool,
    pub(crate) mark: Option<Mark>,
    pub(crate) points: Option<Pointer>,
    /// The fault is the first in the application to match the pattern with this id.
    pub(crate) echoes: Option<String>,
    /// An earlier attempt can leave this fault behind for a later one.
    #[serde(default)]
    pub(crate) leftover: bool,
    /// In this mode YARN's and the master's SUCCEEDED say nothing about the job.
    #[serde(default)]
    pub(crate) status_ignores_job: bool,
    /// Values that a match implies, beside those that it captures.
    #[serde(default)]
    pub(crate) facts: BTreeMap<String, String>,
    pub title: Option<String>,
    pub explanation: Option<String>,
    #[serde(default)]
    translations: Translations<PatternTranslation>,
    #[serde(default, rename = "fix")]
    pub(crate) fixes: Deferred<Fix>,
    #[serde(default, rename = "detail")]
    pub(crate) details: Vec<Detail>,
    /// A setting is looked for only in logs whose name starts with this, and in text without a name.
    pub(crate) log: Option<String>,
    /// The file and line that it stands at, for a user's own.
    #[serde(skip)]
    origin: Option<file::Origin>,
    pub(crate) matches: Deferred<String>,
    pub(crate) near_misses: Deferred<String>,
}

impl Pattern {
    /// Who must act, if that is known. A hint's category is no ground for a default.
    pub fn owner(&self) -> Option<Owner> {
        let default = if self.is_outside_the_job() { Owner::Platform } else { Owner::User };
        self.owner.map_or((self.role != Role::Hint).then_some(default), Stated::known)
    }

    /// Whether a plain rerun is likely to help, if that is known.
    pub fn retryable(&self) -> Option<bool> {
        self.retryable.map_or((self.role != Role::Hint).then(|| self.is_outside_the_job()), Stated::known)
    }

    fn is_outside_the_job(&self) -> bool {
        self.of_node || matches!(self.category, Some(Category::Node | Category::Network | Category::External))
    }

    /// Whether a hint applies to this text.
    pub(crate) fn fits(&self, text: &str) -> bool {
        let is_in = |expression: &LazyRegex| expression.regex().is_match(text.as_bytes());
        // Compiling all hints would take longer than the rest of a short diagnosis.
        let finders = self.finders.get_or_init(|| {
            self.needed.iter().map(|(literal, _)| Finder::new(literal).into_owned()).collect()
        });
        let may_match = finders.iter().any(|finder| finder.find(text.as_bytes()).is_some());
        may_match && is_in(&self.regex) && !self.unless.as_ref().is_some_and(is_in)
    }

    /// Whether a capture is an amount, which does not make one event differ from another.
    pub(crate) fn measures(&self, capture: &str) -> bool {
        self.details.iter().any(|detail| detail.measure.as_deref() == Some(capture))
    }

    /// Whether a match tells a process in this role to stop. YARN's diagnostics quote the last
    /// lines of other processes, and their signals with them.
    pub(crate) fn stops(&self, role: Option<verdict::Role>) -> bool {
        let is_own = role != Some(verdict::Role::Client) && self.logged_by.is_none_or(|by| Some(by) == role);
        self.mark == Some(Mark::Shutdown) && is_own
    }
}

/// What a message is to a diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// States a fault.
    Cause,
    /// Follows from a fault that is stated elsewhere.
    Symptom,
    /// An exception that only carries another.
    Wrapper,
    /// Looks alarming and is not.
    Harmless,
    /// Says how a job, an application or a process stands.
    Outcome,
    /// Gives names, numbers or a mark.
    Fact,
    /// Gives a category to an exception that no other pattern knows.
    Hint,
    /// Gives a setting or a version, for the comparison with a good run.
    Setting,
}

impl Role {
    /// Whether the scan for events looks for it.
    pub(crate) fn makes_events(self) -> bool {
        !matches!(self, Self::Hint | Self::Setting)
    }
}

/// How much a match counts against others in the same event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Weight {
    Low,
    #[default]
    Normal,
    High,
}

/// What an outcome is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    /// One of the master's jobs.
    Job,
    /// The process that logs it.
    #[default]
    Process,
    /// The application, in its master's words.
    Application,
    /// The application, in the ResourceManager's words.
    Yarn,
}

/// A message's place in the story of a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    /// A task or a worker failed; the job may yet recover.
    Failure,
    /// The job starts over.
    Restart,
    /// Work was completed, so what came before was survived.
    Progress,
    /// The process was told to stop; errors after this are noise.
    Shutdown,
    /// A thread died of an exception, and its process lives on.
    #[serde(rename = "thread-death")]
    ThreadDeath,
}

/// Where to look for what lies behind a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pointer {
    /// In the worker that it names, or else in any that was lost.
    Workers,
    /// In the failures that the same process logged just before.
    Failures,
    /// In what the process wrote to standard error and standard output.
    Output,
}

/// What a match adds to the findings of other patterns.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Detail {
    /// Ids of patterns, and categories.
    pub supports: Vec<String>,
    pub engine: Option<Engine>,
    /// The fault and the match are both a process's in this role.
    pub role: Option<verdict::Role>,
    /// A capture whose amount is followed from match to match.
    pub measure: Option<String>,
    /// The largest amount is at least this, in milliseconds for a time.
    #[serde(default)]
    pub least: f64,
    /// The last amount is at least this many times the first.
    #[serde(default)]
    pub grows: f64,
    /// It matched at least this often.
    #[serde(default)]
    pub times: u64,
    pub text: String,
    #[serde(default)]
    translations: Translations<DetailTranslation>,
}
