//! The patterns together with the prefilter that is derived from them.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Matcher, inventory};
use crate::pattern::check::{self, Flaw};
use crate::pattern::{self, Pattern, Role};
use crate::source::store::Place;
use crate::text::words;
use crate::{Error, Result, suggest};

/// The patterns in use, ready to be searched for.
pub struct Library {
    pub(crate) patterns: Vec<Pattern>,
    pub(super) matcher: Matcher,
    /// Has taken in the texts of the user's files.
    own_texts: Sha256,
}

impl Library {
    /// The patterns that are compiled in.
    pub fn built_in() -> Self {
        Self::new(pattern::built_in_patterns())
    }

    /// The built-in patterns and those of the `.toml` files below `folders`. A user's pattern wins
    /// a tie with a built-in one, and replaces one that has its id.
    pub fn with_folders(folders: &[PathBuf]) -> Result<Self> {
        Self::with_places(&folders.iter().map(|folder| folder.as_path().into()).collect::<Vec<_>>())
    }

    /// The same as [`Self::with_folders`], in any store.
    #[doc(hidden)]
    pub fn with_places(folders: &[Place]) -> Result<Self> {
        let (patterns, own_texts) = pattern::with_own_patterns(folders)?;
        Ok(Self { own_texts, ..Self::new(patterns) })
    }

    fn new(patterns: Vec<Pattern>) -> Self {
        Self { matcher: Matcher::new(&patterns), patterns, own_texts: Sha256::new() }
    }

    /// Has taken in all that defines the patterns.
    pub(crate) fn hasher(&self) -> Sha256 {
        pattern::hash_with_built_in(self.own_texts.clone())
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
            let flaws = check::fields(pattern, &self.patterns).map_or_else(
                |flaw| vec![flaw],
                |()| {
                    self.flaws_in_examples(index)
                        .into_iter()
                        .chain(check::slips(pattern, &self.patterns))
                        .collect()
                },
            );
            flaws.into_iter().map(|flaw| pattern::wrong(pattern, flaw).to_string()).collect::<Vec<_>>()
        };
        self.patterns.iter().enumerate().flat_map(failures).collect()
    }

    /// Runs a pattern's example lines through the real parser, prefilter and all.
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
        let taken = pattern.near_misses.iter().filter(|text| found(text));
        missed
            .map(|text| ("matches", format!("should match {text:?}")))
            .chain(taken.map(|text| ("near_misses", format!("should not match {text:?}"))))
            .collect()
    }
}
