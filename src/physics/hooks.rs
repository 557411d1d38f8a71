//! What rapier asks of us during a step. These only read, and may run on any thread.

use super::{Object, Relation, Role};
use crate::geometry::{Aabb, Index, Piece, Vec3, frame};
use rapier3d::prelude::*;
use std::sync::{Mutex, PoisonError};

/// How far below a seam a contact may lie: a little more than rapier looks ahead.
const SEAM_DEPTH: f32 = 0.025;
/// The most by which two faces may differ in height and still be flush.
const FLUSH: f32 = 0.003;
/// How far past an edge its neighbour is felt for. A wider crack is a real one.
const SEAM_PROBE: f32 = 0.02;
/// The cosine of 5°.
const NEARLY_TRUE: f32 = 0.996;

pub struct Hooks<'a> {
    pub objects: &'a crate::store::Slots<Object>,
    pub obstacles: &'a Index,
}

impl Hooks<'_> {
    fn object(&self, colliders: &ColliderSet, handle: ColliderHandle) -> &Object {
        &self.objects[colliders[handle].user_data as usize]
    }

    /// If a contact is with an edge of `tile` that a flush neighbour hides, a point and the normal of their common face.
    /// Points and directions are in the tile's frame, because a mover is already at its next pose.
    fn seam(
        &self,
        tile: &Object,
        body: &Object,
        points: &[Vec3],
        normal: Vec3,
        body_centre: Vec3,
    ) -> Option<(Vec3, Vec3)> {
        let (geometry, &point) = tile.geometry.as_ref().zip(points.first())?;
        let (region, mut found) = (Aabb::from_half_extents(point, Vec3::splat(SEAM_DEPTH)), None);
        geometry.pieces(&region, |piece| {
            piece.faces_at(point, SEAM_DEPTH, |face| {
                if found.is_some() || face.dot(normal) > 0.999_99 || (body_centre - point).dot(face) <= 0.0 {
                    return;
                }
                let surface = piece.gap_to_point(point + face * SEAM_DEPTH * 2.0).point;
                let beyond = frame::level(normal, face) * SEAM_PROBE;
                let is_hidden = points.iter().all(|point| {
                    let height = (*point - surface).dot(face);
                    let probe = tile.pose.transform_point(*point - face * height + beyond);
                    height.abs() < SEAM_DEPTH && self.has_face(probe, tile.pose.rotation * face, tile, body)
                });
                // Where a wall or a ramp of the same mesh rises from the face, the contact is with that.
                let mut is_topmost = true;
                geometry.pieces(&region, |other| {
                    if let Piece::Triangle(corners) = other {
                        let rises = corners.iter().any(|corner| (*corner - surface).dot(face) > FLUSH);
                        is_topmost &= !(rises && other.gap_to_point(point).distance < FLUSH);
                    }
                });
                found = (is_hidden && is_topmost).then_some((surface, face));
            });
        });
        found
    }

    fn has_face(&self, point: Vec3, normal: Vec3, tile: &Object, body: &Object) -> bool {
        let region = Aabb::from_half_extents(point, Vec3::splat(FLUSH));
        self.obstacles.within(&region).map(|slot| &self.objects[slot as usize]).any(|other| {
            // A mesh can hide its own edges. On a convex shape every edge is real.
            let is_convex_tile =
                other.id == tile.id && other.geometry.as_ref().is_some_and(|geometry| !geometry.is_shell());
            let is_floor = !is_convex_tile && other.relation(body) == Relation::Block;
            let Some(geometry) = other.geometry.as_ref().filter(|_| is_floor) else { return false };
            let (point, normal) = (other.pose.inverse_transform_point(point), other.pose.rotation.inverse() * normal);
            let mut found = false;
            geometry.pieces(&Aabb::from_half_extents(point, Vec3::splat(FLUSH)), |piece| {
                piece.faces_at(point, FLUSH, |face| found |= face.dot(normal) > 0.9995);
            });
            found
        })
    }
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let (a, b) =
            (self.object(context.colliders, context.collider1), self.object(context.colliders, context.collider2));
        (a.relation(b) == Relation::Block && !a.yields_to(b) && !b.yields_to(a)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let (colliders, handles) = (context.colliders, [context.collider1, context.collider2]);
        let objects = handles.map(|handle| self.object(colliders, handle));
        let Some(contacts) = context.rigid_mut() else { return };
        if objects.iter().any(|object| object.traits.surface_velocity != Vec3::ZERO) {
            let [first, second] = objects.map(|object| object.belt_velocity(*contacts.normal));
            for contact in contacts.solver_contacts.iter_mut() {
                contact.tangent_velocity = first - second;
            }
        }
        let Some(tile) = objects.iter().position(|object| object.traits.role != Role::Body) else { return };
        let pose = colliders[handles[tile]].position();
        // A triangle that stands on edge also offers points far below, which nothing will reach.
        let nearest = contacts.solver_contacts.iter().map(|contact| contact.dist).fold(f32::MAX, f32::min);
        let on_tile = contacts
            .solver_contacts
            .iter()
            .filter(|contact| contact.dist < nearest + SEAM_DEPTH / 4.0)
            .map(|contact| [contact.anchor1, contact.anchor2][tile]);
        let points: smallvec::SmallVec<[Vec3; 8]> = on_tile.map(|point| pose.inverse_transform_point(point)).collect();
        let normal = pose.rotation.inverse() * *contacts.normal * [1.0, -1.0][tile];
        let body = objects[1 - tile];
        let seam = self.seam(objects[tile], body, &points, normal, pose.inverse_transform_point(body.pivot()));
        let Some((surface, face)) = seam.map(|(point, face)| (pose.transform_point(point), pose.rotation * face))
        else {
            return;
        };
        // The neighbour bears the body. But a contact that is nearly true may be the only one, and is straightened.
        if face.dot(pose.rotation * normal) < NEARLY_TRUE {
            return contacts.solver_contacts.clear();
        }
        *contacts.normal = face * [1.0, -1.0][tile];
        for contact in contacts.solver_contacts.iter_mut() {
            let on_body = [contact.anchor2, contact.anchor1][tile];
            contact.dist = (on_body - surface).dot(face);
            *[&mut contact.anchor1, &mut contact.anchor2][tile] = on_body - face * contact.dist;
        }
    }
}

/// Collects the pairs of slots that came near each other (`true`) or parted.
pub struct PairLog(Mutex<Vec<(u32, u32, bool)>>);

impl PairLog {
    pub fn new(buffer: Vec<(u32, u32, bool)>) -> Self {
        Self(Mutex::new(buffer))
    }

    pub fn into_changes(self) -> Vec<(u32, u32, bool)> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl EventHandler for PairLog {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let (Some(a), Some(b)) = (colliders.get(event.collider1()), colliders.get(event.collider2())) {
            let change = (a.user_data as u32, b.user_data as u32, event.started());
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(change);
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
