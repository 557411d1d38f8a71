//! `plumb lsp`: the language server, on standard input and output.

use super::{Finish, Status};

#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing. Some editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

pub fn run(_: &Arguments) -> Finish {
    let was_shut_down = crate::lsp::serve(std::io::BufReader::new(std::io::stdin()), std::io::stdout());
    Ok(if was_shut_down { Status::Fine } else { Status::Failed })
}
