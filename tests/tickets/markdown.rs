//! Tests a verdict's Markdown with the parser that GitLab uses, which is a port of GitHub's.

use std::sync::LazyLock;

use comrak::nodes::NodeValue;
use proptest::prelude::*;
use regex::Regex;
use yarndiag::Verdict;
use yarndiag::render::{self, Options, Verbosity};

use super::{WHOLE, in_both_languages, in_chinese};
use crate::common::cached::{self, CachedCase};
use crate::common::samples;

/// What GitHub, GitLab and Jira look for in the text outside code, once it is parsed: mentions,
/// references, emoji, commits, issue keys, addresses, changes and quick actions.
static OBEYED: LazyLock<Regex> = LazyLock::new(|| {
    let marks =
        r#"[@#~$&^*\[\]{}<>|\\]|![0-9]|%["a-zA-Z0-9]|:[a-z0-9_+-]{3,}:|:-?[a-z+0-9]{0,1}[a-z]:|[:;]-?\)|://"#;
    Regex::new(&format!(r"{marks}|(?-u:\b[0-9a-f]{{7,40}}\b)|[A-Z]-[0-9]|[a-z]\.[a-z]|(?m:^/)")).unwrap()
});

#[derive(Default)]
pub struct Parsed {
    source: String,
    /// Each element but text and code spans, with its depth.
    shape: Vec<(usize, &'static str)>,
    /// The text outside code, with a line for each piece.
    prose: String,
    /// All that a reader sees.
    text: String,
}

impl Parsed {
    pub fn from_verdict(verdict: &Verdict, verbosity: Verbosity) -> Self {
        Self::new(render::markdown(
            std::slice::from_ref(verdict),
            &crate::common::options(100, verbosity, &[]),
        ))
    }

    fn new(source: String) -> Self {
        let mut options = comrak::Options::default();
        let on = &mut options.extension;
        [on.strikethrough, on.table, on.autolink, on.tasklist, on.footnotes, on.description_lists] =
            [true; 6];
        [on.multiline_block_quotes, on.alerts, on.math_dollars, on.math_code] = [true; 4];
        (on.wikilinks_title_before_pipe, options.parse.relaxed_autolinks) = (true, true);
        let (arena, mut parsed) = (comrak::Arena::new(), Self::default());
        for node in comrak::parse_document(&arena, &source, &options).descendants() {
            match &node.data().value {
                NodeValue::Text(text) => {
                    parsed.prose += &format!("{text}\n");
                    parsed.text += text;
                }
                NodeValue::Code(code) => parsed.text += &code.literal,
                value => {
                    if let NodeValue::CodeBlock(block) = value {
                        assert!(block.fenced, "{source}");
                        parsed.text += &block.literal;
                    }
                    parsed.shape.push((node.ancestors().count(), value.xml_node_name()));
                }
            }
        }
        Self { source, ..parsed }
    }

    #[track_caller]
    pub fn is_only_text(&self) {
        let allowed = ["document", "heading", "paragraph", "strong", "list", "item", "code_block"];
        assert_eq!(self.shape.iter().find(|(_, name)| !allowed.contains(name)), None, "{}", self.source);
        assert_eq!(OBEYED.find(&self.prose).map(|found| found.as_str()), None, "{}", self.source);
        for line in self.source.split('\n') {
            // Older GitLabs look for quick actions before they parse.
            assert!(render::inert(line) == line && !line.starts_with('/'), "{line:?}");
        }
    }

    fn count(&self, name: &str) -> usize {
        self.shape.iter().filter(|(_, element)| *element == name).count()
    }

