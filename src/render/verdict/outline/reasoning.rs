//! How the outcome and the cause were chosen, for `--why`.

use super::{Row, Section, Topic, Writer};
use crate::message::{Text, message};
use crate::text::words::{self, shortened};
use crate::verdict::{Evidence, Reasoning, Ruling};

impl<'v> Writer<'v, '_> {
    pub(super) fn reasoning(&self, reasoning: &'v Reasoning) -> [Section<'v>; 3] {
        let space = self.verdict.language.space();
        let ruling =
            |label: Text, own: &Ruling| format!("{}{}{space}[{}]", self.say(label), own.text, own.rule);
        let outcome = &reasoning.outcome;
        let mut rules =
            vec![self.quoting_row(&ruling(message!(label_outcome), outcome), outcome.evidence.as_ref())];
        rules.push(match &reasoning.cause {
            Some(cause) => self.quoting_row(&ruling(message!(label_cause), cause), None),
            None => self.quoting_row(&self.say(message!(no_rule_found_cause)), None),
        });
        let chain = reasoning.chain.iter().map(|link| self.quoting_row(&link.text, Some(&link.evidence)));
        let rivals = reasoning.rejected.iter().map(|rival| Row {
            text: rival.title.to_string(),
            explanation: Some(&rival.reason),
            ..Row::default()
        });
        [
            self.section(Topic::Rules, message!(heading_why), rules),
            self.section(Topic::Chain, message!(heading_chain), chain.collect()),
            self.section(Topic::Rivals, message!(heading_rejected), rivals.collect()),
        ]
    }

    /// Even the brief form shows the start of the line, since the text speaks of it.
    fn quoting_row(&self, text: &str, line: Option<&'v Evidence>) -> Row<'v> {
        let row = self.row(text, Vec::new(), line.map(std::slice::from_ref).unwrap_or_default());
        let said = line.filter(|_| row.quote.is_none()).map(|line| shortened(words::message(&line.text)));
        Row { said, ..row }
    }
}
