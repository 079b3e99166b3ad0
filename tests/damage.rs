//! Tests that seeded random damage to a sample of each format leads to a result or an error, and never to a
//! panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use yarndiag::extract;

use crate::common::files::{bzip2, tar, under, xz, zip, zstd};
use crate::common::{LIBRARY, dump, gzip, log, piped, testdata, tfile};

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let record =
        r#"{"ts":"2025-12-31T03:12:07.120Z","level":"WARN","msg":"a\"b","exception":{"class":"a.B"}}"#;
    let logs = [log(1, 1, "stderr", record), log(1, 2, "stdout", "\x1b[31m[main] WARN x\x1b[m\n")];
    let text = dump(&logs);
    let quoted = String::from_utf8_lossy(&text).replace('\n', "\n[1] a > ").into_bytes();
    let page =
        b"<html><h1>Logs for container_1_0001_01_000001</h1><p>Log Type: a<p>Log Length: 3<pre>&lt;b\n</pre>";
    let members: [(&str, &[u8]); 2] = [("a", &text), ("b.gz", &gzip(&text))];
    let aggregated = under(&testdata("aggregated")).filter(|path| path.to_string_lossy().contains("_8041"));
    let files =
        aggregated.chain([testdata("forms/succeeded/app.json")]).map(|path| std::fs::read(path).unwrap());
    let packed = [gzip, zstd, xz, bzip2].map(|pack| pack(&text));
    let others =
        [tar(&members), zip(&members), tfile(&logs, false, 16), tfile(&logs, true, 16), quoted, page.into()];
    files.chain(packed).chain(others).chain([text]).collect()
});

#[derive(Clone, Debug)]
enum Change {
    Byte(u8),
    /// The largest number that a length can hold.
    Huge,
    Gap(usize),
    Cut,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => any::<u8>().prop_map(Change::Byte),
        2 => Just(Change::Huge),
        1 => (1..200usize).prop_map(Change::Gap),
        1 => Just(Change::Cut),
    ]
}

fn check_damaged_samples(rounds: u32) {
    let config = ProptestConfig { cases: rounds, rng_seed: RngSeed::Fixed(6), ..Default::default() };
    let changes = prop::collection::vec((any::<Index>(), change()), 1..5);
    proptest!(config, |(sample in any::<Index>(), changes in changes, step in 1..9000usize)| {
        let mut bytes = sample.get(&SAMPLES).clone();
        for (place, change) in changes {
            let (at, end) = (place.index(bytes.len() + 1), bytes.len());
            match change {
                Change::Byte(byte) => drop(bytes.splice(at..end.min(at + 1), [byte])),
                Change::Huge => drop(bytes.splice(at..end.min(at + 4), [0x7f, 0xff, 0xff, 0xff])),
                Change::Gap(length) => drop(bytes.drain(at..end.min(at + length))),
                Change::Cut => bytes.truncate(at),
            }
        }
        match extract::list(vec![piped(bytes, step)], &LIBRARY) {
            Ok(listing) => prop_assert!(listing.containers.iter().flat_map(|container| &container.logs).all(|log| log.bytes < 1 << 20)),
            Err(error) => prop_assert!(error.to_string().starts_with("no logs were read") || error.to_string().contains("no logs of"), "{error}"),
        }
    });
}

#[test]
fn a_sample_of_damage_never_panics() {
    check_damaged_samples(60);
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn damage_never_panics() {
        super::check_damaged_samples(3000);
    }
}
