//! `--anonymize`: keeps what is known to be safe in a public issue, and replaces the rest with *stand-ins*, which
//! are numbered names such as `host1`. It works on a finished verdict, so a stored one can be anonymized too.
//!
//! It goes over the texts twice. The first pass learns every name that a field, an argument's type or a phrase such as
//! `user=` gives away. The second replaces those names wherever they stand, and also every word that is not known to
//! be safe. The other modules here are *finders*: each recognises one sort of piece in a text.

mod addresses;
mod claims;
mod data;
mod names;
mod neighbours;
mod numbers;
mod paths;
mod phrases;
mod public;
mod sentences;
mod stand_ins;
mod unknown;
mod vocabulary;
mod word_forms;

use std::ops::Range;

use self::claims::Claims;
use self::names::KnownNames;
use self::stand_ins::StandIns;
use self::word_forms::is_ip;
use super::Masked;
use crate::ids::without_port;
use crate::verdict::fields::{Field, Item, Visit};
use crate::verdict::{Profile, Verdict};

/// What a piece of text is. A word that is several of these counts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PieceKind {
    /// Safe to keep.
    Kept,
    User,
    Host,
    Realm,
    Address,
    Queue,
    Job,
    /// A folder's or a file's name.
    Path,
    /// Data that a message quotes.
    Value,
    /// A table's, a topic's or any other name, and any word that is not known to be safe.
    Name,
    /// A number, of which only the length stays.
    Digits,
}

type Piece = (Range<usize>, PieceKind);

/// Gives the verdicts stand-ins that mean the same in all of them and in `inputs`, the names of what was
/// read. A verdict that has stand-ins already keeps them, and loses what an earlier release let through.
pub fn anonymize(verdicts: &mut [Masked<Verdict>], inputs: &mut [String]) {
    anonymize_together(verdicts.iter_mut().map(Masked::edit).collect(), inputs);
}

/// Gives the profiles stand-ins that mean the same in all of them.
pub fn anonymize_profiles(profiles: &mut [Masked<Profile>]) {
    replace_in(false, &mut |visit| profiles.iter_mut().for_each(|profile| profile.edit().each_text(visit)));
    profiles.iter_mut().for_each(|profile| profile.edit().anonymized = true);
}

fn anonymize_together(mut verdicts: Vec<&mut Verdict>, inputs: &mut [String]) {
    for verdict in &mut verdicts {
        neighbours::leave_out(verdict);
        // A team's note is about its own people and systems, so no part of it is known to be safe.
        verdict.findings_mut().for_each(|finding| finding.note = None);
    }
    replace_in(false, &mut |visit| {
        verdicts
            .iter_mut()
            .filter(|verdict| !verdict.anonymized)
            .for_each(|verdict| verdict.each_text(visit));
        inputs.iter_mut().for_each(|input| visit(Item::String(Field::Input, input)));
    });
    for verdict in verdicts {
        if std::mem::replace(&mut verdict.anonymized, true) {
            replace_in(true, &mut |visit| verdict.each_text(visit));
        }
    }
}

impl Verdict {
    /// Keeps what is known to be safe in a public issue, such as the engines' wording, classes and sizes.
    /// KnownNames and data get numbered stand-ins, and the lines around a finding's trace are left out.
    pub fn anonymize(&mut self) {
        anonymize_together(vec![self], &mut []);
    }
}

/// Puts stand-ins into the texts that `each_text` visits, which is called once for each pass. `has_stand_ins` says
/// that an earlier release has anonymized them already.
pub(crate) fn replace_in(has_stand_ins: bool, each_text: &mut dyn FnMut(Visit)) {
    let mut each_string = |visit: &mut dyn FnMut(Field, &mut String)| {
        each_text(&mut |item| match item {
            Item::String(field, text) => visit(field, text),
            Item::Sentence(text, language) => sentences::visit_foreign_parts(text, language, visit),
        });
    };
    let (mut names, mut stand_ins) = (KnownNames::default(), StandIns::default());
    let without_stand_ins = |text: &str, stand_ins: &mut StandIns| match has_stand_ins {
        true => stand_ins.blank_out(text),
        false => text.to_owned(),
    };
    each_string(&mut |field, text| {
        let text = without_stand_ins(text, &mut stand_ins);
        for (range, kind) in pieces_to_replace(field, &text, &names, has_stand_ins) {
            names.learn(&text[range], kind);
        }
        if field == Field::LogType {
            names.learn_log_type(&text);
        }
    });
    names.settle();
    each_string(&mut |field, text| {
        let (mut replaced, mut at) = (String::new(), 0);
        let judged = without_stand_ins(text, &mut stand_ins);
        let is_new = |(range, _): &Piece| judged[range.clone()] == text[range.clone()];
        for (range, kind) in
            pieces_to_replace(field, &judged, &names, has_stand_ins).into_iter().filter(is_new)
        {
            replaced += &text[at..range.start];
            replaced += &stand_ins.for_name(&text[range.clone()], kind, &names);
            at = range.end;
        }
        *text = match field {
            Field::Fingerprint { title } if !has_stand_ins => stand_ins.fingerprint(text, title),
            _ => replaced + &text[at..],
        };
    });
}

