//! Getting about: framing, orbiting, panning, zooming and flying. The first of these borrows the camera from the game.

use super::keys::Keys;
use super::lens::{FLAT_FOV, Lens};
use super::picking::{Extents, first_drawn};
use super::selection::{Selection, Subject};
use crate::geometry::{Aabb, BoundingVolume, Quat, Vec3};
use crate::project::arrange::Site;
use crate::render::Camera;
use crate::view::camera::{self, Director, Free};
use egui::{Key, PointerButton, Pos2, Response};

/// In degrees for each point that the pointer moves.
const ORBIT_SPEED: f32 = 0.4;
/// The share of the way to what is under the pointer that one point of scrolling leaves.
const ZOOM: f32 = 0.996;
/// Where there is nothing to go by, things are taken to be this many metres away.
const USUAL_DEPTH: f32 = 25.0;

pub struct Navigator<'a> {
    pub director: &'a mut Director,
    pub lens: Lens,
    pub extents: &'a Extents,
}

/// What an orbit or a pan took hold of.
#[derive(Clone, Copy)]
pub struct Pivot {
    point: Vec3,
    /// `None` for a planet, which can be rolled any way.
    up: Option<Vec3>,
}

impl Navigator<'_> {
    pub fn borrow(&mut self) -> &mut Free {
        self.director.free.get_or_insert_with(|| Free::borrowed(self.lens.camera))
    }

    /// The box round what is selected, in the world, and its up.
    fn extent(&self, site: &Site, selection: &Selection) -> Option<(Aabb, Option<Vec3>)> {
        let bounds = |subject: Subject| match subject {
            Subject::Placed(index) => {
                let (own, pose) = (self.extents.whole(site, index), site.pose(index));
                let mut whole =
                    Aabb::from_half_extents(pose * own.center(), Vec3::splat(own.half_extents().max_element()));
                let path = site.list()[index].def.path.as_ref().map(|path| (path, site.hold(index).start));
                if let Some((path, start)) = path {
                    for key in &path.keys {
                        let at = start * crate::movement::path::pose_at(path, key.time).translation;
                        whole.merge(&Aabb::from_half_extents(at, own.half_extents()));
                    }
                }
                Some(whole)
            }
            Subject::Spawned(id) => Some(site.world.physics[id].bounds()),
            Subject::Level => None,
        };
        let all = selection.all().filter_map(bounds).reduce(|all, one| all.merged(&one))?;
        let up = match selection.last()? {
            Subject::Placed(index) if site.list()[index].def.field.is_some() && site.list()[index].def.is_solid() => {
                None
            }
            Subject::Placed(index) => {
                let held = site.hold(index);
                let own =
                    held.footing.map(|it| it.normal).or_else(|| site.up_at(site.pose(index).translation, Some(index)));
                own.or(Some(held.start.rotation * Vec3::Y))
                    .filter(|_| held.def.copies.is_none() || held.footing.is_none())
            }
            _ => site.up_at(all.center(), None),
        };
        Some((all, up))
    }

    /// Glides to where the selection, or else the whole level, fills the view.
    pub fn frame(&mut self, site: &Site, selection: &Selection) {
        let chosen = self.extent(site, selection);
        // A selection is shown with what is round it.
        let share = if chosen.is_some() { 1.0 } else { 0.75 };
        let (bounds, up) = chosen.unwrap_or_else(|| (camera::bounds(&site.world), None));
        self.borrow().frame(bounds.center(), (share * bounds.half_extents().max_element()).max(1.5), up);
    }

    /// Looks flat along one of the selection's axes, or the world's. From there already, it looks from the other side.
    pub fn look_from(&mut self, site: &Site, selection: &Selection, axis: usize) {
        let bounds = self.extent(site, selection).map_or_else(|| camera::bounds(&site.world), |(bounds, _)| bounds);
        let axes = selection.placed().pop().map_or(Quat::IDENTITY, |index| site.pose(index).rotation);
        let (back, up) = (axes * Vec3::AXES[axis], axes * if axis == 1 { Vec3::NEG_Z } else { Vec3::Y });
        let back = if self.lens.is_flat() && self.lens.forward().dot(back) < -0.999 { -back } else { back };
        let distance = (1.3 * bounds.half_extents().max_element()).max(8.0) / (FLAT_FOV.to_radians() / 2.0).tan();
        let camera = Camera::looking_at(bounds.center() + back * distance, bounds.center(), up);
        self.director.free = Some(Free::borrowed(Camera { fov: FLAT_FOV, ..camera }).with_up(up));
    }

    /// Leaves a flat view, and keeps what is at `point` as large as it was.
    fn restore_perspective(&mut self, site: &Site, point: Vec3) {
        let (fov, lens) = (site.world.settings.camera.fov, self.lens);
        let free = self.borrow();
        if free.camera.fov == FLAT_FOV {
            let share = (FLAT_FOV.to_radians() / 2.0).tan() / (fov.to_radians() / 2.0).tan();
            free.shift(lens.forward() * lens.depth(point) * (1.0 - share));
            free.camera.fov = fov;
        }
    }

    /// Frames the selection if it is out of the view, or round the camera.
    pub fn reveal(&mut self, site: &Site, selection: &Selection, view: egui::Rect) {
        let is_hidden = |(bounds, _): (Aabb, _)| {
            bounds.loosened(1.0).contains_local_point(self.lens.eye())
                || !self.lens.project(bounds.center()).is_some_and(|it| view.contains(it))
        };
        if self.extent(site, selection).is_some_and(is_hidden) {
            self.frame(site, selection);
        }
    }

    /// How far away things are, there in the picture.
    pub fn depth_at(&self, site: &Site, selection: &Selection, at: Pos2) -> f32 {
        let drawn = first_drawn(site, self.extents, &self.lens, at, &Default::default()).map(|hit| hit.distance);
        let subject = selection.subject(&site.world);
        let of_subject = || match subject {
            Subject::Placed(index) => {
                // Level with it across the view, so that a gap between the two is as wide as it looks.
                let depth = self.lens.depth(site.pose(index).translation);
                Some(depth / self.lens.direction(at).dot(self.lens.forward())).filter(|it| *it > 0.0)
            }
            _ => None,
        };
        drawn.or_else(of_subject).unwrap_or(USUAL_DEPTH)
    }

    fn pivot(&self, site: &Site, selection: &Selection, view: &Response) -> Pivot {
        let is_in_view =
            |(bounds, _): &(Aabb, _)| self.lens.project(bounds.center()).is_some_and(|it| view.rect.contains(it));
        let middle = view.rect.center();
        let (point, up) =
            self.extent(site, selection).filter(is_in_view).map(|(bounds, up)| (bounds.center(), up)).unwrap_or_else(
                || {
                    let point = self.lens.eye() + self.lens.direction(middle) * self.depth_at(site, selection, middle);
                    (point, site.up_at(point, None))
                },
            );
        Pivot { point, up }
    }

    /// Returns whether the pointer is busy with that. `can_fly` unless W, A, S and D are playing the game.
    pub fn follow(
        &mut self,
        site: &Site,
        selection: &Selection,
        view: &Response,
        keys: &Keys,
        pivot: &mut Option<Pivot>,
        can_fly: bool,
    ) -> bool {
        let (modifiers, scroll) = view.ctx.input(|input| (input.modifiers, input.smooth_scroll_delta.y));
        if let Some(at) = view.hover_pos()
            && scroll != 0.0
        {
            let way = self.lens.direction(at) * self.depth_at(site, selection, at).max(1.0);
            self.borrow().shift(way * (1.0 - ZOOM.powf(scroll.clamp(-400.0, 400.0))));
        }
        let is_looking = view.is_pointer_button_down_on() && view.ctx.input(|input| input.pointer.secondary_down());
        if self.lens.is_flat() && view.dragged_by(PointerButton::Secondary) {
            self.restore_perspective(site, self.pivot(site, selection, view).point);
        }
        let steering = Vec3::new(keys.axis(Key::A, Key::D), keys.axis(Key::Q, Key::E), keys.axis(Key::S, Key::W));
        if is_looking && can_fly && steering != Vec3::ZERO {
            self.borrow();
        }
        if let Some(free) = &mut self.director.free {
            free.steer(is_looking.then(|| steering.normalize_or_zero() * if modifiers.shift { 3.0 } else { 1.0 }));
        }
        let is_orbit = view.dragged_by(PointerButton::Middle)
            || (view.dragged_by(PointerButton::Primary) && (pivot.is_some() || (modifiers.alt && view.drag_started())));
        if !is_orbit {
            *pivot = None;
            return is_looking;
        }
        let Pivot { point, up } = *pivot.get_or_insert_with(|| self.pivot(site, selection, view));
        let (drag, Lens { camera, .. }) = (view.drag_delta(), self.lens);
        if modifiers.shift {
            let way = camera.rotation * Vec3::new(-drag.x, drag.y, 0.0) * self.lens.scale(self.lens.depth(point));
            self.borrow().shift(way);
        } else {
            self.restore_perspective(site, point);
            self.borrow().orbit(point, up, [drag.x * ORBIT_SPEED, drag.y * ORBIT_SPEED]);
        }
        true
    }
}
