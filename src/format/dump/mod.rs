//! Splits the output of `yarn logs` into logs. Text with no headers is one log without a name.

mod boundary;
mod markup;
mod printed;
mod start;

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use self::boundary::{Boundary, Declared, MARKUP_BYTES};
use self::markup::{Banner, Kind, Opening};
use self::printed::Printed;
use super::quoting::Quoting;
use super::window::Window;
use super::{Damage, LogName, Reader, daemon, tree};
use crate::ids::ApplicationId;
use crate::source::Span;

/// How far into a text without headers a prefix is looked for.
const PREFIX_WITHIN: usize = 1 << 20;
/// Editors and schedulers trim lines. So a log that has its end marker may be short by one byte in this
/// many, and unless it was passed on by at most `MAX_TRIMMED`.
const TRIMMED_SHARE: u64 = 16;
const MAX_TRIMMED: u64 = 4096;

pub(super) struct Dump {
    window: Window,
    /// Before Hadoop 2.9, one banner stands for all of a container's logs.
    banner: Option<Banner>,
    current: Option<(LogName, Boundary)>,
    /// The latest log's type.
    latest: Arc<str>,
    /// How much there was of the latest log that was short and had its end marker.
    cut_at: Option<u64>,
    has_headers: bool,
    printed: Printed,
    /// Whether the prefix of a header is being taken off every line.
    is_unquoted: bool,
    /// Whether something passed it on line by line, and so may have trimmed the lines.
    is_passed_on: bool,
    is_daemons: bool,
    /// The number of the latest text, and the application whose logs came before it.
    text: (u32, Option<ApplicationId>),
}

/// Whether these bytes hold a log's header or its end marker.
pub(super) fn is_in(head: &[u8]) -> bool {
    head.contains_str("LogType:") || head.contains_str("Log Type:")
}

impl Dump {
    /// `yarn logs -out` names a file `<node>/<container>`, which may be all that says whose its logs are.
    pub fn new(mut window: Window, path: &Path) -> Self {
        let container = start::heading(window.peek(MARKUP_BYTES)).or_else(|| tree::container(path));
        let node = path.parent().and_then(tree::node);
        let banner = container.map(|container| Banner { container, node, kind: None });
        let (mut is_passed_on, mut is_daemons) = (false, false);
        if !is_in(window.peek(MARKUP_BYTES)) {
            let start = window.peek(PREFIX_WITHIN);
            let before_logs = &start[..start.find("LogType:").unwrap_or(start.len())];
            if let Some(quoting) = Quoting::find(before_logs) {
                window.filter(|rest| quoting.undo(rest));
                is_passed_on = true;
            }
            is_daemons = daemon::logged(window.peek(daemon::SAMPLE_BYTES));
        }
        Self {
            window,
            banner,
            current: None,
            latest: Arc::default(),
            cut_at: None,
            has_headers: false,
            printed: Printed::default(),
            is_unquoted: false,
            is_passed_on,
            is_daemons,
            text: (0, None),
        }
    }

    /// For a text that a scheduler has passed on line by line.
    pub fn passed_on(self) -> Self {
        Self { is_passed_on: true, ..self }
    }

    fn name(&mut self, log_type: String) -> LogName {
        self.latest = log_type.into();
        let banner = self.banner.as_ref();
        LogName {
            container: banner.map(|banner| banner.container),
            node: banner.and_then(|banner| banner.node.clone()),
            log_type: Some(self.latest.clone()),
            live: banner.is_some_and(|banner| banner.kind == Some(Kind::Local)),
            is_stray: banner.is_none(),
            ..LogName::default()
        }
    }

    fn begin_log(&mut self, opening: Opening) -> LogName {
        let name = self.name(opening.log_type.clone());
        let mut declared = Declared {
            length: opening.length,
            application: name.application(),
            pads: opening.modern && !name.live,
            opening,
        };
        if let Some(size) = self.cut_at {
            declared.try_cut(&mut self.window, size);
        }
        self.current = Some((name.clone(), Boundary::of_log(declared, self.window.position())));
        self.has_headers = true;
        name
    }

    /// Before Hadoop 3.3, `LogToolUtils` prints only the end marker of an empty log. From 2.9 on no banner
    /// says whose it is, but a container's logs come in the order of their names.
    fn empty_log(&mut self, log_type: String, next_banner: Option<Banner>) -> LogName {
        let is_of_latest =
            self.banner.as_ref().is_some_and(|own| own.kind.is_none() || *log_type > *self.latest);
        if !is_of_latest && next_banner.is_some() {
            self.banner = next_banner;
        }
        self.has_headers = true;
        self.name(log_type)
    }

