//! Computes the sizes that a fix for too little memory suggests. All sizes here are in MiB.
//!
//! If the input states the largest container that YARN gives, no suggested size exceeds it.

mod flink;
mod sizes;

pub(super) use self::flink::settings as flink_settings;
use self::sizes::{
    LEAST_GROWTH, STEP, container_for_address_space, grown, maximum, round_down, round_up, size,
};
use super::affected::AffectedProcess;
use crate::pattern::template::mebibytes;
use crate::pattern::{Fact, MemoryModel};
use crate::verdict::Role;

/// The share of its container that a heap gets by default in [`MemoryModel::HeapShare`].
const HEAP_SHARE: f64 = 0.8;
/// What [`MemoryModel::HeapPlusOverhead`] adds to the heap by default: this share of the heap, and at least this much.
const DEFAULT_OVERHEAD: (f64, f64) = (0.1, 384.0);

/// Returns the value of `at_maximum`, or of a placeholder that starts with `larger_`.
pub(super) fn value(affected: &AffectedProcess, fact: Fact) -> Option<String> {
    let size = match fact {
        Fact::LargerHeap => larger_heap(affected)?,
        Fact::LargerHeapContainer => container_for(affected, larger_heap(affected)?),
        Fact::LargerContainer => grown(affected, container(affected)?, 1.5)?,
        Fact::LargerAddressContainer => container_for_address_space(affected)?,
        Fact::AtMaximum => maximum(affected).filter(|&most| {
            let needed = container(affected).or_else(|| Some(container_for(affected, heap(affected)?)));
            needed.is_some_and(|needed| needed * LEAST_GROWTH > most)
        })?,
        _ => return None,
    };
    Some(format!("{size}m"))
}

fn container(affected: &AffectedProcess) -> Option<f64> {
    affected.container_size().and_then(|size| mebibytes(&size)).or_else(|| flink::process_size(affected))
}

fn heap(affected: &AffectedProcess) -> Option<f64> {
    size(affected, Fact::ProcessHeap)
}

/// Returns twice the heap, or all the heap that fits in the present container if that is more. The result is
/// reduced until YARN would grant its container.
fn larger_heap(affected: &AffectedProcess) -> Option<f64> {
    let heap = heap(affected)?;
    let adds_overhead = affected.application.profile().memory_model == MemoryModel::HeapPlusOverhead;
    let unused =
        container(affected).filter(|_| !adds_overhead).map_or(0.0, |size| round_down(size * HEAP_SHARE));
    let wanted = round_up(heap * 2.0).max(unused);
    // A driver in client mode runs outside YARN.
    let most = maximum(affected).filter(|_| affected.role != Some(Role::Client));
    let fits = |&size: &f64| most.is_none_or(|most| container_for(affected, size) <= most);
    let mut smaller = (0..).map(|steps| wanted - f64::from(steps) * STEP).take(1 << 16);
    smaller.find(|size| fits(size) || *size < heap).filter(|&size| size >= heap * LEAST_GROWTH)
}

/// Returns the size of the container that a heap of this size needs. It is never smaller than the present
/// one.
fn container_for(affected: &AffectedProcess, size: f64) -> f64 {
    let present = container(affected).unwrap_or(0.0);
    if affected.application.profile().memory_model != MemoryModel::HeapPlusOverhead {
        return round_up(size / HEAP_SHARE).max(present);
    }
    // The logs don't say if an overhead above the default is fixed or a factor, so take the larger.
    let (share, least) = DEFAULT_OVERHEAD;
    let outside = heap(affected).map(|heap| (present - heap, heap)).filter(|&(outside, _)| outside > least);
    size + outside.map_or(size * share, |(outside, heap)| outside * size / heap).max(least)
}
