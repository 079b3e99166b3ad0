//! Describes how full a queue and the cluster are, as extra lines in an application's report. The patterns in
//! `patterns/yarn/waiting.toml` match these lines.

use serde_json::Value;

use super::replies::NodeInfo;

/// Each number's name in the line, with its JSON pointers in the Capacity Scheduler's and the Fair
/// Scheduler's replies.
const NUMBERS: [(&str, [&str; 2]); 6] = [
    ("active", ["/numActiveApplications", "/numActiveApps"]),
    ("pending", ["/numPendingApplications", "/numPendingApps"]),
    ("usedMB", ["/resourcesUsed/memory", "/usedResources/memory"]),
    ("maxMB", ["/maxEffectiveCapacity/memory", "/maxResources/memory"]),
    ("amUsedMB", ["/usedAMResource/memory", "/amUsedResources/memory"]),
    ("amLimitMB", ["/AMResourceLimit/memory", "/amMaxResources/memory"]),
];

pub(super) fn queue_line(scheduler: &Value, name: &str) -> Option<String> {
    let queue = find_queue(scheduler, name)?;
    let number = |(name, pointers): &(&str, [&str; 2])| {
        Some(format!("{name}={}", pointers.iter().find_map(|pointer| queue.pointer(pointer)?.as_u64())?))
    };
    Some(format!(
        "Load Of The Queue : {name} {}",
        NUMBERS.iter().filter_map(number).collect::<Vec<_>>().join(" ")
    ))
}

/// Finds a leaf queue in the scheduler's reply. Depending on the version and the scheduler, a report names a
/// queue by its full path or by its last part.
fn find_queue<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let is_leaf = NUMBERS[0].1.iter().any(|pointer| value.pointer(pointer).is_some());
    match value {
        _ if is_leaf => ["queueName", "queuePath"].iter().any(|key| value[key] == name).then_some(value),
        Value::Object(fields) => fields.values().find_map(|inner| find_queue(inner, name)),
        Value::Array(items) => items.iter().find_map(|inner| find_queue(inner, name)),
        _ => None,
    }
}

pub(super) fn nodes_line(nodes: &[NodeInfo]) -> String {
    let healthy = || nodes.iter().filter(|node| node.state == "RUNNING");
    let free = || healthy().map(|node| node.avail_memory_mb.max(0));
    format!(
        "Load Of The Nodes : healthy={} unhealthy={} freeMB={} totalMB={} mostFreeMB={}",
        healthy().count(),
        nodes.iter().filter(|node| node.state == "UNHEALTHY").count(),
        free().fold(0, i64::saturating_add),
        healthy().flat_map(|node| [node.used_memory_mb, node.avail_memory_mb]).fold(0, i64::saturating_add),
        free().max().unwrap_or(0),
    )
}
