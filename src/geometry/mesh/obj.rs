//! Reads Wavefront OBJ and its materials. `tobj` knows no line numbers, so each line is checked and tidied first.

use super::builder::{Builder, Vertex, is_usable_coordinate};
use super::files::{self, Files};
use super::{MAX_TRIANGLES, Mesh, MeshProblem, Part, Vec3};
use glamx::DVec3;
use std::collections::BTreeSet;

/// Ear clipping is quadratic at worst.
const MAX_CORNERS: usize = 10_000;
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub fn read(bytes: &[u8], files: &mut Files) -> Result<Mesh, MeshProblem> {
    let mut tidy = Tidy::default();
    for_each_statement(&files::text(bytes), |line, keyword, rest| {
        tidy.statement(line, keyword, rest).map_err(|problem| at_line(line, problem))
    })?;
    let materials = read_materials(&tidy.libraries, files);
    let names = || materials.iter().map(|material| material.name.clone()).zip(0..).collect();
    let options = tobj::LoadOptions { single_index: true, ignore_lines: true, ignore_points: true, triangulate: false };
    let mut text = std::io::Read::chain(&b"mtllib all\n"[..], tidy.text.as_bytes());
    let (models, _) = tobj::load_obj_buf(&mut text, &options, |_| Ok((Vec::new(), names())))
        .map_err(|error| tidy.worst_reference().unwrap_or_else(|| MeshProblem::damaged(error)))?;
    if let Some(problem) = tidy.dangling_reference() {
        return Err(problem);
    }

    let mut builder = Builder::default();
    for model in models {
        add_model(&model.mesh, model.mesh.material_id.unwrap_or(materials.len()), &mut builder)?;
    }
    builder.finish(|index| materials.get(index).map_or_else(Part::default, |material| part(material, files)))
}

fn at_line(line: usize, problem: MeshProblem) -> MeshProblem {
    MeshProblem { message: format!("line {line}: {}", problem.message), ..problem }
}

/// Visits each line as its number, first word and the rest, with lines that end in a backslash joined to the next.
fn for_each_statement(
    text: &str,
    mut visit: impl FnMut(usize, &str, &str) -> Result<(), MeshProblem>,
) -> Result<(), MeshProblem> {
    let mut joined = String::new();
    let lines = text.lines().flat_map(|line| line.split('\r')).chain([""]);
    for (line, number) in lines.map(str::trim).zip(1..) {
        if line.starts_with('#') {
            continue;
        }
        joined.push_str(line.trim_end_matches('\\'));
        if line.ends_with('\\') {
            joined.push(' ');
            continue;
        }
        let (keyword, rest) = joined.split_once(char::is_whitespace).unwrap_or((&joined, ""));
        visit(number, keyword, rest.trim())?;
        joined.clear();
    }
    Ok(())
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or_default().split_whitespace()
}

#[derive(Default)]
struct Tidy {
    text: String,
    libraries: Vec<String>,
    /// The lengths of `LISTS` so far.
    lengths: [i64; 3],
    /// For each of `LISTS`, the highest index used before it was defined, and its line.
    ahead: [(i64, usize); 3],
    /// Which of `LISTS` the last face used.
    layout: [bool; 3],
    triangles: usize,
}

impl Tidy {
    fn statement(&mut self, line: usize, keyword: &str, rest: &str) -> Result<(), MeshProblem> {
        match keyword {
            "v" => self.numbers(0, keyword, rest)?,
            "vt" => self.numbers(1, keyword, rest)?,
            "vn" => self.numbers(2, keyword, rest)?,
            "f" => self.face(line, rest)?,
            "usemtl" => self.text.extend(["usemtl ", if rest.is_empty() { "(none)" } else { rest }, "\n"]),
            "mtllib" if !rest.is_empty() => self.libraries.push(rest.to_owned()),
            _ => {}
        }
        Ok(())
    }

    fn numbers(&mut self, list: usize, keyword: &str, rest: &str) -> Result<(), MeshProblem> {
        self.lengths[list] += 1;
        if self.lengths[list] > 3 * MAX_TRIANGLES as i64 {
            return Err(MeshProblem::too_big());
        }
        self.text.push_str(keyword);
        let mut words = words(rest);
        for _ in 0..3 {
            let word = words.next().unwrap_or_default();
            if word.parse().is_ok_and(is_usable_coordinate) {
                self.text.extend([" ", word]);
            } else if list > 0 {
                // A broken normal is worked out again, and a broken texture coordinate harms only the look.
                self.text.push_str(" 0");
            } else if word.is_empty() {
                return Err(MeshProblem::new(
                    "a vertex needs three numbers",
                    "if the file is cut short, export it again",
                ));
            } else {
                let hint = match word.contains(',') {
                    true => "write decimals with a point, and only spaces between numbers",
                    false => "look for stray vertices in the model, then export it again",
                };
                return Err(MeshProblem::new(format!("`{word:.40}` is not a usable coordinate"), hint));
            }
        }
        self.text.push('\n');
        Ok(())
    }

    fn face(&mut self, line: usize, rest: &str) -> Result<(), MeshProblem> {
        let mut layout = [true; 3];
        let mut corners = 0;
        for word in words(rest) {
            corners += 1;
            let mut indices = word.split('/');
            for (list, used) in layout.iter_mut().enumerate() {
                match indices.next().unwrap_or_default() {
                    "" if list > 0 => *used = false,
                    index => self.reference(line, list, index)?,
                }
            }
        }
        if corners > MAX_CORNERS {
            let message = format!("a face has more than {MAX_CORNERS} corners");
            return Err(MeshProblem::new(message, "export it with faces triangulated"));
        }
        if corners < 3 {
            return Ok(());
        }
        self.triangles += corners - 2;
        if self.triangles > MAX_TRIANGLES {
            return Err(MeshProblem::too_big());
        }
        // `tobj` misaligns a group in which only some corners have normals or texture coordinates.
        if std::mem::replace(&mut self.layout, layout) != layout {
            self.text.push_str("g\n");
        }
        self.text.push('f');
        for word in words(rest) {
            for (list, index) in word.split('/').take(3).enumerate() {
                self.text.extend([if list == 0 { " " } else { "/" }, if layout[list] { index } else { "" }]);
            }
        }
        self.text.push('\n');
        Ok(())
    }

