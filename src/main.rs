//! The `plumb` command, with the tour built in.

use include_dir::{Dir, include_dir};

static TOUR: [(&str, Dir); 2] =
    [("levels", include_dir!("$CARGO_MANIFEST_DIR/levels")), ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts"))];

fn main() -> std::process::ExitCode {
    plumb::main(&TOUR)
}
