//! The `scan` command, which diagnoses every application under some folders.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use yarndiag::history::{Filter, Output, Progress, Scan, Scope};
use yarndiag::store::{Address, Stores};
use yarndiag::{Error, Result};

use crate::context::Context;
use crate::criteria::CriteriaOptions;
use crate::terminal::{tell, warn};

const EXAMPLES: &str = "\
Examples:
  yarndiag scan hdfs:///tmp/logs --out verdicts.jsonl
  yarndiag scan /var/log/hadoop-yarn/containers --failed --since 7d --out -";

/// Without `-v`, at most this many skipped folders and this many skipped files get a warning.
const MAX_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Folders or archives of logs in any layout, as paths or as hdfs://, s3://, gs:// or abfs:// addresses
    #[arg(value_name = "ROOT", required_unless_present = "from_list", conflicts_with = "from_list")]
    roots: Vec<PathBuf>,
    /// The file to write, or - for standard output. If an earlier scan wrote the file, this scan resumes it
    #[arg(long, value_name = "FILE", required_unless_present = "list", conflicts_with = "list")]
    out: Option<PathBuf>,
    #[command(flatten)]
    criteria: CriteriaOptions,
    /// Only applications that failed, are stuck or have a root cause, and those whose logs can't be read
    #[arg(long)]
    failed: bool,
    /// Don't diagnose; list each application and where its logs are, for --from-list
    #[arg(long, conflicts_with = "from_list")]
    list: bool,
    /// Scan the applications in FILE, which holds lines that --list printed. - is standard input
    #[arg(long, value_name = "FILE")]
    from_list: Option<PathBuf>,
    /// Name every file and folder that is skipped
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Accepted and ignored, since a scan always writes JSON
    #[arg(long, hide = true)]
    json: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (stores, filter, library) = (&context.stores, arguments.filter()?, context.library()?);
    let out = arguments.out.as_deref().filter(|out| out.as_os_str() != "-");
    if out.and_then(Path::to_str).and_then(Address::parse).is_some() {
        return Err(Error::Refused(
            "--out takes a path: yarndiag only reads from a cluster, so write a local file and copy it there"
                .into(),
        ));
    }
    let scope = arguments.scope(stores)?;
    // If the verdicts themselves go to the terminal, a bar would only garble them.
    let is_shown = io::stderr().is_terminal() && (out.is_some() || !io::stdout().is_terminal());
    let bar = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let bar =
        bar.with_style(style("{spinner} {human_pos} folders listed")).with_finish(ProgressFinish::AndClear);
    let watcher = |progress| update_bar(&bar, progress);
    let mut scan = Scan::new(stores, filter);
    (scan.threads, scan.watcher) = (context.threads, &watcher);
    let summary = match out {
        _ if arguments.list => scan.list(scope, &library, BufWriter::new(io::stdout().lock())),
        Some(path) => scan.run(scope, &library, Output::file(path)?),
        None => scan.run(scope, &library, Output::stream(io::stdout().lock())),
    }?;
    bar.finish_and_clear();
    for all in [&summary.skipped_folders, &summary.skipped_files] {
        let named = if arguments.verbose > 0 { all.len() } else { all.len().min(MAX_NAMED) };
        warn(&all[..named]);
        if named < all.len() {
            tell(&format!("warning: and {} more, which -v lists", all.len() - named));
        }
    }
    tell(&summary.to_string());
    Ok(())
}

impl Arguments {
    fn filter(&self) -> Result<Filter> {
        let mut filter = Filter::default();
        (filter.criteria, filter.failed) = (self.criteria.criteria()?, self.failed);
        Ok(filter)
    }

    fn scope(&self, stores: &Stores) -> Result<Scope> {
        match &self.from_list {
            Some(path) if path.as_os_str() == "-" => Scope::listed("stdin", io::stdin(), stores),
            Some(path) => {
                let file = File::open(path).map_err(|source| Error::File { path: path.clone(), source })?;
                Scope::listed(&path.to_string_lossy(), file, stores)
            }
            None => Scope::roots(&stores.resolve_all(&self.roots)?),
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("a valid template")
}

fn update_bar(bar: &ProgressBar, progress: Progress) {
    let (done, total, what) = match progress {
        Progress::Listing(count) => return bar.set_position(count as u64),
        Progress::Surveying { done, total } => (done, total, "files examined"),
        Progress::Reading { done, total } => (done, total, "applications"),
    };
    if done == 1 {
        bar.set_style(style(&format!("{{wide_bar}} {{human_pos}} of {{human_len}} {what}, {{eta}} left")));
        bar.set_length(total as u64);
        bar.reset();
    }
    bar.set_position(done as u64);
}
