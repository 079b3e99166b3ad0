//! A user's pattern file, with its regexes and templates. It is also the log, since it holds lines that match.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.toml"), bytes).unwrap();
    if let Ok(library) = yarndiag::Library::with_folders(&[folder.path().into()]) {
        let record = [b"2025-12-31 03:12:07,120 ERROR a.B - ", bytes, b"\n"].concat();
        yarndiag_fuzz::explain(&record.repeat(10), &library);
    }
});
