//! Drafts a pattern for failures that have none, from what all of them logged.

mod frame;
mod wording;

use regex::bytes::RegexBuilder;

use self::wording::Wording;
use super::causes::Group;
use super::ledger::History;
use super::notes::Quote;
use super::{Cause, Draft, NoPattern};
use crate::Result;
use crate::text::words::{counted, list, word};

/// How many different lines a draft is given as its tests.
const TEST_LINES: usize = 3;
/// A frame of nobody's code.
const OTHER_FRAME: &str = "at org.example.Elsewhere.run(Elsewhere.java:1)";

pub(super) fn for_commonest(history: &History, causes: &[Group], most: usize) -> Result<Vec<NoPattern>> {
    let describe = |group: &Group| {
        let mut siblings: Option<Siblings> = None;
        for &(record, fault) in group.0.iter().rev() {
            let quote = history.quote((record, fault))?;
            if let Some(next) = Siblings::of(&quote, &history.names[fault.pattern]) {
                siblings = Some(match siblings {
                    Some(known) => known.with(next),
                    None => next,
                });
            }
        }
        let cause = group.describe(history)?;
        Ok(NoPattern { draft: siblings.and_then(|siblings| siblings.draft(&cause)), cause })
    };
    causes.iter().filter(|group| !group.latest().1.has_pattern).take(most).map(describe).collect()
}

/// What the failures with one fingerprint have in common.
struct Siblings {
    wording: Wording,
    /// A regex for the function of the job's own code, if all name the same.
    function: Option<String>,
    /// Some of their lines, each with its frame.
    lines: Vec<(String, Option<String>)>,
}

impl Siblings {
    fn of(quote: &Quote, pattern: &str) -> Option<Self> {
        let (line, rest) = quote.evidence.split_first()?;
        let wording = match pattern {
            "unknown.exception" => Wording::of_exception(&quote.title, &line.text),
            "unknown.message" => Wording::of_message(&quote.title, &line.text),
            // The others are inferred from a silence, and their evidence is an ordinary line.
            _ => None,
        }?;
        let (function, frame) = rest.last().and_then(|line| frame::function(&line.text)).unzip();
        Some(Self { wording, function, lines: vec![(line.text.clone(), frame)] })
    }

    fn with(mut self, other: Self) -> Self {
        self.wording.narrow(&other.wording);
        self.function = self.function.filter(|own| Some(own) == other.function.as_ref());
        for line in other.lines {
            if self.lines.len() < TEST_LINES && self.lines.iter().all(|known| known.0 != line.0) {
                self.lines.push(line);
            }
        }
        self
    }

    fn draft(&self, cause: &Cause) -> Option<Draft> {
        let regex = self.wording.regex()?;
        let compiled = RegexBuilder::new(&regex).unicode(false).build().ok()?;
        let tested = |(line, frame): &(String, Option<String>)| match frame
            .as_ref()
            .filter(|_| self.function.is_some())
        {
            Some(frame) if frame.starts_with("at ") => format!("{line}\n\t{frame}"),
            Some(frame) => format!("Traceback (most recent call last):\n  {frame}\n{line}"),
            None => line.clone(),
        };
        let near_miss = match &self.function {
            Some(_) => format!("{}\n\t{OTHER_FRAME}", self.lines[0].0),
            None => [format!("{} for another reason", self.wording.opening()), "-".into()]
                .into_iter()
                .find(|text| !compiled.is_match(text.as_bytes()))?,
        };
        let id: String = cause.fingerprint.chars().filter(char::is_ascii_alphanumeric).collect();
        let fix = cause.fix.as_deref().unwrap_or("Say here what to do about it.");
        let matches: String =
            self.lines.iter().map(|line| format!("  {},\n", quoted(&tested(line)))).collect();
        // A class alone is too vague to outrank a pattern that knows more.
        let is_vague = self.function.is_none() && self.wording.is_one_word();
        let fields = [
            ("id", Some(quoted(&format!("draft.{id}")))),
            ("role", Some(quoted("cause"))),
            ("category", Some(quoted(&word(cause.category)))),
            ("owner", cause.shared_owner().map(|owner| quoted(&word(owner)))),
            ("weight", is_vague.then(|| quoted("low"))),
            ("regex", Some(quoted(&regex))),
            ("context", self.function.as_deref().map(quoted)),
            ("title", Some(quoted(&without_placeholders(&self.wording.outline())))),
            ("explanation", Some(quoted("This pattern is a draft. Say here why the failure happens."))),
            ("matches", Some(format!("[\n{matches}]"))),
            ("near_misses", Some(format!("[{}]", quoted(&near_miss)))),
        ];
        let fields: String =
            fields.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
        let categories = match &cause.categories[..] {
            [] => String::new(),
            all => format!("# Their categories differ: {}.\n", list(all)),
        };
        let toml = format!(
            "# Drafted from {}. The category and the owner are guesses.\n{categories}[[pattern]]\n{fields}\n[[pattern.fix]]\ntext = {}\n",
            counted(cause.count, "failure"),
            quoted(&without_placeholders(fix))
        );
        Some(Draft { regex, context: self.function.clone(), toml })
    }
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "(").replace('}', ")")
}

/// A TOML string on one line that is safe to print, and literal if it can be.
fn quoted(text: &str) -> String {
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
