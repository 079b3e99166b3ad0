//! Guesses what the user meant by a mistyped word, path or id, for a "did you mean" hint.

use std::path::{Path, PathBuf};

use crate::ids::ApplicationId;
use crate::source::store::Address;

/// A word with more typos than this is a different word, however long it is.
const MAX_TYPOS: usize = 3;

/// Returns the name that `word` is most likely a misspelling of. A missing or an extra file extension counts
/// as one typo.
pub fn nearest<S: AsRef<str>>(word: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(4).min(MAX_TYPOS);
    let is_stem = |stem: &str, name: &str| name.strip_prefix(stem).is_some_and(|rest| rest.starts_with('.'));
    let typos = |name: &str| {
        let name = name.to_lowercase();
        if is_stem(&word, &name) || is_stem(&name, &word) {
            return Some(1);
        }
        let may_be_near = name.chars().count().abs_diff(word.chars().count()) <= allowed;
        let typos = may_be_near.then(|| strsim::osa_distance(&word, &name))?;
        (typos <= allowed && typos < word.chars().count()).then_some(typos)
    };
    let near = names.into_iter().filter_map(|name| Some((typos(name.as_ref())?, name)));
    near.min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref()))).map(|(_, name)| name)
}

/// Corrects a path on this machine, by replacing each part that doesn't exist with the most similar name in
/// its folder. The last part need not exist, because it may name a file that is to be written.
pub fn path(missing: &Path) -> Option<PathBuf> {
    if missing.to_str().and_then(Address::parse).is_some() {
        return None;
    }
    let mut corrected = PathBuf::new();
    for part in missing {
        let sibling = match corrected.join(part).symlink_metadata() {
            Ok(_) => None,
            Err(_) => {
                let entries = Path::new(".").join(&corrected).read_dir().ok()?.flatten();
                nearest(
                    &part.to_string_lossy(),
                    entries.filter_map(|entry| entry.file_name().into_string().ok()),
                )
            }
        };
        corrected.push(sibling.as_ref().map_or(part, AsRef::as_ref));
    }
    (corrected != missing).then_some(corrected)
}

/// Finds an application id by its two numbers, whatever text stands around and between them.
pub fn application(text: &str) -> Option<ApplicationId> {
    let numbers: Vec<_> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    ApplicationId::all_in(format!("_{}", numbers.join("_")).as_bytes()).next()
}
