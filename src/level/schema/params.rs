//! The params that scripts declare. They are read from a script's text, so a level is checked without running any.

use super::typing::Params;
use super::value::{Text, Value};
use super::*;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level::check::{Checker, check_value};
use crate::level::syntax::{self, Entry, Form, Node};
use crate::level::{Assets, paths};
use crate::lua_text::{self, Literal, LiteralKind};
use std::sync::Arc;

choice!(ParamKind, "a kind of param" {
    /// A number.
    Number,
    /// A whole number.
    Integer,
    /// Text.
    Text,
    /// A list of texts.
    Texts,
    /// `true` or `false`.
    Boolean,
    /// Three numbers.
    Vector,
    /// A colour.
    Color,
    /// A file.
    File,
    /// An entity.
    Entity,
    /// A list of entities.
    Entities,
    /// Any plain data.
    Data,
});

record! {
    ParamOptions, "a param", requires [] {
        /// What it takes. Left out, it follows from the default.
        kind: Option<ParamKind> = None, Kind::Optional(&Kind::Choice(ParamKind::choice)), "";
        /// Its value where a level gives none.
        default: () = (), Kind::Any, "";
        /// The least that a number may be.
        min: Option<f64> = None, Kind::Optional(&NUMBER), "";
        /// The most that a number may be.
        max: Option<f64> = None, Kind::Optional(&NUMBER), "";
        /// Lets a level leave it out though it has no default.
        optional: bool = false, Kind::Bool, "";
        /// What it is for, as the editor shows it.
        about: Text = "".into(), Kind::Text, "";
    }
}

#[derive(Clone)]
pub struct Param {
    pub name: Text,
    pub kind: Kind,
    pub default: Value,
    pub is_optional: bool,
    pub about: Text,
    /// Its name in the script.
    pub span: Span,
}

/// What one script's text says of its params.
#[derive(Default)]
pub struct Declared {
    pub params: Vec<Param>,
    /// Whether it uses `params` and declares none, so that it might take any.
    pub is_open: bool,
    pub errors: Vec<Diagnostic>,
}

impl Declared {
    pub fn of(source: &Arc<Source>) -> Self {
        let mut declared = Self::default();
        for (call, arguments) in lua_text::literal_calls(&source.text, "param") {
            let not_literal = |range| {
                let hint = "the editor reads it without running the script: use plain numbers, text, tables and `vec`";
                Problem::new("a param must be written out in full", hint).at(source.span(range))
            };
            match arguments.map_err(not_literal).and_then(|it| Param::new(source, source.span(call), &it)) {
                Ok(param) if declared.params.iter().any(|other| other.name == param.name) => {
                    let problem = Problem::new(format!("`{}` is declared twice", param.name), "keep one of them");
                    declared.errors.push(problem.at(param.span));
                }
                Ok(param) => declared.params.push(param),
                Err(error) => declared.errors.push(error),
            }
        }
        declared.is_open =
            !declared.errors.is_empty() || (declared.params.is_empty() && source.text.contains("params"));
        declared
    }
}

fn node(literal: &Literal) -> Node {
    let form = match &literal.kind {
        LiteralKind::Nil => Form::None,
        LiteralKind::Bool(flag) => Form::Bool(*flag),
        LiteralKind::Number(number) => Form::Number(*number),
        LiteralKind::Text(text) => Form::Text(text.clone()),
        LiteralKind::Vector(parts) => Form::Tuple(None, parts.iter().map(node).collect()),
        LiteralKind::List(items) => Form::List(items.iter().map(node).collect()),
        LiteralKind::Keyed(entries) => {
            let entry = |(key, value): &(lua_text::Word, Literal)| Entry {
                key: key.text.clone(),
                key_range: key.range.clone(),
                value: node(value),
            };
            Form::Keyed(None, entries.iter().map(entry).collect())
        }
    };
    Node { form, range: literal.range.clone() }
}

impl Param {
    fn new(source: &Arc<Source>, call: Span, arguments: &[Literal]) -> Result<Self, Diagnostic> {
        let usage = "write it like `param(\"speed\", { default = 3, min = 0 })`";
        let [Literal { kind: LiteralKind::Text(name), range }, options] = arguments else {
            return Err(Problem::new("`param` takes a name and a table", usage).at(call));
        };
        let (options, span) = (node(options), source.span(range.clone()));
        let check = |node: &Node, kind: Kind| {
            let mut checker = Checker::new(paths::folder(&source.path), "");
            let value = checker.value(node, kind, name).unwrap_or_default();
            checker.problems.into_iter().next().map_or(Ok(value), |(it, range)| Err(it.at(source.span(range))))
        };
        let keys = check(&options, Kind::Record(ParamOptions::schema))?;
        let ParamOptions { kind, min, max, optional, about, .. } = ParamOptions::from_value(&keys)?;
        let default = options.part("default").filter(|node| !matches!(node.form, Form::None));
        let of_default = || {
            Some(match &default?.form {
                Form::Bool(_) => ParamKind::Boolean,
                Form::Number(_) => ParamKind::Number,
                Form::Text(_) => ParamKind::Text,
                Form::Tuple(..) => ParamKind::Vector,
                _ => ParamKind::Data,
            })
        };
        let Some(kind) = kind.or_else(of_default).or(min.or(max).map(|_| ParamKind::Number)) else {
            return Err(Problem::new(format!("`{name}` needs a `default` or a `kind`"), usage).at(span));
        };
        let limits = between(min.unwrap_or(SIGNED.least), max.unwrap_or(SIGNED.most));
        let has_limits = matches!(kind, ParamKind::Number | ParamKind::Integer | ParamKind::Vector);
        if limits.least > limits.most || (!has_limits && min.or(max).is_some()) {
            let hint = "they are for numbers, and `min` is the smaller";
            return Err(Problem::new(format!("`{name}` cannot have this `min` and `max`"), hint).at(span));
        }
        let kind = match kind {
            ParamKind::Number => Kind::Number(limits),
            ParamKind::Integer => Kind::Whole(limits),
            ParamKind::Text => Kind::Text,
            ParamKind::Texts => TEXTS,
            ParamKind::Boolean => Kind::Bool,
            ParamKind::Vector => Kind::Triple(limits),
            ParamKind::Color => Kind::Color,
            ParamKind::File => Kind::File(FileType::Any),
            ParamKind::Entity => Kind::Entity,
            ParamKind::Entities => Kind::List(&Kind::Entity),
            ParamKind::Data => Kind::Any,
        };
        let default = default.map_or(Ok(Value::None), |node| check(node, kind))?;
        Ok(Self { name: name.as_str().into(), kind, default, is_optional: optional, about, span })
    }

