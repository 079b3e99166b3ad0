//! A progress bar on standard error, for inputs that take a noticeable time to read.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use yarndiag::Input;

/// The bar appears only after this long, so that a quick run doesn't flicker.
const DELAY: Duration = Duration::from_millis(500);
const KNOWN_SIZE_TEMPLATE: &str =
    "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const UNKNOWN_SIZE_TEMPLATE: &str = "{spinner} {decimal_bytes} read, {decimal_bytes_per_sec}";

/// The bar is gone once this is dropped.
pub struct ReadProgress(ProgressBar);

impl ReadProgress {
    /// Returns the inputs set up to move the bar as they are read. Nothing is drawn unless standard error is a
    /// terminal.
    pub fn watch(inputs: Vec<Input>) -> (Self, Vec<Input>) {
        let bar = ProgressBar::hidden();
        if !io::stderr().is_terminal() {
            return (Self(bar), inputs);
        }
        let total: Option<u64> = inputs.iter().map(Input::size).sum();
        total.inspect(|&total| bar.set_length(total));
        let template = if total.is_some() { KNOWN_SIZE_TEMPLATE } else { UNKNOWN_SIZE_TEMPLATE };
        bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        let (shared, start) = (bar.clone(), Instant::now());
        let watcher = move |bytes| {
            if start.elapsed() > DELAY && shared.is_hidden() && !shared.is_finished() {
                shared.set_draw_target(ProgressDrawTarget::stderr());
            }
            shared.inc(bytes);
        };
        (Self(bar), inputs.into_iter().map(|input| input.watched(watcher.clone())).collect())
    }

    /// Wraps `out` so that the first write removes the bar, because both may go to the same terminal.
    pub fn until_writing<W: Write>(self, out: W) -> impl Write {
        ClearingWriter(Some(self), out)
    }
}

impl Drop for ReadProgress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
        self.0.set_draw_target(ProgressDrawTarget::hidden());
    }
}

struct ClearingWriter<W>(Option<ReadProgress>, W);

impl<W: Write> Write for ClearingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = None;
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// Runs `work` on the inputs, and shows a bar while it reads them.
pub fn with_progress<T>(inputs: Vec<Input>, work: impl FnOnce(Vec<Input>) -> T) -> T {
    let (_bar, inputs) = ReadProgress::watch(inputs);
    work(inputs)
}

/// Runs `work`, and on a terminal shows a spinner with `message` until it is done.
pub fn with_spinner<T>(message: String, work: impl FnOnce() -> T) -> T {
    let spinner = ReadProgress(ProgressBar::new_spinner().with_message(message));
    spinner.0.enable_steady_tick(Duration::from_millis(100));
    work()
}
