//! Turns a world into a `Scene`. It needs no window and no GPU.

mod actors;
mod cut;
mod joints;
mod look;
mod magnet_window;
mod stretch;

pub use joints::joint_ends;

use crate::geometry::mesh::{Layer, Posture, Rig};
use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::level::EntityDef;
use crate::physics::Object;
use crate::render::{Geometry, Instance, Lamp, Line, Scene, Sky, Sun, srgb};
use crate::world::{Entity, World};
use look::{Drawn, Look};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A camera nearer to a player than this many of its radii would see only the back of its head.
const TOO_NEAR: f32 = 3.5;

/// Keep one from frame to frame: it remembers how each entity looks, and where each character is in its stride.
#[derive(Default)]
pub struct SceneBuilder {
    /// By entity slot.
    known: Vec<Option<Known>>,
    art: Arc<()>,
    /// Counts changes of `art`. A mesh file can change while the keys that name it do not.
    version: u32,
    meshes: look::ShapeMeshes,
    cuts: cut::CutMeshes,
    gaits: actors::Gaits,
    stretches: stretch::Stretches,
    posture: Posture,
    /// Those that had an `emitter`, and a `sound`, in the last frame.
    pub emitters: Vec<EntityId>,
    pub sounding: Vec<EntityId>,
    /// What the editor has hidden. The walls of its cuts are still drawn, from inside.
    pub hidden: BTreeSet<EntityId>,
}

struct Known {
    /// While this is held, any change to the entity's keys gives them a new address.
    def: Arc<EntityDef>,
    version: u32,
    look: Look,
}

/// Where something is at `alpha` of the way through the last tick.
pub fn pose_at(object: &Object, alpha: f32) -> Pose {
    if !object.has_moved() {
        return object.pose;
    }
    let (from, to) = (object.previous, object.pose);
    Pose::from_parts(from.translation.lerp(to.translation, alpha), from.rotation.lerp(to.rotation, alpha))
}

/// The linear colour for one that a level or a script gave.
pub fn linear(color: Vec3) -> Vec3 {
    srgb(color.x, color.y, color.z)
}

/// Whether an entity with these keys appears in the picture.
pub fn is_drawn(def: &EntityDef) -> bool {
    look::is_drawn(def)
}

