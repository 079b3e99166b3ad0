//! What yarndiag must find in something that Hadoop wrote.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::common::files::Files;
use crate::common::uploads::{self, Way};

pub struct Check {
    pub path: PathBuf,
    pub logs: Files,
    /// A log that may be truncated anywhere.
    pub cut: Option<String>,
    /// Logs that must all be in the text that has no name.
    pub unnamed: Files,
    /// Whether empty logs may be missing, or in another container.
    pub ignores_empty: bool,
    /// Words that some warning must hold. Without them there must be no warning.
    pub warning: Option<&'static str>,
}

impl Check {
    pub fn exact(path: PathBuf, logs: Files) -> Self {
        Self { path, logs, cut: None, unnamed: Files::new(), ignores_empty: false, warning: None }
    }

    pub fn failures(&self) -> Vec<String> {
        let failures = |way| {
            let place = format!("{} ({way:?})", self.path.display());
            self.faults(way).into_iter().map(move |fault| format!("{place}: {fault}"))
        };
        [Way::Path, Way::Pipe].into_iter().flat_map(failures).collect()
    }

    fn faults(&self, way: Way) -> Vec<String> {
        let (mut found, warnings) = uploads::split(&self.path, way);
        let mut expected = self.logs.clone();
        if let Some(name) = &self.cut {
            expected.get_mut(name).unwrap().truncate(found.get(name).map_or(0, Vec::len));
        }
        if self.ignores_empty {
            for logs in [&mut found, &mut expected] {
                logs.retain(|_, bytes| !bytes.is_empty());
            }
        }
        let text = if self.unnamed.is_empty() { None } else { found.remove("no-container/text") };
        let lost = self
            .unnamed
            .iter()
            .filter(|(_, bytes)| !text.as_ref().is_some_and(|text| text.contains_str(bytes)));
        let mut faults = uploads::differences(&found, &expected);
        faults.extend(lost.map(|(name, _)| format!("{name:?} is not in the text without a name")));
        let is_warned = |words| warnings.iter().any(|warning| warning.contains(words));
        if !self.warning.map_or(warnings.is_empty(), is_warned) {
            faults.push(format!("expected the warning {:?}, but got {warnings:?}", self.warning));
        }
        faults
    }
}
