//! The exit codes. `help::EXIT_CODES` explains them to users.

#[derive(Clone, Copy)]
pub enum Exit {
    /// The command did its work, whatever the verdict.
    Done = 0,
    /// An application failed and `--exit-code` was given, `grep` found no match, or `patterns test` found a failure.
    Failed = 1,
    /// The command line is wrong, or the command ended in an error.
    Error = 2,
}
