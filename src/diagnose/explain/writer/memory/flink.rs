//! Flink's memory model, as far as it takes to make one pool larger and no other smaller.
//!
//! A process's size covers the JVM's overhead, metaspace, and what Flink calls its total memory. That in turn
//! holds managed memory, network buffers, direct memory and the heap. Each of these parts is a *pool*. By
//! default the overhead, managed memory and network buffers are fractions of the whole, so they grow with the
//! process, and the heap gets only what is left. `tests/conformance/flink_memory.rs` checks the results
//! against Flink's own classes.

use super::sizes::{container_for_address_space, grown, maximum, round_up, size};
use crate::diagnose::explain::writer::affected::AffectedProcess;
use crate::pattern::template::mebibytes;
use crate::pattern::{Fact, Pool, RoleFact};
use crate::verdict::Role;

/// Direct memory grows by at least this much.
const MORE_DIRECT: f64 = 256.0;
/// Network and managed memory are doubled, and get this much on top.
const MORE_BUFFERS: f64 = 64.0;
/// A TaskManager's direct memory for Flink itself, by default.
const FRAMEWORK_DIRECT: f64 = 128.0;

/// How a process's memory is divided among the pools.
#[derive(Clone, Copy)]
struct Layout {
    overhead: f64,
    metaspace: f64,
    managed: f64,
    network: f64,
    direct: f64,
    /// The heap, and what a TaskManager keeps for Flink's own framework.
    rest: f64,
}

/// Reads the sizes that the input gives for one kind of process, and names its settings.
struct FlinkProcess<'s> {
    affected: &'s AffectedProcess<'s, 's>,
    is_worker: bool,
}

/// Returns the settings that give the affected process more of `pool`. Returns `None` if the input lacks the
/// process's size, or if YARN would refuse the container.
pub(in crate::diagnose::explain::writer) fn settings(
    affected: &AffectedProcess,
    pool: Pool,
) -> Option<Vec<(String, String)>> {
    let process = FlinkProcess::new(affected, pool)?;
    let before = process.layout()?;
    let mut after = before;
    match pool {
        Pool::Heap => {
            // Where the heap is set, no other pool takes a share of what is added.
            let factor = process.stated(RoleFact::SetHeap).map_or(2.0, |heap| 1.0 + heap / before.total());
            after.rest += grown(affected, before.total(), factor.max(1.25))? - before.total();
        }
        Pool::Direct => after.direct += before.direct.max(MORE_DIRECT),
        Pool::Metaspace => after.metaspace *= 2.0,
        Pool::Network => after.network = round_up(before.network * 2.0 + MORE_BUFFERS),
        Pool::Managed => after.managed = round_up(before.managed * 2.0 + MORE_BUFFERS),
        Pool::Overhead => after.overhead += grown(affected, before.total(), 1.5)? - before.total(),
        Pool::AddressSpace => after.overhead += container_for_address_space(affected)? - before.total(),
    }
    let (mut sizes, total) = match process.stated(RoleFact::SetHeap).or(process.stated(RoleFact::SetTotal)) {
        None => (process.pool_settings(pool, &after), total_with_fractions(pool, &before, &after)),
        Some(_) => process.all_pool_settings(pool, &before, &after),
    };
    let total = total.round();
    sizes.push(("process.size", total));
    let fits = total > before.total() && maximum(affected).is_none_or(|most| total <= most);
    let prefix = if process.is_worker { "taskmanager" } else { "jobmanager" };
    let setting = |(key, size): (&str, f64)| (format!("{prefix}.memory.{key}"), format!("{}m", size.round()));
    fits.then(|| sizes.into_iter().map(setting).collect())
}

pub(super) fn process_size(affected: &AffectedProcess) -> Option<f64> {
    Some(FlinkProcess::new(affected, Pool::Heap)?.layout()?.total())
}

/// Returns the process size that is large enough for `after`, assuming that each pool which may be a fraction
/// keeps its share. If such a pool is in fact fixed, or is held by its minimum or maximum, it grows less and
/// the heap gets the difference.
fn total_with_fractions(pool: Pool, before: &Layout, after: &Layout) -> f64 {
    let scaled = match pool {
        Pool::Heap | Pool::Overhead | Pool::AddressSpace => return after.total(),
        Pool::Network => before.managed,
        Pool::Managed => before.network,
        Pool::Direct | Pool::Metaspace => before.managed + before.network,
    };
    let flink_total = (after.flink_total() - scaled) / (1.0 - scaled / before.flink_total());
    round_up((flink_total + after.metaspace) / (1.0 - before.overhead / before.total()))
}

impl Layout {
    /// What Flink calls its total memory.
    fn flink_total(&self) -> f64 {
        self.managed + self.network + self.direct + self.rest
    }

    fn total(&self) -> f64 {
        self.flink_total() + self.metaspace + self.overhead
    }
}

