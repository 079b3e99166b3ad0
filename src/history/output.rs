//! Where the lines go.
//!
//! A file is only appended to while the scan runs, so whatever stops it leaves whole lines and at most the start
//! of one more. If that left lines out of order or replaced, a tidy copy takes the file's place at the end.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Scope;
use super::reader::Step;
use crate::ids::ApplicationId;
use crate::stored::scan_file::{LineIndex, ScanFile};
use crate::{Error, Result};

/// A stream, or a file that is resumed.
pub struct Output<'a>(Sink<'a>);

enum Sink<'a> {
    Stream(Box<dyn Write + 'a>),
    File(Journal),
}

struct Journal {
    /// Locked.
    file: File,
    /// Canonical.
    path: PathBuf,
    contents: ScanFile,
    /// The line that counts for each application.
    places: BTreeMap<ApplicationId, Range<u64>>,
}

impl<'a> Output<'a> {
    pub fn stream(out: impl Write + 'a) -> Self {
        Self(Sink::Stream(Box::new(out)))
    }

    /// Creates the file, or resumes it. It refuses one that no scan wrote, or that one is writing.
    pub fn file(path: &Path) -> Result<Self> {
        if let Ok(metadata) = path.metadata().as_ref().map(Metadata::file_type)
            && !metadata.is_file()
        {
            return match is_stream(metadata) {
                true => Ok(Self::stream(File::options().write(true).open(path).map_err(Error::at(path))?)),
                false => Err(Error::Refused(format!("{} is not a file; --out names one", path.display()))),
            };
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(Error::at(path))?;
        if !lock(&file, path).map_err(Error::at(path))? {
            return Err(Error::Refused(format!("another scan is writing to {}", path.display())));
        }
        let contents = ScanFile::read(BufReader::with_capacity(1 << 20, &file)).map_err(Error::at(path))?;
        let contents = contents.map_err(|number| {
            Error::Refused(format!(
                "{} is left as it is, since its line {number} is not one that this release's scan writes; \
                 give --out another file",
                path.display()
            ))
        })?;
        let places = contents.index.iter().map(|(id, own)| (*id, own.range.clone())).collect();
        let path = path.canonicalize().map_err(Error::at(path))?;
        Ok(Self(Sink::File(Journal { file, path, contents, places })))
    }

    pub(super) fn path(&self) -> Option<PathBuf> {
        if let Sink::File(journal) = &self.0 { Some(journal.path.clone()) } else { None }
    }

    /// Makes it ready for more lines, and gives those that it has.
    pub(super) fn resume(&mut self, scope: &Scope) -> Result<LineIndex> {
        let Sink::File(journal) = &mut self.0 else { return Ok(LineIndex::new()) };
        if scope.roots.iter().any(|root| root.place.identity() == journal.path) {
            return Err(Error::Refused(format!("{} is both a root and the output", journal.path.display())));
        }
        journal.mend().map_err(Error::at(&journal.path))?;
        Ok(std::mem::take(&mut journal.contents.index))
    }

    pub(super) fn take(&mut self, id: ApplicationId, step: Step) -> Result<()> {
        match (&mut self.0, step) {
            (Sink::Stream(out), Step::Read { line, .. }) => out.write_all(line.as_bytes())?,
            (Sink::File(own), Step::Read { line, .. }) => {
                own.append(id, &line).map_err(Error::at(&own.path))?
            }
            (Sink::File(own), Step::Filtered) => drop(own.places.remove(&id)),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        match self.0 {
            Sink::Stream(mut out) => Ok(out.flush()?),
            Sink::File(journal) => journal.finish().map_err(Error::at(&journal.path)),
        }
    }
}

impl Journal {
    /// Undoes what a scan left that was stopped.
    fn mend(&mut self) -> io::Result<()> {
        if self.contents.lacks_newline {
            self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(b"\n")?;
        } else if self.file.metadata()?.len() > self.contents.end {
            self.file.set_len(self.contents.end)?;
        }
        // There is usually none, and one that can't be removed is reported when it is in the way.
        let _ = fs::remove_file(self.copy_path());
        self.file.seek(SeekFrom::End(0)).map(drop)
    }

    fn append(&mut self, id: ApplicationId, line: &str) -> io::Result<()> {
        let start = self.contents.end;
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            // Whoever reads the file before the next scan is better off without half a line.
            let _ = self.file.set_len(start);
            return Err(error);
        }
        self.contents.end += line.len() as u64;
        self.places.insert(id, start..self.contents.end);
        Ok(())
    }

    fn finish(&self) -> io::Result<()> {
        let mut runs: Vec<Range<u64>> = Vec::new();
        for place in self.places.values() {
            match runs.last_mut().filter(|run| run.end == place.start) {
                Some(run) => run.end = place.end,
                None => runs.push(place.clone()),
            }
        }
        if runs.len() <= 1 && runs.first().map_or(0, |run| run.end - run.start) == self.contents.end {
            // Some file systems tell only now that they are full.
            return self.file.sync_data();
        }
        let copy = self.copy_path();
        self.copy_to(&copy, &runs).and_then(|()| fs::rename(&copy, &self.path)).map_err(|error| {
            let _ = fs::remove_file(&copy);
            let why = format!("it has every line, but sorting them needs a copy beside it: {error}");
            io::Error::new(error.kind(), why)
        })
    }

    fn copy_to(&self, path: &Path, runs: &[Range<u64>]) -> io::Result<()> {
        let (copy, metadata, mut file) = (File::create_new(path)?, self.file.metadata()?, &self.file);
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and others only to a group of their own.
            let _ = (fchown(&copy, None, Some(metadata.gid())), fchown(&copy, Some(metadata.uid()), None));
        }
        copy.set_permissions(metadata.permissions())?;
        let mut out = BufWriter::new(copy);
        for run in runs {
            file.seek(SeekFrom::Start(run.start))?;
            if io::copy(&mut file.take(run.end - run.start), &mut out)? < run.end - run.start {
                return Err(io::Error::other("it shrank during the scan"));
            }
        }
        out.into_inner()?.sync_all()
    }

    fn copy_path(&self) -> PathBuf {
        beside(&self.path, "new")
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Closing is not enough while a child of this process has yet to start its program.
        let _ = self.file.unlock();
    }
}

/// The path of a file that serves the output. It is hidden, so that no scan takes it for a log.
pub(super) fn beside(out: &Path, suffix: &str) -> PathBuf {
    out.with_file_name(format!(".{}.yarndiag-{suffix}", out.file_name().unwrap_or_default().display()))
}

/// Whether the file at `path` is now this scan's alone.
fn lock(file: &File, path: &Path) -> io::Result<bool> {
    match file.try_lock() {
        // A scan that has just ended may have put its copy there.
        Ok(()) => Ok(is_same(&file.metadata()?, &path.metadata()?)),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn is_same(one: &Metadata, other: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(one) == std::os::unix::fs::MetadataExt::ino(other);
    #[cfg(not(unix))]
    return one.modified().ok() == other.modified().ok();
}

/// Whether it is a pipe, a terminal or the like, which holds nothing that writing would destroy.
fn is_stream(kind: fs::FileType) -> bool {
    #[cfg(unix)]
    return !kind.is_dir() && !std::os::unix::fs::FileTypeExt::is_block_device(&kind);
    #[cfg(not(unix))]
    return !kind.is_dir();
}
