//! Says what is wrong with a command line, and what was probably meant.

use std::path::Path;

use clap::Command;
use clap::error::{ContextKind, ErrorKind};
use yarndiag::{Error, suggest};

use crate::command_line::{CommandLine, commands_with_option};
use crate::inputs::{parse_application_id, suggest_application_id};

/// Options of `yarn logs` that people type out of habit, in lower case and without `-` or `_`, each with advice.
const YARN_LOGS_OPTIONS: [(&[&str], &str); 5] = [
    (
        &["applicationid", "appid", "application"],
        "`yarndiag ID` asks the cluster, and `yarndiag FILE --app ID` picks one application from a file",
    ),
    (&["containerid"], "`yarndiag cat INPUT --container ID` prints a container's logs"),
    (
        &["logfiles", "logfile", "logfilespattern"],
        "`yarndiag cat INPUT --log-type NAME` prints the logs with that name",
    ),
    (&["showcontainerloginfo", "showapplicationloginfo", "listnodes"], "`yarndiag ls INPUT` lists the logs"),
    (&["appowner"], "yarndiag finds the owner by itself, so leave it out"),
];

/// Command names that people guess for a diagnosis, which needs none.
const GUESSED_COMMANDS: [&str; 6] = ["explain", "diagnose", "analyze", "analyse", "logs", "application"];

/// The message for arguments that clap could not parse.
pub fn explain_usage_error(mut error: clap::Error, root: &Command, line: &CommandLine) -> String {
    let more = format!("run `{} --help` for more", line.name);
    if error.kind() == ErrorKind::UnknownArgument {
        let word = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        if let Some(advice) = explain_unknown_option(&word, root, line) {
            return format!("{advice}\n{more}");
        }
        // Clap's own suggestion would be to pass the option as a file name.
        error.remove(ContextKind::Suggested);
    }
    error.remove(ContextKind::Usage);
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().map(str::trim);
    let lines = lines.filter(|text| !text.is_empty() && !text.starts_with("For more information"));
    lines.chain([more.as_str()]).collect::<Vec<_>>().join("\n")
}

/// Advice for an option that belongs to `yarn logs` or to another command, or that lacks a dash.
fn explain_unknown_option(unknown: &str, root: &Command, line: &CommandLine) -> Option<String> {
    // Clap reads `-applicationId` as a run of short options and reports only `-a`, so find the whole word.
    let has_letter = |word: &str| !word.starts_with("--") && word.contains(unknown.trim_start_matches('-'));
    let words = line.rest.iter().filter_map(|word| word.to_str()?.split('=').next());
    let mut options = words.filter(|word| word.starts_with('-') && unknown.starts_with('-'));
    let word = options.find(|&word| word == unknown || (!unknown.starts_with("--") && has_letter(word)))?;

    let plain = word.to_lowercase().replace(['-', '_'], "");
    if let Some((_, advice)) = YARN_LOGS_OPTIONS.iter().find(|(names, _)| names.contains(&plain.as_str())) {
        return Some(format!("there is no option {word}; {advice}"));
    }
    let long = if word.trim_end_matches('v') == "-" { "verbose" } else { word.trim_start_matches('-') };
    let owners: Vec<_> = commands_with_option(root, long).into_iter().map(|(name, _)| name).collect();
    let is_global =
        root.get_arguments().any(|option| option.is_global_set() && option.get_long() == Some(long));
    if owners.contains(&line.name) || is_global {
        return (!word.starts_with("--"))
            .then(|| format!("there is no option {word}; did you mean --{long}?"));
    }
    let quoted = |name: &String| format!("`{name}{}`", if name == root.get_name() { " INPUT" } else { "" });
    let owners = owners.iter().map(quoted).collect::<Vec<_>>().join(", ");
    let subject = if word == format!("--{long}") { "it".into() } else { format!("--{long}") };
    (!owners.is_empty()).then(|| format!("{} takes no {word}; {subject} is for {owners}", quoted(&line.name)))
}

/// The message for an error that ended a command. If a file is missing, it suggests what was meant: another
/// file, an application id or, if `lacks_command` says that none was named, a command.
pub fn explain_error(error: &Error, root: &Command, lacks_command: bool) -> String {
    let Some(path) = error.missing_path() else { return error.to_string() };
    let word = path.to_str().filter(|_| path.parent() == Some(Path::new("")));
    let command = word.filter(|_| lacks_command).and_then(|word| suggest_command(word, root));
    let file = suggest::path(path).map(|path| format!("did you mean {}?", path.display()));
    let id = word.filter(|_| file.is_none() && command.is_none()).and_then(suggest_id);
    [Some(error.to_string()), command, file, id].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn suggest_command(word: &str, root: &Command) -> Option<String> {
    if GUESSED_COMMANDS.contains(&word) {
        return Some("a diagnosis needs no command: run `yarndiag INPUT`".into());
    } else if root.find_subcommand(word).is_some() {
        return Some(format!("a command comes before its inputs: `yarndiag {word} …`"));
    }
    let names = root.get_subcommands().map(Command::get_name).chain(["help"]);
    let meant = if word == "list" { "ls" } else { suggest::nearest(word, names)? };
    Some(format!("did you mean the command `yarndiag {meant}`?"))
}

fn suggest_id(word: &str) -> Option<String> {
    let looks_like_id = word.to_lowercase().starts_with("application") && !word.contains('.');
    suggest_application_id(word).or_else(|| parse_application_id(word).err().filter(|_| looks_like_id))
}
