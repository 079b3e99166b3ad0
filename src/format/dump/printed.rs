//! Tells a log that a dump has twice from the next upload of a rolled one, which has the same name.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::ids::ContainerId;

/// How much of a log is compared, beside the time and the length in its header.
const START_BYTES: u64 = 256;

/// A hash for each log.
#[derive(Default)]
pub(super) struct Printed(HashSet<u64>);

impl Printed {
    /// Whether it was there already. `after` is what follows the header. Empty logs are all alike.
    pub fn add(&mut self, container: ContainerId, header: &[u8], after: &[u8], length: u64) -> bool {
        let start = &after[..after.len().min(length.min(START_BYTES) as usize)];
        length > 0 && !self.0.insert(FixedState::default().hash_one((container, header, start)))
    }
}
