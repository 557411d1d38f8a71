//! Telling a misspelt name from one that merely looks like another.

use crate::diagnostic::{Hint, Problem, closest};

/// Nearly any shorter word is one letter from another.
const SHORTEST_SLIP: usize = 4;

/// For a name that a script may use though nothing gives it, such as a tag that only other games have.
/// It is a problem only if it is one letter from a known one.
pub fn slip<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, message: String) -> Option<Problem> {
    let known: Vec<&str> = known.into_iter().collect();
    if name.chars().count() < SHORTEST_SLIP || known.contains(&name) {
        return None;
    }
    let meant = closest(name, known.into_iter().filter(|other| series(other) != series(name)))?;
    // Two letters part words such as `carried` and `arrived`.
    if strsim::osa_distance(&name.to_lowercase(), &meant.to_lowercase()) > 1 {
        return None;
    }
    Some(Problem::new(message, Hint::did_you_mean(meant)))
}

/// What `door2` shares with `door1`, and `start_x` with `start_y`.
fn series(name: &str) -> &str {
    match name.rsplit_once(['_', '-', ' ']) {
        Some((start, last)) if last.chars().count() == 1 => start,
        _ => name.trim_end_matches(|letter: char| letter.is_ascii_digit()),
    }
}
