//! Extracts what an error's own message offers towards a fix: sentences that say what to do, the name of a
//! setting, or a path.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::message::{Argument, message};
use crate::pattern::Fact;
use crate::pattern::packages::SETTING_PREFIXES;
use crate::text::LazyRegex;
use crate::verdict::Fix;

/// A longer sentence is more likely quoted data or a plan than advice.
const MAX_SENTENCE_BYTES: usize = 320;
const MAX_SENTENCES: usize = 2;

const VERBS: &str = "set|unset|use|add|increase|raise|decrease|reduce|lower|enable|disable|specify|provide|give|\
    configure|define|declare|register|remove|delete|drop|rename|replace|rewrite|change|switch|cast|convert|\
    upgrade|install|deploy|create|recreate|run|call|pass|implement|choose|avoid|restart|turn|make sure|ensure";

/// Matches a sentence that gives advice: an instruction, a request, a purpose with an instruction, or a
/// setting that "should be increased".
static ADVICE: LazyLock<LazyRegex> = LazyLock::new(|| {
    let forms = [
        format!(r"^(?:{VERBS}|try|consider) "),
        format!(r"\bplease,? (?:\w+ )?(?:{VERBS}|try|consider)\b"),
        format!(
            r"\b(?:you|users?) (?:can|could|may|might|should|must|needs? to|have to) (?:\w+ ){{0,3}}(?:{VERBS})\b"
        ),
        format!(r"^(?:to|in order to|if|alternatively|otherwise|as a workaround|either)\b.*\b(?:{VERBS}) "),
        r"\b(?:should|must|can|needs to) be (?:increased|raised|enabled|disabled|configured)\b".into(),
        r"\bconsider \w+ing |\bby (?:setting|increasing|enabling|disabling|running|calling) ".into(),
        r"\bdid you (?:mean|forget) ".into(),
    ];
    LazyRegex::new(&format!("(?i){}", forms.join("|")))
});

/// Matches a sentence that reads like advice but is of no use, or that reports that an action failed.
static USELESS: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?i)\b(?:try again|retry later|contact |bug report|(?:file|open|create) an? (?:issue|bug|ticket|jira))|^\w+ (?:\S+ ){0,6}(?:failed|error|exception|fail)\b|^(?:call (?:from|to|id)|set of|use of|cast (?:from|function)|pass \d)",
    )
});

/// Matches advice to ignore the fault, to throw something away or to widen access.
static RISKY: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?i)ignor|skip|bypass|suppress|tolerate|disabl|turn (?:\w+ ){0,2}off|\bfalse\b|delet|\bdrop|overwrit|\bforce|non.?restored|\brm\b|truncat|purge|\breset|chmod|\bgrant|legacy|unsafe|lenient|permissive|\bremove (?:\w+ ){0,3}(?:director|file|checkpoint|data)",
    )
});

/// Matches a configuration key that is in quotes or has an engine's prefix, or a path.
static NAMES: LazyLock<LazyRegex> = LazyLock::new(|| {
    let (setting, path) = (Fact::NamedSetting.name(), Fact::NamedPath.name());
    let prefixes = SETTING_PREFIXES.iter().map(|prefix| regex::escape(prefix)).collect::<Vec<_>>().join("|");
    let forms = [
        format!(r#"['"`](?<{setting}>[a-z][a-z0-9-]*(?:\.[a-z][\w-]*)+)['"`]"#),
        format!(r"[ \[(](?<{setting}_2>(?:{prefixes})(?:\.[a-z][\w-]*)+)"),
        format!(r"(?:^| )(?<{setting}_3>[a-z]+(?:\.[a-z][\w-]*){{2,}}) (?:must|is|was) "),
        format!(r#"[ '"\[(=](?<{path}>(?:[a-z][a-z0-9]*:)?/[^\s'",;()\[\]]*[\w/])"#),
    ];
    LazyRegex::new(&forms.join("|"))
});

/// Returns the first `named_setting` or `named_path` in a message.
pub(super) fn first_named(fact: Fact, message: &str) -> Option<String> {
    let groups = || NAMES.names().iter().filter(|(_, name)| **name == *fact.name());
    let mut found = NAMES.regex().captures_iter(message.as_bytes());
    let name = found.find_map(|found| groups().find_map(|(group, _)| found.get(*group)))?;
    Some(String::from_utf8_lossy(name.as_bytes()).into_owned())
}

/// The advice that a message gives, divided into a safe fix and a risky one.
pub(super) struct MessageAdvice {
    pub safe: Option<Fix>,
    pub risky: Option<Fix>,
}

/// Returns the advice in `message`, which is an exception's line from its class on, or a line without an
/// exception.
pub(super) fn advice_in(message: &str) -> MessageAdvice {
    let is = |kind: &Regex, sentence: &str| kind.is_match(sentence.as_bytes());
    // The first sentence states the fault, and often starts with a verb: "Create table failed".
    let is_advice = |&(nth, sentence): &(usize, &str)| {
        (nth > 0 || sentence.to_lowercase().contains("please"))
            && sentence.len() <= MAX_SENTENCE_BYTES
            && is(ADVICE.regex(), sentence)
            && !is(USELESS.regex(), sentence)
    };
    let advice = sentences(message).enumerate().filter(is_advice).map(|(_, sentence)| sentence);
    let (risky, safe): (Vec<_>, Vec<_>) = advice.partition(|sentence| is(RISKY.regex(), sentence));
    let fix = |sentences: Vec<&str>| {
        // Backticks would make the log's words look like a command that yarndiag suggests.
        let quoted =
            sentences.into_iter().take(MAX_SENTENCES).collect::<Vec<_>>().join(". ").replace('`', "'");
        (!quoted.is_empty())
            .then(|| Fix::plain(message!(fix_stated_by_message, advice = Argument::Quote(quoted))))
    };
    let risk = message!(risk_of_stated_fix);
    MessageAdvice { safe: fix(safe), risky: fix(risky).map(|stated| Fix { risk: Some(risk), ..stated }) }
}

/// Splits a message into sentences, without the exception's class and the full stops. An abbreviation such as
/// "e.g." does not end a sentence.
fn sentences(message: &str) -> impl Iterator<Item = &str> {
    let is_class = |name: &str| !name.contains(' ');
    let text = message.split_once(": ").filter(|(name, _)| is_class(name)).map_or(message, |(_, rest)| rest);
    let is_end = move |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_abbreviation = ["e.g", "i.e", "etc", " vs"].iter().any(|word| before.ends_with(word));
        text[at..].starts_with('\n') || (after.starts_with(' ') && !is_abbreviation)
    };
    let ends = text.match_indices(['.', '!', ';', '\n']).map(|(at, _)| at).filter(is_end).chain([text.len()]);
    let cut =
        move |start: &mut usize, end: usize| Some(&text[std::mem::replace(start, end + 1).min(end)..end]);
    ends.scan(0, cut)
        .map(|sentence| sentence.trim().trim_end_matches(['.', ';', ':']))
        .filter(|sentence| !sentence.is_empty())
}
