//! A shape made ready for collisions and nearest-point queries.

mod compound;
mod cut;
#[cfg(test)]
mod tests;

pub use cut::Cut;

use super::shell::Shell;
use super::{Aabb, Gap, Mesh, Piece, Pose, Shape, Spline, TriangleTree, Vec3, prism};
use crate::diagnostic::Problem;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{SharedShape, TriMesh, TriMeshFlags};
use std::sync::{Arc, OnceLock};

/// How far a chain of capsules may stray from the curve that it stands for, in metres.
const CHAIN_ERROR: f32 = 0.004;
/// A flat mesh has no hull, so a body made from one is given this half thickness.
const LEAST_HALF_THICKNESS: f32 = 0.005;
/// A file of more triangles than this gets a `Shell`. Below it parry is quick enough, and its contacts are cheaper.
const MANY_TRIANGLES: usize = 20_000;

/// A geometry, and where it sits in another.
type Part = (Pose, Arc<Geometry>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    Scenery,
    Hollow,
    /// Has a volume, and so a mass.
    Body,
}

/// The true surface of an analytic shape.
#[derive(Debug)]
pub enum Outline {
    Convex(Piece),
    Stairs { profile: Vec<glamx::Vec2>, half: Vec3 },
    Torus { radius: f32, tube_radius: f32 },
    Tube { spline: Spline, radius: f32 },
}

impl Outline {
    /// `None` for a mesh.
    pub fn of(shape: &Shape) -> Option<Self> {
        let pose = Pose::IDENTITY;
        let lathed =
            |radius, top_radius, height: f32| Piece::Lathed { pose, radius, top_radius, half_height: height / 2.0 };
        Some(match *shape {
            Shape::Sphere { radius } => Self::Convex(Piece::Round { ends: [Vec3::ZERO; 2], radius }),
            Shape::Box { size } => Self::Convex(Piece::Box { pose, half: size / 2.0 }),
            Shape::Ramp { size } => Self::Convex(Piece::Wedge { pose, half: size / 2.0 }),
            Shape::Stairs { size, steps } => {
                Self::Stairs { profile: prism::stairs(size / 2.0, steps), half: size / 2.0 }
            }
            Shape::Capsule { radius, height } => {
                let end = Vec3::Y * (height / 2.0 - radius).max(0.0);
                Self::Convex(Piece::Round { ends: [-end, end], radius })
            }
            Shape::Cylinder { radius, height } => Self::Convex(lathed(radius, radius, height)),
            Shape::Cone { radius, height } => Self::Convex(lathed(radius, 0.0, height)),
            Shape::Torus { radius, tube_radius } => Self::Torus { radius, tube_radius },
            Shape::Tube { ref points, radius, closed } => Self::Tube { spline: Spline::new(points, closed), radius },
            Shape::Mesh { .. } => return None,
        })
    }

