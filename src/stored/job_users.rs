//! Decides whose run an application is. A *job* is the applications of one user that have the same
//! [name](super::job_name), and not every log names its user.

use std::collections::HashMap;
use std::hash::Hash;

/// For each job's name, the user who ran it, if all its runs that name a user name the same one.
pub(crate) struct JobUsers<N, U>(HashMap<N, Option<U>>);

impl<N: Eq + Hash, U: Copy + PartialEq> JobUsers<N, U> {
    /// Takes the job's name and the user of each run.
    pub fn new(runs: impl Iterator<Item = (N, Option<U>)>) -> Self {
        let mut only_users = HashMap::new();
        for (name, user) in runs.filter(|(_, user)| user.is_some()) {
            let only_user = only_users.entry(name).or_insert(user);
            *only_user = only_user.filter(|_| *only_user == user);
        }
        Self(only_users)
    }

    /// Returns the user that a run names. If it names none, and the other runs with its job's name have one user,
    /// it is theirs.
    pub fn user_of(&self, name: &N, named: Option<U>) -> Option<U> {
        named.or_else(|| *self.0.get(name)?)
    }
}
