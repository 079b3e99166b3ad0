//! Helpers that write archives and folders, and that collect what `split` extracts from an input.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use yarndiag::{Input, extract};
use zip::write::SimpleFileOptions;

use super::Log;

/// Logs by `<container>/<log type>`.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What `split` writes, by path, and its warnings.
pub fn split(inputs: Vec<Input>) -> yarndiag::Result<(Files, Vec<String>)> {
    let folder = tempfile::tempdir().unwrap();
    let (_, warnings) = extract::split(inputs, folder.path())?;
    Ok((read(folder.path()), warnings))
}

/// The files at or under `path`, in the order of their names.
pub fn under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn read(folder: &Path) -> Files {
    let name = |file: &Path| file.strip_prefix(folder).unwrap().display().to_string();
    under(folder).map(|file| (name(&file), std::fs::read(file).unwrap())).collect()
}

pub fn files(logs: &[Log]) -> Files {
    logs.iter().map(|log| (format!("{}/{}", log.container, log.name), log.bytes.clone())).collect()
}

#[track_caller]
pub fn assert_exact(input: Input, logs: &[Log]) {
    let (found, warnings) = split(vec![input]).unwrap();
    assert!(
        found == files(logs),
        "{:?}",
        found.iter().map(|(name, bytes)| (name, bytes.len())).collect::<Vec<_>>()
    );
    assert_eq!(warnings, [""; 0]);
}

/// A temporary folder, whose files are named by their paths below it.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Folder {
    /// An absolute path without links.
    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }
}

/// A new folder with these files in it.
pub fn folder_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> TempDir {
    let folder = Folder::default();
    files.into_iter().for_each(|(path, bytes)| folder.write(path, bytes));
    folder.0
}

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(*path, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
