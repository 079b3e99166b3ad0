//! Fits verdicts to a terminal's height, so that the outcome and the cause are in view when the prompt returns.
//!
//! Text that is a little too tall loses some blank lines. Text that is taller still ends with a recap. Neither
//! leaves anything out.

use super::Options;
use super::outline::Outline;
use super::text::{BOLD, FAINT, PLAIN, Spacing, outcome_style, verdict_text};
use crate::Verdict;
use crate::message::message;
use crate::privacy::ToMasked;
use crate::render::terminal::{Page, rows_on_screen};
use crate::text::words::shortened;

/// Returns the verdicts as text for a terminal, with ANSI colours.
pub fn text(verdicts: &[impl ToMasked<Value = Verdict>], options: &Options) -> String {
    let verdicts: Vec<_> = verdicts.iter().map(ToMasked::to_masked).collect();
    let outlined: Vec<_> = verdicts
        .iter()
        .map(|verdict| Outlined { verdict, outline: Outline::new(verdict, options) })
        .collect();
    let with_spacing = |spacing| {
        let texts = outlined.iter().map(|each| verdict_text(&each.outline, options.width, spacing));
        texts.collect::<Vec<_>>().join("\n\n")
    };
    let roomy = with_spacing(Spacing::Roomy);
    if outlined.is_empty() || fits(&roomy, options) {
        return roomy;
    }
    let tight = with_spacing(Spacing::Tight);
    if fits(&tight, options) { tight } else { format!("{roomy}\n{}", recap(&outlined, options)) }
}

struct Outlined<'v> {
    verdict: &'v Verdict,
    outline: Outline<'v>,
}

/// Whether the text leaves a row of the screen for the next prompt.
fn fits(text: &str, options: &Options) -> bool {
    rows_on_screen(text, options.width) < options.height
}

/// Returns the outcome and the cause of as many applications as fit the screen, and of at least one. The
/// failures come first.
fn recap(all: &[Outlined], options: &Options) -> String {
    let mut all: Vec<_> = all.iter().collect();
    all.sort_by_key(|each| !each.verdict.is_failure());
    let language = all[0].verdict.language;
    let with_first = |count| {
        let (mut page, (shown, left_out)) = (Page::new(options.width), all.split_at(count));
        page.line(BOLD, &language.say(message!(heading_recap, count = all.len())));
        shown.iter().for_each(|each| write_recap(&mut page, each));
        if !left_out.is_empty() {
            let failures = left_out.iter().filter(|each| each.verdict.is_failure()).count();
            let more = message!(recap_more, count = left_out.len(), failures = failures);
            page.wrapped(FAINT, "  ", "  ", &language.say(more));
        }
        page.text
    };
    let longer = (2..=all.len()).map(with_first).take_while(|recap| fits(recap, options));
    longer.last().unwrap_or_else(|| with_first(1))
}

fn write_recap(page: &mut Page, Outlined { verdict, outline }: &Outlined) {
    let (Outline { heading, answer, .. }, application) = (outline, &verdict.application);
    let names = [&application.id, &application.name].into_iter().flatten().map(|name| shortened(name));
    let parts: Vec<_> = [heading.outcome.clone()].into_iter().chain(names).collect();
    page.joined(outcome_style(heading.tone), ["  ", "    "], "  ", "", &parts);
    // Without a cause, the title is the summary, and the quote is only a symptom's.
    let quote = answer.quote.as_ref().filter(|_| verdict.root_cause.is_some());
    let place = quote.map(|quote| format!(" ({})", quote.short_place)).unwrap_or_default();
    page.with_aside(PLAIN, [&format!("  {}", answer.label), "    "], answer.title, &place);
}
