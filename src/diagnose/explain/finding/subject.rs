//! The process that a fault is about, and the values that fill a pattern's texts for it.

use super::remedy::named;
use super::{memory, slots};
use crate::diagnose::collect::{Application, Mention, Process};
use crate::diagnose::explain::unknown;
use crate::ids::ContainerId;
use crate::parse::{Excerpt, Link, Thread};
use crate::pattern::template;
use crate::text::words::word;
use crate::verdict::{Engine, Role};

/// It need not be the process that logged the fault, and the input may lack its logs.
pub(super) struct Subject<'p, 'a> {
    pub application: &'p Application<'a>,
    pub shown: Mention<'p, 'a>,
    pub role: Option<Role>,
    pub container: Option<ContainerId>,
    pub process: Option<&'p Process<'a>>,
}

impl<'p, 'a> Subject<'p, 'a> {
    pub fn of(application: &'p Application<'a>, shown: Mention<'p, 'a>) -> Self {
        let logger = application.process_of(shown.sighting);
        let named = application.named_by(shown.sighting);
        let whose = shown.sighting.value("whose");
        let whose = [Role::Master, Role::Worker].into_iter().find(|role| Some(word(role)) == whose);
        let process = match named {
            Some(id) => application.container(id),
            None => logger.filter(|logger| whose.is_none_or(|role| logger.role == Some(role))),
        };
        let by_number = named.map(|id| if id.is_first() { Role::Master } else { Role::Worker });
        let by_frames = match shown.sighting.event.thread {
            Thread::Task => Some(Role::Worker),
            Thread::Program if shown.sighting.event.engine == Some(Engine::Spark) => {
                let is_outside = application.fact("mode").as_deref() == Some("client");
                Some(if is_outside { Role::Client } else { Role::Master })
            }
            _ => None,
        };
        let role = process.and_then(|process| process.role).or(whose).or(by_number).or(by_frames);
        Self { application, shown, role, container: named.or(process.and_then(|own| own.container)), process }
    }

    /// A container's header is preferred to a report, which may spell the same host otherwise.
    pub fn host(&self) -> Option<String> {
        let blamed = self.shown.reading.hit().and_then(|hit| hit.value("node"));
        let own = || self.application.host_of(self.container?).map(str::to_owned);
        blamed.or_else(own).or_else(|| self.shown.sighting.value("node"))
    }

    /// What YARN says of a container that it killed, or else what the engine asked for. Flink has a finer split.
    fn container_size(&self) -> Option<String> {
        let by_role = || self.application.fact(&format!("{}_size", word(self.role?)));
        let by_phase = || Some(self.application.fact(&format!("{}_mb", self.value("process_phase")?))? + "m");
        let size = self.shown.sighting.value("physical").or_else(by_role).or_else(by_phase);
        size.filter(|_| self.application.engine != Some(Engine::Flink))
    }

    /// A process's heap or metaspace by what its master or client asked for, where there is no launch script.
    fn as_requested(&self, name: &str) -> Option<String> {
        let role = word(self.role?);
        let fact = |part: &str| self.application.fact(&format!("{role}_{part}"));
        let part = name.strip_prefix("process_")?;
        let sums = ["{=framework_heap + task_heap}", "{=size - outside_heap}"];
        fact(part).or_else(|| {
            sums.into_iter().filter(|_| part == "heap").find_map(|sum| template::fill(sum, &fact))
        })
    }

    /// The exception whose line states the fault, or else the deepest.
    fn link(&self) -> Option<&'a Link> {
        let (links, line) = (&self.shown.sighting.event.links, self.shown.reading.excerpt()?.segment_place());
        links.iter().find(|link| link.excerpt.segment_place() == line).or(links.last())
    }

    /// The same, or the nearest around it that has frames of its own.
    fn thrown(&self) -> Option<&'a Link> {
        let framed = || self.shown.sighting.event.links.iter().rfind(|link| link.origin.is_some());
        self.link().filter(|link| link.origin.is_some()).or_else(framed)
    }

    pub fn value(&self, name: &str) -> Option<String> {
        let (application, shown) = (self.application, self.shown);
        let links = &shown.sighting.event.links;
        let own =
            || shown.reading.hit().and_then(|hit| hit.value(name)).or_else(|| shown.sighting.value(name));
        match name {
            "application" => application.id.map(|id| id.to_string()),
            "process" => self.role.map(|role| application.name_of(role).to_owned()),
            "engine" => own().or(application.engine.map(word)),
            "version" => own().or_else(|| application.version()),
            // Flink replaced Akka in 1.18, and renamed settings with it.
            "latest_version" => {
                let is_akkas = |link: &Link| link.excerpt.focus().starts_with("akka.");
                (application.engine == Some(Engine::Flink) && links.iter().any(is_akkas))
                    .then(|| "1.17".into())
            }
            "node" => self.host(),
            "frame" => shown.sighting.event.user_frame().map(unknown::location),
            "message" => own().or_else(|| shown.reading.excerpt().map(Excerpt::whole_statement)),
            "chain" => own().or_else(|| Some(links.iter().map(Link::message).collect::<Vec<_>>().join("\n"))),
            "thrower" => own().or_else(|| Some(self.thrown()?.origin.as_ref()?.statement())),
            "named_setting" | "named_path" => named(name, &shown.reading.excerpt()?.statement()),
            _ if name.starts_with("larger_") || name == "at_maximum" => {
                own().or_else(|| memory::value(self, name))
            }
            "container_size" => self.container_size(),
            // A worker's heap is not the master's.
            _ if name.starts_with("process_") => {
                let own = self.process.and_then(|own| own.fact(name));
                own.or_else(|| application.fact_of(self.role?, name)).or_else(|| self.as_requested(name))
            }
            _ if name.starts_with("slots_") => own().or_else(|| slots::value(application, name)),
            "container" | "executor" | "task" | "job" => own(),
            _ => own().or_else(|| application.fact(name)),
        }
    }
}
