//! Finds what is under the pointer, or inside a box that it has drawn.

use super::lens::Lens;
use super::selection::{Selection, Subject};
use crate::geometry::{Aabb, BoundingVolume, Geometry, Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::load::placement::family;
use crate::level::{EntityDef, Level, Placement};
use crate::project::arrange::Site;
use crate::view::scene::is_drawn;
use crate::world::Entity;
use egui::{Pos2, Rect};
use parry3d::query::{Ray, RayCast};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

/// Only the nearest unseen things get a dot.
const MOST_DOTS: usize = 40;
/// How near a dot the pointer must be, in points.
const DOT_REACH: f32 = 8.0;

/// Something no larger than this, in metres, is picked by a click in a hole or a gap of it.
const SMALL: f32 = 2.5;

/// Remembers the box round each model's mesh, by its address, which the weak pointer keeps from being used again.
#[derive(Default)]
pub struct Extents(RefCell<HashMap<usize, (Weak<crate::geometry::Mesh>, Aabb)>>);

impl Extents {
    fn of_model(&self, level: &Level, def: &EntityDef) -> Option<Aabb> {
        let model = def.model.as_ref()?;
        let mesh = level.assets.model(model).mesh.clone().ok()?;
        let measure = || (Arc::downgrade(&mesh), Aabb::from_points(mesh.positions.iter().copied()));
        let in_file = self.0.borrow_mut().entry(Arc::as_ptr(&mesh).addr()).or_insert_with(measure).1;
        let pose = Pose::from_parts(model.position, frame::from_degrees(model.rotation));
        Some(in_file.scaled(model.scale).transform_by(&pose))
    }

    /// Of the entity alone, in its own frame.
    pub fn own(&self, level: &Level, entity: &Placement) -> Option<Aabb> {
        self.of_model(level, &entity.def).or(entity.geometry.as_ref().map(|geometry| geometry.bounds))
    }

    /// Of an entity with its parts, in its own frame.
    pub fn whole(&self, site: &Site, index: usize) -> Aabb {
        let (list, to_own) = (site.list(), site.pose(index).inverse());
        let parts = family(list, index)
            .filter(|at| *at == index || (wholes(list, *at).any(|it| it == index) && is_drawn(&list[*at].def)));
        let boxes = parts
            .filter_map(|at| Some(self.own(&site.world.level, &list[at])?.transform_by(&(to_own * site.pose(at)))));
        boxes.reduce(|all, one| all.merged(&one)).unwrap_or(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(0.25)))
    }
}

/// Whether it is a piece of its owner, as a treetop is, and not a thing that was merely written there.
pub fn is_part(list: &[Placement], index: usize) -> bool {
    let entity = &list[index];
    let is_loose = |owner: usize| list[owner].def.field.is_some() || entity.def.on.is_some();
    entity.owner.is_some_and(|owner| entity.is_shared || entity.is_copy() || !is_loose(owner))
}

/// An entity, and then each larger thing that it is part of.
pub fn wholes(list: &[Placement], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |at| list[*at].owner.filter(|_| is_part(list, *at)))
}

/// The whole thing that an entity is part of, then each smaller part down to itself. Copies are known by their holder.
fn whole_chain(list: &[Placement], index: usize) -> Vec<usize> {
    let mut chain: Vec<usize> = wholes(list, index).filter(|at| !list[*at].is_copy()).collect();
    chain.reverse();
    chain
}

/// False for what is not drawn by its nature, and for what is not enabled.
pub fn is_seen(site: &Site, index: usize) -> bool {
    is_drawn(&site.list()[index].def) && site.living(index).is_none_or(|id| site.world[id].is_enabled)
}

/// Triggers, fields, bare points and what is not enabled have nothing to click on, so each has a dot.
pub fn dots(site: &Site, lens: &Lens) -> Vec<(usize, Pos2)> {
    let list = site.list();
    let is_unseen = |index: &usize| {
        let entity = &list[*index];
        let is_group = entity.geometry.is_none() && list.get(index + 1).is_some_and(|next| next.owner == Some(*index));
        !is_seen(site, *index)
            && (!is_group || site.living(*index).is_some_and(|id| !site.world[id].is_enabled))
            && !is_part(list, *index)
            && !site.hidden.contains(&site.world.placed()[*index])
    };
    let mut near: Vec<(usize, Vec3)> =
        (0..list.len()).filter(is_unseen).map(|at| (at, site.pose(at).translation)).collect();
    near.sort_by(|a, b| a.1.distance_squared(lens.eye()).total_cmp(&b.1.distance_squared(lens.eye())));
    let is_in_sight = |point: Vec3| {
        let (direction, distance) = (point - lens.eye()).normalize_and_length();
        let blocks = |it: &crate::physics::Object| !it.traits.is_actor && !site.hidden.contains(&it.id);
        site.world.physics.raycast(lens.eye(), direction, distance - 1.0, blocks).is_none()
    };
    let shown = near.into_iter().filter_map(|(at, point)| Some((at, point, lens.project(point)?))).take(MOST_DOTS);
    shown.filter(|(_, point, _)| is_in_sight(*point)).map(|(at, _, place)| (at, place)).collect()
}

pub struct Hit {
    pub id: EntityId,
    pub distance: f32,
    /// It is a cut, and this is what it cuts.
    ground: Option<EntityId>,
}

