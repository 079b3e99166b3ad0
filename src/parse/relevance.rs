//! Keeps what a text says about other applications out of one application's verdict.
//!
//! This concerns only texts outside any container. The log of a daemon, such as a ResourceManager or a
//! NodeManager, is about all applications, and the log of a workflow scheduler can be about several.

use std::collections::BTreeMap;

use super::digest::LogDigest;
use crate::format::{Section, Warning};
use crate::ids::ApplicationId;
use crate::message::{Argument, message};

/// Decides which records of a text are relevant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relevance {
    /// The application that was asked for. It is `None` for a container's log, in which every record is
    /// relevant.
    wanted: Option<ApplicationId>,
    is_daemon_log: bool,
}

/// The applications that a text's records mention.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    /// Whether the application that was asked for is among them.
    wanted: bool,
    first_other: Option<ApplicationId>,
    several_others: bool,
}

impl Relevance {
    pub fn for_section(Section { name, origin, .. }: &Section) -> Self {
        let is_daemon_log = origin.is_daemon_log && name.is_bare_text();
        Self { wanted: origin.wanted.filter(|_| name.container.is_none()), is_daemon_log }
    }

    /// Whether only scattered records are relevant, so that the text's last line says nothing about the
    /// application.
    pub fn is_sparse(self) -> bool {
        self.is_daemon_log && self.wanted.is_some()
    }

    /// Whether some records may not be relevant.
    pub fn is_selective(self) -> bool {
        self.wanted.is_some()
    }

    pub fn admits(self, record: &[u8]) -> bool {
        !self.is_selective() || self.check(record).0
    }

    /// Returns whether the record is relevant, and which applications it mentions.
    pub(super) fn check(self, record: &[u8]) -> (bool, Mentions) {
        let mut mentions = Mentions::default();
        if self.is_daemon_log || self.wanted.is_some() {
            for id in ApplicationId::all_in(record) {
                let wanted = Some(id) == self.wanted;
                mentions.add(Mentions {
                    wanted,
                    first_other: (!wanted).then_some(id),
                    several_others: false,
                });
            }
        }
        let may_be_about_others = self.is_daemon_log || mentions.first_other.is_some();
        (self.wanted.is_none() || mentions.wanted || !may_be_about_others, mentions)
    }
}

impl Mentions {
    pub fn add(&mut self, later: Self) {
        let differs = self.first_other.zip(later.first_other).is_some_and(|(first, second)| first != second);
        self.wanted |= later.wanted;
        self.several_others |= later.several_others || differs;
        self.first_other = self.first_other.or(later.first_other);
    }

    pub fn is_empty(self) -> bool {
        !self.wanted && self.first_other.is_none()
    }
}

/// Sets the application that each text is about, and removes the texts that can't be used. The keys of
/// `mentions` are indexes into `logs`.
pub(super) fn assign_applications(
    logs: &mut Vec<LogDigest>,
    mentions: &BTreeMap<usize, Mentions>,
    skipped_other_applications: bool,
    warnings: &mut Vec<Warning>,
) {
    let has_other_logs = logs.iter().any(|log| !Relevance::for_section(&log.section).is_daemon_log);
    let is_about_another = |(&index, mentions): (&usize, &Mentions)| {
        !mentions.wanted && !logs[index].section.origin.is_daemon_log
    };
    let skipped_other_applications = skipped_other_applications || mentions.iter().any(is_about_another);
    let mut indexes = 0..;
    logs.retain_mut(|log| {
        let mentions = indexes.next().and_then(|index| mentions.get(&index)).copied().unwrap_or_default();
        let Relevance { wanted, is_daemon_log } = Relevance::for_section(&log.section);
        log.about = wanted.or(mentions.first_other);
        if wanted.is_some() {
            // A text that mentions no application is taken to be about the wanted one, unless the input has
            // others.
            let is_unattributed = mentions.is_empty() && !is_daemon_log;
            if is_unattributed && skipped_other_applications && !log.groups.is_empty() {
                warnings.push(Warning::passed_over(message!(
                    warning_no_application_named,
                    input = Argument::Input(log.section.origin.name.to_string())
                )));
            }
            return mentions.wanted || (is_unattributed && !skipped_other_applications);
        }
        if mentions.several_others {
            warnings.push(Warning::passed_over(message!(
                warning_server_log_needs_app,
                input = Argument::Input(log.section.origin.name.to_string())
            )));
        }
        // A daemon's own errors are not an application's. But if the input has nothing else, they are what
        // the user is asking about.
        !(mentions.several_others || (is_daemon_log && mentions.is_empty() && has_other_logs))
    });
}
