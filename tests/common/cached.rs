//! The labelled cases with their verdicts, shared by all tests so that each case is read and diagnosed once.
//!
//! Nothing is read until a test asks for it. Don't ask for a verdict from a rayon task: a diagnosis needs
//! rayon's threads, and could deadlock if they are waiting for its result.

use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use yarndiag::Verdict;

use super::case::Case;
use super::testdata;

/// The recorded runs that stand for all cases in the quick tier. They cover each engine, a restart loop, a
/// Python traceback, a container that YARN killed, and a job that succeeded.
const SAMPLE: [&str; 6] = [
    "flink-restart-loop",
    "flink-task-recovers",
    "mapreduce-heap-full",
    "spark-executor-physical-memory",
    "spark-python-udf-throws",
    "tez-bad-record",
];

#[derive(Default)]
pub struct CachedCase {
    folder: PathBuf,
    case: OnceLock<Case>,
    verdict: OnceLock<Verdict>,
    verdict_with_passages: OnceLock<Verdict>,
    dump_verdict: OnceLock<Option<Verdict>>,
}

impl CachedCase {
    pub fn name(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap()
    }

    pub fn case(&self) -> &Case {
        self.case.get_or_init(|| Case::open(&self.folder))
    }

    /// The verdict on all its inputs.
    pub fn verdict(&self) -> &Verdict {
        self.verdict.get_or_init(|| self.case().verdict())
    }

    pub fn verdict_with_passages(&self) -> &Verdict {
        self.verdict_with_passages.get_or_init(|| self.case().verdict_with_passages())
    }

    /// The verdict on the output of `yarn logs` alone, if the case has that.
    pub fn dump_verdict(&self) -> Option<&Verdict> {
        self.dump_verdict.get_or_init(|| self.case().dump_alone().map(|case| case.verdict())).as_ref()
    }
}

/// The cases in and under a folder of `testdata/`.
pub fn under(folder: &str) -> Vec<&'static CachedCase> {
    static CASES: LazyLock<Vec<CachedCase>> = LazyLock::new(|| {
        Case::folders("").into_iter().map(|folder| CachedCase { folder, ..CachedCase::default() }).collect()
    });
    let root = testdata(folder);
    let cases: Vec<_> = CASES.iter().filter(|case| case.folder.starts_with(&root)).collect();
    assert!(!cases.is_empty(), "no case is in {root:?}");
    cases
}

pub fn all() -> Vec<&'static CachedCase> {
    under("")
}

pub fn recorded(name: &str) -> &'static CachedCase {
    under(&format!("recorded/{name}"))[0]
}

/// A few recorded runs, for the quick version of a test whose slow version takes all cases.
pub fn sample() -> Vec<&'static CachedCase> {
    SAMPLE.map(recorded).into()
}
