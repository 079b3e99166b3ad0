//! Anonymizes a finished report. It is added up first, so that its counts are the same either way.
//!
//! Each struct that holds a text is destructured without `..`. A new field therefore doesn't compile until
//! someone has decided here what it may reveal.

use super::schema::*;
use super::title::general_template;
use crate::message::{Message, Text, message};
use crate::privacy::{Masked, anonymize};
use crate::verdict::fields::{Field, Walk};

impl Masked<Report> {
    /// Keeps what [`Verdict::anonymize`](crate::Verdict::anonymize) keeps. Drafts are left out, since a
    /// pattern made of anonymized text would match no log.
    pub fn anonymize(&mut self) {
        let report = self.edit();
        report.no_pattern.iter_mut().for_each(|failure| failure.draft = None);
        let language = report.language;
        anonymize::replace_in(report.anonymized, &mut |visit| {
            report.each_text(&mut Walk { visit, language })
        });
        report.anonymized = true;
    }
}

impl Report {
    fn each_text(&mut self, walk: &mut Walk) {
        let Self {
            causes,
            trends,
            hosts,
            jobs,
            no_pattern,
            symptoms,
            problems,
            unreadable,
            cause_applications,
            warnings,
            schema_version: _,
            language: _,
            anonymized: _,
            totals: _,
            owners: _,
            over_time: _,
        } = self;
        let unmatched = no_pattern.iter_mut().map(|NoPattern { cause, draft: _ }| cause);
        causes
            .iter_mut()
            .chain(symptoms)
            .chain(problems)
            .chain(unmatched)
            .for_each(|cause| visit_cause(walk, cause));
        for Trend { cause, recent_variants, change: _, recent: _, expected: _ } in
            trends.iter_mut().flat_map(|trends| &mut trends.causes)
        {
            visit_cause(walk, cause);
            visit_variants(walk, recent_variants);
        }
        for Host { host, patterns, suspect: _, applications: _, failures: _, blamed: _ } in hosts {
            walk.texts(Field::Host, [host]);
            walk.texts(Field::Pattern, names(patterns));
        }
        jobs.iter_mut().for_each(|job| visit_job(walk, job));
        for Unreadable { application, locations, error } in unreadable {
            walk.texts(Field::Version, application);
            walk.texts(Field::Input, locations);
            walk.sentences([error]);
        }
        cause_applications.iter_mut().flatten().for_each(|listed| visit_cause_application(walk, listed));
        walk.sentences(warnings);
    }
}

fn names(counts: &mut [Count]) -> impl Iterator<Item = &mut String> {
    counts.iter_mut().map(|count| &mut count.name)
}

fn visit_job(walk: &mut Walk, job: &mut Job) {
    let Job {
        name,
        user,
        application,
        cause,
        other_patterns,
        failures: _,
        runs: _,
        streak: _,
        first_failure: _,
        last_failure: _,
    } = job;
    walk.texts(Field::JobName, [name]);
    walk.texts(Field::User, user);
    walk.texts(Field::Version, application);
    walk.texts(Field::Pattern, names(other_patterns));
    cause.iter_mut().for_each(|cause| visit_cause(walk, cause));
}

fn visit_cause_application(walk: &mut Walk, listed: &mut CauseApplication) {
    let CauseApplication {
        application,
        job,
        user,
        fingerprint,
        pattern,
        title,
        locations,
        time: _,
        outcome: _,
    } = listed;
    walk.texts(Field::Version, application);
    walk.texts(Field::JobName, job);
    walk.texts(Field::User, user);
    walk.sentences([&mut *title]);
    walk.texts(Field::Fingerprint { title }, [fingerprint]);
    walk.texts(Field::Pattern, [pattern]);
    walk.texts(Field::Input, locations);
}

fn visit_cause(walk: &mut Walk, cause: &mut Cause) {
    let Cause {
        fingerprint,
        pattern,
        title,
        fix,
        variants,
        hosts,
        users,
        example: Example { application, locations, title: example_title, evidence, fix: example_fix },
        category: _,
        owner: _,
        retryable: _,
        count: _,
        categories: _,
        owners: _,
        retryable_counts: _,
        host_count: _,
        first: _,
        last: _,
    } = cause;
    walk.texts(Field::Host, names(hosts));
    walk.texts(Field::User, names(users));
    walk.evidence(evidence);
    visit_title(walk, title);
    walk.sentences([example_title].into_iter().chain(fix).chain(example_fix));
    walk.texts(Field::Fingerprint { title }, [fingerprint]);
    walk.texts(Field::Pattern, [pattern]);
    walk.texts(Field::Version, application);
    walk.texts(Field::Input, locations);
    visit_variants(walk, variants);
}

/// The anonymizer doesn't know the templates of `data/group-titles.toml`, and would take their words for log
/// text. So it gets only the arguments of such a title, each as a sentence of its own.
fn visit_title(walk: &mut Walk, title: &mut Text) {
    let is_general = |message: &&Message| general_template(&message.id, walk.language).is_some();
    let Some(mut message) = title.message().filter(is_general).cloned() else {
        return walk.sentences([title]);
    };
    message.arguments.retain(|_, argument| {
        let mut sentence = message!(report_argument, argument = argument.clone());
        walk.sentences([&mut sentence]);
        let anonymized = sentence.take_message().and_then(|message| message.arguments.into_values().next());
        anonymized.map(|anonymized| *argument = anonymized).is_some()
    });
    // The old words go first, so that they can't stay if the title can't be worded again.
    *title = Text::default();
    title.set_message(Some(message));
    title.reword(walk.language, &general_template);
}

fn visit_variants(walk: &mut Walk, variants: &mut [Variant]) {
    for Variant { title, application, fixes, count: _ } in variants {
        walk.sentences([title]);
        walk.texts(Field::Version, application);
        for VariantFix { text, application, count: _ } in fixes {
            walk.sentences([text]);
            walk.texts(Field::Version, application);
        }
    }
}
