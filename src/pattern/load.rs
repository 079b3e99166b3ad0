//! Loads the built-in patterns and a user's own.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::{Deferred, Notes, Pattern, check, file};
use crate::source::local_file;
use crate::source::store::StorePath;
use crate::{Error, Result, source};

/// The patterns in `patterns/`, which the build script has turned into one line of JSON each.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/patterns.jsonl"));
/// The fixes and examples of those patterns. Each line of `BUILT_IN` has the byte ranges of its pattern's.
const DEFERRED: &str = include_str!(concat!(env!("OUT_DIR"), "/deferred.txt"));

/// Returns the patterns in the user's files followed by the built-in ones, the user's notes, and a hash of the user's
/// patterns. A built-in pattern is left out if one of the user's has its id.
pub(crate) fn with_user_patterns(folders: &[StorePath]) -> Result<(Vec<Pattern>, Notes, Sha256)> {
    let (mut patterns, mut notes, mut hash) = (Vec::<Pattern>::new(), Notes::default(), Sha256::new());
    for path in folders.iter().map(toml_files).collect::<Result<Vec<_>>>()?.concat() {
        let text =
            path.open().and_then(|file| io::read_to_string(source::as_utf8(file))).map_err(path.failed())?;
        for pattern in file::read(Path::new(&path.to_string()), &text, &mut notes, &mut hash)? {
            if patterns.iter().any(|other| other.id == pattern.id) {
                return Err(file::flaw_error(&pattern, ("id", "another pattern has this id".into())));
            }
            patterns.push(pattern);
        }
    }
    let user_count = patterns.len();
    let mut built_in = built_in_patterns();
    built_in.retain(|pattern| patterns.iter().all(|other| other.id != pattern.id));
    patterns.extend(built_in);
    for pattern in &patterns[..user_count] {
        check::required_fields(pattern, &patterns).map_err(|flaw| file::flaw_error(pattern, flaw))?;
    }
    Ok((patterns, notes, hash))
}

/// Adds the built-in patterns to a hash, so that it changes whenever one of them does.
pub(crate) fn hash_with_built_in(hash: Sha256) -> Sha256 {
    hash.chain_update(BUILT_IN).chain_update(DEFERRED)
}

pub(crate) fn built_in_patterns() -> Vec<Pattern> {
    let read = |line: &&str| {
        let (pattern, only_in_errors, needed, ranges): (_, _, Vec<(String, _)>, [(usize, usize); 4]) =
            serde_json::from_str(line)
                .unwrap_or_else(|error| panic!("a built-in pattern is wrong: {error}: {line}"));
        let needed = needed
            .into_iter()
            .map(|(literal, has_error_marker)| (literal.into_bytes(), has_error_marker))
            .collect();
        let [fixes, matches, near_misses, translations] = ranges.map(|(start, end)| &DEFERRED[start..end]);
        let (fixes, matches, near_misses) =
            (Deferred::new(fixes), Deferred::new(matches), Deferred::new(near_misses));
        Pattern {
            only_in_errors,
            needed,
            fixes,
            matches,
            near_misses,
            translations: Deferred::new(translations),
            ..pattern
        }
    };
    BUILT_IN.lines().collect::<Vec<_>>().par_iter().map(read).collect()
}

fn toml_files(folder: &StorePath) -> Result<Vec<StorePath>> {
    let files = if folder.is_local() {
        local_toml_files(folder.as_path())?
    } else {
        folder.files_with_extension("toml")?
    };
    if files.is_empty() {
        return Err(Error::NotFound(format!("{folder} holds no .toml files")));
    }
    Ok(files)
}

/// Returns the `.toml` files below a folder, including hidden ones. A pipe or a device is left out, unless it is the
/// path that the user gave.
fn local_toml_files(folder: &Path) -> Result<Vec<StorePath>> {
    folder.metadata().map_err(Error::at(folder))?;
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|error| Error::at(folder)(error.into()))?;
        let path = entry.path();
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_toml && !path.is_dir() && (entry.depth() == 0 || !local_file::is_special(path)) {
            files.push(path.into());
        }
    }
    Ok(files)
}

/// The built-in patterns, for code that needs their templates and has no `Library` at hand.
pub(crate) static BUILT_IN_PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(built_in_patterns);
