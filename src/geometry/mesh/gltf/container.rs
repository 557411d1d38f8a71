//! Opens a `.gltf` or `.glb`, and says which of its extensions are left out.

use super::schema::{Header, Root};
use crate::diagnostic::{Problem, text};
use crate::geometry::mesh::files::{Files, damaged};
use crate::media::Bytes;

/// Those that are read, and those that change nothing in the picture.
const KNOWN_EXTENSIONS: [&str; 16] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
];

/// The JSON, and a `.glb`'s binary chunk.
pub fn open(bytes: Bytes, files: &mut Files) -> Result<(Root, Option<Bytes>), Problem> {
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(&bytes)? } else { (bytes, None) };
    let text = text::decode(&json);
    let text = text.trim_end_matches('\0');
    let invalid = |why: &dyn std::fmt::Display| match serde_json::from_str::<Header>(text) {
        Ok(header) if header.asset.version.starts_with('1') => old_version(),
        _ => Problem::new(format!("this is not valid glTF: {why}"), "export or copy it again"),
    };
    let root: Root = serde_json::from_str(text).map_err(|error| invalid(&error))?;
    if !root.asset.version.starts_with('2') {
        return Err(invalid(&"its `asset.version` is not 2.0"));
    }
    for name in root.extensions_required.iter().chain(&root.extensions_used) {
        let advice = match name.as_str() {
            known if KNOWN_EXTENSIONS.contains(&known) => continue,
            "KHR_texture_basisu" | "EXT_texture_avif" => "export it with PNG, JPEG or WebP images",
            "KHR_lights_punctual" => "give an entity a `light` in their place",
            "KHR_animation_pointer" => "clips can move nodes and morph targets, and nothing else",
            "KHR_materials_transmission" => "for glass, give the material an alpha below 1",
            "KHR_materials_variants" => "the default variant is drawn",
            other if other.contains("_materials_") || !root.extensions_required.contains(name) => {
                "the rest is drawn; turn it off in the export settings to silence this"
            }
            _ => {
                let message = format!("the mesh needs the glTF extension `{name}`, which cannot be read");
                return Err(Problem::new(message, "export it as plain glTF 2.0, with that extension turned off"));
            }
        };
        files.warn(Problem::new(format!("the glTF extension `{name}` is left out"), advice));
    }
    Ok((root, binary))
}

fn split_glb(bytes: &Bytes) -> Result<(Bytes, Option<Bytes>), Problem> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    if word(4) == Some(1) {
        return Err(old_version());
    }
    let cut_short = || damaged("it is cut short");
    let whole = word(8).and_then(|length| bytes.slice(0, length)).ok_or_else(cut_short)?;
    let chunk = |at: usize| word(at).and_then(|length| whole.slice(at + 8, length)).ok_or_else(cut_short);
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = whole.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

fn old_version() -> Problem {
    Problem::new("this is glTF 1.0, which cannot be read", "export it as glTF 2.0")
}
