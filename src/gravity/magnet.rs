//! Which way a surface pulls something that clings to it.

use crate::geometry::{Gap, Vec3};

/// How far ahead of a steered clinger the surface is felt, as a share of its size. It decides inner corners.
const LOOK_AHEAD: f32 = 0.3;
/// How much the surface that already holds it is favoured. Less than `LOOK_AHEAD`, or no corner could be turned.
const LOYALTY: f32 = 0.15;
/// Directions closer than about 25° are one surface, and the exact one is used.
const SAME_SURFACE: f32 = 0.9;

/// Something that clings: a magnet's owner or a spider.
pub struct Clinger {
    pub position: Vec3,
    /// From its centre to the surface that it rests on.
    pub size: f32,
    /// Where it is being steered, up to 1 long.
    pub steering: Vec3,
    /// Which way it was last pulled, or zero.
    pub last_pull: Vec3,
}

pub fn toward(gap: &Gap) -> Vec3 {
    -gap.normal * gap.distance.signum()
}

impl Clinger {
    /// The surface to be pulled to.
    ///
    /// In an inner corner two surfaces are equally near, and taking whichever is nearer each tick would shudder
    /// between them. So the one being steered into wins, and otherwise the one that held it last.
    pub fn choose(&self, mut nearest: impl FnMut(Vec3) -> Option<Gap>) -> Option<Gap> {
        let exact = nearest(self.position)?;
        let steering = self.steering.normalize_or_zero();
        let offset = (steering * LOOK_AHEAD + self.last_pull * LOYALTY) * self.size;
        if offset == Vec3::ZERO || offset.length() >= exact.distance.abs() {
            return Some(exact);
        }
        let other = nearest(self.position + offset).filter(|other| toward(other).dot(toward(&exact)) < SAME_SURFACE);
        let seen_from_here = |gap: Gap| Gap { point: gap.point - offset.reject_from_normalized(gap.normal), ..gap };
        Some(other.map_or(exact, seen_from_here))
    }
}
