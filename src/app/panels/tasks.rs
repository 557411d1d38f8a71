//! What an entity's script is in the middle of, and starting it afresh.

use super::{FAINT, GOLD, GREEN, live, widgets};
use crate::diagnostic::{Span, printable};
use crate::id::EntityId;
use crate::level::paths;
use crate::runtime::Runtime;
use egui::{Label, RichText, Ui};

const MOST_TASKS: usize = 20;

pub enum Wish {
    Open(Span),
    StartAfresh,
}

pub fn section(ui: &mut Ui, runtime: &Runtime, id: EntityId) -> Option<Wish> {
    let (tasks, mut wish) = (runtime.scripts.tasks(id), None);
    if id != EntityId::LEVEL && runtime.scripts.has_old_start(id) {
        ui.separator();
        ui.colored_label(GOLD, "Its on_start has changed since it ran.");
        let about = "Empties its state, ends its timers and tasks, and runs on_start again";
        if ui.button("Start afresh").on_hover_text(about).clicked() {
            wish = Some(Wish::StartAfresh);
        }
    }
    if tasks.is_empty() {
        return wish;
    }
    widgets::section(ui, "Tasks", true, |ui| {
        for task in tasks.iter().take(MOST_TASKS) {
            ui.horizontal(|ui| {
                ui.colored_label(GREEN, printable(&task.name));
                let Some(span) = &task.span else { return };
                let place = format!("{}:{}", paths::file_name(&span.source.path), span.line());
                let line = span.source.text[span.line_range()].trim();
                if ui.link(RichText::new(printable(&place)).color(FAINT)).on_hover_text(printable(line)).clicked() {
                    wish = Some(Wish::Open(span.clone()));
                }
            });
            ui.indent(task.id.0, |ui| {
                ui.add(Label::new(printable(&format!("waits for {}", task.waits_for))).truncate());
                for (name, value) in &task.locals {
                    live::row(ui, name, value);
                }
            });
        }
        if tasks.len() > MOST_TASKS {
            ui.colored_label(FAINT, format!("and {} more", tasks.len() - MOST_TASKS));
        }
    });
    wish
}
