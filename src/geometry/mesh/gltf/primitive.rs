//! Reads one primitive's vertices and triangles, as they are before any node has placed them.

use super::accessor::{Accessor, Document, item};
use super::compression::unpack_draco;
use super::materials::uv_sets;
use super::schema::{self, Root};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::geometry::mesh::builder::Vertex;
use crate::geometry::mesh::data::{Detail, Morph};
use crate::geometry::mesh::files::damaged;

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// Only the vertices that its triangles use.
#[derive(Default)]
pub struct Primitive {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or none. Bones count the skin's joints, and morphs the primitive's own.
    pub details: Vec<Detail>,
    pub morphs: Vec<Morph>,
    pub triangles: Vec<[u32; 3]>,
    /// Whether it has colours, tangents or second texture coordinates, which it needs even at rest.
    pub is_decorated: bool,
}

fn mode(primitive: &schema::Primitive) -> usize {
    primitive.mode.map_or(TRIANGLES, |mode| mode.0)
}

/// As the file declares it. No buffer is touched.
pub fn triangle_count(root: &Root, primitive: &schema::Primitive) -> Result<usize, Problem> {
    let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners = item(&root.accessors, primitive.indices.unwrap_or(*positions), "accessor")?.count.0;
    Ok(match mode(primitive) {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    })
}

pub fn read(document: &mut Document, source: &schema::Primitive) -> Result<Primitive, Problem> {
    if !matches!(mode(source), TRIANGLES | STRIP | FAN) {
        document.files.warn(Problem::new("points and lines are left out", "make them faces, or delete them"));
    }
    let count = triangle_count(document.root, source)?;
    if count == 0 {
        return Ok(Primitive::default());
    }
    let packed = source.extensions.draco.as_ref().map(|draco| document.view(draco.buffer_view)).transpose()?;
    let draco = packed.map(|packed| unpack_draco(&packed, count)).transpose()?;
    let mut reader = Reader { document, source, draco, used: Vec::new() };
    let triangles = reader.triangles(count)?;
    let mut primitive = Primitive { triangles, vertices: reader.vertices()?, ..Primitive::default() };
    // Without these the shape is still there, so damage to them is only a warning.
    for add in [Reader::add_decoration, Reader::add_bones, Reader::add_morphs] {
        let added = add(&mut reader, &mut primitive);
        reader.document.files.or_warn(added);
    }
    Ok(primitive)
}

struct Reader<'d, 'a, 'f> {
    document: &'d mut Document<'a, 'f>,
    source: &'d schema::Primitive,
    draco: Option<draco_core::Mesh>,
    /// The file's number for each vertex, in order.
    used: Vec<u32>,
}

