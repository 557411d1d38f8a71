//! The level that a patch makes of another. Only the entities whose text it touches are read again.

use super::gather;
use super::link;
use super::placement::{Level, Placement, family};
use super::prefab::{Expander, Written};
use crate::diagnostic::{Diagnostic, Problem, Source, Span, text};
use crate::level::Assets;
use crate::level::patch::{FilePatch, Follower, Patch};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Stands in the text for a run of entities that need not be read.
const STAND_IN: &str = "()";

/// By path.
type Sources = BTreeMap<String, Arc<Source>>;

/// One of the level's files, as the patch leaves it.
struct File<'a> {
    source: Arc<Source>,
    /// Most spans point to this, which spares comparing their paths.
    before: Arc<Source>,
    follower: Follower<'a>,
    runs: Vec<Run>,
}

/// Neighbours that the patch leaves as they are.
struct Run {
    text: Range<usize>,
    /// In the old level.
    entities: Range<usize>,
    /// Where its stand-in starts, in the shortened text.
    stand_in: usize,
}

impl Level {
    /// The text of one of its files. A level that is written inside a test has only its own part of that file.
    pub fn source(&self, path: &str) -> Result<Arc<Source>, Problem> {
        if path == self.path() { Ok(self.span.source.clone()) } else { self.assets.source(path) }
    }

    /// Whether it is written inside a test, and so is no file of its own.
    pub fn is_inline(&self) -> bool {
        self.path().to_lowercase().ends_with(".lua") || self.assets.bytes(self.path()).is_err()
    }

    /// The same as loading the patched files.
    pub fn revised(&self, patch: &Patch) -> Result<Arc<Level>, Vec<Diagnostic>> {
        let (assets, sources) = self.patched(patch).map_err(|problem| vec![problem.into()])?;
        let main = sources.get(self.path()).unwrap_or(&self.span.source).clone();
        // Whatever is unusual or wrong is left to the whole load, which says it best.
        self.reread(&assets, &sources, patch).map_or_else(|| Level::from_source(&assets, main), Ok)
    }

    fn patched(&self, patch: &Patch) -> Result<(Arc<Assets>, Sources), Problem> {
        let (mut sources, mut changes) = (BTreeMap::new(), Vec::new());
        for (path, file) in &patch.0 {
            let old = self.source(path)?;
            let stale = || Problem::new(format!("`{path}` is not the text that this edit was made for"), "try again");
            let new = Source { path: path.clone(), text: file.apply(&old.text).ok_or_else(stale)?, ..*old };
            if path != self.path() || !self.is_inline() {
                let bytes = text::encode_like(&self.assets.bytes(path)?, &new.text);
                changes.push((path.clone(), Ok(bytes.into())));
            }
            sources.insert(path.clone(), Arc::new(new));
        }
        Ok((self.assets.with_changes(changes), sources))
    }

    fn reread(
        &self,
        assets: &Arc<Assets>,
        sources: &BTreeMap<String, Arc<Source>>,
        patch: &Patch,
    ) -> Option<Arc<Level>> {
        self.project.as_ref().is_none_or(|project| !patch.0.contains_key(project.path())).then_some(())?;
        let (unchanged, mut files) = (FilePatch::default(), Vec::new());
        let project = self.project.as_ref().map(|project| project.path());
        for path in [self.path()].into_iter().chain(self.included.iter().map(String::as_str)).chain(project) {
            let source = sources.get(path).cloned().or_else(|| self.source(path).ok())?;
            let before = if path == self.path() { self.span.source.clone() } else { source.clone() };
            files.push(File {
                source,
                before,
                follower: patch.0.get(path).unwrap_or(&unchanged).follower(),
                runs: Vec::new(),
            });
        }
        let kept = self.kept_entities(&mut files);

        let short: Vec<String> = files.iter_mut().map(File::shorten).collect();
        let included = files.iter().zip(&short).skip(1);
        let stand_ins =
            assets.with_changes(included.map(|(it, text)| (it.source.path.clone(), Ok(text.as_bytes().into()))));
        let (settings, mut gathered, mut report) = gather(&stand_ins, &Source::new(self.path(), short[0].clone()));
        let is_plain = !report.has_errors()
            && gathered.files.iter().eq(&self.included)
            && self.prefabs.keys().all(|name| gathered.prefabs.contains_key(name));
        is_plain.then_some(())?;
        for written in gathered.prefabs.values_mut() {
            respan(written, &files)?;
        }

        let mut expander = Expander::new(&gathered.prefabs, &mut report);
        let prefabs = expander.prefabs();
        let (mut entities, mut is_new) = (Vec::with_capacity(self.entities.len() + 16), Vec::new());
        let mut kept = kept.into_iter().peekable();
        for mut written in gathered.entities {
            let (start, runs) = (entities.len(), &files[file_of(&files, &written.span)?].runs);
            let run = runs.binary_search_by_key(&written.span.range.start, |run| run.stand_in).ok().map(|at| &runs[at]);
            if let Some(run) = run {
                let members = std::iter::from_fn(|| kept.next_if(|(index, _)| run.entities.contains(index)));
                entities.extend(members.map(|(_, entity)| entity));
            } else {
                respan(&mut written, &files)?;
                entities.extend(expander.entities(vec![written]));
            }
            for entity in &mut entities[start..] {
                entity.owner = entity.owner.map(|owner| owner + start - run.map_or(0, |run| run.entities.start));
            }
            is_new.resize(entities.len(), run.is_none());
        }
        (kept.next().is_none() && entities.len() <= crate::level::MOST_ENTITIES).then_some(())?;
        let main = &files[0].source;
        let mut level = Level {
            assets: assets.clone(),
            span: main.span(0..main.text.len()),
            settings: Arc::new(settings),
            project: self.project.clone(),
            prefabs,
            entities,
            included: self.included.clone(),
            warnings: Vec::new(),
        };
        link::link_anew(&mut level, &|index| is_new[index], &mut report);
        (!report.has_errors()).then_some(())?;
        level.warnings = report.into_sorted();
        Some(Arc::new(level))
    }

