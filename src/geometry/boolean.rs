//! Takes closed meshes out of one another, with Manifold.
//!
//! A boolean costs by the size of its meshes, however little of them it changes. So a solid is halved again and again
//! into cells, each is cut alone, and a cutter that moves only has the cells round it cut again.

use super::mesh::weld;
use super::{Aabb, BoundingVolume, Mesh, Pose, TriangleTree, Vec3};
use crate::threads::with_threads;
use manifold_rust::linalg::{Mat3x4, Vec3 as Point};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64};
use parry3d::query::details::intersection_test_support_map_support_map_with_params as find_way_apart;
use parry3d::query::gjk::{CsoPoint, VoronoiSimplex};
use parry3d::shape::SupportMap;
use rayon::prelude::*;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

/// A cutter grows by this many metres on every side, so that a face that is flush but for rounding leaves no film.
pub const GROWTH: f32 = 5e-5;
/// A cell is halved if it has more triangles than this, or its small cutters have six times as many.
const CELL_TRIANGLES: usize = 450;
const MOST_HALVINGS: u32 = 16;
/// Where a cell is halved. Off the middle, since designers put faces and rays there.
const HALFWAY: f64 = 0.4871;
/// In metres.
const HULL_MARGIN: f32 = 0.05;
/// Labels for Manifold's triangles. A cutter's is its index.
const WHOLE: i32 = i32::MAX;
const BETWEEN_CELLS: i32 = i32::MAX - 1;

/// Results that are still in use somewhere, to be found again by what they were made from.
pub struct Memo<T>(Mutex<Vec<Weak<T>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().rev().filter_map(Weak::upgrade).find(|it| is_wanted(it))
    }

    pub fn keep(&self, made: T) -> Arc<T> {
        let (made, mut known) = (Arc::new(made), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        known.retain(|it| it.strong_count() > 0);
        known.push(Arc::downgrade(&made));
        made
    }
}

/// A closed mesh, ready to cut or be cut.
pub struct Closed {
    pub mesh: Mesh,
    root: Cell,
    grown: OnceLock<Manifold>,
}

/// A triangle of what is left, counter-clockwise seen from outside.
#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [Vec3; 3],
    /// The cutter that made it, if any.
    pub cutter: Option<u32>,
    /// The triangle that it is part of, in the mesh of that cutter or else of the whole.
    pub triangle: u32,
}

/// What some cutters leave of one cell.
pub struct Patch {
    cutters: Vec<(Pose, Arc<Closed>)>,
    /// Others that were near it, and were found to miss it.
    misses: Vec<(Pose, Arc<Closed>)>,
    pub faces: Vec<Face>,
    /// Of the faces that things collide with.
    pub tree: TriangleTree,
}

/// A patch, and the indices of its cutters among all.
pub type PlacedPatch = (Arc<Patch>, Vec<u32>);

struct Cell {
    solid: Manifold,
    bounds: Aabb,
    halves: OnceLock<Box<[Cell; 2]>>,
    patches: Memo<Patch>,
}

struct Cutter<'a> {
    index: u32,
    pose: Pose,
    closed: &'a Arc<Closed>,
    bounds: Aabb,
    placed: OnceLock<Manifold>,
}

/// The cutters that meet a cell, and those that are only near it.
type Sorted<'a, 'b> = [Vec<&'a Cutter<'b>>; 2];

fn point(from: Vec3) -> Point {
    Point::new(from.x.into(), from.y.into(), from.z.into())
}

fn vector(from: Point) -> Vec3 {
    Vec3::new(from.x as f32, from.y as f32, from.z as f32)
}

fn bounds(solid: &Manifold) -> Aabb {
    let found = solid.bounding_box();
    Aabb::new(vector(found.min), vector(found.max))
}

/// Manifold's own labels come from a counter that threads share.
fn labelled(solid: Manifold, label: i32) -> Manifold {
    let mut inner = solid.into_impl();
    for triangle in &mut inner.mesh_relation.tri_ref {
        triangle.original_id = label;
    }
    Manifold::from_impl(inner)
}

