//! Reads inputs one file after another, and returns the sections of logs in them. It collects a warning for
//! whatever can't be read.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use super::name::{FileId, Origin, Section};
use super::verdicts::{ToolJson, holds_verdicts};
use super::warning::{Damage, Warning};
use super::{LogReader, sniff};
use crate::error::{Error, Result};
use crate::ids::ApplicationId;
use crate::message::{Argument, message};
use crate::source::reason::{io_error, reason_text};
use crate::source::{self, FileRange, Files, Input, Member, Opened, Spool, Stream};

/// A *lane* is a run of inputs that are read one after another, while other lanes are read in parallel. A
/// lane takes inputs until it has this many bytes, before decompression.
const LANE_BYTES: u64 = 1 << 20;

/// A cursor over the sections of some inputs. [`Self::next_section`] moves it, and [`Self::read`] reads the
/// current section.
pub(crate) struct Sections {
    /// The inputs that are still to be read, each with its index among all inputs.
    inputs: std::vec::IntoIter<(u32, Input)>,
    input: Option<OpenInput>,
    file: Option<OpenFile>,
    warnings: Vec<Warning>,
    found_any: bool,
    /// The first user that an aggregated file has named.
    pub user: Option<Arc<str>>,
    /// The files that ended early because a disk or a server failed. Another run may get all of them.
    pub interrupted: Vec<FileId>,
}

struct OpenInput {
    members: Files,
    name: Arc<str>,
    wanted: Option<ApplicationId>,
    next_file: FileId,
    /// Whether it has given a log, or a warning that explains why not.
    has_reported: bool,
    has_logs: bool,
    skips_verdicts: bool,
}

struct OpenFile {
    reader: Box<dyn LogReader>,
    origin: Arc<Origin>,
    damage: Vec<Damage>,
    /// The application of the latest log.
    application: Option<ApplicationId>,
    /// The rest of the latest log, if the reader skipped it.
    range: Option<FileRange>,
    /// The latest log's decompressed text, if [`Sections::decompress`] found it to be compressed.
    text: Option<Stream>,
    has_logs: bool,
}

impl Sections {
    pub fn new(inputs: Vec<Input>) -> Self {
        Self::from_numbered((0..).zip(inputs).collect())
    }

    fn from_numbered(inputs: Vec<(u32, Input)>) -> Self {
        Self {
            inputs: inputs.into_iter(),
            input: None,
            file: None,
            warnings: Vec::new(),
            found_any: false,
            user: None,
            interrupted: Vec::new(),
        }
    }

    /// Divides the inputs into lanes that can be read in parallel.
    pub fn in_lanes(inputs: Vec<Input>) -> Vec<Self> {
        let sizes: Vec<_> = inputs.iter().map(Input::size).collect();
        // Two pipes can't be read in parallel: they may be the same pipe, or have one writer that fills them
        // in turn.
        let are_independent = sizes.iter().filter(|size| size.is_none()).count() <= 1;
        let (mut lanes, mut lane, mut bytes) = (Vec::new(), Vec::new(), 0);
        for (input, size) in (0..).zip(inputs).zip(sizes) {
            if are_independent && bytes >= LANE_BYTES {
                lanes.push(Self::from_numbered(std::mem::take(&mut lane)));
                bytes = 0;
            }
            lane.push(input);
            bytes += size.unwrap_or(0);
        }
        lanes.push(Self::from_numbered(lane));
        lanes
    }

    /// Skips what is left of the current section and opens the next.
    pub fn next_section(&mut self) -> Option<Section> {
        loop {
            if let Some(section) = self.file.as_mut().and_then(OpenFile::next_section) {
                self.user = self.user.take().or_else(|| self.file.as_ref()?.reader.user());
                return Some(section);
            }
            self.close_file();
            self.open_file()?;
        }
    }

    fn close_file(&mut self) {
        let (Some(file), Some(input)) = (self.file.take(), &mut self.input) else { return };
        let OpenFile { origin, damage, application, has_logs, .. } = file;
        input.has_logs |= has_logs;
        input.has_reported |= has_logs || !damage.is_empty();
        self.interrupted
            .extend((!damage.is_empty() && input.members.meter().has_failed()).then_some(origin.id));
        let warnings =
            damage.into_iter().map(|damage| Warning::from_damage(damage, &origin.name, application));
        self.warnings.extend(warnings.filter(|warning| origin.wants(warning.application)));
    }

    /// Moves on to the next file, or closes an input that has no more. Returns `None` after the last input.
    fn open_file(&mut self) -> Option<()> {
        let input = match &mut self.input {
            Some(input) => input,
            none => {
                let (number, input) = self.inputs.next()?;
                let (name, wanted, next_file) = (input.name.clone(), input.wanted, (number, 0));
                none.insert(OpenInput {
                    skips_verdicts: input.skips_verdicts,
                    members: input.open(),
                    name,
                    wanted,
                    next_file,
                    has_reported: false,
                    has_logs: false,
                })
            }
        };
        let Some(member) = input.members.next() else {
            if !input.has_reported && input.wanted.is_none() {
                self.warnings.push(Warning::passed_over(message!(
                    input_is_empty,
                    file = Argument::Input(input.name.to_string())
                )));
            }
            // An input that passes the limit on expansion doesn't count, even if it gave logs before that.
            self.found_any |= input.has_logs && !input.members.meter().is_spent();
            self.input = None;
            return Some(());
        };
        let id = input.next_file;
        input.next_file.1 += 1;
        let is_skipped = input.skips_verdicts && holds_verdicts(&member);
        let Member { name, path, opened } = member;
        let opened = if is_skipped { Err(ToolJson::Verdicts.not_a_log()) } else { opened };
        match opened.and_then(|opened| sniff::reader(opened, &path, input.wanted)) {
            Ok(None) => input.has_reported = true,
            Ok(Some(reader)) => {
                let origin = Origin { id, name, wanted: input.wanted, is_daemon_log: reader.is_daemon_log() };
                self.file = Some(OpenFile::new(reader, origin));
            }
            Err(error) => {
                self.warnings.push(Warning::unopened(&name, &error));
                input.has_reported = true;
            }
        }
        Some(())
    }

