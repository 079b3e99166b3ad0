//! Keeps what a text says about other applications out of one application's verdict.
//!
//! A server's log is about all applications, and a scheduler's can be about several.

use std::collections::BTreeMap;

use super::digest::LogDigest;
use crate::format::{Section, Warning};
use crate::ids::ApplicationId;

/// Which records of a text count.
#[derive(Clone, Copy, Default)]
pub(super) struct Relevance {
    wanted: Option<ApplicationId>,
    is_daemons: bool,
}

/// The applications that a text's records name.
#[derive(Clone, Copy, Default)]
pub(super) struct Named {
    wanted: bool,
    first_other: Option<ApplicationId>,
    several_others: bool,
}

impl Relevance {
    pub fn of(Section { name, origin, .. }: &Section) -> Self {
        let is_daemons = origin.is_daemons && name.is_bare_text();
        Self { wanted: origin.wanted.filter(|_| name.container.is_none()), is_daemons }
    }

    /// Whether only some scattered records count, so that the text's last line means nothing.
    pub fn is_sparse(self) -> bool {
        self.is_daemons && self.wanted.is_some()
    }

    /// Gives whether the record counts, and whom it names.
    pub fn judge(self, record: &[u8]) -> (bool, Named) {
        let mut named = Named::default();
        if self.is_daemons || self.wanted.is_some() {
            for id in ApplicationId::all_in(record) {
                let wanted = Some(id) == self.wanted;
                named.add(Named { wanted, first_other: (!wanted).then_some(id), several_others: false });
            }
        }
        (self.wanted.is_none() || named.wanted || !(self.is_daemons || named.first_other.is_some()), named)
    }
}

impl Named {
    pub fn add(&mut self, later: Self) {
        let differs = self.first_other.zip(later.first_other).is_some_and(|(own, other)| own != other);
        self.wanted |= later.wanted;
        self.several_others |= later.several_others || differs;
        self.first_other = self.first_other.or(later.first_other);
    }

    pub fn is_empty(self) -> bool {
        !self.wanted && self.first_other.is_none()
    }
}

/// Says which application each text is about, and removes those that can't be used. `named` is by
/// the logs' places.
pub(super) fn settle(
    logs: &mut Vec<LogDigest>,
    named: &BTreeMap<usize, Named>,
    met_others: bool,
    warnings: &mut Vec<Warning>,
) {
    let has_others = logs.iter().any(|log| !Relevance::of(&log.section).is_daemons);
    let is_of_another =
        |(&place, named): (&usize, &Named)| !named.wanted && !logs[place].section.origin.is_daemons;
    let met_others = met_others || named.iter().any(is_of_another);
    let mut places = 0..;
    logs.retain_mut(|log| {
        let named = places.next().and_then(|place| named.get(&place)).copied().unwrap_or_default();
        let Relevance { wanted, is_daemons } = Relevance::of(&log.section);
        log.about = wanted.or(named.first_other);
        if wanted.is_some() {
            // Text that names no application joins the only one there is.
            let joins = named.is_empty() && !is_daemons;
            if joins && met_others && !log.seen.is_empty() {
                warnings.push(Warning::passed_over(format!(
                    "{} is left out, since it doesn't say which application it is about",
                    log.section.origin.name
                )));
            }
            return named.wanted || (joins && !met_others);
        }
        if named.several_others {
            warnings.push(Warning::passed_over(format!(
                "{} is a server's log about several applications, and is read only with --app ID",
                log.section.origin.name
            )));
        }
        // A server's own troubles are not an application's. Alone, they are what the user asks about.
        !(named.several_others || (is_daemons && named.is_empty() && has_others))
    });
}
