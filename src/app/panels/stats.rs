//! Where a tick's time goes, by stage and by script, and what the run holds in memory.

use super::{BLUE, FAINT, GOLD};
use crate::diagnostic::printable;
use crate::level::paths;
use crate::project::Session;
use crate::runtime::{Costs, HISTORY_BUDGET};
use egui::{Color32, RichText, Ui, vec2};

/// Each figure is the mean over this many seconds.
const PERIOD: f32 = 0.5;
const MOST_SCRIPTS: usize = 8;

#[derive(Default)]
pub struct Stats {
    pub is_open: bool,
    costs: Costs,
    frames_a_second: f32,
    /// Frames and seconds since the figures were last taken.
    counted: (f32, f32),
}

impl Stats {
    pub fn update(&mut self, session: &mut Session, dt: f32) {
        let Some(runtime) = &mut session.runtime else { return };
        self.counted = (self.counted.0 + 1.0, self.counted.1 + dt);
        if self.counted.1 >= PERIOD || self.is_open != runtime.profile.is_some() {
            let (frames, seconds) = std::mem::take(&mut self.counted);
            self.frames_a_second = frames / seconds.max(1e-3);
            // While paused, the last figures stay to be read.
            let costs = runtime.measure(self.is_open);
            if costs.stages.iter().any(|(_, seconds)| *seconds > 0.0) {
                self.costs = costs;
            }
        }
    }

    pub fn ui(&self, ui: &Ui, session: &Session, frame: egui::Frame) {
        let (true, Some(runtime)) = (self.is_open, &session.runtime) else { return };
        let (corner, style) = (ui.available_rect_before_wrap().right_top() + vec2(-12.0, 12.0), ui.style().clone());
        let area = egui::Area::new(egui::Id::unique("stats")).pivot(egui::Align2::RIGHT_TOP).fixed_pos(corner);
        let total: f64 = self.costs.stages.iter().fold(0.0, |total, (_, seconds)| total + seconds);
        let row = |ui: &mut Ui, name: &str, seconds: f64, color: Color32| {
            ui.label(printable(name));
            ui.label(RichText::new(format!("{:>7.1} µs", seconds * 1e6)).monospace());
            let (mut bar, _) = ui.allocate_exact_size(vec2(70.0, 8.0), egui::Sense::hover());
            bar.set_width(bar.width() * (seconds / total.max(1e-9)).min(1.0) as f32);
            ui.painter().rect_filled(bar, 2, color);
            ui.end_row();
        };
        let body = |ui: &mut Ui| {
            ui.set_style(style);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.label(format!("{:.0} frames a second, {:.3} ms a tick", self.frames_a_second, total * 1e3));
            egui::Grid::new("costs").min_row_height(14.0).show(ui, |ui| {
                for (stage, seconds) in &self.costs.stages {
                    row(ui, &format!("{stage:?}").to_lowercase(), *seconds, BLUE);
                }
                for (path, seconds) in self.costs.scripts.iter().take(MOST_SCRIPTS) {
                    row(ui, paths::file_name(path), *seconds, GOLD);
                }
            });
            let megabytes = |bytes: usize| bytes as f32 / (1 << 20) as f32;
            let (entities, lua) = (runtime.world().count(), megabytes(runtime.scripts.lua_bytes()));
            ui.colored_label(FAINT, format!("{entities} entities, {lua:.1} MB of Lua"));
            if let Some(timeline) = session.timeline() {
                let seconds = timeline.range(runtime).count() as f32 * runtime.world().dt();
                let (used, budget) = (megabytes(timeline.bytes()), megabytes(HISTORY_BUDGET));
                ui.colored_label(FAINT, format!("history: {seconds:.0} s in {used:.1} of {budget:.0} MB"));
            }
        };
        area.show(ui.ctx(), |ui| frame.corner_radius(8).show(ui, body));
    }
}
