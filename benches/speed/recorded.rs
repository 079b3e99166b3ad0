//! Scales up the real runs in `testdata/recorded`.

use std::fs::{self, File};
use std::path::Path;

use bstr::ByteSlice;
use lzma_rust2::XzReader;
use yarndiag::verdict::{Container, Outcome, Role};
use yarndiag::{Input, extract};

use crate::Result;
use crate::common::{LIBRARY, testdata};
use crate::dump::Dump;
use crate::lines::Random;

pub struct RecordedRun {
    /// The title of the root cause, which must stay the same at any size.
    pub cause: Option<String>,
    pub outcome: Outcome,
    pub containers: Vec<(Container, Vec<NamedLog>)>,
}

/// The name and the bytes of a log.
type NamedLog = (String, Vec<u8>);

impl RecordedRun {
    pub fn open(case: &str) -> Result<Self> {
        let path = testdata("recorded").join(case).join("yarn-logs.txt.xz");
        let input = || Result::Ok(vec![Input::from_reader(case, XzReader::new(File::open(&path)?, false))]);
        let verdict = yarndiag::explain(input()?, &LIBRARY)?.remove(0);
        let folder = tempfile::tempdir()?;
        extract::split(input()?, folder.path())?;
        let mut containers = Vec::new();
        for container in verdict.containers {
            let Some(id) = &container.container else { continue };
            let names = container.logs.iter().filter_map(|log| log.log_type.clone());
            let read = |name: String| Ok((name.clone(), fs::read(folder.path().join(id).join(name))?));
            let logs = names.map(read).collect::<Result<_>>()?;
            containers.push((container, logs));
        }
        let cause = verdict.root_cause.map(|cause| cause.title.into());
        Ok(Self { cause, outcome: verdict.outcome, containers })
    }

    /// Writes a dump of the run, followed by copies of its workers under new ids until the dump has `bytes`.
    /// The main log of each copy is preceded by `padding_bytes` of its own INFO lines.
    pub fn write_scaled(&self, path: &Path, bytes: u64, padding_bytes: usize) -> Result<()> {
        let (mut dump, mut random) = (Dump::create(path)?, Random(1));
        let workers = self.containers.iter().filter(|(container, _)| container.role == Some(Role::Worker));
        let copies = workers.cycle().zip((1000..).map(Some));
        for ((container, logs), number) in
            self.containers.iter().map(|original| (original, None)).chain(copies)
        {
            let old = container.container.as_deref().unwrap_or_default();
            let id = number.map_or(old.into(), |number| format!("{}{number:06}", &old[..old.len() - 6]));
            let main = logs.iter().max_by_key(|(_, text)| text.find_iter(" INFO ").count());
            for log @ (name, text) in logs {
                let mut text = text.replace(old, &id);
                if number.is_some() && main == Some(log) {
                    text.splice(..0, routine_lines(&text, padding_bytes, &mut random));
                }
                dump.write_log(&id, container.node.as_deref().unwrap_or_default(), name, &text)?;
            }
            if path.metadata()?.len() >= bytes {
                break;
            }
        }
        dump.finish()
    }
}

/// Draws about `bytes` of INFO lines from `log` at random, and gives each new milliseconds.
fn routine_lines(log: &[u8], bytes: usize, random: &mut Random) -> Vec<u8> {
    let is_routine = |line: &&[u8]| line.contains_str(" INFO ") && !line.contains_str("FAILED");
    // The last quarter is left out, because it tells how the process ended.
    let lines: Vec<_> = log[..log.len() * 3 / 4]
        .lines_with_terminator()
        .filter(is_routine)
        .filter(|line| line.ends_with(b"\n"))
        .collect();
    let mut more = Vec::new();
    while more.len() < bytes {
        let start = more.len();
        more.extend_from_slice(lines[random.below(lines.len() as u64) as usize]);
        if let Some([b',', milliseconds @ ..]) = more.get_mut(start + 19..start + 23) {
            milliseconds.copy_from_slice(format!("{:03}", random.below(1000)).as_bytes());
        }
    }
    more
}
