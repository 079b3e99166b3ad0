//! Adds a team's notes to a finished verdict, which may be a stored one.

use crate::Library;
use crate::privacy::Masked;
use crate::verdict::Verdict;

/// Gives each finding the library's note on its fingerprint. A stored finding keeps the note that it has, if the
/// library has none. An anonymized verdict gets no notes, since it is meant for strangers.
pub(crate) fn add_notes(verdict: &mut Masked<Verdict>, library: &Library) {
    if verdict.anonymized {
        return;
    }
    let (verdict, mut has_new_text) = (verdict.edit(), false);
    for finding in verdict.findings_mut() {
        if let Some(note) = library.notes.get(&finding.fingerprint) {
            (finding.note, has_new_text) = (Some(note.clone()), true);
        }
    }
    if has_new_text {
        verdict.mask_secrets();
    }
}
