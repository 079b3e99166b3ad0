//! Indexes the output file of an earlier scan, so that a new scan can resume it.
//!
//! The new scan appends to the file and may rewrite it. So unlike [`super::VerdictReader`], this accepts only
//! what a scan wrote, and records where each line lies.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Latest, ScanDetails, VerdictKey};
use crate::ids::ApplicationId;
use crate::verdict::{SCHEMA_VERSION, Verdict};

/// Every line that a scan writes starts with this.
const LINE_START: &[u8] = br#"{"schema_version":1,"application":{"id":"application_"#;
/// Enough for an application with a million containers.
const MAX_LINE_BYTES: u64 = 1 << 30;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The line that counts for each application.
pub(crate) type LineIndex = BTreeMap<ApplicationId, IndexedLine>;

/// What is kept in memory of a line. Most fields are copied from its [`ScanDetails`].
pub(crate) struct IndexedLine {
    /// Its bytes in the file, including its newline.
    pub range: Range<u64>,
    /// From [`hash_line`].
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
pub(crate) struct ScanFile {
    pub index: LineIndex,
    /// Where the whole lines end. Anything after that is the start of a line that was never finished.
    pub end: u64,
    /// Whether the last line lacks only its newline. Its range and `end` then count the missing newline.
    pub lacks_newline: bool,
}

/// The fields of a line that resuming needs. The others are not parsed, so any release may have written them.
#[derive(Deserialize)]
struct LineFields {
    schema_version: u32,
    application: ApplicationFields,
    #[serde(default)]
    partial: bool,
    scan: ScanDetails,
}

#[derive(Deserialize)]
struct ApplicationFields {
    id: ApplicationId,
}

impl IndexedLine {
    fn new(LineFields { partial, scan, .. }: LineFields, range: Range<u64>, hash: u64) -> Self {
        let ScanDetails { locations, stamp, version, files, modified, error, .. } = scan;
        let (locations, is_unreadable, is_partial) = (locations.into(), error.is_some(), partial);
        Self { range, hash, locations, stamp, version, is_unreadable, is_partial, files, modified }
    }

    /// Whether this line is better than a new verdict, because the logs have gained nothing since it was
    /// written and have lost something, to retention or to a fault.
    pub fn is_better_than(&self, verdict: &Verdict, details: &ScanDetails) -> bool {
        let has_lost = details.files < self.files || (verdict.partial && !self.is_partial);
        let has_nothing_new = details.modified <= self.modified && details.files <= self.files;
        details.error.is_some() || (has_lost && has_nothing_new)
    }
}

/// Lets a scan see whether a new line equals a stored one, without keeping the stored one in memory.
pub(crate) fn hash_line(line: &[u8]) -> u64 {
    FixedState::default().hash_one(line.trim_ascii())
}

impl ScanFile {
    /// The inner error is the number of the first line that no scan wrote.
    pub fn read(mut file: impl BufRead) -> io::Result<Result<Self, u64>> {
        let (mut scan_file, mut latest, mut line) = (Self::default(), Latest::default(), Vec::new());
        if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
            file.consume(BYTE_ORDER_MARK.len());
            scan_file.end = BYTE_ORDER_MARK.len() as u64;
        }
        let mut has_lines = false;
        for number in 1.. {
            // The first byte is checked alone, so that a large binary file is refused without being read.
            match file.fill_buf()?.first() {
                None => break,
                Some(0) if has_lines => {}
                Some(byte) if *byte == b'{' || byte.is_ascii_whitespace() => {}
                Some(_) => return Ok(Err(number)),
            }
            line.clear();
            if file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_LINE_BYTES {
                return Ok(Err(number));
            }
            let has_newline = line.ends_with(b"\n");
            let range = scan_file.end..scan_file.end + line.len() as u64 + u64::from(!has_newline);
            match serde_json::from_slice::<LineFields>(&line) {
                Ok(fields) if fields.schema_version == SCHEMA_VERSION => {
                    let id = fields.application.id;
                    let indexed = IndexedLine::new(fields, range.clone(), hash_line(&line));
                    let key =
                        VerdictKey::new(Some(&id.to_string()), &indexed.locations, indexed.is_unreadable);
                    latest.add(key, (id, indexed));
                    has_lines = true;
                }
                _ if line.trim_ascii().is_empty() => {}
                _ if !has_newline && is_unfinished(&line) => break,
                _ => return Ok(Err(number)),
            }
            (scan_file.end, scan_file.lacks_newline) = (range.end, !has_newline);
        }
        scan_file.index = latest.into_items().into_iter().collect();
        Ok(Ok(scan_file))
    }
}

/// Whether `line` is the start of a line that a scan was writing when it stopped. After a power cut, the part
/// that never reached the disk may read as zeros.
fn is_unfinished(line: &[u8]) -> bool {
    let text = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let is_cut = |error: serde_json::Error| error.is_eof();
    LINE_START.starts_with(text)
        || (text.starts_with(LINE_START)
            && serde_json::from_slice::<IgnoredAny>(text).map_or_else(is_cut, |_| text != line))
}