    pub fn gap(&self, point: Vec3) -> Gap {
        match self {
            Self::Convex(piece) => piece.gap_to_point(point),
            Self::Stairs { profile, half } => Gap::from_prism(point, profile, half.x),
            Self::Torus { radius, tube_radius } => {
                let on_ring = Vec3::new(point.x, 0.0, point.z).normalize_or(Vec3::X) * *radius;
                Gap::from_ball(point, on_ring, *tube_radius, Vec3::Y)
            }
            Self::Tube { spline, radius } => Gap::from_ball(point, spline.nearest(point), *radius, Vec3::Y),
        }
    }

    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Convex(piece) => piece.bounds(),
            Self::Stairs { half, .. } => Aabb::new(-half, *half),
            Self::Torus { radius, tube_radius } => {
                Aabb::from_half_extents(Vec3::ZERO, Vec3::new(*radius, 0.0, *radius)).loosened(*tube_radius)
            }
            Self::Tube { spline, radius } => spline.bounds().loosened(*radius),
        }
    }

    /// The convex links of a shape that is not convex itself.
    fn chain(&self) -> Option<SharedShape> {
        let (mut points, radius, is_closed) = match self {
            Self::Convex(_) => return None,
            Self::Stairs { profile, half } => {
                let step = |[front, back]: &[glamx::Vec2; 2]| {
                    let block = Aabb::new(Vec3::new(-half.x, -half.y, back.x), prism::lift(half.x, *front));
                    let [x, y, z] = block.half_extents().to_array();
                    (Pose::from_translation(block.center()), SharedShape::cuboid(x, y, z))
                };
                return Some(SharedShape::compound(profile[2..].as_chunks().0.iter().map(step).collect()));
            }
            Self::Torus { radius, tube_radius } => {
                let count = (std::f32::consts::PI * (radius / (2.0 * CHAIN_ERROR)).sqrt()).clamp(16.0, 720.0) as usize;
                let at = |index| libm::sincosf(std::f32::consts::TAU * index as f32 / count as f32);
                ((0..count).map(at).map(|(sin, cos)| Vec3::new(cos, 0.0, sin) * *radius).collect(), *tube_radius, true)
            }
            Self::Tube { spline, radius } => (spline.polyline(CHAIN_ERROR), *radius, spline.is_closed()),
        };
        if is_closed || points.len() < 2 {
            points.push(points[0]);
        }
        let links = points.windows(2).map(|ends| (Pose::IDENTITY, SharedShape::capsule(ends[0], ends[1], radius)));
        Some(SharedShape::compound(links.collect()))
    }
}

/// Some of a geometry's surface.
pub enum Side<'a> {
    Piece(Piece),
    Mesh(&'a Arc<TriangleTree>),
}

pub struct Geometry {
    pub shape: Shape,
    pub build: Build,
    pub collider: SharedShape,
    /// The same, as rapier is given it.
    pub for_bodies: SharedShape,
    pub bounds: Aabb,
    /// The centre of mass of a body.
    pub centre: Vec3,
    /// The radius of a ball about `centre` that is no wider than the shape.
    pub core: f32,
    /// The file's own mesh, before scaling.
    pub mesh: Option<Arc<Mesh>>,
    /// What has been taken out of `shape`.
    pub cut: Option<Box<Cut>>,
    outline: Option<Outline>,
    /// The faces of a body whose collider is made of hulls.
    hull: Option<TriMesh>,
    tree: OnceLock<Arc<TriangleTree>>,
    parts: Vec<Part>,
    stock: cut::Stock,
}

