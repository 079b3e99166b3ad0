//! Replaces users, hosts, addresses and paths with numbered stand-ins.
//!
//! It has only the verdicts to go by, and reads them twice. First it learns the names that some field or
//! wording marks. Then it replaces those, marked or not, and whatever is told by its form.

mod addresses;
mod marks;
mod names;
mod paths;
mod stand_ins;
mod vocabulary;

use std::ops::Range;

use self::names::Names;
use self::stand_ins::StandIns;
use super::fields::Field;
use crate::Verdict;
use crate::ids::without_port;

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
}

type Span = (Range<usize>, Kind);

/// Gives the verdicts stand-ins that mean the same in all of them and in `inputs`, the names of what was
/// read. A verdict that has stand-ins already stays as it is.
pub fn anonymize(verdicts: &mut [Verdict], inputs: &mut [String]) {
    let mut each_text = |visit: &mut dyn FnMut(Field, &mut String)| {
        verdicts.iter_mut().filter(|own| !own.anonymized).for_each(|verdict| verdict.each_text(visit));
        inputs.iter_mut().for_each(|input| visit(Field::Input, input));
    };
    let mut names = Names::default();
    each_text(&mut |field, text| {
        for (range, kind) in marked(field, text, &names) {
            names.learn(&text[range], kind);
        }
        names.learn_whole(field, text);
    });
    names.settle();

    let mut stand_ins = StandIns::default();
    each_text(&mut |field, text| {
        if let Field::Fingerprint { title } = field {
            return *text = stand_ins.fingerprint(text, title);
        }
        let (mut replaced, mut at) = (String::new(), 0);
        // A job's name may hold any of the others, and goes as a whole.
        let (jobs, others) = names.find(field, text).into_iter().partition(|(range, kind)| {
            *kind == Kind::Job && text[range.clone()].contains([' ', '/', '@']) && field != Field::Name
        });
        let spans = [names.inputs_in(field, text), jobs, marked(field, text, &names), others];
        for (range, kind) in apart(spans.concat(), text.len()) {
            replaced += &text[at..range.start];
            replaced += &stand_ins.of(&text[range.clone()], kind, &names);
            at = range.end;
        }
        *text = replaced + &text[at..];
    });
    verdicts.iter_mut().for_each(|verdict| verdict.anonymized = true);
}

impl Verdict {
    /// Replaces users, hosts, addresses, paths, and the names of jobs and queues, with numbered stand-ins.
    /// [`anonymize`] does that for several verdicts together.
    pub fn anonymize(&mut self) {
        anonymize(std::slice::from_mut(self), &mut []);
    }
}

/// What the field, the wording or the form marks in a text, the surest first.
fn marked(field: Field, text: &str, names: &Names) -> Vec<Span> {
    let whole = |kind| vec![(0..text.len(), kind)];
    let own = match field {
        Field::Fingerprint { .. } | Field::Version => return Vec::new(),
        Field::LogType => return addresses::find(text, names),
        Field::Name if vocabulary::is_default_name(text) => return whole(Kind::Kept),
        Field::Name => return whole(Kind::Job),
        Field::Host if !text.contains(' ') && addresses::is_ip(text) => return whole(Kind::Address),
        Field::Host if !text.contains(' ') => return vec![(0..without_port(text).len(), Kind::Host)],
        Field::User if !text.contains('@') => return whole(Kind::User),
        Field::Queue => return marks::parts(text, 0..text.len(), Kind::Queue),
        Field::Input => return paths::of_input(text, 0, names),
        Field::User | Field::Host | Field::Quote | Field::Prose | Field::Warning => marks::find(text, names),
    };
    let spans = [own, paths::find(text, names), addresses::find(text, names)].concat();
    apart(spans, text.len())
}

/// In the text's order, without those that overlap an earlier one of the list.
fn apart(mut spans: Vec<Span>, length: usize) -> Vec<Span> {
    let mut taken = vec![false; length];
    spans.retain(|(range, _)| {
        let is_free = !range.is_empty() && !taken[range.clone()].contains(&true);
        if is_free {
            taken[range.clone()].fill(true);
        }
        is_free
    });
    spans.sort_unstable_by_key(|(range, _)| range.start);
    spans
}

fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid regex")
}
