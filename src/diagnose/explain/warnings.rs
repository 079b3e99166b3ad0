//! What a reader should know about the logs themselves.

use crate::diagnose::collect::Application;
use crate::text::words::duration;

pub(super) fn about_logs(application: &Application) -> Vec<String> {
    let mut warnings = Vec::new();
    for text in application.non_containers().filter(|text| text.submissions() > 1) {
        warnings.push(format!(
            "{} submitted {} applications; --app ID leaves out the others' records",
            text.logs[0].section.origin.name,
            text.submissions()
        ));
    }
    let logs = || application.processes.iter().flat_map(|process| &process.logs);
    if logs().all(|log| log.bytes == 0) {
        warnings.push("every log is empty".into());
    }
    if let dropped @ 1.. = logs().map(|log| log.dropped).sum::<u64>() {
        warnings.push(format!(
            "of many different events the earliest and the latest were kept; counts lack {dropped} in between"
        ));
    }
    if logs().flat_map(|log| &log.seen).any(|group| group.elsewhere.count > 0) {
        warnings.push(
            "of many workers that logged the same, the earliest and the latest were examined and the others counted".into(),
        );
    }
    if let Some(lag) =
        application.containers().map(|process| process.lag().abs()).max().filter(|lag| !lag.is_zero())
    {
        warnings.push(format!(
            "some workers' clocks differ from the master's by about {}; the order allows for that, and times are shown as logged",
            duration(lag.as_secs_f64())
        ));
    }
    warnings
}
