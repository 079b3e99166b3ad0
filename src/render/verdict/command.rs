//! Builds the `yarndiag cat` command that prints the log lines around a finding's evidence, and the command
//! that compares a run with the last good one.
//!
//! A stored verdict may hold anything. So each word of the command is a number, an id that was parsed, or is
//! quoted for the shell.

use crate::ids::{ApplicationId, ContainerId};
use crate::privacy::secrets::{self, MASK};
use crate::render::inert;
use crate::source::IN_ARCHIVE;
use crate::source::cluster::REPORT;
use crate::verdict::{Evidence, GoodRun, Verdict};

/// Stands for an input that has no name, or none that can be shown.
const PLACEHOLDER: &str = "FILE";
/// If the list of inputs is longer than this, it is written as a glob.
const MAX_LISTED: usize = 160;
/// If a good run's logs are in more places than this, it is named by its id.
const MAX_LOCATIONS: usize = 4;
/// The command shows all evidence within `NEAR` lines of the best line, with `BEFORE` lines before it and
/// `AFTER` lines after it.
const BEFORE: u64 = 10;
const AFTER: u64 = 20;
const NEAR: u64 = 200;

/// Returns the command for a finding's evidence, whose best line comes first. The command comes in parts, and
/// a line may be broken between any two. Returns `None` if no command can show that line. `inputs` are as the
/// user typed them.
pub(super) fn cat_command(
    verdict: &Verdict,
    evidence: &[Evidence],
    inputs: &[String],
) -> Option<Vec<String>> {
    let best = evidence.first()?;
    let inputs = if verdict.anonymized { &[] } else { inputs };
    let (source, chosen) = match &best.container {
        Some(id) => {
            let id: ContainerId = id.parse().ok()?;
            (application_source(id.application, best.part, inputs), Some(format!("--container {id}")))
        }
        None => text_source(verdict, best.input.as_deref().unwrap_or_default(), inputs)?,
    };
    let mut parts = vec![format!("yarndiag cat {source}")];
    parts.extend(chosen);
    if let Some(name) = best.log_type.as_ref().filter(|_| best.container.is_some() || best.part.is_some()) {
        parts.push(option("--log-type", name)?);
    }
    parts.extend(best.part.map(|part| format!("--part {part}")));

    let near =
        evidence.iter().filter(|other| other.log() == best.log() && other.line.abs_diff(best.line) <= NEAR);
    let (first, last) =
        (near.clone().map(|evidence| evidence.line).min()?, near.map(|evidence| evidence.line).max()?);
    parts.push(format!("--lines {}-{}", first.saturating_sub(BEFORE).max(1), last.saturating_add(AFTER)));
    Some(parts)
}

/// Returns the command that compares the verdict's application with a good run, in parts like [`cat_command`].
/// If the good run's locations are too many or can't be shown, its id reads it from the cluster.
pub(super) fn baseline_command(verdict: &Verdict, good: &GoodRun, inputs: &[String]) -> Option<Vec<String>> {
    if verdict.anonymized {
        return None;
    }
    let parsed = |id: &Option<String>| id.as_ref()?.parse::<ApplicationId>().ok();
    let source =
        parsed(&verdict.application.id).map_or(PLACEHOLDER.into(), |id| application_source(id, None, inputs));
    let options: Option<Vec<_>> =
        good.locations.iter().map(|location| option("--baseline", location)).collect();
    let options = options
        .filter(|options| (1..=MAX_LOCATIONS).contains(&options.len()))
        .or_else(|| Some(vec![format!("--baseline {}", parsed(&good.application)?)]))?;
    Some([vec![format!("yarndiag {source}")], options].concat())
}

/// Returns what a command should read to find a container's log. A verdict doesn't say which input has it, so
/// this names all inputs, or else the application's id, which reads from the cluster.
fn application_source(id: ApplicationId, part: Option<u32>, inputs: &[String]) -> String {
    let can_be_read = !inputs.is_empty() && !inputs.iter().any(|input| is_pipe(input));
    let words = inputs.iter().map(|input| path(input)).collect::<Option<Vec<_>>>().filter(|_| can_be_read);
    match words.map(|words| words.join(" ")) {
        Some(listed) if inputs.len() == 1 || listed.len() <= MAX_LISTED => listed,
        // The part's number is valid only for exactly these inputs, so a glob or an id won't do.
        _ if part.is_some() => PLACEHOLDER.into(),
        listed => listed.and_then(|_| glob(inputs)).unwrap_or_else(|| id.to_string()),
    }
}

