//! Reads glTF's materials, with their textures.

use super::accessor::{Document, item, resolve};
use super::schema::{self, Root, TextureUse, Whole};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::geometry::mesh::material::{Alpha, Channel, Map, Material, Sampler, Shading, Slot, Wrap};
use crate::media::Image;
use glamx::{Affine2, Mat2, Vec2};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each texture that a material uses, with the channel that holds its value.
fn textures(material: &schema::Material) -> impl Iterator<Item = (Slot, Channel, &TextureUse)> {
    let (usual, extensions) = (&material.pbr_metallic_roughness, &material.extensions);
    let surface = match &extensions.gloss {
        Some(gloss) => [
            (Slot::Color, Channel::Red, &gloss.diffuse_texture),
            (Slot::Roughness, Channel::Alpha, &gloss.specular_glossiness_texture),
            (Slot::Specular, Channel::Red, &gloss.specular_glossiness_texture),
            (Slot::Metal, Channel::Red, &None),
        ],
        None => [
            (Slot::Color, Channel::Red, &usual.base_color_texture),
            (Slot::Roughness, Channel::Green, &usual.metallic_roughness_texture),
            (Slot::Specular, Channel::Red, &extensions.specular.specular_color_texture),
            (Slot::Metal, Channel::Blue, &usual.metallic_roughness_texture),
        ],
    };
    let shared = [
        (Slot::Emissive, Channel::Red, &material.emissive_texture),
        (Slot::Normal, Channel::Red, &material.normal_texture),
        (Slot::Occlusion, Channel::Red, &material.occlusion_texture),
    ];
    surface.into_iter().chain(shared).filter_map(|(slot, channel, texture)| Some((slot, channel, texture.as_ref()?)))
}

fn uv_set(texture: &TextureUse) -> usize {
    texture.extensions.transform.tex_coord.unwrap_or(texture.tex_coord).0
}

/// Which of the file's sets of texture coordinates become a vertex's first, and its second.
pub fn uv_sets(root: &Root, material: Option<Whole>) -> (usize, Option<usize>) {
    let material = material.and_then(|index| root.materials.get(index.0));
    let mut sets = material.into_iter().flat_map(textures).map(|(.., texture)| uv_set(texture));
    let first = sets.next().unwrap_or(0);
    (first, sets.find(|set| *set != first))
}

/// Remembers the images, so that materials share them.
#[derive(Default)]
pub struct Materials(BTreeMap<Whole, Option<Arc<Image>>>);

impl Materials {
    /// A primitive with no material looks like one of Plumb's own shapes.
    pub fn read(&mut self, document: &mut Document, index: usize) -> Material {
        let Some(source) = document.root.materials.get(index) else { return Material::default() };
        let (usual, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
        let (specular, ior) = (&extensions.specular, extensions.refraction.ior.unwrap_or(1.5));
        let reflectance = (ior - 1.0) / (ior + 1.0) * specular.specular_factor.unwrap_or(1.0).sqrt();
        let mut material = Material {
            shading: if extensions.unlit.is_some() { Shading::Unlit } else { Shading::Physical },
            color: usual.base_color_factor.unwrap_or([1.0; 4]),
            alpha: match source.alpha_mode.as_str() {
                "BLEND" => Alpha::Blend,
                "MASK" => Alpha::Cutoff(source.alpha_cutoff.unwrap_or(0.5)),
                _ => Alpha::Opaque,
            },
            emissive: Vec3::from(source.emissive_factor) * extensions.emissive.emissive_strength.unwrap_or(1.0),
            metal: usual.metallic_factor.unwrap_or(1.0),
            roughness: usual.roughness_factor.unwrap_or(1.0),
            specular: specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from) * reflectance * reflectance,
            normal_scale: source.normal_texture.as_ref().and_then(|it| it.scale).unwrap_or(1.0),
            occlusion: source.occlusion_texture.as_ref().and_then(|it| it.strength).unwrap_or(1.0),
            is_one_sided: !source.double_sided,
            ..Material::default()
        };
        if let Some(gloss) = &extensions.gloss {
            material.color = gloss.diffuse_factor.unwrap_or([1.0; 4]);
            material.specular = gloss.specular_factor.map_or(Vec3::ONE, Vec3::from);
            (material.metal, material.roughness) = (0.0, gloss.glossiness_factor.unwrap_or(1.0));
            material.is_gloss = true;
        }
        if specular.specular_texture.is_some() {
            let message = "the `specularTexture` of `KHR_materials_specular` is left out";
            document.files.warn(Problem::new(message, "use a roughness map to vary the shine"));
        }
        let sets = uv_sets(document.root, Some(Whole(index)));
        for (slot, channel, texture) in textures(source) {
            let map = self.map(document, texture, sets);
            material.maps.extend(document.files.or_warn(map).flatten().map(|map| (slot, Map { channel, ..map })));
        }
        material
    }

    /// `None` for an image that has been warned of.
    fn map(
        &mut self,
        document: &mut Document,
        used: &TextureUse,
        (first, second): (usize, Option<usize>),
    ) -> Result<Option<Map>, Problem> {
        let uses_second_uvs = uv_set(used) != first;
        if uses_second_uvs && Some(uv_set(used)) != second {
            let message = "a texture is left out, because its material uses more than two UV maps";
            return Err(Problem::new(message, "bake the textures to one or two"));
        }
        let texture = item(&document.root.textures, used.index, "texture")?;
        let source = texture.extensions.webp.source.or(texture.source).ok_or_else(no_image)?;
        let image = self.0.entry(source).or_insert_with(|| {
            let image = read_image(document, source);
            document.files.or_warn(image)
        });
        let sampler = texture.sampler.map(|index| item(&document.root.samplers, index, "sampler")).transpose()?;
        let change = &used.extensions.transform;
        let ((sin, cos), [across, down]) = (libm::sincosf(change.rotation), change.scale.unwrap_or([1.0; 2]));
        let matrix = Mat2::from_cols(Vec2::new(cos, -sin) * across, Vec2::new(sin, cos) * down);
        Ok(image.clone().map(|image| Map {
            sampler: sampler.map(read_sampler).unwrap_or_default(),
            uses_second_uvs,
            transform: Affine2::from_mat2_translation(matrix, change.offset.into()),
            ..Map::new(image)
        }))
    }
}

fn no_image() -> Problem {
    Problem::new("a texture has no PNG, JPEG or WebP image", "export it with one of those")
}

fn read_image(document: &mut Document, index: Whole) -> Result<Arc<Image>, Problem> {
    let image = item(&document.root.images, index, "image")?;
    let bytes = match image.uri.as_ref().map(|uri| resolve("texture", uri)).transpose()? {
        Some(Ok(embedded)) => embedded,
        Some(Err(path)) => return document.files.image(&path),
        None => document.view(image.buffer_view.ok_or_else(no_image)?)?,
    };
    let subject = image.name.as_ref().map_or(format!("texture {}", index.0), |name| format!("the texture `{name}`"));
    Image::new(subject, bytes).map(Arc::new)
}

/// The codes are OpenGL's.
fn read_sampler(sampler: &schema::Sampler) -> Sampler {
    let wrap = |Whole(code)| match code {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let (near, far) = (sampler.mag_filter.0, sampler.min_filter.0);
    Sampler {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(wrap),
        is_nearest: [near == 9728, matches!(far, 9728 | 9984 | 9986), matches!(far, 9984 | 9985)],
        has_no_mipmaps: matches!(far, 9728 | 9729),
    }
}