    /// A value that was given as plain data, as this kind has it. `None` if it is that already.
    fn typed(&self, value: &Value, folder: impl FnOnce() -> String) -> Result<Option<Value>, Problem> {
        let is_typed = matches!(
            (self.kind, value),
            (Kind::Any, _)
                | (Kind::Text, Value::Text(_))
                | (Kind::File(_), Value::File(_))
                | (Kind::Entity, Value::Entity(_))
        );
        if is_typed || self.kind.plainly_takes(value) {
            return Ok(None);
        }
        let node = syntax::parse(&Source::new("", value.to_ron(""))).unwrap_or_else(|_| Form::None.into());
        let folder = if self.kind.can_name_a_file() { folder() } else { String::new() };
        Ok(Some(check_value(&node, self.kind, &self.name, &folder)?).filter(|typed| typed != value))
    }
}

/// The params that some scripts declare, each name once.
pub fn declared(assets: &Assets, scripts: &[String]) -> Vec<Param> {
    let mut all: Vec<Param> = Vec::new();
    for param in scripts.iter().flat_map(|path| assets.params(path).params.clone()) {
        if all.iter().all(|other| other.name != param.name) {
            all.push(param);
        }
    }
    all
}

/// How params are held to what their scripts declare.
pub struct Completion<'a> {
    pub assets: &'a Assets,
    /// The folder that the path in a param of that name is relative to.
    pub folder_of: &'a dyn Fn(&str) -> String,
    /// Those that it had before, which a change of script may have left behind.
    pub known: &'a Params,
    /// A prefab may leave params for its users to give.
    pub must_be_whole: bool,
}

impl Completion<'_> {
    /// The params with their defaults filled in and each value of its kind, if that changes them, and what is wrong.
    pub fn of(&self, scripts: &[String], given: &Params) -> (Option<Params>, Vec<Problem>) {
        let all: smallvec::SmallVec<[_; 2]> = scripts.iter().map(|path| self.assets.params(path)).collect();
        let params = || all.iter().flat_map(|declared| &declared.params);
        let (mut changed, mut problems) = (None::<Params>, Vec::new());
        for param in params() {
            let (name, path) = (&*param.name, || format!("params.{}", param.name));
            let value = changed.as_ref().unwrap_or(given).0.iter().find(|(key, _)| key == name).map(|(_, value)| value);
            let new = match value {
                Some(value) => param.typed(value, || (self.folder_of)(name)),
                None if param.default != Value::None => Ok(Some(param.default.clone())),
                None if param.is_optional || !self.must_be_whole => Ok(None),
                None => {
                    let script = paths::file_name(&param.span.source.path);
                    let hint = format!("add `params: {{ \"{name}\": ... }}`. {}", param.about);
                    Err(Problem::new(format!("`{script}` needs the param `{name}`"), hint.trim_end_matches([' ', '.'])))
                }
            };
            let lost = |value: &Value| if let Value::File(file) = value { self.assets.bytes(file).err() } else { None };
            match new {
                Ok(Some(value)) => {
                    problems.extend(lost(&value).map(|problem| problem.about(path())));
                    changed.get_or_insert_with(|| given.clone()).set_at(&[name], &value).ok();
                }
                Ok(None) => {}
                Err(problem) => problems.push(problem.about(path())),
            }
        }
        if params().next().is_some() && !all.iter().any(|declared| declared.is_open) {
            let is_known =
                |key: &str| params().any(|it| &*it.name == key) || self.known.0.iter().any(|(own, _)| own == key);
            for (key, _) in given.0.iter().filter(|(key, _)| !is_known(key)) {
                let hint = suggest(key, params().map(|param| &*param.name));
                let problem = Problem::new(format!("its scripts declare no param `{key}`"), hint);
                // A misspelt name is the cause of the missing one.
                problems.retain(|other| crate::diagnostic::closest(&format!("params.{key}"), [&*other.path]).is_none());
                problems.push(problem.about(format!("params.{key}")));
            }
        }
        (changed, problems)
    }
}
