//! The magic number that marks a TFile's two ends, and the search for it in a stream of several TFiles. Both
//! the decompressor and the reader of records use it to find the next file.

use super::window::Window;

pub(super) const MAGIC: [u8; 16] = *b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50";

/// Returns how many of the buffered bytes come before the blocks of another TFile, and whether those blocks
/// start right after them.
///
/// `hdfs dfs -cat FOLDER/*` and Hadoop archives concatenate TFiles. Each file begins and ends with [`MAGIC`],
/// so two of those in a row mark the joint.
pub(super) fn bytes_before_next_file(window: &mut Window) -> (usize, bool) {
    let joint = [MAGIC, MAGIC];
    let (joint, bytes) = (joint.as_flattened(), window.at_least(2 * size_of_val(&joint)));
    match memchr::memmem::find(bytes, joint) {
        Some(at) => (at + joint.len(), true),
        None if bytes.len() < 2 * joint.len() => (bytes.len(), false),
        None => (bytes.len() - joint.len(), false),
    }
}
