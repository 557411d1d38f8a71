//! Lua's debugging interface: which functions are running, their locals, and a call before each instruction.
//!
//! The `unsafe` here rests on the assumptions at the top of `stack`.

use super::stack::{self, Slot, Stack, as_text};
use crate::id::EntityId;
use crate::level::Text;
use mlua::ffi::{self, lua_Debug, lua_State};
use mlua::{Lua, MultiValue, Thread};
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};
use std::marker::PhantomData;
use std::rc::Rc;

/// A running function from a designer's file.
#[derive(Clone)]
pub struct Frame {
    /// How many calls are open, up to and with this one.
    pub depth: i32,
    pub file: Text,
    pub line: usize,
    /// Empty for a function that has none.
    pub name: Text,
    /// What it has as `self`.
    pub entity: Option<EntityId>,
}

/// What is about to be run, in a designer's file.
pub struct Instruction<'a> {
    pub depth: i32,
    pub file: &'a str,
    pub line: usize,
    /// Whether it runs on a test's coroutine, as the scripts that the test calls do too.
    pub is_in_test: bool,
    stack: Stack<'a>,
}

type Stepper = Rc<dyn Fn(&Instruction)>;

thread_local! {
    /// Luau's hook carries no data. One machine on a thread is stepped at a time.
    static STEPPER: RefCell<Option<Stepper>> = const { RefCell::new(None) };
}

/// # Safety
/// `text` is null, or a string that Lua keeps for `'a`.
unsafe fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    if text.is_null() { "" } else { as_text(unsafe { CStr::from_ptr(text) }.to_bytes()).unwrap_or_default() }
}

/// Our own chunks, and what is typed, have their names in square brackets.
fn file_of(chunk: &str) -> Option<&str> {
    chunk.strip_prefix('=').filter(|name| !name.starts_with('['))
}

/// Has the machine take the slower loop that can be stepped. Call it while no Lua runs, and before a test begins.
pub fn allow_stepping(lua: &Lua) {
    // SAFETY: it sets a flag.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_singlestep(raw.state(), 1) });
}

/// Calls `stepper` before each instruction from now on, even in the functions that are running.
pub fn set_stepping(lua: &Lua, stepper: Option<Stepper>) {
    unsafe extern "C-unwind" fn step(state: *mut lua_State, _: *mut lua_Debug) {
        // SAFETY: Luau calls this with a Lua function at level 0, which keeps its chunk's name.
        let instruction = unsafe {
            let mut info: lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(state, 0, c"sl".as_ptr(), &mut info);
            let Some(file) = file_of(text(info.source)) else { return };
            let (stack, line) = (Stack(state, PhantomData), info.currentline.max(0) as usize);
            Instruction { depth: stack.depth(), file, line, is_in_test: ffi::lua_mainthread(state) != state, stack }
        };
        if let Some(stepper) = STEPPER.with_borrow(Clone::clone) {
            stepper(&instruction);
        }
    }
    let hook = stepper.is_some().then_some(step as unsafe extern "C-unwind" fn(*mut lua_State, *mut lua_Debug));
    STEPPER.set(stepper);
    // SAFETY: the machine owns its callbacks, and mlua does not use this one.
    lua.exec_raw_lua(|raw| unsafe { (*ffi::lua_callbacks(raw.state())).debugstep = hook });
}

impl Instruction<'_> {
    /// Runs something that uses mlua, which otherwise would not know which coroutine is running.
    pub fn with_lua(&self, work: impl FnOnce(&Lua)) {
        self.stack.with_lua(&[], |lua, ()| {
            work(lua);
            Ok(())
        });
    }

    /// Whether a task is being taken to its wait, past statements that have run already.
    pub fn is_on_the_way_to_a_wait(&self) -> bool {
        let mut is_on_the_way = false;
        self.stack.visit_variables(0, |name| {
            is_on_the_way |= name == "__r" && matches!(self.stack.get(-1), Slot::Number(wait) if wait != 0.0);
            false
        });
        is_on_the_way
    }
}

