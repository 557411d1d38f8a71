//! Draws all that scripts have put on the screen, each thing in its place and at the window's scale.

use super::block::{Block, Layout, Target};
use super::files::Files;
use super::menu::{self, Pointed, Row};
use super::style::{MARGIN, color32};
use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Assets;
use crate::physics::Object;
use crate::render::Scene;
use crate::view::scene::{is_drawn, pose_at};
use crate::world::{Anchor, Label, Menu, Style, World};
use egui::{Align2, Painter, Pos2, Rect, Vec2, vec2};
use std::collections::BTreeMap;

/// Scripts measure in the pixels of a window 720 high. One that is narrower than this shape is scaled by its width.
const MEASURED_IN: Vec2 = vec2(960.0, 720.0);
/// Labels are cut off after this many letters between them, which is more than a screen holds.
const MOST_LETTERS: usize = 8000;
/// Above and below all but plain text, whose lines have room of their own.
const GAP: f32 = 4.0;
/// Between an entity's top and what floats over it, in metres.
const HEADROOM: f32 = 0.2;

/// How the world is being seen.
pub struct Sight<'a> {
    pub scene: &'a Scene,
    /// How far through the last tick, from 0 to 1.
    pub alpha: f32,
}

#[derive(Default)]
pub struct Drawn {
    pub pointed: Option<Pointed>,
    pub warnings: Vec<Diagnostic>,
    /// Where each thing went, in the order of drawing.
    pub places: Vec<Rect>,
}

