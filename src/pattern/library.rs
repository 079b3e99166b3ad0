//! Loads the built-in patterns and a user's own.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::{Deferred, Pattern, check, file};
use crate::scan::Matcher;
use crate::source::store::{Place, local};
use crate::suggest;
use crate::text::words;
use crate::{Error, Result, source};

/// What the build script made of `patterns/`: a line for each pattern.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/patterns.jsonl"));
/// Their fixes and examples. Each line of `BUILT_IN` says where its own are.
const DEFERRED: &str = include_str!(concat!(env!("OUT_DIR"), "/deferred.txt"));

/// The patterns in use, ready to be searched for.
pub struct Library {
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) matcher: Matcher,
    /// Has taken in the texts of the user's files.
    own_texts: Sha256,
}

impl Library {
    /// The patterns that are compiled in.
    pub fn built_in() -> Self {
        Self::new(built_in_patterns())
    }

    /// The built-in patterns and those of the `.toml` files below `folders`. A user's pattern wins
    /// a tie with a built-in one, and replaces one that has its id.
    pub fn with_folders(folders: &[PathBuf]) -> Result<Self> {
        Self::with_places(&folders.iter().map(|folder| folder.as_path().into()).collect::<Vec<_>>())
    }

    /// The same as [`Self::with_folders`], in any store.
    #[doc(hidden)]
    pub fn with_places(folders: &[Place]) -> Result<Self> {
        let (mut patterns, mut own_texts) = (Vec::<Pattern>::new(), Sha256::new());
        for place in folders.iter().map(toml_files).collect::<Result<Vec<_>>>()?.concat() {
            let text = place
                .open()
                .and_then(|file| io::read_to_string(source::as_utf8(file)))
                .map_err(place.failed())?;
            own_texts.update(&text);
            for pattern in file::read(Path::new(&place.to_string()), &text)? {
                if patterns.iter().any(|other| other.id == pattern.id) {
                    return Err(file::wrong(&pattern, ("id", "another pattern has this id".into())));
                }
                patterns.push(pattern);
            }
        }
        let own = patterns.len();
        let mut built_in = built_in_patterns();
        built_in.retain(|pattern| patterns.iter().all(|own| own.id != pattern.id));
        patterns.extend(built_in);
        for pattern in &patterns[..own] {
            check::fields(pattern, &patterns).map_err(|flaw| file::wrong(pattern, flaw))?;
        }
        Ok(Self { own_texts, ..Self::new(patterns) })
    }

    fn new(patterns: Vec<Pattern>) -> Self {
        Self { matcher: Matcher::new(&patterns), patterns, own_texts: Sha256::new() }
    }

    /// Has taken in all that defines the patterns.
    pub(crate) fn hasher(&self) -> Sha256 {
        self.own_texts.clone().chain_update(BUILT_IN).chain_update(DEFERRED)
    }

    #[doc(hidden)]
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    #[doc(hidden)]
    pub fn get(&self, id: &str) -> Result<&Pattern> {
        let missing = || {
            let ids = || self.patterns.iter().map(|pattern| pattern.id.as_str());
            let mut holding: Vec<_> = ids().filter(|own| own.contains(&id.to_lowercase())).collect();
            // Only a few are listed, and the shortest are the nearest.
            holding.sort_by_key(|own| own.len());
            let advice = match suggest::nearest(id, ids()) {
                _ if id.starts_with("unknown.") => {
                    "a verdict says so of a fault that no pattern knows".into()
                }
                Some(own) => format!("did you mean {own}?"),
                None if holding.is_empty() => "`yarndiag patterns list` names them".into(),
                None => format!(
                    "there {} {}",
                    if holding.len() == 1 { "is" } else { "are" },
                    words::list(holding)
                ),
            };
            Error::NotFound(format!("there is no pattern {id}; {advice}"))
        };
        self.patterns.iter().find(|pattern| pattern.id == id).ok_or_else(missing)
    }

    /// Checks every pattern's fields and runs its own lines. Gives one message for each failure.
    pub fn test(&self) -> Vec<String> {
        let failures = |(index, pattern): (usize, &Pattern)| {
            let flaws = check::fields(pattern, &self.patterns)
                .map_or_else(|flaw| vec![flaw], |()| check::lines(self, index));
            flaws.into_iter().map(|flaw| file::wrong(pattern, flaw).to_string()).collect::<Vec<_>>()
        };
        self.patterns.iter().enumerate().flat_map(failures).collect()
    }
}

pub(crate) fn built_in_patterns() -> Vec<Pattern> {
    let read = |line: &&str| {
        let (pattern, only_in_errors, needed, places): (_, _, Vec<(String, _)>, [(usize, usize); 3]) =
            serde_json::from_str(line)
                .unwrap_or_else(|error| panic!("a built-in pattern is wrong: {error}: {line}"));
        let needed = needed.into_iter().map(|(literal, signed)| (literal.into_bytes(), signed)).collect();
        let [fixes, matches, near_misses] = places.map(|(start, end)| &DEFERRED[start..end]);
        let (fixes, matches, near_misses) =
            (Deferred::new(fixes), Deferred::new(matches), Deferred::new(near_misses));
        Pattern { only_in_errors, needed, fixes, matches, near_misses, ..pattern }
    };
    BUILT_IN.lines().collect::<Vec<_>>().par_iter().map(read).collect()
}

fn toml_files(folder: &Place) -> Result<Vec<Place>> {
    let files =
        if folder.is_local() { local_toml_files(folder.path())? } else { folder.files_of_kind("toml")? };
    if files.is_empty() {
        return Err(Error::NotFound(format!("{folder} holds no .toml files")));
    }
    Ok(files)
}

/// Hidden ones count too. Below the folder, a pipe, a device or another folder with such a name is left out.
fn local_toml_files(folder: &Path) -> Result<Vec<Place>> {
    folder.metadata().map_err(Error::at(folder))?;
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|error| Error::at(folder)(error.into()))?;
        let path = entry.path();
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_toml && !path.is_dir() && (entry.depth() == 0 || !local::is_special(path)) {
            files.push(path.into());
        }
    }
    Ok(files)
}
