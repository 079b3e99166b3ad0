//! Keeps of a verdict what is known to be safe in public, and gives the rest numbered stand-ins.
//!
//! It has only the texts to go by, and reads them twice. First it learns the names that some field or
//! wording marks. Then [`spans`] says what each piece of each text is.

mod addresses;
mod claims;
mod data;
mod marks;
mod names;
mod neighbours;
mod numbers;
mod paths;
mod public;
mod sentences;
mod stand_ins;
mod unknown;
mod vocabulary;

use std::ops::Range;

use self::claims::Claims;
use self::names::Names;
use self::stand_ins::StandIns;
use super::Masked;
use crate::ids::without_port;
use crate::verdict::Verdict;
use crate::verdict::fields::{Field, Item, Visit};

/// What a piece of text is. A word that is several of these counts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Public, or nobody's.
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

type Span = (Range<usize>, Kind);

/// Gives the verdicts stand-ins that mean the same in all of them and in `inputs`, the names of what was
/// read. A verdict that has stand-ins already keeps them, and loses what an earlier release let through.
pub fn anonymize(verdicts: &mut [Masked<Verdict>], inputs: &mut [String]) {
    anonymize_together(verdicts.iter_mut().map(Masked::edit).collect(), inputs);
}

fn anonymize_together(mut verdicts: Vec<&mut Verdict>, inputs: &mut [String]) {
    verdicts.iter_mut().for_each(|verdict| neighbours::leave_out(verdict));
    replace_in(false, &mut |visit| {
        verdicts.iter_mut().filter(|own| !own.anonymized).for_each(|verdict| verdict.each_text(visit));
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
    /// Names and data get numbered stand-ins, and the lines around a finding's trace are left out.
    pub fn anonymize(&mut self) {
        anonymize_together(vec![self], &mut []);
    }
}

/// Puts stand-ins into the texts that `each_text` visits. It is called twice.
pub(crate) fn replace_in(has_stand_ins: bool, each_text: &mut dyn FnMut(Visit)) {
    let mut each_string = |visit: &mut dyn FnMut(Field, &mut String)| {
        each_text(&mut |item| match item {
            Item::String(field, text) => visit(field, text),
            Item::Sentence(text, language) => sentences::visit_foreign_parts(text, language, visit),
        });
    };
    let (mut names, mut stand_ins) = (Names::default(), StandIns::default());
    let without_stand_ins = |text: &str, stand_ins: &mut StandIns| match has_stand_ins {
        true => stand_ins.blank_out(text),
        false => text.to_owned(),
    };
    each_string(&mut |field, text| {
        let text = without_stand_ins(text, &mut stand_ins);
        for (range, kind) in spans(field, &text, &names, has_stand_ins) {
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
        let is_new = |(range, _): &Span| judged[range.clone()] == text[range.clone()];
        for (range, kind) in spans(field, &judged, &names, has_stand_ins).into_iter().filter(is_new) {
            replaced += &text[at..range.start];
            replaced += &stand_ins.of(&text[range.clone()], kind, &names);
            at = range.end;
        }
        *text = match field {
            Field::Fingerprint { title } if !has_stand_ins => stand_ins.fingerprint(text, title),
            _ => replaced + &text[at..],
        };
    });
}

/// The pieces of a text that are to be replaced, in its order. Where two finders disagree, the first wins.
fn spans(field: Field, text: &str, names: &Names, has_stand_ins: bool) -> Vec<Span> {
    match field {
        Field::Fingerprint { .. } | Field::Command => return Vec::new(),
        Field::Pattern if sentences::is_built_in_pattern(text) => return Vec::new(),
        _ => {}
    }
    let public = public::find(text);
    // A job's name may hold any of the others, and goes as a whole.
    let (jobs, learnt): (Vec<_>, _) =
        names.find(field, text, &public.code).into_iter().partition(|(range, kind)| {
            *kind == Kind::Job && text[range.clone()].contains([' ', '/', '@']) && field != Field::JobName
        });
    let is_phrase = |range: &Range<usize>| text[range.clone()].contains([' ', '-', '_', '.']);
    let (phrases, words): (Vec<_>, _) = learnt.into_iter().partition(|(range, _)| is_phrase(range));
    // Where there are stand-ins, every release has replaced what is marked.
    let mut marks = marked(field, text, names);
    marks.retain(|(_, kind)| !has_stand_ins || *kind == Kind::Kept || field == Field::Pattern);

    let mut claims = Claims::of(text);
    claims.take_whole([jobs, marks, phrases, words].concat());
    let unknown = unknown::find(text, &[&public.code[..], &public.measures].concat());
    claims.take_rest([public.code, data::find(text), public.measures, unknown, numbers::find(text)].concat());
    claims.into_replaced()
}

/// What the field, the wording or the form marks as a user, a host, a path or the like, the surest first.
fn marked(field: Field, text: &str, names: &Names) -> Vec<Span> {
    let whole = |kind| vec![(0..text.len(), kind)];
    let own = match field {
        Field::Fingerprint { .. } | Field::Command | Field::Version => return Vec::new(),
        Field::Pattern => return whole(Kind::Name),
        Field::LogType => return addresses::find(text, names),
        Field::JobName if vocabulary::is_default_name(text) => return whole(Kind::Kept),
        Field::JobName => return whole(Kind::Job),
        Field::Host if !text.contains(' ') && addresses::is_ip(text) => return whole(Kind::Address),
        Field::Host if !text.contains(' ') => return vec![(0..without_port(text).len(), Kind::Host)],
        Field::User if !text.contains('@') => return whole(Kind::User),
        Field::Queue => return marks::parts(text, 0..text.len(), Kind::Queue),
        Field::Input => return paths::of_input(text, 0, names),
        // A relative path would not be found by its form.
        Field::Path if !text.starts_with('/') && !text.contains([':', ' ']) => {
            return paths::of_input(text, 0, names);
        }
        Field::DataName => return data::pieces(text, 0..text.len(), Kind::Name),
        Field::User | Field::Host | Field::Path | Field::Quote | Field::Prose => marks::find(text, names),
    };
    [own, paths::find(text, names), addresses::find(text, names)].concat()
}

/// One whose `\w` and `\b` know only ASCII. Chinese sentences have no spaces, so their characters end a name.
fn regex(source: &str) -> regex::Regex {
    let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]");
    regex::Regex::new(&source).expect("a valid regex")
}
