//! A PNG, JPEG or WebP file.

use super::bytes::{Bytes, refuse_placeholder};
use crate::diagnostic::Problem;
use std::sync::OnceLock;

#[derive(Debug)]
pub struct Image {
    /// What messages call it, such as "the image `grass.png`".
    pub subject: String,
    pub bytes: Bytes,
    checked: OnceLock<Result<(), Problem>>,
}

impl Image {
    /// The longest side, in pixels.
    pub const LARGEST_SIDE: u32 = 8192;

    /// Looks only at the signature, so that builds with no decoder accept the same files.
    pub fn new(subject: String, bytes: Bytes) -> Result<Self, Problem> {
        refuse_placeholder(&subject, &bytes)?;
        let is_webp = bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP");
        if !(is_webp || bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8\xFF")) {
            return Err(Problem::new(format!("{subject} is not a PNG, JPEG or WebP file"), "save it as one of those"));
        }
        Ok(Self { subject, bytes, checked: OnceLock::new() })
    }

    #[cfg(feature = "window")]
    pub fn decode(&self) -> Result<image::RgbaImage, Problem> {
        let decode = || {
            let mut reader = image::ImageReader::new(std::io::Cursor::new(&*self.bytes)).with_guessed_format()?;
            let mut limits = image::Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(Self::LARGEST_SIDE), Some(Self::LARGEST_SIDE));
            reader.limits(limits);
            reader.decode()
        };
        let damaged = |why: &dyn std::fmt::Display| {
            Problem::new(format!("{} is damaged: {why}", self.subject), "export or copy it again")
        };
        match super::guard::contain_panic(decode).map_err(|why| damaged(&why))? {
            Ok(pixels) => Ok(pixels.into_rgba8()),
            Err(image::ImageError::Limits(_)) => Err(Problem::new(
                format!("{} is larger than {} pixels on a side", self.subject, Self::LARGEST_SIDE),
                "scale it down",
            )),
            Err(error) => Err(damaged(&error)),
        }
    }

    /// Decodes all of it, in a build that can.
    pub fn check(&self) -> Result<(), Problem> {
        #[cfg(feature = "window")]
        self.checked.get_or_init(|| self.decode().map(drop));
        self.checked.get().cloned().unwrap_or(Ok(()))
    }
}
