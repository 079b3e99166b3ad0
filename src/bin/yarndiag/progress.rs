//! A bar on standard error, for reading that takes long enough to wonder about.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use yarndiag::Input;

const LONG: Duration = Duration::from_millis(500);
const OF_FILES: &str =
    "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const OF_PIPE: &str = "{spinner} {decimal_bytes} read, {decimal_bytes_per_sec}";

/// The bar is gone once this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Follows the reading of `inputs`, if standard error is a terminal.
    pub fn of(inputs: Vec<Input>) -> (Self, Vec<Input>) {
        let bar = ProgressBar::hidden();
        if !io::stderr().is_terminal() {
            return (Self(bar), inputs);
        }
        let total: Option<u64> = inputs.iter().map(Input::size).sum();
        total.inspect(|&total| bar.set_length(total));
        let template = if total.is_some() { OF_FILES } else { OF_PIPE };
        bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        let (shared, start) = (bar.clone(), Instant::now());
        let watcher = move |bytes| {
            if start.elapsed() > LONG && shared.is_hidden() && !shared.is_finished() {
                shared.set_draw_target(ProgressDrawTarget::stderr());
            }
            shared.inc(bytes);
        };
        (Self(bar), inputs.into_iter().map(|input| input.watched(watcher.clone())).collect())
    }

    /// `out`, which first takes the bar away: what is written may reach the same terminal.
    pub fn until_writing<W: Write>(self, out: W) -> impl Write {
        Until(Some(self), out)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
        self.0.set_draw_target(ProgressDrawTarget::hidden());
    }
}

struct Until<W>(Option<Progress>, W);

impl<W: Write> Write for Until<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = None;
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// What `work` makes of the inputs, with a bar meanwhile.
pub fn shown<T>(inputs: Vec<Input>, work: impl FnOnce(Vec<Input>) -> T) -> T {
    let (_bar, inputs) = Progress::of(inputs);
    work(inputs)
}

/// What `work` gives, with a spinner meanwhile on a terminal.
pub fn meanwhile<T>(message: String, work: impl FnOnce() -> T) -> T {
    let spinner = Progress(ProgressBar::new_spinner().with_message(message));
    spinner.0.enable_steady_tick(Duration::from_millis(100));
    work()
}
