//! A verdict on one screen: the cause, its lines and its fix first.

mod comparison;
mod lists;
mod place;

use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use regex::Regex;

use self::place::{clock, line_of, short_place};
use super::page::Page;
use crate::ids::without_port;
use crate::text::words::{times, word};
use crate::verdict::{Confidence, Engine, Evidence, Finding, Outcome, Owner, Verdict};

/// How many findings of a list, and how many warnings, the short form shows.
const SHOWN: usize = 4;
const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const QUOTE: Style = AnsiColor::Cyan.on_default();

/// A container's working folder fills a line and says nothing.
static CONTAINER_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)/[[:alnum:]/._-]*/appcache/application_\w+/container_\w+/").expect("a valid regex")
});

/// The verdict for a terminal `width` columns wide, with ANSI colours. `verbose` lists everything.
pub fn verdict(verdict: &Verdict, width: usize, verbose: bool) -> String {
    let mut sheet =
        Sheet { page: Page::new(width), verdict, limit: if verbose { usize::MAX } else { SHOWN } };
    sheet.heading();
    match &verdict.root_cause {
        Some(cause) => sheet.cause(cause),
        None => {
            sheet.section(&verdict.summary);
            if let Some(symptom) = verdict.consequences.first() {
                sheet.page.wrapped(PLAIN, "  ", "  ", &format!("{}. {}", symptom.title, symptom.explanation));
            }
            verdict.consequences.iter().for_each(|symptom| sheet.details(symptom));
        }
    }
    sheet.next_steps();
    if let Some(baseline) = &verdict.baseline {
        comparison::write(&mut sheet.page, baseline, sheet.limit.saturating_mul(2));
    }
    if verdict.root_cause.is_none() {
        sheet.findings("Symptoms", &verdict.consequences);
    } else if verdict.timeline.is_empty() {
        // A stored verdict may be older than timelines.
        sheet.findings("What followed", &verdict.consequences);
    }
    sheet.timeline(verbose);
    let others = match verdict.root_cause {
        Some(_) => "Other problems, not the cause",
        None => "Problems on the way",
    };
    sheet.findings(others, &verdict.other_problems);
    if verbose {
        sheet.findings("Harmless here", &verdict.harmless);
    } else {
        sheet.harmless();
    }
    sheet.warnings();
    sheet.page.text
}

struct Sheet<'a> {
    page: Page,
    verdict: &'a Verdict,
    limit: usize,
}

