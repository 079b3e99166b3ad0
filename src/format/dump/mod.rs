//! Splits a *dump*, which is the output of `yarn logs`, into its logs. Text outside any log, or a file with
//! no headers at all, is returned as a log without a name.

mod boundary;
mod duplicates;
mod markup;
mod start;

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use self::boundary::{Boundary, DeclaredLog};
use self::duplicates::SeenLogs;
use self::markup::{AggregationType, Banner, LogHeader, MARKUP_BYTES};
use super::quoting::Quoting;
use super::window::Window;
use super::{Damage, LogName, LogReader, daemon, tree};
use crate::ids::ApplicationId;
use crate::message::{Argument, message};
use crate::source::FileRange;

/// The position that `LogLength` points at is checked only if it is at most this far ahead, since a stream
/// must be buffered up to there.
const LOOKAHEAD: usize = 16 << 20;
/// How much of a text without headers is searched for a prefix on its lines.
const PREFIX_WITHIN: usize = 1 << 20;
/// Editors and schedulers trim white space from lines, which makes a log shorter than its header says. A log
/// that has its end marker is taken for trimmed if it lacks at most one byte in this many.
const TRIMMED_SHARE: u64 = 16;
/// The most that trimming is assumed to remove, unless a scheduler is known to have passed the text on.
const MAX_TRIMMED: u64 = 4096;

pub(super) struct Dump {
    window: Window,
    /// The latest banner. Before Hadoop 2.9, one banner covers all of a container's logs.
    banner: Option<Banner>,
    current: Option<(LogName, Boundary)>,
    latest_log_type: Arc<str>,
    /// The size to which `yarn logs -size` seems to have cut the logs: the length of the latest log that was
    /// too short but had its end marker.
    size_limit: Option<u64>,
    has_headers: bool,
    seen: SeenLogs,
    /// Whether a quoted header was found, so that its prefix is being removed from every line.
    is_unquoted: bool,
    /// Whether a program such as a scheduler passed the dump on line by line, and may have trimmed the lines.
    is_passed_on: bool,
    is_daemon_log: bool,
    /// The number of the latest text outside any log, and the application whose logs came before that text.
    text: (u32, Option<ApplicationId>),
}

/// Whether these bytes hold a log's header or its end marker.
pub(super) fn has_markup(head: &[u8]) -> bool {
    head.contains_str("LogType:") || head.contains_str("Log Type:")
}

impl Dump {
    /// `path` may be the only thing that names the container and the node, because `yarn logs -out` writes to
    /// `<node>/<container>`.
    pub fn new(mut window: Window, path: &Path) -> Self {
        let container =
            start::container_in_heading(window.peek(MARKUP_BYTES)).or_else(|| tree::container(path));
        let node = path.parent().and_then(tree::node);
        let banner = container.map(|container| Banner { container, node, kind: None });
        let (mut is_passed_on, mut is_daemon_log) = (false, false);
        if !has_markup(window.peek(MARKUP_BYTES)) {
            let start = window.peek(PREFIX_WITHIN);
            let before_logs = &start[..start.find("LogType:").unwrap_or(start.len())];
            if let Some(quoting) = Quoting::find(before_logs) {
                window.filter(|rest| quoting.undo(rest));
                is_passed_on = true;
            }
            is_daemon_log = daemon::is_daemon_log(window.peek(daemon::SAMPLE_BYTES));
        }
        Self {
            window,
            banner,
            current: None,
            latest_log_type: Arc::default(),
            size_limit: None,
            has_headers: false,
            seen: SeenLogs::default(),
            is_unquoted: false,
            is_passed_on,
            is_daemon_log,
            text: (0, None),
        }
    }

    /// Notes that a scheduler has passed the text on line by line.
    pub fn passed_on(self) -> Self {
        Self { is_passed_on: true, ..self }
    }

    fn name(&mut self, log_type: String) -> LogName {
        self.latest_log_type = log_type.into();
        let banner = self.banner.as_ref();
        LogName {
            container: banner.map(|banner| banner.container),
            node: banner.and_then(|banner| banner.node.clone()),
            log_type: Some(self.latest_log_type.clone()),
            live: banner.is_some_and(|banner| banner.kind == Some(AggregationType::Local)),
            is_stray: banner.is_none(),
            ..LogName::default()
        }
    }

    fn begin_log(&mut self, header: LogHeader) -> LogName {
        let name = self.name(header.log_type.clone());
        let mut declared = DeclaredLog {
            length: header.length,
            application: name.application(),
            adds_newline: header.is_modern && !name.live,
            header,
        };
        if let Some(size) = self.size_limit {
            declared.apply_size_limit(&mut self.window, size);
        }
        self.current = Some((name.clone(), Boundary::for_log(declared, self.window.position())));
        self.has_headers = true;
        name
    }

    /// Names an empty log, of which `LogToolUtils` prints only the end marker before Hadoop 3.3.
    ///
    /// From 2.9 on, no banner says which container such a log belongs to. But a container's logs come in
    /// alphabetical order, so a name that is out of order starts the next container.
    fn empty_log(&mut self, log_type: String, next_banner: Option<Banner>) -> LogName {
        let is_same_container = self
            .banner
            .as_ref()
            .is_some_and(|banner| banner.kind.is_none() || *log_type > *self.latest_log_type);
        if !is_same_container && next_banner.is_some() {
            self.banner = next_banner;
        }
        self.has_headers = true;
        self.name(log_type)
    }

