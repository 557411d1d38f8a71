//! A request about one file, with all that an answer may need.

use super::buffers::Buffers;
use super::positions::Lines;
use super::workspace::LiveProject;
use crate::level::paths;
use crate::names::{Definition, FileText, Project};
use serde_json::{Value, json};

/// What the editor has said that it understands.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub snippets: bool,
    pub showing_documents: bool,
}

pub struct Question<'a> {
    pub live: &'a LiveProject,
    pub buffers: &'a Buffers,
    pub project: &'a Project,
    pub file: &'a FileText,
    pub lines: Lines<'a>,
    pub params: &'a Value,
    pub abilities: Abilities,
}

impl Question<'_> {
    pub fn text(&self) -> &str {
        &self.file.source.text
    }

    /// Where the cursor is.
    pub fn offset(&self) -> Option<usize> {
        self.lines.offset(&self.params["position"])
    }

    /// A path as the designer knows it.
    pub fn shown(&self, path: &str) -> String {
        paths::relative(&self.live.root, path)
    }

    /// Each file's URI, with the protocol's range for each of its places. The places are in order.
    pub fn ranges_by_file(&self, places: &[Definition]) -> Vec<(String, Vec<Value>)> {
        let ranges = |places: &[Definition]| {
            let lines = Lines::new(self.project.files.get(places[0].path).map_or("", |file| &file.source.text));
            (self.buffers.uri(places[0].path), places.iter().map(|place| lines.range(&place.range())).collect())
        };
        places.chunk_by(|a, b| a.path == b.path).map(ranges).collect()
    }

    pub fn locations(&self, places: &[Definition]) -> Value {
        let each = |(uri, ranges): (String, Vec<Value>)| {
            ranges.into_iter().map(move |range| json!({ "uri": uri, "range": range }))
        };
        self.ranges_by_file(places).into_iter().flat_map(each).collect()
    }
}
