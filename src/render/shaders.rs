//! The shader files, joined into one module, with errors traced back to their file and line.

use std::error::Error;
use std::fmt;
use wgpu::naga;

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../shaders/", $name)))),*] };
}

/// The name in `shaders/` and the built-in text of each file.
pub const SHADERS: [(&str, &str); 11] = embed![
    "frame.wgsl",
    "instance.wgsl",
    "deform.wgsl",
    "material.wgsl",
    "light.wgsl",
    "pattern.wgsl",
    "surface.wgsl",
    "water.wgsl",
    "sky.wgsl",
    "particle.wgsl",
    "overlay.wgsl"
];

#[derive(Clone, Debug, PartialEq)]
pub struct ShaderError {
    pub file: String,
    /// Counted from 1. An error of the whole file, such as a missing entry point, is at its start.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ShaderError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)
    }
}

impl Error for ShaderError {}

/// Names and texts. The last edited comes last, so that an unclosed bracket cannot spill into another file.
#[derive(Clone)]
pub struct Sources(Vec<(&'static str, String)>);

impl Default for Sources {
    fn default() -> Self {
        Self(SHADERS.map(|(name, text)| (name, text.to_owned())).into())
    }
}

impl Sources {
    /// Returns whether the text differs from before.
    pub fn replace(&mut self, name: &str, text: &str) -> Result<bool, ShaderError> {
        let Some(index) = self.0.iter().position(|(known, _)| *known == name) else {
            let message = format!("there is no such shader; they are {}", SHADERS.map(|(name, _)| name).join(", "));
            return Err(ShaderError { file: name.to_owned(), line: 1, column: 1, message });
        };
        let text = text.trim_start_matches('\u{FEFF}');
        let changed = self.0[index].1 != text;
        if changed {
            let (name, _) = self.0.remove(index);
            self.0.push((name, text.to_owned()));
        }
        Ok(changed)
    }

    pub fn joined(&self) -> String {
        self.0.iter().flat_map(|(_, text)| [text, "\n"]).collect()
    }

    /// wgpu checks the same things, but words its errors in lines of the joined text.
    pub fn check(&self) -> Result<(), ShaderError> {
        let text = self.joined();
        let module = naga::front::wgsl::parse_str(&text)
            .map_err(|error| self.error(error.location(&text).map(|at| at.offset as usize), error.message().into()))?;
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).map(drop).map_err(|error| {
            let narrowest = error.spans().filter_map(|(span, _)| span.to_range()).min_by_key(|range| range.len());
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |cause| (*cause).source());
            self.error(
                narrowest.map(|range| range.start),
                causes.map(|cause| cause.to_string()).collect::<Vec<_>>().join(": "),
            )
        })
    }

    /// `offset` is in the joined text. Without one, the last file edited takes the blame.
    pub fn error(&self, offset: Option<usize>, message: String) -> ShaderError {
        let mut files = self.0.as_slice();
        let mut left = offset;
        while let [(_, text), later @ ..] = files
            && !later.is_empty()
            && left.is_none_or(|left| left > text.len())
        {
            (files, left) = (later, left.map(|left| left - text.len() - 1));
        }
        let (name, text) = &files[0];
        let before = text.get(..left.unwrap_or(0)).unwrap_or(text.trim_end());
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        ShaderError { file: (*name).to_owned(), line: before.matches('\n').count() + 1, column, message }
    }
}
