//! Runs the Airflow recipe.

use std::fs;

use super::{blocks, cluster, submits};
use crate::cluster::gateway::{HEAP, ID};

#[test]
#[ignore = "needs Airflow with its Spark provider"]
fn the_task_fails_with_its_own_error_and_the_verdict_is_logged() {
    let mut gateway = cluster("FAILED", HEAP);
    gateway.copy_example("airflow_callback.py");
    fs::write(gateway.path("orders_dag.py"), blocks("Airflow", "python")[0]).unwrap();
    // Enough lines follow the id to push it out of the error, so that only `keep_output` has it.
    gateway.program("spark-submit", &submits().replace("exit", "seq 600; exit"));
    let connection = r#"{"conn_type": "spark", "host": "yarn", "extra": {"deploy-mode": "client"}}"#;
    gateway.variables = vec![
        ("AIRFLOW_HOME", gateway.path("home").display().to_string()),
        ("AIRFLOW__CORE__DAGS_FOLDER", gateway.folder.path().display().to_string()),
        ("AIRFLOW__CORE__LOAD_EXAMPLES", "false".into()),
        ("AIRFLOW_CONN_SPARK_DEFAULT", connection.into()),
    ];
    let (status, out) = gateway.shell("airflow db migrate > migration.log\nairflow dags test orders");
    let (airflows_output, verdict) = out.split_once("yarndiag's verdict").expect(&out);
    assert!(status == 1 && airflows_output.contains("Error code is: 7"), "{status}: {out}");
    assert!(verdict.contains(ID) && verdict.contains("Java heap space"), "{out}");
}

#[test]
#[ignore = "needs Python"]
fn the_callback_makes_do_with_the_error_and_never_raises() {
    let gateway = cluster("FAILED", HEAP);
    gateway.copy_example("airflow_callback.py");
    let logs = |setup: &str, error: &str, words: &str| {
        let script = format!(
            "import logging, os, airflow_callback as it; logging.basicConfig(level='INFO'); {setup}\n\
             it.explain_failure({{'exception': RuntimeError({error:?})}})"
        );
        fs::write(gateway.path("call.py"), script).unwrap();
        let (status, out) = gateway.shell("python3 call.py");
        assert!(status == 0 && out.contains(words), "{status}: {out}");
    };
    let missing = "Exception in thread \"main\" java.lang.ClassNotFoundException: com.acme.Orders";
    logs("", &format!("{ID} failed"), "Java heap space");
    logs("", missing, "[jvm.class-not-found]");
    logs("", &format!("application_1700000000000_0008 is gone\n{missing}"), "[jvm.class-not-found]");
    logs("os.environ['PATH'] = ''", missing, "yarndiag could not be run");
    gateway.program("yarndiag", "exec sleep 600");
    logs("it.TIMEOUT_SECONDS = 0", missing, "timed out");
}
