//! What counts as ground, and finding it.

use super::footing::Ground;
use super::stride::{Stride, TOUCHING};
use crate::geometry::{Vec3, frame};
use crate::level::Mode;
use crate::physics::{Capsule, Hit, Role, SKIN};
use smallvec::SmallVec;

/// A contact whose normal rises less than this is at the capsule's side, and holds no weight by itself.
const UNDERFOOT: f32 = 0.12;
/// A wall whose normal rises by more than this can hold a character that is wedged against it.
pub const LEANING: f32 = 0.002;
/// A ledge shallower than this share of a character's radius is part of the wall behind it.
const FOOTHOLD: f32 = 0.3;

impl Stride<'_> {
    /// What holds the character up where it is now.
    pub fn support(&self) -> Option<Ground> {
        let vertical = self.walker.vertical;
        let base = self.walker.footing.map(|footing| footing.base);
        // The nearest surface is the one that bears the weight, and on a tie the present base stays. A body sinks
        // under that weight, so it must win or lose such ties clearly, or the weight would go to and fro.
        let rank = |hit: &Hit| {
            let preference = match (hit.role, Some(hit.other) == base) {
                (Role::Body, is_base) => {
                    if is_base {
                        -4.0
                    } else {
                        -8.0
                    }
                }
                (_, is_base) => f32::from(is_base) * 1e-3,
            };
            hit.normal.dot(vertical) - hit.gap.max(SKIN * 1.01) * 2000.0 + preference
        };
        let mut touching: SmallVec<[Hit; 8]> = SmallVec::new();
        self.around.near(&self.capsule(), TOUCHING, |hit| touching.push(hit));
        touching.sort_unstable_by(|a, b| rank(b).total_cmp(&rank(a)));
        let real = || touching.iter().filter(|hit| !touching.iter().any(|nearer| hit.is_seam_in(nearer)));
        let standing = real().filter(|hit| hit.normal.dot(vertical) > UNDERFOOT).find_map(|hit| {
            let face =
                if hit.normal.dot(vertical) > 0.999_99 { hit.normal } else { self.around.face_at(hit, vertical) };
            let ground = Ground { hit: *hit, face, is_wedged: false };
            (self.is_walkable(face) && (!ground.is_brink() || self.is_foothold(hit))).then_some(ground)
        });
        standing.or_else(|| {
            let hit = *real().find(|hit| hit.normal.dot(vertical) > LEANING)?;
            let sides = self.plane.into_iter().flat_map(|plane| [plane.normal, -plane.normal]);
            let normals: SmallVec<[Vec3; 8]> = real().take(16).map(|hit| hit.normal).chain(sides).collect();
            let slide = frame::clip(-vertical, &normals);
            let face = (slide + vertical).normalize_or_zero();
            let is_held = normals.iter().all(|normal| normal.dot(face) < 0.999_99);
            (is_held && self.is_walkable(face)).then_some(Ground { hit, face, is_wedged: true })
        })
    }

    /// Whether what lies just beyond an edge is no steeper than it can stand on.
    fn is_foothold(&self, edge: &Hit) -> bool {
        let (vertical, radius, cos) = (self.walker.vertical, self.settings.radius, self.flat_enough);
        let uphill = vertical * (1.0 - cos * cos).sqrt() - frame::level(edge.normal, vertical) * cos;
        let toe = Capsule::point(edge.point + vertical * SKIN * 3.0);
        self.around.sweep(&toe, uphill * radius * (FOOTHOLD / cos).min(1.0)).is_none_or(|hit| hit.role == Role::Swept)
    }

    /// The velocity of the conveyor that it stands on, turned level.
    pub fn belt(&self, ground: &Ground) -> Vec3 {
        let belt = ground.hit.belt;
        if belt == Vec3::ZERO { belt } else { self.flatten(belt).normalize_or_zero() * belt.length() }
    }

    /// Lowers the character by up to `most` onto ground. If there is none, it stays where it was.
    pub fn find_ground(&mut self, most: f32) -> Option<Ground> {
        let start = self.position;
        let mut motion = -self.walker.vertical * most;
        // The second try slides off a steep bevel to the floor just below it.
        for _ in 0..2 {
            let Some(hit) = self.advance(motion) else { break };
            if let Some(ground) = self.support() {
                return Some(ground);
            }
            motion = frame::flatten(motion * (1.0 - hit.share), hit.normal);
        }
        self.position = start;
        None
    }

    /// Whether the character is going over an edge that has no step below it.
    pub fn is_leaving_brink(&self, ground: &Ground, velocity: Vec3) -> bool {
        if !ground.is_brink() || self.mode == Mode::Spider || self.flatten(velocity).dot(ground.hit.normal) <= 1e-3 {
            return false;
        }
        let (radius, vertical) = (self.settings.radius / 20.0, self.walker.vertical);
        let clearance = (radius + SKIN) * 2.0;
        let beyond = ground.hit.point + (frame::level(ground.hit.normal, vertical) + vertical) * clearance;
        let toe = Capsule { centre: beyond, half: Vec3::ZERO, radius };
        self.around.sweep(&toe, -vertical * (clearance + self.settings.step_height)).is_none()
    }
}
