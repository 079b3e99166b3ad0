//! A job's *usual noise*: the errors that it often logs when it succeeds.
//!
//! An error is known by its fingerprint, or more exactly by its *signature*. That is the fingerprint, a hyphen, and
//! a hash of the level and the words that the error was logged with. Only a scan records signatures.

use std::collections::{HashMap, HashSet};

use super::run::Success;

/// Only this many of the latest good runs count, because what a job logs changes with its code.
const MAX_GOOD_RUNS: usize = 20;
/// An error is usual if at least one in this many good runs logged it.
const ONE_IN: usize = 5;

#[derive(Default)]
pub(crate) struct UsualNoise {
    /// How many good runs were compared.
    pub good_runs: usize,
    /// How many of them logged each usual fingerprint and each usual signature.
    counts: HashMap<String, usize>,
}

impl UsualNoise {
    /// Takes a job's good runs, the latest first.
    pub(super) fn new<'r>(successes: impl Iterator<Item = &'r Success>) -> Self {
        let mut noise = Self::default();
        for success in successes.take(MAX_GOOD_RUNS) {
            let errors = success.errors.split_whitespace();
            let fingerprints = errors.clone().filter_map(|error| Some(error.split_once('-')?.0));
            for error in errors.chain(fingerprints).collect::<HashSet<_>>() {
                *noise.counts.entry(error.into()).or_default() += 1;
            }
            noise.good_runs += 1;
        }
        noise.counts.retain(|_, count| *count * ONE_IN >= noise.good_runs);
        noise
    }

    /// Joins the two parts of a signature.
    pub fn signature(fingerprint: &str, wording_hash: &str) -> String {
        format!("{fingerprint}-{wording_hash}")
    }

    /// Returns how many good runs logged the error with this fingerprint or signature, if it is usual noise.
    pub fn good_runs_with(&self, error: &str) -> Option<usize> {
        self.counts.get(error).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }
}
