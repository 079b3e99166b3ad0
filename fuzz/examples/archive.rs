//! Compressions and archives in each other.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = yarndiag_fuzz::read(bytes, usize::MAX);
});
