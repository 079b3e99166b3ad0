//! Layouts, JSON lines and traces, and what the diagnosis makes of them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A record that keeps coming is recognised by its shape.
    yarndiag_fuzz::explain(&bytes.repeat(if bytes.len() < 300 { 12 } else { 1 }), &yarndiag_fuzz::LIBRARY);
});
