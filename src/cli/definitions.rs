//! `plumb definitions`: what an editor needs to know about Plumb's Lua.

use super::{Finish, Status, terminal};
use crate::diagnostic::Problem;
use crate::reference::{DEFINITIONS_FILE, DEFINITIONS_HEADING, definitions};
use std::path::Path;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write them to .luals/plumb.lua, in place of older ones
    #[arg(long)]
    write: bool,
}

pub fn run(arguments: &Arguments) -> Finish {
    if !arguments.write {
        terminal::line(definitions().trim_end());
        return Ok(Status::Fine);
    }
    let refuse = |message: String, hint: &str| vec![Problem::new(message, hint).into()];
    let path = Path::new(DEFINITIONS_FILE);
    let old = std::fs::read(path).map(|bytes| crate::diagnostic::text::decode(&bytes).0).unwrap_or_default();
    if !old.is_empty() && !old.starts_with(DEFINITIONS_HEADING) {
        return Err(refuse(format!("`{DEFINITIONS_FILE}` was not written by Plumb"), "move it away, and try again"));
    }
    let written =
        path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, definitions()));
    written.map_err(|error| {
        refuse(format!("cannot write `{DEFINITIONS_FILE}`: {error}"), "run this in your project's folder")
    })?;
    terminal::remark(&format!("wrote {DEFINITIONS_FILE}"));
    Ok(Status::Fine)
}
