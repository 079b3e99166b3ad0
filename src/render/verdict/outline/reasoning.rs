//! Builds the sections for `--why`, which show how the outcome and the cause were chosen.

use super::{OutlineWriter, Row, Section, Topic};
use crate::message::{Text, message};
use crate::text::words::{self, shortened};
use crate::verdict::{Evidence, Reasoning, Ruling};

impl<'v> OutlineWriter<'v, '_> {
    pub(super) fn reasoning(&self, reasoning: &'v Reasoning) -> [Section<'v>; 3] {
        let space = self.verdict.language.space();
        let ruling = |label: Text, ruling: &Ruling| {
            format!("{}{}{space}[{}]", self.say(label), ruling.text, ruling.rule)
        };
        let outcome = &reasoning.outcome;
        let mut rules =
            vec![self.quoting_row(&ruling(message!(label_outcome), outcome), outcome.evidence.as_ref())];
        rules.push(match &reasoning.cause {
            Some(cause) => self.quoting_row(&ruling(message!(label_cause), cause), None),
            None => self.quoting_row(&self.say(message!(no_rule_found_cause)), None),
        });
        let chain = reasoning.chain.iter().map(|link| self.quoting_row(&link.text, Some(&link.evidence)));
        let rejected = reasoning.rejected.iter().map(|rival| Row {
            text: rival.title.to_string(),
            explanation: Some(&rival.reason),
            ..Row::default()
        });
        [
            self.section(Topic::Rules, message!(heading_why), rules),
            self.section(Topic::Chain, message!(heading_chain), chain.collect()),
            self.section(Topic::Rejected, message!(heading_rejected), rejected.collect()),
        ]
    }

    /// Builds a row whose text refers to a log line. Even the brief form shows the start of that line.
    fn quoting_row(&self, text: &str, line: Option<&'v Evidence>) -> Row<'v> {
        let row = self.row(text, Vec::new(), line.map(std::slice::from_ref).unwrap_or_default());
        let cited_line =
            line.filter(|_| row.quote.is_none()).map(|line| shortened(words::message(&line.text)));
        Row { cited_line, ..row }
    }
}
