//! Says what is wrong with a command line, and what was probably meant.

use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{Command, CommandFactory};
use yarndiag::ids::ApplicationId;
use yarndiag::{Error, suggest};

use crate::args::Cli;
use crate::order::{Ordered, commands_with};

/// The options of `yarn logs`, in small letters and without `-` or `_`, and what stands for them.
const HABITS: [(&[&str], &str); 5] = [
    (
        &["applicationid", "appid", "application"],
        "`yarndiag ID` asks the cluster, and `yarndiag FILE --app ID` picks one application from a file",
    ),
    (&["containerid"], "`yarndiag cat INPUT --container ID` prints a container's logs"),
    (
        &["logfiles", "logfile", "logfilespattern"],
        "`yarndiag cat INPUT --log-type NAME` prints the logs of one name",
    ),
    (&["showcontainerloginfo", "showapplicationloginfo", "listnodes"], "`yarndiag ls INPUT` lists the logs"),
    (&["appowner"], "yarndiag finds the owner by itself, so leave it out"),
];

/// Words that people try for the main job, which has no command.
const NO_COMMANDS: [&str; 6] = ["explain", "diagnose", "analyze", "analyse", "logs", "application"];

/// For arguments that could not be parsed.
pub fn of_usage(mut error: clap::Error, root: &Command, ordered: &Ordered) -> String {
    let more = format!("`{} --help` says more", ordered.name);
    if error.kind() == ErrorKind::UnknownArgument {
        let word = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        if let Some(advice) = of_option(&word, root, ordered) {
            return format!("{advice}\n{more}");
        }
        // It would advise passing the option as a file's name.
        error.remove(ContextKind::Suggested);
    }
    error.remove(ContextKind::Usage);
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("For more information"));
    lines.chain([more.as_str()]).collect::<Vec<_>>().join("\n")
}

/// For an option of `yarn logs`, of another command, or with one dash too few.
fn of_option(unknown: &str, root: &Command, ordered: &Ordered) -> Option<String> {
    // Of `-applicationId`, clap names only `-a`.
    let is_cluster = |word: &str| !word.starts_with("--") && word.contains(unknown.trim_start_matches('-'));
    let words = ordered.rest.iter().filter_map(|word| word.to_str()?.split('=').next());
    let mut options = words.filter(|word| word.starts_with('-') && unknown.starts_with('-'));
    let word = options.find(|&word| word == unknown || (!unknown.starts_with("--") && is_cluster(word)))?;

    let plain = word.to_lowercase().replace(['-', '_'], "");
    if let Some((_, advice)) = HABITS.iter().find(|(names, _)| names.contains(&plain.as_str())) {
        return Some(format!("there is no {word}; {advice}"));
    }
    let long = if word.trim_end_matches('v') == "-" { "verbose" } else { word.trim_start_matches('-') };
    let owners: Vec<_> = commands_with(root, long).into_iter().map(|(name, _)| name).collect();
    let is_global = root.get_arguments().any(|own| own.is_global_set() && own.get_long() == Some(long));
    if owners.contains(&ordered.name) || is_global {
        return (!word.starts_with("--")).then(|| format!("there is no {word}; did you mean --{long}?"));
    }
    let called = |name: &String| format!("`{name}{}`", if name == root.get_name() { " INPUT" } else { "" });
    let owners = owners.iter().map(called).collect::<Vec<_>>().join(", ");
    let subject = if word == format!("--{long}") { "it".into() } else { format!("--{long}") };
    (!owners.is_empty())
        .then(|| format!("{} takes no {word}; {subject} is for {owners}", called(&ordered.name)))
}

/// For an error of a command. Without a command's name, a missing file may be a misspelt one.
pub fn of_run(error: &Error, lacks_command: bool) -> String {
    let Some(path) = error.missing_path() else { return error.to_string() };
    let word = path.to_str().filter(|_| path.parent() == Some(Path::new("")));
    let command = word.filter(|_| lacks_command).and_then(of_command);
    let file = suggest::path(path).map(|path| format!("did you mean {}?", path.display()));
    let id = word.filter(|_| file.is_none() && command.is_none()).and_then(of_id);
    [Some(error.to_string()), command, file, id].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn of_command(word: &str) -> Option<String> {
    let root = Cli::command();
    if NO_COMMANDS.contains(&word) {
        return Some("explaining needs no command: `yarndiag INPUT`".into());
    } else if root.find_subcommand(word).is_some() {
        return Some(format!("a command comes before its inputs: `yarndiag {word} …`"));
    }
    let names = root.get_subcommands().map(Command::get_name).chain(["help"]);
    let meant = if word == "list" { "ls" } else { suggest::nearest(word, names)? };
    Some(format!("did you mean the command `yarndiag {meant}`?"))
}

fn of_id(word: &str) -> Option<String> {
    let is_begun = word.to_lowercase().starts_with("application") && !word.contains('.');
    mended_id(word).or_else(|| application(word).err().filter(|_| is_begun))
}

fn mended_id(text: &str) -> Option<String> {
    suggest::application(text).map(|id| format!("did you mean {id}?"))
}

/// Parses the value of `--app`.
pub fn application(text: &str) -> Result<ApplicationId, String> {
    text.parse().map_err(|form: &str| mended_id(text).unwrap_or_else(|| form.into()))
}
