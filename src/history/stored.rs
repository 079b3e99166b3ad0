//! Reads the file that an earlier scan wrote, and tells it from any other.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Origin;
use crate::Verdict;
use crate::ids::ApplicationId;
use crate::verdict::SCHEMA_VERSION;

/// How each line starts that a scan writes.
const START: &[u8] = br#"{"schema_version":1,"application":{"id":"application_"#;
/// Room for an application of a million containers.
const MAX_LINE_BYTES: u64 = 1 << 30;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(super) type Index = BTreeMap<ApplicationId, Stored>;

/// What is kept in memory of a line.
pub(super) struct Stored {
    /// With its newline.
    pub place: Range<u64>,
    pub hash: u64,
    pub locations: Box<[String]>,
    pub stamp: String,
    pub version: String,
    pub is_unreadable: bool,
    pub is_partial: bool,
    files: u64,
    modified: Option<Timestamp>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub index: Index,
    /// Where the whole lines end. What follows is the start of a line that was being written.
    pub end: u64,
    /// Whether the last line is whole but for that. Its place and the end then count one in.
    pub lacks_newline: bool,
}

/// The part of a line that resuming needs. The rest stays as it is, whichever release wrote it.
#[derive(Deserialize)]
struct Head {
    schema_version: u32,
    application: Named,
    #[serde(default)]
    partial: bool,
    scan: Origin,
}

#[derive(Deserialize)]
struct Named {
    id: ApplicationId,
}

impl Stored {
    /// Whether the logs have only lost something since, to retention or to a fault.
    pub fn says_more_than(&self, verdict: &Verdict, origin: &Origin) -> bool {
        let has_lost = origin.files < self.files || (verdict.partial && !self.is_partial);
        let is_older = origin.modified <= self.modified && origin.files <= self.files;
        origin.error.is_some() || (has_lost && is_older)
    }
}

pub(super) fn hash(line: &[u8]) -> u64 {
    FixedState::default().hash_one(line.trim_ascii())
}

/// The inner error is the number of the first line that no scan wrote.
pub(super) fn read(mut file: impl BufRead) -> io::Result<Result<Contents, u64>> {
    let (mut contents, mut line) = (Contents::default(), Vec::new());
    if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
        contents.end = BYTE_ORDER_MARK.len() as u64;
    }
    for number in 1.. {
        match file.fill_buf()?.first() {
            None => break,
            Some(0) if !contents.index.is_empty() => {}
            Some(byte) if *byte == b'{' || byte.is_ascii_whitespace() => {}
            Some(_) => return Ok(Err(number)),
        }
        line.clear();
        if file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_LINE_BYTES {
            return Ok(Err(number));
        }
        let is_ended = line.ends_with(b"\n");
        let place = contents.end..contents.end + line.len() as u64 + u64::from(!is_ended);
        match serde_json::from_slice::<Head>(&line) {
            Ok(head) if head.schema_version == SCHEMA_VERSION => {
                contents.add(head, place.clone(), hash(&line))
            }
            _ if line.trim_ascii().is_empty() => {}
            _ if !is_ended && is_torn(&line) => break,
            _ => return Ok(Err(number)),
        }
        (contents.end, contents.lacks_newline) = (place.end, !is_ended);
    }
    Ok(Ok(contents))
}

/// Whether it is the start of a scan's line. After a power cut, zeros may stand for what wasn't written.
fn is_torn(line: &[u8]) -> bool {
    let text = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let is_cut = |error: serde_json::Error| error.is_eof();
    START.starts_with(text)
        || (text.starts_with(START)
            && serde_json::from_slice::<IgnoredAny>(text).map_or_else(is_cut, |_| text != line))
}

impl Contents {
    /// A later line of an application replaces an earlier one, unless only the earlier has a verdict.
    fn add(&mut self, Head { application, partial, scan, .. }: Head, place: Range<u64>, hash: u64) {
        let Origin { locations, stamp, version, files, modified, error, .. } = scan;
        let (locations, is_unreadable, is_partial) = (locations.into(), error.is_some(), partial);
        if !is_unreadable || self.index.get(&application.id).is_none_or(|earlier| earlier.is_unreadable) {
            let stored =
                Stored { place, hash, locations, stamp, version, is_unreadable, is_partial, files, modified };
            self.index.insert(application.id, stored);
        }
    }
}
