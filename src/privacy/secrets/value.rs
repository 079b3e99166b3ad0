//! Finds where the value after a key begins and ends. Whether it is a secret is decided in
//! [`keyed`](super::keyed).

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::text::LazyRegex;

/// How far to look for the end of an unquoted value that has spaces in it.
const MAX_PHRASE_BYTES: usize = 80;
/// How far to look for the end of a value that spans several lines.
pub(super) const MAX_BLOCK_BYTES: usize = 4096;

/// The syntax that a key stands in, judged by the text before the key. It decides where an unquoted value
/// ends.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    /// Ordinary text, in which the value ends at white space.
    Word,
    /// A URL or a connection string, in which the value ends at the next parameter.
    Parameter,
    /// A printed map or tuple, in which the value ends at the next item or the closing bracket.
    Item,
    /// A list such as `--key;value`, as Flink's older configuration writes it.
    SemicolonList,
    /// A string that holds both the key and the value, as in `'-Dpassword=a b'`. The byte is its quote.
    SharedQuotes(u8),
    /// A Chinese sentence, which can go on after the value without a space. The value ends with its last
    /// ASCII character.
    ChineseSentence,
    /// A configuration file, in which the value runs to the end of the line or to the next setting.
    Line,
}

/// Finds the value that starts at offset `at`, or after the white space there. `before` is what precedes the
/// key on its line.
pub(super) fn find(text: &[u8], at: usize, syntax: Syntax, before: &[u8]) -> Option<Range<usize>> {
    let start =
        at + text[at..].iter().take(MAX_PHRASE_BYTES).take_while(|byte| b" \t\r".contains(byte)).count();
    let rest = &text[start..];
    let first = head(rest, MAX_PHRASE_BYTES).lines().next()?;
    if ["", "\\", "|", "|-", "|+", ">", ">-"].iter().any(|ending| first.trim() == ending.as_bytes()) {
        return on_next_lines(
            text,
            start + head(rest, MAX_PHRASE_BYTES).find_byte(b'\n')? + 1,
            indent(before),
            first,
        );
    }
    let range = match rest {
        // The value starts with an escape. It is found later, when the unescaped text is searched.
        [b'\\', b'"' | b'\'' | b'\\' | b'n' | b'u', ..] | [0xe2, 0x80, ..] | [0x1b, ..] => return None,
        _ if ["&quot;", "&apos;", "&#"].iter().any(|entity| rest.starts_with(entity.as_bytes())) => {
            return None;
        }
        [b'\'', b'\\', b'\'', b'\'', inside @ ..] => 4..4 + quoted_length(inside, b'\''),
        [quote @ (b'"' | b'\''), inside @ ..] if !matches!(syntax, Syntax::SharedQuotes(shared) if shared == *quote) => {
            1..1 + quoted_length(inside, *quote)
        }
        _ => 0..unquoted_length(rest, syntax),
    };
    Some(start + range.start..start + range.end)
}

/// The text of the XML element whose opening tag ends at `at`. Without a closing tag, `<password>` may be
/// only a placeholder, so the rest of the line counts only if `may_be_unclosed` is set.
pub(super) fn element_text(text: &[u8], at: usize, may_be_unclosed: bool) -> Option<Range<usize>> {
    let rest = head(&text[at..], MAX_BLOCK_BYTES);
    let unclosed = || rest.lines().next().filter(|_| may_be_unclosed).map(<[u8]>::len);
    let inside = &rest[..rest.find("</").or_else(unclosed)?];
    let has_children = inside.trim_start().starts_with(b"<") && !inside.contains_str("<![CDATA[");
    let range = at + inside.len() - inside.trim_start().len()..at + inside.trim_end().len();
    (!has_children && !range.is_empty()).then_some(range)
}

fn head(text: &[u8], max_bytes: usize) -> &[u8] {
    &text[..text.len().min(max_bytes)]
}

pub(super) fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The length of a string whose opening quote precedes `inside`: up to the closing quote, or else to the end
/// of the line.
pub(super) fn quoted_length(inside: &[u8], quote: u8) -> usize {
    let mut at = 0;
    loop {
        at += match inside[at..] {
            [] | [b'\n', ..] => return at,
            [b'\\', next, ..] if next != b'\n' => 2,
            [b'\'', b'\'', ..] if quote == b'\'' => 2,
            [byte, ..] if byte == quote => return at,
            _ => 1,
        };
    }
}