impl<'s> FlinkProcess<'s> {
    fn new(affected: &'s AffectedProcess<'s, 's>, pool: Pool) -> Option<Self> {
        // Only a TaskManager has these pools, whichever process reports that they ran out.
        let role = if matches!(pool, Pool::Network | Pool::Managed) { Role::Worker } else { affected.role? };
        (role != Role::Client).then_some(Self { affected, is_worker: role == Role::Worker })
    }

    fn stated(&self, fact: RoleFact) -> Option<f64> {
        let role = if self.is_worker { Role::Worker } else { Role::Master };
        mebibytes(&self.affected.fact_named(&fact.name_for(role))?)
    }

    /// Returns the process's present layout. Flink's default is used for any pool whose size the input lacks.
    fn layout(&self) -> Option<Layout> {
        let is_affected = self.is_worker == (self.affected.role == Some(Role::Worker));
        let affected_size = |fact| size(self.affected, fact).filter(|_| is_affected);
        let metaspace =
            affected_size(Fact::ProcessMetaspace).or(self.stated(RoleFact::Metaspace)).unwrap_or(256.0);
        let direct = self.stated(RoleFact::OffHeap).unwrap_or(if self.is_worker { 0.0 } else { 128.0 });
        let if_worker = |size: Option<f64>| if self.is_worker { size } else { Some(0.0) };
        let [managed, network] =
            [RoleFact::Managed, RoleFact::Network].map(|part| if_worker(self.stated(part)));
        let added_up = || {
            let in_parts = || Some(self.stated(RoleFact::FrameworkHeap)? + self.stated(RoleFact::TaskHeap)?);
            let heap = in_parts().or_else(|| affected_size(Fact::ProcessHeap))?;
            let framework = if_worker(self.stated(RoleFact::FrameworkOffHeap).or(Some(FRAMEWORK_DIRECT)));
            let outside = self.stated(RoleFact::Overhead)? + managed? + network? + framework?;
            Some(heap + outside + direct + metaspace)
        };
        // If the heap is set, Flink sizes a TaskManager by adding up its pools, and ignores the process size.
        let by_parts = self.stated(RoleFact::SetHeap).and_then(|_| added_up());
        let total = by_parts
            .or(self.stated(RoleFact::Memory))
            .or_else(added_up)
            .or_else(|| affected_size(Fact::Physical))?;
        let overhead = self.stated(RoleFact::Overhead).unwrap_or((total * 0.1).clamp(192.0, 1024.0));
        let flink_total = total - overhead - metaspace;
        let (managed, network) =
            (managed.unwrap_or(flink_total * 0.4), network.unwrap_or((flink_total * 0.1).max(64.0)));
        let rest = flink_total - managed - network - direct;
        (rest > 0.0).then_some(Layout { overhead, metaspace, managed, network, direct, rest })
    }

    /// Returns the settings that fix a pool's size. The heap has none, since it gets what is left.
    fn pool_settings(&self, pool: Pool, layout: &Layout) -> Vec<(&'static str, f64)> {
        match pool {
            Pool::Heap => Vec::new(),
            Pool::Direct if self.is_worker => vec![("task.off-heap.size", layout.direct)],
            Pool::Direct => vec![("off-heap.size", layout.direct)],
            Pool::Metaspace => vec![("jvm-metaspace.size", layout.metaspace)],
            Pool::Network | Pool::Managed if !self.is_worker => Vec::new(),
            Pool::Network => vec![("network.min", layout.network), ("network.max", layout.network)],
            Pool::Managed => vec![("managed.size", layout.managed)],
            Pool::Overhead | Pool::AddressSpace => {
                vec![("jvm-overhead.min", layout.overhead), ("jvm-overhead.max", layout.overhead)]
            }
        }
    }

    /// Returns settings, in whole MiB, for every pool that may be a fraction, and the process's size. They
    /// are needed if the user has set the heap or Flink's total memory, because Flink then refuses sizes that
    /// don't add up exactly.
    fn all_pool_settings(
        &self,
        grown: Pool,
        before: &Layout,
        after: &Layout,
    ) -> (Vec<(&'static str, f64)>, f64) {
        let Layout { overhead, metaspace, managed, network, direct, rest } = *after;
        let [overhead, metaspace, managed, network, direct, rest] =
            [overhead, metaspace, managed, network, direct, rest].map(f64::round);
        let whole = Layout { overhead, metaspace, managed, network, direct, rest };
        let fixed = [Pool::Direct, Pool::Metaspace].into_iter().filter(|&pool| pool == grown);
        let pools = fixed.chain([Pool::Network, Pool::Managed, Pool::Overhead]);
        let mut sizes: Vec<_> = pools.flat_map(|pool| self.pool_settings(pool, &whole)).collect();
        let heap_key = if self.is_worker { "task.heap.size" } else { "heap.size" };
        sizes
            .extend(self.stated(RoleFact::SetHeap).map(|heap| (heap_key, heap + rest - before.rest.round())));
        sizes.extend(self.stated(RoleFact::SetTotal).map(|_| ("flink.size", whole.flink_total())));
        (sizes, whole.total())
    }
}
