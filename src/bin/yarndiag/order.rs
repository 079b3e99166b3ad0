//! Puts a command's name before its options, so that they mean the same on either side of it.

use std::ffi::OsString;

use clap::Command;

use crate::args;

pub struct Ordered<'a> {
    pub command: &'a Command,
    /// The words that call it: `yarndiag patterns show`.
    pub name: String,
    pub rest: Vec<OsString>,
}

impl<'a> Ordered<'a> {
    pub fn of(root: &'a Command, words: impl Iterator<Item = OsString>) -> Self {
        let mut ordered = Self { command: root, name: root.get_name().into(), rest: words.skip(1).collect() };
        while let Some(at) = first_free(root, &ordered.rest)
            && let Some(command) = ordered.command.find_subcommand(&ordered.rest[at])
        {
            ordered.rest.remove(at);
            (ordered.command, ordered.name) = (command, format!("{} {}", ordered.name, command.get_name()));
        }
        ordered
    }

    pub fn words(&self) -> impl Iterator<Item = OsString> {
        self.name.split(' ').map(Into::into).chain(self.rest.iter().cloned())
    }
}

/// Where the first word stands that is neither an option nor an option's value.
fn first_free(root: &Command, words: &[OsString]) -> Option<usize> {
    let takes_value = |long: &str| {
        let mut all = commands_with(root, long).into_iter().filter_map(|(_, command)| option(command, long));
        all.any(|option| option.get_action().takes_values())
    };
    let mut words = words.iter().map(|word| word.to_string_lossy()).enumerate();
    while let Some((at, word)) = words.next() {
        match word.strip_prefix("--") {
            Some("") => return None,
            Some(long) if takes_value(long) => drop(words.next()),
            _ if word.starts_with('-') && word != "-" => {}
            _ => return Some(at),
        }
    }
    None
}

/// The commands that have this long option, each with the words that call it.
pub fn commands_with<'a>(root: &'a Command, long: &str) -> Vec<(String, &'a Command)> {
    let all = [(root.get_name().into(), root)].into_iter().chain(args::below(root.get_name(), root));
    all.filter(|(_, command)| option(command, long).is_some()).collect()
}

fn option<'a>(command: &'a Command, long: &str) -> Option<&'a clap::Arg> {
    command.get_arguments().find(|own| {
        own.get_long() == Some(long) || own.get_all_aliases().is_some_and(|all| all.contains(&long))
    })
}
