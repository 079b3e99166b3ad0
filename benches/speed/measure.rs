//! Runs whole commands and takes their time and memory.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::Result;

/// Commands take turns this often, or until they have taken `ENOUGH_SECONDS` in at least three turns.
const TURNS: usize = 21;
const ENOUGH_SECONDS: f64 = 10.0;
/// With this first argument the benchmark is the bare reader.
pub const READ: &str = "--read";

#[derive(Clone)]
pub struct Job {
    words: Vec<OsString>,
    /// A file that `cat` writes to its standard input.
    piped: Option<OsString>,
    /// A file that is removed before each run.
    fresh: Option<OsString>,
}

impl Job {
    pub fn new(words: &[&str]) -> Self {
        Self { words: words.iter().map(Into::into).collect(), piped: None, fresh: None }
    }

    pub fn yarndiag(threads: &str) -> Self {
        Self::new(&[env!("CARGO_BIN_EXE_yarndiag"), "--json", "--threads", threads])
    }

    pub fn grep() -> Self {
        Self::new(&["rg", "-c", "ERROR|Exception|Caused by"])
    }

    pub fn bare_read(file: &Path) -> Result<Self> {
        Ok(Self::new(&[]).on(std::env::current_exe()?).on(READ).on(file))
    }

    pub fn on(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.words.push(argument.as_ref().into());
        self
    }

    pub fn behind_cat(self, file: &Path) -> Self {
        Self { piped: Some(file.into()), ..self }
    }

    pub fn without(self, file: &Path) -> Self {
        Self { fresh: Some(file.into()), ..self }
    }

    fn prepare(&self) -> Result<()> {
        Ok(self.fresh.iter().filter(|file| Path::new(file).exists()).try_for_each(std::fs::remove_file)?)
    }

    fn run(&self, stdout: Stdio) -> Result<Output> {
        let mut cat = self
            .piped
            .as_ref()
            .map(|file| Command::new("cat").arg(file).stdout(Stdio::piped()).spawn())
            .transpose()?;
        let stdin = cat.as_mut().and_then(|cat| cat.stdout.take()).map_or(Stdio::null(), Stdio::from);
        let name = self.words[0].display();
        let output = Command::new(&self.words[0]).args(&self.words[1..]).stdin(stdin).stdout(stdout).output();
        let output = output.map_err(|error| format!("{name}: {error}"))?;
        cat.as_mut().map(|cat| cat.wait()).transpose()?;
        if !output.status.success() {
            let said = [output.stdout, output.stderr].concat();
            return Err(format!("{name}: {}: {}", output.status, String::from_utf8_lossy(&said)).into());
        }
        Ok(output)
    }

    pub fn output(&self) -> Result<Output> {
        self.prepare()?;
        self.run(Stdio::piped())
    }

    /// Its peak resident memory in MiB, and what it prints.
    pub fn resident(&self) -> Result<(f64, Vec<u8>)> {
        let words = Self::new(&["time", "-f", "%M"]).words.into_iter().chain(self.words.clone()).collect();
        let output = Self { words, ..self.clone() }.output()?;
        let peak: f64 = String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse()?;
        Ok((peak / 1024.0, output.stdout))
    }
}

/// Each job's median time. Taking turns spreads the machine's changes of speed over all of them.
pub fn seconds<const N: usize>(jobs: [&Job; N]) -> Result<[f64; N]> {
    let (mut times, began) = ([const { Vec::new() }; N], Instant::now());
    // The first turn fills the page cache, and doesn't count.
    for turn in (0..=TURNS).take_while(|&turn| turn <= 3 || began.elapsed().as_secs_f64() < ENOUGH_SECONDS) {
        for (job, times) in jobs.iter().zip(&mut times) {
            job.prepare()?;
            let start = Instant::now();
            job.run(Stdio::null())?;
            times.extend((turn > 0).then(|| start.elapsed().as_secs_f64()));
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}

/// Reads a file on two threads and does nothing with it.
pub fn bare_read(path: &Path) -> Result<()> {
    const PIECE: usize = 256 << 10;
    let (file, next) = (File::open(path)?, AtomicU64::new(0));
    let read = || {
        // Not at the start of its pages, for the reason that `scan::chunk::Buffer` gives.
        let buffer = &mut vec![0; 2048 + PIECE][2048..];
        while file.read_at(buffer, next.fetch_add(PIECE as u64, Ordering::Relaxed))? > 0 {}
        std::io::Result::Ok(())
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(read);
        Ok(read().and(other.join().expect("reading doesn't panic"))?)
    })
}
