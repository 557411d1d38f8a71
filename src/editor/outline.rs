//! The panel on the left: the level's entities, each under what it stands on or is attached to.

use super::actions::{Action, EDIT, SHOW};
use super::context::EditContext;
use super::selection::Subject;
use super::theme::{BACKDROP, BLUE, FAINT, GOLD, TEXT};
use crate::diagnostic::printable;
use crate::id::EntityId;
use crate::level::Placement;
use crate::level::load::placement::whereabouts;
use egui::{Align2, FontId, Sense, Ui, vec2};
use std::collections::BTreeSet;

const ROW: f32 = 19.0;
const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct Outline {
    unfolded: BTreeSet<EntityId>,
    /// The selection's version when it was last brought into view.
    revealed: u64,
}

struct Row {
    /// `None` for the level.
    index: Option<usize>,
    depth: usize,
    has_inner: bool,
}

/// What is being dragged is whatever is selected.
struct Dragged;

/// Copies are one row, that of their holder. Under it are the parts of the first.
fn above(list: &[Placement], index: usize) -> Option<usize> {
    let parent = list[index].parent?;
    list[parent].owner.filter(|_| list[parent].is_copy()).or(Some(parent))
}

impl Outline {
    fn rows(&self, list: &[Placement], ids: &[EntityId]) -> Vec<Row> {
        let is_repeat = |it: &Placement| it.is_copy() && it.own_name.as_deref() != Some("1");
        let is_listed =
            |index: &usize| !list[*index].is_copy() && !list[*index].owner.is_some_and(|owner| is_repeat(&list[owner]));
        // Each list of rows is linked from its last to its first, which is the order in which they wait.
        let (mut last_at_top, mut last_under, mut before) = (None, vec![None; list.len()], vec![None; list.len()]);
        for at in (0..list.len()).filter(is_listed) {
            before[at] = above(list, at).map_or(&mut last_at_top, |above| &mut last_under[above]).replace(at);
        }
        let siblings =
            |last: Option<usize>, depth| std::iter::successors(last, |at| before[*at]).map(move |at| (at, depth));
        let mut rows = vec![Row { index: None, depth: 0, has_inner: false }];
        let mut waiting: Vec<(usize, usize)> = siblings(last_at_top, 0).collect();
        while let Some((at, depth)) = waiting.pop() {
            rows.push(Row { index: Some(at), depth, has_inner: last_under[at].is_some() });
            if last_under[at].is_some() && self.unfolded.contains(&ids[at]) {
                waiting.extend(siblings(last_under[at], depth + 1));
            }
        }
        rows
    }

