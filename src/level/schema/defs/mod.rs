//! Every key of the level format: its type, default, limits, unit and meaning.

mod art;
mod copies;
mod entity;
mod gravity;
mod joints;
mod movement;
mod settings;
mod switches;

pub use art::*;
pub use copies::*;
pub use entity::*;
pub use gravity::*;
pub use joints::*;
pub use movement::*;
pub use settings::*;
pub use switches::*;

use super::typing::{EntityName, FilePath, Params, ScriptList};
use super::value::{Text, Value};
use super::*;
use crate::diagnostic::Problem;
use crate::geometry::{Shape, Vec3};
