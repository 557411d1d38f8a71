//! Every error and warning that can be found without running, for `plumb check` and for editors.

mod distance;
mod files;
mod literals;
mod properties;
mod run;
mod slips;

pub use files::check_file;
pub use literals::check_literals;
pub use run::findings;
