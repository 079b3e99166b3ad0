//! Tests for the fallback to Hadoop's `yarn` command, which a shell script stands in for.

use std::os::unix::fs::symlink;
use std::path::Path;

use yarndiag::verdict::{Category, Outcome};

use super::gateway::{Gateway, HEAP, ID, attempts, manager, report};
use super::server::{Server, reply};
use crate::common::story::cause;
use crate::common::{dump, log};

const LOGS: &str = "yarn logs -applicationId application_1700000000000_0007";

/// Puts a `yarn` into `PATH` that notes its arguments in the file `calls`, and runs `script`. The program is a
/// link, because a file that was just written can't be run while another test's process holds it open.
fn with_yarn(mut gateway: Gateway, program: &str, script: &str) -> Gateway {
    std::fs::create_dir(gateway.path("bin")).unwrap();
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cluster/programs");
    symlink(programs.join(program), gateway.path("bin/yarn")).unwrap();
    std::fs::write(gateway.path("script"), script).unwrap();
    std::fs::write(gateway.path("calls"), "").unwrap();
    std::fs::write(gateway.path("dump"), dump(&[log(1, 1, "stderr", HEAP)])).unwrap();
    for state in ["RUNNING", "FAILED"] {
        let last = state.replace("RUNNING", "UNDEFINED");
        let status = format!(
            "Application Report : \n\tApplication-Id : {ID}\n\tApplication-Name : orders\n\tState : {state}\n\
             \tFinal-State : {last}\n\tDiagnostics : \n"
        );
        std::fs::write(gateway.path(state), status).unwrap();
    }
    gateway.variables.push(("PATH", format!("{}:/usr/bin:/bin", gateway.path("bin").display())));
    gateway
}

const WORKING: &str =
    "echo '25/12/31 03:12:07 INFO client.RMProxy: Connecting to ResourceManager' | tee /dev/stderr
    if [ $1 = logs ]; then cat dump; else cat FAILED; fi";

fn calls(gateway: &Gateway) -> Vec<String> {
    std::fs::read_to_string(gateway.path("calls")).unwrap().lines().map(Into::into).collect()
}

fn failed() -> Server {
    manager(vec![(ID, report("FAILED", "SUCCEEDED", "")), ("appattempts", attempts("127.0.0.1:1"))])
}

/// A gateway whose log folder is on a store that yarndiag has no client for.
fn on_another_store(manager: &Server) -> Gateway {
    let gateway = Gateway::new(&[manager]);
    let folder = ("yarn.log-aggregation.TFile.remote-app-log-dir".into(), "oss://bucket/logs".into());
    gateway.configure("core-site.xml", [folder]);
    gateway
}

#[test]
fn logs_on_another_store_come_from_the_command_which_gets_only_the_id() {
    let gateway = with_yarn(on_another_store(&failed()), "hadoop-yarn", WORKING);
    let verdict = gateway.verdict();
    cause(&verdict, Category::Memory, "Java heap space");
    assert_eq!((verdict.partial, verdict.warnings.len()), (false, 1));
    let warning = &verdict.warnings[0];
    assert!(
        warning.contains("oss://bucket/logs") && warning.ends_with(&format!("`{LOGS}` was run instead")),
        "{warning}"
    );
    assert_eq!(
        gateway.run(&["cat", "container_1700000000000_0007_01_000002"]).unwrap().lines().last(),
        HEAP.lines().next()
    );
    assert_eq!(calls(&gateway), [&LOGS[5..]; 2]);
}

#[test]
fn a_closed_web_interface_or_a_missing_configuration_leaves_everything_to_the_command() {
    let knox = Server::new(|_, _| reply(403, "", "<html>Sign in</html>"));
    let unconfigured = Gateway::new(&[]);
    std::fs::remove_file(unconfigured.path("yarn-site.xml")).unwrap();
    for gateway in [Gateway::new(&[&knox]), unconfigured] {
        let gateway = with_yarn(gateway, "hadoop-yarn", WORKING);
        let verdict = gateway.verdict();
        cause(&verdict, Category::Memory, "Java heap space");
        assert_eq!((verdict.application.name.as_deref(), verdict.partial), (Some("orders"), false));
        assert!(verdict.warnings[0].contains(&format!("`yarn application -status {ID}` was run instead")));
        assert_eq!(calls(&gateway), [format!("application -status {ID}"), LOGS[5..].into()]);
    }
}

