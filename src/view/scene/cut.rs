//! Draws what cuts leave of a shape: its own faces as before, and the cutters' faces in their colours.

use super::linear;
use crate::geometry::mesh::{Detail, Part};
use crate::geometry::{self, Cut, Face, Mesh, Pose, Vec3};
use crate::id::EntityId;
use crate::physics::Object;
use crate::render::{Geometry, Instance, Kind, Scene};
use crate::threads::with_threads;
use crate::world::World;
use glamx::{Mat3, Vec2};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct CutMeshes {
    /// By the geometry's address, which the weak pointer keeps from being used again.
    made: HashMap<usize, (Weak<geometry::Geometry>, Meshes)>,
    frame: u64,
}

struct Meshes {
    own: Arc<Mesh>,
    /// For each cutter. They face as its own surface does, so they are seen from behind.
    walls: Vec<Arc<Mesh>>,
    last_drawn: u64,
}

impl CutMeshes {
    /// History keeps every shape that a drag went through, so what is no longer drawn is dropped at once.
    pub fn begin_frame(&mut self) {
        self.made.retain(|_, (_, meshes)| meshes.last_drawn == self.frame);
        self.frame += 1;
    }

    /// `whole` is how the entity would be drawn with no cut.
    #[inline]
    pub fn add(&mut self, world: &World, object: &Object, mut whole: Instance, scene: &mut Scene) {
        if let Some(own) = self.add_walls(world, object, &whole, &BTreeSet::new(), scene) {
            let kind = whole.geometry.kind();
            whole.scale = if kind == Kind::Mesh { Vec3::ONE } else { whole.scale };
            whole.geometry = Geometry::Fitted(own, kind);
        }
        // A cut that moves may leave nothing.
        if object.geometry.is_some() {
            scene.instances.push(whole);
        }
    }

    /// Adds the faces of the cutters that are not `hidden`, and returns the entity's own. `None` if it has no cut.
    #[inline]
    pub fn add_walls(
        &mut self,
        world: &World,
        object: &Object,
        whole: &Instance,
        hidden: &BTreeSet<EntityId>,
        scene: &mut Scene,
    ) -> Option<Arc<Mesh>> {
        let geometry = object.geometry.as_ref()?.own_part();
        let cut = geometry.cut.as_deref()?;
        let made = || (Arc::downgrade(geometry), Meshes::of(cut));
        let (_, meshes) = self.made.entry(Arc::as_ptr(geometry).addr()).or_insert_with(made);
        meshes.last_drawn = self.frame;
        // An artist's colours end at the cut, so its walls take the first of them.
        let first_color = whole.geometry.mesh().and_then(|mesh| mesh.parts.first()).map(|part| part.material.color);
        let color = whole.color * first_color.map_or(Vec3::ONE, |color| Vec3::from_slice(&color));
        for (wall, id) in meshes.walls.iter().zip(world.cutters_of(object.id)) {
            if !wall.triangles.is_empty() && !hidden.contains(&id) {
                scene.instances.push(Instance {
                    geometry: Geometry::Fitted(wall.clone(), Kind::Box),
                    scale: cut.whole.bounds.extents(),
                    color: world[id].def.color.map_or(color, linear),
                    atmosphere: 0.0,
                    ..whole.clone()
                });
            }
        }
        Some(meshes.own.clone())
    }
}

impl Meshes {
    fn of(cut: &Cut) -> Self {
        let mut faces = vec![Vec::new(); cut.cutters.len() + 1];
        for face in cut.faces() {
            faces[face.cutter.map_or(0, |index| index as usize + 1)].push(face);
        }
        let mesh = |(at, faces): (usize, Vec<Face>)| {
            let (pose, source) =
                cut.cutters.get(at.wrapping_sub(1)).map_or((&Pose::IDENTITY, &cut.whole), |it| (&it.0, &it.1));
            Arc::new(source.closed().map(|closed| mesh_of(faces, &closed.mesh, pose)).unwrap_or_default())
        };
        let mut walls: Vec<_> = with_threads(true, || faces.into_par_iter().enumerate().map(mesh).collect());
        Self { own: walls.remove(0), walls, last_drawn: 0 }
    }
}

/// Faces that all lie on `source`, which is at `pose`, with its normals. Only the whole's keep its materials.
fn mesh_of(mut faces: Vec<Face>, source: &Mesh, pose: &Pose) -> Mesh {
    let (is_wall, mut mesh) = (faces.first().is_none_or(|face| face.cutter.is_some()), Mesh::default());
    if is_wall {
        mesh.parts = vec![Part { triangles: 0..faces.len(), ..Part::default() }];
    } else {
        if source.parts.len() > 1 {
            faces.sort_by_key(|face| face.triangle);
        }
        let count_before = |triangle: usize| faces.partition_point(|face| (face.triangle as usize) < triangle);
        let kept = |Part { triangles, material }: &Part| Part {
            triangles: count_before(triangles.start)..count_before(triangles.end),
            material: material.clone(),
        };
        mesh.parts = source.parts.iter().map(kept).collect();
    }
    let count = 3 * faces.len();
    (mesh.positions, mesh.normals, mesh.uvs) =
        (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
    let order = if is_wall { [0, 2, 1] } else { [0, 1, 2] };
    mesh.triangles = (0..count as u32).step_by(3).map(|at| [at + order[0], at + order[1], at + order[2]]).collect();
    let (turn, back) = (Mat3::from_quat(pose.rotation), Mat3::from_quat(pose.rotation.inverse()));
    for face in faces {
        let [a, b, c] = source.triangles[face.triangle as usize];
        let corners @ [a, b, c] = [a as usize, b as usize, c as usize];
        let shares_at = barycentric([source.positions[a], source.positions[b], source.positions[c]]);
        let normals = turn * Mat3::from_cols(source.normals[a], source.normals[b], source.normals[c]);
        let uv = |at: usize| Vec2::from(source.uvs[at]);
        for position in face.corners {
            let shares = shares_at(back * (position - pose.translation));
            mesh.positions.push(position);
            mesh.normals.push(normals * shares);
            mesh.uvs.push((uv(a) * shares.x + uv(b) * shares.y + uv(c) * shares.z).into());
            if !is_wall && !source.details.is_empty() {
                let mix = |value: &dyn Fn(usize) -> f32| Vec3::from(corners.map(value)).dot(shares);
                mesh.details.push(Detail {
                    color: [0, 1, 2, 3].map(|part| mix(&|at| source.details[at].color[part].into()) as u16),
                    second_uv: [0, 1].map(|axis| mix(&|at| source.details[at].second_uv[axis])),
                    tangent: source.details[corners[shares.max_position()]].tangent,
                    ..Detail::default()
                });
            }
        }
    }
    mesh
}

/// Gives each corner's share in a point of a triangle.
#[inline(always)]
fn barycentric([a, b, c]: [Vec3; 3]) -> impl Fn(Vec3) -> Vec3 {
    let face = (b - a).cross(c - a);
    let inward = [face.cross(c - b), face.cross(a - c), face.cross(b - a)];
    move |point| {
        let areas = Vec3::new((point - b).dot(inward[0]), (point - c).dot(inward[1]), (point - a).dot(inward[2]));
        let areas = areas.max(Vec3::splat(1e-30));
        areas / areas.element_sum()
    }
}
