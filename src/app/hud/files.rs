//! A game's own fonts, images and meshes' sizes, made ready for egui. They are kept in its context, and so last as long as it does.

use super::bidi::is_direction_mark;
use super::style::built_in_fonts;
use crate::diagnostic::{Diagnostic, Problem, printable};
use crate::geometry::{Aabb, Mesh, Pose, frame};
use crate::level::Assets;
use crate::physics::Object;
use crate::world::Entity;
use egui::{FontFamily, FontId, TextureHandle};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

/// An image that has not been shown for this many frames is let go.
const FRAMES_KEPT: u64 = 600;
/// In pixels. A smaller image is taken for pixel art, and stays sharp when it is enlarged.
const SMALLEST_SMOOTH: u32 = 33;
/// A script that shows random letters must not fill the terminal.
const MOST_WARNINGS: usize = 200;
/// Of one text.
const LETTERS_NAMED: usize = 3;

#[derive(Clone)]
struct Picture {
    bytes: Arc<[u8]>,
    /// With the size of the file's image, which may be more than a texture can have.
    texture: Option<(TextureHandle, egui::Vec2)>,
    last_shown: u64,
}

#[derive(Clone, Default)]
struct Kept {
    /// Each font file's bytes, and whether they are a font.
    fonts: BTreeMap<String, (Arc<[u8]>, bool)>,
    pictures: BTreeMap<String, Picture>,
    /// Round the meshes that labels float over.
    meshes: Vec<(Weak<Mesh>, Aabb)>,
    /// Each is warned of once.
    said: BTreeSet<String>,
}

pub struct Files<'a> {
    egui: &'a egui::Context,
    assets: &'a Assets,
    kept: Kept,
    warnings: Vec<Diagnostic>,
}

fn id() -> egui::Id {
    egui::Id::unique("the game's files")
}

