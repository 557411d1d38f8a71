//! While paused, each jump of the trail as a band on the ground where its take-off works, and the run's tightest jumps.

use super::explorer::clear_place;
use super::{BACKDROP, GOLD, GREEN, RED};
use crate::diagnostic::printable;
use crate::editor::Lens;
use crate::geometry::{Pose, Quat, Vec3};
use crate::level::Text;
use crate::project::Session;
use crate::render::{Geometry, Instance, Scene, srgb};
use crate::runtime::{Entry, Mark, MarkKind};
use crate::search::margins::{Margin, Measured, Press, Request, Run, measure};
use crate::search::{Background, cores};
use egui::{Align2, Color32, RichText, Ui, vec2};
use std::collections::BTreeMap;

/// In milliseconds: a margin below the first is shown as hard, and one below the second as needing care.
const HARD: [u64; 2] = [100, 200];
const MOST_BANDS: usize = 8;
/// The timeline marks so many jumps.
const MOST_MARKS: usize = 3;
/// A band's width and thickness, in metres.
const BAND: [f32; 2] = [1.0, 0.16];
/// The width of its dark rim, which sets it off from ground of any colour.
const RIM: f32 = 0.08;

/// By the frame and the action of the press.
type Known = BTreeMap<(u64, Text), Margin>;

#[derive(Default)]
pub struct Margins {
    /// Under the present values.
    pub shown: Known,
    pub marks: Vec<Mark>,
    /// As they were played, or else as they were first shown.
    old: Known,
    /// The frame, the trail's length and the count of edits that `shown` is for.
    made_for: Option<(u64, u64, u64)>,
    /// The count of edits as this pause began.
    first_edit_count: Option<u64>,
    /// `None` in its news means that the work is done.
    measuring: Option<Background<Option<Measured>>>,
    /// Whether the latest work has yet to answer at all. Starting again before that, a drag would never show anything.
    is_awaited: bool,
    /// The work on the whole history, and the frame at which that ended.
    history: Option<(Background<Option<Measured>>, u64)>,
}

fn start(request: Request) -> Background<Option<Measured>> {
    Background::start(move |send, cancel| {
        measure(request, cancel, |measured| send(Some(measured)));
        send(None);
    })
}

fn note(known: &mut Known, measured: Measured) {
    match measured {
        Measured::Rough(it) | Measured::Exact(it) => known.insert((it.tick, it.action.clone()), it),
        Measured::NeverLands(it) | Measured::DoesNothing(it) => known.remove(&(it.frame, it.action)),
    };
}

/// The run under the present values, from a second before `frame`.
pub fn edited_run(session: &Session, frame: u64) -> Option<Run> {
    let (timeline, runtime) = session.timeline().zip(session.runtime.as_ref())?;
    let (world, oldest) = (runtime.world(), *timeline.range(runtime).start());
    let level_began = runtime.frame().saturating_sub(world.tick);
    let first_frame = frame.saturating_sub(world.settings.tick_rate.into()).max(level_began).max(oldest);
    let (start, entries) = timeline.edited_from(runtime, first_frame);
    Some(Run { start, entries, first_frame })
}

impl Margins {
    /// `trail_seconds` is `None` while the game runs.
    pub fn update(&mut self, session: &Session, trail_seconds: Option<f32>) {
        let (Some(runtime), Some(seconds)) = (&session.runtime, trail_seconds) else {
            return *self = Self::default();
        };
        let end = runtime.journal.frames_played;
        if self.history.as_ref().is_some_and(|(_, ended)| *ended != end) {
            *self = Self::default();
        }
        self.hear();
        let wanted = (runtime.frame(), (seconds / runtime.world().dt()).round() as u64, session.edit_count());
        if self.made_for != Some(wanted) && !self.is_awaited {
            self.made_for = Some(wanted);
            self.first_edit_count.get_or_insert(wanted.2);
            self.measuring = self.request(session, wanted.0, wanted.1).map(start);
            self.is_awaited = self.measuring.is_some();
        }
        if self.measuring.is_none()
            && self.history.is_none()
            && let Some(timeline) = session.timeline()
        {
            let (first, entries) = timeline.recorded_from(runtime, 0);
            let run = Run::new(first, entries);
            let mut presses = run.presses();
            presses.sort_by_key(|press| press.frame.abs_diff(runtime.frame()));
            self.history = Some((start(Request { run, presses, earlier: Vec::new(), threads: cores() - 1 }), end));
        }
    }

    /// For the presses of the trail, and of the second before it, whose jumps may still be in the air.
    fn request(&mut self, session: &Session, now: u64, ticks: u64) -> Option<Request> {
        let runtime = session.runtime.as_ref()?;
        let frames = now.saturating_sub(runtime.world().settings.tick_rate.into())..now + ticks;
        self.shown.retain(|(frame, _), _| frames.contains(frame));
        let is_press =
            |(frame, entry): &&(u64, Entry)| frames.contains(frame) && matches!(entry, Entry::Action(_, true));
        let run = edited_run(session, runtime.journal.since(0).find(is_press)?.0)?;
        let presses: Vec<Press> =
            run.presses().into_iter().filter(|it| frames.contains(&it.frame)).take(MOST_BANDS).collect();
        let earlier = self.old.values().filter(|it| frames.contains(&it.tick)).cloned().collect();
        Some(Request { run, presses, earlier, threads: cores() })
    }

