//! Tests which applications a scan finds in each folder layout, and what it writes for them.

use std::fs;

use yarndiag::Verdict;
use yarndiag::verdict::Outcome;

use super::{Site, container, folder, id, lines, link, logs, numbers};
use crate::common::files::{tar, under, xz, zip};
use crate::common::{dump, gzip, testdata, tfile};

/// Applications 1 to 11, each in another layout.
fn every_layout() -> Site {
    let site = Site::with_applications([1]);
    site.aggregate(&format!("logs/etl/bucket-logs-tfile/0002/{}", id(2)), &logs(2));
    let each = |number, path: &dyn Fn(&super::Log) -> String, bytes: fn(&super::Log) -> Vec<u8>| {
        logs(number).iter().for_each(|log| site.write(&format!("logs/{}", path(log)), bytes(log)));
    };
    each(3, &|log| format!("{}/userlogs/{}/{}/stderr", log.host, id(3), log.container), |log| {
        log.bytes.clone()
    });
    each(4, &|log| format!("containers/{}/{}/stderr.gz", id(4), log.container), |log| gzip(&log.bytes));
    each(5, &|log| format!("loghub/{}/{}.log", id(5), log.container), |log| log.bytes.clone());
    each(6, &|log| format!("out/{}_8041/{}", log.host, log.container), |log| dump(std::slice::from_ref(log)));
    site.write(&format!("logs/dumps/{}.txt", id(7)), dump(&logs(7)));
    site.write("logs/dumps/friday.txt.gz", gzip(&dump(&logs(8))));
    site.aggregate("logs/renamed", &logs(9));
    site.write("logs/dumps/both.txt", dump(&[logs(10), logs(11)].concat()));
    site
}

#[test]
fn each_line_is_the_verdict_of_its_locations() {
    let site = every_layout();
    let run = site.scan("logs --out -");
    assert_eq!(run.err, "yarndiag: 11 applications: 11 read (6 failed)\n");
    assert_eq!(numbers(&run.out), Vec::from_iter(1..=11));
    for (number, line) in (1..).zip(lines(&run.out)) {
        let scan = line.scan.unwrap();
        let alone =
            site.command(&format!("--json --app {}", id(number))).args(&scan.locations).output().unwrap();
        let mut alone: Verdict = serde_json::from_slice(&alone.stdout).unwrap();
        alone.application.user = [1, 2, 9].contains(&number).then(|| "etl".into());
        alone.passages.clear();
        assert_eq!(line.verdict, alone);
        assert_eq!(
            (alone.containers.len(), scan.time.unwrap().to_string()),
            (2, "2025-12-20T03:12:07".into())
        );
    }
    assert!(!run.out.contains('\u{9b}') && run.out.contains(r"订单 \u009b2J"));
}

#[test]
fn neither_threads_nor_the_way_to_name_the_roots_change_a_byte() {
    let site = every_layout();
    let lines = site.fresh("logs --threads 1");
    for words in
        ["logs --threads 13", "./logs/ logs", "logs/dumps logs/etl/../../logs logs/renamed/worker1_8041"]
    {
        assert_eq!(site.fresh(words), lines, "{words}");
    }
    assert_eq!(
        site.fresh(&format!("{} {}/worker1_8041", folder(1), folder(1))),
        lines[..=lines.find('\n').unwrap()]
    );
}

#[test]
fn the_parts_of_a_list_give_the_same_lines() {
    let site = every_layout();
    let mut parts = String::new();
    for part in site.scan("logs --list").out.lines().collect::<Vec<_>>().chunks(5) {
        site.write("part", part.join("\r\n"));
        let mut command = site.command("scan --from-list - --out -");
        command.stdin(fs::File::open(site.path("part")).unwrap());
        parts += &super::Run::execute(command).out;
    }
    assert_eq!(parts, site.fresh("logs"));

    site.write("list", site.scan("logs/etl/logs --list").out);
    fs::remove_dir_all(site.path(&folder(1))).unwrap();
    let gone = lines(&site.fresh("--from-list list")).remove(0);
    assert!(gone.scan.unwrap().error.unwrap().contains("No such file"));
    assert_eq!(site.fresh("--from-list list --user ana"), "");
    let wrong = site.run("scan --from-list logs/dumps/both.txt --out -");
    assert!(
        wrong.status == 2 && wrong.err.contains("both.txt:1 is not a line of `scan --list`"),
        "{}",
        wrong.err
    );
}

