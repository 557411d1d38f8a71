//! Running tests, and reporting on them.

pub mod capture;
mod case;
pub mod junit;
pub mod screenshot;
mod suite;
pub mod sweep;

pub use case::{Failure, Options, TestRun};
pub use suite::{Outcome, Planned, choose, plan, run_all};
