//! Divides text into lines, but keeps those of a pretty-printed object together.

use std::io::{self, BufRead, Read};

use bstr::ByteSlice;

/// A verdict of this size would have 200,000 containers.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// What Markdown and Jira put around code.
const FENCES: [&str; 4] = ["```", "~~~", "{code", "{noformat"];

pub(super) struct Documents<R> {
    text: R,
    /// Without its lines' margins.
    pub document: Vec<u8>,
    /// A line that was read too early, with its margin's width: it began a document before the last had ended.
    held: Option<(Vec<u8>, usize)>,
    pub lines: usize,
}

impl<R: BufRead> Documents<R> {
    pub fn new(text: R) -> Self {
        Self { text, document: Vec::new(), held: None, lines: 0 }
    }

    /// Reads the next document, and gives the number of its first line.
    pub fn advance(&mut self) -> io::Result<Option<usize>> {
        self.document.clear();
        let indent = match self.held.take() {
            Some((line, indent)) => {
                self.document = line;
                Some(indent)
            }
            None => self.add_line()?,
        };
        let (Some(indent), first) = (indent, self.lines) else { return Ok(None) };
        let text = unbracketed(&self.document).trim_ascii_end();
        if text.starts_with(b"{") && !text.ends_with(b"}") {
            self.add_rest(indent)?;
        }
        Ok(Some(first))
    }

    fn add_rest(&mut self, indent: usize) -> io::Result<()> {
        let (mut braces, mut start, mut is_flat) = (Braces::default(), 0, false);
        while braces.are_open_after(&self.document[start..]) && self.document.len() < MAX_BYTES {
            start = self.document.len();
            let Some(own) = self.add_line()? else { break };
            let line = &self.document[start..];
            // A paste may have lost its indents, and then only a verdict on one line is surely the next.
            is_flat |= own <= indent && line.starts_with(b"\"");
            if own <= indent && line.starts_with(if is_flat { b"{\"" } else { b"{" }) {
                self.held = Some((self.document.split_off(start), own));
                break;
            }
        }
        Ok(())
    }

    /// Gives the width of the margin that it took off: an indent, or the marks of a quotation.
    fn add_line(&mut self) -> io::Result<Option<usize>> {
        let start = self.document.len();
        let length = self.text.by_ref().take(MAX_BYTES as u64).read_until(b'\n', &mut self.document)?;
        if length == MAX_BYTES && !self.document.ends_with(b"\n") {
            self.text.skip_until(b'\n')?;
        }
        let own = self.document[start..].trim_start_with(|c| c == '>' || (c.is_whitespace() && c != '\n'));
        let is_fence = FENCES.iter().any(|fence| own.starts_with(fence.as_bytes())) && !own.contains(&b'"');
        let margin = if is_fence { length } else { length - own.len() };
        self.document.drain(start..start + margin);
        self.lines += usize::from(length > 0);
        Ok((length > 0).then_some(margin))
    }
}

/// From the next object on, where several stand in a row, in an array or between backticks.
pub(super) fn unbracketed(text: &[u8]) -> &[u8] {
    text.trim_start_with(|c| c.is_whitespace() || "[,]`\u{feff}".contains(c))
}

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
