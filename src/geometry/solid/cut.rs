//! What is left of a geometry once others are taken out of it.
//!
//! It is triangles, which only come near to a curve. So wherever the exact shapes can answer a question, they do.

use super::{Build, Geometry, Part, depth_in_hull, hull_of};
use crate::diagnostic::Problem;
use crate::geometry::boolean::{self, Closed, Face, GROWTH, Memo, PlacedPatch};
use crate::geometry::shell::{Shell, mesh_of};
use crate::geometry::{Aabb, BoundingVolume, Gap, Mesh, Piece, Pose, Shape, TriangleTree, Vec3};
use parry3d::shape::SharedShape;
use std::sync::{Arc, OnceLock};

/// How far a surface's triangles may lie from it, in metres.
const FACETS: f32 = 0.011;
/// A point that is this near to a cutter, in metres, goes with it.
const FLUSH: f32 = 2.0 * GROWTH;
/// The convex parts of a body may fill a hollow that is no deeper than this share of its size.
const FILLED: f32 = 0.01;

/// What a geometry keeps so that it can cut and be cut quickly.
#[derive(Default)]
pub struct Stock {
    closed: OnceLock<Option<Arc<Closed>>>,
    results: Memo<Geometry>,
}

pub struct Cut {
    pub whole: Arc<Geometry>,
    pub cutters: Vec<Part>,
    /// Of each cutter, in the frame of the whole.
    bounds: Vec<Aabb>,
    patches: Vec<PlacedPatch>,
}

impl Geometry {
    /// The geometry before any cut.
    pub fn whole(self: &Arc<Self>) -> &Arc<Self> {
        self.cut.as_ref().map_or(self, |cut| &cut.whole)
    }

    /// Its triangles, in metres. It fails for a mesh that can neither cut nor be cut.
    pub fn closed(&self) -> Result<&Arc<Closed>, Problem> {
        let closed = self.stock.closed.get_or_init(|| {
            let mesh = match (&self.shape, &self.mesh) {
                (Shape::Mesh { scale, .. }, Some(mesh)) => mesh.scaled(*scale),
                (shape, _) => Mesh::of_shape(shape),
            };
            Closed::new(mesh).map(Arc::new)
        });
        closed.as_ref().ok_or_else(|| {
            let what =
                if let Shape::Mesh { file, .. } = &self.shape { format!("`{file}`") } else { "the shape".into() };
            let hint = "close its holes and turn its faces outward, so that each edge has two faces";
            Problem::new(format!("{what} is not closed, so it can neither cut nor be cut"), hint)
        })
    }

    /// The whole, less these and no others. `None` if they leave nothing.
    pub fn without(self: &Arc<Self>, cutters: Vec<Part>) -> Result<Option<Arc<Self>>, Problem> {
        let whole = self.whole();
        if cutters.is_empty() {
            return Ok(Some(whole.clone()));
        }
        let is_same = |known: &Self| known.cut.as_ref().is_some_and(|cut| super::are_same(&cut.cutters, &cutters));
        if let Some(known) = whole.stock.results.find(is_same) {
            return Ok(Some(known));
        }
        let closed = cutters.iter().map(|(pose, it)| Ok((*pose, it.closed()?.clone())));
        let closed = closed.collect::<Result<Vec<_>, Problem>>()?;
        let bounds = cutters.iter().map(|(pose, it)| it.bounds.transform_by(pose).loosened(FACETS)).collect();
        let patches = whole.closed()?.without(&closed, whole.build != Build::Hollow);
        let tree = Arc::new(TriangleTree::joined(patches.iter().map(|(patch, _)| &patch.tree)));
        let cut = Cut { whole: whole.clone(), cutters, bounds, patches };
        let Some(around) = tree.bounds().map(|bounds| bounds.loosened(FACETS)) else { return Ok(None) };
        let bounds = around.intersection(&whole.bounds).unwrap_or(around);
        let made = if whole.build == Build::Body {
            let parts = whole.closed()?.convex_parts_without(&closed, FILLED * bounds.extents().max_element());
            let hulls = parts.iter().filter_map(|corners| Some((Pose::IDENTITY, hull_of(corners).ok()?.0)));
            let hulls: Vec<_> = hulls.collect();
            if hulls.is_empty() {
                return Ok(None);
            }
            let (collider, surface) = (SharedShape::compound(hulls), mesh_of(&tree));
            let centre = collider.mass_properties(1.0).local_com;
            let core = if cut.contains(centre) { depth_in_hull(&surface, centre) } else { whole.core };
            Self { centre, core, hull: Some(surface), ..Self::bare(whole.shape.clone(), Build::Body, collider) }
        } else {
            let collider = SharedShape::new(Shell::new(tree.clone()));
            Self { core: whole.core, ..Self::bare(whole.shape.clone(), whole.build, collider) }
        };
        let made = Self { bounds, tree: tree.into(), mesh: whole.mesh.clone(), cut: Some(Box::new(cut)), ..made };
        Ok(Some(whole.stock.results.keep(made)))
    }

