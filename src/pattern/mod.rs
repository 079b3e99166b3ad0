//! What yarndiag knows about the engines, as data.
//!
//! A [`Pattern`] is a regex for one kind of log message, together with what that message means and what to do about it.
//! The built-in patterns are in `patterns/`, and users can add their own. `docs/patterns.md` is the reference for the
//! fields. This module also has the names that patterns and the code share (`fact`), and each engine's profile
//! (`profile` and `packages`).

pub(crate) mod activity;
pub(crate) mod check;
mod deferred;
mod fact;
mod file;
mod fix;
mod flaw;
pub(crate) mod literals;
mod load;
mod names;
mod note;
pub(crate) mod packages;
mod profile;
pub(crate) mod template;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use self::deferred::Deferred;
pub(crate) use self::fact::{Fact, PROCESS_PREFIX, RoleFact};
pub(crate) use self::file::flaw_error;
use self::fix::Stated;
pub(crate) use self::fix::{Fix, Pool};
pub(crate) use self::load::{BUILT_IN_PATTERNS, built_in_patterns, hash_with_built_in, with_user_patterns};
pub(crate) use self::note::Notes;
pub(crate) use self::profile::{EngineProfile, MemoryModel};
pub(crate) use self::texts::template_of_message;
use self::texts::{DetailTranslation, PatternTranslation, Translations};
use crate::text::LazyRegex;
use crate::verdict::{self, Category, Engine, Outcome, Owner};

/// One kind of log message: how to recognize it, and what it means.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub id: String,
    pub role: Role,
    /// It is empty in the role `measured`.
    #[serde(default)]
    pub(crate) regex: LazyRegex,
    /// For each way in which the regex can match: a literal that such a match contains, and whether the match always holds
    /// an error marker. It comes from `literals::required_literals`.
    #[serde(skip)]
    pub(crate) needed: Vec<(Vec<u8>, bool)>,
    /// A searcher for each of those literals. They are kept because building one takes longer than running it.
    #[serde(skip)]
    finders: OnceLock<Vec<Finder<'static>>>,
    /// A regex that must also match somewhere in the event, including its frames.
    pub(crate) context: Option<LazyRegex>,
    /// A regex that must match nowhere in the event.
    pub(crate) unless: Option<LazyRegex>,
    /// The message only announces the fault, which is stated this many lines away.
    pub(crate) stated_at: Option<isize>,
    /// Whether the pattern counts only in an event that holds an error marker, such as `Exception`. This is set for a
    /// whole file.
    #[serde(skip)]
    pub(crate) only_in_errors: bool,
    pub category: Option<Category>,
    owner: Option<Stated<Owner>>,
    retryable: Option<Stated<bool>>,
    /// Whether the pattern covers many different faults. The advice in the message itself, and the advice for its error
    /// code, then come before the pattern's fixes.
    #[serde(default)]
    pub(crate) general: bool,
    /// Whether this hint is only for exceptions that the job's own code threw.
    #[serde(default)]
    pub(crate) own_code: bool,
    /// Whether the fault lies with the machine where it happened, or with the one that `node` captures.
    #[serde(default)]
    pub(crate) of_node: bool,
    #[serde(default)]
    pub(crate) weight: Weight,
    /// The only engine that logs this message.
    pub engine: Option<Engine>,
    /// The role of the only processes that log this message.
    pub(crate) logged_by: Option<verdict::Role>,
    pub(crate) outcome: Option<Outcome>,
    #[serde(default)]
    pub(crate) scope: Scope,
    /// Whether the outcome may still change, as when a failure is caught. Other reports of a failure are preferred.
    #[serde(default)]
    pub(crate) tentative: bool,
    /// Whether the match is an error message without an exception, which counts like an unknown exception.
    #[serde(default)]
    pub(crate) states_fault: bool,
    pub(crate) mark: Option<Mark>,
    pub(crate) points: Option<Pointer>,
    /// The id of another pattern, whose first match in the application holds the real fault.
    pub(crate) echoes: Option<String>,
    /// Whether the fault can be caused by something that an earlier attempt left behind.
    #[serde(default)]
    pub(crate) leftover: bool,
    /// Whether the message shows a deploy mode in which SUCCEEDED from YARN or the master says nothing about the job.
    #[serde(default)]
    pub(crate) status_ignores_job: bool,
    /// Fixed values that a match gives, in addition to those that it captures.
    #[serde(default)]
    pub(crate) facts: BTreeMap<String, String>,
    pub title: Option<String>,
    pub explanation: Option<String>,
    #[serde(default)]
    translations: Deferred<Translations<PatternTranslation>>,
    #[serde(default, rename = "fix")]
    pub(crate) fixes: Deferred<Vec<Fix>>,
    #[serde(default, rename = "detail")]
    pub(crate) details: Vec<Detail>,
    /// A setting is looked for only in logs whose name starts with this, and in text without a name.
    pub(crate) log: Option<String>,
    /// Where a user's pattern is defined. It is `None` for a built-in one.
    #[serde(skip)]
    origin: Option<flaw::Origin>,
    /// Examples that the pattern must match.
    #[serde(default)]
    pub(crate) matches: Deferred<Vec<String>>,
    /// Examples that the pattern must not match.
    #[serde(default)]
    pub(crate) near_misses: Deferred<Vec<String>>,
}

