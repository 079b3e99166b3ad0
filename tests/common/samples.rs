//! Sample verdicts for the tests of rendering: one that has every part, and some that no log would give.

use serde_json::{Value, json};
use yarndiag::{Extras, Verdict};

use super::story::{BUG, job, job_failed, records, task_failed};
use super::{LIBRARY, container, dump, input, log};

const OUTAGE: &str = "java.net.ConnectException: Connection refused";

fn with_passages(bytes: Vec<u8>, mut extras: Extras) -> Verdict {
    extras.passages = true;
    yarndiag::explain_with(vec![input(bytes)], &LIBRARY, &extras).unwrap().remove(0)
}

/// The verdict on pasted text, with the lines around its evidence.
pub fn pasted(text: &str) -> Verdict {
    with_passages(text.into(), Extras::default())
}

/// A verdict that has every part. The job recovers from an outage, and fails at second `end` from a bug with
/// a stack trace of 20 frames. It is compared with a good run.
pub fn whole(end: u32) -> Verdict {
    let frames: String =
        (1..20).map(|line| format!("\n\tat org.apache.flink.Chain.push(Chain.java:{line})")).collect();
    let bug = format!("{BUG}{frames}");
    let start = (0, "WARN Unable to load native-hadoop library for your platform");
    let master = records(&[
        start,
        (20, &task_failed(OUTAGE)),
        (20, &job("RUNNING", "RESTARTING")),
        (21, &job("RESTARTING", "RUNNING")),
        (22, "INFO Completed checkpoint 1 for job rates"),
        (end, &task_failed(&bug)),
        (end + 1, &job_failed(&bug)),
    ]);
    let worker = records(&[
        (10, "INFO Starting"),
        (end, &task_failed(&bug)),
        (end + 2, "INFO Freeing task resources"),
    ]);
    let good = dump(&[log(1, 1, "jobmanager.log", records(&[start, (9, &job("RUNNING", "FINISHED"))]))]);
    let mut extras = Extras::default();
    extras.baseline = Some(yarndiag::baseline(vec![input(good)], &LIBRARY).unwrap());
    with_passages(dump(&[log(1, 1, "jobmanager.log", master), log(1, 2, "taskmanager.log", worker)]), extras)
}

/// The verdict of [`whole`] with `count` containers, of which the last has the cause.
pub fn crowded(count: u32) -> Verdict {
    let json = serde_json::to_string(&whole(60)).unwrap().replace(&container(1, 2), &container(1, count));
    let mut verdict: Verdict = serde_json::from_str(&json).unwrap();
    let worker = verdict.containers[1].clone();
    let others = (2..count).map(|number| {
        let mut other = worker.clone();
        other.container = Some(container(1, number));
        other
    });
    verdict.containers.splice(1..1, others);
    verdict
}

/// Fills the verdict's lists that are often empty, and then calls `change` on each value that may be any text
/// or number.
pub fn changed(verdict: &Verdict, change: &dyn Fn(&str, &mut Value)) -> Verdict {
    const WORDS: [&str; 8] =
        ["outcome", "engine", "category", "confidence", "owner", "kind", "role", "language"];
    fn walk(key: &str, value: &mut Value, change: &dyn Fn(&str, &mut Value)) {
        match value {
            Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| walk(key, value, change)),
            Value::Array(items) => items.iter_mut().for_each(|item| walk(key, item, change)),
            _ if WORDS.contains(&key) || key == "schema_version" => {}
            _ => change(key, value),
        }
    }
    let mut json = json!(verdict);
    json["application"] =
        json!({"id": "a", "name": "a", "user": "a", "engine": "flink", "engine_version": "a", "mode": "a"});
    json["warnings"] = json!(["a", "b"]);
    json["next_steps"] = json!([{"text": "a", "command": "b"}]);
    json["root_cause"]["details"] = json!([{"text": "a", "evidence": json["root_cause"]["evidence"][0]}]);
    json["other_problems"][0]["hosts"] = json!(["a"]);
    json["baseline"]["settings"] = json!([{"name": "a", "before": null, "after": "b"}]);
    walk("", &mut json, change);
    serde_json::from_value(json).unwrap()
}

/// Replaces every text in the verdict with `text`. Times are kept, so that the page still has its chart.
pub fn filled_with(verdict: &Verdict, text: &str) -> Verdict {
    changed(verdict, &|key, value| {
        if value.is_string() && !key.ends_with("time") {
            *value = text.into();
        }
    })
}
