//! Finds out what a player can do in a level, by playing it: restore a snapshot, try some input, keep what is new.
//!
//! `docs/proving.md` says what it does and what defeats it. The answer depends on the seed alone. Tries are planned and
//! their results taken in one fixed order, and threads only decide when each is run.

mod abilities;
mod archive;
mod attempt;
mod background;
mod checklist;
mod facts;
mod findings;
mod flight;
mod guide;
mod holes;
mod landmarks;
mod locks;
pub mod margins;
mod pickups;
mod place;
mod planner;
mod question;
mod route;
mod run;
mod search_loop;
mod shorten;
mod steering;
mod survey;
mod switches;
#[cfg(test)]
mod tests;
mod waits;
mod wins;
mod workers;

pub use background::{Background, Cancel};
pub use findings::{Finding, Kind, Report};
pub use pickups::pickups;
pub use place::{Footprint, Spot};
pub use question::{Condition, DEFAULT_TICKS, Oracle, Question};
pub use route::Route;
pub use run::{search_here, search_on_threads};
pub use survey::{News, Survey};
pub use workers::cores;
