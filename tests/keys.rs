//! Every configuration key that a pattern names is in the engine's own jars, in each version that gets the
//! advice. `lab/keys` makes the lists in `testdata/keys`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufReader, read_to_string};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

/// Prefixes that pass a key on to another product, and what they are replaced by.
const PASS_ON: &[(&str, &str)] = &[
    ("spark.hadoop.", ""),
    ("flink.hadoop.", ""),
    ("properties.", ""),
    ("kafka.", ""),
    ("debezium.", ""),
    ("s3.", "fs.s3a."),
];

/// Dotted words that look like keys and are not.
const NO_KEYS: &[&str] = &[
    "catalog.database.table", // how to write a name
    "database.table",
    "hadoop.dll",                          // a file
    "information_schema.innodb_trx",       // a table in MySQL
    "io.netty.tryReflectionSetAccessible", // a system property
    "oracle.jdbc.timezoneAsRegion",        // a system property
    "spark.hadoop",                        // the prefix alone
];

/// The prefixes of keys that no list can hold, and that are accepted unchecked.
const UNLISTED: &[&str] = &[
    "allowed.system.users", // read by YARN's container-executor, which is written in C
    "es.",                  // elasticsearch-hadoop, whose jar was not to be had
    "fs.s3.maxConnections", // EMRFS, which is not published
    "hive.mapred.supports.subdirectories", // Hive 1, which has no list
    "ignore.malformed.json", // the OpenX SerDe, which is not on Maven Central
    "json.timestamp-format.standard", // Flink puts a format's name before its options at run time
    "kafkaConsumer.pollTimeoutMs", // Spark ignores an option's case, and holds this one in lower case
];

/// Matches a word, along with any sign before it that makes it part of a path and any sign after it that
/// makes it a call.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:-D|-yD)?(/?[\w*][\w*-]*(?:\.[\w*-]+)+\(?)").unwrap());
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[^}]*\}|<\w+>").unwrap());
/// The parts of a key that the user names: a queue, an account, a catalog, a variable.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"\*(\.dfs\.core\.windows\.net)?|[A-Z][A-Z0-9_]+\b|spark_catalog";
    Regex::new(&format!(r"((?<queues>capacity)\.root)?(\.({name}))+")).unwrap()
});
static NO_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let rules = [
        r"^[^a-z]|\($",                                     // numbers, paths, classes and calls
        r"^(org|com|java|javax|jdk|sun|pyspark|pyflink)\.", // packages and Java's system properties
        r"^root\.",                                         // queues
        r"\.[A-Z][A-Z0-9]*[a-z]\w*(\.\w+)?$",               // classes in other packages
        r"\.(xml|sh|log|out|err|cfg|conf|yaml|properties|jar|zip|gz|py|txt|so)$", // files
    ];
    Regex::new(&rules.join("|")).unwrap()
});

static LISTS: LazyLock<Vec<List>> = LazyLock::new(|| files("testdata/keys", "xz").map(List::open).collect());

#[derive(Deserialize)]
struct Patterns {
    pattern: Vec<Pattern>,
}

#[derive(Deserialize)]
struct Pattern {
    id: String,
    engine: Option<String>,
    #[serde(default)]
    explanation: String,
    #[serde(default)]
    fix: Vec<Fix>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fix {
    engine: Option<String>,
    since: Option<String>,
    before: Option<String>,
    text: String,
    settings: BTreeMap<String, String>,
}

struct List {
    product: String,
    version: String,
    keys: BTreeSet<String>,
}

impl List {
    fn open(path: PathBuf) -> Self {
        let name = path.file_name().unwrap().to_str().unwrap().trim_end_matches(".txt.xz");
        let (product, version) = name.rsplit_once('-').unwrap();
        let text =
            read_to_string(lzma_rust2::XzReader::new(BufReader::new(File::open(&path).unwrap()), false));
        let keys = text.unwrap().lines().map(str::to_owned).collect();
        Self { product: product.into(), version: version.into(), keys }
    }