    /// If the current section is a rolled log that the job compressed, makes further reads return its
    /// decompressed text.
    pub fn decompress(&mut self, section: &Section) {
        if section.name.log_type.as_deref().and_then(source::uncompressed_name).is_none() {
            return;
        }
        let text = self.decompressed();
        let Some(file) = &mut self.file else { return };
        file.range = None;
        file.text = Some(text.unwrap_or_else(|error| {
            let text =
                message!(input_log_and_reason, log = section.name.to_text(), reason = reason_text(&error));
            file.damage.push(Damage::Unreadable(io_error(text)));
            Box::new(io::empty())
        }));
    }

    /// Decompresses the current section. The result is empty if that is not text, such as a heap dump or a
    /// tar archive.
    fn decompressed(&mut self) -> io::Result<Stream> {
        let stored = match self.file_range() {
            Some(range) => range.clone(),
            None => Spool::default().add(&mut self.stream())?.0,
        };
        let meter = self.input.as_ref().expect("a section is of an open input").members.meter();
        let content = source::decompressed(Opened::from_file(stored, meter)?)?;
        let text = content.filter(|opened| !sniff::is_binary(&opened.head));
        Ok(text.map_or_else(|| Box::new(io::empty()) as Stream, |text| text.stream))
    }

    /// Reads the current section's next bytes. Returns 0 at its end. `out` must not be empty.
    pub fn read(&mut self, out: &mut [u8]) -> usize {
        self.file.as_mut().map_or(0, |file| file.read(out))
    }

    /// What is left of the current section, if it is a range of a file. A caller may split parts
    /// off it, and [`fill`] from them on another thread.
    pub fn file_range(&mut self) -> Option<&mut FileRange> {
        self.file.as_mut()?.range.as_mut()
    }

    /// The rest of the current section, as a stream that never fails.
    pub fn stream(&mut self) -> impl BufRead {
        struct Rest<'a>(&'a mut Sections);
        impl Read for Rest<'_> {
            fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
                Ok(if out.is_empty() { 0 } else { self.0.read(out) })
            }
        }
        io::BufReader::with_capacity(64 << 10, Rest(self))
    }

    /// Returns the warnings, or an error if no logs were read at all.
    pub fn finish(self) -> Result<Vec<Warning>> {
        Self::finish_all([self])
    }

    pub fn finish_all(lanes: impl IntoIterator<Item = Self>) -> Result<Vec<Warning>> {
        let (mut warnings, mut found_any) = (Vec::new(), false);
        for lane in lanes {
            warnings.extend(lane.warnings);
            found_any |= lane.found_any;
        }
        let warnings = Warning::condensed(warnings);
        if found_any { Ok(warnings) } else { Err(nothing_read(warnings)) }
    }
}

/// Makes the error for inputs that gave no logs. If there are no warnings, nothing was damaged, so the inputs
/// held only what was not asked for.
pub(crate) fn nothing_read(warnings: Vec<Warning>) -> Error {
    match warnings.is_empty() {
        true => Error::NotFound("the input holds no logs of the application".into()),
        false => Error::NothingRead(Warning::texts(warnings)),
    }
}

impl OpenFile {
    fn new(reader: Box<dyn LogReader>, origin: Origin) -> Self {
        let (damage, application, range, text, has_logs) = Default::default();
        Self { reader, origin: origin.into(), damage, application, range, text, has_logs }
    }

    fn next_section(&mut self) -> Option<Section> {
        // A log that was decompressed has been read to its end, or skipped.
        if self.text.take().is_none() && self.has_logs && self.range.is_none() && self.read(&mut [0]) > 0 {
            let mut scratch = [0; 64 << 10];
            while self.read(&mut scratch) > 0 {}
        }
        let name = self.reader.next_log(&mut self.damage)?;
        (self.application, self.range) = (name.application().or(self.application), self.reader.skip_log());
        self.has_logs = true;
        Some(Section { name, origin: self.origin.clone(), copy: 0 })
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        if let Some(text) = &mut self.text {
            return text.read(out).unwrap_or_else(|error| {
                *text = Box::new(io::empty());
                self.damage.push(Damage::Unreadable(error));
                0
            });
        }
        let Some(range) = &mut self.range else { return self.reader.read(out) };
        let (count, error) = fill(&mut range.split_off(out.len() as u64), out);
        if let Some(error) = error {
            range.split_off(u64::MAX);
            self.damage.push(Damage::Unreadable(error));
        }
        count
    }
}

/// Reads all of `range` into `out`, which must be large enough. Returns how many bytes it read, and the error
/// if that was not all.
pub(crate) fn fill(range: &mut FileRange, out: &mut [u8]) -> (usize, Option<io::Error>) {
    let wanted = range.len() as usize;
    let error = range.read_exact(&mut out[..wanted]).err().map(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => io_error(message!(input_shrank)),
        _ => error,
    });
    (wanted - range.len() as usize, error)
}
