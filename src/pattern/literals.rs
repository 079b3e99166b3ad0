//! The literal text that a regex cannot match without. The prefilter is derived from it.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Past this, an alternation is treated as unknown text instead of being multiplied out.
const MAX_BRANCHES: usize = 64;

/// Runs of literal bytes, with unknown text between them.
pub(crate) type Pieces = Vec<Vec<u8>>;

/// The ways in which a regex can match. Any match holds all pieces of at least one.
pub(crate) fn branches(regex: &str) -> Vec<Pieces> {
    let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(regex);
    parsed.map_or_else(|_| unknown(), |hir| expand(&hir))
}

pub(crate) fn longest(pieces: &Pieces) -> &[u8] {
    pieces.iter().max_by_key(|piece| piece.len()).map_or(&[], Vec::as_slice)
}

fn unknown() -> Vec<Pieces> {
    vec![vec![Vec::new(), Vec::new()]]
}

fn expand(hir: &Hir) -> Vec<Pieces> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![vec![Vec::new()]],
        HirKind::Literal(literal) => vec![vec![literal.0.to_vec()]],
        HirKind::Class(Class::Bytes(_) | Class::Unicode(_)) | HirKind::Repetition(_) => unknown(),
        HirKind::Capture(capture) => expand(&capture.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(expand).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![vec![Vec::new()]], |heads, part| {
            let tails = Some(expand(part)).filter(|tails| heads.len() * tails.len() <= MAX_BRANCHES);
            let tails = tails.unwrap_or_else(unknown);
            heads.iter().flat_map(|head| tails.iter().map(|tail| joined(head, tail))).collect()
        }),
    }
}

fn joined(head: &Pieces, tail: &Pieces) -> Pieces {
    let mut pieces = head.clone();
    if let (Some(last), Some((first, rest))) = (pieces.last_mut(), tail.split_first()) {
        last.extend(first);
        pieces.extend_from_slice(rest);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(regex: &str) -> Vec<String> {
        branches(regex).iter().map(|pieces| String::from_utf8_lossy(longest(pieces)).into()).collect()
    }

    #[test]
    fn alternatives_are_multiplied_out() {
        assert_eq!(
            needed(r"state (?<s>FAILED|KILLED) now|^gone \d+"),
            ["state FAILED now", "state KILLED now", "gone "]
        );
    }

    #[test]
    fn optional_text_is_not_needed() {
        assert_eq!(needed(r"ab(?:a long optional part)?cde"), ["cde"]);
        assert_eq!(needed(r"abc|\d+"), ["abc", ""]);
    }
}
