//! Which things overlap without blocking each other. Swept, so that speed misses nothing.

use super::{Object, Physics, Relation, Role, queries};
use crate::geometry::Vec3;
use crate::id::EntityId;
use parry3d::query::{self, ShapeCastOptions};

type Pair = (EntityId, EntityId);

#[derive(Clone, Default)]
pub struct Touches {
    /// Sorted, with the lower id first.
    now: Vec<Pair>,
    before: Vec<Pair>,
}

impl Physics {
    pub fn touch_pairs(&self) -> &[Pair] {
        &self.touches.now
    }

    /// Finds this tick's touches, and visits each pair that began (`true`) or ended.
    pub fn update_touches(&mut self, mut changed: impl FnMut(Pair, bool)) {
        let mut now = std::mem::take(&mut self.touches.before);
        let before = std::mem::take(&mut self.touches.now);
        now.clone_from(&before);
        if !self.sensors.is_empty() {
            for object in self.awake.iter().chain(&self.touch_checks).map(|slot| &self.objects[*slot as usize]) {
                self.touch_candidates(object, |other| {
                    if object.relation(other) == Relation::Touch {
                        now.push((object.id.min(other.id), object.id.max(other.id)));
                    }
                });
            }
            now.sort_unstable();
            now.dedup();
        }
        now.retain(|pair| {
            let Some((a, b)) = self.get(pair.0).zip(self.get(pair.1)) else { return false };
            let was_touching = before.binary_search(pair).is_ok();
            let are_unchanged = [a, b].iter().all(|object| !object.needs_touch_check && !object.is_awake);
            if are_unchanged {
                return was_touching;
            }
            a.relation(b) == Relation::Touch && (queries::overlap(a, b) || (!was_touching && crossed(a, b)))
        });
        before.iter().filter(|pair| now.binary_search(pair).is_err()).for_each(|pair| changed(*pair, false));
        now.iter().filter(|pair| before.binary_search(pair).is_err()).for_each(|pair| changed(*pair, true));
        self.touches = Touches { now, before };
        for slot in self.touch_checks.drain(..) {
            self.objects[slot as usize].needs_touch_check = false;
        }
    }

    fn touch_candidates(&self, object: &Object, mut visit: impl FnMut(&Object)) {
        let traits = &object.traits;
        if !(traits.is_actor || (traits.is_sensor() && self.awake.len() < self.body_count)) {
            return;
        }
        let region = object.swept_bounds();
        if traits.is_actor {
            self.sensors.within(&region).for_each(|slot| visit(&self.objects[slot as usize]));
        }
        // A trigger that moves must find the actors that do not. Characters always look for themselves.
        if traits.is_sensor() {
            self.bodies_within(&region, &mut visit);
        }
        if traits.is_sensor() && traits.is_actor {
            self.obstacles.within(&region).for_each(|slot| visit(&self.objects[slot as usize]));
        }
    }

    /// Has an actor that is not a body look for touches, even if it has not moved.
    pub fn check_touches_of(&mut self, id: EntityId) {
        if self[id].traits.role != Role::Body && !self[id].needs_touch_check {
            self.objects[id.index()].needs_touch_check = true;
            self.touch_checks.push(id.slot);
        }
    }
}

/// Whether one passed through the other during the tick.
fn crossed(a: &Object, b: &Object) -> bool {
    let (actor, other) = if a.traits.is_actor { (a, b) } else { (b, a) };
    let start = other.carry(actor.previous.translation);
    let motion = actor.position() - start;
    let (own, theirs) = (queries::collider_of(actor), queries::collider_of(other));
    let from = crate::geometry::Pose::from_parts(start, actor.pose.rotation);
    // A graze that lasts less than a tick at walking pace is not worth a cast.
    let is_fast = motion.length() > actor.geometry.as_ref().map_or(0.0, |geometry| geometry.core * 0.5);
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    is_fast
        && query::cast_shapes(&from, motion, own, &other.pose, Vec3::ZERO, theirs, options)
            .is_ok_and(|hit| hit.is_some())
}