/// The length of the unquoted value that `rest` starts with.
fn unquoted_length(rest: &[u8], syntax: Syntax) -> usize {
    static NEXT_PARAMETER: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r"\s|[&;][A-Za-z][\w.-]*="));
    static PARAMETER: LazyLock<LazyRegex> =
        LazyLock::new(|| LazyRegex::new(r"(?m)\A([^;:&=\n]+);(?:[A-Za-z][\w. ]*=|$)"));
    static ITEM: LazyLock<LazyRegex> =
        LazyLock::new(|| LazyRegex::new(r"\A([^,:=(\n]+?)(?:, ?[\w.-]+ ?(?:[=:]|->)|[)}\]](?:\W|$))"));
    static NEXT_SETTING: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r"\n|,? [\w.-]+="));

    let until = |end: &LazyRegex| end.regex().find(rest).map_or(rest.len(), |end| end.start());
    let near = head(rest, MAX_PHRASE_BYTES);
    let phrase = |whole: &LazyRegex| whole.regex().captures(near).map_or(0, |found| found[1].len());
    let line = near.lines().next().unwrap_or_default();
    let word = || rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
    let length = match syntax {
        Syntax::Word => word(),
        Syntax::ChineseSentence => rest.iter().take_while(|byte| byte.is_ascii_graphic()).count(),
        Syntax::Parameter => until(&NEXT_PARAMETER).max(phrase(&PARAMETER)),
        Syntax::Item => word().max(phrase(&ITEM)),
        Syntax::SemicolonList => rest.find_byteset("; \n").unwrap_or(rest.len()),
        Syntax::SharedQuotes(quote) => line.find_byte(quote).unwrap_or_else(word),
        Syntax::Line => until(&NEXT_SETTING),
    };
    let closer = [(b'{', b'}'), (b'[', b']')].into_iter().find(|pair| rest.starts_with(&[pair.0]));
    match closer.and_then(|pair| line.find_byte(pair.1)) {
        Some(end) if end >= length => end + 1,
        _ if rest.starts_with(b"${") => length,
        _ => {
            // The sentence may go on after a closing quote, or with a Chinese comma or full stop.
            let value = &rest[..length];
            let end =
                ["，", "。", "；", "）"].iter().filter_map(|stop| value.find(stop)).min().unwrap_or(length);
            let without_full_stop = value[..end].trim_end_with(|c| ".:".contains(c));
            let value = if without_full_stop.ends_with(b"\"") || without_full_stop.ends_with(b"'") {
                without_full_stop
            } else {
                &value[..end]
            };
            value.trim_end_with(|c| ",;)]}'\" \r".contains(c)).len()
        }
    }
}

/// Finds a value that begins on the line after its key, at offset `start`. `key_line_end` is the rest of the
/// key's line, such as the `|` that opens a block in YAML.
fn on_next_lines(text: &[u8], start: usize, key_indent: usize, key_line_end: &[u8]) -> Option<Range<usize>> {
    let mut lines = head(&text[start..], MAX_BLOCK_BYTES).lines_with_terminator().peekable();
    let first = *lines.peek()?;
    let (from, content) = (start + indent(first), first.trim());
    if key_line_end.starts_with(b"|") || key_line_end.starts_with(b">") {
        let block: usize = lines.take_while(|line| indent(line) > key_indent).map(<[u8]>::len).sum();
        return (block > 0)
            .then(|| from..start + text[start..start + block].trim_end().len().max(from - start));
    }
    // If the value is simply empty, the next line is another setting, a stack frame or a log record.
    let is_next_entry =
        |name: &[u8]| content.starts_with(b"at ") || name.contains_str(":") || name.contains_str("=");
    match content {
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let length = quoted_length(inside, *quote);
            (!is_next_entry(&inside[length..])).then_some(from + 1..from + 1 + length)
        }
        [] => None,
        _ => {
            let is_value = indent(first) > key_indent || !content.contains(&b' ');
            (is_value && !is_next_entry(content.trim_end_with(|last| last == '=')))
                .then_some(from..from + content.len())
        }
    }
}
