//! Parses the `_index` file of a Hadoop archive.
//!
//! It has a line for each file and folder, with these fields between spaces: the path, `file` or `dir`, the
//! part, the start in that part, the length, and the properties, of which the first is the time. The path and
//! the properties are URL-encoded. Hadoop's reader is `HarFileSystem.HarStatus`.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use jiff::Timestamp;

/// The most that is read of an index. It is enough for half a million files.
const MAX_BYTES: u64 = 64 << 20;

/// One file in the archive.
pub(super) struct Entry {
    pub path: String,
    pub part: String,
    pub range: Range<u64>,
    pub modified: Option<Timestamp>,
}

/// Returns the files, or `None` if a line is damaged.
pub(super) fn read(index: impl Read) -> io::Result<Option<Vec<Entry>>> {
    let mut entries = Vec::new();
    for line in BufReader::new(index.take(MAX_BYTES)).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        match line.split(' ').collect::<Vec<_>>().as_slice() {
            [_, "dir", ..] => {}
            fields => match entry(fields) {
                Some(entry) => entries.push(entry),
                None => return Ok(None),
            },
        }
    }
    Ok(Some(entries))
}

fn entry(fields: &[&str]) -> Option<Entry> {
    let [path, "file", part, start, length, rest @ ..] = fields else { return None };
    let (path, _) = form_urlencoded::parse(path.as_bytes()).next()?;
    let start: u64 = start.parse().ok()?;
    let time = rest.first().and_then(|properties| properties.split('+').next()?.parse().ok());
    Some(Entry {
        path: path.trim_start_matches('/').into(),
        part: (*part).into(),
        range: start..start.checked_add(length.parse().ok()?)?,
        modified: time.and_then(|millis| Timestamp::from_millisecond(millis).ok()),
    })
}
