//! Reads YARN's application reports, and returns one text for each application.
//!
//! A report is either a *status*, as `yarn application -status` prints it (`ApplicationCLI`), or the
//! ResourceManager's JSON (`AppInfo`). JSON is rewritten as a status, so that one set of patterns fits both.

use std::collections::VecDeque;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::dump::Dump;
use super::window::Window;
use super::{Damage, LogName, LogReader};
use crate::ids::ApplicationId;
use crate::message::{Argument, message};
use crate::source::cluster::ApplicationReport;
use crate::source::{FileRange, Stream};
use crate::text::LazyRegex;

/// The most JSON that is parsed. The 10,000 applications that a ResourceManager remembers by default take
/// about 30 MB.
pub(super) const MAX_JSON_BYTES: usize = 256 << 20;

/// Matches the start of a REST reply, or of one application that was taken out of a reply. Other lines may
/// come before it, such as `curl`'s progress, HTTP headers or a Markdown fence, if they don't start with a
/// digit or a brace.
static JSON_START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"\A(?:[^{\d\n][^{\n]*\n|\n|100 [^{\n]*\n){0,30}?\s*(?<json>\{)\s*"(?:(?<reply>apps?)"\s*:\s*[{n]|(?:id|appId)"\s*:\s*"application_)"#,
    )
});

static STATUS: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r"(?m)^Application Report :\s+Application-Id : (?<id>application_\w+)"));
/// How much of a text is searched for statuses. It is enough for thousands of them.
const MAX_STATUS_BYTES: usize = 16 << 20;

/// A reply about one application or about several.
#[derive(Deserialize)]
struct RestReply {
    app: Option<ApplicationReport>,
    apps: Option<ReportList>,
}

#[derive(Deserialize)]
struct ReportList {
    #[serde(default)]
    app: Vec<ApplicationReport>,
}

pub(super) fn is_json(head: &[u8]) -> bool {
    JSON_START.regex().is_match(head)
}

pub(super) fn has_status(head: &[u8]) -> bool {
    head.contains_str("Application Report :") && STATUS.regex().is_match(head)
}

pub(super) struct Reports {
    /// The reports that are still to be returned, with their numbers. A report's number doesn't depend on
    /// which application is wanted.
    texts: VecDeque<(u32, Vec<u8>)>,
    current: Option<Cursor<Vec<u8>>>,
    /// How many reports there are, including those that are not wanted. Later texts are numbered after them.
    count: u32,
    damage: Option<Damage>,
    /// The rest of the stream, after the reports.
    rest: Dump,
}

impl Reports {
    /// Separates the statuses that come before any dump. The last one is left in the stream, as the start of
    /// the rest.
    pub fn from_statuses(mut window: Window) -> Self {
        let text = window.peek(MAX_STATUS_BYTES);
        let statuses = STATUS.regex().captures_iter(&text[..text.find("LogType:").unwrap_or(text.len())]);
        let mut statuses: Vec<_> =
            statuses.map(|found| (found.get_match().start(), found["id"].to_vec())).collect();
        statuses.dedup_by(|later, earlier| later.1 == earlier.1);
        let mut used = 0;
        let texts = statuses
            .iter()
            .skip(1)
            .map(|&(start, _)| text[std::mem::replace(&mut used, start)..start].to_vec());
        let texts: VecDeque<_> = (0..).zip(texts).collect();
        window.consume(used);
        Self {
            count: texts.len() as u32,
            texts,
            current: None,
            damage: None,
            rest: Dump::new(window, Path::new("")),
        }
    }

    pub fn from_json(stream: Stream, wanted: Option<ApplicationId>) -> Self {
        let mut window = Window::new(stream);
        let json = window.peek(MAX_JSON_BYTES);
        let found = JSON_START.regex().captures(json);
        let start = found.as_ref().and_then(|found| found.name("json")).map_or(0, |json| json.start());
        let (reports, used, error) = match found.is_some_and(|found| found.name("reply").is_some()) {
            true => parse_all(&json[start..], |RestReply { app, apps }| {
                apps.map_or_else(|| Vec::from_iter(app), |list| list.app)
            }),
            false => parse_all(&json[start..], |report| vec![report]),
        };
        let count = reports.len() as u32;
        let reports =
            (0..).zip(reports).filter(|(_, report)| wanted.is_none_or(|wanted| report.id == wanted));
        let damage = error.filter(|error| used == 0 || error.is_eof()).map(|error| {
            let reason = Argument::Quote(error.to_string());
            Damage::Other(message!(input_json_damaged, mebibytes = MAX_JSON_BYTES >> 20, reason = reason))
        });
        window.consume(if used == 0 { 0 } else { start + used });
        let texts = reports.map(|(number, report)| (number, report.to_status_text(&[]).into())).collect();
        Self { texts, current: None, count, damage, rest: Dump::new(window, Path::new("")) }
    }
}

/// Parses consecutive JSON values. Returns their reports, how many bytes they take, and the error that
/// stopped the parsing, if any.
fn parse_all<T: DeserializeOwned>(
    json: &[u8],
    reports_in: fn(T) -> Vec<ApplicationReport>,
) -> (Vec<ApplicationReport>, usize, Option<serde_json::Error>) {
    let (mut values, mut reports, mut used) =
        (serde_json::Deserializer::from_slice(json).into_iter(), Vec::new(), 0);
    loop {
        match values.next().transpose() {
            Ok(Some(value)) => reports.extend(reports_in(value)),
            end => return (reports, used, end.err()),
        }
        used = values.byte_offset();
    }
}

impl LogReader for Reports {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        damage.extend(self.damage.take());
        let Some((number, text)) = self.texts.pop_front() else {
            self.current = None;
            return self.rest.next_log(damage).map(|name| LogName { text: name.text + self.count, ..name });
        };
        self.current = Some(Cursor::new(text));
        Some(LogName { text: number, ..LogName::default() })
    }

    fn skip_log(&mut self) -> Option<FileRange> {
        self.rest.skip_log()
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        match &mut self.current {
            Some(text) => text.read(out).unwrap_or(0),
            None => self.rest.read(out),
        }
    }
}
