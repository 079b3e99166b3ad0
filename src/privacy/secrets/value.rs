//! Where the value after a name begins and ends.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::text::LazyRegex;

/// How far the end of a value with spaces is looked for, if it has no quotes.
const MAX_PHRASE: usize = 80;
/// The same for a value that has lines of its own.
pub(super) const MAX_BLOCK: usize = 4096;

/// What ends a value without quotes, going by what stands before its name.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Word,
    /// In a URL or a connection string.
    Parameter,
    /// In a printed map or tuple.
    Item,
    /// In `--key;value`, a list of Flink's older configuration.
    Argument,
    /// In quotes that it shares with its name.
    Quote(u8),
    /// In a Chinese sentence, which needs no space after it.
    Ascii,
    /// In a file of settings.
    Line,
}

/// The value at or after `at`. `before` is what precedes its name on the line.
pub(super) fn at(text: &[u8], at: usize, reach: Reach, before: &[u8]) -> Option<Range<usize>> {
    let start = at + text[at..].iter().take(MAX_PHRASE).take_while(|byte| b" \t\r".contains(byte)).count();
    let rest = &text[start..];
    let first = head(rest, MAX_PHRASE).lines().next()?;
    if ["", "\\", "|", "|-", "|+", ">", ">-"].iter().any(|own| first.trim() == own.as_bytes()) {
        return below(text, start + head(rest, MAX_PHRASE).find_byte(b'\n')? + 1, indent(before), first);
    }
    let range = match rest {
        // The text's unescaped form shows where these end.
        [b'\\', b'"' | b'\'' | b'\\' | b'n' | b'u', ..] | [0xe2, 0x80, ..] | [0x1b, ..] => return None,
        _ if ["&quot;", "&apos;", "&#"].iter().any(|own| rest.starts_with(own.as_bytes())) => return None,
        [b'\'', b'\\', b'\'', b'\'', inside @ ..] => 4..4 + quoted(inside, b'\''),
        [quote @ (b'"' | b'\''), inside @ ..] if !matches!(reach, Reach::Quote(own) if own == *quote) => {
            1..1 + quoted(inside, *quote)
        }
        _ => 0..bare(rest, reach),
    };
    Some(start + range.start..start + range.end)
}

/// The text of an XML element. One that is not closed may be a placeholder such as `<password>`.
pub(super) fn of_element(text: &[u8], at: usize, is_sure: bool) -> Option<Range<usize>> {
    let rest = head(&text[at..], MAX_BLOCK);
    let unclosed = || rest.lines().next().filter(|_| is_sure).map(<[u8]>::len);
    let inside = &rest[..rest.find("</").or_else(unclosed)?];
    let has_children = inside.trim_start().starts_with(b"<") && !inside.contains_str("<![CDATA[");
    let range = at + inside.len() - inside.trim_start().len()..at + inside.trim_end().len();
    (!has_children && !range.is_empty()).then_some(range)
}

fn head(text: &[u8], most: usize) -> &[u8] {
    &text[..text.len().min(most)]
}

pub(super) fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The length up to the closing quote, or else to the end of the line.
pub(super) fn quoted(inside: &[u8], quote: u8) -> usize {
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

fn bare(rest: &[u8], reach: Reach) -> usize {
    static NEXT_PARAMETER: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r"\s|[&;][A-Za-z][\w.-]*="));
    static PARAMETER: LazyLock<LazyRegex> =
        LazyLock::new(|| LazyRegex::new(r"(?m)\A([^;:&=\n]+);(?:[A-Za-z][\w. ]*=|$)"));
    static ITEM: LazyLock<LazyRegex> =
        LazyLock::new(|| LazyRegex::new(r"\A([^,:=(\n]+?)(?:, ?[\w.-]+ ?(?:[=:]|->)|[)}\]](?:\W|$))"));
    static NEXT_SETTING: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r"\n|,? [\w.-]+="));

    let until = |end: &LazyRegex| end.regex().find(rest).map_or(rest.len(), |end| end.start());
    let near = head(rest, MAX_PHRASE);
    let phrase = |whole: &LazyRegex| whole.regex().captures(near).map_or(0, |found| found[1].len());
    let line = near.lines().next().unwrap_or_default();
    let word = || rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
    let length = match reach {
        Reach::Word => word(),
        Reach::Ascii => rest.iter().take_while(|byte| byte.is_ascii_graphic()).count(),
        Reach::Parameter => until(&NEXT_PARAMETER).max(phrase(&PARAMETER)),
        Reach::Item => word().max(phrase(&ITEM)),
        Reach::Argument => rest.find_byteset("; \n").unwrap_or(rest.len()),
        Reach::Quote(quote) => line.find_byte(quote).unwrap_or_else(word),
        Reach::Line => until(&NEXT_SETTING),
    };
    let closer = [(b'{', b'}'), (b'[', b']')].into_iter().find(|pair| rest.starts_with(&[pair.0]));
    match closer.and_then(|pair| line.find_byte(pair.1)) {
        Some(end) if end >= length => end + 1,
        _ if rest.starts_with(b"${") => length,
        _ => {
            // The sentence may go on after a closing quote, or with a Chinese comma or full stop.
            let value = &rest[..length];
            let end =
                ["，", "。", "；", "）"].iter().filter_map(|own| value.find(own)).min().unwrap_or(length);
            let unstopped = value[..end].trim_end_with(|own| ".:".contains(own));
            let value = if unstopped.ends_with(b"\"") || unstopped.ends_with(b"'") {
                unstopped
            } else {
                &value[..end]
            };
            value.trim_end_with(|own| ",;)]}'\" \r".contains(own)).len()
        }
    }
}

/// A value on the lines after its name's, whose own line ends in `mark`.
fn below(text: &[u8], start: usize, depth: usize, mark: &[u8]) -> Option<Range<usize>> {
    let mut lines = head(&text[start..], MAX_BLOCK).lines_with_terminator().peekable();
    let first = *lines.peek()?;
    let (from, own) = (start + indent(first), first.trim());
    if mark.starts_with(b"|") || mark.starts_with(b">") {
        let block: usize = lines.take_while(|line| indent(line) > depth).map(<[u8]>::len).sum();
        return (block > 0)
            .then(|| from..start + text[start..start + block].trim_end().len().max(from - start));
    }
    // After an empty value comes the next setting, frame or record.
    let is_other = |name: &[u8]| own.starts_with(b"at ") || name.contains_str(":") || name.contains_str("=");
    match own {
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let length = quoted(inside, *quote);
            (!is_other(&inside[length..])).then_some(from + 1..from + 1 + length)
        }
        [] => None,
        _ => {
            let is_value = indent(first) > depth || !own.contains(&b' ');
            (is_value && !is_other(own.trim_end_with(|last| last == '='))).then_some(from..from + own.len())
        }
    }
}
