//! The file of one log. It gets its name only once it is whole, and never replaces another.

use std::fs::{self, File};
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::staging::Staging;
use crate::{Error, Result};

pub(super) struct LogFile {
    pub path: PathBuf,
    /// How many bytes of the log it was given.
    pub bytes: u64,
    state: State,
}

enum State {
    /// Nothing has its name yet, and the log goes to this temporary file.
    Staged(TempPath),
    /// A file has its name and is equal to the log so far. Comparing the two takes no room on the disk.
    Equal,
    /// Something else has its name.
    Different,
}

impl LogFile {
    pub fn new(path: PathBuf, staging: &mut Staging) -> Result<Self> {
        refuse_link(folder_of(&path))?;
        let state = match existing(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => staging.new_file().map(State::Staged),
            state => state,
        };
        Ok(Self { state: state.map_err(Error::at(&path))?, path, bytes: 0 })
    }

    /// Takes the log's next section. No file stays open, since there can be thousands.
    pub fn append(&mut self, section: impl BufRead) -> Result<()> {
        let mut section = section.take(u64::MAX);
        match &self.state {
            State::Staged(staged) => write(staged, &mut section).map_err(Error::at(&self.path))?,
            State::Equal if continues_with(&self.path, self.bytes, &mut section)? => {}
            State::Equal | State::Different => self.state = State::Different,
        }
        // What was not compared is still counted.
        io::copy(&mut section, &mut io::sink())?;
        self.bytes += u64::MAX - section.limit();
        Ok(())
    }

    /// Gives the file its name, and says whether that name now holds the log.
    pub fn finish(self) -> Result<bool> {
        let Self { path, bytes, state } = self;
        let staged = match state {
            State::Staged(staged) => staged,
            State::Equal => return Ok(path.metadata().map_err(Error::at(&path))?.len() == bytes),
            State::Different => return Ok(false),
        };
        let folder = folder_of(&path);
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        refuse_link(folder)?;
        let Err(refusal) = staged.persist_noclobber(&path) else { return Ok(true) };
        match existing(&path) {
            // Another run was faster.
            Ok(state) => {
                let log = File::open(&refusal.path).map_err(Error::at(&path))?;
                let mut file = Self { path, bytes: 0, state };
                file.append(io::BufReader::new(log))?;
                file.finish()
            }
            // Some mounted stores have neither hard links nor a rename that refuses to replace.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                refusal.path.persist(&path).map(|()| true).map_err(|own| Error::at(&path)(own.error))
            }
            Err(error) => Err(Error::at(&path)(error)),
        }
    }
}

/// The state of a log whose name is taken. A link is not followed, and a pipe is not opened.
fn existing(path: &Path) -> io::Result<State> {
    Ok(if path.symlink_metadata()?.is_file() { State::Equal } else { State::Different })
}

fn folder_of(path: &Path) -> &Path {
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
        // Some file systems tell only now that they are full.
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
