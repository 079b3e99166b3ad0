//! Keeps inputs that come from a server in a temporary file, so that they can be read many times and fetched once.

use super::meter::Meter;
use super::opened::Opened;
use super::spool::Spool;
use super::{Content, Input};
use crate::error::Result;

/// The temporary file has no name, and is gone once this and the inputs that it gave are dropped.
#[doc(hidden)]
pub struct InputCopies(Vec<Input>);

impl InputCopies {
    /// What can't be fetched, or not to its end, gives a warning each time that the copies are read.
    pub fn fetch(inputs: Vec<Input>) -> Result<Self> {
        let (mut spool, mut copies) = (Spool::default(), Vec::new());
        for input in inputs {
            let (copy, error) = match input.content.open(&Meter::new(None)) {
                Ok(Opened { mut stream, .. }) => {
                    spool.add(&mut stream).map(|(copy, error)| (Some(copy), error))?
                }
                Err(error) => (None, Some(error)),
            };
            let failure = error.map(|error| Input::unread(&input.name, error));
            copies.extend(copy.map(|copy| Input { content: Content::Spooled(copy), ..input }));
            copies.extend(failure);
        }
        Ok(Self(copies))
    }

    pub fn open(&self) -> Vec<Input> {
        self.0.iter().filter_map(Input::reopen).collect()
    }
}
