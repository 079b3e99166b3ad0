//! Masks whole lines of logs, quickly enough for millions of them.
//!
//! It takes two steps. While a piece of a log is at hand, a [`LineMasker`] masks what that piece marks. Once the
//! whole input has been read, and so all its secrets are known, an [`EchoMasker`] masks their echoes.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;

use super::escapes::Unescaped;
use super::{KnownSecrets, Sweep, append_hidden, is_secret_name, overlapping, sorted};
use crate::pattern::Pattern;
use crate::text::LazyRegex;

/// Each thread has one.
pub(crate) struct LineMasker<'a> {
    sweep: Sweep,
    /// The patterns' captures that are named like a secret, each as its regex and its index there.
    captures: &'a [(&'a LazyRegex, usize)],
    /// The secrets in the current piece, sorted.
    marks: Vec<Range<usize>>,
}

impl<'a> LineMasker<'a> {
    /// Returns what [`Self::new`] needs to know about the patterns.
    pub fn secret_captures(patterns: &[Pattern]) -> Vec<(&LazyRegex, usize)> {
        let regexes = patterns.iter().filter(|it| it.role.makes_events()).map(|pattern| &pattern.regex);
        // Asking a regex for its names would compile it, so its source is looked at first.
        let has_secret_name = |regex: &&LazyRegex| {
            regex
                .source
                .split('<')
                .skip(1)
                .any(|rest| rest.split_once('>').is_some_and(|it| is_secret_name(it.0)))
        };
        let names =
            regexes.filter(has_secret_name).flat_map(|regex| regex.names().iter().map(move |it| (regex, it)));
        names
            .filter(|(_, (_, name))| is_secret_name(name))
            .map(|(regex, (index, _))| (regex, *index))
            .collect()
    }

    pub fn new(captures: &'a [(&'a LazyRegex, usize)]) -> Self {
        Self { sweep: Sweep::default(), captures, marks: Vec::new() }
    }

    /// Makes `text` the current piece, and returns the secrets that it marks.
    pub fn begin(&mut self, text: &[u8]) -> KnownSecrets {
        let mut marks = self.sweep.marks_in(text);
        let mut known = KnownSecrets::from_marks(text, &marks);
        for &(regex, index) in self.captures {
            let mut start = 0;
            for line in text.lines_with_terminator() {
                let matches = regex.regex().captures_iter(line.trim_ascii_end());
                for secret in matches.filter_map(|found| found.get(index)) {
                    known.add(secret.as_bytes());
                    marks.push(start + secret.start()..start + secret.end());
                }
                start += line.len();
            }
        }
        self.marks = sorted(marks);
        known
    }

    /// Appends some lines of the current piece to `out`, with a newline between them and none at the end.
    pub fn append(&mut self, text: &[u8], lines: Range<usize>, out: &mut Vec<u8>) {
        let mut start = lines.start;
        for whole in text[lines.clone()].lines_with_terminator() {
            out.extend((start > lines.start).then_some(b'\n'));
            let line = start..start + whole.lines().next().unwrap_or_default().len();
            // The sweep passes over tokens that are known by their form alone, so each line is searched too.
            let mut secrets = self.sweep.search(text, line.clone());
            secrets.extend(overlapping(&self.marks, &line).cloned());
            append_hidden(text, &sorted(secrets), line, out);
            start += whole.len();
        }
    }
}

/// Masks the echoes of known secrets. It skips the slow search in lines that can't have one.
pub(crate) struct EchoMasker {
    known: KnownSecrets,
    /// Finds the starts of the secrets. Without it, every line is searched.
    starts: Option<AhoCorasick>,
}

impl EchoMasker {
    pub fn new(known: KnownSecrets) -> Self {
        Self { starts: known.starts().and_then(|starts| AhoCorasick::new(starts).ok()), known }
    }

    /// Masks one or more lines. Their number stays the same.
    pub fn mask<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        if !self.may_have_echo(text) {
            return text.into();
        }
        let mut out = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let (line, ending) = line.split_at(line.len() - usize::from(line.ends_with(b"\n")));
            let echoes = if self.may_have_echo(line) { sorted(self.known.find(line)) } else { Vec::new() };
            append_hidden(line, &echoes, 0..line.len(), &mut out);
            out.extend(ending);
        }
        out.into()
    }

    /// Like [`Self::mask`], for a text such as a title or a log's name, which may also mark secrets itself.
    pub fn masked_text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        super::mask(&mut text, &[&self.known]);
        text
    }

    fn may_have_echo(&self, text: &[u8]) -> bool {
        self.starts.as_ref().is_none_or(|starts| {
            starts.patterns_len() > 0
                && (starts.is_match(text) || Unescaped::new(text).is_some_and(|it| starts.is_match(&it.text)))
        })
    }
}
