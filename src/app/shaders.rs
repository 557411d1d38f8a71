//! Reloads the shaders when the binary runs from a checkout.

use super::painter::Painter;
use crate::diagnostic::{Diagnostic, Problem, Source, text};
use crate::level::files::assets::Contents;
use crate::project::{Watcher, path_text};
use crate::render::SHADERS;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

/// The name, path and text of every shader.
type Files = Vec<(&'static str, String, String)>;

pub struct ShaderWatch(Receiver<Files>);

impl ShaderWatch {
    /// `None` unless the current folder, or one above it, is a checkout.
    pub fn start() -> Option<Self> {
        let is_checkout = |folder: &&Path| {
            folder.join("Cargo.toml").is_file()
                && SHADERS.iter().all(|(name, _)| folder.join("shaders").join(name).is_file())
        };
        let here = std::env::current_dir().ok()?;
        let root = here.ancestors().find(is_checkout)?;
        let folder = if root == here { "shaders".into() } else { root.join("shaders") };
        let paths = SHADERS.map(|(name, _)| path_text(&folder.join(name)));
        let mut known: BTreeMap<String, Contents> =
            paths.iter().zip(SHADERS).map(|(path, (_, text))| (path.clone(), Ok(text.as_bytes().into()))).collect();
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let mut watcher = Watcher::new();
            loop {
                let changes = watcher.changes(&known);
                if changes.is_empty() {
                    continue;
                }
                known.extend(changes);
                let read = |(path, (name, _)): (&String, (&'static str, _))| {
                    Some((name, path.clone(), text::decode(known[path].as_ref().ok()?).into_owned()))
                };
                if sender.send(paths.iter().zip(SHADERS).filter_map(read).collect()).is_err() {
                    return;
                }
            }
        });
        Some(Self(receiver))
    }

    /// Swaps in the latest save, if there is one. A broken one changes nothing.
    pub fn apply(&self, painter: &mut Painter) -> Option<Result<(), Diagnostic>> {
        let files = self.0.try_iter().last()?;
        let texts: Vec<_> = files.iter().map(|(name, _, text)| (*name, text.as_str())).collect();
        Some(painter.renderer.set_shaders(&painter.gpu, &texts).map_err(|error| {
            let problem = Problem::new(error.message, "the last good shaders are still in use");
            let Some((_, path, text)) = files.iter().find(|(name, ..)| *name == error.file) else {
                return problem.into();
            };
            let source = Source::new(path, text);
            let line = source.line_span(error.line);
            let start = line.line_range().start;
            let column = text[start..].char_indices().nth(error.column - 1).map_or(0, |(at, _)| at);
            problem.at(source.span(start + column..line.range.end))
        }))
    }
}
