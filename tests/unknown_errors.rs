//! Tests the advice for an error that no pattern matches. It comes from the error's words, codes and class,
//! or else there is none.

use yarndiag::verdict::{Category, Finding, Owner};

use crate::common::story::*;

const LIBRARY_FRAME: &str = "\tat org.apache.odd.Thing.run(Thing.java:3)";

fn thrown(exception: &str) -> Finding {
    paste(&format!("{exception}\n{LIBRARY_FRAME}\n")).root_cause.unwrap()
}

#[test]
fn a_remedy_that_the_message_states_comes_first() {
    for (message, remedy) in [
        ("The table is wide. Set odd.max-width to a larger value.", "Set odd.max-width to a larger value"),
        (
            "No zone given, please specify one with odd.zone",
            "No zone given, please specify one with odd.zone",
        ),
        (
            "Too many parts. To allow more, increase odd.parts, e.g. to 9.",
            "To allow more, increase odd.parts, e.g. to 9",
        ),
        ("Unknown name; you can use `odd list` to see them", "you can use 'odd list' to see them"),
    ] {
        let fix = thrown(&format!("a.OddException: {message}")).fixes.remove(0);
        assert_eq!((fix.text.into(), fix.risk), (format!("The message itself advises: \"{remedy}\"."), None));
    }
}

#[test]
fn a_stated_remedy_that_looks_away_comes_last_and_has_a_risk() {
    let message =
        "A part is bad. If necessary set odd.strict to false to bypass this error. Use repair() on it first.";
    let fixes = thrown(&format!("a.OddException: {message}")).fixes;
    let (first, last) = (&fixes[0], fixes.last().unwrap());
    assert!(first.text.contains("repair()") && first.risk.is_none(), "{fixes:?}");
    assert!(last.text.contains("odd.strict") && last.risk.is_some(), "{fixes:?}");
}

#[test]
fn without_a_remedy_there_is_no_fix_but_a_next_step() {
    for message in [
        "Create shelf failed",
        "It went wrong. Please try again later or contact support.",
        "It went wrong. Add step failed with code 3.",
        "The configuration is unmodifiable",
    ] {
        let verdict = paste(&format!("a.OddException: {message}\n{LIBRARY_FRAME}\n"));
        assert_eq!(verdict.root_cause.unwrap().fixes, [], "{message}");
        assert!(verdict.next_steps[0].text.starts_with("No fix is known"));
    }
}

#[test]
fn a_setting_that_the_message_names_is_in_the_fix() {
    let fixes = thrown("a.OddException: The option 'sink.odd-size' is too small").fixes;
    assert!(fixes[0].text.contains("gives sink.odd-size,"), "{fixes:?}");
}

#[test]
fn kafkas_hierarchy_says_whether_a_rerun_can_help() {
    for (class, retryable) in [
        ("org.apache.kafka.common.errors.NotEnoughReplicasAfterAppendException", true),
        ("org.apache.kafka.common.errors.InvalidRequiredAcksException", false),
        ("org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.InvalidRequiredAcksException", false),
    ] {
        assert_eq!(thrown(&format!("{class}: no")).retryable, Some(retryable), "{class}");
    }
}

#[test]
fn a_code_gives_the_category_and_a_fix_and_is_no_guess() {
    for (exception, category) in [
        ("a.OddException: no. SQLSTATE: 42501", Category::Permission),
        ("a.OddException: no (SQLState 23503)", Category::Data),
        ("a.OddException: [DUPLICATED_MAP_KEY] no", Category::Data),
    ] {
        let found = thrown(exception);
        assert!(found.category == category && !found.fixes.is_empty(), "{found:#?}");
        assert!(!found.explanation.contains("guess"), "{found:#?}");
    }
}

#[test]
fn a_usual_mistake_is_the_jobs_only_in_its_own_code() {
    let null = "java.lang.NullPointerException";
    let in_user_code =
        paste(&format!("{null}\n\tat com.acme.Rates.map(Rates.java:58)\n")).root_cause.unwrap();
    assert!(
        in_user_code.fixes.len() == 1 && in_user_code.fixes[0].text.starts_with("At Rates.java:58, handle"),
        "{in_user_code:#?}"
    );
    assert_eq!((in_user_code.owner, in_user_code.retryable), (Some(Owner::User), Some(false)));
    let of_library = thrown(null);
    assert_eq!((of_library.fixes.len(), of_library.owner, of_library.retryable), (0, None, None));
}
