//! The timeline's chart. Each container has a *lane*, which is a row with a bar for its lifetime and a mark
//! for each of its events.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::axis::{Axis, Cut, Tick, seconds};
use super::marks::{Mark, MarkKind};
use crate::Verdict;
use crate::ids::short_id;
use crate::ids::without_port;
use crate::message::{Argument, message};
use crate::text::words::duration;
use crate::verdict::{Container, Language, Role};

/// The most lanes in all, and the number up to which the chart is filled with containers that are no masters
/// and have no marks.
const MAX_LANES: (usize, usize) = (50, 20);
/// Marks that are closer than this, in percent of the width, would touch on a phone. They are stacked on
/// different levels.
const CLOSE: f64 = 8.0;
const MAX_LEVELS: usize = 5;
/// The distance from a lane's top to its first level, and from each level to the next, in pixels.
const MIDDLE: usize = 20;
const HEIGHT: usize = 24;

#[derive(Template)]
#[template(path = "verdict/html/chart.html")]
pub(super) struct Chart<'v> {
    language: Language,
    lanes: Vec<Lane<'v>>,
    /// Empty if nothing has a time.
    ticks: Vec<Tick>,
    cuts: Vec<Cut>,
    kinds: BTreeSet<MarkKind>,
    left_out: usize,
}

#[derive(Default)]
struct Lane<'v> {
    role: Option<&'static str>,
    name: String,
    host: Option<&'v str>,
    /// If there are too many lanes, those with the lowest rank are kept.
    rank: Rank,
    /// The first and last time in the container's logs, in seconds.
    lifetime: Option<[f64; 2]>,
    /// The positions of those two times on the axis.
    bar: Option<[f64; 2]>,
    marks: Vec<Mark<'v>>,
    /// The marks that have a time, with their positions.
    spots: Vec<Spot<'v>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Cause,
    Marked,
    Master,
    #[default]
    Other,
}

struct Spot<'v> {
    mark: Mark<'v>,
    left: f64,
    /// Where a restart loop ends.
    right: Option<f64>,
    /// The distance from the lane's top, in pixels.
    down: usize,
}

impl<'v> Chart<'v> {
    /// Lays out the chart. Returns `None` if it would show nothing that the lists don't.
    pub fn new(verdict: &'v Verdict, marks: &[Mark<'v>]) -> Option<Self> {
        let mut lanes = all_lanes(verdict, marks);
        let all = lanes.len();
        keep_most_important(&mut lanes);
        let marks = || lanes.iter().flat_map(|lane| &lane.marks);
        let lifetimes = lanes.iter().flat_map(|lane| lane.lifetime).flatten();
        let times: Vec<_> = lifetimes.chain(marks().filter_map(|mark| mark.time)).collect();
        let kinds = marks().map(|mark| mark.kind).collect();
        if lanes.len() < 2 && times.len() < 2 || times.is_empty() && marks().next().is_none() {
            return None;
        }
        let axis = Axis::new(times);
        if let Some(axis) = &axis {
            lanes.iter_mut().for_each(|lane| lane.lay_out(axis));
        }
        let (ticks, cuts) = axis.map(|axis| (axis.ticks(), axis.cuts())).unwrap_or_default();
        Some(Self { language: verdict.language, left_out: all - lanes.len(), lanes, ticks, cuts, kinds })
    }

    fn has_untimed(&self) -> bool {
        self.lanes.iter().any(|lane| lane.untimed().next().is_some())
    }

    fn has_lifetimes(&self) -> bool {
        self.lanes.iter().any(|lane| lane.lifetime.is_some())
    }

    fn cut_text(&self, cut: &Cut) -> String {
        self.language.say(message!(chart_time_left_out, duration = Argument::Size(duration(cut.seconds))))
    }
}

