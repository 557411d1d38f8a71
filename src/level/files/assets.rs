//! One unchanging version of a project's files, and the meshes, images and sounds made from them.
//!
//! A file is pinned when it is first read, so a rewind sees what the first run saw.

use super::paths;
use crate::diagnostic::{Hint, Problem, Source, closest};
use crate::geometry::mesh::{self, Rig, Selection};
use crate::geometry::{Build, Geometry, Mesh, Shape};
use crate::level::schema::defs::{EntityDef, Model};
use crate::level::schema::params::Declared;
use crate::media::{Image, Sound};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// The most for a level or a script. A hundred thousand entities take about a sixth of it.
pub const LARGEST_TEXT: usize = 64 << 20;

/// A file's bytes, or why there are none.
pub type Contents = Result<Arc<[u8]>, String>;

/// Quick for a file that two versions share, however large.
pub fn is_same(a: &Contents, b: &Contents) -> bool {
    matches!((a, b), (Ok(a), Ok(b)) if Arc::ptr_eq(a, b)) || a == b
}

/// Where files come from: the disk, the binary, a recording or a test.
pub trait Storage: Send + Sync {
    fn read(&self, path: &str) -> Contents;

    /// The names of the files in a folder, for hints.
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    /// False for files that are not on the disk, which are neither watched nor written to.
    fn can_change(&self) -> bool {
        true
    }
}

impl Storage for BTreeMap<String, Arc<[u8]>> {
    fn read(&self, path: &str) -> Contents {
        self.get(path).cloned().ok_or_else(|| "there is no such file".into())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.keys().filter(|path| paths::folder(path) == folder).map(|path| paths::file_name(path).into()).collect()
    }
}

pub struct MeshFile {
    /// At rest.
    pub mesh: Result<Arc<Mesh>, Problem>,
    /// `None` for a file with no clips.
    pub rig: Option<Arc<Rig>>,
    pub warnings: Vec<Problem>,
    /// The file itself, and the buffers, materials and textures that it names.
    reads: Vec<String>,
}

/// By path.
type Made<T> = BTreeMap<String, Result<Arc<T>, Problem>>;

#[derive(Clone, Default)]
struct Pinned {
    files: BTreeMap<String, Contents>,
    meshes: BTreeMap<String, BTreeMap<Selection, Arc<MeshFile>>>,
    images: Made<Image>,
    sounds: Made<Sound>,
    params: BTreeMap<String, Arc<Declared>>,
    /// Why some images and sounds that an earlier version could read are no longer any good.
    spoiled: BTreeMap<String, Problem>,
    /// Shared between entities. Weak, so that a script that resizes something every tick leaves nothing behind.
    geometries: BTreeMap<(String, Build), Weak<Geometry>>,
    geometries_when_swept: usize,
}

fn read_image(path: &str, bytes: Arc<[u8]>) -> Result<Image, Problem> {
    Image::new(format!("the image `{path}`"), bytes.into())
}

pub struct Assets {
    /// Shared by versions of the files that differ only in levels and scripts.
    pub art_version: Arc<()>,
    storage: Arc<dyn Storage>,
    pinned: Mutex<Pinned>,
}

impl Assets {
    pub fn new(storage: Arc<dyn Storage>) -> Arc<Self> {
        Arc::new(Self { storage, pinned: Mutex::default(), art_version: Arc::default() })
    }

    /// The next version. What was made from unchanged files is shared, not made again.
    pub fn with_changes(&self, changes: impl IntoIterator<Item = (String, Contents)>) -> Arc<Self> {
        let (mut pinned, mut art_version) = (self.pinned().clone(), self.art_version.clone());
        for (path, contents) in changes {
            if !paths::is_text(&path) {
                art_version = Arc::default();
            }
            pinned.meshes.retain(|_, pieces| !pieces.values().any(|file| file.reads.contains(&path)));
            let was_image = pinned.images.remove(&path).is_some_and(|image| image.is_ok());
            let was_sound = pinned.sounds.remove(&path).is_some_and(|sound| sound.is_ok());
            let problem = match contents.clone() {
                Ok(bytes) if was_image => read_image(&path, bytes).err(),
                Ok(bytes) if was_sound => Sound::new(&path, bytes.into()).err(),
                _ => None,
            };
            pinned.params.remove(&path);
            pinned.spoiled.remove(&path);
            pinned.spoiled.extend(problem.map(|problem| (path.clone(), problem)));
            pinned.files.insert(path, contents);
        }
        let meshes = &pinned.meshes;
        pinned.geometries.retain(|_, geometry| match geometry.upgrade().as_ref().map(|geometry| &geometry.shape) {
            Some(Shape::Mesh { file, .. }) => meshes.contains_key(file),
            other => other.is_some(),
        });
        Arc::new(Self { storage: self.storage.clone(), pinned: Mutex::new(pinned), art_version })
    }