impl Stack<'_> {
    /// The function that is so many calls out, if it is a designer's.
    fn frame_at(self, level: c_int) -> Option<Frame> {
        // SAFETY: the function keeps its names, which are copied at once.
        unsafe {
            let mut info: lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.0, level, c"sln".as_ptr(), &mut info);
            Some(Frame {
                file: file_of(text(info.source))?.into(),
                depth: self.depth() - level,
                line: info.currentline.max(0) as usize,
                name: text(info.name).into(),
                entity: self.self_at(level).flatten(),
            })
        }
    }

    /// Pushes each upvalue and then each local of the function that is so many calls out, and gives `is_kept` its
    /// name. The value is popped again unless that says true.
    fn visit_variables(self, level: c_int, mut is_kept: impl FnMut(&str) -> bool) {
        // SAFETY: there is room for each value, and the function keeps its names.
        unsafe {
            let mut visit = |name: *const c_char| {
                if !name.is_null() && !is_kept(text(name)) {
                    self.pop(1);
                }
                self.reserve(2);
                !name.is_null()
            };
            self.reserve(3);
            if ffi::lua_getinfo(self.0, level, c"f".as_ptr(), &mut std::mem::zeroed()) == 0 {
                return;
            }
            let (function, mut number) = (self.top(), 1);
            while visit(ffi::lua_getupvalue(self.0, function, number)) {
                number += 1;
            }
            ffi::lua_remove(self.0, function);
            number = 1;
            while visit(ffi::lua_getlocal(self.0, level, number)) {
                number += 1;
            }
        }
    }

    fn count_upvalues(self, level: c_int) -> usize {
        // SAFETY: it only fills in `info`.
        unsafe {
            let mut info: lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.0, level, c"u".as_ptr(), &mut info);
            info.nupvals.into()
        }
    }
}

/// The designer's functions that are running, innermost first.
pub fn frames(lua: &Lua) -> Vec<Frame> {
    let mut found = Vec::new();
    let look = |stack: Stack| {
        found.extend((0..stack.depth()).filter_map(|level| stack.frame_at(level)));
        Ok(())
    };
    stack::run::<()>(lua, (), look).ok();
    found
}

/// How many calls are open.
pub fn depth(lua: &Lua) -> i32 {
    // SAFETY: it only reads.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_stackdepth(raw.state()) })
}

pub type Variables = Vec<(String, mlua::Value)>;

/// The upvalues and the locals of a running function. Those of an inner block come first, and each block's are in order.
pub fn variables(lua: &Lua, frame: &Frame) -> [Variables; 2] {
    let (mut names, mut upvalues) = (Vec::new(), 0);
    let values = stack::run::<MultiValue>(lua, (), |stack| {
        upvalues = stack.count_upvalues(stack.depth() - frame.depth);
        stack.visit_variables(stack.depth() - frame.depth, |name| {
            names.push(name.to_owned());
            true
        });
        Ok(())
    });
    let mut outer: Variables = names.into_iter().zip(values.unwrap_or_default()).collect();
    let own = outer.split_off(upvalues.min(outer.len()));
    [outer, own]
}

/// The variables that hold entities, in the innermost of the designer's functions on a coroutine that has failed.
pub fn entities_in_scope(lua: &Lua, failed: &Thread) -> Vec<(String, EntityId)> {
    let mut found = Vec::new();
    let look = |state| {
        // SAFETY: the one argument is a coroutine. An error leaves its calls as they were, except for the values of
        // the last, which is passed over.
        let stack = Stack(unsafe { ffi::lua_tothread(state, -1) }, PhantomData);
        stack.reserve(2);
        let Some(level) = (1..stack.depth()).find(|level| stack.frame_at(*level).is_some()) else { return };
        stack.visit_variables(level, |name| {
            if let Slot::Entity(id) = stack.get(-1) {
                found.push((name.to_owned(), id));
            }
            false
        });
    };
    // SAFETY: it leaves the stack as it was.
    unsafe { lua.exec_raw::<()>(failed, look) }.ok();
    found
}
