//! What to draw in one frame. Lengths are in metres, and colours are linear red, green and blue.

use super::deform::{Deform, Deforms};
use crate::geometry::mesh::to_linear;
use crate::geometry::{Mesh, Pose, Quat, Shape, Vec3};
use crate::media::Image;
use std::sync::Arc;

/// Keep one and `clear` it each frame, so that filling it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub camera: Camera,
    /// Where in the picture the camera's forward falls, from -1 to 1 rightward and upward.
    pub centre: glamx::Vec2,
    pub sun: Sun,
    pub sky: Sky,
    /// In seconds. It moves the water.
    pub time: f32,
    pub instances: Vec<Instance>,
    /// The sixteen nearest to the camera are drawn.
    pub drop_shadows: Vec<DropShadow>,
    /// The sixteen nearest whose light is in view are used.
    pub lamps: Vec<Lamp>,
    pub particles: Vec<Particle>,
    /// The images that particles show.
    pub sprites: Vec<Arc<Image>>,
    pub deforms: Deforms,
    pub lines: Vec<Line>,
}

impl Scene {
    /// Empties the lists, and keeps the camera, sun and sky.
    pub fn clear(&mut self) {
        self.instances.clear();
        self.drop_shadows.clear();
        self.lamps.clear();
        self.particles.clear();
        self.sprites.clear();
        self.deforms.clear();
        self.lines.clear();
    }
}

/// Looks along its own -Z, with +Y up.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position: Vec3,
    pub rotation: Quat,
    /// From the bottom of the picture to the top, in degrees.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, fov: 55.0 }
    }
}

impl Camera {
    pub fn looking_at(position: Vec3, target: Vec3, up: Vec3) -> Self {
        let back = (position - target).normalize_or(Vec3::Z);
        let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
        let rotation = Quat::from_mat3(&glamx::Mat3::from_cols(right, back.cross(right), back));
        Self { position, rotation, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sun {
    /// The way that its light travels.
    pub direction: Vec3,
    pub color: Vec3,
}

impl Default for Sun {
    fn default() -> Self {
        Self { direction: Vec3::new(-0.5, -0.8, -0.35), color: srgb(1.0, 0.96, 0.86) }
    }
}

#[derive(Clone, Debug)]
pub struct Sky {
    /// Towards +Y and -Y.
    pub zenith: Vec3,
    /// Around the middle, and in the nebula.
    pub horizon: Vec3,
    /// From 0, a clear day, to 1, deep space.
    pub stars: f32,
    /// A panorama that takes the place of all that, and of the sun's disc.
    pub image: Option<Arc<Image>>,
}

impl Default for Sky {
    fn default() -> Self {
        Self { zenith: srgb(0.03, 0.04, 0.16), horizon: srgb(0.1, 0.21, 0.5), stars: 1.0, image: None }
    }
}

/// Every shape but the meshes fills a cube of one metre, so an instance's `scale` is its whole size.
#[derive(Clone, Debug)]
pub enum Geometry {
    Sphere,
    Cylinder,
    Cone,
    /// The caps stay round, with `scale.x` as their diameter.
    Capsule,
    /// The tube stays round, with `scale.y` as its diameter.
    Torus,
    Box,
    /// Known by its address: instances that share the `Arc` share buffers and draw calls.
    Mesh(Arc<Mesh>),
    /// A mesh in metres, with the pattern and texture that this shape would have at the instance's `scale`.
    Fitted(Arc<Mesh>, Kind),
}

/// The same numbers as in `instance.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Cylinder,
    Cone,
    Capsule,
    Torus,
    Box,
    Mesh,
}

impl Geometry {
    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Self::Sphere => Kind::Sphere,
            Self::Cylinder => Kind::Cylinder,
            Self::Cone => Kind::Cone,
            Self::Capsule => Kind::Capsule,
            Self::Torus => Kind::Torus,
            Self::Box => Kind::Box,
            Self::Mesh(_) => Kind::Mesh,
            Self::Fitted(_, kind) => *kind,
        }
    }

