//! Reads glTF and GLB: the default scene's triangles, placed by their nodes, with base colours and textures.

use super::accessor::{Buffers, item, read_uri};
use super::builder::{Builder, Vertex};
use super::files::{self, Files};
use super::{MAX_TRIANGLES, Mesh, MeshProblem, Part, Vec3};
use glamx::{Affine2, Mat2, Mat3, Mat4, Quat, Vec2};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Node, Root};
use std::collections::BTreeMap;
use std::sync::Arc;

const READABLE_EXTENSIONS: [&str; 4] =
    ["KHR_texture_transform", "KHR_mesh_quantization", "KHR_materials_unlit", "KHR_lights_punctual"];
/// The most nodes and primitives, counting every placed copy.
const MAX_PLACEMENTS: usize = 1_000_000;
/// Images may overlap in a buffer, so a small file could otherwise ask for any amount of memory.
const MAX_IMAGE_BYTES: usize = 1 << 29;

pub fn read(bytes: &[u8], files: &mut Files) -> Result<Mesh, MeshProblem> {
    let glb = bytes.starts_with(b"glTF").then(|| split_glb(bytes)).transpose()?;
    let root = parse(glb.as_ref().map_or(bytes, |glb| &glb.json))?;
    let buffers = Buffers::new(&root, glb.as_ref().and_then(|glb| glb.bin.as_deref()));
    let nodes = place_nodes(&root)?;
    refuse_if_too_big(&root, &nodes)?;

    let worlds: BTreeMap<usize, Mat4> = nodes.iter().map(|(index, world)| (index.value(), *world)).collect();
    let mut reader = Reader { root: &root, buffers: &buffers, files, images: BTreeMap::new(), image_bytes: 0 };
    let mut builder = Builder::default();
    for (index, world) in &nodes {
        let node = &root.nodes[index.value()];
        let Some(mesh) = node.mesh else { continue };
        let world = reader.bind_pose(node, &worlds).unwrap_or(*world);
        for primitive in &root.meshes[mesh.value()].primitives {
            reader.primitive(primitive, world, &mut builder)?;
        }
    }
    builder.finish(|material| reader.material(material))
}

fn split_glb(bytes: &[u8]) -> Result<gltf::Glb<'_>, MeshProblem> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    if word(4) == Some(1) {
        return Err(old_version());
    }
    let whole = word(8).filter(|length| *length >= 12).and_then(|length| bytes.get(..length));
    gltf::Glb::from_slice(whole.ok_or_else(|| MeshProblem::damaged("it is cut short"))?).map_err(MeshProblem::damaged)
}

fn old_version() -> MeshProblem {
    MeshProblem::new("this is glTF 1.0, which cannot be read", "export it as glTF 2.0")
}

fn parse(json: &[u8]) -> Result<Root, MeshProblem> {
    let text = files::text(json);
    let text = text.trim_end_matches('\0');
    let root = Root::from_str(text).map_err(|error| {
        let loose: json::Value = json::deserialize::from_str(text).unwrap_or_default();
        if loose["asset"]["version"].as_str().is_some_and(|version| version.starts_with('1')) {
            return old_version();
        }
        MeshProblem::new(format!("this is not valid glTF: {error}"), "export or copy it again")
    })?;
    let Some(name) = root.extensions_required.iter().find(|name| !READABLE_EXTENSIONS.contains(&name.as_str())) else {
        return Ok(root);
    };
    let hint = match name.as_str() {
        "KHR_draco_mesh_compression" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            "export it with mesh compression turned off (in Blender: Data > Compression)"
        }
        "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" => "export it with PNG or JPEG images",
        "EXT_mesh_gpu_instancing" => "export it with GPU instances turned off",
        _ => "export it as plain glTF 2.0, with that extension turned off in the export settings",
    };
    Err(MeshProblem::new(format!("the mesh needs the glTF extension `{name}`, which cannot be read"), hint))
}

