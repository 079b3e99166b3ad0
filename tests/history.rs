//! `--history`, a team's notes, and the environment variables that name the defaults for both.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;

use serde_json::{Value, json};

use crate::common::command::{Run, command};
use crate::common::files::Folder;
use crate::common::story::records;
use crate::common::{Log, dump, files, gzip, testdata};

const SUCCEEDED: &str = "INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0";
const EXITED: &str = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 16, \
                      (reason: Shutdown hook called before final status was reported.)";
const THREW: &str = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 15";
const NO_RATES: &str = "ERROR Orders: The rates table is empty";
const NO_LINEAGE: &str = "ERROR Lineage: The catalog rejected the lineage record";
const LATE: &str =
    "java.lang.IllegalStateException: the feed is late\n\tat com.acme.Orders.main(Orders.java:7)";
const NOISE_REASON: &str = "It is this job's usual noise: the job also logs it when it succeeds.";

fn id(number: u32) -> String {
    format!("application_1700000000000_{number:04}")
}

/// A folder in which the command runs. Its applications' logs are in `logs`, and their scan is `all.jsonl`.
struct Site(Folder);

impl Deref for Site {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Site {
    fn new() -> Self {
        Self(Folder::default())
    }

    /// Writes the logs of a Spark application whose driver ends with these records, two seconds apart. The
    /// application's number is also its day in December. Returns the file's path.
    fn add(&self, number: u32, user: &str, job: &str, ending: &[&str]) -> String {
        let start = [
            "INFO SparkContext: Running Spark version 3.5.5".to_owned(),
            format!("INFO SparkContext: Submitted application: {job}-2025-12-{number:02}"),
        ];
        let lines = start.iter().map(String::as_str).chain(ending.iter().copied());
        let text = records(&(0..).step_by(2).zip(lines).collect::<Vec<_>>());
        let log = Log {
            container: format!("container_1700000000000_{number:04}_01_000001"),
            host: "worker1".into(),
            name: "stderr".into(),
            bytes: text.replace("2025-12-31 ", &format!("2025-12-{number:02} ")).into(),
        };
        let path = format!("logs/{user}/logs/{}/worker1_8041", id(number));
        self.write(&path, dump(&[log]));
        path
    }

    fn scan(&self) -> Run {
        let run = self.run("scan logs --out all.jsonl");
        assert_eq!(run.status, 0, "{}", run.err);
        run
    }

    /// Runs the words as a shell would split them. Those that start with `YARNDIAG_` set a variable.
    fn run(&self, words: &str) -> Run {
        let words = shlex::split(words).unwrap();
        let (variables, arguments): (Vec<&str>, Vec<_>) =
            words.iter().map(String::as_str).partition(|word| word.starts_with("YARNDIAG_"));
        let variables = variables.iter().map(|variable| variable.split_once('=').unwrap());
        command(&arguments, "").envs(variables).current_dir(self.path("")).output().unwrap().into()
    }

    fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json")).printed()).unwrap()
    }
}

fn user_class_threw(trace: &str) -> String {
    format!("ERROR ApplicationMaster: User class threw exception: \n{trace}")
}

/// Seven applications, of which the fifth is the one to ask about. Returns the site and that one's logs.
fn week() -> (Site, String) {
    let (site, threw) = (Site::new(), user_class_threw(LATE));
    site.add(1, "ann", "billing", &[&threw, THREW]);
    site.add(2, "etl", "orders", &[SUCCEEDED]);
    site.add(3, "etl", "orders", &[&threw, THREW]);
    site.add(4, "ann", "orders", &[SUCCEEDED]);
    let asked = site.add(5, "etl", "orders", &[&threw, THREW]);
    site.add(6, "etl", "orders", &[SUCCEEDED]);
    site.add(7, "etl", "orders", &[NO_RATES, EXITED]);
    site.scan();
    (site, asked)
}