impl Geometry {
    pub fn new(shape: &Shape, mesh: Option<Arc<Mesh>>, build: Build) -> Result<Self, Problem> {
        let outline = Outline::of(shape);
        if mesh.as_ref().is_some_and(|mesh| mesh.triangles.is_empty()) {
            return Err(Problem::new("this mesh has no triangles to collide with", "export it with its faces"));
        }
        let (mut hull, mut large) = (None, None);
        let collider = match (shape, &mesh, build) {
            (Shape::Mesh { scale, .. }, Some(mesh), Build::Body) => {
                let (collider, faces) = hull_of(&scaled(mesh, *scale)?)?;
                hull = Some(faces);
                collider
            }
            (Shape::Mesh { scale, .. }, Some(mesh), _) => {
                let mirror = |[a, b, c]: [u32; 3]| if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
                let (points, triangles) = (scaled(mesh, *scale)?, mesh.triangles.iter().copied().map(mirror).collect());
                if mesh.triangles.len() > MANY_TRIANGLES {
                    let bare = Arc::new(TriMesh::new(points, triangles).map_err(|_| no_surface())?);
                    large = Some(bare.clone());
                    SharedShape(bare)
                } else {
                    shell(points, triangles)?
                }
            }
            (_, _, Build::Hollow) | (Shape::Tube { .. }, _, Build::Scenery) => {
                let Mesh { positions, triangles, .. } = Mesh::of_shape(shape);
                shell(positions, triangles)?
            }
            (&Shape::Sphere { radius }, ..) => SharedShape::ball(radius),
            (&Shape::Box { size }, ..) => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            (Shape::Ramp { .. }, ..) => {
                SharedShape::convex_hull(&Mesh::of_shape(shape).positions).ok_or_else(no_surface)?
            }
            (&Shape::Capsule { radius, height }, ..) if height <= radius * 2.0 => SharedShape::ball(radius),
            (&Shape::Capsule { radius, height }, ..) => SharedShape::capsule_y(height / 2.0 - radius, radius),
            (&Shape::Cylinder { radius, height }, ..) => SharedShape::cylinder(height / 2.0, radius),
            (&Shape::Cone { radius, height }, ..) => SharedShape::cone(height / 2.0, radius),
            _ => outline.as_ref().and_then(Outline::chain).ok_or_else(no_surface)?,
        };
        let bare = Self::bare(shape.clone(), build, collider);
        let centre = if build == Build::Body { bare.collider.mass_properties(1.0).local_com } else { Vec3::ZERO };
        let core = match (&hull, &outline) {
            (Some(hull), _) => depth_in_hull(hull, centre),
            (_, Some(Outline::Convex(Piece::Wedge { half, .. }))) if build != Build::Body => half.min_element(),
            (_, Some(outline @ Outline::Convex(_))) => outline.gap(centre).distance.abs(),
            _ => bare.bounds.half_extents().min_element(),
        };
        let mut geometry = Self { centre, core, mesh, outline, hull, ..bare };
        // A file is loaded on another thread, and the first tick should not wait for its tree.
        if let Some(tree) = geometry.outline.is_none().then(|| geometry.tree().clone())
            && let Some(mesh) = large
        {
            geometry.for_bodies = SharedShape::new(Shell::prepared(tree, mesh));
        }
        Ok(geometry)
    }

    fn bare(shape: Shape, build: Build, collider: SharedShape) -> Self {
        Self {
            shape,
            build,
            for_bodies: collider.clone(),
            bounds: collider.compute_local_aabb(),
            collider,
            centre: Vec3::ZERO,
            core: 0.0,
            mesh: None,
            cut: None,
            outline: None,
            hull: None,
            tree: OnceLock::new(),
            parts: Vec::new(),
            stock: cut::Stock::default(),
        }
    }

    fn tree(&self) -> &Arc<TriangleTree> {
        let build = |mesh: &TriMesh| TriangleTree::new(mesh.triangles().map(|it| [it.a, it.b, it.c]).collect());
        self.tree.get_or_init(|| Arc::new(self.triangles().map(build).unwrap_or_default()))
    }