/// Every node of the scene with its transform in the file's frame, parents first.
fn place_nodes(root: &Root) -> Result<Vec<(Index<Node>, Mat4)>, MeshProblem> {
    let tops = match root.scene {
        Some(scene) => item(&root.scenes, scene, "scene")?.nodes.clone(),
        None if !root.scenes.is_empty() => root.scenes[0].nodes.clone(),
        None => {
            let mut children: Vec<_> = root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
            children.sort();
            (0..root.nodes.len() as u32).map(Index::new).filter(|node| children.binary_search(&node).is_err()).collect()
        }
    };
    let mut placed = Vec::new();
    let mut waiting: Vec<_> = tops.into_iter().rev().map(|index| (index, Mat4::IDENTITY, 0)).collect();
    while let Some((index, parent, depth)) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        if depth >= root.nodes.len() {
            return Err(MeshProblem::damaged("its nodes form a cycle"));
        }
        let world = parent * local_transform(node);
        placed.push((index, world));
        waiting.extend(node.children.iter().flatten().rev().map(|child| (*child, world, depth + 1)));
        if placed.len() + waiting.len() > MAX_PLACEMENTS {
            return Err(too_many_placements());
        }
    }
    Ok(placed)
}

fn too_many_placements() -> MeshProblem {
    MeshProblem::new(
        format!("the mesh places more than {MAX_PLACEMENTS} objects, or its nodes form a cycle"),
        "join the objects, or export one and place its copies in the level",
    )
}

fn local_transform(node: &Node) -> Mat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix);
    }
    let rotation = node.rotation.and_then(|rotation| glamx::Vec4::from(rotation.0).try_normalize());
    Mat4::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        node.translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// Adds up the declared sizes, before any buffer is touched.
fn refuse_if_too_big(root: &Root, nodes: &[(Index<Node>, Mat4)]) -> Result<(), MeshProblem> {
    let (mut primitives, mut triangles, mut sparse) = (0, 0u64, 0u64);
    for mesh in nodes.iter().filter_map(|(node, _)| root.nodes[node.value()].mesh) {
        for primitive in &item(&root.meshes, mesh, "mesh")?.primitives {
            primitives += 1;
            if primitives > MAX_PLACEMENTS {
                return Err(too_many_placements());
            }
            let Some(corners) = primitive.indices.or(attribute(primitive, Semantic::Positions)) else { continue };
            triangles = triangles
                .saturating_add(triangle_count(primitive, item(&root.accessors, corners, "accessor")?.count.0));
            let texture = Semantic::TexCoords(uv_mapping(root, primitive).0);
            let used = [Semantic::Positions, Semantic::Normals, texture].map(|name| attribute(primitive, name));
            for accessor in used.into_iter().chain([primitive.indices]).flatten() {
                let patch = &item(&root.accessors, accessor, "accessor")?.sparse;
                sparse = sparse.saturating_add(patch.as_ref().map_or(0, |patch| patch.count.0));
            }
        }
    }
    if triangles.max(sparse / 12) > MAX_TRIANGLES as u64 { Err(MeshProblem::too_big()) } else { Ok(()) }
}

fn attribute(primitive: &Primitive, name: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Valid(name)).copied()
}

