//! Generates logs that are hard to read back, from a seed.

use crate::common::files::Files;
use crate::common::{self, Dialect};

/// `tfile.io.chunk.size`, by default.
const TFILE_CHUNK: usize = 1 << 20;
/// A TFile block ends with the record that brings its stored size to this.
const TFILE_BLOCK: usize = 256 << 10;
/// The buffer before a compressor, the most that LZO takes at once, the buffer that logs are copied
/// through, and LZO's and zlib's own.
const BUFFERS: [usize; 4] = [4096, 61_373, 65_535, 65_536];

const NAMES: [&str; 12] = [
    "stderr",
    "stdout",
    "syslog",
    "prelaunch.err",
    "gc.log.0.current",
    "rotated.log.gz",
    "two  spaces and more.log",
    "LogType:odd",
    "größe.log",
    "журнал",
    "任务 日志.out",
    // Java's modified UTF-8 encodes these differently from UTF-8.
    "🐘𠮷.log",
];

pub struct Generator {
    state: u64,
    containers: u32,
    quotes: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, containers: 0, quotes: true }
    }

    /// Its logs will hold none of the markup of `yarn logs`.
    pub fn without_quotes(self) -> Self {
        Self { quotes: false, ..self }
    }

    /// The next random number, by the SplitMix64 algorithm.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// The next container. Ids sort in the order in which they are given out.
    pub fn container(&mut self) -> String {
        self.containers += 1;
        common::container(1, self.containers)
    }

    /// Bytes that no codec shrinks.
    pub fn noise(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.below(256) as u8).collect()
    }

    fn part(&mut self, name: &str) -> Vec<u8> {
        let size = self.pick(&[10, 300, 20_000]);
        let size = self.below(size);
        match self.below(8) {
            0 => self.noise(size),
            1 => vec![self.pick(b"\0\n\r x=*\xff"); size],
            2 if self.quotes => {
                let dialect = self.pick(&[Dialect::Hadoop26, Dialect::Hadoop27, Dialect::Hadoop3]);
                common::dump_in(dialect, &[common::log(2, 1, name, "quoted\n")], usize::MAX)
            }
            3 if self.quotes => format!("\nEnd of LogType:{name}\n").into(),
            _ => self.text(size),
        }
    }

    /// Lines of about this many bytes in all.
    pub fn text(&mut self, size: usize) -> Vec<u8> {
        let end = self.pick(&["\n", "\n", "\r\n"]);
        let line = |_| format!("INFO Übung 任务 {} is done{end}", self.below(100_000));
        (0..=size / 32).map(line).collect::<String>().into()
    }

    /// Text, binary bytes and quotations of dumps, cut anywhere.
    fn log(&mut self, name: &str, length: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            bytes.extend(self.part(name));
        }
        bytes.truncate(length);
        if let (Some(last), 0) = (bytes.last_mut(), self.below(2)) {
            *last = b'\n';
        }
        bytes
    }

    /// A few short logs for each container, under names that recur from one call to the next.
    pub fn short(&mut self, containers: &[String]) -> Files {
        let mut logs = Files::new();
        for container in containers {
            for name in NAMES {
                if name == "stderr" || self.below(2) == 0 {
                    let bound = self.pick(&[1, 3, 200, 200, 5000, 70_000]);
                    let length = self.below(bound);
                    logs.insert(format!("{container}/{name}"), self.log(name, length));
                }
            }
        }
        logs
    }

    /// Logs that end just before, at and just after each size at which Hadoop starts something new.
    pub fn at_boundaries(&mut self) -> Files {
        let around = |size: usize| size - 1..=size + 1;
        let mut logs = Files::new();
        for size in BUFFERS {
            let container = self.container();
            for length in around(size) {
                let name = format!("log-{length}");
                logs.insert(format!("{container}/{name}"), self.log(&name, length));
            }
        }
        // A container's value in a TFile also holds the name and the length of the log.
        let header = 2 + "syslog".len() + 2 + TFILE_CHUNK.to_string().len();
        for length in around(TFILE_CHUNK - header) {
            logs.insert(format!("{}/syslog", self.container()), self.log("syslog", length));
        }
        // Here the chunk ends inside the second log's header.
        let (container, length) = (self.container(), TFILE_CHUNK - header - 1 - self.below(10));
        logs.insert(format!("{container}/stderr"), self.log("stderr", length));
        logs.insert(format!("{container}/stdout"), self.log("stdout", TFILE_CHUNK + 70_000));
        // With any codec, the second of these fills a block and the third fills one alone.
        for length in [TFILE_BLOCK - 5000, 5000, TFILE_BLOCK] {
            logs.insert(format!("{}/core", self.container()), self.noise(length));
        }
        logs
    }
}
