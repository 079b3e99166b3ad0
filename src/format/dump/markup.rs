//! Parses the *markup* of a dump: the lines that `yarn logs` writes around each log.
//!
//! - A *banner* names a container and its node: `Container: container_… on host_8041`.
//! - A *header* opens a log: `LogType:stderr`, `LogLength:120` and so on.
//! - An *end marker* closes it: `End of LogType:stderr`.
//!
//! Hadoop 2.9 and 3 write them in `LogToolUtils`, or in `NMWebServices` for a running container. Hadoop 2.6
//! to 2.8 write them in `AggregatedLogFormat.LogReader`.

use std::sync::Arc;

use bstr::ByteSlice;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_till1, take_while1};
use nom::character::complete::{space0, u64};
use nom::combinator::{eof, opt, value, verify};
use nom::multi::{fold_many_m_n, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::ids::ContainerId;

/// The text to search for. Every header and every end marker contains it, in all versions of Hadoop.
pub(super) const NEEDLE: &[u8] = b"Type:";
const END: &str = "End of LogType:";
/// How many consecutive empty logs are skipped in the search for the next header.
const MAX_EMPTY_LOGS: usize = 8;

/// The lines that name a container.
#[derive(Clone)]
pub(super) struct Banner {
    pub container: ContainerId,
    pub node: Option<Arc<str>>,
    /// Banners state this from Hadoop 2.9 on.
    pub kind: Option<AggregationType>,
}

/// Hadoop's `ContainerLogAggregationType`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AggregationType {
    Aggregated,
    /// The logs came from a NodeManager.
    Local,
}

/// The lines that open a log.
pub(super) struct LogHeader {
    pub log_type: String,
    pub length: u64,
    /// Whether it has the layout of Hadoop 2.9 and later, in which an end marker always follows the log.
    pub is_modern: bool,
}

/// A header or an end marker that was found in the middle of other text.
pub(super) struct Marker {
    /// Where it starts, or where its banner starts if it has one.
    pub start: usize,
    pub banner: Option<Banner>,
    /// The log type in an end marker. This is `None` for a header.
    pub ends: Option<String>,
}

type Parsed<'a, T> = IResult<&'a [u8], T>;

fn line_end(input: &[u8]) -> Parsed<'_, ()> {
    value((), (space0, opt(tag("\r")), alt((tag("\n"), eof)))).parse(input)
}

fn rest_of_line(input: &[u8]) -> Parsed<'_, String> {
    (take_till(|byte| byte == b'\n'), line_end)
        .map(|(text, ()): (&[u8], ())| text.trim_ascii().to_str_lossy().into_owned())
        .parse(input)
}

fn row_of(symbol: u8) -> impl Fn(&[u8]) -> Parsed<'_, ()> {
    move |input| value((), (space0, take_while1(|byte| byte == symbol), line_end)).parse(input)
}

pub(super) fn blank_lines(input: &[u8]) -> Parsed<'_, usize> {
    many0_count((space0, opt(tag("\r")), tag("\n"))).parse(input)
}

pub(super) fn banner(input: &[u8]) -> Parsed<'_, Banner> {
    let container = preceded((space0, tag("Container: ")), ContainerId::parse);
    let word =
        take_till1(|byte: u8| byte.is_ascii_whitespace()).map(|node: &[u8]| node.to_str_lossy().into());
    let node = terminated(opt(preceded(tag(" on "), word)), line_end);
    let kind = preceded((blank_lines, space0, tag("LogAggregationType:")), rest_of_line);
    (container, node, opt(kind), opt((blank_lines, row_of(b'='))))
        .map(|(container, node, kind, _)| Banner {
            container,
            node,
            kind: kind.map(|kind| {
                if kind == "LOCAL" { AggregationType::Local } else { AggregationType::Aggregated }
            }),
        })
        .parse(input)
}

pub(super) fn header(input: &[u8]) -> Parsed<'_, LogHeader> {
    let field = |new, old| (blank_lines, space0, alt((tag(new), tag(old))), space0);
    let log_type = preceded((space0, alt((tag("LogType:"), tag("Log Type:")))), rest_of_line);
    let time = (field("LogLastModifiedTime:", "Log Upload Time:"), rest_of_line);
    let length = delimited(field("LogLength:", "Log Length:"), u64, line_end);
    let contents = (field("LogContents:", "Log Contents:"), line_end)
        .map(|((_, _, label, _), ())| label == b"LogContents:");
    // The history server's page has no "contents" line.
    let page = (blank_lines, opt((space0, tag("Showing "), rest_of_line, blank_lines)));
    (log_type, opt(time), length, alt((contents, value(false, page))))
        .map(|(log_type, _, length, is_modern)| LogHeader { log_type, length, is_modern })
        .parse(input)
}

/// Parses an end marker with its row of stars, and returns the log type.
pub(super) fn end_marker(input: &[u8]) -> Parsed<'_, String> {
    let name = rest_of_line.map(|line| match line.split_once(".This log file belongs to") {
        Some((name, _)) => name.to_owned(),
        None => line,
    });
    let name = verify(name, |name: &str| !name.is_empty());
    delimited(tag(END), name, opt((blank_lines, row_of(b'*')))).parse(input)
}

/// Returns the next banner and header, if only the end markers of empty logs come before them.
pub(super) fn next_header(input: &[u8]) -> Option<(Banner, LogHeader)> {
    let header = (banner, preceded(blank_lines, header));
    preceded(
        (fold_many_m_n(0, MAX_EMPTY_LOGS, (blank_lines, end_marker), || (), |(), _| ()), blank_lines),
        header,
    )
    .parse(input)
    .ok()
    .map(|(_, header)| header)
}

/// Whether the name in an end marker is this log type. A NodeManager adds a full stop to the name.
pub(super) fn is_same_log_type(marker: &str, log_type: &str) -> bool {
    marker == log_type || marker.strip_suffix('.') == Some(log_type)
}

/// Returns the marker that the [`NEEDLE`] at `needle_at` belongs to, if it is part of one.
pub(super) fn marker_at(text: &[u8], needle_at: usize) -> Option<Marker> {
    let before = &text[..needle_at];
    let (start, ends) = if before.ends_with(&END.as_bytes()[..END.len() - NEEDLE.len()]) {
        let start = needle_at + NEEDLE.len() - END.len();
        (start, Some(end_marker(&text[start..]).ok()?.1))
    } else {
        let lead = before.strip_suffix(b"Log").or_else(|| before.strip_suffix(b"Log "))?;
        let start = lead.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |at| at + 1);
        if start > 0 && text[start - 1] != b'\n' {
            return None;
        }
        header(&text[start..]).ok()?;
        (start, None)
    };
    Some(match banner_before(text, start) {
        Some((start, banner)) => Marker { start, banner: Some(banner), ends },
        None => Marker { start, banner: None, ends },
    })
}

/// The longest possible banner. Its first line holds a host name, and a row of `=` of the same length
/// follows.
pub(super) const MAX_BANNER_BYTES: usize = 1024;
/// Enough bytes for one header, or for one end marker and the next banner.
pub(super) const MARKUP_BYTES: usize = 4096;

fn banner_before(text: &[u8], end: usize) -> Option<(usize, Banner)> {
    let floor = end.saturating_sub(MAX_BANNER_BYTES);
    let start = floor + text[floor..end].rfind("Container: container_")?;
    let (rest, banner) = banner(&text[start..end]).ok()?;
    rest.trim_ascii().is_empty().then_some((start, banner))
}
