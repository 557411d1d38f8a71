//! What Plumb itself has to say: the overlays' legend, passing notes and errors.

use super::style::*;
use crate::diagnostic::{Diagnostic, printable};
use crate::view::overlays::LegendRow;
use egui::{Align2, FontId, Painter, Rect, RichText, vec2};

const MOST_ERRORS: usize = 3;

/// Says what the overlays' colours mean.
pub fn legend(painter: &Painter, screen: Rect, rows: &[LegendRow]) {
    const ROW: f32 = 22.0;
    let lay_out = |row: &LegendRow| {
        let color = if row.is_active { TEXT } else { FAINT };
        painter.layout_no_wrap(printable(&row.text).into(), FontId::proportional(15.0), color)
    };
    let texts: Vec<_> = rows.iter().map(lay_out).collect();
    let Some(width) = texts.iter().map(|text| text.size().x).reduce(f32::max) else { return };
    let size = vec2(width + 46.0, ROW * rows.len() as f32 + 16.0);
    let card = Align2::LEFT_CENTER.align_size_within_rect(size, screen.shrink(MARGIN));
    painter.rect_filled(card, 8, BACKDROP);
    for (index, (row, text)) in rows.iter().zip(texts).enumerate() {
        let middle = card.min + vec2(18.0, 8.0 + ROW * (index as f32 + 0.5));
        painter.circle_filled(middle, if row.is_active { 6.5 } else { 4.0 }, color32(row.color));
        painter.galley(middle + vec2(15.0, -text.size().y / 2.0), text, TEXT);
    }
}

/// A line that shows for a moment and fades.
pub struct Toast {
    text: String,
    seconds_left: f32,
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or(text.into(), |(end, _)| format!("{}… The terminal has the rest.", &text[..end]))
}

/// `card`, raised just clear of what is in its way. With no such place on the screen, it stays.
fn clear_of(taken: &[Rect], card: Rect, screen: Rect) -> Rect {
    let above = |other: &Rect| card.translate(vec2(0.0, (other.min.y - 4.0 - card.max.y).min(0.0)));
    let places = [card].into_iter().chain(taken.iter().map(above));
    let free =
        places.filter(|place| place.min.y >= screen.min.y && !taken.iter().any(|other| other.intersects(*place)));
    free.max_by(|a, b| a.min.y.total_cmp(&b.min.y)).unwrap_or(card)
}

impl Toast {
    pub fn new(text: &str, seconds: f32) -> Self {
        Self { text: printable(&shortened(text, 500)).into(), seconds_left: seconds }
    }

    /// Under the last few lines, while those still show.
    pub fn add_line(&mut self, line: &str, seconds: f32) {
        let new = Self::new(line, seconds);
        let earlier: Vec<&str> = self.text.lines().filter(|it| self.seconds_left > 0.0 && *it != new.text).collect();
        let lines = [&earlier[earlier.len().saturating_sub(MOST_ERRORS - 1)..], &[&new.text]].concat();
        *self = Self { text: lines.join("\n"), ..new };
    }

    pub fn age(&mut self, dt: f32) {
        self.seconds_left = (self.seconds_left - dt).max(0.0);
    }

    /// At the right, as low as it can be without covering any of `taken`. Returns where, if it shows.
    pub fn show(&self, painter: &Painter, screen: Rect, taken: &[Rect]) -> Option<Rect> {
        (self.seconds_left > 0.0).then(|| {
            let mut painter = painter.clone();
            painter.multiply_opacity((self.seconds_left / 0.4).min(1.0));
            let text = painter.layout(self.text.clone(), FontId::proportional(15.0), TEXT, screen.width() * 0.8);
            let room = screen.shrink2(vec2(MARGIN, (screen.height() * 0.1).max(MARGIN)));
            let card = clear_of(
                taken,
                Align2::RIGHT_BOTTOM.align_size_within_rect(text.size() + vec2(24.0, 14.0), room),
                screen,
            );
            painter.rect_filled(card, 8, BACKDROP);
            painter.galley(card.min + vec2(12.0, 7.0), text, TEXT);
            card
        })
    }
}

/// The first few errors, as the terminal has them. The game stays playable beneath.
/// Returns whether the button under them was clicked, if there is an `offer` to put on one.
pub fn errors(
    egui: &egui::Context,
    screen: Rect,
    errors: &[&Diagnostic],
    is_running: bool,
    offer: Option<&str>,
) -> bool {
    if errors.is_empty() {
        return false;
    }
    let area =
        egui::Area::new(egui::Id::unique("errors")).order(egui::Order::Foreground).interactable(false).fade_in(false);
    let shown = area.fixed_pos(screen.min + vec2(MARGIN, MARGIN)).constrain(false).show(egui, |ui| {
        card().stroke((1.5, RED)).show(ui, |ui| {
            ui.set_max_width((screen.width() - 2.0 * MARGIN - 32.0).clamp(100.0, 900.0));
            for diagnostic in errors.iter().take(MOST_ERRORS) {
                error(ui, diagnostic);
            }
            let more = match errors.len().saturating_sub(MOST_ERRORS) {
                0 => String::new(),
                count => format!("The terminal has {count} more. "),
            };
            let next = if is_running {
                "Fix it and save. You keep your place."
            } else {
                "Fix it and save, and the level starts."
            };
            ui.label(RichText::new(more + next).color(FAINT).size(13.0));
        });
    });
    let Some(offer) = offer else { return false };
    let area = egui::Area::new(egui::Id::unique("offer")).order(egui::Order::Foreground).fade_in(false);
    let button = egui::Button::new(RichText::new(printable(offer)).color(GOLD).size(16.0)).fill(BACKDROP);
    area.fixed_pos(shown.response.rect.left_bottom() + vec2(0.0, 6.0)).show(egui, |ui| ui.add(button).clicked()).inner
}

fn error(ui: &mut egui::Ui, error: &Diagnostic) {
    let short = |text: &str| printable(text).chars().take(400).collect::<String>();
    let code = |color| egui::TextFormat::simple(FontId::monospace(14.0), color);
    ui.label(RichText::new(short(&error.message)).color(RED).size(18.0));
    if let Some(span) = &error.span {
        let place = format!("{}:{}:{}", short(&span.source.path), span.line(), span.column());
        ui.label(RichText::new(place).color(FAINT).font(FontId::monospace(14.0)));
        let (text, line) = (&span.source.text, span.line_range());
        let (start, end) = (span.range.start, span.range.end.min(line.end));
        let shown = text.floor_char_boundary(start.saturating_sub(60)).max(line.start)
            ..text.floor_char_boundary(end + 60).min(line.end);
        let dots = |hidden: &str| if hidden.trim().is_empty() { "" } else { "…" };
        let before = dots(&text[line.start..shown.start]).to_owned() + &short(text[shown.start..start].trim_start());
        let after = short(&text[end..shown.end]) + dots(&text[shown.end..line.end]);
        let mut job = egui::text::LayoutJob::default();
        job.append(&before, 12.0, code(TEXT));
        let marked = if start == end { " ".into() } else { short(&text[start..end]) };
        job.append(&marked, 0.0, egui::TextFormat { underline: (2.0, RED).into(), ..code(RED) });
        job.append(&after, 0.0, code(TEXT));
        ui.label(job);
    }
    if !error.hint.is_empty() {
        ui.label(RichText::new(short(&error.hint)).color(GOLD).size(16.0));
    }
    for note in error.notes.iter().take(4) {
        ui.label(RichText::new(short(note)).color(FAINT).size(13.0));
    }
    ui.add_space(8.0);
}