fn triangle_count(primitive: &Primitive, corners: u64) -> u64 {
    match primitive.mode {
        Valid(Mode::Triangles) => corners / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Which set of texture coordinates the base colour uses, and the transform to bake into them.
fn uv_mapping(root: &Root, primitive: &Primitive) -> (u32, Affine2) {
    let material = primitive.material.and_then(|index| root.materials.get(index.value()));
    let Some(info) = material.and_then(|material| material.pbr_metallic_roughness.base_color_texture.as_ref()) else {
        return (0, Affine2::IDENTITY);
    };
    let Some(change) = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) else {
        return (info.tex_coord, Affine2::IDENTITY);
    };
    let (sin, cos) = libm::sincosf(change.rotation.0);
    let matrix = Mat2::from_cols(Vec2::new(cos, -sin) * change.scale.0[0], Vec2::new(sin, cos) * change.scale.0[1]);
    (change.tex_coord.unwrap_or(info.tex_coord), Affine2::from_mat2_translation(matrix, change.offset.0.into()))
}

struct Reader<'a, 'f> {
    root: &'a Root,
    buffers: &'a Buffers<'a>,
    files: &'a mut Files<'f>,
    images: BTreeMap<usize, Option<Arc<[u8]>>>,
    image_bytes: usize,
}

impl Reader<'_, '_> {
    /// A skinned mesh is placed by its skeleton, not its node. At rest, every joint places it alike.
    fn bind_pose(&mut self, node: &Node, worlds: &BTreeMap<usize, Mat4>) -> Option<Mat4> {
        let skin = self.root.skins.get(node.skin?.value())?;
        let matrices = skin.inverse_bind_matrices?;
        if self.root.accessors.get(matrices.value())?.sparse.is_some() {
            return None;
        }
        let inverse = self.buffers.accessor(matrices, 16, self.files).ok()?.floats(0).ok()?;
        Some(*worlds.get(&skin.joints.first()?.value())? * Mat4::from_cols_array(&inverse))
    }

    fn primitive(&mut self, primitive: &Primitive, world: Mat4, builder: &mut Builder) -> Result<(), MeshProblem> {
        if triangle_count(primitive, 3) == 0 {
            return Ok(());
        }
        let buffers = self.buffers;
        let mut open =
            |index: Option<_>, width| index.map(|index| buffers.accessor(index, width, self.files)).transpose();
        let Some(positions) = open(attribute(primitive, Semantic::Positions), 3)? else { return Ok(()) };
        let (uv_set, uv_transform) = uv_mapping(self.root, primitive);
        let normals = open(attribute(primitive, Semantic::Normals), 3)?;
        let uvs = open(attribute(primitive, Semantic::TexCoords(uv_set)), 2)?;
        let mut corners: Vec<u32> = match open(primitive.indices, 1)? {
            Some(indices) => (0..indices.count() as u32).map(|at| indices.index(at)).collect::<Result<_, _>>()?,
            None => (0..positions.count() as u32).collect(),
        };

        // Cofactors turn normals as the inverse transpose does, and survive a scale of zero.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(world);
        let mirrored = x.cross(y).dot(z) < 0.0;
        let turn = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
        let mut used = corners.clone();
        used.sort_unstable();
        used.dedup();
        let first = builder.next_index();
        for &at in &used {
            let uv = uvs.as_ref().map_or(Ok([0.0; 2]), |uvs| uvs.floats(at))?;
            let normal = normals.as_ref().map_or(Ok([0.0; 3]), |normals| normals.floats(at))?;
            builder.vertex(Vertex {
                position: world.transform_point3(positions.floats(at)?.into()),
                normal: turn * Vec3::from(normal),
                uv: uv_transform.transform_point2(uv.into()).into(),
            })?;
        }
        for corner in &mut corners {
            *corner = first + used.partition_point(|at| at < corner) as u32;
        }

        let material = primitive.material.map_or(self.root.materials.len(), |index| index.value());
        for i in 0..triangle_count(primitive, corners.len() as u64) as usize {
            let [a, b, c] = match primitive.mode {
                Valid(Mode::TriangleStrip) => [i, i + 1 + i % 2, i + 2 - i % 2],
                Valid(Mode::TriangleFan) => [0, i + 1, i + 2],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            }
            .map(|at| corners[at]);
            builder.triangle(if mirrored { [a, c, b] } else { [a, b, c] }, material);
        }
        Ok(())
    }

    fn material(&mut self, index: usize) -> Part {
        let Some(material) = self.root.materials.get(index) else { return Part::default() };
        let surface = &material.pbr_metallic_roughness;
        let mut color = surface.base_color_factor.0;
        if material.alpha_mode != Valid(AlphaMode::Blend) {
            color[3] = 1.0;
        }
        let texture = surface.base_color_texture.as_ref().and_then(|info| {
            let source = self.files.or_warn(item(&self.root.textures, info.index, "texture"))?.source;
            if !self.images.contains_key(&source.value()) {
                let image = self.image(source);
                self.images.insert(source.value(), self.files.or_warn(image));
            }
            self.images[&source.value()].clone()
        });
        Part { color, texture, cutout: material.alpha_mode != Valid(AlphaMode::Opaque), ..Part::default() }
    }

    fn image(&mut self, index: Index<json::Image>) -> Result<Arc<[u8]>, MeshProblem> {
        let image = self.root.images.get(index.value());
        if let Some(uri) = image.and_then(|image| image.uri.as_ref()) {
            return read_uri("texture", uri, self.files);
        }
        let Some(view) = image.and_then(|image| image.buffer_view) else {
            return Err(MeshProblem::new("a texture has no PNG or JPEG image", "export it with PNG or JPEG images"));
        };
        let bytes = self.buffers.view(view, self.files)?;
        self.image_bytes = self.image_bytes.saturating_add(bytes.len());
        if self.image_bytes > MAX_IMAGE_BYTES {
            let message = format!("textures past the first {} MB are left out", MAX_IMAGE_BYTES >> 20);
            return Err(MeshProblem::new(message, "use fewer or smaller images"));
        }
        Ok(bytes.into())
    }
}
