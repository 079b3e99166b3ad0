//! Runs Hadoop's `yarn` command. It is started without a shell, and its only variable argument is an id that
//! was parsed.

use std::env;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel, sync_channel};
use std::time::Duration;

use bstr::ByteSlice;

use crate::ids::ApplicationId;
use crate::message::{Argument, Text, message};
use crate::source::Stream;
use crate::source::local_file::open_file;
use crate::source::reason::{Reason, io_error, reason_text};

/// How long `yarn application -status` may stay silent. Left alone, it would try a ResourceManager that is
/// down for 15 minutes.
const STATUS_SILENCE: Duration = Duration::from_secs(30);
/// `yarn logs` goes through all aggregated files once before it prints anything.
const LOGS_SILENCE: Duration = Duration::from_mins(10);
/// How much of a script is searched for what it is, and of an output for its start.
const HEAD_BYTES: usize = 1 << 20;
const MAX_STATUS_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 64 << 10;
/// A failure is told by this many of the command's first complaints.
const COMPLAINTS: usize = 2;
const MAX_COMPLAINT_CHARACTERS: usize = 300;

pub(super) struct YarnCommand(PathBuf);

pub(super) fn status_arguments(id: ApplicationId) -> [String; 3] {
    ["application".into(), "-status".into(), id.to_string()]
}

pub(super) fn logs_arguments(id: ApplicationId) -> [String; 3] {
    ["logs".into(), "-applicationId".into(), id.to_string()]
}

impl YarnCommand {
    /// Searches `PATH`. Relative folders are skipped, because the current one may hold a stranger's files.
    pub fn find() -> Option<Self> {
        let path = env::var_os("PATH")?;
        let programs =
            env::split_paths(&path).filter(|it| it.is_absolute()).map(|folder| folder.join("yarn"));
        programs.into_iter().find(|program| may_be_hadoops(program)).map(Self)
    }

    /// Returns the application's report, or why there is none.
    pub fn status(&self, id: ApplicationId) -> io::Result<String> {
        let mut report = Vec::new();
        let output =
            self.start(&status_arguments(id), STATUS_SILENCE)?.starting_at(b"Application Report :")?;
        output.take(MAX_STATUS_BYTES).read_to_end(&mut report)?;
        Ok(String::from_utf8_lossy(&report).into())
    }

    /// Returns as soon as the command prints a log. If it fails later, the stream ends with that error.
    pub fn logs(&self, id: ApplicationId) -> io::Result<Stream> {
        self.start(&logs_arguments(id), LOGS_SILENCE)?.starting_at(b"Container: container_")
    }

    fn start(&self, arguments: &[String], silence: Duration) -> io::Result<Output> {
        let mut command = Command::new(&self.0);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let (mut out, err) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let ((send_chunk, chunks), (send_complaint, complaints)) = (sync_channel(16), channel());
        // A pipe can't be read with a time-out, but a channel can.
        std::thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            while let Ok(count @ 1..) = out.read(&mut buffer)
                && send_chunk.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        std::thread::spawn(move || {
            let mut err = BufReader::new(err);
            let lines = err.by_ref().split(b'\n').map_while(Result::ok);
            lines
                .filter_map(|line| complaint(&line))
                .take(COMPLAINTS)
                .for_each(|it| _ = send_complaint.send(it));
            drop(send_complaint);
            io::copy(&mut err, &mut io::sink())
        });
        Ok(Output { child, chunks, chunk: Cursor::default(), complaints, silence, has_ended: false })
    }
}

/// JavaScript's package manager has the same name, and would take `logs` for a script of the current project.
/// So a program that says nothing about itself, such as a site's wrapper, is run only outside such a project.
fn may_be_hadoops(program: &Path) -> bool {
    let mut script = Vec::new();
    let read = open_file(program).and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut script));
    script.make_ascii_lowercase();
    let is_package_manager = ["env node", "yarn.js", "corepack"].iter().any(|word| script.contains_str(word));
    let is_outside_project =
        || env::current_dir().is_ok_and(|here| here.ancestors().all(|it| !it.join("package.json").exists()));
    read.is_ok() && (script.contains_str("hadoop") || (!is_package_manager && is_outside_project()))
}

/// Returns a line of the command's output, unless it is a stack frame or the chatter of a run that goes well.
fn complaint(line: &[u8]) -> Option<String> {
    let line = line.to_str_lossy();
    let is_chatter = line.starts_with(char::is_whitespace)
        || ["WARNING", "SLF4J", "log4j:", "Picked up "].iter().any(|start| line.starts_with(start))
        || [" INFO ", " WARN ", " DEBUG "].iter().any(|level| line.contains(level));
    (!is_chatter && !line.is_empty())
        .then(|| line.trim_end().chars().take(MAX_COMPLAINT_CHARACTERS).collect())
}

/// The standard output of a command that is running. Dropping it ends the command.
struct Output {
    child: Child,
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    complaints: Receiver<String>,
    silence: Duration,
    has_ended: bool,
}

impl Output {
    /// Skips what comes before `start`. Hadoop 2 prints its complaints there, and some vendors log there.
    fn starting_at(mut self, start: &[u8]) -> io::Result<Stream> {
        let mut head = Vec::new();
        while head.len() < HEAD_BYTES
            && let Some(chunk) = self.next_chunk()?
        {
            head.extend(chunk);
            if let Some(at) = head.find(start) {
                return Ok(Box::new(Cursor::new(head.split_off(at)).chain(self)));
            }
        }
        Err(io_error(self.failure(&head)))
    }

    fn next_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        match self.chunks.recv_timeout(self.silence) {
            Ok(chunk) => Ok(Some(chunk)),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => {
                let text = message!(cluster_command_silent, seconds = self.silence.as_secs());
                Err(io::Error::new(io::ErrorKind::TimedOut, Reason::new(text)))
            }
        }
    }

    /// Says what the command complained of, on either of its outputs.
    fn failure(&mut self, printed: &[u8]) -> Text {
        let on_error = std::iter::from_fn(|| self.complaints.recv_timeout(Duration::from_secs(1)).ok());
        let said: Vec<_> =
            ByteSlice::lines(printed).filter_map(complaint).take(COMPLAINTS).chain(on_error).collect();
        match (said.is_empty(), self.child.try_wait()) {
            (false, _) => message!(cluster_command_says, message = Argument::Quote(said.join(" "))),
            (true, Ok(Some(status))) if !status.success() => {
                message!(cluster_command_failed, status = Argument::Code(status.to_string()))
            }
            (true, Err(error)) => reason_text(&error),
            (true, _) => message!(cluster_command_printed_nothing),
        }
    }
}

impl Read for Output {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() && !self.has_ended {
            // An error is returned once, and the output ends there.
            self.has_ended = true;
            match self.next_chunk()? {
                Some(chunk) => (self.chunk, self.has_ended) = (Cursor::new(chunk), false),
                None if self.child.wait()?.success() => {}
                None => return Err(io_error(self.failure(b""))),
            }
        }
        self.chunk.read(out)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // This fails only if the command has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
