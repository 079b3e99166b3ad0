//! Tests that files from Hadoop's own writers give back the logs that went in. The files are recorded, so
//! this needs no Java.

use crate::common;
use crate::common::files;
use crate::common::uploads::{self, APPLICATION, Way};

/// Checks that the files hold these uploads, read from a path and from a pipe. Returns the warnings of both.
#[track_caller]
fn assert_holds(name: &str, uploads: &[&str]) -> [Vec<String>; 2] {
    let root = common::testdata("aggregated");
    let upload = |name| files::read(&root.join("userlogs").join(name).join(APPLICATION));
    let expected = uploads::joined(uploads.iter().map(upload));
    [Way::Path, Way::Pipe].map(|way| {
        let (found, warnings) = uploads::split(&root.join(name), way);
        assert_eq!(uploads::differences(&found, &expected), [""; 0], "{way:?}");
        warnings
    })
}

#[track_caller]
fn assert_exact(name: &str, uploads: &[&str]) {
    assert_eq!(assert_holds(name, uploads).concat(), [""; 0]);
}

#[test]
fn an_ifile_without_compression_is_read_exactly() {
    assert_exact("ifile-none", &["first"]);
}

#[test]
fn the_uploads_in_a_rolled_ifile_are_joined() {
    assert_exact("ifile-gz-rolled", &["first", "second", "third"]);
}

#[test]
fn an_unfinished_upload_is_reported_and_those_before_it_are_read() {
    for warnings in assert_holds("ifile-gz-unfinished", &["first", "second"]) {
        assert!(warnings.iter().any(|warning| warning.contains("unfinished")), "{warnings:?}");
    }
}

/// Hadoop writes a container's logs in the order of their paths' hashes, so any of them may be first.
#[test]
fn an_ifile_with_no_index_and_a_binary_first_log_is_known_by_its_application() {
    let whole = files::under(&common::testdata("aggregated/ifile-none")).next().unwrap();
    let logs = [(0..=255).cycle().take(100_000).collect(), b"\nERROR the last words\n".to_vec()].concat();
    let file = [&std::fs::read(whole).unwrap()[..32], &logs].concat();
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join(APPLICATION);
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("worker1_8041"), &file).unwrap();
    let (found, warnings) = uploads::split(&folder, Way::Path);
    assert!(found.values().eq([&logs]));
    assert!(warnings.iter().any(|warning| warning.contains("unfinished")), "{warnings:?}");
    // Without the id, nothing tells it from random bytes.
    let refusal = files::split(vec![common::input(file)]).unwrap_err().to_string();
    assert!(refusal.contains("neither text"), "{refusal}");
}

#[test]
fn lzo_is_read_exactly_in_both_formats() {
    assert_exact("ifile-lzo", &["long"]);
    assert_exact("tfile-lzo", &["long"]);
}

/// `hdfs dfs -cat FOLDER/*` concatenates files like this.
#[test]
fn files_that_follow_each_other_in_one_stream_are_all_read() {
    let root = common::testdata("aggregated");
    let file = |name: &str| std::fs::read(files::under(&root.join(name)).last().unwrap()).unwrap();
    let unnamed = |text: &str| {
        let logs = [common::log(1, 9, "stderr", text)];
        [false, true].map(|compressed| {
            let file = common::tfile(&logs, compressed, 64);
            [&file[..], b"indexes", &file[..16]].concat()
        })
    };
    let [plain, compressed] = unnamed("nine\n");
    let logs_in = |bytes: &[u8], step| files::split(vec![common::piped(bytes, step)]).unwrap();
    for parts in [
        vec![plain.clone(), file("tfile-lzo"), compressed.clone(), plain, compressed, file("tfile-lzo")],
        vec![file("ifile-none"), file("ifile-gz-rolled"), file("ifile-lzo")],
    ] {
        let expected = uploads::joined(parts.iter().map(|part| logs_in(part, usize::MAX).0));
        for step in [7, usize::MAX] {
            let (found, warnings) = logs_in(&parts.concat(), step);
            assert_eq!([uploads::differences(&found, &expected), warnings].concat(), [""; 0]);
        }
    }
}