    #[inline]
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        if let Self::Mesh(mesh) | Self::Fitted(mesh, _) = self { Some(mesh) } else { None }
    }

    /// The shared geometry and scale for a shape. Those that have none need a `Mesh` of their own.
    pub fn of_shape(shape: &Shape) -> Option<(Self, Vec3)> {
        let round = |radius: f32, height: f32| Vec3::new(2.0 * radius, height, 2.0 * radius);
        Some(match *shape {
            Shape::Sphere { radius } => (Self::Sphere, Vec3::splat(2.0 * radius)),
            Shape::Box { size } => (Self::Box, size),
            Shape::Capsule { radius, height } => (Self::Capsule, round(radius, height.max(2.0 * radius))),
            Shape::Cylinder { radius, height } => (Self::Cylinder, round(radius, height)),
            Shape::Cone { radius, height } => (Self::Cone, round(radius, height)),
            Shape::Torus { radius, tube_radius } => (Self::Torus, round(radius + tube_radius, 2.0 * tube_radius)),
            Shape::Ramp { .. } | Shape::Stairs { .. } | Shape::Tube { .. } | Shape::Mesh { .. } => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub geometry: Geometry,
    pub pose: Pose,
    pub scale: Vec3,
    /// Multiplies a mesh's own colours.
    pub color: Vec3,
    /// Below 1 it is see-through, and casts no shadow.
    pub opacity: f32,
    /// From 0 to 1: how much it shines by itself. Spheres, and small compact things, get a halo too.
    pub glow: f32,
    /// From 0 to 1: the strength of the chequers that make motion readable. Textured parts have none.
    pub pattern: f32,
    /// From 0 to 1: a haze round a sphere, which makes it read as a planet.
    pub atmosphere: f32,
    /// Ripples and lets light through, and tints the view of a camera inside it.
    pub water: bool,
    /// Shows the inner wall only, so a camera outside sees in. It casts no shadow, so the inside is lit.
    pub inside_out: bool,
    /// Turn this off for whatever a drop shadow belongs to.
    pub takes_drop_shadows: bool,
    /// Where something solid hides it, it shows as a silhouette.
    pub silhouette: bool,
    /// Takes the place of the pattern, and of a mesh's own colour maps.
    pub texture: Option<Arc<Image>>,
    /// The metres that one tile of `texture` covers. At 0 it is laid once over the whole.
    pub texture_size: f32,
    /// One of the scene's `deforms`. A rig's mesh needs one with a posture.
    pub deform: Option<Deform>,
}

impl Instance {
    /// Plain and opaque.
    pub fn new(geometry: Geometry, pose: Pose, scale: Vec3, color: Vec3) -> Self {
        Self {
            geometry,
            pose,
            scale,
            color,
            opacity: 1.0,
            glow: 0.0,
            pattern: 0.0,
            atmosphere: 0.0,
            water: false,
            inside_out: false,
            takes_drop_shadows: true,
            silhouette: false,
            texture: None,
            texture_size: 0.0,
            deform: None,
        }
    }
}

/// A soft dark spot on every surface that faces `position` from below.
#[derive(Clone, Copy, Debug)]
pub struct DropShadow {
    pub position: Vec3,
    pub down: Vec3,
    pub radius: f32,
    /// It fades over its last metre. End it a little past the first floor, or it falls on the next one too.
    pub reach: f32,
}

/// Shines every way, and casts no shadow.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub position: Vec3,
    /// White is about as bright as the sun, close by.
    pub color: Vec3,
    pub range: f32,
}

/// A square that faces the camera, and takes no light.
#[derive(Clone, Copy, Debug)]
pub struct Particle {
    pub position: Vec3,
    pub size: f32,
    pub color: Vec3,
    pub opacity: f32,
    /// From 0, which covers what is behind it, to 1, which adds to it.
    pub glow: f32,
    /// In radians.
    pub angle: f32,
    /// An index into the scene's `sprites`. With none it is a soft dot.
    pub sprite: Option<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Vec3,
    pub opacity: f32,
    /// In pixels. It grows with a picture more than 720 high.
    pub width: f32,
    /// Shows through whatever is in front of it.
    pub on_top: bool,
}

/// The linear colour for one given as a colour picker does, with each part from 0 to 1.
pub fn srgb(red: f32, green: f32, blue: f32) -> Vec3 {
    Vec3::new(red, green, blue).map(to_linear)
}
