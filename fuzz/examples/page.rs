//! A saved web page.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = yarndiag_fuzz::read(&[b"<html>", bytes].concat(), usize::MAX);
});
