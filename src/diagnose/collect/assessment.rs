//! The questions that the rules ask about an event, to judge whether it can be the cause.

use std::fmt;

use jiff::SignedDuration;

use super::classification::Classification;
use super::objection::Objection;
use super::pattern_match::PatternMatch;
use super::process_event::ProcessEvent;
use super::{engine, fingerprint, wording};
use crate::ids::ContainerId;
use crate::parse::{Event, Excerpt, Thread};
use crate::pattern::{Fact, Mark, Pointer, Weight};
use crate::text::words;
use crate::verdict::Category;

/// An error counts as recurring if it reaches one of these pairs of a count and a time span. A few quick
/// retries reach neither.
const RECURRENCES: [(u64, SignedDuration); 2] =
    [(8, SignedDuration::from_secs(5)), (3, SignedDuration::from_mins(5))];

impl ProcessEvent<'_> {
    /// Whether the event is a fault that ends any process, such as an `OutOfMemoryError`.
    pub fn is_fatal_error(&self) -> bool {
        self.classification.is_known(Weight::High)
    }

    /// Whether the event reports that a task, a process or a job failed.
    pub fn is_failure(&self) -> bool {
        self.matches.iter().any(PatternMatch::is_failure)
    }

    /// Whether the event reports a thread that died while its process kept running.
    pub fn ended_thread(&self) -> bool {
        self.is_marked(Mark::ThreadDeath) && !self.is_failure()
    }

    /// Whether the event is still a possible cause by its position: it is about this application, and its
    /// process neither was stopping nor completed work after it.
    pub fn is_open(&self) -> bool {
        !(self.is_of_other_application || self.after_shutdown || self.survived)
    }

    /// Whether the job's own code logged or printed the event, as opposed to an engine or Hadoop.
    pub fn is_jobs_own(&self) -> bool {
        match self.occurrence.level {
            Some(_) => !engine::is_logger(self.header().as_str()),
            None => self.occurrence.user_frame().is_some(),
        }
    }

    /// Whether the event was logged more than once in the same words. The error that makes a process exit is
    /// logged only once.
    pub fn is_repeated(&self) -> bool {
        let statement = |occurrence: &Event| fingerprint::without_numbers(&occurrence.headline.statement());
        self.group.count > 1 && statement(&self.group.first) == statement(self.group.last())
    }

    /// Returns the kind of thread that logged the event. The stack trace decides, except that work such as
    /// reporting metrics or serving a page counts as housekeeping on any thread.
    pub fn thread(&self) -> Thread {
        let header = self.header();
        // The logger's name alone is not enough, because a job may compute metrics as its real work.
        let is_housekeeping = wording::names_housekeeping(&header)
            && (self.occurrence.thread == Thread::Background
                || engine::is_logger(&header)
                || wording::speaks_of_reporting(&self.headline_message()));
        let is_chore = || {
            self.occurrence.level.is_some()
                && self.is_jobs_own()
                && wording::is_chore(&self.headline_message())
        };
        if is_housekeeping || is_chore() { Thread::Housekeeping } else { self.occurrence.thread }
    }

    /// Returns the last part of the logger's name, if that is a class name.
    pub fn logger(&self) -> Option<String> {
        let header = self.header();
        let name = header.rsplit([' ', '|', ':', '[', ']']).find(|word| word.contains(char::is_lowercase))?;
        let class = name.rsplit(['.', '$']).next()?;
        class.starts_with(char::is_uppercase).then(|| class.to_owned())
    }

    /// Returns the time, level, thread and logger that stand before the message.
    fn header(&self) -> String {
        let mut line = self.occurrence.headline.statement();
        line.truncate(if self.occurrence.level.is_some() {
            line.len() - words::message(&line).len()
        } else {
            0
        });
        line
    }

    /// Returns the strongest reason why the event cannot be the cause.
    pub fn objection(&self) -> Option<Objection> {
        if self.is_of_other_application {
            Some(Objection::OtherApplication)
        } else if self.after_shutdown {
            Some(Objection::AfterShutdown)
        } else if self.survived {
            Some(Objection::Survived)
        } else {
            self.caught_objection()
        }
    }

    /// Returns the reason to believe that the error was caught and did no harm. There is none if a task, a
    /// thread or a process died of it.
    pub fn caught_objection(&self) -> Option<Objection> {
        let in_logs = *self.caught.get_or_init(|| {
            if self.is_deadly() {
                None
            } else if matches!(self.thread(), Thread::Background | Thread::Housekeeping) {
                Some(Objection::SideThread)
            } else if self.recurs() {
                Some(Objection::Recurs)
            } else {
                self.says_handled().then_some(Objection::Handled)
            }
        });
        in_logs.or(self.is_usual_noise.get().then_some(Objection::UsualNoise))
    }

    /// Whether a task, a thread or a process died of the event.
    pub fn is_deadly(&self) -> bool {
        self.is_fatal_error() || self.is_failure() || self.ended_thread()
    }

    /// Whether the job's own code logged the event, in words that say that the program continues.
    pub fn says_handled(&self) -> bool {
        !self.is_printed() && self.is_jobs_own() && wording::says_handled(&self.headline_message())
    }

    /// Whether the event was printed directly and not through a logger. Plain lines that follow a log record
    /// count as printed, unless they are a stack trace.
    pub fn is_printed(&self) -> bool {
        let follows = self.occurrence.exceptions.is_empty()
            && self.occurrence.end().line > self.occurrence.headline.position.line;
        self.occurrence.level.is_none() || follows
    }

    /// Whether the event kept coming for long enough to show that its process can live with it.
    pub fn recurs(&self) -> bool {
        let span =
            self.group.first.time.zip(self.group.last().time).map(|(first, last)| last.duration_since(first));
        let is_reached = |&(count, least): &(u64, SignedDuration)| {
            self.group.count >= count && span.is_some_and(|span| span >= least)
        };
        RECURRENCES.iter().any(is_reached) && self.is_repeated()
    }

    /// Returns where the event's most informative match says to look for the fault.
    pub fn pointer(&self) -> Option<Pointer> {
        self.classification.pattern_match()?.pattern.points
    }

    pub fn category(&self) -> Option<Category> {
        self.classification.pattern_match()?.pattern.category
    }

    /// Whether the event says that the fault is a worker's, or names a container that is not a master.
    pub fn is_about_worker(&self) -> bool {
        let named = || self.value(Fact::Container).and_then(|id| id.parse::<ContainerId>().ok());
        self.value(Fact::Whose)
            .map_or_else(|| named().is_some_and(|id| !id.is_first()), |whose| whose == "worker")
    }

    /// Whether the event may repeat what a worker logged. A fatal error that names no worker does not,
    /// because each process can run out of memory independently.
    pub fn may_quote_worker(&self) -> bool {
        self.is_about_worker() || !self.is_fatal_error()
    }

    /// Returns the message of the event's first line, without the time and the logger.
    pub fn headline_message(&self) -> String {
        words::message(&self.occurrence.headline.statement()).to_owned()
    }

    /// Returns the event's most informative line, starting at the exception or the match.
    pub fn statement(&self) -> Option<String> {
        self.classification.excerpt().map(Excerpt::statement)
    }

    /// Returns the message of the event's most informative line, without the time, the logger and the
    /// exception's class.
    pub fn message(&self) -> String {
        let line = self.classification.excerpt().unwrap_or(&self.occurrence.headline);
        let statement = line.statement();
        match self.classification {
            Classification::Unknown(_) => statement.get(line.focus().len()..).unwrap_or_default().to_owned(),
            Classification::Message(_) => {
                statement.split_once(": ").map_or(&*statement, |(_, message)| message).to_owned()
            }
            _ => words::message(&statement).to_owned(),
        }
    }
}

/// This goes into the debug log, so it leaves out all text of the input, which could hold secrets.
impl fmt::Debug for ProcessEvent<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.classification.excerpt().unwrap_or(&self.occurrence.headline);
        out.debug_struct("Event")
            .field("container", &self.container().map(|id| id.to_string()))
            .field("log", &self.log.section.name.log_type)
            .field("line", &line.position.line)
            .field("patterns", &self.matches.iter().map(|matched| &matched.pattern.id).collect::<Vec<_>>())
            .field("rank", &self.classification.rank())
            .field("count", &self.group.count)
            .field("thread", &self.thread())
            .field("objection", &self.objection())
            .finish()
    }
}
