//! What was probably meant by a word, a path or an id that names nothing.

use std::path::{Path, PathBuf};

use crate::ids::ApplicationId;
use crate::source::store::Address;

/// However long a name is, more slips than this make another name.
const MAX_SLIPS: usize = 3;

/// The name that `word` is a slip of the hand for, or lacks only the extension of.
pub fn nearest<S: AsRef<str>>(word: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(4).min(MAX_SLIPS);
    let is_stem = |stem: &str, of: &str| of.strip_prefix(stem).is_some_and(|rest| rest.starts_with('.'));
    let slips = |name: &str| {
        let name = name.to_lowercase();
        if is_stem(&word, &name) || is_stem(&name, &word) {
            return Some(1);
        }
        let may_be_near = name.chars().count().abs_diff(word.chars().count()) <= allowed;
        let slips = may_be_near.then(|| strsim::osa_distance(&word, &name))?;
        (slips <= allowed && slips < word.chars().count()).then_some(slips)
    };
    let near = names.into_iter().filter_map(|name| Some((slips(name.as_ref())?, name)));
    near.min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref()))).map(|(_, name)| name)
}

/// A path on this machine, with each part that doesn't exist replaced by its nearest sibling. The last
/// part may stay missing, as the name of a file to write does.
pub fn path(missing: &Path) -> Option<PathBuf> {
    if missing.to_str().and_then(Address::parse).is_some() {
        return None;
    }
    let mut mended = PathBuf::new();
    for part in missing {
        let sibling = match mended.join(part).symlink_metadata() {
            Ok(_) => None,
            Err(_) => {
                let entries = Path::new(".").join(&mended).read_dir().ok()?.flatten();
                nearest(
                    &part.to_string_lossy(),
                    entries.filter_map(|entry| entry.file_name().into_string().ok()),
                )
            }
        };
        mended.push(sibling.as_ref().map_or(part, AsRef::as_ref));
    }
    (mended != missing).then_some(mended)
}

/// The application whose two numbers are in `text`, whatever stands around and between them.
pub fn application(text: &str) -> Option<ApplicationId> {
    let numbers: Vec<_> = text.split(|c: char| !c.is_ascii_digit()).filter(|own| !own.is_empty()).collect();
    ApplicationId::all_in(format!("_{}", numbers.join("_")).as_bytes()).next()
}
