//! Numbers every mesh that can be drawn: the shared shapes at each level of detail, then the scene's own meshes.
//! A shape or a mesh with a `texture` counts as one more.

use crate::geometry::mesh::{Alpha, Material};
use crate::geometry::{Mesh, Shape, Vec3};
use crate::media::Image;
use crate::render::scene::Kind;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Arc, Weak};

/// Sides to a circle at each level of detail.
const SIDES: [usize; 5] = [12, 24, 48, 96, 192];
/// The coarsest sphere, on which halos are drawn.
pub const HALO: usize = 0;
pub const BOX: usize = Kind::Box as usize * SIDES.len();
const SHARED: usize = BOX + 1;
/// A mesh that its owner keeps but no scene names is dropped after this many frames.
const IDLE_FRAMES: u64 = 600;

/// The coarsest model of a round shape whose outline strays by no more than `error`.
#[inline]
pub fn round(kind: Kind, radius: f32, error: f32) -> usize {
    /// However near the camera is, this is close enough: in metres, and as a share of the radius.
    const ENOUGH: (f32, f32) = (0.005, 0.002);
    let share = |sides: usize| 0.5 * std::f32::consts::PI.powi(2) / (sides * sides) as f32;
    let too_coarse = |share: f32| radius * share > error && (radius * share > ENOUGH.0 || share > ENOUGH.1);
    kind as usize * SIDES.len() + SIDES[..4].iter().take_while(|sides| too_coarse(share(**sides))).count()
}

/// Capsules and tori are only their core line: the shader moves each vertex out along its normal.
pub fn shared_mesh(model: usize) -> Mesh {
    let (radius, height) = (0.5, 1.0);
    let shapes = [
        Shape::Sphere { radius },
        Shape::Cylinder { radius, height },
        Shape::Cone { radius, height },
        Shape::Capsule { radius, height: 2.0 },
        Shape::Torus { radius, tube_radius: 0.25 },
        Shape::Box { size: Vec3::ONE },
    ];
    let (shape, sides) = (&shapes[model / SIDES.len()], SIDES[model % SIDES.len()]);
    let mut mesh = Mesh::of_shape_with_sides(shape, &|of| if of < radius { (sides / 2).max(12) } else { sides });
    if let Shape::Capsule { radius: thickness, .. } | Shape::Torus { tube_radius: thickness, .. } = *shape {
        for (position, normal) in mesh.positions.iter_mut().zip(&mesh.normals) {
            *position -= *normal * thickness;
        }
    }
    mesh
}

/// Whether any of it is drawn with the solid things, and whether any with the see-through. As in `material.wgsl`.
pub fn passes(material: &Material) -> (bool, bool) {
    let blends = material.alpha == Alpha::Blend;
    (!blends || material.color[3] >= 0.98, blends)
}

/// One of the scene's own meshes. Its weak holds stop anything else from taking the same addresses.
pub struct Model {
    pub mesh: Weak<Mesh>,
    pub texture: Option<Weak<Image>>,
    /// No other model has had it.
    pub serial: u64,
    pub centre: Vec3,
    pub size: Vec3,
    pub parts: PartCounts,
    last_used: u64,
}

#[derive(Clone, Copy)]
pub struct PartCounts {
    pub all: usize,
    pub solid: usize,
    pub clear: usize,
}

#[derive(Default)]
pub struct Models {
    own: Vec<Option<Model>>,
    by_address: HashMap<(usize, usize), usize, BuildHasherDefault<AddressHasher>>,
    /// Those of the shared shapes that have been given a texture.
    shapes: HashMap<usize, Arc<Mesh>>,
    free: Vec<usize>,
    frame: u64,
    made: u64,
}

impl Models {
    pub fn count(&self) -> usize {
        SHARED + self.own.len()
    }

    pub fn is_shared(model: usize) -> bool {
        model < SHARED
    }

    pub fn own(&self, model: usize) -> Option<&Model> {
        self.own.get(model.checked_sub(SHARED)?)?.as_ref()
    }

    pub fn parts(&self, model: usize) -> PartCounts {
        self.own(model).map_or(PartCounts { all: 1, solid: 1, clear: 0 }, |own| own.parts)
    }

    pub fn start_frame(&mut self) {
        self.frame += 1;
        for (index, slot) in self.own.iter_mut().enumerate() {
            let is_unused = |own: &mut Model| {
                let is_gone = own.mesh.strong_count() == 0 || own.texture.iter().any(|it| it.strong_count() == 0);
                is_gone || self.frame - own.last_used > IDLE_FRAMES
            };
            if let Some(own) = slot.take_if(is_unused) {
                self.by_address.remove(&(own.mesh.as_ptr().addr(), own.texture.map_or(0, |it| it.as_ptr().addr())));
                self.free.push(index);
            }
        }
    }

    #[inline(always)]
    pub fn find(&mut self, mesh: &Arc<Mesh>, texture: Option<&Arc<Image>>) -> (usize, &Model) {
        let key = (Arc::as_ptr(mesh).addr(), texture.map_or(0, |texture| Arc::as_ptr(texture).addr()));
        let index = self.by_address.get(&key).copied().unwrap_or_else(|| self.make_room(key));
        let model = self.own[index].get_or_insert_with(|| Model::new(mesh, texture, self.made));
        model.last_used = self.frame;
        (SHARED + index, model)
    }

    #[cold]
    pub fn find_textured_shape(&mut self, shared: usize, texture: &Arc<Image>) -> usize {
        let mesh = self.shapes.entry(shared).or_insert_with(|| Arc::new(shared_mesh(shared))).clone();
        self.find(&mesh, Some(texture)).0
    }

    #[cold]
    fn make_room(&mut self, key: (usize, usize)) -> usize {
        let index = self.free.pop().unwrap_or_else(|| {
            self.own.push(None);
            self.own.len() - 1
        });
        self.by_address.insert(key, index);
        self.made += 1;
        index
    }
}

impl Model {
    #[cold]
    fn new(mesh: &Arc<Mesh>, texture: Option<&Arc<Image>>, serial: u64) -> Self {
        let first = mesh.positions.first().copied().unwrap_or_default();
        let (low, high) = mesh.positions.iter().fold((first, first), |(low, high), at| (low.min(*at), high.max(*at)));
        let passes = || mesh.parts.iter().map(|part| passes(&part.material));
        let (solid, clear) = (passes().filter(|it| it.0).count(), passes().filter(|it| it.1).count());
        Self {
            mesh: Arc::downgrade(mesh),
            texture: texture.map(Arc::downgrade),
            serial,
            centre: low.midpoint(high),
            size: high - low,
            parts: PartCounts { all: mesh.parts.len(), solid, clear },
            last_used: 0,
        }
    }
}

/// The standard hasher would take longer than all the other work on an instance.
#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes.iter() {
            self.write_usize(usize::from(*byte));
        }
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = (self.0 ^ address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
