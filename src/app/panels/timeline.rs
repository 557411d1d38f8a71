//! The bar along the bottom: pausing, stepping, speed, and a track to scrub.

use super::questions::Scale;
use super::{BLUE, FAINT, GOLD, GREEN, Panels, RED, TEXT, WELL, keep};
use crate::app::clock::{Clock, SPEEDS};
use crate::diagnostic::printable;
use crate::project::Session;
use crate::runtime::{Mark, MarkKind};
use egui::{Align, Button, Layout, Rect, RichText, Sense, Ui, pos2, vec2};

/// The track shows at least this many seconds, and at most that, so that one jump is always wide enough to aim at.
const SPAN: [f32; 2] = [5.0, 30.0];
/// In points: how near the pointer must be to a mark to mean it.
const NEAR: f32 = 4.0;
/// In points: any narrower, and the status needs a row of its own.
const ONE_ROW: f32 = 1060.0;
/// Any narrower, and the buttons on the right join it there.
const BUTTONS_IN_ONE_ROW: f32 = 840.0;

impl Panels {
    pub(super) fn timeline(&mut self, ui: &mut Ui, session: &mut Session, clock: &mut Clock) {
        let is_narrow = ui.available_width() < ONE_ROW;
        let rest = |ui: &mut Ui, panels: &mut Self, session: &mut Session, clock: &mut Clock, has_status: bool| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                panels.keeping(ui, session);
                if has_status {
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| panels.status(ui, session, clock));
                }
            });
        };
        let is_tiny = ui.available_width() < BUTTONS_IN_ONE_ROW;
        ui.horizontal(|ui| {
            Self::transport(ui, session, clock);
            if !is_tiny {
                rest(ui, self, session, clock, !is_narrow);
            }
        });
        if is_narrow {
            ui.horizontal(
                |ui| if is_tiny { rest(ui, self, session, clock, true) } else { self.status(ui, session, clock) },
            );
        }
        let Some((timeline, runtime)) = session.timeline().zip(session.runtime.as_ref()) else { return };
        let (range, now, dt) = (timeline.range(runtime), runtime.frame(), runtime.world().dt());
        let (first, last) = range.into_inner();
        let [shortest, longest] = SPAN.map(|seconds| (seconds / dt) as u64);
        // The window of a long history stays put under a drag, and otherwise follows the frame on show.
        let id = ui.scope_id().with("window");
        let mut end = if now < last { ui.data(|data| data.get_temp(id)).unwrap_or(last) } else { last };
        end = end.clamp(now, now + longest).min(last).max(last.min(first + longest));
        ui.data_mut(|data| data.insert_temp(id, end));
        let start = end.saturating_sub(longest).max(first);
        let marks: Vec<&Mark> = timeline.marks().iter().chain(&self.margins.marks).collect();
        let near = Track { name: "Timeline", start, length: (end - start).max(shortest), last, now, dt, marks: &marks };
        let scale = Scale { start, length: near.length, last, now };
        let mut sought = near.ui(ui, 26.0).or(self.questions.strips(ui, scale));
        if last - first > longest {
            let whole = Track { name: "Whole history", start: first, length: last - first, ..near };
            let scale = Scale { start: first, length: whole.length, ..scale };
            if let Some(frame) = whole.ui(ui, 9.0).or(self.questions.overview(ui, scale)) {
                ui.data_mut(|data| data.insert_temp(id, frame + longest / 2));
                sought = Some(frame);
            }
        }
        if let Some(frame) = sought {
            clock.seek(session, frame);
        }
    }

    fn transport(ui: &mut Ui, session: &mut Session, clock: &mut Clock) {
        let button = |ui: &mut Ui, icon: &str, name: &str, key: &str| {
            let button = ui.add(Button::new(icon).min_size(vec2(28.0, 22.0)));
            button.accessible_name(name).on_hover_text(format!("{name} ({key})")).clicked()
        };
        if button(ui, "⏮", "Previous mark", "Shift+comma") {
            clock.go_to_mark(session, false);
        }
        if button(ui, "⏪", "Step back", "comma") {
            clock.step(session, -1);
        }
        let (icon, name) = if clock.is_paused { ("▶", "Play from here") } else { ("⏸", "Pause") };
        if button(ui, icon, name, "P") {
            clock.toggle_pause(session);
        }
        if button(ui, "⏩", "Step forward", "period") {
            clock.step(session, 1);
        }
        if button(ui, "⏭", "Next mark", "Shift+period") {
            clock.go_to_mark(session, true);
        }
        let again = ui.add_enabled(session.is_in_past(), Button::new("Repeat input"));
        if again.on_hover_text("Play on with the recorded input and the present values (Shift+P)").clicked() {
            clock.repeat_input(session);
        }
        ui.separator();
        for (index, (_, name)) in SPEEDS.iter().enumerate() {
            ui.selectable_value(&mut clock.speed, index, *name).on_hover_text("Slow motion (F6)");
        }
        ui.separator();
    }

    fn keeping(&mut self, ui: &mut Ui, session: &mut Session) {
        if session.is_recording() {
            let test = Button::new(if self.keeper.is_busy() { "Writing…" } else { "Save test" });
            if ui.add(test).on_hover_text("Write this run as a test (F9)").clicked() {
                self.keeper.save_test(session, &mut self.notices);
            }
            if ui.button("Save recording").on_hover_text("Save this run, to replay exactly (F8)").clicked() {
                keep::save_recording(session, &mut self.notices);
            }
        }
        ui.toggle_value(&mut self.stats.is_open, "Stats").on_hover_text("Where a tick's time goes (F7)");
        if ui.selectable_label(self.console.is_open, "Console").on_hover_text("Prints, events and Lua (F2)").clicked() {
            self.console.toggle();
        }
        let length = egui::DragValue::new(&mut self.trails.seconds).range(0.5..=20.0).speed(0.05).max_decimals(1);
        ui.add(length.prefix("trail ").suffix(" s")).accessible_name("Trail length");
    }

    fn status(&self, ui: &mut Ui, session: &Session, clock: &Clock) {
        let Some(runtime) = &session.runtime else { return };
        let dt = runtime.world().dt();
        ui.label(RichText::new(format!("tick {}", runtime.frame())).monospace().color(FAINT));
        let (color, text) = match (&clock.show, self.trails.new.landings.first()) {
            (Some(show), _) if !session.is_in_past() || !clock.is_paused => match &show.verdict {
                Some((is_good, text)) if !session.is_in_past() => (if *is_good { GREEN } else { RED }, text.clone()),
                _ => (TEXT, show.title.clone()),
            },
            (_, Some((ticks, place))) => (GREEN, format!("lands on {place} in {:.2} s", *ticks as f32 * dt)),
            _ if clock.is_paused && runtime.world().player().is_some() => (FAINT, "no landing ahead".into()),
            _ if session.is_repeating_input() && !clock.is_paused => {
                (GOLD, "repeating your input; any key takes over".into())
            }
            _ => return,
        };
        ui.add(egui::Label::new(RichText::new(printable(&text)).color(color)).truncate());
    }
}

