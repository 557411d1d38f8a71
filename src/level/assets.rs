//! One unchanging version of a project's files, and the meshes made from them.
//!
//! A file is pinned when it is first read, so a rewind sees what the first run saw.

use super::paths;
use crate::diagnostic::{Problem, Source, closest, text};
use crate::geometry::{Build, Geometry, Mesh, Shape};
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
    pub mesh: Result<Arc<Mesh>, Problem>,
    pub warnings: Vec<Problem>,
    /// The file itself, and the buffers, materials and textures that it names.
    reads: Vec<String>,
}

#[derive(Clone, Default)]
struct Pinned {
    files: BTreeMap<String, Contents>,
    meshes: BTreeMap<String, Arc<MeshFile>>,
    /// Shared between entities. Weak, so that a script that resizes something every tick leaves nothing behind.
    geometries: BTreeMap<(String, Build), Weak<Geometry>>,
    geometries_when_swept: usize,
}

pub struct Assets {
    storage: Arc<dyn Storage>,
    pinned: Mutex<Pinned>,
}

impl Assets {
    pub fn new(storage: Arc<dyn Storage>) -> Arc<Self> {
        Arc::new(Self { storage, pinned: Mutex::default() })
    }

    /// The next version. What was made from unchanged files is shared, not made again.
    pub fn with_changes(&self, changes: impl IntoIterator<Item = (String, Contents)>) -> Arc<Self> {
        let mut pinned = self.pinned().clone();
        for (path, contents) in changes {
            pinned.meshes.retain(|_, file| !file.reads.contains(&path));
            pinned.files.insert(path, contents);
        }
        let meshes = &pinned.meshes;
        pinned.geometries.retain(|_, geometry| match geometry.upgrade().as_ref().map(|geometry| &geometry.shape) {
            Some(Shape::Mesh { file, .. }) => meshes.contains_key(file),
            other => other.is_some(),
        });
        Arc::new(Self { storage: self.storage.clone(), pinned: Mutex::new(pinned) })
    }

    fn pinned(&self) -> MutexGuard<'_, Pinned> {
        self.pinned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every file that has been read or tried.
    pub fn files(&self) -> BTreeMap<String, Contents> {
        self.pinned().files.clone()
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
                (Some(other), _) => format!("letter case matters: did you mean `{other}`?"),
                (_, Some(other)) => format!("did you mean `{other}`?"),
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
        Ok(Source::new(path, text::decode(&bytes).0))
    }

    pub fn mesh_file(&self, path: &str) -> Arc<MeshFile> {
        if let Some(known) = self.pinned().meshes.get(path) {
            return known.clone();
        }
        let named = |problem: crate::geometry::mesh::MeshProblem| {
            Problem::new(format!("`{path}`: {}", problem.message), problem.hint)
        };
        let mut reads = vec![path.to_owned()];
        let mut warnings = Vec::new();
        let mesh = self.bytes(path).and_then(|bytes| {
            let mut beside = |name: &str| {
                reads.push(paths::join(paths::folder(path), name));
                self.bytes(reads.last()?).ok()
            };
            let (mesh, found) = Mesh::read(paths::file_name(path), &bytes, &mut beside).map_err(named)?;
            warnings.extend(found.into_iter().map(named));
            Ok(Arc::new(mesh))
        });
        self.pinned().meshes.entry(path.into()).or_insert(Arc::new(MeshFile { mesh, warnings, reads })).clone()
    }

    pub fn mesh(&self, path: &str) -> Result<Arc<Mesh>, Problem> {
        self.mesh_file(path).mesh.clone()
    }

    pub fn geometry(&self, shape: &Shape, build: Build) -> Result<Arc<Geometry>, Problem> {
        let key = (format!("{shape:?}"), build);
        if let Some(known) = self.pinned().geometries.get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let mesh = if let Shape::Mesh { file, .. } = shape { Some(self.mesh(file)?) } else { None };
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
    pub fn geometry_of(&self, def: &super::EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        let build = match (def.body.is_some(), def.hollow) {
            (true, _) => Build::Body,
            (_, true) => Build::Hollow,
            _ => Build::Scenery,
        };
        let capsule = def.character.map(|it| Shape::Capsule { radius: it.radius, height: it.height });
        capsule.as_ref().or(def.shape.as_ref()).map(|shape| self.geometry(shape, build)).transpose()
    }
}
