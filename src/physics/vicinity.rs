//! The convex pieces and the meshes round one mover, gathered once and then swept against many times.

use super::{Contact, Object, Physics, Relation, Role, Traits};
use crate::geometry::{Aabb, BoundingVolume, Gap, Piece, Pose, Side, TriangleTree, Vec3, frame, nearest_on_segment};
use crate::id::EntityId;
use std::sync::Arc;

/// Gap kept between a capsule and the world, in metres. Much smaller and rounding starts sweeps inside the floor;
/// much larger and a character visibly hovers.
pub const SKIN: f32 = 0.01;
/// A point this near to a face lies on it, in metres.
const ON_FACE: f32 = 0.002;
/// How far rounding may move a point between a mesh's frame and the world's, in metres.
const ROUNDING: f32 = 0.001;

#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub centre: Vec3,
    /// From the centre to the middle of the upper cap.
    pub half: Vec3,
    pub radius: f32,
}

impl Capsule {
    pub fn point(centre: Vec3) -> Self {
        Self { centre, half: Vec3::ZERO, radius: 0.0 }
    }

    pub fn at(self, centre: Vec3) -> Self {
        Self { centre, ..self }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.centre, self.half.abs() + (self.radius + SKIN))
    }

    pub fn swept_bounds(&self, motion: Vec3) -> Aabb {
        self.bounds().merged(&self.at(self.centre + motion).bounds())
    }

    /// Whether a plane that is quickly found shows that it misses a triangle in all of `motion`. If not, it yet may.
    #[inline(always)]
    fn is_clear_of(&self, [a, b, c]: [Vec3; 3], motion: Vec3) -> bool {
        // No corner is nearer to the centre along `way` than `gap` times its length.
        let parts = |way: Vec3, gap: f32| {
            let room = gap - self.half.dot(way).abs() + motion.dot(way).min(0.0);
            room > 0.0 && room * room > self.radius * self.radius * way.length_squared()
        };
        let (from_a, from_b, from_c) = (self.centre - a, self.centre - b, self.centre - c);
        let face = (b - a).cross(c - a);
        let height = from_a.dot(face);
        parts(face * height.signum(), height.abs()) || {
            let middle = (a + b + c) * (1.0 / 3.0);
            let way = nearest_on_segment(middle, [self.centre - self.half, self.centre + self.half]) - middle;
            parts(way, from_a.dot(way).min(from_b.dot(way)).min(from_c.dot(way)))
        }
    }

    fn gap(&self, piece: &Piece) -> Gap {
        let gap = piece.gap_to_segment([self.centre - self.half, self.centre + self.half]);
        Gap { distance: gap.distance - self.radius, ..gap }
    }
}

/// A surface that a capsule met, or is close to.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// How much of the motion comes before it.
    pub share: f32,
    /// What is left between them there.
    pub gap: f32,
    pub point: Vec3,
    pub normal: Vec3,
    pub other: EntityId,
    pub role: Role,
    /// Of the surface at that point, with any belt.
    pub velocity: Vec3,
    /// How a conveyor's surface runs there, over the conveyor itself.
    pub belt: Vec3,
}

impl Hit {
    pub fn contact(&self) -> Contact {
        Contact { other: self.other, point: self.point, normal: self.normal }
    }

    /// Whether this is only a seam in the flat surface that `nearer` is on.
    pub fn is_seam_in(&self, nearer: &Hit) -> bool {
        let is_flush = nearer.other == self.other || (nearer.role != Role::Body && self.role != Role::Body);
        is_flush
            && nearer.gap < self.gap
            && nearer.normal.dot(self.normal) < 0.999_99
            && (self.point - nearer.point).dot(nearer.normal).abs() < ON_FACE
    }
}

#[derive(Clone)]
struct Owner {
    id: EntityId,
    role: Role,
    pivot: Vec3,
    velocity: Vec3,
    angular: Vec3,
    /// A conveyor's `surface_velocity`, in world axes.
    belt: Vec3,
    surface: Surface,
}

/// What something is like to stand on or run into.
#[derive(Clone, Copy)]
pub struct Surface {
    pub mass: f32,
    pub grip: f32,
}

#[derive(Clone, Copy)]
struct Near {
    piece: Piece,
    owner: u32,
}

/// Hundreds of its triangles may be in reach, and each question is about a few.
#[derive(Clone)]
struct NearMesh {
    tree: Arc<TriangleTree>,
    pose: Pose,
    owner: u32,
}

#[derive(Clone, Default)]
pub struct Vicinity {
    pieces: Vec<(Aabb, Near)>,
    meshes: Vec<NearMesh>,
    owners: Vec<Owner>,
}

