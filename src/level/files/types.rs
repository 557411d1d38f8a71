//! The types of file that a game is made of.

use super::assets::Assets;
use super::fonts;
use crate::diagnostic::Problem;
use crate::geometry::mesh::Selection;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileType {
    Level,
    Script,
    Mesh,
    Image,
    Sound,
    Font,
    /// Any of the others, or a folder.
    Any,
}

const EXTENSIONS: [(FileType, &[&str]); 6] = [
    (FileType::Level, &["ron"]),
    (FileType::Script, &["lua"]),
    (FileType::Mesh, &["glb", "gltf", "obj"]),
    (FileType::Image, &["png", "jpg", "jpeg", "webp"]),
    (FileType::Sound, &["ogg", "wav", "mp3"]),
    (FileType::Font, &["ttf", "otf", "ttc"]),
];

impl FileType {
    /// By its extension, in any letter case.
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let (found, _) = EXTENSIONS.iter().find(|(_, all)| all.iter().any(|it| it.eq_ignore_ascii_case(extension)))?;
        Some(*found)
    }

    /// Reads all of a file as this type, and gives a warning if a part is left out. Text is left to its own check.
    pub fn check(self, assets: &Assets, path: &str) -> Result<Option<Problem>, Problem> {
        match self {
            Self::Sound => assets.sound(path)?.check()?,
            Self::Image => assets.image(path)?.check()?,
            Self::Font => fonts::check(assets, path)?,
            Self::Mesh => {
                let file = assets.mesh_file(path, &Selection::of_node(None));
                return file.mesh.clone().map(|_| file.warnings.first().cloned());
            }
            Self::Level | Self::Script => drop(assets.source(path)?),
            Self::Any => drop(assets.bytes(path)?),
        }
        Ok(None)
    }
}
