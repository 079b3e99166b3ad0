//! Decides what is said about a profile, for the terminal and the page alike. Its heading and its findings are those
//! of a verdict's outline, and the rest are tables with bars.

mod tables;
mod text;

pub(super) use self::tables::{Cell, Table};
pub use self::text::profile_text;
use super::outline::{Outline, Row, Topic};
use super::{Options, Verbosity};
use crate::message::{Text, message};
use crate::privacy::Masked;
use crate::verdict::{Profile, Verdict};

pub(super) struct ProfileOutline<'v> {
    pub outline: Outline<'v>,
    pub tables: Vec<Table>,
    pub findings_title: String,
    pub findings: Vec<Row<'v>>,
    /// What the logs don't tell, or that nothing stands out.
    pub remarks: Vec<String>,
}

/// Returns a verdict that has the profile's application, findings and warnings, to make an outline from.
pub(super) fn as_verdict(profile: &Masked<Profile>) -> Masked<Verdict> {
    // A profile has no notes, so it doesn't show the fingerprints that they are attached to.
    let mut slowdowns = profile.findings.clone();
    slowdowns.iter_mut().for_each(|finding| finding.fingerprint.clear());
    Masked::already_masked(Verdict {
        slowdowns,
        containers: profile.containers.clone(),
        partial: profile.partial,
        warnings: profile.warnings.clone(),
        language: profile.language,
        anonymized: profile.anonymized,
        ..Verdict::new(profile.application.clone(), profile.outcome, Text::default())
    })
}

impl<'v> ProfileOutline<'v> {
    /// `verdict` comes from [`as_verdict`].
    pub fn new(profile: &Profile, verdict: &'v Masked<Verdict>, options: &Options) -> Self {
        let mut outline =
            Outline::new(verdict, &Options { verbosity: Verbosity::Findings, ..options.clone() });
        let findings = outline.sections.drain(..).find(|section| section.topic == Topic::Slowdowns);
        let say = |text| profile.language.say(text);
        let is_unremarkable =
            findings.is_none() && (!profile.stages.is_empty() || profile.restarts.is_some());
        let remarks = is_unremarkable.then(|| say(message!(nothing_stands_out))).into_iter();
        Self {
            outline,
            tables: tables::all(profile, options.verbosity),
            findings_title: say(message!(heading_profile_findings)),
            findings: findings.map(|section| section.rows).unwrap_or_default(),
            remarks: remarks.chain(profile.unknown.iter().map(Text::to_string)).collect(),
        }
    }
}
