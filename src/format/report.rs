//! Turns the ResourceManager's JSON (`AppInfo`) into what `yarn application -status` prints
//! (`ApplicationCLI`), one text for each application.

use std::collections::VecDeque;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::dump::Dump;
use super::window::Window;
use super::{Damage, LogName, Reader};
use crate::ids::ApplicationId;
use crate::pattern::Expression;
use crate::source::{Span, Stream};

/// The 10,000 applications that a ResourceManager remembers by default take about 30 MB.
pub(super) const MAX_JSON_BYTES: usize = 256 << 20;

/// The start of a reply, or of one application taken out of it. Only lines without a digit or a
/// brace at their start may come before it, such as `curl`'s own, a response's headers or a fence.
static START: LazyLock<Expression> = LazyLock::new(|| {
    Expression::new(
        r#"\A(?:[^{\d\n][^{\n]*\n|\n|100 [^{\n]*\n){0,30}?\s*(?<json>\{)\s*"(?:apps?"\s*:\s*[{n]|(?:id|appId)"\s*:\s*"application_)"#,
    )
});

/// A reply about one application, about several, or one application itself. The aliases are the
/// timeline server's names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reply {
    app: Option<Box<Reply>>,
    apps: Option<List>,
    #[serde(alias = "appId")]
    id: String,
    name: String,
    #[serde(alias = "type")]
    application_type: String,
    user: String,
    queue: String,
    #[serde(alias = "appState")]
    state: String,
    #[serde(alias = "finalAppStatus")]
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
    app: Vec<Reply>,
}

pub(super) fn is_json(head: &[u8]) -> bool {
    START.regex().is_match(head)
}

pub(super) struct Reports {
    texts: VecDeque<String>,
    current: Option<Cursor<String>>,
    count: u32,
    damage: Option<Damage>,
    /// What follows the replies.
    rest: Dump,
}

impl Reports {
    pub fn read(stream: Stream, wanted: Option<ApplicationId>) -> Self {
        let mut window = Window::new(stream);
        let json = window.peek(MAX_JSON_BYTES);
        let start =
            START.regex().captures(json).and_then(|found| found.name("json")).map_or(0, |json| json.start());
        let mut replies = serde_json::Deserializer::from_slice(&json[start..]).into_iter::<Reply>();
        let (mut texts, mut used, mut damage) = (VecDeque::new(), 0, None);
        while let Some(reply) = replies.next() {
            match reply {
                Ok(reply) => {
                    texts.extend(reply.applications().filter(|app| app.is(wanted)).map(|app| app.text()))
                }
                Err(error) => {
                    let text = format!(
                        "the JSON is cut short, damaged or over 256 MiB, and is read as text: {error}"
                    );
                    damage = (used == 0 || error.is_eof()).then_some(Damage::Other(text));
                    break;
                }
            }
            used = start + replies.byte_offset();
        }
        window.consume(used);
        Self { texts, current: None, count: 0, damage, rest: Dump::new(window, Path::new("")) }
    }
}

impl Reply {
    fn applications(mut self) -> impl Iterator<Item = Self> {
        let (one, several) = (self.app.take().map(|app| *app), self.apps.take());
        several.into_iter().flat_map(|list| list.app).chain(one).chain([self])
    }

    fn is(&self, wanted: Option<ApplicationId>) -> bool {
        self.id.parse().is_ok_and(|id: ApplicationId| wanted.is_none_or(|wanted| id == wanted))
    }

    fn text(&self) -> String {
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
             \tFinal-State : {final_status}\n\tRPC Port : {port}\n\tDiagnostics : {}\n",
            self.diagnostics.as_deref().unwrap_or_default()
        )
    }
}

impl Reader for Reports {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        damage.extend(self.damage.take());
        self.current = self.texts.pop_front().map(Cursor::new);
        if self.current.is_none() {
            return self.rest.next_log(damage).map(|name| LogName { text: name.text + self.count, ..name });
        }
        self.count += 1;
        Some(LogName { text: self.count - 1, ..LogName::default() })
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
