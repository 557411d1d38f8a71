//! An answer as rows, latest first. A row's tick goes there, and its place opens that line.

use super::question::{Findings, Question};
use crate::diagnostic::printable;
use crate::editor::theme::{BLUE, FAINT, GOLD, RED, TEXT};
use crate::level::paths;
use crate::past::{Answer, PastPrints, Place, Series};
use egui::{Color32, Label, RichText, Ui};

/// In points.
const TICK_COLUMN: f32 = 132.0;
const INDENT: f32 = 14.0;

pub enum Click {
    Frame(u64),
    Place(Place),
}

struct Row<'a> {
    when: String,
    frame: u64,
    text: String,
    color: Color32,
    place: Option<&'a Place>,
    is_cause: bool,
}

impl Row<'_> {
    fn at(frame: u64, text: String, color: Color32) -> Self {
        Self { when: format!("tick {frame}"), frame, text, color, place: None, is_cause: false }
    }

    fn show(&self, ui: &mut Ui, now: u64) -> Option<Click> {
        let row = ui.horizontal(|ui| {
            let (left, indent) = (ui.cursor().left(), if self.is_cause { INDENT } else { 0.0 });
            ui.add_space(indent);
            let when = ui.link(RichText::new(&self.when).color(if self.frame == now { GOLD } else { BLUE }));
            let mut click = when.on_hover_text("Go to this tick").clicked().then_some(Click::Frame(self.frame));
            ui.add_space((left + TICK_COLUMN + indent - ui.cursor().left()).max(0.0));
            let place = self.place.map(|place| (place, format!("{}:{}", paths::file_name(&place.file), place.line)));
            // The place is never cut short, so the text has what that leaves.
            let room = ui.available_width() - place.as_ref().map_or(0.0, |(_, name)| 7.5 * name.len() as f32 + 12.0);
            ui.scope(|ui| {
                ui.set_max_width(room.max(40.0));
                let text: String = printable(&self.text).chars().take(400).collect();
                ui.add(Label::new(RichText::new(text.replace('\n', " ")).color(self.color)).truncate());
            });
            if let Some((place, name)) = place
                && ui.link(RichText::new(printable(&name)).color(BLUE)).on_hover_text("Open this line").clicked()
            {
                click = Some(Click::Place(place.clone()));
            }
            click
        });
        row.inner
    }
}

fn rows<'a>(ui: &mut Ui, count: usize, now: u64, row: impl Fn(usize) -> Row<'a>) -> Option<Click> {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().interact_size.y = ui.text_style_height(&egui::TextStyle::Body) + 2.0;
    let list = egui::ScrollArea::vertical().auto_shrink(false);
    let shown = |ui: &mut Ui, range: std::ops::Range<usize>| {
        range.fold(None, |click, index| row(index).show(ui, now).or(click))
    };
    list.show_rows(ui, ui.spacing().interact_size.y, count, shown).inner
}

pub fn show(ui: &mut Ui, question: &Question, now: u64) -> Option<Click> {
    let is_done = question.progress().is_none();
    let list = ui.push_id(&question.title, |ui| match &question.findings {
        Findings::Why(_, Some((answer, order))) => changes(ui, answer, order, is_done, now),
        Findings::Watch(_, _, series) if is_done => values(ui, series, now),
        Findings::Prints(_, Some(found)) => prints(ui, found, now),
        _ => {
            rows(ui, 1, now, |_| Row { when: String::new(), ..Row::at(now, "Playing the past again…".into(), FAINT) })
        }
    });
    list.inner
}

fn changes(ui: &mut Ui, answer: &Answer, order: &[(usize, usize)], is_done: bool, now: u64) -> Option<Click> {
    rows(ui, order.len() + usize::from(is_done), now, |index| {
        let Some((change, step)) = order.get(index).map(|(change, step)| (&answer.changes[*change], *step)) else {
            return Row { place: answer.first_place(), ..Row::at(answer.start.0, answer.beginning(false), FAINT) };
        };
        let (cause, place) = (&change.cause.steps[step], change.cause.steps[step].place.as_ref());
        if step == 0 {
            Row { when: Answer::when(change), place, ..Row::at(change.frame_shown(), answer.what(change), TEXT) }
        } else {
            Row { place, is_cause: true, ..Row::at(cause.tick, format!("because {}", answer.words(cause)), FAINT) }
        }
    })
}

fn values(ui: &mut Ui, series: &Series, now: u64) -> Option<Click> {
    let first_true = series.first_true().filter(|frame| *frame > series.0[0].frame);
    let is_sought = first_true.is_some_and(|frame| ui.button(format!("First true at tick {frame}")).clicked());
    let clicked = rows(ui, series.0.len(), now, |index| {
        let sample = &series.0[series.0.len() - 1 - index];
        Row::at(sample.frame, sample.text(), if sample.value.is_ok() { TEXT } else { RED })
    });
    first_true.filter(|_| is_sought).map(Click::Frame).or(clicked)
}

fn prints(ui: &mut Ui, found: &PastPrints, now: u64) -> Option<Click> {
    let heading = match (found.prints.is_empty(), found.are_only_new) {
        (true, _) => "Nothing would have been printed. Add a print to a script, and save it.",
        (_, true) => "What the lines that are new since the run began would have printed.",
        (_, false) => "No new line would have printed anything. These are the others.",
    };
    ui.colored_label(FAINT, heading);
    if let Some(frame) = found.strays_by {
        ui.colored_label(
            GOLD,
            format!("The scripts now do more than print: by tick {frame}, their run differs from yours."),
        );
    }
    rows(ui, found.prints.len(), now, |index| {
        let print = &found.prints[found.prints.len() - 1 - index];
        Row {
            place: print.place.as_ref(),
            ..Row::at(print.frame, print.text.clone(), if print.is_error { RED } else { TEXT })
        }
    })
}
