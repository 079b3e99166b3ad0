//! Recognises a file's format by its first bytes and its path, and makes the reader for it.

use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;

use super::codec::Codec;
use super::dump::{self, Dump};
use super::ifile::{self, IFile};
use super::quoting::Wrapping;
use super::report::{self, Reports};
use super::tfile::TFile;
use super::tfile_magic;
use super::tree::{self, TreeFile};
use super::verdicts::ToolJson;
use super::window::Window;
use super::{LogName, LogReader, escaped, page};
use crate::ids::ApplicationId;
use crate::message::{Text, message};
use crate::source::reason::io_error;
use crate::source::{FileRange, Member, NoLog, Opened, as_utf8};

/// Says what kind of file something is.
type Describe = fn() -> Text;

/// The signatures of the files that a support bundle often holds besides its logs.
const NO_LOGS: [(&[u8], Describe); 8] = [
    (b"\x89PNG", || message!(input_image)),
    (b"\xff\xd8\xff", || message!(input_image)),
    (b"\xd0\xcf\x11\xe0", || message!(input_document_or_thumbnails)),
    (b"\x05\x02\0\0", || message!(input_keytab)),
    (b"\xfe\xed\xfe\xed", || message!(input_key_store)),
    (b"%PDF-", || message!(input_pdf)),
    (b"JAVA PROFILE 1.0.", || message!(input_heap_dump)),
    (b"\x7fELF", || message!(input_program_or_core)),
];
const UNSUPPORTED_ARCHIVES: [&[u8]; 2] = [b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07"];
/// How much of a stream is kept in search of an IFile's index, if nothing but its first bytes suggests one.
const MAX_UNLIKELY_IFILE: u64 = 1 << 30;
/// A blank file of at most this size is all in its head, and so is known to hold nothing.
const MAX_BLANK_BYTES: usize = 1024;

/// What a file's first bytes and its path suggest that it is.
enum Form {
    TFile,
    /// A plain log in a container's folder.
    ContainerLog(LogName),
    /// The checksum file beside an IFile, which holds no logs itself.
    Checksum,
    /// It starts with what may be an IFile's hash. Only the index at its end can confirm that.
    IFile(Likelihood),
    Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Likelihood {
    /// The hash is that of the application, or a codec's header follows it.
    Certain,
    /// Text follows the hash.
    Likely,
    /// Binary data follows, as in any other binary file.
    Unlikely,
}

/// Returns the reader for a file's format, or `None` for a file that only serves another.
pub(super) fn reader(
    opened: Opened,
    path: &Path,
    wanted: Option<ApplicationId>,
) -> io::Result<Option<Box<dyn LogReader>>> {
    Ok(Some(match identify(&opened.head, path, wanted)? {
        Form::TFile => Box::new(TFile::open(opened, tree::node(path))),
        Form::ContainerLog(name) => {
            Box::new(TreeFile::new(name, if is_utf16(&opened.head) { decoded(opened)? } else { opened }))
        }
        Form::Checksum => return Ok(None),
        Form::IFile(likelihood) => ifile_reader(opened, likelihood, path, wanted)?,
        Form::Text => text_reader(opened, path, wanted)?,
    }))
}

/// Says whether [`reader`] would look for logs in a file, and returns a file that `reader` treats the same.
/// If there are no logs, the returned file no longer holds the stream, so the caller can go on to an
/// archive's next file.
pub(crate) fn screen(file: Member, wanted: Option<ApplicationId>) -> (Member, bool) {
    let (head_only, Member { name, path, opened }) = (file.head_only(), file);
    match opened.and_then(|opened| keep_if_logs(opened, &path, wanted)).transpose() {
        Some(opened) => {
            let holds_logs = opened.is_ok();
            (Member { name, path, opened }, holds_logs)
        }
        None => (head_only, false),
    }
}

/// Returns `None` for a checksum file or a blank one, and an error for any other that holds no logs.
fn keep_if_logs(opened: Opened, path: &Path, wanted: Option<ApplicationId>) -> io::Result<Option<Opened>> {
    let opened = match identify(&opened.head, path, wanted)? {
        Form::Checksum => return Ok(None),
        Form::Text => opened,
        Form::IFile(Likelihood::Unlikely) => {
            let meter = opened.meter.clone();
            let (ifile, file, error) = find_ifile_index(opened, Likelihood::Unlikely, path)?;
            let copy = Opened::from_copy(file, error, &meter)?;
            if ifile.is_some() {
                return Ok(Some(copy));
            }
            copy
        }
        Form::TFile | Form::ContainerLog(_) | Form::IFile(_) => return Ok(Some(opened)),
    };
    let mut head = Vec::new();
    as_utf8(&opened.head[..]).read_to_end(&mut head)?;
    let is_blank = opened.head.len() <= MAX_BLANK_BYTES && head.trim_ascii().is_empty();
    Ok((identify_text(&head, path)?.is_some() || !is_blank).then_some(opened))
}

/// The error says why the file is not read.
fn identify(head: &[u8], path: &Path, wanted: Option<ApplicationId>) -> io::Result<Form> {
    if head.starts_with(&tfile_magic::MAGIC) {
        return Ok(Form::TFile);
    }
    if let Some(name) =
        tree::name_in_folder(path).filter(|_| !head.trim_ascii_start().starts_with(b"Container: "))
    {
        return Ok(Form::ContainerLog(name));
    }
    if let Some(json) = ToolJson::recognize(head) {
        return Err(json.not_a_log());
    }
    if head.is_empty() && tree::node(path).is_some() {
        return Err(io_error(message!(input_node_file_empty)));
    } else if ifile::is_checksum_file(head) {
        return Ok(Form::Checksum);
    } else if let Some((_, what)) = NO_LOGS.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Err(NoLog::because(message!(input_is_not_a_log, what = what())));
    } else if UNSUPPORTED_ARCHIVES.iter().any(|signature| head.starts_with(signature)) {
        return Err(io_error(message!(input_unsupported_archive)));
    } else if !ifile::may_start(head) {
        return Ok(Form::Text);
    }
    let logs = ifile::after_hash(head);
    let mut named = ApplicationId::all_in(path.as_os_str().as_encoded_bytes()).chain(wanted);
    Ok(Form::IFile(if Codec::detect(logs) != Codec::None || named.any(|id| ifile::has_hash_of(id, head)) {
        Likelihood::Certain
    } else if is_binary(logs) {
        Likelihood::Unlikely
    } else {
        Likelihood::Likely
    }))
}

/// Checks that the decoded start of a file is text that can be read. Returns the log's name if the file's
/// own name gives it.
fn identify_text(head: &[u8], path: &Path) -> io::Result<Option<LogName>> {
    let is_dump = dump::has_markup(head);
    // `yarn logs -out` also names a file after its container, but that file is a dump.
    if let Some(name) = tree::name_of_file(path).filter(|_| !is_dump && !page::is_html(head)) {
        Ok(Some(name))
    } else if is_utf16(head) {
        Err(io_error(message!(input_utf16_without_mark)))
    } else if is_binary(head) && !is_dump {
        Err(io_error(message!(input_unknown_format)))
    } else if is_mime(head) {
        Err(io_error(message!(input_is_mime)))
    } else {
        Ok(None)
    }
}

/// Looks for the index at a file's end, which needs a copy of a stream. Also returns the file's bytes, and
/// the error that ended them early.
fn find_ifile_index(
    mut opened: Opened,
    likelihood: Likelihood,
    path: &Path,
) -> io::Result<(Option<IFile>, FileRange, Option<io::Error>)> {
    if likelihood == Likelihood::Unlikely {
        opened.stream = Box::new(opened.stream.take(MAX_UNLIKELY_IFILE));
    }
    let (head, meter) = (opened.head.clone(), opened.meter.clone());
    let (file, error) = opened.into_file()?;
    match (IFile::open(&file, &head, &meter, tree::node(path)), error) {
        (None, Some(error)) if meter.is_spent() => Err(error),
        (ifile, error) => Ok((ifile, file, error)),
    }
}

fn ifile_reader(
    opened: Opened,
    likelihood: Likelihood,
    path: &Path,
    wanted: Option<ApplicationId>,
) -> io::Result<Box<dyn LogReader>> {
    let (head, meter) = (&opened.head, opened.meter.clone());
    let has_binary_hash = is_binary(&head[..head.len() - ifile::after_hash(head).len()]);
    let is_ifile = likelihood == Likelihood::Certain || (likelihood == Likelihood::Likely && has_binary_hash);
    match find_ifile_index(opened, likelihood, path)? {
        (Some(ifile), _, error) => Ok(Box::new(ifile.ending_with(error))),
        (None, file, error) if is_ifile => {
            Ok(Box::new(IFile::without_index(&file, &meter).ending_with(error)))
        }
        (None, file, error) => text_reader(Opened::from_copy(file, error, &meter)?, path, wanted),
    }
}

fn text_reader(opened: Opened, path: &Path, wanted: Option<ApplicationId>) -> io::Result<Box<dyn LogReader>> {
    let text = decoded(opened)?;
    let head = text.head.as_slice();
    if let Some(name) = identify_text(head, path)? {
        return Ok(Box::new(TreeFile::new(name, text)));
    } else if report::is_json(head) {
        return Ok(Box::new(Reports::from_json(text.stream, wanted)));
    }
    let has_status = report::has_status(head);
    let window = if page::is_html(head) {
        Window::new(page::text(text.stream))
    } else if let Some(wrapping) = Wrapping::detect(head) {
        return Ok(Box::new(Dump::new(Window::new(wrapping.undo(text.stream)), path).passed_on()));
    } else if let Some(start) = escaped::start(head) {
        escaped::dump(text.stream, start)
    } else {
        text.file.map_or_else(|| Window::new(text.stream), Window::from_file)
    };
    Ok(if has_status { Box::new(Reports::from_statuses(window)) } else { Box::new(Dump::new(window, path)) })
}

fn decoded(opened: Opened) -> io::Result<Opened> {
    let text = Opened::new(Box::new(as_utf8(opened.stream)), &opened.meter)?;
    Ok(Opened { file: opened.file.filter(|_| text.head == opened.head), ..text })
}

/// Whether it is a saved e-mail or web archive, whose text is encoded.
fn is_mime(head: &[u8]) -> bool {
    let has = |header: &str| head.lines().any(|line| line.starts_with(header.as_bytes()));
    ["Received: ", "Return-Path: ", "Delivered-To: "].iter().any(|header| head.starts_with(header.as_bytes()))
        || (has("MIME-Version: ")
            && (has("Content-Transfer-Encoding: base64") || has("Content-Transfer-Encoding: quoted")))
}

/// Whether the data is not text. In compressed or random data, about one byte in ten is one of these control
/// characters. NUL, backspace and escape don't count, because logs contain them: NUL after a rotation that
/// truncated the file.
pub(super) fn is_binary(head: &[u8]) -> bool {
    let control = head.iter().filter(|byte| matches!(byte, 1..=6 | 14..=26 | 28..=31)).count();
    control * 33 >= head.len().max(1)
}

/// Whether it looks like UTF-16, in which nearly every ASCII character has a zero byte before or after it.
fn is_utf16(head: &[u8]) -> bool {
    let wide = head.as_chunks().0.iter().filter(|pair| matches!(pair, [0, 1..=255] | [1..=255, 0])).count();
    wide >= 8 && wide * 2 > head.len() * 3 / 4 && !head.contains_str("\0\0")
}
