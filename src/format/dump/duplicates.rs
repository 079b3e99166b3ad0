//! Recognises a log that is in one dump twice, as when `yarn logs` was run twice into one file. The next
//! upload of a rolled log has the same name too, but is not a duplicate.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::ids::ContainerId;

/// How much of the start of a log is compared, in addition to the time and the length in its header.
const START_BYTES: u64 = 256;

/// A hash of each log in the dump so far.
#[derive(Default)]
pub(super) struct SeenLogs(HashSet<u64>);

impl SeenLogs {
    /// Records a log, and returns whether it is a duplicate. `after` is the text after the header. An empty
    /// log never counts as a duplicate, because all empty logs look alike.
    pub fn add(&mut self, container: ContainerId, header: &[u8], after: &[u8], length: u64) -> bool {
        let start = &after[..after.len().min(length.min(START_BYTES) as usize)];
        length > 0 && !self.0.insert(FixedState::default().hash_one((container, header, start)))
    }
}