    fn pinned(&self) -> MutexGuard<'_, Pinned> {
        self.pinned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a script declares. One that cannot be read declares nothing, and is reported when it is loaded.
    pub fn params(&self, script: &str) -> Arc<Declared> {
        if let Some(known) = self.pinned().params.get(script) {
            return known.clone();
        }
        let unread = |_| Declared { is_open: true, ..Declared::default() };
        let declared = Arc::new(self.source(script).map_or_else(unread, |source| Declared::of(&source)));
        self.pinned().params.insert(script.into(), declared.clone());
        declared
    }

    /// Every file that has been read or tried.
    pub fn files(&self) -> BTreeMap<String, Contents> {
        self.pinned().files.clone()
    }

    /// Pins what `older` has read since this version was made from it, so that a file only ever changes in a reload.
    pub fn catch_up_with(&self, older: &Self) {
        for (path, contents) in older.files() {
            self.pinned().files.entry(path).or_insert(contents);
        }
    }

    /// The files that both versions have read, and that are different in `newer`.
    pub fn differing(&self, newer: &Self) -> Vec<String> {
        if std::ptr::eq(self, newer) {
            return Vec::new();
        }
        let old = self.files();
        let differs = |(path, new): &(String, Contents)| old.get(path).is_some_and(|old| !is_same(old, new));
        newer.files().into_iter().filter(differs).map(|(path, _)| path).collect()
    }

    pub fn file_count(&self) -> usize {
        self.pinned().files.len()
    }

    pub fn storage(&self) -> &Arc<dyn Storage> {
        &self.storage
    }

    pub fn bytes(&self, path: &str) -> Result<Arc<[u8]>, Problem> {
        let known = self.pinned().files.get(path).cloned();
        let contents = known.unwrap_or_else(|| {
            let read = self.storage.read(path);
            self.pinned().files.entry(path.into()).or_insert(read).clone()
        });
        contents.map_err(|reason| {
            let (name, beside) = (paths::file_name(path), self.storage.list(paths::folder(path)));
            let recased = paths::Spelling::new(|folder| self.storage.list(folder)).correction("", path);
            let hint = match (recased, closest(name, beside.iter().map(String::as_str).filter(|it| *it != name))) {
                (Some(other), _) => Hint::letter_case(&other),
                (_, Some(other)) => Hint::did_you_mean(other),
                _ if path.contains(char::is_control) => r"`\n`, `\r` and `\t` are escapes: write `/` in paths".into(),
                _ => "a path is relative to the file that names it".into(),
            };
            Problem::new(format!("cannot read `{path}`: {reason}"), hint)
        })
    }

    /// Whether there is such a file. One that is not there is not remembered, so nothing watches or records it.
    pub fn has(&self, path: &str) -> bool {
        let known = self.pinned().files.get(path).map(Result::is_ok);
        known.unwrap_or_else(|| self.storage.read(path).is_ok() && self.bytes(path).is_ok())
    }

    pub fn source(&self, path: &str) -> Result<Arc<Source>, Problem> {
        let bytes = self.bytes(path)?;
        if bytes.len() > LARGEST_TEXT {
            let message = format!("`{path}` is larger than {} MB", LARGEST_TEXT >> 20);
            return Err(Problem::new(message, "use prefabs, or split it with `include`"));
        }
        Source::decode(path, &bytes)
    }

