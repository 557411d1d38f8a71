//! Reads glTF's animations, and lays out the values that they set.

use super::accessor::{Document, item};
use super::nodes::{Tree, local_parts};
use super::schema::{self, Root, Whole};
use crate::diagnostic::Problem;
use crate::geometry::mesh::clip::{Clip, Interpolation, Track};
use crate::geometry::mesh::files::damaged;
use crate::geometry::mesh::rig::{self, VALUES_PER_NODE};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// A node's weight for each of its mesh's morph targets, at rest.
pub fn rest_weights(root: &Root, node: &schema::Node) -> Vec<f32> {
    let Some(mesh) = node.mesh.and_then(|index| root.meshes.get(index.0)) else { return Vec::new() };
    let mut weights = node.weights.as_ref().unwrap_or(&mesh.weights).clone();
    weights.resize(mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0), 0.0);
    weights
}

/// A rig's nodes and values. Its first node holds the tree's shift, so each of the tree's comes one later.
pub struct Skeleton {
    pub nodes: Vec<rig::Node>,
    pub rest: Vec<f32>,
    /// For each of the tree's nodes, its run of the morph weights.
    pub weights: Vec<Range<usize>>,
}

impl Skeleton {
    pub fn new(document: &mut Document, tree: &Tree) -> Result<Self, Problem> {
        let mut nodes = vec![rig::Node { parent: None, fixed: Some(tree.shift) }];
        let (mut rest, mut weights, mut runs) = (vec![0.0; VALUES_PER_NODE], Vec::new(), Vec::new());
        for placed in &tree.placed {
            let fixed = placed.node.matrix.as_ref().map(glamx::Mat4::from_cols_array);
            nodes.push(rig::Node { parent: Some(placed.parent.map_or(0, Self::node_of)), fixed });
            let (scale, rotation, translation) =
                fixed.map_or_else(|| local_parts(placed.node), |matrix| matrix.to_scale_rotation_translation());
            rest.extend(translation.to_array().into_iter().chain(rotation.to_array()).chain(scale.to_array()));
            let own = rest_weights(document.root, placed.node);
            document.allow(own.len(), size_of::<f32>())?;
            runs.push(weights.len()..weights.len() + own.len());
            weights.extend(own);
        }
        rest.extend(weights);
        Ok(Self { nodes, rest, weights: runs })
    }

    pub fn node_of(place: usize) -> usize {
        place + 1
    }

    /// A clip that is damaged is left out, with a warning. One with no name of its own is known by its number.
    pub fn read_clips(&mut self, document: &mut Document, tree: &Tree) -> Vec<Clip> {
        let (mut clips, mut names, mut lists) = (Vec::new(), BTreeSet::new(), Lists::new());
        for (source, number) in document.root.animations.iter().zip(1..) {
            let own = source.name.as_deref().filter(|name| !name.is_empty() && names.insert(*name));
            let name: Arc<str> = own.map_or_else(|| format!("{number}").into(), Arc::from);
            let tracks = source.channels.iter().map(|channel| self.track(document, tree, source, channel, &mut lists));
            match tracks.filter_map(Result::transpose).collect::<Result<Vec<Track>, _>>() {
                Ok(tracks) => {
                    let seconds = tracks.iter().flat_map(|track| track.times.last()).fold(0.0, |a, b| b.max(a));
                    clips.push(Clip { name, seconds, tracks });
                }
                Err(problem) => {
                    let message = format!("the clip `{name}` is left out, because {}", problem.message);
                    document.files.warn(Problem::new(message, &problem.hint));
                }
            }
        }
        clips
    }

    /// `None` for a channel that sets nothing of ours. Its extension has been warned of.
    fn track(
        &mut self,
        document: &mut Document,
        tree: &Tree,
        animation: &schema::Animation,
        channel: &schema::Channel,
        lists: &mut Lists,
    ) -> Result<Option<Track>, Problem> {
        let Some(place) = channel.target.node.map(|node| tree.place_of(node)).transpose()? else { return Ok(None) };
        let (node, weights) = (Self::node_of(place), &self.weights[place]);
        let (start, width, components) = match channel.target.path.as_str() {
            "translation" => (node * VALUES_PER_NODE + rig::TRANSLATION, 3, 3),
            "rotation" => (node * VALUES_PER_NODE + rig::ROTATION, 4, 4),
            "scale" => (node * VALUES_PER_NODE + rig::SCALE, 3, 3),
            "weights" if !weights.is_empty() => (self.nodes.len() * VALUES_PER_NODE + weights.start, weights.len(), 1),
            _ => return Ok(None),
        };
        let curve = item(&animation.samplers, channel.sampler, "sampler")?;
        let (interpolation, parts) = match curve.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(other) => return Err(damaged(format!("`{other:.40}` is no kind of interpolation"))),
        };
        let (times, is_sorted) = read_list(document, curve.input, 1, lists)?;
        let (keys, _) = read_list(document, curve.output, components, lists)?;
        if times.is_empty() || !is_sorted || keys.len() != times.len() * parts * width {
            return Err(damaged("its keys are out of order, or do not match their times"));
        }
        if components > 1 {
            self.nodes[node].fixed = None;
        }
        Ok(Some(Track { start, width, is_rotation: components == 4, interpolation, times, keys }))
    }
}

/// Numbers, and whether they rise, by accessor and width. Many tracks share their times.
type Lists = BTreeMap<(Whole, usize), (Arc<[f32]>, bool)>;

fn read_list(
    document: &mut Document,
    index: Whole,
    width: usize,
    lists: &mut Lists,
) -> Result<(Arc<[f32]>, bool), Problem> {
    if let Some(known) = lists.get(&(index, width)) {
        return Ok(known.clone());
    }
    let accessor = document.accessor(index, &[width])?;
    document.allow(accessor.count, 2 * width * size_of::<f32>())?;
    let list: Arc<[f32]> =
        (0..accessor.count).flat_map(|at| accessor.floats::<4>(at).into_iter().take(width)).collect();
    if !list.iter().all(|value| value.abs() < 1e9) {
        return Err(damaged("one of its keys is not a usable number"));
    }
    let is_sorted = list.is_sorted();
    Ok(lists.entry((index, width)).or_insert((list, is_sorted)).clone())
}
