//! Recognizes an engine by its log names, classes, loggers and jars, which its profile in `data/engines/` lists.
//! What an engine's messages mean is in the patterns.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::parse::{self, Event, LogDigest};
use crate::pattern::packages::{DUPLICATE_LOGS, ENGINE_PACKAGES, LOGGERS};
use crate::source::jars::names;
use crate::verdict::{Engine, Role};

static PACKAGE_SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(ENGINE_PACKAGES.iter().map(|(package, _)| package))
        .expect("the packages are few and short")
});

/// Returns the engine, and the role of the process, that write a log with this file name.
pub fn by_log_name(log: &LogDigest) -> Option<(Engine, Role)> {
    let name = log.section.name.log_type.as_deref()?;
    Engine::ALL.iter().find_map(|&engine| {
        let profile = engine.profile();
        let roles = [(profile.master_logs, Role::Master), (profile.worker_logs, Role::Worker)];
        let (_, role) = roles.into_iter().find(|(prefixes, _)| starts_with_any(name, prefixes))?;
        Some((engine, role))
    })
}

/// Whether the log repeats another log of its process in a different form, as Tez's history file does.
pub fn is_copy(log: &LogDigest) -> bool {
    log.section.name.log_type.as_deref().is_some_and(|name| starts_with_any(name, DUPLICATE_LOGS))
}

/// Returns the engine of the first class that the text names in one of the engines' packages.
pub fn named_in(text: &str) -> Option<Engine> {
    PACKAGE_SEARCH.find(text).and_then(|found| parse::engine_for_class(&text.as_bytes()[found.start()..]))
}

/// Returns the engine's version, taken from the name of a core jar that the logger printed after a frame.
/// Other jars don't count, because a connector may be built for another version.
pub fn version_in_frames(occurrence: &Event, engine: Engine) -> Option<String> {
    let core_jars = Some(engine.profile().core_jars).filter(|jars| !jars.is_empty())?;
    occurrence.exceptions.iter().find_map(|exception| {
        let jar = parse::tagged_jar(exception.origin.as_ref()?.statement().as_bytes())?;
        let stem = Some(names::stem(&jar)).filter(|stem| core_jars.contains(stem))?;
        // After the stem come Scala's version, if any, and then the engine's.
        let (_, version) = jar[stem.len()..].strip_suffix(".jar")?.split_once('-')?;
        let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        is_plain.then(|| version.to_owned())
    })
}

/// Whether a record's header names a logger of an engine or of Hadoop.
pub fn is_logger(header: &str) -> bool {
    header.split([' ', '[', ']', '|']).any(|name| starts_with_any(name, LOGGERS))
}

fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}
