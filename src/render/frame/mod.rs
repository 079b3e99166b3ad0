//! The HTML document around the body of every page, for verdicts and reports alike.
//!
//! A page needs no network, and text from a log appears in it only as escaped markup. The script and the
//! style sheet are constants, and the page's content security policy allows no others.

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::terminal::{inert, is_active};
use crate::text::words::word;
use crate::verdict::Language;

pub(crate) struct Frame<'a> {
    pub language: Language,
    pub title: &'a str,
    /// The page's own style sheet, which is appended to the one that all pages share.
    pub style: &'static str,
    pub script: Option<&'static str>,
}

#[derive(Template)]
#[template(path = "frame/page.html")]
struct Document<'a> {
    language: String,
    title: &'a str,
    style: String,
    script: Option<String>,
    body: String,
}

impl Frame<'_> {
    /// Returns the whole document, with `body` in it.
    pub fn around(&self, body: &impl Template) -> String {
        // A browser turns CRLF into LF before it hashes, and a checkout may have either.
        let asset = |text: &str| text.replace('\r', "");
        let document = Document {
            language: word(self.language),
            title: self.title,
            style: asset(include_str!("page.css")) + &asset(self.style),
            script: self.script.map(asset),
            body: body.to_string(),
        };
        // The page may be printed to a terminal, and a browser also obeys the characters that reorder text.
        let line = |line: &str| if line.contains(is_active) { inert(line) } else { line.into() } + "\n";
        document.to_string().lines().map(line).collect()
    }
}

fn hash(text: &str) -> String {
    STANDARD.encode(Sha256::digest(text))
}
