//! The colours and the built-in fonts that all of the HUD shares.

use crate::geometry::Vec3;
use egui::Color32;

pub const MARGIN: f32 = 18.0;

pub const BACKDROP: Color32 = Color32::from_rgba_premultiplied(14, 15, 32, 250);
pub const TEXT: Color32 = Color32::from_rgb(236, 239, 250);
pub const FAINT: Color32 = Color32::from_rgb(160, 168, 196);
pub const RED: Color32 = Color32::from_rgb(255, 112, 104);
pub const GOLD: Color32 = Color32::from_rgb(255, 208, 96);

pub fn built_in_fonts() -> egui::FontDefinitions {
    use epaint_default_fonts::{EMOJI_ICON, HACK_REGULAR, NOTO_EMOJI_REGULAR, UBUNTU_LIGHT};
    let mut fonts = egui::FontDefinitions::empty();
    let files = [("text", UBUNTU_LIGHT), ("code", HACK_REGULAR), ("emoji", NOTO_EMOJI_REGULAR), ("icons", EMOJI_ICON)];
    fonts.font_data.extend(files.map(|(name, file)| (name.into(), egui::FontData::from_static(file).into())));
    let order = |names: [&str; 4]| names.map(String::from).into();
    fonts.families.insert(egui::FontFamily::Proportional, order(["text", "emoji", "icons", "code"]));
    fonts.families.insert(egui::FontFamily::Monospace, order(["code", "text", "emoji", "icons"]));
    fonts
}

/// Gives a context its fonts, without which it draws only boxes, and its theme.
pub fn set_style(egui: &egui::Context) {
    egui.set_fonts(built_in_fonts());
    egui.set_theme(egui::Theme::Dark);
}

pub fn color32(color: Vec3) -> Color32 {
    let [red, green, blue] = color.to_array().map(|part| (part * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

pub fn card() -> egui::Frame {
    egui::Frame::new().fill(BACKDROP).corner_radius(8).inner_margin(14)
}
