//! Reads MTL. `tobj`'s own reader refuses a whole file for one valid option, such as `Kd xyz` or `d -halo`.

use super::statements::{for_each_statement, words};
use crate::diagnostic::{Problem, suggest, text};
use crate::geometry::Vec3;
use crate::geometry::mesh::files::Files;
use crate::geometry::mesh::material::{Alpha, Channel, Map, Material, Shading, Slot, Wrap};
use glamx::{Affine2, Mat3, Vec2};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What Blender writes for faces with no material.
pub const NONE: &str = "(null)";
/// From CIE XYZ to linear sRGB, by columns.
const FROM_XYZ: Mat3 =
    Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.204, -0.4986, 0.0415, 1.057]);

/// Each material's statements. Only those that a face uses are looked into.
#[derive(Default)]
pub struct Library {
    entries: BTreeMap<String, Entry>,
    /// Some file was named, and all were found, so a material that is not here is a mistake of its own.
    is_complete: bool,
}

#[derive(Default)]
struct Entry {
    folder: String,
    /// Keywords in lower case, and what follows each.
    statements: Vec<(String, String)>,
}

impl Library {
    pub fn read(lines: &[String], files: &mut Files) -> Self {
        let mut library = Self { is_complete: !lines.is_empty(), ..Self::default() };
        let mut seen = BTreeSet::new();
        // One line may name several files, or one file with spaces in its name.
        for name in lines.iter().flat_map(|names| names.split_inclusive(".mtl ")) {
            let name = name.trim().trim_matches('"').replace('\\', "/");
            if seen.insert(name.clone()) {
                let read = files.read("material file", &name).and_then(|bytes| library.add(&name, &bytes));
                library.is_complete &= files.or_warn(read).is_some();
            }
        }
        library
    }

    fn add(&mut self, file: &str, bytes: &[u8]) -> Result<(), Problem> {
        let (folder, mut name) = (&file[..file.rfind('/').map_or(0, |slash| slash + 1)], String::new());
        for_each_statement(&text::decode(bytes), |keyword, rest| {
            if keyword == "newmtl" {
                name = rest.into();
                self.entries.insert(name.clone(), Entry { folder: folder.into(), statements: Vec::new() });
            } else if let Some(entry) = self.entries.get_mut(&name)
                && !rest.is_empty()
            {
                entry.statements.push((keyword.to_ascii_lowercase(), rest.into()));
            }
            Ok(())
        })
    }

    pub fn material(&self, name: &str, files: &mut Files) -> Material {
        let Some(entry) = self.entries.get(name) else {
            if self.is_complete && ![NONE, "None"].contains(&name) {
                let hint = suggest(name, self.entries.keys().map(String::as_str));
                files.warn(Problem::new(format!("no material file has the material `{name}`"), hint));
            }
            return Material::default();
        };
        Reader { name, entry, files }.material()
    }
}

struct Reader<'a, 'f> {
    name: &'a str,
    entry: &'a Entry,
    files: &'a mut Files<'f>,
}

