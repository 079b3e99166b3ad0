//! A bad host is named as a suspect, and no host is named by chance.

use std::io::Cursor;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;
use yarndiag::Input;
use yarndiag::report::{Options, add_up};

use super::fixtures::{JsonLine, failed, jsonl, picked, printed, report, succeeded};

const HOSTS: usize = 40;

/// Applications of very different sizes, on hosts of which the first are used most.
/// `risk` gives an application's chance of failure, in percent, from its hosts.
fn cluster(seed: u8, risk: fn(&[usize]) -> usize) -> Vec<JsonLine> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut below = move |bound: usize| random.next_u32() as usize % bound;
    let (good, bad) = (succeeded(0, 0), failed(0, 0, "heap"));
    let application = |number: usize| {
        let hosts: Vec<_> =
            (0..[1, 1, 2, 4, 20][below(5)]).map(|_| below(HOSTS).min(below(2 * HOSTS))).collect();
        let line = if below(100) < risk(&hosts) { &bad } else { &good };
        line.clone().with("/application/id", super::fixtures::id(number)).on(hosts)
    };
    (0..1000).map(application).collect()
}

fn suspects(scan: &[JsonLine]) -> Vec<String> {
    let input = Input::from_reader("lines", Cursor::new(jsonl(scan)));
    let hosts = add_up(vec![input], &Options::default()).unwrap().into_inner().hosts;
    hosts.into_iter().filter(|host| host.suspect).map(|host| host.host).collect()
}

#[test]
fn chance_load_and_large_jobs_accuse_no_host() {
    for seed in 0..10 {
        assert_eq!(suspects(&cluster(seed, |hosts| 3 + 2 * hosts.len())), [""; 0], "seed {seed}");
    }
}

#[test]
fn a_bad_host_is_named_and_those_that_share_its_jobs_are_not() {
    for seed in 0..3 {
        let scan = cluster(seed, |hosts| if hosts.contains(&17) { 70 } else { 5 });
        assert_eq!(suspects(&scan), ["worker17.example.com"], "seed {seed}");
    }
}

#[test]
fn a_host_that_takes_most_launches_and_fails_them_is_named() {
    let on_bad_host = (0..90).map(|number| failed(number, 0, "launch").on([3]));
    let elsewhere = (90..110).map(|number| succeeded(number, 0).on([1, 2]));
    assert_eq!(suspects(&on_bad_host.chain(elsewhere).collect::<Vec<_>>()), ["worker3.example.com"]);
}

#[test]
fn hosts_that_served_in_a_bad_time_are_not_named() {
    let good_day = (0..1000).map(|number| succeeded(number, 0).on([number % 10]));
    let bad_day = (1000..1500).map(|number| failed(number, 1, "heap").on([10 + number % 5]));
    assert_eq!(suspects(&good_day.chain(bad_day).collect::<Vec<_>>()), [""; 0]);
}

#[test]
fn blame_counts_under_any_spelling_and_in_jobs_that_succeeded() {
    let names = ["WORKER2", "worker2.example.com.", "worker2.example.com"];
    let scan = (0..30).map(|number| match number {
        0..12 => succeeded(number, 0).on(0..6).blaming(names[number % 3]),
        12 => succeeded(number, 0).on(0..6).blaming("worker4"),
        13..24 => succeeded(number, 0).on(0..6).blaming("192.0.2.7"),
        _ => succeeded(number, 0).on(0..6),
    });
    assert_eq!(
        picked(
            &report(&scan.collect::<Vec<_>>())["hosts"],
            &["/host", "/suspect", "/applications", "/blamed/count"]
        ),
        json!([
            ["worker2.example.com", true, 30, 12],
            ["192.0.2.7", false, null, 11],
            ["worker4.example.com", false, 30, 1]
        ])
    );
}

#[test]
fn with_only_failures_a_busy_host_is_not_named_but_a_blamed_one_is() {
    let busy = (0..60).map(|number| failed(number, 0, "heap").on([0, 1 + number % 9]));
    let full = (60..75)
        .map(|number| failed(number, 0, "disk").on([5]).with("/root_cause/hosts", ["worker5.example.com"]));
    let scan: Vec<_> = busy.chain(full).collect();
    assert_eq!(suspects(&scan), ["worker5.example.com"]);
    assert_eq!(
        report(&scan)["hosts"][1]["failures"],
        json!({"count": 60, "expected": null, "beyond_chance": false})
    );
    assert!(printed(&["--table", "hosts"], &scan).contains("--failed"));
}
