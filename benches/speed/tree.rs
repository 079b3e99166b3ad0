//! Writes the log folder of a cluster, as the input of a scan. Its applications are copies of the runs in
//! `testdata/recorded`, with new ids and dates.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::date;
use regex::bytes::Regex;
use yarndiag::verdict::Outcome;

use crate::Result;
use crate::common::{self, Log, testdata};
use crate::lines::Random;
use crate::measure::TimedCommand;
use crate::recorded::RecordedRun;

/// One application in this many does not succeed.
const FAILING_ONE_IN: u64 = 5;
const APPLICATIONS_PER_DAY: u64 = 100;
/// The ResourceManager restarts after this many applications, so that the sequence number in an id keeps its
/// four digits.
const APPLICATIONS_PER_RESTART: u64 = 9999;
const USERS: u64 = 20;
/// Matches what differs from run to run: the application's id, the date in two layouts, and Flink's random
/// ids.
const VARYING: &str = r"(?m-u)\d{13}_\d{4}|^\d{4}-\d\d-\d\d|^\d\d/\d\d/\d\d|\b[0-9a-f]{32}";

#[derive(Clone, Copy)]
pub enum Layout {
    /// An uncompressed TFile for each node, in buckets.
    Aggregated,
    /// A file for each log.
    Userlogs,
}

/// A recorded run from which applications are copied.
struct RunTemplate {
    outcome: Outcome,
    /// Each log, with the ranges in it that match [`VARYING`].
    logs: Vec<(Log, Vec<std::ops::Range<usize>>)>,
}

fn templates() -> Result<Vec<RunTemplate>> {
    let (varying, mut templates) = (Regex::new(VARYING)?, Vec::new());
    for dump in common::files::under(&testdata("recorded")).filter(|file| file.ends_with("yarn-logs.txt.xz"))
    {
        let case = dump.iter().nth_back(1).ok_or("no folder")?.to_string_lossy();
        let (run, mut logs) = (RecordedRun::open(&case)?, Vec::new());
        for (container, named_logs) in run.containers {
            let (container, host) = container.container.zip(container.node).ok_or("no node")?;
            for (name, bytes) in named_logs {
                let parts = varying.find_iter(&bytes).map(|part| part.range()).collect();
                logs.push((Log { container: container.clone(), host: host.clone(), name, bytes }, parts));
            }
        }
        templates.push(RunTemplate { outcome: run.outcome, logs });
    }
    // Only a dump can say that its containers are still running, so a copy in these layouts would get another
    // outcome.
    templates.retain(|template| template.outcome != Outcome::Running);
    Ok(templates)
}

impl RunTemplate {
    /// The logs of the application `id`, which is the `number`th in the tree.
    fn copy(&self, id: &str, number: u64, random: &mut Random) -> Vec<Log> {
        let day = date(2024, 1, 1) + ((number / APPLICATIONS_PER_DAY) as i64).days();
        let (long, short) = (day.to_string(), day.strftime("%y/%m/%d").to_string());
        let key: Vec<_> = (0..32).map(|_| random.below(16) as u32).collect();
        let copy = |(log, parts): &(Log, Vec<std::ops::Range<usize>>)| {
            let mut log = log.clone();
            let at = log.container.len() - "_01_000001".len() - id.len();
            log.container.replace_range(at..at + id.len(), id);
            for part in parts {
                let part = &mut log.bytes[part.clone()];
                match [id, &long, &short].into_iter().find(|new| new.len() == part.len()) {
                    Some(new) => part.copy_from_slice(new.as_bytes()),
                    None => part.iter_mut().zip(&key).for_each(|(digit, key)| {
                        *digit = b"0123456789abcdef"
                            [(char::from(*digit).to_digit(16).unwrap_or(0) ^ key) as usize];
                    }),
                }
            }
            log
        };
        self.logs.iter().map(copy).collect()
    }
}

/// Writes `count` applications below `root`. Returns their outcomes in the order of their ids, and the total
/// size of their logs.
pub fn write(root: &Path, layout: Layout, count: u64) -> Result<(Vec<Outcome>, usize)> {
    let (succeeded, failed): (Vec<_>, Vec<_>) =
        templates()?.into_iter().partition(|template| template.outcome == Outcome::Succeeded);
    let (mut random, mut outcomes, mut bytes) = (Random(1), Vec::new(), 0);
    for number in 0..count {
        let templates = if random.below(FAILING_ONE_IN) == 0 { &failed } else { &succeeded };
        let template = &templates[random.below(templates.len() as u64) as usize];
        let (cluster, sequence) =
            (1_700_000_000_000 + number / APPLICATIONS_PER_RESTART, 1 + number % APPLICATIONS_PER_RESTART);
        let (id, user) = (format!("{cluster}_{sequence:04}"), random.below(USERS));
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for log in template.copy(&id, number, &mut random) {
            bytes += log.bytes.len();
            let path = match layout {
                Layout::Aggregated => {
                    format!("user{user}/bucket-logs-tfile/{sequence:04}/application_{id}/{}", log.host)
                }
                Layout::Userlogs => format!("application_{id}/{}/{}", log.container, log.name),
            };
            files.entry(root.join(path)).or_default().push(log);
        }
        for (path, mut logs) in files {
            fs::create_dir_all(path.parent().ok_or("no folder")?)?;
            match layout {
                // Hadoop's chunks are this long.
                Layout::Aggregated => fs::write(path, common::tfile(&logs, false, 1 << 20))?,
                Layout::Userlogs => fs::write(path, logs.remove(0).bytes)?,
            }
        }
        outcomes.push(template.outcome);
    }
    // Wait for the disk, so that writing doesn't slow down the measurement.
    TimedCommand::new(&["sync", "--file-system"]).arg(root).output()?;
    Ok((outcomes, bytes))
}
