//! Options that several commands share.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use yarndiag::store::{Address, Stores};
use yarndiag::verdict::Language;
use yarndiag::{History, Input, Result};

use crate::terminal::warn;

const HISTORY_VARIABLE: &str = "YARNDIAG_HISTORY";

/// `--format` and `--json`. `F` lists a command's formats, which must include `text` and `json`.
#[derive(Args)]
pub struct FormatOptions<F: ValueEnum + Send + Sync + 'static> {
    /// The output format
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "json")]
    #[arg(default_value = "text", default_value_if("json", "true", "json"))]
    pub format: F,
    /// Short for --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

/// `--history`.
#[derive(Args)]
pub struct HistoryOptions {
    /// Look up the cause and the job in what `yarndiag scan` wrote: how often it happened, the last good run, and
    /// which errors the job also logs when it succeeds [default: $YARNDIAG_HISTORY]
    #[arg(long, value_name = "FILE")]
    history: Vec<PathBuf>,
}

impl HistoryOptions {
    /// Opens the history that the option names, or else the one that the environment does. The user didn't ask for
    /// the latter, so if it is missing or damaged there is only a warning.
    pub fn open(&self, stores: &Stores) -> Result<Option<History>> {
        let inputs = |path: &PathBuf| Input::from_store_path(&stores.resolve(path)?);
        if !self.history.is_empty() {
            let inputs: Vec<_> = self.history.iter().map(inputs).collect::<Result<_>>()?;
            return History::new(inputs.into_iter().flatten().collect()).map(Some);
        }
        let warn_of = |error| warn(&[format!("{HISTORY_VARIABLE}: {}", History::left_out(&error))]);
        let paths = paths_in_variable(HISTORY_VARIABLE);
        let found: Vec<_> =
            paths.iter().filter_map(|path| inputs(path).map_err(warn_of).ok()).flatten().collect();
        Ok((!found.is_empty())
            .then(|| History::new(found).map(History::optional).map_err(warn_of).ok())
            .flatten())
    }
}

/// The value of `--lang`: one of the library's languages.
#[derive(Clone, Copy)]
pub struct Lang(Language);

impl ValueEnum for Lang {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Lang>> = LazyLock::new(|| Language::all().map(Lang).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.code()).aliases(self.0.aliases()))
    }
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        lang.0
    }
}

/// Returns the paths and addresses that an environment variable lists.
pub fn paths_in_variable(name: &str) -> Vec<PathBuf> {
    split_list(&env::var_os(name).unwrap_or_default())
}

/// Splits a list as `PATH` is split, but not at the colons in an address's scheme and server.
fn split_list(list: &OsStr) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    match list.to_str().filter(|_| cfg!(unix)) {
        None => paths.extend(env::split_paths(list)),
        Some(mut rest) => {
            while !rest.is_empty() {
                let path_start = Address::parse(rest).map_or(0, |address| rest.len() - address.path.len());
                let end = rest[path_start..].find(':').map_or(rest.len(), |colon| path_start + colon);
                paths.push(rest[..end].into());
                rest = rest.get(end + 1..).unwrap_or_default();
            }
        }
    }
    paths.retain(|path| !path.as_os_str().is_empty());
    paths
}

#[cfg(unix)]
#[test]
fn a_list_is_split_between_addresses_and_not_within_them() {
    let paths = ["team", "hdfs://nn1:8020/etc/team", "/etc/x", "hdfs:/a", "s3a://bucket/b", "file:///c", "d"];
    assert_eq!(split_list(format!(":{}::", paths.join(":")).as_ref()), paths.map(PathBuf::from));
    assert!(split_list("".as_ref()).is_empty());
}
