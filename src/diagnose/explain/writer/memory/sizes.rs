//! The arithmetic that all memory models share: reading, rounding and growing a size within YARN's limit.

use crate::diagnose::explain::writer::affected::AffectedProcess;
use crate::pattern::Fact;
use crate::pattern::template::mebibytes;

/// A computed size is a multiple of this.
pub(super) const STEP: f64 = 16.0;
/// Less growth than this is not worth a rerun.
pub(super) const LEAST_GROWTH: f64 = 1.2;
/// A larger container reserves somewhat more address space, too.
const ADDRESS_MARGIN: f64 = 1.25;

pub(super) fn size(affected: &AffectedProcess, fact: Fact) -> Option<f64> {
    mebibytes(&affected.fact(fact)?)
}

/// Returns the size of the largest container that YARN gives, if the input states it.
pub(super) fn maximum(affected: &AffectedProcess) -> Option<f64> {
    size(affected, Fact::MostMemory).or_else(|| affected.fact(Fact::MostMemoryMb)?.parse().ok())
}

pub(super) fn round_up(size: f64) -> f64 {
    // A size that was logged in bytes may be slightly above its whole number of MiB.
    ((size - 0.01) / STEP).ceil() * STEP
}

pub(super) fn round_down(size: f64) -> f64 {
    (size / STEP).floor() * STEP
}

/// Returns a container's size times `factor`, or as much of that as YARN allows. Returns `None` if the growth
/// is too small to be worth a rerun.
pub(super) fn grown(affected: &AffectedProcess, size: f64, factor: f64) -> Option<f64> {
    let wanted = round_up(size * factor);
    Some(maximum(affected).map_or(wanted, |most| wanted.min(most)))
        .filter(|&grown| grown >= size * LEAST_GROWTH)
}

/// Returns the container size that would allow the virtual memory which a killed container used. YARN allows
/// a container a fixed multiple of its size as virtual memory.
pub(super) fn container_for_address_space(affected: &AffectedProcess) -> Option<f64> {
    let [physical, used, limit] = [Fact::Physical, Fact::Used, Fact::Limit].map(|fact| size(affected, fact));
    let wanted = round_up(physical? * used? / limit? * ADDRESS_MARGIN);
    Some(wanted).filter(|&size| size.is_finite() && maximum(affected).is_none_or(|most| size <= most))
}
