//! Lays out one thing that a script shows: its image, its text and its bar in a row, perhaps on a panel.

use super::bidi::{self, is_direction_mark};
use super::files::Files;
use super::style::color32;
use crate::diagnostic::printable;
use crate::world::{Label, Style};
use egui::{Align, Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Vec2, vec2};

/// The height of text of size 1, in a window 720 high.
const TEXT_SIZE: f32 = 26.0;
/// In heights of its text.
const BAR_SIZE: Vec2 = vec2(8.0, 0.62);
const ICON_HEIGHT: f32 = 1.2;
const PORTRAIT_HEIGHT: f32 = 3.6;
/// Long lines are hard to read, so a panel's text wraps at this many heights of it.
const PANEL_WIDTH: f32 = 30.0;
pub const INK: Color32 = Color32::from_rgb(12, 12, 36);

/// Shapes whose top left is at the origin.
#[derive(Default)]
pub struct Block {
    pub size: Vec2,
    pub shapes: Vec<Shape>,
    /// For a menu, each place that answers the pointer, with its item.
    pub targets: Vec<Target>,
}

pub struct Target {
    pub place: Rect,
    pub item: usize,
    pub slider: Option<Rect>,
}

pub struct Layout<'a> {
    pub painter: &'a Painter,
    pub files: Files<'a>,
    /// The level's own font.
    pub font: Option<&'a str>,
    /// Points for each unit that scripts measure in.
    pub scale: f32,
    pub widest: f32,
    /// Text is cut off once these have been used.
    pub letters_left: usize,
}

impl Block {
    pub fn add(&mut self, inner: Block, at: Vec2) {
        self.size = self.size.max(at + inner.size);
        for mut shape in inner.shapes {
            shape.translate(at);
            self.shapes.push(shape);
        }
        for Target { place, item, slider } in inner.targets {
            self.targets.push(Target { place: place.translate(at), item, slider: slider.map(|it| it.translate(at)) });
        }
    }

    pub fn on_panel(self, color: Color32, em: f32) -> Self {
        let padding = vec2(0.75, 0.5) * em;
        let place = Rect::from_min_size(Pos2::ZERO, self.size + 2.0 * padding);
        let edge = (0.05 * em, color.lerp_to_gamma(Color32::WHITE, 0.25));
        let shapes = vec![
            Shape::rect_filled(place, 0.4 * em, color.gamma_multiply(0.97)),
            Shape::rect_stroke(place, 0.4 * em, edge, egui::StrokeKind::Inside),
        ];
        let mut panel = Self { size: place.size(), shapes, targets: Vec::new() };
        panel.add(self, padding);
        panel
    }

    pub fn bar(size: Vec2, share: f32, color: Color32) -> Self {
        let whole = Rect::from_min_size(Pos2::ZERO, size);
        let inner = whole.shrink(0.16 * size.y);
        let mut shapes = vec![Shape::rect_filled(whole, 0.4 * size.y, INK)];
        shapes.push(Shape::rect_filled(inner, 0.25 * size.y, INK.lerp_to_gamma(color, 0.2)));
        let full = inner.with_max_x(inner.min.x + inner.width() * share);
        shapes.extend((share > 0.0).then(|| Shape::rect_filled(full, 0.25 * size.y, color)));
        Self { size, shapes, targets: Vec::new() }
    }
}

