//! `plumb definitions`: what an editor needs to know about Plumb's Lua.

use super::{Finish, Status, terminal};
use crate::diagnostic::{Problem, text};
use crate::output::{Format, Output};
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
    let is_earlier = |_: &Path, head: &[u8]| text::decode(head).starts_with(DEFINITIONS_HEADING);
    let output = Output::claim(DEFINITIONS_FILE, Format::new("written by Plumb", DEFINITIONS_FILE, is_earlier));
    let in_the_way = |problem: Problem| Problem::new(&problem.message, "move it away, and try again");
    let written = output.map_err(in_the_way).and_then(|output| output.write(definitions().as_bytes()));
    written.map_err(|problem| vec![problem.into()])?;
    terminal::remark(&format!("wrote {DEFINITIONS_FILE}"));
    Ok(Status::Fine)
}
