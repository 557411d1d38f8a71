//! Reads a level file and its includes.

pub mod check;
pub mod copies;
pub mod cuts;
mod link;
mod locate;
mod params;
pub mod placement;
mod prefab;
pub mod project;
mod report;
mod revise;
mod scripts;
pub mod standing;
pub mod switches;
pub mod syntax;

use super::{Assets, DEEPEST, EntityDef, FORMAT_VERSION, Kind, Level, Record, Settings, Text, Typed, Value, paths};
use crate::diagnostic::{Diagnostic, Problem, Source, suggest};
use crate::level::FileType;
use check::Checker;
use prefab::{Expander, Written};
use project::Project;
use report::Report;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use syntax::{Form, Node};

impl Level {
    pub fn load(assets: &Arc<Assets>, path: &str) -> Result<Arc<Level>, Vec<Diagnostic>> {
        Self::from_source(assets, assets.source(path).map_err(|problem| vec![problem.into()])?)
    }

    pub fn from_source(assets: &Arc<Assets>, source: Arc<Source>) -> Result<Arc<Level>, Vec<Diagnostic>> {
        let (level, errors) = Self::salvage(assets, source);
        if errors.is_empty() { Ok(level) } else { Err(errors) }
    }

    /// As much of the level as makes sense, and all that is reported if any of it is an error.
    pub fn salvage(assets: &Arc<Assets>, source: Arc<Source>) -> (Arc<Level>, Vec<Diagnostic>) {
        let (settings, gathered, mut report) = gather(assets, &source);
        let mut level = Level {
            assets: assets.clone(),
            span: source.span(0..source.text.len()),
            settings: Arc::new(settings),
            project: gathered.project,
            prefabs: BTreeMap::new(),
            entities: Vec::new(),
            included: gathered.files.iter().cloned().collect(),
            warnings: Vec::new(),
        };
        // With a file unread, every name that it declares would be reported as unknown.
        if !gathered.is_partial {
            let mut expander = Expander::new(&gathered.prefabs, &mut report);
            level.prefabs = expander.prefabs();
            level.entities = expander.entities(gathered.entities);
            link::link(&mut level, &mut report);
        }
        let failed = report.has_errors();
        let mut reported = report.into_sorted();
        if !failed {
            level.warnings = std::mem::take(&mut reported);
        }
        (Arc::new(level), reported)
    }
}

/// Reads and checks a file and its includes, with no prefab applied yet.
pub(super) fn gather(assets: &Assets, source: &Arc<Source>) -> (Settings, Gathered, Report) {
    let mut loader = Loader { assets, report: Report::default(), gathered: Gathered::default(), open: Vec::new() };
    let (project, settings) = loader.main_file(source);
    (settings, Gathered { project, ..loader.gathered }, loader.report)
}

#[derive(Default)]
pub(super) struct Gathered {
    pub project: Option<Arc<Project>>,
    pub prefabs: BTreeMap<Text, Written>,
    pub entities: Vec<Written>,
    /// A file joins once however often it is included, so includes cannot multiply.
    pub files: BTreeSet<String>,
    pub is_partial: bool,
}

struct Loader<'a> {
    assets: &'a Assets,
    report: Report,
    gathered: Gathered,
    /// The chain of includes that led here.
    open: Vec<String>,
}

