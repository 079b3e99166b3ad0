//! Takes a dump out of a string of JSON, as a scheduler's API returns a task's output.

use std::io::{Cursor, Read};

use bstr::ByteSlice;
use serde_json::Deserializer;

use super::report::MAX_JSON_BYTES;
use super::window::Window;
use crate::source::Stream;

/// Where the string starts that holds a log's header.
pub(super) fn start(head: &[u8]) -> Option<usize> {
    let header = head.find(r"\nLogType:").filter(|_| matches!(head.trim_ascii_start(), [b'{' | b'"', ..]))?;
    head[..header].rfind_iter("\"").find(|&quote| !head[..quote].ends_with(b"\\"))
}

/// The string's text, and then what follows it. A string that is not whole stays as it is.
pub(super) fn dump(stream: Stream, start: usize) -> Window {
    let mut window = Window::new(stream);
    let mut strings = Deserializer::from_slice(&window.peek(MAX_JSON_BYTES)[start..]).into_iter::<String>();
    let Some(Ok(text)) = strings.next() else { return window };
    let used = start + strings.byte_offset();
    window.consume(used);
    Window::new(Box::new(Cursor::new(text).chain(window)))
}
