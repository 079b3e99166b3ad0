//! The `scan` command. It finds every application under some folders, called roots, and writes each one's
//! verdict as a line of JSON.
//!
//! A scan has two phases. First `find` lists the roots and works out where each application's logs are. Then
//! `worker` diagnoses the applications in parallel, and `output` writes their lines in the order of their ids.
//!
//! ```
//! use yarndiag::history::{Filter, Output, Scan, Scope};
//! use yarndiag::store::Stores;
//!
//! let stores = Stores::from_env();
//! let scope = Scope::roots(&[stores.resolve("testdata/aggregated/tfile-lzo")?])?;
//! let scan = Scan::new(&stores, Filter::default());
//! let summary = scan.run(scope, &yarndiag::Library::built_in(), Output::stream(std::io::sink()))?;
//!
//! assert_eq!(summary.read, 1);
//! # Ok::<(), yarndiag::Error>(())
//! ```

mod bundle;
mod files;
mod filter;
mod filter_cache;
mod find;
mod line_update;
mod location;
mod names;
mod output;
mod pool;
mod scope;
mod summary;
mod walk;
mod worker;

use std::io::Write;
use std::num::NonZero;

use sha2::{Digest, Sha256};

use self::files::ApplicationFiles;
pub use self::filter::Filter;
use self::filter_cache::FilterCache;
use self::find::Finder;
pub use self::output::Output;
use self::pool::Permits;
use self::scope::ListLine;
pub use self::scope::Scope;
pub use self::summary::Summary;
use self::worker::Worker;
use crate::parse::{ParseOptions, SerialParser};
use crate::source::store::Stores;
use crate::stored::scan_file::LineIndex;
pub use crate::stored::{ScanDetails, ScanLine};
use crate::{Library, Result, render};

/// A thread that reads from a server mostly waits, so each core gets several.
const REMOTE_THREADS_PER_CORE: usize = 4;
const MIN_REMOTE_THREADS: usize = 16;

/// The settings of a scan.
#[non_exhaustive]
pub struct Scan<'a> {
    pub stores: &'a Stores,
    pub filter: Filter,
    /// The default is one per core, and more if any logs are on a server.
    pub threads: Option<NonZero<usize>>,
    /// Called whenever the scan makes progress.
    pub watcher: &'a dyn Fn(Progress),
}

/// How far a scan has got.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// It has listed this many folders.
    Listing(usize),
    /// It is examining the files whose names don't say which application they belong to.
    Surveying { done: usize, total: usize },
    /// It is going through the applications.
    Reading { done: usize, total: usize },
}

impl<'a> Scan<'a> {
    pub fn new(stores: &'a Stores, filter: Filter) -> Self {
        Self { stores, filter, threads: None, watcher: &|_| {} }
    }

    /// Writes a line for each application that has no line in the output yet, or an outdated one.
    pub fn run(&self, scope: Scope, library: &Library, mut output: Output) -> Result<Summary> {
        let (stored, out, threads) = (output.resume(&scope)?, output.path(), self.threads(&scope));
        let finder = Finder { scan: self, library, threads, stored: &stored, out: out.as_deref() };
        let (found, mut summary) = finder.find(scope)?;
        summary.elsewhere = stored.keys().filter(|id| !found.contains_key(id)).count();
        let version = format!("{}+{}", env!("CARGO_PKG_VERSION"), short_hash(library.hasher()));
        let (permits, cache) = (Permits::new(threads), FilterCache::beside(out.as_deref()));
        let worker = Worker { filter: &self.filter, version, permits, cache };
        let total = found.len();
        pool::in_order(
            found,
            threads,
            || SerialParser::new(library, ParseOptions::default()),
            |parser, (id, locations)| {
                (
                    id,
                    worker.process(
                        parser,
                        ApplicationFiles::list(id, locations, out.as_deref()),
                        stored.get(&id),
                    ),
                )
            },
            |(id, update)| {
                summary.count(&update);
                (self.watcher)(Progress::Reading { done: summary.found, total });
                output.record(id, update)
            },
        )?;
        output.finish()?;
        Ok(summary)
    }

    /// Lists the applications that may pass the filter, without diagnosing them. [`Scope::listed`] reads the list.
    pub fn list(&self, scope: Scope, library: &Library, mut out: impl Write) -> Result<Summary> {
        let threads = self.threads(&scope);
        let finder = Finder { scan: self, library, threads, stored: &LineIndex::new(), out: None };
        let ((found, mut summary), filter) = (finder.find(scope)?, &self.filter);
        let total = found.len();
        pool::in_order(
            found,
            threads,
            || (),
            |(), (application, locations)| {
                let listed =
                    ListLine { application, locations: locations.iter().map(ToString::to_string).collect() };
                let is_excluded = filter.is_before(application)
                    || (filter.needs_files()
                        && filter.rules_out(&ApplicationFiles::list(application, locations, None)));
                (!is_excluded).then_some(listed)
            },
            |listed| {
                summary.found += 1;
                summary.filtered += usize::from(listed.is_none());
                (self.watcher)(Progress::Reading { done: summary.found, total });
                Ok(listed
                    .map_or(Ok(()), |listed| out.write_all(render::unmasked_json_line(&listed).as_bytes()))?)
            },
        )?;
        out.flush()?;
        Ok(summary)
    }

    fn threads(&self, scope: &Scope) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let is_local = scope.paths().all(|path| path.is_local());
        let usual = if is_local { cores } else { MIN_REMOTE_THREADS.max(REMOTE_THREADS_PER_CORE * cores) };
        self.threads.map_or(usual, NonZero::get)
    }
}

/// The first 64 bits of the hash, in hexadecimal.
fn short_hash(hasher: Sha256) -> String {
    format!("{:016x}", u64::from_be_bytes(*hasher.finalize().first_chunk().expect("32 bytes")))
}
