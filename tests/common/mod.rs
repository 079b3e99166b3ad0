//! Helpers that all tests share: writers of the log formats, and short ways to call the library.
#![allow(dead_code, reason = "the benchmarks use only a part")]

pub mod cached;
pub mod case;
pub mod command;
pub mod files;
pub mod printed;
pub mod samples;
pub mod schema;
pub mod story;
pub mod uploads;

use std::io::{Cursor, Read, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use yarndiag::render::{self, Options, Verbosity};
use yarndiag::verdict::Language;
use yarndiag::{Input, Library, Verdict};

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::built_in);

pub fn testdata(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "testdata", path].iter().collect()
}

pub fn example(file: &str) -> PathBuf {
    testdata("example").join(file)
}

/// The built-in patterns' explanations, fixes and details in each language, as TOML has them.
pub fn pattern_texts() -> Vec<String> {
    let files = files::under(&testdata("../patterns"));
    let all: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let fields = all.lines().filter_map(|line| line.trim_start_matches("zh.").split_once(" = "));
    fields.filter(|(key, _)| ["text", "explanation"].contains(key)).map(|(_, text)| text.into()).collect()
}

pub fn container(attempt: u32, number: u32) -> String {
    format!("container_1700000000000_0007_{attempt:02}_{number:06}")
}

