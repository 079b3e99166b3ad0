//! Times the `scan` command over many applications.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use yarndiag::history::ScanLine;

use crate::Result;
use crate::measure::{TimedCommand, median_seconds};
use crate::table::Goal::AtMost;
use crate::table::print_row;
use crate::tree::{self, Layout};

/// The goal for the peak memory of a scan.
const MAX_MIB: f64 = 256.0;

/// A tree of applications on the disk, with the command that scans it.
struct ScanInput {
    root: PathBuf,
    scan: TimedCommand,
    peak_mib: f64,
    /// The mean size of an application's logs.
    kilobytes: usize,
}

impl ScanInput {
    /// Writes `count` applications below `root` and scans them once. It fails unless each gets the outcome of
    /// the recorded run that it is a copy of.
    fn new(root: PathBuf, layout: Layout, count: u64) -> Result<Self> {
        let ((outcomes, bytes), out) = (tree::write(&root, layout, count)?, root.with_extension("jsonl"));
        let scan = TimedCommand::new(&[env!("CARGO_BIN_EXE_yarndiag"), "scan", "--threads", "2", "--out"]);
        let scan = scan.arg(&out).arg(&root).removing_first(&out);
        let (peak_mib, _) = scan.peak_memory()?;
        let outcome =
            |line: std::io::Result<String>| Ok(serde_json::from_str::<ScanLine>(&line?)?.verdict.outcome);
        if BufReader::new(File::open(out)?).lines().map(outcome).collect::<Result<Vec<_>>>()? != outcomes {
            return Err("the scan's outcomes are not those of the recordings".into());
        }
        Ok(Self { root, scan, peak_mib, kilobytes: bytes / outcomes.len() / 1000 })
    }
}

pub fn ten_thousand(path: &Path) -> Result<()> {
    for (name, layout) in [("TFiles", Layout::Aggregated), ("`userlogs`", Layout::Userlogs)] {
        let ScanInput { root, scan, peak_mib, kilobytes } =
            ScanInput::new(path.with_file_name("logs"), layout, 10_000)?;
        // Without `--text`, `rg` stops reading a TFile at its first zero byte.
        let [ours, grep] =
            median_seconds([&scan, &TimedCommand::ripgrep().arg("--text").arg("--threads=2").arg(&root)])?;
        let label = format!("`scan`, 10,000 applications of {kilobytes} KB in {name}");
        print_row(&label, ours, ("`rg`", grep), AtMost(5.0), (peak_mib, MAX_MIB));
        fs::remove_dir_all(root)?;
    }
    Ok(())
}

pub fn hundred_thousand(path: &Path) -> Result<()> {
    let all = ScanInput::new(path.with_file_name("all"), Layout::Aggregated, 100_000)?;
    let tenth = ScanInput::new(path.with_file_name("tenth"), Layout::Aggregated, 10_000)?;
    let [ours, tenth_time] = median_seconds([&all.scan, &tenth.scan])?;
    let label = format!("`scan`, 100,000 applications of {} KB in TFiles", all.kilobytes);
    print_row(&label, ours, ("10,000", tenth_time), AtMost(11.0), (all.peak_mib, MAX_MIB));
    Ok(())
}
