//! Tests that seeded random secrets and personal data reach no output, whatever their form and their place in
//! a run's logs.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use yarndiag::render::{self, Verbosity};
use yarndiag::{Extras, Verdict};

use crate::common::story::{job_failed, records};
use crate::common::{LIBRARY, chinese, dump, input, log};

const FRAME: &str = "\tat com.acme.Db.open(Db.java:7)";

/// Ways to write a key and its value. `¶` stands for the key and `§` for the value.
const WAYS: &[&str] = &[
    "¶=§",
    "¶: §",
    "java -D¶=§ Main",
    "job --¶ § --day 1",
    "['job', '--¶', '§']",
    "export ¶=\"§\"",
    "{\"¶\": \"§\", \"day\": 1}",
    "{\\\"¶\\\":\\\"§\\\"}",
    "WITH ('¶' = '§')",
    "Map(day -> 1, ¶ -> §)",
    "Config(day=1, ¶=§)",
    "conf.set(\"¶\", \"§\")",
    "jdbc:mysql://db/shop?¶=§&ssl=true",
    "url=db%3F¶%3D§",
    "<name>¶</name>\n  <value>§</value>",
];
const WORDS: &[&str] = &[
    "password",
    "passwd",
    "pwd",
    "psw",
    "secret",
    "token",
    "pass",
    "pw",
    "api.key",
    "access.key",
    "secret.key",
    "credentials",
    "sk",
    "auth",
    "delegation",
    "user.info",
    "signature",
    "jsessionid",
];
/// Forms in which a secret has no key, and is recognised by its position.
const PLACES: &[&str] = &[
    "ftp://etl:§@files/in",
    "https://§@git.example.com/etl.git",
    "etl/§@//ora:1521/shop",
    "etl:§@tcp(db:3306)/shop",
    "sqlplus -s etl/§",
    "mysql -h db -p§ shop",
    "['beeline', '-n', 'etl', '-p', '§']",
    "loader -u etl -p §",
    "redis-cli -h cache -a §",
    "ldapsearch -D cn=etl -w §",
    "curl -u etl:§ files",
    "curl --user etl:§ files",
    "echo § | kinit etl",
    "echo § | sudo -S id",
    "expdp etl/§ schemas=shop",
    "db2 connect to shop user etl using §",
    "acl digest:etl:§",
    "ftp%3A%2F%2Fetl%3A§%40files",
    "ks.load(in, \"§\".toCharArray())",
    "pymysql.connect(HOST, user, '§', db)",
    "get(url, auth=('etl', '§'))",
    "DriverManager.getConnection(url, \"etl\", \"§\")",
    "ftp.login('etl', '§')",
    "new BasicAWSCredentials(id, \"§\")",
    "CREATE USER etl IDENTIFIED BY '§'",
    "Authorization: Bearer §",
    "Cookie: session=§",
    "数据库密码是§，请检查",
    "口令：§",
];
/// Messages that hold a name or a number. Few of them say what kind of value it is.
const MESSAGES: &[&str] = &[
    "§",
    "no contract for § today",
    "bad record: {\"who\":\"§\",\"day\":1}",
    "Duplicate entry '§' for key 'PRIMARY'",
    "Key (who)=(§) already exists.",
    "Row(day=1, who=§)",
    "17,§,x",
    "cannot read /in/§/part-0",
    "[§] is not allowed",
    "用户§不存在",
];

/// Generates a key that contains a word for a secret, in one of the usual spellings.
fn key() -> impl Strategy<Value = String> {
    let (before, after) = (select(&["", "db", "spark.sink"][..]), select(&["", "", "ro", "mysql", "2"][..]));
    (before, select(WORDS), after, 0..4).prop_map(|(before, word, after, spelling)| {
        let dotted = format!("{before}.{word}.{after}");
        let parts = dotted.split('.').filter(|part| !part.is_empty());
        let capitalised = |part: &str| part[..1].to_uppercase() + &part[1..];
        match spelling {
            0 => parts.collect::<Vec<_>>().join("."),
            1 => parts.collect::<Vec<_>>().join("-"),
            2 => parts.collect::<Vec<_>>().join("_").to_uppercase(),
            _ => parts
                .enumerate()
                .map(|(nth, word)| if nth == 0 { word.into() } else { capitalised(word) })
                .collect(),
        }
    })
}

/// Generates text that shows a value to be a secret. `§` stands for the value.
fn mark() -> impl Strategy<Value = String> {
    let named = (select(WAYS), key()).prop_map(|(way, key)| way.replace('¶', &key));
    prop_oneof![2 => named, 1 => select(PLACES).prop_map(String::from)]
}

fn personal() -> impl Strategy<Value = String> {
    prop_oneof![
        "Zq[a-z]{3,6} Xq[a-z]{3,8}",
        "zq[a-z]{3,6}([._-][a-z]{3})?[0-9]{0,3}",
        r"zq[a-z]{4}@xq[a-z]{4}\.(com|cn|org)",
        "1[3-9][0-9]{8}[1-9]",
        "4[0-9]{3}( [0-9]{4}){3}",
        "[1-8][0-9]{2}-[0-9]{2}-[0-9]{4}",
        "[1-6][0-9]{16}[1-9X]",
        "[赵钱孙周吴郑][伟芳娜敏静]{1,2}",
        "Иван[а-я]{2,4}",
    ]
}

