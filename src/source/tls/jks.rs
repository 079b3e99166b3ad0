//! Reads the certificates in Java's own formats for a keystore, JKS and JCEKS.
//!
//! Such a file is a list of entries, followed by a checksum. The certificates are not encrypted, and only the
//! checksum needs the password. It is not checked, as Java doesn't check it when no password is configured.

use nom::branch::alt;
use nom::bytes::complete::{tag, take};
use nom::multi::{length_count, length_data};
use nom::number::complete::{be_u16, be_u32};
use nom::sequence::preceded;
use nom::{IResult, Parser};

const JKS_MAGIC: &[u8] = b"\xFE\xED\xFE\xED";
const JCEKS_MAGIC: &[u8] = b"\xCE\xCE\xCE\xCE";
const VERSION: &[u8] = &[0, 0, 0, 2];
const PRIVATE_KEY_ENTRY: &[u8] = &[0, 0, 0, 1];
const CERTIFICATE_ENTRY: &[u8] = &[0, 0, 0, 2];
const DATE_BYTES: usize = 8;

/// Returns the certificates that Java trusts, or `None` if this is no such file or it is damaged.
pub(super) fn certificates(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let header = (alt((tag(JKS_MAGIC), tag(JCEKS_MAGIC))), tag(VERSION));
    let (_checksum, entries) = preceded(header, length_count(be_u32, entry)).parse(file).ok()?;
    Some(entries.into_iter().flatten().map(Vec::from).collect())
}

/// Of a private key's chain, Java trusts only the first certificate, which is the key's own.
fn entry(input: &[u8]) -> IResult<&[u8], Option<&[u8]>> {
    let start = |kind| (tag(kind), text, take(DATE_BYTES));
    let chain = preceded((start(PRIVATE_KEY_ENTRY), length_data(be_u32)), length_count(be_u32, certificate));
    let trusted = preceded(start(CERTIFICATE_ENTRY), certificate);
    alt((trusted.map(Some), chain.map(|chain| chain.first().copied()))).parse(input)
}

/// A certificate comes after the name of its type, which is always `X.509`.
fn certificate(input: &[u8]) -> IResult<&[u8], &[u8]> {
    preceded(text, length_data(be_u32)).parse(input)
}

fn text(input: &[u8]) -> IResult<&[u8], &[u8]> {
    length_data(be_u16).parse(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_file_or_a_wild_length_is_refused() {
        let file = std::fs::read("tests/cluster/certificates/keystore.jks").unwrap();
        let checksum = file.len() - 20;
        assert_eq!(certificates(&file).unwrap().len(), 1);
        assert!((0..checksum).all(|length| certificates(&file[..length]).is_none()));
        let endless = [&file[..8], &[0xFF; 4], &file[12..]].concat();
        assert_eq!(certificates(&endless), None);
    }
}