fn triangles(solid: &Manifold) -> impl Iterator<Item = [Vec3; 3]> {
    let inner = solid.as_impl();
    let corners = inner.halfedge.as_chunks::<3>().0.iter();
    let start = |edge: &manifold_rust::types::Halfedge| vector(inner.vert_pos[edge.start_vert as usize]);
    corners.map(move |[a, b, c]| [start(a), start(b), start(c)])
}

/// `None` unless the mesh is closed. Each of its faces is first moved out by `growth`.
fn import(mesh: &Mesh, growth: f32) -> Option<Manifold> {
    let welded = weld(mesh.positions.iter().copied());
    let corners: Vec<[usize; 3]> = mesh.triangles.iter().map(|it| it.map(|at| welded[at as usize] as usize)).collect();
    let mut offsets = vec![Vec3::ZERO; welded.len()];
    // A second pass and a third finish the corners where faces meet sharply.
    for triangle in corners.iter().cycle().take(if growth > 0.0 { 3 * corners.len() } else { 0 }) {
        let [a, b, c] = triangle.map(|at| mesh.positions[at]);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for at in triangle {
            let lacking = growth - offsets[*at].dot(normal);
            offsets[*at] += normal * lacking.max(0.0);
        }
    }
    let moved = mesh.positions.iter().zip(offsets).map(|(at, offset)| at.as_dvec3() + offset.as_dvec3());
    let solid = Manifold::from_mesh_gl64(&MeshGL64 {
        num_prop: 3,
        vert_properties: moved.flat_map(|at| at.to_array()).collect(),
        tri_verts: corners.as_flattened().iter().map(|at| *at as u64).collect(),
        face_id: (0..corners.len() as u64).collect(),
        ..MeshGL64::default()
    });
    if solid.status() != Error::NoError || !faces_out(&solid) {
        return None;
    }
    // A model is often several solids pushed into one another.
    let parts = solid.decompose();
    let is_heap = parts.len() > 1 && parts.iter().all(faces_out);
    Some(if is_heap { united(&parts) } else { solid })
}

/// Manifold's own volume has no sign.
fn faces_out(solid: &Manifold) -> bool {
    triangles(solid).map(|it| it.map(|at| at.as_dvec3())).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 0.0
}

fn united(parts: &[Manifold]) -> Manifold {
    match parts.split_at(parts.len() / 2) {
        ([], only) => labelled(only[0].clone(), WHOLE),
        (some, others) => united(some).union(&united(others)),
    }
}

impl Closed {
    /// `None` for a mesh with a hole, or with no volume.
    pub fn new(mesh: Mesh) -> Option<Self> {
        Some(Self { root: Cell::new(labelled(import(&mesh, 0.0)?, WHOLE)), mesh, grown: OnceLock::new() })
    }

    /// What these cutters leave. It does not depend on what has been cut before. A shell `has_walls` round no hole.
    pub fn without(&self, cutters: &[(Pose, Arc<Closed>)], has_walls: bool) -> Vec<PlacedPatch> {
        let cutters: Vec<Cutter> =
            (0..).zip(cutters).map(|(index, (pose, it))| Cutter::new(index, *pose, it)).collect();
        let mut cells = Vec::new();
        self.root.divide(&cutters.iter().collect::<Vec<_>>(), MOST_HALVINGS, &mut cells);
        let sorted: Vec<_> = cells.into_iter().map(|(cell, near)| (cell, cell.sort_out(near))).collect();
        let known: Vec<_> = sorted.iter().map(|(cell, [hits, _])| cell.known_patch(hits)).collect();
        let patch = |((cell, [hits, misses]), known): (&(&Cell, Sorted), Option<_>)| {
            let patch = known.unwrap_or_else(|| cell.patches.keep(cell.patch(hits, misses, has_walls)));
            (patch, hits.iter().map(|it| it.index).collect())
        };
        if known.iter().filter(|it| it.is_none()).count() < 2 {
            return sorted.iter().zip(known).map(patch).collect();
        }
        with_threads(true, || sorted.par_iter().zip(known).with_max_len(1).map(patch).collect())
    }

