//! A piece of a file, shared and not copied.

use crate::diagnostic::Problem;
use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Bytes {
    whole: Arc<[u8]>,
    range: Range<usize>,
}

impl Bytes {
    /// `None` if it would reach past the end.
    pub fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        let end = offset.checked_add(length).filter(|end| *end <= self.len())?;
        Some(Self { whole: self.whole.clone(), range: self.range.start + offset..self.range.start + end })
    }
}

impl<T: Into<Arc<[u8]>>> From<T> for Bytes {
    fn from(whole: T) -> Self {
        let whole = whole.into();
        Self { range: 0..whole.len(), whole }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Refuses what stands where a file's contents should be.
pub fn refuse_placeholder(subject: &str, bytes: &[u8]) -> Result<(), Problem> {
    if bytes.is_empty() {
        return Err(Problem::new(format!("{subject} is empty"), "export or copy it again"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        let message = format!("{subject} is a Git LFS pointer, not the real contents");
        return Err(Problem::new(message, "install Git LFS and run `git lfs pull`"));
    }
    Ok(())
}