    /// Whether the two collide alike, as when a mesh has been exported again with only its look changed.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_mesh = match (&self.mesh, &other.mesh) {
            (Some(a), Some(b)) => Arc::ptr_eq(a, b) || (a.positions == b.positions && a.triangles == b.triangles),
            (a, b) => a.is_none() && b.is_none(),
        };
        let has_same_parts = are_same(&self.parts, &other.parts) && are_same(self.cutters(), other.cutters());
        self.shape == other.shape && self.build == other.build && is_same_mesh && has_same_parts
    }

    pub fn cutters(&self) -> &[Part] {
        self.cut.as_ref().map_or(&[], |cut| &cut.cutters)
    }

    pub fn triangles(&self) -> Option<&TriMesh> {
        self.hull.as_ref().or(self.collider.as_trimesh()).or_else(|| self.collider.as_shape().map(Shell::mesh))
    }

    /// Whether it is only a surface, which things may be inside.
    pub fn is_shell(&self) -> bool {
        self.collider.as_trimesh().is_some() || self.collider.as_shape::<Shell>().is_some()
    }

    /// Whether it has no flat side for a box to settle on.
    pub fn is_curved(&self) -> bool {
        self.shape.box_size().is_none() || self.cutters().iter().any(|(_, cutter)| cutter.is_curved())
    }

    pub fn is_round(&self) -> bool {
        self.cut.is_none() && matches!(self.shape, Shape::Sphere { .. } | Shape::Capsule { .. })
    }

    /// Visits the convex pieces that may meet `region`. Both are in the shape's own frame.
    pub fn pieces(&self, region: &Aabb, mut visit: impl FnMut(Piece)) {
        self.sides(region, &mut |place, side| {
            let mut visit = |piece: Piece| visit(place.map_or(piece, |pose| piece.placed(pose)));
            let mut region = place.map_or(*region, |pose| region.transform_by(&pose.inverse()));
            match side {
                Side::Piece(piece) => visit(piece),
                Side::Mesh(tree) => tree.within(&mut region, &mut |corners, _| visit(Piece::Triangle(corners))),
            }
        });
    }

    /// The same with a mesh's triangles left together, and with the place of any part that each is in.
    pub fn sides(&self, region: &Aabb, visit: &mut impl FnMut(Option<&Pose>, Side)) {
        if !self.is_compound() {
            return self.own_sides(region, |side| visit(None, side));
        }
        for (pose, part) in &self.parts {
            let region = region.transform_by(&pose.inverse());
            if part.bounds.intersects(&region) {
                part.own_sides(&region, |side| visit(Some(pose), side));
            }
        }
    }

    fn own_sides(&self, region: &Aabb, mut visit: impl FnMut(Side)) {
        // A mesh's own triangles are no better than those that are left, and a body's hull is worse.
        let exact = self.cut.as_ref().filter(|cut| cut.whole.outline.is_some() && cut.spares(region));
        let source = exact.map_or(self, |cut| &cut.whole);
        if source.hull.is_some() || source.is_shell() {
            visit(Side::Mesh(source.tree()));
        } else if let Some(chain) = source.collider.as_compound() {
            for (pose, link) in chain.bvh().intersect_aabb(region).map(|index| &chain.shapes()[index as usize]) {
                if let Some(capsule) = link.as_capsule() {
                    visit(Side::Piece(Piece::Round {
                        ends: [capsule.segment.a, capsule.segment.b],
                        radius: capsule.radius,
                    }));
                } else if let Some(step) = link.as_cuboid() {
                    visit(Side::Piece(Piece::Box { pose: *pose, half: step.half_extents }));
                }
            }
        } else if let Some(Outline::Convex(piece)) = &source.outline {
            visit(Side::Piece(*piece));
        }
    }

    /// The nearest point of the surface, in the shape's own frame. On a mesh the distance is never negative.
    /// `hint` speeds up the next search; it never changes the answer.
    pub fn nearest(&self, point: Vec3, hint: &mut u32) -> Gap {
        if let Some(outline) = &self.outline {
            return outline.gap(point);
        }
        if let Some(gap) = self.cut.as_ref().map_or_else(|| self.nearest_of_parts(point), |cut| cut.exact_gap(point)) {
            return gap;
        }
        match (self.tree().nearest(point, hint), &self.cut) {
            (Some(corners), Some(cut)) => cut.gap_to_triangle(point, corners),
            (Some(corners), None) => Piece::Triangle(corners).gap_to_point(point),
            (None, _) => Gap::from_ball(point, Vec3::ZERO, 0.0, Vec3::Y),
        }
    }

    /// As `nearest`, but negative inside a mesh too, with the normal pointing out.
    pub fn signed_gap(&self, point: Vec3) -> Gap {
        let gap = self.nearest(point, &mut 0);
        if self.outline.is_none() && gap.distance >= 0.0 && self.contains(point) { gap.reversed() } else { gap }
    }

    pub fn signed_distance(&self, point: Vec3) -> f32 {
        self.signed_gap(point).distance
    }

    pub fn contains(&self, point: Vec3) -> bool {
        // A mesh body is its hull until it is cut.
        if let Some(cut) = self.cut.as_ref().filter(|cut| cut.whole.hull.is_none()) {
            return cut.contains(point);
        }
        let mesh = match (&self.outline, self.triangles()) {
            (Some(outline), _) => return outline.gap(point).distance <= 0.0,
            (None, Some(mesh)) if self.bounds.contains_local_point(point) => mesh,
            _ => return self.is_in_a_part(point),
        };
        // Real meshes have holes, so rays vote: from inside, they meet the backs of triangles.
        let rays = [(0.8, 0.5, 0.3), (-0.7, 0.4, -0.6), (0.2, -0.9, -0.4), (-0.5, -0.3, 0.8), (0.1, 0.9, -0.2)];
        let meets_a_back = |direction: &Vec3| {
            let ray = Ray::new(point, *direction);
            let first = mesh
                .bvh()
                .cast_ray(&ray, f32::MAX, |index, most| mesh.triangle(index).cast_local_ray(&ray, most, true));
            first.is_some_and(|(index, _)| mesh.triangle(index).scaled_normal().dot(*direction) > 0.0)
        };
        rays.map(Vec3::from).into_iter().filter(meets_a_back).count() >= 3
    }
}

