//! What a cluster has of one application, as the commands get it.

use crate::message::Text;
use crate::source::Input;

/// The name of the input that holds the report. The report is put together from several replies, so it can't
/// be named by one address.
pub(crate) const REPORT: &str = "YARN's report";

/// An application's inputs. Whatever could not be fetched is among them too, as an input that gives a warning
/// when it is read.
#[non_exhaustive]
pub struct Found {
    /// What the ResourceManager says, in the layout of `yarn application -status`.
    pub report: Vec<Input>,
    pub logs: Vec<Input>,
    /// Why no logs are to be expected, if `logs` is empty.
    pub why_no_logs: Text,
}

impl Found {
    pub fn into_inputs(self) -> Vec<Input> {
        self.report.into_iter().chain(self.logs).collect()
    }
}

/// What happened to an application that is being followed.
pub enum Update {
    /// Its report or its logs have changed. These are all of them so far.
    Inputs(Vec<Input>),
    /// Its state has changed, or a server has stopped or resumed answering.
    Notice(Text),
}

/// What following an application ends with.
#[non_exhaustive]
pub struct Followed {
    pub found: Found,
    /// This is false if following stopped because no ResourceManager answered.
    pub saw_end: bool,
}
