//! Tests of the check for misspelt names, on a user's file beside the built-in patterns.

use super::{check, flaw_error, with_user_patterns};

const FILE: &str = r#"[[pattern]]
id = "acme.rate-missing"
role = "cause"
category = "data"
regex = 'RateException: no rate for (?<currency>\w+)'
facts = { feed = "nightly" }
title = "There is no exchange rate for {currency}"
explanation = "The {feed} import for {tenant|this tenant} does not cover it."
matches = ['RateException: no rate for XTS']
near_misses = ['Loaded the rate for XTS']

[[pattern.fix]]
when = { process = 'driver' }
unless = { message = 'stale' }
text = "Rerun the process with {=process_heap*2 + 64m}, and set ${CURRENCY} to {\"currency\": 1}."
risk = "It restarts {application}."
settings = { "acme.{feed}.heap" = "{larger_heap}" }

[[pattern]]
id = "acme.tenant"
role = "fact"
regex = 'Loading (?<rows>\d+) rates of the tenant (?<tenant>\w+) in the mode (?<mode>\w+)'
matches = ['Loading 5 rates of the tenant shop in the mode client']
near_misses = ['Loading rates']

[[pattern.detail]]
supports = ["acme.rate-missing"]
measure = "rows"
text = "The import loaded {last} rates."
"#;

/// Loads the file, which must succeed, and returns the failures of its patterns, each from its line number on.
fn failures(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("acme.toml"), text).unwrap();
    let (all, ..) = with_user_patterns(&[folder.path().into()]).unwrap();
    let mut failures = Vec::new();
    for pattern in all.iter().filter(|pattern| pattern.origin.is_some()) {
        for flaw in check::mistakes(pattern, &all) {
            failures
                .push(flaw_error(pattern, flaw).to_string().split_once("acme.toml:").unwrap().1.to_owned());
        }
    }
    failures
}

fn assert_reported(right: &str, misspelt: &str, line: usize, message: &str) {
    assert!(FILE.contains(right), "{right}");
    let failures = failures(&FILE.replacen(right, misspelt, 1));
    let is_it = |failure: &String| failure.starts_with(&format!("{line}: ")) && failure.ends_with(message);
    assert!(failures.iter().any(is_it), "{misspelt}: {failures:#?}");
}

#[test]
fn names_that_are_given_and_read_pass() {
    assert_eq!(failures(FILE), [""; 0]);
}

#[test]
fn a_misspelt_placeholder_or_condition_is_reported_with_the_nearest_name() {
    for (right, misspelt, line, name, nearest) in [
        ("{currency}", "{curency}", 7, "curency", "currency"),
        ("{tenant|", "{tenent|", 8, "tenent", "tenant"),
        ("process =", "proces =", 13, "proces", "process"),
        ("message =", "mesage =", 14, "mesage", "message"),
        ("=process_heap", "=process_haep", 15, "process_haep", "process_heap"),
        ("{application}", "{aplication:shell}", 16, "aplication", "application"),
        ("acme.{feed}", "acme.{fed}", 17, "fed", "feed"),
        ("{larger_heap}", "{large_heap}", 17, "large_heap", "larger_heap"),
        ("{last}", "{lasst}", 29, "lasst", "last"),
    ] {
        assert_reported(right, misspelt, line, &format!("named `{name}`; did you mean `{nearest}`?"));
    }
}

#[test]
fn a_fact_that_nothing_reads_is_reported() {
    assert_reported("<mode>", "<mdoe>", 22, "nothing reads the capture `mdoe`; did you mean `mode`?");
    assert_reported("<mode>", "<worker_haep>", 22, "did you mean `worker_heap`?");
    assert_reported("feed =", "droped = 'yes', feed =", 6, "the fact `droped`; did you mean `dropped`?");
}

#[test]
fn another_patterns_capture_counts_unless_this_one_has_an_unused_capture() {
    assert_eq!(failures(&FILE.replace("{application}", "{path}")), [""; 0]);
    let failures = failures(&FILE.replace("{currency}", "{path}"));
    assert!(failures.len() == 1 && failures[0].contains("is named `path`"), "{failures:#?}");
}

#[test]
fn a_value_that_is_computed_only_elsewhere_is_reported() {
    for name in ["settings", "most"] {
        let failures = failures(&FILE.replace("{application}", &format!("{{{name}}}")));
        assert!(failures.len() == 1 && failures[0].contains(&format!("is named `{name}`")), "{failures:#?}");
    }
}

#[test]
fn braces_that_nearly_hold_a_name_are_reported() {
    assert_reported(
        "{currency}",
        "{Currency}",
        7,
        "`{Currency}` is not a valid placeholder; did you mean `currency`?",
    );
}
