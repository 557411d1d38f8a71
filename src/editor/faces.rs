//! Pulling one face of a box, a ramp or stairs, so that nothing else seems to move.

use crate::geometry::{Aabb, Shape, Vec3, frame};
use crate::level::write_back::{Edit, Place};
use crate::level::{Copies, EntityDef, Placement, Value};
use crate::project::arrange::{Held, Site, shifted};

/// In metres: what lengths are rounded to, and how near two faces are when they are flush.
const FINE: f32 = 0.001;

/// What is attached to the entity, as it was when the pull began.
pub struct Attached(Vec<(usize, std::sync::Arc<EntityDef>, Option<Vec3>)>);

/// The room that a cut takes up, and its own axis along `outward`, if it is a box that is square to that.
fn square_cut(def: &EntityDef, outward: Vec3) -> Option<(Aabb, usize, Vec3)> {
    let (Some(Shape::Box { size }), Some(_), None) = (&def.shape, &def.cuts, &def.copies) else { return None };
    let pose = def.pose();
    let own = (pose.rotation.inverse() * outward).abs();
    let bounds = Aabb::from_half_extents(Vec3::ZERO, size / 2.0).transform_by(&pose);
    (own.max_element() > 0.9999).then_some((bounds, own.max_position(), *size))
}

impl Attached {
    /// The parts of a prefab are left out, since their text is also that of its other users.
    pub fn to(site: &Site, owner: usize) -> Self {
        let is_own = |(_, it): &(usize, &Placement)| it.parent == Some(owner) && !it.is_copy() && !it.is_shared;
        let to_own = site.pose(owner).rotation.inverse();
        let note = |(index, entity): (usize, &Placement)| {
            (index, entity.written().clone(), site.hold(index).footing.map(|it| to_own * it.normal))
        };
        Self(site.list().iter().enumerate().filter(is_own).map(note).collect())
    }

    /// All but the owner's size, for when its face toward `direction` goes out by `growth`.
    pub fn pull(&self, owner: &Held, direction: Vec3, growth: f32) -> Vec<Edit> {
        let shift = direction * growth / 2.0;
        // What stands on something keeps standing on it by itself.
        let across = owner.footing.map_or(shift, |it| frame::flatten(shift, it.normal));
        let rise = owner.footing.map_or(Vec3::ZERO, |it| it.normal * direction.dot(it.normal).abs() * growth / 2.0);
        let to_own = owner.start.rotation.inverse();
        let (outward, stay) = ((to_own * direction).round(), to_own * -(across + rise));
        let half = owner.def.shape.as_ref().and_then(Shape::box_size).unwrap_or_default() / 2.0;
        let reach =
            |bounds: &Aabb, side: f32| bounds.center().dot(outward) + side * bounds.half_extents().dot(outward.abs());
        let is_hollow = |bounds: &Aabb| bounds.mins.abs().max(bounds.maxs.abs()).cmplt(half - FINE).all();
        let cuts = self.0.iter().filter_map(|(_, def, _)| square_cut(def, outward));
        let inner_face = cuts.filter(|it| is_hollow(&it.0)).map(|it| reach(&it.0, 1.0)).reduce(f32::max);

        let mut edits = owner.moved(across, FINE);
        for (index, def, normal) in &self.0 {
            let mut edit =
                |path: &str, value: Vec3| edits.push(Edit::new(Place::Entity(*index), path, Value::Triple(value)));
            // A room keeps the thickness of its wall, whose doorways go with it. Any other cut stays open.
            let face = inner_face.unwrap_or(half.dot(outward.abs())) - FINE;
            let share = match (square_cut(def, outward), normal) {
                (Some((bounds, ..)), _) if inner_face.is_some() && reach(&bounds, -1.0) > face => 1.0,
                (Some((bounds, axis, size)), _) if reach(&bounds, 1.0) > face && size[axis] + growth > FINE => {
                    edit("shape.size", shifted(size, Vec3::AXES[axis] * growth, FINE));
                    0.5
                }
                (_, Some(normal)) if normal.dot(outward).abs() > 0.7 && def.position.dot(outward) > face - 0.2 => 1.0,
                _ => 0.0,
            };
            let by = stay + outward * growth * share;
            if !matches!(def.copies, Some(Copies::Scatter { .. })) {
                edit("position", shifted(def.position, by, FINE));
            }
            if let Some(Copies::Line { to, .. }) = def.copies {
                edit("copies.to", shifted(to, by, FINE));
            }
        }
        edits
    }
}
