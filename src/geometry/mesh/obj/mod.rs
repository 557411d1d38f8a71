//! Reads Wavefront OBJ. `tobj` parses it; this hands it statements in the one form that it takes, and cuts up polygons.

mod faults;
mod materials;
mod statements;

use super::builder::{Builder, Normals, Vertex};
use super::data::{Detail, Mesh};
use super::files::{Files, MAX_TRIANGLES, Selection, damaged, too_big};
use super::material::to_linear;
use crate::diagnostic::{Problem, text};
use crate::geometry::Vec3;
use crate::media::contain_panic;
use glamx::DVec3;
use statements::for_each_statement;
use std::collections::{BTreeMap, BTreeSet};

/// Ear clipping is quadratic at worst.
const MAX_CORNERS: usize = 10_000;

pub fn read(bytes: &[u8], selection: &Selection, files: &mut Files) -> Result<Mesh, Problem> {
    let text = text::decode(bytes);
    let mut tidy = Tidy { text: "mtllib all\n".into(), ..Tidy::default() };
    for_each_statement(&text, |keyword, rest| tidy.statement(keyword, rest, selection, files))?;
    selection.check(tidy.names.iter().map(String::as_str))?;
    if (1..tidy.vertices).contains(&tidy.colored) {
        files.warn(Problem::new("only some vertices have a colour, so none is used", "give all of them one"));
        tidy = Tidy { text: "mtllib all\n".into(), drops_colors: true, ..Tidy::default() };
        for_each_statement(&text, |keyword, rest| tidy.statement(keyword, rest, selection, files))?;
    }

    let names = || tidy.materials.iter().map(|(name, index)| (name.clone(), *index)).collect();
    let options = tobj::LoadOptions { single_index: true, ignore_lines: true, ignore_points: true, triangulate: false };
    let parse = || tobj::load_obj_buf(&mut tidy.text.as_bytes(), &options, |_| Ok((Vec::new(), names())));
    let located = |problem| faults::locate(&text).unwrap_or(problem);
    let (models, _) = contain_panic(parse).map_err(damaged).and_then(|it| it.map_err(damaged)).map_err(located)?;

    // Scanners write colours from 0 to 255.
    let white = if models.iter().flat_map(|it| &it.mesh.vertex_color).any(|part| *part > 2.0) { 255.0 } else { 1.0 };
    let mut builder = Builder::default();
    for tobj::Model { mesh, .. } in models {
        add_model(&mesh, white, mesh.material_id.unwrap_or(tidy.materials.len()), &mut builder).map_err(located)?;
    }
    builder.clean(Normals::Smooth, files);
    let library = materials::Library::read(&tidy.libraries, files);
    let used: BTreeMap<usize, &str> = tidy.materials.iter().map(|(name, index)| (*index, name.as_str())).collect();
    let material = |index| used.get(&index).map(|name| library.material(name, files)).unwrap_or_default();
    let mesh = builder.finish(material);
    if mesh.triangles.is_empty() {
        return Err(located(Problem::new(
            "the mesh has no triangles with any area",
            "points, lines and curves are skipped: make them faces, and check that the export includes the model",
        )));
    }
    Ok(mesh)
}

/// The text for `tobj`, and what it has no way to report. Only words are counted here; no number is read.
#[derive(Default)]
struct Tidy {
    text: String,
    libraries: Vec<String>,
    /// Numbered in the order of their first use.
    materials: BTreeMap<String, usize>,
    /// Of every object and group, and of those that the faces now belong to.
    names: BTreeSet<String>,
    object: String,
    groups: String,
    vertices: usize,
    colored: usize,
    drops_colors: bool,
    /// Whether the last face had texture coordinates, and normals.
    layout: [bool; 2],
    triangles: usize,
}

impl Tidy {
    fn statement(&mut self, keyword: &str, rest: &str, wanted: &Selection, files: &mut Files) -> Result<(), Problem> {
        let data = || rest.split_once('#').map_or(rest, |(data, _)| data);
        match keyword {
            "v" => self.vertex(data())?,
            "vt" | "vn" => {
                // A broken normal is worked out again, and a broken texture coordinate harms only the look.
                let is_numeric = data().bytes().all(|byte| b"0123456789+-.eE \t".contains(&byte));
                self.text.extend([keyword, " ", if is_numeric { data() } else { "" }, " 0 0 0\n"]);
            }
            "f" if self.is_wanted(wanted) => self.face(data())?,
            "o" => {
                (self.object, self.groups) = (rest.into(), String::new());
                self.names.insert(rest.into());
            }
            "g" => {
                self.groups = rest.into();
                self.names.extend(rest.split_whitespace().chain([rest]).map(String::from));
            }
            "usemtl" => {
                let (name, next) = (if rest.is_empty() { materials::NONE } else { rest }, self.materials.len());
                self.materials.entry(name.into()).or_insert(next);
                self.text.extend(["usemtl ", name, "\n"]);
            }
            "mtllib" if !rest.is_empty() => self.libraries.push(rest.into()),
            "p" | "l" | "curv" | "surf" => {
                files.warn(Problem::new("points, lines and curves are left out", "make them faces, or delete them"));
            }
            _ => {}
        }
        Ok(())
    }

