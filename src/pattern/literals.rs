//! Finds the literal text that a regex cannot match without. The prefilter is derived from it.
//!
//! The build script includes this file too, so it must not import anything from this crate.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// If multiplying out an alternation would give more branches than this, it is treated as unknown text.
const MAX_BRANCHES: usize = 64;

/// The words that mark an error. Every record that contains one is parsed.
pub(crate) const ERROR_MARKERS: [&[u8]; 3] = [b"Exception", b"Error", b"ERROR"];

/// Runs of literal bytes, with unknown text between them.
type Branch = Vec<Vec<u8>>;

/// For each branch of a regex, returns its longest literal, and whether every match of that branch contains
/// an error marker. A branch is one choice in each of the regex's alternations.
pub(crate) fn required_literals(regex: &str) -> Vec<(Vec<u8>, bool)> {
    let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(regex);
    let contains_marker = |literal: &Vec<u8>| {
        ERROR_MARKERS.iter().any(|marker| literal.windows(marker.len()).any(|part| part == *marker))
    };
    let summarize = |branch: Branch| {
        let has_marker = branch.iter().any(contains_marker);
        (branch.into_iter().max_by_key(Vec::len).unwrap_or_default(), has_marker)
    };
    parsed.map_or_else(|_| unknown(), |hir| expand(&hir)).into_iter().map(summarize).collect()
}

/// One branch that consists of unknown text.
fn unknown() -> Vec<Branch> {
    vec![vec![Vec::new(), Vec::new()]]
}

/// The branches of a regex. Any match contains all the literals of at least one branch.
fn expand(hir: &Hir) -> Vec<Branch> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![vec![Vec::new()]],
        HirKind::Literal(literal) => vec![vec![literal.0.to_vec()]],
        HirKind::Class(Class::Bytes(_) | Class::Unicode(_)) | HirKind::Repetition(_) => unknown(),
        HirKind::Capture(capture) => expand(&capture.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(expand).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![vec![Vec::new()]], |heads, part| {
            let tails = Some(expand(part)).filter(|tails| heads.len() * tails.len() <= MAX_BRANCHES);
            let tails = tails.unwrap_or_else(unknown);
            heads.iter().flat_map(|head| tails.iter().map(|tail| concatenate(head, tail))).collect()
        }),
    }
}

/// Concatenates two branches. The last literal of `head` and the first of `tail` become one.
fn concatenate(head: &Branch, tail: &Branch) -> Branch {
    let mut branch = head.clone();
    if let (Some(last), Some((first, rest))) = (branch.last_mut(), tail.split_first()) {
        last.extend(first);
        branch.extend_from_slice(rest);
    }
    branch
}

#[cfg(test)]
mod tests {
    fn required_literals(regex: &str) -> Vec<String> {
        super::required_literals(regex)
            .iter()
            .map(|(literal, _)| String::from_utf8_lossy(literal).into())
            .collect()
    }

    #[test]
    fn alternatives_are_multiplied_out() {
        assert_eq!(
            required_literals(r"state (?<s>FAILED|KILLED) now|^gone \d+"),
            ["state FAILED now", "state KILLED now", "gone "]
        );
    }

    #[test]
    fn optional_text_is_not_needed() {
        assert_eq!(required_literals(r"ab(?:a long optional part)?cde"), ["cde"]);
        assert_eq!(required_literals(r"abc|\d+"), ["abc", ""]);
    }
}
