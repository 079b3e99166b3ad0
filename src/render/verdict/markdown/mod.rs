//! A verdict for a ticket. It has no HTML and no table, which Jira's editor would not convert.

mod escape;

use self::escape::{block, code, prose};
use super::Options;
use super::outline::{Answer, Line, Outline, Quote, Row, Section, Topic};
use crate::Verdict;
use crate::privacy::ToMasked;
use crate::render::terminal::wrap;

/// About what a fenced block in a comment shows. It doesn't wrap, and a line's end often says the most.
const WIDTH: usize = 100;

/// The verdicts as one Markdown document for GitHub, GitLab or Jira. Of the options, only the verbosity counts.
pub fn markdown(verdicts: &[impl ToMasked<Value = Verdict>], options: &Options) -> String {
    let options = Options { verbosity: options.verbosity, ..Options::default() };
    let blocks = verdicts.iter().flat_map(|verdict| document(&Outline::of(&verdict.to_masked(), &options)));
    paragraphs(blocks) + "\n"
}

fn document(outline: &Outline) -> Vec<String> {
    let heading = [&outline.heading.outcome].into_iter().chain(&outline.heading.names);
    let mut blocks = vec![format!("## {}", dotted(heading))];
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
    blocks.extend(answer.quote.iter().flat_map(|own| [dotted(&own.place), quote(own)]));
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
        // Only the first row of each kind says which that is.
        Topic::Comparison => list(
            section
                .rows
                .chunk_by(|_, next| next.lead.is_empty())
                .map(|rows| format!("{}\n{}", labelled(&rows[0].lead, ""), list(rows.iter().map(row)))),
        ),
        _ => list(section.rows.iter().map(|own| match own.lead.trim_matches('-') {
            "" => row(own),
            time => format!("{} {}", code(time), row(own)),
        })),
    };
    let [earlier, more] = [&section.earlier, &section.more].map(|own| prose(own.as_deref().unwrap_or("")));
    [format!("### {}", prose(&section.title)), earlier, rows, more]
}

fn row(row: &Row) -> String {
    let explanation = prose(row.explanation.unwrap_or(""));
    let fixes = list(row.fixes.iter().map(|fix| prose(fix)));
    let said = row.said.as_deref().map(code).unwrap_or_default();
    paragraphs(
        [prose(&row.noted()), said, explanation, fixes].into_iter().chain(row.quote.as_ref().map(quote)),
    )
}

fn quote(quote: &Quote) -> String {
    let rows = |([first, later], line): ([String; 2], &Line)| wrap(WIDTH, [&first, &later], &line.shown());
    let lines = quote.numbered("").flat_map(rows);
    paragraphs(
        [block("text", lines)].into_iter().chain(quote.command.as_ref().map(|own| command(own.join(" ")))),
    )
}

fn command(command: String) -> String {
    block("shell", [command])
}

/// The label is never a log's text. Bold that ends in punctuation needs the space, in Chinese too.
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
