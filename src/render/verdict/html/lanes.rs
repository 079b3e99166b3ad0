//! The chart: a lane for each container, with its life span and its marks.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::axis::{Axis, Cut, Tick, seconds};
use super::marks::{Kind, Mark};
use crate::Verdict;
use crate::ids::without_port;
use crate::message::{Argument, message};
use crate::render::verdict::outline::short_id;
use crate::text::words::duration;
use crate::verdict::{Container, Language, Role};

/// Masters and containers with evidence get a lane up to the first number, and others up to the second.
const MAX_LANES: (usize, usize) = (50, 20);
/// Marks that are closer than this, in percent, would touch on a phone, and stand below each other.
const CLOSE: f64 = 8.0;
const MAX_LEVELS: usize = 5;
/// In pixels: how far down the first level is, and each other below it.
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
    kinds: BTreeSet<Kind>,
    left_out: usize,
}

#[derive(Default)]
struct Lane<'v> {
    role: Option<&'static str>,
    name: String,
    host: Option<&'v str>,
    /// The lowest get a lane first.
    rank: Rank,
    /// Its first and last time.
    life: Option<[f64; 2]>,
    /// The same on the axis.
    bar: Option<[f64; 2]>,
    marks: Vec<Mark<'v>>,
    /// Those of its marks that have a time.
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
    /// In pixels from the lane's top.
    down: usize,
}

impl<'v> Chart<'v> {
    /// `None` if it would show nothing that the lists don't.
    pub fn of(verdict: &'v Verdict, marks: &[Mark<'v>]) -> Option<Self> {
        let mut lanes = all_lanes(verdict, marks);
        let all = lanes.len();
        keep_telling(&mut lanes);
        let marks = || lanes.iter().flat_map(|lane| &lane.marks);
        let lives = lanes.iter().flat_map(|lane| lane.life).flatten();
        let times: Vec<_> = lives.chain(marks().filter_map(|mark| mark.time)).collect();
        let kinds = marks().map(|mark| mark.kind).collect();
        if lanes.len() < 2 && times.len() < 2 || times.is_empty() && marks().next().is_none() {
            return None;
        }
        let axis = Axis::of(times);
        if let Some(axis) = &axis {
            lanes.iter_mut().for_each(|lane| lane.lay_out(axis));
        }
        let (ticks, cuts) = axis.map(|axis| (axis.ticks(), axis.cuts())).unwrap_or_default();
        Some(Self { language: verdict.language, left_out: all - lanes.len(), lanes, ticks, cuts, kinds })
    }

    fn has_untimed(&self) -> bool {
        self.lanes.iter().any(|lane| lane.untimed().next().is_some())
    }

    fn has_lives(&self) -> bool {
        self.lanes.iter().any(|lane| lane.life.is_some())
    }

    fn cut_text(&self, cut: &Cut) -> String {
        self.language.say(message!(chart_time_left_out, duration = Argument::Size(duration(cut.seconds))))
    }
}

/// An input that is no container's has a lane only if it has a mark: its clock may be in another zone.
fn all_lanes<'v>(verdict: &'v Verdict, marks: &[Mark<'v>]) -> Vec<Lane<'v>> {
    let named = verdict.containers.iter().filter_map(|own| Some((own.container.as_deref()?, own)));
    let (mut lanes, mut index) = (Vec::new(), BTreeMap::new());
    for (id, container) in named {
        index.insert((Some(id), None), lanes.len());
        lanes.push(Lane { name: short_id(id), ..Lane::of(verdict, container) });
    }
    for (mark, evidence) in marks.iter().filter_map(|mark| Some((mark, mark.evidence?))) {
        let id = evidence.container.as_deref();
        let input = evidence.input.as_deref().or(evidence.log_type.as_deref()).filter(|_| id.is_none());
        let nth = *index.entry((id, input)).or_insert_with(|| {
            let name = id.map(short_id).or(input.map(str::to_owned));
            let name = name.unwrap_or_else(|| verdict.language.say(message!(no_container)));
            // A verdict doesn't name these inputs among its containers, so only the time tells which it is.
            let unnamed = verdict.containers.iter().filter(|own| id.is_none() && own.container.is_none());
            let own = unnamed.map(|own| Lane::of(verdict, own)).find(|lane| {
                lane.life.zip(mark.time).is_some_and(|([first, last], time)| first <= time && time <= last)
            });
            lanes.push(Lane { name, ..own.unwrap_or_default() });
            lanes.len() - 1
        });
        let lane = &mut lanes[nth];
        lane.rank = lane.rank.min(if mark.kind == Kind::Cause { Rank::Cause } else { Rank::Marked });
        lane.marks.push(mark.clone());
    }
    lanes
}

fn keep_telling(lanes: &mut Vec<Lane>) {
    let mut ranked: Vec<_> = lanes.iter().enumerate().map(|(nth, lane)| (lane.rank, nth)).collect();
    ranked.sort_unstable();
    let telling = ranked.partition_point(|(rank, _)| *rank < Rank::Other);
    ranked.truncate(telling.clamp(MAX_LANES.1, MAX_LANES.0));
    ranked.sort_by_key(|(_, nth)| *nth);
    *lanes = ranked.into_iter().map(|(_, nth)| std::mem::take(&mut lanes[nth])).collect();
}

impl<'v> Lane<'v> {
    fn of(verdict: &Verdict, container: &'v Container) -> Self {
        let [first, last] =
            [&container.first_time, &container.last_time].map(|time| seconds(time.as_deref()));
        Self {
            role: container.role.map(|role| verdict.application.name_of(role)),
            host: container.node.as_deref().map(without_port),
            rank: if container.role == Some(Role::Master) { Rank::Master } else { Rank::Other },
            life: first.zip(last).map(|(first, last)| [first.min(last), first.max(last)]),
            ..Self::default()
        }
    }

    fn lay_out(&mut self, axis: &Axis) {
        self.bar = self.life.map(|life| life.map(|time| axis.place(time)));
        let spot = |mark: &Mark<'v>| {
            let right = mark.until.map(|until| axis.place(until));
            Some(Spot { left: axis.place(mark.time?), right, down: 0, mark: mark.clone() })
        };
        self.spots = self.marks.iter().filter_map(spot).collect();
        self.spots.sort_by(|a, b| a.left.total_cmp(&b.left));
        // Where each level's latest mark stands. When all are taken, marks overlap as little as they can.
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
        // What is drawn last is never covered.
        self.spots.sort_by_key(|spot| spot.mark.kind == Kind::Cause);
    }

    fn untimed(&self) -> impl Iterator<Item = &Mark<'v>> {
        self.marks.iter().filter(|mark| mark.time.is_none())
    }

    fn height(&self) -> usize {
        self.spots.iter().map(|spot| spot.down).max().unwrap_or(MIDDLE) + MIDDLE
    }
}
