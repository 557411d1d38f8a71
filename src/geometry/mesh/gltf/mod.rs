//! Reads glTF and GLB: once as it stands at rest, for collision and for drawing still, and once as a rig if it has clips.

mod accessor;
mod clips;
mod compression;
mod container;
mod materials;
mod nodes;
mod primitive;
mod schema;

use super::builder::{Builder, Normals, Vertex};
use super::data::{Detail, Mesh, Morph};
use super::files::{Files, MAX_TRIANGLES, Selection, damaged, too_big};
use super::rig::{Bone, Rig};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::media::Bytes;
use accessor::{Document, item};
use clips::Skeleton;
use glamx::{Mat3, Mat4, Vec4};
use nodes::{MAX_PLACEMENTS, Tree};
use primitive::Primitive;
use schema::{Root, Whole};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most nodes, and the most bones, in a file that moves. Each is worked out for every copy in every frame.
const MAX_BONES: usize = 10_000;

pub fn read(bytes: Bytes, selection: &Selection, files: &mut Files) -> Result<(Mesh, Option<Rig>), Problem> {
    let (root, binary) = container::open(bytes, files)?;
    let mut document = Document::new(&root, binary, files);
    let tree = Tree::new(&mut document, selection)?;
    refuse_if_too_big(&root, &tree)?;
    let skeleton = (!root.animations.is_empty()).then(|| Skeleton::new(&mut document, &tree));
    let skeleton = skeleton.and_then(|skeleton| document.files.or_warn(skeleton));

    let mut scene =
        Scene { document, tree: &tree, bones: Vec::new(), skins: BTreeMap::new(), still: Builder::default() };
    let mut moving = skeleton.map(|skeleton| Moving { skeleton, builder: Builder::default(), morphs: Vec::new() });
    for place in (0..tree.placed.len()).filter(|place| tree.placed[*place].is_shown) {
        scene.add_node(place, &mut moving)?;
    }

    let Scene { mut document, bones, mut still, .. } = scene;
    still.clean(Normals::Flat, document.files);
    let mut materials = materials::Materials::default();
    let mesh = still.finish(|index| materials.read(&mut document, index));
    if moving.is_some() && bones.len().max(tree.placed.len()) > MAX_BONES {
        let message = format!("its clips are left out, because it has more than {MAX_BONES} nodes or bones");
        document.files.warn(Problem::new(message, "export what moves as a file of its own"));
        moving = None;
    }
    let rig = moving.and_then(|Moving { mut skeleton, builder, morphs }| {
        let clips = Some(skeleton.read_clips(&mut document, &tree)).filter(|clips| !clips.is_empty())?;
        let mesh = Mesh { morphs, ..builder.finish(|index| materials.read(&mut document, index)) };
        let bone = |(place, inverse_bind)| Bone { node: Skeleton::node_of(place), inverse_bind };
        Some(Rig::new(mesh, clips, skeleton.nodes, bones.into_iter().map(bone).collect(), skeleton.rest))
    });
    if mesh.triangles.is_empty() && rig.as_ref().is_none_or(|rig| rig.mesh.triangles.is_empty()) {
        let hint = "check that the export includes the model, and that `node` and `hide` leave some of it";
        document.files.warn(Problem::new("the mesh has no triangles with any area", hint));
    }
    Ok((mesh, rig))
}

/// Adds up the declared sizes, before any buffer is touched.
fn refuse_if_too_big(root: &Root, tree: &Tree) -> Result<(), Problem> {
    let (mut primitives, mut triangles) = (0_usize, 0_usize);
    for node in tree.placed.iter().filter(|placed| placed.is_shown).map(|placed| placed.node) {
        let Some(mesh) = node.mesh else { continue };
        let (mesh, copies) = (item(&root.meshes, mesh, "mesh")?, nodes::copy_count(root, node)?);
        let entries = mesh.primitives.iter().map(|primitive| 1 + primitive.targets.len()).sum::<usize>();
        primitives = primitives.saturating_add(copies.max(1).saturating_mul(entries.max(1)));
        if primitives > MAX_PLACEMENTS {
            return Err(nodes::too_many_placements());
        }
        for primitive in &mesh.primitives {
            let each = primitive::triangle_count(root, primitive)?;
            triangles = triangles.saturating_add(each.saturating_mul(copies.max(1)));
        }
    }
    if triangles > MAX_TRIANGLES { Err(too_big()) } else { Ok(()) }
}

