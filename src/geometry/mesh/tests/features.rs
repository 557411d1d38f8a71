//! What glTF can say beyond triangles: scenes, nodes, extensions and compression.

use super::*;
use serde_json::json;

/// Five by five points, a metre apart, with z = xy / 16. Google's encoder packed it.
const DRACO_GRID: &[u8] = include_bytes!("../../../../tests/fixtures/art/grid.drc");

fn warnings(file: &Maker) -> String {
    let loaded = file.select(&Selection::default()).unwrap();
    loaded.warnings.iter().map(|warning| format!("{}\n", warning.message)).collect()
}

fn middle(mesh: &Mesh) -> Vec3 {
    mesh.positions.iter().sum::<Vec3>() / mesh.positions.len() as f32
}

#[test]
fn valid_oddities_are_read_without_a_word() {
    let mut file = Maker::card();
    file.0["scenes"] = json!([{"nodes": [0.0], "extras": "text"}, {"name": "empty"}]);
    file.0["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]);
    file.primitive()["attributes"]["_HEAT"] = 1.into();
    assert_eq!(file.load().mesh.triangles.len(), 2);
}

#[test]
fn whatever_is_left_out_is_named() {
    let with = |key: &str, value| {
        let mut file = Maker::card();
        file.0[key] = value;
        warnings(&file)
    };
    assert!(with("extensionsUsed", json!(["ACME_fur"])).contains("`ACME_fur` is left out"));
    assert!(with("extensionsRequired", json!(["KHR_materials_sheen"])).contains("`KHR_materials_sheen`"));
    assert!(with("scenes", json!([{}, {"nodes": [0]}])).contains("default scene is empty"));
    assert!(with("scenes", json!([{}])).contains("no triangles"));
    let pointer = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}]);
    assert_eq!(with("animations", pointer), "");

    let mut file = Maker::card();
    file.primitive()["mode"] = 1.into();
    assert!(warnings(&file).contains("points and lines"));
    let mut file = Maker::card();
    let index = file.texture(b"\xABKTX 20", json!({}));
    file.material(json!({"emissiveTexture": {"index": index}}));
    assert!(warnings(&file).contains("texture 0 is not a PNG, JPEG or WebP"));
    file.clip("short", (0, "translation"), "CUBICSPLINE", [[0.0; 3]; 2]);
    assert!(warnings(&file).contains("the clip `short` is left out"));
}

#[test]
fn default_morph_weights_move_the_triangles_that_collide() {
    let mut file = Maker::card();
    let [forward, up] = [[0.0, 0.0, 2.0], [0.0, 4.0, 0.0]].map(|offset| file.floats([offset; 4]));
    file.primitive()["targets"] = json!([{"POSITION": forward}, {"POSITION": up}]);
    file.0["meshes"][0]["weights"] = json!([0.5, 0.25]);
    assert_eq!(middle(&file.load().mesh), Vec3::new(0.0, 1.0, 1.0));
    file.0["nodes"][0]["weights"] = json!([0, 1]);
    assert_eq!(middle(&file.load().mesh), Vec3::Y * 4.0);
}

#[test]
fn a_skin_stands_as_its_joints_do_and_not_as_its_node_does() {
    let mut file = Maker::hinged_card();
    file.0["nodes"][0]["translation"] = json!([50, 0, 0]);
    file.0["nodes"][2]["translation"] = json!([0, 1, 3]);
    assert_eq!(middle(&file.load().mesh), Vec3::Z * 1.5);
}

#[test]
fn a_node_is_taken_with_its_children_about_its_own_origin() {
    let mut file = Maker::card();
    file.add(
        "nodes",
        json!({"name": "door", "mesh": 0, "translation": [9, 0, 0], "scale": [2, 2, 2], "children": [2]}),
    );
    file.add("nodes", json!({"name": "knob", "mesh": 0, "translation": [0, 0, 1]}));
    let door = Selection::of_node(Some("door"));
    assert_eq!(middle(&file.select(&door).unwrap().mesh), Vec3::Z);
    assert_eq!(middle(&file.select(&Selection { hidden: vec!["knob".into()], ..door }).unwrap().mesh), Vec3::ZERO);
    let problem = file.select(&Selection::of_node(Some("dor"))).unwrap_err();
    assert_eq!((problem.hint.as_str(), problem.path.as_str()), ("did you mean `door`?", "node"));
}

