//! Running tests, and reporting on them.

pub mod capture;
mod case;
pub mod compare;
pub mod harness;
pub mod junit;
mod reach;
mod route;
pub mod screenshot;
mod suite;
pub mod sweep;

pub use case::{Failure, Options, TestRun};
pub use reach::question_of;
pub use route::route_test;
pub use suite::{Outcome, Planned, plan, run_all, start_one};
