//! An IFile's index and its codecs. The bytes are its logs and then its index.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let index = bytes.windows(4).rposition(|start| start == b"\xac\xed\0\x05").unwrap_or(0);
    let (mark, length) = ([0x9d, 2].repeat(16), (bytes.len() - index) as u32);
    let _ = yarndiag_fuzz::read(&[&mark, bytes, &length.to_be_bytes(), &mark].concat(), usize::MAX);
});
