//! Tests what `--anonymize` keeps, and the stand-ins with which it replaces the rest.

use regex::Regex;
use yarndiag::render::json;
use yarndiag::verdict::Language;
use yarndiag::{Verdict, anonymize};

use crate::common::cached::{self, CachedCase};
use crate::common::files::folder_of;
use crate::common::printed::{every_form, printed};
use crate::common::story::{job_failed, paste, records};
use crate::common::{LIBRARY, dump, explain, log, with_passages};

const FRAME: &str = "\tat com.acme.Db.open(Db.java:7)";
const UNCAUGHT: &str = "Exception in thread \"main\"";

fn anonymized(mut verdict: Verdict) -> Verdict {
    verdict.anonymize();
    assert!(verdict.anonymized);
    verdict
}

/// The anonymized form of a line of evidence.
fn line(text: &str) -> String {
    let mut verdict = paste(&format!("{UNCAUGHT} com.acme.OddException\n"));
    verdict.root_cause.as_mut().unwrap().evidence[0].text = text.into();
    anonymized(verdict).root_cause.unwrap().evidence.remove(0).text
}

#[test]
fn each_kind_gets_its_stand_in() {
    let pairs = [
        (
            r#"user=alice, access=WRITE, inode="/user/bob/sales":bob:finance:drwxr-xr-x, ask alice"#,
            r#"user=user1, access=WRITE, inode="/user/user2/path1":user2:user3:drwxr-xr-x, ask user1"#,
        ),
        (
            "hive/nn.corp.cn@CORP.CN called a.b@corp.cn",
            "user1/host1.example@REALM1.EXAMPLE called user2@host2.example",
        ),
        ("as:wang (auth:SIMPLE) read wang.keytab", "as:user1 (auth:SIMPLE) read user1.keytab"),
        ("denied for user 'app'@'10.1.2.3'", "denied for user 'user1'@'192.0.2.1'"),
        (
            "Call From gw7/10.1.2.3 to nn1:8020 failed on gw8",
            "Call From host1/192.0.2.1 to host2:8020 failed on host3",
        ),
        ("crm.corp.cn and CRM, not crm.other.cn", "host1.example and host1, not host2.example"),
        (
            "hdfs://lake/sales/in.csv, dfs.ha.namenodes.lake",
            "hdfs://host1/path1/path2.csv, dfs.ha.namenodes.host1",
        ),
        ("s3a://payroll/2025/x in payroll", "s3a://host1/2025/path1 in host1"),
        ("abfss://in@shop.dfs.core.windows.net/", "abfss://user1@host1.example/"),
        (
            "jdbc:mysql://db-a:3306,db-b:3306/shop?ssl=true",
            "jdbc:mysql://host1:3306,host2:3306/path1?ssl=true",
        ),
        ("[fe80::1:2]:8020 /2001:db9:0:0:0:0:0:7:9866", "[2001:db8::0:1]:8020 /2001:db8::0:2:9866"),
        ("BP-17-10.1.2.3-1700000000000:blk_1_2", "BP-17-192.0.2.1-1700000000000:blk_1_2"),
        ("'/mnt/my files/a' and sales/q1.csv", "'/path1/path2/path3' and path4/path5.csv"),
        (r"C:\Users\wang\sales.txt", r"C:\Users\user1\path1.txt"),
        ("db://pg1/crm?user=wang&ssl=true", "db://host1/path1?user=user1&ssl=true"),
        ("lost emr-worker-3.cluster-12345", "lost host1.example"),
        ("File /数据/订单 is gone", "File /path1/path2 is gone"),
        ("to queue root.sales.nightly", "to queue root.queue1.queue2"),
        ("user=etl in com.acme.etl.Job of etl-1.0.jar", "user=user1 in com.acme.etl.Job of user1-1.0.jar"),
        ("user=zhangsan in com.zhangsan.Job", "user=user1 in com.user1.Job"),
        ("user=flink: flink run reads flink-conf.yaml", "user=user1: flink run reads flink-conf.yaml"),
    ];
    let wrong: Vec<_> = pairs
        .iter()
        .map(|(text, wanted)| (line(text), wanted))
        .filter(|(got, wanted)| got != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_not_known_to_be_safe_gets_a_stand_in() {
    let pairs = [
        ("arn:aws:iam::482915730264:user/mlopez", "arn:aws:iam::############:user/user1"),
        ("Principal [name=mlopez, type=USER]", "Principal [name=user1, type=USER]"),
        ("server=rs4,16020,1700000000000 on ip-10-4-5-6", "server=host1,16020,1700000000000 on host2"),
        ("SQL2.NORTHWIND.COM is down for com.northwind.Job", "host1.example is down for com.name1.Job"),
        ("Duplicate entry 'Mark White' for key 'PRIMARY'", "Duplicate entry 'value1' for key 'PRIMARY'"),
        (r#"{"state":"open","when":"31/12/2025"}"#, r###"{"state":"value1","when":"##/##/####"}"###),
        ("Table 'default.events' doesn't exist", "Table 'default.name1' doesn't exist"),
        ("no row for Mark Long, Oyelaran or 555-010-7788", "no row for name1 name2, name3 or ###-###-####"),
        ("id 73920184 needs 73920184 bytes", "id ######## needs 73920184 bytes"),
        ("用户王小明不存在", "用户name1不存在"),
        ("northwind-loader-1.2.jar", "name1-loader-1.2.jar"),
    ];
    assert_eq!(pairs.map(|(text, _)| line(text)), pairs.map(|(_, wanted)| wanted));
}

#[test]
fn only_a_findings_own_trace_is_kept() {
    let java = format!(
        "{UNCAUGHT} com.acme.OddException: no\nmore\n{FRAME}\nCaused by: java.io.IOException: no\n\t... 1 more"
    );
    let python = "Traceback (most recent call last):\n  File \"job.py\", line 3, in <module>\n    run()\nValueError: no";
    for trace in [&java, python] {
        for neighbour in ["2025-12-31 03:00:00,000 INFO Job - all is well", "all is well"] {
            let verdict = with_passages(&[format!("{neighbour}\n{trace}\n{neighbour}\n").as_bytes()]);
            assert!(json(&verdict).contains("all is well"));
            let [passage] = &anonymized(verdict).passages[..] else { panic!("not one passage of {trace}") };
            assert_eq!((passage.line, passage.lines.join("\n").as_str()), (2, trace));
        }
    }
}

#[test]
fn an_earlier_releases_stand_ins_stay_and_its_leaks_go() {
    let mut verdict =
        paste(&format!("{UNCAUGHT} com.acme.OddException: user1 on host1.example paid Oyelaran\n"));
    verdict.anonymized = true;
    assert!(anonymized(verdict).summary.ends_with(": user1 on host1.example name2 name3"));
}

#[test]
fn the_id_of_a_users_pattern_is_a_name() {
    let mut verdict = paste(&format!("{UNCAUGHT} java.lang.OutOfMemoryError: Java heap space\n"));
    let pattern = |verdict: &Verdict| anonymized(verdict.clone()).root_cause.unwrap().pattern;
    assert_eq!(pattern(&verdict), verdict.root_cause.as_ref().unwrap().pattern);
    verdict.root_cause.as_mut().unwrap().pattern = "northwind.login".into();
    assert_eq!(pattern(&verdict), "name1");
}

#[test]
fn a_report_keeps_its_counts_and_no_name() {
    let line = |(number, user): (usize, &str)| {
        let unknown = format!("{UNCAUGHT} com.acme.OddException: no row for Zq{user}\n{FRAME}\n");
        let mut verdict = if number < 4 { explain(&[&run_of(user)]) } else { paste(&unknown) };
        verdict.application.id = Some(format!("application_1700000000000_{number:04}"));
        let scan = serde_json::json!({"locations": [format!("zqlogs/{user}")], "files": 1, "bytes": 1});
        let mut line = serde_json::json!(verdict);
        line["scan"] = scan;
        format!("{line}\n")
    };
    let lines: String =
        ["zqbob", "zqbob", "zqbob", "zqann", "zqann", "zqeve"].into_iter().enumerate().map(line).collect();
    let folder = folder_of([("scan", lines.as_bytes())]);
    let report = |more: &[&str]| printed(folder.path(), &[&["report", "scan"], more].concat());
    let tables = ["causes", "hosts", "jobs", "no-pattern"].map(|table| ["--format=csv", "--table", table]);
    for form in [&["--format=text"][..], &["--format=json"], &["--format=html"]]
        .into_iter()
        .chain(tables.iter().map(|table| &table[..]))
    {
        let hidden = report(&[form, &["--anonymize"]].concat());
        assert!(report(form).contains("zq"), "{form:?}");
        assert_eq!(hidden.lines().find(|line| line.contains("zq") || line.contains("10.99")), None);
    }
    let [plain, hidden] = [&["--json"][..], &["--json", "--anonymize"]]
        .map(|form| serde_json::from_str::<serde_json::Value>(&report(form)).unwrap());
    for pointer in ["/totals", "/causes/0/count", "/causes/0/pattern", "/jobs/0/failures"] {
        assert_eq!(plain.pointer(pointer).unwrap(), hidden.pointer(pointer).unwrap());
    }
    assert!(report(&["--anonymize"]).contains("Anonymized"));
}

#[test]
fn what_explains_a_failure_stays() {
    let texts = [
        "NoClassDefFoundError: org/apache/flink/Foo at java.base/java.net.Socket.connect(Socket.java:1609)",
        "spark.shuffle.io.maxRetries and fs.s3a.endpoint in core-site.xml, -Dhadoop.root.logger=INFO",
        "hadoop-common-3.1.1.3.1.4.0-315.jar, ojdbc8-19.3.0.0.jar, HDP 3.1.4.0-315, version 2.6.5.0",
        "/opt/hadoop-3.3.6/lib/guava-27.0.jar and /etc/hosts and $JAVA_HOME/bin/java",
        "container_e01_1700000000000_0007_01_000002 at 03:12:07 with <memory:1024, vCores:1> (1/2)",
        "Connection refused: localhost/127.0.0.1:9092, 0.0.0.0/0.0.0.0:8032",
        "see http://wiki.apache.org/hadoop/ConnectionRefused and/or LongSerializer@1a2b3c4d",
        "ORA-01555 and SQLState: 42S02 after 30000ms, size=1073741825, -Xmx301989882, No module named 'yaml'",
        "Could not find any factory for identifier 'upsert-kafka'; set 'table.exec.state.ttl' to '12h'",
        "User class threw exception in user code, std::bad_alloc at taskmanager.log:1412",
    ];
    assert_eq!(texts.map(line), texts);
}

#[test]
fn our_own_advice_stays_and_the_same_words_from_a_log_do_not() {
    for language in Language::all() {
        let mut verdict = paste(&format!("{UNCAUGHT} java.lang.OutOfMemoryError: Java heap space\n"));
        verdict.translate(language, &LIBRARY);
        verdict.application.user = Some("heap".into());
        let (before, after) = (verdict.root_cause.clone().unwrap(), anonymized(verdict).root_cause.unwrap());
        assert!(!before.fixes.is_empty());
        assert_eq!((after.explanation, after.fixes), (before.explanation, before.fixes));
    }
    // "outgrew" is not among the common words, so it stays only where a template put it.
    let mut verdict = paste(&format!("{UNCAUGHT} java.lang.OutOfMemoryError: Java heap space\n"));
    verdict.warnings = vec!["ask outgrew".into()];
    let verdict = anonymized(verdict);
    assert_eq!(verdict.warnings, ["ask name1"]);
    assert!(verdict.root_cause.unwrap().explanation.contains("outgrew"));
}

#[test]
fn a_name_that_is_a_common_word_is_replaced_in_our_sentences() {
    let denied = r#"AccessControlException: Permission denied: user=hive, access=WRITE, inode="/sales":hdfs:supergroup:drwxr-xr-x"#;
    for language in [Language::English, Language::Chinese] {
        let mut verdict = paste(&format!("{UNCAUGHT} org.apache.hadoop.security.{denied}\n"));
        verdict.translate(language, &LIBRARY);
        let verdict = anonymized(verdict);
        assert!(!json(&verdict).contains("hive") && verdict.summary.contains("user1"), "{}", json(&verdict));
        assert!(verdict.root_cause.unwrap().fixes[1].text.contains("hdfs dfs -setfacl"));
    }
}

#[test]
fn a_name_is_replaced_although_some_advice_uses_the_word() {
    for name in ["warehouse", "tenant", "ml"] {
        let text = format!("{name} gave up on {name}:8080, user={name}");
        assert!(!line(&text).contains(name), "{}", line(&text));
    }
}

fn run_of(user: &str) -> Vec<u8> {
    let cause =
        format!("java.io.FileNotFoundException: File does not exist: hdfs://zqlake/zqsales/{user}.csv");
    let setting = |key, value| format!("INFO Loading configuration property: {key}, {value}");
    let master = records(&[
        (0, "INFO Starting YarnApplicationClusterEntryPoint (Version: 1.17.2, Scala: 2.12)"),
        (0, &setting("yarn.application.name", format!("{user} zqnightly"))),
        (0, &setting("yarn.application.queue", format!("{user}team"))),
        (0, &setting("jobmanager.rpc.address", format!("{user}box"))),
        (1, "INFO Registered zqnode7 at zqnode7.zqcorp.cn/10.99.0.7:4040"),
        (2, &job_failed(&cause).replace("orders", "zqorders")),
    ]);
    let launch = format!("export USER=\"{user}\"\nexport JAVA_HOME=\"/zqapps/{user}\"\n");
    dump(
        &[log(1, 1, "jobmanager.log", master), log(1, 1, "launch_container.sh", launch)]
            .map(|log| log.on("zqnode1.zqcorp.cn")),
    )
}

#[test]
fn no_name_reaches_any_output() {
    let (run, good) = (run_of("zqalice"), run_of("zqbob"));
    let client = format!("{UNCAUGHT} java.net.UnknownHostException: zqdb\n");
    let files =
        [("zq logs/zqrun", &run[..run.len() - 110]), ("zqgood", &good), ("zqclient.txt", client.as_bytes())];
    let (folder, arguments) =
        (folder_of(files), ["zq logs", "zqclient.txt", "--baseline", "zqgood", "--anonymize"]);
    for output in every_form(folder.path(), &arguments) {
        assert_eq!(output.lines().find(|line| line.contains("zq") || line.contains("10.99")), None);
        assert!(output.contains("hdfs://host") || output.contains("UnknownHostException: host"), "{output}");
    }
    assert_eq!(printed(folder.path(), &arguments), printed(folder.path(), &arguments));
}

#[test]
fn verdicts_share_their_numbers_and_are_changed_once() {
    let verdict_for = |hosts| paste(&format!("{UNCAUGHT} com.acme.OddException: {hosts}\n"));
    let mut verdicts =
        [verdict_for("a.corp.cn b.corp.cn"), verdict_for("b.corp.cn")].map(yarndiag::Masked::from);
    anonymize(&mut verdicts, &mut []);
    assert!(verdicts[1].summary.ends_with(": host2.example"));
    assert_eq!(anonymized(verdicts[1].clone().into_inner()), *verdicts[1]);
}

#[test]
fn a_fingerprint_does_not_betray_a_name() {
    let verdict_for = |queue| {
        let text = "org.apache.hadoop.yarn.exceptions.YarnException: Application application_1700000000000_0007 submitted by user etl to unknown queue";
        paste(&format!("{UNCAUGHT} {text}: {queue}\n"))
    };
    let fingerprint = |verdict: Verdict| verdict.root_cause.unwrap().fingerprint;
    assert_ne!(fingerprint(verdict_for("alice")), fingerprint(verdict_for("bob")));
    assert_eq!(fingerprint(anonymized(verdict_for("alice"))), fingerprint(anonymized(verdict_for("bob"))));
}

fn check_anonymized_cases(cases: &[&CachedCase]) {
    let names = r"(?i)example\.com|\b(?:worker|master)[0-9]|[^.]\b(?:etl|sandbox|analyst)\b|microsoft|minint-|\b10(?:\.[0-9]+){3}|/(?:srv|data)/";
    let (names, class) = (Regex::new(names).unwrap(), Regex::new(r"\b(?:[a-z]+\.){2,}[A-Z]\w+").unwrap());
    for case in cases {
        let before = case.verdict_with_passages();
        let after = anonymized(before.clone());
        assert_eq!(json(&after).lines().find(|line| names.is_match(line)), None, "{}", case.name());
        assert_eq!(anonymized(after.clone()).summary, after.summary);
        let Some((old, new)) = before.root_cause.as_ref().zip(after.root_cause.as_ref()) else { continue };
        for (old, new) in old.evidence.iter().zip(&new.evidence) {
            // A package may be named after a user or a queue.
            let first = class.find(&old.text).map_or("", |found| found.as_str().rsplit('.').next().unwrap());
            assert!(new.text.contains(first), "{}", new.text);
            assert_eq!(before.passage(old).is_some(), after.passage(new).is_some());
        }
        let is_told = |verdict: &Verdict, fingerprint: &String| {
            verdict.timeline.iter().any(|entry| entry.fingerprint.as_ref() == Some(fingerprint))
        };
        assert_eq!(is_told(before, &old.fingerprint), is_told(&after, &new.fingerprint));
    }
}

#[test]
fn no_case_of_a_sample_keeps_a_name_or_loses_its_cause() {
    check_anonymized_cases(&cached::sample());
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn no_recorded_case_keeps_a_name_or_loses_its_cause() {
        super::check_anonymized_cases(&super::cached::all());
    }
}
