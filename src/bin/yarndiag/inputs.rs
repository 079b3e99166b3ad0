//! Turns the inputs on the command line (paths, addresses, application ids and `-`) into the library's inputs.

use std::io;
use std::path::{Path, PathBuf};

use yarndiag::cluster::{self, Found};
use yarndiag::ids::ApplicationId;
use yarndiag::store::Stores;
use yarndiag::{Baseline, Error, Input, Library, Result, suggest};

use crate::progress::{with_progress, with_spinner};

/// Clap's id for the positional argument. A command reads standard input if that argument is left out.
pub const ID: &str = "inputs";

#[derive(clap::Args)]
pub struct Inputs {
    /// An application id, which is looked up on the cluster in HADOOP_CONF_DIR, or a path or an hdfs://, s3://,
    /// gs:// or abfs:// address. A file may hold the output of `yarn logs`, aggregated logs, the client's output, YARN's status, a
    /// saved web page, pasted text or a stored verdict, and may be compressed or an archive. A folder is read
    /// whole. With no INPUT, or with -, standard input is read
    #[arg(id = ID, value_name = "INPUT")]
    pub names: Vec<PathBuf>,
    /// Read only this application's logs, including its lines in a ResourceManager's or NodeManager's log
    #[arg(long, value_name = "ID", value_parser = parse_application_id)]
    app: Option<ApplicationId>,
}

impl Inputs {
    /// Returns the names as they go into suggested `yarndiag cat` commands.
    pub fn masked_names(&self) -> Vec<String> {
        self.names.iter().map(|name| yarndiag::mask_secrets(&name.to_string_lossy())).collect()
    }

    /// An application id gives that application's logs and the ResourceManager's report on it.
    pub fn logs_and_report(&self, stores: &Stores) -> Result<Vec<Input>> {
        open(&self.names, self.app, stores, |_, found| Ok(found.into_inputs()))
    }

    /// Returns the application to follow, and opens the other inputs. The id means the cluster even if a file has
    /// that name, because a file can't be followed.
    pub fn followed_and_others(&self, stores: &Stores) -> Result<(ApplicationId, Vec<Input>)> {
        let id_in = |name: &PathBuf| ApplicationId::from_whole_id(name.to_str()?);
        let (ids, others): (Vec<_>, Vec<_>) = self.names.iter().cloned().partition(|it| id_in(it).is_some());
        let (Some(id), 1) = (ids.first().and_then(id_in), ids.len()) else {
            return Err(Error::Refused("--follow needs the id of one application as its input".into()));
        };
        let others = Self { names: others, app: self.app };
        Ok((id, if others.names.is_empty() { Vec::new() } else { others.logs_and_report(stores)? }))
    }

    /// An application id gives only that application's logs.
    pub fn logs(&self, stores: &Stores) -> Result<Vec<Input>> {
        open(&self.names, self.app, stores, |id, found| match found.logs.is_empty() {
            true => Err(Error::NotFound(format!(
                "the cluster has no logs of {id}: {}\n`yarndiag {id}` shows its state",
                found.why_no_logs
            ))),
            false => Ok(found.logs),
        })
    }
}

/// Reads the good run that `--baseline` names, if it was given.
pub fn baseline(names: &[PathBuf], stores: &Stores, library: &Library) -> Result<Option<Baseline>> {
    if names.is_empty() {
        return Ok(None);
    }
    let inputs = Inputs { names: names.into(), app: None }.logs_and_report(stores)?;
    with_progress(inputs, |inputs| yarndiag::baseline(inputs, library)).map(Some)
}

/// Treats every name as a file or a folder, even one that looks like an application id.
pub fn files(names: &[PathBuf], stores: &Stores) -> Result<Vec<Input>> {
    open_each(names, |name| Input::from_store_path(&stores.resolve(name)?))
}

/// `from_cluster` chooses the inputs from what the cluster has for an application id.
fn open(
    names: &[PathBuf],
    only: Option<ApplicationId>,
    stores: &Stores,
    from_cluster: fn(ApplicationId, Found) -> Result<Vec<Input>>,
) -> Result<Vec<Input>> {
    let inputs = open_each(names, |name| match ApplicationId::named_by(name) {
        Some(id) => from_cluster(
            id,
            with_spinner(format!("asking the cluster about {id}"), || cluster::find(id, stores))?,
        ),
        None => Input::from_store_path(&stores.resolve(name)?),
    })?;
    Ok(inputs.into_iter().map(|input| only.into_iter().fold(input, Input::only)).collect())
}

/// Calls `open` for each name. An empty list, or the name `-`, stands for standard input.
fn open_each(names: &[PathBuf], open: impl Fn(&Path) -> Result<Vec<Input>>) -> Result<Vec<Input>> {
    let stdin = || vec![Input::from_reader("stdin", io::stdin())];
    let each = names.iter().map(|name| if name.as_os_str() == "-" { Ok(stdin()) } else { open(name) });
    let inputs = if names.is_empty() { vec![stdin()] } else { each.collect::<Result<_>>()? };
    Ok(inputs.into_iter().flatten().collect())
}

/// Parses the value of `--app`. The error suggests a correction, or else shows what an id looks like.
pub fn parse_application_id(text: &str) -> std::result::Result<ApplicationId, String> {
    text.parse().map_err(|expected: &str| suggest_application_id(text).unwrap_or_else(|| expected.into()))
}

pub fn suggest_application_id(text: &str) -> Option<String> {
    suggest::application(text).map(|id| format!("did you mean {id}?"))
}
