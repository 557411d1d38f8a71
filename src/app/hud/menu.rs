//! Lays out a menu, whether a level's or the exported game's own.

use super::block::{Block, INK, Layout, Target};
use super::style::color32;
use crate::world::Style;
use egui::{Align, Color32, Pos2, Rect, Shape, vec2};

/// A longer menu is shown a page at a time.
const PAGE: usize = 10;
/// In heights of the text.
const NARROWEST: f32 = 9.0;
const SLIDER: egui::Vec2 = vec2(6.0, 0.62);

#[derive(Default)]
pub struct Row {
    pub text: String,
    /// A setting's value, at the right.
    pub value: String,
    /// From 0 to 1.
    pub slider: Option<f32>,
}

/// What the mouse has done to a menu in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointed {
    pub item: usize,
    pub is_clicked: bool,
    /// Where it holds the item's slider, from 0 to 1.
    pub slid_to: Option<f32>,
}

impl Layout<'_> {
    pub fn menu(&mut self, title: &str, rows: &[Row], selected: usize, style: &Style) -> Block {
        let (em, color) = (self.em(style), color32(style.color));
        let (padding, widest) = (vec2(0.7, 0.2) * em, self.widest - 3.0 * em);
        let (first, has_values) = (selected / PAGE * PAGE, rows.iter().any(|row| !row.value.is_empty()));
        let is_light = style.panel.is_some_and(|panel| color32(panel).intensity() > 0.6);
        let (plain, mut texts) = (if is_light { INK } else { Color32::WHITE }, Vec::new());
        for (item, row) in rows.iter().enumerate().skip(first).take(PAGE) {
            let on_panel = Style { panel: Some(Default::default()), ..style.clone() };
            let (style, ink) = if item == selected { (&on_panel, INK) } else { (style, plain) };
            texts.push((item, [&row.text, &row.value].map(|text| self.text(text, style, ink, widest, Align::Center))));
        }
        let heading = Style { size: style.size * 1.2, ..style.clone() };
        let title = (!title.is_empty()).then(|| self.text(title, &heading, color, widest, Align::Center));
        let beside = if has_values { (SLIDER.x + 4.5) * em } else { 0.0 };
        let needed = texts.iter().map(|(_, [text, _])| text.size.x + beside).chain(title.iter().map(|it| it.size.x));
        let width = needed.fold(style.width.map_or(NARROWEST * em, |it| it * self.scale).min(widest), f32::max)
            + 2.0 * padding.x;

        let mut menu = Block { size: vec2(width, 0.0), ..Block::default() };
        if let Some(title) = title {
            let left = (width - title.size.x) / 2.0;
            menu.add(title, vec2(left, 0.0));
            menu.size.y += 0.4 * em;
        }
        let has_pages = rows.len() > PAGE;
        if has_pages {
            add_arrow(&mut menu, first.checked_sub(1), -1.0, em, color);
        }
        for (item, [text, value]) in texts {
            let place = Rect::from_min_size(Pos2::new(0.0, menu.size.y), vec2(width, text.size.y + 2.0 * padding.y));
            menu.shapes.extend((item == selected).then(|| Shape::rect_filled(place, 0.3 * em, color)));
            let left = if has_values { padding.x } else { (width - text.size.x) / 2.0 };
            let (top, right) = (place.min.y + padding.y, width - padding.x - value.size.x);
            menu.add(text, vec2(left, top));
            menu.add(value, vec2(right, top));
            let slider = rows[item].slider.map(|share| {
                let middle = Pos2::new(width - padding.x - (3.2 + SLIDER.x / 2.0) * em, place.center().y);
                let slider = Rect::from_center_size(middle, SLIDER * em);
                menu.add(Block::bar(slider.size(), share, Color32::WHITE), slider.min.to_vec2());
                slider
            });
            menu.size.y = place.max.y;
            menu.targets.push(Target { place, item, slider });
        }
        if has_pages {
            // The last page is as tall as the others, so that nothing moves under the pointer.
            menu.size.y += (first + PAGE).saturating_sub(rows.len()) as f32
                * menu.targets.last().map_or(0.0, |it| it.place.height());
            add_arrow(&mut menu, Some(first + PAGE).filter(|next| *next < rows.len()), 1.0, em, color);
        }
        match style.panel {
            Some(panel) => menu.on_panel(color32(panel), em),
            None => menu,
        }
    }
}

/// Leads to `item`, on another page.
fn add_arrow(menu: &mut Block, item: Option<usize>, down: f32, em: f32, color: Color32) {
    let place = Rect::from_min_size(Pos2::new(0.0, menu.size.y), vec2(menu.size.x, 0.8 * em));
    menu.size.y = place.max.y;
    if let Some(item) = item {
        let corners = [vec2(-0.35, -0.2), vec2(0.35, -0.2), vec2(0.0, 0.2)].map(|it| place.center() + it * em * down);
        menu.shapes.push(Shape::convex_polygon(corners.into(), color, egui::Stroke::NONE));
        menu.targets.push(Target { place, item, slider: None });
    }
}

/// A pointer that lies still selects nothing, so that it does not fight the keys.
pub fn pointed(egui: &egui::Context, targets: &[Target], selected: usize) -> Option<Pointed> {
    let pointer = egui.input(|input| input.pointer.clone());
    let point = pointer.interact_pos()?;
    if egui.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background) {
        return None;
    }
    let grasped = match pointer.press_origin() {
        Some(origin) if pointer.primary_down() => Some(origin),
        _ => pointer.primary_clicked().then_some(point),
    };
    for Target { place, item, slider } in targets {
        if let Some(slider) =
            slider.filter(|it| grasped.is_some_and(|at| place.contains(at) && at.x > it.min.x - it.height()))
        {
            let share = ((point.x - slider.min.x) / slider.width()).clamp(0.0, 1.0);
            return Some(Pointed { item: *item, is_clicked: false, slid_to: Some(share) });
        }
    }
    let item = targets.iter().find(|target| target.place.contains(point))?.item;
    let is_on_page = item / PAGE == selected / PAGE;
    let is_meant = pointer.primary_clicked() || (is_on_page && item != selected && pointer.delta() != egui::Vec2::ZERO);
    is_meant.then_some(Pointed { item, is_clicked: is_on_page && pointer.primary_clicked(), slid_to: None })
}
