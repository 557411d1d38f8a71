//! The buttons above a switch's properties: recording what it sets, seeing it on and off, and what it waits for.

use super::{FAINT, GOLD};
use crate::editor::{Action, EditContext, Pending};
use crate::level::Value;
use crate::level::diff::Change;
use crate::project::Showing;
use egui::{Button, Ui};

/// Shows nothing unless a switch is selected.
pub fn bar(ui: &mut Ui, context: &mut EditContext) -> Option<Action> {
    let site = context.site();
    let id = site.living(context.selection.placed().pop()?)?;
    let (is_on, stays_on) = (site.world.switches.is_on(id), site.world[id].def.switch.as_ref()?.hold.is_none());
    drop(site);
    let showing = context.selection.preview.switch.filter(|(own, _)| *own == id).map(|(_, showing)| showing);
    let mut action = None;
    ui.horizontal_wrapped(|ui| {
        ui.colored_label(if is_on { GOLD } else { FAINT }, if is_on { "On" } else { "Off" });
        let record = ui.add(Button::new("Record").selected(showing == Some(Showing::Recording)));
        if record.on_hover_text("Then drag things or change their values, to say what it sets (Shift+R)").clicked() {
            action = Some(Action::Record);
        }
        let other = if is_on { Showing::Off } else { Showing::On };
        let is_previewed = matches!(showing, Some(Showing::On | Showing::Off));
        let preview = ui.add(Button::new("Preview").selected(is_previewed));
        if preview.on_hover_text("Show it the other way. The game is not changed").clicked() {
            context.selection.preview.switch = if is_previewed { None } else { Some((id, other)) };
        }
        let about = "Click a switch that must be on, or one of the things that must all be gone";
        if ui.button("Wait for…").on_hover_text(about).clicked() {
            context.selection.pending = Some((about.into(), Pending::Condition));
        }
        let mut stays = stays_on;
        if ui.checkbox(&mut stays, "Stays on").on_hover_text("For ever, once it is on: hold is None").changed() {
            let value = if stays { Value::None } else { Value::Number(0.0) };
            context.tune(vec![Change { path: vec!["switch".into(), "hold".into()], value }], false);
        }
    });
    context.refresh();
    action
}
