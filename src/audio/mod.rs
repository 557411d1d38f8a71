//! Plays a list of `Voice`s, which is plain data, on the machine's sound device.

mod device;
mod mixer;
mod speakers;
mod stream;
#[cfg(test)]
mod tests;
mod voice;

pub use speakers::Speakers;
pub use voice::{Ears, Role, Voice};
