//! A copy of one log that is still growing on its NodeManager. Only its new bytes are fetched.
//!
//! A NodeManager can't be asked for the bytes from an offset on, only for the last so many. Its header gives
//! the log's length at that moment, from which their offset follows.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::{Arc, Mutex};

use bstr::ByteSlice;

use super::live::NodeLog;
use super::web::{ErrorClass, RequestError, WebClient};
use crate::lock::lock;
use crate::message::message;
use crate::source::reason::reason_text;
use crate::source::{FileRange, Input, Spool};

/// How many bytes at the end of the copy are fetched again, to check that the log still continues it.
const OVERLAP_BYTES: usize = 1024;
/// How much a log may grow between its listing and the request, before the request must be repeated.
const FIRST_MARGIN_BYTES: u64 = 1024;
const PART_BYTES: u64 = 1 << 20;
const MAX_HEADER_BYTES: u64 = 16 << 10;

#[derive(Clone, Default)]
pub(super) struct LogCopy {
    /// The name of the input: the log's address.
    address: String,
    name: String,
    /// The time of the last change, as the listing gave it.
    modified: String,
    header: Header,
    parts: Vec<FileRange>,
    length: u64,
    /// The last bytes, at most [`OVERLAP_BYTES`].
    tail: Vec<u8>,
    /// How many bytes [`Self::take_new`] has gone past.
    taken: u64,
}

/// The lines before a log in a NodeManager's reply.
#[derive(Clone, Default)]
struct Header {
    /// The lines before the one with the length.
    start: Vec<u8>,
    node: String,
    length: u64,
}

impl LogCopy {
    pub fn len(&self) -> u64 {
        self.length
    }

    /// The node, as in the name of its aggregated file.
    pub fn node(&self) -> &str {
        &self.header.node
    }

    pub fn is_current(&self, log: &NodeLog) -> bool {
        (self.length, &self.modified) == (log.bytes, &log.modified)
    }

    /// Appends the rest of `log`. Returns false if `log` doesn't continue this copy, as after it was rolled.
    pub fn extend(
        &mut self,
        log: &NodeLog,
        web: &WebClient,
        spool: &Mutex<Spool>,
    ) -> Result<bool, RequestError> {
        let from = self.length - self.tail.len() as u64;
        let (mut length, mut margin) = (log.bytes, FIRST_MARGIN_BYTES);
        while length >= self.length {
            let count = (length - from).saturating_add(margin).min(i64::MAX as u64);
            let mut reply =
                BufReader::new(if from == 0 { web.stream(&log.url) } else { log.last_bytes(web, count) }?);
            let header = Header::read(&mut reply)?;
            length = header.length;
            let start = if from == 0 { 0 } else { length.saturating_sub(count) };
            if start > from || length < self.length {
                margin = margin.saturating_mul(16);
                continue;
            }
            let known = read_exactly(&mut reply, self.length - start)?;
            if !known.ends_with(&self.tail) {
                break;
            }
            (self.address, self.name, self.header) = (log.url.to_string(), log.name.clone(), header);
            while self.length < length {
                self.append(&read_exactly(&mut reply, (length - self.length).min(PART_BYTES))?, spool)?;
            }
            self.modified.clone_from(&log.modified);
            return Ok(true);
        }
        Ok(false)
    }

    fn append(&mut self, mut bytes: &[u8], spool: &Mutex<Spool>) -> Result<(), RequestError> {
        let last = &bytes[bytes.len().saturating_sub(OVERLAP_BYTES)..];
        let added = lock(spool).add(&mut bytes);
        let (part, _) = added.map_err(|error| ErrorClass::Permanent.because(reason_text(&error)))?;
        self.length += part.len();
        self.parts.push(part);
        self.tail.extend(last);
        self.tail.drain(..self.tail.len().saturating_sub(OVERLAP_BYTES));
        Ok(())
    }

