//! A TFile's records and its codecs. The bytes follow the signature.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let signature = b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50";
    let _ = yarndiag_fuzz::read(&[signature, bytes].concat(), 1 + bytes.len() % 997);
});