struct Scene<'a, 'f> {
    document: Document<'a, 'f>,
    tree: &'a Tree<'a>,
    /// The place of each one's node, and its inverse bind matrix.
    bones: Vec<(usize, Mat4)>,
    /// Each skin's run of the bones. `None` for a damaged one.
    skins: BTreeMap<Whole, Option<Range<usize>>>,
    still: Builder,
}

struct Moving {
    skeleton: Skeleton,
    builder: Builder,
    morphs: Vec<Morph>,
}

impl Scene<'_, '_> {
    fn add_node(&mut self, place: usize, moving: &mut Option<Moving>) -> Result<(), Problem> {
        let (root, node) = (self.document.root, self.tree.placed[place].node);
        let Some(mesh) = node.mesh else { return Ok(()) };
        let (weights, skin) = (clips::rest_weights(root, node), node.skin.and_then(|skin| self.skin(skin)));
        let copies = nodes::copies(&mut self.document, node)?.unwrap_or_else(|| vec![Mat4::IDENTITY]);
        let own = self.bones.len()..self.bones.len() + copies.len();
        self.bones.extend(copies.into_iter().map(|copy| (place, copy)));
        for source in &root.meshes[mesh.0].primitives {
            let primitive = primitive::read(&mut self.document, source)?;
            let material = source.material.map_or(usize::MAX, |index| index.0).min(root.materials.len());
            for own in own.clone() {
                self.document.allow(primitive.morphs.len(), size_of::<Morph>())?;
                let bound = |at: usize| bind(primitive.details.get(at), skin.as_ref(), own);
                self.add_at_rest(&primitive, &weights, bound, material)?;
                if let Some(moving) = moving {
                    moving.add(&primitive, place, bound, material)?;
                }
            }
        }
        Ok(())
    }

    fn skin(&mut self, index: Whole) -> Option<Range<usize>> {
        if !self.skins.contains_key(&index) {
            let joints = self.joints(index);
            let run = self.document.files.or_warn(joints).map(|joints| {
                self.bones.extend(&joints);
                self.bones.len() - joints.len()..self.bones.len()
            });
            self.skins.insert(index, run);
        }
        self.skins[&index].clone()
    }

    fn joints(&mut self, index: Whole) -> Result<Vec<(usize, Mat4)>, Problem> {
        let skin = item(&self.document.root.skins, index, "skin")?;
        let matrices = skin.inverse_bind_matrices.map(|index| self.document.accessor(index, &[16])).transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
            return Err(damaged("a skin has more joints than matrices"));
        }
        let matrix = |at| matrices.as_ref().map_or(Mat4::IDENTITY, |list| Mat4::from_cols_array(&list.floats(at)));
        skin.joints.iter().enumerate().map(|(at, joint)| Ok((self.tree.place_of(*joint)?, matrix(at)))).collect()
    }

    fn add_at_rest(
        &mut self,
        primitive: &Primitive,
        weights: &[f32],
        bound: impl Fn(usize) -> Binding,
        material: usize,
    ) -> Result<(), Problem> {
        let bone = |index: usize| self.tree.placed[self.bones[index].0].world * self.bones[index].1;
        let (first, mut last, mut mirrored) = (self.still.next_index(), None, Vec::new());
        for (at, mut vertex) in primitive.vertices.iter().copied().enumerate() {
            let (binding, detail) = (bound(at), primitive.details.get(at).copied());
            let [start, end] = detail.map_or([0; 2], |detail| detail.morphs.map(|index| index as usize));
            for morph in &primitive.morphs[start..end] {
                vertex.position += morph.position * weights[morph.weight as usize];
                vertex.normal += morph.normal * weights[morph.weight as usize];
            }
            let known = last.filter(|(known, _)| *known == binding).map(|(_, placing)| placing);
            let placing = known.unwrap_or_else(|| Placing::new(binding.blend(bone)));
            last = Some((binding, placing));
            mirrored.push(placing.is_mirrored);
            self.still.vertex(
                placing.vertex(vertex),
                if primitive.is_decorated { detail.map(|it| placing.detail(it)) } else { None },
            )?;
        }
        for &[a, b, c] in &primitive.triangles {
            let corners = if mirrored[a as usize] { [a, c, b] } else { [a, b, c] };
            self.still.triangle(corners.map(|corner| first + corner), material);
        }
        Ok(())
    }
}