#[derive(Clone, Debug)]
pub struct Log {
    pub container: String,
    pub host: String,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn log(attempt: u32, number: u32, name: &str, bytes: impl Into<Vec<u8>>) -> Log {
    Log {
        container: container(attempt, number),
        host: "worker1.example.com".into(),
        name: name.into(),
        bytes: bytes.into(),
    }
}

impl Log {
    pub fn on(self, host: &str) -> Self {
        Self { host: host.into(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Hadoop26,
    Hadoop27,
    Hadoop28,
    Hadoop3,
    Running,
}

pub fn dump(logs: &[Log]) -> Vec<u8> {
    dump_in(Dialect::Hadoop3, logs, usize::MAX)
}

/// What `yarn logs -size SIZE` prints.
pub fn dump_in(dialect: Dialect, logs: &[Log], size: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for (index, Log { container, host, name, bytes }) in logs.iter().enumerate() {
        let banner = format!("Container: {container} on {host}_8041");
        let (rule, stars, length) = ("=".repeat(banner.len()), "*".repeat(name.len() + 65), bytes.len());
        let time = "Wed Dec 31 04:00:00 +0000 2025";
        let header = if matches!(dialect, Dialect::Hadoop3 | Dialect::Running) {
            let kind = if dialect == Dialect::Running { "LOCAL" } else { "AGGREGATED" };
            format!(
                "{banner}\nLogAggregationType: {kind}\n{rule}\nLogType:{name}\nLogLastModifiedTime:{time}\n\
                 LogLength:{length}\nLogContents:\n"
            )
        } else {
            let first = index == 0 || logs[index - 1].container != *container;
            let banner = if first { format!("\n\n{banner}\n{rule}\n") } else { String::new() };
            format!("{banner}LogType:{name}\nLog Upload Time:{time}\nLogLength:{length}\nLog Contents:\n")
        };
        let trailer = match dialect {
            Dialect::Hadoop26 => "\n".to_owned(),
            Dialect::Hadoop27 => format!("End of LogType:{name}\n\n"),
            Dialect::Hadoop28 => format!("\nEnd of LogType:{name}\n\n"),
            Dialect::Hadoop3 => format!("\nEnd of LogType:{name}\n{stars}\n\n"),
            Dialect::Running => format!(
                "End of LogType:{name}.This log file belongs to a running container ({container}) and so may \
                 not be complete.\n{stars}\n\n"
            ),
        };
        out.extend([header.as_bytes(), &bytes[..length.min(size)], trailer.as_bytes()].concat());
    }
    out
}

/// A TFile up to `TFile.meta`, with one block for each record and values in chunks of `chunk` bytes.
/// The indexes that follow in a real one are never read.
pub fn tfile(logs: &[Log], compressed: bool, chunk: usize) -> Vec<u8> {
    let utf = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let number = |number: i32| match number {
        -32..128 => vec![number as u8],
        _ => [&[0x83], &number.to_be_bytes()[..]].concat(),
    };
    let mut records = vec![(utf("VERSION"), vec![0, 0, 0, 1]), (utf("APPLICATION_OWNER"), utf("etl"))];
    for logs in logs.chunk_by(|a, b| a.container == b.container) {
        let entry =
            |log: &Log| [utf(&log.name), utf(&log.bytes.len().to_string()), log.bytes.clone()].concat();
        records.push((utf(&logs[0].container), logs.iter().flat_map(entry).collect()));
    }
    let mut out = b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50".to_vec();
    for (key, value) in &records {
        let mut block = [number(key.len() as i32), key.clone()].concat();
        let mut chunks = value.chunks(chunk).peekable();
        while let Some(bytes) = chunks.next() {
            block.extend(number(bytes.len() as i32 * if chunks.peek().is_some() { -1 } else { 1 }));
            block.extend(bytes);
        }
        if compressed {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&block).unwrap();
            block = encoder.finish().unwrap();
        }
        out.extend(block);
    }
    out.extend([vec![0, 1, 0, 0], number(records.len() as i32)].concat());
    out
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Gives at most `step` bytes to each read, as a pipe does.
struct Pipe(Cursor<Vec<u8>>, usize);

impl Read for Pipe {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let count = out.len().min(self.1);
        self.0.read(&mut out[..count])
    }
}

pub fn piped(bytes: impl Into<Vec<u8>>, step: usize) -> Input {
    Input::from_reader("input", Pipe(Cursor::new(bytes.into()), step))
}

pub fn input(bytes: impl Into<Vec<u8>>) -> Input {
    piped(bytes, usize::MAX)
}

/// The one verdict that these inputs give together. It also checks that the verdict translates fully, so that
/// every test guards the translations.
pub fn explain(inputs: &[&[u8]]) -> Verdict {
    let mut verdicts =
        yarndiag::explain(inputs.iter().map(|&bytes| input(bytes)).collect(), &LIBRARY).unwrap();
    assert_eq!(verdicts.len(), 1);
    chinese(&verdicts[0]);
    verdicts.remove(0)
}

/// The verdict on these inputs, with the lines around its evidence.
pub fn with_passages(inputs: &[&[u8]]) -> Verdict {
    let mut extras = yarndiag::Extras::default();
    extras.passages = true;
    let inputs = inputs.iter().map(|&bytes| input(bytes)).collect();
    yarndiag::explain_with(inputs, &LIBRARY, &extras).unwrap().remove(0)
}

pub fn options(width: usize, verbosity: Verbosity, inputs: &[String]) -> Options {
    let mut options = Options::default();
    (options.width, options.verbosity, options.inputs) = (width, verbosity, inputs.to_vec());
    options
}

/// A copy of `value` after `change`.
pub fn changed<T: Clone>(value: &T, change: impl FnOnce(&mut T)) -> T {
    let mut copy = value.clone();
    change(&mut copy);
    copy
}

/// The verdict for a terminal that is wide, and tall enough for any verdict.
pub fn text(verdict: &Verdict, verbosity: Verbosity) -> String {
    let mut options = options(200, verbosity, &[]);
    options.height = usize::MAX;
    render::text(std::slice::from_ref(verdict), &options)
}

/// Translates the verdict into Chinese, and asserts that no text stays English. Titles are exempt, since they
/// may quote the log.
#[track_caller]
pub fn chinese(english: &Verdict) -> Verdict {
    let mut verdict = english.clone();
    assert!(verdict.translate(Language::Chinese, &LIBRARY));
    let lists = [&verdict.consequences, &verdict.other_problems, &verdict.harmless];
    let findings: Vec<_> = verdict.root_cause.iter().chain(lists.into_iter().flatten()).collect();
    let mut texts = vec![&verdict.summary];
    for finding in &findings {
        texts.push(&finding.explanation);
        texts.extend(finding.fixes.iter().map(|fix| &fix.text));
        texts.extend(finding.details.iter().map(|detail| &detail.text));
    }
    texts.extend(verdict.next_steps.iter().map(|step| &step.text));
    let told = verdict.timeline.iter().map(|entry| &entry.text);
    texts.extend(told.filter(|text| findings.iter().all(|finding| finding.title != **text)));
    let is_chinese = |text: &str| text.contains(|letter| ('\u{4e00}'..='\u{9fff}').contains(&letter));
    texts.retain(|text| !text.is_empty() && !is_chinese(text));
    assert!(texts.is_empty(), "these are no messages: {texts:?}");
    verdict
}
