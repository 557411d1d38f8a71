//! The view of the level while the panels are open: what the pointer and the keys do there.

use super::actions::{Action, EDIT, HERE, SHOW};
use super::clipboard::Copied;
use super::context::EditContext;
use super::gizmo::{Gizmo, Hold};
use super::grip::{Grip, Motion, Snap};
use super::handles::{Handles, Point};
use super::keys::Keys;
use super::lens::Lens;
use super::marks::Marks;
use super::navigation::{Navigator, Pivot};
use super::outline::Outline;
use super::palette::Palette;
use super::picking::{self, Extents};
use super::prompt::{Prompt, Purpose};
use super::selection::{Selection, Subject};
use super::theme::{BACKDROP, BLUE, FAINT, TEXT};
use super::toolbar::{Axes, Tool, Toolbar};
use super::{recording, wires};
use crate::diagnostic::Problem;
use crate::geometry::{Pose, Quat, Vec3, frame};
use crate::level::Bindings;
use crate::level::load::placement::label;
use crate::project::arrange::{Held, Site};
use crate::render::Scene;
use crate::view::View;
use crate::view::camera::Free;
use egui::{Align2, FontId, Key, PointerButton, Pos2, Rect, Response, Sense, Ui, vec2};

/// How fast the view goes round a planet that something is dragged behind, in degrees a second.
const ROUNDING_SPEED: f32 = 70.0;
/// A drag that starts on something this much of the view high draws a box, unless that thing is selected.
const BACKGROUND: f32 = 0.3;

/// What the editor needs of the game round it.
pub struct Surroundings<'a> {
    pub view: &'a mut View,
    pub bindings: &'a Bindings,
    pub is_paused: bool,
    /// Of the panels and the popups.
    pub frame: egui::Frame,
}

enum Drag {
    Grip(Box<Grip>),
    /// From this corner.
    Box(Pos2),
    /// It was refused or taken back, and the button is still down.
    Ended,
}

#[derive(Default)]
pub struct Editor {
    pub(super) toolbar: Toolbar,
    outline: Outline,
    keys: Keys,
    extents: Extents,
    marks: Marks,
    pub wires: Vec<wires::Wire>,
    drag: Option<Drag>,
    /// The camera was taken from a running game only to keep it still, and goes back when the drag ends.
    holds_camera_for_drag: bool,
    pivot: Option<Pivot>,
    pub(super) palette: Option<Palette>,
    pub(super) prompt: Option<Prompt>,
    pub(super) copied: Option<Copied>,
    /// What the system's clipboard has just handed over.
    pub(super) pasted: Option<String>,
    /// The view that it had when it closed, to go back to, and the level file that this was of.
    parked: Option<Free>,
    path: String,
    /// The last frame's. Esc then only closes the menu.
    had_menu: bool,
    lens: Option<Lens>,
    /// Where the view's own menu was opened.
    menu_place: Option<Pos2>,
    /// One that another panel has asked for.
    pub wanted: Option<Action>,
}

impl Editor {
    pub fn draw(&mut self, site: &Site, selection: &Selection, scene: &mut Scene) {
        self.marks.draw(site, selection, &self.extents, scene);
        self.wires = wires::all(site, selection, scene.camera.position);
        for wire in &self.wires {
            wire.draw(scene);
        }
        if let Some(lens) = self.lens.filter(|lens| self.toolbar.shows_grid(lens.is_flat())) {
            super::grid::draw(site, selection, &lens, self.toolbar.snap.metres, scene);
        }
    }

    /// Whether it waits for something to be typed.
    pub fn is_asking(&self) -> bool {
        self.palette.is_some() || self.prompt.is_some()
    }

    /// For when the panels close.
    pub fn close(&mut self, view: &mut View) {
        (self.drag, self.palette, self.prompt) = (None, None, None);
        self.parked = view.director.free.take_if(|free| free.is_borrowed()).or(self.parked.take());
        view.builder.hidden.clear();
    }

