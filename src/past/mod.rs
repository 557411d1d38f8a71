//! Questions about the past. Nothing is stored for them while playing: each plays the run again, and watches.

mod answer;
mod background;
mod cause;
mod checks;
mod difference;
mod prints;
mod subject;
mod switches;
#[cfg(test)]
mod tests;
mod tracer;
mod watch;
mod why;

pub use answer::Answer;
pub use background::Inquiry;
pub use cause::Place;
pub use checks::last_change_of_checked;
pub use difference::first_difference;
pub use prints::{PastPrints, past_prints};
pub use subject::{Sampler, Subject};
pub use watch::{Sample, Series, Watch, series};
pub use why::{Following, why};

/// Told what has been found since it was last told, if anything, and the share of the work that is done. It returns
/// false to stop the work.
pub type Progress<'a, T> = &'a mut dyn FnMut(Option<&T>, f32) -> bool;
