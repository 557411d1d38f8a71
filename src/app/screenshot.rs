//! A picture of a level with no window, as a player would see it.

use super::hud;
use super::painter::Painter;
use crate::diagnostic::{Diagnostic, Problem};
use crate::geometry::Vec3;
use crate::output::{Format, Output};
use crate::project::export::Reach;
use crate::render::{Camera, Gpu, Renderer};
use crate::runtime::Runtime;
use crate::view::View;
use crate::view::camera::{self, Free, Moment};
use crate::view::map::Map;
use std::path::Path;

/// Text is laid out as in a window of this height, whatever the picture's.
const LAYOUT_HEIGHT: f32 = 720.0;

pub struct Screenshot {
    size: [u32; 2],
    view: View,
    painter: Painter,
    map: Option<Map>,
}

impl Screenshot {
    /// Opens the graphics adapter, so that a run that cannot end in a picture does not begin.
    pub fn new(size: [u32; 2], has_overlays: bool) -> Result<Self, Diagnostic> {
        let mut view = View::default();
        view.overlays.is_on = has_overlays;
        Ok(Self { size, view, map: None, painter: Gpu::headless(|gpu| Painter::new(gpu, Renderer::OFFSCREEN))? })
    }

    fn moment(&self, dt: f32) -> Moment {
        Moment { alpha: 1.0, dt, look: [0.0; 2], aspect: self.size[0] as f32 / self.size[1] as f32 }
    }

    /// Call at the start and after every tick, so that the camera eases as it would in the window.
    pub fn follow(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        self.view.director.camera(&world, self.moment(world.dt()));
    }

    /// Paints what a search has found, in place of the game's own text, and backs off until all of it shows.
    pub fn show_map(&mut self, runtime: &Runtime, map: Map) {
        let world = runtime.world();
        let (bounds, fov) = (map.bounds(&world).unwrap_or_else(|| camera::bounds(&world)), world.settings.camera.fov);
        let camera = Camera { fov, ..camera::overview(&bounds, fov, self.moment(0.0).aspect) };
        (self.view.director.free, self.map) = (Some(Free::new(camera)), Some(map));
    }

    /// Puts the camera at `from`, or aims it at `target`, or both. With no target it looks at the player or the level.
    pub fn aim(&mut self, runtime: &Runtime, from: Option<Vec3>, target: Option<Vec3>) {
        if from.is_none() && target.is_none() {
            return;
        }
        let world = runtime.world();
        let own = self.view.director.camera(&world, self.moment(0.0));
        let subject = || match (self.map.as_ref().and_then(|map| map.bounds(&world)), world.player()) {
            (None, Some(player)) => world.pose(player).translation,
            (mapped, _) => mapped.unwrap_or_else(|| camera::bounds(&world)).center(),
        };
        let (position, target) = (from.unwrap_or(own.position), target.unwrap_or_else(subject));
        let is_vertical = (target - position).normalize_or_zero().y.abs() > 0.9999;
        let up = match from {
            Some(_) if is_vertical => Vec3::NEG_Z,
            Some(_) => Vec3::Y,
            None => own.rotation * Vec3::Y,
        };
        self.view.director.free = Some(Free::new(Camera { fov: own.fov, ..Camera::looking_at(position, target, up) }));
    }

    /// Writes a PNG, and returns warnings about what could not be shown.
    pub fn save(mut self, runtime: &Runtime, path: &Path) -> Result<Vec<Diagnostic>, Diagnostic> {
        let output = Output::claim(path, Format::PICTURE)?;
        output.spare(runtime.world().level.assets.files().keys())?;
        if path.exists() {
            output.spare(Reach::of_project(runtime.world().level.path()).files().keys())?;
        }
        if runtime.world().player().is_none() {
            self.view.director.cut();
        }
        self.view.compose(runtime, self.moment(0.0));
        let (world, scale) = (runtime.world(), (self.size[1] as f32 / LAYOUT_HEIGHT).clamp(0.5, 8.0));
        if let Some(map) = &self.map {
            Map::darken(&mut self.view.scene);
            map.paint(&world, 1.0, &mut self.view.scene);
            self.view.overlays.legend.extend(map.legend());
        }
        let mut input = egui::RawInput::default();
        let size = egui::vec2(self.size[0] as f32, self.size[1] as f32) / scale;
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        let mut warnings = Vec::new();
        let shapes = self.painter.egui.run_ui(input, |ui| {
            let screen = ui.ctx().content_rect();
            let sight = hud::Sight { scene: &self.view.scene, alpha: 1.0 };
            if self.map.is_none() {
                warnings.extend(hud::screen(ui.painter(), screen, &world, &sight).warnings);
            }
            hud::legend(ui.painter(), screen, &self.view.overlays.legend);
        });
        let interface = self.painter.prepare(shapes);
        let picture = self.painter.capture(&self.view.scene, &interface, self.size);
        let picture = picture.map_err(|error| Problem::new(error.message, error.hint))?;
        let mut png = std::io::Cursor::new(Vec::new());
        let encoded = image::DynamicImage::from(picture).into_rgb8().write_to(&mut png, image::ImageFormat::Png);
        encoded.map_err(|error| output.cannot_write(&std::io::Error::other(error)))?;
        output.write(png.get_ref())?;
        Ok([warnings, self.view.mesh_warnings(&world, self.painter.renderer.take_warnings())].concat())
    }
}
