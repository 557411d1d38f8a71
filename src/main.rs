//! The `plumb` command, with the tour built in.

use include_dir::{Dir, include_dir};

/// Loading a level is mostly small allocations, which the systems' own allocators are much slower at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static TOUR: [(&str, Dir); 2] =
    [("levels", include_dir!("$CARGO_MANIFEST_DIR/levels")), ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts"))];

fn main() -> std::process::ExitCode {
    plumb::main(&TOUR)
}
