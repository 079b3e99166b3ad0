//! What the command line's inputs stand for.

use std::io;
use std::path::{Path, PathBuf};

use yarndiag::cluster::{self, Found};
use yarndiag::ids::ApplicationId;
use yarndiag::store::Stores;
use yarndiag::{Error, Input, Result};

use crate::progress::meanwhile;

/// For a verdict: an id stands for the application's logs and the ResourceManager's report.
pub fn all(names: &[PathBuf], only: Option<ApplicationId>, stores: &Stores) -> Result<Vec<Input>> {
    open(names, only, stores, |_, found| Ok(found.into_inputs()))
}

/// An id stands for the logs alone.
pub fn logs(names: &[PathBuf], only: Option<ApplicationId>, stores: &Stores) -> Result<Vec<Input>> {
    open(names, only, stores, |id, found| match found.logs.is_empty() {
        true => Err(Error::NotFound(format!(
            "the cluster has no logs of {id}; `yarndiag {id}` says how it stands"
        ))),
        false => Ok(found.logs),
    })
}

/// No name is taken for an id.
pub fn files(names: &[PathBuf], stores: &Stores) -> Result<Vec<Input>> {
    each(names, |name| Input::from_place(&stores.place(name)?))
}

fn open(
    names: &[PathBuf],
    only: Option<ApplicationId>,
    stores: &Stores,
    of_cluster: fn(ApplicationId, Found) -> Result<Vec<Input>>,
) -> Result<Vec<Input>> {
    let inputs = each(names, |name| match id_in(name) {
        Some(id) => {
            of_cluster(id, meanwhile(format!("asking the cluster about {id}"), || cluster::find(id, stores))?)
        }
        None => Input::from_place(&stores.place(name)?),
    })?;
    Ok(inputs.into_iter().map(|input| only.into_iter().fold(input, Input::only)).collect())
}

/// No name, or `-`, is standard input.
fn each(names: &[PathBuf], open: impl Fn(&Path) -> Result<Vec<Input>>) -> Result<Vec<Input>> {
    let stdin = || vec![Input::from_reader("stdin", io::stdin())];
    let each = names.iter().map(|name| if name.as_os_str() == "-" { Ok(stdin()) } else { open(name) });
    let inputs = if names.is_empty() { vec![stdin()] } else { each.collect::<Result<_>>()? };
    Ok(inputs.into_iter().flatten().collect())
}

/// A file or a folder of that name comes first: `hdfs dfs -get` leaves one.
fn id_in(name: &Path) -> Option<ApplicationId> {
    let text = name.to_str().filter(|_| name.symlink_metadata().is_err())?;
    let is_id =
        ["application_", "appattempt_", "container_", "job_"].iter().any(|kind| text.starts_with(kind));
    let is_whole = text.split('_').skip(1).all(|part| part.trim_start_matches('e').parse::<u64>().is_ok());
    text.parse().ok().filter(|_| is_id && is_whole)
}