#[test]
fn the_counts_on_recorded_runs_agree_with_a_count_over_the_scans_lines() {
    let site = Site::new();
    let cases = [
        "recorded/flink-heap-full",
        "recorded/flink-task-recovers",
        "recorded/flink-connection-refused",
        "recorded/spark-tasks-retried",
        "recorded/spark-retries-then-output-exists",
        "recorded/spark-executor-heap-full",
        "recorded/spark-executor-replaced",
        "recorded/mapreduce-heap-full",
        "mended/spark-executor-heap-full-mended",
    ];
    let roots =
        shlex::try_join(cases.map(|case| testdata(case).display().to_string()).iter().map(String::as_str));
    let roots = roots.unwrap();
    assert_eq!(site.run(&format!("scan {roots} --out all.jsonl")).status, 0);
    let lines: Vec<Value> =
        site.read("all.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let answers = site.run("all.jsonl --history all.jsonl --json").printed();
    let answers: Vec<Value> =
        serde_json::Deserializer::from_str(&answers).into_iter().map(Result::unwrap).collect();
    assert_eq!((lines.len(), answers.len()), (cases.len(), cases.len()));

    let (mut sightings, mut good_runs) = (0, 0);
    for (line, answer) in lines.iter().zip(&answers) {
        let text =
            |line: &Value, pointer: &str| line.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
        let sharing = |pointer: &'static str| {
            let others = lines.iter().filter(|other| other["application"]["id"] != line["application"]["id"]);
            others.filter(move |other| text(other, pointer) == text(line, pointer))
        };
        let (cause, job) = (&answer["history"]["cause"], &answer["history"]["job"]);
        if line["root_cause"].is_null() {
            assert_eq!(*cause, Value::Null);
        } else {
            let same: Vec<_> = sharing("/root_cause/fingerprint").collect();
            let times = same.iter().map(|other| text(other, "/scan/time").unwrap()[..19].to_owned());
            assert_eq!(cause["count"], same.len());
            assert_eq!(
                [&cause["first_seen"], &cause["last_seen"]],
                [&json!(times.clone().min()), &json!(times.max())]
            );
            let mut names = BTreeMap::new();
            same.iter().for_each(|other| *names.entry(text(other, "/application/name")).or_insert(0) += 1);
            let listed = cause["jobs"].as_array().unwrap().iter();
            assert_eq!(
                names,
                listed.map(|job| (text(job, "/name"), job["count"].as_i64().unwrap())).collect()
            );
            sightings += same.len();
        }
        let runs: Vec<_> = sharing("/application/name").collect();
        assert_eq!(job["runs"], runs.len());
        assert_eq!(job["failures"], runs.iter().filter(|run| run["outcome"] == "failed").count());
        let earlier = runs.iter().filter(|run| text(run, "/scan/time") < text(line, "/scan/time"));
        let good =
            earlier.filter(|run| run["outcome"] == "succeeded").max_by_key(|run| text(run, "/scan/time"));
        assert_eq!(
            job["last_good_run"]["locations"],
            good.map_or(Value::Null, |run| run["scan"]["locations"].clone())
        );
        good_runs += usize::from(good.is_some());
    }
    assert!(sightings >= 6 && good_runs >= 3, "{sightings} {good_runs}");

    // The logs give the same answer as their stored verdict.
    let logs = testdata(cases[4]).display().to_string();
    let fresh = site.json(&format!("{} --history all.jsonl", shlex::try_quote(&logs).unwrap()));
    let stored =
        answers.iter().find(|answer| answer["application"]["id"] == fresh["application"]["id"]).unwrap();
    assert_eq!(fresh["history"], stored["history"]);
}

#[test]
fn a_job_is_one_users_runs_and_its_last_good_run_came_before_this_one() {
    let (site, asked) = week();
    let good = site.path(&format!("logs/etl/logs/{}", id(2)));
    let expected = json!({
        "cause": {
            "count": 2, "in_this_job": 1, "job_count": 2, "last_application": id(3),
            "first_seen": "2025-12-01T03:00:06", "last_seen": "2025-12-03T03:00:06",
            "jobs": [{"name": "billing-*", "user": "ann", "count": 1}, {"name": "orders-*", "user": "etl", "count": 1}],
        },
        "job": {
            "name": "orders-*", "user": "etl", "runs": 4, "failures": 2, "good_runs_compared": 2, "usual_noise": [],
            "last_good_run": {"application": id(2), "time": "2025-12-02T03:00:04", "locations": [good]},
        },
    });
    assert_eq!(site.json(&format!("{asked} --history all.jsonl"))["history"], expected);
    assert_eq!(site.json(&asked).get("history"), None);
}

