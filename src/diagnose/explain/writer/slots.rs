//! Flink's slots: how many a job wanted, and how many it had.

use crate::diagnose::collect::Application;
use crate::pattern::{Fact, Pointer};

/// `slots_wanted`, `slots_had`, `slots_allowed` where a setting caps them below the need, and for a job that
/// had some: `slots_usable`, and the `slots_each` that its TaskManagers would need.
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
    // With as many as it wanted, the job was not alone in its cluster.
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
