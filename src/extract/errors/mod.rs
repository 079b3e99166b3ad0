//! `errors`: every distinct exception and ERROR, with how often, where and when it was logged.

mod histogram;
mod tally;

use std::collections::BTreeSet;

use jiff::civil::DateTime;

use self::tally::{Tallies, Tally};
use super::scope::Scope;
use super::selection::Selection;
use super::survey::Survey;
use super::walk::{Log, PieceSecrets, Reader, Walk, Walked};
use crate::diagnose::Question;
use crate::parse::{Occurrences, ParseOptions, PieceText, ProblemFinder, Weight, record};
use crate::privacy::Masked;
use crate::privacy::secrets::EchoMasker;
use crate::render::{ErrorExample, ErrorHistogram, GoodRuns, LoggedError};
use crate::text::words;
use crate::{History, Input, Library, Result};

/// The first and the last time of something.
type Span = (DateTime, DateTime);

pub(super) struct PieceErrors {
    found: Vec<Occurrences>,
    span: Option<Span>,
}

impl Weight for PieceErrors {
    fn items(&self) -> usize {
        1 + self.found.len()
    }

    fn extra(&self) -> usize {
        self.found.iter().map(|occurrences| occurrences.all.len()).sum::<usize>() / 32
    }
}

impl Reader for ProblemFinder<'_> {
    type Output = PieceErrors;

    fn read(&mut self, piece: PieceText, _: &mut PieceSecrets) -> (PieceErrors, u64) {
        let (found, newlines) = self.find(piece);
        // Other texts may be from long after the application, as the lines of `yarn logs` itself are.
        let last = piece.section.name.container.and_then(|_| record::last_time(piece.text));
        (
            PieceErrors { found, span: last.and_then(|last| Some((record::first_time(piece.text)?, last))) },
            newlines,
        )
    }
}

/// Returns the errors in the chosen logs in the order in which they began, and the warnings.
pub fn errors(
    inputs: Vec<Input>,
    library: &Library,
    selection: &Selection,
    history: Option<&History>,
) -> Result<(Masked<Vec<LoggedError>>, Vec<String>)> {
    let (scope, inputs) = Scope::new(selection, inputs)?;
    let question = history.map_or(Question::Nothing, Question::UsualNoise);
    let (survey, inputs) = Survey::if_needed(selection.chooses_processes(), inputs, library, question)?;
    let (survey, options) = (survey.as_ref(), ParseOptions::default());
    let walk = Walk { library, scope: &scope, survey, collects_secrets: true, options };
    let (mut tallies, mut spans) = (Tallies::default(), Vec::<Option<Span>>::new());
    let Walked { logs, secrets, warnings } = walk.run(
        inputs,
        || ProblemFinder::new(library),
        |log, piece| {
            piece.found.into_iter().for_each(|found| tallies.add(log, found, library));
            // Only a log's first and last time count, since those of its pieces depend on where they were cut.
            spans.resize(spans.len().max(log.index as usize + 1), None);
            let span = &mut spans[log.index as usize];
            *span = piece.span.map(|(first, last)| (span.map_or(first, |span| span.0), last)).or(*span);
        },
    )?;
    let (echoes, mut tallies) = (EchoMasker::new(secrets), tallies.finish());
    tallies.sort_by_key(Tally::order);
    let spans = spans.into_iter().chain(tallies.iter().map(|tally| tally.times.span)).flatten();
    let span = spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    let errors = tallies.into_iter().map(|tally| describe(tally, span, &logs, &echoes));
    let with_noise_and_note = |error: LoggedError| {
        let noise = survey.map(|survey| &survey.overview.noise);
        let usual_noise = noise.and_then(|noise| {
            Some(GoodRuns {
                with_error: noise.good_runs_with(&error.fingerprint)?,
                compared: noise.good_runs,
            })
        });
        let note = library.notes.get(&error.fingerprint).cloned().map(|mut note| {
            note.text.iter_mut().chain(&mut note.link).for_each(|text| *text = echoes.masked_text(text));
            note
        });
        LoggedError { usual_noise, note, ..error }
    };
    let errors = errors.map(with_noise_and_note).collect();
    Ok((Masked::already_masked(errors), warnings.iter().map(|warning| echoes.masked_text(warning)).collect()))
}

/// `span` is that of all logs and errors, so that all histograms have the same buckets.
fn describe(tally: Tally, span: Option<Span>, logs: &[Log], echoes: &EchoMasker) -> LoggedError {
    let Tally { example, example_time, example_log, count, logs: indexes, mut times, varies } = tally;
    let (first, last) = times.span.unzip();
    span.into_iter().filter(|_| first.is_some()).for_each(|span| times.widen(span));
    let containers: BTreeSet<_> =
        indexes.into_iter().filter_map(|index| logs[index as usize].section.name.container).collect();
    LoggedError {
        title: words::shortened(&echoes.masked_text(&example.title)),
        count,
        containers: containers.into_iter().collect(),
        first,
        last,
        example: ErrorExample {
            log: logs[example_log as usize].label(echoes),
            line: example.line,
            time: example_time,
            text: echoes.masked_text(&example.text),
        },
        histogram: times.buckets().map(|(start, bucket_seconds, counts)| ErrorHistogram {
            start,
            bucket_seconds,
            counts,
        }),
        fingerprint: example.fingerprint,
        pattern: example.pattern,
        harmless: example.is_harmless,
        varies,
        usual_noise: None,
        note: None,
    }
}
