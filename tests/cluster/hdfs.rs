//! Tests for ViewFS and Hadoop archives. Their files are on this machine, and `lab/check` reads them from HDFS.

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::Path;

use yarndiag::{Input, Verdict};

use super::gateway::{APP, Gateway, HEAP, ID, manager, report};
use crate::common::{LIBRARY, files, log, testdata, tfile};

/// A gateway that has one application's logs in `logs/etl/logs`, and these settings. In a value, `HERE` stands for
/// the gateway's folder.
fn gateway_with(settings: &[(&str, &str)]) -> Gateway {
    let gateway = Gateway::new(&[]).with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]);
    let here = format!("file://{}", gateway.folder.path().display());
    let settings = settings.iter().map(|(key, value)| (key.to_string(), value.replace("HERE", &here)));
    gateway.configure("core-site.xml", settings);
    gateway
}

/// Checks that the input gives a complete verdict with the cause that is in the logs, and returns its JSON.
#[track_caller]
fn assert_finds_cause(gateway: &Gateway, input: &str) -> String {
    let json = gateway.run(&["--json", input]).unwrap();
    let verdict: Verdict = serde_json::from_str(&json).unwrap();
    assert!(!verdict.partial && json.contains("Java heap space"), "{input}: {json}");
    json
}

#[test]
fn each_kind_of_link_leads_to_its_target() {
    for (link, target, folder) in [
        ("link./data/app-logs", "HERE/logs", "/data/app-logs/etl/logs"),
        ("link./data/app-logs/", "HERE/logs/", "/data/app-logs/etl/logs"),
        ("linkFallback", "HERE", "/logs/etl/logs"),
        ("linkMergeSlash", "HERE/logs", "/etl/logs"),
        (r"linkRegex.^/home/(\w+)", "HERE/logs/$1", "/home/etl/logs"),
    ] {
        let gateway = gateway_with(&[(&format!("fs.viewfs.mounttable.prod.{link}"), target)]);
        assert_finds_cause(&gateway, &format!("viewfs://prod{folder}"));
    }
}

#[test]
fn an_address_without_a_name_means_the_default_mount_table() {
    let link = |table| format!("fs.viewfs.mounttable.{table}.link./app-logs");
    for (table, setting, server) in [
        ("default", ("fs.defaultFS", "hdfs://other"), ""),
        ("prod", ("fs.viewfs.mounttable.default.name.key", "prod"), ""),
        ("prod", ("fs.defaultFS", "viewfs://prod"), "prod"),
    ] {
        let gateway = gateway_with(&[(&link(table), "HERE/logs"), setting]);
        assert_finds_cause(&gateway, "viewfs:///app-logs");
        let refusal = gateway.run(&["viewfs:///app-logs/nothing"]).unwrap_err();
        assert!(refusal.contains(&format!("viewfs://{server}/app-logs/nothing")), "{refusal}");
    }
}

#[test]
fn an_id_is_found_when_the_log_folder_is_one_of_the_mount_tables_own() {
    let gateway = gateway_with(&[
        ("fs.defaultFS", "viewfs:///"),
        ("fs.viewfs.mounttable.default.link./tmp/logs/etl", "HERE/logs/etl"),
        ("fs.viewfs.mounttable.default.link./lake", "ofs://never/used"),
    ]);
    let forgetful = manager(Vec::new());
    gateway.configure(
        "yarn-site.xml",
        [("yarn.resourcemanager.webapp.address".into(), forgetful.address.clone())],
    );
    assert_finds_cause(&gateway, ID);
}

#[test]
fn a_folder_of_the_mount_table_holds_its_links_and_what_they_do_not_hide_of_the_fallback() {
    let gateway = gateway_with(&[
        ("fs.viewfs.mounttable.prod.linkFallback", "HERE/old"),
        ("fs.viewfs.mounttable.prod.link./etl", "HERE/logs/etl"),
    ]);
    for (folder, name) in [("old/etl", "hidden"), ("old/etl-2024", "shown")] {
        fs::create_dir_all(gateway.path(folder)).unwrap();
        fs::write(gateway.path(folder).join("worker2_8041"), tfile(&[log(1, 2, name, "text\n")], true, 4096))
            .unwrap();
    }
    let listing = gateway.run(&["ls", "viewfs://prod/"]).unwrap();
    assert_eq!(
        ["stderr", "shown", "hidden"].map(|name| listing.contains(name)),
        [true, true, false],
        "{listing}"
    );
}

