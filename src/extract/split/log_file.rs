//! The file of one log. It gets its name only once it is whole, and never replaces another.

use std::fs::{self, File};
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::staging::Staging;
use crate::{Error, Result};

pub(super) struct LogFile {
    pub path: PathBuf,
    /// How many bytes of the log have been appended.
    pub bytes: u64,
    state: State,
}

enum State {
    /// Nothing exists at the path yet, and the log goes to this temporary file.
    Staged(TempPath),
    /// A file exists at the path and equals the log so far. The log is only compared, which needs no disk space.
    Equal,
    /// Something other than the log exists at the path.
    Different,
}

impl LogFile {
    pub fn new(path: PathBuf, staging: &mut Staging) -> Result<Self> {
        refuse_link(container_folder(&path))?;
        let state = match existing(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => staging.new_file().map(State::Staged),
            state => state,
        };
        Ok(Self { state: state.map_err(Error::at(&path))?, path, bytes: 0 })
    }

    /// Appends the log's next section. The file is closed again, since there can be thousands.
    pub fn append(&mut self, section: impl BufRead) -> Result<()> {
        let mut section = section.take(u64::MAX);
        match &self.state {
            State::Staged(staged) => write(staged, &mut section).map_err(Error::at(&self.path))?,
            State::Equal if continues_with(&self.path, self.bytes, &mut section)? => {}
            State::Equal | State::Different => self.state = State::Different,
        }
        // Bytes that were not compared still count towards the log's size.
        io::copy(&mut section, &mut io::sink())?;
        self.bytes += u64::MAX - section.limit();
        Ok(())
    }

    /// Moves the file to its path, and says whether the file at that path holds the log.
    pub fn finish(self) -> Result<bool> {
        let Self { path, bytes, state } = self;
        let staged = match state {
            State::Staged(staged) => staged,
            State::Equal => return Ok(path.metadata().map_err(Error::at(&path))?.len() == bytes),
            State::Different => return Ok(false),
        };
        let folder = container_folder(&path);
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        refuse_link(folder)?;
        let Err(refusal) = staged.persist_noclobber(&path) else { return Ok(true) };
        match existing(&path) {
            // Another run created the file in the meantime, so compare the log with it.
            Ok(state) => {
                let log = File::open(&refusal.path).map_err(Error::at(&path))?;
                let mut file = Self { path, bytes: 0, state };
                file.append(io::BufReader::new(log))?;
                file.finish()
            }
            // Some mounted stores have neither hard links nor a rename that refuses to replace.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                refusal.path.persist(&path).map(|()| true).map_err(|failure| Error::at(&path)(failure.error))
            }
            Err(error) => Err(Error::at(&path)(error)),
        }
    }
}

/// The initial state of a log whose path is taken. A link is not followed, and a pipe is not opened.
fn existing(path: &Path) -> io::Result<State> {
    Ok(if path.symlink_metadata()?.is_file() { State::Equal } else { State::Different })
}

fn container_folder(path: &Path) -> &Path {
    path.parent().expect("a log is in its container's folder")
}

fn refuse_link(folder: &Path) -> Result<()> {
    match folder.is_symlink() {
        true => Err(Error::at(folder)(io::Error::other("is a link, which may lead outside --out"))),
        false => Ok(()),
    }
}

fn write(path: &Path, section: &mut impl Read) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    match io::copy(section, &mut file)? {
        0 => Ok(()),
        // Some file systems report a full disk only at this point.
        _ => file.sync_data(),
    }
}

/// Whether the file has the section's bytes from `offset` on.
fn continues_with(path: &Path, offset: u64, section: &mut impl BufRead) -> Result<bool> {
    let mut compare = || {
        let (mut file, mut stored) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        while let wanted @ [_, ..] = section.fill_buf()? {
            stored.clear();
            (&file).take(wanted.len() as u64).read_to_end(&mut stored)?;
            if stored != wanted {
                return Ok(false);
            }
            section.consume(stored.len());
        }
        Ok(true)
    };
    compare().map_err(Error::at(path))
}
