//! Writes results to standard output, and messages to standard error.

use std::io::{self, Write};

use yarndiag::{Result, render};

/// The width to wrap text at: the terminal's, or for a file or a pipe `COLUMNS` or the library's default.
pub fn width() -> usize {
    let terminal_width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    terminal_width
        .or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
        .unwrap_or(render::Options::default().width)
}

/// The terminal's height in rows, or for a file or a pipe the library's default.
pub fn height() -> usize {
    let size = terminal_size::terminal_size_of(io::stdout());
    size.map_or(render::Options::default().height, |(_, height)| height.0.into())
}

/// Writes to standard output. Colours are kept only on a terminal, and not under `NO_COLOR`. A closed pipe, as
/// after `| head`, is not an error and does not change the exit code.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {}", render::inert(warning))));
}

/// Writes `yarndiag: message` to standard error. A message may quote an argument or a log, so its secrets are
/// masked and its control characters escaped.
pub fn tell(message: &str) {
    let lines: Vec<_> = yarndiag::mask_secrets(message).lines().map(render::inert).collect();
    note(&format!("yarndiag: {}", lines.join("\n  ")));
}

/// Writes text to standard error as it is.
pub fn note(text: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{text}");
}
