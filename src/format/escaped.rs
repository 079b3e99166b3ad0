//! Extracts a dump from a JSON string, which is how a scheduler's API returns a task's output.

use std::io::{Cursor, Read};

use bstr::ByteSlice;
use serde_json::Deserializer;

use super::report::MAX_JSON_BYTES;
use super::window::Window;
use crate::source::Stream;

/// Finds the opening quote of a JSON string that contains a log's header.
pub(super) fn start(head: &[u8]) -> Option<usize> {
    let header = head.find(r"\nLogType:").filter(|_| matches!(head.trim_ascii_start(), [b'{' | b'"', ..]))?;
    head[..header].rfind_iter("\"").find(|&quote| !head[..quote].ends_with(b"\\"))
}

/// Returns the text of the string at `start`, followed by the rest of the stream. If the string is cut off or
/// invalid, the stream is returned unchanged.
pub(super) fn dump(stream: Stream, start: usize) -> Window {
    let mut window = Window::new(stream);
    let mut strings = Deserializer::from_slice(&window.peek(MAX_JSON_BYTES)[start..]).into_iter::<String>();
    let Some(Ok(text)) = strings.next() else { return window };
    let used = start + strings.byte_offset();
    window.consume(used);
    Window::new(Box::new(Cursor::new(text).chain(window)))
}
