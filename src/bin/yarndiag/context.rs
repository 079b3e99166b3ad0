//! The options that every command takes, and what they set up: threads, file stores and patterns.

use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::path::PathBuf;

use yarndiag::store::Stores;
use yarndiag::{Error, Library, Result};

use crate::options::paths_in_variable;

const PATTERNS_VARIABLE: &str = "YARNDIAG_PATTERNS";

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct GlobalOptions {
    /// Also use your own patterns and notes, from the .toml files under DIR [default: $YARNDIAG_PATTERNS]
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub patterns: Vec<PathBuf>,
    /// Use at most N threads [default: one per core, up to 8]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Print help
    #[arg(short, long, global = true, action = clap::ArgAction::Help)]
    help: (),
}

pub struct Context {
    pub stores: Stores,
    /// The folders that `--patterns` names, or else those that the environment does.
    pub patterns: Vec<PathBuf>,
    has_default_patterns: bool,
    pub threads: Option<NonZero<usize>>,
}

impl Context {
    /// Also starts rayon's global thread pool, so it can be called only once.
    pub fn new(options: &GlobalOptions) -> Result<Self> {
        let threads = options.threads.and_then(|count| NonZero::new(count.into()));
        let count = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count.min(yarndiag::MAX_THREADS));
        let not_started = |error| Error::Refused(format!("cannot start threads: {error}; try --threads 1"));
        pool.use_current_thread().build_global().map_err(not_started)?;
        let has_default_patterns = options.patterns.is_empty();
        let patterns = if has_default_patterns {
            paths_in_variable(PATTERNS_VARIABLE)
        } else {
            options.patterns.clone()
        };
        Ok(Self { stores: Stores::from_env(), patterns, has_default_patterns, threads })
    }

    /// Loads the patterns. They are never dropped, since freeing their regexes would only delay the exit.
    pub fn library(&self) -> Result<ManuallyDrop<Library>> {
        self.library_with(&[])
    }

    /// Like [`Self::library`], as if `--patterns` had also named these folders.
    pub fn library_with(&self, folders: &[PathBuf]) -> Result<ManuallyDrop<Library>> {
        let load = |folders: &[PathBuf]| Library::with_store_paths(&self.stores.resolve_all(folders)?);
        // Whoever types the command may not know that the variable is set.
        let name_variable =
            |error| Error::Refused(format!("{error}\n{PATTERNS_VARIABLE} names these patterns"));
        match (self.has_default_patterns, folders) {
            (true, []) => load(&self.patterns).map_err(name_variable),
            (true, _) => load(folders),
            (false, _) => load(&[&self.patterns, folders].concat()),
        }
        .map(ManuallyDrop::new)
    }
}
