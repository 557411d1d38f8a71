//! A weighted A* search over the scout's steps. A step is only tried when it is the most promising one left.

use super::goal::Goal;
use super::place::Place;
use super::scout::{Scout, Stand};
use crate::digest::Digest;
use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use crate::physics::Physics;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::FRAC_1_SQRT_2 as DIAGONAL;

/// A step's length, in radii.
const STEP: f32 = 3.0;
/// Places are filed in cells this many radii wide. Two in one cell that are nearer than this have no wall between.
const CELL: f32 = 2.0;
/// How much the distance left outweighs the distance gone. A way is at most about this many times the shortest, and
/// with less the search spreads much wider.
const GREED: f32 = 1.2;
/// Each heading's share of forward and of right. Forward is toward the goal.
const HEADINGS: [[f32; 2]; 8] = [
    [1.0, 0.0],
    [-1.0, 0.0],
    [DIAGONAL, DIAGONAL],
    [DIAGONAL, -DIAGONAL],
    [0.0, 1.0],
    [0.0, -1.0],
    [-DIAGONAL, DIAGONAL],
    [-DIAGONAL, -DIAGONAL],
];
/// A search that has filed this many places gives up, which bounds its memory.
const MOST_PLACES: usize = 60_000;
/// The same for a search round other characters, which will soon have moved.
const MOST_PLACES_IN_A_CROWD: usize = 150;
/// A search is in trouble once it has filed this many places, and this many more for each step of the straight way.
const TROUBLE: (f32, f32) = (100.0, 3.0);

#[derive(Clone)]
pub enum Aim {
    Reach(Goal),
    /// Anywhere that is this many metres from all of these places.
    Avoid(Vec<Place>, f32),
}

impl Aim {
    fn is_met_at(&self, scout: &Scout, stand: &Stand) -> bool {
        match self {
            Self::Reach(goal) => goal.is_reached_at(&scout.traveller, stand),
            Self::Avoid(places, distance) => {
                places.iter().all(|place| place.centre_now(scout.traveller.physics).distance(stand.centre) >= *distance)
            }
        }
    }

    fn place(&self) -> Option<Place> {
        if let Self::Reach(goal) = self { Some(goal.place) } else { None }
    }
}

#[derive(Clone)]
struct Node {
    place: Place,
    /// The way to the goal and the ground's normal, in the place's frame.
    forward: Vec3,
    face: Vec3,
    parent: Option<u32>,
    /// The distance walked to it.
    cost: f32,
}

type Cell = (Option<EntityId>, [i32; 3]);

/// The places that have been reached from some first ones.
#[derive(Clone, Default)]
struct Tree {
    nodes: Vec<Node>,
    /// Only looked up, so its order decides nothing.
    cells: FxHashMap<Cell, SmallVec<[u32; 2]>>,
    /// Steps yet to try: the bits of an estimate, which sort as it does, a node and a heading.
    open: BinaryHeap<Reverse<(u32, u32, u8)>>,
}

fn cell_of(place: &Place, radius: f32) -> Cell {
    (place.frame, (place.centre / (radius * CELL)).floor().as_ivec3().to_array())
}

/// The length of an arc between two places that turns as their ups differ, which on a ball is the shortest way.
fn arc(from: Vec3, from_up: Vec3, to: Vec3, to_up: Vec3) -> f32 {
    let half_turn = (from_up.distance(to_up) / 2.0).min(1.0);
    from.distance(to) * if half_turn > 0.01 { libm::asinf(half_turn) / half_turn } else { 1.0 }
}

impl Tree {
    fn has(&self, place: &Place, radius: f32) -> bool {
        let is_same =
            |node: &u32| self.nodes[*node as usize].place.centre.distance(place.centre) < radius * CELL * 0.95;
        self.cells.get(&cell_of(place, radius)).is_some_and(|nodes| nodes.iter().any(is_same))
    }

    /// Whether `place` is within a step or so of one that has been reached.
    fn is_near(&self, place: &Place, radius: f32) -> bool {
        let (frame, [x, y, z]) = cell_of(place, radius);
        (0..125).any(|at| self.cells.contains_key(&(frame, [x + at % 5 - 2, y + at / 5 % 5 - 2, z + at / 25 - 2])))
    }

