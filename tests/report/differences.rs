//! A row says what is true of all its applications, and counts what differs.

use serde_json::{Value, json};
use yarndiag::verdict::Language::English;

use super::fixtures::{JsonLine, cells, diagnosed, failed, id, picked, printed, report, succeeded};

const DATA_NODE: &str = "hdfs.data-node-dropped";

/// One failure for each title, a day apart, all with one fingerprint.
fn titled(pattern: &str, titles: &[impl AsRef<str>]) -> Vec<JsonLine> {
    let failure = |(number, title): (usize, &str)| {
        failed(number, number, "same").with("/root_cause/pattern", pattern).with("/root_cause/title", title)
    };
    titles.iter().map(AsRef::as_ref).enumerate().map(failure).collect()
}

fn title_of(pattern: &str, titles: &[impl AsRef<str>]) -> String {
    report(&titled(pattern, titles))["causes"][0]["title"].as_str().unwrap().into()
}

/// One failure of the job `orders` for each number. Its title and its fix name the DataNode with that number.
fn data_nodes(nodes: impl IntoIterator<Item = usize>) -> Vec<JsonLine> {
    let failure = |(number, node)| {
        let host = format!("192.0.2.{node}");
        let log = format!("java.io.IOException: Bad connect ack with firstBadLink as {host}:9866");
        let line = diagnosed(number, &log, English)
            .with("/root_cause/fixes", [json!({"text": format!("Check {host}.")})]);
        line.with("/root_cause/hosts", [host])
            .with("/root_cause/retryable", false)
            .with("/application/name", "orders")
    };
    nodes.into_iter().enumerate().map(failure).collect()
}

/// The cells in the named columns of a CSV table's first row.
fn columns<const N: usize>(scan: &[JsonLine], table: &str, names: [&str; N]) -> [String; N] {
    let rows = cells(&printed(&["--format", "csv", "--table", table], scan));
    names.map(|name| rows[1][rows[0].iter().position(|column| column == name).unwrap()].clone())
}

#[test]
fn a_hosts_title_and_fix_belong_to_its_variant_in_every_format() {
    let scan = data_nodes([7, 7, 8, 7, 8, 9]);
    let cause = &report(&scan)["causes"][0];
    assert_eq!((&cause["title"], &cause["fix"]), (&json!("A DataNode did not answer"), &Value::Null));
    assert_eq!(
        picked(&cause["variants"], &["/count", "/title", "/application", "/fixes/0/text"]),
        json!([
            [3, "The DataNode 192.0.2.7 did not answer", id(3), "Check 192.0.2.7."],
            [2, "The DataNode 192.0.2.8 did not answer", id(4), "Check 192.0.2.8."],
            [1, "The DataNode 192.0.2.9 did not answer", id(5), "Check 192.0.2.9."]
        ])
    );
    assert_eq!(cause["example"]["title"], "The DataNode 192.0.2.9 did not answer");

    let [title, fix, hosts, fixes] = columns(&scan, "causes", ["title", "fix", "hosts", "variant_fixes"]);
    assert_eq!(
        [title, fix, hosts],
        ["A DataNode did not answer", "", "192.0.2.7 (3), 192.0.2.8 (2), 192.0.2.9 (1)"]
    );
    assert!(
        fixes.starts_with("3 × [The DataNode 192.0.2.7 did not answer] Check 192.0.2.7. | 2 × "),
        "{fixes}"
    );

    let (text, page) = (printed(&[], &scan), printed(&["--format", "html"], &scan));
    assert!(
        text.contains("6  A DataNode did not answer [") && text.contains("2 × The DataNode 192.0.2.8"),
        "{text}"
    );
    for wanted in [
        "in 6 applications: A DataNode did not answer. In 3 of them: The DataNode 192.0.2.7 did not answer",
        "</span>A DataNode did not answer</li>",
        "<small>3 × The DataNode 192.0.2.7 did not answer</small>",
    ] {
        assert!(page.contains(wanted), "{wanted}");
    }
}

#[test]
fn applications_that_are_alike_keep_their_title_and_fix() {
    assert_eq!(
        picked(
            &report(&data_nodes([7, 7]))["causes"],
            &["/title", "/fix", "/retryable", "/variants", "/owners"]
        ),
        json!([["The DataNode 192.0.2.7 did not answer", "Check 192.0.2.7.", false, [], []]])
    );
}

