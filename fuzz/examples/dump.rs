//! The dialects of `yarn logs`, cut, quoted and coloured.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    yarndiag_fuzz::read_twice(bytes);
});
