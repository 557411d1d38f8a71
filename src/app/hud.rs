//! What is written over the game: a script's labels, the legend, errors, passing notes and the list of controls.

use super::input::Bindings;
use super::overlays::LegendRow;
use crate::diagnostic::{Diagnostic, printable};
use crate::geometry::Vec3;
use crate::world::{Anchor, Label};
use egui::{Align, Align2, Color32, FontId, Painter, Pos2, Rect, RichText, vec2};

/// The height of a label of size 1, in a window 720 high.
const LABEL_SIZE: f32 = 26.0;
const MARGIN: f32 = 18.0;
/// Labels are cut off after this many letters between them, which is more than a screen holds.
const MOST_LETTERS: usize = 8000;
const MOST_ERRORS: usize = 3;

const BACKDROP: Color32 = Color32::from_rgba_premultiplied(14, 15, 32, 250);
const TEXT: Color32 = Color32::from_rgb(236, 239, 250);
const FAINT: Color32 = Color32::from_rgb(160, 168, 196);
const RED: Color32 = Color32::from_rgb(255, 112, 104);
const GOLD: Color32 = Color32::from_rgb(255, 208, 96);

const TOOLS: &[(&str, &str)] = &[
    ("Click, Esc", "Capture and free the mouse"),
    ("F1", "These controls"),
    ("Tab", "Inspector and timeline"),
    ("P", "Pause, or play from here"),
    ("Shift+P", "Repeat the recorded input"),
    ("Comma, period", "Step; with Shift, by marks"),
    ("Ctrl+S, Z, Y", "Save tuning, undo, redo"),
    ("F2", "Console"),
    ("F3", "Gravity overlays"),
    ("F4", "Free camera"),
    ("F5", "Restart"),
    ("F6", "Slow motion"),
    ("F7", "Stats"),
    ("F8", "Save a recording"),
    ("F9", "Save the run as a test"),
];

/// Gives a context its fonts, without which it draws only boxes, and its theme.
pub fn set_style(egui: &egui::Context) {
    use epaint_default_fonts::{EMOJI_ICON, HACK_REGULAR, NOTO_EMOJI_REGULAR, UBUNTU_LIGHT};
    let mut fonts = egui::FontDefinitions::empty();
    let files = [("text", UBUNTU_LIGHT), ("code", HACK_REGULAR), ("emoji", NOTO_EMOJI_REGULAR), ("icons", EMOJI_ICON)];
    fonts.font_data.extend(files.map(|(name, file)| (name.into(), egui::FontData::from_static(file).into())));
    let order = |names: [&str; 4]| names.map(String::from).into();
    fonts.families.insert(egui::FontFamily::Proportional, order(["text", "emoji", "icons", "code"]));
    fonts.families.insert(egui::FontFamily::Monospace, order(["code", "text", "emoji", "icons"]));
    egui.set_fonts(fonts);
    egui.set_theme(egui::Theme::Dark);
}

