//! Runs the Airflow recipe.

use std::fs;

use super::{SAFE_MODE, blocks, cluster, submits};
use crate::cluster::gateway::{Gateway, HEAP, ID, manager, report};

const MISSING: &str = "Exception in thread \"main\" java.lang.ClassNotFoundException: com.acme.Orders";
const CLIENT_MODE: &str = r#"{"deploy-mode": "client"}"#;

/// Runs a DAG whose `spark-submit` is the script `job`. Returns how often that ran, and the log from the first
/// verdict on. The task must fail with an error that has these words.
fn run_dag(mut gateway: Gateway, dag: &str, connection: &str, job: &str, error: &str) -> (usize, String) {
    gateway.copy_example("airflow_callback.py");
    fs::write(gateway.path("orders_dag.py"), dag).unwrap();
    gateway.program("spark-submit", &format!("echo >> runs\n{job}"));
    gateway.variables = vec![
        ("AIRFLOW_HOME", gateway.path("home").display().to_string()),
        ("AIRFLOW__CORE__DAGS_FOLDER", gateway.folder.path().display().to_string()),
        ("AIRFLOW__CORE__LOAD_EXAMPLES", "false".into()),
        ("AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY", "0".into()),
        (
            "AIRFLOW_CONN_SPARK_DEFAULT",
            format!(r#"{{"conn_type": "spark", "host": "yarn", "extra": {connection}}}"#),
        ),
    ];
    let (status, out) = gateway.shell("airflow db migrate > migration.log\nairflow dags test orders");
    let (airflows_output, verdict) = out.split_once("yarndiag's verdict").expect(&out);
    assert!(status == 1 && airflows_output.contains(error), "{status}: {out}");
    (fs::read_to_string(gateway.path("runs")).unwrap().lines().count(), verdict.into())
}

fn dag() -> &'static str {
    blocks("Airflow", "python")[0]
}

#[test]
#[ignore = "needs Airflow with its Spark provider"]
fn a_task_that_a_rerun_cannot_help_fails_at_once_with_its_verdict() {
    // Enough lines follow the id to push it out of the error, so that only `keep_output` has it.
    let job = submits().replace("exit", "seq 600; exit");
    let (runs, log) = run_dag(cluster("FAILED", MISSING), dag(), CLIENT_MODE, &job, "Error code is: 7");
    assert!(runs == 1 && log.contains(ID) && log.contains("[jvm.class-not-found]"), "{runs}: {log}");
    assert!(log.contains("yarndiag says that a rerun is unlikely to help"), "{log}");
}

#[test]
#[ignore = "needs Airflow with its Spark provider"]
fn a_fault_that_may_pass_gets_all_its_tries_and_a_verdict_for_each() {
    let (runs, log) =
        run_dag(cluster("FAILED", SAFE_MODE), dag(), CLIENT_MODE, &submits(), "Error code is: 7");
    assert_eq!((runs, log.matches("A plain rerun may help").count()), (3, 3), "{log}");
}

#[test]
#[ignore = "needs Airflow with its Spark provider"]
fn an_application_that_airflow_follows_through_yarns_api_gets_its_verdict() {
    let yarn = manager(vec![(ID, report("FAILED", "SUCCEEDED", MISSING))]);
    let connection =
        format!(r#"{{"deploy-mode": "cluster", "yarn_resourcemanager_webapp_address": "{}"}}"#, yarn.address);
    let dag = dag().replace("durable=False", "yarn_track_via_rm_api=True");
    let job = submits().replace("exit 7", "exit 0");
    let (runs, log) = run_dag(Gateway::new(&[&yarn]), &dag, &connection, &job, "Diagnostics: ");
    assert!(runs == 1 && log.contains("[jvm.class-not-found]"), "{runs}: {log}");
}

/// Checks what the policy logs and decides for a task that has only its error, after the Python in `setup`.
#[track_caller]
fn check_policy(gateway: &Gateway, setup: &str, error: &str, words: &str, action: &str) {
    gateway.copy_example("airflow_callback.py");
    let script = format!(
        "import logging, os, airflow_callback as it\n\
         logging.basicConfig(level='INFO', force=True); policy = it.VerdictPolicy(); {setup}\n\
         print('action:', policy.evaluate(RuntimeError({error:?}), 1, 2).action.value)"
    );
    fs::write(gateway.path("call.py"), script).unwrap();
    let (status, out) =
        gateway.shell(r#"AIRFLOW_HOME=$PWD/home "$(dirname "$(command -v airflow)")/python" call.py"#);
    assert!(
        status == 0 && out.contains(words) && out.contains(&format!("action: {action}")),
        "{status}: {out}"
    );
}

#[test]
#[ignore = "needs Airflow"]
fn the_policy_makes_do_with_the_error() {
    let (gateway, failed) = (cluster("FAILED", MISSING), format!("{ID} failed"));
    check_policy(&gateway, "", &failed, "[jvm.class-not-found]", "fail");
    check_policy(
        &gateway,
        "policy = it.VerdictPolicy(stop_retries=False)",
        &failed,
        "[jvm.class-not-found]",
        "default",
    );
    let gone = format!("application_1700000000000_0008 is gone\n{MISSING}");
    check_policy(&gateway, "", &gone, "[jvm.class-not-found]", "fail");
}

#[test]
#[ignore = "needs Airflow"]
fn the_policy_leaves_the_retries_to_airflow_unless_it_knows_better() {
    check_policy(&cluster("KILLED", ""), "", &format!("{ID} ended"), "KILLED", "default");
    let gateway = cluster("FAILED", HEAP);
    check_policy(&gateway, "", "the disk of my script is odd", "yarndiag", "default");
    check_policy(&gateway, "os.environ['PATH'] = ''", MISSING, "yarndiag gave no verdict", "default");
    gateway.program("yarndiag", "exec sleep 600");
    check_policy(&gateway, "it.TIMEOUT_SECONDS = 0", MISSING, "timed out", "default");
}
