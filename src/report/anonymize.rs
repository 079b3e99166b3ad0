//! Stand-ins for a report, which is anonymized once it is added up, so that its counts stay the same.
//!
//! Each struct with a text is taken apart without `..`, so that a new field doesn't compile until it is named here.

use super::schema::*;
use crate::privacy::anonymize;
use crate::verdict::fields::{Field, Walk};

impl Report {
    /// Keeps what [`Verdict::anonymize`](crate::Verdict::anonymize) keeps. Drafts are left out, since a
    /// pattern made of stand-ins would match no log.
    pub fn anonymize(&mut self) {
        self.no_pattern.iter_mut().for_each(|failure| failure.draft = None);
        let language = self.language;
        anonymize::replace_in(self.anonymized, &mut |visit| self.each_text(&mut Walk { visit, language }));
        self.anonymized = true;
    }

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
            warnings,
            schema_version: _,
            language: _,
            anonymized: _,
            totals: _,
            owners: _,
            over_time: _,
        } = self;
        let unknown = no_pattern.iter_mut().map(|NoPattern { cause, draft: _ }| cause);
        causes.iter_mut().chain(symptoms).chain(problems).chain(unknown).for_each(|own| cause(walk, own));
        for Trend { cause: own, recent_variants, change: _, recent: _, expected: _ } in
            trends.iter_mut().flat_map(|trends| &mut trends.causes)
        {
            cause(walk, own);
            variants(walk, recent_variants);
        }
        for Host { host, patterns, suspect: _, applications: _, failures: _, blamed: _ } in hosts {
            walk.texts(Field::Host, [host]);
            walk.texts(Field::Pattern, names(patterns));
        }
        jobs.iter_mut().for_each(|own| job(walk, own));
        for Unreadable { application, locations, error } in unreadable {
            walk.texts(Field::Version, application);
            walk.texts(Field::Input, locations);
            walk.texts(Field::Prose, [error]);
        }
        walk.texts(Field::Prose, warnings);
    }
}

fn names(counts: &mut [Count]) -> impl Iterator<Item = &mut String> {
    counts.iter_mut().map(|count| &mut count.name)
}

fn job(walk: &mut Walk, job: &mut Job) {
    let Job {
        name,
        user,
        application,
        cause: commonest,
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
    commonest.iter_mut().for_each(|own| cause(walk, own));
}

fn cause(walk: &mut Walk, cause: &mut Cause) {
    let Cause {
        fingerprint,
        pattern,
        title,
        fix,
        variants: own,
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
    walk.texts(Field::Prose, [&mut *title, example_title].into_iter().chain(fix).chain(example_fix));
    walk.texts(Field::Fingerprint { title }, [fingerprint]);
    walk.texts(Field::Pattern, [pattern]);
    walk.texts(Field::Version, application);
    walk.texts(Field::Input, locations);
    variants(walk, own);
}

fn variants(walk: &mut Walk, variants: &mut [Variant]) {
    for Variant { title, application, fixes, count: _ } in variants {
        walk.texts(Field::Prose, [title]);
        walk.texts(Field::Version, application);
        for VariantFix { text, application, count: _ } in fixes {
            walk.texts(Field::Prose, [text]);
            walk.texts(Field::Version, application);
        }
    }
}
