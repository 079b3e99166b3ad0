//! Moves a command's name in front of its options, so that `yarndiag --json ls` means `yarndiag ls --json`.
//! It also has the searches through clap's tree of commands that this needs.

use std::ffi::OsString;

use clap::Command;

/// The process's arguments, divided into the command's name and everything else.
pub struct CommandLine<'a> {
    /// The definition of the command that was named, or of the root if none was.
    pub command: &'a Command,
    /// The command's full name, such as `yarndiag patterns show`.
    pub name: String,
    /// The other arguments, in their order.
    pub rest: Vec<OsString>,
}

impl<'a> CommandLine<'a> {
    pub fn reorder(root: &'a Command, words: impl Iterator<Item = OsString>) -> Self {
        let mut line = Self { command: root, name: root.get_name().into(), rest: words.skip(1).collect() };
        while let Some(at) = first_positional(root, &line.rest)
            && let Some(command) = line.command.find_subcommand(&line.rest[at])
        {
            line.rest.remove(at);
            (line.command, line.name) = (command, format!("{} {}", line.name, command.get_name()));
        }
        line
    }

    /// The arguments in the order that clap expects.
    pub fn words(&self) -> impl Iterator<Item = OsString> {
        self.name.split(' ').map(Into::into).chain(self.rest.iter().cloned())
    }
}

/// The index of the first word that is neither an option nor an option's value.
fn first_positional(root: &Command, words: &[OsString]) -> Option<usize> {
    let takes_value = |long: &str| {
        let mut all = commands_with_option(root, long)
            .into_iter()
            .filter_map(|(_, command)| find_option(command, long));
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

/// The commands that have this long option, each with its full name.
pub fn commands_with_option<'a>(root: &'a Command, long: &str) -> Vec<(String, &'a Command)> {
    let all = [(root.get_name().into(), root)].into_iter().chain(subcommands(root.get_name(), root));
    all.filter(|(_, command)| find_option(command, long).is_some()).collect()
}

/// The commands below `command` at any depth, each with its full name. `name` is the full name of `command`.
pub fn subcommands<'a>(name: &str, command: &'a Command) -> Vec<(String, &'a Command)> {
    let all = command.get_subcommands().flat_map(|child| {
        let name = format!("{name} {}", child.get_name());
        [vec![(name.clone(), child)], subcommands(&name, child)].concat()
    });
    all.collect()
}

fn find_option<'a>(command: &'a Command, long: &str) -> Option<&'a clap::Arg> {
    command.get_arguments().find(|argument| {
        argument.get_long() == Some(long) || argument.get_all_aliases().is_some_and(|all| all.contains(&long))
    })
}