impl SceneBuilder {
    /// Fills `scene`, whose camera is already set, with the world at `alpha` of the way through its last tick.
    pub fn build(&mut self, world: &World, alpha: f32, scene: &mut Scene) {
        if !Arc::ptr_eq(&self.art, &world.level.assets.art_version) {
            (self.art, self.version) = (world.level.assets.art_version.clone(), self.version.wrapping_add(1));
        }
        let sky = &world.settings.sky;
        let time = world.time() - f64::from((1.0 - alpha) * world.dt());
        scene.clear();
        let image = sky.image.as_ref().and_then(|path| world.level.assets.image(path).ok());
        scene.sky = Sky { zenith: linear(sky.color), horizon: linear(sky.haze), stars: sky.stars, image };
        scene.sun = Sun { direction: -sky.sun, color: linear(sky.sun_color) };
        scene.time = (time % 3600.0) as f32;
        self.gaits.begin_frame(time);
        self.stretches.clear();
        self.cuts.begin_frame();
        self.emitters.clear();
        self.sounding.clear();

        let eye = scene.camera.position;
        let player = world.player().map(|id| world.physics[id].position());
        for entity in world.entities().filter(|entity| entity.is_enabled) {
            let slot = entity.id.index();
            if slot >= self.known.len() {
                self.known.resize_with(slot + 1, || None);
            }
            let look = match &mut self.known[slot] {
                Some(known) if Arc::ptr_eq(&known.def, &entity.def) && known.version == self.version => &known.look,
                stale => {
                    let look = Look::of(&entity.def, &world.level.assets, &mut self.meshes);
                    &stale.insert(Known { def: entity.def.clone(), version: self.version, look }).look
                }
            };
            if look.has_extras {
                self.emitters.extend(entity.def.emitter.as_ref().map(|_| entity.id));
                self.sounding.extend(entity.def.sound.as_ref().map(|_| entity.id));
                add_extras(world, entity, pose_at(&world.physics[entity.id], alpha), &mut self.stretches, scene);
            }
            if matches!(look.drawn, Drawn::Nothing) {
                continue;
            }
            let object = &world.physics[entity.id];
            let pose = pose_at(object, alpha);
            if self.hidden.contains(&entity.id) {
                if let Drawn::Shape(instance) | Drawn::Shell(instance) = &look.drawn {
                    let instance = Instance { pose, inside_out: true, ..instance.clone() };
                    self.cuts.add_walls(world, object, &instance, &self.hidden, scene);
                }
                continue;
            }
            if look.is_actor {
                actors::add_shadow(world, entity, pose, scene);
                actors::add_magnet_sign(world, entity, pose, alpha, scene);
                let radius = object.geometry.as_ref().map_or(0.0, |geometry| geometry.core);
                if entity.def.player && eye.distance(pose.translation) < TOO_NEAR * radius {
                    continue;
                }
            }
            let first = scene.instances.len();
            match &look.drawn {
                Drawn::Nothing => {}
                Drawn::Figure(color) => self.gaits.add_figure(world, entity, pose, *color, scene),
                Drawn::Model(instance, rig) => {
                    // A crouch lowers the centre, and the model's feet must stay on the ground.
                    let [now, upright] = if look.is_actor { actors::half_heights(world, entity) } else { [0.0; 2] };
                    let own = instance.pose.append_translation(Vec3::Y * (upright - now));
                    let mut instance = Instance { pose: pose * own, ..instance.clone() };
                    if let Some(rig) = rig {
                        animate(&mut instance, rig, &world.clip_layers(entity.id, rig, time), &mut self.posture, scene);
                    }
                    scene.instances.push(instance);
                }
                Drawn::Shape(instance) => self.cuts.add(world, object, Instance { pose, ..instance.clone() }, scene),
                Drawn::Shell(instance) => {
                    let inside_out = [Some(eye), player].into_iter().flatten().any(|point| holds(object, point));
                    self.cuts.add(world, object, Instance { pose, inside_out, ..instance.clone() }, scene);
                }
            }
            if look.has_extras || entity.is_attached {
                self.stretches.note_instances(entity.id, first..scene.instances.len());
            }
        }
        self.stretches.apply(world, scene);
        joints::add(world, alpha, scene);
        magnet_window::add(world, alpha, scene);
        scene.lines.extend(world.screen.lines.iter().map(|line| Line {
            from: line.ends[0],
            to: line.ends[1],
            color: linear(line.color),
            opacity: 1.0,
            width: 2.5,
            on_top: false,
        }));
    }

    /// An entity that is drawn with this mesh.
    pub fn user_of(&self, world: &World, mesh: *const crate::geometry::Mesh) -> Option<EntityId> {
        let uses = |id: &EntityId| {
            self.known.get(id.index()).and_then(Option::as_ref).is_some_and(|known| known.look.uses(mesh))
        };
        world.entities().map(|entity| entity.id).find(uses)
    }
}

fn add_extras(world: &World, entity: &Entity, pose: Pose, stretches: &mut stretch::Stretches, scene: &mut Scene) {
    let def = &entity.def;
    if let Some(light) = def.light
        && def.visible
    {
        let color = linear(light.color) * light.strength;
        scene.lamps.push(Lamp { position: pose.translation, color, range: light.range });
    }
    if def.scale != Vec3::ONE {
        stretches.add(entity.id, pose, def.scale, Vec3::NEG_Y * actors::half_heights(world, entity)[0]);
    }
}

/// With no clip playing, it stays the still mesh, which is quicker to draw.
fn animate(instance: &mut Instance, rig: &Rig, layers: &[Layer], posture: &mut Posture, scene: &mut Scene) {
    if layers.iter().any(|layer| layer.clip.is_some()) {
        rig.pose(layers.iter().copied(), posture);
        if let Some(deform) = scene.deforms.add(Some(posture)) {
            (instance.geometry, instance.deform) = (Geometry::Mesh(rig.mesh.clone()), Some(deform));
        }
    }
}

fn holds(object: &Object, point: Vec3) -> bool {
    let local = object.pose.inverse_transform_point(point);
    object.geometry.as_ref().is_some_and(|it| it.bounds.contains_local_point(local) && it.contains(local))
}
