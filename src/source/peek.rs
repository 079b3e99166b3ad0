//! Looks at the first files of an input without using it up, even if it is a pipe.

use std::io::Cursor;

use super::{Content, Input, Member, Members, Meter, Opened};

/// The files of an opened input: those that [`Input::peek`] put back, and then the rest.
pub(crate) struct Files {
    put_back: std::vec::IntoIter<Member>,
    rest: Members,
}

impl Input {
    /// Opens the input and lets `look` take some of its files. `look` returns the files to put back in front
    /// of the others. Only the last of these can still be read, since an archive's files share one stream, so
    /// the earlier ones must be errors or come from [`Member::head_only`].
    pub(crate) fn peek(self, look: impl FnOnce(&mut Files) -> Vec<Member>) -> Self {
        let (name, path, bytes) = (self.name.clone(), self.path.clone(), self.size());
        let (wanted, skips_verdicts) = (self.wanted, self.skips_verdicts);
        let mut files = self.open();
        let seen = look(&mut files);
        files.put_back = seen.into_iter().chain(files.put_back).collect::<Vec<_>>().into_iter();
        let content = Content::Peeked { files: Box::new(files), bytes };
        Self { name, wanted, skips_verdicts, path, content, watcher: None }
    }
}

impl Member {
    /// A stand-in for this file that holds only its first bytes. That is enough to tell its format again.
    pub fn head_only(&self) -> Self {
        let head = self.opened.as_ref().map_or_else(|_| Vec::new(), |opened| opened.head.clone());
        let opened = Opened::new(Box::new(Cursor::new(head)), &Meter::new(None));
        Self { name: self.name.clone(), path: self.path.clone(), opened }
    }
}

impl Files {
    pub(super) fn new(members: Members) -> Self {
        Self { put_back: Vec::new().into_iter(), rest: members }
    }

    pub fn meter(&self) -> &Meter {
        &self.rest.meter
    }
}

impl Iterator for Files {
    type Item = Member;

    fn next(&mut self) -> Option<Member> {
        self.put_back.next().or_else(|| self.rest.next())
    }
}
