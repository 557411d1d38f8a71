//! All that is shown of a world, as data: the camera, the scene and the overlays.

pub mod camera;
pub mod map;
pub mod overlays;
pub mod particles;
pub mod scene;

use crate::diagnostic::Diagnostic;
use crate::render::{MeshWarning, Scene};
use crate::runtime::Runtime;
use crate::script::{Cue, SoundCue};
use crate::world::World;
use camera::{Director, Moment};
use overlays::Overlays;
use particles::Particles;
use scene::SceneBuilder;

#[derive(Default)]
pub struct View {
    pub director: Director,
    pub overlays: Overlays,
    pub builder: SceneBuilder,
    pub particles: Particles,
    /// For whoever plays them to take.
    pub sound_cues: Vec<SoundCue>,
    /// The last frame. Lines pushed after `compose` are drawn with it.
    pub scene: Scene,
}

impl View {
    pub fn take_cues(&mut self, runtime: &Runtime) {
        for cue in runtime.scripts.take_cues() {
            match cue {
                Cue::Sound(sound) => self.sound_cues.push(sound),
                Cue::Burst(burst) => self.particles.burst(burst),
            }
        }
    }

    pub fn compose(&mut self, runtime: &Runtime, moment: Moment) {
        self.compose_from(runtime, &runtime.world(), moment);
    }

    /// With another `world` shown in place of the runtime's own.
    pub fn compose_from(&mut self, runtime: &Runtime, world: &World, moment: Moment) {
        self.take_cues(runtime);
        self.scene.camera = self.director.camera(world, moment);
        self.builder.build(world, moment.alpha, &mut self.scene);
        runtime.scripts.with_fields(|scripted| {
            self.particles.add_to(&mut self.scene, world, &self.builder.emitters, moment.alpha, scripted);
            self.overlays.add(world, scripted, moment.alpha, &mut self.scene);
        });
    }

    /// Points the renderer's warnings at the entities whose meshes they are about.
    pub fn mesh_warnings(&self, world: &World, warnings: Vec<MeshWarning>) -> Vec<Diagnostic> {
        let locate = |MeshWarning { mesh, problem }| match self.builder.user_of(world, mesh.as_ptr()) {
            Some(id) => world.locate(id, problem.about(if world[id].def.model.is_some() { "model" } else { "shape" })),
            None => problem.into(),
        };
        warnings.into_iter().map(locate).map(Diagnostic::warning).collect()
    }
}
