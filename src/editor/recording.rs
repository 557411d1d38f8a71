//! Recording a switch: while that goes on, each drag and each value in the inspector becomes something that it sets.

use super::context::EditContext;
use super::lens::Lens;
use super::selection::Subject;
use super::theme::{BACKDROP, GOLD, RED};
use crate::diagnostic::printable;
use crate::geometry::Vec3;
use crate::level::write_back::{Edit, Place};
use crate::level::{Switch, Typed, Value};
use crate::project::Showing;
use crate::project::arrange::{degrees, rounded};
use egui::{Align2, Rect, Ui};

impl EditContext<'_> {
    /// For the entity that was selected last, which is made a switch if it is none.
    pub fn start_recording(&mut self) -> Option<()> {
        (self.selection.preview.switch, self.selection.edits_prefab) = (None, false);
        let index = self.take_hold()?.last()?.index;
        if self.site().list()[index].written().copies.is_some() {
            return self.refuse("these copies share one text", "record a single entity");
        }
        if self.site().list()[index].def.switch.is_none() {
            let edit = Edit::new(Place::Entity(index), "switch", Switch::default().to_value());
            self.set(&format!("made {} a switch", self.describe(&[index])), &[edit])?;
        }
        let Some(id) = self.site().living(index) else {
            return self.refuse("this has left the game", "restart with F5, or rewind");
        };
        self.selection.preview.switch = Some((id, Showing::Recording));
        self.refresh();
        Some(())
    }

    /// Selects the switch again.
    pub fn stop_recording(&mut self) -> Option<()> {
        let id = self.selection.preview.recording()?;
        self.selection.preview.switch = None;
        self.refresh();
        let subject = Subject::of(&self.site().world, id);
        self.select([subject]);
        Some(())
    }

    /// Puts a point where the editor's camera is, for the switch to have the game seen from.
    fn record_view(&mut self, lens: &Lens) -> Option<()> {
        let (site, mut naming, what) = (self.site(), Vec::new(), "recorded the view");
        let name = site.new_name("view");
        let player = site.world.player().and_then(|id| site.name(site.world.placed_index(id)?, &mut naming));
        drop(site);
        let keys = vec![
            ("name".into(), Value::Text(name.clone())),
            ("position".into(), Value::Triple(Vec3::map(lens.eye(), |part| rounded(part, 0.1)))),
            ("rotation".into(), degrees(lens.camera.rotation)),
        ];
        self.edit(what, |rewrite| rewrite.set(&naming).and_then(|()| rewrite.add(Value::Record(keys))))?;
        let edits = [
            Edit::new(Place::Level, "camera.from", Value::Entity(name)),
            Edit::new(Place::Level, "camera.look_at", player.map(Value::Entity).unwrap_or_default()),
        ];
        self.set(what, &edits)
    }
}

/// Says which switch is being shown or recorded, at the top of the `view`.
pub fn banner(ui: &Ui, context: &mut EditContext, view: Rect, lens: &Lens) {
    let Some((id, showing)) = context.selection.preview.switch else { return };
    let name = context.site().world.placement(id).map_or("the switch".into(), |it| printable(&it.label()).into_owned());
    let (text, color) = match showing {
        Showing::Recording => (format!("Recording: what you change holds while {name} is on"), RED),
        Showing::On => (format!("As it is with {name} on"), GOLD),
        Showing::Off => (format!("As it is with {name} off"), GOLD),
    };
    ui.painter_at(view).rect_stroke(view, 0, (2.0, color), egui::StrokeKind::Inside);
    let area = egui::Area::new(egui::Id::unique("recording")).order(egui::Order::Foreground).fade_in(false);
    let area = area.pivot(Align2::CENTER_TOP).fixed_pos(view.center_top() + egui::vec2(0.0, 8.0));
    let (style, card) = (ui.style().clone(), egui::Frame::new().fill(BACKDROP).corner_radius(6).inner_margin(6));
    let row = |ui: &mut Ui| {
        ui.colored_label(color, text);
        if showing == Showing::Recording {
            if ui.button("Sky and camera").on_hover_text("Show the level's own keys in the inspector").clicked() {
                context.select([Subject::Level]);
            }
            let about = "Have the game watch the player from where you are looking now";
            if ui.button("See from here").on_hover_text(about).clicked() {
                context.record_view(lens);
            }
        }
        if ui.button("Done").clicked() && context.stop_recording().is_none() {
            context.selection.preview.switch = None;
        }
    };
    area.show(ui.ctx(), |ui| {
        ui.set_style(style);
        card.stroke((1.0, color)).show(ui, |ui| ui.horizontal(row));
    });
}