    fn shows(&self, text: &str) -> bool {
        self.text.replace(' ', "").contains(&render::inert(text.trim()).replace(' ', ""))
    }
}

fn check_words_and_markup(cases: &[&CachedCase]) {
    for verdict in &in_both_languages(cases) {
        for verbosity in [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces] {
            let parsed = Parsed::from_verdict(verdict, verbosity);
            parsed.is_only_text();
            let causes = verdict.root_cause.iter();
            let fixes = causes.clone().flat_map(|cause| &cause.fixes).map(|fix| &*fix.text);
            let steps = verdict
                .next_steps
                .iter()
                .flat_map(|step| step.command.as_deref().into_iter().chain([&*step.text]));
            for text in causes.flat_map(|cause| [&*cause.title, &cause.explanation]).chain(fixes).chain(steps)
            {
                let is_shown = parsed.shows(text) || parsed.shows(&text.replace('`', ""));
                assert!(is_shown, "{text} is not in {}", parsed.source);
            }
        }
        // The most that a comment in Jira holds.
        assert!(Parsed::from_verdict(verdict, Verbosity::Brief).source.chars().count() < 32_767);
    }
}

#[test]
fn a_sample_of_cases_keep_their_words_and_gain_no_markup() {
    check_words_and_markup(&cached::sample());
}

#[test]
fn only_what_looks_like_code_is_code() {
    for (fix, expected) in [
        (
            "Set -Dx.y=2g (at least 1.5 times), don't wait.",
            "Set `-Dx.y=2g` (at least 1.5 times), don't wait.",
        ),
        (
            "See open(Sink.java:31) at 03:12:07 - 12% of I/O.",
            "See `open(Sink.java:31)` at 03:12:07 - 12% of I/O.",
        ),
        ("Ask @etl about #12, GH-3 or deadbeef1", "Ask `@etl` about `#12`, `GH-3` or `deadbeef1`"),
        ("Run yarn node -list -all.", "Run yarn node `-list -all`."),
        ("检查 /data/订单/a.csv，然后重跑（x.y）。", "检查 `/data/订单/a.csv`，然后重跑（`x.y`）。"),
        ("Run `yarn node -list` (or `yarn top`).", "Run `yarn node -list` (or `yarn top`)."),
        ("Quote `id` so", "Quote `` `id` `` so"),
    ] {
        let mut verdict = WHOLE.clone();
        let fixes = &mut verdict.root_cause.as_mut().unwrap().fixes;
        fixes.truncate(1);
        fixes[0].text = fix.into();
        let source = Parsed::from_verdict(&verdict, Verbosity::Brief).source;
        assert!(source.contains(&format!("\n**Fix:** {expected}\n")), "{source}");
    }
}

#[test]
fn verbosity_adds_the_findings_and_then_the_traces() {
    let has = |verbosity| {
        let parsed = Parsed::from_verdict(&WHOLE, verbosity);
        ["no rate for XTS", "Containers", "Chain.java:19"].map(|text| parsed.shows(text))
    };
    assert_eq!(
        [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces].map(has),
        [[true, false, false], [true, true, false], [true; 3]]
    );
}

#[test]
fn a_long_line_of_evidence_is_wrapped_below_its_number() {
    let mut verdict = WHOLE.clone();
    verdict.root_cause.as_mut().unwrap().evidence[0].text = format!("{}end", "word ".repeat(25));
    let source = Parsed::from_verdict(&verdict, Verbosity::Brief).source;
    assert!(
        source.contains(&format!(" >{}\n  |      {} end\n", " word".repeat(19), " word".repeat(6))),
        "{source}"
    );
}

#[test]
fn chinese_has_the_same_headings_and_bold_labels() {
    let [english, chinese] =
        [&*WHOLE, &in_chinese(&WHOLE)].map(|verdict| Parsed::from_verdict(verdict, Verbosity::Findings));
    assert!(chinese.source.starts_with("## 失败") && chinese.count("strong") > 1, "{}", chinese.source);
    assert_eq!(chinese.shape, english.shape);
}

#[test]
fn several_verdicts_make_one_document() {
    let all = Parsed::new(render::markdown(&[WHOLE.clone(), WHOLE.clone()], &Options::default()));
    assert_eq!(all.shape[1..], Parsed::from_verdict(&WHOLE, Verbosity::Brief).shape[1..].repeat(2));
}

#[test]
fn no_run_of_backticks_is_too_long_to_fence() {
    for length in [1, 3, 16, 79, 80, 81, 1001] {
        stays_text(&format!("a{}@b", "`".repeat(length)));
    }
}

/// Asserts that `text`, put into every field at once, is shown as it is and changes no element of the
/// document.
fn stays_text(text: &str) {
    let filled = |text| Parsed::from_verdict(&samples::filled_with(&WHOLE, text), Verbosity::Traces);
    let (parsed, plain) = (filled(text), filled("plain"));
    parsed.is_only_text();
    assert!(parsed.shape == plain.shape && parsed.shows(text), "{}", parsed.source);
}

/// Markup and fragments of markup, separated by `¦`.
const PIECES: &str = "`¦``¦```¦~~~¦*¦**¦_¦__¦~~¦#¦# ¦#12¦!12¦~bug¦%v1¦12%¦&12¦$12¦$¦$$¦@¦@all¦-¦- ¦---¦+ ¦1.¦1)¦> ¦>>>¦|¦=¦\
    [¦]¦(¦)¦![¦](¦[x]¦[^1]¦[[¦]]¦[!NOTE]¦{+¦+}¦<¦>¦<b>¦<!--¦&amp;¦&#64;¦\\¦:¦:smile:¦:100:¦;¦.¦,¦!¦?¦\"¦'¦/close¦\
    http¦://¦www¦example.com¦mailto:¦GH-1¦abcdef1¦a¦Z¦7¦订单¦，¦（¦。¦\u{a0}¦\u{2028}¦\u{202e}¦\u{1b}[2J¦\0¦\n¦\r¦\t¦    ¦ ¦ ¦ ¦ ";

fn check_random_log_text(rounds: u32) {
    let config = ProptestConfig { cases: rounds, failure_persistence: None, ..ProptestConfig::default() };
    let piece = prop::sample::select(PIECES.split('¦').collect::<Vec<_>>());
    proptest!(config, |(pieces in prop::collection::vec(piece, 1..8))| {
        prop_assume!(!pieces.concat().trim().is_empty());
        stays_text(&pieces.concat());
    });
}

#[test]
fn a_few_random_log_texts_stay_text() {
    check_random_log_text(16);
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn every_case_keeps_its_words_and_gains_no_markup() {
        super::check_words_and_markup(&super::cached::all());
    }

    #[test]
    #[ignore = "slow"]
    fn log_text_stays_text() {
        super::check_random_log_text(256);
    }
}
