//! What the targets do with their bytes.

use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use yarndiag::extract::{self, Selection};
use yarndiag::{Input, Library, render};

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::built_in);

/// Gives at most so many bytes to each read.
struct Pipe(Cursor<Vec<u8>>, usize);

impl Read for Pipe {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = out.len().min(self.1);
        self.0.read(&mut out[..count])
    }
}

/// Reads all logs without scanning them, and gives one log's bytes and the warnings.
pub fn read(bytes: &[u8], step: usize) -> (Vec<u8>, Result<Vec<String>, String>) {
    let container = "container_1700000000000_0007_01_000001".parse().ok();
    let selection = Selection { container, log_type: Some("stderr".into()), ..Selection::default() };
    let (input, mut out) = (Input::from_reader("input", Pipe(Cursor::new(bytes.into()), step)), Vec::new());
    let warnings = extract::cat(vec![input], &LIBRARY, &selection, &mut out);
    (out, warnings.map_err(|error| error.to_string()))
}

/// The same, and checks that it doesn't matter how reads divide the bytes.
pub fn read_twice(bytes: &[u8]) {
    assert_eq!(read(bytes, usize::MAX), read(bytes, 1 + bytes.len() % 61));
}

/// Takes the bytes all the way to a verdict's text.
pub fn explain(bytes: &[u8], library: &Library) {
    let input = Input::from_reader("input", Cursor::new(bytes.to_vec()));
    for verdict in yarndiag::explain(vec![input], library).unwrap_or_default() {
        let evidence = verdict.root_cause.iter().flat_map(|cause| &cause.evidence);
        assert!(
            evidence.into_iter().all(|line| line.text.chars().count() <= 500 && !line.text.contains('\n'))
        );
        assert!(
            !render::text(
                &[verdict],
                &render::Options { verbosity: render::Verbosity::Traces, ..Default::default() }
            )
            .contains(['\x07', '\r'])
        );
    }
}
