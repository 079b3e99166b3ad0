//! The options that every command takes, and what they set up: threads, file stores and patterns.

use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::path::PathBuf;

use yarndiag::store::Stores;
use yarndiag::{Error, Library, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct GlobalOptions {
    /// Also use your own patterns, from the .toml files under DIR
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
    pub patterns: Vec<PathBuf>,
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
        Ok(Self { stores: Stores::from_env(), patterns: options.patterns.clone(), threads })
    }

    /// Loads the patterns. They are never dropped, since freeing their regexes would only delay the exit.
    pub fn library(&self) -> Result<ManuallyDrop<Library>> {
        Library::with_store_paths(&self.stores.resolve_all(&self.patterns)?).map(ManuallyDrop::new)
    }
}
