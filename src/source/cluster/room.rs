//! How full a queue and the cluster are, as lines for a report. `patterns/yarn/waiting.toml` reads them.

use serde_json::Value;

use super::replies::Node;

/// A name in the line, and where the Capacity Scheduler and the Fair Scheduler have its number.
const NUMBERS: [(&str, [&str; 2]); 6] = [
    ("active", ["/numActiveApplications", "/numActiveApps"]),
    ("pending", ["/numPendingApplications", "/numPendingApps"]),
    ("usedMB", ["/resourcesUsed/memory", "/usedResources/memory"]),
    ("maxMB", ["/maxEffectiveCapacity/memory", "/maxResources/memory"]),
    ("amUsedMB", ["/usedAMResource/memory", "/amUsedResources/memory"]),
    ("amLimitMB", ["/AMResourceLimit/memory", "/amMaxResources/memory"]),
];

pub(super) fn of_queue(scheduler: &Value, name: &str) -> Option<String> {
    let queue = leaf(scheduler, name)?;
    let number = |(name, places): &(&str, [&str; 2])| {
        Some(format!("{name}={}", places.iter().find_map(|place| queue.pointer(place)?.as_u64())?))
    };
    Some(format!(
        "Load Of The Queue : {name} {}",
        NUMBERS.iter().filter_map(number).collect::<Vec<_>>().join(" ")
    ))
}

/// A report names a queue in full or by its last part, as the version and the scheduler have it.
fn leaf<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let is_leaf = NUMBERS[0].1.iter().any(|place| value.pointer(place).is_some());
    match value {
        _ if is_leaf => ["queueName", "queuePath"].iter().any(|key| value[key] == name).then_some(value),
        Value::Object(fields) => fields.values().find_map(|inner| leaf(inner, name)),
        Value::Array(items) => items.iter().find_map(|inner| leaf(inner, name)),
        _ => None,
    }
}

pub(super) fn of_nodes(nodes: &[Node]) -> String {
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