/// The pieces of a text that are to be replaced, in its order. Where two finders disagree, the first wins.
fn pieces_to_replace(field: Field, text: &str, names: &KnownNames, has_stand_ins: bool) -> Vec<Piece> {
    match field {
        Field::Fingerprint { .. } | Field::Command => return Vec::new(),
        Field::Pattern if sentences::is_built_in_pattern(text) => return Vec::new(),
        _ => {}
    }
    let public = public::find(text);
    // A job's name may contain other names, and is replaced as a whole.
    let (jobs, learnt): (Vec<_>, _) =
        names.find(field, text, &public.code).into_iter().partition(|(range, kind)| {
            *kind == PieceKind::Job
                && text[range.clone()].contains([' ', '/', '@'])
                && field != Field::JobName
        });
    let has_several_words = |range: &Range<usize>| text[range.clone()].contains([' ', '-', '_', '.']);
    let (long_names, words): (Vec<_>, _) =
        learnt.into_iter().partition(|(range, _)| has_several_words(range));
    // Every release has replaced what a field or a phrase gives away, so such a piece is a stand-in by now.
    let mut given_away = given_away(field, text, names);
    given_away.retain(|(_, kind)| !has_stand_ins || *kind == PieceKind::Kept || field == Field::Pattern);

    let mut claims = Claims::new(text);
    claims.take_whole([jobs, given_away, long_names, words].concat());
    let unknown = unknown::find(text, &[&public.code[..], &public.measures].concat());
    claims.take_rest([public.code, data::find(text), public.measures, unknown, numbers::find(text)].concat());
    claims.into_replaced()
}

/// The pieces that the field, a phrase or their form shows to be a user, a host, a path or the like, the surest first.
fn given_away(field: Field, text: &str, names: &KnownNames) -> Vec<Piece> {
    let whole = |kind| vec![(0..text.len(), kind)];
    let by_field = match field {
        Field::Fingerprint { .. } | Field::Command | Field::Version => return Vec::new(),
        Field::Pattern => return whole(PieceKind::Name),
        Field::LogType => return addresses::find(text, names),
        Field::JobName if vocabulary::is_default_name(text) => return whole(PieceKind::Kept),
        Field::JobName => return whole(PieceKind::Job),
        Field::Host if !text.contains(' ') && is_ip(text) => return whole(PieceKind::Address),
        Field::Host if !text.contains(' ') => return vec![(0..without_port(text).len(), PieceKind::Host)],
        Field::User if !text.contains('@') => return whole(PieceKind::User),
        Field::Queue => return phrases::parts(text, 0..text.len(), PieceKind::Queue),
        Field::Input => return paths::in_whole_path(text, names),
        // A relative path would not be found by its form.
        Field::Path if !text.starts_with('/') && !text.contains([':', ' ']) => {
            return paths::in_whole_path(text, names);
        }
        Field::DataName => return data::pieces(text, 0..text.len(), PieceKind::Name),
        Field::User | Field::Host | Field::Path | Field::Quote | Field::Prose => phrases::find(text, names),
    };
    [by_field, paths::find(text, names), addresses::find(text, names)].concat()
}

/// Compiles a regex whose `\w` and `\b` know only ASCII. Chinese sentences have no spaces, so their characters end a name.
fn regex(source: &str) -> regex::Regex {
    let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]");
    regex::Regex::new(&source).expect("a valid regex")
}
