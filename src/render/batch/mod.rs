//! The half of drawing that needs no GPU: culls a scene's instances and groups them into draws.

pub mod models;
pub mod particles;
mod record;
mod water;

use super::deform::Deforms;
use super::scene::{Geometry, Instance, Kind, Scene};
use super::view::{SHADOW_REACH, View};
use crate::geometry::Vec3;
use models::Models;
use particles::Particles;
pub use record::Record;
use record::is_mirrored;
use std::ops::Range;

/// How far a round outline may stray, in pixels.
const OUTLINE_ERROR: f32 = 0.4;
/// A round halo looks wrong on anything but a sphere above this size, in metres.
const LARGEST_HALO: f32 = 4.0;

/// Which triangles to draw, by the way that they face the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Faces {
    Front,
    Back,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// The opaque parts, into each shadow map.
    Shadow,
    /// The opaque parts.
    Solid,
    /// Where the solid things hide it.
    Silhouette,
    /// The opaque parts of what has a silhouette. They come after it, so that it does not count as hiding itself.
    OverSilhouette,
    /// The see-through parts of an opaque instance.
    ClearParts,
    Clear,
    /// Colours what lies behind water, just before its near wall is drawn.
    WaterTint,
    Water,
    Halo,
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub style: Style,
    pub faces: Faces,
    pub model: usize,
    /// Counted through `Batches::records`.
    pub records: Range<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub instances: usize,
    /// Those in the camera's view.
    pub visible: usize,
    /// In every pass, shadows included.
    pub draw_calls: usize,
}

/// A model's opaque instances. They are uploaded in this order, so each pass draws one unbroken range.
#[derive(Clone, Copy)]
enum List {
    CastOnly,
    Silhouetted,
    SeenAndCast,
    SeenOnly,
    InsideOut,
    InsideOutMirrored,
}

struct Blended {
    distance: f32,
    order: usize,
    model: usize,
    style: Style,
    record: Record,
}

/// Keep one from frame to frame: once its lists have grown, `prepare` allocates nothing.
#[derive(Default)]
pub struct Batches {
    pub(super) models: Models,
    /// In drawing order within each style.
    pub(super) draws: Vec<Draw>,
    pub(super) particles: Particles,
    /// The colour of the water that the camera is in.
    pub(super) underwater: Option<Vec3>,
    opaque: Vec<[Vec<Record>; 6]>,
    blended: Vec<Blended>,
    sorted: Vec<Record>,
    atmospheres: Vec<Record>,
    halos: Vec<Record>,
}

impl Batches {
    /// `size` is the picture's, in pixels.
    pub fn prepare(&mut self, scene: &Scene, size: [u32; 2]) -> Stats {
        self.models.start_frame();
        self.opaque.resize_with(self.models.count(), Default::default);
        for list in self.opaque.iter_mut().flatten().chain([&mut self.atmospheres, &mut self.halos]) {
            list.clear();
        }
        self.blended.clear();
        self.underwater = None;

        let view = View::new(scene, size);
        let mut visible = 0;
        // Choosing lists and filling them are separate loops: in one, each write waits for the culling before it.
        let mut places = [None; 128];
        for instances in scene.instances.chunks(places.len()) {
            for (instance, place) in instances.iter().zip(&mut places) {
                *place = self.place(instance, &scene.deforms, &view, &mut visible);
            }
            for (instance, place) in instances.iter().zip(&places) {
                if let Some((model, list)) = *place {
                    self.opaque[model][list as usize].push(Record::new(instance, &view));
                }
            }
        }
        self.list_draws();
        self.particles.prepare(scene, &view);

        let sky = 1;
        let lines = [false, true].iter().filter(|top| scene.lines.iter().any(|line| line.on_top == **top)).count();
        let models: usize = self.draws.iter().map(|draw| self.calls(draw)).sum();
        Stats {
            instances: scene.instances.len(),
            visible,
            draw_calls: models + sky + self.particles.runs.len() + lines,
        }
    }

