//! Hosts with more than their share of failures, or of the blame.
//!
//! A run is one application on one host. Comparing runs, not applications, keeps a large job that
//! fails from counting against every host that it touched.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::ledger::{History, Record, distinct};
use super::names::Name;
use super::{Excess, Host, chance};

/// Runs are compared within so many consecutive applications, so that a host doesn't answer for
/// having been in service in a bad month.
const BLOCK: usize = 500;
/// Over years of data even a slight difference is beyond chance. A suspect has this many times its share.
const EXCESS: f64 = 1.5;
/// Fewer runs on the other hosts give no rate to compare with.
const FEWEST_ELSEWHERE: usize = 10;
/// The two measures, as indexes.
const FAILED: usize = 0;
const BLAMED: usize = 1;

#[derive(Clone, Copy, Default)]
struct Runs {
    all: usize,
    bad: [usize; 2],
}

#[derive(Default)]
struct Tally {
    runs: Runs,
    /// The bad runs to expect at the rate of all hosts, which is what chance would give.
    by_chance: [f64; 2],
    /// The same at the rate of the other hosts.
    as_others: [f64; 2],
    /// Also by the applications that don't say where they ran.
    blamed: usize,
    patterns: Vec<Name>,
}

pub(super) fn of(history: &History) -> Vec<Host> {
    let nodes: HashSet<_> = history.records.iter().flat_map(|record| &record.hosts).copied().collect();
    let blamed_by = |record: &Record| distinct(record.blames.iter().map(|blame| blame.host));

    let mut tallies: HashMap<Name, Tally> = HashMap::new();
    for record in history.readable() {
        blamed_by(record).into_iter().for_each(|host| tallies.entry(host).or_default().blamed += 1);
        for (host, pattern) in distinct(record.blames.iter().map(|blame| (blame.host, blame.pattern))) {
            tallies.entry(host).or_default().patterns.push(pattern);
        }
    }
    let placed: Vec<_> = history.readable().filter(|record| !record.hosts.is_empty()).collect();
    for block in placed.chunks(placed.len().div_ceil(placed.len().div_ceil(BLOCK).max(1)).max(1)) {
        let (mut total, mut by_host) = (Runs::default(), HashMap::<Name, Runs>::new());
        for record in block {
            let blamed = blamed_by(record);
            // A node that was lost uploads no logs, so only the blame shows that it took part.
            let lost = blamed.iter().copied().filter(|host| nodes.contains(host));
            for host in distinct(record.hosts.iter().copied().chain(lost)) {
                let run =
                    Runs { all: 1, bad: [record.is_failure(), blamed.contains(&host)].map(usize::from) };
                total.add(run);
                by_host.entry(host).or_default().add(run);
            }
        }
        by_host.into_iter().for_each(|(host, own)| tallies.entry(host).or_default().add(own, total));
    }

    let has_successes = history.has_successes();
    let all_runs: usize = tallies.values().map(|tally| tally.runs.all).sum();
    let describe = |(host, tally): (Name, Tally)| {
        let can_compare = tally.runs.all > 0 && all_runs - tally.runs.all >= FEWEST_ELSEWHERE;
        let excess = |measure, count, can_compare: bool| Excess {
            count,
            expected: can_compare.then(|| chance::rounded(tally.as_others[measure])),
            beyond_chance: can_compare && tally.stands_out(measure, 2 * nodes.len()),
        };
        let failures = excess(FAILED, tally.runs.bad[FAILED], can_compare && has_successes);
        let blamed = excess(BLAMED, tally.blamed, can_compare);
        Host {
            host: history.names[host].into(),
            suspect: failures.beyond_chance || blamed.beyond_chance,
            applications: Some(tally.runs.all).filter(|&all| all > 0),
            failures,
            blamed,
            patterns: history.names.counts(tally.patterns),
        }
    };
    let mut hosts: Vec<_> = tallies.into_iter().map(describe).collect();
    hosts.retain(|host| host.failures.count + host.blamed.count > 0);
    hosts.sort_by_cached_key(|host| {
        (Reverse((host.suspect, host.blamed.count, host.failures.count)), host.host.clone())
    });
    hosts
}

impl Runs {
    fn add(&mut self, other: Self) {
        self.all += other.all;
        self.bad = [FAILED, BLAMED].map(|measure| self.bad[measure] + other.bad[measure]);
    }
}

impl Tally {
    /// Adds a block, with the host's `own` runs among the `total`.
    fn add(&mut self, own: Runs, total: Runs) {
        self.runs.add(own);
        for measure in [FAILED, BLAMED] {
            let (bad, all_bad) = (own.bad[measure] as f64, total.bad[measure] as f64);
            self.by_chance[measure] += own.all as f64 * all_bad / total.all as f64;
            self.as_others[measure] += match total.all - own.all {
                0 => bad,
                others => own.all as f64 * (all_bad - bad) / others as f64,
            };
        }
    }

    fn stands_out(&self, measure: usize, tests: usize) -> bool {
        let (bad, all) = (self.runs.bad[measure], self.runs.all);
        bad as f64 >= EXCESS * self.as_others[measure]
            && chance::is_beyond(bad, all, self.by_chance[measure] / all as f64, tests)
    }
}
