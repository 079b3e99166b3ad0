//! Collects everything that the command prints, for tests that a secret or a name appears nowhere in it.

use std::path::Path;
use std::process::Command;

/// Standard output and standard error together, with no line wrapped.
pub fn printed(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarndiag"));
    let output = command.current_dir(folder).args(arguments).env("COLUMNS", "5000").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// The output in each combination of format, language and verbosity.
pub fn every_form(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let mut outputs = Vec::new();
    for format in ["text", "json", "markdown", "html"] {
        for language in ["en", "zh"] {
            for verbosity in [&[][..], &["-v"], &["-vv"]] {
                let form = ["--format", format, "--lang", language];
                outputs.push(printed(folder, &[arguments, &form, verbosity].concat()));
            }
        }
    }
    outputs
}
