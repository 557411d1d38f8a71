//! How an entity looks, worked out once from its keys.

use super::linear;
use crate::geometry::mesh::Rig;
use crate::geometry::{Mesh, Pose, Shape, Vec3, frame};
use crate::level::{Assets, EntityDef, Model};
use crate::render::{Geometry, Instance, Kind};
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// A trigger with no look of its own is taken for a pickup up to this size, in metres, and for a zone above it.
const LARGEST_PICKUP: f32 = 1.0;
/// A smaller sphere with a field gets no atmosphere.
const LEAST_PLANET_RADIUS: f32 = 1.5;

const PLAYER: u32 = 0xe8453c;
const WATER: u32 = 0x2f8fe0;
const PICKUP: u32 = 0xffc933;
const CRATE: u32 = 0xd99a5b;
/// For whatever has no colour. None of them is near the player's.
const PALETTE: [u32; 8] = [0x9b7ede, 0xf2b544, 0x5aa9e6, 0x6cc551, 0x4fc9b0, 0xef8fb3, 0x8fa3c8, 0xb9d45a];

pub struct Look {
    pub drawn: Drawn,
    /// It has a drop shadow or a magnet.
    pub is_actor: bool,
    /// It has a lamp, an emitter, a sound or a `scale`.
    pub has_extras: bool,
}

pub enum Drawn {
    Nothing,
    /// The default character, in this colour.
    Figure(Vec3),
    Shape(Instance),
    /// A shape that can be seen from inside.
    Shell(Instance),
    /// Its pose is in the entity's frame.
    Model(Instance, Option<Arc<Rig>>),
}

/// The meshes of tubes, ramps and stairs, by their shape, so that copies share a draw and a reload makes none again.
#[derive(Default)]
pub struct ShapeMeshes(HashMap<String, Weak<Mesh>>);

impl ShapeMeshes {
    fn mesh(&mut self, shape: &Shape) -> Arc<Mesh> {
        let key = format!("{shape:?}");
        self.0.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            if self.0.len() == self.0.capacity() {
                self.0.retain(|_, mesh| mesh.strong_count() > 0);
            }
            let mesh = Arc::new(Mesh::of_shape(shape));
            self.0.insert(key, Arc::downgrade(&mesh));
            mesh
        })
    }
}

/// A trigger whose keys say nothing of how it looks.
fn is_bare_trigger(def: &EntityDef) -> bool {
    let has_look =
        def.color.is_some() || def.glow > 0.0 || def.opacity < 1.0 || def.model.is_some() || def.texture.is_some();
    let is_thing = def.water.is_some() || def.body.is_some() || def.character.is_some();
    !def.solid && !has_look && !is_thing && !matches!(def.shape, Some(Shape::Mesh { .. }))
}

pub fn is_drawn(def: &EntityDef) -> bool {
    let is_small =
        || def.shape.as_ref().and_then(Geometry::of_shape).is_some_and(|it| it.1.max_element() <= LARGEST_PICKUP);
    let has_form = def.shape.is_some() || def.model.is_some() || def.character.is_some();
    def.visible && def.opacity > 0.0 && def.cuts.is_none() && has_form && (!is_bare_trigger(def) || is_small())
}

impl Look {
    pub fn of(def: &EntityDef, assets: &Assets, meshes: &mut ShapeMeshes) -> Self {
        let is_actor = def.player || def.character.is_some() || def.magnet.is_some();
        let drawn = is_drawn(def).then(|| drawn(def, assets, meshes)).flatten();
        let has_extras = def.light.is_some() || def.emitter.is_some() || def.sound.is_some() || def.scale != Vec3::ONE;
        Self { drawn: drawn.unwrap_or(Drawn::Nothing), is_actor, has_extras }
    }

    pub fn uses(&self, mesh: *const Mesh) -> bool {
        match &self.drawn {
            Drawn::Model(_, Some(rig)) if Arc::as_ptr(&rig.mesh) == mesh => true,
            Drawn::Shape(it) | Drawn::Shell(it) | Drawn::Model(it, _) => {
                it.geometry.mesh().is_some_and(|own| Arc::as_ptr(own) == mesh)
            }
            Drawn::Nothing | Drawn::Figure(_) => false,
        }
    }
}

