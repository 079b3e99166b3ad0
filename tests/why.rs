//! Tests `--why` and the debug log.

use yarndiag::Verdict;

use crate::common::command::{Run, command, run};
use crate::common::story::*;
use crate::common::{dump, log};

const SECRET: &str = "hunter2hunter2";

/// A job whose last error is generic and hides the cause. It also logs an error of a background thread, and
/// an error that nothing rules out.
fn logs() -> Vec<u8> {
    let side = "ERROR com.acme.Quotes: Lookup went wrong\njava.net.UnknownHostException: quotes.acme.net\n\
                \tat com.acme.Quotes.poll(Quotes.java:8)\n\tat java.util.TimerThread.run(Timer.java:505)";
    let step = format!("ERROR com.acme.Pipeline: Step enrich failed\n{BUG}");
    let last = format!(
        "ERROR ApplicationMaster: User class threw exception:\n\
         java.lang.RuntimeException: <b>Pipeline</b> failed password={SECRET}\n\tat com.acme.Main.main(Main.java:4)"
    );
    let open = "WARN BlockManager: Putting block failed\njava.io.IOException: odd checksum in block 7";
    let driver = records(&[(0, side), (5, &step), (9, &last)]);
    dump(&[log(1, 1, "stderr", driver), log(1, 2, "stderr", records(&[(3, open)]))])
}

fn printed(arguments: &[&str]) -> String {
    run(arguments, logs()).out
}

#[test]
fn it_gives_the_rules_the_chain_and_each_rival() {
    let verdict: Verdict = serde_json::from_str(&printed(&["--json", "--why"])).unwrap();
    let why = verdict.reasoning.as_ref().unwrap();
    assert_eq!((&*why.outcome.rule, &*why.cause.as_ref().unwrap().rule), ("master-failed", "failed-step"));
    let [last, cause] = &why.chain[..] else { panic!("{why:#?}") };
    assert!(last.evidence.text.contains("Pipeline") && cause.evidence.text.contains("no rate"));
    let reason = |words| &why.rejected.iter().find(|rival| rival.title.contains(words)).unwrap().reason;
    assert!(
        reason("quotes").contains("background thread") && reason("checksum").contains("Nothing rules it out")
    );
    let plain: Verdict = serde_json::from_str(&printed(&["--json"])).unwrap();
    assert_eq!(plain, crate::common::changed(&verdict, |verdict| verdict.reasoning = None));
}

#[test]
fn only_what_is_ruled_out_is_called_not_the_cause() {
    let text = printed(&[]);
    let (open, ruled_out) = text.split_once("Other problems, not the cause").unwrap();
    assert!(open.contains("odd checksum") && !ruled_out.contains("odd checksum"), "{text}");
    assert!(ruled_out.contains("quotes.acme.net"), "{text}");
}

#[test]
fn every_output_has_it_with_log_text_kept_safe() {
    for format in ["text", "markdown", "html", "json"] {
        let text = printed(&["--why", "--format", format]);
        assert!(text.contains("failed-step") && !text.contains(SECRET), "{text}");
        assert!(!printed(&["--format", format]).contains("failed-step"));
    }
    assert!(!printed(&["--why", "--format", "html"]).contains("<b>Pipeline"));
    assert!(!printed(&["--why", "--json", "--anonymize"]).contains("acme.net"));
    let chinese = printed(&["--why", "--lang", "zh"]);
    assert!(chinese.contains("failed-step") && !chinese.contains("background thread"), "{chinese}");
}

#[test]
fn a_stored_verdict_tells_why_only_if_it_was_stored_with_that() {
    let stored = printed(&["--why", "--json"]);
    assert!(run(&["--why"], stored).out.contains("[failed-step]"));
    run(&["--why"], printed(&["--json"])).assert_refused("--why");
}

#[test]
fn the_debug_log_names_rules_and_lines_and_quotes_nothing() {
    let traced = Run::from(command(&[], logs()).env("YARNDIAG_LOG", "trace").output().unwrap());
    assert!(
        traced.err.contains("earlier rule failed-step") && traced.err.contains("SideThread"),
        "{}",
        traced.err
    );
    assert!(!traced.err.contains("XTS") && !traced.err.contains(SECRET));
    let quiet = run(&[], logs());
    assert_eq!((quiet.out, quiet.err), (traced.out, String::new()));
}
