//! glTF as exporters write it.

use super::*;
use base64::Engine;
use serde_json::{Value, json};
use std::f32::consts::FRAC_PI_2;

/// A unit square facing +Z, in strip order; then its triangles, and the same corners in fan order.
fn buffer() -> Vec<u8> {
    let positions = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0].into_iter().flat_map(|value| (value as f32).to_le_bytes());
    positions.chain([0, 1, 2, 2, 1, 3, 0, 1, 3, 2, 0, 0]).collect()
}

fn square() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"},
            {"bufferView": 1, "byteOffset": 6, "componentType": 5121, "count": 4, "type": "SCALAR"},
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": {
                "count": 3,
                "indices": {"bufferView": 1, "byteOffset": 7, "componentType": 5121},
                "values": {"bufferView": 0, "byteOffset": 12},
            }},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48, "byteStride": 12},
            {"buffer": 0, "byteOffset": 48, "byteLength": 10},
        ],
        "buffers": [{"byteLength": 60, "uri": "my%20data.bin"}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.5], "baseColorTexture": {
            "index": 0,
            "extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 3], "rotation": FRAC_PI_2}},
        }}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "maps\\skin.png"}],
    })
}

fn with(pointer: &str, value: Value) -> Value {
    let mut file = square();
    *file.pointer_mut(pointer).unwrap() = value;
    file
}

fn with_primitive(primitive: Value) -> Value {
    with("/meshes/0/primitives/0", primitive)
}

fn gltf(file: &Value) -> Outcome {
    read("a.gltf", file.to_string().as_bytes(), &[("my data.bin", &buffer())])
}

fn glb() -> Vec<u8> {
    let mut json = with("/buffers/0", json!({"byteLength": 60})).to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [&b"glTF"[..], &word(2), &word(88 + json.len()), &word(json.len()), b"JSON", &json, &word(60), b"BIN\0", &buffer()]
        .concat()
}

#[track_caller]
fn assert_unit_square(outcome: Outcome) {
    let (mesh, _) = outcome.unwrap();
    assert_eq!(areas(&mesh).collect::<Vec<_>>(), [Vec3::Z * 0.5; 2]);
    assert_eq!(mesh.normals, [Vec3::Z; 4]);
}

#[test]
fn buffers_may_be_beside_embedded_or_binary() {
    assert_unit_square(gltf(&square()));
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(buffer()));
    assert_unit_square(gltf(&with("/buffers/0/uri", uri.into())));
    assert_unit_square(read("A.GLB", &glb(), &[]));
    assert_refused(gltf(&with("/buffers/0/uri", "gone.bin".into())), "`gone.bin` is missing");
    assert_refused(read("a.glb", &glb()[..200], &[]), "cut short");
}

#[test]
fn strips_fans_and_sparse_accessors_are_read() {
    assert_unit_square(gltf(&with_primitive(json!({"attributes": {"POSITION": 0}, "mode": 5}))));
    assert_unit_square(gltf(&with_primitive(json!({"attributes": {"POSITION": 0}, "mode": 6, "indices": 2}))));
    let (mesh, _) = gltf(&with_primitive(json!({"attributes": {"POSITION": 4}, "indices": 1}))).unwrap();
    let far = Vec3::X + Vec3::Y;
    assert_eq!(corners(&mesh).collect::<Vec<_>>(), [[Vec3::ZERO, Vec3::X, far], [far, Vec3::X, Vec3::Y]]);
}

#[test]
fn nodes_nest_and_a_mirror_keeps_the_front_in_front() {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        {"children": [1], "translation": [0, 5, 0], "rotation": [0, half, 0, half]},
        {"mesh": 0, "scale": [-2, 1, 1]},
    ]);
    let (mesh, _) = gltf(&with("/nodes", nodes)).unwrap();
    assert!(mesh.positions.iter().any(|position| position.abs_diff_eq(Vec3::new(0.0, 6.0, 2.0), 1e-5)));
    assert!(areas(&mesh).all(|area| area.abs_diff_eq(Vec3::X, 1e-5)));
}

#[test]
fn materials_carry_colour_texture_and_its_transform() {
    let file = with_primitive(json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 3}, "indices": 1, "material": 0}));
    let others = [("my data.bin", &buffer()[..]), ("maps/skin.png", b"\x89PNG")];
    let (mesh, _) = read("a.gltf", file.to_string().as_bytes(), &others).unwrap();
    let (material, map) = (&mesh.parts[0].material, mesh.parts[0].material.map(Slot::Color).unwrap());
    assert_eq!((material.color, material.alpha), ([1.0, 0.5, 0.0, 0.5], Alpha::Opaque));
    assert_eq!(*map.image.bytes, *b"\x89PNG");
    // (1, 0) is scaled to (2, 0), turned a quarter anticlockwise in an image whose v runs down, then moved.
    assert!(map.transform.transform_point2(mesh.uvs[1].into()).abs_diff_eq(glamx::Vec2::new(0.5, -2.0), 1e-5));
    assert!(gltf(&file).unwrap().1[0].message.contains("maps/skin.png"));
}

#[test]
fn what_cannot_be_read_is_named() {
    let mut file = square();
    file["extensionsRequired"] = json!(["ACME_voxels"]);
    assert_refused(gltf(&file), "ACME_voxels");
    let broken = [&f32::NAN.to_le_bytes()[..], &buffer()[4..]].concat();
    assert_refused(read("a.gltf", square().to_string().as_bytes(), &[("my data.bin", &broken)]), "NaN");
}

#[test]
fn files_that_multiply_are_refused() {
    assert_refused(gltf(&with("/nodes", json!([{"children": [1]}, {"children": [0]}]))), "cycle");
    let doubling = (1..60).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]);
    assert_refused(gltf(&with("/nodes", doubling.collect())), "more than 1000000 objects");
    assert_refused(gltf(&with("/accessors/1/count", u64::MAX.into())), "million triangles");
}

#[test]
fn damaged_files_never_panic() {
    let mut file = with_primitive(
        json!({"attributes": {"POSITION": 4, "NORMAL": 0, "TEXCOORD_0": 3}, "indices": 1, "material": 0}),
    );
    file["nodes"] = json!([{"children": [1], "rotation": [0, 0, 0, 1]}, {"mesh": 0, "scale": [1, 2, 3]}]);
    survives_mutation(file.to_string().as_bytes(), |bytes| read("a.gltf", bytes, &[("my data.bin", &buffer())]));
    survives_mutation(&glb(), |bytes| read("a.glb", bytes, &[]));
}
