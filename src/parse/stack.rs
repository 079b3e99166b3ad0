//! Reads two things from a stack trace: the kind of thread that threw the exception, and the engine.
//!
//! The bottom of a Java trace, or the top of a Python one, shows where its thread began. The kind of thread
//! matters because an error in a task or in `main` can end a job, while one in a background thread, such as a
//! cache's refresher, seldom does.

use bstr::ByteSlice;

use super::segment::{Segment, SegmentKind};
use crate::pattern::packages::{
    self, ENGINE_PACKAGES, ENGINE_SUPPORT_PACKAGES, HOUSEKEEPING_CLASSES, PROGRAM_RUNNERS, RUNTIME_PACKAGES,
    TASK_RUNNERS,
};
use crate::verdict::Engine;

/// The kind of thread that an event comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Thread {
    /// `main`, or another thread that runs the job's program.
    Program,
    /// A thread that runs the job's tasks in a worker.
    Task,
    /// A thread that the job or a library started, and in which no engine's code took part.
    Background,
    /// A thread that serves web pages, reports metrics or cleans up.
    Housekeeping,
    /// Another of the engine's threads, or a trace that doesn't show where it began.
    Unknown,
}

/// Returns the kind of thread that threw the event's outermost exception.
pub(super) fn thread(event: &[&Segment]) -> Thread {
    let Some(first) = event.iter().position(|segment| segment.is_frame()) else { return Thread::Unknown };
    if event[first].kind == SegmentKind::PythonFrame {
        return python_thread(event[first].text());
    }
    let count = event[first..].iter().take_while(|segment| segment.kind == SegmentKind::Frame).count();
    // From the bottom of the trace upwards.
    let methods = || event[first..first + count].iter().rev().map(|frame| packages::method(frame.text()));
    let Some(entry) = methods().find(|method| !packages::within(RUNTIME_PACKAGES, method)) else {
        return Thread::Unknown;
    };
    let reaches_thread_start = methods()
        .next()
        .is_some_and(|bottom| bottom.ends_with(b"Thread.run") && packages::within(RUNTIME_PACKAGES, bottom));
    let is_engine_code =
        |method| engine_for_class(method).is_some() || packages::within(ENGINE_SUPPORT_PACKAGES, method);
    if packages::within(HOUSEKEEPING_CLASSES, entry) {
        Thread::Housekeeping
    } else if packages::within(TASK_RUNNERS, entry) {
        Thread::Task
    } else if entry.ends_with(b".main") || packages::within(PROGRAM_RUNNERS, entry) {
        Thread::Program
    } else if reaches_thread_start && !methods().any(is_engine_code) {
        Thread::Background
    } else {
        Thread::Unknown
    }
}

fn python_thread(outermost: &[u8]) -> Thread {
    if starts_program(outermost) {
        Thread::Program
    } else if outermost.contains_str("/threading.py\"") {
        Thread::Background
    } else {
        Thread::Unknown
    }
}

/// Whether a Python frame is a program's entry point. Only the traceback of an uncaught exception begins there,
/// since that of a caught one begins in the function that caught it.
pub(super) fn starts_program(frame: &[u8]) -> bool {
    frame.ends_with(b"<module>") || frame.ends_with(b"_run_module_as_main")
}

/// Returns the engine of the event's lowest frame that belongs to one. An engine further up the stack counts
/// instead if it runs the lower one's jobs, as Tez runs jobs that MapReduce's classes submit.
pub(super) fn engine(event: &[&Segment]) -> Option<Engine> {
    let frames = event.iter().rev().filter(|segment| segment.kind == SegmentKind::Frame);
    let mut engines = frames.filter_map(|frame| engine_for_class(packages::method(frame.text())));
    let lowest = engines.next()?;
    let runs_its_jobs = |other: &Engine| other.profile().runs_jobs_of.contains(&lowest);
    // The other frames are read only if some engine can take the lowest one's place.
    let above = Engine::ALL.iter().any(runs_its_jobs).then(|| engines.find(runs_its_jobs));
    above.flatten().or(Some(lowest))
}

/// Returns the engine that a class belongs to.
pub(crate) fn engine_for_class(class: &[u8]) -> Option<Engine> {
    let mut packages = ENGINE_PACKAGES.iter();
    packages.find(|(package, _)| class.starts_with(package.as_bytes())).map(|&(_, engine)| engine)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::segment;

    #[test]
    fn the_bottom_of_a_trace_tells_its_thread() {
        let root = "java.base/java.lang.Thread.run";
        for (methods, expected) in [
            (&["com.acme.Job.load", "com.acme.Job.main"][..], Thread::Program),
            (&["com.acme.Rates.map", "org.apache.flink.runtime.taskmanager.Task.run", root], Thread::Task),
            (&["com.acme.Cache.refresh", "java.util.TimerThread.run"], Thread::Background),
            (&["org.apache.spark.rdd.RDD.count", "com.acme.Step.call", root], Thread::Unknown),
            (&["org.apache.spark.ContextCleaner$$anon$1.run"], Thread::Housekeeping),
            (&["com.acme.Cache.refresh"], Thread::Unknown),
        ] {
            let frames = methods.iter().map(|method| format!("\tat {method}(Some.java:1)\n"));
            let trace = format!("a.OddException: no\n{}", frames.collect::<String>());
            let segments = segment::segments(trace.as_bytes(), 0);
            assert_eq!(thread(&segments.iter().collect::<Vec<_>>()), expected, "{trace}");
        }
    }
}