    fn has(&self, key: &str) -> bool {
        let key = NAME.replace_all(key, "$queues.*");
        if let Some(start) = key.strip_suffix(".*") {
            let prefix = format!("{start}.");
            let next = self.keys.range::<String, _>(&prefix..).next();
            return self.keys.contains(start) || next.is_some_and(|next| next.starts_with(&prefix));
        }
        // A star in the list stands for any one part, as in `fs.*.impl`.
        let parts: Vec<_> = key.split('.').collect();
        let starred = |at: usize| [&parts[..at], &["*"], &parts[at + 1..]].concat().join(".");
        self.keys.contains(&*key) || (1..parts.len()).any(|at| self.keys.contains(&starred(at)))
    }

    fn gets(&self, fix: &Fix) -> bool {
        let numbers =
            |version: &str| version.split('.').map(|part| part.parse().unwrap()).collect::<Vec<u32>>();
        let version = numbers(&self.version);
        let is_old = match self.product.as_str() {
            "flink" => version < vec![1, 11],
            "spark" => version < vec![2, 3],
            _ => false,
        };
        // A fix's text may ignore the oldest versions, but its settings are applied exactly as printed.
        (!is_old || fix.before.is_some() || !fix.settings.is_empty())
            && fix.since.as_deref().is_none_or(|since| version >= numbers(since))
            && fix.before.as_deref().is_none_or(|before| version < numbers(before))
    }
}

fn files(folder: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let walk = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    let paths = walk.into_iter().map(|file| file.unwrap().into_path());
    paths.filter(move |path| path.extension().is_some_and(|found| found == extension))
}

fn keys(fix: &Fix) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for phase in ["map", "reduce"] {
        let fill =
            |text: &str| PLACEHOLDER.replace_all(&text.replace("{process_phase}", phase), "*").into_owned();
        for text in fix.settings.values().chain([&fix.text]) {
            let text = fill(text);
            let words = WORD.captures_iter(&text).map(|word| word[1].to_owned());
            keys.extend(words.filter(|word| !NO_KEY.is_match(word)));
        }
        // A setting is a key whatever it looks like, unless the log supplies it.
        keys.extend(
            fix.settings.keys().map(|key| fill(key)).filter(|key| key.contains('.') && !key.starts_with('*')),
        );
    }
    keys.retain(|key| {
        !NO_KEYS.contains(&key.as_str()) && !UNLISTED.iter().any(|start| key.starts_with(start))
    });
    keys
}

/// The engine whose own key this is, and the product whose jars hold it.
fn owner(key: &str) -> Option<(&'static str, &'static str)> {
    let is_in = |product: &str| LISTS.iter().any(|list| list.product == product && list.has(key));
    let (engine, product) = match key.split('.').collect::<Vec<_>>()[..] {
        ["spark", ..] => ("spark", "spark"),
        ["tez", ..] => ("tez", "tez"),
        ["mapreduce", ..] | ["yarn", "app", "mapreduce", ..] => ("mapreduce", "hadoop"),
        // Flink's keys have no common prefix, and its jars also hold the keys of what it talks to.
        _ if ["hadoop", "hive", "kafka", "zookeeper"].into_iter().any(is_in) => return None,
        _ => ("flink", "flink"),
    };
    is_in(product).then_some((engine, product))
}

/// The versions that should have this key and don't.
fn lacking(key: &str, engine: Option<&str>, fix: &Fix) -> Vec<String> {
    let passed_on = PASS_ON.iter().find_map(|(prefix, new)| Some([new, key.strip_prefix(prefix)?].concat()));
    let is_listed = |key: &str| LISTS.iter().any(|list| list.has(key));
    match owner(key) {
        _ if passed_on.is_some_and(|key| key == "*" || is_listed(&key)) => Vec::new(),
        Some((owner, product)) if engine.is_none_or(|engine| engine == owner) => LISTS
            .iter()
            .filter(|list| list.product == product && list.gets(fix) && !list.has(key))
            .map(|list| format!("{product} {}", list.version))
            .collect(),
        _ if is_listed(key) => Vec::new(),
        _ => vec!["any list".into()],
    }
}