impl Reader<'_, '_, '_> {
    fn triangles(&mut self, count: usize) -> Result<Vec<[u32; 3]>, Problem> {
        let mut triangles: Vec<[u32; 3]> = if let Some(draco) = &self.draco {
            draco.faces().iter().map(|face| face.map(|point| point.0)).collect()
        } else {
            let indices = self.source.indices.map(|index| self.document.accessor(index, &[1])).transpose()?;
            let corners = |i: usize| match mode(self.source) {
                STRIP => [i, i + 1 + i % 2, i + 2 - i % 2],
                FAN => [0, i + 1, i + 2],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            let vertex = |at: usize| indices.as_ref().map_or(at as u32, |indices| indices.index(at));
            (0..count).map(|triangle| corners(triangle).map(vertex)).collect()
        };
        self.used = triangles.as_flattened().to_vec();
        self.used.sort_unstable();
        self.used.dedup();
        let has_gaps = self.used.last().is_some_and(|last| *last as usize >= self.used.len());
        if has_gaps {
            for corner in triangles.as_flattened_mut() {
                *corner = self.used.partition_point(|at| at < corner) as u32;
            }
        }
        Ok(triangles)
    }

    fn attribute(&mut self, name: &str, widths: &[usize]) -> Result<Option<Accessor>, Problem> {
        let Some(&index) = self.source.attributes.get(name) else { return Ok(None) };
        let id = self.source.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let accessor = match self.draco.as_ref().zip(id) {
            Some((draco, id)) => {
                let declared =
                    Accessor::of_zeros(index, item(&self.document.root.accessors, index, "accessor")?, widths)?;
                let packed = draco.attribute_by_unique_id(id.0 as u32);
                let packed = packed.ok_or_else(|| damaged(format!("its Draco data lacks `{name}`")))?;
                self.document.allow(draco.num_points(), 4 * declared.width)?;
                let components = packed.read_f32s(draco.num_points(), declared.width);
                declared.holding(components)
            }
            None => self.document.accessor(index, widths)?,
        };
        self.long_enough(accessor).map(Some)
    }

    fn long_enough(&self, accessor: Accessor) -> Result<Accessor, Problem> {
        match self.used.last().filter(|last| **last as usize >= accessor.count) {
            Some(last) => Err(damaged(format!("it uses vertex {last} of a list of {}", accessor.count))),
            None => Ok(accessor),
        }
    }

    fn vertices(&mut self) -> Result<Vec<Vertex>, Problem> {
        let set = uv_sets(self.document.root, self.source.material).0;
        let (positions, normals) = (self.attribute("POSITION", &[3])?, self.attribute("NORMAL", &[3])?);
        let uvs = self.attribute(&format!("TEXCOORD_{set}"), &[2])?;
        let vertex = |at: &u32| Vertex {
            position: floats(&positions, *at, 0.0).into(),
            normal: floats(&normals, *at, 0.0).into(),
            uv: floats(&uvs, *at, 0.0),
        };
        Ok(self.used.iter().map(vertex).collect())
    }

    /// Each vertex's number in the file, and its detail.
    fn details<'p>(&'p self, details: &'p mut Vec<Detail>) -> impl Iterator<Item = (u32, &'p mut Detail)> {
        details.resize(self.used.len(), Detail::default());
        self.used.iter().copied().zip(details)
    }

    fn add_decoration(&mut self, primitive: &mut Primitive) -> Result<(), Problem> {
        let root = self.document.root;
        let colors = self.attribute("COLOR_0", &[3, 4])?;
        let uvs = uv_sets(root, self.source.material).1.map(|set| self.attribute(&format!("TEXCOORD_{set}"), &[2]));
        let uvs = uvs.transpose()?.flatten();
        let material = self.source.material.and_then(|index| root.materials.get(index.0));
        let needs_tangents = material.is_some_and(|material| material.normal_texture.is_some());
        let tangents = if needs_tangents { self.attribute("TANGENT", &[4])? } else { None };
        primitive.is_decorated = colors.is_some() || uvs.is_some() || tangents.is_some();
        if primitive.is_decorated {
            for (at, detail) in self.details(&mut primitive.details) {
                detail.color = Detail::pack(floats(&colors, at, 1.0));
                detail.second_uv = floats(&uvs, at, 0.0);
                detail.tangent = floats(&tangents, at, 0.0).map(|part| (part * f32::from(i16::MAX)) as i16);
            }
        }
        Ok(())
    }

    fn add_bones(&mut self, primitive: &mut Primitive) -> Result<(), Problem> {
        let mut sets = Vec::new();
        while sets.len() < 4
            && let Some(joints) = self.attribute(&format!("JOINTS_{}", sets.len()), &[4])?
            && let Some(weights) = self.attribute(&format!("WEIGHTS_{}", sets.len()), &[4])?
        {
            sets.push((joints, weights));
        }
        if sets.is_empty() {
            return Ok(());
        }
        let (mut pulls, mut has_more) = (Vec::new(), false);
        for (at, detail) in self.details(&mut primitive.details) {
            pulls.clear();
            for (joints, weights) in &sets {
                let all = weights.floats::<4>(at as usize).into_iter().zip(joints.floats::<4>(at as usize));
                pulls.extend(all.filter(|(weight, _)| *weight > 0.0 && weight.is_finite()));
            }
            pulls.sort_by(|a, b| b.0.total_cmp(&a.0));
            has_more |= pulls.len() > 4;
            pulls.resize(4, (0.0, 0.0));
            let total: f32 = pulls.iter().map(|(weight, _)| weight).sum();
            detail.bones = std::array::from_fn(|place| pulls[place].1 as u16);
            detail.weights = Detail::pack(std::array::from_fn(|place| pulls[place].0 / total));
        }
        if has_more {
            let message = "some vertices follow more than four bones, and the weakest are left out";
            return Err(Problem::new(message, "export it with four bone influences"));
        }
        Ok(())
    }

    fn add_morphs(&mut self, primitive: &mut Primitive) -> Result<(), Problem> {
        if self.source.targets.is_empty() {
            return Ok(());
        }
        // Most targets move few of the vertices, so looking costs less than keeping.
        self.document.allow(self.used.len(), self.source.targets.len())?;
        let mut targets = Vec::new();
        for target in &self.source.targets {
            if let Some(name) = target.keys().find(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
                let message = format!("a morph target's `{name}` is left out");
                self.document.files.warn(Problem::new(message, "morph targets can move positions and normals"));
            }
            let mut open = |name: &str| {
                let accessor = target.get(name).map(|index| self.document.accessor(*index, &[3])).transpose()?;
                accessor.map(|accessor| self.long_enough(accessor)).transpose()
            };
            targets.push([open("POSITION")?, open("NORMAL")?]);
        }
        primitive.details.resize(self.used.len(), Detail::default());
        for (at, detail) in self.used.iter().zip(&mut primitive.details) {
            let first = primitive.morphs.len() as u32;
            for (target, weight) in targets.iter().zip(0..) {
                let [position, normal] = target.each_ref().map(|list| Vec3::from(floats(list, *at, 0.0)));
                if (position, normal) != (Vec3::ZERO, Vec3::ZERO) && (position + normal).is_finite() {
                    self.document.allow(1, size_of::<Morph>())?;
                    primitive.morphs.push(Morph { weight, position, normal });
                }
            }
            detail.morphs = [first, primitive.morphs.len() as u32];
        }
        Ok(())
    }
}

fn floats<const N: usize>(list: &Option<Accessor>, at: u32, absent: f32) -> [f32; N] {
    list.as_ref().map_or([absent; N], |list| list.floats(at as usize))
}
