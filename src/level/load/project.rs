//! `plumb.ron`: a game's name, where it starts, and the keys that all its levels share.

use super::check::Checker;
use super::syntax::{self, Form, Node};
use crate::diagnostic::{Diagnostic, Hint, Problem, Source, Span, suggest};
use crate::level::schema::typing::FilePath;
use crate::level::schema::*;
use crate::level::{Assets, Text, Value, paths};
use std::sync::Arc;

pub const PROJECT_FILE: &str = "plumb.ron";
/// The newest project format that this build reads.
const FORMAT: u32 = 1;
/// A level is at most this many folders below its project's file.
const DEEPEST_FOLDER: usize = 16;

record! {
    ProjectKeys, "a project", requires [] {
        /// The version of the format.
        version: u32 = FORMAT, Kind::Whole(between(1.0, 1e6)), "";
        /// The game's title.
        name: Text = "".into(), Kind::Text, "";
        /// Tells its saved progress from that of other games. Left out, `name` does.
        id: Option<Text> = None, Kind::Optional(&Kind::Text), "";
        /// The first level. Left out, it is `levels/main.ron` or `main.ron`.
        start: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Level)), "";
        /// A level that a player sees before `start`, such as a title screen. Its script loads the next.
        title: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Level)), "";
        /// Whether the exported game first opens on the whole screen.
        fullscreen: bool = true, Kind::Bool, "";
        /// Files and folders to export, beside those that `plumb export` finds by itself.
        files: Vec<FilePath> = Vec::new(), Kind::List(&Kind::File(FileType::Any)), "";
        /// Level keys, for every level in this folder or below it. A level's own keys win, one by one.
        defaults: () = (), Kind::Record(crate::level::Settings::schema), "";
    }
}

pub struct Project {
    pub keys: ProjectKeys,
    /// The whole of its file.
    pub span: Span,
    /// What `defaults` holds. The loader checks it, as it does an included level.
    pub defaults: Option<Node>,
}

impl Project {
    /// The path of the nearest `plumb.ron` in a folder or above it.
    pub fn file_above(assets: &Assets, folder: &str) -> Option<String> {
        let folders = std::iter::successors(Some(folder.to_owned()), |inner| Some(paths::join(inner, "..")));
        let holds_level = |it: Arc<Source>| is_level(&syntax::parse_despite_errors(&it.span(0..it.text.len())).root);
        let mut candidates = folders.take(DEEPEST_FOLDER).map(|folder| paths::join(&folder, PROJECT_FILE));
        candidates.find(|path| assets.has(path) && !assets.source(path).is_ok_and(holds_level))
    }

    /// The project that a level in `folder` belongs to.
    pub fn above(assets: &Assets, folder: &str) -> Result<Option<Arc<Self>>, Vec<Diagnostic>> {
        let Some(path) = Self::file_above(assets, folder) else { return Ok(None) };
        let source = assets.source(&path).map_err(|problem| vec![problem.into()])?;
        if source.text.trim().is_empty() {
            let problem = Problem::new("the project's file is empty", "the smallest is `Project()`");
            return Err(vec![problem.at(source.span(0..0))]);
        }
        let root = syntax::parse(&source).map_err(|error| vec![error])?;
        Self::read(&source, &root).map(|project| Some(Arc::new(project)))
    }

    fn read(source: &Arc<Source>, root: &Node) -> Result<Self, Vec<Diagnostic>> {
        check_heading(source, root).map_err(|error| vec![error])?;
        let mut checker = Checker::new(paths::folder(&source.path), &source.text);
        let (mut defaults, mut own) = (None, Vec::new());
        for entry in root.entries() {
            if entry.key != "defaults" {
                own.push(entry);
            } else if !checker.is_repeated(entry, defaults.is_some()) {
                defaults = Some(entry.value.clone());
            }
        }
        let Schema { properties, noun, .. } = ProjectKeys::schema();
        let keys = Value::Record(checker.keys(own, properties, noun));
        if let Some(node) = defaults.as_ref().filter(|node| node.entries().is_empty()) {
            checker.value(node, Kind::Record(crate::level::Settings::schema), "defaults");
        }
        let span = source.span(0..source.text.len());
        if !checker.problems.is_empty() {
            return Err(checker.problems.into_iter().map(|(problem, range)| problem.at(source.span(range))).collect());
        }
        let keys = ProjectKeys::from_value(&keys).map_err(|problem| vec![problem.at(span.clone())])?;
        Ok(Self { keys, span, defaults })
    }

    pub fn path(&self) -> &str {
        &self.span.source.path
    }

    pub fn folder(&self) -> &str {
        paths::folder(self.path())
    }

    pub fn defaults_span(&self) -> Option<Span> {
        self.defaults.as_ref().map(|node| self.span.source.span(node.range.clone()))
    }

    /// Points a problem with one of its keys at its text.
    pub fn locate(&self, problem: Problem) -> Diagnostic {
        super::locate::locate(std::slice::from_ref(&self.span), problem)
    }

    /// An error for `start` and for `title`, if there is no such file.
    pub fn missing_levels(&self, assets: &Assets) -> Vec<Diagnostic> {
        let named = [("start", &self.keys.start), ("title", &self.keys.title)];
        let missing = named.into_iter().filter_map(|(key, path)| Some(assets.bytes(path.as_ref()?).err()?.about(key)));
        missing.map(|problem| self.locate(problem)).collect()
    }
}

/// A level may be called `plumb.ron` too.
fn is_level(root: &Node) -> bool {
    match &root.form {
        Form::Keyed(Some(word), _) | Form::Tuple(Some(word), _) => word == "Level",
        _ => root.part("entities").is_some(),
    }
}

/// A newer format is refused before its keys are, since they would only be reported as misspelt.
fn check_heading(source: &Arc<Source>, root: &Node) -> Result<(), Diagnostic> {
    let refuse =
        |message: String, hint: Hint, node: &Node| Err(Problem::new(message, hint).at(source.span(node.range.clone())));
    if let Some(node @ Node { form: Form::Number(version), .. }) = root.part("version")
        && *version > f64::from(FORMAT)
    {
        let message = format!("this project is in format {version}, and this Plumb reads up to {FORMAT}");
        return refuse(message, "update Plumb to open it".into(), node);
    }
    match &root.form {
        Form::Keyed(Some(word), _) | Form::Tuple(Some(word), _) if word != "Project" => {
            refuse(format!("a project starts with `Project`, not `{word}`"), suggest(word, ["Project"]), root)
        }
        Form::Keyed(..) => Ok(()),
        Form::Tuple(_, items) if items.is_empty() => Ok(()),
        _ => refuse("this is not a project".into(), "a project looks like `Project(name: \"My game\")`".into(), root),
    }
}
