//! Writes a cluster's history, in which the runs in `testdata/recorded` recur under new ids and dates.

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
use crate::measure::Job;
use crate::recorded::Run;

/// One application in so many doesn't succeed.
const FAILING: u64 = 5;
const OF_DAY: u64 = 100;
/// So that a number keeps its four digits, the ResourceManager restarts after this many.
const OF_CLUSTER: u64 = 9999;
const USERS: u64 = 20;
/// What differs from run to run: the application's id, the date in two layouts, and Flink's random ids.
const VARYING: &str = r"(?m-u)\d{13}_\d{4}|^\d{4}-\d\d-\d\d|^\d\d/\d\d/\d\d|\b[0-9a-f]{32}";

#[derive(Clone, Copy)]
pub enum Layout {
    /// An uncompressed TFile for each node, in buckets.
    Aggregated,
    /// A file for each log.
    Userlogs,
}

struct Model {
    outcome: Outcome,
    /// Each with the parts of it that vary.
    logs: Vec<(Log, Vec<std::ops::Range<usize>>)>,
}

fn models() -> Result<Vec<Model>> {
    let (varying, mut models) = (Regex::new(VARYING)?, Vec::new());
    for dump in common::files::under(&testdata("recorded")).filter(|file| file.ends_with("yarn-logs.txt.xz"))
    {
        let case = dump.iter().nth_back(1).ok_or("no folder")?.to_string_lossy();
        let (run, mut logs) = (Run::open(&case)?, Vec::new());
        for (container, own) in run.containers {
            let (container, host) = container.container.zip(container.node).ok_or("no node")?;
            for (name, bytes) in own {
                let parts = varying.find_iter(&bytes).map(|part| part.range()).collect();
                logs.push((Log { container: container.clone(), host: host.clone(), name, bytes }, parts));
            }
        }
        models.push(Model { outcome: run.outcome, logs });
    }
    // Only a dump can say that its containers still run.
    models.retain(|model| model.outcome != Outcome::Running);
    Ok(models)
}

impl Model {
    fn copy(&self, id: &str, number: u64, random: &mut Random) -> Vec<Log> {
        let day = date(2024, 1, 1) + ((number / OF_DAY) as i64).days();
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

/// Gives each application's outcome, in the order of their ids, and the bytes of all logs.
pub fn write(root: &Path, layout: Layout, count: u64) -> Result<(Vec<Outcome>, usize)> {
    let (good, bad): (Vec<_>, Vec<_>) =
        models()?.into_iter().partition(|own| own.outcome == Outcome::Succeeded);
    let (mut random, mut outcomes, mut bytes) = (Random(1), Vec::new(), 0);
    for number in 0..count {
        let models = if random.below(FAILING) == 0 { &bad } else { &good };
        let model = &models[random.below(models.len() as u64) as usize];
        let (cluster, own) = (1_700_000_000_000 + number / OF_CLUSTER, 1 + number % OF_CLUSTER);
        let (id, user) = (format!("{cluster}_{own:04}"), random.below(USERS));
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for log in model.copy(&id, number, &mut random) {
            bytes += log.bytes.len();
            let path = match layout {
                Layout::Aggregated => {
                    format!("user{user}/bucket-logs-tfile/{own:04}/application_{id}/{}", log.host)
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
        outcomes.push(model.outcome);
    }
    // So that writing doesn't go on during the measurement.
    Job::new(&["sync", "--file-system"]).on(root).output()?;
    Ok((outcomes, bytes))
}
