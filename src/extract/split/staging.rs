//! The hidden folder in which logs stay until they are whole.
//!
//! Each run has its own folder, and holds a lock on a file in it. The system releases the lock when the run is
//! killed, which is how a later run tells a leftover from the folder of a run that is still at work.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir, TempPath};

const PREFIX: &str = ".yarndiag-split-";
const LOCK: &str = "lock";
/// Another run can mistake a new folder for a leftover just before it is locked, so creating it is retried.
const ATTEMPTS: usize = 3;

pub(super) struct Staging {
    out: PathBuf,
    /// The lock file comes first, so that it is closed before its folder is removed. NFS can't delete an open file.
    folder: Option<(File, TempDir)>,
}

impl Staging {
    /// Removes what killed runs left in `out`. Its own folder is made only once a file needs it.
    pub fn new(out: &Path) -> Self {
        for entry in out.read_dir().into_iter().flatten().flatten() {
            let is_staging = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_staging {
                // A leftover that can't be removed, such as another user's, is in nobody's way.
                let _ = remove_unless_in_use(&entry.path());
            }
        }
        Self { out: out.into(), folder: None }
    }

    /// An empty file with the permissions of any new file. It is deleted when it is dropped.
    pub fn new_file(&mut self) -> io::Result<TempPath> {
        let (_, folder) = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(locked_folder(&self.out)?),
        };
        Ok(Builder::new().make_in(folder, |path| File::create_new(path))?.into_temp_path())
    }
}

fn locked_folder(out: &Path) -> io::Result<(File, TempDir)> {
    fs::create_dir_all(out)?;
    let mut builder = Builder::new();
    builder.prefix(PREFIX);
    // The logs' final folders may be closed to other users, so this one must be too.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for _ in 0..ATTEMPTS {
        let folder = builder.tempdir_in(out)?;
        match lock(folder.path()) {
            Ok(Some(lock)) if folder.path().join(LOCK).exists() => return Ok((lock, folder)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Err(io::Error::other("other runs of split keep removing this one's temporary folder"))
}

fn remove_unless_in_use(folder: &Path) -> io::Result<()> {
    let Some(lock) = lock(folder)? else { return Ok(()) };
    fs::remove_dir_all(folder).or_else(|_| {
        // NFS keeps the folder for as long as the lock's file is open.
        drop(lock);
        fs::remove_dir_all(folder)
    })
}

/// Locks the folder. Returns `None` if another run holds the lock. On a file system without locks, it succeeds.
fn lock(folder: &Path) -> io::Result<Option<File>> {
    let path = folder.join(LOCK);
    let file = match path.symlink_metadata() {
        Ok(found) if found.is_file() => File::options().write(true).open(path)?,
        _ => File::create_new(path)?,
    };
    Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
}
