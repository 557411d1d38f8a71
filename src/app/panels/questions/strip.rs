//! An answer along the timeline: a mark for each change or print, and a plot for a number.

use super::question::{Findings, Question};
use crate::diagnostic::printable;
use crate::editor::theme::{BLUE, FAINT, GOLD, GREEN, TEXT, WELL};
use crate::past::{Sample, Series};
use crate::script::Data;
use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Ui, pos2, vec2};
use std::ops::RangeInclusive;

/// In points: how near a click must be to a mark to mean it.
const NEAR: f32 = 5.0;
/// The height of a strip's label, which a plot lies under.
const LABEL: f32 = 14.0;

/// The frames that a track spans, and the one on show.
#[derive(Clone, Copy)]
pub struct Scale {
    pub start: u64,
    pub length: u64,
    /// The end of the history.
    pub last: u64,
    pub now: u64,
}

struct Strip {
    painter: Painter,
    /// Inset as the timeline's track is.
    area: Rect,
    scale: Scale,
}

impl Strip {
    fn x(&self, frame: u64) -> f32 {
        self.area.left() + self.area.width() * (frame as f32 - self.scale.start as f32) / self.scale.length as f32
    }

    fn frame_at(&self, x: f32) -> u64 {
        let share = ((x - self.area.left()) / self.area.width()).clamp(0.0, 1.0);
        self.scale.start + (share * self.scale.length as f32).round() as u64
    }

    /// Spans that fall on the same pixels are painted once.
    fn paint_spans(&self, spans: &[RangeInclusive<u64>], color: Color32) {
        let mut painted = f32::MIN;
        for span in spans {
            let (from, to) = (self.x(*span.start()) - 1.25, self.x(*span.end()) + 1.25);
            if to > painted + 1.0 && to > self.area.left() && from < self.area.right() {
                self.painter.rect_filled(Rect::from_x_y_ranges(from.max(painted)..=to, self.area.y_range()), 0, color);
                painted = to;
            }
        }
    }

    /// Each column of pixels runs from its least value to its greatest, so that no spike is lost.
    fn plot(&self, series: &Series, number: impl Fn(&Sample) -> Option<f32>, color: Color32) {
        let end = self.scale.last.min(self.scale.start + self.scale.length);
        let place = |frame| series.0.partition_point(|sample| sample.frame <= frame);
        let range = |from: u64, to: u64| {
            let values = series.0[place(from).saturating_sub(1)..place(to)].iter().filter_map(&number);
            values
                .filter(|value| value.is_finite())
                .map(|value| (value, value))
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        let Some((least, most)) = range(self.scale.start, end.max(self.scale.start)) else { return };
        let y = |value: f32| {
            self.area.bottom() - self.area.height() * if most > least { (value - least) / (most - least) } else { 0.5 }
        };
        for column in self.area.left() as i32..=self.x(end) as i32 {
            let x = column as f32;
            if let Some((low, high)) = range(self.frame_at(x), self.frame_at(x + 1.0)) {
                self.painter.rect_filled(Rect::from_x_y_ranges(x..=x + 1.0, y(high) - 0.75..=y(low) + 0.75), 0, color);
            }
        }
    }
}

fn brief(sample: &Sample) -> String {
    match sample.value {
        Ok(Data::Number(number)) => ((number * 1000.0).round() / 1000.0 + 0.0).to_string(),
        Ok(Data::Vector(vector)) => format!("{:.2} long", vector.length()),
        _ => sample.text(),
    }
}

fn is_plotted(series: &Series) -> bool {
    series.0.iter().any(|sample| matches!(sample.value, Ok(Data::Number(_) | Data::Vector(_))))
}

/// What has a mark. A watch that is true or false has one for as long as it is true.
fn spans(question: &Question, last: u64) -> Vec<RangeInclusive<u64>> {
    match &question.findings {
        Findings::Why(_, Some((answer, _))) => {
            answer.changes.iter().map(|change| change.frame_shown()..=change.until.max(change.frame_shown())).collect()
        }
        Findings::Prints(_, Some(found)) => found.prints.iter().map(|print| print.frame..=print.frame).collect(),
        Findings::Watch(_, _, series) if !is_plotted(series) => {
            let ends = series.0.iter().skip(1).map(|next| next.frame - 1).chain([last]);
            let span = |(sample, end): (&Sample, u64)| match sample.value {
                Ok(Data::Bool(true)) => Some(sample.frame..=end.max(sample.frame)),
                _ => sample.is_true().then_some(sample.frame..=sample.frame),
            };
            series.0.iter().zip(ends).filter_map(span).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the frame that was clicked. A click on a mark means its start.
pub fn show(ui: &mut Ui, question: &Question, scale: Scale, is_labelled: bool) -> Option<u64> {
    let plotted = if let Findings::Watch(_, _, series) = &question.findings { Some(series) } else { None };
    let (series, plotted) = (plotted, plotted.filter(|series| is_plotted(series)));
    let height = match (is_labelled, plotted) {
        (false, _) => 9.0,
        (_, None) => LABEL + 2.0,
        (_, Some(_)) => LABEL + 28.0,
    };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    let name = format!("{} along the {}", question.title, if is_labelled { "timeline" } else { "whole history" });
    response.widget_info(|| egui::WidgetInfo::slider(true, scale.now as f64, &name));
    let (mut area, spans) = (rect.shrink2(vec2(6.0, 2.0)), spans(question, scale.last));
    if is_labelled && plotted.is_some() {
        area.min.y += LABEL;
    }
    let strip = Strip { painter: ui.painter_at(rect), area, scale };
    strip.painter.rect_filled(rect, 4, WELL);
    strip.painter.vline(strip.x(scale.now), rect.y_range(), (2.0, TEXT));
    strip.paint_spans(&spans, if series.is_some() { GREEN } else { GOLD });
    if let Some(series) = plotted {
        let number = |sample: &Sample| match sample.value {
            Ok(Data::Number(number)) => Some(number as f32),
            Ok(Data::Vector(vector)) => Some(vector.length()),
            _ => None,
        };
        strip.plot(series, number, BLUE);
    }
    if is_labelled {
        let value =
            series.and_then(|series| series.at(scale.now)).map_or(String::new(), |it| format!(" = {}", brief(it)));
        let text: String = printable(&format!("{}{value}", question.title)).chars().take(80).collect();
        let galley = strip.painter.layout_no_wrap(text, FontId::proportional(11.0), FAINT);
        // At the left, as the latest ticks are at the right.
        let place = Align2::LEFT_TOP.anchor_size(pos2(rect.left() + 6.0, rect.top() + 1.5), galley.size());
        strip.painter.rect_filled(place.expand2(vec2(3.0, 0.0)), 3, WELL.gamma_multiply(0.75));
        strip.painter.galley(place.min, galley, FAINT);
    }
    let x = response.interact_pointer_pos().filter(|_| response.clicked())?.x;
    let distance = |span: &RangeInclusive<u64>| (strip.x(*span.start()) - x).max(x - strip.x(*span.end())).max(0.0);
    let nearest = spans.iter().filter(|span| distance(span) <= NEAR).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    Some(nearest.map_or(strip.frame_at(x), |span| *span.start()))
}
