//! The texts of an application that a report may show: titles, fixes, evidence and locations.

use serde::{Deserialize, Serialize};

use super::message_table::MessageTable;
use super::slim_line::{SlimFinding, SlimFix};
use super::translator::StoredAs;
use crate::message::{Text, message};
use crate::privacy::secrets::{self, KnownSecrets};
use crate::verdict::Evidence;

/// The texts of one application.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct RecordTexts {
    pub locations: Vec<String>,
    /// Why the scan could not read the application.
    pub error: Option<Text>,
    pub findings: Vec<FindingTexts>,
    pub stored_as: StoredAs,
    /// The messages of the sentences above.
    pub messages: MessageTable,
}

/// The texts of one finding.
#[derive(Serialize, Deserialize)]
pub(super) struct FindingTexts {
    pub title: Text,
    pub evidence: Vec<Evidence>,
    /// The first fix.
    pub fix: Option<Text>,
    /// The fix's risk, until [`RecordTexts::assemble`] appends it to the fix.
    pub risk: Option<Text>,
}

impl RecordTexts {
    /// The titles, the fixes, the risks and the error.
    pub fn sentences(&mut self) -> impl Iterator<Item = &mut Text> {
        let in_findings = self
            .findings
            .iter_mut()
            .flat_map(|FindingTexts { title, fix, risk, .. }| [title].into_iter().chain(fix).chain(risk));
        in_findings.chain(&mut self.error)
    }

    /// Gives each sentence its message, and appends each risk to its fix. This is put off until the texts are
    /// loaded, because most of them never are.
    pub fn assemble(&mut self) {
        let messages = std::mem::take(&mut self.messages);
        self.sentences().for_each(|sentence| messages.attach(sentence));
        for finding in &mut self.findings {
            if let Some(risk) = finding.risk.take() {
                finding.fix = finding.fix.take().map(|fix| fix_with_risk(fix, risk));
            }
        }
    }

    /// All the other texts.
    fn strings(&mut self) -> impl Iterator<Item = &mut String> {
        let lines = self.findings.iter_mut().flat_map(|finding| &mut finding.evidence);
        let in_lines = lines.flat_map(|line| line.input.iter_mut().chain([&mut line.text]));
        in_lines.chain(&mut self.locations)
    }

    /// Masks secrets again, because the release that stored the line may have masked fewer.
    pub fn mask_secrets(&mut self) {
        // A secret that is marked in one text may be repeated without its mark in another.
        let mut known = KnownSecrets::default();
        self.strings().for_each(|string| known.learn(string.as_bytes()));
        self.sentences().for_each(|sentence| known.learn(sentence.as_bytes()));
        self.sentences().for_each(|sentence| secrets::mask_sentence(sentence, &[&known]));
        self.strings().for_each(|string| _ = secrets::mask(string, &[&known]));
    }
}

impl FindingTexts {
    /// Moves the texts out of the finding, with at most `evidence_lines` of its evidence.
    pub fn take(finding: &mut SlimFinding, evidence_lines: usize) -> Self {
        let (fix, risk) = finding.fixes.drain(..).next().map(|SlimFix { text, risk }| (text, risk)).unzip();
        let evidence = finding.evidence.drain(..).take(evidence_lines).collect();
        Self { title: std::mem::take(&mut finding.title), evidence, fix, risk: risk.flatten() }
    }
}

fn fix_with_risk(fix: Text, risk: Text) -> Text {
    let can_be_translated = fix.message().is_some() && risk.message().is_some();
    let mut text = message!(report_fix_with_risk, fix = fix, risk = risk);
    if !can_be_translated {
        // Otherwise only the word between them would change its language.
        text.take_message();
    }
    text
}