    /// Takes all the room that is left, so call it after the other panels.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        context: &mut EditContext,
        Surroundings { view, bindings, is_paused, frame }: Surroundings,
    ) {
        view.director.free = view.director.free.take().or(self.parked.take());
        let path = context.site().world.level.path().to_owned();
        if std::mem::replace(&mut self.path, path) != self.path {
            view.director.free.take_if(|free| free.is_borrowed());
        }
        let free = view.director.free.as_ref();
        let is_played = free.map_or(!is_paused, |free| !free.is_borrowed() || !is_paused);
        self.keys.read(ui.ctx(), is_played.then_some(bindings), self.is_asking());
        let has_selection = !context.selection.placed().is_empty();
        let mut action = self.wanted.take();
        if self.toolbar.shows_outline(ui) {
            let panel = egui::Panel::left("outline").frame(frame).default_size(180.0).size_range(120.0..=400.0);
            action = panel.show(ui, |ui| self.outline.ui(ui, context)).inner.or(action);
        }
        let bar = egui::Panel::top("toolbar").frame(frame).resizable(false);
        action = bar.show(ui, |ui| self.toolbar.ui(ui, has_selection, &mut view.director.free)).inner.or(action);

        let area =
            ui.interact(ui.available_rect_before_wrap(), egui::Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
        let lens = Lens::new(&view.scene, ui.ctx().content_rect());
        self.lens = Some(lens);
        let gizmo = self.gizmo(context, &lens);
        let hint = self.paint(ui, context, &area, &lens, &gizmo);
        let extents = std::mem::take(&mut self.extents);
        let mut navigator = Navigator { director: &mut view.director, lens, extents: &extents };
        let is_navigating = self.drag.is_none()
            && navigator.follow(&context.site(), context.selection, &area, &self.keys, &mut self.pivot, !is_played);
        let mut place = area.rect.center();
        if !is_navigating {
            self.point(context, &area, &gizmo, &mut navigator, is_paused);
        }
        if !is_navigating && self.drag.is_none() {
            self.toolbar.hotkeys(&self.keys);
            if let Some(pressed) = self.clipboard_key(ui).or(Action::pressed(&self.keys)) {
                (action, place) = (Some(pressed), area.hover_pos().unwrap_or(place));
            }
            let is_escaped = self.keys.is_pressed(egui::Modifiers::NONE, Key::Escape) && !self.had_menu;
            let selection = &mut *context.selection;
            if is_escaped
                && selection.pending.take().is_none()
                && selection.point.take().is_none()
                && context.stop_recording().is_none()
            {
                context.select([]);
            }
        }
        if let (true, Some(pointer)) = (area.secondary_clicked(), area.interact_pointer_pos()) {
            self.menu_place = Some(pointer);
            let chain = picking::under(&context.site(), &extents, &lens, pointer, &context.selection.locked);
            if !chain.is_empty() && !chain.iter().any(|it| context.selection.has(*it)) {
                context.select([chain[0]]);
            }
        }
        let has_selection = !context.selection.placed().is_empty();
        area.context_menu(|ui| {
            if let Some(chosen) = Action::menu(ui, &[HERE, SHOW, EDIT], has_selection) {
                (action, place) = (Some(chosen), self.menu_place.unwrap_or(place));
            }
        });
        recording::banner(ui, context, area.rect, &lens);
        let was_asking = self.is_asking();
        let card = frame.corner_radius(6).stroke((1.0, FAINT));
        if self.show_palette(ui, context, card).is_some() {
            navigator.reveal(&context.site(), context.selection, area.rect);
        }
        self.show_prompt(ui, context, card);
        if was_asking && !self.is_asking() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        if let Some(action) = action {
            self.act(ui, action, context, place, &mut navigator);
        }
        self.extents = extents;
        self.had_menu = egui::Popup::is_any_open(ui.ctx());
        view.builder.hidden.clone_from(&context.selection.hidden);
        caption(ui, area.rect.left_bottom() + vec2(6.0, -6.0), Align2::LEFT_BOTTOM, &hint, area.rect);
    }

    /// The window turns these keys into events of their own.
    fn clipboard_key(&mut self, ui: &Ui) -> Option<Action> {
        if self.is_asking() || ui.ctx().text_edit_focused() {
            return None;
        }
        let read = |event: &egui::Event| match event {
            egui::Event::Copy => Some((Action::Copy, None)),
            egui::Event::Cut => Some((Action::Cut, None)),
            egui::Event::Paste(text) => Some((Action::Paste, Some(text.clone()))),
            _ => None,
        };
        let (action, text) = ui.input(|input| input.events.iter().find_map(read))?;
        self.pasted = text;
        Some(action)
    }

    pub(super) fn selected_point(context: &EditContext, lens: &Lens) -> Option<Point> {
        let (site, path) = (context.site(), context.selection.point.as_ref()?);
        let handles = Handles::of(&site, &site.hold(*context.selection.placed().last()?), lens);
        handles.points.into_iter().find(|point| point.paths[0] == *path)
    }

    fn gizmo(&self, context: &EditContext, lens: &Lens) -> Gizmo {
        let (site, mut gizmo) = (context.site(), Gizmo::default());
        let Some(lead) = context.selection.placed().pop().map(|index| site.hold(index)) else { return gizmo };
        let point = Self::selected_point(context, lens);
        let pose = self.gizmo_pose(&site, &lead, point.as_ref());
        let is_key = point.as_ref().is_none_or(|point| point.paths[0].starts_with("path"));
        match (self.toolbar.tool, &point) {
            (Tool::Turn, _) if is_key => gizmo.add_rings(lens, pose),
            (Tool::Move, _) | (_, Some(_)) => gizmo.add_arrows(lens, pose),
            _ => {}
        }
        if context.selection.all().count() == 1 {
            let handles = Handles::of(&site, &lead, lens);
            gizmo.add_handles(lens, handles, self.toolbar.tool == Tool::Size, context.selection.point.as_deref());
        }
        gizmo
    }

    fn gizmo_pose(&self, site: &Site, lead: &Held, point: Option<&Point>) -> Pose {
        let (origin, own) =
            point.map_or((lead.start.translation, lead.start.rotation), |it| (it.at(), it.frame.rotation));
        let rotation = match (self.toolbar.axes, site.up_at(origin, Some(lead.index))) {
            (Axes::World, _) => Quat::IDENTITY,
            (Axes::Gravity, Some(up)) => frame::standing(up, frame::level(own * Vec3::NEG_Z, up)),
            _ => own,
        };
        Pose::from_parts(origin, rotation)
    }

    /// Returns what to say of that which is under the pointer.
    fn paint(&self, ui: &Ui, context: &EditContext, area: &Response, lens: &Lens, gizmo: &Gizmo) -> String {
        let (painter, pointer, site) = (ui.painter_at(area.rect), area.hover_pos(), context.site());
        let mut hint = String::new();
        let is_carrying = matches!(self.drag, Some(Drag::Grip(_)));
        for (index, place) in if is_carrying { Vec::new() } else { picking::dots(&site, lens) } {
            painter.circle(place, 4.0, BACKDROP.gamma_multiply(0.6), (1.5, TEXT.gamma_multiply(0.8)));
            if pointer.is_some_and(|pointer| pointer.distance(place) < 8.0) {
                hint = label(site.list(), index);
            }
        }
        for wire in &self.wires {
            if let Some((text, at)) = wire.label.as_ref().zip(lens.project(wire.to)) {
                caption(ui, at, Align2::CENTER_BOTTOM, text, area.rect);
            }
        }
        if let Some((question, _)) = &context.selection.pending {
            let chain = pointer.map(|at| picking::under(&site, &self.extents, lens, at, &Default::default()));
            if let Some((pointer, [Subject::Placed(index), ..])) = pointer.zip(chain.as_deref()) {
                caption(ui, pointer + vec2(16.0, 14.0), Align2::LEFT_TOP, &label(site.list(), *index), area.rect);
            }
            area.clone().on_hover_cursor(egui::CursorIcon::Crosshair);
            let text = format!("{question}. Esc cancels");
            caption(ui, area.rect.center_top() + vec2(0.0, 48.0), Align2::CENTER_TOP, &text, area.rect);
            return String::new();
        }
        let hot = pointer.filter(|_| self.drag.is_none()).and_then(|pointer| gizmo.under(pointer));
        gizmo.paint(&painter, hot);
        gizmo.announce(ui);
        match (&self.drag, ui.input(|input| input.pointer.latest_pos())) {
            (Some(Drag::Box(corner)), Some(pointer)) => {
                painter.rect(
                    Rect::from_two_pos(*corner, pointer),
                    0,
                    BLUE.gamma_multiply(0.12),
                    (1.0, BLUE),
                    egui::StrokeKind::Inside,
                );
            }
            (Some(Drag::Grip(grip)), Some(pointer)) => {
                caption(ui, pointer + vec2(16.0, 14.0), Align2::LEFT_TOP, &grip.reading, area.rect)
            }
            _ if site.list().is_empty() => hint = "Ctrl+A adds something at the pointer. Start with a planet".into(),
            _ if hint.is_empty() && !site.hidden.is_empty() => hint = "Some things are hidden. Alt+H shows all".into(),
            _ => {}
        }
        hot.map_or(hint, |index| gizmo.0[index].hint())
    }

    /// Clicks and drags with the left button.
    fn point(
        &mut self,
        context: &mut EditContext,
        area: &Response,
        gizmo: &Gizmo,
        navigator: &mut Navigator,
        is_paused: bool,
    ) {
        let (lens, egui) = (navigator.lens, &area.ctx);
        let (modifiers, origin, dt) =
            egui.input(|input| (input.modifiers, input.pointer.press_origin(), input.stable_dt));
        let Some(pointer) = area.interact_pointer_pos() else { return self.drag = None };
        if context.selection.pending.is_some() {
            if area.clicked_by(PointerButton::Primary) {
                let chain = picking::under(&context.site(), navigator.extents, &lens, pointer, &Default::default());
                context.point_at(chain.first().copied());
            }
            return;
        }
        if area.clicked_by(PointerButton::Primary) {
            match gizmo.under(pointer).map(|index| gizmo.0[index].hold.clone()) {
                Some(Hold::Point(point)) => context.selection.point = Some(point.paths[0].clone()),
                Some(Hold::Gap(gap)) => _ = context.insert_point(&gap),
                Some(hold) => {
                    let grip = self.grip(context, &lens, hold, pointer);
                    let asked = grip.and_then(|grip| Some((grip.question()?, Box::new(grip))));
                    self.prompt = asked
                        .map(|((question, text), grip)| Prompt::new(Purpose::Amount(grip), &question, text, pointer));
                }
                None => {
                    let chain =
                        picking::under(&context.site(), navigator.extents, &lens, pointer, &context.selection.locked);
                    match (modifiers.shift || modifiers.command, chain.first()) {
                        (true, Some(whole)) => context.toggle(*whole),
                        (true, None) => {}
                        (false, _) => context.select(picking::next_in(&chain, context.selection)),
                    }
                }
            }
        }
        if let Some(from) = origin
            && area.drag_started_by(PointerButton::Primary)
        {
            let drag = match gizmo.under(from) {
                Some(index) => {
                    self.grip(context, &lens, gizmo.0[index].hold.clone(), from).map(Box::new).map(Drag::Grip)
                }
                None => Self::drag_of_view(context, navigator, area, from, modifiers.shift),
            };
            // A camera that follows the player would run from the pointer when the player's ground is dragged.
            if matches!(drag, Some(Drag::Grip(_))) {
                self.holds_camera_for_drag = navigator.director.free.is_none() && !is_paused;
                navigator.borrow();
            }
            self.drag = drag.or(Some(Drag::Ended));
        }
        match &mut self.drag {
            Some(Drag::Grip(_)) if egui.input(|input| input.key_pressed(Key::Escape)) => {
                context.session.cancel_edit();
                context.mind(Ok::<_, Problem>(()));
                self.drag = Some(Drag::Ended);
            }
            // A save or a script has changed the level under it.
            Some(Drag::Grip(grip)) if !grip.is_of(context) => self.drag = Some(Drag::Ended),
            Some(Drag::Grip(grip)) => {
                let snap = Snap { is_on: self.toolbar.snap.is_on != modifiers.command, ..self.toolbar.snap };
                grip.follow(context, &lens, pointer, snap, modifiers.alt);
                if let Some((middle, edge)) = grip.horizon {
                    navigator.borrow().go_round(middle, edge, ROUNDING_SPEED * dt.min(0.1));
                }
            }
            Some(Drag::Box(corner)) if area.drag_stopped() => {
                let found = picking::within(
                    &context.site(),
                    navigator.extents,
                    &lens,
                    Rect::from_two_pos(*corner, pointer),
                    &context.selection.locked,
                );
                let kept: Vec<_> =
                    context.selection.all().filter(|it| modifiers.shift && !found.contains(it)).collect();
                context.select(kept.into_iter().chain(found));
            }
            _ => {}
        }
        if area.drag_stopped() {
            self.drag = None;
            if std::mem::take(&mut self.holds_camera_for_drag) {
                navigator.director.free = None;
            }
        }
    }

    /// One that starts on no handle.
    fn drag_of_view(
        context: &mut EditContext,
        navigator: &Navigator,
        area: &Response,
        from: Pos2,
        is_shifted: bool,
    ) -> Option<Drag> {
        let (site, lens) = (context.site(), &navigator.lens);
        let chain = picking::under(&site, navigator.extents, lens, from, &context.selection.locked);
        let is_small = |subject: &&Subject| {
            let Subject::Placed(index) = **subject else { return false };
            let radius = navigator.extents.whole(&site, index).half_extents().max_element();
            !is_shifted
                && 2.0 * radius / lens.scale(lens.depth(site.pose(index).translation)) < BACKGROUND * area.rect.height()
        };
        // A hole, or what has sunk into its ground, is still what the designer is reaching for.
        let ground = context.selection.placed().pop().and_then(|index| site.list()[index].parent);
        let is_cut = context.selection.placed().pop().is_some_and(|index| site.list()[index].def.cuts.is_some());
        let is_on_ground = is_cut || ground.is_some_and(|ground| chain.contains(&Subject::Placed(ground)));
        let sunk =
            picking::selected_under(&site, navigator.extents, lens, from, context.selection).filter(|_| is_on_ground);
        let selected = chain.iter().rfind(|it| context.selection.has(**it)).or(sunk.as_ref());
        let Some(lead) = selected.or(chain.first().filter(is_small)).copied() else { return Some(Drag::Box(from)) };
        let others: Vec<_> = context.selection.all().filter(|it| selected.is_some() && *it != lead).collect();
        drop(site);
        context.select(others.into_iter().chain([lead]));
        context.selection.point = None;
        let held = context.take_hold()?;
        Grip::carrying(&context.site(), lens, held, from, is_shifted).map(Box::new).map(Drag::Grip)
    }

    fn grip(&self, context: &mut EditContext, lens: &Lens, hold: Hold, from: Pos2) -> Option<Grip> {
        let motion = match hold {
            Hold::Arrow(axis, _) => Motion::Along(axis),
            Hold::Plane(normal) => Motion::Across(normal),
            Hold::Ring(axis, _) => Motion::Turn(axis, 0.0),
            Hold::Size(size) => Motion::Size(size),
            Hold::Point(point) => {
                context.selection.point = Some(point.paths[0].clone());
                Motion::Across(lens.forward())
            }
            Hold::Gap(gap) => context.insert_point(&gap).map(|()| Motion::Across(lens.forward()))?,
        };
        let (held, point) = (context.take_hold()?, Self::selected_point(context, lens));
        let origin = point.as_ref().map_or(held.last()?.start.translation, Point::at);
        Some(Grip::new(&context.site(), motion, held, point, origin, from))
    }
}

fn caption(ui: &Ui, at: Pos2, align: Align2, text: &str, within: Rect) {
    if !text.is_empty() {
        // Over the game's own text, which is drawn later.
        let layer = egui::LayerId::new(egui::Order::Middle, egui::Id::unique("captions"));
        let painter = ui.painter_at(within).with_layer_id(layer);
        let text = painter.layout(
            crate::diagnostic::printable(text).into(),
            FontId::proportional(13.0),
            TEXT,
            within.width() - 30.0,
        );
        let card = align.anchor_size(at, text.size() + vec2(12.0, 6.0));
        painter.rect_filled(card, 4, BACKDROP.gamma_multiply(0.9));
        painter.galley(card.min + vec2(6.0, 3.0), text, TEXT);
    }
}
