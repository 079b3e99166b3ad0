//! The ResourceManager's JSON, and a dump inside JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    yarndiag_fuzz::explain(&[b"{\"app", bytes].concat(), &yarndiag_fuzz::LIBRARY);
});
