//! What a search has to say.

use super::archive::{Archive, Place};
use super::place::{Footprint, Spot};
use super::question::Rules;
use super::route::{Route, Way};
use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Text;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A place with no way on is a trap once its group has had this many tries in all, and this many each.
const TRIES_TO_CONFIRM: (u32, f32) = (30, 3.0);
/// A wide floor is left by its rim, so once it is mapped it needs only so many for each place along one side.
const TRIES_ALONG_A_SIDE: f32 = 12.0;
/// Ways out of the world that are nearer together than this, in units, are one stretch of edge.
const SAME_EDGE: f32 = 8.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// With the number of tries to get out.
    Trap(u32),
    /// The player has changed the world so that the goal, or with none the start, is out of reach. With the number of tries.
    Lock(u32),
    Escape,
    Error(Diagnostic),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    pub spot: Spot,
    /// From where the search began.
    pub route: Route,
}

/// The nearest that the player's centre came to the goal's surface.
#[derive(Clone, Debug)]
pub struct Closest {
    pub distance: f32,
    pub position: Vec3,
    pub route: Route,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// To the goal. It has been played again from the start, and got there.
    pub route: Option<Route>,
    /// Those that were wanted, each with the way to where the player came nearest, and how near that was.
    pub unreached: Vec<(EntityId, Route, f32)>,
    /// Only for a goal that is an entity.
    pub closest: Option<Closest>,
    pub findings: Vec<Finding>,
    pub ground: Vec<Footprint>,
    /// The tags of what has been spawned on the way.
    pub spawned_tags: BTreeSet<Text>,
    /// All that the player has met, each with the ticks of the quickest way there that was seen.
    pub met: BTreeMap<EntityId, u64>,
    pub places: usize,
    /// Whether new ground, or a new change to the world, turned up in the last fifth of the search.
    pub is_still_finding: bool,
    /// Whether it has stood on things, held actions there and waited, since it last got further.
    pub has_made_slow_tries: bool,
    /// How many places and changes have no known way on, and have not been tried enough to be called traps.
    pub undecided: usize,
    /// All that were simulated, those that shortened and confirmed the route included.
    pub ticks: u64,
    /// How many had been simulated when the last new place turned up.
    pub last_new_ground: u64,
    /// The most that snapshots took.
    pub bytes: usize,
    /// On all threads together.
    pub time_in_ticks: Duration,
}

impl Report {
    /// Why finding nothing more does not yet mean that there is nothing. `None` if the search is decided.
    pub fn doubt(&self) -> Option<String> {
        match self.undecided {
            _ if self.is_still_finding => Some("new ground was still turning up".into()),
            _ if !self.has_made_slow_tries => Some("it had yet to try waiting, and standing on each thing".into()),
            0 => None,
            1 => Some("no way on is known yet from 1 place".into()),
            count => Some(format!("no way on is known yet from {count} places")),
        }
    }

    /// A round budget with which to ask again.
    pub fn ticks_to_go_on(&self) -> u64 {
        let step = 10u64.pow(self.ticks.max(10_000).ilog10());
        (self.ticks.max(10_000) * 3).div_ceil(step) * step
    }

    /// What can honestly be said of a goal with no route. It follows the goal's name.
    pub fn miss(&self) -> String {
        let closest = self.closest.as_ref().map_or(String::new(), |Closest { distance, position, .. }| {
            let [x, y, z] = position.to_array().map(|part| (part * 10.0).round() / 10.0 + 0.0);
            format!(" the player came within {distance:.1} m, at ({x}, {y}, {z}), and")
        });
        let ground =
            self.doubt().unwrap_or_else(|| format!("no new ground turned up after tick {}", self.last_new_ground));
        format!("was not found in {} ticks:{closest} {ground}", self.ticks)
    }
}

pub fn route_of(rules: &Rules, way: Option<&Way>, ticks: u64) -> Route {
    Route::new(&rules.actions, &way.map(Way::steps).unwrap_or_default(), rules.step_ticks, ticks)
}

/// One for each group of places that lead to each other and nowhere else, however hard that has been tried. Then the
/// number of places in the groups that have yet to be tried that hard.
pub fn traps(archive: &Archive, rules: &Rules, is_still_finding: bool) -> (Vec<Finding>, usize) {
    let mut groups = Groups::new(archive.places.len());
    for (index, place) in archive.places.iter().enumerate().filter(|(_, place)| !place.has_way_on) {
        for source in place.sources.iter().filter(|source| !archive.places[**source].has_way_on) {
            groups.join(index, *source);
        }
    }
    let mut undecided = 0;
    let confirm = |members: Vec<usize>| {
        let places: Vec<&Place> = members.iter().map(|at| &archive.places[*at]).collect();
        let tries: u32 = places.iter().map(|place| place.exit_tries).sum();
        let (count, each) = (places.len() as f32, TRIES_TO_CONFIRM.1);
        let enough =
            if is_still_finding { each * count } else { (each * count).min(TRIES_ALONG_A_SIDE * count.sqrt()) };
        let is_sure = tries >= TRIES_TO_CONFIRM.0 && tries as f32 >= enough;
        undecided += if is_sure { 0 } else { places.len() };
        // Where most ways lead is the bottom of the pit, and not a ledge on the way down.
        let bottom = places.iter().filter(|it| !it.cells.is_empty()).rev().max_by_key(|place| place.sources.len())?;
        let cell = bottom.cells.iter().map(|at| &archive.cells[*at]).min_by_key(|cell| cell.tally.cost)?;
        let route = route_of(rules, cell.way.as_deref(), cell.tally.ticks);
        is_sure.then_some(Finding { kind: Kind::Trap(tries), spot: cell.stance.spot, route })
    };
    let traps = groups.among(archive.dead_ends().map(|(index, _)| index)).into_iter().filter_map(confirm).collect();
    (traps, undecided)
}

/// The plainest of each stretch of edge.
pub fn distinct_escapes(all: &[Finding], unit: f32) -> Vec<Finding> {
    let mut groups = Groups::new(all.len());
    for (index, escape) in all.iter().enumerate() {
        for other in (0..index).filter(|other| all[*other].spot.then.distance(escape.spot.then) < SAME_EDGE * unit) {
            groups.join(index, other);
        }
    }
    let complexity = |it: &&Finding| (it.route.changes().count(), it.route.ticks());
    let plainest = |members: Vec<usize>| members.into_iter().map(|at| &all[at]).min_by_key(complexity).cloned();
    groups.among(0..all.len()).into_iter().filter_map(plainest).collect()
}

/// Each item's leader is itself, or an earlier item of its group.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn leader(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    fn join(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|item| self.leader(item));
        self.0[a.max(b)] = a.min(b);
    }

    fn among(mut self, items: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for item in items {
            groups.entry(self.leader(item)).or_default().push(item);
        }
        groups.into_values().collect()
    }
}
