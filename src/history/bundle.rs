//! A file whose name doesn't say whose logs it holds: a dump, or an archive of any number of applications.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{names, pool};
use crate::ids::ApplicationId;
use crate::parse::{SerialParser, Tuning};
use crate::source::store::Entry;
use crate::source::{Member, NoLog, Span, Spool};
use crate::{Error, Input, diagnose};

pub(super) struct Bundle {
    pub entry: Entry,
    /// Each application's members, by their places in the file.
    members: BTreeMap<ApplicationId, Vec<usize>>,
    /// How many applications each member has.
    shares: Vec<usize>,
    /// The members that can't be opened, and so may be anyone's.
    lost: Vec<usize>,
    /// An archive can only be read from its start, so it is unpacked once for all its applications.
    copies: OnceLock<Vec<Unpacked>>,
}

struct Unpacked {
    name: Arc<str>,
    path: PathBuf,
    bytes: Option<Span>,
    /// Why there are no bytes, or no more.
    error: Option<String>,
}

impl Bundle {
    /// Also gives a sentence for each member that belongs to no application.
    pub fn survey(entry: Entry, solo: &mut SerialParser) -> (Self, Vec<String>) {
        let (members, shares, lost, copies) = Default::default();
        let (mut bundle, mut strays) = (Self { entry, members, shares, lost, copies }, Vec::new());
        if let Err(bug) = pool::guarded(|| bundle.look(solo, &mut strays)) {
            *solo = SerialParser::new(solo.library, Tuning::default());
            strays.push(format!("{}: {bug}", bundle.entry.place));
        }
        if bundle.members.is_empty() && strays.is_empty() {
            strays.push(format!("{} is empty", bundle.entry.place));
        }
        (bundle, strays)
    }

    fn look(&mut self, solo: &mut SerialParser, strays: &mut Vec<String>) {
        let depth = self.entry.place.path().iter().count();
        for (place, member) in Input::of_file(self.entry.clone()).open().enumerate() {
            let is_lost = member.opened.as_ref().is_err_and(|error| !NoLog::is_in(error));
            let ids = applications_of(member, depth, solo).unwrap_or_else(|why| {
                self.lost.extend(is_lost.then_some(place));
                strays.push(why);
                Vec::new()
            });
            ids.iter().for_each(|id| self.members.entry(*id).or_default().push(place));
            self.shares.push(ids.len());
        }
    }

    pub fn applications(&self) -> impl ExactSizeIterator<Item = ApplicationId> {
        self.members.keys().copied()
    }

    pub fn holds(&self, id: ApplicationId) -> bool {
        self.members.contains_key(&id)
    }

    /// One application's part, with the size of each member.
    pub fn inputs(&self, id: ApplicationId) -> Vec<(Input, u64)> {
        let (copies, mut inputs) = (self.copies.get_or_init(|| self.unpack()), Vec::new());
        for &place in self.members.get(&id).into_iter().flatten().chain(&self.lost) {
            let Some(Unpacked { name, path, bytes, error }) = copies.get(place) else { continue };
            let input = |name, bytes| {
                let input = Input::of_copy(name, path.clone(), bytes);
                if self.shares.get(place) > Some(&1) { input.only(id) } else { input }
            };
            inputs.extend(bytes.clone().map(|bytes| (input(name.clone(), Ok(bytes.clone())), bytes.len())));
            let rest = if bytes.is_some() { format!("the rest of {name}").into() } else { name.clone() };
            inputs.extend(error.clone().map(|error| (input(rest, Err(io::Error::other(error))), 0)));
        }
        if copies.len() < self.shares.len() {
            let error = copies.last().and_then(|copy| copy.error.as_deref()).unwrap_or("it has changed");
            inputs.push((
                Input::unread(&format!("the rest of {}", self.entry.place), io::Error::other(error)),
                0,
            ));
        }
        inputs
    }

    fn unpack(&self) -> Vec<Unpacked> {
        let mut spool = Spool::default();
        let copy = |(place, Member { name, path, opened })| {
            let copied = opened.and_then(|mut opened| match opened.file {
                Some(file) => Ok((Some(file.as_it_is()?), None)),
                None if self.shares.get(place) == Some(&0) => Ok((None, None)),
                None => spool.add(&mut opened.stream).map(|(bytes, error)| (Some(bytes), error)),
            });
            let (bytes, error) = copied.unwrap_or_else(|error| (None, Some(error)));
            Unpacked { name, path, bytes, error: error.map(|error| error.to_string()) }
        };
        Input::of_file(self.entry.clone()).open().enumerate().map(copy).collect()
    }
}

/// By its path in the archive, which begins at `depth`, or its content, or the folders around the archive.
/// The error says why there are none.
fn applications_of(
    member: Member,
    depth: usize,
    solo: &mut SerialParser,
) -> Result<Vec<ApplicationId>, String> {
    if let Some(id) = names::in_path(&member.path.iter().skip(depth).collect::<PathBuf>()) {
        return Ok(vec![id]);
    }
    let (name, around) = (member.name.clone(), names::in_path(&member.path));
    let mut ids = match solo.digest(vec![Input::of_member(member)]) {
        Ok(scanned) => diagnose::applications(&scanned, solo.library),
        Err(Error::NothingRead(reasons)) => return Err(reasons.join("; ")),
        Err(_) => Vec::new(),
    };
    ids.extend(around.filter(|_| ids.is_empty()));
    if ids.is_empty() { Err(format!("{name} names no application")) } else { Ok(ids) }
}