impl Vicinity {
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.meshes.clear();
        self.owners.clear();
    }

    pub fn add(&mut self, object: &Object, region: &Aabb) {
        let Some(geometry) = &object.geometry else { return };
        let (owner, before) = (self.owners.len() as u32, self.pieces.len() + self.meshes.len());
        geometry.sides(&region.transform_by(&object.pose.inverse()), &mut |place, side| {
            let pose = place.map_or(object.pose, |place| object.pose * *place);
            match side {
                Side::Mesh(tree) => self.meshes.push(NearMesh { tree: tree.clone(), pose, owner }),
                Side::Piece(piece) => {
                    let piece = piece.placed(&pose);
                    let bounds = piece.bounds();
                    if bounds.intersects(region) {
                        self.pieces.push((bounds, Near { piece, owner }));
                    }
                }
            }
        });
        if self.pieces.len() + self.meshes.len() > before {
            let Object { id, velocity, angular, .. } = *object;
            let Traits { role, mass, grip, surface_velocity, .. } = object.traits;
            let (surface, belt) = (Surface { mass, grip }, object.pose.rotation * surface_velocity);
            self.owners.push(Owner { id, role, pivot: object.pivot(), velocity, angular, belt, surface });
        }
    }

    /// Replaces the contents with everything in `region` that blocks `own`.
    pub fn gather(&mut self, physics: &Physics, own: &Object, region: &Aabb) {
        self.clear();
        physics.obstacles_within(region, |other| {
            if own.relation(other) == Relation::Block {
                self.add(other, region);
            }
        });
    }

    /// As `gather`, but only scenery and movers.
    pub fn gather_firm(&mut self, physics: &Physics, own: &Object, region: &Aabb) {
        self.clear();
        for other in physics.fixtures_within(region).filter(|other| other.traits.role != Role::Swept) {
            if own.relation(other) == Relation::Block {
                self.add(other, region);
            }
        }
    }

    /// `hit` must have come from here.
    pub fn surface(&self, hit: &Hit) -> Surface {
        self.owners.iter().find(|owner| owner.id == hit.other).expect("something that was gathered").surface
    }

    fn hit(&self, near: &Near, share: f32, gap: Gap) -> Hit {
        let owner = &self.owners[near.owner as usize];
        let is_belt = owner.belt != Vec3::ZERO;
        let belt = if is_belt { frame::flatten(owner.belt, nearest_face(&near.piece, &gap)) } else { Vec3::ZERO };
        let velocity = owner.velocity + owner.angular.cross(gap.point - owner.pivot) + belt;
        Hit {
            share,
            gap: gap.distance,
            point: gap.point,
            normal: gap.normal,
            other: owner.id,
            role: owner.role,
            velocity,
            belt,
        }
    }

    /// Visits at least each piece that `capsule` comes within `reach` of, in as much of `motion` as the visits leave.
    #[inline(always)]
    fn visit(&self, capsule: &Capsule, reach: f32, motion: Vec3, mut visit: impl FnMut(&Near, &mut f32)) {
        let mut most = 1.0;
        let bounds = |most: f32| capsule.swept_bounds(motion * most).loosened((reach - SKIN).max(0.0));
        let mut region = bounds(most);
        for (own, near) in &self.pieces {
            if own.intersects(&region) {
                visit(near, &mut most);
                region = bounds(most);
            }
        }
        for NearMesh { tree, pose, owner } in &self.meshes {
            let (back, centre) = (pose.rotation.inverse(), pose.inverse_transform_point(capsule.centre));
            let own = Capsule { centre, half: back * capsule.half, radius: capsule.radius + reach + ROUNDING };
            let (motion, ends) = (back * motion, Aabb::from_half_extents(centre, own.half.abs() + own.radius));
            let bounds = |most: f32| ends.merged(&ends.translated(motion * most));
            tree.within(&mut bounds(most), &mut |corners, region| {
                if !own.is_clear_of(corners, motion * most) {
                    visit(&Near { piece: Piece::Triangle(corners).placed(pose), owner: *owner }, &mut most);
                    *region = bounds(most);
                }
            });
        }
    }

    /// The first surface that would stop `capsule`, a skin's width before it.
    pub fn sweep(&self, capsule: &Capsule, motion: Vec3) -> Option<Hit> {
        let mut best: Option<(f32, Gap, Near)> = None;
        self.visit(capsule, SKIN, motion, |near, most| {
            if let Some((share, gap)) = advance(capsule, motion, &near.piece, *most)
                && best.is_none_or(|(_, known, _)| share < *most || gap.distance < known.distance)
            {
                (best, *most) = (Some((share, gap, *near)), share);
            }
        });
        let (share, gap, near) = best?;
        let stopped = capsule.at(capsule.centre + motion * share);
        let grazed = near.piece.may_be_edge(gap.normal).then(|| self.grazed_face(&stopped, motion, &near, &gap));
        Some(self.hit(&near, share, Gap { normal: grazed.flatten().unwrap_or(gap.normal), ..gap }))
    }

    /// The face beside an edge that `capsule` has met, if it can glide along that. Having sunk a hair into its skin, a
    /// capsule meets the edge of the next flush tile, whose leaning normal would kick it off the surface.
    fn grazed_face(&self, capsule: &Capsule, motion: Vec3, edge: &Near, gap: &Gap) -> Option<Vec3> {
        let mut grazed = None;
        self.faces_at(gap.point, |face| {
            let height = (capsule.centre - gap.point).dot(face) - capsule.half.dot(face).abs() - capsule.radius;
            let is_clear = height >= SKIN * 0.6 && face.dot(motion) < 0.0 && face.dot(gap.normal) > 0.9;
            if is_clear && advance(capsule, frame::flatten(motion, face), &edge.piece, 1.0).is_none() {
                grazed = Some(face);
            }
        });
        grazed
    }

    fn faces_at(&self, point: Vec3, mut visit: impl FnMut(Vec3)) {
        let point_alone = Capsule::point(point);
        self.visit(&point_alone, ON_FACE, Vec3::ZERO, |near, _| near.piece.faces_at(point, ON_FACE, &mut visit));
    }

    /// Visits every surface that is closer than `reach`.
    pub fn near(&self, capsule: &Capsule, reach: f32, mut visit: impl FnMut(Hit)) {
        self.visit(capsule, reach.max(0.0), Vec3::ZERO, |near, _| {
            let gap = capsule.gap(&near.piece);
            if gap.distance < reach {
                visit(self.hit(near, 0.0, gap));
            }
        });
    }

    /// The surface that `capsule` is deepest in, of those that `counts` and that are closer than `reach`.
    pub fn deepest(&self, capsule: &Capsule, reach: f32, counts: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let mut deepest: Option<Hit> = None;
        self.near(capsule, reach, |hit| {
            if deepest.is_none_or(|known| hit.gap < known.gap) && counts(&hit) {
                deepest = Some(hit);
            }
        });
        deepest
    }

    /// Of the faces that meet at a contact, the one that looks most nearly `up`. On an edge it is not the contact's normal.
    pub fn face_at(&self, hit: &Hit, up: Vec3) -> Vec3 {
        let mut best = hit.normal;
        // A face at right angles to the contact is buried in a seam, not underfoot.
        self.faces_at(hit.point, |face| {
            if face.dot(up) > best.dot(up) && face.dot(hit.normal) > 0.1 {
                best = face;
            }
        });
        best
    }
}

