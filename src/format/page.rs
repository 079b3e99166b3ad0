//! Converts a saved web page to text. If the page shows container logs, the text is a dump of them.
//!
//! Hadoop writes such pages in `TFileAggregatedLogsBlock` (the history server) and `ContainerLogsPage` (a
//! NodeManager).

use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use bstr::ByteSlice;
use html5gum::{Emitter, IoReader, State, Tokenizer};

use super::window::Window;
use crate::source::Stream;
use crate::text::LazyRegex;

/// Text is passed on in pieces of this size, so that a long log is never held whole.
const PIECE_BYTES: usize = 16 << 10;
/// Tag names are cut to this length. No tag that matters here is longer.
const MAX_TAG: usize = 16;
/// The longest name that is accepted for a log, a container or a node.
const MAX_NAME: usize = 255;
/// How much of a page is searched for [`ADDRESS`]. Only a log that is shown in part has a link, and any
/// complete logs before it are short.
const ADDRESS_WITHIN: usize = 256 << 10;

/// Finds the node, the container and the log type in the link to a full log, or in the address that a browser
/// adds to a saved page. A log's content can't match, because its quotes are escaped.
static ADDRESS: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?x) (?:href="|saved\x20from\x20url=) [^"\s]*? /(?:logs/(?<node>[\w.-]+:\d+)|containerlogs)
           /(?<container>container_\w+) (?:/[\w.@-]+/(?<log>[^/?"]+)/\?start)?"#,
    )
});

pub(super) fn is_html(head: &[u8]) -> bool {
    // `curl -i` puts the response's headers first.
    let body =
        head.split_once_str("\r\n\r\n").filter(|_| head.starts_with(b"HTTP/")).map_or(head, |(_, body)| body);
    let start = body.trim_ascii_start().get(..20).unwrap_or_default().to_ascii_lowercase();
    [&b"<!doctype html"[..], b"<html", b"<!-- saved from url"].iter().any(|tag| start.starts_with(tag))
}

pub(super) fn text(html: Stream) -> Stream {
    let mut html = Window::new(html);
    let address = ADDRESS.regex().captures(html.peek(ADDRESS_WITHIN));
    let part = |name| {
        Some(
            address
                .as_ref()?
                .name(name)
                .filter(|part| part.len() <= MAX_NAME)?
                .as_bytes()
                .to_str_lossy()
                .into_owned(),
        )
    };
    let page = PageEmitter {
        container: part("container"),
        node: part("node"),
        log_type: part("log"),
        ..PageEmitter::default()
    };
    let tokens = Tokenizer::new_with_emitter(IoReader::new(html), page);
    Box::new(PageText { tokens, piece: Cursor::default() })
}

struct PageText {
    tokens: Tokenizer<IoReader<Window>, PageEmitter>,
    piece: Cursor<Vec<u8>>,
}

impl Read for PageText {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            self.piece = Cursor::new(self.tokens.next().transpose()?.unwrap_or_default());
        }
        self.piece.read(out)
    }
}

/// Receives the tokens of a page, and builds its text in `out`.
#[derive(Default)]
struct PageEmitter {
    out: Vec<u8>,
    is_done: bool,
    tag: Vec<u8>,
    is_end_tag: bool,
    last_start_tag: Vec<u8>,
    in_script: bool,
    in_pre: bool,
    /// The text since the latest tag that breaks a line.
    line: Vec<u8>,
    /// The lines outside any `<pre>`. They are held back, and dropped as menus if the page turns out to show
    /// logs.
    held: Vec<u8>,
    has_logs: bool,
    container: Option<String>,
    node: Option<String>,
    /// The name and the length of the log that comes next or is being shown.
    log_type: Option<String>,
    length: Option<u64>,
}

impl PageEmitter {
    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let field = |label: &str| {
            let value = line.trim_ascii().strip_prefix(label.as_bytes())?;
            (value.len() <= MAX_NAME).then(|| value.to_str_lossy().into_owned())
        };
        self.container =
            field("Logs for container_").map(|rest| format!("container_{rest}")).or(self.container.take());
        self.log_type = field("Log Type: ").or(self.log_type.take());
        self.length = field("Log Length: ").and_then(|length| length.parse().ok()).or(self.length);
        if !self.has_logs && !line.trim_ascii().is_empty() {
            self.held.extend(line.trim_ascii().iter().chain(b"\n"));
        }
        if self.held.len() > PIECE_BYTES {
            self.out.append(&mut self.held);
        }
    }

    /// Starts a log. It writes the header of Hadoop 2.7, because that version has end markers and adds no
    /// newline before them.
    fn start_pre(&mut self) {
        // A NodeManager's page of a whole log doesn't name it.
        if !self.has_logs && self.container.is_some() {
            self.log_type.get_or_insert_with(|| "log".into());
        }
        let Some(log_type) = &self.log_type else { return self.out.append(&mut self.held) };
        (self.has_logs, self.held) = (true, Vec::new());
        let node = self.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        let banner = self.container.as_ref().map(|id| format!("Container: {id}{node}\n")).unwrap_or_default();
        let length = self.length.unwrap_or(0);
        self.out.extend(format!("{banner}LogType:{log_type}\nLogLength:{length}\nLog Contents:\n").bytes());
    }

    fn end_pre(&mut self) {
        match (self.log_type.take(), self.length.take()) {
            (Some(log_type), _) => self.out.extend(format!("End of LogType:{log_type}\n\n").bytes()),
            _ => self.out.push(b'\n'),
        }
    }
}

/// The emitters that come with html5gum buffer each text in full, which would hold a whole log in memory.
impl Emitter for PageEmitter {
    type Token = Vec<u8>;

    fn pop_token(&mut self) -> Option<Vec<u8>> {
        (self.out.len() >= if self.is_done { 1 } else { PIECE_BYTES }).then(|| std::mem::take(&mut self.out))
    }

    fn emit_string(&mut self, text: &[u8]) {
        if self.in_pre {
            self.out.extend(text);
        } else if !self.in_script {
            self.line.extend(text);
            if self.line.len() > PIECE_BYTES && text.contains(&b'\n') || self.line.len() > 16 * PIECE_BYTES {
                self.end_line();
            }
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        match (self.tag.as_slice(), self.is_end_tag) {
            (b"script" | b"style", is_end) => self.in_script = !is_end,
            (b"pre", false) if !self.in_pre => {
                self.end_line();
                self.start_pre();
                self.in_pre = true;
            }
            (b"pre", true) if self.in_pre => {
                self.end_pre();
                self.in_pre = false;
            }
            (b"br", _) if self.in_pre => self.out.push(b'\n'),
            (b"a" | b"b" | b"i" | b"em" | b"span" | b"strong" | b"code", _) => {}
            _ => self.end_line(),
        }
        self.last_start_tag = if self.is_end_tag { Vec::new() } else { self.tag.clone() };
        html5gum::naive_next_state(&self.last_start_tag)
    }

    fn emit_eof(&mut self) {
        self.end_line();
        self.out.append(&mut self.held);
        self.is_done = true;
    }

    fn init_start_tag(&mut self) {
        (self.tag, self.is_end_tag) = (Vec::new(), false);
    }

    fn init_end_tag(&mut self) {
        (self.tag, self.is_end_tag) = (Vec::new(), true);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.extend(name.iter().take(MAX_TAG - self.tag.len()));
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag == self.last_start_tag
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn set_self_closing(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn init_attribute(&mut self) {}
    fn push_attribute_name(&mut self, _: &[u8]) {}
    fn push_attribute_value(&mut self, _: &[u8]) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
