//! Visits every text of a verdict, and tells the visitor what kind of text it is. Masking, anonymizing and
//! translating all use this.
//!
//! Each struct is taken apart without `..`, so that a new field doesn't compile until it is named here.

use super::{
    AffectedJob, Application, CauseHistory, ChainLink, Change, Comparison, Container, Detail, Entry,
    Evidence, FailedJob, Finding, Fix, GoodRun, HistorySummary, HostTime, JobHistory, Language, Log,
    NewEvent, NextStep, Note, Passage, Profile, Reasoning, Rival, Ruling, SlowTask, StageTime, Text,
    TimeChange, TimeComparison, UsualError, Verdict,
};

/// What a string holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field<'v> {
    /// Text that is quoted from a log.
    Quote,
    /// Log text inside one of yarndiag's sentences or suggested settings, or a sentence that has no message.
    Prose,
    User,
    /// A host, or a node's `host_port`.
    Host,
    /// The name of an application or a job.
    JobName,
    Queue,
    /// The name of a table, a topic or the like.
    DataName,
    /// A path or an address that a log names.
    Path,
    /// The name of an input.
    Input,
    LogType,
    /// A command that yarndiag suggests. It holds only yarndiag's own words and ids that were parsed.
    Command,
    /// A version, a mode or an id. It is not prose, so no words in it announce a name.
    Version,
    /// The id of a pattern.
    Pattern,
    /// A fingerprint, with its finding's title. The title is empty in the timeline and in the history.
    Fingerprint {
        title: &'v str,
    },
}

/// One text of a verdict or a report.
pub(crate) enum Item<'a> {
    String(Field<'a>, &'a mut String),
    /// A sentence, with the language of the verdict or the report that it is in.
    Sentence(&'a mut Text, Language),
}

pub(crate) type Visit<'v> = &'v mut dyn FnMut(Item);

impl Field<'_> {
    /// Returns what a setting's value holds, if the setting's name shows that.
    fn for_setting(name: &str) -> Option<Self> {
        let key = name.split(' ').next()?.to_ascii_lowercase();
        let ends = |words: &[&str]| words.iter().any(|word| key.ends_with(word));
        [
            (ends(&["user", "user_name", "user.name", "username", "logname"]), Self::User),
            (ends(&["host", "hostname", ".address"]), Self::Host),
            (ends(&["application.name", "app.name", "pipeline.name", "job.name"]), Self::JobName),
            (ends(&["queue", "queuename", "queue.name"]), Self::Queue),
        ]
        .into_iter()
        .find_map(|(fits, field)| fits.then_some(field))
    }
}

impl Verdict {
    /// Visits the sentences that yarndiag worded.
    pub(crate) fn each_sentence(&mut self, visit: &mut dyn FnMut(&mut Text)) {
        self.each_text(&mut |item| {
            if let Item::Sentence(text, _) = item {
                visit(text);
            }
        });
    }

    /// Visits every text, except those that are never free text: parsed ids and times, and the names of
    /// rules.
    pub(crate) fn each_text(&mut self, visit: Visit) {
        let Self {
            application,
            summary,
            root_cause,
            stall,
            slowdowns,
            consequences,
            other_problems,
            harmless,
            next_steps,
            timeline,
            failed_jobs,
            baseline,
            history,
            containers,
            warnings,
            passages,
            reasoning,
            schema_version: _,
            outcome: _,
            partial: _,
            language,
            messages: _,
            anonymized: _,
        } = self;
        let mut walk = Walk { visit, language: *language };
        walk.application(application);
        for finding in root_cause
            .iter_mut()
            .chain(consequences)
            .chain(other_problems)
            .chain(harmless)
            .chain(stall)
            .chain(slowdowns)
        {
            walk.finding(finding);
        }
        walk.sentences([summary].into_iter().chain(warnings));
        for NextStep { text, command } in next_steps {
            walk.sentences([text]);
            walk.texts(Field::Command, command);
        }
        for FailedJob { id, name, evidence, cause } in failed_jobs {
            walk.texts(Field::Quote, [id]);
            walk.texts(Field::JobName, name);
            walk.evidence([evidence]);
            cause.iter_mut().for_each(|cause| walk.finding(cause));
        }
        for Entry { text, fingerprint, evidence, time: _, kind: _, count: _, period_seconds: _ } in timeline {
            walk.sentences([text]);
            walk.texts(Field::Fingerprint { title: "" }, fingerprint);
            walk.evidence(evidence);
        }
        walk.containers(containers);
        baseline.iter_mut().for_each(|baseline| walk.comparison(baseline));
        history.iter_mut().for_each(|history| walk.history(history));
        reasoning.iter_mut().for_each(|reasoning| walk.reasoning(reasoning));
        for Passage { log_type, input, lines, container: _, part: _, line: _ } in passages {
            walk.texts(Field::LogType, log_type);
            walk.texts(Field::Quote, lines);
            walk.texts(Field::Input, input);
        }
    }
}

