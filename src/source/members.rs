//! Lists the *members* of an input, which are the files in it, decompressed. A plain file is its own only
//! member. An archive's members are its files, and those of the archives in it at any depth.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::compression::{self, Compression};
use super::reason::{Reason, io_error};
use super::tar::{self, Tar};
use super::zip::{self, Zip};
use super::{Content, FileRange, Input, Meter, Opened};
use crate::message::{Argument, message};
use crate::source::store::{har, is_hidden};

/// How many layers of compression and archives may surround a file. A `.tar.gz` has two.
const MAX_LAYERS: usize = 16;

/// The separator between the name of an archive and the name of a member.
pub(crate) const IN_ARCHIVE: &str = "!/";

pub(crate) struct Member {
    /// Its name in messages, such as `bundle.zip!/logs/stderr`.
    pub name: Arc<str>,
    /// Its path, with archives treated as folders. For aggregated files and log trees, only the path says
    /// which node or container they belong to.
    pub path: PathBuf,
    pub opened: io::Result<Opened>,
}

pub(crate) struct Members {
    input: Option<Member>,
    /// The archives that are being read, the outermost first.
    archives: Vec<OpenArchive>,
    pub meter: Meter,
}

struct OpenArchive {
    name: Arc<str>,
    path: PathBuf,
    layers: usize,
    entries: Entries,
}

enum Entries {
    Tar(Box<Tar>),
    Zip(Box<Zip>),
}

enum Unwrapped {
    File(Opened),
    Archive(Entries),
}

impl Input {
    /// Turns a member of an archive into an input of its own.
    pub(crate) fn from_member(Member { name, path, opened }: Member) -> Self {
        let content = opened.map_or_else(Content::Failed, |opened| Content::Stream(opened.stream));
        Self { path, ..Self::named(&name, content) }
    }

    /// Turns a temporary copy of a member into an input of its own.
    pub(crate) fn from_copy(name: Arc<str>, path: PathBuf, copy: io::Result<FileRange>) -> Self {
        let content = copy.map_or_else(Content::Failed, Content::Spooled);
        Self { path, ..Self::named(&name, content) }
    }
}

impl Members {
    pub(super) fn new(input: Member, meter: Meter) -> Self {
        Self { input: Some(input), archives: Vec::new(), meter }
    }

    /// Returns the next file as it is stored, which may be compressed or an archive, and how many layers
    /// surround it.
    fn next_stored(&mut self) -> Option<(Member, usize)> {
        if let Some(input) = self.input.take() {
            return Some((input, 0));
        }
        while !self.meter.is_spent() {
            let OpenArchive { name, path, layers, entries } = self.archives.last_mut()?;
            let entry = match entries {
                Entries::Tar(tar) => tar.next(),
                Entries::Zip(zip) => zip.next(),
            };
            match entry {
                Ok(Some((inner, _)))
                    if inner.rsplit('/').next().is_some_and(|file_name| is_hidden(file_name.as_bytes())) => {}
                // A Hadoop archive's index may come after its parts, so those are read without it.
                Ok(Some((inner, _))) if har::is_bookkeeping(inner.as_ref()) => {}
                Ok(Some((inner, opened))) => {
                    let inner = inner.trim_start_matches("./").trim_start_matches('/');
                    let member = Member {
                        name: format!("{name}{IN_ARCHIVE}{inner}").into(),
                        path: path.join(inner),
                        opened,
                    };
                    return Some((member, *layers));
                }
                Ok(None) => drop(self.archives.pop()),
                Err(error) => {
                    let rest = message!(input_rest_of_archive, file = Argument::Input(name.to_string()));
                    let name = rest.as_str().into();
                    let opened = Err(Reason::from_io(&error).about(rest).into());
                    return Some((Member { name, path: path.clone(), opened }, *layers));
                }
            }
        }
        None
    }
}

impl Iterator for Members {
    type Item = Member;

    /// The caller must be done with the previous member, since the two may share one stream.
    fn next(&mut self) -> Option<Member> {
        loop {
            let (Member { name, path, opened }, mut layers) = self.next_stored()?;
            let path = compression::without_suffix(path);
            let opened = match opened.and_then(|opened| unwrapped(opened, &mut layers)) {
                Ok(Unwrapped::Archive(entries)) => {
                    self.archives.push(OpenArchive { name, path, layers, entries });
                    continue;
                }
                Ok(Unwrapped::File(opened)) => Ok(opened),
                Err(error) => Err(error),
            };
            return Some(Member { name, path, opened });
        }
    }
}

/// Removes layers of compression until a plain file or an archive remains, and adds their number to `layers`.
fn unwrapped(mut opened: Opened, layers: &mut usize) -> io::Result<Unwrapped> {
    loop {
        let head = opened.head.as_slice();
        let (compression, is_zip) = (Compression::detect(head), zip::is_zip(head));
        if compression.is_none() && !is_zip && !tar::is_tar(head) {
            return Ok(Unwrapped::File(opened));
        }
        *layers += 1;
        if *layers > MAX_LAYERS {
            return Err(io_error(message!(input_too_many_layers, limit = MAX_LAYERS)));
        }
        opened = match compression {
            Some(compression) => compression.open(opened)?,
            None if is_zip => return Ok(Unwrapped::Archive(Entries::Zip(Zip::new(opened)?.into()))),
            None => return Ok(Unwrapped::Archive(Entries::Tar(Tar::new(opened).into()))),
        };
    }
}

/// Returns the content of one compressed file. That includes a zip, because log4j also zips single files.
/// Returns `None` for a tar or an empty zip.
pub(crate) fn decompressed(opened: Opened) -> io::Result<Option<Opened>> {
    match unwrapped(opened, &mut 0)? {
        Unwrapped::File(content) => Ok(Some(content)),
        Unwrapped::Archive(Entries::Zip(mut zip)) => zip.next()?.map(|(_, content)| content).transpose(),
        Unwrapped::Archive(Entries::Tar(_)) => Ok(None),
    }
}