#[test]
fn the_command_is_not_run_for_what_was_read_or_cannot_exist() {
    let read = Gateway::new(&[&failed()]).with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]);
    let never_started = manager(vec![(ID, report("KILLED", "NOT_START", "")), ("appattempts", attempts(""))]);
    for gateway in [read, Gateway::new(&[&never_started])] {
        let gateway = with_yarn(gateway, "hadoop-yarn", WORKING);
        assert_eq!((gateway.verdict().warnings, calls(&gateway)), (vec![], vec![]));
    }
}

#[test]
fn a_failure_of_the_command_is_told_in_its_own_words() {
    let thrown = "echo 'WARNING: an old option' >&2; printf 'java.io.IOException: no key\\n\\tat a.B.c(B.java:1)\\n' >&2; exit 255";
    for (script, said) in [
        (thrown, "was run too, and it says: java.io.IOException: no key"),
        (
            "echo 'Log aggregation has not completed or is not enabled.'",
            "it says: Log aggregation has not completed or is not enabled.",
        ),
        ("true", "it printed nothing"),
        (
            &format!("cat dump; {thrown}"),
            "could not be read to its end: it says: java.io.IOException: no key",
        ),
    ] {
        let verdict = with_yarn(on_another_store(&failed()), "hadoop-yarn", script).verdict();
        assert!(
            verdict.partial && verdict.warnings.last().unwrap().ends_with(said),
            "{:?}",
            verdict.warnings
        );
    }
}

#[test]
fn without_hadoops_command_it_is_printed() {
    let package_manager = with_yarn(on_another_store(&failed()), "other-yarn", WORKING);
    let mut in_current_folder = with_yarn(on_another_store(&failed()), "hadoop-yarn", WORKING);
    in_current_folder.variables = vec![("PATH", "bin".into())];
    let in_project = with_yarn(on_another_store(&failed()), "wrapper", WORKING);
    assert!(!in_project.verdict().partial, "outside a project, it is run");
    std::fs::write(in_project.path("package.json"), "{}").unwrap();
    std::fs::write(in_project.path("calls"), "").unwrap();
    for gateway in [package_manager, in_current_folder, in_project] {
        let verdict = gateway.verdict();
        assert!(
            verdict.partial && verdict.warnings[0].contains(&format!("run `{LOGS}`")),
            "{:?}",
            verdict.warnings
        );
        assert!(calls(&gateway).is_empty());
        let steps: Vec<_> = verdict.next_steps.into_iter().filter_map(|step| step.command).collect();
        assert_eq!(steps, [format!("{LOGS} | yarndiag")]);
    }
    assert!(Gateway::new(&[&manager(vec![])]).refusal().contains(LOGS));
}

#[test]
fn keys_in_the_log_folders_address_are_not_shown() {
    let gateway = Gateway::new(&[&failed()]);
    let folder =
        ("yarn.log-aggregation.TFile.remote-app-log-dir".into(), "oss://id:pre/cious@bucket/logs".into());
    gateway.configure("core-site.xml", [folder]);
    let verdict = gateway.run(&["--json", ID]).unwrap();
    assert!(
        verdict.contains("oss://******") && !verdict.contains("id:pre") && !verdict.contains("cious"),
        "{verdict}"
    );
}

#[test]
fn the_state_is_followed_through_the_command_if_the_web_interface_is_closed() {
    let knox = Server::new(|_, _| reply(403, "", ""));
    let script = "if [ $1 = logs ]; then cat dump; elif [ -e seen ]; then cat FAILED; else touch seen; cat RUNNING; fi";
    let gateway = with_yarn(Gateway::new(&[&knox]), "hadoop-yarn", script);
    let verdict: yarndiag::Verdict =
        serde_json::from_str(&gateway.run(&[ID, "--follow", "--json"]).unwrap()).unwrap();
    cause(&verdict, Category::Memory, "Java heap space");
    assert_eq!(verdict.outcome, Outcome::Failed);
}
