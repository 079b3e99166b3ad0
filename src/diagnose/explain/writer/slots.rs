//! Computes the placeholders about Flink's slots: how many a job wanted, and how many it had.

use crate::diagnose::collect::Application;
use crate::pattern::{Fact, Pointer};

/// Returns the value of one of the `slots_` placeholders, if the logs allow computing it. [`Fact`] says what
/// each means.
pub(super) fn value(application: &Application, fact: Fact) -> Option<String> {
    let master = application.masters().take(1).chain(application.non_containers()).next()?;
    let number = |value: Option<String>| value?.parse::<u64>().ok();
    // The need falls again while a job is torn down.
    let wanted = master.matches().filter_map(|matched| number(matched.value(Fact::RequiredSlots))).max()?;
    let each = number(application.fact(Fact::Slots));
    let counted = || {
        // A replaced TaskManager would count twice.
        let lost_any = master.matches().any(|matched| {
            matched.pattern.points == Some(Pointer::Workers) && matched.value(Fact::Container).is_some()
        });
        let registrations = master.events.iter().filter(|event| event.value(Fact::Registration).is_some());
        let workers: u64 = registrations.map(|event| event.group.count).sum();
        (master.container.is_some() && !lost_any).then_some(workers.saturating_mul(each?))
    };
    // If the cluster had as many slots as the job wanted, other jobs were using some, and the number would
    // mislead.
    let had = number(master.fact(Fact::RegisteredSlots)).or_else(counted).filter(|&had| had < wanted);
    let usable = had.filter(|&had| had > 0);
    let value = match fact {
        Fact::SlotsWanted => wanted,
        Fact::SlotsAllowed => number(application.fact(Fact::MostSlots)).filter(|&most| most < wanted)?,
        Fact::SlotsHad => had?,
        Fact::SlotsUsable => usable?,
        Fact::SlotsEach => wanted.div_ceil(usable?.checked_div(each?)?.max(1)),
        _ => return None,
    };
    Some(value.to_string())
}