    fn reference(&mut self, line: usize, list: usize, word: &str) -> Result<(), MeshProblem> {
        let Ok(index) = word.parse::<i32>().map(i64::from) else {
            let message = format!("`{word:.40}` is not a {} number", LISTS[list]);
            return Err(MeshProblem::new(message, "a face is written like `f 1 2 3` or `f 1/1/1 2/2/2 3/3/3`"));
        };
        if index == 0 || index < -self.lengths[list] {
            return Err(self.no_such(list, index));
        }
        if index > self.lengths[list].max(self.ahead[list].0) {
            self.ahead[list] = (index, line);
        }
        Ok(())
    }

    fn no_such(&self, list: usize, index: i64) -> MeshProblem {
        MeshProblem::new(
            format!("a face uses {} {index}, but there are {}", LISTS[list], self.lengths[list]),
            "they are counted from 1; if the file is cut short, export it again",
        )
    }

    /// Faces may name normals and texture coordinates in a file that has none at all: those are ignored.
    fn dangling_reference(&self) -> Option<MeshProblem> {
        let dangles =
            |list: &usize| self.ahead[*list].0 > self.lengths[*list] && (*list == 0 || self.lengths[*list] > 0);
        (0..3).find(dangles).map(|list| at_line(self.ahead[list].1, self.no_such(list, self.ahead[list].0)))
    }

    fn worst_reference(&self) -> Option<MeshProblem> {
        self.dangling_reference().or_else(|| {
            let (list, (index, line)) = LISTS.into_iter().zip(self.ahead).find(|(_, (index, _))| *index > 0)?;
            let message = format!("a face uses {list} {index} before it is defined");
            Some(at_line(line, MeshProblem::new(message, "put the faces after the vertices")))
        })
    }
}

fn add_model(model: &tobj::Mesh, material: usize, builder: &mut Builder) -> Result<(), MeshProblem> {
    let first = builder.next_index();
    let (normals, uvs) = (model.normals.as_chunks::<3>().0, model.texcoords.as_chunks::<2>().0);
    for (index, position) in model.positions.as_chunks::<3>().0.iter().enumerate() {
        builder.vertex(Vertex {
            position: Vec3::from(*position),
            normal: normals.get(index).copied().map_or(Vec3::ZERO, Vec3::from),
            uv: uvs.get(index).map_or([0.0; 2], |[u, v]| [*u, 1.0 - v]),
        })?;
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

fn read_materials(libraries: &[String], files: &mut Files) -> Vec<tobj::Material> {
    let mut materials = Vec::new();
    let mut seen = BTreeSet::new();
    // One line may name several files, or one file with spaces in its name.
    for name in libraries.iter().flat_map(|names| names.split_inclusive(".mtl ")) {
        let name = name.trim().trim_matches('"').replace('\\', "/");
        if !seen.insert(name.clone()) {
            continue;
        }
        let library = files.read("material file", &name).and_then(|bytes| read_library(&name, &bytes));
        materials.extend(files.or_warn(library).into_iter().flatten());
    }
    materials
}

fn read_library(name: &str, bytes: &[u8]) -> Result<Vec<tobj::Material>, MeshProblem> {
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    let mut tidy = String::new();
    for_each_statement(&files::text(bytes), |_, keyword, rest| {
        match keyword {
            "map_Kd" if !rest.is_empty() => tidy.extend(["map_Kd ", folder, texture_path(rest), "\n"]),
            "newmtl" => tidy.extend(["newmtl ", rest, "\n"]),
            "Kd" | "d" => {
                // A single number is a grey.
                let numbers = words(rest).collect::<Vec<_>>().repeat(3).join(" ");
                tidy.extend([keyword, " ", &numbers, "\n"]);
            }
            _ => {}
        }
        Ok(())
    })?;
    tobj::load_mtl_buf(&mut tidy.as_bytes()).map(|(materials, _)| materials).map_err(|error| {
        MeshProblem::new(format!("the material file `{name}` cannot be read: {error}"), "export it again")
    })
}

/// Skips options such as `-s 1 1 1`, and keeps the spaces in the name that follows.
fn texture_path(mut rest: &str) -> &str {
    let has_options = rest.starts_with('-');
    while let Some((word, later)) = rest.split_once(char::is_whitespace)
        && has_options
        && (word.starts_with('-') || matches!(word, "on" | "off") || word.parse::<f32>().is_ok())
    {
        rest = later.trim_start();
    }
    rest.trim_matches('"')
}

fn part(material: &tobj::Material, files: &mut Files) -> Part {
    let texture = material.diffuse_texture.as_ref().and_then(|path| {
        let bytes = files.read("texture", path);
        files.or_warn(bytes)
    });
    // Exporters leave black or grey in `Kd` when a texture takes its place.
    let [red, green, blue] = material.diffuse.filter(|_| texture.is_none()).unwrap_or([1.0; 3]);
    // Some write `d 0` for an opaque surface, and nobody exports an invisible one.
    let alpha = material.dissolve.filter(|alpha| *alpha > 0.0).unwrap_or(1.0);
    Part { color: [red, green, blue, alpha], cutout: texture.is_some(), texture, ..Part::default() }
}