    /// The corners of convex parts that make up what these cutters leave, to within `tolerance` metres.
    pub fn convex_parts_without(&self, cutters: &[(Pose, Arc<Closed>)], tolerance: f32) -> Vec<Vec<Vec3>> {
        let cut = |left: Manifold, (pose, it): &(Pose, Arc<Closed>)| left.difference(Cutter::new(0, *pose, it).solid());
        let (mut waiting, mut parts) = (vec![cutters.iter().fold(self.root.solid.clone(), cut)], Vec::new());
        while let Some(solid) = waiting.pop() {
            let corners: Vec<Vec3> = solid.as_impl().vert_pos.iter().copied().map(vector).collect();
            let room = MOST_PARTS.saturating_sub(parts.len() + waiting.len());
            match deepest_face(&solid, &corners).filter(|(depth, ..)| *depth > tolerance && room > 1) {
                Some((_, normal, offset)) => {
                    // A little in front of the face, which then stays whole.
                    let (front, back) = solid.split_by_plane(point(normal), f64::from(offset + 2.0 * GROWTH));
                    waiting.extend([front, back].iter().flat_map(Manifold::decompose).filter(|it| !it.is_empty()));
                }
                None => parts.push(corners),
            }
        }
        parts
    }
}

/// Past this many, the parts that are left count as convex.
const MOST_PARTS: usize = 512;

