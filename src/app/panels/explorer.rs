//! F10: explores from where the player stands, paints what can be reached, and plays the way to any finding.

use super::{BACKDROP, FAINT, RED, TEXT};
use crate::app::clock::Clock;
use crate::diagnostic::printable;
use crate::editor::Lens;
use crate::level::Level;
use crate::project::Session;
use crate::render::Scene;
use crate::search::{News, Survey};
use crate::view::map::{Map, Marker, REACHED};
use egui::{Align2, Button, Color32, RichText, Ui, vec2};
use std::sync::Arc;

/// In seconds: how long edits must rest before it starts again, and how long the old map then takes to fade.
const REST: f32 = 0.15;
const FADE: f32 = 1.5;
/// More findings than this are counted, and not listed or labelled.
const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct Explorer {
    pub is_on: bool,
    run: Option<Run>,
    /// The map from before the last edit, and how much is left of it.
    fading: (Map, f32),
    /// The count of edits and the level that it last saw, and for how long they have stood.
    seen: Option<(u64, Arc<Level>, f32)>,
}

struct Run {
    survey: Survey,
    map: Map,
    ticks: u64,
    /// Why the answer is undecided if it is, or why there is none.
    end: Option<Result<Option<String>, String>>,
}

impl Explorer {
    pub fn toggle(&mut self) {
        *self = Self { is_on: !self.is_on, ..Self::default() };
    }

    pub fn update(&mut self, session: &Session, dt: f32) {
        let (Some(runtime), true) = (&session.runtime, self.is_on) else { return };
        let (edits, level) = (session.edit_count(), runtime.world().level.clone());
        let rested = match self.seen.take() {
            None => REST,
            Some((known, old, rested)) if known == edits && Arc::ptr_eq(&old, &level) => rested + dt,
            Some((_, old, _)) => {
                if let Some(run) = self.run.take()
                    && old.path() == level.path()
                {
                    self.fading = (run.map, 1.0);
                }
                0.0
            }
        };
        self.seen = Some((edits, level, rested));
        if rested < REST {
            return;
        }
        self.fading.1 -= dt / FADE;
        let run = self.run.get_or_insert_with(|| Run {
            survey: Survey::start(runtime),
            map: Map::default(),
            ticks: 0,
            end: None,
        });
        for news in run.survey.news() {
            match news {
                News::Ground(ground, ticks) => {
                    run.map.add_ground(run.survey.root.world(), &ground);
                    run.ticks = ticks;
                }
                News::Conclusions(report) => run.map.mark(run.survey.root.world(), &report),
                News::End(Ok(report)) => {
                    run.map.mark(run.survey.root.world(), &report);
                    run.end = Some(Ok(report.doubt()));
                }
                News::End(Err(error)) => run.end = Some(Err(format!("{}: {}", error.message, error.hint))),
            }
        }
    }

    pub fn draw(&self, session: &Session, scene: &mut Scene) {
        let Some(world) = session.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        if self.fading.1 > 0.0 {
            self.fading.0.paint(&world, self.fading.1, scene);
        }
        if let Some(run) = &self.run {
            run.map.paint(&world, 1.0, scene);
        }
    }

    pub fn ui(&self, ui: &Ui, session: &mut Session, clock: &mut Clock, scene: &Scene, frame: egui::Frame) {
        let Some(run) = &self.run else { return };
        let shown = &run.map.markers[..run.map.markers.len().min(MOST_SHOWN)];
        let corner = ui.available_rect_before_wrap().right_bottom() - vec2(12.0, 12.0);
        let mut clicked = label_markers(ui, session, scene, shown);
        egui::Area::new(egui::Id::unique("explorer")).pivot(Align2::RIGHT_BOTTOM).fixed_pos(corner).show(
            ui.ctx(),
            |inner| {
                inner.set_style(ui.style().clone());
                frame.corner_radius(6).show(inner, |ui| {
                    ui.set_max_width(260.0);
                    run.status(ui);
                    for marker in shown {
                        clicked = marker_button(ui, marker).then_some(marker).or(clicked);
                    }
                    if run.map.markers.len() > shown.len() {
                        ui.colored_label(FAINT, format!("and {} more", run.map.markers.len() - shown.len()));
                    }
                });
            },
        );
        if let Some(marker) = clicked {
            clock.play_route(session, run.survey.root.frame, &marker.route);
        }
    }
}

impl Run {
    fn status(&self, ui: &mut Ui) {
        match &self.end {
            None => {
                ui.colored_label(TEXT, "Exploring from where you stood. F10 stops");
                let share = self.ticks as f32 / self.survey.ticks as f32;
                ui.add(egui::ProgressBar::new(share).desired_height(6.0).fill(colour(REACHED)));
            }
            Some(Ok(doubt)) => {
                let verdict = match doubt {
                    Some(doubt) => format!("Undecided after {} ticks: {doubt}", self.ticks),
                    None if self.map.markers.is_empty() => format!("Nothing wrong was found in {} ticks", self.ticks),
                    None => format!("Explored in {} ticks", self.ticks),
                };
                ui.colored_label(TEXT, format!("{verdict}. F10 hides the map"));
            }
            Some(Err(reason)) => drop(ui.colored_label(RED, printable(reason))),
        }
    }
}

fn colour([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

fn marker_button(ui: &mut Ui, marker: &Marker) -> bool {
    let text = RichText::new(format!("▶ {}", printable(&marker.text))).color(colour(marker.color));
    ui.add(Button::new(text).fill(BACKDROP).truncate()).on_hover_text("Play the way there").clicked()
}

/// Puts a button on each marker that is in view, and returns the one that was clicked.
fn label_markers<'a>(ui: &Ui, session: &Session, scene: &Scene, markers: &'a [Marker]) -> Option<&'a Marker> {
    let (world, room) = (session.runtime.as_ref()?.world(), ui.available_rect_before_wrap());
    let (lens, mut clicked) = (Lens::new(scene, ui.ctx().content_rect()), None);
    for (index, marker) in markers.iter().enumerate() {
        let Some(top) = lens.project(marker.pole(&world)[1]).filter(|top| room.shrink(30.0).contains(*top)) else {
            continue;
        };
        let area = egui::Area::new(egui::Id::unique(("marker", index))).pivot(Align2::CENTER_BOTTOM);
        area.constrain_to(room).fixed_pos(top - vec2(0.0, 10.0)).show(ui.ctx(), |inner| {
            inner.set_style(ui.style().clone());
            inner.set_max_width(200.0);
            clicked = marker_button(inner, marker).then_some(marker).or(clicked);
        });
    }
    clicked
}
