//! Runs the `yarndiag` binary and captures its output.

use std::process::Output;

use assert_cmd::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_yarndiag");

pub struct Run {
    /// The exit code, or -1 if a signal ended the process.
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

    /// Returns the standard output, after asserting that the run succeeded without a warning.
    #[track_caller]
    pub fn printed(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (0, ""));
        self.out
    }

    /// Asserts that the run exited with code 2, and printed only an error that contains these words.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        let Self { status, out, err } = self;
        assert!(
            *status == 2 && out.is_empty() && err.contains(words),
            "no {words:?} in: {status} {out} {err}"
        );
    }
}

/// Builds a command that prints with the default width and no colours, and has no history and no patterns of
/// its own, whatever the tests' environment is.
pub fn command(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments).env_remove("COLUMNS").env_remove("CLICOLOR_FORCE").write_stdin(stdin);
    command.env_remove("YARNDIAG_HISTORY").env_remove("YARNDIAG_PATTERNS");
    command
}

pub fn run(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Run {
    command(arguments, stdin).output().unwrap().into()
}

/// Runs the binary in `folder`. `words` is split into arguments at each space.
pub fn run_in(folder: impl AsRef<std::path::Path>, words: &str) -> Run {
    command(&words.split(' ').collect::<Vec<_>>(), "").current_dir(folder).output().unwrap().into()
}

/// Opens a pseudo-terminal. Returns the end that the test holds, and the end to give to the binary.
#[cfg(unix)]
pub fn terminal() -> (std::fs::File, std::fs::File) {
    use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&controller).unwrap();
    let name = ptsname(&controller, Vec::new()).unwrap();
    (controller.into(), std::fs::File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap())
}
