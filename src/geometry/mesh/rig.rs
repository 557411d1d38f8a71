//! A mesh that moves. A node that carries a mesh is treated as a bone that moves all of it, so one path draws both.

use super::clip::{Clip, rotation};
use super::data::Mesh;
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Aabb, BoundingVolume, Vec3};
use glamx::Mat4;
use std::sync::Arc;

/// A rig's values are these for each node, then the weight of every morph target.
pub const TRANSLATION: usize = 0;
pub const ROTATION: usize = 3;
pub const SCALE: usize = 7;
pub const VALUES_PER_NODE: usize = 10;

#[derive(Debug)]
pub struct Rig {
    /// As it is before any bone or morph target has moved it.
    pub mesh: Arc<Mesh>,
    pub clips: Vec<Clip>,
    /// Parents come first.
    nodes: Vec<Node>,
    bones: Vec<Bone>,
    /// Round the vertices that each bone moves.
    reaches: Vec<Option<Aabb>>,
    rest: Vec<f32>,
}

#[derive(Debug)]
pub struct Node {
    pub parent: Option<usize>,
    /// Stands in for its values, in a node that no clip moves.
    pub fixed: Option<Mat4>,
}

#[derive(Debug)]
pub struct Bone {
    pub node: usize,
    pub inverse_bind: Mat4,
}

/// One clip's part in a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    /// `None` for the pose at rest.
    pub clip: Option<usize>,
    pub time: f32,
    /// How much it covers the layers before it, from 0 to 1.
    pub share: f32,
}

/// A pose, worked out. Keep one and fill it again, so that nothing is allocated.
#[derive(Default)]
pub struct Posture {
    /// From the rig's mesh to the file's frame.
    pub bones: Vec<Mat4>,
    pub weights: Vec<f32>,
    /// Holds every vertex.
    pub bounds: Option<Aabb>,
    values: Vec<f32>,
    layer: Vec<f32>,
    worlds: Vec<Mat4>,
}

impl Rig {
    pub(super) fn new(mesh: Mesh, clips: Vec<Clip>, nodes: Vec<Node>, bones: Vec<Bone>, rest: Vec<f32>) -> Self {
        let mut reaches: Vec<Option<Aabb>> = vec![None; bones.len()];
        for (position, detail) in mesh.positions.iter().zip(&mesh.details) {
            let morphs = &mesh.morphs[detail.morphs[0] as usize..detail.morphs[1] as usize];
            let around = Aabb::from_half_extents(*position, morphs.iter().map(|morph| morph.position.abs()).sum());
            for (bone, _) in detail.bones.iter().zip(detail.weights).filter(|(_, weight)| *weight > 0) {
                reaches[usize::from(*bone)].get_or_insert(around).merge(&around);
            }
        }
        Self { mesh: Arc::new(mesh), clips, nodes, bones, reaches, rest }
    }

    /// The index of the clip of that name. With no rig, there are none.
    pub fn find_clip(rig: Option<&Self>, name: &str) -> Result<usize, Problem> {
        let names = rig.iter().flat_map(|rig| &rig.clips).map(|clip| &*clip.name);
        names.clone().position(|known| known == name).ok_or_else(|| {
            let hint = match rig {
                Some(_) => suggest(name, names),
                None => "this file has no clips: export it as glTF, with its animations".into(),
            };
            Problem::new(format!("there is no clip named `{name}`"), hint)
        })
    }

    pub fn pose(&self, layers: impl IntoIterator<Item = Layer>, posture: &mut Posture) {
        let Posture { bones, weights, bounds, values, layer, worlds } = posture;
        values.clone_from(&self.rest);
        for Layer { clip, time, share } in layers {
            layer.clone_from(&self.rest);
            if let Some(clip) = clip.and_then(|clip| self.clips.get(clip)) {
                clip.sample(time, layer);
            }
            if share >= 1.0 {
                std::mem::swap(values, layer);
            } else {
                self.blend(values, layer, share);
            }
        }
        worlds.clear();
        for (node, own) in self.nodes.iter().zip(values.chunks_exact(VALUES_PER_NODE)) {
            let local = node.fixed.unwrap_or_else(|| {
                let (scale, translation) = (Vec3::from_slice(&own[SCALE..]), Vec3::from_slice(&own[TRANSLATION..]));
                Mat4::from_scale_rotation_translation(scale, rotation(&own[ROTATION..]), translation)
            });
            worlds.push(node.parent.map_or(local, |parent| worlds[parent] * local));
        }
        bones.clear();
        bones.extend(self.bones.iter().map(|bone| worlds[bone.node] * bone.inverse_bind));
        weights.clear();
        weights.extend(&values[self.nodes.len() * VALUES_PER_NODE..]);
        let moved = bones.iter().zip(&self.reaches).filter_map(|(bone, reach)| {
            let (centre, half) = (reach.as_ref()?.center(), reach.as_ref()?.half_extents());
            let half = bone.x_axis.abs() * half.x + bone.y_axis.abs() * half.y + bone.z_axis.abs() * half.z;
            Some(Aabb::from_half_extents(bone.transform_point3(centre), half.truncate()))
        });
        *bounds = moved.reduce(|all, one| all.merged(&one));
    }

    fn blend(&self, values: &mut [f32], layer: &mut [f32], share: f32) {
        // A rotation and its negative are the same turn, and only the nearer of the two goes the short way round.
        for at in (0..self.nodes.len()).map(|node| node * VALUES_PER_NODE + ROTATION) {
            let (from, to) = (rotation(&values[at..]), rotation(&layer[at..]));
            from.write_to_slice(&mut values[at..]);
            if from.dot(to) < 0.0 { -to } else { to }.write_to_slice(&mut layer[at..]);
        }
        for (value, other) in values.iter_mut().zip(layer) {
            *value += (*other - *value) * share;
        }
    }
}
