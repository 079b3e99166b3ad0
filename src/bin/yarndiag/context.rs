//! What every command works with: threads, stores and patterns.

use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::path::PathBuf;

use yarndiag::store::Stores;
use yarndiag::{Error, Library, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct Shared {
    /// Add the patterns in the .toml files below DIR
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub patterns: Vec<PathBuf>,
    /// Use at most N threads [default: one for each core, up to 8]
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
    pub fn new(shared: &Shared) -> Result<Self> {
        let threads = shared.threads.and_then(|count| NonZero::new(count.into()));
        let count = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count.min(yarndiag::MAX_THREADS));
        let unstarted =
            |error| Error::Refused(format!("cannot start threads: {error}; --threads 1 needs none"));
        pool.use_current_thread().build_global().map_err(unstarted)?;
        Ok(Self { stores: Stores::from_env(), patterns: shared.patterns.clone(), threads })
    }

    /// Freeing the patterns and their regexes just before the process ends would only cost time.
    pub fn library(&self) -> Result<ManuallyDrop<Library>> {
        Library::with_places(&self.stores.places(&self.patterns)?).map(ManuallyDrop::new)
    }
}