    fn hear(&mut self) {
        for news in self.measuring.iter().flat_map(Background::news).collect::<Vec<_>>() {
            self.is_awaited = false;
            let Some(measured) = news else {
                self.measuring = None;
                break;
            };
            // Until the history has been measured, the first figure stands for the old one.
            if let Measured::Rough(margin) | Measured::Exact(margin) = &measured {
                let old = self.old.entry((margin.tick, margin.action.clone())).or_insert_with(|| margin.clone());
                if self.first_edit_count == self.made_for.map(|(.., edits)| edits) && self.history.is_none() {
                    *old = margin.clone();
                }
            }
            note(&mut self.shown, measured);
        }
        let news: Vec<_> = self.history.iter().flat_map(|(work, _)| work.news()).flatten().collect();
        if news.is_empty() {
            return;
        }
        for measured in news {
            note(&mut self.old, measured);
        }
        let mut needed: Vec<&Margin> = self.old.values().filter(|it| it.is_needed).collect();
        needed.sort_by_key(|margin| margin.ticks());
        let mark = |it: &&Margin| Mark {
            frame: it.tick,
            kind: MarkKind::Tight,
            text: format!("{} ms: {}", it.milliseconds(), it.title()),
        };
        self.marks = needed.iter().take(MOST_MARKS).map(mark).collect();
    }

    /// Whether a figure has come since the latest edit, and whether all are final.
    pub fn progress(&self, session: &Session) -> [bool; 2] {
        let is_current = !self.is_awaited && self.made_for.is_some_and(|(.., edits)| edits == session.edit_count());
        [is_current, is_current && self.measuring.is_none()]
    }

    pub fn draw(&self, session: &Session, scene: &mut Scene) {
        let Some(world) = session.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        for margin in self.shown.values() {
            let [red, green, blue, _] = color_of(margin).to_array().map(|part| f32::from(part) / 255.0);
            let points: Vec<[Vec3; 2]> = margin.band.iter().map(|it| it.map(|spot| spot.position(&world))).collect();
            for (index, [feet, above]) in points.iter().enumerate() {
                let [before, after] =
                    [index.saturating_sub(1), (index + 1).min(points.len() - 1)].map(|at| points[at][0]);
                let (up, way) = ((*above - *feet).normalize_or(Vec3::Y), after - before);
                let ahead = crate::geometry::frame::level(way, up);
                let rotation = Quat::from_mat3(&glamx::Mat3::from_cols(up.cross(ahead), up, ahead));
                // A teleport is no part of the band.
                let size = Vec3::new(BAND[0], BAND[1], (way.length() * 0.6).clamp(0.1, 1.5));
                let rim = Vec3::new(size.x + 2.0 * RIM, size.y / 2.0, size.z + 2.0 * RIM);
                for (size, color) in [(rim, Vec3::splat(0.01)), (size, srgb(red, green, blue))] {
                    scene.instances.push(Instance::new(Geometry::Box, Pose::from_parts(*feet, rotation), size, color));
                }
            }
        }
    }

    /// Writes each band's length beside it.
    pub fn ui(&self, ui: &Ui, session: &Session, scene: &Scene) {
        let Some(world) = session.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        let (lens, room, mut taken) =
            (Lens::new(scene, ui.ctx().content_rect()), ui.available_rect_before_wrap(), Vec::new());
        for (index, (key, margin)) in self.shown.iter().enumerate() {
            let middle =
                margin.band.get(margin.band.len() / 2).and_then(|[feet, _]| lens.project(feet.position(&world)));
            let Some(middle) = middle.filter(|middle| room.contains(*middle)) else { continue };
            let id = egui::Id::unique(("margin", index));
            let size = ui.memory(|memory| memory.area_rect(id)).map_or(vec2(60.0, 20.0), |it| it.size());
            let Some(place) = clear_place(Align2::CENTER_TOP.anchor_size(middle + vec2(0.0, 16.0), size), room, &taken)
            else {
                continue;
            };
            taken.push(place);
            let text = RichText::new(printable(&figure(margin, self.old.get(key)))).size(15.0).color(color_of(margin));
            egui::Area::new(id).fixed_pos(place.min).interactable(false).show(ui.ctx(), |ui| {
                let card = egui::Frame::new().fill(BACKDROP).corner_radius(4).inner_margin(3);
                card.show(ui, |ui| ui.add(egui::Label::new(text).extend().selectable(false)));
            });
        }
    }
}

fn color_of(margin: &Margin) -> Color32 {
    [RED, GOLD, GREEN][HARD.partition_point(|limit| *limit <= margin.milliseconds())]
}

/// As in "467 → 600 ms".
fn figure(new: &Margin, old: Option<&Margin>) -> String {
    let action = if &*new.action == "jump" { String::new() } else { format!("{} ", new.action) };
    let figures = match old {
        Some(old) if old.ground != new.ground => format!("{} ms, onto {}", new.milliseconds(), new.lands_on),
        Some(old) if old.ticks() != new.ticks() => format!("{} → {} ms", old.milliseconds(), new.milliseconds()),
        _ => format!("{} ms", new.milliseconds()),
    };
    let miss = if (new.earliest..=new.latest).contains(&new.tick) { "" } else { "; your press misses" };
    format!("{action}{figures}{miss}")
}
