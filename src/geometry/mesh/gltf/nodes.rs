//! Places a file's nodes, and picks out those to show.

use super::accessor::{Document, item};
use super::schema::{Node, Root, Whole};
use crate::diagnostic::Problem;
use crate::geometry::mesh::clip::rotation;
use crate::geometry::mesh::files::{Selection, damaged};
use crate::geometry::{Quat, Vec3};
use glamx::Mat4;

/// The most nodes and primitives, counting every placed copy.
pub const MAX_PLACEMENTS: usize = 1_000_000;

pub struct Placed<'a> {
    pub node: &'a Node,
    /// An earlier one of the same list.
    pub parent: Option<usize>,
    /// At rest, in the file's frame.
    pub world: Mat4,
    pub is_shown: bool,
}

/// Every node, shown or not, since a skin may use any.
pub struct Tree<'a> {
    pub placed: Vec<Placed<'a>>,
    /// For each node of the file, where it is first placed.
    places: Vec<Option<usize>>,
    /// Brings a chosen node to the origin. It is part of every `world`.
    pub shift: Mat4,
}

impl<'a> Tree<'a> {
    pub fn new(document: &mut Document<'a, '_>, selection: &Selection) -> Result<Self, Problem> {
        let root = document.root;
        let name = |node: &'a Node| node.name.as_deref().or_else(|| root.meshes.get(node.mesh?.0)?.name.as_deref());
        selection.check(root.nodes.iter().filter_map(name))?;
        let mut tree = Self { placed: Vec::new(), places: vec![None; root.nodes.len()], shift: Mat4::IDENTITY };
        tree.place(root, &shown_tops(document)?)?;
        let in_scene = tree.placed.len();
        let others: Vec<Whole> = tops(root).filter(|top| tree.places[top.0].is_none()).collect();
        tree.place(root, &others)?;

        let is_chosen =
            |placed: &Placed<'a>| selection.node.is_some() && name(placed.node) == selection.node.as_deref();
        let chosen = tree.placed.iter().position(is_chosen);
        for index in 0..tree.placed.len() {
            let Placed { node, parent, .. } = tree.placed[index];
            let is_top = parent.is_none() && index < in_scene && selection.node.is_none();
            let is_inherited = is_top || parent.is_some_and(|parent| tree.placed[parent].is_shown);
            let is_hidden = name(node).is_some_and(|name| selection.hides(name));
            let is_visible = node.extensions.visibility.visible != Some(false);
            tree.placed[index].is_shown = !is_hidden && (chosen == Some(index) || (is_inherited && is_visible));
        }
        if let Some(chosen) = chosen {
            tree.shift = Mat4::from_translation(-tree.placed[chosen].world.w_axis.truncate());
            for placed in &mut tree.placed {
                placed.world = tree.shift * placed.world;
            }
        }
        Ok(tree)
    }

    fn place(&mut self, root: &'a Root, tops: &[Whole]) -> Result<(), Problem> {
        let mut waiting: Vec<(Whole, Option<usize>, usize)> = tops.iter().rev().map(|top| (*top, None, 0)).collect();
        while let Some((index, parent, depth)) = waiting.pop() {
            let (node, place) = (item(&root.nodes, index, "node")?, self.placed.len());
            if depth >= root.nodes.len() {
                return Err(damaged("its nodes form a cycle"));
            }
            let world = parent.map_or(Mat4::IDENTITY, |parent| self.placed[parent].world) * local_transform(node);
            self.placed.push(Placed { node, parent, world, is_shown: false });
            self.places[index.0].get_or_insert(place);
            waiting.extend(node.children.iter().rev().map(|child| (*child, Some(place), depth + 1)));
            if self.placed.len() + waiting.len() > MAX_PLACEMENTS {
                return Err(too_many_placements());
            }
        }
        Ok(())
    }

    pub fn place_of(&self, node: Whole) -> Result<usize, Problem> {
        item(&self.places, node, "node")?.ok_or_else(|| damaged("its nodes form a cycle"))
    }
}

/// The nodes that have no parent.
fn tops(root: &Root) -> impl Iterator<Item = Whole> {
    let mut children: Vec<Whole> = root.nodes.iter().flat_map(|node| &node.children).copied().collect();
    children.sort();
    (0..root.nodes.len()).map(Whole).filter(move |node| children.binary_search(node).is_err())
}

fn shown_tops(document: &mut Document) -> Result<Vec<Whole>, Problem> {
    let root = document.root;
    if root.scenes.is_empty() && root.scene.is_none() {
        return Ok(tops(root).collect());
    }
    let usual = item(&root.scenes, root.scene.unwrap_or_default(), "scene")?;
    let Some(other) = root.scenes.iter().find(|scene| usual.nodes.is_empty() && !scene.nodes.is_empty()) else {
        return Ok(usual.nodes.clone());
    };
    let message = "its default scene is empty, so the first that holds anything is used";
    document.files.warn(Problem::new(message, "export only the scene that you want"));
    Ok(other.nodes.clone())
}

pub fn too_many_placements() -> Problem {
    Problem::new(
        format!("the mesh places more than {MAX_PLACEMENTS} objects, or its nodes form a cycle"),
        "join the objects, or export one and place its copies in the level",
    )
}

/// Scale, rotation and translation.
pub fn local_parts(node: &Node) -> (Vec3, Quat, Vec3) {
    (node.scale.map_or(Vec3::ONE, Vec3::from), rotation(&node.rotation), node.translation.into())
}

fn local_transform(node: &Node) -> Mat4 {
    let (scale, rotation, translation) = local_parts(node);
    let matrix = node.matrix.as_ref().map(Mat4::from_cols_array);
    matrix.unwrap_or_else(|| Mat4::from_scale_rotation_translation(scale, rotation, translation))
}

/// How many times a node places its mesh.
pub fn copy_count(root: &Root, node: &Node) -> Result<usize, Problem> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(1) };
    let Some(any) = instancing.attributes.values().next() else { return Ok(1) };
    Ok(item(&root.accessors, *any, "accessor")?.count.0)
}

/// Where each copy is, in the node's frame. `None` for a node that has only its own.
pub fn copies(document: &mut Document, node: &Node) -> Result<Option<Vec<Mat4>>, Problem> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(None) };
    let count = copy_count(document.root, node)?;
    let mut open = |name: &str, width| match instancing.attributes.get(name) {
        Some(index) => Some(document.accessor(*index, &[width])?)
            .filter(|accessor| accessor.count >= count)
            .ok_or_else(|| damaged("its lists of instances differ in length"))
            .map(Some),
        None => Ok(None),
    };
    let (scales, rotations, translations) = (open("SCALE", 3)?, open("ROTATION", 4)?, open("TRANSLATION", 3)?);
    let copy = |at| {
        Mat4::from_scale_rotation_translation(
            scales.as_ref().map_or(Vec3::ONE, |list| list.floats(at).into()),
            rotations.as_ref().map_or(Quat::IDENTITY, |list| rotation(&list.floats::<4>(at))),
            translations.as_ref().map_or(Vec3::ZERO, |list| list.floats(at).into()),
        )
    };
    Ok(Some((0..count).map(copy).collect()))
}
