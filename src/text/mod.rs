//! Text utilities that several stages share. Nothing here knows about YARN.

mod digit_analysis;
mod digit_folding;
mod lazy_regex;
pub(crate) mod prefix;
pub(crate) mod search;
pub(crate) mod typeset;
pub(crate) mod words;

pub(crate) use self::digit_analysis::Digits;
pub(crate) use self::digit_folding::fold_digits;
pub(crate) use self::lazy_regex::LazyRegex;