    /// Starts a text outside any log. A script that loops over applications prints each one's status or
    /// client output next to its logs, so the text gets a new number whenever the application has changed.
    fn begin_text(&mut self) -> LogName {
        let after =
            self.banner.as_ref().filter(|_| self.has_headers).map(|banner| banner.container.application);
        self.text = (self.text.0 + u32::from(after != self.text.1), after);
        let name = LogName { text: self.text.0, ..LogName::default() };
        self.current = Some((name.clone(), Boundary::for_text(self.may_be_quoted(), self.window.position())));
        name
    }

    fn may_be_quoted(&self) -> bool {
        !self.has_headers && !self.is_unquoted
    }

    fn unquote(&mut self, quoting: Quoting) {
        self.window.filter(|rest| quoting.undo(rest));
        (self.is_unquoted, self.is_passed_on) = (true, true);
    }

    /// Skips the end marker of the log that has just been read, and reports what is missing from that log.
    fn finish(&mut self, damage: &mut Vec<Damage>) {
        let Some((name, boundary)) = self.current.take() else { return };
        let trailer = boundary.trailer.unwrap_or(0);
        self.window.peek(trailer);
        self.window.consume(trailer);
        if let Some(log) = boundary.declared() {
            let (found, declared) = (boundary.length(), log.header.length);
            let missing = declared.saturating_sub(found);
            self.size_limit = Some(found).filter(|_| missing > 0 && trailer > 0).or(self.size_limit);
            let is_closed = trailer > 0
                || (!log.header.is_modern && self.window.peek(MARKUP_BYTES).contains_str("LogType:"));
            let may_be_trimmed = is_closed && missing <= declared / TRIMMED_SHARE + 1;
            if missing > 0 && !(may_be_trimmed && self.is_passed_on) {
                // People give `-size` a round number, so a round length suggests a cut and not trimming.
                let is_round = found.is_multiple_of(1000) || found.is_multiple_of(1024);
                let is_trimmed = may_be_trimmed && missing <= MAX_TRIMMED && !is_round;
                damage.push(Damage::Short { name, found, declared, is_trimmed });
            } else if log.header.is_modern && trailer == 0 && self.window.peek(2).len() < 2 {
                damage.push(Damage::Other(message!(input_ends_before_marker, log = name.to_text())));
            }
        } else if let Some(quoting) = boundary.quoting {
            self.unquote(quoting);
        } else if let Some(log_type) = boundary.log_without_header {
            damage.push(log_start_missing(&log_type));
        }
    }
}

fn log_start_missing(log_type: &str) -> Damage {
    Damage::Other(message!(input_log_start_missing, log_type = Argument::Quote(log_type.into())))
}

impl LogReader for Dump {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        let is_first = self.current.is_none() && !self.has_headers;
        self.finish(damage);
        if is_first && let Some(quoting) = start::quoting(self.window.peek(MARKUP_BYTES)) {
            self.unquote(quoting);
        }
        let mut after_banner = false;
        loop {
            let view = self.window.peek(MARKUP_BYTES);
            let (length, at_end) = (view.len(), view.len() < MARKUP_BYTES);
            let next = markup::blank_lines(view).map_or(view, |(next, _)| next);
            if at_end && next.trim_ascii().is_empty() {
                damage.extend(self.window.take_error().map(Damage::Unreadable));
                if after_banner {
                    damage.push(Damage::Other(message!(input_ends_in_header)));
                }
                return None;
            } else if let Ok((rest, banner)) = markup::banner(next) {
                let used = length - rest.len();
                self.window.consume(used);
                let is_reported = damage.iter().any(|damage| damage.kind().is_loss());
                // Logs came before the first banner, so the start of the dump is missing. Before Hadoop 2.9
                // this shows only here, because `-containerId` prints logs without any banner.
                if self.has_headers && self.banner.is_none() && !is_reported {
                    damage.push(Damage::Other(message!(input_begins_in_container)));
                }
                (self.banner, after_banner) = (Some(banner), true);
            } else if let Ok((rest, header)) = markup::header(next) {
                let used = length - rest.len();
                let header_text = &next[..next.len() - rest.len()];
                let is_duplicate = (self.banner.as_ref())
                    .is_some_and(|banner| self.seen.add(banner.container, header_text, rest, header.length));
                self.window.consume(used);
                if header.is_modern && self.banner.is_none() && !self.has_headers {
                    damage.push(Damage::Other(message!(input_begins_in_header)));
                    self.banner = start::infer_lost_banner(&mut self.window, &header);
                }
                return Some(LogName { is_duplicate, ..self.begin_log(header) });
            } else if let Ok((rest, log_type)) = markup::end_marker(next) {
                let (used, next_banner) =
                    (length - rest.len(), markup::next_header(rest).map(|(banner, _)| banner));
                self.window.consume(used);
                return Some(self.empty_log(log_type, next_banner));
            } else if after_banner && at_end {
                damage.push(Damage::Other(message!(input_ends_in_header)));
                return Some(self.begin_text());
            } else if is_first
                && !after_banner
                && let Some(header) = start::infer_lost_header(&mut self.window)
            {
                let quoting = start::quoting_after(&mut self.window, &header);
                if let Some(quoting) = quoting.filter(|_| self.may_be_quoted()) {
                    self.unquote(quoting);
                    continue;
                }
                damage.push(log_start_missing(&header.log_type));
                self.banner = start::infer_lost_banner(&mut self.window, &header).or(self.banner.take());
                return Some(self.begin_log(header));
            } else {
                return Some(self.begin_text());
            }
        }
    }

    fn skip_log(&mut self) -> Option<FileRange> {
        self.current.as_mut()?.1.skip_if_length_holds(&mut self.window)
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        self.current.as_mut().map_or(0, |(_, boundary)| boundary.read(&mut self.window, out))
    }

    fn is_daemon_log(&self) -> bool {
        self.is_daemon_log
    }
}
