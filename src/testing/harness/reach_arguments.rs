//! The arguments of `t:reach` and `t:cannot_reach`, and asking the test's functions during the search.

use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::id::EntityId;
use crate::level::schema::{TEXTS, between};
use crate::level::{Kind, Text, Typed};
use crate::script::Data;
use crate::script::Scripts;
use crate::script::host::Host;
use crate::script::properties::convert::{self, data_of};
use crate::script::turn::Caller;
use crate::script::vm::handle::id_of;
use mlua::{Function, Lua, Value};

const OPTIONS: [&str; 5] = ["ticks", "without", "avoid", "progress", "seed"];

pub enum Target {
    Entity(EntityId),
    Function(Function),
}

pub struct ReachArguments {
    pub should_reach: bool,
    pub goal: Target,
    pub avoid: Option<Target>,
    progress: Option<Function>,
    pub without: Vec<Text>,
    pub ticks: Option<u64>,
    pub seed: u64,
}

impl ReachArguments {
    pub(super) fn read(
        host: &Host,
        lua: &Lua,
        should_reach: bool,
        goal: &Value,
        options: &Value,
    ) -> mlua::Result<Self> {
        let goal = target(host, goal, "the goal")?;
        let mut arguments =
            Self { should_reach, goal, avoid: None, progress: None, without: Vec::new(), ticks: None, seed: 0 };
        let refuse = |what: &str, value: &Value, hint| Problem::new(format!("{what}, not {}", value.type_name()), hint);
        let table = match options {
            Value::Nil => return Ok(arguments),
            Value::Table(table) => table,
            other => return Err(refuse("a search's options are a table", other, "write `{ ticks = 200000 }`").into()),
        };
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair?;
            let checked =
                |kind, name| Ok::<_, mlua::Error>(convert::to_value(&data_of(host, lua, &value)?, kind, name, "")?);
            let whole = |name| {
                Ok::<_, mlua::Error>(checked(Kind::Whole(between(0.0, 1e12)), name)?.number().unwrap_or(0.0) as u64)
            };
            match data_of(host, lua, &key)? {
                Data::Text(key) if key == "ticks" => arguments.ticks = Some(whole("ticks")?),
                Data::Text(key) if key == "seed" => arguments.seed = whole("seed")?,
                Data::Text(key) if key == "without" => {
                    arguments.without = Vec::from_value(&checked(TEXTS, "without")?)?
                }
                Data::Text(key) if key == "avoid" => arguments.avoid = Some(target(host, &value, "`avoid`")?),
                Data::Text(key) if key == "progress" => {
                    let wrong = || refuse("`progress` is a function", &value, "write `function() return ... end`");
                    arguments.progress = Some(value.as_function().cloned().ok_or_else(wrong)?);
                }
                other => {
                    let key = if let Data::Text(key) = other { key } else { other.show(&|_| "entity".into()) };
                    return Err(Problem::new(format!("a search has no option `{key}`"), suggest(&key, OPTIONS))
                        .about(key)
                        .into());
                }
            }
        }
        Ok(arguments)
    }

    pub fn holds(target: Option<&Target>, scripts: &Scripts) -> Result<bool, Diagnostic> {
        let Some(Target::Function(function)) = target else { return Ok(false) };
        ask(function, scripts).map(|answer| !matches!(answer, Value::Nil | Value::Boolean(false)))
    }

    pub fn progress(&self, scripts: &Scripts) -> Result<Option<f64>, Diagnostic> {
        let Some(function) = &self.progress else { return Ok(None) };
        let answer = ask(function, scripts)?;
        let number = answer.as_number().or(answer.as_integer().map(|whole| whole as f64)).filter(|it| it.abs() < 1e30);
        let wrong = || {
            Problem::new(
                format!("`progress` must give a finite number, not {}", answer.type_name()),
                "end it with `or 0`",
            )
        };
        Ok(Some(number.ok_or_else(wrong)?))
    }
}

fn target(host: &Host, value: &Value, what: &str) -> Result<Target, Problem> {
    match value {
        Value::Function(function) => Ok(Target::Function(function.clone())),
        Value::LightUserData(handle) if id_of(*handle) != EntityId::LEVEL => {
            let (world, id) = (host.world()?, id_of(*handle));
            world.get(id).map(|_| Target::Entity(id)).ok_or_else(|| world.despawned(id))
        }
        other => {
            let hint = match other {
                Value::Nil => "did `level:find` find nothing? Check the name".into(),
                Value::String(name) => format!("write `level:find({:?})`", name.to_string_lossy()),
                _ => "write `level:find(\"star\")`, or `function() return ... end`".to_owned(),
            };
            Err(Problem::new(format!("{what} is an entity or a function, not {}", other.type_name()), hint))
        }
    }
}

fn ask(function: &Function, scripts: &Scripts) -> Result<Value, Diagnostic> {
    let host = &*scripts.host;
    host.budget.begin_call();
    let answer = host.budget.apart(|| host.turn.as_caller(Caller::Goal, || function.call(())));
    answer.map_err(|error| host.vm.explain(&error, None))
}
