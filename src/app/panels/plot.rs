//! Speed and height over the last few seconds, for the selected body or else the player.

use super::{BLUE, FAINT, GOLD, TEXT, WELL, widgets};
use crate::diagnostic::printable;
use crate::id::EntityId;
use crate::runtime::Runtime;
use egui::{Align2, FontId, Sense, Ui, pos2, vec2};
use std::collections::VecDeque;

/// Ten minutes at the usual rate.
const MOST_SAMPLES: usize = 36_000;
const SECONDS_SHOWN: f32 = 5.0;

#[derive(Default)]
pub struct Plot {
    subject: Option<EntityId>,
    /// A frame, the speed, and the height gained against gravity since it last stood on something.
    samples: VecDeque<(u64, [f32; 2])>,
}

impl Plot {
    pub fn note_tick(&mut self, runtime: &Runtime, selected: EntityId) {
        let world = runtime.world();
        let moves = world.get(selected).is_some_and(|entity| entity.is_actor());
        let subject = if moves { Some(selected) } else { world.player() };
        if std::mem::replace(&mut self.subject, subject) != subject {
            self.samples.clear();
        }
        let Some(id) = subject else { return };
        while self.samples.pop_back_if(|(frame, _)| *frame >= runtime.frame()).is_some() {}
        let object = &world.physics[id];
        let up = world.actor(id).map_or(crate::geometry::Vec3::Y, |actor| -actor.felt.normalize_or(-actor.pilot.up));
        let before = self.samples.back().map_or(0.0, |(_, [_, height])| *height);
        let height = if world.base(id).is_some() {
            0.0
        } else {
            before + (object.position() - object.previous.translation).dot(up)
        };
        self.samples.push_back((runtime.frame(), [world.velocity(id).length(), height]));
        if self.samples.len() > MOST_SAMPLES {
            self.samples.pop_front();
        }
    }

    pub fn ui(&self, ui: &mut Ui, runtime: &Runtime) {
        let (Some(subject), Some((last, _))) = (self.subject, self.samples.back()) else { return };
        let (now, span) = (runtime.frame(), (SECONDS_SHOWN / runtime.world().dt()) as u64);
        let start = (*last).min(now + span / 2).saturating_sub(span);
        let place = |frame| self.samples.partition_point(|(at, _)| *at < frame);
        let shown: Vec<_> = self.samples.range(place(start)..place(start + span + 1)).collect();
        widgets::section(ui, "Speed and height", true, |ui| {
            let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 4.0, 70.0), Sense::hover());
            let (painter, area) = (ui.painter_at(rect), rect.shrink(5.0));
            painter.rect_filled(rect, 4, WELL);
            let x = |frame: u64| area.left() + area.width() * frame.saturating_sub(start) as f32 / span as f32;
            let name = printable(&runtime.world().label(subject)).into_owned();
            painter.text(area.left_top(), Align2::LEFT_TOP, name, FontId::proportional(11.0), FAINT);
            painter.vline(x(now), rect.y_range(), (1.0, TEXT));
            ui.horizontal(|ui| {
                for (series, (name, unit, color)) in
                    [("speed", "m/s", BLUE), ("height", "m", GOLD)].into_iter().enumerate()
                {
                    let values = || shown.iter().map(|(_, values)| values[series]);
                    let (low, top) = (values().fold(0.0, f32::min), values().fold(0.0, f32::max));
                    let y = |value: f32| area.bottom() - area.height() * (value - low) / (top - low).max(1.0);
                    let points = shown.iter().map(|(frame, values)| pos2(x(*frame), y(values[series])));
                    painter.line(points.collect(), (1.5, color));
                    let current = self.samples.get(place(now)).map_or(0.0, |(_, values)| values[series]);
                    ui.colored_label(color, format!("{name} {current:.1} {unit}, top {top:.1}"))
                        .on_hover_text("Height is measured against gravity, from where it last stood.");
                }
            });
        });
    }
}
