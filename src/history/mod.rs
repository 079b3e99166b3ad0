//! `scan`: a verdict for every application below some roots, one a line.
//!
//! ```
//! use yarndiag::history::{Filter, Output, Scan, Scope};
//! use yarndiag::store::Stores;
//!
//! let stores = Stores::from_env();
//! let scope = Scope::roots(&[stores.place("testdata/aggregated/tfile-lzo")?])?;
//! let scan = Scan::new(&stores, Filter::default());
//! let summary = scan.run(scope, &yarndiag::Library::built_in(), Output::stream(std::io::sink()))?;
//!
//! assert_eq!(summary.read, 1);
//! # Ok::<(), yarndiag::Error>(())
//! ```

mod bundle;
mod filter;
mod find;
mod logs;
mod memo;
mod names;
mod output;
mod pool;
mod reader;
mod scope;
mod summary;
mod walk;

use std::io::Write;
use std::num::NonZero;

use sha2::{Digest, Sha256};

pub use self::filter::Filter;
use self::find::Finder;
use self::logs::Logs;
use self::memo::Memo;
pub use self::output::Output;
use self::pool::Permits;
use self::reader::Reader;
use self::scope::Listed;
pub use self::scope::Scope;
pub use self::summary::Summary;
use crate::parse::{SerialParser, Tuning};
use crate::source::store::Stores;
use crate::stored::scan_file::LineIndex;
pub use crate::stored::{Line, ScanDetails};
use crate::{Library, Result, render};

/// A server keeps a thread waiting for most of the time, so each core gets several.
const REMOTE_THREADS_OF_CORE: usize = 4;
const MIN_REMOTE_THREADS: usize = 16;

/// How to scan.
#[non_exhaustive]
pub struct Scan<'a> {
    pub stores: &'a Stores,
    pub filter: Filter,
    /// By default one for each core, and more for logs on a server.
    pub threads: Option<NonZero<usize>>,
    /// Is told how the work goes.
    pub watcher: &'a dyn Fn(Progress),
}

/// How far a scan has got.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// It has listed so many folders.
    Listing(usize),
    /// It looks into the files whose names don't say whose they are.
    Surveying { done: usize, total: usize },
    /// It goes through the applications.
    Reading { done: usize, total: usize },
}

impl<'a> Scan<'a> {
    pub fn new(stores: &'a Stores, filter: Filter) -> Self {
        Self { stores, filter, threads: None, watcher: &|_| {} }
    }

    /// Writes a line for each application that the output lacks, or has in an older state.
    pub fn run(&self, scope: Scope, library: &Library, mut output: Output) -> Result<Summary> {
        let (stored, out, threads) = (output.resume(&scope)?, output.path(), self.threads(&scope));
        let finder = Finder { scan: self, library, threads, stored: &stored, out: out.as_deref() };
        let (found, mut summary) = finder.find(scope)?;
        summary.elsewhere = stored.keys().filter(|id| !found.contains_key(id)).count();
        let version = format!("{}+{}", env!("CARGO_PKG_VERSION"), short_hash(library.hasher()));
        let (permits, memo) = (Permits::new(threads), Memo::beside(out.as_deref()));
        let reader = Reader { filter: &self.filter, version, permits, memo };
        let total = found.len();
        pool::in_order(
            found,
            threads,
            || SerialParser::new(library, Tuning::default()),
            |solo, (id, locations)| {
                (id, reader.step(solo, Logs::list(id, locations, out.as_deref()), stored.get(&id)))
            },
            |(id, step)| {
                summary.count(&step);
                (self.watcher)(Progress::Reading { done: summary.found, total });
                output.take(id, step)
            },
        )?;
        output.finish()?;
        Ok(summary)
    }

    /// Writes a line for each application that may pass the filter, for [`Scope::listed`] to read.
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
                    Listed { application, locations: locations.iter().map(ToString::to_string).collect() };
                let is_out = filter.is_before(application)
                    || (filter.needs_files() && filter.rules_out(&Logs::list(application, locations, None)));
                (!is_out).then_some(listed)
            },
            |listed| {
                summary.found += 1;
                summary.filtered += usize::from(listed.is_none());
                (self.watcher)(Progress::Reading { done: summary.found, total });
                Ok(listed.map_or(Ok(()), |listed| out.write_all(render::json_line(&listed).as_bytes()))?)
            },
        )?;
        out.flush()?;
        Ok(summary)
    }

    fn threads(&self, scope: &Scope) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let is_local = scope.places().all(|place| place.is_local());
        let usual = if is_local { cores } else { MIN_REMOTE_THREADS.max(REMOTE_THREADS_OF_CORE * cores) };
        self.threads.map_or(usual, NonZero::get)
    }
}

fn short_hash(hasher: Sha256) -> String {
    format!("{:016x}", u64::from_be_bytes(*hasher.finalize().first_chunk().expect("32 bytes")))
}
