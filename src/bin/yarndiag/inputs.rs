//! What the command line's inputs stand for.

use std::io;
use std::path::{Path, PathBuf};

use yarndiag::cluster::{self, Found};
use yarndiag::ids::ApplicationId;
use yarndiag::store::Stores;
use yarndiag::{Error, Input, Result};

use crate::mistakes;
use crate::progress::meanwhile;

/// The argument that, left out, stands for standard input.
pub const ID: &str = "inputs";

#[derive(clap::Args)]
pub struct Inputs {
    /// An application's id, to ask the cluster in HADOOP_CONF_DIR. Or a path, hdfs:// or s3:// address of:
    /// output of `yarn logs`, aggregated files or their folder, a client's output, a status, a saved
    /// page or a paste, also compressed or in an archive. Or, to show it again, a stored verdict. None, or -, is standard input
    #[arg(id = ID, value_name = "INPUT")]
    pub names: Vec<PathBuf>,
    /// Read only this application, also in a ResourceManager's or NodeManager's log
    #[arg(long, value_name = "ID", value_parser = mistakes::application)]
    app: Option<ApplicationId>,
}

impl Inputs {
    pub fn of(names: &[PathBuf]) -> Self {
        Self { names: names.into(), app: None }
    }

    /// For a verdict: an id stands for the application's logs and the ResourceManager's report.
    pub fn all(&self, stores: &Stores) -> Result<Vec<Input>> {
        open(&self.names, self.app, stores, |_, found| Ok(found.into_inputs()))
    }

    /// An id stands for the logs alone.
    pub fn logs(&self, stores: &Stores) -> Result<Vec<Input>> {
        open(&self.names, self.app, stores, |id, found| match found.logs.is_empty() {
            true => Err(Error::NotFound(format!(
                "the cluster has no logs of {id}; `yarndiag {id}` says how it stands"
            ))),
            false => Ok(found.logs),
        })
    }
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
    let inputs = each(names, |name| match ApplicationId::named_by(name) {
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
