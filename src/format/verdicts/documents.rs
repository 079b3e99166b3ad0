//! Divides text into documents. A document is a single line, or all the lines of a pretty-printed JSON object.
//!
//! The text may have been pasted from a ticket or an e-mail, so each line loses its margin (its indent and any
//! `>` marks of a quotation), and code fences are dropped.

use std::io::{self, BufRead, Read};

use bstr::ByteSlice;

/// A document is cut off at this size. A verdict that large would have 200,000 containers.
pub(crate) const MAX_DOCUMENT_BYTES: usize = 64 << 20;
/// What Markdown and Jira put around code.
const FENCES: [&str; 4] = ["```", "~~~", "{code", "{noformat"];

pub(crate) struct Documents<R> {
    text: R,
    /// The current document, without its lines' margins.
    pub document: Vec<u8>,
    /// The first line of the next document and the width of its margin, if it was read while looking for the
    /// end of a document that turned out to be cut short.
    next_line: Option<(Vec<u8>, usize)>,
    pub lines_read: usize,
}

impl<R: BufRead> Documents<R> {
    pub fn new(text: R) -> Self {
        Self { text, document: Vec::new(), next_line: None, lines_read: 0 }
    }

    /// Reads the next document, and returns the number of its first line. Returns `None` at the end.
    pub fn advance(&mut self) -> io::Result<Option<usize>> {
        self.document.clear();
        let indent = match self.next_line.take() {
            Some((line, indent)) => {
                self.document = line;
                Some(indent)
            }
            None => self.add_line()?,
        };
        let (Some(indent), first) = (indent, self.lines_read) else { return Ok(None) };
        let text = trim_to_object(&self.document).trim_ascii_end();
        if text.starts_with(b"{") && !text.ends_with(b"}") {
            self.add_rest(indent)?;
        }
        Ok(Some(first))
    }

    /// Appends lines until the object's braces close, or until a line starts another object.
    fn add_rest(&mut self, indent: usize) -> io::Result<()> {
        let (mut braces, mut start, mut has_lost_indents) = (Braces::default(), 0, false);
        while braces.are_open_after(&self.document[start..]) && self.document.len() < MAX_DOCUMENT_BYTES {
            start = self.document.len();
            let Some(margin) = self.add_line()? else { break };
            let line = &self.document[start..];
            // If a paste has lost its indents, a lone `{` may open a nested object. Only `{"`, which starts a
            // verdict on one line, then shows that the next document has begun.
            has_lost_indents |= margin <= indent && line.starts_with(b"\"");
            if margin <= indent && line.starts_with(if has_lost_indents { b"{\"" } else { b"{" }) {
                self.next_line = Some((self.document.split_off(start), margin));
                break;
            }
        }
        Ok(())
    }

    /// Appends the next line without its margin, and returns the margin's width.
    fn add_line(&mut self) -> io::Result<Option<usize>> {
        let start = self.document.len();
        let length =
            self.text.by_ref().take(MAX_DOCUMENT_BYTES as u64).read_until(b'\n', &mut self.document)?;
        if length == MAX_DOCUMENT_BYTES && !self.document.ends_with(b"\n") {
            self.text.skip_until(b'\n')?;
        }
        let content =
            self.document[start..].trim_start_with(|c| c == '>' || (c.is_whitespace() && c != '\n'));
        let is_fence =
            FENCES.iter().any(|fence| content.starts_with(fence.as_bytes())) && !content.contains(&b'"');
        let margin = if is_fence { length } else { length - content.len() };
        self.document.drain(start..start + margin);
        self.lines_read += usize::from(length > 0);
        Ok((length > 0).then_some(margin))
    }
}

/// Skips what may come before an object: white space, an array's brackets and commas, and backticks.
pub(crate) fn trim_to_object(text: &[u8]) -> &[u8] {
    text.trim_start_with(|c| c.is_whitespace() || "[,]`\u{feff}".contains(c))
}

/// Follows the nesting of JSON objects from line to line.
#[derive(Default)]
struct Braces {
    depth: isize,
    is_in_string: bool,
}

impl Braces {
    fn are_open_after(&mut self, line: &[u8]) -> bool {
        let mut bytes = line.iter();
        while let Some(byte) = bytes.next() {
            match (byte, self.is_in_string) {
                (b'"', _) => self.is_in_string ^= true,
                (b'\\', true) => drop(bytes.next()),
                (b'{', false) => self.depth += 1,
                (b'}', false) => self.depth -= 1,
                _ => {}
            }
        }
        self.depth > 0
    }
}
