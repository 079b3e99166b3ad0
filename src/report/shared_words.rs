//! The words that several texts have in common.

pub(super) struct Word {
    pub text: String,
    /// Whether anything but one space may lie before it.
    pub after_gap: bool,
}

/// Keeps the most words that `other` has too, in the same order. It takes time and memory by the
/// product of the two lengths, so callers bound them.
pub(super) fn narrow(words: &mut Vec<Word>, other: &[Word]) {
    // How many words are shared from each pair of places on.
    let mut shared = vec![vec![0_usize; other.len() + 1]; words.len() + 1];
    for (own, word) in words.iter().enumerate().rev() {
        for theirs in (0..other.len()).rev() {
            shared[own][theirs] = match word.text == other[theirs].text {
                true => shared[own + 1][theirs + 1] + 1,
                false => shared[own + 1][theirs].max(shared[own][theirs + 1]),
            };
        }
    }
    let (mut own, mut next, mut dropped) = (0, 0, false);
    words.retain_mut(|word| {
        let mut as_good = (next..other.len()).take_while(|&at| shared[own][at] == shared[own][next]);
        let found = as_good.find(|&at| other[at].text == word.text);
        if let Some(at) = found {
            word.after_gap |= dropped || at > next || other[at].after_gap;
            next = at + 1;
        }
        (own, dropped) = (own + 1, found.is_none());
        !dropped
    });
}
