//! The engines whose logs yarndiag knows, and their users' words for things.
//!
//! The build script generates [`Engine`] and the names from the profiles in `data/engines/`. The rest of a profile is
//! in `pattern::EngineProfile`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

include!(concat!(env!("OUT_DIR"), "/engines/engine.rs"));

/// The names of each engine, in the order of the enum.
const NAMES: &[EngineNames] = include!(concat!(env!("OUT_DIR"), "/engines/names.rs"));
/// The names to use if the engine is unknown.
const UNKNOWN: EngineNames = include!(concat!(env!("OUT_DIR"), "/engines/unknown_names.rs"));

/// What an engine's users call it and its processes.
pub(super) struct EngineNames {
    pub name: &'static str,
    /// The ApplicationMaster.
    pub master_name: &'static str,
    /// Any other container.
    pub worker_name: &'static str,
    /// The process that runs the job's program, if the engine has a word for it.
    pub driver_name: Option<&'static str>,
}

impl EngineNames {
    pub fn for_engine(engine: Option<Engine>) -> &'static Self {
        engine.map_or(&UNKNOWN, |engine| &NAMES[engine as usize])
    }
}

impl Engine {
    /// Returns the engine's name for people, such as `MapReduce`.
    pub fn display_name(self) -> &'static str {
        EngineNames::for_engine(Some(self)).name
    }
}
