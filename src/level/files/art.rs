//! Loads the meshes, images and sounds that keys name, and checks the nodes and clips that they ask for.

use super::assets::Assets;
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::geometry::Shape;
use crate::geometry::mesh::{Rig, Selection};
use crate::level::Level;
use crate::level::schema::defs::{EntityDef, Gait, Model, Settings};
use crate::level::value::Value;

/// Each problem's path names the key at fault.
#[derive(Default)]
pub struct Findings {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// How much of an image or a sound is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Enough to know what it is, which keeps a reload quick.
    Quick,
    Decoded,
}

struct Search<'a> {
    assets: &'a Assets,
    depth: Depth,
    found: Findings,
}

impl Findings {
    pub fn of_entity(assets: &Assets, def: &EntityDef, depth: Depth) -> Self {
        let mut search = Search { assets, depth, found: Self::default() };
        if let Some(Shape::Mesh { file, node, .. }) = &def.shape {
            search.mesh("shape", file, &Selection::of_node(node.as_deref()));
        }
        if let Some(model) = &def.model {
            search.model(model, def.character.is_some());
        }
        let [texture, particle, sound] = def.media_files();
        search.image("texture", texture);
        search.image("emitter.image", particle);
        search.sound("sound.file", sound);
        search.found
    }

    pub fn of_settings(assets: &Assets, settings: &Settings, depth: Depth) -> Self {
        let mut search = Search { assets, depth, found: Self::default() };
        search.image("sky.image", settings.sky.image.as_ref());
        search.sound("music.file", settings.music.as_ref().map(|music| &music.file));
        search.found
    }

    /// The first error.
    pub fn refusal(self) -> Result<(), Problem> {
        self.errors.into_iter().next().map_or(Ok(()), Err)
    }
}

/// What only decoding the level's images and sounds shows. That is too slow for a reload, and is left to `check`.
pub fn damage(level: &Level) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut add = |Findings { errors, warnings }, locate: &dyn Fn(Problem) -> Diagnostic| {
        for (problem, is_error) in
            errors.into_iter().map(|it| (it, true)).chain(warnings.into_iter().map(|it| (it, false)))
        {
            if found.iter().chain(&level.warnings).all(|known| known.message != problem.message) {
                found.push(Diagnostic { is_error, ..locate(problem) });
            }
        }
    };
    add(Findings::of_settings(&level.assets, &level.settings, Depth::Decoded), &|problem| level.locate(problem));
    for entity in level.entities.iter().chain(level.prefabs.values().flatten()) {
        add(Findings::of_entity(&level.assets, &entity.def, Depth::Decoded), &|problem| entity.locate(problem));
    }
    found
}

/// The same for the sounds that only scripts name: any that has been read, and is not among what is `known`.
pub fn other_damage(assets: &Assets, known: &[Diagnostic]) -> Vec<Diagnostic> {
    let problems = assets.sounds().into_iter().filter_map(|sound| sound.check().err());
    problems.filter(|problem| known.iter().all(|it| it.message != problem.message)).map(Diagnostic::from).collect()
}

impl EntityDef {
    /// Its texture, its particles' image and its sound.
    pub fn media_files(&self) -> [Option<&String>; 3] {
        let particle = self.emitter.as_ref().and_then(|emitter| emitter.image.as_ref());
        [self.texture.as_ref(), particle, self.sound.as_ref().map(|sound| &sound.file)]
    }
}

impl Model {
    pub fn selection(&self) -> Selection {
        let hidden = self.hide.iter().map(|name| name.to_string()).collect();
        Selection { hidden, ..Selection::of_node(self.node.as_deref()) }
    }
}

impl Search<'_> {
    fn error<T>(&mut self, path: &str, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.found.errors.push(problem.about(path))).ok()
    }

    /// Returns whether it could be read.
    fn mesh(&mut self, key: &str, path: &str, selection: &Selection) -> bool {
        let file = self.assets.mesh_file(path, selection);
        let about = |problem: &Problem| {
            problem.clone().about(format!("{key}.{}", if problem.path.is_empty() { "file" } else { &problem.path }))
        };
        self.found.warnings.extend(file.warnings.iter().map(about));
        self.found.errors.extend(file.mesh.as_ref().err().map(about));
        if self.depth == Depth::Decoded {
            for image in file.mesh.iter().flat_map(|mesh| mesh.images()) {
                if let Err(problem) = image.check() {
                    self.found.warnings.push(about(&problem.within(format!("`{path}`"))));
                }
            }
        }
        file.mesh.is_ok()
    }

    fn model(&mut self, model: &Model, is_character: bool) {
        if !self.mesh("model", &model.file, &model.selection()) {
            return;
        }
        let file = self.assets.model(model);
        if let Some(clip) = &model.animation {
            self.error("model.animation", Rig::find_clip(file.rig.as_deref(), clip));
        }
        for (gait, clip) in &model.clips.0 {
            let (path, names) = (format!("model.clips.{gait}"), Gait::ALL.map(Gait::name));
            if !names.contains(&&**gait) {
                let problem = Problem::new(format!("`clips` has no key `{gait}`"), suggest(gait, names));
                self.found.errors.push(problem.about(path));
            } else if let Value::Text(clip) = clip {
                self.error(&path, Rig::find_clip(file.rig.as_deref(), clip));
            }
        }
        if !is_character && !model.clips.0.is_empty() {
            let hint = "add `character: ()`, or loop one clip with `animation`";
            let problem = Problem::new("`clips` follow what a character does, and this is none", hint);
            self.found.warnings.push(problem.about("model.clips"));
        }
    }

    fn image(&mut self, key: &str, path: Option<&String>) {
        let image = path.and_then(|path| self.error(key, self.assets.image(path)));
        if let Some(image) = image
            && self.depth == Depth::Decoded
        {
            self.error(key, image.check());
        }
    }

    fn sound(&mut self, key: &str, path: Option<&String>) {
        let Some(sound) = path.and_then(|path| self.error(key, self.assets.sound(path))) else { return };
        self.found.warnings.extend(sound.warning().map(|warning| warning.about(key)));
        if self.depth == Depth::Decoded {
            self.error(key, sound.check());
        }
    }
}