impl<'a> Reader<'a, '_> {
    fn material(mut self) -> Material {
        let mut material = Material::default();
        for (keyword, rest) in &self.entry.statements {
            let slot = match keyword.as_str() {
                "map_kd" => Slot::Color,
                "map_d" => Slot::Opacity,
                "map_ke" => Slot::Emissive,
                "map_ks" => Slot::Specular,
                "map_pr" | "map_ns" => Slot::Roughness,
                "map_pm" => Slot::Metal,
                "norm" | "bump" | "map_bump" => Slot::Normal,
                _ => {
                    self.warn_unless_read(keyword, rest);
                    continue;
                }
            };
            if material.map(slot).is_none() {
                let map = self.map(rest, &mut material.normal_scale);
                material.maps.extend(map.map(|map| (slot, map)));
            }
        }
        let has_map = |slot| material.map(slot).is_some();
        // Exporters leave black or grey in a value when a texture takes its place.
        let mut unless_mapped = |slot, keyword| if has_map(slot) { Some(Vec3::ONE) } else { self.value(keyword) };
        let color = unless_mapped(Slot::Color, "kd").unwrap_or(Vec3::ONE);
        let emissive = unless_mapped(Slot::Emissive, "ke").unwrap_or(Vec3::ZERO);
        let specular = unless_mapped(Slot::Specular, "ks");
        let metal = unless_mapped(Slot::Metal, "pm");
        // Blender's reading of the exponent, since most files come from there.
        let roughness = unless_mapped(Slot::Roughness, "pr").map(|it| it.x);
        let roughness = roughness.or_else(|| self.value("ns").map(|it| 1.0 - (it.x.max(0.0) / 1000.0).sqrt()));
        // Some write `d 0` for an opaque surface, and nobody exports an invisible one.
        let opacity = self.value("d").or_else(|| self.value("tr").map(|clear| 1.0 - clear)).map(|it| it.x);
        let opacity = opacity.filter(|opacity| *opacity > 0.0).unwrap_or(1.0);
        let alpha = match opacity < 1.0 || has_map(Slot::Opacity) {
            true => Alpha::Blend,
            false if has_map(Slot::Color) => Alpha::Cutoff(0.5),
            false => Alpha::Opaque,
        };
        let shading = match self.statement("illum") {
            Some("0") => Shading::Unlit,
            _ if specular.or(metal).is_some() || roughness.is_some() => Shading::Physical,
            _ => Shading::Plain,
        };
        // An opacity map that is the colour's own image stands for that image's alpha, which is used already.
        let colors = material.map(Slot::Color).map(|map| Arc::as_ptr(&map.image));
        material.maps.retain(|(slot, map)| *slot != Slot::Opacity || Some(Arc::as_ptr(&map.image)) != colors);
        Material {
            shading,
            color: color.extend(opacity).into(),
            alpha,
            emissive,
            metal: metal.map_or(0.0, |metal| metal.x),
            roughness: roughness.unwrap_or(1.0),
            specular: specular.map_or(material.specular, |specular| specular * 0.08),
            ..material
        }
    }

    fn statement(&self, keyword: &str) -> Option<&'a str> {
        self.entry.statements.iter().rev().find(|(own, _)| own == keyword).map(|(_, rest)| rest.as_str())
    }

    fn leave_out(&mut self, what: &str) {
        let message = format!("`{what:.60}`, in the material `{}`, is left out", self.name);
        self.files.warn(Problem::new(message, "the rest is drawn; remove it from the material file to silence this"));
    }

    /// Ambient colour and refraction are in nearly every file, and belong to the lighting of other programs.
    fn warn_unless_read(&mut self, keyword: &str, rest: &str) {
        let is_all = |neutral: f32| words(rest).all(|word| word.parse() == Ok(neutral));
        let is_harmless = match keyword {
            "kd" | "ks" | "ke" | "ns" | "pr" | "pm" | "d" | "tr" | "illum" | "ka" | "ni" | "pcr" | "anisor" => true,
            "map_ka" => self.statement("map_kd") == Some(rest),
            "tf" => is_all(1.0) || is_all(0.0),
            _ => is_all(0.0),
        };
        if !is_harmless {
            self.leave_out(&format!("{keyword} {rest}"));
        }
    }

    /// A colour, or a single number three times.
    fn value(&mut self, keyword: &str) -> Option<Vec3> {
        let rest = self.statement(keyword)?;
        let option = words(rest).next().filter(|word| matches!(*word, "xyz" | "-halo"));
        let numbers: Result<Vec<f32>, _> = words(rest).skip(option.iter().len()).take(3).map(str::parse).collect();
        let value = match numbers.as_deref() {
            Ok(&[grey]) => Vec3::splat(grey),
            Ok(&[red, green, blue]) => Vec3::new(red, green, blue),
            _ => {
                self.leave_out(&format!("{keyword} {rest}"));
                return None;
            }
        };
        if option == Some("-halo") {
            self.leave_out("-halo");
        }
        Some(if option == Some("xyz") { FROM_XYZ * value } else { value })
    }

    /// Options such as `-s 1 1 1` come first, and the name that follows may hold spaces.
    fn map(&mut self, mut rest: &str, normal_scale: &mut f32) -> Option<Map> {
        let (mut offset, mut scale, mut wrap, mut channel) = (Vec2::ZERO, Vec2::ONE, Wrap::Repeat, Channel::Red);
        while let Some((option, later)) = rest.split_once(char::is_whitespace)
            && rest.starts_with('-')
        {
            rest = later.trim_start();
            let mut values = Vec::new();
            while let Some((word, later)) = rest.split_once(char::is_whitespace)
                && (values.is_empty() || (matches!(option, "-o" | "-s" | "-t" | "-mm") && word.parse::<f32>().is_ok()))
            {
                values.push(word);
                rest = later.trim_start();
            }
            let number = |at: usize, usual: f32| values.get(at).and_then(|word| word.parse().ok()).unwrap_or(usual);
            match (option, values.first().copied().unwrap_or_default()) {
                ("-o", _) => offset = Vec2::new(number(0, 0.0), number(1, 0.0)),
                ("-s", _) => scale = Vec2::new(number(0, 1.0), number(1, 1.0)),
                ("-bm", _) => *normal_scale = number(0, 1.0),
                ("-clamp", "on") => wrap = Wrap::Clamp,
                ("-imfchan", "g") => channel = Channel::Green,
                ("-imfchan", "b") => channel = Channel::Blue,
                ("-imfchan", "m") => channel = Channel::Alpha,
                ("-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-cc" | "-texres" | "-boost", _) => {}
                ("-mm", _) if (number(0, 0.0), number(1, 1.0)) == (0.0, 1.0) => {}
                _ => self.leave_out(option),
            }
        }
        let image = self.files.image(&format!("{}{}", self.entry.folder, rest.trim_matches('"')));
        let mut map = Map { channel, ..Map::new(self.files.or_warn(image)?) };
        // The file's `v` runs up the image, and ours runs down.
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        map.transform = Affine2::from_translation(offset) * Affine2::from_scale(scale);
        map.sampler.wrap = [wrap; 2];
        Some(map)
    }
}