#[test]
fn every_format_and_language_shows_the_history_and_its_command_works() {
    let (site, asked) = week();
    let shown = |options: &str| site.run(&format!("{asked} --history all.jsonl {options}")).printed();
    let text = shown("");
    let section = text.split("\n\n").find(|section| section.starts_with("History\n")).unwrap();
    let (prose, suggested) = section.split_once("$ yarndiag ").unwrap();
    let expected = format!(
        "History - 2 other applications had this cause from 2025-12-01 to 2025-12-03: 1 in this job and 1 in billing-* \
         of ann. - This job failed in 2 of 4 other runs. Last good run: 2025-12-02 03:00, {}",
        id(2)
    );
    assert_eq!(prose.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert_eq!(site.json(&suggested.replace("\\\n", ""))["baseline"]["application"]["id"], id(2));

    for options in ["--format markdown", "--format html"] {
        let printed = shown(options);
        assert!(
            printed.contains("This job failed in 2 of 4") && printed.contains(" --baseline /"),
            "{printed}"
        );
    }
    assert!(shown("--lang zh").contains("本作业另有 4 次运行，其中 2 次失败。"));
    site.write("verdict.json", shown("--json"));
    assert!(site.run("verdict.json").printed().contains("This job failed in 2 of 4"));

    let schema = serde_json::to_value(yarndiag::Verdict::schema()).unwrap();
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("verdict.json", schema).unwrap();
    let index = compiler.compile("verdict.json", &mut schemas).unwrap();
    schemas.validate(&serde_json::from_str(&site.read("verdict.json")).unwrap(), index).unwrap();
}

#[test]
fn an_application_counts_once_in_every_form_of_history() {
    let (site, asked) = week();
    let history = |file: &str| site.json(&format!("{asked} --history {file}"))["history"].take();
    let (scan, expected) = (site.read("all.jsonl"), history("all.jsonl"));
    let lines: Vec<_> = scan.lines().collect();
    let sorted =
        |line: &&str| serde_json::to_string_pretty(&serde_json::from_str::<Value>(line).unwrap()).unwrap();
    site.write("twice.gz", gzip(scan.repeat(2).as_bytes()));
    site.write(
        "array.json",
        format!("[{}]", [&lines[3..4], &lines].concat().join(",")).replacen("orders", "x", 1),
    );
    site.write("pretty.json", lines.iter().map(sorted).collect::<Vec<_>>().join("\r\n"));
    site.write("parts/part-0.zst", files::zstd(lines[..3].join("\n").as_bytes()));
    site.write("parts/part-1", lines[3..].join("\n"));
    site.write("parts/_SUCCESS", "statistics");
    for file in ["twice.gz", "array.json", "pretty.json", "parts"] {
        assert_eq!(history(file), expected, "{file}");
    }

    // A later line replaces the earlier one, even if it has neither this cause nor this job's name.
    site.add(1, "ann", "billing", &[NO_RATES, EXITED]);
    site.scan();
    site.write("joined.jsonl", scan + site.read("all.jsonl").lines().next().unwrap());
    assert_eq!(history("joined.jsonl")["cause"]["count"], 1);
}

#[test]
fn the_files_of_earlier_releases_are_a_history() {
    let site = Site::new();
    for file in ["scan-0.5.0.jsonl", "verdict-0.7.0.json"] {
        let old = fs::read_to_string(testdata("stored").join(file)).unwrap();
        let verdicts = serde_json::Deserializer::from_str(&old).into_iter::<Value>().map(Result::unwrap);
        let mut again = verdicts.into_iter().find(|verdict| !verdict["root_cause"].is_null()).unwrap();
        let earlier =
            std::mem::replace(&mut again["application"]["id"], "application_1900000000000_0001".into());
        site.write("again.json", again.to_string());
        site.write(file, &old);
        let history = &site.json(&format!("again.json --history {file}"))["history"];
        assert_eq!(
            (&history["cause"]["last_application"], &history["job"]["failures"]),
            (&earlier, &json!(1))
        );
    }
}

/// Returns the verdicts on a run that ends with `ending`, without a history and with one that has a good run
/// for each of `good_runs`.
fn verdicts_after(good_runs: &[&[&str]], ending: &[&str]) -> [Value; 2] {
    let site = Site::new();
    for (number, logged) in (1..).zip(good_runs) {
        site.add(number, "etl", "orders", &[logged, &[SUCCEEDED][..]].concat());
    }
    site.scan();
    let asked = site.add(30, "etl", "orders", ending);
    ["", "--history all.jsonl"].map(|history| site.json(&format!("{asked} --why {history}")))
}

#[test]
fn usual_noise_gives_way_to_the_next_suspect() {
    let [alone, informed] = verdicts_after(&[&[NO_LINEAGE], &[]], &[NO_RATES, NO_LINEAGE, EXITED]);
    assert_eq!(alone["root_cause"]["title"], "The catalog rejected the lineage record");
    assert_eq!(informed["root_cause"]["title"], "The rates table is empty");
    let noise = &alone["root_cause"]["fingerprint"];
    let (problem, rival) = (&informed["other_problems"][0], &informed["reasoning"]["rejected"][0]);
    assert_eq!((&problem["fingerprint"], &problem["ruled_out"]), (noise, &json!(NOISE_REASON)));
    assert_eq!((&rival["fingerprint"], &rival["reason"]), (noise, &json!(NOISE_REASON)));
    assert_eq!(informed["history"]["job"]["usual_noise"], json!([{"fingerprint": noise, "good_runs": 1}]));
}

#[test]
fn errors_marks_usual_noise_and_shows_notes_and_merge_goes_by_the_same_cause() {
    let site = Site::new();
    site.add(1, "etl", "orders", &[NO_LINEAGE, SUCCEEDED]);
    site.add(2, "etl", "orders", &[SUCCEEDED]);
    site.scan();
    let asked = site.add(30, "etl", "orders", &[NO_RATES, NO_LINEAGE, EXITED]);
    write_note(&site, &asked, "text = 'Ask the catalog team.'");
    let command = format!("errors {asked} --history all.jsonl --patterns team");
    let errors = site.json(&command);
    assert_eq!((&errors[0]["usual_noise"], &errors[0]["note"]), (&Value::Null, &Value::Null));
    assert_eq!(errors[1]["usual_noise"], json!({"good_runs": 1, "of": 2}));
    let text = site.run(&command).printed();
    assert!(
        text.contains("usual noise (in 1 of 2 good runs)") && text.contains("Note: Ask the catalog team."),
        "{text}"
    );
    let merged = site.run(&format!("merge {asked} --before-cause 0s --history all.jsonl")).printed();
    assert!(merged.lines().count() == 1 && merged.contains(NO_RATES), "{merged}");
}

#[test]
fn the_history_is_about_the_cause_that_remains() {
    let site = Site::new();
    site.add(1, "etl", "orders", &[NO_LINEAGE, SUCCEEDED]);
    site.add(2, "ann", "billing", &[NO_RATES, EXITED]);
    site.scan();
    let asked = site.add(3, "etl", "orders", &[NO_RATES, NO_LINEAGE, EXITED]);
    assert_eq!(
        site.json(&format!("{asked} --history all.jsonl"))["history"]["cause"]["last_application"],
        id(2)
    );
    assert!(site.run(&format!("{asked} --history all.jsonl")).printed().contains("(usual noise, "));
}

#[test]
fn a_job_that_logged_only_its_usual_noise_has_no_cause() {
    let caught = format!("ERROR Orders: Could not read the feed\n{LATE}");
    let [alone, informed] = verdicts_after(&[&[&caught]], &[&caught, EXITED]);
    assert_eq!(informed["other_problems"][0]["fingerprint"], alone["root_cause"]["fingerprint"]);
    assert_eq!((&informed["outcome"], &informed["root_cause"]), (&json!("failed"), &Value::Null));
    assert_eq!(informed["other_problems"][0]["ruled_out"], NOISE_REASON);
}

#[test]
fn an_error_that_ended_the_job_stays_the_cause_although_good_runs_log_it() {
    let logged = |message: &str| format!("{message}\n{LATE}");
    let (retried, gave_up) = (logged("WARN Orders: Trying the feed again"), logged("ERROR Orders: No feed"));
    let full_heap = "ERROR Orders: No cache\njava.lang.OutOfMemoryError: Java heap space";
    for (in_good_run, ending) in [
        (gave_up.as_str(), [user_class_threw(LATE).as_str(), THREW]),
        (&retried, [&gave_up, EXITED]),
        (full_heap, [full_heap, EXITED]),
    ] {
        let [alone, informed] = verdicts_after(&[&[in_good_run]], &ending);
        assert_eq!(informed["root_cause"], alone["root_cause"]);
        let noise = &informed["history"]["job"]["usual_noise"][0];
        assert_eq!(
            (&noise["fingerprint"], &noise["good_runs"]),
            (&alone["root_cause"]["fingerprint"], &json!(1))
        );
    }
}

#[test]
fn an_error_that_few_good_runs_log_is_not_usual() {
    let [alone, informed] =
        verdicts_after(&[&[], &[], &[NO_LINEAGE], &[], &[], &[]], &[NO_RATES, NO_LINEAGE, EXITED]);
    assert_eq!(informed["root_cause"], alone["root_cause"]);
    assert_eq!(informed["history"]["job"]["usual_noise"], json!([]));
}

#[test]
fn a_default_history_that_cannot_be_read_only_warns() {
    let (site, asked) = week();
    let plain = site.run(&asked).printed();
    site.write("text.jsonl", "This is no scan.\n");
    site.write(
        "newer.jsonl",
        site.read("all.jsonl").replace(r#""schema_version":1"#, r#""schema_version":2"#),
    );
    for (file, words) in
        [("gone.jsonl", "gone.jsonl: "), ("text.jsonl", "not a verdict"), ("newer.jsonl", "newer yarndiag")]
    {
        let Run { status, out, err } = site.run(&format!("YARNDIAG_HISTORY={file} {asked}"));
        assert_eq!((status, &out), (0, &plain));
        assert!(err.starts_with("yarndiag: warning: ") && err.contains(words), "{err}");
        site.run(&format!("{asked} --history {file}")).assert_refused(words);
    }

    site.write("empty.jsonl", "");
    let Run { status, err, .. } = site.run(&format!("{asked} --history empty.jsonl"));
    assert_eq!((status, err.as_str()), (0, "yarndiag: warning: the history is empty\n"));

    let named = site.run(&format!("YARNDIAG_HISTORY=gone.jsonl {asked} --history all.jsonl")).printed();
    site.write("cut.jsonl", &site.read("all.jsonl").lines().nth(2).unwrap()[..400]);
    let Run { out, err, .. } = site.run(&format!("YARNDIAG_HISTORY=all.jsonl:cut.jsonl {asked}"));
    assert!(
        out == named && out != plain && err.contains("cut.jsonl:1: this verdict is cut short"),
        "{out}{err}"
    );
}

/// Writes a note on the cause in `logs` to the folder `team`. The fingerprint is copied from what `-v` prints.
fn write_note(site: &Site, logs: &str, fields: &str) {
    let printed = site.run(&format!("{logs} -v")).printed();
    let fingerprint = &printed.split_once("Its fingerprint is ").unwrap().1[..16];
    site.write("team/notes.toml", format!("[[note]]\nfingerprint = '{fingerprint}'\n{fields}\n"));
}

#[test]
fn a_note_is_shown_with_its_finding_in_every_format() {
    let (site, asked) = week();
    let link = "https://wiki.acme.example/late?a=1&b=2";
    write_note(
        &site,
        &asked,
        &format!("text = \"Ask <b>Ann</b>,\\n  with password=hunter2hunter2\"\nlink = '{link}'"),
    );
    let shown = |options: &str| site.run(&format!("YARNDIAG_PATTERNS=team {asked} {options}")).printed();
    let mut cause = site.json(&format!("{asked} --patterns team"))["root_cause"].take();
    let note = cause.as_object_mut().unwrap().remove("note").unwrap();
    assert_eq!(note, json!({"text": "Ask <b>Ann</b>, with password=******", "link": link}));
    assert_eq!(cause, site.json(&asked)["root_cause"]);
    assert!(
        shown("").contains(&format!("Your team's note: Ask <b>Ann</b>, with password=******\n    {link}\n"))
    );
    assert!(shown("--lang zh").contains("团队备注：Ask"));
    for page in [shown("--format html"), comrak::markdown_to_html(&shown("--format md"), &Default::default())]
    {
        assert!(
            page.contains(r#"<a href="https://wiki.acme.example/late?a=1&"#) && !page.contains("<b>Ann"),
            "{page}"
        );
    }
    let stored = site.json(&format!("all.jsonl --app {} --patterns team", id(3)));
    assert_eq!(stored["root_cause"]["note"], note);

    write_note(&site, &asked, "link = 'ftp://files.acme.example/late'");
    for page in [shown("--format html"), comrak::markdown_to_html(&shown("--format md"), &Default::default())]
    {
        assert!(page.contains("ftp://files.acme.example/late") && !page.contains("href=\"ftp"), "{page}");
    }
}

#[test]
fn adding_a_note_does_not_make_a_scan_read_the_logs_again() {
    let (site, asked) = week();
    let pattern = "format = 1\n[[pattern]]\nid = 'acme.banner'\nrole = 'wrapper'\nregex = 'Acme platform'\n\
                   matches = ['Acme platform']\nnear_misses = ['Acme']\n";
    let scan = || site.run("YARNDIAG_PATTERNS=team scan logs --out all.jsonl").err;
    site.write("team/acme.toml", pattern);
    assert!(scan().contains("7 read"));
    let lines = site.read("all.jsonl");
    write_note(&site, &asked, "text = 'Ask Ann.'");
    site.write(
        "team/acme.toml",
        format!("{pattern}\n# Old.\n[[note]]\nfingerprint = '{}'\ntext = 'x'\n", "0".repeat(16)),
    );
    assert!(scan().contains("7 kept") && site.read("all.jsonl") == lines);
    site.write("team/acme.toml", pattern.replace("regex = 'Acme platform'", "regex = 'Acme platforms?'"));
    assert!(scan().contains("7 read") && !site.read("all.jsonl").contains("Ask Ann."));
}

#[test]
fn patterns_test_reports_each_malformed_note_with_its_line() {
    let site = Site::new();
    let note = |fingerprint: &str, field: &str| format!("[[note]]\nfingerprint = '{fingerprint}'\n{field}\n");
    let (one, other) = ("0123456789abcdef", "fedcba9876543210");
    let notes = [
        note(one, "text = 'Fine.'"),
        note("jvm.heap-exhausted", "text = 'x'"),
        note(other, "text = ' '"),
        note(other, "link = 'wiki/late'"),
        note(&one.to_uppercase(), "text = 'Again.'"),
    ];
    site.write("team/notes.toml", notes.concat());
    // The folder that is tested replaces the default, which is usually the same one.
    let Run { status, out, .. } = site.run("YARNDIAG_PATTERNS=team patterns test team");
    let expected =
        [(4, "16 hexadecimal digits"), (7, "needs a `text`"), (10, "http://"), (13, "notes.toml:1 already")];
    for (printed, (line, words)) in out.lines().zip(expected) {
        assert!(
            printed.starts_with(&format!("team/notes.toml:{line}: ")) && printed.contains(words),
            "{out}"
        );
    }
    assert!(status == 1 && out.ends_with(" and 5 notes tested, 4 failures\n"), "{out}");

    site.write("team/notes.toml", note(one, "url = 'https://wiki.acme.example'"));
    site.run("patterns test team").assert_refused("notes.toml:3: unknown field `url`");
    site.run("YARNDIAG_PATTERNS=team patterns list").assert_refused("YARNDIAG_PATTERNS names these patterns");
}

#[test]
fn an_anonymized_verdict_has_no_note_and_no_name_from_the_history() {
    let (site, asked) = week();
    write_note(&site, &asked, "text = 'Page the treasury team.'\nlink = 'https://runbooks.example/x'");
    let words = format!("{asked} --history all.jsonl --patterns team");
    site.write("verdict.json", site.run(&format!("{words} --json")).printed());
    site.write("public.json", site.run(&format!("{words} --json --anonymize")).printed());
    let folder = site.path("").file_name().unwrap().to_str().unwrap().to_owned();
    let private =
        regex::Regex::new(&format!(r"treasury|runbooks|billing|orders-|\b(ann|etl)\b|{folder}")).unwrap();
    assert!(private.is_match(&site.read("verdict.json")));
    for words in [
        format!("{words} --anonymize"),
        format!("{words} --anonymize --format html"),
        "verdict.json --anonymize --json".into(),
        "public.json --history all.jsonl --patterns team --json".into(),
    ] {
        let Run { status, out, .. } = site.run(&words);
        assert_eq!((status, private.find(&out).map(|found| found.as_str())), (0, None), "{out}");
        assert!(out.contains(&id(2)), "{out}");
    }
}