    /// Joined end to end, these are the instance buffer.
    pub(super) fn records(&self) -> impl Iterator<Item = &[Record]> {
        self.opaque.iter().flatten().chain([&self.atmospheres, &self.sorted, &self.halos]).map(Vec::as_slice)
    }

    /// Returns the model and list for an opaque instance, and deals with everything else.
    /// A position or scale that is NaN fails every test, and is left out.
    #[inline(always)]
    fn place(
        &mut self,
        instance: &Instance,
        deforms: &Deforms,
        view: &View,
        visible: &mut usize,
    ) -> Option<(usize, List)> {
        let (kind, mesh) = (instance.geometry.kind(), instance.geometry.mesh());
        let (mut middle, mut size) = (Vec3::ZERO, instance.scale.map(f32::abs));
        let (mut model, mut clear_parts) = (models::BOX, false);
        if let Some(mesh) = mesh {
            let scale = if let Geometry::Fitted(..) = instance.geometry { Vec3::ONE } else { instance.scale };
            let own;
            (model, own) = self.models.find(mesh, instance.texture.as_ref());
            let posed = instance.deform.and_then(|deform| deforms.posed_box(deform));
            let (own_centre, own_size) = posed.unwrap_or((own.centre, own.size));
            (middle, size) = (instance.pose.rotation * (own_centre * scale), scale.abs() * own_size);
            clear_parts = own.parts.clear > 0;
        }
        if let Some(deform) = instance.deform {
            (middle, size) = deforms.stretch_box(deform, middle, size);
        }
        let centre = instance.pose.translation - view.position + middle;
        if instance.glow > 0.0 || instance.atmosphere > 0.0 {
            // What is left of a round shape keeps the halo of the whole, and the walls of its cuts add none.
            match instance.geometry {
                Geometry::Fitted(_, Kind::Box) => {}
                Geometry::Fitted(..) => self.add_halos(instance, view, centre - middle, instance.scale),
                _ => self.add_halos(instance, view, centre, size),
            }
        }
        let radius = 0.5 * length(size);
        if kind != Kind::Box && mesh.is_none() {
            let round = 0.5 * if size.x > size.z { size.x } else { size.z };
            model = models::round(kind, round, (length(centre) - radius) * view.pixel * OUTLINE_ERROR);
        }
        if let (Some(texture), None) = (&instance.texture, mesh) {
            model = self.models.find_textured_shape(model, texture);
        }
        if model == self.opaque.len() {
            self.opaque.push(Default::default());
        }

        let (seen, casts) = view.sees(centre, radius);
        let opaque = instance.opacity >= 1.0 && !instance.water;
        if (!opaque || clear_parts) && seen && instance.opacity > 0.0 {
            self.add_blended(instance, view, model, length(centre), radius);
            *visible += usize::from(!opaque);
        }
        if !opaque {
            return None;
        }
        *visible += usize::from(seen);
        let list = match (seen, casts, instance.inside_out) {
            (true, _, false) if instance.silhouette => List::Silhouetted,
            (true, true, false) => List::SeenAndCast,
            (true, false, false) => List::SeenOnly,
            (false, true, false) => List::CastOnly,
            (true, _, true) if is_mirrored(instance) => List::InsideOutMirrored,
            (true, _, true) => List::InsideOut,
            (false, ..) => return None,
        };
        Some((model, list))
    }

    #[cold]
    fn add_blended(&mut self, instance: &Instance, view: &View, model: usize, distance: f32, radius: f32) {
        let style = match instance {
            Instance { water: true, .. } => Style::Water,
            Instance { opacity: 1.0.., .. } => Style::ClearParts,
            _ => Style::Clear,
        };
        let record = Record::new(instance, view);
        self.blended.push(Blended { distance, order: self.blended.len(), model, style, record });
        if instance.water && distance < radius && water::contains(instance, view.position) {
            self.underwater = Some(instance.color);
        }
    }

