//! Builds glTF files for tests.

use crate::geometry::mesh::{self, Loaded, Selection};
use base64::Engine;
use serde_json::{Value, json};

pub struct Maker(pub Value);

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

impl Maker {
    /// One node, named `card`: a square two metres wide that faces +Z, with an image's top left at its own.
    pub fn card() -> Self {
        let mut file = Self(json!({"asset": {"version": "2.0"}, "nodes": [{"name": "card", "mesh": 0}]}));
        let indices = file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        file.add("meshes", json!({"primitives": [{"indices": indices}]}));
        file.attribute("POSITION", [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
        file.attribute("TEXCOORD_0", [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        file
    }

    /// The card, on two bones: its top edge follows node 2, which hinges at its middle, and the rest follows node 1.
    pub fn hinged_card() -> Self {
        let mut file = Self::card();
        file.add("nodes", json!({"name": "root", "translation": [0, -1, 0], "children": [2]}));
        file.add("nodes", json!({"name": "hinge", "translation": [0, 1, 0]}));
        let matrices = [1.0, 0.0].map(|y| glamx::Mat4::from_translation(glamx::Vec3::Y * y).to_cols_array());
        let matrices = file.floats(matrices);
        file.add("skins", json!({"joints": [1, 2], "inverseBindMatrices": matrices}));
        file.0["nodes"][0]["skin"] = 0.into();
        file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", 5121, 4, &[0, 1, 0, 0].repeat(4)).into();
        file.attribute("WEIGHTS_0", [0.0, 0.0, 1.0, 1.0].map(|top| [1.0 - top, top, 0.0, 0.0]));
        file
    }

    /// Returns its index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.0.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.add("buffers", json!({"byteLength": bytes.len(), "uri": data_uri(bytes)}));
        self.add("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.add("accessors", json!({"bufferView": view, "componentType": component, "count": count, "type": shape}))
    }

    pub fn floats<const WIDTH: usize, const COUNT: usize>(&mut self, elements: [[f32; WIDTH]; COUNT]) -> usize {
        let shape = ["", "SCALAR", "VEC2", "VEC3", "VEC4"].get(WIDTH).unwrap_or(&"MAT4");
        let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(shape, 5126, COUNT, &bytes)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const WIDTH: usize>(&mut self, name: &str, corners: [[f32; WIDTH]; 4]) {
        self.primitive()["attributes"][name] = self.floats(corners).into();
    }

    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.add("materials", material).into();
    }

    /// Returns the texture's index.
    pub fn texture(&mut self, image: &[u8], sampler: Value) -> usize {
        let (source, sampler) = (self.add("images", json!({"uri": data_uri(image)})), self.add("samplers", sampler));
        self.add("textures", json!({"source": source, "sampler": sampler}))
    }

    /// A clip of one channel, with keys at 0 and 2 seconds.
    pub fn clip<const WIDTH: usize, const COUNT: usize>(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        keys: [[f32; WIDTH]; COUNT],
    ) {
        let (input, output) = (self.floats([[0.0], [2.0]]), self.floats(keys));
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        let channels = json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
        self.add("animations", json!({"name": name, "samplers": samplers, "channels": channels}));
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.to_string().into_bytes()
    }

    pub fn select(&self, selection: &Selection) -> Result<Loaded, crate::diagnostic::Problem> {
        mesh::read("a.gltf", self.bytes().into(), selection, &mut |_| None)
    }

    #[track_caller]
    pub fn load(&self) -> Loaded {
        let loaded = self.select(&Selection::default()).unwrap();
        assert_eq!(loaded.warnings, []);
        loaded
    }
}
