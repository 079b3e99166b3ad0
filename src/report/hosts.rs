//! Finds the hosts on which applications fail, or which findings blame, more often than on other hosts.
//!
//! A run is one application on one host. Runs are compared rather than applications, so that a large
//! application that fails doesn't count against every host that it touched.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::dataset::Dataset;
use super::interner::Symbol;
use super::record::{Record, distinct};
use super::significance::{self, is_significant};
use super::{Excess, Host};

/// Runs are compared within blocks of at most this many consecutive applications, so that a host is not
/// suspected just because it was in service during a bad month.
const MAX_BLOCK: usize = 500;
/// A suspect has at least this many times the bad runs that the other hosts' rate predicts. Significance
/// alone is not enough, because over years of data even a slight difference is significant.
const SUSPECT_FACTOR: f64 = 1.5;
/// With fewer runs than this on the other hosts, there is no rate to compare a host with.
const MIN_RUNS_ELSEWHERE: usize = 10;

/// A run can be bad in two ways, which are measured separately and index the arrays below. In the first,
/// its application failed.
const FAILED: usize = 0;
/// In the second, a finding of its application names its host.
const BLAMED: usize = 1;

#[derive(Clone, Copy, Default)]
struct RunCounts {
    all: usize,
    bad: [usize; 2],
}

#[derive(Default)]
struct HostStats {
    runs: RunCounts,
    /// The bad runs to expect at the rate of all hosts, which is what chance would give.
    expected_by_chance: [f64; 2],
    /// The bad runs to expect at the rate of the other hosts.
    expected_from_others: [f64; 2],
    /// How many applications blame the host. Unlike `runs`, this includes the applications whose logs
    /// don't say where they ran.
    blamed: usize,
    /// The patterns that blame the host, once for each application.
    patterns: Vec<Symbol>,
}

/// Lists each host that ran a failure or was blamed, the suspects first.
pub(super) fn rank(dataset: &Dataset) -> Vec<Host> {
    let nodes: HashSet<_> = dataset.records.iter().flat_map(|record| &record.hosts).copied().collect();
    let mut stats: HashMap<Symbol, HostStats> = HashMap::new();
    for record in dataset.readable() {
        blamed_hosts(record).into_iter().for_each(|host| stats.entry(host).or_default().blamed += 1);
        for (host, pattern) in distinct(record.blames.iter().map(|blame| (blame.host, blame.pattern))) {
            stats.entry(host).or_default().patterns.push(pattern);
        }
    }
    let with_hosts: Vec<_> = dataset.readable().filter(|record| !record.hosts.is_empty()).collect();
    let block_count = with_hosts.len().div_ceil(MAX_BLOCK).max(1);
    for block in with_hosts.chunks(with_hosts.len().div_ceil(block_count).max(1)) {
        let (by_host, total) = count_runs(block, &nodes);
        by_host.into_iter().for_each(|(host, runs)| stats.entry(host).or_default().add_block(runs, total));
    }

    let has_successes = dataset.has_successes();
    let all_runs: usize = stats.values().map(|stats| stats.runs.all).sum();
    let describe = |(host, stats): (Symbol, HostStats)| {
        let can_compare = stats.runs.all > 0 && all_runs - stats.runs.all >= MIN_RUNS_ELSEWHERE;
        let excess = |measure, count, can_compare: bool| Excess {
            count,
            expected: can_compare.then(|| significance::round_expected(stats.expected_from_others[measure])),
            beyond_chance: can_compare && stats.stands_out(measure, 2 * nodes.len()),
        };
        let failures = excess(FAILED, stats.runs.bad[FAILED], can_compare && has_successes);
        let blamed = excess(BLAMED, stats.blamed, can_compare);
        Host {
            host: dataset.names[host].into(),
            suspect: failures.beyond_chance || blamed.beyond_chance,
            applications: Some(stats.runs.all).filter(|&all| all > 0),
            failures,
            blamed,
            patterns: dataset.names.tally(stats.patterns),
        }
    };
    let mut hosts: Vec<_> = stats.into_iter().map(describe).collect();
    hosts.retain(|host| host.failures.count + host.blamed.count > 0);
    hosts.sort_by_cached_key(|host| {
        (Reverse((host.suspect, host.blamed.count, host.failures.count)), host.host.clone())
    });
    hosts
}

fn blamed_hosts(record: &Record) -> Box<[Symbol]> {
    distinct(record.blames.iter().map(|blame| blame.host))
}

/// Counts a block's runs for each host and in total. `nodes` are the hosts that ever ran a container.
fn count_runs(block: &[&Record], nodes: &HashSet<Symbol>) -> (HashMap<Symbol, RunCounts>, RunCounts) {
    let (mut by_host, mut total) = (HashMap::<Symbol, RunCounts>::new(), RunCounts::default());
    for record in block {
        let blamed = blamed_hosts(record);
        // A node that was lost uploads no logs, so only the blame shows that it took part.
        let blamed_nodes = blamed.iter().copied().filter(|host| nodes.contains(host));
        for host in distinct(record.hosts.iter().copied().chain(blamed_nodes)) {
            let run =
                RunCounts { all: 1, bad: [record.is_failure(), blamed.contains(&host)].map(usize::from) };
            total.add(run);
            by_host.entry(host).or_default().add(run);
        }
    }
    (by_host, total)
}

impl RunCounts {
    fn add(&mut self, other: Self) {
        self.all += other.all;
        self.bad = [FAILED, BLAMED].map(|measure| self.bad[measure] + other.bad[measure]);
    }
}

impl HostStats {
    /// Adds the host's `runs` in one block. `total` is the runs of all hosts in that block.
    fn add_block(&mut self, runs: RunCounts, total: RunCounts) {
        self.runs.add(runs);
        for measure in [FAILED, BLAMED] {
            let (bad, all_bad) = (runs.bad[measure] as f64, total.bad[measure] as f64);
            self.expected_by_chance[measure] += runs.all as f64 * all_bad / total.all as f64;
            self.expected_from_others[measure] += match total.all - runs.all {
                0 => bad,
                others => runs.all as f64 * (all_bad - bad) / others as f64,
            };
        }
    }

    fn stands_out(&self, measure: usize, tests: usize) -> bool {
        let (bad, all) = (self.runs.bad[measure], self.runs.all);
        bad as f64 >= SUSPECT_FACTOR * self.expected_from_others[measure]
            && is_significant(bad, all, self.expected_by_chance[measure] / all as f64, tests)
    }
}