impl Loader<'_> {
    /// The level's own keys go on top of its project's `defaults`.
    fn main_file(&mut self, source: &Arc<Source>) -> (Option<Arc<Project>>, Settings) {
        let project = Project::above(self.assets, paths::folder(&source.path)).unwrap_or_else(|errors| {
            for error in errors {
                self.give_up(error);
            }
            None
        });
        let mut settings = Value::Record(Vec::new());
        if let Some(Project { span, defaults: Some(defaults), .. }) = project.as_deref() {
            // This may be the very file that the project includes in every level.
            self.gathered.files.insert(source.path.clone());
            settings = self.keys(&span.source, defaults);
            self.gathered.files.remove(&source.path);
        }
        match project.as_ref().filter(|project| project.path() == source.path) {
            Some(itself) => {
                self.gathered.is_partial = true;
                for error in itself.missing_levels(self.assets) {
                    self.give_up(error);
                }
            }
            None if self.gathered.is_partial && paths::file_name(&source.path) == project::PROJECT_FILE => {}
            None => {
                if let Some(own) = self.file(source) {
                    settings.merge(own);
                }
            }
        }
        let typed =
            Settings::from_value(&settings).map_err(|problem| self.report.add(|| problem.at(source.span(0..0))));
        (project, typed.unwrap_or_default())
    }

    fn file(&mut self, source: &Arc<Source>) -> Option<Value> {
        let root = self.parse(source)?;
        let root = check_heading(source, root).map_err(|error| self.give_up(error)).ok()?;
        Some(self.keys(source, &root))
    }

    fn keys(&mut self, source: &Arc<Source>, root: &Node) -> Value {
        let mut checker = Checker::new(paths::folder(&source.path), &source.text);
        let (mut lists, mut own) = (BTreeMap::new(), Vec::new());
        for entry in root.entries() {
            if !["include", "prefabs", "entities"].contains(&entry.key.as_str()) {
                own.push(entry);
            } else if !checker.is_repeated(entry, lists.contains_key(entry.key.as_str())) {
                lists.insert(entry.key.as_str(), &entry.value);
            }
        }
        let settings = Value::Record(checker.keys(own, Settings::schema().properties, Settings::schema().noun));

        self.open.push(source.path.clone());
        for node in list_items(&mut checker, lists.get("include").copied(), "include") {
            if let Some(Value::File(path)) = checker.value(node, Kind::File(FileType::Level), "include") {
                self.include(path, source, node);
            }
        }
        self.open.pop();
        if let Some(prefabs) = lists.get("prefabs") {
            self.prefabs(&mut checker, source, prefabs);
        }
        for node in list_items(&mut checker, lists.get("entities").copied(), "entities") {
            self.gathered.entities.extend(written(&mut checker, &self.report, source, node, "entities"));
        }
        for (problem, range) in checker.problems {
            self.report.add(|| problem.at(source.span(range)));
        }
        self.warn_of_letter_case(source, checker.files);
        settings
    }

    /// A syntax error is reported, and the rest of the file is still checked if it can be made out.
    fn parse(&mut self, source: &Arc<Source>) -> Option<Node> {
        let parsed = syntax::parse_despite_errors(&source.span(0..source.text.len()));
        let is_usable = parsed.errors.is_empty() || (!parsed.is_cut_short && !parsed.root.entries().is_empty());
        self.report.add_syntax_errors(source, parsed.errors, parsed.broken_lines);
        self.gathered.is_partial |= !is_usable;
        is_usable.then_some(parsed.root)
    }

    /// Windows and macOS open such a path. Linux does not, and there it is an error.
    fn warn_of_letter_case(&mut self, source: &Arc<Source>, files: BTreeMap<String, Range<usize>>) {
        let mut spelling = paths::Spelling::new(|folder| self.assets.storage().list(folder));
        for (path, range) in files {
            if let Some(problem) = spelling.problem(paths::folder(&source.path), &path)
                && self.assets.bytes(&path).is_ok()
            {
                self.report.add(|| problem.at(source.span(range)).warning());
            }
        }
    }

    fn give_up(&mut self, error: Diagnostic) {
        self.gathered.is_partial = true;
        self.report.add(|| error);
    }

    fn include(&mut self, path: String, source: &Arc<Source>, node: &Node) {
        let span = source.span(node.range.clone());
        if self.open.contains(&path) {
            let hint = format!("remove one link of {} → {path}", self.open.join(" → "));
            self.gathered.files.insert(path);
            self.report.add(|| Problem::new("these files include each other", hint).at(span));
        } else if self.open.len() >= DEEPEST {
            self.give_up(
                Problem::new(format!("includes nest at most {DEEPEST} deep"), "include it from higher up").at(span),
            );
        } else if self.gathered.files.insert(path.clone()) {
            match self.assets.source(&path) {
                Ok(included) => drop(self.file(&included)),
                Err(problem) => self.give_up(problem.at(span)),
            }
        }
    }

    fn prefabs(&mut self, checker: &mut Checker, source: &Arc<Source>, node: &Node) {
        if node.entries().is_empty() {
            checker.value(node, Kind::Map(&Kind::Any), "prefabs");
        }
        for entry in node.entries() {
            let Some(prefab) = written(checker, &self.report, source, &entry.value, &entry.key) else { continue };
            if let Some(first) = self.gathered.prefabs.insert(entry.key.as_str().into(), prefab) {
                self.report.add(|| {
                    let hint = format!("the other is at {}:{}; rename one", first.span.source.path, first.span.line());
                    Problem::new(format!("two prefabs are named `{}`", entry.key), hint)
                        .at(source.span(entry.key_range.clone()))
                });
            }
        }
    }
}

/// A newer format is refused before its keys are, since they would only be reported as misspelt.
fn check_heading(source: &Arc<Source>, root: Node) -> Result<Node, Diagnostic> {
    let heading = source.span(root.range.clone());
    match (&root.form, root.part("version")) {
        (_, Some(Node { form: Form::Number(version), range })) if *version > f64::from(FORMAT_VERSION) => {
            let message = format!("this level is in format {version}, and this Plumb reads up to {FORMAT_VERSION}");
            Err(Problem::new(message, "update Plumb to open it").at(source.span(range.clone())))
        }
        (Form::Keyed(Some(word), _) | Form::Tuple(Some(word), _), _) if word != "Level" => {
            Err(Problem::new(format!("a level starts with `Level`, not `{word}`"), suggest(word, ["Level"]))
                .at(heading))
        }
        (Form::Keyed(..), _) => Ok(root),
        (Form::Tuple(_, items), _) if items.is_empty() && heading.text().ends_with(')') => Ok(root),
        _ => Err(Problem::new("this is not a level", "a level looks like `Level(entities: [])`").at(heading)),
    }
}

fn list_items<'n>(checker: &mut Checker, node: Option<&'n Node>, name: &str) -> &'n [Node] {
    match node {
        Some(Node { form: Form::List(items), .. }) => items,
        None | Some(Node { form: Form::None, .. }) => &[],
        Some(node) => checker.mismatch(node, Kind::List(&Kind::Any), name).unwrap_or_default(),
    }
}

fn written(checker: &mut Checker, report: &Report, source: &Arc<Source>, node: &Node, name: &str) -> Option<Written> {
    let before = checker.problems.len();
    let schema = EntityDef::schema();
    let value = match node.entries() {
        [] => checker.value(node, Kind::Record(EntityDef::schema), name)?,
        entries => Value::Record(checker.keys(
            entries.iter().filter(|entry| entry.key != "children"),
            schema.properties,
            schema.noun,
        )),
    };
    let is_flawed = checker.problems.len() > before || report.is_broken(source, &node.range);
    let children = node.part("children").map(|list| {
        list_items(checker, Some(list), "children")
            .iter()
            .filter_map(|child| written(checker, report, source, child, "children"))
            .collect()
    });
    Some(Written { value, children, span: source.span(node.range.clone()), is_flawed })
}