#[test]
fn an_archive_gives_the_verdicts_of_its_folder() {
    let site = every_layout();
    let verdicts = |words| lines(&site.fresh(words)).into_iter().map(|line| line.verdict).collect::<Vec<_>>();
    let name = |file: &std::path::Path| file.strip_prefix(site.path("")).unwrap().display().to_string();
    let mut files: Vec<_> =
        under(&site.path("logs")).map(|file| (name(&file), fs::read(file).unwrap())).collect();
    files.push(("README".into(), b"Logs of December\n".into()));
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    for (name, bytes) in
        [("all.tar", tar(&files)), ("all.tar.xz", xz(&tar(&files))), ("all.zip", zip(&files))]
    {
        site.write(name, bytes);
        assert_eq!(verdicts(name), verdicts("logs"), "{name}");
    }
    assert!(site.scan("all.zip --out -").err.contains("all.zip!/README names no application"));

    let whole = gzip(&tar(&files));
    site.write("cut.tar.gz", &whole[..whole.len() * 3 / 4]);
    let cut = verdicts("cut.tar.gz");
    assert!(cut.len() > 1 && cut.iter().all(|verdict| verdict.partial));
}

#[test]
fn an_application_in_several_places_has_one_line() {
    let site = Site::new();
    site.aggregate(&format!("logs/etl/logs-tfile/{}", id(1)), &logs(1)[..1]);
    site.aggregate(&format!("logs/etl/bucket-logs-tfile/0001/{}", id(1)), &logs(1));
    site.write(&format!("node/{}/stdout", container(1, 3)), "done\n");
    let [line] = &lines(&site.fresh("logs node"))[..] else { panic!() };
    assert_eq!((line.verdict.containers.len(), line.scan.as_ref().unwrap().locations.len()), (3, 3));
}

#[test]
fn the_user_comes_from_the_file_or_else_from_the_folder() {
    let site = Site::new();
    let ifile = under(&testdata("aggregated/ifile-none")).next().unwrap();
    site.write(&format!("backup/logs-ifile/{}/worker1_8041", id(7)), fs::read(ifile).unwrap());
    site.write(&format!("ana/logs/{}/worker1_8041", id(8)), "");
    site.write(&format!("ana/logs/{}/dump.txt", id(9)), dump(&logs(9)));
    let users: Vec<_> =
        lines(&site.fresh(".")).into_iter().map(|line| line.verdict.application.user).collect();
    assert_eq!(users, [Some("etl".into()), Some("ana".into()), None]);
}

#[test]
fn what_belongs_to_no_application_is_named_and_gets_no_line() {
    let site = Site::with_applications([1]);
    site.write("logs/earlier.jsonl", site.fresh("logs").replace("_0001", "_0002"));
    site.write(
        "logs/notes\x1b.txt",
        "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n",
    );
    site.write("logs/application_2024_01.log", "");
    site.write("logs/.hidden", dump(&logs(3)));
    link("..", site.path("logs/etl/up"));
    link("itself", site.path("logs/etl/logs/itself"));
    link("etl", site.path("logs/same"));
    assert!(std::process::Command::new("mkfifo").arg(site.path("logs/pipe")).status().unwrap().success());
    let run = site.scan("logs --out -");
    assert_eq!(numbers(&run.out), [1]);
    for said in [
        "earlier.jsonl was not read: it holds verdicts",
        "notes\\u{1b}.txt names no application",
        "application_2024_01.log",
        "up is a link to a folder above it",
        "itself was not read",
        "pipe is a pipe",
    ] {
        assert!(run.err.contains(said), "{said}: {}", run.err);
    }
    assert_eq!(run.summary(), "1 application: 1 read (1 failed); 1 folder skipped; 5 files skipped");
}

#[test]
fn an_unreadable_application_has_a_line_that_says_why() {
    let site = Site::with_applications([4, 5]);
    fs::create_dir_all(site.path(&folder(1))).unwrap();
    site.write(&format!("{}/worker1_8041", folder(2)), &tfile(&logs(2), false, 1000)[..30]);
    site.write(&format!("logs/{}.txt", id(3)), dump(&logs(9)));
    let run = site.scan("logs --failed --out -");
    assert_eq!(numbers(&run.out), [1, 2, 3, 5]);
    for (line, why) in lines(&run.out).into_iter().zip(["holds no files", "cut short", &id(9)]) {
        assert_eq!(line.verdict.outcome, Outcome::Unknown);
        assert!(line.scan.unwrap().error.unwrap().contains(why), "{why}");
    }
    assert_eq!(run.summary(), "5 applications: 1 read (1 failed), 3 unreadable, 1 filtered out");
}

mod slow {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn a_large_application_is_the_same_on_several_threads() {
        let (site, mut large) = (Site::with_applications([1, 4, 5]), logs(3));
        large[1].bytes = format!("25/12/20 03:00:00 INFO Orders: {}\n", "x".repeat(4000)).repeat(8500).into();
        site.write(&format!("{}/dump.txt", folder(3)), dump(&large));
        let text = site.fresh("logs --threads 3");
        assert_eq!(text, site.fresh("logs --threads 1"));
        assert_eq!(lines(&text)[1].verdict.outcome, Outcome::Failed);
    }
}