    /// Those whose own text and prefabs' text is untouched, with their old indices and their new spans.
    fn kept_entities(&self, files: &mut [File]) -> Vec<(usize, Placement)> {
        let mut kept = Vec::with_capacity(self.entities.len());
        let mut next = 0;
        while next < self.entities.len() {
            let (members, before) = (family(&self.entities, next), kept.len());
            next = members.end;
            let moved = |span: &Span| {
                let file = &files[file_of(files, span)?];
                Some(Span { source: file.source.clone(), range: file.follower.untouched(&span.range)? })
            };
            for index in members.clone() {
                let old = &self.entities[index];
                let Some(origins) = old.origins.iter().map(moved).collect() else { break };
                let (def, geometry) = (old.def.clone(), old.geometry.clone());
                let (own_name, role) = (old.own_name.clone(), old.role.clone());
                kept.push((index, Placement { def, geometry, own_name, origins, role, ..*old }));
            }
            let is_whole = kept.len() == before + members.len();
            let root = if is_whole { kept.get(before).map(|it| &it.1.origins[0]) } else { None };
            match file_of(files, &self.entities[members.start].origins[0]).zip(root.map(|it| it.range.clone())) {
                Some((file, range)) => files[file].add_to_runs(range, members),
                None => kept.truncate(before),
            }
        }
        kept
    }
}

fn file_of(files: &[File], span: &Span) -> Option<usize> {
    files.iter().position(|file| Arc::ptr_eq(&file.before, &span.source) || file.source.path == span.source.path)
}

impl File<'_> {
    fn add_to_runs(&mut self, text: Range<usize>, entities: Range<usize>) {
        let is_last = |run: &&mut Run| {
            let mut between = self.source.text[run.text.end..text.start].bytes();
            run.entities.end == entities.start && between.all(|byte| b", \t\r\n".contains(&byte))
        };
        match self.runs.last_mut().filter(is_last) {
            Some(run) => (run.text.end, run.entities.end) = (text.end, entities.end),
            None => self.runs.push(Run { text, entities, stand_in: 0 }),
        }
    }

    fn shorten(&mut self) -> String {
        let (mut short, mut done) = (String::new(), 0);
        for run in &mut self.runs {
            short += &self.source.text[done..run.text.start];
            (run.stand_in, done) = (short.len(), run.text.end);
            short += STAND_IN;
        }
        short + &self.source.text[done..]
    }
}

/// From the shortened text to the whole.
fn respan(written: &mut Written, files: &[File]) -> Option<()> {
    let (File { source, runs, .. }, range) = (&files[file_of(files, &written.span)?], &written.span.range);
    let before = runs[..runs.partition_point(|run| run.stand_in < range.start)].last();
    let hidden = before.map_or(0, |run| run.text.end - run.stand_in - STAND_IN.len());
    written.span = source.span(range.start + hidden..range.end + hidden);
    written.children.iter_mut().flatten().try_for_each(|child| respan(child, files))
}
