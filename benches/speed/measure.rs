//! Runs commands as whole processes and measures their time and memory.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::Result;

/// In one round, each command runs once. Measuring stops after this many rounds, or after `ENOUGH_SECONDS` if
/// there have been at least three.
const MAX_ROUNDS: usize = 21;
const ENOUGH_SECONDS: f64 = 10.0;
/// With this first argument, the benchmark's own binary runs [`bare_read`] and exits.
pub const BARE_READ_FLAG: &str = "--read";

/// A command line that can be run many times.
#[derive(Clone)]
pub struct TimedCommand {
    words: Vec<OsString>,
    /// A file that `cat` writes to the command's standard input.
    piped_file: Option<OsString>,
    /// A file that is removed before each run, so that a scan does not resume from its earlier output.
    removed_file: Option<OsString>,
}

impl TimedCommand {
    pub fn new(words: &[&str]) -> Self {
        Self { words: words.iter().map(Into::into).collect(), piped_file: None, removed_file: None }
    }

    pub fn yarndiag(threads: &str) -> Self {
        Self::new(&[env!("CARGO_BIN_EXE_yarndiag"), "--json", "--threads", threads])
    }

    pub fn ripgrep() -> Self {
        Self::new(&["rg", "-c", "ERROR|Exception|Caused by"])
    }

    pub fn bare_read(file: &Path) -> Result<Self> {
        Ok(Self::new(&[]).arg(std::env::current_exe()?).arg(BARE_READ_FLAG).arg(file))
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.words.push(argument.as_ref().into());
        self
    }

    pub fn piped_from(self, file: &Path) -> Self {
        Self { piped_file: Some(file.into()), ..self }
    }

    /// Has a shell run the command, with its output going into `pipeline`.
    pub fn piped_into(self, pipeline: &str) -> Self {
        let shell = Self::new(&["sh", "-c", &format!("\"$@\" | {pipeline}"), "sh"]);
        Self { words: [shell.words, self.words].concat(), ..self }
    }

    pub fn removing_first(self, file: &Path) -> Self {
        Self { removed_file: Some(file.into()), ..self }
    }

    fn prepare(&self) -> Result<()> {
        Ok(self
            .removed_file
            .iter()
            .filter(|file| Path::new(file).exists())
            .try_for_each(std::fs::remove_file)?)
    }

    fn run(&self, stdout: Stdio) -> Result<Output> {
        let mut cat = self
            .piped_file
            .as_ref()
            .map(|file| Command::new("cat").arg(file).stdout(Stdio::piped()).spawn())
            .transpose()?;
        let stdin = cat.as_mut().and_then(|cat| cat.stdout.take()).map_or(Stdio::null(), Stdio::from);
        let name = self.words[0].display();
        let output = Command::new(&self.words[0]).args(&self.words[1..]).stdin(stdin).stdout(stdout).output();
        let output = output.map_err(|error| format!("{name}: {error}"))?;
        cat.as_mut().map(|cat| cat.wait()).transpose()?;
        if !output.status.success() {
            let printed = [output.stdout, output.stderr].concat();
            return Err(format!("{name}: {}: {}", output.status, String::from_utf8_lossy(&printed)).into());
        }
        Ok(output)
    }

    pub fn output(&self) -> Result<Output> {
        self.prepare()?;
        self.run(Stdio::piped())
    }

    /// Runs the command, and returns its peak resident memory in MiB and its standard output.
    pub fn peak_memory(&self) -> Result<(f64, Vec<u8>)> {
        let words = Self::new(&["time", "-f", "%M"]).words.into_iter().chain(self.words.clone()).collect();
        let output = Self { words, ..self.clone() }.output()?;
        let peak: f64 = String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse()?;
        Ok((peak / 1024.0, output.stdout))
    }
}

/// Returns the median time of each command. They run in alternation, so that a change in the machine's speed
/// affects them all alike.
pub fn median_seconds<const N: usize>(commands: [&TimedCommand; N]) -> Result<[f64; N]> {
    let (mut times, began) = ([const { Vec::new() }; N], Instant::now());
    // Round 0 fills the page cache and doesn't count.
    for round in
        (0..=MAX_ROUNDS).take_while(|&round| round <= 3 || began.elapsed().as_secs_f64() < ENOUGH_SECONDS)
    {
        for (command, times) in commands.iter().zip(&mut times) {
            command.prepare()?;
            let start = Instant::now();
            command.run(Stdio::null())?;
            times.extend((round > 0).then(|| start.elapsed().as_secs_f64()));
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}

/// Reads a file on two threads and does nothing with it, which shows what the reading alone costs.
pub fn bare_read(path: &Path) -> Result<()> {
    const PIECE_BYTES: usize = 256 << 10;
    let (file, next) = (File::open(path)?, AtomicU64::new(0));
    let read = || {
        // The buffer starts in the middle of a page, as the buffers in `src/parse/chunk.rs` do. The reason is
        // given there.
        let buffer = &mut vec![0; 2048 + PIECE_BYTES][2048..];
        while file.read_at(buffer, next.fetch_add(PIECE_BYTES as u64, Ordering::Relaxed))? > 0 {}
        std::io::Result::Ok(())
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(read);
        Ok(read().and(other.join().expect("reading doesn't panic"))?)
    })
}
