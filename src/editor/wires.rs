//! The wires that run from each switch to what it sets, and to it from what it depends on.

use super::selection::{Selection, Subject};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Condition;
use crate::project::arrange::Site;
use crate::render::{Line, Scene, srgb};
use crate::world::World;
use crate::world::components::switches;

/// Only the nearest switches have their wires drawn, and only so many to the things that one waits to be gone.
const MOST_SWITCHES: usize = 60;
const MOST_TAGGED: usize = 30;
/// The straight pieces in a wire. Every other one is left out of a dashed wire.
const PIECES: u8 = 24;
/// How high a wire to the level rises from its switch, in metres.
const STEM: f32 = 2.0;

pub struct Wire {
    pub from: Vec3,
    pub to: Vec3,
    up: Vec3,
    pub is_lit: bool,
    /// It leads to a switch from something that the switch depends on.
    pub is_input: bool,
    /// One of its ends is selected.
    pub is_selected: bool,
    /// For one that leads to the level, which has no place: the keys that it sets.
    pub label: Option<String>,
}

pub fn all(site: &Site, selection: &Selection, eye: Vec3) -> Vec<Wire> {
    let world: &World = &site.world;
    let is_selected = |id: EntityId| selection.has(Subject::of(world, id));
    let is_shown = |id: &EntityId| world.get(*id).is_some() && !site.hidden.contains(id);
    let mut near: Vec<EntityId> = world.switches.all().map(|(id, ..)| id).filter(is_shown).collect();
    let is_previewed = |id: EntityId| selection.preview.switch.is_some_and(|(own, _)| own == id);
    near.sort_by_cached_key(|id| {
        (!is_selected(*id) && !is_previewed(*id), world.pose(*id).translation.distance(eye).to_bits())
    });
    let mut wires = Vec::new();
    for id in near.into_iter().take(MOST_SWITCHES) {
        let (pose, is_on) = (world.pose(id), world.switches.is_on(id));
        let (at, up) = (pose.translation, pose.rotation * Vec3::Y);
        let own =
            |to| Wire { from: at, to, up, is_lit: is_on, is_input: false, is_selected: is_selected(id), label: None };
        let (mut targets, mut of_level) = (Vec::new(), Vec::new());
        for (other, target, _) in switches::targets(world, id) {
            if other == EntityId::LEVEL {
                of_level.push(target.steps()[0]);
            } else if other != id && !targets.contains(&other) {
                targets.push(other);
            }
        }
        for other in targets {
            wires.push(Wire {
                is_selected: is_selected(id) || is_selected(other),
                ..own(world.pose(other).translation)
            });
        }
        of_level.dedup();
        if !of_level.is_empty() {
            wires.push(Wire { label: Some(of_level.join(", ")), ..own(at + up * STEM) });
        }
        let tagged = match world[id].def.switch.as_ref().map(|switch| &switch.when) {
            Some(Condition::Gone { tag }) => world.tagged(tag),
            _ => &[],
        };
        for other in switches::inputs(world, id).chain(tagged.iter().copied().take(MOST_TAGGED)).filter(is_shown) {
            wires.push(Wire {
                from: world.pose(other).translation,
                is_lit: world.switches.is_on(other),
                is_input: true,
                is_selected: is_selected(id) || is_selected(other),
                ..own(at)
            });
        }
    }
    wires
}

impl Wire {
    /// It arches, so that it clears the ground between its ends.
    fn point(&self, share: f32) -> Vec3 {
        let rise = if self.label.is_some() { 0.0 } else { 0.5 + 0.15 * self.from.distance(self.to) };
        self.from.lerp(self.to, share) + self.up * rise * 4.0 * share * (1.0 - share)
    }

    pub fn draw(&self, scene: &mut Scene) {
        let color = if self.is_lit { srgb(1.0, 0.86, 0.2) } else { srgb(0.35, 0.9, 1.0) };
        let (opacity, width) = if self.is_selected || self.is_lit { (1.0, 3.0) } else { (0.6, 2.0) };
        let share = |piece: u8| f32::from(piece) / f32::from(PIECES);
        let pieces = (0..PIECES).step_by(if self.is_input { 2 } else { 1 });
        let mut lines: Vec<[Vec3; 2]> = pieces.map(|it| [self.point(share(it)), self.point(share(it + 1))]).collect();
        // An arrowhead, of one size in the picture.
        let (tip, back) = (self.point(0.6), (self.point(0.55) - self.point(0.6)).normalize_or_zero());
        let sight = tip - scene.camera.position;
        let (side, size) = (back.cross(sight).normalize_or_zero(), sight.length() * scene.camera.fov / 3000.0);
        lines.extend([0.6, -0.6].map(|across| [tip, tip + (back + side * across) * size]));
        for [from, to] in lines {
            scene.lines.push(Line { from, to, color, opacity: opacity * 0.3, width, on_top: true });
            scene.lines.push(Line { from, to, color, opacity, width, on_top: false });
        }
    }
}