#[test]
fn a_general_title_keeps_the_values_that_all_share() {
    let denied = |number, user: &str, path: &str| {
        let log = format!(
            "Exception in thread \"main\" org.apache.hadoop.security.AccessControlException: \
             Permission denied: user={user}, access=WRITE, inode=\"{path}\":hdfs:supergroup:drwxr-xr-x"
        );
        diagnosed(number, &log, English).with("/root_cause/fingerprint", "same")
    };
    let older_release =
        denied(2, "ads", "/b").without_messages().with("/root_cause/title", "No WRITE for etl");
    for (other, general) in [
        (denied(2, "etl", "/b"), "etl lacks WRITE access to a path"),
        (denied(2, "ads", "/a"), "A user lacks WRITE access to /a"),
        (denied(2, "ads", "/a").without_messages(), "A user lacks WRITE access to /a"),
        (older_release, "etl lacks WRITE access to a path"),
    ] {
        assert_eq!(report(&[denied(1, "etl", "/a"), other])["causes"][0]["title"], general);
    }
}

#[test]
fn a_pattern_without_a_general_title_falls_back_on_the_defaults_of_its_title() {
    let killed = |number, limit| {
        let log = format!(
            "Container killed by YARN for exceeding memory limits. 9 GB of {limit} physical memory used"
        );
        diagnosed(number, &log, English)
    };
    assert_eq!(
        report(&[killed(1, "1 GB"), killed(2, "2 GB")])["causes"][0]["title"],
        "YARN killed the executor for using more than its share of physical memory"
    );
}

#[test]
fn without_messages_the_title_is_the_words_that_all_share() {
    for (titles, general) in [
        (
            ["The table orders is locked by etl", "The table stock is locked by ads"],
            "The table … is locked by …",
        ),
        (["/data/a is gone", "/data/b is gone"], "… is gone"),
        (["The lock was lost", "The lock was lost twice"], "The lock was lost …"),
        (["of a b c d", "a b c d of"], "… a b c d …"),
        (["用户张三不存在", "用户李四不存在"], "用户 … 不存在"),
        (
            ["IOException: the log is null", "IOException: no schema, it was null"],
            "IOException, with differing messages",
        ),
        (["IOException", "IOException: closed"], "IOException, with differing messages"),
        (["Rates are missing", "汇率缺失"], "One kind of error, with differing messages"),
    ] {
        // The id of a built-in pattern proves nothing, because a user's pattern can have it too.
        assert_eq!([title_of("own.fault", &titles), title_of(DATA_NODE, &titles)], [general; 2]);
    }
}

#[test]
fn a_title_too_rare_to_be_listed_still_counts() {
    let mut titles: Vec<_> =
        (0..40).map(|number| format!("No rate for francs on day {}", number / 2)).collect();
    titles.insert(0, "No rate for yen on day 1".into());
    let scan = titled("own.rate", &titles);
    let cause = &report(&scan)["causes"][0];
    assert_eq!(
        (&cause["title"], cause["variants"].as_array().unwrap().len()),
        (&json!("No rate for … on day …"), 10)
    );
    assert!(columns(&scan, "causes", ["variants"])[0].ends_with(" | 21 × another title"));
    assert!(printed(&["--table", "causes"], &scan).contains("31 × another title"));
}