/// Returns a lane for every container. An input that belongs to no container gets one only if it has a mark,
/// because its clock may be in another time zone.
fn all_lanes<'v>(verdict: &'v Verdict, marks: &[Mark<'v>]) -> Vec<Lane<'v>> {
    let named =
        verdict.containers.iter().filter_map(|container| Some((container.container.as_deref()?, container)));
    let (mut lanes, mut index) = (Vec::new(), BTreeMap::new());
    for (id, container) in named {
        index.insert((Some(id), None), lanes.len());
        lanes.push(Lane { name: short_id(id), ..Lane::new(verdict, container) });
    }
    for (mark, evidence) in marks.iter().filter_map(|mark| Some((mark, mark.evidence?))) {
        let id = evidence.container.as_deref();
        let input = evidence.input.as_deref().or(evidence.log_type.as_deref()).filter(|_| id.is_none());
        let nth = *index.entry((id, input)).or_insert_with(|| {
            let name = id.map(short_id).or(input.map(str::to_owned));
            let name = name.unwrap_or_else(|| verdict.language.say(message!(no_container)));
            // The verdict's list of containers has these inputs without their names, so only the time shows
            // which one this is.
            let unnamed =
                verdict.containers.iter().filter(|container| id.is_none() && container.container.is_none());
            let matching = unnamed.map(|container| Lane::new(verdict, container)).find(|lane| {
                lane.lifetime
                    .zip(mark.time)
                    .is_some_and(|([first, last], time)| first <= time && time <= last)
            });
            lanes.push(Lane { name, ..matching.unwrap_or_default() });
            lanes.len() - 1
        });
        let lane = &mut lanes[nth];
        lane.rank = lane.rank.min(if mark.kind == MarkKind::Cause { Rank::Cause } else { Rank::Marked });
        lane.marks.push(mark.clone());
    }
    lanes
}

/// Drops the least important lanes if there are too many. The others keep their order.
fn keep_most_important(lanes: &mut Vec<Lane>) {
    let mut ranked: Vec<_> = lanes.iter().enumerate().map(|(nth, lane)| (lane.rank, nth)).collect();
    ranked.sort_unstable();
    let important = ranked.partition_point(|(rank, _)| *rank < Rank::Other);
    ranked.truncate(important.clamp(MAX_LANES.1, MAX_LANES.0));
    ranked.sort_by_key(|(_, nth)| *nth);
    *lanes = ranked.into_iter().map(|(_, nth)| std::mem::take(&mut lanes[nth])).collect();
}

impl<'v> Lane<'v> {
    fn new(verdict: &Verdict, container: &'v Container) -> Self {
        let [first, last] =
            [&container.first_time, &container.last_time].map(|time| seconds(time.as_deref()));
        Self {
            role: container.role.map(|role| verdict.application.name_of(role)),
            host: container.node.as_deref().map(without_port),
            rank: if container.role == Some(Role::Master) { Rank::Master } else { Rank::Other },
            lifetime: first.zip(last).map(|(first, last)| [first.min(last), first.max(last)]),
            ..Self::default()
        }
    }

    fn lay_out(&mut self, axis: &Axis) {
        self.bar = self.lifetime.map(|lifetime| lifetime.map(|time| axis.position(time)));
        let spot = |mark: &Mark<'v>| {
            let right = mark.until.map(|until| axis.position(until));
            Some(Spot { left: axis.position(mark.time?), right, down: 0, mark: mark.clone() })
        };
        self.spots = self.marks.iter().filter_map(spot).collect();
        self.spots.sort_by(|a, b| a.left.total_cmp(&b.left));
        // This holds the position of the latest mark on each level. When all levels are taken, a mark goes
        // where it overlaps least.
        let mut levels: Vec<f64> = Vec::new();
        for spot in &mut self.spots {
            let free = levels.iter().position(|last| spot.left - last >= CLOSE);
            if free.is_none() && levels.len() < MAX_LEVELS {
                levels.push(f64::MIN);
            }
            let oldest = (0..levels.len()).min_by(|&a, &b| levels[a].total_cmp(&levels[b]));
            let level = free.or(oldest).unwrap_or(0);
            (levels[level], spot.down) = (spot.left, MIDDLE + level * HEIGHT);
        }
        // The cause is drawn last, so that no other mark covers it.
        self.spots.sort_by_key(|spot| spot.mark.kind == MarkKind::Cause);
    }

    fn untimed(&self) -> impl Iterator<Item = &Mark<'v>> {
        self.marks.iter().filter(|mark| mark.time.is_none())
    }

    fn height(&self) -> usize {
        self.spots.iter().map(|spot| spot.down).max().unwrap_or(MIDDLE) + MIDDLE
    }
}
