//! Runs the binary.

use std::process::Output;

use assert_cmd::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_yarndiag");

pub struct Run {
    /// -1 after a signal.
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code().unwrap_or(-1), out: text(stdout), err: text(stderr) }
    }
}

impl Run {
    pub fn execute(mut command: std::process::Command) -> Self {
        command.output().unwrap().into()
    }

    /// What it printed, which must be without a warning.
    #[track_caller]
    pub fn printed(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (0, ""));
        self.out
    }

    /// It must have printed nothing but a message with these words.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        let Self { status, out, err } = self;
        assert!(
            *status == 2 && out.is_empty() && err.contains(words),
            "no {words:?} in: {status} {out} {err}"
        );
    }
}

/// With the width and the colours of a pipe, whatever the tests' own environment is.
pub fn command(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments).env_remove("COLUMNS").env_remove("CLICOLOR_FORCE").write_stdin(stdin);
    command
}

pub fn run(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Run {
    command(arguments, stdin).output().unwrap().into()
}

/// In `folder`, with words that hold no space.
pub fn run_in(folder: impl AsRef<std::path::Path>, words: &str) -> Run {
    command(&words.split(' ').collect::<Vec<_>>(), "").current_dir(folder).output().unwrap().into()
}

/// A terminal: the end that a test holds, and the end for the binary.
#[cfg(unix)]
pub fn terminal() -> (std::fs::File, std::fs::File) {
    use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&controller).unwrap();
    let name = ptsname(&controller, Vec::new()).unwrap();
    (controller.into(), std::fs::File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap())
}
