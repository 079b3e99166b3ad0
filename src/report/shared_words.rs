//! Finds the words that several texts have in common, as their longest common subsequence.

pub(super) struct SharedWord {
    pub text: String,
    /// Whether some of the texts have more than a space between this word and the one before it.
    pub after_gap: bool,
}

/// Keeps as many of `words` as `other` has in the same order, and marks the gaps that this leaves.
///
/// Time and memory grow with the product of the two lengths, so callers must bound them.
pub(super) fn keep_shared(words: &mut Vec<SharedWord>, other: &[SharedWord]) {
    // `shared[i][j]` is how many words `words[i..]` and `other[j..]` have in common.
    let mut shared = vec![vec![0_usize; other.len() + 1]; words.len() + 1];
    for (i, word) in words.iter().enumerate().rev() {
        for j in (0..other.len()).rev() {
            shared[i][j] = match word.text == other[j].text {
                true => shared[i + 1][j + 1] + 1,
                false => shared[i + 1][j].max(shared[i][j + 1]),
            };
        }
    }
    let (mut i, mut next_j, mut is_dropped) = (0, 0, false);
    words.retain_mut(|word| {
        // Words of `other` may be skipped as long as that loses no shared word.
        let mut candidates = (next_j..other.len()).take_while(|&j| shared[i][j] == shared[i][next_j]);
        let found = candidates.find(|&j| other[j].text == word.text);
        if let Some(j) = found {
            word.after_gap |= is_dropped || j > next_j || other[j].after_gap;
            next_j = j + 1;
        }
        (i, is_dropped) = (i + 1, found.is_none());
        !is_dropped
    });
}
