//! YARN's reports, as one text for each application: those that `yarn application -status` printed
//! (`ApplicationCLI`), and the ResourceManager's JSON (`AppInfo`) in the same words.

use std::collections::VecDeque;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::dump::Dump;
use super::window::Window;
use super::{Damage, LogName, Reader};
use crate::ids::ApplicationId;
use crate::source::{Span, Stream};
use crate::text::LazyRegex;

/// The 10,000 applications that a ResourceManager remembers by default take about 30 MB.
pub(super) const MAX_JSON_BYTES: usize = 256 << 20;

/// The start of a reply, or of one application taken out of it. Only lines without a digit or a
/// brace at their start may come before it, such as `curl`'s own, a response's headers or a fence.
static START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"\A(?:[^{\d\n][^{\n]*\n|\n|100 [^{\n]*\n){0,30}?\s*(?<json>\{)\s*"(?:(?<reply>apps?)"\s*:\s*[{n]|(?:id|appId)"\s*:\s*"application_)"#,
    )
});

static STATUS: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r"(?m)^Application Report :\s+Application-Id : (?<id>application_\w+)"));
/// Room for thousands of statuses.
const MAX_STATUS_BYTES: usize = 16 << 20;

/// A reply about one application or about several.
#[derive(Deserialize)]
struct Reply {
    app: Option<Report>,
    apps: Option<List>,
}

/// The aliases are the timeline server's names.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    #[serde(alias = "appId")]
    id: ApplicationId,
    #[serde(default)]
    name: String,
    #[serde(default, alias = "type")]
    application_type: String,
    #[serde(default)]
    pub user: String,
    #[serde(default)]
    pub queue: String,
    #[serde(default, alias = "appState")]
    pub state: String,
    #[serde(default, alias = "finalAppStatus")]
    final_status: String,
    #[serde(alias = "diagnosticsInfo")]
    diagnostics: Option<String>,
    #[serde(rename = "amRPCAddress")]
    master_address: Option<String>,
    /// Only releases that would give the address have this.
    master_node_id: Option<String>,
}

#[derive(Deserialize)]
struct List {
    #[serde(default)]
    app: Vec<Report>,
}

pub(super) fn is_json(head: &[u8]) -> bool {
    START.regex().is_match(head)
}

pub(super) fn has_status(head: &[u8]) -> bool {
    head.contains_str("Application Report :") && STATUS.regex().is_match(head)
}

pub(super) struct Reports {
    /// Each with its number, which is the same whichever application is wanted.
    texts: VecDeque<(u32, Vec<u8>)>,
    current: Option<Cursor<Vec<u8>>>,
    /// How many were numbered.
    count: u32,
    damage: Option<Damage>,
    /// What follows the replies.
    rest: Dump,
}

impl Reports {
    /// Parts the statuses that come before any dump.
    pub fn of_statuses(mut window: Window) -> Self {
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

    pub fn of_json(stream: Stream, wanted: Option<ApplicationId>) -> Self {
        let mut window = Window::new(stream);
        let json = window.peek(MAX_JSON_BYTES);
        let found = START.regex().captures(json);
        let start = found.as_ref().and_then(|found| found.name("json")).map_or(0, |json| json.start());
        let (reports, used, error) = match found.is_some_and(|found| found.name("reply").is_some()) {
            true => all(&json[start..], |Reply { app, apps }| {
                apps.map_or_else(|| Vec::from_iter(app), |list| list.app)
            }),
            false => all(&json[start..], |report| vec![report]),
        };
        let count = reports.len() as u32;
        let reports =
            (0..).zip(reports).filter(|(_, report)| wanted.is_none_or(|wanted| report.id == wanted));
        let damage = error.filter(|error| used == 0 || error.is_eof()).map(|error| {
            Damage::Other(format!(
                "the JSON is cut short, damaged or over 256 MiB, and is read as text: {error}"
            ))
        });
        window.consume(if used == 0 { 0 } else { start + used });
        let texts = reports.map(|(number, report)| (number, report.text_with(&[]).into())).collect();
        Self { texts, current: None, count, damage, rest: Dump::new(window, Path::new("")) }
    }
}

/// The reports in the values that follow each other, the bytes that those take, and why no more follow.
fn all<T: DeserializeOwned>(
    json: &[u8],
    reports_in: fn(T) -> Vec<Report>,
) -> (Vec<Report>, usize, Option<serde_json::Error>) {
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

impl Report {
    /// `lines` are further facts about the application.
    pub fn text_with(&self, lines: &[String]) -> String {
        let Self { id, name, application_type, user, queue, state, final_status, .. } = self;
        // The ResourceManager leaves out the address of a master that registered without a port.
        let port = match &self.master_address {
            Some(address) => address.rsplit(':').next().unwrap_or_default(),
            None if self.master_node_id.is_some() => "-1",
            None => "N/A",
        };
        format!(
            "Application Report : \n\tApplication-Id : {id}\n\tApplication-Name : {name}\n\
             \tApplication-Type : {application_type}\n\tUser : {user}\n\tQueue : {queue}\n\tState : {state}\n\
             \tFinal-State : {final_status}\n\tRPC Port : {port}\n{}\tDiagnostics : {}\n",
            lines.iter().map(|line| format!("\t{line}\n")).collect::<String>(),
            self.diagnostics.as_deref().unwrap_or_default()
        )
    }
}

impl Reader for Reports {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        damage.extend(self.damage.take());
        let Some((number, text)) = self.texts.pop_front() else {
            self.current = None;
            return self.rest.next_log(damage).map(|name| LogName { text: name.text + self.count, ..name });
        };
        self.current = Some(Cursor::new(text));
        Some(LogName { text: number, ..LogName::default() })
    }

    fn skip_log(&mut self) -> Option<Span> {
        self.rest.skip_log()
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        match &mut self.current {
            Some(text) => text.read(out).unwrap_or(0),
            None => self.rest.read(out),
        }
    }
}
