//! Web pages and chat programs turn plain quotes and spaces into typeset ones. This turns them back.

use std::borrow::Cow;

use bstr::ByteSlice;

/// Each typeset character with the plain one that it replaced.
pub(crate) const TYPESET: [(&str, &str); 5] =
    [("\u{a0}", " "), ("‘", "'"), ("’", "'"), ("“", "\""), ("”", "\"")];

/// Replaces each of the [`TYPESET`] characters with its plain form.
pub(crate) fn untypeset(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return text.into();
    }
    let present = TYPESET.iter().filter(|(typeset, _)| text.contains_str(typeset));
    present.fold(text.into(), |text, (typeset, plain)| text.replace(typeset, plain).into())
}
