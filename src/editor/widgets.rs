//! The look of the panels, and the controls for single values.

use super::theme::{FAINT, TEXT, WELL};
use crate::geometry::Vec3;
use crate::level::schema::Limits;
use crate::level::value::as_typed;
use egui::{Color32, DragValue, RichText, Slider, SliderClamping, Ui};

/// In points.
const NUMBER_WIDTH: f32 = 78.0;
/// A slider spans a property's whole range only if that is no wider than this.
const WIDEST_SLIDER: f64 = 200.0;

pub fn set_style(style: &mut egui::Style) {
    let visuals = &mut style.visuals;
    (visuals.extreme_bg_color, visuals.slider_trailing_fill) = (WELL, true);
    visuals.selection.bg_fill = Color32::from_rgb(62, 92, 170);
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.weak_text_color = Some(FAINT);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 52, 82);
    widgets.noninteractive.fg_stroke.color = TEXT;
    for (widget, lift) in [(&mut widgets.inactive, 0), (&mut widgets.hovered, 18), (&mut widgets.active, 30)] {
        let fill = Color32::from_rgb(44 + lift, 49 + lift, 80 + lift);
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
    }
    style.spacing.item_spacing = egui::vec2(6.0, 4.0);
    style.spacing.indent = 12.0;
    style.interaction.selectable_labels = false;
}

/// A titled part of the inspector that can be folded away.
pub fn section<T>(ui: &mut Ui, title: &str, is_open: bool, body: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    ui.separator();
    let header = egui::CollapsingHeader::new(RichText::new(title).color(super::theme::BLUE)).default_open(is_open);
    header.show_unindented(ui, body).body_returned
}

/// A slider and a box to type in. The slider's scale is set by the first value that it shows, and so outlasts a save.
pub fn number(ui: &mut Ui, name: &str, value: f64, limits: Limits, unit: &str, is_whole: bool) -> f64 {
    let (id, is_dragging) = (ui.scope_id().with(("scale", name)), ui.input(|input| input.pointer.any_down()));
    let fits =
        |anchor: &f64| is_dragging || value.abs() <= if *anchor == 0.0 { 10.0 } else { round_up(anchor.abs() * 2.0) };
    let anchor = ui.data(|data| data.get_temp(id)).filter(fits).unwrap_or(value);
    ui.data_mut(|data| data.insert_temp(id, anchor));
    let reach = if anchor == 0.0 { 10.0 } else { round_up(anchor.abs() * 2.0) };
    let (low, high) = match limits {
        Limits { least, most } if most - least <= WIDEST_SLIDER && most <= 20.0 * reach => (least, most),
        Limits { least, most } => (least.max(if anchor > 0.0 { 0.0 } else { -reach }), most.min(reach)),
    };
    let decimals = if is_whole { 0 } else { (2.0 - (high - low).log10().floor()).clamp(1.0, 6.0) as usize };
    let (mut slid, mut typed) = (value, value);
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 10.0).max(20.0);
    let slider = Slider::new(&mut slid, low..=high).show_value(false).clamping(SliderClamping::Never);
    let slider = ui.add(slider.max_decimals(decimals)).accessible_name(format!("{name} slider"));
    let field = DragValue::new(&mut typed).speed(if is_whole { 0.1 } else { (high - low) / 400.0 });
    let field = field.suffix(if unit.is_empty() || unit == "°" { unit.into() } else { format!(" {unit}") });
    ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], exact(field)).accessible_name(name);
    let new = if slider.changed() { slid.clamp(low, high) } else { typed };
    match new {
        _ if new == value => value,
        _ if is_whole => new.round(),
        // A drag stops at a limit. What is typed beyond one is refused, with the reason.
        _ if ui.input(|input| input.pointer.any_down()) => new.clamp(limits.least, limits.most),
        _ => new,
    }
}

/// The next of 1, 2, 5, 10 and so on.
fn round_up(number: f64) -> f64 {
    let power = 10f64.powf(number.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * power).find(|it| *it >= number).unwrap_or(10.0 * power)
}

/// Shows every digit, so that clicking in and out changes nothing. A half-typed number is not applied.
fn exact(field: DragValue<'_>) -> DragValue<'_> {
    field
        .update_while_editing(false)
        .custom_formatter(|number, _| (number + 0.0).to_string())
        .custom_parser(read_number)
}

pub fn read_number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn triple(ui: &mut Ui, name: &str, value: Vec3, unit: &str) -> Vec3 {
    ui.spacing_mut().item_spacing.x = 3.0;
    let width = ((ui.available_width() - 38.0) / 3.0).max(30.0);
    let parts = [0, 1, 2].map(|axis| {
        let mut part = as_typed(value[axis]);
        let field = DragValue::new(&mut part).speed(if unit.starts_with('°') { 0.5 } else { 0.05 }).clip_text(true);
        ui.add_sized([width, ui.spacing().interact_size.y], exact(field))
            .accessible_name(format!("{name}.{}", ["x", "y", "z"][axis]));
        part as f32
    });
    ui.colored_label(FAINT, unit);
    parts.into()
}

pub fn color(ui: &mut Ui, name: &str, value: Vec3, written: Option<Vec3>) -> Vec3 {
    let old = value.to_array().map(|part| (part * 255.0).round() as u8);
    let mut new = old;
    ui.color_edit_button_srgb(&mut new).accessible_name(name);
    let exact = Vec3::from(new.map(|byte| f32::from(byte) / 255.0));
    let short = |color: Vec3| (color * 1000.0).round() / 1000.0;
    match written {
        _ if new == old => value,
        // It was written as three numbers, and stays so. Any other is written as `"#ff8000"`.
        Some(written) if short(written) == written => short(exact),
        _ => exact,
    }
}

/// Returns the text once it has been entered, if it is not `value`.
pub fn text(ui: &mut Ui, name: &str, value: &str, hint: &str) -> Option<String> {
    let id = ui.scope_id().with(("text", name));
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.into());
    let field = egui::TextEdit::singleline(&mut text).id(id).hint_text(hint).desired_width(ui.available_width() - 4.0);
    let response = ui.add(field).accessible_name(name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    let was_typed = ui.data_mut(|data| data.remove_temp::<String>(id)).is_some();
    (was_typed && text != value && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(text)
}
