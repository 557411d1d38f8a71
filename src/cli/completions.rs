//! `plumb completions`: a script that teaches a shell the commands and flags.

use super::{Finish, Status, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments) -> Finish {
    // Gathered first, because the generator panics when a pipe closes under it.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::outline(), "plumb", &mut script);
    terminal::line(String::from_utf8_lossy(&script).trim_end());
    Ok(Status::Fine)
}
