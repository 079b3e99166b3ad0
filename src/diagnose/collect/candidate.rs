//! What speaks for an event as the cause, and what speaks against it.

use std::fmt;

use jiff::SignedDuration;

use super::reading::{Hit, Reading};
use super::sighting::Sighting;
use super::{engine, wording};
use crate::ids::ContainerId;
use crate::parse::{Event, Excerpt, Thread};
use crate::pattern::{Mark, Pointer, Weight};
use crate::text::words;
use crate::verdict::Category;

/// An error recurs if it came this often over this long. A few quick retries don't.
const RECURRENCES: [(u64, SignedDuration); 2] =
    [(8, SignedDuration::from_secs(5)), (3, SignedDuration::from_mins(5))];

/// A fact that speaks against an event as the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// A client logged it about another application than the verdict's.
    OtherApplication,
    /// Its process had been told to stop.
    AfterShutdown,
    /// Its process completed work afterwards.
    Survived,
    /// It came from a thread that does none of the job's work, and that thread lived on.
    SideThread,
    /// Its own message says that the program goes on.
    Handled,
    /// It came again and again while its process ran on.
    Recurs,
}

impl Sighting<'_> {
    /// Whether it is a fault that ends any process, such as a full heap.
    pub fn is_deadly(&self) -> bool {
        self.reading.is_known(Weight::High)
    }

    /// Whether it tells of a failed task, process or job.
    pub fn is_failure(&self) -> bool {
        self.hits.iter().any(Hit::is_failure)
    }

    /// Whether it tells of a thread that died while its process lived on.
    pub fn ended_thread(&self) -> bool {
        self.is_marked(Mark::ThreadDeath) && !self.is_failure()
    }

    /// Whether nothing about its place in the log rules it out.
    pub fn is_open(&self) -> bool {
        !(self.is_of_other_application || self.after_shutdown || self.survived)
    }

    /// Whether the job's own code logged or printed it, and not the engine's.
    pub fn is_jobs_own(&self) -> bool {
        match self.event.level {
            Some(_) => !engine::is_logger(self.header().as_str()),
            None => self.event.user_frame().is_some(),
        }
    }

    /// Whether it was logged before in the same words. An error that a process exits on is not.
    pub fn is_repeated(&self) -> bool {
        let said = |event: &Event| super::fault::without_numbers(&event.headline.statement());
        self.seen.count > 1 && said(&self.seen.first) == said(self.seen.last())
    }

    /// Its thread by its frames. But what reports metrics or serves a page is housekeeping on any thread.
    pub fn thread(&self) -> Thread {
        let header = self.header();
        // A job's own logger may have such a word in its name because the job computes metrics.
        let is_housekeeping = wording::names_housekeeping(&header)
            && (self.event.thread == Thread::Background
                || engine::is_logger(&header)
                || wording::speaks_of_reporting(&self.headline_message()));
        let is_chore = || {
            self.event.level.is_some() && self.is_jobs_own() && wording::is_chore(&self.headline_message())
        };
        if is_housekeeping || is_chore() { Thread::Housekeeping } else { self.event.thread }
    }

    /// The last part of its logger's name, if that is a class.
    pub fn logger(&self) -> Option<String> {
        let header = self.header();
        let name = header.rsplit([' ', '|', ':', '[', ']']).find(|word| word.contains(char::is_lowercase))?;
        let class = name.rsplit(['.', '$']).next()?;
        class.starts_with(char::is_uppercase).then(|| class.to_owned())
    }

    /// The time, level, thread and logger that stand before its message.
    fn header(&self) -> String {
        let mut line = self.event.headline.statement();
        line.truncate(if self.event.level.is_some() { line.len() - words::message(&line).len() } else { 0 });
        line
    }

    /// The strongest fact against it.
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

    /// What shows that it was caught and did no harm. Nothing can, if a task, a thread or a process died of it.
    pub fn caught_objection(&self) -> Option<Objection> {
        *self.caught.get_or_init(|| {
            if self.is_deadly() || self.is_failure() || self.ended_thread() {
                None
            } else if matches!(self.thread(), Thread::Background | Thread::Housekeeping) {
                Some(Objection::SideThread)
            } else if self.recurs() {
                Some(Objection::Recurs)
            } else {
                self.says_handled().then_some(Objection::Handled)
            }
        })
    }

    /// Whether the job's own code logged it, in words that say that the program goes on.
    pub fn says_handled(&self) -> bool {
        !self.is_printed() && self.is_jobs_own() && wording::says_handled(&self.headline_message())
    }

    /// Whether it is output and no log record. What follows a record, and is no trace, is not a part of that.
    pub fn is_printed(&self) -> bool {
        let follows = self.event.links.is_empty() && self.event.end().line > self.event.headline.place.line;
        self.event.level.is_none() || follows
    }

    pub fn recurs(&self) -> bool {
        let span =
            self.seen.first.time.zip(self.seen.last().time).map(|(first, last)| last.duration_since(first));
        let is_reached = |&(count, least): &(u64, SignedDuration)| {
            self.seen.count >= count && span.is_some_and(|span| span >= least)
        };
        RECURRENCES.iter().any(is_reached) && self.is_repeated()
    }

    /// Where its most telling match says to look for the fault.
    pub fn pointer(&self) -> Option<Pointer> {
        self.reading.hit()?.pattern.points
    }

    pub fn category(&self) -> Option<Category> {
        self.reading.hit()?.pattern.category
    }

    /// Whether it says that the fault is a worker's, or names another container than a master.
    pub fn is_about_worker(&self) -> bool {
        let named = || self.value("container").and_then(|id| id.parse::<ContainerId>().ok());
        self.value("whose")
            .map_or_else(|| named().is_some_and(|id| !id.is_first()), |whose| whose == "worker")
    }

    /// Whether it may repeat what a worker logged. Each process can run out of memory by itself.
    pub fn may_quote_worker(&self) -> bool {
        self.is_about_worker() || !self.is_deadly()
    }

    /// What its first line says, without the time and the logger.
    pub fn headline_message(&self) -> String {
        words::message(&self.event.headline.statement()).to_owned()
    }

    /// Its most telling line, from the exception or the match on.
    pub fn statement(&self) -> Option<String> {
        self.reading.excerpt().map(Excerpt::statement)
    }

    /// What its most telling line says, without the time, the logger and the exception's class.
    pub fn message(&self) -> String {
        let line = self.reading.excerpt().unwrap_or(&self.event.headline);
        let said = line.statement();
        match self.reading {
            Reading::Unknown(_) => said.get(line.focus().len()..).unwrap_or_default().to_owned(),
            Reading::Message(_) => said.split_once(": ").map_or(&*said, |(_, message)| message).to_owned(),
            _ => words::message(&said).to_owned(),
        }
    }
}

/// For the debug log. It holds none of the log's text, which could be secret.
impl fmt::Debug for Sighting<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.reading.excerpt().unwrap_or(&self.event.headline);
        out.debug_struct("Candidate")
            .field("container", &self.container().map(|id| id.to_string()))
            .field("log", &self.log.section.name.log_type)
            .field("line", &line.place.line)
            .field("patterns", &self.hits.iter().map(|hit| &hit.pattern.id).collect::<Vec<_>>())
            .field("rank", &self.reading.rank())
            .field("count", &self.seen.count)
            .field("thread", &self.thread())
            .field("objection", &self.objection())
            .finish()
    }
}
