//! Builds the section that says what a history knows about the cause and the job.

use super::{OutlineWriter, Row, Section, Topic};
use crate::message::{Argument, Text, list_of, message};
use crate::render::verdict::command::baseline_command;
use crate::verdict::{AffectedJob, CauseHistory, Finding, HistorySummary, JobHistory};

/// How many of the jobs that had the cause the brief form names.
const NAMED_JOBS: usize = 2;

impl<'v> OutlineWriter<'v, '_> {
    pub(super) fn history(&self, HistorySummary { cause, job }: &'v HistorySummary) -> Section<'v> {
        let plain = |text| Row { text: self.say(text), ..Row::default() };
        let mut rows =
            Vec::from_iter(cause.as_ref().map(|cause| plain(self.cause_history(cause, job.as_ref()))));
        let in_good_runs = self.verdict.root_cause.as_ref().and_then(|cause| self.good_runs_with(cause));
        rows.extend(in_good_runs.zip(job.as_ref()).map(|(runs, job)| {
            plain(message!(history_cause_in_good_runs, runs = runs, count = job.good_runs_compared))
        }));
        rows.push(match job {
            None => plain(message!(history_job_unnamed)),
            Some(job) if job.runs == 0 => plain(message!(history_job_is_new)),
            Some(job) => self.job_history(job),
        });
        self.section(Topic::History, message!(heading_history), rows)
    }

    /// Returns the words that mark a finding as the job's usual noise, if it is that.
    pub(super) fn usual_noise(&self, finding: &Finding) -> Option<String> {
        self.good_runs_with(finding).map(|_| self.say(message!(history_usual_noise)))
    }

    fn good_runs_with(&self, finding: &Finding) -> Option<usize> {
        let noise = &self.verdict.history.as_ref()?.job.as_ref()?.usual_noise;
        noise.iter().find(|error| error.fingerprint == finding.fingerprint).map(|error| error.good_runs)
    }

    fn cause_history(&self, cause: &CauseHistory, this_job: Option<&JobHistory>) -> Text {
        if cause.count == 0 {
            return message!(history_cause_is_new);
        }
        let day = |time: &Option<String>| Some(Argument::Quote(time.as_ref()?.get(..10)?.into()));
        let when = match day(&cause.first_seen).zip(day(&cause.last_seen)) {
            Some((first, last)) if first == last => message!(history_on_day, day = first),
            Some((first, last)) => message!(history_between_days, first = first, last = last),
            None => Text::default(),
        };
        let jobs = if cause.in_this_job == cause.count {
            message!(history_all_in_this_job, count = cause.count)
        } else if cause.jobs.is_empty() {
            Text::default()
        } else {
            message!(history_in_jobs, jobs = self.affected_jobs(cause, this_job))
        };
        message!(history_cause_seen, count = cause.count, when = when, jobs = jobs)
    }

    /// Lists this job, the jobs that had the cause most often, and all the rest together.
    fn affected_jobs(&self, cause: &CauseHistory, this_job: Option<&JobHistory>) -> Argument {
        let is_this_job =
            |job: &AffectedJob| this_job.is_some_and(|this| this.name == job.name && this.user == job.user);
        let name = |job: &AffectedJob| match job
            .user
            .clone()
            .filter(|_| this_job.is_none_or(|this| this.user != job.user))
        {
            Some(user) => message!(
                history_job_of_user,
                job = Argument::Job(job.name.clone()),
                user = Argument::User(user)
            )
            .into(),
            None => Argument::Job(job.name.clone()),
        };
        let own = (cause.in_this_job > 0).then(|| (message!(history_this_job).into(), cause.in_this_job));
        let others = cause.jobs.iter().filter(|job| !is_this_job(job)).map(|job| (name(job), job.count));
        let named: Vec<_> = own
            .into_iter()
            .chain(others)
            .take(if self.is_brief() { NAMED_JOBS } else { usize::MAX })
            .collect();
        let rest = named.iter().fold(cause.count, |rest, (_, count)| rest.saturating_sub(*count));
        let counted =
            named.into_iter().map(|(job, count)| message!(history_job_count, job = job, count = count));
        list_of(usize::MAX, counted.chain((rest > 0).then(|| message!(history_other_jobs, count = rest))))
    }

    fn job_history(&self, job: &JobHistory) -> Row<'v> {
        let failures = self.say(message!(history_job_failures, failures = job.failures, count = job.runs));
        let Some(good) = &job.last_good_run else {
            let text =
                [failures, self.say(message!(history_no_good_run))].join(&self.verdict.language.space());
            return Row { text, ..Row::default() };
        };
        let minute = good.time.as_ref().and_then(|time| Some(time.get(..16)?.replace('T', " ")));
        let run = minute
            .into_iter()
            .chain(good.application.clone())
            .collect::<Vec<_>>()
            .join(&self.verdict.language.comma());
        let last_good = self.say(message!(history_last_good_run, run = Argument::Quote(run)));
        // A comparison is of no use for a run that went well, or that has one already.
        let is_useful = self.verdict.is_failure() && self.verdict.baseline.is_none();
        Row {
            text: [failures, last_good].join(&self.verdict.language.space()),
            command: is_useful.then(|| baseline_command(self.verdict, good, &self.options.inputs)).flatten(),
            ..Row::default()
        }
    }
}
