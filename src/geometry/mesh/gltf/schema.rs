//! The parts of glTF's JSON that are read. Every key may be absent, and any other is passed over, so that no valid file
//! is refused for something that does not matter here. The `gltf` crate refuses a scene with no nodes, a channel with
//! no node and `extras` that are no object, and has no types for half of these extensions.

use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

/// An index, a count or a code. The format lets it be written as `3.0`.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        if is_whole { Ok(Self(number as usize)) } else { Err(format!("{number} is not an index or a count")) }
    }
}

pub type Attributes = BTreeMap<String, Whole>;

macro_rules! objects {
    ($($name:ident { $($($json:literal =>)? $key:ident: $type:ty,)+ })+) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[serde(rename = $json)])? pub $key: $type,)+
        }
    )+};
}

objects! {
    Root {
        asset: Asset, extensions_used: Vec<String>, extensions_required: Vec<String>,
        scene: Option<Whole>, scenes: Vec<Scene>, nodes: Vec<Node>, meshes: Vec<Mesh>, skins: Vec<Skin>,
        animations: Vec<Animation>, materials: Vec<Material>, textures: Vec<Texture>, images: Vec<Image>,
        samplers: Vec<Sampler>, accessors: Vec<Accessor>, buffer_views: Vec<View>, buffers: Vec<Buffer>,
    }
    Header { asset: Asset, }
    Asset { version: String, }
    Scene { nodes: Vec<Whole>, }
    Node {
        name: Option<String>, children: Vec<Whole>, mesh: Option<Whole>, skin: Option<Whole>,
        matrix: Option<[f32; 16]>, translation: [f32; 3], rotation: [f32; 4], scale: Option<[f32; 3]>,
        weights: Option<Vec<f32>>, extensions: NodeExtensions,
    }
    NodeExtensions {
        "EXT_mesh_gpu_instancing" => instancing: Option<Instancing>,
        "KHR_node_visibility" => visibility: Visibility,
    }
    Instancing { attributes: Attributes, }
    Visibility { visible: Option<bool>, }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32>, }
    Primitive {
        attributes: Attributes, indices: Option<Whole>, material: Option<Whole>, mode: Option<Whole>,
        targets: Vec<Attributes>, extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { "KHR_draco_mesh_compression" => draco: Option<Draco>, }
    Draco { buffer_view: Whole, attributes: Attributes, }
    Skin { joints: Vec<Whole>, inverse_bind_matrices: Option<Whole>, }

    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Curve>, }
    Channel { sampler: Whole, target: Target, }
    Target { node: Option<Whole>, path: String, }
    Curve { input: Whole, output: Whole, interpolation: Option<String>, }

    Material {
        pbr_metallic_roughness: MetalRough, normal_texture: Option<TextureUse>, occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>, emissive_factor: [f32; 3], alpha_mode: String,
        alpha_cutoff: Option<f32>, double_sided: bool, extensions: MaterialExtensions,
    }
    MetalRough {
        base_color_factor: Option<[f32; 4]>, base_color_texture: Option<TextureUse>, metallic_factor: Option<f32>,
        roughness_factor: Option<f32>, metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        "KHR_materials_unlit" => unlit: Option<IgnoredAny>,
        "KHR_materials_emissive_strength" => emissive: EmissiveStrength,
        "KHR_materials_pbrSpecularGlossiness" => gloss: Option<SpecularGloss>,
        "KHR_materials_specular" => specular: Specular,
        "KHR_materials_ior" => refraction: Refraction,
    }
    EmissiveStrength { emissive_strength: Option<f32>, }
    SpecularGloss {
        diffuse_factor: Option<[f32; 4]>, diffuse_texture: Option<TextureUse>, specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>, specular_glossiness_texture: Option<TextureUse>,
    }
    Specular {
        specular_factor: Option<f32>, specular_texture: Option<IgnoredAny>,
        specular_color_factor: Option<[f32; 3]>, specular_color_texture: Option<TextureUse>,
    }
    Refraction { ior: Option<f32>, }
    TextureUse {
        index: Whole, tex_coord: Whole, scale: Option<f32>, strength: Option<f32>, extensions: TextureUseExtensions,
    }
    TextureUseExtensions { "KHR_texture_transform" => transform: Transform, }
    Transform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Whole>, }
    Texture { source: Option<Whole>, sampler: Option<Whole>, extensions: TextureExtensions, }
    TextureExtensions { "EXT_texture_webp" => webp: Source, }
    Source { source: Option<Whole>, }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<Whole>, }
    Sampler { mag_filter: Whole, min_filter: Whole, wrap_s: Whole, wrap_t: Whole, }

    Accessor {
        buffer_view: Option<Whole>, byte_offset: Whole, component_type: Whole, normalized: bool, count: Whole,
        "type" => shape: String, sparse: Option<Sparse>,
    }
    Sparse { count: Whole, indices: SparsePart, values: SparsePart, }
    SparsePart { buffer_view: Whole, byte_offset: Whole, component_type: Whole, }
    View { buffer: Whole, byte_offset: Whole, byte_length: Whole, byte_stride: Whole, extensions: ViewExtensions, }
    ViewExtensions {
        "EXT_meshopt_compression" => meshopt: Option<Meshopt>,
        "KHR_meshopt_compression" => newer_meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: Whole, byte_offset: Whole, byte_length: Whole, byte_stride: Whole, count: Whole, mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, }
}
