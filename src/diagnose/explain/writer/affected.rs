//! Works out which process a fault is about, and looks up the facts that hold for it.

use crate::diagnose::collect::{Application, ClassifiedEvent, Process};
use crate::ids::ContainerId;
use crate::parse::Thread;
use crate::pattern::{EngineProfile, Fact, MemoryModel, PROCESS_PREFIX, RoleFact, template};
use crate::text::words::word;
use crate::verdict::Role;

/// The process that a fault is about. It need not be the process that logged the fault, and the input may
/// lack its logs.
pub(super) struct AffectedProcess<'p, 'a> {
    pub application: &'p Application<'a>,
    pub shown: ClassifiedEvent<'p, 'a>,
    pub role: Option<Role>,
    pub container: Option<ContainerId>,
    pub process: Option<&'p Process<'a>>,
}

impl<'p, 'a> AffectedProcess<'p, 'a> {
    pub fn new(application: &'p Application<'a>, shown: ClassifiedEvent<'p, 'a>) -> Self {
        let logger = application.process_of(shown.event);
        let named = application.named_by(shown.event);
        let whose = shown.event.value(Fact::Whose);
        let whose = [Role::Master, Role::Worker].into_iter().find(|role| Some(word(role)) == whose);
        let process = match named {
            Some(id) => application.container(id),
            None => logger.filter(|logger| whose.is_none_or(|role| logger.role == Some(role))),
        };
        let by_number = named.map(|id| if id.is_first() { Role::Master } else { Role::Worker });
        let by_frames = match shown.event.occurrence.thread {
            Thread::Task => Some(Role::Worker),
            Thread::Program if EngineProfile::for_engine(shown.event.occurrence.engine).has_client_mode => {
                Some(if application.is_client_mode() { Role::Client } else { Role::Master })
            }
            _ => None,
        };
        let role = process.and_then(|process| process.role).or(whose).or(by_number).or(by_frames);
        Self {
            application,
            shown,
            role,
            container: named.or(process.and_then(|process| process.container)),
            process,
        }
    }

    /// Returns the host that the fault happened on. A host that the fault's own pattern captured comes first.
    /// After that, the header of the container's log is preferred to a message, which may spell the same host
    /// differently.
    pub fn host(&self) -> Option<String> {
        let blamed = self.shown.classification.pattern_match().and_then(|matched| matched.value(Fact::Node));
        let by_container = || self.application.host_of(self.container?).map(str::to_owned);
        blamed.or_else(by_container).or_else(|| self.shown.event.value(Fact::Node))
    }

    /// Returns a value that the fault's event gives, preferably by the match that the finding is about.
    pub fn captured(&self, name: &str) -> Option<String> {
        self.shown
            .classification
            .pattern_match()
            .and_then(|matched| matched.value_named(name))
            .or_else(|| self.shown.event.value_named(name))
    }

    /// Returns a fact as it holds for this fault: by its event, or else by its process or its application.
    pub fn fact(&self, fact: Fact) -> Option<String> {
        self.fact_named(fact.name())
    }

    /// Like [`Self::fact`], for a name that a pattern chose.
    pub fn fact_named(&self, name: &str) -> Option<String> {
        let Some(part) = name.strip_prefix(PROCESS_PREFIX) else {
            return self.captured(name).or_else(|| self.application.fact_named(name));
        };
        // Such a fact comes only from processes in the same role, because a worker's heap is not the master's.
        let logged = self.process.and_then(|process| process.fact_named(name));
        logged.or_else(|| self.application.fact_in_role(self.role?, name)).or_else(|| self.as_requested(part))
    }

    /// Returns the size that YARN states for a container that it killed, or else the size that the engine asked
    /// for. Flink's memory model has a finer split, and doesn't use it.
    pub fn container_size(&self) -> Option<String> {
        let by_role = || self.application.fact_named(&RoleFact::Size.name_for(self.role?));
        let by_phase = || {
            let phase = self.fact(Fact::ProcessPhase)?;
            Some(self.application.fact_named(&Fact::phase_size_name(&phase))? + "m")
        };
        let size = self.shown.event.value(Fact::Physical).or_else(by_role).or_else(by_phase);
        size.filter(|_| self.application.profile().memory_model != MemoryModel::Flink)
    }

    /// Returns the size of a part of the process's memory, such as `heap`, that its master or client asked for.
    /// It stands in where the input has no launch script.
    fn as_requested(&self, part: &str) -> Option<String> {
        let role = self.role?;
        let requested = |part: &str| self.application.fact_named(&RoleFact::prefixed(role, part));
        let sum = |(left, sign, right): (RoleFact, char, RoleFact)| {
            template::fill(&format!("{{={} {sign} {}}}", left.name(), right.name()), &requested)
        };
        let heap_sums = [
            (RoleFact::FrameworkHeap, '+', RoleFact::TaskHeap),
            (RoleFact::Size, '-', RoleFact::OutsideHeap),
        ];
        requested(part).or_else(|| {
            heap_sums.into_iter().filter(|_| RoleFact::from_name(part) == Some(RoleFact::Heap)).find_map(sum)
        })
    }
}
