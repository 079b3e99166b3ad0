//! The limits on the number of similar events that a log's digest keeps.

/// How many distinct events of one family (see [`super::identity::Identity::family`]) are kept. The earliest
/// and the latest are kept, because the cause of a failure is at one end or the other.
#[derive(Clone, Copy)]
pub(super) struct FamilyLimits {
    pub earliest: usize,
    pub latest: usize,
}

pub(super) const NORMAL_LIMITS: FamilyLimits = FamilyLimits { earliest: 16, latest: 64 };
/// The limits for workers, once the input has very many events.
pub(super) const TIGHT_LIMITS: FamilyLimits = FamilyLimits { earliest: 1, latest: 4 };