/// A failed Flink run whose cause has this message. `place` chooses which of six other lines holds `extra`.
fn run(message: &str, extra: &str, place: usize) -> Vec<u8> {
    let at = |number: usize| if number == place { extra } else { "nothing" };
    let master = records(&[
        (0, "INFO Starting YarnApplicationClusterEntryPoint (Version: 1.17.2, Scala: 2.12)"),
        (0, &format!("INFO Starting with {}", at(0))),
        (1, &format!("WARN Alert not sent\ncom.acme.AlertException: {}\n{FRAME}", at(1))),
        (2, &format!("INFO Working on {}", at(2))),
        (3, &job_failed(&format!("com.acme.OddException: {message}\n{FRAME}"))),
        (4, &format!("INFO Cleaning up {}", at(3))),
    ]);
    let quiet = "2025-12-31 03:00:00,000 INFO Job - Working\n".repeat(50);
    let options = format!("export JOB_OPTS=\"{}\"\n", at(4).replace('\n', " "));
    let printed = format!("{quiet}{}\n{quiet}", at(5));
    dump(&[
        log(1, 1, "jobmanager.log", master),
        log(1, 1, "launch_container.sh", options),
        log(1, 2, "stdout", printed),
    ])
}

/// The verdict on such a run, with passages, reasoning and a comparison with a good run.
fn verdict(message: &str, extra: &str, place: usize) -> Verdict {
    let mut extras = Extras::default();
    (extras.passages, extras.reasoning) = (true, true);
    let good = run("nothing", extra, if place == PLACES_IN_RUN { 4 } else { PLACES_IN_RUN });
    extras.baseline = Some(yarndiag::baseline(vec![input(good)], &LIBRARY).unwrap());
    yarndiag::explain_with(vec![input(run(message, extra, place))], &LIBRARY, &extras).unwrap().remove(0)
}

/// The number of places in the failed run. As a `place`, it puts `extra` into the good run instead.
const PLACES_IN_RUN: usize = 6;

fn outputs(verdict: Verdict) -> String {
    let options = crate::common::options(5000, Verbosity::Traces, &[]);
    let verdicts = [chinese(&verdict), verdict];
    let pages = [render::text, render::markdown, render::html].map(|render| render(&verdicts, &options));
    pages.concat() + &verdicts.iter().map(render::json).collect::<String>()
}

/// What `grep`, `merge` and `errors` print of a run.
fn log_outputs(run: &[u8]) -> String {
    let commands = [&["grep", "."][..], &["merge"], &["errors", "--json"]];
    commands.map(|command| crate::common::command::run(command, run).out).concat()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() }
}

const SECRET: &str = "[A-Z][a-z]{2}[0-9][A-Za-z0-9]{4,12}[!#_-]?[0-9][a-z]";

fn check_masking(rounds: u32) {
    proptest!(seeded(rounds), |(mark in mark(), secret in SECRET)| {
        let masked = yarndiag::mask_secrets(&mark.replace('§', &secret));
        prop_assert!(!masked.contains(&secret[..6]) && !masked.contains(&secret[secret.len() - 5..]), "{masked}");
    });
}

/// The cause's message repeats a secret, and only another line shows that it is one.
fn check_echoed_secrets(rounds: u32) {
    let echoes = select(&["For input string: \"§\"", "§ was refused", "cannot open /keys/§.txt"][..]);
    proptest!(seeded(rounds), |(mark in mark(), secret in SECRET, echo in echoes, place in 0..=PLACES_IN_RUN)| {
        let verdict = verdict(&echo.replace('§', &secret), &mark.replace('§', &secret), place);
        let title = &verdict.root_cause.as_ref().unwrap().title;
        prop_assert_eq!(title, &format!("OddException: {}", echo.replace('§', "******")));
        prop_assert!(!outputs(verdict).contains(&secret[..8]));
        let lines = log_outputs(&run(&echo.replace('§', &secret), &mark.replace('§', &secret), place));
        prop_assert!(place == PLACES_IN_RUN || !lines.contains(&secret[..8]), "{lines}");
    });
}

fn check_personal_data(rounds: u32) {
    proptest!(seeded(rounds), |(
        (message, other) in (select(MESSAGES), select(MESSAGES)),
        (first, second) in (personal(), personal()),
        place in 0..=PLACES_IN_RUN,
    )| {
        let mut verdict = verdict(&message.replace('§', &first), &other.replace('§', &second), place);
        prop_assert!(render::json(&verdict).contains(&first));
        verdict.anonymize();
        let outputs = outputs(verdict);
        let private = [first.as_str(), &second, "zq", "Zq", "xq", "Xq"];
        let leak = outputs.lines().find(|line| private.iter().any(|text| line.contains(text)));
        prop_assert_eq!(leak, None);
        prop_assert!(outputs.contains("com.acme.OddException") && outputs.contains(FRAME.trim()));
    });
}

#[test]
fn a_secret_is_masked_in_a_sample_of_forms() {
    check_masking(500);
}

#[test]
fn a_few_secrets_that_another_line_marks_are_in_no_output() {
    check_echoed_secrets(12);
}

#[test]
fn a_sample_of_personal_data_is_in_no_anonymized_output() {
    check_personal_data(12);
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn a_secret_is_masked_in_any_form() {
        super::check_masking(5000);
    }

    #[test]
    #[ignore = "slow"]
    fn a_secret_that_any_line_marks_is_in_no_output() {
        super::check_echoed_secrets(300);
    }

    #[test]
    #[ignore = "slow"]
    fn personal_data_is_in_no_anonymized_output() {
        super::check_personal_data(300);
    }
}
