//! Tests `--baseline`, which shows what differs from a good run.

use yarndiag::render::Verbosity;
use yarndiag::verdict::{Change, Verdict};
use yarndiag::{Extras, render};

use crate::common;
use crate::common::story::*;
use crate::common::{LIBRARY, dump, input, log};

const NOISE: &str = "WARN retrying\njava.net.ConnectException: Connection refused";

fn run(version: &str, jars: &[(&str, u64)], exports: &str, lines: &[&str]) -> Vec<u8> {
    let started = format!("INFO Starting YarnJobClusterEntrypoint (Version: {version}, Scala: 2.12)");
    let master: Vec<_> = [&started.as_str()].into_iter().chain(lines).map(|line| (0, *line)).collect();
    dump(&[
        log(1, 1, "directory.info", listing(jars)),
        log(1, 1, "jobmanager.log", records(&master)),
        log(1, 2, "launch_container.sh", exports),
    ])
}

fn compare(good: Vec<u8>, bad: Vec<u8>) -> Verdict {
    let mut extras = Extras::default();
    extras.baseline = Some(yarndiag::baseline(vec![input(good)], &LIBRARY).unwrap());
    yarndiag::explain_with(vec![input(bad)], &LIBRARY, &extras).unwrap().remove(0)
}

fn lines(changes: &Option<Vec<Change>>) -> Vec<String> {
    let side = |value: &Option<String>| value.clone().unwrap_or("-".into());
    changes
        .as_ref()
        .unwrap()
        .iter()
        .map(|change| format!("{}: {} > {}", change.name, side(&change.before), side(&change.after)))
        .collect()
}

#[test]
fn it_gives_new_events_and_changed_jars_versions_and_settings() {
    let slots =
        |slots| format!("INFO Loading configuration property: taskmanager.numberOfTaskSlots, {slots}");
    let launch = |host, heap| {
        format!("export NM_HOST=\"{host}\"\nexec /bin/bash -c \"java -Xmx{heap} -Dweb.port={heap} Main\"\n")
    };
    let good = run(
        "1.17.2",
        &[("rates.jar", 2048), ("lib/a-1.0.jar", 5), ("lib/same.jar", 5)],
        &launch("a", "2g"),
        &[&slots(4), NOISE, &job("RUNNING", "FINISHED")],
    );
    let bad = run(
        "1.20.1",
        &[("rates.jar", 4096), ("lib/a-2.0.jar", 5), ("lib/same.jar", 5), ("lib/b.jar", 5)],
        &launch("b", "1g"),
        &[&slots(8), NOISE, &job_failed(BUG)],
    );
    let verdict = compare(good, bad.clone());
    let found = verdict.baseline.as_ref().unwrap();
    assert_eq!(lines(&found.versions), ["flink: 1.17.2 > 1.20.1"]);
    let jars = [
        "a: lib/a-1.0.jar (5 B) > lib/a-2.0.jar (5 B)",
        "b: - > lib/b.jar (5 B)",
        "rates: rates.jar (2.0 KiB) > rates.jar (4.0 KiB)",
    ];
    assert_eq!(lines(&found.jars), jars);
    assert_eq!(
        lines(&found.settings),
        ["taskmanager.numberOfTaskSlots: 4 > 8", "-Xmx (TaskManager): 2g > 1g"]
    );
    assert_eq!(
        Vec::from_iter(found.new_events.iter().map(|event| &event.title)),
        ["RateException: no rate for XTS"]
    );
    assert_eq!(common::changed(&verdict, |verdict| verdict.baseline = None), common::explain(&[&bad]));
}

#[test]
fn what_one_input_lacks_is_unknown_and_not_a_change() {
    let full = run("1.17.2", &[("rates.jar", 9)], "export TZ=\"UTC\"\n", &[]);
    let verdict = compare(BUG.into(), full);
    let found = verdict.baseline.as_ref().unwrap();
    assert_eq!((&found.jars, &found.settings, &found.versions), (&None, &None, &None));
    assert!(common::text(&verdict, Verbosity::Brief).contains("versions, jars, settings (one of the inputs"));
}

#[test]
fn a_changed_secret_is_told_and_not_shown() {
    let with = |secret: &str| {
        let launch =
            format!("export SHOP=\"{secret}\"\nexec /bin/bash -c \"java -Ddb.password='{secret}' Main\"\n");
        run(
            "1.17.2",
            &[],
            &launch,
            &[&format!("INFO Loading configuration property: s3.secret-key, {secret}")],
        )
    };
    let verdict = compare(with("hunter1"), with("hunter2"));
    assert_eq!(lines(&verdict.baseline.as_ref().unwrap().settings).len(), 3);
    assert!(
        !render::json(&verdict).contains("hunter")
            && !common::text(&verdict, Verbosity::Findings).contains("hunter")
    );
}

#[test]
fn a_baseline_of_two_applications_is_refused() {
    let one = String::from_utf8(run("1.17.2", &[], "", &[])).unwrap();
    let error =
        yarndiag::baseline(vec![input(one.replace("_0007_", "_0008_") + &one)], &LIBRARY).err().unwrap();
    assert!(error.to_string().contains("holds 2 applications"));
}