/// `None` for a mesh that cannot be read, which has been reported where it was named.
fn drawn(def: &EntityDef, assets: &Assets, meshes: &mut ShapeMeshes) -> Option<Drawn> {
    let (geometry, scale) = match (&def.model, &def.shape) {
        (Some(model), _) => (Geometry::Mesh(assets.model(model).mesh.clone().ok()?), model.scale),
        (_, Some(Shape::Mesh { file, scale, node })) => {
            (Geometry::Mesh(assets.mesh(file, node.as_deref()).ok()?), *scale)
        }
        (_, Some(shape)) => Geometry::of_shape(shape).unwrap_or_else(|| match shape.box_size() {
            Some(size) => (Geometry::Fitted(meshes.mesh(shape), Kind::Box), size),
            None => (Geometry::Mesh(meshes.mesh(shape)), Vec3::ONE),
        }),
        (None, None) => return Some(Drawn::Figure(color(def))),
    };
    let texture = def.texture.as_ref().and_then(|path| assets.image(path).ok());
    let has_own_colors = texture.is_some() || matches!(&geometry, Geometry::Mesh(mesh) if mesh.is_painted);
    let color = if has_own_colors && def.color.is_none() { Vec3::ONE } else { color(def) };
    let is_planet = matches!(def.shape, Some(Shape::Sphere { radius }) if radius >= LEAST_PLANET_RADIUS)
        && def.field.as_ref().is_some_and(|field| field.strength > 0.0)
        && def.is_solid()
        && def.opacity >= 1.0;
    let instance = Instance {
        opacity: def.opacity,
        glow: if is_bare_trigger(def) { 0.7 } else { def.glow },
        pattern: if def.is_solid() && def.model.is_none() { def.pattern } else { 0.0 },
        atmosphere: f32::from(is_planet),
        water: def.water.is_some(),
        takes_drop_shadows: !def.player && def.character.is_none() && def.is_solid(),
        silhouette: def.player,
        texture,
        texture_size: def.texture_size.unwrap_or(0.0),
        ..Instance::new(geometry, Pose::IDENTITY, scale, color)
    };
    Some(match &def.model {
        Some(model) => {
            Drawn::Model(Instance { pose: model_pose(def, model), ..instance }, assets.model(model).rig.clone())
        }
        None if def.water.is_none() && (def.hollow || matches!(def.shape, Some(Shape::Tube { .. }))) => {
            Drawn::Shell(instance)
        }
        None => Drawn::Shape(instance),
    })
}

/// The front of a glTF model is its +Z, and an entity's is its -Z.
fn model_pose(def: &EntityDef, model: &Model) -> Pose {
    let turns_about = def.character.is_some() && !model.clips.0.is_empty() && model.rotation == Vec3::ZERO;
    Pose::from_parts(model.position, frame::from_degrees(if turns_about { Vec3::Y * 180.0 } else { model.rotation }))
}

/// With none given, it follows from what the entity is and what it is called, so other edits leave it alone.
fn color(def: &EntityDef) -> Vec3 {
    let by_name = |name: &str| {
        let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        PALETTE[(hash >> 8) as usize % PALETTE.len()]
    };
    let by_shape = || match def.shape {
        Some(Shape::Sphere { .. }) => PALETTE[3],
        Some(Shape::Cylinder { .. }) => PALETTE[4],
        Some(Shape::Tube { .. } | Shape::Capsule { .. }) => PALETTE[0],
        Some(Shape::Torus { .. }) => PALETTE[5],
        Some(Shape::Cone { .. }) => PALETTE[1],
        _ => PALETTE[6],
    };
    let hex = match def.prefab.as_ref().or(def.name.as_ref()) {
        _ if def.player => PLAYER,
        _ if def.water.is_some() => WATER,
        _ if !def.solid => PICKUP,
        _ if def.body.is_some() && matches!(def.shape, Some(Shape::Box { .. })) => CRATE,
        Some(name) => by_name(name),
        None => by_shape(),
    };
    let [_, red, green, blue] = hex.to_be_bytes().map(|part| f32::from(part) / 255.0);
    linear(def.color.unwrap_or(Vec3::new(red, green, blue)))
}