impl Layout<'_> {
    /// The height of text, in points. Whole sizes keep text that grows and shrinks from filling the font's texture.
    pub fn em(&self, style: &Style) -> f32 {
        let pixel = 1.0 / self.painter.pixels_per_point();
        (TEXT_SIZE * style.size * self.scale / pixel).round().clamp(4.0, 400.0) * pixel
    }

    pub fn text(&mut self, text: &str, style: &Style, color: Color32, widest: f32, align: Align) -> Block {
        let (em, path) = (self.em(style), style.font.as_deref().or(self.font));
        let text = text.replace("\r\n", "\n");
        let spell = |piece: &str| match piece.strip_suffix(is_direction_mark) {
            Some(before) => printable(before).into_owned() + &piece[before.len()..],
            None => printable(piece).into_owned(),
        };
        let text: String = text.split_inclusive(is_direction_mark).map(spell).collect();
        let text: String = text.chars().take(self.letters_left).collect();
        self.letters_left -= text.chars().count();
        self.files.check_letters(&text, path);
        let font = FontId::new(em, self.files.family(path));
        // Copies of text keep their distance only if it is whole pixels.
        let pixel = 1.0 / self.painter.pixels_per_point();
        let ring = |copy: usize| Vec2::angled(std::f32::consts::TAU * copy as f32 / 12.0) * (0.055 * em + 0.9);
        let outline =
            (0..if style.panel.is_some() { 0 } else { 12 }).map(|copy| (ring(copy) + vec2(0.0, 0.02 * em), INK));
        // The built-in font is light, so it is drawn several times over.
        let weight = if font.family == egui::FontFamily::default() { (0.04 * em / pixel).round() } else { 0.0 };
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().take(if weight > 0.0 { 4 } else { 1 });
        let bold = corners.map(|corner| ((corner * weight - Vec2::splat((weight / 2.0).floor())) * pixel, color));
        let galley = self.painter.layout_job(bidi::layout_job(self.painter, text, font, widest.max(em), align));
        let mut block = Block { size: galley.size(), ..Block::default() };
        for (offset, color) in outline.chain(bold) {
            let at = Pos2::new(block.size.x * galley.job.halign.to_factor(), 0.0) + (offset / pixel).round() * pixel;
            block.shapes.push(Shape::galley(at, galley.clone(), color));
        }
        block
    }

    fn image(&mut self, label: &Label) -> Option<Block> {
        let (style, (texture, own)) = (&label.style, self.files.picture(label.image.as_deref()?)?);
        let enlarged = match style.width {
            _ if !label.text.is_empty() && style.panel.is_some() => PORTRAIT_HEIGHT * self.em(style) / own.y,
            _ if !label.text.is_empty() || label.bar.is_some() => ICON_HEIGHT * self.em(style) / own.y,
            Some(width) => width * self.scale / own.x,
            None => style.size * self.scale,
        };
        let place = Rect::from_min_size(Pos2::ZERO, own * enlarged.min(self.widest / own.x));
        let shape = Shape::image(texture, place, Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0)), Color32::WHITE);
        Some(Block { size: place.size(), shapes: vec![shape], targets: Vec::new() })
    }

    pub fn label(&mut self, label: &Label, align: Align) -> Block {
        let (style, em) = (&label.style, self.em(&label.style));
        let (color, gap) = (color32(style.color), if style.panel.is_some() { 0.6 } else { 0.3 } * em);
        let most = if style.panel.is_some() { self.widest - 1.5 * em } else { self.widest };
        let width = style.width.map(|width| (width * self.scale).min(most));
        let bar =
            label.bar.map(|share| Block::bar(vec2(width.unwrap_or(BAR_SIZE.x * em), BAR_SIZE.y * em), share, color));
        let image = self.image(label);
        // With nothing else, even empty text keeps its line.
        let text = (!label.text.is_empty() || (bar.is_none() && image.is_none())).then(|| {
            let room = most - image.iter().chain(&bar).map(|other| other.size.x + gap).sum::<f32>();
            let width = if bar.is_none() { width.map(|width| width.min(room)) } else { None };
            if style.panel.is_none() {
                return self.text(&label.text, style, color, width.unwrap_or(room), align);
            }
            let mut text =
                self.text(&label.text, style, color, width.unwrap_or(room.min(PANEL_WIDTH * em)), Align::Min);
            text.size.x = text.size.x.max(width.unwrap_or(0.0));
            text
        });
        let parts: Vec<Block> = [image, text, bar].into_iter().flatten().collect();
        let height = parts.iter().map(|part| part.size.y).fold(0.0, f32::max);
        let mut row = Block::default();
        for (index, part) in parts.into_iter().enumerate() {
            let left = if index == 0 { 0.0 } else { row.size.x + gap };
            let room = Rect::from_min_size(Pos2::new(left, 0.0), vec2(0.0, height));
            let place = Align2::LEFT_CENTER.align_size_within_rect(part.size, room);
            row.add(part, place.min.to_vec2());
        }
        match style.panel {
            Some(panel) => row.on_panel(color32(panel), em),
            None => row,
        }
    }
}