    fn is_wanted(&self, selection: &Selection) -> bool {
        let names = || [self.object.as_str(), &self.groups].into_iter().chain(self.groups.split_whitespace());
        selection.node.as_ref().is_none_or(|node| names().any(|name| name == node))
            && (selection.hidden.is_empty() || !names().any(|name| selection.hides(name)))
    }

    /// A fourth number is a weight that only curves use, and a seventh is an alpha.
    fn vertex(&mut self, data: &str) -> Result<(), Problem> {
        let is_colored = !self.drops_colors && data.split_ascii_whitespace().count() >= 6;
        (self.vertices, self.colored) = (self.vertices + 1, self.colored + usize::from(is_colored));
        self.text.push('v');
        self.text.extend(data.split_whitespace().take(if is_colored { 6 } else { 3 }).flat_map(|word| [" ", word]));
        self.text.push('\n');
        if self.vertices > 3 * MAX_TRIANGLES { Err(too_big()) } else { Ok(()) }
    }

    fn face(&mut self, data: &str) -> Result<(), Problem> {
        let (mut layout, mut corners) = ([true; 2], 0);
        for word in data.split_whitespace() {
            let mut indices = word.as_bytes().split(|byte| *byte == b'/').skip(1);
            for is_given in &mut layout {
                *is_given &= indices.next().is_some_and(|index| !index.is_empty());
            }
            corners += 1;
        }
        if corners > MAX_CORNERS {
            let message = format!("a face has more than {MAX_CORNERS} corners");
            return Err(Problem::new(message, "export it with faces triangulated"));
        }
        if corners < 3 {
            return Ok(());
        }
        // `tobj` misaligns a group in which only some corners have normals or texture coordinates.
        if std::mem::replace(&mut self.layout, layout) != layout {
            self.text.push_str("g\n");
        }
        self.text.extend(["f ", data, "\n"]);
        self.triangles += corners - 2;
        if self.triangles > MAX_TRIANGLES { Err(too_big()) } else { Ok(()) }
    }
}

fn add_model(model: &tobj::Mesh, white: f32, material: usize, builder: &mut Builder) -> Result<(), Problem> {
    let (first, positions) = (builder.next_index(), model.positions.as_chunks::<3>().0);
    let normals = Some(model.normals.as_chunks::<3>().0).filter(|list| list.len() == positions.len());
    let uvs = Some(model.texcoords.as_chunks::<2>().0).filter(|list| list.len() == positions.len());
    for (index, position) in positions.iter().enumerate() {
        let vertex = Vertex {
            position: Vec3::from(*position),
            normal: normals.map_or(Vec3::ZERO, |normals| normals[index].into()),
            uv: uvs.map_or([0.0; 2], |uvs| [uvs[index][0], 1.0 - uvs[index][1]]),
        };
        let detail = model.vertex_color.as_chunks::<3>().0.get(index).map(|color| {
            let [red, green, blue] = color.map(|part| to_linear(part / white));
            Detail { color: Detail::pack([red, green, blue, 1.0]), ..Detail::default() }
        });
        builder.vertex(vertex, detail)?;
    }
    let mut clipper = earcut::Earcut::new();
    let (mut outline, mut flat, mut cut) = (Vec::new(), Vec::new(), Vec::<u32>::new());
    let mut rest = model.indices.as_slice();
    for count in model.face_arities.iter().copied().chain(std::iter::repeat(3)) {
        let Some((corners, later)) = rest.split_at_checked(count as usize) else { break };
        rest = later;
        if let &[a, b, c] = corners {
            builder.triangle([first + a, first + b, first + c], material);
            continue;
        }
        outline.clear();
        outline.extend(corners.iter().map(|corner| builder.position(first + corner).to_array().map(f64::from)));
        cut.clear();
        if earcut::utils3d::project3d_to_2d(&outline, outline.len(), &mut flat) {
            // The outline is projected counter-clockwise, and the ears come out the same way round.
            clipper.earcut(flat.iter().copied(), &[], &mut cut);
        }
        // A twisted face may cross itself once flattened. A fan at least leaves no hole.
        if cut.len() < 3 * (corners.len() - 2) && (count == 4 || is_twisted(&outline)) {
            cut = (2..count).flat_map(|corner| [0, corner - 1, corner]).collect();
        }
        for ear in cut.as_chunks::<3>().0 {
            builder.triangle(ear.map(|corner| first + corners[corner as usize]), material);
        }
    }
    Ok(())
}

fn is_twisted(outline: &[[f64; 3]]) -> bool {
    let spokes = || outline.iter().map(|corner| DVec3::from(*corner) - DVec3::from(outline[0]));
    let normal = spokes().zip(spokes().skip(1)).map(|(a, b)| a.cross(b)).sum::<DVec3>().normalize_or(DVec3::ONE);
    let size = spokes().map(DVec3::length).fold(0.0, f64::max);
    spokes().any(|spoke| spoke.dot(normal).abs() > size * 0.01)
}