/// The first thing drawn along the pointer's ray, but for those `left_out`. What can be seen through comes last.
pub fn first_drawn(
    site: &Site,
    extents: &Extents,
    lens: &Lens,
    at: Pos2,
    left_out: &BTreeSet<EntityId>,
) -> Option<Hit> {
    let (world, ray) = (&*site.world, Ray::new(lens.eye(), lens.direction(at)));
    let on_surface = |entity: &Entity| {
        let (object, mut distance) = (&world.physics[entity.id], 0.0);
        let geometry = object.geometry.as_ref()?;
        // Past each face that is hidden.
        for _ in 0..32 {
            let onward = Ray::new(ray.point_at(distance), ray.dir);
            let hit = geometry.collider.cast_ray_and_get_normal(&object.pose, &onward, f32::MAX, false)?;
            distance += hit.time_of_impact;
            let normal = hit.normal * -hit.normal.dot(ray.dir).signum();
            if let Some(id) = site.shown_at(entity.id, ray.point_at(distance), normal) {
                return Some(Hit { id, distance, ground: (id != entity.id).then_some(entity.id) });
            }
            distance += 0.01;
        }
        None
    };
    let in_box = |entity: &Entity| {
        let object = &world.physics[entity.id];
        let has_gaps = |it: &&Arc<Geometry>| !it.collider.is_convex() && it.bounds.extents().max_element() <= SMALL;
        let bounds = match &object.geometry {
            Some(geometry) => Some(geometry).filter(has_gaps)?.bounds,
            None => extents.of_model(&world.level, &entity.def)?,
        };
        // From the middle of the box, so that what lies in the hole comes first.
        let distance = bounds.cast_ray(&object.pose, &ray, f32::MAX, false)?;
        let distance = distance + object.geometry.as_ref().map_or(0.0, |_| bounds.half_extents().min_element());
        (!site.hidden.contains(&entity.id)).then_some(Hit { id: entity.id, distance, ground: None })
    };
    let shown =
        world.entities().filter(|entity| entity.is_enabled && is_drawn(&entity.def) && !left_out.contains(&entity.id));
    let hits = shown.filter_map(|entity| {
        Some((entity.def.opacity < 0.5 || entity.def.water.is_some(), on_surface(entity).or_else(|| in_box(entity))?))
    });
    hits.min_by(|a, b| a.0.cmp(&b.0).then(a.1.distance.total_cmp(&b.1.distance))).map(|(_, hit)| hit)
}

/// What is under the pointer and not locked: the whole thing first, then its parts. After a cut comes what it cuts.
pub fn under(site: &Site, extents: &Extents, lens: &Lens, at: Pos2, locked: &BTreeSet<EntityId>) -> Vec<Subject> {
    let is_free = |index: &usize| !locked.contains(&site.world.placed()[*index]);
    let dot = dots(site, lens).into_iter().find(|(index, place)| place.distance(at) <= DOT_REACH && is_free(index));
    let hit = first_drawn(site, extents, lens, at, locked);
    let (id, ground) = (hit.as_ref().map(|hit| hit.id), hit.and_then(|hit| site.world.placed_index(hit.ground?)));
    match dot.map(|(index, _)| index).or(id.and_then(|id| site.world.placed_index(id))) {
        Some(index) => {
            let mut chain = whole_chain(site.list(), index);
            chain.extend(ground.filter(|ground| dot.is_none() && !chain.contains(ground)));
            chain.into_iter().filter(is_free).map(Subject::Placed).collect()
        }
        None => {
            let owner_of = |id: &EntityId| site.world[*id].owner().filter(|it| site.world.get(*it).is_some());
            let mut chain: Vec<Subject> =
                std::iter::successors(id, owner_of).map(|id| Subject::of(&site.world, id)).collect();
            chain.reverse();
            chain
        }
    }
}

/// The last selected thing, if the pointer is on its box, whatever lies in front.
pub fn selected_under(site: &Site, extents: &Extents, lens: &Lens, at: Pos2, selection: &Selection) -> Option<Subject> {
    let (index, ray) = (selection.placed().pop()?, Ray::new(lens.eye(), lens.direction(at)));
    extents.whole(site, index).intersects_ray(&site.pose(index), &ray, f32::MAX).then_some(Subject::Placed(index))
}

/// What a click picks of those: the whole, or else the next part after the one that is selected.
pub fn next_in(chain: &[Subject], selection: &Selection) -> Option<Subject> {
    let selected = chain.iter().position(|it| Some(*it) == selection.last());
    chain.get(selected.map_or(0, |at| (at + 1) % chain.len())).copied()
}

/// The whole things that lie inside a box, and are not hidden behind the ground.
pub fn within(site: &Site, extents: &Extents, lens: &Lens, area: Rect, locked: &BTreeSet<EntityId>) -> Vec<Subject> {
    let list = site.list();
    let is_inside = |index: &usize| {
        let pose = site.pose(*index);
        let is_in_area = |point: Vec3| lens.project(point).is_some_and(|place| area.contains(place));
        let id = &site.world.placed()[*index];
        if list[*index].def.copies.is_some()
            || locked.contains(id)
            || site.hidden.contains(id)
            || !is_in_area(pose.translation)
        {
            return false;
        }
        let bounds = extents.whole(site, *index);
        let (centre, radius) = (pose * bounds.center(), bounds.half_extents().min_element());
        let (direction, distance) = (centre - lens.eye()).normalize_and_length();
        let is_hidden = site
            .surface(lens.eye(), direction, &[*index])
            .is_some_and(|it| it.point.distance(lens.eye()) < distance - radius - 0.3);
        2.0 * radius / lens.scale(distance) <= area.size().max_elem() && !is_hidden
    };
    (0..list.len()).filter(|index| !is_part(list, *index)).filter(is_inside).map(Subject::Placed).collect()
}
