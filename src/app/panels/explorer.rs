//! F10: explores from where the player stands, paints what can be reached, and plays the way to any finding.

use super::{BACKDROP, FAINT, RED, TEXT};
use crate::app::clock::Clock;
use crate::diagnostic::printable;
use crate::editor::Lens;
use crate::id::EntityId;
use crate::level::Level;
use crate::project::Session;
use crate::render::Scene;
use crate::search::{News, Spot, Survey};
use crate::view::map::{Map, Marker, REACHED, ROUTE};
use egui::{Align2, Button, Color32, Rect, RichText, Ui, vec2};
use std::sync::Arc;

/// In seconds: how long edits must rest before it starts again, and how long the old map then takes to fade.
const REST: f32 = 0.15;
const FADE: f32 = 1.5;
/// More findings than this are counted, and not listed or labelled.
const MOST_SHOWN: usize = 12;
/// The widest that a label may be, in points.
const LABEL_WIDTH: f32 = 260.0;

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

    /// A route is found to `selected`, if the player can meet it.
    pub fn update(&mut self, session: &Session, selected: Option<EntityId>, dt: f32) {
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
            survey: Survey::start(runtime, selected),
            map: Map::default(),
            ticks: 0,
            end: None,
        });
        let world = run.survey.root.world();
        for news in run.survey.work.news() {
            match news {
                News::Route(goal, route, tightest) => {
                    let (name, place) = (world.label(goal), Spot::new(world, Some(goal), world.pose(goal).translation));
                    let text = match &tightest {
                        Some(jump) => format!("tightest jump {} ms, to {name}", jump.milliseconds()),
                        None => format!("no jump needed, to {name}"),
                    };
                    let spot = tightest.and_then(|jump| Some(jump.band.last()?[0])).unwrap_or(place);
                    run.map.markers.retain(|marker| marker.color != ROUTE);
                    run.map.markers.insert(0, Marker { text, color: ROUTE, spot, route: Some(route) });
                }
                News::Ground(ground, ticks) => {
                    run.map.add_ground(world, &ground);
                    run.ticks = ticks;
                }
                News::Conclusions(report) => run.map.mark(world, &report),
                News::End(Ok(report)) => {
                    run.map.mark(world, &report);
                    run.end = Some(Ok(report.doubt()));
                }
                News::End(Err(error)) => run.end = Some(Err(format!("{}: {}", error.message, error.hint))),
            }
        }
    }

    pub fn draw(&self, session: &Session, scene: &mut Scene) {
        let Some(world) = session.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        if self.is_on {
            Map::darken(scene);
        }
        if self.fading.1 > 0.0 {
            self.fading.0.paint(&world, self.fading.1, scene);
        }
        if let Some(run) = &self.run {
            run.map.paint(&world, 1.0, scene);
        }
    }

    /// It is a strip of its own, so the game's text keeps to the room that is left.
    pub fn ui(&self, ui: &mut Ui, session: &mut Session, clock: &mut Clock, scene: &Scene, frame: egui::Frame) {
        let Some(run) = &self.run else { return };
        let (shown, mut clicked) = (&run.map.markers[..run.map.markers.len().min(MOST_SHOWN)], None);
        egui::Panel::bottom("explorer").frame(frame).resizable(false).show(ui, |ui| {
            run.status(ui);
            if shown.is_empty() {
                return;
            }
            egui::ScrollArea::horizontal().show(ui, |ui| {
                ui.horizontal(|ui| {
                    for marker in shown {
                        clicked = marker_button(ui, marker).then_some(marker).or(clicked);
                    }
                    if run.map.markers.len() > shown.len() {
                        ui.colored_label(FAINT, format!("and {} more", run.map.markers.len() - shown.len()));
                    }
                });
            });
        });
        let clicked = label_markers(ui, session, scene, &run.map).or(clicked);
        if let Some(Marker { route: Some(route), .. }) = clicked {
            clock.play_route(session, run.survey.root.frame, route);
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
                    None if self.map.markers.iter().all(|it| it.color == ROUTE) => {
                        format!("Nothing wrong was found in {} ticks", self.ticks)
                    }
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
    let button = ui.scope(|ui| {
        ui.set_max_width(LABEL_WIDTH);
        ui.add(Button::new(text).fill(BACKDROP).truncate())
    });
    button.inner.on_hover_text("Play the way there").clicked()
}

/// Puts a button on each marker that is in view, clear of the others, and returns the one that was clicked.
fn label_markers<'a>(ui: &Ui, session: &Session, scene: &Scene, map: &'a Map) -> Option<&'a Marker> {
    let (world, room) = (session.runtime.as_ref()?.world(), ui.available_rect_before_wrap());
    let (lens, mut clicked, mut taken) = (Lens::new(scene, ui.ctx().content_rect()), None, Vec::<Rect>::new());
    for (index, (marker, [_, top])) in
        map.markers.iter().zip(map.poles(&world, &scene.camera)).take(MOST_SHOWN).enumerate()
    {
        let Some(top) = lens.project(top).filter(|top| room.shrink(30.0).contains(*top)) else { continue };
        // A new label's size is known from its second frame, and it is not drawn before that.
        let id = egui::Id::unique(("marker", index));
        let size = ui.memory(|memory| memory.area_rect(id)).map_or(vec2(LABEL_WIDTH, 22.0), |it| it.size());
        let Some(place) = clear_place(Align2::CENTER_BOTTOM.anchor_size(top - vec2(0.0, 10.0), size), room, &taken)
        else {
            continue;
        };
        taken.push(place);
        ui.painter().line_segment([top, place.clamp(top)], (1.5, colour(marker.color)));
        egui::Area::new(id).fixed_pos(place.min).show(ui.ctx(), |inner| {
            inner.set_style(ui.style().clone());
            clicked = marker_button(inner, marker).then_some(marker).or(clicked);
        });
    }
    clicked
}

/// The nearest place in `room`, above or below `wanted`, that covers nothing which is `taken`.
pub fn clear_place(wanted: Rect, room: Rect, taken: &[Rect]) -> Option<Rect> {
    let inside =
        wanted.translate(vec2((room.left() - wanted.left()).max(0.0) + (room.right() - wanted.right()).min(0.0), 0.0));
    let rows = (0..2 * MOST_SHOWN as i32).flat_map(|row| [-row, row]);
    let mut places = rows.map(|row| inside.translate(vec2(0.0, row as f32 * (wanted.height() + 3.0))));
    places.find(|place| room.expand(0.5).contains_rect(*place) && !taken.iter().any(|other| other.intersects(*place)))
}