impl Profile {
    /// The same as [`Verdict::each_text`]. The names of the counters are yarndiag's own.
    pub(crate) fn each_text(&mut self, visit: Visit) {
        let Self {
            application,
            stages,
            slowest_tasks,
            slowest_hosts,
            baseline,
            findings,
            containers,
            unknown,
            warnings,
            language,
            schema_version: _,
            outcome: _,
            duration_ms: _,
            waited_ms: _,
            phases: _,
            lost_work: _,
            spills: _,
            gc: _,
            counters: _,
            restarts: _,
            checkpoints: _,
            partial: _,
            anonymized: _,
        } = self;
        let mut walk = Walk { visit, language: *language };
        walk.application(application);
        for StageTime {
            name,
            attempt: _,
            tasks: _,
            unfinished: _,
            median_ms: _,
            max_ms: _,
            start_ms: _,
            duration_ms: _,
        } in stages
        {
            walk.texts(Field::Quote, [name]);
        }
        for SlowTask { stage, host, task: _, duration_ms: _, finished: _ } in slowest_tasks {
            walk.texts(Field::Quote, [stage]);
            walk.texts(Field::Host, host);
        }
        walk.texts(
            Field::Host,
            slowest_hosts.iter_mut().map(|HostTime { host, tasks: _, task_ms: _, relative: _ }| host),
        );
        walk.time_comparison(baseline);
        findings.iter_mut().for_each(|finding| walk.finding(finding));
        walk.containers(containers);
        walk.sentences(unknown.iter_mut().chain(warnings));
    }
}

/// Visits the parts that verdicts and reports have in common.
pub(crate) struct Walk<'v> {
    pub visit: Visit<'v>,
    pub language: Language,
}

