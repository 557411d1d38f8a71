//! Between the world and the window.

use crate::geometry::Vec3;
use crate::render::{Camera, Scene};
use crate::view::camera::direction_through;
use egui::{Pos2, Rect, vec2};

/// The field of view from the top or a side, in degrees. It is so narrow that things do not shrink with distance.
pub const FLAT_FOV: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    /// All of the picture, moved so that its middle is the camera's forward.
    screen: Rect,
}

impl Lens {
    pub fn new(scene: &Scene, screen: Rect) -> Self {
        Self {
            camera: scene.camera,
            screen: screen.translate(vec2(scene.centre.x, -scene.centre.y) * screen.size() / 2.0),
        }
    }

    pub fn is_flat(&self) -> bool {
        self.camera.fov == FLAT_FOV
    }

    pub fn eye(&self) -> Vec3 {
        self.camera.position
    }

    pub fn forward(&self) -> Vec3 {
        self.camera.rotation * Vec3::NEG_Z
    }

    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.eye()).dot(self.forward())
    }

    /// The width of one point of the window, in metres, at that depth.
    pub fn scale(&self, depth: f32) -> f32 {
        2.0 * depth.max(0.05) * (self.camera.fov.to_radians() / 2.0).tan() / self.screen.height().max(1.0)
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let seen = self.camera.rotation.inverse() * (point - self.eye());
        (-seen.z > 0.05).then(|| self.screen.center() + vec2(seen.x, -seen.y) / self.scale(-seen.z))
    }

    pub fn direction(&self, at: Pos2) -> Vec3 {
        direction_through(
            &self.camera,
            ((at - self.screen.min) / self.screen.size()).into(),
            self.screen.aspect_ratio(),
        )
    }

    /// Where the pointer is on a plane.
    pub fn on_plane(&self, at: Pos2, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let direction = self.direction(at);
        let distance = (point - self.eye()).dot(normal) / direction.dot(normal);
        (distance > 0.0 && distance < 1e4).then(|| self.eye() + direction * distance)
    }

    /// How far along a line the pointer is.
    pub fn on_line(&self, at: Pos2, point: Vec3, axis: Vec3) -> Option<f32> {
        let facing = axis.cross(point - self.eye()).cross(axis).try_normalize()?;
        Some((self.on_plane(at, point, facing)? - point).dot(axis))
    }

    /// A round length that is too small to see there.
    pub fn fine_step(&self, point: Vec3) -> f32 {
        [0.1, 0.05].into_iter().find(|step| self.scale(self.depth(point)) * 4.0 >= *step).unwrap_or(0.01)
    }
}