    /// Whether a point is in what is left of a solid shape, which its triangles alone cannot say.
    pub fn is_cut_solid_at(&self, point: Vec3) -> bool {
        self.cut.as_ref().is_some_and(|cut| !cut.whole.is_shell() && cut.contains(point))
    }
}

impl Cut {
    pub fn faces(&self) -> impl Iterator<Item = Face> {
        boolean::faces(&self.patches)
    }

    /// About how much memory its geometry may take: a triangle's corners, twice over, and its share of two trees.
    pub fn bytes(&self) -> usize {
        160 * self.patches.iter().map(|(patch, _)| patch.faces.len()).sum::<usize>()
    }

    /// The gap to each cutter that may be within `reach` of a point, with its index.
    fn gaps_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (usize, Gap)> {
        let region = Aabb::from_half_extents(point, Vec3::splat(reach));
        let near = self.bounds.iter().enumerate().filter(move |(_, bounds)| bounds.intersects(&region));
        near.map(move |(index, _)| {
            let (pose, cutter) = &self.cutters[index];
            (index, cutter.signed_gap(pose.inverse_transform_point(point)).placed(pose))
        })
    }

    /// Whether a cutter, by its index, lies clear of the whole.
    pub fn is_missed_by(&self, cutter: usize) -> bool {
        self.patches.iter().all(|(_, indices)| !indices.contains(&(cutter as u32)))
    }

    /// Whether a point is in a cutter.
    pub fn removes(&self, point: Vec3) -> bool {
        self.gaps_near(point, 0.0).any(|(_, gap)| gap.distance < FLUSH)
    }

    pub(super) fn contains(&self, point: Vec3) -> bool {
        self.whole.contains(point) && (self.whole.build == Build::Hollow || !self.removes(point))
    }

    /// Whether the whole's own pieces are right for a region.
    pub(super) fn spares(&self, region: &Aabb) -> bool {
        let mut near = self.bounds.iter().zip(&self.cutters).filter(|(bounds, _)| bounds.intersects(region));
        near.all(|(bounds, (pose, cutter))| {
            let common = Aabb::new(bounds.mins.max(region.mins), bounds.maxs.min(region.maxs));
            let clearance = cutter.outline.as_ref().map(|it| it.gap(pose.inverse_transform_point(common.center())));
            clearance.is_some_and(|gap| gap.distance > common.half_extents().length() + FACETS)
        })
    }

    /// No point that is left is nearer than the whole is, or than the wall of a cutter that holds `point`. So if the
    /// farthest of those nearest points is still there, it is the answer.
    pub(super) fn exact_gap(&self, point: Vec3) -> Option<Gap> {
        let outline = self.whole.outline.as_ref()?;
        let mut best = (None, outline.gap(point));
        if self.whole.build != Build::Hollow {
            for (index, gap) in self.gaps_near(point, (-best.1.distance).max(0.0)) {
                if -gap.distance > best.1.distance {
                    best = (Some(index), gap.reversed());
                }
            }
        }
        let (cutter, gap) = best;
        let is_in_whole = cutter.is_none() || outline.gap(gap.point).distance < -FLUSH;
        let mut others = self.gaps_near(gap.point, 0.0).filter(|(index, _)| Some(*index) != cutter);
        (is_in_whole && others.all(|(_, other)| other.distance >= FLUSH)).then_some(gap)
    }

    /// The gap to its nearest triangle, with the sign that the whole would give it.
    pub(super) fn gap_to_triangle(&self, point: Vec3, corners @ [a, b, c]: [Vec3; 3]) -> Gap {
        let (gap, face) = (Piece::Triangle(corners).gap_to_point(point), (b - a).cross(c - a).normalize_or_zero());
        let facing = gap.normal.dot(face);
        let is_over_face = facing.abs() > 0.999 || self.whole.build == Build::Hollow;
        let is_inside = || if is_over_face { facing < 0.0 } else { self.contains(point) };
        if self.whole.outline.is_some() && is_inside() { gap.reversed() } else { gap }
    }
}