    pub fn ui(&mut self, ui: &mut Ui, context: &mut EditContext) -> Option<Action> {
        let (level, ids) = (context.session.level()?, context.site().world.placed().to_vec());
        let list = &level.entities;
        let revealed = context.selection.placed().pop().filter(|_| self.revealed != context.selection.version);
        let unfolding =
            revealed.into_iter().flat_map(|index| std::iter::successors(above(list, index), |at| above(list, *at)));
        self.unfolded.extend(unfolding.map(|at| ids[at]));
        let (rows, mut action, mut dropped) = (self.rows(list, &ids), None, None);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource::MOUSE_WHEEL | egui::scroll_area::ScrollSource::SCROLL_BAR);
        if let Some(place) = revealed.and_then(|index| rows.iter().position(|row| row.index == Some(index))) {
            area = area.vertical_scroll_offset((place as f32 * ROW - ui.available_height() / 2.0).max(0.0));
        }
        area.show_rows(ui, ROW, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                let subject = row.index.map_or(Subject::Level, Subject::Placed);
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click_and_drag());
                let left = rect.left() + INDENT * (row.depth as f32 + 1.2);
                let label = row.index.map_or("level".into(), |index| label(&list[index]));
                let is_gone = row.index.is_some_and(|index| {
                    let site = context.site();
                    site.living(index).is_none_or(|id| site.hidden.contains(&id) || !site.world[id].is_enabled)
                });
                let painter = ui.painter_at(rect);
                if context.selection.has(subject) || response.contains_pointer() {
                    let visuals = ui.visuals();
                    painter.rect_filled(
                        rect,
                        3,
                        if context.selection.has(subject) {
                            visuals.selection.bg_fill
                        } else {
                            visuals.widgets.inactive.bg_fill
                        },
                    );
                }
                let color = if is_gone {
                    FAINT
                } else if row.index.is_some_and(|at| list[at].is_shared) {
                    BLUE
                } else {
                    TEXT
                };
                let written = painter.text(
                    egui::pos2(left, rect.center().y),
                    Align2::LEFT_CENTER,
                    printable(&label),
                    FontId::proportional(13.0),
                    color,
                );
                if let Some(def) = row.index.map(|at| &list[at]).filter(|it| it.own_name.is_none()).map(|it| &it.def)
                    && def.name.is_none()
                {
                    let (at, font) = (written.right_center() + vec2(4.0, 0.0), FontId::proportional(11.0));
                    painter.text(at, Align2::LEFT_CENTER, whereabouts(def), font, TEXT.gamma_multiply(0.7));
                }
                if let Some(index) = row.index {
                    toggles(ui, context, rect, index, &label);
                }
                let id = row.index.map(|index| ids[index]).filter(|_| row.has_inner);
                if let Some(id) = id {
                    let mark = if self.unfolded.contains(&id) { "⏷" } else { "⏵" };
                    painter.text(
                        egui::pos2(left - 2.0, rect.center().y),
                        Align2::RIGHT_CENTER,
                        mark,
                        FontId::proportional(11.0),
                        FAINT,
                    );
                }
                response.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{label} in the outline"))
                });
                let folded = if response.interact_pointer_pos().is_some_and(|at| at.x < left) { id } else { None };
                match (response.clicked(), folded) {
                    (true, Some(id)) => _ = self.unfolded.remove(&id) || self.unfolded.insert(id),
                    (true, None) if context.selection.pending.is_some() => _ = context.point_at(Some(subject)),
                    (true, None) if ui.input(|input| input.modifiers.shift || input.modifiers.command) => {
                        context.toggle(subject)
                    }
                    (true, None) => context.select([subject]),
                    _ if (response.drag_started() || response.secondary_clicked())
                        && !context.selection.has(subject) =>
                    {
                        context.select([subject])
                    }
                    _ => {}
                }
                if response.double_clicked() && folded.is_none() {
                    action = Some(Action::Frame);
                }
                if row.index.is_some() {
                    response.dnd_set_drag_payload(Dragged);
                    response.context_menu(|ui| action = Action::menu(ui, &[SHOW, EDIT], true).or(action));
                }
                if !context.selection.has(subject) && response.dnd_hover_payload::<Dragged>().is_some() {
                    painter.rect_stroke(rect, 3, (1.5, BLUE), egui::StrokeKind::Inside);
                    dropped = response.dnd_release_payload::<Dragged>().map(|_| row.index);
                }
            }
        });
        // What was clicked here is in view already, and what has just been attached may not be.
        self.revealed = context.selection.version;
        if let Some(parent) = dropped {
            context.attach(parent, "parent");
            self.revealed = 0;
        }
        action
    }
}

/// The eye and the padlock at the end of a row. They show when they are on, or under the pointer.
fn toggles(ui: &Ui, context: &mut EditContext, row: egui::Rect, index: usize, label: &str) {
    let id = context.site().world.placed()[index];
    let states = [context.selection.hidden.contains(&id), context.selection.locked.contains(&id)];
    for (place, (verb, marks)) in [("Hide", ["👁", "🚫"]), ("Lock", ["🔓", "🔒"])].into_iter().enumerate() {
        let rect = egui::Rect::from_min_size(row.right_top() - vec2(ROW * (place + 1) as f32, 0.0), vec2(ROW, ROW));
        if states[place] || ui.rect_contains_pointer(row) {
            let (mark, color) = (marks[usize::from(states[place])], if states[place] { GOLD } else { FAINT });
            ui.painter().rect_filled(rect, 3, BACKDROP);
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, mark, FontId::proportional(12.0), color);
        }
        let button = ui.interact(rect, ui.scope_id().with((verb, index)), Sense::CLICK).on_hover_text(verb);
        button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{verb} {label}")));
        match (button.clicked(), place) {
            (true, 0) => context.toggle_hidden(&[index]),
            (true, _) => context.toggle_locked(&[index]),
            _ => {}
        }
    }
}

fn label(entity: &Placement) -> String {
    entity.def.copies.as_ref().map_or_else(|| entity.noun(), |copies| format!("{} × {}", entity.noun(), copies.count()))
}
