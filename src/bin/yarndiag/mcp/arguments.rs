//! The arguments of the tools. Their comments are the descriptions that an assistant reads.

use std::fmt::Display;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use yarndiag::extract::{RecordFilter, Selection, parse_duration};
use yarndiag::{ApplicationId, Error, Result};

use super::reply::Paging;
use crate::selection::parse_role;

/// What every tool takes.
#[derive(Deserialize, JsonSchema)]
pub struct Common {
    /// Application ids such as application_1700000000000_0007, or paths or addresses of logs in any form.
    pub inputs: Vec<String>,
    /// If the inputs hold several applications, the id of the one to read.
    app: Option<String>,
    /// Fetch an id or an address again. Otherwise the copy from an earlier call is used, though the job may run on.
    #[serde(default)]
    pub refresh: bool,
    #[serde(flatten)]
    pub paging: Paging,
}

/// The arguments that choose logs.
#[derive(Deserialize, JsonSchema)]
pub struct Logs {
    /// Only this container. The end of its id will do, such as 01_000003.
    container: Option<String>,
    /// Only logs with this name, such as stderr.
    log_type: Option<String>,
    /// Only this role: master, worker or client.
    role: Option<String>,
    /// Only containers on this host.
    host: Option<String>,
    /// Only the log that a reply tags with "(part N)".
    part: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Explain {
    #[serde(flatten)]
    pub common: Common,
    /// Also give every other finding, the timeline and the containers.
    #[serde(default)]
    pub verbose: bool,
    /// Also say how the cause was chosen, and why the other errors lost.
    #[serde(default)]
    pub why: bool,
    /// The inputs of a good run to compare with.
    #[serde(default)]
    pub baseline: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Profile {
    #[serde(flatten)]
    pub common: Common,
    /// The inputs of a good run to compare with.
    #[serde(default)]
    pub baseline: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Errors {
    #[serde(flatten)]
    pub common: Common,
    #[serde(flatten)]
    pub logs: Logs,
}

#[derive(Deserialize, JsonSchema)]
pub struct Grep {
    #[serde(flatten)]
    pub common: Common,
    /// A regex in ripgrep's syntax.
    pub pattern: String,
    #[serde(default)]
    pub ignore_case: bool,
    /// Take the pattern as plain text.
    #[serde(default)]
    pub fixed: bool,
    /// Give the lines that don't match.
    #[serde(default)]
    pub invert: bool,
    /// How many lines to give before and after each match.
    #[serde(default)]
    pub context: u8,
    /// Give each match's whole record, with its stack trace.
    #[serde(default)]
    pub records: bool,
    /// Give only the number of matching lines in each log. With an empty pattern, this lists the logs.
    #[serde(default)]
    pub count: bool,
    #[serde(flatten)]
    pub logs: Logs,
}

#[derive(Deserialize, JsonSchema)]
pub struct Merge {
    #[serde(flatten)]
    pub common: Common,
    /// The first time, such as 03:12:07 or 2025-12-31T03:12.
    since: Option<String>,
    /// The last time.
    until: Option<String>,
    /// Only from this long before the cause up to it, such as 30s. Set from_end to get the records nearest to it.
    before_cause: Option<String>,
    /// Only from the cause up to this long after it.
    after_cause: Option<String>,
    /// The lowest level: debug, info, warn or error.
    level: Option<String>,
    #[serde(flatten)]
    pub logs: Logs,
}

#[derive(Deserialize, JsonSchema)]
pub struct Lines {
    #[serde(flatten)]
    pub common: Common,
    /// Which lines: 120-160, 120, 120- for line 120 to the end, or -20 for the last 20.
    lines: String,
    #[serde(flatten)]
    logs: Logs,
}

fn parsed_with<T, E: Display>(
    name: &str,
    text: Option<&String>,
    parse: impl Fn(&str) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    text.map(|text| parse(text).map_err(|error| Error::Refused(format!("{name}: {error}")))).transpose()
}

fn parsed<T: FromStr<Err: Display>>(name: &str, text: Option<&String>) -> Result<Option<T>> {
    parsed_with(name, text, str::parse)
}

impl Common {
    pub fn app(&self) -> Result<Option<ApplicationId>> {
        parsed("app", self.app.as_ref())
    }
}

impl Logs {
    pub fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            container: parsed("container", self.container.as_ref())?,
            log_type: self.log_type.clone(),
            role: parsed_with("role", self.role.as_ref(), parse_role)?,
            host: self.host.clone(),
            part: self.part,
            ..Selection::default()
        })
    }
}

impl Merge {
    pub fn filter(&self) -> Result<RecordFilter> {
        Ok(RecordFilter {
            since: parsed("since", self.since.as_ref())?,
            until: parsed("until", self.until.as_ref())?,
            before_cause: parsed_with("before_cause", self.before_cause.as_ref(), parse_duration)?,
            after_cause: parsed_with("after_cause", self.after_cause.as_ref(), parse_duration)?,
            level: parsed("level", self.level.as_ref())?,
        })
    }
}

impl Lines {
    pub fn selection(&self) -> Result<Selection> {
        Ok(Selection { lines: parsed("lines", Some(&self.lines))?, ..self.logs.selection()? })
    }
}
