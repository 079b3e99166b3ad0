//! What must be settled where a file's first log begins: whether its header is quoted, or cut off.

use bstr::ByteSlice;

use super::boundary::{LOOKAHEAD, MARKUP_BYTES};
use super::markup::{self, Banner, MAX_BANNER_BYTES, Marker, NEEDLE, Opening};
use crate::format::quoting::Quoting;
use crate::format::window::Window;
use crate::ids::ContainerId;
use crate::text::prefix;

/// How many places in a text are tried for a quoted header, since each try is costly.
pub(super) const MAX_TRIES: usize = 64;

/// Where the header starts that the [`NEEDLE`] at `hit` belongs to, if each of its lines has a prefix or a colour.
pub(super) fn quoted_header(text: &[u8], hit: usize) -> Option<(usize, Quoting)> {
    let lead = text[..hit].strip_suffix(b"Log").or_else(|| text[..hit].strip_suffix(b"Log "))?;
    let floor = lead.len().saturating_sub(MAX_BANNER_BYTES);
    let line_of =
        |at| text[floor..at].rfind_byte(b'\n').map(|end| floor + end + 1).or((floor == 0).then_some(0));
    let line = line_of(lead.len())?;
    let header = &text[line..text.len().min(line + MARKUP_BYTES)];
    if line == lead.len() && !header.lines().nth(1)?.contains(&prefix::ESCAPE) {
        return None;
    }
    // It is in the name of a log.
    if lead[line..].starts_with(b"Log") {
        return None;
    }
    let quoting = Quoting::like(&prefix::without_colour(&lead[line..]))?;
    markup::opening(&quoting.undo_in(header)).ok()?;

    let banner = text[floor..line].rfind("Container: container_").and_then(|at| line_of(floor + at)).filter(
        |&start| {
            let banner = quoting.undo_in(&text[start..line]);
            markup::banner(&banner).is_ok_and(|(rest, _)| rest.trim_ascii().is_empty())
        },
    );
    Some((banner.unwrap_or(line), quoting))
}

/// The quoting of a header that has nothing but blank lines before it.
pub(super) fn quoting(view: &[u8]) -> Option<Quoting> {
    let (start, quoting) = view.find_iter(NEEDLE).take(MAX_TRIES).find_map(|hit| quoted_header(view, hit))?;
    view[..start].trim_ascii().is_empty().then_some(quoting)
}

/// The quoting of the header that follows the log at the window's start.
pub(super) fn quoting_after(window: &mut Window, own: &Opening) -> Option<Quoting> {
    let end = own.length as usize;
    let view = window.peek(end + 2 * MARKUP_BYTES).get(end..)?;
    let header = view.find_iter("LogType:").find(|&at| !view[..at].ends_with(b"End of "))?;
    quoted_header(view, header + "Log".len()).map(|(_, quoting)| quoting)
}

/// The heading of a web page whose text was copied.
pub(super) fn heading(view: &[u8]) -> Option<ContainerId> {
    let id = &view[view.find("Logs for container_")? + "Logs for ".len()..];
    Some(ContainerId::parse(id).ok()?.1)
}

/// The header that the log at the window's start would have, if an end marker comes before any header.
pub(super) fn lost_opening(window: &mut Window) -> Option<Opening> {
    let marker = first_marker(window)?;
    let log_type = marker.ends.filter(|name| marker.banner.is_none() && !name.contains([' ', '\\']))?;
    let text = window.peek(marker.start + MARKUP_BYTES);
    let (rest, _) = markup::ending(&text[marker.start..]).ok()?;
    let ending = &text[marker.start..text.len() - rest.len()];
    let is_padded = ending.contains(&b'*') && !ending.contains_str("running container");
    let length = marker.start - usize::from(is_padded && text[..marker.start].ends_with(b"\n"));
    Some(Opening { log_type, length: length as u64, modern: false })
}

/// For the log at the window's start: the next banner, if that container's logs go on from this one's
/// name in their usual order.
pub(super) fn lost_banner(window: &mut Window, own: &Opening) -> Option<Banner> {
    let text = window.peek(LOOKAHEAD).get(usize::try_from(own.length).ok()?..)?;
    let header_at = |at: usize| markup::next_header(&text[at..text.len().min(at + MARKUP_BYTES)]);
    let (banner, _) =
        header_at(0).filter(|(banner, next)| banner.kind.is_some() && next.log_type > own.log_type)?;
    // An IFile has a container's logs in any order.
    let start = format!("Container: {}", banner.container);
    let has_its_own =
        text.find_iter(&start).filter_map(header_at).any(|(_, other)| other.log_type == own.log_type);
    (!has_its_own).then_some(banner)
}

fn first_marker(window: &mut Window) -> Option<Marker> {
    let (mut searched, mut wanted, mut tries) = (0, MARKUP_BYTES, 0..MAX_TRIES);
    loop {
        let text = window.peek(wanted + MARKUP_BYTES);
        for hit in
            text[searched..].find_iter(NEEDLE).map(|hit| searched + hit).take_while(|&hit| hit < wanted)
        {
            if tries.next().is_none() || quoted_header(text, hit).is_some() {
                return None;
            } else if let Some(marker) = markup::marker_at(text, hit) {
                return Some(marker);
            }
        }
        if text.len() <= wanted || wanted >= LOOKAHEAD {
            return None;
        }
        (searched, wanted) = (wanted, 2 * wanted);
    }
}
