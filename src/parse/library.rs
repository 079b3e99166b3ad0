//! The patterns together with the prefilter that is derived from them.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Prefilter, inventory};
use crate::pattern::check::{self, Flaw};
use crate::pattern::{self, Notes, Pattern, Role};
use crate::source::store::StorePath;
use crate::text::words;
use crate::{Error, Result, suggest};

/// The patterns in use, ready to be searched for.
pub struct Library {
    pub(crate) patterns: Vec<Pattern>,
    pub(super) prefilter: Prefilter,
    pub(crate) notes: Notes,
    /// A hash state that has been fed the user's patterns.
    user_files_hash: Sha256,
}

impl Library {
    /// The patterns that are compiled in.
    pub fn built_in() -> Self {
        Self::new(pattern::built_in_patterns())
    }

    /// The built-in patterns and those of the `.toml` files below `folders`. A user's pattern wins
    /// a tie with a built-in one, and replaces one that has its id. The files' notes are added to the findings that
    /// have their fingerprints.
    pub fn with_folders(folders: &[PathBuf]) -> Result<Self> {
        Self::with_store_paths(&folders.iter().map(|folder| folder.as_path().into()).collect::<Vec<_>>())
    }

    /// The same as [`Self::with_folders`], but the folders may also be on HDFS or an object store.
    #[doc(hidden)]
    pub fn with_store_paths(folders: &[StorePath]) -> Result<Self> {
        let (patterns, notes, user_files_hash) = pattern::with_user_patterns(folders)?;
        Ok(Self { notes, user_files_hash, ..Self::new(patterns) })
    }

    fn new(patterns: Vec<Pattern>) -> Self {
        Self {
            prefilter: Prefilter::new(&patterns),
            patterns,
            notes: Notes::default(),
            user_files_hash: Sha256::new(),
        }
    }

    /// A hash state that has been fed everything that defines the patterns, both the user's and the built-in
    /// ones.
    pub(crate) fn hasher(&self) -> Sha256 {
        pattern::hash_with_built_in(self.user_files_hash.clone())
    }

    #[doc(hidden)]
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    #[doc(hidden)]
    pub fn note_count(&self) -> usize {
        self.notes.len()
    }

    #[doc(hidden)]
    pub fn get(&self, id: &str) -> Result<&Pattern> {
        let missing = || {
            let ids = || self.patterns.iter().map(|pattern| pattern.id.as_str());
            let mut containing: Vec<_> = ids().filter(|known| known.contains(&id.to_lowercase())).collect();
            // Only a few ids are listed, and the shortest are the closest to what was typed.
            containing.sort_by_key(|known| known.len());
            let advice = match suggest::nearest(id, ids()) {
                _ if id.starts_with("unknown.") => {
                    "verdicts use such an id for an error that no pattern matches".into()
                }
                Some(nearest) => format!("did you mean {nearest}?"),
                None if containing.is_empty() => "`yarndiag patterns list` names them".into(),
                None => format!(
                    "there {} {}",
                    if containing.len() == 1 { "is" } else { "are" },
                    words::list(containing)
                ),
            };
            Error::NotFound(format!("there is no pattern {id}; {advice}"))
        };
        self.patterns.iter().find(|pattern| pattern.id == id).ok_or_else(missing)
    }

    /// Checks every pattern's fields and runs its example lines, and checks the notes. Returns one message for each failure.
    pub fn test(&self) -> Vec<String> {
        let failures = |(index, pattern): (usize, &Pattern)| {
            let flaws = check::required_fields(pattern, &self.patterns).map_or_else(
                |flaw| vec![flaw],
                |()| {
                    self.flaws_in_examples(index)
                        .into_iter()
                        .chain(check::mistakes(pattern, &self.patterns))
                        .collect()
                },
            );
            flaws.into_iter().map(|flaw| pattern::flaw_error(pattern, flaw).to_string()).collect::<Vec<_>>()
        };
        self.patterns.iter().enumerate().flat_map(failures).chain(self.notes.mistakes()).collect()
    }

    /// Runs a pattern's example lines through the real parser, including the prefilter.
    fn flaws_in_examples(&self, index: usize) -> Vec<Flaw<'_>> {
        let pattern = &self.patterns[index];
        let found = |text: &str| match pattern.role {
            Role::Hint => pattern.fits(text),
            Role::Setting => !inventory::settings_in(pattern, text.as_bytes()).is_empty(),
            _ => super::events_in(self, text.as_bytes())
                .iter()
                .any(|event| event.matches.iter().any(|found| found.pattern == index)),
        };
        let missed = pattern.matches.iter().filter(|text| !found(text));
        let wrongly_matched = pattern.near_misses.iter().filter(|text| found(text));
        missed
            .map(|text| ("matches", format!("should match {text:?}")))
            .chain(wrongly_matched.map(|text| ("near_misses", format!("should not match {text:?}"))))
            .collect()
    }
}