#[test]
fn a_path_that_the_mount_table_cannot_resolve_is_refused_with_the_reason() {
    let gateway = gateway_with(&[
        ("fs.viewfs.mounttable.prod.link./logs", "HERE/logs"),
        ("fs.viewfs.mounttable.prod.link./loop", "viewfs://prod/loop"),
        ("fs.viewfs.mounttable.prod.link./lake", "ofs://ozone/lake"),
        ("fs.viewfs.mounttable.prod.linkNfly.minReplication=2./both", "HERE/a,HERE/b"),
    ]);
    for (address, reason) in [
        ("viewfs:///logs", "no mount table called default"),
        ("viewfs://prod/logs-old", "no link in the mount table"),
        ("viewfs://prod/logs/../logs", "no link in the mount table"),
        ("viewfs://prod/loop", "from ViewFS to ViewFS"),
        ("viewfs://prod/lake/a", "leads to ofs://ozone/lake/a"),
        ("viewfs://prod/both", "linkNfly"),
    ] {
        let refusal = gateway.run(&[address]).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

const ARCHIVE: &str = "application_1700000000000_0007.har";

/// The files of an application's folder that Hadoop's own tool archived.
fn archived() -> files::Files {
    files::read(&testdata("archived").join(ID))
}

/// What `split` makes of a folder with these files.
fn split(content: &files::Files) -> (files::Files, Vec<String>) {
    let folder = files::folder_of(content.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice())));
    files::split(Input::from_path(folder.path()).unwrap()).unwrap()
}

/// The bytes of the only file in one of the folders of `testdata/aggregated`.
fn aggregated(name: &str) -> Vec<u8> {
    fs::read(files::under(&testdata("aggregated").join(name)).next().unwrap()).unwrap()
}

#[test]
fn an_archive_gives_the_logs_of_the_files_that_were_packed() {
    let packed = files::Files::from([
        ("worker1.example.com_8041".into(), aggregated("tfile-lzo")),
        ("worker2.example.com_8041_1798788394151".into(), aggregated("ifile-gz-rolled")),
    ]);
    let expected = (split(&packed).0, Vec::new());
    assert_eq!(split(&archived()), expected);
    let renamed = archived().into_iter().map(|(path, bytes)| (path.replace(ARCHIVE, "copy"), bytes));
    assert_eq!(split(&renamed.collect()), expected);
}

/// An archive of two nodes' TFiles, each in a part of its own. The second node's has the cause.
fn two_parts() -> files::Files {
    let nodes =
        [log(1, 2, "stdout", "working\n"), log(1, 1, "stderr", HEAP)].map(|it| tfile(&[it], true, 4096));
    let mut index = String::from("%2F dir 1700000000000+493+etl+hadoop 0 0 worker1_8041 worker2_8041 \n");
    let mut archive = files::Files::new();
    for (part, bytes) in nodes.into_iter().enumerate() {
        let (node, length) = (part + 1, bytes.len());
        index += &format!("%2Fworker{node}_8041 file part-{part} 0 {length} 1700000000000+416+etl+hadoop \n");
        archive.insert(format!("{ARCHIVE}/part-{part}"), bytes);
    }
    let others = [("_index", index.as_str()), ("_masterindex", "3 \n"), ("_SUCCESS", "")];
    archive.extend(others.map(|(name, text)| (format!("{ARCHIVE}/{name}"), text.into())));
    archive
}