    /// The length without a last line that is still being written.
    fn whole_lines(&self) -> u64 {
        match self.tail.rfind_byte(b'\n') {
            Some(at) => self.length - (self.tail.len() - at - 1) as u64,
            None if self.length < OVERLAP_BYTES as u64 => 0,
            None => self.length,
        }
    }

    /// Returns the lines that were added since the last call, but at most the last `limit` bytes of them.
    pub fn take_new(&mut self, limit: u64) -> Vec<u8> {
        let (end, mut new) = (self.whole_lines(), Vec::new());
        let start = std::mem::replace(&mut self.taken, end).max(end.saturating_sub(limit));
        // A temporary file that can't be read is reported when the copy is diagnosed.
        let _ = Parts::between(&self.parts, start, end).read_to_end(&mut new);
        new
    }

    /// Returns the node and the copy, as `yarn logs` would print it. Unless `is_final`, it ends with its last
    /// whole line, because half a line would be reported as another error than the whole one.
    pub fn to_input(&self, is_final: bool) -> (String, Input) {
        let length = if is_final { self.length } else { self.whole_lines() };
        let header = [&self.header.start, format!("LogLength:{length}\nLogContents:\n").as_bytes()].concat();
        let end = format!("End of LogType:{}", self.name);
        let trailer = format!("\n{end}\n{}\n\n", "*".repeat(end.len() + 50));
        let parts = Arc::new(Parts::between(&self.parts, 0, length));
        let input = Input::fetched(&self.address, length, move || {
            Ok(Box::new(
                Cursor::new(header.clone()).chain(Parts::clone(&parts)).chain(Cursor::new(trailer.clone())),
            ))
        });
        (self.header.node.clone(), input)
    }
}

impl Header {
    fn read(reply: &mut impl BufRead) -> Result<Self, RequestError> {
        let (mut start, mut length) = (Vec::new(), None);
        for line in reply.take(MAX_HEADER_BYTES).split(b'\n') {
            let line = line.map_err(cut)?;
            if let Some(digits) = line.strip_prefix(b"LogLength:") {
                length = digits.to_str_lossy().trim().parse().ok();
            } else if let Some(length) = length.filter(|_| line.starts_with(b"LogContents:")) {
                let first = ByteSlice::lines(&start[..]).next().unwrap_or_default().to_str_lossy();
                let node = first.rsplit(" on ").next().unwrap_or_default().replace(':', "_");
                return Ok(Self { start, node, length });
            } else {
                start.extend(line.into_iter().chain([b'\n']));
            }
        }
        Err(ErrorClass::Permanent.because(message!(cluster_reply_is_no_log)))
    }
}

fn read_exactly(reply: &mut impl Read, count: u64) -> Result<Vec<u8>, RequestError> {
    let mut bytes = Vec::new();
    reply.take(count).read_to_end(&mut bytes).map_err(cut)?;
    if bytes.len() as u64 == count {
        Ok(bytes)
    } else {
        Err(ErrorClass::Transient.because(message!(cluster_cut_reply)))
    }
}

fn cut(error: io::Error) -> RequestError {
    ErrorClass::Transient.because(message!(cluster_cut_reply_because, reason = reason_text(&error)))
}

/// Reads ranges of the spool one after another.
#[derive(Clone)]
struct Parts(VecDeque<FileRange>);

impl Parts {
    /// The bytes from `start` up to `end` of the log that consists of `parts`.
    fn between(parts: &[FileRange], start: u64, end: u64) -> Self {
        let mut offset = 0;
        let cut = |part: &FileRange| {
            let (from, to) = (start.saturating_sub(offset), end.saturating_sub(offset));
            offset += part.len();
            part.part(from, to.saturating_sub(from))
        };
        Self(parts.iter().map(cut).filter(|part| part.len() > 0).collect())
    }
}

impl Read for Parts {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.pop_front_if(|part| part.len() == 0);
        self.0.front_mut().map_or(Ok(0), |part| part.read(out))
    }
}
