//! Writes a verdict as Markdown for a ticket. It uses no HTML and no tables, because Jira's editor would not
//! convert them.

mod escape;

use self::escape::{block, code, prose};
use super::Options;
use super::outline::{Answer, Outline, Quote, QuotedLine, Row, Section, Topic};
use crate::Verdict;
use crate::privacy::ToMasked;
use crate::render::terminal::wrap;

/// About how many columns a code block in a ticket's comment shows. Log lines are wrapped to this, because
/// such a block doesn't wrap and the end of a line often matters most.
const WIDTH: usize = 100;

/// Returns the verdicts as one Markdown document for GitHub, GitLab or Jira. Of the options, only the
/// verbosity is used.
pub fn markdown(verdicts: &[impl ToMasked<Value = Verdict>], options: &Options) -> String {
    let options = Options { verbosity: options.verbosity, ..Options::default() };
    let blocks = verdicts.iter().flat_map(|verdict| document(&Outline::new(&verdict.to_masked(), &options)));
    paragraphs(blocks) + "\n"
}

fn document(outline: &Outline) -> Vec<String> {
    let heading = [&outline.heading.outcome].into_iter().chain(&outline.heading.names);
    let mut blocks = vec![format!("## {}", dotted(heading)), dotted(&outline.heading.basics)];
    blocks.extend(outline.notice.iter().chain(&outline.anonymized).map(|notice| prose(notice)));
    blocks.extend(answer(&outline.answer));
    if let Some((title, steps)) = &outline.next_steps {
        blocks.push(format!("### {title}"));
        blocks.push(list(steps.iter().map(|step| {
            paragraphs([prose(&step.text)].into_iter().chain(step.command.clone().map(command)))
        })));
    }
    blocks.extend(outline.sections.iter().flat_map(section));
    blocks.extend(outline.harmless.as_deref().map(prose));
    blocks.extend(outline.warnings.iter().chain(&outline.more_warnings).map(|warning| prose(warning)));
    blocks
}

fn answer(answer: &Answer) -> Vec<String> {
    let pattern = answer.pattern.map(|id| format!(" · {}", code(id))).unwrap_or_default();
    let mut blocks = vec![labelled(&answer.label, &(prose(answer.title) + &pattern))];
    blocks.extend(answer.quote.iter().flat_map(|quoted| [dotted(&quoted.place), quote(quoted)]));
    blocks.extend(answer.explanation.as_deref().map(prose));
    blocks.push(list(answer.details.iter().map(row)));
    match answer.fixes.as_slice() {
        [] => {}
        [fix] => blocks.push(labelled(&answer.fix_label, &prose(fix))),
        fixes => blocks.extend([labelled(&answer.fix_label, ""), list(fixes.iter().map(|fix| prose(fix)))]),
    }
    blocks.extend(answer.advice.as_deref().map(prose));
    blocks
}

fn section(section: &Section) -> [String; 4] {
    let rows = match section.topic {
        // Only the first row of each group has the group's name as its lead.
        Topic::Comparison => list(
            section
                .rows
                .chunk_by(|_, next| next.lead.is_empty())
                .map(|rows| format!("{}\n{}", labelled(&rows[0].lead, ""), list(rows.iter().map(row)))),
        ),
        _ => list(section.rows.iter().map(|item| match item.lead.trim_matches('-') {
            "" => row(item),
            time => format!("{} {}", code(time), row(item)),
        })),
    };
    let [earlier, more] = [&section.earlier, &section.more].map(|note| prose(note.as_deref().unwrap_or("")));
    [format!("### {}", prose(&section.title)), earlier, rows, more]
}

fn row(row: &Row) -> String {
    let explanation = prose(row.explanation.unwrap_or(""));
    let fixes = list(row.fixes.iter().map(|fix| prose(fix)));
    let cited_line = row.cited_line.as_deref().map(code).unwrap_or_default();
    let link = row.link.map(|address| format!("<{address}>")).unwrap_or_default();
    paragraphs(
        [prose(&row.noted()), prose(&row.facts.join(" ")), link, cited_line, explanation, fixes]
            .into_iter()
            .chain(row.command.as_ref().map(|parts| command(parts.join(" "))))
            .chain(row.quote.as_ref().map(quote)),
    )
}

fn quote(quote: &Quote) -> String {
    let rows =
        |([first, later], line): ([String; 2], &QuotedLine)| wrap(WIDTH, [&first, &later], &line.shown());
    let lines = quote.numbered("").flat_map(rows);
    paragraphs(
        [block("text", lines)]
            .into_iter()
            .chain(quote.command.as_ref().map(|parts| command(parts.join(" ")))),
    )
}

fn command(command: String) -> String {
    block("shell", [command])
}

/// Puts a bold label before some Markdown. The label is not escaped, so it must not be log text. A space
/// always follows it, in Chinese too, because bold text that ends in punctuation needs one.
fn labelled(label: &str, markdown: &str) -> String {
    if label.is_empty() {
        markdown.into()
    } else {
        format!("**{}** {markdown}", label.trim()).trim_end().into()
    }
}

fn dotted<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    parts.into_iter().map(|part| prose(part)).collect::<Vec<_>>().join(" · ")
}

fn paragraphs(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn list(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.filter(|item| !item.is_empty()).collect();
    let gap = if items.iter().any(|item| item.contains("\n\n")) { "\n\n" } else { "\n" };
    let bulleted = |item: &String| format!("- {}", textwrap::indent(item, "  ").trim_start());
    items.iter().map(bulleted).collect::<Vec<_>>().join(gap)
}
