//! Opens the inputs that a call names, and keeps what came from a server for the calls that follow.

use yarndiag::store::Stores;
use yarndiag::{ApplicationId, Input, InputCopies, Result, cluster};

use super::roots::Roots;

/// How many ids or addresses are kept. Each takes as much space in the temporary folder as its logs.
const MAX_KEPT: usize = 4;

struct Fetched {
    /// The address, or the application's id.
    name: String,
    report: InputCopies,
    logs: InputCopies,
}

pub struct Sources<'a> {
    roots: &'a Roots,
    stores: &'a Stores,
    /// The one that was used last is at the end.
    fetched: Vec<Fetched>,
}

impl<'a> Sources<'a> {
    pub fn new(roots: &'a Roots, stores: &'a Stores) -> Self {
        Self { roots, stores, fetched: Vec::new() }
    }

    /// `with_report` adds the ResourceManager's report to an application's logs. `refresh` fetches again.
    pub fn open(&mut self, name: &str, with_report: bool, refresh: bool) -> Result<Vec<Input>> {
        if let Some(path) = self.roots.find(name) {
            return self.roots.open(&path);
        }
        let id = ApplicationId::from_whole_id(name);
        if id.is_none() && !self.roots.has_address(name) {
            return Err(self.roots.refuse(name));
        }
        let name = id.map_or(name.into(), |id| id.to_string());
        let kept =
            self.fetched.iter().position(|fetched| fetched.name == name).map(|at| self.fetched.remove(at));
        let fetched = match kept.filter(|_| !refresh) {
            Some(kept) => kept,
            None => self.fetch(name, id)?,
        };
        let report = if with_report { fetched.report.open() } else { Vec::new() };
        let inputs = report.into_iter().chain(fetched.logs.open()).collect();
        self.fetched.push(fetched);
        Ok(inputs)
    }

    fn fetch(&mut self, name: String, id: Option<ApplicationId>) -> Result<Fetched> {
        let (report, logs) = match id {
            Some(id) => cluster::find(id, self.stores).map(|found| (found.report, found.logs))?,
            None => (Vec::new(), Input::from_store_path(&self.stores.resolve(&name)?)?),
        };
        self.fetched.drain(..self.fetched.len().saturating_sub(MAX_KEPT - 1));
        Ok(Fetched { name, report: InputCopies::fetch(report)?, logs: InputCopies::fetch(logs)? })
    }
}
