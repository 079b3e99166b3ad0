//! The list of `yarndiag errors`, in the form that its JSON has, and as text.

use anstyle::Style;
use jiff::civil::DateTime;
use serde::Serialize;

use super::log_lines::LogLabel;
use super::terminal::Page;
use crate::ids::ContainerId;
use crate::privacy::Masked;
use crate::text::words;
use crate::verdict::Note;

/// The bars of a histogram, from the lowest to the highest.
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// One distinct error. `docs/logs.md` describes the fields.
#[derive(Clone, Serialize)]
pub struct LoggedError {
    pub title: String,
    pub count: u64,
    pub containers: Vec<ContainerId>,
    pub first: Option<DateTime>,
    pub last: Option<DateTime>,
    pub example: ErrorExample,
    pub histogram: Option<ErrorHistogram>,
    pub fingerprint: String,
    pub pattern: Option<String>,
    pub harmless: bool,
    pub varies: bool,
    pub usual_noise: Option<GoodRuns>,
    pub note: Option<Note>,
}

#[derive(Clone, Serialize)]
pub struct GoodRuns {
    #[serde(rename = "good_runs")]
    pub with_error: usize,
    #[serde(rename = "of")]
    pub compared: usize,
}

#[derive(Clone, Serialize)]
pub struct ErrorExample {
    #[serde(flatten)]
    pub log: LogLabel,
    pub line: u64,
    pub time: Option<DateTime>,
    pub text: String,
}

#[derive(Clone, Serialize)]
pub struct ErrorHistogram {
    pub start: DateTime,
    pub bucket_seconds: u64,
    pub counts: Vec<u64>,
}

/// Returns a summary, and then a paragraph for each error.
pub fn errors(errors: &Masked<Vec<LoggedError>>, width: usize) -> String {
    let mut page = Page::new(width);
    page.wrapped(Style::new(), "", "", &summary(errors));
    let short_ids = LogLabel::are_of_one_application(errors.iter().map(|error| &error.example.log));
    let dates = || errors.iter().flat_map(|error| [error.first, error.last]).flatten().map(DateTime::date);
    let layout = if dates().min() == dates().max() { "%H:%M:%S" } else { "%m-%d %H:%M:%S" };
    let digits = errors.iter().map(|error| error.count.to_string().len()).max().unwrap_or(0);
    let indent = " ".repeat(digits + 3);
    for error in errors.iter() {
        page.blank();
        let style = if error.harmless || error.usual_noise.is_some() {
            Style::new().dimmed()
        } else {
            Style::new().bold()
        };
        page.quoted(style, &format!("{:>digits$}×  ", error.count), &indent, &error.title);
        let mut times: Vec<_> =
            error.first.iter().chain(&error.last).map(|it| it.strftime(layout).to_string()).collect();
        times.dedup();
        let when = error.histogram.as_ref().map(|it| format!("{}  {}", bars(&it.counts), times.join(" to ")));
        let containers = Some(error.containers.len()).filter(|&count| count > 1);
        let parts = [
            Some(when.unwrap_or_else(|| "no time".into())),
            containers.map(|count| format!("in {count} containers")),
            error.harmless.then(|| "harmless".into()),
            (error.usual_noise.as_ref()).map(|runs| {
                format!(
                    "usual noise (in {} of {})",
                    runs.with_error,
                    words::counted(runs.compared, "good run")
                )
            }),
            error.varies.then(|| "the message varies".into()),
        ];
        page.joined(Style::new(), [&indent; 2], ", ", ",", &parts.into_iter().flatten().collect::<Vec<_>>());
        let ErrorExample { log, line, .. } = &error.example;
        let place =
            format!("{}at {}:{line}", if error.count > 1 { "first " } else { "" }, log.tag(short_ids));
        page.joined(
            Style::new().dimmed(),
            [&indent; 2],
            "  ",
            "",
            &[place, format!("[{}]", error.fingerprint)],
        );
        if let Some(Note { text, link, .. }) = &error.note {
            let note = text.iter().chain(link).map(String::as_str).collect::<Vec<_>>().join(" ");
            page.wrapped(Style::new(), &indent, &indent, &format!("Note: {note}"));
        }
    }
    page.text
}

fn summary(errors: &[LoggedError]) -> String {
    if errors.is_empty() {
        return "The logs have no exception and no ERROR.".into();
    }
    let total = errors.iter().map(|error| error.count).sum::<u64>() as usize;
    let counts = format!(
        "{}, logged {}.",
        words::counted(errors.len(), "distinct error"),
        words::counted(total, "time")
    );
    match errors.iter().find_map(|error| error.histogram.as_ref()) {
        Some(ErrorHistogram { start, bucket_seconds, .. }) => {
            let width = words::duration(*bucket_seconds as f64).replace(".0 ", " ");
            format!("{counts} Each bar is {width}, from {}.", start.strftime("%Y-%m-%d %H:%M:%S"))
        }
        None => counts,
    }
}

/// Draws each count in proportion to the highest. A dot stands for none.
fn bars(counts: &[u64]) -> String {
    let highest = counts.iter().copied().max().unwrap_or(0);
    let bar = |&count: &u64| match count {
        0 => '·',
        _ => BARS[(count * BARS.len() as u64).div_ceil(highest) as usize - 1],
    };
    counts.iter().map(bar).collect()
}
