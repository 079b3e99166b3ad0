//! A labelled case, as `testdata/README.md` describes it, and what counts as a right verdict on it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use regex::RegexBuilder;
use serde::Deserialize;
use yarndiag::Verdict;
use yarndiag::verdict::{Category, Engine, Outcome};

pub const DUMP: &str = "yarn-logs.txt";
const INPUTS: [&str; 4] = [DUMP, "client.log", "status.txt", "paste.txt"];

#[derive(Clone)]
pub struct Case {
    pub folder: PathBuf,
    pub label: Label,
    /// The name and the contents of each input file.
    pub inputs: Vec<(&'static str, Vec<u8>)>,
}

#[derive(Clone, Deserialize)]
pub struct Label {
    pub engine: Engine,
    pub outcome: Outcome,
    pub category: Expected,
    pub also_accept: Vec<Category>,
    pub cause_contains: Vec<String>,
    pub cause_in: Option<Vec<String>>,
    #[serde(default)]
    pub dump_hides_outcome: bool,
    #[serde(default)]
    pub inputs_hide_outcome: bool,
    pub proves: Option<Proof>,
    pub advice: Option<String>,
    pub not_advice: Option<String>,
    pub retryable: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    Undetermined,
    #[serde(untagged)]
    Cause(Category),
    #[serde(untagged)]
    Healthy,
}

/// The fix that a mended run applied, as it was printed for `case`.
#[derive(Clone, Deserialize)]
pub struct Proof {
    pub case: String,
    pub settings: BTreeMap<String, String>,
    pub words: Vec<String>,
}

impl Case {
    /// Reads the cases in and under a folder of `testdata/`. Most tests share those of `cached` instead.
    pub fn all(under: &str) -> Vec<Self> {
        Self::folders(under).iter().map(|folder| Self::open(folder)).collect()
    }

    pub(super) fn folders(under: &str) -> Vec<PathBuf> {
        let root = super::testdata(under);
        let files = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
        let labels = files.filter(|file| file.file_name() == "label.json");
        let folders: Vec<_> = labels.map(|label| label.path().parent().unwrap().to_owned()).collect();
        assert!(!folders.is_empty());
        folders
    }

    pub(super) fn open(folder: &Path) -> Self {
        let read = |name: &'static str| {
            let Ok(packed) = File::open(folder.join(format!("{name}.xz"))) else {
                return Some((name, std::fs::read(folder.join(name)).ok()?));
            };
            let mut bytes = Vec::new();
            lzma_rust2::XzReader::new(std::io::BufReader::new(packed), false)
                .read_to_end(&mut bytes)
                .unwrap();
            Some((name, bytes))
        };
        Self {
            folder: folder.to_owned(),
            label: serde_json::from_slice(&std::fs::read(folder.join("label.json")).unwrap()).unwrap(),
            inputs: INPUTS.into_iter().filter_map(read).collect(),
        }
    }

    pub fn name(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap()
    }

    /// The case with the output of `yarn logs` as its only input. If the cause is in another input, the label
    /// expects no cause.
    pub fn dump_alone(&self) -> Option<Self> {
        let mut case = self.clone();
        case.inputs.retain(|(name, _)| *name == DUMP);
        let label = &mut case.label;
        let is_elsewhere =
            label.cause_in.as_ref().is_some_and(|inputs| !inputs.iter().any(|name| name == DUMP));
        if is_elsewhere && matches!(label.category, Expected::Cause(_)) {
            (label.category, label.cause_contains) = (Expected::Undetermined, Vec::new());
        }
        (!case.inputs.is_empty()).then_some(case)
    }

    pub fn verdict(&self) -> Verdict {
        super::explain(&self.inputs.iter().map(|(_, bytes)| bytes.as_slice()).collect::<Vec<_>>())
    }

    pub fn verdict_with_passages(&self) -> Verdict {
        super::with_passages(&self.inputs.iter().map(|(_, bytes)| bytes.as_slice()).collect::<Vec<_>>())
    }
}

impl Label {
    pub fn is_stated_by(&self, line: &str) -> bool {
        self.cause_contains.iter().any(|text| line.contains(text))
    }

    /// Describes each way in which the verdict's advice differs from what the label expects.
    pub fn faults_in_advice(&self, verdict: &Verdict) -> Vec<String> {
        let cause = verdict.root_cause.as_ref();
        let fixes =
            cause.iter().flat_map(|cause| &cause.fixes).map(|fix| format!("{} {:?}", fix.text, fix.settings));
        let mut steps: Vec<_> = fixes.collect();
        if steps.is_empty() {
            steps.extend(verdict.next_steps.iter().map(|step| format!("{} {:?}", step.text, step.command)));
        }
        let is_in = |regex: &str, most: usize| {
            let regex = RegexBuilder::new(regex).case_insensitive(true).build().unwrap();
            steps.iter().take(most).any(|step| regex.is_match(step))
        };
        let lacks =
            self.advice.iter().filter(|regex| !is_in(regex, 2)).map(|regex| format!("lacks /{regex}/"));
        let harms = self
            .not_advice
            .iter()
            .filter(|regex| is_in(regex, usize::MAX))
            .map(|regex| format!("advises /{regex}/"));
        let retry = cause
            .and_then(|cause| cause.retryable)
            .zip(self.retryable)
            .filter(|(said, wanted)| said != wanted);
        lacks.chain(harms).chain(retry.map(|(said, _)| format!("retryable is {said}"))).collect()
    }

    pub fn accepts(&self, verdict: &Verdict) -> bool {
        match (self.category, &verdict.root_cause) {
            (Expected::Healthy, None) => verdict.outcome != Outcome::Failed,
            (Expected::Undetermined, None) => !verdict.next_steps.is_empty(),
            (Expected::Cause(category), Some(cause)) => {
                (cause.category == category || self.also_accept.contains(&cause.category))
                    && cause.evidence.iter().take(2).any(|line| self.is_stated_by(&line.text))
            }
            _ => false,
        }
    }
}
