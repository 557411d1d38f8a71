//! The colours of the editor and the panels.

use egui::Color32;

pub const BACKDROP: Color32 = Color32::from_rgb(20, 22, 38);
pub const WELL: Color32 = Color32::from_rgb(11, 12, 24);
pub const TEXT: Color32 = Color32::from_rgb(228, 232, 246);
pub const FAINT: Color32 = Color32::from_rgb(150, 158, 188);
/// Edits, and what follows from them.
pub const GOLD: Color32 = Color32::from_rgb(255, 208, 96);
pub const BLUE: Color32 = Color32::from_rgb(120, 190, 255);
pub const GREEN: Color32 = Color32::from_rgb(120, 226, 150);
pub const RED: Color32 = Color32::from_rgb(255, 112, 104);