    fn add(&mut self, scout: &Scout, stand: &Stand, parent: Option<u32>, cost: f32, toward: Option<Place>) {
        let traveller = &scout.traveller;
        let (physics, radius, up) = (traveller.physics, traveller.radius(), stand.up);
        let (place, index) = (scout.place_of(stand), self.nodes.len() as u32);
        let goal = toward.map(|goal| (goal.centre_now(physics), goal.up_now(physics)));
        let bearing = goal.map_or(stand.heading, |(goal, goal_up)| traveller.bearing(goal - stand.centre, up, goal_up));
        let any = traveller.plane.map_or(up.any_orthonormal_vector(), |plane| plane.normal.cross(up));
        let (forward, headings) =
            (bearing.normalize_or(any), if traveller.plane.is_some() { 2 } else { HEADINGS.len() });
        // A step ends with up turned about this much of the way to the goal's.
        let far_up = goal.map_or(up, |(goal, goal_up)| {
            up.lerp(goal_up, (radius * STEP / goal.distance(stand.centre)).min(1.0)).normalize_or(up)
        });
        let stretch = goal.map_or(0.0, |(_, goal_up)| arc(Vec3::ZERO, far_up, Vec3::X, goal_up));
        for (heading, [ahead, right]) in HEADINGS.into_iter().enumerate().take(headings) {
            let length =
                if heading == 0 && goal.is_some() { bearing.length().min(radius * STEP) } else { radius * STEP };
            let way = frame::flatten(forward * ahead + forward.cross(up) * right, stand.ground.face);
            let end = stand.centre + way.normalize_or_zero() * length;
            let estimate = cost + length + GREED * stretch * goal.map_or(0.0, |(goal, _)| end.distance(goal));
            self.open.push(Reverse((estimate.to_bits(), index, heading as u8)));
        }
        let to_local = place.frame_pose(physics).rotation.inverse();
        self.cells.entry(cell_of(&place, radius)).or_default().push(index);
        self.nodes.push(Node { place, forward: to_local * forward, face: to_local * stand.ground.face, parent, cost });
    }

    /// Tries the most promising step. Returns where it ends if that is a new place, which is then the last node.
    fn grow(&mut self, scout: &mut Scout, toward: Option<Place>, aim: Option<&Aim>) -> Option<Stand> {
        let Reverse((_, index, heading)) = self.open.pop()?;
        let Node { place, forward, face, cost, .. } = self.nodes[index as usize];
        let traveller = scout.traveller;
        let (physics, radius) = (traveller.physics, traveller.radius());
        let [ahead, right] = HEADINGS[usize::from(heading)];
        let way = forward * ahead + forward.cross(place.up) * right;
        let mut length = radius * STEP;
        let goal = if let Some(Aim::Reach(goal)) = aim { Some(goal) } else { None };
        let to_goal = goal.map_or(f32::MAX, |goal| {
            (goal.place.centre_now(physics).distance(place.centre_now(physics)) - goal.within).max(0.0)
        });
        let may_arrive = heading == 0 && to_goal < length + traveller.half_height();
        let end = Place { centre: place.centre + frame::flatten(way, face).normalize_or_zero() * length, ..place };
        if !may_arrive && self.has(&end, radius) {
            // Looking it up costs a fraction of a stride.
            scout.strides += u32::from(heading % 4 == 0);
            return None;
        }
        let way = place.frame_pose(physics).rotation * way;
        let from = scout.stand_at(&place, way * length)?;
        if let (true, Some(goal)) = (may_arrive, goal) {
            length = length.min(traveller.flatten(goal.place.centre_now(physics) - from.centre, from.up).length());
        }
        let to = scout.go(from, way, length, |at| goal.is_some_and(|goal| goal.is_reached_at(&traveller, at)));
        if self.has(&scout.place_of(&to), radius) && !aim.is_some_and(|aim| aim.is_met_at(scout, &to)) {
            return None;
        }
        self.add(scout, &to, Some(index), cost + from.centre.distance(to.centre), toward);
        Some(to)
    }

    fn way_to_last(&self) -> Vec<Place> {
        let parent = |node: &&Node| Some(&self.nodes[node.parent? as usize]);
        let mut way: Vec<Place> = std::iter::successors(self.nodes.last(), parent).map(|node| node.place).collect();
        way.reverse();
        way
    }

    fn bytes(&self) -> usize {
        self.nodes.len() * (size_of::<Node>() + 64) + self.open.len() * 12
    }
}

/// A second search, back from the goal. If the goal is shut in, that shows long before the first has been everywhere.
#[derive(Clone)]
enum Backward {
    NotBegun,
    Growing(Tree),
    /// The two have met, or it cannot tell.
    Dropped,
}