fn are_same(own: &[Part], others: &[Part]) -> bool {
    let is_same = |((here, a), (there, b)): (&Part, &Part)| here == there && (Arc::ptr_eq(a, b) || a.is_same(b));
    own.len() == others.len() && own.iter().zip(others).all(is_same)
}

fn no_surface() -> Problem {
    Problem::new("this shape has no surface", "check its size and its `scale`")
}

fn scaled(mesh: &Mesh, scale: Vec3) -> Result<Vec<Vec3>, Problem> {
    let points: Vec<Vec3> = mesh.positions.iter().map(|point| *point * scale).collect();
    if points.iter().any(|point| point.abs().max_element() > 1e6) {
        return Err(Problem::new("this mesh reaches more than 1,000 km from its origin", "use a smaller `scale`"));
    }
    Ok(points)
}

fn shell(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<SharedShape, Problem> {
    // The one-sided flag would let bodies fall through from behind.
    let shape = SharedShape::trimesh_with_flags(points, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED);
    shape.ok().filter(|shape| shape.as_trimesh().is_some_and(|mesh| mesh.num_triangles() > 0)).ok_or_else(no_surface)
}

fn depth_in_hull(hull: &TriMesh, point: Vec3) -> f32 {
    hull.triangles().map(|it| Piece::Triangle([it.a, it.b, it.c]).gap_to_point(point).distance).fold(f32::MAX, f32::min)
}

fn hull_of(points: &[Vec3]) -> Result<(SharedShape, TriMesh), Problem> {
    let attempt = |points: &[Vec3]| {
        let (corners, faces) = parry3d::transformation::try_convex_hull(points).ok()?;
        let collider = SharedShape::convex_mesh(corners.clone(), &faces)?;
        let (mass, faces) = (collider.mass_properties(1.0), TriMesh::new(corners, faces).ok()?);
        let is_thick = mass.mass() > 0.0 && depth_in_hull(&faces, mass.local_com) > 1e-3;
        is_thick.then_some((collider, faces))
    };
    let thickened = || {
        let nudges = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        attempt(
            &nudges
                .flat_map(|nudge| points.iter().map(move |point| *point + nudge * LEAST_HALF_THICKNESS))
                .collect::<Vec<_>>(),
        )
    };
    // The hull builder gives up on some sets with many points in one plane. Their box is then close enough.
    let boxed = || attempt(&Aabb::from_points(points.iter().copied()).loosened(LEAST_HALF_THICKNESS).vertices());
    attempt(points).or_else(thickened).or_else(boxed).ok_or_else(|| {
        Problem::new(
            "no solid hull fits round this mesh",
            "give the body a simple `shape`, and draw the mesh with `model`",
        )
    })
}