    /// A loop over applications prints each one's status or client lines beside its logs.
    fn begin_text(&mut self) -> LogName {
        let after =
            self.banner.as_ref().filter(|_| self.has_headers).map(|banner| banner.container.application);
        self.text = (self.text.0 + u32::from(after != self.text.1), after);
        let name = LogName { text: self.text.0, ..LogName::default() };
        self.current = Some((name.clone(), Boundary::of_text(self.may_be_quoted(), self.window.position())));
        name
    }

    fn may_be_quoted(&self) -> bool {
        !self.has_headers && !self.is_unquoted
    }

    fn unquote(&mut self, quoting: Quoting) {
        self.window.filter(|rest| quoting.undo(rest));
        (self.is_unquoted, self.is_passed_on) = (true, true);
    }

    /// Passes over the end marker of the log that has been read, and reports what it lacks.
    fn finish(&mut self, damage: &mut Vec<Damage>) {
        let Some((name, boundary)) = self.current.take() else { return };
        let trailer = boundary.trailer.unwrap_or(0);
        self.window.peek(trailer);
        self.window.consume(trailer);
        if let Some(log) = boundary.declared() {
            let (found, declared) = (boundary.length(), log.opening.length);
            let missing = declared.saturating_sub(found);
            self.cut_at = Some(found).filter(|_| missing > 0 && trailer > 0).or(self.cut_at);
            let is_closed = trailer > 0
                || (!log.opening.modern && self.window.peek(MARKUP_BYTES).contains_str("LogType:"));
            let may_be_trimmed = is_closed && missing <= declared / TRIMMED_SHARE + 1;
            if missing > 0 && !(may_be_trimmed && self.is_passed_on) {
                // `-size` is given a round number.
                let is_round = found.is_multiple_of(1000) || found.is_multiple_of(1024);
                let is_trimmed = may_be_trimmed && missing <= MAX_TRIMMED && !is_round;
                damage.push(Damage::Short { name, found, declared, is_trimmed });
            } else if log.opening.modern && trailer == 0 && self.window.peek(2).len() < 2 {
                damage.push(Damage::Other(format!("ends before the end marker of {name}")));
            }
        } else if let Some(quoting) = boundary.quoting {
            self.unquote(quoting);
        } else if let Some(log_type) = boundary.headless {
            damage.push(headless(&log_type));
        }
    }
}

fn headless(log_type: &str) -> Damage {
    Damage::Other(format!("the start of a {log_type} and its header are missing"))
}

impl Reader for Dump {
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
                    damage.push(Damage::Other("ends in the middle of a header".into()));
                }
                return None;
            } else if let Ok((rest, banner)) = markup::banner(next) {
                let used = length - rest.len();
                self.window.consume(used);
                let is_told = damage.iter().any(|damage| damage.kind().is_loss());
                // Before Hadoop 2.9 nothing else shows the cut, since `-containerId` prints no banner.
                if self.has_headers && self.banner.is_none() && !is_told {
                    damage.push(Damage::Other("begins in the middle of a container's logs".into()));
                }
                (self.banner, after_banner) = (Some(banner), true);
            } else if let Ok((rest, opening)) = markup::opening(next) {
                let used = length - rest.len();
                let header = &next[..next.len() - rest.len()];
                let is_again = (self.banner.as_ref())
                    .is_some_and(|banner| self.printed.add(banner.container, header, rest, opening.length));
                self.window.consume(used);
                if opening.modern && self.banner.is_none() && !self.has_headers {
                    damage.push(Damage::Other("begins in the middle of a header".into()));
                    self.banner = start::lost_banner(&mut self.window, &opening);
                }
                return Some(LogName { is_again, ..self.begin_log(opening) });
            } else if let Ok((rest, log_type)) = markup::ending(next) {
                let (used, next_banner) =
                    (length - rest.len(), markup::next_header(rest).map(|(banner, _)| banner));
                self.window.consume(used);
                return Some(self.empty_log(log_type, next_banner));
            } else if after_banner && at_end {
                damage.push(Damage::Other("ends in the middle of a header".into()));
                return Some(self.begin_text());
            } else if is_first
                && !after_banner
                && let Some(opening) = start::lost_opening(&mut self.window)
            {
                let quoting = start::quoting_after(&mut self.window, &opening);
                if let Some(quoting) = quoting.filter(|_| self.may_be_quoted()) {
                    self.unquote(quoting);
                    continue;
                }
                damage.push(headless(&opening.log_type));
                self.banner = start::lost_banner(&mut self.window, &opening).or(self.banner.take());
                return Some(self.begin_log(opening));
            } else {
                return Some(self.begin_text());
            }
        }
    }

    fn skip_log(&mut self) -> Option<Span> {
        self.current.as_mut()?.1.skip_if_length_holds(&mut self.window)
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        self.current.as_mut().map_or(0, |(_, boundary)| boundary.read(&mut self.window, out))
    }

    fn is_daemons(&self) -> bool {
        self.is_daemons
    }
}
