//! `scan` over many applications.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use yarndiag::history::Line;

use crate::Result;
use crate::measure::{Job, seconds};
use crate::table::Goal::AtMost;
use crate::table::row;
use crate::tree::{self, Layout};

const MAX_MIB: f64 = 256.0;

struct History {
    root: PathBuf,
    scan: Job,
    resident: f64,
    /// The mean of its applications.
    kilobytes: usize,
}

impl History {
    /// It fails unless a scan gives each application the outcome of the run that it is a copy of.
    fn new(root: PathBuf, layout: Layout, count: u64) -> Result<Self> {
        let ((outcomes, bytes), out) = (tree::write(&root, layout, count)?, root.with_extension("jsonl"));
        let scan = Job::new(&[env!("CARGO_BIN_EXE_yarndiag"), "scan", "--threads", "2", "--out"]);
        let scan = scan.on(&out).on(&root).without(&out);
        let (resident, _) = scan.resident()?;
        let outcome =
            |line: std::io::Result<String>| Ok(serde_json::from_str::<Line>(&line?)?.verdict.outcome);
        if BufReader::new(File::open(out)?).lines().map(outcome).collect::<Result<Vec<_>>>()? != outcomes {
            return Err("the scan's outcomes are not those of the recordings".into());
        }
        Ok(Self { root, scan, resident, kilobytes: bytes / outcomes.len() / 1000 })
    }
}

pub fn ten_thousand(path: &Path) -> Result<()> {
    for (name, layout) in [("TFiles", Layout::Aggregated), ("`userlogs`", Layout::Userlogs)] {
        let History { root, scan, resident, kilobytes } =
            History::new(path.with_file_name("logs"), layout, 10_000)?;
        // Without `--text` it leaves a TFile at its first zero byte.
        let [own, grep] = seconds([&scan, &Job::grep().on("--text").on("--threads=2").on(&root)])?;
        let work = format!("`scan`, 10,000 applications of {kilobytes} KB in {name}");
        row(&work, own, ("`rg`", grep), AtMost(5.0), (resident, MAX_MIB));
        fs::remove_dir_all(root)?;
    }
    Ok(())
}

pub fn hundred_thousand(path: &Path) -> Result<()> {
    let all = History::new(path.with_file_name("all"), Layout::Aggregated, 100_000)?;
    let tenth = History::new(path.with_file_name("tenth"), Layout::Aggregated, 10_000)?;
    let [own, less] = seconds([&all.scan, &tenth.scan])?;
    let work = format!("`scan`, 100,000 applications of {} KB in TFiles", all.kilobytes);
    row(&work, own, ("10,000", less), AtMost(11.0), (all.resident, MAX_MIB));
    Ok(())
}
