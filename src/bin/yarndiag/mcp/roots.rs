//! The folders and files below which the server may read.

use std::path::{Component, Path, PathBuf};

use yarndiag::store::Address;
use yarndiag::{Error, Input, Result};

pub struct Roots {
    /// Absolute paths without links.
    local: Vec<PathBuf>,
    /// Addresses such as `hdfs://prod/logs`.
    remote: Vec<String>,
}

/// The part of a name that is a path on this machine, if it is one.
fn local_path(name: &str) -> Option<&Path> {
    match Address::parse(name) {
        Some(Address { scheme, path, .. }) => scheme.eq_ignore_ascii_case("file").then_some(Path::new(path)),
        None => Some(Path::new(name)),
    }
}

impl Roots {
    pub fn new(names: &[String]) -> Result<Self> {
        let real =
            |path: &Path| path.canonicalize().map_err(|source| Error::File { path: path.into(), source });
        let local = names.iter().filter_map(|name| local_path(name)).map(real).collect::<Result<_>>()?;
        Ok(Self { local, remote: names.iter().filter(|name| local_path(name).is_none()).cloned().collect() })
    }

    /// Says what may be read, as the end of a sentence.
    pub fn describe(&self) -> String {
        let names =
            self.local.iter().map(|path| path.display().to_string()).chain(self.remote.iter().cloned());
        match names.collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => "only applications by their ids, and no files".into(),
            names => format!("applications by their ids, and files below {names}"),
        }
    }

    /// Whether the name is the address of something on a server, below a root. It makes no connection.
    pub fn has_address(&self, name: &str) -> bool {
        let Some(wanted) = Address::parse(name) else { return false };
        let path = Path::new(wanted.path);
        let is_below = |root: Address| {
            (root.scheme, root.server) == (wanted.scheme, wanted.server) && path.starts_with(root.path)
        };
        // A server may decode a path, and so find `..` where there seemed to be none.
        let may_climb =
            path.components().any(|part| part == Component::ParentDir) || name.contains(['%', '\\']);
        !may_climb && self.remote.iter().filter_map(|root| Address::parse(root)).any(is_below)
    }

    /// Returns the real path of a file or folder below a root. A relative name is tried in each root, and then in
    /// the current folder.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let path = local_path(name)?;
        let candidates = self.local.iter().map(|root| root.join(path)).chain([path.into()]);
        candidates.into_iter().find_map(|path| self.real(&path))
    }

    /// Returns the files at a path that [`Self::find`] gave. It fails if a link in a folder leads out of the roots.
    pub fn open(&self, path: &Path) -> Result<Vec<Input>> {
        let inputs = Input::from_path(path)?;
        let leads_out = |input: &Input| input.local_path().is_none_or(|path| self.real(path).is_none());
        match inputs.iter().any(leads_out) {
            true => Err(Error::Refused(format!(
                "{} holds something that can't be listed, or a link that leads out of the roots; name its files instead",
                path.display()
            ))),
            false => Ok(inputs),
        }
    }

    /// The refusal for a name. It doesn't tell whether something outside the roots exists.
    pub fn refuse(&self, name: &str) -> Error {
        Error::Refused(format!(
            "{name} is not there, or may not be read; this server reads {}",
            self.describe()
        ))
    }

    /// A pipe or a device is left out, since reading it might never end.
    fn real(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok().filter(|real| real.is_file() || real.is_dir());
        real.filter(|real| self.local.iter().any(|root| real.starts_with(root)))
    }
}
