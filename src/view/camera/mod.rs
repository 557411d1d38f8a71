//! Where the world is seen from: behind the player, from an entity that the level names, or from a free camera.

mod dodge;
mod follow;
mod free;
mod gimbal;
mod landing;
mod vantage;
mod walls;

pub use follow::usable_tilt;
pub use free::Free;
#[cfg(test)]
pub use gimbal::Gimbal;

use super::scene::{is_drawn, pose_at};
use crate::geometry::{Aabb, BoundingVolume, Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::EntityName;
use crate::movement::view_from;
use crate::render::Camera;
use crate::world::{Entity, World};
use follow::Follow;

/// Going over to another viewpoint takes this many times the level's `camera.ease`.
const BLEND: f32 = 3.0;

/// What a frame is drawn for.
#[derive(Clone, Copy)]
pub struct Moment {
    /// How far through the last tick, from 0 to 1.
    pub alpha: f32,
    /// Real seconds since the last frame.
    pub dt: f32,
    /// Degrees to the right and upward that the world has not yet been told of.
    pub look: [f32; 2],
    /// The picture's width over its height.
    pub aspect: f32,
}

#[derive(Default)]
pub struct Director {
    /// While there is one, it is the camera.
    pub free: Option<Free>,
    follow: Option<Follow>,
    walls: walls::Walls,
    tick: u64,
    /// The entities seen from, looked at and followed in the last frame, and its camera. `None` after a cut.
    shown: Option<([Option<EntityId>; 3], Camera)>,
    /// The camera being left, and how far the leaving has got, from 0 to 1.
    leaving: Option<(Camera, f32)>,
    /// With nobody to follow, what there was to see at the last cut.
    bounds: Option<Aabb>,
}

impl Director {
    /// Call after every tick. It cuts by itself on a teleport, a restart, a new level or a seek.
    pub fn keep_up(&mut self, world: &World) {
        let is_continuous = (self.tick..=self.tick + 1).contains(&world.tick);
        self.tick = world.tick;
        if !is_continuous {
            self.cut();
        }
        if !self.follow.as_mut().is_some_and(|follow| follow.keep_up(world)) {
            self.follow = Follow::new(world);
        }
    }

    /// Forgets where it has been, so that nothing eases.
    pub fn cut(&mut self) {
        (self.follow, self.shown, self.leaving, self.bounds) = (None, None, None, None);
    }

    /// Call when `Moment::look` is handed to the world.
    pub fn looked(&mut self, look: [f32; 2]) {
        if let Some(follow) = &mut self.follow {
            follow.looked(look);
        }
    }

    pub fn toggle_free(&mut self, world: &World, current: Camera) {
        let up = world.player().and_then(|id| world.actor(id)).map(|actor| actor.pilot.up);
        let fits =
            |up: &Vec3| up.dot(current.rotation * Vec3::X).abs() < 0.02 && up.dot(current.rotation * Vec3::Y) > 0.0;
        self.free = match (self.free.take(), up.filter(fits)) {
            (Some(_), _) => {
                self.leaving = Some((current, 0.0));
                None
            }
            (None, Some(up)) => Some(Free::new(current).with_up(up)),
            (None, None) => Some(Free::new(current)),
        };
    }

    pub fn camera(&mut self, world: &World, moment: Moment) -> Camera {
        self.keep_up(world);
        if let Some(free) = &self.free {
            return free.camera;
        }
        let settings = &world.settings.camera;
        let find = |name: &Option<EntityName>| {
            world.resolve(EntityId::LEVEL, &name.as_ref()?.0).filter(|id| world.get(*id).is_some())
        };
        let from = find(&settings.from);
        let subjects = [from, from.and(find(&settings.look_at)), if from.is_none() { world.player() } else { None }];
        let mut camera = match (subjects.map(|id| Some(pose_at(&world.physics[id?], moment.alpha))), &mut self.follow) {
            ([Some(from), target, _], _) => {
                let rotation = view_from(&from, target.map(|target| target.translation));
                Camera { position: from.translation, rotation, fov: 0.0 }
            }
            (_, Some(follow)) => follow.camera(world, &mut self.walls, moment.alpha, moment.look, moment.dt),
            (_, None) => overview(self.bounds.get_or_insert_with(|| bounds(world)), settings.fov, moment.aspect),
        };
        camera.fov = settings.fov;

        if let Some((_, last)) = self.shown.filter(|(before, _)| *before != subjects) {
            self.leaving = Some((last, 0.0));
        }
        let step = moment.dt / (BLEND * settings.ease).max(1e-4);
        self.leaving = self.leaving.map(|(left, done)| (left, done + step)).filter(|(_, done)| *done < 1.0);
        if let Some((left, done)) = self.leaving {
            let share = done * done * (3.0 - 2.0 * done);
            camera.position = left.position.lerp(camera.position, share);
            camera.rotation = left.rotation.slerp(camera.rotation, share);
        }
        self.shown = Some((subjects, camera));
        if settings.shake > 0.0 {
            // Rates with no common measure, in radians a second, so that it does not seem to repeat.
            let time = world.time() + f64::from(moment.alpha * world.dt());
            let angles = [71.0, 53.3, 37.9].map(|rate| (time * rate).sin() as f32 * settings.shake);
            camera.rotation *= crate::geometry::frame::from_degrees(Vec3::from_array(angles));
        }
        camera
    }
}

/// Round everything that is drawn.
pub fn bounds(world: &World) -> Aabb {
    let mut files = std::collections::BTreeMap::new();
    let own = |entity: &Entity| {
        let object = &world.physics[entity.id];
        let Some(model) = &entity.def.model else { return Some(object.bounds()) };
        let read =
            || Some(Aabb::from_points(world.level.assets.model(model).mesh.as_ref().ok()?.positions.iter().copied()));
        let in_file: Aabb = (*files.entry((model.file.clone(), model.selection())).or_insert_with(read))?;
        let pose = object.pose * Pose::from_parts(model.position, frame::from_degrees(model.rotation));
        Some(in_file.scaled(model.scale).transform_by(&pose))
    };
    let all =
        world.entities().filter(|entity| is_drawn(&entity.def)).filter_map(own).reduce(|all, one| all.merged(&one));
    all.unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO)).loosened(0.5)
}

/// From above and to one side, as near as has all of `bounds` in view.
pub fn overview(bounds: &Aabb, fov: f32, aspect: f32) -> Camera {
    let mut camera = Camera::looking_at(Vec3::new(0.45, 0.5, 1.0), Vec3::ZERO, Vec3::Y);
    let spread = (fov.to_radians() / 2.0).tan();
    let needed = |corner: Vec3| {
        let seen = camera.rotation.inverse() * (corner - bounds.center());
        seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / spread
    };
    let distance = bounds.vertices().into_iter().map(needed).fold(0.0, f32::max);
    camera.position = bounds.center() + camera.position.normalize() * distance;
    camera
}

/// The unit direction through a point of the picture, given as shares of its width and height from the top left.
pub fn direction_through(camera: &Camera, [across, down]: [f32; 2], aspect: f32) -> Vec3 {
    let spread = (camera.fov.to_radians() / 2.0).tan();
    camera.rotation * Vec3::new((2.0 * across - 1.0) * spread * aspect, (1.0 - 2.0 * down) * spread, -1.0).normalize()
}
