//! Gathers the sightings of one fault, wherever and however often it was logged.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;

use super::reading::Reading;
use super::sighting::Sighting;
use crate::parse::{Excerpt, stable_words};

/// Captures that say which fault it is. Others, such as hosts, paths and sizes, vary by run.
pub const IDENTITY: [&str; 8] =
    ["job_name", "class", "member", "module", "identifier", "option", "queue", "kind"];

/// One thing that an event says. An event can state a fault and show symptoms too.
#[derive(Clone, Copy)]
pub struct Mention<'p, 'a> {
    pub sighting: &'p Sighting<'a>,
    pub reading: Reading<'a>,
}

/// The mentions that have one fingerprint, in the order given.
pub struct Fault<'p, 'a> {
    pub fingerprint: String,
    pub mentions: Vec<Mention<'p, 'a>>,
}

impl<'p, 'a> Mention<'p, 'a> {
    pub fn of(sighting: &'p Sighting<'a>) -> Self {
        Self { sighting, reading: sighting.reading }
    }

    pub fn fingerprint(&self) -> String {
        let parts = match self.reading {
            Reading::Unknown(link) => {
                let frame = link.user_frame.as_ref().or(link.origin.as_ref());
                vec![
                    link.excerpt.focus(),
                    frame.map_or_else(|| without_numbers(&link.excerpt.statement()), function),
                ]
            }
            Reading::Complaint(line) | Reading::Message(line) => vec![without_numbers(&line.statement())],
            reading => reading.hit().map_or_else(Vec::new, |hit| {
                // A JVM writes one class's name with dots or with slashes.
                let names = IDENTITY.into_iter().filter_map(|name| Some(hit.value(name)?.replace('/', ".")));
                [hit.pattern.id.clone()].into_iter().chain(names).collect()
            }),
        };
        fingerprint(&parts)
    }
}

/// The function of a frame, without what changes from build to build or from run to run.
pub fn function(frame: &Excerpt) -> String {
    let text = frame.statement();
    let name = match text.split_once('"') {
        Some((_, rest)) => rest.rsplit('/').next(),
        None => text.split('(').next().and_then(|call| call.trim_end().rsplit(['/', ' ']).next()),
    };
    name.unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "")
}

/// What a frame of the job's own code is about: its innermost class, or in Python its function.
pub fn own_name(frame: &Excerpt) -> String {
    let function = function(frame);
    match function.rsplit_once(" in ") {
        Some((_, python)) => python.to_owned(),
        None => {
            let class = function.rsplit('.').nth(1).unwrap_or_default();
            class.rsplit('$').find(|part| part.starts_with(char::is_uppercase)).unwrap_or_default().to_owned()
        }
    }
}

/// FNV-1a, because fingerprints are stored and the standard library's hashers may change.
pub fn fingerprint(parts: &[String]) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", parts.join("\n").bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// A message without its numbers, ids, paths, addresses and quoted values.
pub fn without_numbers(text: &str) -> String {
    let varies =
        |word: &&str| word.contains(['/', '@', '"', '\'']) || word.contains(|c: char| c.is_ascii_digit());
    let kept = text.split_whitespace().filter(|word| !varies(word)).collect::<Vec<_>>().join(" ");
    String::from_utf8_lossy(&bstr::join(" ", stable_words(kept.as_bytes()))).into_owned()
}

impl<'p, 'a> Fault<'p, 'a> {
    /// In the order in which they began; those without a time last.
    pub fn gather(mentions: impl IntoIterator<Item = Mention<'p, 'a>>) -> Vec<Self> {
        let (mut faults, mut places) = (Vec::<Self>::new(), BTreeMap::new());
        for mention in mentions {
            let fingerprint = mention.fingerprint();
            let place = *places.entry(fingerprint.clone()).or_insert(faults.len());
            match faults.get_mut(place) {
                Some(fault) => fault.mentions.push(mention),
                None => faults.push(Self { fingerprint, mentions: vec![mention] }),
            }
        }
        faults.sort_by_cached_key(|fault| (fault.began().is_none(), fault.began()));
        faults
    }

    pub fn began(&self) -> Option<DateTime> {
        self.mentions.iter().filter_map(|mention| mention.sighting.first_time()).min()
    }

    pub fn earliest(&self) -> Mention<'p, 'a> {
        let began = self.began();
        *self
            .mentions
            .iter()
            .find(|mention| mention.sighting.first_time() == began)
            .unwrap_or(&self.mentions[0])
    }

    pub fn count(&self) -> u64 {
        self.mentions
            .iter()
            .map(|mention| mention.sighting.seen.count + mention.sighting.seen.elsewhere.count)
            .sum()
    }

    pub fn container_count(&self) -> usize {
        let sightings = || self.mentions.iter().map(|mention| mention.sighting);
        // Workers that were only counted may have logged it in several kinds of event.
        let counted = sightings().map(|sighting| sighting.seen.elsewhere.containers).max().unwrap_or(0);
        sightings().filter_map(Sighting::container).collect::<BTreeSet<_>>().len() + counted
    }
}
