//! Parses and prints YARN's application and container ids, in the same form as Hadoop's classes of the same
//! names. It also takes apart the names of nodes and users.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use nom::bytes::complete::tag;
use nom::character::complete::{u32, u64};
use nom::combinator::{all_consuming, opt};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// How many digits a time in milliseconds has, from 2001 to 2286.
const MILLISECOND_DIGITS: usize = 13;

/// The id of a YARN application: `application_<cluster time>_<number>`. Get one with [`str::parse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApplicationId {
    cluster_time: u64,
    number: u32,
}

/// The id of a container: `container_[e<epoch>_]<cluster time>_<application>_<attempt>_<number>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId {
    pub application: ApplicationId,
    pub attempt: u32,
    // This field comes before `number` so that ids sort by age, since `number` starts again at 1 each time
    // the ResourceManager restarts and begins a new epoch.
    epoch: u32,
    pub number: u64,
}

fn application_digits(input: &[u8]) -> IResult<&[u8], ApplicationId> {
    (u64, preceded(tag("_"), u32))
        .map(|(cluster_time, number)| ApplicationId { cluster_time, number })
        .parse(input)
}

impl ApplicationId {
    #[cfg(feature = "cluster")]
    pub(crate) fn number(self) -> u32 {
        self.number
    }

    /// Whether one ResourceManager gave out both ids, so that their order is that of the submissions.
    pub(crate) fn is_in_sequence_with(self, other: Self) -> bool {
        self.cluster_time == other.cluster_time
    }

    /// Finds the application in the id of an application, an attempt, a MapReduce job or a container.
    pub fn within(id: &str) -> Option<Self> {
        id.match_indices('_')
            .find_map(|(at, _)| application_digits(&id.as_bytes()[at + 1..]).ok())
            .map(|(_, application)| application)
    }

    /// Returns the application if an input's name is an id. If a file or a folder of that name exists, as
    /// after `hdfs dfs -get`, the name means that file and this returns `None`.
    pub fn named_by(name: &Path) -> Option<Self> {
        Self::from_whole_id(name.to_str().filter(|_| name.symlink_metadata().is_err())?)
    }

    /// Returns the application if all of the text is its id, or that of one of its attempts, jobs or containers.
    #[doc(hidden)]
    pub fn from_whole_id(text: &str) -> Option<Self> {
        let is_id =
            ["application_", "appattempt_", "container_", "job_"].iter().any(|kind| text.starts_with(kind));
        let is_whole =
            text.split('_').skip(1).all(|part| part.trim_start_matches('e').parse::<u64>().is_ok());
        text.parse().ok().filter(|_| is_id && is_whole)
    }

    /// When its ResourceManager started, which is before the application did.
    pub(crate) fn cluster_start(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_millisecond(self.cluster_time.try_into().ok()?).ok()
    }

    /// Finds the application of every application, attempt, job or container id in a text.
    pub(crate) fn all_in(text: &[u8]) -> impl Iterator<Item = Self> {
        let starts = memchr::memchr_iter(b'_', text).map(|at| &text[at + 1..]);
        let ids = starts.filter(|rest| rest.get(MILLISECOND_DIGITS) == Some(&b'_'));
        let found = ids.filter_map(|rest| Some(application_digits(rest).ok()?.1));
        found.filter(|id| id.cluster_time.checked_ilog10() == Some(MILLISECOND_DIGITS as u32 - 1))
    }
}

impl FromStr for ApplicationId {
    type Err = &'static str;

    /// Also takes the id of one of its attempts or containers, or of its MapReduce job.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_id = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        Self::within(text).filter(|_| is_id).ok_or("expected an id like application_1700000000000_0007")
    }
}

impl ContainerId {
    pub(crate) fn parse(input: &[u8]) -> IResult<&[u8], Self> {
        let epoch = preceded(tag("container_"), opt(delimited(tag("e"), u32, tag("_"))));
        (epoch, application_digits, preceded(tag("_"), u32), preceded(tag("_"), u64))
            .map(|(epoch, application, attempt, number)| Self {
                application,
                attempt,
                epoch: epoch.unwrap_or(0),
                number,
            })
            .parse(input)
    }

    /// Whether this is the container that YARN normally gives to an attempt's master.
    pub(crate) fn is_first(&self) -> bool {
        self.number == 1
    }
}

impl FromStr for ContainerId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        all_consuming(Self::parse)
            .parse(text.as_bytes())
            .map(|(_, id)| id)
            .map_err(|_| "expected an id like container_1700000000000_0007_01_000002")
    }
}

impl fmt::Display for ApplicationId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "application_{}_{:04}", self.cluster_time, self.number)
    }
}

impl fmt::Display for ContainerId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("container_")?;
        if self.epoch > 0 {
            write!(f, "e{:02}_", self.epoch)?;
        }
        let ApplicationId { cluster_time, number } = self.application;
        write!(f, "{cluster_time}_{number:04}_{:02}_{:06}", self.attempt, self.number)
    }
}

impl Serialize for ApplicationId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ApplicationId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl Serialize for ContainerId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Shortens a container's id to its attempt and its number, which are enough to tell an application's
/// containers apart.
pub(crate) fn short_id(id: &str) -> String {
    format!("…{}", &id[id.rmatch_indices('_').nth(1).map_or(0, |(at, _)| at)..])
}

/// Splits `host_port`, `host_port_timestamp` or `host:port` into the host and the port.
pub(crate) fn host_and_port(node: &str) -> Option<(&str, u16)> {
    let (host, last) = node.rsplit_once(['_', ':'])?;
    match last.parse() {
        Ok(port) => Some((host, port)),
        Err(_) => last.parse::<u64>().ok().and_then(|_| host_and_port(host)),
    }
}

/// Returns when a file of rolling aggregation was uploaded, if its name is `host_port_timestamp`. A TFile
/// that was never closed is still called `host_port.tmp`, and counts as its node's latest upload.
pub(crate) fn upload_time(node: &str) -> Option<u64> {
    if node.strip_suffix(".tmp").is_some_and(|node| host_and_port(node).is_some()) {
        return Some(u64::MAX);
    }
    let (before, time) = node.rsplit_once('_')?;
    let digits = time.split('.').next().filter(|digits| digits.len() == MILLISECOND_DIGITS)?;
    host_and_port(before).and(digits.parse().ok())
}

pub(crate) fn without_port(node: &str) -> &str {
    host_and_port(node).map_or(node, |(host, _)| host)
}

/// Shortens a Kerberos principal such as `etl/gateway@EXAMPLE.COM` to `etl`. Flink logs the principal, while
/// YARN uses the short name.
pub(crate) fn short_user(user: &str) -> &str {
    user.split(['/', '@']).next().unwrap_or(user)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn container_ids_print_as_they_were_read() {
        for id in ["container_1700000000000_0007_01_000002", "container_e07_1700000000000_123456_12_1000002"]
        {
            assert_eq!(id.parse::<ContainerId>().unwrap().to_string(), id);
        }
        assert!("container_tokens".parse::<ContainerId>().is_err());
    }

    #[test]
    fn every_kind_of_id_names_its_application() {
        for id in [
            "application_1700000000000_0007",
            "appattempt_1700000000000_0007_000002",
            "container_e07_1700000000000_0007_01_000002",
        ] {
            let found = ApplicationId::within(id).unwrap();
            assert_eq!(found.to_string(), "application_1700000000000_0007");
        }
    }

    #[test]
    fn a_node_loses_its_upload_time() {
        assert_eq!(host_and_port("rack_1_8041_1798709724216"), Some(("rack_1", 8041)));
        assert_eq!(host_and_port("input-0"), None);
    }
}