    #[cold]
    fn add_halos(&mut self, instance: &Instance, view: &View, centre: Vec3, size: Vec3) {
        let longest = size.max_element();
        let add = |list: &mut Vec<Record>, diameter: f32, solid: f32, color: Vec3| {
            if view.sees(centre, 0.5 * diameter).0 {
                list.push(Record::halo(centre, diameter, solid, color * instance.opacity.clamp(0.0, 1.0)));
            }
        };
        let kind = instance.geometry.kind();
        let middle = size.element_sum() - longest - size.min_element();
        let compact = longest < LARGEST_HALO && longest < 2.5 * middle && kind != Kind::Torus;
        if instance.glow > 0.0 && (compact || kind == Kind::Sphere) {
            add(&mut self.halos, 3.0 * longest, 0.0, instance.color * (1.5 * instance.glow.min(1.0).powi(2)));
        }
        if instance.atmosphere > 0.0 && kind == Kind::Sphere && !instance.inside_out {
            let diameter = longest + (0.3 * longest).min(12.0);
            let haze = instance.color.lerp(Vec3::new(0.2, 0.55, 1.0), 0.8);
            add(&mut self.atmospheres, diameter, longest / diameter, haze * (0.6 * instance.atmosphere.min(1.0)));
        }
    }

    fn list_draws(&mut self) {
        self.draws.clear();
        let mut next = 0;
        let mut take = |count: usize| {
            next += count as u32;
            next - count as u32..next
        };
        let mut draw = |style, faces, model, records: Range<u32>| {
            if !records.is_empty() {
                self.draws.push(Draw { style, faces, model, records });
            }
        };
        for (model, lists) in self.opaque.iter().enumerate() {
            let [cast, silhouetted, both, seen, inside_out, mirrored] = lists.each_ref().map(|list| take(list.len()));
            // Artists' meshes may be open.
            let faces = if Models::is_shared(model) { Faces::Front } else { Faces::Both };
            draw(Style::Shadow, faces, model, cast.start..both.end);
            draw(Style::Solid, faces, model, both.start..seen.end);
            draw(Style::Silhouette, faces, model, silhouetted.clone());
            draw(Style::OverSilhouette, faces, model, silhouetted);
            draw(Style::Solid, Faces::Back, model, inside_out);
            draw(Style::Solid, Faces::Front, model, mirrored);
        }
        draw(Style::Halo, Faces::Back, models::HALO, take(self.atmospheres.len()));

        self.blended.sort_unstable_by(|a, b| b.distance.total_cmp(&a.distance).then(a.order.cmp(&b.order)));
        self.sorted.clear();
        self.sorted.extend(self.blended.iter().map(|blended| blended.record));
        let first = take(self.sorted.len()).start;
        // Every far wall comes before any near one, so that things inside water or glass lie between its walls.
        for faces in [Faces::Back, Faces::Front] {
            let mut start = first;
            for run in self.blended.chunk_by(|a, b| (a.model, a.style) == (b.model, b.style)) {
                let records = start..start + run.len() as u32;
                start = records.end;
                if (run[0].style, faces) == (Style::Water, Faces::Front) {
                    draw(Style::WaterTint, faces, run[0].model, records.clone());
                }
                draw(run[0].style, faces, run[0].model, records);
            }
        }
        draw(Style::Halo, Faces::Front, models::HALO, take(self.halos.len()));
    }

    fn calls(&self, draw: &Draw) -> usize {
        let parts = self.models.parts(draw.model);
        match draw.style {
            Style::Shadow => parts.solid * SHADOW_REACH.len(),
            Style::Solid | Style::Silhouette | Style::OverSilhouette => parts.solid,
            Style::ClearParts => parts.clear,
            Style::Clear | Style::WaterTint | Style::Water | Style::Halo => parts.all,
        }
    }
}

/// `Vec3::length` calls out to libm for the simulation's sake, which is several times slower.
#[inline]
fn length(vector: Vec3) -> f32 {
    vector.length_squared().sqrt()
}