impl Walk<'_> {
    pub fn texts<'t>(&mut self, field: Field, texts: impl IntoIterator<Item = &'t mut String>) {
        texts.into_iter().for_each(|text| (self.visit)(Item::String(field, text)));
    }

    pub fn sentences<'t>(&mut self, texts: impl IntoIterator<Item = &'t mut Text>) {
        texts.into_iter().for_each(|text| (self.visit)(Item::Sentence(text, self.language)));
    }

    fn application(&mut self, application: &mut Application) {
        let Application {
            name,
            user,
            engine_version,
            mode,
            queue,
            id: _,
            engine: _,
            started: _,
            duration_ms: _,
            waited_ms: _,
        } = application;
        self.texts(Field::Queue, queue);
        self.texts(Field::JobName, name);
        self.texts(Field::User, user);
        self.texts(Field::Version, engine_version.iter_mut().chain(mode));
    }

    fn containers(&mut self, containers: &mut [Container]) {
        for Container { node, logs, container: _, role: _, first_time: _, last_time: _ } in containers {
            self.texts(Field::Host, node);
            logs.iter_mut().for_each(|Log { log_type, bytes: _ }| self.texts(Field::LogType, log_type));
        }
    }

    fn time_comparison(&mut self, comparison: &mut Option<TimeComparison>) {
        let changes =
            comparison.iter_mut().flat_map(|TimeComparison { longer, before_ms: _, after_ms: _ }| longer);
        self.sentences(changes.map(|TimeChange { name, before_ms: _, after_ms: _ }| name));
    }

    pub fn evidence<'t>(&mut self, lines: impl IntoIterator<Item = &'t mut Evidence>) {
        for Evidence { log_type, text, input, container: _, part: _, line: _, time: _ } in lines {
            self.texts(Field::LogType, log_type);
            self.texts(Field::Quote, [&mut *text]);
            // A mask or a stand-in can be longer than what it replaces.
            let beyond = text.char_indices().nth(Evidence::MAX_CHARACTERS);
            text.truncate(beyond.map_or(text.len(), |(end, _)| end));
            self.texts(Field::Input, input);
        }
    }

    fn finding(&mut self, finding: &mut Finding) {
        let Finding {
            title,
            explanation,
            fingerprint,
            evidence,
            details,
            fixes,
            hosts,
            ruled_out,
            note,
            pattern,
            category: _,
            confidence: _,
            owner: _,
            retryable: _,
            lost_ms: _,
            count: _,
            container_count: _,
        } = finding;
        self.texts(Field::Pattern, [pattern]);
        self.texts(Field::Host, hosts);
        self.evidence(evidence);
        self.sentences([&mut *title, explanation].into_iter().chain(ruled_out));
        self.texts(Field::Fingerprint { title }, [fingerprint]);
        if let Some(Note { text, link }) = note {
            self.texts(Field::Prose, text.iter_mut().chain(link));
        }
        for Detail { text, evidence } in details {
            self.sentences([text]);
            self.evidence(evidence);
        }
        for Fix { text, settings, risk } in fixes {
            self.sentences([text].into_iter().chain(risk));
            let mut pairs: Vec<_> = std::mem::take(settings).into_iter().collect();
            pairs.iter_mut().for_each(|(key, value)| self.texts(Field::Prose, [key, value]));
            settings.extend(pairs);
        }
    }

    fn reasoning(&mut self, Reasoning { outcome, cause, chain, rejected }: &mut Reasoning) {
        for Ruling { text, evidence, rule: _ } in [outcome].into_iter().chain(cause) {
            self.sentences([text]);
            self.evidence(evidence);
        }
        for ChainLink { text, evidence } in chain {
            self.sentences([text]);
            self.evidence([evidence]);
        }
        for Rival { fingerprint, title, reason } in rejected {
            self.sentences([&mut *title, reason]);
            self.texts(Field::Fingerprint { title }, [fingerprint]);
        }
    }

    fn history(&mut self, HistorySummary { cause, job }: &mut HistorySummary) {
        if let Some(CauseHistory {
            jobs,
            count: _,
            in_this_job: _,
            first_seen: _,
            last_seen: _,
            last_application: _,
            job_count: _,
        }) = cause
        {
            for AffectedJob { name, user, count: _ } in jobs {
                self.texts(Field::JobName, [name]);
                self.texts(Field::User, user);
            }
        }
        if let Some(JobHistory {
            name,
            user,
            last_good_run,
            usual_noise,
            runs: _,
            failures: _,
            good_runs_compared: _,
        }) = job
        {
            self.texts(Field::JobName, [name]);
            self.texts(Field::User, user);
            if let Some(GoodRun { locations, application: _, time: _ }) = last_good_run {
                self.texts(Field::Input, locations);
            }
            for UsualError { fingerprint, good_runs: _ } in usual_noise {
                self.texts(Field::Fingerprint { title: "" }, [fingerprint]);
            }
        }
    }

    fn comparison(&mut self, comparison: &mut Comparison) {
        let Comparison { application, new_events, versions, jars, settings, time, outcome: _ } = comparison;
        self.time_comparison(time);
        self.application(application);
        for NewEvent { title, fingerprint, evidence, count: _ } in new_events {
            self.sentences([&mut *title]);
            self.texts(Field::Fingerprint { title }, [fingerprint]);
            self.evidence(evidence);
        }
        for (field, changes) in [(Field::Version, versions), (Field::Quote, jars), (Field::Quote, settings)] {
            for Change { name, before, after } in changes.iter_mut().flatten() {
                self.texts(Field::Quote, [&mut *name]);
                self.texts(Field::for_setting(name).unwrap_or(field), before.iter_mut().chain(after));
            }
        }
    }
}