#[derive(Clone)]
pub struct Search {
    pub aim: Aim,
    pub minds_characters: bool,
    forward: Tree,
    backward: Backward,
    /// How many places are filed before the backward search takes any steps.
    trouble: usize,
    /// Stands for both trees in the world's hash.
    trace: Digest,
}

pub enum Found {
    /// The places on the way, from the start.
    Way(Vec<Place>),
    NoWay,
}

impl Search {
    pub fn new(scout: &Scout, start: &Stand, aim: Aim, minds_characters: bool) -> Self {
        let mut forward = Tree::default();
        forward.add(scout, start, None, 0.0, aim.place());
        let physics = scout.traveller.physics;
        let straight =
            aim.place().map_or(0.0, |goal| arc(start.centre, start.up, goal.centre_now(physics), goal.up_now(physics)));
        let trouble = (TROUBLE.0 + TROUBLE.1 * straight / (scout.traveller.radius() * STEP)) as usize;
        Self { aim, minds_characters, forward, backward: Backward::NotBegun, trouble, trace: Digest::default() }
    }

    /// Goes on for about `strides`.
    pub fn advance(&mut self, scout: &mut Scout, strides: u32) -> Option<Found> {
        scout.mind_characters(self.minds_characters);
        let is_local = self.minds_characters && matches!(self.aim, Aim::Reach(_));
        let most_places = if is_local { MOST_PLACES_IN_A_CROWD } else { MOST_PLACES };
        let until = scout.strides + strides;
        while scout.strides < until {
            if self.forward.open.is_empty() || self.forward.nodes.len() >= most_places || self.is_shut_in(scout) {
                return Some(Found::NoWay);
            }
            if let Some(stand) = self.forward.grow(scout, self.aim.place(), Some(&self.aim)) {
                self.trace.vector(stand.centre);
                if self.aim.is_met_at(scout, &stand) {
                    return Some(Found::Way(self.forward.way_to_last()));
                }
            }
        }
        None
    }

    /// Takes the backward search a step further, and returns whether it has run out of places.
    fn is_shut_in(&mut self, scout: &mut Scout) -> bool {
        let start = Some(self.forward.nodes[0].place);
        match (&mut self.backward, &self.aim) {
            (Backward::NotBegun, Aim::Reach(goal)) if self.forward.nodes.len() > TROUBLE.0 as usize => {
                let Some(stands) = goal.stands(scout) else {
                    self.backward = Backward::Dropped;
                    return false;
                };
                let mut tree = Tree::default();
                for stand in stands {
                    if !tree.has(&scout.place_of(&stand), scout.traveller.radius()) {
                        tree.add(scout, &stand, None, 0.0, start);
                    }
                }
                self.backward = Backward::Growing(tree);
            }
            (Backward::Growing(tree), _) if tree.open.is_empty() => return true,
            (Backward::Growing(tree), _) if self.forward.nodes.len() > self.trouble => {
                if let Some(stand) = tree.grow(scout, start, None) {
                    self.trace.vector(stand.centre);
                    let has_met = self.forward.has(&scout.place_of(&stand), scout.traveller.radius());
                    if has_met || tree.nodes.len() >= MOST_PLACES / 4 {
                        self.backward = Backward::Dropped;
                    }
                }
            }
            _ => {}
        }
        false
    }

    /// How many places it has reached.
    pub fn size(&self) -> usize {
        self.forward.nodes.len()
    }

    /// If it has found its goal shut in: whether `place` may be in there too.
    pub fn encloses(&self, place: &Place, radius: f32) -> Option<bool> {
        match &self.backward {
            Backward::Growing(tree) if tree.open.is_empty() => Some(tree.is_near(place, radius)),
            _ => None,
        }
    }

    /// The place that has come nearest to the goal.
    pub fn nearest(&self, physics: &Physics) -> Vec3 {
        let start = self.forward.nodes[0].place;
        let goal = self.aim.place().unwrap_or(start).centre_now(physics);
        let distance = |place: &Place| place.centre_now(physics).distance_squared(goal);
        let places = self.forward.nodes.iter().map(|node| node.place);
        places.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(start).centre_now(physics)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { aim, minds_characters, forward, backward: _, trouble, trace } = self;
        digest.flag(*minds_characters).word(forward.open.len() as u64).word(*trouble as u64).word(trace.finish());
        if let Some(goal) = aim.place() {
            goal.digest(digest);
        }
    }

    pub fn bytes(&self) -> usize {
        self.forward.bytes() + if let Backward::Growing(tree) = &self.backward { tree.bytes() } else { 0 }
    }
}