fn write(folder: &Path, content: files::Files) {
    for (path, bytes) in content {
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
}

#[test]
fn an_archived_application_is_read_by_its_id_and_through_a_mount_table() {
    let server = manager(vec![(APP, report("FAILED", "SUCCEEDED", ""))]);
    let gateway = Gateway::new(&[&server]);
    let logs = gateway.path("logs");
    write(&logs.join("etl/logs").join(ID), two_parts());
    let link = ("fs.viewfs.mounttable.prod.link./logs".into(), format!("file://{}", logs.display()));
    gateway.configure("core-site.xml", [link]);
    for input in [ID, "viewfs://prod/logs"] {
        assert!(assert_finds_cause(&gateway, input).contains("worker2"), "only the index names the node");
    }
}

#[test]
fn a_scan_reads_an_archive_wherever_it_lies() {
    for (folder, name) in
        [(format!("etl/logs/{ID}"), ARCHIVE), ("saved".into(), ARCHIVE), ("saved".into(), "all.har")]
    {
        let gateway = Gateway::new(&[]);
        let archive = two_parts().into_iter().map(|(path, bytes)| (path.replace(ARCHIVE, name), bytes));
        write(&gateway.path("logs").join(&folder), archive.collect());
        gateway.run(&["scan", "logs", "--out", "scan.jsonl"]).unwrap();
        let line = fs::read_to_string(gateway.path("scan.jsonl")).unwrap();
        let verdict: Verdict = serde_json::from_str(&line).unwrap();
        assert!(verdict.root_cause.is_some() && verdict.warnings.is_empty(), "{line}");
        assert!(line.contains("worker2"), "only the index names the node");
    }
}

#[test]
fn without_a_sound_index_the_parts_are_read_with_a_warning() {
    let (index_path, logs) = (format!("{ARCHIVE}/_index"), split(&two_parts()).0);
    let index = String::from_utf8(two_parts().remove(&index_path).unwrap()).unwrap();
    let (first_lines, last_line) = index.split_at(index.rfind("%2F").unwrap());
    let damaged = [first_lines, &index.replace(" file ", " fi?e "), &format!("{index}{last_line}"), ""];
    for index in damaged.map(Some).into_iter().chain([None]) {
        let mut archive = two_parts();
        archive.remove(&index_path);
        archive.extend(index.map(|text| (index_path.clone(), text.into())));
        let (found, warnings) = split(&archive);
        assert_eq!(found, logs, "{index:?}");
        assert!(matches!(&warnings[..], [only] if only.starts_with("the index of ")), "{warnings:?}");
    }
}

#[test]
fn a_part_that_is_missing_or_cut_short_gives_a_warning_and_the_others_are_read() {
    let part = format!("{ARCHIVE}/part-0");
    for (kept, reason) in [(None, "part-0 of "), (Some(0), "cut short"), (Some(40), "cut short")] {
        let mut archive = two_parts();
        let bytes = archive.remove(&part).unwrap();
        archive.extend(kept.map(|length| (part.clone(), bytes[..length].into())));
        let (found, warnings) = split(&archive);
        assert_eq!(found, files::files(&[log(1, 1, "stderr", HEAP)]));
        assert!(matches!(&warnings[..], [only] if only.contains(reason)), "{warnings:?}");
    }
}

#[test]
fn an_archive_in_a_tar_is_read_without_its_index() {
    let archive = two_parts();
    let members: Vec<_> = archive.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice())).collect();
    let tar = Input::from_reader("logs.tar", Cursor::new(files::tar(&members)));
    assert_eq!(files::split(vec![tar]).unwrap(), (split(&archive).0, Vec::new()));
}

/// An IFile's earlier uploads each end with an index, so one that breaks off there looks complete.
#[test]
fn a_download_that_fails_right_after_an_ifiles_index_is_reported() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the DataNode is down"))
        }
    }
    let download = Cursor::new(aggregated("ifile-gz-rolled")).chain(Broken);
    let verdict = yarndiag::explain(vec![Input::from_reader("worker1_8041", download)], &LIBRARY);
    let verdict = &verdict.unwrap()[0];
    assert!(verdict.partial && verdict.warnings.iter().any(|it| it.contains("the DataNode is down")));
}
