//! Finds what is under the pointer, or inside a box that it has drawn.

use super::lens::Lens;
use super::selection::{Selection, Subject};
use crate::geometry::{Aabb, BoundingVolume, Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::load::placement::family;
use crate::level::{EntityDef, Level, Placement};
use crate::project::arrange::Site;
use crate::view::scene::is_drawn;
use crate::world::{Entity, World};
use egui::{Pos2, Rect};
use parry3d::query::{Ray, RayCast};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// Only the nearest unseen things get a dot.
const MOST_DOTS: usize = 40;
/// How near a dot the pointer must be, in points.
const DOT_REACH: f32 = 8.0;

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
fn wholes(list: &[Placement], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |at| list[*at].owner.filter(|_| is_part(list, *at)))
}

/// The whole thing that an entity is part of, then each smaller part down to itself. Copies are known by their holder.
fn whole_chain(list: &[Placement], index: usize) -> Vec<usize> {
    let mut chain: Vec<usize> = wholes(list, index).filter(|at| !list[*at].is_copy()).collect();
    chain.reverse();
    chain
}

/// Triggers, fields and bare points have nothing to click on, so each has a dot.
pub fn dots(site: &Site, lens: &Lens) -> Vec<(usize, Pos2)> {
    let list = site.list();
    let is_unseen = |index: &usize| {
        let entity = &list[*index];
        let is_group = entity.geometry.is_none() && list.get(index + 1).is_some_and(|next| next.owner == Some(*index));
        !is_drawn(&entity.def) && !is_group && !is_part(list, *index)
    };
    let mut near: Vec<(usize, Vec3)> =
        (0..list.len()).filter(is_unseen).map(|at| (at, site.pose(at).translation)).collect();
    near.sort_by(|a, b| a.1.distance_squared(lens.eye()).total_cmp(&b.1.distance_squared(lens.eye())));
    let is_in_sight = |point: Vec3| {
        let (direction, distance) = (point - lens.eye()).normalize_and_length();
        site.world.physics.raycast(lens.eye(), direction, distance - 1.0, |it| !it.traits.is_actor).is_none()
    };
    let shown = near.into_iter().filter_map(|(at, point)| Some((at, point, lens.project(point)?))).take(MOST_DOTS);
    shown.filter(|(_, point, _)| is_in_sight(*point)).map(|(at, _, place)| (at, place)).collect()
}

/// The first thing drawn along the pointer's ray, and how far it is. What can be seen through counts only by itself.
pub fn first_drawn(world: &World, extents: &Extents, lens: &Lens, at: Pos2) -> Option<(EntityId, f32)> {
    let ray = Ray::new(lens.eye(), lens.direction(at));
    let hit = |entity: &Entity| {
        let object = &world.physics[entity.id];
        let distance = match (&object.geometry, &entity.def.model) {
            (Some(geometry), _) => geometry.collider.cast_ray(&object.pose, &ray, f32::MAX, false),
            (None, _) => extents.of_model(&world.level, &entity.def)?.cast_ray(&object.pose, &ray, f32::MAX, false),
        };
        Some((entity.def.opacity < 0.5 || entity.def.water.is_some(), distance?, entity.id))
    };
    let hits = world.entities().filter(|entity| is_drawn(&entity.def)).filter_map(hit);
    hits.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(_, distance, id)| (id, distance))
}

/// What is under the pointer: the whole thing first, then its parts.
pub fn under(site: &Site, extents: &Extents, lens: &Lens, at: Pos2) -> Vec<Subject> {
    let dot = dots(site, lens).into_iter().find(|(_, place)| place.distance(at) <= DOT_REACH).map(|(index, _)| index);
    let id = first_drawn(&site.world, extents, lens, at).map(|(id, _)| id);
    match dot.or(id.and_then(|id| site.world.placed_index(id))) {
        Some(index) => whole_chain(site.list(), index).into_iter().map(Subject::Placed).collect(),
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
pub fn within(site: &Site, extents: &Extents, lens: &Lens, area: Rect) -> Vec<Subject> {
    let list = site.list();
    let is_inside = |index: &usize| {
        let pose = site.pose(*index);
        let is_in_area = |point: Vec3| lens.project(point).is_some_and(|place| area.contains(place));
        if list[*index].def.copies.is_some() || !is_in_area(pose.translation) {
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