/// The flat face that a contact is most nearly square on to. On a curved surface, its own normal.
fn nearest_face(piece: &Piece, gap: &Gap) -> Vec3 {
    let mut best = (0.5, gap.normal);
    piece.faces_at(gap.point, ON_FACE, |face| {
        if face.dot(gap.normal) > best.0 {
            best = (face.dot(gap.normal), face);
        }
    });
    best.1
}

/// Steps toward a convex piece by as much as is certainly free, until a skin's width is left.
///
/// That only counts as a hit if going on would close half the skin too. Gliding over a floor at a skin's height comes
/// exactly that near to the edge of every tile, and must trip on none.
fn advance(capsule: &Capsule, motion: Vec3, piece: &Piece, most: f32) -> Option<(f32, Gap)> {
    const CLOSE_ENOUGH: f32 = 5e-5;
    let least_closing = motion.length() * 1e-4;
    let (mut share, mut stop) = (0.0, None);
    for _ in 0..32 {
        let gap = capsule.at(capsule.centre + motion * share).gap(piece);
        let closing = -gap.normal.dot(motion);
        if stop.is_some() && gap.distance < SKIN * 0.6 {
            return stop;
        }
        if closing <= least_closing {
            return None;
        }
        if stop.is_none() && gap.distance <= SKIN + CLOSE_ENOUGH {
            stop = Some((share, gap));
            if gap.distance < SKIN * 0.6 {
                return stop;
            }
        }
        share += (gap.distance - if stop.is_some() { SKIN * 0.5 } else { SKIN }) / closing;
        if stop.is_none() && share > most + 1e-6 {
            return None;
        }
    }
    stop.or_else(|| Some((share, capsule.at(capsule.centre + motion * share).gap(piece))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Quarters make flat triangles, ties and capsules of no length common.
    fn point(quarters: i8) -> impl Strategy<Value = Vec3> {
        crate::tests::whole_point(quarters).prop_map(|it| it / 4.0)
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(2000))]

        #[test]
        fn what_is_passed_over_is_never_met(
            corners in [point(3), point(3), point(3)],
            (centre, half, motion) in (point(5), prop_oneof![point(0), point(3)], prop_oneof![point(0), point(4)]),
            radius in 0.01f32..0.6,
        ) {
            let capsule = Capsule { centre, half, radius };
            let gap = |step: u8| capsule.at(centre + motion * f32::from(step) / 16.0).gap(&Piece::Triangle(corners));
            prop_assert!(!capsule.is_clear_of(corners, motion) || (0..=16).all(|step| gap(step).distance > -1e-4));
        }
    }
}
