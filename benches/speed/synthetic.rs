//! Writes invented dumps. In each of them the job fails because [`MISSING_CLASS`] is not found.

use std::iter::repeat_n;
use std::path::Path;

use crate::Result;
use crate::dump::{Dump, container, node};
use crate::lines::{self, MISSING_CLASS, Random, RecordMaker};

/// The usual number of stack frames before the `Caused by` line.
const FRAMES: u64 = 14;

fn cause(frames: u64) -> impl Iterator<Item = String> {
    lines::cause((0..frames).map(|number| lines::frame(number % 50)))
}

fn master(dump: &mut Dump, frames: u64) -> Result<()> {
    dump.write_streamed_log(1, "jobmanager.log", lines::master(cause(frames).skip(1)))
}

/// Writes `count` workers whose logs have about `bytes` in all. The log of the middle worker ends with the
/// cause. The JobManager's log comes next and repeats it.
pub fn workers(path: &Path, count: u64, make_record: RecordMaker, bytes: u64) -> Result<()> {
    let mut dump = Dump::create(path)?;
    for index in 0..count {
        let is_middle = index == count / 2;
        let end = is_middle.then(|| cause(FRAMES)).into_iter().flatten();
        dump.write_streamed_log(
            index + 2,
            "taskmanager.log",
            lines::records(make_record, bytes / count, index).chain(end),
        )?;
        if is_middle {
            master(&mut dump, FRAMES)?;
        }
    }
    dump.finish()
}

/// Writes `count` containers. Each worker has the usual three short logs and one failed task.
pub fn many_containers(path: &Path, count: u64) -> Result<()> {
    let mut dump = Dump::create(path)?;
    for number in 2..count + 1 {
        let container = container(number);
        let log: String = lines::records(lines::routine, 4000, number)
            .chain(lines::records(lines::failure, 1, number))
            .collect();
        let logs =
            [("prelaunch.err", ""), ("prelaunch.out", "Launching container\n"), ("taskmanager.log", &log)];
        logs.iter()
            .try_for_each(|(name, text)| dump.write_log(&container, &node(number), name, text.as_bytes()))?;
    }
    master(&mut dump, FRAMES)?;
    dump.finish()
}

/// Writes a single log that is one line of data, with the cause in its middle.
pub fn one_line(path: &Path, bytes: u64) -> Result<()> {
    let data = |seed| {
        let mut random = Random(seed);
        repeat_n((), (bytes / 2 / 32) as usize).map(move |()| {
            format!("{{\"trip\":{:012},\"km\":{:04}}},", random.below(1 << 39), random.below(9999))
        })
    };
    let cause = format!(" Exception in thread \"main\" java.lang.ClassNotFoundException: {MISSING_CLASS} ");
    let mut dump = Dump::create(path)?;
    dump.write_streamed_log(1, "stderr", data(1).chain([cause]).chain(data(2)))?;
    dump.finish()
}

/// Writes only the JobManager's log, whose stack trace has `frames` frames before the cause.
pub fn deep_trace(path: &Path, frames: u64) -> Result<()> {
    let mut dump = Dump::create(path)?;
    master(&mut dump, frames)?;
    dump.finish()
}

/// Writes a worker whose standard output has ordinary lines without a timestamp or a level.
pub fn bare_lines(path: &Path, bytes: u64) -> Result<()> {
    let mut dump = Dump::create(path)?;
    let bare = |record: String| record["2025-12-31 02:00:00,000 INFO  ".len()..].to_owned();
    dump.write_streamed_log(
        2,
        "taskmanager.out",
        lines::records(lines::routine, bytes * 6 / 5, 1).map(bare),
    )?;
    master(&mut dump, FRAMES)?;
    dump.finish()
}