/// The face that has a corner farthest in front of it: how far, and its plane.
fn deepest_face(solid: &Manifold, corners: &[Vec3]) -> Option<(f32, Vec3, f32)> {
    let plane = |([a, b, c], normal): ([Vec3; 3], &Point)| {
        let (normal, is_sliver) = (vector(*normal), is_sliver([a, b, c], 20.0 * GROWTH));
        let reach = corners.iter().map(|corner| corner.dot(normal)).fold(f32::MIN, f32::max);
        (!is_sliver).then_some((reach - a.dot(normal), normal, a.dot(normal)))
    };
    triangles(solid).zip(&solid.as_impl().face_normal).filter_map(plane).max_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether a triangle is narrower than `width`.
fn is_sliver([a, b, c]: [Vec3; 3], width: f32) -> bool {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    (b - a).cross(c - a).length_squared() <= width * width * longest
}

/// The faces of these patches, with each `cutter` an index among all.
pub fn faces(patches: &[PlacedPatch]) -> impl Iterator<Item = Face> {
    patches.iter().flat_map(|(patch, indices)| {
        patch.faces.iter().map(|face| Face { cutter: face.cutter.map(|own| indices[own as usize]), ..*face })
    })
}

impl<'a> Cutter<'a> {
    fn new(index: u32, pose: Pose, closed: &'a Arc<Closed>) -> Self {
        let bounds = closed.root.bounds.transform_by(&pose).loosened(10.0 * GROWTH);
        Self { index, pose, closed, bounds, placed: OnceLock::new() }
    }

    fn is(&self, (pose, closed): &(Pose, Arc<Closed>)) -> bool {
        self.pose == *pose && Arc::ptr_eq(self.closed, closed)
    }

    fn solid(&self) -> &Manifold {
        self.placed.get_or_init(|| {
            let Closed { mesh, root, grown } = &**self.closed;
            let grown = grown.get_or_init(|| import(mesh, GROWTH).unwrap_or_else(|| root.solid.clone()));
            let turn = self.pose.rotation.as_dquat().normalize();
            let [x, y, z] = glamx::DVec3::AXES.map(|axis| turn * axis).map(|it| Point::new(it.x, it.y, it.z));
            labelled(grown.transform(&Mat3x4::from_cols(x, y, z, point(self.pose.translation))), self.index as i32)
        })
    }
}

impl Cell {
    fn new(solid: Manifold) -> Self {
        Self { bounds: bounds(&solid), solid, halves: OnceLock::new(), patches: Memo::default() }
    }

    /// Adds the cells that are small enough to cut, each with the cutters that may meet it.
    fn divide<'a, 'b>(
        &'a self,
        cutters: &[&'b Cutter<'b>],
        halvings: u32,
        cells: &mut Vec<(&'a Self, Vec<&'b Cutter<'b>>)>,
    ) {
        let near: Vec<&Cutter> = cutters.iter().copied().filter(|it| it.bounds.intersects(&self.bounds)).collect();
        let width = self.bounds.extents().max_element();
        let small = near.iter().filter(|it| 2.0 * it.bounds.extents().max_element() < width);
        let is_crowded = small.skip(1).map(|it| it.closed.mesh.triangles.len()).sum::<usize>() > 6 * CELL_TRIANGLES;
        if halvings > 0 && !near.is_empty() && (is_crowded || self.solid.num_tri() > CELL_TRIANGLES) {
            for half in self.halves().iter().filter(|half| !half.solid.is_empty()) {
                half.divide(&near, halvings - 1, cells);
            }
        } else {
            cells.push((self, near));
        }
    }

    /// By their hulls, since round shapes' boxes meet far more often.
    fn sort_out<'a, 'b>(&self, near: Vec<&'a Cutter<'b>>) -> Sorted<'a, 'b> {
        let latest = self.patches.find(|_| true);
        let (hits, misses) = near.into_iter().partition(|cutter| match &latest {
            Some(patch) if patch.cutters.iter().any(|it| cutter.is(it)) => true,
            Some(patch) if patch.misses.iter().any(|it| cutter.is(it)) => false,
            _ => Hull(&self.solid).may_meet(&Hull(&cutter.closed.root.solid), &cutter.pose),
        });
        [hits, misses]
    }

    fn known_patch(&self, cutters: &[&Cutter]) -> Option<Arc<Patch>> {
        self.patches
            .find(|it| it.cutters.len() == cutters.len() && cutters.iter().zip(&it.cutters).all(|(a, b)| a.is(b)))
    }

    fn halves(&self) -> &[Cell; 2] {
        self.halves.get_or_init(|| {
            let (own, axis) = (self.solid.bounding_box(), self.bounds.extents().max_position());
            let (corner, mut size) = (own.min - Point::splat(1.0), own.size() + Point::splat(2.0));
            size[axis] = 1.0 + own.size()[axis] * HALFWAY;
            let (low, high) = self.solid.split(&labelled(Manifold::cube(size, false).translate(corner), BETWEEN_CELLS));
            Box::new([Cell::new(low), Cell::new(high)])
        })
    }

    fn patch(&self, cutters: &[&Cutter], misses: &[&Cutter], has_walls: bool) -> Patch {
        let mut cut = None;
        for cutter in cutters {
            cut = Some(cut.as_ref().unwrap_or(&self.solid).difference(cutter.solid()));
        }
        let left = cut.as_ref().unwrap_or(&self.solid);
        let sources = triangles(left).zip(&left.as_impl().mesh_relation.tri_ref);
        let faces = sources.filter(|(_, source)| source.original_id != BETWEEN_CELLS).map(|(corners, source)| Face {
            corners,
            cutter: cutters.iter().position(|it| it.index as i32 == source.original_id).map(|at| at as u32),
            triangle: source.face_id as u32,
        });
        let faces: Vec<Face> = faces.filter(|face| has_walls || face.cutter.is_none()).collect();
        // A step as low as a cutter's growth would only be something to trip on.
        let corners = faces.iter().map(|face| face.corners).filter(|corners| !is_sliver(*corners, 2.0 * GROWTH));
        let [cutters, misses] =
            [cutters, misses].map(|all| all.iter().map(|it| (it.pose, it.closed.clone())).collect());
        Patch { tree: TriangleTree::new(corners.collect()), faces, cutters, misses }
    }
}

/// A solid's convex hull, with a margin for rounding.
struct Hull<'a>(&'a Manifold);

impl Hull<'_> {
    /// Parry's search may stall and say that they are apart, so its plane is checked.
    fn may_meet(&self, other: &Self, pose: &Pose) -> bool {
        let (meets, way) = find_way_apart(pose, self, other, &mut VoronoiSimplex::new(), None);
        let is_apart = !meets && CsoPoint::from_shapes(pose, self, other, way).point.dot(way) < 0.0;
        !is_apart
    }
}

impl SupportMap for Hull<'_> {
    fn local_support_point(&self, way: Vec3) -> Vec3 {
        let corners = self.0.as_impl().vert_pos.iter().map(|corner| vector(*corner));
        let farther = |best: (f32, Vec3), it: Vec3| if it.dot(way) > best.0 { (it.dot(way), it) } else { best };
        corners.fold((f32::MIN, Vec3::ZERO), farther).1 + way.normalize_or_zero() * HULL_MARGIN
    }
}