impl Sheet<'_> {
    fn section(&mut self, title: &str) {
        self.page.blank();
        self.page.wrapped(BOLD, "", "", title);
    }

    fn heading(&mut self) {
        let application = &self.verdict.application;
        let engine = application.engine.map(|engine| {
            let name = match engine {
                Engine::Flink => "Flink",
                Engine::Spark => "Spark",
                Engine::MapReduce => "MapReduce",
                Engine::Tez => "Tez",
            };
            let version =
                application.engine_version.as_ref().map_or(String::new(), |version| format!(" {version}"));
            let mode = application.mode.as_ref().map_or(String::new(), |mode| format!(", {mode} mode"));
            format!("{name}{version}{mode}")
        });
        let (colour, outcome) = match self.verdict.outcome {
            Outcome::Unknown => (AnsiColor::Yellow, "OUTCOME UNKNOWN".to_owned()),
            Outcome::Running if self.verdict.root_cause.is_some() => {
                (AnsiColor::Red, "running, in a restart loop".to_owned())
            }
            outcome @ Outcome::Failed => (AnsiColor::Red, word(outcome)),
            outcome @ (Outcome::Succeeded | Outcome::Running) => (AnsiColor::Green, word(outcome)),
            outcome => (AnsiColor::Yellow, word(outcome)),
        };
        let parts = [Some(outcome.to_uppercase()), application.id.clone(), application.name.clone(), engine];
        self.page.wrapped(
            colour.on_default().bold(),
            "",
            "",
            &parts.into_iter().flatten().collect::<Vec<_>>().join("  "),
        );
        if self.verdict.partial {
            let text = "From partial input: the warnings below say what is missing.";
            self.page.wrapped(AnsiColor::Yellow.on_default(), "", "", text);
        }
    }

    fn cause(&mut self, cause: &Finding) {
        let label = match cause.confidence {
            Confidence::High => "Cause: ",
            Confidence::Medium => "Likely cause: ",
            Confidence::Low => "Possible cause: ",
        };
        self.page.blank();
        self.page.wrapped(BOLD, label, "  ", &format!("{}  [{}]", cause.title, cause.pattern));
        self.page.blank();
        if let Some(best) = cause.evidence.first() {
            for line in self.place(best) {
                self.page.wrapped(FAINT, "  ", "  ", &line);
            }
        }
        let mut lines: Vec<_> = cause.evidence.iter().collect();
        lines.sort_by_key(|evidence| evidence.line);
        for evidence in lines {
            let marker = if std::ptr::eq(evidence, &cause.evidence[0]) { "  > " } else { "  | " };
            let indent = if evidence.text.starts_with("at ") { "    " } else { "" };
            let text = CONTAINER_FOLDER.replace_all(&evidence.text, "…/");
            self.page.wrapped(QUOTE, &format!("{marker}{indent}"), "  |       ", &text);
        }
        let seen = match (cause.count, cause.container_count) {
            (1, _) => String::new(),
            (count, 0 | 1) => format!(" Logged {}.", times(count)),
            (count, containers) => format!(" Logged {} in {containers} containers.", times(count)),
        };
        self.page.wrapped(PLAIN, "  ", "  ", &format!("{}{seen}", cause.explanation));
        self.details(cause);
        self.page.blank();
        for (index, fix) in cause.fixes.iter().enumerate() {
            self.page.wrapped(
                if index == 0 { BOLD } else { PLAIN },
                if index == 0 { "Fix: " } else { "     " },
                "     ",
                &fix.text,
            );
        }
        if let Some((retryable, owner)) = cause.retryable.zip(cause.owner) {
            let rerun =
                if retryable { "A plain rerun may help." } else { "A plain rerun is unlikely to help." };
            let who = if owner == Owner::User { "the job's owner" } else { "the platform team" };
            self.page.wrapped(FAINT, "     ", "     ", &format!("{rerun} This is for {who}."));
        }
    }

    fn details(&mut self, finding: &Finding) {
        for detail in &finding.details {
            let place =
                detail.evidence.as_ref().map(|line| format!(" ({})", short_place(line))).unwrap_or_default();
            self.page.wrapped(PLAIN, "  - ", "    ", &format!("{}{place}", detail.text));
        }
    }

    /// `TaskManager container_… on worker3`, and `taskmanager.log:412, 03:12:07`.
    fn place(&self, evidence: &Evidence) -> Vec<String> {
        let container = self
            .verdict
            .containers
            .iter()
            .find(|own| own.container.is_some() && own.container == evidence.container);
        let owner = container.map(|container| {
            let role = container.role.map(|role| role.name_in(self.verdict.application.engine));
            let host = container.node.as_deref().map(|node| format!("on {}", without_port(node)));
            [role, container.container.as_deref(), host.as_deref()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" ")
        });
        let line =
            [Some(line_of(evidence)), clock(evidence)].into_iter().flatten().collect::<Vec<_>>().join(", ");
        owner.into_iter().chain([line]).collect()
    }

    fn next_steps(&mut self) {
        if !self.verdict.next_steps.is_empty() {
            self.section("Look next");
        }
        for step in &self.verdict.next_steps {
            self.page.wrapped(PLAIN, "  - ", "    ", &step.text);
            if let Some(command) = &step.command {
                self.page.line(QUOTE, &format!("      {command}"));
            }
        }
    }

    fn more(&mut self, all: usize) {
        if all > self.limit {
            self.page.line(FAINT, &format!("  and {} more (-v lists them)", all - self.limit));
        }
    }

    fn warnings(&mut self) {
        if !self.verdict.warnings.is_empty() {
            self.page.blank();
        }
        for warning in self.verdict.warnings.iter().take(self.limit) {
            self.page.wrapped(AnsiColor::Yellow.on_default(), "Warning: ", "  ", warning);
        }
        self.more(self.verdict.warnings.len());
    }
}
