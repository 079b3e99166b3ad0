//! What yarndiag must find in something that Hadoop wrote.

use std::path::PathBuf;

use crate::files::{self, Logs, Way};

pub struct Check {
    pub path: PathBuf,
    pub logs: Logs,
    /// A log of which any start will do.
    pub cut: Option<String>,
    pub ignores_empty: bool,
    /// Words that some warning must hold. Without them there must be no warning.
    pub warning: Option<&'static str>,
}

impl Check {
    pub fn exact(path: PathBuf, logs: Logs) -> Self {
        Self { path, logs, cut: None, ignores_empty: false, warning: None }
    }

    pub fn failures(&self) -> Vec<String> {
        let failures = |way| {
            let place = format!("{} ({way:?})", self.path.display());
            self.faults(way).into_iter().map(move |fault| format!("{place}: {fault}"))
        };
        [Way::Path, Way::Pipe].into_iter().flat_map(failures).collect()
    }

    fn faults(&self, way: Way) -> Vec<String> {
        let (mut found, warnings) = match files::split(&self.path, way) {
            Ok(split) => split,
            Err(error) => return vec![error.to_string()],
        };
        let mut expected = self.logs.clone();
        if let Some(name) = &self.cut {
            expected.get_mut(name).unwrap().truncate(found.get(name).map_or(0, Vec::len));
        }
        if self.ignores_empty {
            for logs in [&mut found, &mut expected] {
                logs.retain(|_, bytes| !bytes.is_empty());
            }
        }
        let mut faults = files::differences(&found, &expected);
        let is_warned = |words| warnings.iter().any(|warning| warning.contains(words));
        if !self.warning.map_or(warnings.is_empty(), is_warned) {
            faults.push(format!("expected the warning {:?}, but got {warnings:?}", self.warning));
        }
        faults
    }
}
