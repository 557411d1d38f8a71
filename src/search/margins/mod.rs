//! How hard a jump is: go back to before its press, move the press, and see whether the run still ends up the same.
//!
//! Every try starts from a snapshot and is independent of the others, so threads change nothing but the time.

mod edge;
mod jump;
mod measure;
mod run;
mod solve;
#[cfg(test)]
mod tests;
mod tightest;

pub use jump::Margin;
pub use measure::{Measured, Request, measure, measure_all};
pub use run::{Press, Run};
pub use solve::solve;
pub use tightest::tightest_jump;
