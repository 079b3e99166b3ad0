//! One conformance case: what Hadoop is asked to write for an application, and what yarndiag must read from
//! that.

use std::path::{Path, PathBuf};

use super::check::Check;
use super::generate::Generator;
use super::hadoop::{Format, Hadoop, host};
use super::history::{History, Upload};
use crate::common::files::Files;
use crate::common::uploads::joined;

/// A format, a codec and a history.
pub type Form = (Format, &'static str, History);

pub struct Case<'a> {
    hadoop: &'a mut Hadoop,
    folder: PathBuf,
    format: Format,
    history: History,
    nodes: [Vec<Upload>; 2],
}

impl<'a> Case<'a> {
    /// Has Hadoop aggregate new logs under `folder`.
    pub fn new(hadoop: &'a mut Hadoop, folder: &Path, form: Form, mut generator: Generator) -> Self {
        let (format, codec, history) = form;
        let folder = folder.join(format!("{format:?}-{codec}-{history:?}"));
        let nodes = history.nodes(&mut generator);
        hadoop.configure(&folder.join("aggregated"), format, codec, history);
        for (node, uploads) in nodes.iter().enumerate() {
            hadoop.aggregate(&host(node), history.is_rolling(), uploads, &folder.join(host(node)));
        }
        Self { hadoop, folder, format, history, nodes }
    }

    fn uploads(&self, finished: bool) -> impl Iterator<Item = Files> {
        let uploads = self.nodes.iter().flatten().filter(move |upload| upload.finished == finished);
        uploads.map(|upload| upload.logs.clone())
    }

    /// The files that the NodeManagers left.
    pub fn stored(&self) -> Check {
        let check = Check::exact(self.folder.join("aggregated"), joined(self.uploads(true)));
        match (self.format, self.history) {
            // Hadoop's reader skips a TFile that was not closed, but yarndiag can read it from the front.
            (Format::TFile, History::Died) => {
                let logs = joined(self.uploads(true).chain(self.uploads(false)));
                Check { cut: logs.keys().last().cloned(), logs, warning: Some("never closed"), ..check }
            }
            (Format::IFile, History::Died) => Check { warning: Some("unfinished"), ..check },
            // With no index at all, the logs come as one text. The last may be cut.
            (Format::IFile, History::DiedAtOnce) => {
                let mut unnamed = joined(self.uploads(false));
                unnamed.pop_last();
                Check { unnamed, warning: Some("unfinished"), ..check }
            }
            _ => check,
        }
    }

    /// What `yarn logs` prints with these options. `shown` returns the part of an uploaded log that it
    /// prints.
    fn printed(&mut self, options: &[&str], shown: impl Fn(&str, &[u8]) -> Option<Vec<u8>>) -> Check {
        let path = self.folder.join(format!("yarn-logs{}.txt", options.concat()));
        self.hadoop.yarn_logs(options, &path);
        let take = |(name, bytes): (String, Vec<u8>)| shown(&name, &bytes).map(|bytes| (name, bytes));
        self.dump(path, joined(self.uploads(true).map(|logs| logs.into_iter().filter_map(take).collect())))
    }

    fn dump(&self, path: PathBuf, logs: Files) -> Check {
        // In these releases `LogToolUtils` prints no header for an empty log, so its container is not told.
        let ignores_empty = self.hadoop.is_at_least(2, 9) && !self.hadoop.is_at_least(3, 3);
        Check { ignores_empty, ..Check::exact(path, logs) }
    }

    fn chosen(&mut self, options: &[&str], is_chosen: impl Fn(&str) -> bool) -> Check {
        self.printed(options, |name, bytes| is_chosen(name).then(|| bytes.into()))
    }

    pub fn all_logs(&mut self) -> Check {
        self.chosen(&[], |_| true)
    }

    /// A check for each option of `yarn logs` that chooses logs or says where they go.
    pub fn options(&mut self) -> Vec<Check> {
        let mut checks = vec![self.one_container()];
        if self.hadoop.is_at_least(2, 9) {
            let is_chosen = |name: &str| name.ends_with("/stderr") || name.ends_with("/журнал");
            checks.push(self.chosen(&["-log_files", "stderr", "журнал"], is_chosen));
            // `LogAggregationIndexedFileController` overwrites a container's file with each upload.
            if self.format == Format::TFile || !self.history.is_rolling() {
                checks.push(self.in_folder());
            }
        }
        checks
    }

    fn one_container(&mut self) -> Check {
        let first = self.nodes[1][0].logs.keys().next().unwrap();
        let container = first.split_once('/').unwrap().0.to_owned();
        let options = ["-containerId", &container, "-nodeAddress", &format!("{}:8041", host(1))];
        let mut check = self.chosen(&options, |name| name.starts_with(&container));
        if !self.hadoop.is_at_least(2, 9) {
            // `LogCLIHelpers.dumpAContainerLogs` does not name the container.
            let unnamed = |(name, bytes): (String, _)| (name.replace(&container, "no-container"), bytes);
            check.logs = check.logs.into_iter().map(unnamed).collect();
        }
        check
    }

    /// The first `size` bytes of each log, or the last if it is negative.
    pub fn sized(&mut self, size: isize) -> Check {
        let check = self.printed(&["-size", &size.to_string()], |_, bytes| {
            let kept = bytes.len().min(size.unsigned_abs());
            Some(if size < 0 { &bytes[bytes.len() - kept..] } else { &bytes[..kept] }.into())
        });
        let is_cut = self.uploads(true).flatten().any(|(_, bytes)| bytes.len() > size.unsigned_abs());
        Check { warning: is_cut.then_some(" bytes of "), ..check }
    }

    fn in_folder(&mut self) -> Check {
        let path = self.folder.join("out");
        self.hadoop.yarn_logs(&["-out", path.to_str().unwrap()], &self.folder.join("yarn-logs-out.txt"));
        self.dump(path, joined(self.uploads(true)))
    }
}