#[derive(Clone, Copy)]
enum Thing<'a> {
    Label(&'a Label),
    Menu(&'a Menu),
    OwnMenu { title: &'a str, rows: &'a [Row], selected: usize, style: &'a Style },
}

struct Canvas<'a> {
    layout: Layout<'a>,
    room: Rect,
    drawn: Drawn,
}

/// `screen` is the room that the panels leave.
pub fn screen(painter: &Painter, screen: Rect, world: &World, sight: &Sight) -> Drawn {
    let (labels, menu, font) = (world.screen.labels(), world.menu.open(), world.settings.font.as_deref());
    let styles = labels.iter().map(|label| &label.style).chain(menu.map(|menu| &menu.style));
    let fonts = styles.filter_map(|style| style.font.as_deref());
    let mut canvas = Canvas::new(painter, screen, &world.level.assets, font, fonts);

    let mut floating: BTreeMap<EntityId, Vec<Thing>> = BTreeMap::new();
    for label in labels {
        if let Some(id) = label.over {
            floating.entry(id).or_default().push(Thing::Label(label));
        }
    }
    let whole = painter.ctx().content_rect();
    let mut seen: Vec<_> = floating
        .iter()
        .filter_map(|(id, things)| Some((above(&mut canvas.layout.files, world, *id, sight, whole)?, things)))
        .collect();
    seen.sort_by(|(a, _), (b, _)| b.1.total_cmp(&a.1));
    for ((point, _), things) in seen {
        canvas.stack(things, Align2::CENTER_BOTTOM, point);
    }
    let (color, opacity) = world.screen.fade.now();
    painter.rect_filled(screen, 0, color32(color).gamma_multiply(opacity));

    let is_menus = |anchor| menu.is_some_and(|menu| menu.style.anchor == anchor);
    let mut anchors = Anchor::ALL.map(|(anchor, _)| anchor);
    anchors.sort_by_key(|anchor| is_menus(*anchor));
    for anchor in anchors {
        let here = labels.iter().filter(|label| label.over.is_none() && label.style.anchor == anchor).map(Thing::Label);
        let things: Vec<_> = here.chain(menu.filter(|menu| menu.style.anchor == anchor).map(Thing::Menu)).collect();
        canvas.stack(&things, align_of(anchor), align_of(anchor).pos_in_rect(&canvas.room));
    }
    canvas.finish()
}

/// A menu that is no part of the world, in the level's font.
pub fn own_menu(painter: &Painter, world: &World, title: &str, rows: &[Row], selected: usize) -> Option<Pointed> {
    let (whole, font) = (painter.ctx().content_rect(), world.settings.font.as_deref());
    let mut canvas = Canvas::new(painter, whole, &world.level.assets, font, std::iter::empty());
    canvas.stack(
        &[Thing::OwnMenu { title, rows, selected, style: &Style::menu() }],
        Align2::CENTER_CENTER,
        whole.center(),
    );
    canvas.finish().pointed
}

fn align_of(anchor: Anchor) -> Align2 {
    match anchor {
        Anchor::TopLeft => Align2::LEFT_TOP,
        Anchor::Top => Align2::CENTER_TOP,
        Anchor::TopRight => Align2::RIGHT_TOP,
        Anchor::Left => Align2::LEFT_CENTER,
        Anchor::Centre => Align2::CENTER_CENTER,
        Anchor::Right => Align2::RIGHT_CENTER,
        Anchor::BottomLeft => Align2::LEFT_BOTTOM,
        Anchor::Bottom => Align2::CENTER_BOTTOM,
        Anchor::BottomRight => Align2::RIGHT_BOTTOM,
    }
}

/// The point of the picture just above an entity, and how far off that is. `None` while something hides it.
fn above(
    files: &mut Files,
    world: &World,
    id: EntityId,
    Sight { scene, alpha }: &Sight,
    whole: Rect,
) -> Option<(Pos2, f32)> {
    let (entity, camera) = (world.get(id)?, &scene.camera);
    let (origin, up) = (pose_at(&world.physics[id], *alpha).translation, camera.rotation * Vec3::Y);
    let mut parts = vec![entity];
    let mut height = 0.0f32;
    while let Some(part) = parts.pop() {
        parts.extend(part.attached().iter().map(|child| &world[*child]));
        let object = &world.physics[part.id];
        if part.id != id && !is_drawn(&part.def) {
            continue;
        }
        let Some((bounds, own)) = files.bounds(part, object) else {
            continue;
        };
        // The top of the egg that fits its box, which is exact for a ball and close for most else.
        let pose = pose_at(object, *alpha) * own;
        let reach = (bounds.half_extents() * (pose.rotation.inverse() * up)).length();
        height = height.max((pose.transform_point(bounds.center()) - origin).dot(up) + reach);
    }
    let stretch = (entity.def.scale * (world.pose(id).rotation.inverse() * up)).length();
    let way = origin + up * (height * stretch + HEADROOM) - camera.position;
    let seen = camera.rotation.inverse() * way;
    let hides = |other: &Object| {
        let def = &world[other.id].def;
        other.id != id && !other.traits.is_actor && is_drawn(def) && def.opacity > 0.7 && !def.hollow
    };
    if seen.z > -0.1 || world.physics.raycast(camera.position, way.normalize(), way.length(), hides).is_some() {
        return None;
    }
    let reach = whole.height() / 2.0 / (camera.fov.to_radians() / 2.0).tan() / -seen.z;
    let middle = whole.center() + vec2(scene.centre.x, -scene.centre.y) * whole.size() / 2.0;
    Some((middle + vec2(seen.x, -seen.y) * reach, -seen.z))
        .filter(|(point, _)| whole.scale_from_center(1.5).contains(*point))
}

impl<'a> Canvas<'a> {
    fn new(
        painter: &'a Painter,
        screen: Rect,
        assets: &'a Assets,
        font: Option<&'a str>,
        other_fonts: impl Iterator<Item = &'a str>,
    ) -> Self {
        let scale = (screen.size() / MEASURED_IN).min_elem().max(0.01);
        let (room, files) = (screen.shrink(MARGIN * scale), Files::new(painter.ctx(), assets, other_fonts.chain(font)));
        let layout = Layout { painter, files, font, scale, widest: room.width(), letters_left: MOST_LETTERS };
        Self { layout, room, drawn: Drawn::default() }
    }

    fn finish(self) -> Drawn {
        Drawn { warnings: self.layout.files.finish(), ..self.drawn }
    }

    /// With the room that it needs above and below.
    fn lay_out(&mut self, thing: Thing, align: Align2) -> (Block, f32) {
        let gap = GAP * self.layout.scale;
        match thing {
            Thing::Label(label) => {
                let is_plain = label.style.panel.is_none() && label.image.is_none() && label.bar.is_none();
                (self.layout.label(label, align.x()), if is_plain { 0.0 } else { gap })
            }
            Thing::Menu(menu) => {
                let rows: Vec<Row> =
                    menu.items.iter().map(|it| Row { text: it.to_string(), ..Row::default() }).collect();
                (self.layout.menu(&menu.title, &rows, menu.selected, &menu.style), 3.0 * gap)
            }
            Thing::OwnMenu { title, rows, selected, style } => (self.layout.menu(title, rows, selected, style), gap),
        }
    }

    /// Draws things one below another, smaller if that is what it takes for all to be seen.
    fn stack(&mut self, things: &[Thing], align: Align2, point: Pos2) {
        let (scale, letters) = (self.layout.scale, self.layout.letters_left);
        let height_of =
            |blocks: &[(Block, f32)]| blocks.iter().map(|(block, gap)| block.size.y + 2.0 * gap).sum::<f32>();
        let mut blocks: Vec<_> = things.iter().map(|thing| self.lay_out(*thing, align)).collect();
        if height_of(&blocks) > self.room.height() {
            (self.layout.scale, self.layout.letters_left) =
                (scale * 0.95 * self.room.height() / height_of(&blocks), letters);
            blocks = things.iter().map(|thing| self.lay_out(*thing, align)).collect();
            self.layout.scale = scale;
        }
        let mut top = point.y - height_of(&blocks) * align.y().to_factor();
        for (thing, (block, gap)) in things.iter().zip(blocks) {
            let (style, selected) = match *thing {
                Thing::Label(label) => (&label.style, 0),
                Thing::Menu(menu) => (&menu.style, menu.selected),
                Thing::OwnMenu { style, selected, .. } => (style, selected),
            };
            let at = vec2(point.x - block.size.x * align.x().to_factor(), top + gap) + Vec2::from(style.offset) * scale;
            top += block.size.y + 2.0 * gap;
            self.drawn.places.push(Rect::from_min_size(at.to_pos2(), block.size));
            let mut placed = Block::default();
            placed.add(block, at);
            self.paint(placed.shapes, &placed.targets, style.opacity, selected);
        }
    }

    fn paint(&mut self, shapes: Vec<egui::Shape>, targets: &[Target], opacity: f32, selected: usize) {
        let mut painter = self.layout.painter.clone();
        painter.multiply_opacity(opacity);
        painter.extend(shapes);
        if !targets.is_empty() {
            self.drawn.pointed = menu::pointed(painter.ctx(), targets, selected);
        }
    }
}
