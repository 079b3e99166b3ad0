//! Standard output and standard error.

use std::io::{self, Write};

use yarndiag::{Result, render};

/// Text that goes to a file or a pipe has the library's width, unless `COLUMNS` says otherwise.
pub fn width() -> usize {
    let of_terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    of_terminal
        .or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
        .unwrap_or(render::Options::default().width)
}

/// Colours pass only to a terminal, and not under `NO_COLOR`. A reader that has gone, as `head`
/// does, is no error and leaves the exit status as it is.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {}", render::inert(warning))));
}

/// A message may quote an argument or a log, so it is made inert.
pub fn tell(message: &str) {
    let lines: Vec<_> = yarndiag::mask_secrets(message).lines().map(render::inert).collect();
    note(&format!("yarndiag: {}", lines.join("\n  ")));
}

pub fn note(text: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{text}");
}
