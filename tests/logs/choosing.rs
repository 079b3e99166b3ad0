//! The options that choose logs and lines, and the forms of input, in the commands that share them.

use super::{Incident, json_lines};
use crate::cluster::gateway::{Gateway, HEAP, ID, manager, report};
use crate::common::command::{run, run_in};
use crate::common::{Log, container, dump, files, gzip, log, tfile};

fn logs() -> Vec<Log> {
    let text = |name: &str| {
        (1..=30)
            .map(|line| format!("25/12/31 03:00:{line:02} ERROR Job: {name} {line}\n"))
            .collect::<String>()
    };
    vec![
        log(1, 1, "stderr", text("master")),
        log(1, 3, "stderr", text("three")).on("worker3.example.com"),
        log(1, 13, "stderr", text("thirteen").trim_end()),
        log(1, 113, "stderr", text("last")),
        log(2, 1, "stderr", text("again")),
    ]
}

#[test]
fn any_end_of_an_id_that_fits_one_container_chooses_it() {
    let whole = container(1, 3);
    for end in [
        "…_01_000003",
        "..._01_000003",
        "01_000003",
        "000003",
        "03",
        "3",
        &whole["container_".len()..],
        &whole,
    ] {
        let first = "25/12/31 03:00:01 ERROR Job: three 1\n";
        assert_eq!(run(&["cat", "--container", end, "--lines", "1"], dump(&logs())).printed(), first);
        assert_eq!(
            run(&["grep", "-c", "Job", "--container", end], dump(&logs())).printed(),
            format!("{whole}/stderr:30\n")
        );
    }
    for command in [&["cat"][..], &["grep", "Job"], &["merge"], &["errors"]] {
        let choose = |option: &str, value: &str| run(&[command, &[option, value]].concat(), dump(&logs()));
        choose("--container", "000001").assert_refused(&format!(
            "could be {} and {}",
            container(1, 1),
            container(2, 1)
        ));
        choose("--container", "7").assert_refused("the input has container_");
        choose("--container", "three").assert_refused("or its end");
        choose("--log-type", "stder").assert_refused("did you mean stderr?");
        choose("--lines", "40-").assert_refused("there is no line 40");
        let on_host = choose("--host", "WORKER3").printed();
        assert!(on_host.contains("three") && !on_host.contains("master") && !on_host.contains("thirteen"));
    }
    run(&["grep", "x", "--host", "worker"], dump(&logs()))
        .assert_refused("names worker1.example.com and worker3");
}

#[test]
fn a_negative_number_of_lines_gives_what_tail_gives() {
    let incident = Incident::new(&dump(&logs()));
    for (number, count) in [("3", "20"), ("13", "1"), ("13", "2"), ("113", "500")] {
        let tail = incident.shell(&format!("tail -n {count} *_01_*0{number}/stderr"));
        assert_eq!(incident.ask(&["cat", "--container", number, "--lines", &format!("-{count}")]), tail);
    }
    assert_eq!(incident.ask(&["cat", "--lines", "-1"]).matches(" 30").count(), 5);
    assert_eq!(
        incident.ask(&["grep", "-c", "master 2", "--lines", "-3"]),
        format!("{}/stderr:2\n", container(1, 1))
    );
}

#[test]
fn every_form_of_input_gives_the_same_answer_and_a_second_copy_adds_nothing() {
    let logs: Vec<_> = logs().into_iter().map(|log| log.on("worker1.example.com")).collect();
    let (whole, aggregated) = (dump(&logs), tfile(&logs, true, 100));
    let shorter: Vec<_> =
        logs.iter().map(|log| Log { bytes: log.bytes[..120].into(), ..log.clone() }).collect();
    let shorter = shorter.into_iter().map(|mut log| {
        log.bytes.truncate(log.bytes.iter().rposition(|&byte| byte == b'\n').unwrap() + 1);
        log
    });
    let folder = files::folder_of([
        ("dump.txt", &whole[..]),
        ("dump.txt.gz", &gzip(&whole)),
        ("earlier.txt", &dump(&shorter.collect::<Vec<_>>())),
        ("bundle.zip", &files::zip(&[("dump.txt", &whole), ("worker1.example.com_8041", &aggregated)])),
    ]);
    let gateway =
        Gateway::new(&[&manager(vec![(ID, report("FAILED", "SUCCEEDED", ""))])]).with_logs("etl/logs", &logs);
    for command in ["grep --json 2$", "merge --json", "errors --json"] {
        let expected = run_in(&folder, &format!("{command} dump.txt")).printed();
        for inputs in ["dump.txt.gz", "bundle.zip", "dump.txt earlier.txt"] {
            assert_eq!(
                run_in(&folder, &format!("{command} {inputs}")).printed(),
                expected,
                "{command} {inputs}"
            );
        }
        let grown = run_in(&folder, &format!("{command} earlier.txt dump.txt")).printed();
        assert_eq!(grown.replace(",\"part\":2", "").lines().count(), expected.lines().count());
        assert_eq!(gateway.run(&command.split(' ').chain([ID]).collect::<Vec<_>>()).unwrap(), expected);
    }
}

#[test]
fn what_yarns_report_quotes_is_not_merged_with_the_logs() {
    let text = format!("25/12/31 03:00:01 ERROR Job: ends\n{HEAP}");
    let manager =
        manager(vec![(ID, report("FAILED", "SUCCEEDED", &format!("Last 4096 bytes of stderr :\n{text}")))]);
    let gateway = Gateway::new(&[&manager]).with_logs("etl/logs", &[log(1, 1, "stderr", text)]);
    assert_eq!(json_lines(&gateway.run(&["merge", ID, "--json", "--before-cause", "30s"]).unwrap()).len(), 1);
}

#[test]
fn text_outside_the_logs_of_a_dump_is_named_and_can_be_chosen() {
    let input = [b"INFO Connecting to the ResourceManager\n".to_vec(), dump(&logs())].concat();
    let left_out = run(&["grep", "Connecting"], input.clone());
    assert!(left_out.status == 1 && left_out.err.contains("left out 1 line outside any log; use --part 1"));
    assert_eq!(
        json_lines(&run(&["grep", "--json", "Connecting", "--part", "1"], input).printed())[0]["input"],
        "stdin"
    );
}

#[test]
fn in_a_log_about_many_applications_only_the_chosen_one_counts() {
    let line = |number: u32| {
        format!(
            "2025-12-31 03:00:0{number},000 ERROR org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl: \
             Lost application_1700000000000_000{number}\n"
        )
    };
    for command in [&["grep", "Lost"][..], &["merge"], &["errors"]] {
        let out = run(&[command, &["--app", ID]].concat(), [6, 7, 8].map(line).concat()).printed();
        assert!(out.contains("_0007") && !out.contains("_0006") && !out.contains("_0008"), "{out}");
    }
}
