//! The lines that show what is selected: its box, its field, its curves, and ghosts of where it starts and goes.

use super::picking::{Extents, is_seen};
use super::selection::{Selection, Subject};
use crate::geometry::{Aabb, BoundingVolume, Geometry, Pose, Vec3};
use crate::level::load::placement::family;
use crate::level::write_back::Place;
use crate::level::{EntityDef, Placement};
use crate::project::arrange::Site;
use crate::render::{Line, Scene, srgb};
use crate::view::overlays::{self, Wire};
use std::sync::Arc;

/// More than this many boxes or ghosts would hide the level.
const MOST_MARKED: usize = 400;
const MOST_GHOSTS: usize = 40;

/// The wires of the entity that the inspector shows, and what they were made from.
#[derive(Default)]
pub struct Marks {
    made_for: Option<(Arc<EntityDef>, Option<Arc<Geometry>>)>,
    shape: Vec<Wire>,
    field: Vec<Wire>,
}

struct Pen<'a> {
    scene: &'a mut Scene,
    color: Vec3,
    opacity: f32,
    width: f32,
}

impl Pen<'_> {
    fn wires(&mut self, wires: impl IntoIterator<Item = Wire>, pose: Pose) {
        let Self { color, opacity, width, .. } = *self;
        // Once more, dimly and through everything, so that what is behind a planet can still be found.
        for [from, to] in wires.into_iter().map(|wire| wire.map(|end| pose * end)) {
            self.scene.lines.push(Line { from, to, color, opacity: opacity * 0.35, width, on_top: true });
            self.scene.lines.push(Line { from, to, color, opacity, width, on_top: false });
        }
    }

    /// At the corners of a box.
    fn brackets(&mut self, bounds: Aabb, pose: Pose) {
        let bounds = bounds.loosened(0.04);
        let arms = |corner: Vec3| {
            Vec3::AXES.map(|axis| [corner, corner + ((bounds.center() - corner) * axis * 0.4).clamp_length_max(1.0)])
        };
        self.wires(bounds.vertices().into_iter().flat_map(arms), pose);
    }
}

impl Marks {
    pub fn draw(&mut self, site: &Site, selection: &Selection, extents: &Extents, scene: &mut Scene) {
        let (list, blue) = (site.list(), srgb(0.47, 0.75, 1.0));
        let mut pen = Pen { scene, color: blue, opacity: 0.95, width: 2.0 };
        // What is not enabled is not drawn, so it shows as a ghost.
        let is_off = |index: &usize| {
            site.living(*index).is_some_and(|id| !site.world[id].def.enabled && !site.hidden.contains(&id))
        };
        let mut ghosts = Pen { scene: &mut *pen.scene, color: Vec3::ONE, opacity: 0.45, width: 1.5 };
        for index in (0..list.len()).filter(is_off).take(MOST_MARKED) {
            ghosts.wires(overlays::box_wires(&extents.whole(site, index)), site.pose(index));
        }
        let copies = |index: usize| {
            family(list, index).filter(move |at| {
                if list[index].def.copies.is_some() { list[*at].owner == Some(index) } else { *at == index }
            })
        };
        for index in selection.placed().into_iter().flat_map(copies).take(MOST_MARKED) {
            pen.brackets(extents.whole(site, index), site.pose(index));
        }
        if let Some(Subject::Spawned(id)) = selection.last() {
            pen.brackets(site.world.physics[id].bounds(), Pose::IDENTITY);
        }
        // All that an edit of the prefab will reach.
        let prefab = selection.last().filter(|it| selection.edits_prefab || matches!(it, Subject::Spawned(_)));
        if let Some((_, place)) = prefab.and_then(|it| it.prefab(&site.world)) {
            pen.color = srgb(1.0, 0.82, 0.38);
            for index in users(site, &place).filter(|at| !selection.has(Subject::Placed(*at))).take(MOST_MARKED) {
                pen.brackets(extents.whole(site, index), site.pose(index));
            }
        }
        let Some(Subject::Placed(index)) = selection.last() else { return };
        let (held, first) = (site.hold(index), copies(index).next().unwrap_or(index));
        self.refresh(site, first, extents);
        (pen.color, pen.opacity, pen.width) = (srgb(0.8, 0.63, 1.0), 0.4, 1.5);
        pen.wires(self.field.iter().copied(), site.pose(first));
        (pen.color, pen.opacity, pen.width) = (Vec3::ONE, 0.9, 2.5);
        let start = site.hold(first).start;
        pen.wires(overlays::curves(&list[first].def), start);
        pen.wires(overlays::layout_of_copies(&held.def), site.frame(index));
        (pen.color, pen.opacity, pen.width) = (blue, 0.5, 1.5);
        let keys = held
            .def
            .path
            .iter()
            .flat_map(|path| path.keys.iter().map(|key| crate::movement::path::pose_at(path, key.time)));
        let has_left = site.living(first).is_none() || site.pose(first).translation.distance(start.translation) > 0.1;
        let is_unseen = !is_seen(site, first) && list[first].def.cuts.is_none();
        for offset in
            keys.chain(((has_left || is_unseen) && held.def.path.is_none()).then_some(Pose::IDENTITY)).take(MOST_GHOSTS)
        {
            pen.wires(self.shape.iter().copied(), start * offset);
        }
        if list[first].def.cuts.is_some() {
            (pen.color, pen.opacity, pen.width) = (srgb(1.0, 0.63, 0.27), 1.0, 2.0);
            pen.wires(self.shape.iter().copied(), site.pose(first));
        }
        if let Some(footing) = held.footing
            && held.def.copies.is_none()
        {
            pen.wires([[footing.point, held.start.translation]], Pose::IDENTITY);
        }
    }

    fn refresh(&mut self, site: &Site, index: usize, extents: &Extents) {
        let Placement { def, geometry, .. } = &site.list()[index];
        let is_same_shape =
            |old: &Option<Arc<Geometry>>| old.as_ref().map(Arc::as_ptr) == geometry.as_ref().map(Arc::as_ptr);
        if geometry.is_none() || !self.made_for.as_ref().is_some_and(|(_, old)| is_same_shape(old)) {
            self.shape = geometry
                .as_deref()
                .map_or_else(|| overlays::box_wires(&extents.whole(site, index)), overlays::shape_wires);
        }
        if !self.made_for.as_ref().is_some_and(|(old, shape)| old.field == def.field && is_same_shape(shape)) {
            let field = site.living(index).and_then(|id| site.world.fields.get(id));
            self.field = field.map(overlays::field_wires).unwrap_or_default();
        }
        self.made_for = Some((def.clone(), geometry.clone()));
    }
}

/// The level's entities that take keys from a text.
pub fn users<'a>(site: &'a Site, place: &Place) -> impl Iterator<Item = usize> + 'a {
    let text = place.span(&site.world.level).clone();
    let uses = move |it: &Placement| {
        it.def.copies.is_none()
            && it.origins.iter().any(|span| span.range == text.range && span.source.path == text.source.path)
    };
    site.list().iter().enumerate().filter(move |(_, entity)| uses(entity)).map(|(index, _)| index)
}