#[derive(Clone, Copy)]
struct Track<'a> {
    name: &'a str,
    start: u64,
    length: u64,
    /// The end of the history.
    last: u64,
    now: u64,
    dt: f32,
    marks: &'a [&'a Mark],
}

impl Track<'_> {
    /// Returns the frame that the pointer asks for.
    fn ui(&self, ui: &mut Ui, height: f32) -> Option<u64> {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::slider(true, self.now as f64, self.name));
        let (painter, inner) = (ui.painter_at(rect), rect.shrink2(vec2(6.0, 0.0)));
        let x = |frame: u64| inner.left() + inner.width() * (frame as f32 - self.start as f32) / self.length as f32;
        let band = |from, to| Rect::from_x_y_ranges(x(from)..=x(to), rect.y_range());
        painter.rect_filled(rect, 4, WELL);
        painter.rect_filled(band(self.start, self.last), 0, egui::Color32::from_rgb(34, 38, 64));
        painter.rect_filled(band(self.start, self.now), 0, egui::Color32::from_rgb(52, 62, 108));
        let second = (1.0 / self.dt).round() as u64;
        let seconds =
            if height > 20.0 { self.start.div_ceil(second)..(self.start + self.length) / second + 1 } else { 0..0 };
        for whole in seconds {
            let at = pos2(x(whole * second), rect.bottom());
            painter.vline(at.x, at.y - 5.0..=at.y, (1.0, FAINT));
            if whole % (1 + self.length / second / 16) == 0 {
                let font = egui::FontId::proportional(10.0);
                painter.text(at + vec2(3.0, 0.0), egui::Align2::LEFT_BOTTOM, format!("{whole} s"), font, FAINT);
            }
        }
        let shown = || self.marks.iter().filter(|mark| (self.start..=self.start + self.length).contains(&mark.frame));
        for mark in shown() {
            if mark.kind == MarkKind::Tight {
                painter.circle_filled(pos2(x(mark.frame), rect.bottom() - 6.0), 4.5, color_of(mark));
            } else {
                painter.vline(x(mark.frame), rect.top()..=rect.top() + (height * 0.5).max(9.0), (2.5, color_of(mark)));
            }
        }
        painter.vline(x(self.now), rect.y_range(), (2.0, TEXT));

        let near = |pointer: egui::Pos2| shown().filter(move |mark| (x(mark.frame) - pointer.x).abs() <= NEAR);
        if let Some(pointer) = response.hover_pos().filter(|pointer| near(*pointer).next().is_some()) {
            response.clone().on_hover_ui_at_pointer(|ui| {
                for mark in near(pointer).take(8) {
                    let text =
                        RichText::new(format!("{}  {}", mark.frame, printable(&mark.text))).color(color_of(mark));
                    ui.add(egui::Label::new(text).extend());
                }
            });
        }
        let pointer = response.interact_pointer_pos()?;
        let frames = ((pointer.x - inner.left()) / inner.width()).clamp(0.0, 1.0) * self.length as f32;
        let clicked_mark = if response.clicked() { near(pointer).next() } else { None };
        Some(clicked_mark.map_or(self.start + frames.round() as u64, |mark| mark.frame))
    }
}

fn color_of(mark: &Mark) -> egui::Color32 {
    match mark.kind {
        MarkKind::Press => BLUE,
        MarkKind::Event => GREEN,
        MarkKind::Edit => GOLD,
        MarkKind::Error => RED,
        MarkKind::Tight => egui::Color32::from_rgb(236, 110, 255),
    }
}
