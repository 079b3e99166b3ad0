//! Asks Hadoop's `yarn` command for what yarndiag's own clients could not get, and makes the inputs.
//!
//! The command has the vendor's own libraries, so it also reads other stores, encryption zones and credential
//! providers, and it reaches the ResourceManager by RPC where the web interface is closed.

use std::io::{Cursor, ErrorKind};

use super::fetched::{Fetched, Gap, Logs, gap, is_unanswered, joined};
use super::replies::FINAL_STATES;
use super::yarn_command::{YarnCommand, logs_arguments, status_arguments};
use crate::error::{Error, Result};
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, message};
use crate::source::Input;
use crate::source::cluster::found::{Found, REPORT};
use crate::source::reason::{Impact, reason_text};

pub(super) fn complete(id: ApplicationId, mut fetched: Fetched) -> Result<Found> {
    let lacks_report = is_unanswered(&fetched.report);
    let lacks_logs = !fetched.logs.are_readable && !fetched.logs.never_started;
    if lacks_report || lacks_logs {
        match YarnCommand::find() {
            Some(yarn) => ask(&yarn, id, &mut fetched, lacks_report, lacks_logs),
            None => advise(id, &mut fetched, lacks_report, lacks_logs),
        }
    }
    let Fetched { report, report_gaps, logs } = fetched;
    let report = match report {
        Ok(text) => report_input(text),
        Err(no_report) if logs.inputs.is_empty() => {
            let reasons = [no_report].into_iter().chain(logs.gaps).map(|gap| gap.text.to_string());
            let reasons = reasons.collect::<Vec<_>>().join("\n");
            return Err(Error::NotFound(format!("there is nothing to read of {id}:\n{reasons}")));
        }
        Err(no_report) => warning(no_report),
    };
    let Logs { inputs, mut gaps, never_started, .. } = logs;
    let why_no_logs =
        joined([message!(cluster_never_started)].into_iter().chain(gaps.iter().map(|it| it.text.clone())));
    if never_started {
        // A refusal loses no logs that are known of, but it hides whether there are any.
        gaps.retain(|gap| gap.impact == Impact::LogsLost);
        gaps.iter_mut().for_each(|gap| gap.impact = Impact::NothingLost);
    }
    Ok(Found {
        report: [report].into_iter().chain(report_gaps.into_iter().map(warning)).collect(),
        logs: gaps.into_iter().map(warning).chain(inputs).collect(),
        why_no_logs,
    })
}

pub(super) fn report_input(text: String) -> Input {
    Input::fetched(REPORT, text.len() as u64, move || Ok(Box::new(Cursor::new(text.clone()))))
}

/// Returns the state in a report that `yarn application -status` printed.
pub(super) fn state_in(status: &str) -> &str {
    status.lines().find_map(|line| line.trim().strip_prefix("State : ")).unwrap_or_default()
}

fn ask(
    yarn: &YarnCommand,
    id: ApplicationId,
    fetched: &mut Fetched,
    lacks_report: bool,
    mut lacks_logs: bool,
) {
    if lacks_report && let Err(no_report) = &mut fetched.report {
        let command = typed(&status_arguments(id));
        match yarn.status(id) {
            Ok(status) => {
                // The folder of an application that is running has at most its older logs.
                lacks_logs |= !FINAL_STATES.contains(&state_in(&status));
                append(no_report, message!(cluster_command_was_run, command = command));
                no_report.subject = Some(message!(cluster_web_interface));
                fetched.report_gaps.push(no_report.clone());
                fetched.report = Ok(status);
            }
            Err(error) => {
                append(
                    no_report,
                    message!(cluster_command_did_not_help, command = command, reason = reason_text(&error)),
                );
                // `yarn logs` would wait for the same ResourceManager.
                lacks_logs &= error.kind() != ErrorKind::TimedOut;
            }
        }
    }
    if !lacks_logs {
        return;
    }
    let (logs, command) = (&mut fetched.logs, typed(&logs_arguments(id)));
    match yarn.logs(id) {
        Ok(stream) => {
            logs.inputs = vec![Input::from_reader("the output of `yarn logs`", stream)];
            logs.gaps.iter_mut().for_each(|gap| gap.impact = Impact::NothingLost);
            logs.gaps.truncate(1);
            add_to_gaps(logs, message!(cluster_command_was_run, command = command));
        }
        Err(error) => {
            add_to_gaps(
                logs,
                message!(cluster_command_did_not_help, command = command, reason = reason_text(&error)),
            );
        }
    }
}

/// Gives the commands to run on a machine that has them. That is no use if the application is known and its
/// folder is simply empty.
fn advise(id: ApplicationId, fetched: &mut Fetched, lacks_report: bool, lacks_logs: bool) {
    let advice = |arguments: [String; 3]| message!(cluster_run_command, command = typed(&arguments));
    let is_refused = fetched.logs.gaps.iter().any(|gap| gap.impact == Impact::LogsLost);
    if lacks_logs && (is_refused || fetched.report.is_err()) {
        add_to_gaps(&mut fetched.logs, advice(logs_arguments(id)));
    } else if lacks_report && let Err(no_report) = &mut fetched.report {
        append(no_report, advice(status_arguments(id)));
    }
}

/// The command as a user would type it.
fn typed(arguments: &[String]) -> Argument {
    Argument::Code(format!("yarn {}", arguments.join(" ")))
}

fn append(gap: &mut Gap, text: Text) {
    gap.text = joined([std::mem::take(&mut gap.text), text]);
}

/// Adds a sentence to the first gap, since a verdict only counts the later ones of many.
fn add_to_gaps(logs: &mut Logs, text: Text) {
    match logs.gaps.first_mut() {
        Some(first) => append(first, text),
        None => logs.gaps.push(gap(message!(cluster_log_folder), text, Impact::NothingLost)),
    }
}

/// Makes the input that stands for a gap, and gives a warning when it is read.
fn warning(gap: Gap) -> Input {
    Input::unread(&gap.subject.clone().unwrap_or_default(), gap.into())
}
