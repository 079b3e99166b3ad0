//! Drafts a pattern for failures that no pattern matches, from what all of them logged.

mod stable_words;
mod stack_frame;

use regex::bytes::RegexBuilder;

use self::stable_words::StableWords;
use super::causes::FingerprintGroup;
use super::dataset::Dataset;
use super::texts::FindingTexts;
use super::variants::MAX_VARIANTS;
use super::{Cause, Draft, NoPattern};
use crate::Result;
use crate::message::{Argument, Language, list, message};
use crate::text::words::word;

/// How many different lines a draft is given as its tests.
const TEST_LINES: usize = 3;
/// A stack frame in no real job's code, for a draft's near miss.
const OTHER_FRAME: &str = "at org.example.Elsewhere.run(Elsewhere.java:1)";

/// Describes the `limit` most common causes that have no pattern, each with a draft if one can be made.
pub(super) fn for_top_causes(
    dataset: &Dataset,
    causes: &[FingerprintGroup],
    limit: usize,
) -> Result<Vec<NoPattern>> {
    let describe = |group: &FingerprintGroup| {
        let mut traits: Option<CommonTraits> = None;
        for &occurrence in group.occurrences.iter().rev() {
            let texts = dataset.finding_texts(occurrence)?;
            if let Some(next) = CommonTraits::from_finding(&texts, &dataset.names[occurrence.finding.pattern])
            {
                traits = Some(match traits {
                    Some(known) => known.merge(next),
                    None => next,
                });
            }
        }
        let cause = group.describe(dataset, MAX_VARIANTS)?;
        Ok(NoPattern {
            draft: traits.and_then(|traits| traits.draft(&cause, dataset.translator.language())),
            cause,
        })
    };
    causes.iter().filter(|group| !group.latest().finding.has_pattern).take(limit).map(describe).collect()
}

/// What the failures with one fingerprint have in common.
struct CommonTraits {
    words: StableWords,
    /// A regex for the function of the job's own code, if all their stack traces have the same one.
    function: Option<String>,
    /// A few of their log lines, each with its stack frame. They become the draft's tests.
    lines: Vec<(String, Option<String>)>,
}

impl CommonTraits {
    fn from_finding(texts: &FindingTexts, pattern: &str) -> Option<Self> {
        let (line, rest) = texts.evidence.split_first()?;
        let words = match pattern {
            "unknown.exception" => StableWords::from_exception(&texts.title, &line.text),
            "unknown.message" => StableWords::from_message(&texts.title, &line.text),
            // The other findings without a pattern are inferred from what the log lacks. Their evidence is
            // an ordinary line, which a pattern must not match.
            _ => None,
        }?;
        let (function, frame) = rest.last().and_then(|line| stack_frame::parse(&line.text)).unzip();
        Some(Self { words, function, lines: vec![(line.text.clone(), frame)] })
    }

    fn merge(mut self, other: Self) -> Self {
        self.words.keep_shared(&other.words);
        self.function = self.function.filter(|function| Some(function) == other.function.as_ref());
        for line in other.lines {
            if self.lines.len() < TEST_LINES && self.lines.iter().all(|known| known.0 != line.0) {
                self.lines.push(line);
            }
        }
        self
    }

    fn draft(&self, cause: &Cause, language: Language) -> Option<Draft> {
        let regex = self.words.regex()?;
        let compiled = RegexBuilder::new(&regex).unicode(false).build().ok()?;
        let test_case = |(line, frame): &(String, Option<String>)| match frame
            .as_ref()
            .filter(|_| self.function.is_some())
        {
            Some(frame) if frame.starts_with("at ") => format!("{line}\n\t{frame}"),
            Some(frame) => format!("Traceback (most recent call last):\n  {frame}\n{line}"),
            None => line.clone(),
        };
        let near_miss = match &self.function {
            Some(_) => format!("{}\n\t{OTHER_FRAME}", self.lines[0].0),
            None => [format!("{} for another reason", self.words.first_word()), "-".into()]
                .into_iter()
                .find(|text| !compiled.is_match(text.as_bytes()))?,
        };
        let id: String = cause.fingerprint.chars().filter(char::is_ascii_alphanumeric).collect();
        let fix =
            cause.fix.as_ref().map_or_else(|| language.say(message!(report_draft_fix)), ToString::to_string);
        let matches: String =
            self.lines.iter().map(|line| format!("  {},\n", toml_string(&test_case(line)))).collect();
        // An exception's class alone is too vague to outrank a more specific pattern.
        let is_vague = self.function.is_none() && self.words.is_one_word();
        let fields = [
            ("id", Some(toml_string(&format!("draft.{id}")))),
            ("role", Some(toml_string("cause"))),
            ("category", Some(toml_string(&word(cause.category)))),
            ("owner", cause.shared_owner().map(|owner| toml_string(&word(owner)))),
            ("weight", is_vague.then(|| toml_string("low"))),
            ("regex", Some(toml_string(&regex))),
            ("context", self.function.as_deref().map(toml_string)),
            ("title", Some(toml_string(&without_placeholders(&self.words.outline())))),
            ("explanation", Some(toml_string(&language.say(message!(report_draft_explanation))))),
            ("matches", Some(format!("[\n{matches}]"))),
            ("near_misses", Some(format!("[{}]", toml_string(&near_miss)))),
        ];
        let fields: String =
            fields.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
        let (comment, fix) = (comment(cause, language), toml_string(&without_placeholders(&fix)));
        let toml = format!("{comment}[[pattern]]\n{fields}\n[[pattern.fix]]\ntext = {fix}\n");
        Some(Draft { regex, context: self.function.clone(), toml })
    }
}

/// The comment lines above a draft, which say how far to trust it.
fn comment(cause: &Cause, language: Language) -> String {
    let mut lines =
        vec![message!(report_draft_comment, failures = message!(report_failure_count, count = cause.count))];
    if !cause.categories.is_empty() {
        let categories = cause.categories.iter().map(|category| Argument::Code(category.to_string()));
        lines.push(message!(report_draft_categories_differ, categories = list(categories)));
    }
    lines.into_iter().map(|line| format!("# {}\n", language.say(line))).collect()
}

/// Replaces braces, which a pattern file would read as placeholders.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "(").replace('}', ")")
}

/// The text as a TOML string that fits on one line and is safe to print to a terminal. It is a literal
/// string where possible, so that a regex needs no doubled backslashes.
fn toml_string(text: &str) -> String {
    let is_hidden = |character: char| character.escape_debug().len() > 2 || character.is_control();
    if !text.contains(|character| character == '\'' || is_hidden(character)) {
        return format!("'{text}'");
    }
    let escaped = |character: char| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        _ if is_hidden(character) => format!("\\U{:08X}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
