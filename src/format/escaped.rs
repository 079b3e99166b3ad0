//! Takes a dump out of a string of JSON, as a scheduler's API returns a task's output.

use std::io::{Cursor, Read};

use bstr::ByteSlice;
use serde_json::{Deserializer, Value};

use super::report::MAX_JSON_BYTES;
use super::window::Window;
use crate::source::Stream;

pub(super) fn is_dump(head: &[u8]) -> bool {
    matches!(head.trim_ascii_start(), [b'{' | b'"', ..]) && head.contains_str(r"\nLogType:")
}

/// The strings that hold logs, and then what follows the JSON. JSON that is not whole stays as it is.
pub(super) fn dump(stream: Stream) -> Window {
    let mut window = Window::new(stream);
    let mut values = Deserializer::from_slice(window.peek(MAX_JSON_BYTES)).into_iter();
    let Some(Ok(value)) = values.next() else { return window };
    let (used, mut text) = (values.byte_offset(), String::new());
    add_logs(value, &mut text);
    window.consume(used);
    Window::new(Box::new(Cursor::new(text).chain(window)))
}

fn add_logs(value: Value, text: &mut String) {
    match value {
        Value::String(own) if own.contains("LogType:") => text.push_str(&own),
        Value::Array(values) => values.into_iter().for_each(|value| add_logs(value, text)),
        Value::Object(fields) => fields.into_values().for_each(|value| add_logs(value, text)),
        _ => {}
    }
}
