//! A bundle is a file whose name doesn't say which applications' logs it holds, such as saved output of
//! `yarn logs` or an archive of many applications. A scan has to read it once just to find that out.
//!
//! Its members are the files in the archive. A bundle that is not an archive has one member, itself.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{names, pool};
use crate::ids::ApplicationId;
use crate::message::{Argument, message};
use crate::parse::{ParseOptions, SerialParser};
use crate::source::reason::{Impact, Reason};
use crate::source::store::FileInfo;
use crate::source::{FileRange, Member, NoLog, Spool};
use crate::{Error, Input, diagnose};

pub(super) struct Bundle {
    pub entry: FileInfo,
    /// The indexes of each application's members.
    members: BTreeMap<ApplicationId, Vec<usize>>,
    /// For each member, the number of applications that it has logs of.
    application_counts: Vec<usize>,
    /// The members that can't be opened. Any application may have lost logs with them.
    unopened: Vec<usize>,
    /// An archive can only be read from its start, so it is unpacked once for all its applications.
    copies: OnceLock<Vec<Unpacked>>,
}

struct Unpacked {
    name: Arc<str>,
    path: PathBuf,
    bytes: Option<FileRange>,
    /// Why `bytes` is missing or ends early.
    error: Option<Reason>,
}

impl Bundle {
    /// Reads the file to learn its applications. Also returns a warning for each member that belongs to none.
    pub fn survey(entry: FileInfo, parser: &mut SerialParser) -> (Self, Vec<String>) {
        let (members, application_counts, unopened, copies) = Default::default();
        let (mut bundle, mut skipped_files) =
            (Self { entry, members, application_counts, unopened, copies }, Vec::new());
        if let Err(bug) = pool::catch_panic(|| bundle.sort_members(parser, &mut skipped_files)) {
            *parser = SerialParser::new(parser.library, ParseOptions::default());
            skipped_files.push(format!("{}: {bug}", bundle.entry.path));
        }
        if bundle.members.is_empty() && skipped_files.is_empty() {
            skipped_files.push(format!("{} is empty", bundle.entry.path));
        }
        (bundle, skipped_files)
    }

    fn sort_members(&mut self, parser: &mut SerialParser, skipped_files: &mut Vec<String>) {
        let depth = self.entry.path.as_path().iter().count();
        for (index, member) in Input::from_info(self.entry.clone()).open().enumerate() {
            let is_unopened = member.opened.as_ref().is_err_and(|error| !NoLog::is_in(error));
            let ids = find_applications(member, depth, parser).unwrap_or_else(|why| {
                self.unopened.extend(is_unopened.then_some(index));
                skipped_files.push(why);
                Vec::new()
            });
            ids.iter().for_each(|id| self.members.entry(*id).or_default().push(index));
            self.application_counts.push(ids.len());
        }
    }

    pub fn applications(&self) -> impl ExactSizeIterator<Item = ApplicationId> {
        self.members.keys().copied()
    }

    pub fn holds(&self, id: ApplicationId) -> bool {
        self.members.contains_key(&id)
    }

    /// An input for each of the application's members, with its size in bytes.
    pub fn inputs(&self, id: ApplicationId) -> Vec<(Input, u64)> {
        let (copies, mut inputs) = (self.copies.get_or_init(|| self.unpack()), Vec::new());
        for &index in self.members.get(&id).into_iter().flatten().chain(&self.unopened) {
            let Some(Unpacked { name, path, bytes, error }) = copies.get(index) else { continue };
            let input = |name, bytes| {
                let input = Input::from_copy(name, path.clone(), bytes);
                if self.application_counts.get(index) > Some(&1) { input.only(id) } else { input }
            };
            inputs.extend(bytes.clone().map(|bytes| (input(name.clone(), Ok(bytes.clone())), bytes.len())));
            if let Some(reason) = error.clone() {
                let (name, error) =
                    if bytes.is_some() { unread_rest(name, reason) } else { (name.clone(), reason.into()) };
                inputs.push((input(name, Err(error)), 0));
            }
        }
        if copies.len() < self.application_counts.len() {
            let error = copies.last().and_then(|copy| copy.error.clone());
            let reason = error.unwrap_or_else(|| Reason::new(message!(scan_file_changed)));
            let (name, error) = unread_rest(&self.entry.path.to_string(), reason);
            inputs.push((Input::unread(&name, error), 0));
        }
        inputs
    }

    /// Copies the members to a temporary file, except those that can be read in place or that nobody needs.
    fn unpack(&self) -> Vec<Unpacked> {
        let mut spool = Spool::default();
        let copy = |(index, Member { name, path, opened })| {
            let copied = opened.and_then(|mut opened| match opened.file {
                Some(file) => Ok((Some(file.as_it_is()?), None)),
                None if self.application_counts.get(index) == Some(&0) => Ok((None, None)),
                None => spool.add(&mut opened.stream).map(|(bytes, error)| (Some(bytes), error)),
            });
            let (bytes, error) = copied.unwrap_or_else(|error| (None, Some(error)));
            Unpacked {
                name,
                path,
                bytes,
                error: error.map(|error| Reason::from_io(&error).with_impact(Impact::LogsLost)),
            }
        };
        Input::from_info(self.entry.clone()).open().enumerate().map(copy).collect()
    }
}

/// The name and the error of an input that stands for the part of `file` that could not be read.
fn unread_rest(file: &str, reason: Reason) -> (Arc<str>, io::Error) {
    let rest = message!(input_rest_of_archive, file = Argument::Input(file.into()));
    (rest.as_str().into(), reason.about(rest).into())
}

/// Finds a member's applications from its path inside the archive, or else from its content, or else from the
/// folders above the archive. The archive's own path has `depth` components. The error says why none was found.
fn find_applications(
    member: Member,
    depth: usize,
    parser: &mut SerialParser,
) -> Result<Vec<ApplicationId>, String> {
    if let Some(id) = names::application_in_path(&member.path.iter().skip(depth).collect::<PathBuf>()) {
        return Ok(vec![id]);
    }
    let (name, from_folders) = (member.name.clone(), names::application_in_path(&member.path));
    let mut ids = match parser.digest(vec![Input::from_member(member)]) {
        Ok(digests) => diagnose::applications(&digests, parser.library),
        Err(Error::NothingRead(reasons)) => return Err(reasons.join("; ")),
        Err(_) => Vec::new(),
    };
    ids.extend(from_folders.filter(|_| ids.is_empty()));
    if ids.is_empty() { Err(format!("{name} names no application")) } else { Ok(ids) }
}