impl<'a> Files<'a> {
    /// `fonts` are those wanted in this frame. A new one is ready at once if no text has been laid out yet, and
    /// otherwise in the next frame.
    pub fn new<'f>(egui: &'a egui::Context, assets: &'a Assets, fonts: impl Iterator<Item = &'f str>) -> Self {
        let kept = egui.data_mut(|data| data.remove_temp::<Kept>(id())).unwrap_or_default();
        let mut files = Self { egui, assets, kept, warnings: Vec::new() };
        if fonts.filter(|path| files.read_font(path)).count() > 0 {
            files.install_fonts();
        }
        files
    }

    /// Returns the warnings that are new.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let now = self.egui.cumulative_frame_nr();
        self.kept.pictures.retain(|_, picture| now - picture.last_shown < FRAMES_KEPT);
        self.egui.data_mut(|data| data.insert_temp(id(), self.kept));
        self.warnings
    }

    fn warn(&mut self, subject: String, problem: Problem) {
        if self.kept.said.len() < MOST_WARNINGS && self.kept.said.insert(subject) {
            self.warnings.push(Diagnostic::from(problem).warning());
        }
    }

    /// Returns whether it is new or has changed.
    fn read_font(&mut self, path: &str) -> bool {
        let bytes = match self.assets.bytes(path) {
            Ok(bytes) if self.kept.fonts.get(path).is_none_or(|(known, _)| !Arc::ptr_eq(known, &bytes)) => bytes,
            Ok(_) => return false,
            Err(problem) => {
                self.warn(problem.message.clone(), problem);
                return false;
            }
        };
        // egui panics at a font that it cannot read.
        let read =
            skrifa::FontRef::from_index(&bytes, 0).and_then(|font| skrifa::raw::TableProvider::head(&font).map(drop));
        if let Err(error) = &read {
            let problem = Problem::new(format!("`{path}` is not a whole font: {error}"), "the built-in font stands in");
            self.warnings.push(Diagnostic::from(problem).warning());
        }
        self.kept.fonts.insert(path.into(), (bytes, read.is_ok()));
        true
    }

    /// Each file is a family, which borrows the letters that it lacks from the built-in fonts.
    fn install_fonts(&self) {
        let mut all = built_in_fonts();
        for (path, (bytes, _)) in self.kept.fonts.iter().filter(|(_, (_, is_sound))| *is_sound) {
            let name = format!("file {path}");
            all.font_data.insert(name.clone(), egui::FontData::from_blob(Arc::new(bytes.clone()), 0).into());
            let order = [&[name][..], &all.families[&FontFamily::Proportional]].concat();
            all.families.insert(FontFamily::Name(path.as_str().into()), order);
        }
        self.egui.set_fonts(all);
    }

    pub fn family(&self, path: Option<&str>) -> FontFamily {
        let own = path.map(|path| FontFamily::Name(path.into()));
        own.filter(|own| self.egui.fonts_mut(|fonts| fonts.definitions().families.contains_key(own)))
            .unwrap_or_default()
    }

    /// Warns of the letters of `text` that would be drawn as boxes.
    pub fn check_letters(&mut self, text: &str, path: Option<&str>) {
        let font = FontId::new(12.0, self.family(path));
        let is_on_its_way = path.and_then(|path| self.kept.fonts.get(path)).is_some_and(|(_, is_sound)| *is_sound)
            && font.family == FontFamily::default();
        // Joiners and selectors shape their neighbours, and are not drawn.
        let is_drawn = |letter: &char| {
            !letter.is_ascii()
                && !is_direction_mark(*letter)
                && !matches!(letter, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}')
        };
        let lacking = |letter: &char| !is_on_its_way && !self.egui.fonts_mut(|fonts| fonts.has_glyph(&font, *letter));
        for letter in text.chars().filter(is_drawn).filter(lacking).take(LETTERS_NAMED).collect::<Vec<_>>() {
            let shown: String = printable(text).chars().take(40).collect();
            let message = format!("no font has the letter `{letter}` (U+{:04X}) of \"{shown}\"", u32::from(letter));
            let hint = "it is drawn as a box; give the level or the text a `font` that has it";
            self.warn(format!("{letter} {path:?}"), Problem::new(message, hint));
        }
    }

    /// The box round what an entity looks like, and where that is in the entity's frame.
    pub fn bounds(&mut self, entity: &Entity, object: &Object) -> Option<(Aabb, Pose)> {
        let Some(model) = &entity.def.model else { return Some((object.geometry.as_ref()?.bounds, Pose::IDENTITY)) };
        let (mesh, known) = (self.assets.model(model).mesh.clone().ok()?, &mut self.kept.meshes);
        known.retain(|(mesh, _)| mesh.strong_count() > 0);
        let at = known.iter().position(|(it, _)| it.as_ptr() == Arc::as_ptr(&mesh)).unwrap_or_else(|| {
            known.push((Arc::downgrade(&mesh), Aabb::from_points(mesh.positions.iter().copied())));
            known.len() - 1
        });
        Some((known[at].1.scaled(model.scale), Pose::from_parts(model.position, frame::from_degrees(model.rotation))))
    }

    pub fn picture(&mut self, path: &str) -> Option<(egui::TextureId, egui::Vec2)> {
        let bytes = self.assets.bytes(path).map_err(|problem| self.warn(problem.message.clone(), problem)).ok()?;
        if self.kept.pictures.get(path).is_none_or(|known| !Arc::ptr_eq(&known.bytes, &bytes)) {
            let texture = self.texture(path).map_err(|it| self.warnings.push(Diagnostic::from(it).warning())).ok();
            self.kept.pictures.insert(path.into(), Picture { bytes, texture, last_shown: 0 });
        }
        let picture = self.kept.pictures.get_mut(path)?;
        picture.last_shown = self.egui.cumulative_frame_nr();
        picture.texture.as_ref().map(|(texture, size)| (texture.id(), *size))
    }

    fn texture(&self, path: &str) -> Result<(TextureHandle, egui::Vec2), Problem> {
        let mut image = self.assets.image(path)?.decode()?;
        let (size, longest) =
            (egui::vec2(image.width() as f32, image.height() as f32), image.width().max(image.height()));
        let most = self.egui.input(|input| input.max_texture_side) as u32;
        if longest > most {
            image = image::DynamicImage::from(image).thumbnail(most, most).into_rgba8();
        }
        let pixels =
            egui::ColorImage::from_rgba_unmultiplied([image.width(), image.height()].map(|it| it as usize), &image);
        let options =
            if longest < SMALLEST_SMOOTH { egui::TextureOptions::NEAREST } else { egui::TextureOptions::LINEAR };
        Ok((self.egui.load_texture(path, pixels, options), size))
    }
}
