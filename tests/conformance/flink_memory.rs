//! Flink's own classes judge the sizes in our memory fixes. For many configurations, each fix is applied, and
//! then applied again to the result. Flink must accept both, with the full pool larger and no other smaller.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::maven;
use crate::common::story::{job_failed, records};
use crate::common::{container, dump, explain, log};

const SIZES: [u32; 8] = [1024, 1280, 1600, 1728, 2500, 4096, 8192, 20_000];
/// Ways to configure a process. `SIZE` stands for each of the sizes.
const TASK_MANAGERS: [&str; 10] = [
    "process.size=SIZE",
    "process.size=SIZE managed.fraction=0.6",
    "process.size=SIZE managed.size=0m",
    "process.size=SIZE network.fraction=0.2 network.max=1g",
    "process.size=SIZE jvm-overhead.fraction=0.2 jvm-overhead.max=4g",
    "process.size=SIZE task.off-heap.size=100m jvm-metaspace.size=128m",
    "process.size=1280m task.heap.size=256m managed.size=128m",
    "flink.size=SIZE",
    "task.heap.size=SIZE managed.size=300m",
    "task.heap.size=SIZE managed.size=1g network.min=128m network.max=128m",
];
const JOB_MANAGERS: [&str; 3] = ["process.size=SIZE", "flink.size=SIZE", "heap.size=SIZE"];
/// A fault, the pool that it fills, and whether a JobManager can have it.
const FAULTS: [(&str, &str, bool); 7] = [
    ("java.lang.OutOfMemoryError: Java heap space", "heap.size", true),
    ("java.lang.OutOfMemoryError: Metaspace", "jvm-metaspace.size", true),
    ("java.lang.OutOfMemoryError: Direct buffer memory", "off-heap.size", false),
    (
        "java.io.IOException: Insufficient number of network buffers: required 65, but only 38 available.",
        "network.max",
        false,
    ),
    (
        "org.apache.flink.runtime.memory.MemoryAllocationException: Could not allocate 512 pages",
        "managed.size",
        false,
    ),
    ("java.lang.Exception: Container is running beyond physical memory limits.", "jvm-overhead.max", true),
    (
        "java.lang.Exception: Container is running beyond virtual memory limits. Current usage: 1 GB of 30 GB \
         physical memory used; USED GB of 63 GB virtual memory used.",
        "jvm-overhead.max",
        true,
    ),
];

#[derive(Clone, Debug)]
struct Trial {
    settings: BTreeMap<String, String>,
    fault: &'static str,
    pool: &'static str,
    /// Without launch scripts, only the JobManager's log gives the sizes.
    has_script: bool,
}

fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    let ways = TASK_MANAGERS.map(|way| ("taskmanager", way)).into_iter();
    for (process, way) in ways.chain(JOB_MANAGERS.map(|way| ("jobmanager", way))) {
        for size in SIZES {
            let pairs = way.split(' ').map(|pair| pair.split_once('=').unwrap());
            let settings: BTreeMap<_, _> = pairs
                .map(|(key, value)| {
                    (format!("{process}.memory.{key}"), value.replace("SIZE", &format!("{size}m")))
                })
                .collect();
            for (fault, pool, _) in FAULTS.into_iter().filter(|fault| fault.2 || process == "taskmanager") {
                let trial = |has_script| Trial { settings: settings.clone(), fault, pool, has_script };
                trials.extend([true, false].map(trial));
            }
        }
    }
    trials
}

/// Asks Flink for the memory sizes that it derives from each trial's settings.
fn derive(folder: &Path, trials: &[Trial]) -> Vec<String> {
    let line = |trial: &Trial| {
        trial.settings.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
            + "\n"
    };
    let [asked, answered] = ["asked", "answered"].map(|name| folder.join(name));
    fs::write(&asked, trials.iter().map(line).collect::<String>()).unwrap();
    maven::run(
        Command::new("java").arg(maven::class_path(folder)).arg("FlinkSizes").args([&asked, &answered]),
    )
    .unwrap();
    fs::read_to_string(answered).unwrap().lines().map(str::to_owned).collect()
}