impl Moving {
    fn add(
        &mut self,
        primitive: &Primitive,
        place: usize,
        bound: impl Fn(usize) -> Binding,
        material: usize,
    ) -> Result<(), Problem> {
        let (first, first_morph) = (self.builder.next_index(), self.morphs.len() as u32);
        let first_weight = self.skeleton.weights[place].start as u32;
        self.morphs.extend(primitive.morphs.iter().map(|it| Morph { weight: first_weight + it.weight, ..*it }));
        for (at, vertex) in primitive.vertices.iter().enumerate() {
            let (detail, Binding { bones, weights }) =
                (primitive.details.get(at).copied().unwrap_or_default(), bound(at));
            let (bones, morphs) = (bones.map(|bone| bone as u16), detail.morphs.map(|index| first_morph + index));
            self.builder.vertex(*vertex, Some(Detail { bones, weights, morphs, ..detail }))?;
        }
        for corners in &primitive.triangles {
            self.builder.triangle(corners.map(|corner| first + corner), material);
        }
        Ok(())
    }
}

/// The bones that move a vertex, strongest first.
#[derive(Clone, Copy, PartialEq)]
struct Binding {
    bones: [usize; 4],
    weights: [u16; 4],
}

/// A vertex that no joint of the skin moves goes with its own node.
fn bind(detail: Option<&Detail>, skin: Option<&Range<usize>>, own: usize) -> Binding {
    match detail.zip(skin) {
        Some((it, skin)) if it.weights[0] > 0 && it.bones.iter().all(|joint| usize::from(*joint) < skin.len()) => {
            Binding { bones: it.bones.map(|joint| skin.start + usize::from(joint)), weights: it.weights }
        }
        _ => Binding { bones: [own; 4], weights: [u16::MAX, 0, 0, 0] },
    }
}

impl Binding {
    fn blend(self, bone: impl Fn(usize) -> Mat4) -> Mat4 {
        let total: f32 = self.weights.map(f32::from).iter().sum();
        let pulls = self.bones.into_iter().zip(self.weights).filter(|(_, weight)| *weight > 0);
        pulls.map(|(index, weight)| bone(index) * (f32::from(weight) / total)).sum()
    }
}

/// Takes a vertex into the file's frame.
#[derive(Clone, Copy)]
struct Placing {
    matrix: Mat4,
    normals: Mat3,
    is_mirrored: bool,
}

impl Placing {
    fn new(matrix: Mat4) -> Self {
        // Cofactors turn normals as the inverse transpose does, and survive a scale of zero.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(matrix);
        let is_mirrored = x.cross(y).dot(z) < 0.0;
        let normals = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_mirrored { -1.0 } else { 1.0 };
        Self { matrix, normals, is_mirrored }
    }

    fn vertex(&self, Vertex { position, normal, uv }: Vertex) -> Vertex {
        Vertex { position: self.matrix.transform_point3(position), normal: self.normals * normal, uv }
    }

    fn detail(&self, Detail { color, second_uv, tangent, .. }: Detail) -> Detail {
        let given = Vec4::from(tangent.map(f32::from));
        let along: Vec3 = self.matrix.transform_vector3(given.truncate()).normalize_or_zero() * f32::from(i16::MAX);
        let tangent = along.extend(if self.is_mirrored { -given.w } else { given.w }).to_array().map(|it| it as i16);
        Detail { color, second_uv, tangent, ..Detail::default() }
    }
}