/// Returns the input that has the file `name`, and the option that selects the file within that input.
fn text_source(verdict: &Verdict, name: &str, inputs: &[String]) -> Option<(String, Option<String>)> {
    let is_typed = |name: &str| inputs.iter().any(|input| input == name);
    if name == REPORT && !is_typed(name) {
        let id: ApplicationId = verdict.application.id.as_ref()?.parse().ok()?;
        return Some((id.to_string(), Some(option("--input", name)?)));
    }
    let (file, member) =
        name.split_once(IN_ARCHIVE).map_or((name, None), |(file, member)| (file, Some(member)));
    // A folder's name can end like an archive's, so this may be an ordinary path.
    let is_below = |input: &String| name.starts_with(input) && input.len() > file.len();
    if member.is_some() && inputs.iter().any(is_below) {
        return is_typed(name).then(|| Some((path(name)?, None)))?;
    }
    let has_name = !(verdict.anonymized || is_pipe(file) || (file == "stdin" && !is_typed(file)));
    let source = path(file).filter(|_| has_name).unwrap_or(PLACEHOLDER.into());
    let chosen = match member {
        Some(_) if verdict.anonymized => Some("--input NAME".into()),
        Some(member) => Some(option("--input", member)?),
        None => None,
    };
    Some((source, chosen))
}

fn is_pipe(input: &str) -> bool {
    ["-", "/dev/stdin"].contains(&input)
        || input.starts_with("/dev/fd/")
        || input.starts_with("/proc/self/fd/")
}

/// Quotes a word for the shell. Returns `None` if it would not be printed exactly, because it has control
/// characters, a secret, or bytes that were not UTF-8.
fn quoted(word: &str) -> Option<String> {
    let is_whole = !word.contains(MASK) && !word.contains(char::REPLACEMENT_CHARACTER);
    let is_shown = inert(word) == word && secrets::mask_secrets(word) == word;
    Some(shlex::try_quote(word).ok().filter(|_| is_whole && is_shown && !word.is_empty())?.into())
}

fn path(name: &str) -> Option<String> {
    Some(format!("{}{}", if name.starts_with('-') { "./" } else { "" }, quoted(name)?))
}

fn option(flag: &str, value: &str) -> Option<String> {
    Some(format!("{flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value)?))
}

/// Returns a glob that matches all these paths. They must have the same number of components.
fn glob(paths: &[String]) -> Option<String> {
    let paths: Vec<Vec<_>> =
        paths.iter().map(|path| path.trim_end_matches('/').split('/').collect()).collect();
    let model = &paths[0];
    // The shell can't expand a URL, and an application's id is not a file.
    let is_id = |path: &[&str]| path.len() == 1 && path[0].parse::<ApplicationId>().is_ok();
    if paths.iter().any(|path| path.len() != model.len() || path[0].ends_with(':') || is_id(path)) {
        return None;
    }
    let literal = |text: &str| if text.is_empty() { Some(String::new()) } else { quoted(text) };
    let step = |(depth, &component): (usize, &&str)| {
        let names = || paths.iter().map(|path| path[depth]);
        if names().all(|name| name == component) {
            return literal(component);
        }
        let start = longest(component.char_indices().map(|(at, _)| &component[..at]), |start| {
            names().all(|name| name.starts_with(start))
        });
        let ends = component.char_indices().rev().map(|(at, _)| &component[at..]);
        let end = longest(ends, |end| names().all(|name| name[start.len()..].ends_with(end)));
        // A star matches no dot at the start of a name, and no empty name.
        let is_missed = |name: &str| start.is_empty() && (name.is_empty() || name.starts_with('.'));
        let words = format!("{}*{}", literal(start)?, literal(end)?);
        (!names().any(is_missed)).then_some(words)
    };
    let glob = model.iter().enumerate().map(step).collect::<Option<Vec<_>>>()?.join("/");
    Some(if glob.starts_with('/') || model[0] == "." { glob } else { format!("./{glob}") })
}

/// Returns the longest text for which `holds` is true. The texts must come in order of length.
fn longest<'t>(texts: impl Iterator<Item = &'t str>, holds: impl Fn(&str) -> bool) -> &'t str {
    texts.take_while(|text| holds(text)).last().unwrap_or_default()
}