    /// A problem with the selection is about `node` or `hide`.
    pub fn mesh_file(&self, path: &str, selection: &Selection) -> Arc<MeshFile> {
        if let Some(known) = self.pinned().meshes.get(path).and_then(|pieces| pieces.get(selection)) {
            return known.clone();
        }
        let named = |problem: Problem| problem.within(format!("`{path}`"));
        let mut reads = vec![path.to_owned()];
        let loaded = self.bytes(path).and_then(|bytes| {
            let mut beside = |name: &str| {
                reads.push(paths::join(paths::folder(path), name));
                self.bytes(reads.last()?).ok()
            };
            mesh::read(paths::file_name(path), bytes.into(), selection, &mut beside).map_err(named)
        });
        let file = match loaded {
            Ok(mesh::Loaded { mesh, rig, warnings }) => MeshFile {
                mesh: Ok(Arc::new(mesh)),
                rig: rig.map(Arc::new),
                warnings: warnings.into_iter().map(named).collect(),
                reads,
            },
            Err(problem) => MeshFile { mesh: Err(problem), rig: None, warnings: Vec::new(), reads },
        };
        self.pinned().meshes.entry(path.into()).or_default().entry(selection.clone()).or_insert(Arc::new(file)).clone()
    }

    pub fn mesh(&self, path: &str, node: Option<&str>) -> Result<Arc<Mesh>, Problem> {
        self.mesh_file(path, &Selection::of_node(node)).mesh.clone()
    }

    pub fn model(&self, model: &Model) -> Arc<MeshFile> {
        self.mesh_file(&model.file, &model.selection())
    }

    pub fn image(&self, path: &str) -> Result<Arc<Image>, Problem> {
        self.made(path, |pinned| &mut pinned.images, |bytes| read_image(path, bytes))
    }

    pub fn sound(&self, path: &str) -> Result<Arc<Sound>, Problem> {
        self.made(path, |pinned| &mut pinned.sounds, |bytes| Sound::new(path, bytes.into()))
    }

    /// Every sound that has been read.
    pub fn sounds(&self) -> Vec<Arc<Sound>> {
        self.pinned().sounds.values().flatten().cloned().collect()
    }

    /// What is wrong with the images and sounds that a save has broken. No text need name them, if a script worked it out.
    pub fn spoiled(&self) -> Vec<Problem> {
        self.pinned().spoiled.values().cloned().collect()
    }

    fn made<T>(
        &self,
        path: &str,
        kept: fn(&mut Pinned) -> &mut Made<T>,
        make: impl FnOnce(Arc<[u8]>) -> Result<T, Problem>,
    ) -> Result<Arc<T>, Problem> {
        let known = kept(&mut self.pinned()).get(path).cloned();
        known.unwrap_or_else(|| {
            let made = self.bytes(path).and_then(make).map(Arc::new);
            kept(&mut self.pinned()).entry(path.into()).or_insert(made).clone()
        })
    }

    pub fn geometry(&self, shape: &Shape, build: Build) -> Result<Arc<Geometry>, Problem> {
        let key = (format!("{shape:?}"), build);
        if let Some(known) = self.pinned().geometries.get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let mesh = match shape {
            Shape::Mesh { file, node, .. } => Some(self.mesh(file, node.as_deref())?),
            _ => None,
        };
        let geometry = Arc::new(Geometry::new(shape, mesh, build)?);
        let mut pinned = self.pinned();
        if pinned.geometries.len() > pinned.geometries_when_swept * 2 + 64 {
            pinned.geometries.retain(|_, geometry| geometry.strong_count() > 0);
            pinned.geometries_when_swept = pinned.geometries.len();
        }
        pinned.geometries.insert(key, Arc::downgrade(&geometry));
        Ok(geometry)
    }

    /// What an entity collides as.
    pub fn geometry_of(&self, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        let build = match (def.body.is_some(), def.hollow) {
            (true, _) => Build::Body,
            (_, true) => Build::Hollow,
            _ => Build::Scenery,
        };
        let capsule = def.character.map(|it| Shape::Capsule { radius: it.radius, height: it.height });
        capsule.as_ref().or(def.shape.as_ref()).map(|shape| self.geometry(shape, build)).transpose()
    }
}
