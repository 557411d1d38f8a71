//! Images and sounds, as their files hold them. Loading a level only looks at them; decoding waits until they are used.

mod bytes;
mod guard;
mod image;
mod sound;
#[cfg(test)]
pub mod tests;

pub use self::image::Image;
pub use bytes::{Bytes, refuse_placeholder};
pub use guard::contain_panic;
pub use sound::{Decoder, Sound};