#[test]
fn instances_are_placed() {
    let mut file = Maker::card();
    let places = file.floats([[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.0, 0.0, 6.0]]);
    file.0["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    let mesh = file.load().mesh;
    assert_eq!((mesh.triangles.len(), middle(&mesh)), (6, Vec3::Z * 3.0));
}

#[test]
fn with_no_normals_it_is_shaded_flat() {
    let mut file = Maker::card();
    file.attribute("POSITION", [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.1], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.1]]);
    let mesh = file.load().mesh;
    for (triangle, area) in mesh.triangles.iter().zip(areas(&mesh)) {
        assert!(triangle.iter().all(|corner| mesh.normals[*corner as usize].abs_diff_eq(area.normalize(), 1e-5)));
    }
}

/// The card, with its corners and indices in meshopt's form.
fn meshopt_card() -> Maker {
    let mut file = Maker::card();
    // The exponential filter's numbers are 24 bits, times two to the power of the top 8. These are 3 / 2.
    let [minus, plus] = [0xFFFF_FFFD_u32, 0xFF00_0003];
    let corners = [[minus, minus, 0], [plus, minus, 0], [plus, plus, 0], [minus, plus, 0]];
    for (view, packed, stride, count, mode, filter) in [
        (0, meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4), 2, 6, "TRIANGLES", "NONE"),
        (1, meshopt::encode_vertex_buffer(&corners), 12, 4, "ATTRIBUTES", "EXPONENTIAL"),
    ] {
        let packed = packed.unwrap();
        let buffer = file.add("buffers", json!({"uri": maker::data_uri(&packed)}));
        file.0["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": {
            "buffer": buffer, "byteLength": packed.len(), "byteStride": stride, "count": count, "mode": mode,
            "filter": filter,
        }});
    }
    file.0["accessors"][0]["componentType"] = 5123.into();
    file
}

fn draco_grid(packed: &[u8]) -> Maker {
    let mut file = Maker::card();
    let view = file.view(packed);
    file.0["accessors"] = json!([
        {"componentType": 5123, "count": 96, "type": "SCALAR"},
        {"componentType": 5126, "count": 25, "type": "VEC3"},
        {"componentType": 5126, "count": 25, "type": "VEC2"},
    ]);
    let draco = json!({"bufferView": view, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}});
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": draco});
    file
}

#[test]
fn meshopt_and_draco_unpack() {
    assert_eq!(areas(&meshopt_card().load().mesh).sum::<Vec3>(), Vec3::Z * 9.0);
    let grid = draco_grid(DRACO_GRID).load().mesh;
    assert!(grid.triangles.len() == 32 && (areas(&grid).sum::<Vec3>().z - 16.0).abs() < 0.01);
    for (at, uv) in grid.positions.iter().zip(&grid.uvs) {
        assert!(at.abs_diff_eq(Vec3::new(4.0 * uv[0], 4.0 * uv[1], uv[0] * uv[1]), 0.002), "{at} {uv:?}");
    }
}

#[test]
fn damage_to_packed_data_never_panics() {
    survives_mutation(DRACO_GRID, |bytes| read("a.gltf", &draco_grid(bytes).bytes(), &[]));
    survives_mutation(&meshopt_card().bytes(), |bytes| read("a.gltf", bytes, &[]));
}

#[test]
fn damage_to_skins_clips_and_materials_never_panics() {
    let mut file = Maker::hinged_card();
    let (offsets, index) = (file.floats([[0.0, 0.0, 1.0]; 4]), file.texture(b"\x89PNG", json!({"wrapS": 33071})));
    file.primitive()["targets"] = json!([{"POSITION": offsets, "NORMAL": offsets}]);
    file.attribute("COLOR_0", [[0.5; 3]; 4]);
    file.material(json!({"normalTexture": {"index": index, "texCoord": 1}, "emissiveTexture": {"index": index}}));
    file.clip("bow", (2, "rotation"), "LINEAR", [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]]);
    file.clip("puff", (0, "weights"), "CUBICSPLINE", [[0.5]; 6]);
    file.0["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}});
    survives_mutation(&file.bytes(), |bytes| read("a.gltf", bytes, &[]));
}
