//! The things in a level that a curious player would head for.

use super::question::Rules;
use super::switches::for_the_player;
use crate::geometry::{Aabb, Vec3};
use crate::id::EntityId;
use crate::physics::Role;
use crate::runtime::Runtime;

/// A solid narrower than this, in units, is a prop and not somewhere to go.
const SMALLEST_GROUND: f32 = 2.5;
/// Each new place is measured against them all, so a large level keeps the nearest.
const MOST_LANDMARKS: usize = 512;

pub struct Landmark {
    pub id: EntityId,
    bounds: Aabb,
    /// The question names it.
    pub is_asked_for: bool,
    /// A script hears of its being touched, or could be watching for that.
    pub reacts: bool,
    /// A script of its own hears of presses, as a sign's does.
    pub hears_actions: bool,
    /// It is not enabled as the search begins, and whether it has been in the game in some cell.
    pub starts_disabled: bool,
    pub has_appeared: bool,
    /// It is ground that follows a path.
    pub is_ride: bool,
    /// How near the nearest place is.
    pub nearest: f32,
    /// The most that had been achieved when it was met.
    pub met_at: Option<f32>,
    /// How often it has been met, and aimed at since it last was.
    pub meetings: u32,
    pub misses: u32,
}

impl Landmark {
    /// Whether it has yet to be met, and can be.
    pub fn is_awaited(&self) -> bool {
        self.met_at.is_none() && self.has_appeared
    }

    pub fn nearest_point(&self, point: Vec3) -> Vec3 {
        point.clamp(self.bounds.mins, self.bounds.maxs)
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        self.nearest_point(point).distance(point)
    }
}

/// In order of id.
pub fn find(runtime: &Runtime, rules: &Rules, start: Vec3) -> Vec<Landmark> {
    let (world, question) = (runtime.world(), &rules.question);
    let is_asked_for = |id| rules.goal_parts.binary_search(&id).is_ok() || question.wanted.contains(&id);
    let mut found = Vec::new();
    for entity in world.entities().filter(|it| !it.def.player && !rules.satisfies(it.id, question.avoid)) {
        let (id, object) = (entity.id, &world.physics[entity.id]);
        let (bounds, has_shape) = (object.bounds(), object.geometry.is_some());
        let is_trigger = !entity.def.is_solid() && entity.def.name.is_some();
        let is_switch = for_the_player(&world, id).is_some() && rules.baseline.switches.iter().any(|it| it.id == id);
        let hears_actions = has_shape && runtime.scripts.hears_actions(id);
        let reacts = has_shape && (runtime.scripts.reacts_to_contact(id) || is_trigger || is_switch || hears_actions);
        let widths = bounds.extents();
        let middle_width = widths.element_sum() - widths.min_element() - widths.max_element();
        let is_ground = entity.def.is_solid()
            && (middle_width >= SMALLEST_GROUND * rules.unit || object.traits.role == Role::Mover);
        if is_asked_for(id) || reacts || (has_shape && is_ground) {
            let (is_asked_for, is_ride, nearest) = (is_asked_for(id), is_ground && entity.def.path.is_some(), f32::MAX);
            let (met_at, meetings, misses) = Default::default();
            let (starts_disabled, has_appeared) = (!entity.is_enabled, entity.is_enabled);
            found.push(Landmark {
                id,
                bounds,
                is_asked_for,
                reacts,
                hears_actions,
                starts_disabled,
                has_appeared,
                is_ride,
                nearest,
                met_at,
                meetings,
                misses,
            });
        }
    }
    found.sort_by(|a, b| b.is_asked_for.cmp(&a.is_asked_for).then(a.distance(start).total_cmp(&b.distance(start))));
    found.truncate(MOST_LANDMARKS + found.iter().filter(|it| it.is_asked_for).count());
    found.sort_by_key(|landmark| landmark.id);
    found
}