#[test]
fn fixes_owners_categories_and_retries_are_counted_under_one_title() {
    let mut scan = titled("unknown.message", &["the disk is full"; 3]);
    scan.iter_mut().for_each(|line| line.0["root_cause"]["evidence"][0]["text"] = json!("the disk is full"));
    scan[0].0["root_cause"]["fixes"] = json!([{"text": "Free some room."}]);
    scan[1].0["root_cause"]["fixes"] = json!([{"text": "Free some room."}]);
    let last = scan.pop().unwrap().with("/root_cause/fixes/0/text", "Replace worker3.");
    let last = last.with("/root_cause/owner", "platform").with("/root_cause/category", "node");
    scan.push(last.with("/root_cause/retryable", true));

    let cause = &report(&scan)["causes"][0];
    assert_eq!(
        picked(&cause["variants"][0]["fixes"], &["/count", "/text"]),
        json!([[2, "Free some room."], [1, "Replace worker3."]])
    );
    assert_eq!(
        picked(&json!([cause]), &["/title", "/fix", "/retryable", "/category", "/owner"]),
        json!([["the disk is full", null, null, "memory", "user"]])
    );
    assert_eq!(
        columns(&scan, "causes", ["category", "owner", "categories", "owners", "retryable_counts"]),
        ["", "", "memory (2), node (1)", "user (2), platform (1)", "false (2), true (1)"]
    );
    assert!(printed(&[], &scan).contains("owner: user (2) and platform (1)"));
    let draft = printed(&["--drafts"], &scan);
    assert!(draft.contains("Say here what to do") && !draft.contains("owner ="), "{draft}");
}

#[test]
fn hosts_are_counted_where_no_title_names_them() {
    let scan = ["worker1", "Worker1.example.com", "worker2"].map(|host| succeeded(0, 0).blaming(host));
    let scan: Vec<_> =
        (0..).zip(scan).map(|(number, line)| line.with("/application/id", id(number))).collect();
    let text = printed(&["--table", "problems"], &scan);
    assert!(text.contains("hosts: worker1.example.com (2) and worker2 (1)"), "{text}");
}

#[test]
fn a_spike_is_broken_down_by_the_latest_period() {
    let days = (0..9).map(|week| week * 7).chain([69; 8]);
    let nodes = data_nodes([[7; 9].as_slice(), &[8; 8]].concat());
    let on_day =
        |(line, day): (JsonLine, usize)| line.with("/scan/time", &succeeded(0, day).0["scan"]["time"]);
    let scan: Vec<_> = nodes.into_iter().zip(days).map(on_day).collect();
    assert_eq!(
        columns(&scan, "trends", ["change", "title", "recent_variants"]),
        ["spiking", "A DataNode did not answer", "8 × The DataNode 192.0.2.8 did not answer"]
    );
    let text = printed(&["--table", "trends"], &scan);
    assert!(text.contains("now: 8 × The DataNode 192.0.2.8") && !text.contains("192.0.2.7"), "{text}");
}

#[test]
fn a_job_says_how_many_of_its_failures_have_its_cause() {
    let others = [failed(8, 8, "heap"), succeeded(9, 9).with("/outcome", "failed")];
    let scan =
        [data_nodes([7, 8]), others.map(|line| line.with("/application/name", "orders")).into()].concat();
    assert_eq!(
        columns(&scan, "jobs", ["failures", "title", "cause_count", "other_patterns"]),
        ["4", "A DataNode did not answer", "2", "jvm.heap-exhausted (1)"]
    );
    let text = printed(&["--table", "jobs"], &scan);
    assert!(
        text.contains("other causes: jvm.heap-exhausted (1)") && text.contains("1 with no root cause"),
        "{text}"
    );
}

#[test]
fn the_order_of_the_lines_changes_nothing_even_without_ids_and_times() {
    let bare = |line: JsonLine| line.with("/application/id", ()).with("/scan", ());
    for mut scan in [data_nodes(0..15), data_nodes(0..15).into_iter().map(bare).collect()] {
        let first = report(&scan);
        scan.reverse();
        assert_eq!(report(&scan), first);
        scan.rotate_left(4);
        assert_eq!(report(&scan), first);
    }
}

#[test]
fn secrets_of_an_earlier_release_are_masked_in_variants_and_make_none() {
    let titles: Vec<_> =
        (0..15).map(|number| format!("Login failed with password=hunter{number}x")).collect();
    let variants = &report(&titled("own.login", &titles))["causes"][0]["variants"];
    assert_eq!(picked(variants, &["/count", "/title"]), json!([[15, "Login failed with password=******"]]));

    // Only the first word marks the secret, and the general title drops that word.
    let titles: Vec<_> =
        (0..15).map(|number| format!("db{number}.password: hunter2x was refused today")).collect();
    for format in ["text", "json", "csv", "html"] {
        assert!(!printed(&["--format", format], &titled("own.login", &titles)).contains("hunter2x"));
    }
}