fn color32(color: Vec3) -> Color32 {
    let [red, green, blue] = color.to_array().map(|part| (part * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

fn card() -> egui::Frame {
    egui::Frame::new().fill(BACKDROP).corner_radius(8).inner_margin(14)
}

/// Labels that share an anchor stack in the order in which they were first shown.
pub fn labels(painter: &Painter, screen: Rect, labels: &[Label]) {
    let scale = (screen.height() / 720.0).clamp(0.6, 3.0);
    let room = screen.shrink(MARGIN * scale);
    let mut letters_left = MOST_LETTERS;
    for (anchor, _) in Anchor::ALL {
        let align = match anchor {
            Anchor::TopLeft => Align2::LEFT_TOP,
            Anchor::Top => Align2::CENTER_TOP,
            Anchor::TopRight => Align2::RIGHT_TOP,
            Anchor::Centre => Align2::CENTER_CENTER,
            Anchor::BottomLeft => Align2::LEFT_BOTTOM,
            Anchor::Bottom => Align2::CENTER_BOTTOM,
            Anchor::BottomRight => Align2::RIGHT_BOTTOM,
        };
        let lay_out = |label: &Label| {
            // Whole sizes keep a label that grows and shrinks from filling the font's texture.
            let size = (LABEL_SIZE * label.size * scale).round().clamp(4.0, 400.0 / painter.pixels_per_point());
            let text: String = printable(&label.text).chars().take(letters_left).collect();
            letters_left -= text.chars().count();
            let mut job =
                egui::text::LayoutJob::simple(text, FontId::proportional(size), Color32::PLACEHOLDER, room.width());
            job.halign = align.x();
            (painter.layout_job(job), color32(label.color), size)
        };
        let stack: Vec<_> = labels.iter().filter(|label| label.anchor == anchor).map(lay_out).collect();
        let height: f32 = stack.iter().map(|(text, ..)| text.size().y).sum();
        let mut at = align.pos_in_rect(&room) - vec2(0.0, height * align.y().to_factor());
        for (text, color, size) in stack {
            // The one font is light, so it is drawn several times over: wide and dark, then narrow and bright.
            let ink = Color32::from_rgb(12, 12, 36);
            for (spread, drop, copies, color) in
                [(0.055 * size + 0.9, 0.02 * size, 12, ink), (0.02 * size, 0.0, 4, color)]
            {
                for copy in 0..copies {
                    let offset = egui::Vec2::angled(std::f32::consts::TAU * copy as f32 / copies as f32) * spread;
                    painter.galley(at + offset + vec2(0.0, drop), text.clone(), color);
                }
            }
            at.y += text.size().y;
        }
    }
}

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

impl Toast {
    pub fn new(text: &str, seconds: f32) -> Self {
        Self { text: printable(&shortened(text, 500)).into(), seconds_left: seconds }
    }

    pub fn age(&mut self, dt: f32) {
        self.seconds_left = (self.seconds_left - dt).max(0.0);
    }

    pub fn show(&self, painter: &Painter, screen: Rect) {
        if self.seconds_left > 0.0 {
            let mut painter = painter.clone();
            painter.multiply_opacity((self.seconds_left / 0.4).min(1.0));
            let text = painter.layout(self.text.clone(), FontId::proportional(15.0), TEXT, screen.width() * 0.8);
            let room = screen.shrink2(vec2(MARGIN, (screen.height() * 0.1).max(MARGIN)));
            let card = Align2::RIGHT_BOTTOM.align_size_within_rect(text.size() + vec2(24.0, 14.0), room);
            painter.rect_filled(card, 8, BACKDROP);
            painter.galley(card.min + vec2(12.0, 7.0), text, TEXT);
        }
    }
}

/// The first few errors, as the terminal has them. The game stays playable beneath.
pub fn errors(egui: &egui::Context, screen: Rect, errors: &[&Diagnostic], is_running: bool) {
    if errors.is_empty() {
        return;
    }
    let area =
        egui::Area::new(egui::Id::unique("errors")).order(egui::Order::Foreground).interactable(false).fade_in(false);
    area.fixed_pos(screen.min + vec2(MARGIN, MARGIN)).constrain(false).show(egui, |ui| {
        card().stroke((1.5, RED)).show(ui, |ui| {
            ui.set_max_width((screen.width() - 2.0 * MARGIN - 32.0).clamp(100.0, 900.0));
            errors.iter().take(MOST_ERRORS).for_each(|it| error(ui, it));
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

/// The level's bindings beside the tools' keys.
pub fn controls(egui: &egui::Context, bindings: &Bindings) {
    let keys = |actions: [&str; 4]| {
        let first = |action| bindings.buttons(action).iter().find(|it| !it.starts_with("Pad")).map(String::as_str);
        actions.into_iter().filter_map(first).collect::<Vec<_>>().join(" ")
    };
    let mut rows = vec![
        (keys(["move_forward", "move_left", "move_back", "move_right"]) + ", left stick", "Move".to_owned()),
        (format!("Mouse, {}, right stick", keys(["look_up", "look_left", "look_down", "look_right"])), "Look".into()),
    ];
    for (action, buttons) in bindings.actions() {
        let mut name = printable(action).replace('_', " ");
        name.get_mut(..1).map(str::make_ascii_uppercase);
        rows.push((if buttons.is_empty() { "(no key)".into() } else { buttons.join(", ") }, name));
    }
    let tools = TOOLS.iter().map(|(keys, what)| (keys.to_string(), what.to_string())).collect();
    let area =
        egui::Area::new(egui::Id::unique("controls")).order(egui::Order::Foreground).interactable(false).fade_in(false);
    // It shrinks to fit a small window.
    let scale = (egui.content_rect().size() / vec2(860.0, 480.0)).min_elem().clamp(0.4, 1.0);
    area.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(egui, |ui| {
        card().inner_margin(20.0 * scale).show(ui, |ui| {
            ui.spacing_mut().interact_size *= scale;
            ui.with_layout(egui::Layout::left_to_right(Align::Min), |ui| {
                for (title, rows) in [("Playing", rows), ("Tools", tools)] {
                    egui::Grid::new(title).spacing(vec2(18.0, 7.0) * scale).show(ui, |ui| {
                        ui.label(RichText::new(title).color(TEXT).size(20.0 * scale));
                        ui.end_row();
                        for (keys, what) in rows {
                            ui.label(RichText::new(what).color(TEXT).size(15.0 * scale));
                            ui.label(RichText::new(keys).color(GOLD).size(15.0 * scale));
                            ui.end_row();
                        }
                    });
                    ui.add_space(16.0 * scale);
                }
            });
        });
    });
}

/// Where the game itself was clicked in this frame, rather than anything of egui's.
pub fn click_on_game(egui: &egui::Context, screen: Rect) -> Option<Pos2> {
    let point = egui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked()))?;
    let is_covered = egui.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
    (screen.contains(point) && !is_covered && !egui.egui_is_using_pointer()).then_some(point)
}
