//! Writes a scan's lines to a stream or a file.
//!
//! A file is only appended to while the scan runs, so an interruption leaves whole lines and at most the
//! start of one more. If the file ends up with outdated or unsorted lines, a sorted copy replaces it at the end.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Scope;
use super::line_update::LineUpdate;
use crate::ids::ApplicationId;
use crate::stored::scan_file::{LineIndex, ScanFile};
use crate::{Error, Result};

/// A stream, or a file that is resumed.
pub struct Output<'a>(Sink<'a>);

enum Sink<'a> {
    Stream(Box<dyn Write + 'a>),
    File(OutputFile),
}

/// An output file that is being resumed.
struct OutputFile {
    /// It stays locked against other scans.
    file: File,
    /// The canonical path.
    path: PathBuf,
    contents: ScanFile,
    /// The byte range of the line that counts for each application.
    ranges: BTreeMap<ApplicationId, Range<u64>>,
}

impl<'a> Output<'a> {
    pub fn stream(out: impl Write + 'a) -> Self {
        Self(Sink::Stream(Box::new(out)))
    }

    /// Creates the file, or resumes it. It refuses a file that no scan wrote, or that another scan is writing.
    pub fn file(path: &Path) -> Result<Self> {
        if let Ok(metadata) = path.metadata().as_ref().map(Metadata::file_type)
            && !metadata.is_file()
        {
            return match is_stream(metadata) {
                true => Ok(Self::stream(File::options().write(true).open(path).map_err(Error::at(path))?)),
                false => Err(Error::Refused(format!(
                    "{} is not a file; --out needs the path of a file",
                    path.display()
                ))),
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
                "{} was not changed, because line {number} is not scan output that this release can resume; \
                 give --out another file",
                path.display()
            ))
        })?;
        let ranges = contents.index.iter().map(|(id, line)| (*id, line.range.clone())).collect();
        let path = path.canonicalize().map_err(Error::at(path))?;
        Ok(Self(Sink::File(OutputFile { file, path, contents, ranges })))
    }

    pub(super) fn path(&self) -> Option<PathBuf> {
        if let Sink::File(output) = &self.0 { Some(output.path.clone()) } else { None }
    }

    /// Prepares the output for more lines, and returns those that it already has.
    pub(super) fn resume(&mut self, scope: &Scope) -> Result<LineIndex> {
        let Sink::File(output) = &mut self.0 else { return Ok(LineIndex::new()) };
        if scope.roots.iter().any(|root| root.path.identity() == output.path) {
            return Err(Error::Refused(format!("{} is both a root and the output", output.path.display())));
        }
        output.repair().map_err(Error::at(&output.path))?;
        Ok(std::mem::take(&mut output.contents.index))
    }

    pub(super) fn record(&mut self, id: ApplicationId, update: LineUpdate) -> Result<()> {
        match (&mut self.0, update) {
            (Sink::Stream(out), LineUpdate::Read { line, .. }) => out.write_all(line.as_bytes())?,
            (Sink::File(output), LineUpdate::Read { line, .. }) => {
                output.append(id, &line).map_err(Error::at(&output.path))?
            }
            (Sink::File(output), LineUpdate::Filtered) => drop(output.ranges.remove(&id)),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        match self.0 {
            Sink::Stream(mut out) => Ok(out.flush()?),
            Sink::File(output) => output.finish().map_err(Error::at(&output.path)),
        }
    }
}

impl OutputFile {
    /// Cleans up after an interrupted scan: its unfinished last line, and its unfinished sorted copy.
    fn repair(&mut self) -> io::Result<()> {
        if self.contents.lacks_newline {
            self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(b"\n")?;
        } else if self.file.metadata()?.len() > self.contents.end {
            self.file.set_len(self.contents.end)?;
        }
        // There is usually no copy. One that can't be removed causes an error later, if it is in the way.
        let _ = fs::remove_file(self.copy_path());
        self.file.seek(SeekFrom::End(0)).map(drop)
    }

    fn append(&mut self, id: ApplicationId, line: &str) -> io::Result<()> {
        let start = self.contents.end;
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            // Remove the half line, since other programs may read the file before the next scan repairs it.
            let _ = self.file.set_len(start);
            return Err(error);
        }
        self.contents.end += line.len() as u64;
        self.ranges.insert(id, start..self.contents.end);
        Ok(())
    }

    /// Replaces the file with a sorted copy of the lines that count, unless it already is exactly that.
    fn finish(&self) -> io::Result<()> {
        let mut runs: Vec<Range<u64>> = Vec::new();
        for range in self.ranges.values() {
            match runs.last_mut().filter(|run| run.end == range.start) {
                Some(run) => run.end = range.end,
                None => runs.push(range.clone()),
            }
        }
        if runs.len() <= 1 && runs.first().map_or(0, |run| run.end - run.start) == self.contents.end {
            // Some file systems report a full disk only at this point.
            return self.file.sync_data();
        }
        let copy = self.copy_path();
        self.copy_to(&copy, &runs).and_then(|()| fs::rename(&copy, &self.path)).map_err(|error| {
            let _ = fs::remove_file(&copy);
            let why =
                format!("it has every line, but the sorted copy could not be written beside it: {error}");
            io::Error::new(error.kind(), why)
        })
    }

    fn copy_to(&self, path: &Path, runs: &[Range<u64>]) -> io::Result<()> {
        let (copy, metadata, mut file) = (File::create_new(path)?, self.file.metadata()?, &self.file);
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Either call may fail: only root can change the owner, and others only to one of their groups.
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

impl Drop for OutputFile {
    fn drop(&mut self) {
        // Closing the file would not release the lock while a forked child process still shares it.
        let _ = self.file.unlock();
    }
}

/// The path of a helper file beside the output. It is hidden, so that no scan takes it for a log.
pub(super) fn beside(out: &Path, suffix: &str) -> PathBuf {
    out.with_file_name(format!(".{}.yarndiag-{suffix}", out.file_name().unwrap_or_default().display()))
}

/// Tries to lock the file, and says whether this scan has the file at `path` to itself.
fn lock(file: &File, path: &Path) -> io::Result<bool> {
    match file.try_lock() {
        // A scan that has just ended may have replaced the file that was opened with its sorted copy.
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

/// Whether a file that is not a regular one is safe to write to, as a pipe or a terminal is.
fn is_stream(kind: fs::FileType) -> bool {
    #[cfg(unix)]
    return !kind.is_dir() && !std::os::unix::fs::FileTypeExt::is_block_device(&kind);
    #[cfg(not(unix))]
    return !kind.is_dir();
}
