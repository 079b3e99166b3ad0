//! The command that shows what surrounds a piece of evidence.
//!
//! A stored verdict may hold anything, so each word is a number, an id that was parsed, or quoted.

use crate::ids::{ApplicationId, ContainerId};
use crate::privacy::secrets::{self, MASK};
use crate::render::inert;
use crate::source::IN_ARCHIVE;
use crate::source::cluster::REPORT;
use crate::verdict::{Evidence, Verdict};

/// Stands for an input that has no name, or none that can be shown.
const PLACEHOLDER: &str = "FILE";
/// Inputs that are longer together are written as a glob.
const MAX_LISTED: usize = 160;
/// The lines before the first piece of evidence, and after the last that is near the best.
const BEFORE: u64 = 10;
const AFTER: u64 = 20;
const NEAR: u64 = 200;

/// For a finding's evidence, the best first. Gives the command's parts, which may each stand on a line
/// of their own, or `None` if no command can show that line. `inputs` are as the user typed them.
pub(super) fn surroundings(
    verdict: &Verdict,
    evidence: &[Evidence],
    inputs: &[String],
) -> Option<Vec<String>> {
    let best = evidence.first()?;
    let inputs = if verdict.anonymized { &[] } else { inputs };
    let (source, chosen) = match &best.container {
        Some(id) => {
            let id: ContainerId = id.parse().ok()?;
            (of_container(id, best.part, inputs), Some(format!("--container {id}")))
        }
        None => of_text(verdict, best.input.as_deref().unwrap_or_default(), inputs)?,
    };
    let mut parts = vec![format!("yarndiag cat {source}")];
    parts.extend(chosen);
    if let Some(name) = best.log_type.as_ref().filter(|_| best.container.is_some() || best.part.is_some()) {
        parts.push(option("--log-type", name)?);
    }
    parts.extend(best.part.map(|part| format!("--part {part}")));

    let near = evidence.iter().filter(|own| own.log() == best.log() && own.line.abs_diff(best.line) <= NEAR);
    let (first, last) = (near.clone().map(|own| own.line).min()?, near.map(|own| own.line).max()?);
    parts.push(format!("--lines {}-{}", first.saturating_sub(BEFORE).max(1), last.saturating_add(AFTER)));
    Some(parts)
}

/// A verdict doesn't say which input has a container's log, so it takes them all, or else the cluster.
fn of_container(id: ContainerId, part: Option<u32>, inputs: &[String]) -> String {
    let can_be_read = !inputs.is_empty() && !inputs.iter().any(|input| is_pipe(input));
    let words = inputs.iter().map(|input| path(input)).collect::<Option<Vec<_>>>().filter(|_| can_be_read);
    match words.map(|words| words.join(" ")) {
        Some(listed) if inputs.len() == 1 || listed.len() <= MAX_LISTED => listed,
        // Which copy of a log has this number depends on the very inputs.
        _ if part.is_some() => PLACEHOLDER.into(),
        listed => listed.and_then(|_| glob(inputs)).unwrap_or_else(|| id.application.to_string()),
    }
}

/// The input that has the file `name`, and the option that chooses the file in it.
fn of_text(verdict: &Verdict, name: &str, inputs: &[String]) -> Option<(String, Option<String>)> {
    let is_typed = |name: &str| inputs.iter().any(|input| input == name);
    if name == REPORT && !is_typed(name) {
        let id: ApplicationId = verdict.application.id.as_ref()?.parse().ok()?;
        return Some((id.to_string(), Some(option("--input", name)?)));
    }
    let (file, member) =
        name.split_once(IN_ARCHIVE).map_or((name, None), |(file, member)| (file, Some(member)));
    // A folder's name can end as an archive's does.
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

/// `None` for what would not be shown as it is: control characters, secrets, and bytes that were not UTF-8.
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

/// One that matches all these paths, if they are equally deep.
fn glob(paths: &[String]) -> Option<String> {
    let paths: Vec<Vec<_>> =
        paths.iter().map(|path| path.trim_end_matches('/').split('/').collect()).collect();
    let model = &paths[0];
    // The shell can't see addresses, and an id is no file.
    let is_id = |path: &[&str]| path.len() == 1 && path[0].parse::<ApplicationId>().is_ok();
    if paths.iter().any(|path| path.len() != model.len() || path[0].ends_with(':') || is_id(path)) {
        return None;
    }
    let literal = |text: &str| if text.is_empty() { Some(String::new()) } else { quoted(text) };
    let step = |(depth, &own): (usize, &&str)| {
        let names = || paths.iter().map(|path| path[depth]);
        if names().all(|name| name == own) {
            return literal(own);
        }
        let start = longest(own.char_indices().map(|(at, _)| &own[..at]), |start| {
            names().all(|name| name.starts_with(start))
        });
        let ends = own.char_indices().rev().map(|(at, _)| &own[at..]);
        let end = longest(ends, |end| names().all(|name| name[start.len()..].ends_with(end)));
        // A star matches no dot at the start of a name, and no empty name.
        let is_missed = |name: &str| start.is_empty() && (name.is_empty() || name.starts_with('.'));
        let words = format!("{}*{}", literal(start)?, literal(end)?);
        (!names().any(is_missed)).then_some(words)
    };
    let glob = model.iter().enumerate().map(step).collect::<Option<Vec<_>>>()?.join("/");
    Some(if glob.starts_with('/') || model[0] == "." { glob } else { format!("./{glob}") })
}

/// Of texts that grow, the last for which `holds` is true.
fn longest<'t>(texts: impl Iterator<Item = &'t str>, holds: impl Fn(&str) -> bool) -> &'t str {
    texts.take_while(|text| holds(text)).last().unwrap_or_default()
}
