//! The `patterns` commands, which list, show and test the patterns.

use std::path::PathBuf;

use yarndiag::{Result, render};

use crate::context::Context;
use crate::exit::Exit;
use crate::options::Lang;
use crate::terminal::{print, width};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every pattern
    List,
    /// Show what a pattern matches, with its explanation and fixes
    Show {
        /// The pattern's id as a verdict shows it, such as jvm.class-not-found
        id: String,
        /// The language of the explanation and the fixes
        #[arg(long, value_enum, ignore_case = true, default_value = "en")]
        lang: Lang,
    },
    /// Print every pattern's explanation and fixes, as Markdown
    Catalog,
    /// Check every pattern against its example lines, and every note
    Test {
        /// A folder of your own patterns, to test along with the built-in ones
        #[arg(value_hint = clap::ValueHint::DirPath)]
        dir: Option<PathBuf>,
    },
}

pub fn run(context: &Context, command: &Command) -> Result<Exit> {
    print(match command {
        Command::List => render::patterns(context.library()?.patterns(), width()),
        Command::Show { id, lang } => render::pattern(context.library()?.get(id)?, (*lang).into(), width()),
        Command::Catalog => render::catalog(context.library()?.patterns()),
        Command::Test { dir } => return test(context, dir.as_slice()),
    })?;
    Ok(Exit::Done)
}

fn test(context: &Context, folders: &[PathBuf]) -> Result<Exit> {
    let library = context.library_with(folders)?;
    let failures = library.test();
    let lines: String = failures.iter().map(|failure| render::inert(failure) + "\n").collect();
    let notes = match library.note_count() {
        0 => String::new(),
        1 => " and 1 note".into(),
        count => format!(" and {count} notes"),
    };
    print(format!(
        "{lines}{} patterns{notes} tested, {} failures\n",
        library.patterns().len(),
        failures.len()
    ))?;
    Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed })
}
