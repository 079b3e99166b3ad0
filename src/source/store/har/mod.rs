//! Reads *Hadoop archives*, into which `mapred archive-logs` packs an application's aggregated files.
//!
//! An archive is a folder named `NAME.har`. Its *parts*, `part-0` and so on, hold the packed files end to end,
//! and `_index` says where each one is. `_masterindex` only speeds up a search in `_index`, so it is not read.

mod index;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::index::Entry;
use super::{FileInfo, StorePath, is_hidden, reading_order};
use crate::message::{Argument, Text, message};
use crate::source::Stream;
use crate::source::reason::{Reason, io_error, reason_text};

const SUFFIX: &str = ".har";
const INDEX: &str = "_index";
const MASTER_INDEX: &str = "_masterindex";
/// The files of an archive that are not parts.
const BOOKKEEPING: [&str; 3] = [INDEX, MASTER_INDEX, "_SUCCESS"];

/// Where the bytes of a file in an archive are.
#[derive(Clone)]
pub(crate) struct Packed {
    pub archive: StorePath,
    /// The file's path in the archive.
    pub name: String,
    pub part: StorePath,
    range: Range<u64>,
}

impl Packed {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// If the part is cut short, the stream ends with an error.
    pub fn open(&self) -> io::Result<Stream> {
        Ok(Box::new(Exact(self.part.open_range(self.range.clone())?.take(self.len()))))
    }
}

/// A reader that fails if it ends before its limit.
struct Exact(io::Take<Stream>);

impl Read for Exact {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() && self.0.limit() > 0 => Err(io_error(message!(input_har_part_cut_short))),
            count => Ok(count),
        }
    }
}

/// Returns a folder's name without `.har`, if it is named like an archive.
pub(crate) fn stem(folder_name: &str) -> Option<&str> {
    folder_name.strip_suffix(SUFFIX)
}

fn is_named_like_archive(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| stem(&name.to_string_lossy()).is_some())
}

/// Whether the path is that of an archive's index or marker, which hold no logs.
pub(crate) fn is_bookkeeping(path: &Path) -> bool {
    BOOKKEEPING.iter().any(|name| path.ends_with(name)) && path.parent().is_some_and(is_named_like_archive)
}

/// Replaces the parts and indexes of each archive in a listing with the files that are packed in it.
pub(crate) fn unpack(listing: Vec<io::Result<FileInfo>>) -> Vec<io::Result<FileInfo>> {
    let mut archives = find(&listing);
    let mut files = Vec::with_capacity(listing.len());
    for file in listing {
        match file.as_ref().ok().and_then(archive_folder).and_then(|folder| archives.get_mut(folder)) {
            // The packed files take the place of the first of the archive's own.
            Some(archive) => files.extend(archive.take().into_iter().flat_map(Archive::files)),
            None => files.push(file),
        }
    }
    files
}

/// Returns the folder of a file that is named like one of an archive's own.
fn archive_folder(file: &FileInfo) -> Option<&Path> {
    let is_own = !file.is_folder && (is_part(file) || BOOKKEEPING.contains(&&*file.path.name()));
    file.path.as_path().parent().filter(|_| is_own)
}

fn is_part(file: &FileInfo) -> bool {
    file.path.name().strip_prefix("part-").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Finds the archives by their names, or by their master indexes if they were renamed.
fn find(listing: &[io::Result<FileInfo>]) -> HashMap<PathBuf, Option<Archive>> {
    let candidates = || listing.iter().flatten().filter_map(|file| Some((archive_folder(file)?, file)));
    let marked = candidates()
        .filter(|(folder, file)| is_named_like_archive(folder) || file.path.name() == MASTER_INDEX);
    let folders: HashSet<_> = marked.map(|(folder, _)| folder).collect();
    let mut archives = HashMap::new();
    for (folder, file) in candidates().filter(|(folder, _)| folders.contains(folder)) {
        let empty = || Archive { folder: file.path.parent(), parts: BTreeMap::new() };
        let archive = archives.entry(folder.into()).or_insert(None).get_or_insert_with(empty);
        archive.parts.extend(is_part(file).then(|| (file.path.name().into(), file.clone())));
    }
    archives
}

struct Archive {
    folder: StorePath,
    /// The parts that exist, by their names.
    parts: BTreeMap<String, FileInfo>,
}

impl Archive {
    /// Lists the packed files, with an error for each missing part. Without a sound index it lists an error and
    /// the parts themselves, since aggregated files can also be read end to end.
    fn files(self) -> Vec<io::Result<FileInfo>> {
        let file = Argument::Input(self.folder.to_string());
        let mut entries = match self.read_index() {
            Ok(entries) => entries,
            Err(reason) => {
                let error = Reason::new(reason).about(message!(input_har_index, file = file));
                return [Err(error.into())].into_iter().chain(self.parts.into_values().map(Ok)).collect();
            }
        };
        entries.retain(|entry| !entry.path.split('/').any(|name| is_hidden(name.as_bytes())));
        entries.sort_by_cached_key(|entry| entry.path.split('/').map(reading_order).collect::<Vec<_>>());
        let (mut files, mut missing) = (Vec::new(), HashSet::new());
        for Entry { path: name, part, range, modified } in entries {
            if let Some(part) = self.parts.get(&part) {
                let bytes = range.end.min(part.bytes).saturating_sub(range.start);
                let path = self.folder.join(&name);
                let packed = Packed { archive: self.folder.clone(), name, part: part.path.clone(), range };
                files.push(Ok(FileInfo {
                    path,
                    is_folder: false,
                    bytes,
                    modified,
                    packed: Some(packed.into()),
                }));
            } else if missing.insert(part.clone()) {
                let subject = message!(input_har_part, part = Argument::Input(part), file = file.clone());
                files.push(Err(Reason::new(message!(input_har_part_missing)).about(subject).into()));
            }
        }
        files
    }

    /// The error says why the index can't be used.
    fn read_index(&self) -> Result<Vec<Entry>, Text> {
        let entries = self.folder.join(INDEX).open().and_then(index::read);
        let mut entries = entries.map_err(|error| reason_text(&error))?.unwrap_or_default();
        entries.sort_by_key(|entry| (entry.range.start, entry.range.end));
        let is_sound = !entries.is_empty() && self.is_covered_by(&entries);
        if is_sound { Ok(entries) } else { Err(message!(input_har_index_damaged)) }
    }

    /// Whether the sorted entries cover each part exactly once. A gap means that lines of the index are lost,
    /// and entries that overlap would let a small archive expand without limit.
    fn is_covered_by(&self, entries: &[Entry]) -> bool {
        let mut ends = HashMap::new();
        let are_adjacent = entries
            .iter()
            .all(|Entry { part, range, .. }| ends.insert(part, range.end).unwrap_or(0) == range.start);
        are_adjacent && self.parts.iter().all(|(name, part)| *ends.get(name).unwrap_or(&0) >= part.bytes)
    }
}