fn errors(source: &str) -> BTreeSet<String> {
    let mut errors = BTreeSet::new();
    for pattern in toml::from_str::<Patterns>(source).unwrap().pattern {
        let explanation = Fix { text: pattern.explanation, ..Fix::default() };
        for fix in pattern.fix.iter().chain([&explanation]) {
            for key in keys(fix) {
                let lacking = lacking(&key, fix.engine.as_deref().or(pattern.engine.as_deref()), fix);
                if !lacking.is_empty() {
                    errors.insert(format!("{}: {key} is not in {}", pattern.id, lacking.join(", ")));
                }
            }
        }
    }
    errors
}

#[test]
fn the_patterns_name_only_real_keys() {
    let sources: Vec<_> = files("patterns", "toml").map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(!sources.is_empty());
    let errors: Vec<_> = sources.iter().flat_map(|source| errors(source)).collect();
    assert!(errors.is_empty(), "{} keys are wrong:\n{}", errors.len(), errors.join("\n"));
}

/// Asserts the errors in a pattern `x` that ends in these lines.
#[track_caller]
fn check(lines: &str, expected: &[&str]) {
    assert_eq!(Vec::from_iter(errors(&format!("[[pattern]]\nid = 'x'\n{lines}"))), expected);
}

#[test]
fn an_invented_key_is_caught_wherever_it_stands() {
    for lines in [
        "explanation = 'KEY is too long.'",
        "fix = [{ text = 'Lower KEY.' }]",
        "fix = [{ text = 'Submit with -DKEY=1h.' }]",
        "fix = [{ settings = { 'KEY' = '1h' } }]",
    ] {
        let key = "security.kerberos.login.renewal.interval";
        check(&lines.replace("KEY", key), &[&format!("x: {key} is not in any list")]);
        check(&lines.replace("KEY", "security.kerberos.login.keytab"), &[]);
    }
}

#[test]
fn a_key_must_be_in_each_version_that_gets_the_fix() {
    let error = "x: execution.checkpointing.dir is not in flink 1.13, flink 1.17";
    check("fix = [{ text = 'Set execution.checkpointing.dir.' }]", &[error]);
    check("fix = [{ text = 'Set execution.checkpointing.dir.', since = '1.20' }]", &[]);
}

#[test]
fn the_oldest_versions_count_for_settings_and_for_before() {
    let error = "x: spark.executor.memoryOverhead is not in spark 2.2";
    check("fix = [{ text = 'Raise spark.executor.memoryOverhead.' }]", &[]);
    check("fix = [{ text = 'Raise spark.executor.memoryOverhead.', before = '3.0' }]", &[error]);
    check("fix = [{ settings = { 'spark.executor.memoryOverhead' = '1g' } }]", &[error]);
    check("fix = [{ settings = { 'spark.executor.memoryOverhead' = '1g' }, since = '2.3' }]", &[]);
}

#[test]
fn keys_are_checked_behind_prefixes_and_around_names() {
    for key in [
        "spark.hadoop.fs.s3a.endpoint",
        "properties.max.request.size",
        "containerized.master.env.JAVA_HOME",
        "yarn.scheduler.capacity.root.{queue}.maximum-capacity",
        "mapreduce.{process_phase}.memory.mb",
        "fs.hdfs.impl.disable.cache",
        "spark.shuffle.io.maxRetries",
    ] {
        check(&format!("explanation = 'Set {key}.'"), &[]);
    }
    for key in [
        "spark.hadoop.fs.s3a.address",
        "containerized.worker.env.JAVA_HOME",
        "yarn.scheduler.capacity.QUEUE.largest-capacity",
    ] {
        check(&format!("explanation = 'Set {key}.'"), &[&format!("x: {key} is not in any list")]);
    }
}
