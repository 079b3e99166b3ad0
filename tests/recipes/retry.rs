//! Runs the recipe that retries a job only if a retry can help.

use std::fs;

use super::{SAFE_MODE, blocks, cluster, submits};
use crate::cluster::gateway::{Gateway, HEAP};

/// Checks the exit code, how often the job ran, and the end of the script's output.
#[track_caller]
fn check(gateway: &Gateway, job: &str, (status, runs, words): (i32, usize, &str)) {
    gateway.copy_example("retry.sh");
    gateway.program("sleep", "");
    gateway.program("spark-submit", &format!("echo \"$*\" >> runs\n{job}"));
    let (ended, out) = gateway.shell(blocks("Retry", "sh")[0]);
    let ran = fs::read_to_string(gateway.path("runs")).unwrap();
    assert_eq!(ran, "--master yarn --deploy-mode cluster orders.py\n".repeat(runs), "{out}");
    assert!(ended == status && out.trim_end().ends_with(words), "{ended}: {out}");
}

#[test]
#[ignore = "needs jq"]
fn a_fault_that_may_pass_is_retried_until_it_does_or_the_tries_are_used() {
    check(&cluster("FAILED", SAFE_MODE), &submits(), (7, 3, "all 3 tries are used"));
    let once = format!("[ -e failed ] && exit; touch failed; {}", submits());
    check(&cluster("FAILED", SAFE_MODE), &once, (0, 2, "try 2 of 3 in 60 s"));
}

#[test]
#[ignore = "needs jq"]
fn nothing_else_is_retried() {
    for (state, stderr, words) in [
        ("FAILED", HEAP, "nothing shows that a rerun would help"),
        ("FAILED", "starting\n", "the logs don't show the cause"),
        ("KILLED", "starting\n", "the outcome is killed"),
        ("RUNNING", "starting\n", "the outcome is running"),
    ] {
        check(&cluster(state, stderr), &submits(), (7, 1, words));
    }
}

#[test]
#[ignore = "needs jq"]
fn a_job_that_was_never_submitted_is_judged_by_the_clients_output() {
    check(&cluster("FAILED", SAFE_MODE), &format!("echo '{HEAP}'; exit 7"), (7, 1, "a rerun would help"));
}

#[test]
fn the_jobs_status_outlasts_a_failure_of_yarndiag() {
    let job = submits().replace("_0007", "_0008");
    check(&cluster("FAILED", SAFE_MODE), &job, (7, 1, "yarndiag gave no verdict"));
}
