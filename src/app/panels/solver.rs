//! Asks for the value of one of the inspector's numbers that gives a jump a chosen margin, and makes that edit.

use super::margins::{Margins, edited_run};
use super::{FAINT, RED, TEXT};
use crate::diagnostic::{Problem, printable};
use crate::editor::{EditContext, Subject};
use crate::id::EntityId;
use crate::level::edit::diff::Change;
use crate::level::{Kind, Value, check, spell};
use crate::runtime::Entry;
use crate::search::Background;
use crate::search::margins::{Margin, solve};
use egui::{Align2, Button, DragValue, Ui, vec2};

const USUAL_MILLISECONDS: f64 = 200.0;

#[derive(Default)]
pub struct Solver {
    question: Option<Question>,
}

struct Question {
    subject: Subject,
    /// The property, with its present value.
    number: Number,
    /// An index into the jumps that are shown.
    jump: usize,
    milliseconds: f64,
    work: Option<Background<Result<(f64, Margin), Problem>>>,
    failure: Option<Problem>,
}

/// A number, or one part of a triple.
#[derive(Clone)]
struct Number {
    present: Change,
    kind: Kind,
    axis: usize,
}

impl Number {
    fn value(&self) -> f64 {
        match self.present.value {
            Value::Triple(triple) => crate::level::schema::value::as_typed(triple[self.axis]),
            ref other => other.number().unwrap_or(0.0),
        }
    }

    /// `None` for a value that a level could not have.
    fn change(&self, number: f64) -> Option<Change> {
        let value = match self.present.value {
            Value::Triple(mut triple) => {
                triple[self.axis] = number as f32;
                Value::Triple(triple)
            }
            _ if matches!(self.kind.required(), Kind::Whole(_)) => Value::Number(number.round()),
            _ => Value::Number(number),
        };
        let value = check::parse_value(&spell::in_full(&value, ""), self.kind, "", "").ok()?;
        Some(Change { path: self.present.path.clone(), value })
    }
}

/// All that an edit in the inspector would change.
fn edited_entities(context: &EditContext, subject: Subject, key: &str) -> Vec<EntityId> {
    let site = context.site();
    let (world, selection) = (&*site.world, &*context.selection);
    let places: Vec<_> = selection.all().chain([subject]).filter_map(|it| selection.place(world, it, key)).collect();
    let is_edited =
        |id: &EntityId| selection.place(world, Subject::of(world, *id), key).is_some_and(|it| places.contains(&it));
    let mut ids: Vec<EntityId> = world.entities().map(|entity| entity.id).filter(is_edited).collect();
    if ids.is_empty() {
        ids.push(subject.id(world));
    }
    ids
}

impl Solver {
    /// For a property of what is selected.
    pub fn ask(&mut self, context: &EditContext, present: Change, kind: Kind) {
        let (subject, number) = (context.selection.subject(&context.site().world), Number { present, kind, axis: 0 });
        let milliseconds = self.question.as_ref().map_or(USUAL_MILLISECONDS, |it| it.milliseconds);
        self.question = Some(Question { subject, number, jump: 0, milliseconds, work: None, failure: None });
    }

    pub fn ui(&mut self, ui: &Ui, context: &mut EditContext, margins: &Margins, frame: egui::Frame) {
        self.question.take_if(|it| it.subject != context.selection.subject(&context.site().world));
        let Some(question) = &mut self.question else { return };
        let mut is_over = false;
        match question.work.as_ref().and_then(|work| work.news().next()) {
            Some(Ok((value, _))) => {
                if let Some(change) = question.number.change(value) {
                    context.tune(vec![change], false);
                }
                is_over = true;
            }
            Some(Err(problem)) => (question.work, question.failure) = (None, Some(problem)),
            None => {}
        }
        let corner = ui.available_rect_before_wrap().right_bottom() - vec2(12.0, 12.0);
        let area = egui::Area::new(egui::Id::unique("solver")).pivot(Align2::RIGHT_BOTTOM).fixed_pos(corner);
        area.show(ui.ctx(), |inner| {
            inner.set_style(ui.style().clone());
            frame.corner_radius(6).show(inner, |ui| {
                ui.set_max_width(320.0);
                is_over |= question.ui(ui, context, margins);
            });
        });
        if is_over {
            self.question = None;
        }
    }
}

impl Question {
    /// Returns whether it was closed.
    fn ui(&mut self, ui: &mut Ui, context: &EditContext, margins: &Margins) -> bool {
        let owner = context.site().world.label(self.subject.id(&context.site().world));
        let jumps: Vec<&Margin> = margins.shown.values().collect();
        ui.add_enabled_ui(self.work.is_none(), |ui| {
            ui.horizontal(|ui| {
                ui.colored_label(TEXT, printable(&format!("Find {owner}.{}", self.number.present.path.join("."))));
                if let Value::Triple(_) = self.number.present.value {
                    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                        ui.selectable_value(&mut self.number.axis, axis, name);
                    }
                }
            });
            for (index, jump) in jumps.iter().enumerate() {
                ui.radio_value(
                    &mut self.jump,
                    index,
                    printable(&format!("{}: {} ms", jump.title(), jump.milliseconds())),
                );
            }
            if jumps.is_empty() {
                ui.colored_label(FAINT, "Pause, and rewind to just before a jump that lands.");
            }
        });
        if let Some(problem) = &self.failure {
            ui.colored_label(RED, printable(&problem.to_string()));
        }
        let row = ui.horizontal(|ui| {
            let wanted = DragValue::new(&mut self.milliseconds).range(10.0..=2000.0).max_decimals(0);
            ui.add_enabled(self.work.is_none(), wanted.prefix("for ").suffix(" ms")).accessible_name("Margin wanted");
            let jump = jumps.get(self.jump);
            let button = Button::new(if self.work.is_some() { "Solving…" } else { "Solve" });
            if ui.add_enabled(jump.is_some() && self.work.is_none(), button).clicked()
                && let Some(jump) = jump
            {
                self.start(context, Margin::clone(jump));
            }
            ui.button("Cancel").clicked()
        });
        row.inner
    }

    fn start(&mut self, context: &EditContext, jump: Margin) {
        let Some(run) = edited_run(context.session, jump.tick) else { return };
        let (number, seconds) = (self.number.clone(), self.milliseconds / 1000.0);
        let ids = edited_entities(context, self.subject, &number.present.path[0]);
        self.failure = None;
        self.work = Some(Background::start(move |send, cancel| {
            let edits =
                |value| number.change(value).map(|it| ids.iter().map(|id| Entry::Tune(*id, it.clone())).collect());
            send(solve(&run, &jump, seconds, number.value(), &edits, cancel));
        }));
    }
}