impl Pattern {
    /// Returns who must act, if that is known. A hint has no default, because its category may be a guess.
    pub fn owner(&self) -> Option<Owner> {
        let default = if self.is_outside_the_job() { Owner::Platform } else { Owner::User };
        self.owner.map_or((self.role != Role::Hint).then_some(default), Stated::known)
    }

    /// Returns whether a plain retry is likely to help, if that is known.
    pub fn retryable(&self) -> Option<bool> {
        self.retryable.map_or((self.role != Role::Hint).then(|| self.is_outside_the_job()), Stated::known)
    }

    fn is_outside_the_job(&self) -> bool {
        self.of_node || matches!(self.category, Some(Category::Node | Category::Network | Category::External))
    }

    /// Whether a hint applies to this text.
    pub(crate) fn fits(&self, text: &str) -> bool {
        let is_in = |regex: &LazyRegex| regex.regex().is_match(text.as_bytes());
        // The literals are searched first, because compiling every hint's regex would take longer than the rest of a
        // short diagnosis.
        let finders = self.finders.get_or_init(|| {
            self.needed.iter().map(|(literal, _)| Finder::new(literal).into_owned()).collect()
        });
        let may_match = finders.iter().any(|finder| finder.find(text.as_bytes()).is_some());
        may_match && is_in(&self.regex) && !self.unless.as_ref().is_some_and(is_in)
    }

    /// Whether a detail measures this capture. Two events that differ only in such an amount count as the same.
    pub(crate) fn measures(&self, capture: &str) -> bool {
        self.details.iter().any(|detail| detail.measure.as_deref() == Some(capture))
    }

    /// Whether a match tells a process in this role to stop. It never stops a client, because the
    /// diagnostics that a client prints quote the last lines of other processes, including their signals.
    pub(crate) fn stops(&self, role: Option<verdict::Role>) -> bool {
        let is_addressed =
            role != Some(verdict::Role::Client) && self.logged_by.is_none_or(|by| Some(by) == role);
        self.mark == Some(Mark::Shutdown) && is_addressed
    }
}

/// The part that a message plays in a diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It states a fault.
    Cause,
    /// It follows from a fault that is stated elsewhere.
    Symptom,
    /// It is an exception that only carries another.
    Wrapper,
    /// It looks alarming and is not.
    Harmless,
    /// It reports the status of a job, an application or a process.
    Outcome,
    /// It gives names, numbers or a mark.
    Fact,
    /// It gives a category to an exception that no other pattern knows.
    Hint,
    /// It gives a setting or a version, for the comparison with a good run.
    Setting,
    /// It has no message. It explains what the code finds by measuring, such as one task that is far slower than the
    /// others.
    Measured,
}

impl Role {
    /// Whether a match's values hold for its whole process or application, and not only for its event.
    pub(crate) fn gives_facts(self) -> bool {
        matches!(self, Self::Fact | Self::Outcome)
    }

    /// Whether the parse stage tries patterns in this role when it looks for events.
    pub(crate) fn makes_events(self) -> bool {
        !matches!(self, Self::Hint | Self::Setting | Self::Measured)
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
    /// The application, as its master reports it.
    Application,
    /// The application, as the ResourceManager reports it.
    Yarn,
}

/// What a message means for the life of its process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    /// A task or a worker failed. The job may still recover.
    Failure,
    /// The job starts over.
    Restart,
    /// Work was completed, so the process survived the errors before it.
    Progress,
    /// The process was told to stop, so the errors after this are noise.
    Shutdown,
    /// A thread died of an exception, and its process keeps running.
    #[serde(rename = "thread-death")]
    ThreadDeath,
}

/// Where to look for the fault behind a message.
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

/// A sentence that a pattern's match adds to the findings of other patterns.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Detail {
    /// The findings that get it, by the ids of their patterns or by their categories.
    pub supports: Vec<String>,
    pub engine: Option<Engine>,
    /// The fault and the match must both be in a process with this role.
    pub role: Option<verdict::Role>,
    /// The name of a capture that holds an amount, which is compared from match to match.
    pub measure: Option<String>,
    /// The largest amount must be at least this, in milliseconds for a time.
    #[serde(default)]
    pub least: f64,
    /// The last amount must be at least this many times the first.
    #[serde(default)]
    pub grows: f64,
    /// The pattern must have matched at least this often.
    #[serde(default)]
    pub times: u64,
    pub text: String,
    #[serde(default)]
    translations: Translations<DetailTranslation>,
}