/// The pools' sizes in MiB, by the ends of their keys.
fn pools(derived: &str) -> BTreeMap<&str, f64> {
    let sizes = derived.split([' ', '\t']).filter_map(|word| word.split_once(".memory.")?.1.split_once('='));
    let sizes = sizes.filter(|(key, _)| !key.ends_with(".min"));
    sizes
        .map(|(key, bytes)| {
            (
                key.trim_start_matches("task."),
                bytes.trim_end_matches('b').parse::<f64>().unwrap() / 1_048_576.0,
            )
        })
        .collect()
}

/// The trial with the first fix that yarndiag gives for logs of such a run.
fn mended(trial: &Trial, derived: &str) -> Trial {
    let (arguments, logged) = derived.split_once('\t').unwrap();
    let is_worker = !logged.is_empty();
    let total: f64 = pools(derived).values().sum();
    // The limit on virtual memory is 2.1 times the container's size, and this process is a tenth above it.
    let fault = trial.fault.replace("30 GB", &format!("{total:.0} MB")).replace("USED", "69");
    let mut lines: Vec<_> = trial
        .settings
        .iter()
        .map(|(key, value)| format!("INFO Loading configuration property: {key}, {value}"))
        .collect();
    if is_worker {
        lines
            .push(format!("INFO TaskExecutor {} will be started on worker1 with {logged}.", container(1, 2)));
        lines.push(crate::common::story::task_failed(&fault));
        lines.push(job_failed(&fault));
    } else {
        lines.extend(arguments.split(' ').map(|argument| format!("INFO     {argument}")));
        lines.push(format!("ERROR Fatal error occurred in the cluster entrypoint.\n{fault}"));
    }
    let lines: Vec<_> = lines.iter().map(|line| (1, line.as_str())).collect();
    let mut logs = vec![log(1, 1, "jobmanager.log", records(&lines))];
    let script = format!("exec /bin/bash -c \"java {arguments}\"\n");
    logs.extend(trial.has_script.then(|| log(1, 1 + u32::from(is_worker), "launch_container.sh", script)));
    let fix = explain(&[&dump(&logs)]).root_cause.unwrap().fixes.remove(0);
    assert!(!fix.settings.is_empty(), "{trial:?}: {fix:?}");
    Trial { settings: trial.settings.clone().into_iter().chain(fix.settings).collect(), ..trial.clone() }
}

fn sizes_hold_in(release: &str) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("flink-memory").join(release);
    fs::create_dir_all(&folder).unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/FlinkSizes.java");
    maven::compile("flink", release, &[source], &folder).unwrap();

    let all = trials();
    let started =
        all.iter().cloned().zip(derive(&folder, &all)).filter(|(_, derived)| !derived.starts_with("REFUSED"));
    let (mut trials, mut derived): (Vec<_>, Vec<_>) = started.unzip();
    assert!(trials.len() * 10 > all.len() * 9, "Flink refuses too many of the configurations to start from");
    for round in 1..=2 {
        trials = trials.iter().zip(&derived).map(|(trial, derived)| mended(trial, derived)).collect();
        let next = derive(&folder, &trials);
        for ((trial, before), after) in trials.iter().zip(&derived).zip(&next) {
            let told = format!("round {round}: {trial:?}\n{before}\n{after}");
            assert!(!after.starts_with("REFUSED"), "{told}");
            let (before, after) = (pools(before), pools(after));
            assert!(after[trial.pool] >= before[trial.pool] * 1.3 + 1.0, "{told}");
            // Sizes are written in whole MiB. The overhead is what is left of a container, and no pool.
            let mut kept = before.iter().filter(|(key, _)| **key != "jvm-overhead.max");
            assert!(kept.all(|(key, size)| after[key] >= size - 2.0), "{told}");
        }
        derived = next;
    }
    println!("Flink {release}: {} trials of two rounds", trials.len());
}

#[test]
#[ignore = "needs Java and Maven"]
fn flink_1_17() {
    sizes_hold_in("1.17.2");
}

#[test]
#[ignore = "needs Java and Maven"]
fn flink_2_2() {
    sizes_hold_in("2.2.0");
}
