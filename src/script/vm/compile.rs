//! From text to a function.

use super::errors;
use crate::diagnostic::{Problem, Source};
use crate::lua_text::waits::Rewritten;
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, Table};
use std::sync::{Arc, OnceLock};

/// Compiling is not metered, so size stands in for it.
const LARGEST_SCRIPT: usize = 4 << 20;

type Maths = (&'static str, fn(f64, Option<f64>) -> f64);

/// The C library's versions differ between platforms in their last digits.
pub const PORTABLE_MATHS: [Maths; 14] = [
    ("sin", |x, _| libm::sin(x)),
    ("cos", |x, _| libm::cos(x)),
    ("tan", |x, _| libm::tan(x)),
    ("asin", |x, _| libm::asin(x)),
    ("acos", |x, _| libm::acos(x)),
    ("atan", |y, x| x.map_or(libm::atan(y), |x| libm::atan2(y, x))),
    ("atan2", |y, x| libm::atan2(y, x.unwrap_or(1.0))),
    ("sinh", |x, _| libm::sinh(x)),
    ("cosh", |x, _| libm::cosh(x)),
    ("tanh", |x, _| libm::tanh(x)),
    ("exp", |x, _| libm::exp(x)),
    ("log", |x, base| match base {
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        _ => libm::log(x) / base.map_or(1.0, libm::log),
    }),
    ("log10", |x, _| libm::log10(x)),
    ("pow", |x, power| libm::pow(x, power.unwrap_or(f64::NAN))),
];

/// Debug level 2 keeps the names of file-level locals, for errors.
pub fn compiler(debug_level: u8) -> Compiler {
    let replaced = PORTABLE_MATHS.iter().map(|(name, _)| format!("math.{name}"));
    let wrapped = ["tostring", "getmetatable", "setmetatable", "type"].map(String::from);
    Compiler::new().set_debug_level(debug_level).set_disabled_builtins(replaced.chain(wrapped))
}

/// Loads one of our own Lua files, compiling it once in a process.
pub fn own_chunk(lua: &Lua, text: &str, compiled: &'static OnceLock<Vec<u8>>) -> mlua::Result<Function> {
    let bytecode = compiled.get_or_init(|| Compiler::new().compile(text).expect("our own Lua compiles"));
    lua.load(&bytecode[..]).set_name("=[plumb]").set_mode(ChunkMode::Binary).into_function()
}

/// As `compile`, for a script, whose functions may wait.
pub fn compile_script(
    lua: &Lua,
    source: &Arc<Source>,
    environment: &Table,
    rewritten: Option<&Rewritten>,
) -> mlua::Result<Function> {
    // A syntax error is told of the text as it is written.
    let plain = compile(lua, source, environment)?;
    let Some(rewritten) = rewritten else { return Ok(plain) };
    match rewritten.errors.first() {
        Some((problem, range)) => Err(errors::Located(problem.clone().at(source.span(range.clone()))).into()),
        None => load(lua, source, rewritten.text.clone(), environment),
    }
}

pub fn compile(lua: &Lua, source: &Arc<Source>, environment: &Table) -> mlua::Result<Function> {
    if source.text.len() > LARGEST_SCRIPT {
        return Err(Problem::new(
            format!("`{}` is larger than {} MB", source.path, LARGEST_SCRIPT >> 20),
            "split it with `require`",
        )
        .into());
    }
    // Only text is ever compiled, so a file cannot smuggle in bytecode. Old Macs end their lines with CR alone.
    let text =
        if source.text.contains('\n') { source.text.replace('\0', "\u{1}") } else { source.text.replace('\r', "\n") };
    load(lua, source, text, environment)
}

fn load(lua: &Lua, source: &Arc<Source>, text: String, environment: &Table) -> mlua::Result<Function> {
    let bytecode = compiler(2).compile(text).map_err(|error| errors::syntax_error(source, &error))?;
    lua.load(bytecode)
        .set_name(format!("={}", source.path))
        .set_mode(ChunkMode::Binary)
        .set_environment(environment.clone())
        .into_function()
}
