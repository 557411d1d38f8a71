//! Running tests, and reporting on them.

mod case;
pub mod junit;
mod suite;

pub use case::{Failure, Options, TestRun};
pub use suite::{Outcome, Planned, plan, run_all};
