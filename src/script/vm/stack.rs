//! Lua's C interface, where a call costs a fraction of what it does through mlua. All of the scripts' `unsafe` is here,
//! but for the debugging interface in `frames`.
//!
//! It assumes that:
//! - Luau raises an error as a C++ exception, which unwinds Rust's frames and runs their destructors. So any call here
//!   may raise one, and a [`Stack`] exists only inside a protected call.
//! - A place is one that is on the stack, and holds a table or a function where the method says so. Debug builds check.
//! - The bytes of a [`Slot`] are not kept once its value has left the stack.
//! - A C function has room for 20 values. Whatever pushes more calls `reserve` first.
//! - A `RegistryKey` is used only with the machine that made it.

use super::handle::pointer;
use crate::geometry::Vec3;
use crate::id::EntityId;
use mlua::ffi::{self, lua_State};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, LightUserData, Lua, MultiValue, RegistryKey, Table};
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::rc::Rc;

/// Our own kinds of userdata. The numbers keep clear of mlua's.
#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    Part = 100,
    View,
}

/// A value on the stack.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a [u8]),
    Entity(EntityId),
    Object(Tag, &'a [u8]),
    Table,
    Function,
    Other,
}

/// A place counts from 1 at the bottom, or from -1 at the top.
pub type Place = c_int;

#[derive(Clone, Copy)]
pub struct Stack<'a>(pub(super) *mut lua_State, pub(super) PhantomData<&'a ()>);

/// Returns how many results it has left on top.
pub type Native<T> = fn(&T, Stack) -> mlua::Result<c_int>;

type Bridged<'a> = &'a mut dyn FnMut(&Lua, MultiValue) -> mlua::Result<MultiValue>;
const BRIDGE: &CStr = c"plumb.bridge";

thread_local! {
    /// What the bridge is to run. It is set just before the bridge is called, which takes it.
    static BRIDGED: Cell<Option<Bridged<'static>>> = const { Cell::new(None) };
}

/// Call once for each machine.
pub fn install(lua: &Lua) -> mlua::Result<()> {
    let bridge = |lua: &Lua, arguments| BRIDGED.take().expect("only `with_lua` calls it")(lua, arguments);
    lua.set_named_registry_value(&BRIDGE.to_string_lossy(), lua.create_function(bridge)?)
}

/// A Lua function that works on the stack.
pub fn function<T: 'static>(lua: &Lua, name: &'static CStr, data: &Rc<T>, run: Native<T>) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn call<T>(state: *mut lua_State) -> c_int {
        // SAFETY: the second upvalue owns what the first points to.
        let (data, run) =
            unsafe { &*ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(1)).cast::<(Rc<T>, Native<T>)>() };
        let stack = Stack(state, PhantomData);
        run(data, stack).unwrap_or_else(|error| stack.raise(error))
    }
    let owner = Rc::new((data.clone(), run));
    let upvalues = (LightUserData(Rc::as_ptr(&owner).cast_mut().cast()), lua.create_any_userdata(owner)?);
    // SAFETY: the closure takes the place of the two arguments.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosured(state, call::<T>, name.as_ptr(), 2)) }
}

/// Works on a stack that holds just the `arguments`. What is left there are the results.
pub fn run<R: FromLuaMulti>(
    lua: &Lua,
    arguments: impl IntoLuaMulti,
    work: impl FnOnce(Stack) -> mlua::Result<()>,
) -> mlua::Result<R> {
    let mut outcome = Ok(());
    // SAFETY: `exec_raw` protects the call, and takes all that is left.
    let results = unsafe { lua.exec_raw::<MultiValue>(arguments, |state| outcome = work(Stack(state, PhantomData))) }?;
    outcome.and_then(|()| R::from_lua_multi(results, lua))
}

pub fn set_metatable(lua: &Lua, tag: Tag, metatable: Table) -> mlua::Result<()> {
    // SAFETY: this pops the one argument.
    unsafe { lua.exec_raw(metatable, |state| ffi::lua_setuserdatametatable(state, tag as c_int)) }
}

/// As `str::from_utf8`, which takes several times as long over a short name.
#[inline(always)]
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    let is_ascii = bytes.iter().fold(0, |all, byte| all | byte).is_ascii();
    // SAFETY: ASCII is UTF-8.
    if is_ascii { Some(unsafe { str::from_utf8_unchecked(bytes) }) } else { str::from_utf8(bytes).ok() }
}

/// Declares methods whose bodies rest on the assumptions above, and on nothing more.
macro_rules! raw {
    ($($(#[$doc:meta])* fn $name:ident($this:ident $(, $parameter:ident: $type:ty)*) $(-> $result:ty)? $body:block)+) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this $(, $parameter: $type)*) $(-> $result)? {
            // SAFETY: see the top of the file.
            unsafe { $body }
        }
    )+};
}

impl<'a> Stack<'a> {
    raw! {
        fn top(self) -> Place { ffi::lua_gettop(self.0) }
        /// Leaves that many values, or with a negative place, those up to it.
        fn truncate(self, top: Place) { ffi::lua_settop(self.0, top) }
        fn reserve(self, count: usize) { ffi::lua_rawcheckstack(self.0, count as c_int) }
        fn push_copy(self, place: Place) { ffi::lua_pushvalue(self.0, place) }
        /// Moves the top value down, in place of another.
        fn replace(self, place: Place) { ffi::lua_replace(self.0, place) }
        fn push_registered(self, key: &RegistryKey) { ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, key.id()); }
        fn push_table(self) { ffi::lua_createtable(self.0, 0, 0) }
        /// Replaces the key on top with what a table, or its metatable, has under it.
        fn index(self, table: Place) { ffi::lua_gettable(self.0, table); }
        fn push_item(self, table: Place, item: u32) { ffi::lua_rawgeti_(self.0, self.table(table), item as c_int); }
        /// Pops the value.
        fn set_item(self, table: Place, item: u32) { ffi::lua_rawseti_(self.0, self.table(table), item as c_int) }
        /// Pops the value and the key under it.
        fn set_entry(self, table: Place) { ffi::lua_rawset(self.0, self.table(table)) }
        /// Pushes the key and the value that come after `cursor`, which starts at 0, and returns the next cursor.
        fn push_entry(self, table: Place, cursor: c_int) -> Option<c_int> {
            Some(ffi::lua_rawiter(self.0, self.table(table), cursor)).filter(|next| *next >= 0)
        }
        /// Tells one table or function from another.
        fn address(self, place: Place) -> usize { ffi::lua_topointer(self.0, place).addr() }
        fn is_read_only(self, table: Place) -> bool { ffi::lua_getreadonly(self.0, self.table(table)) != 0 }
        fn has_metatable(self, place: Place) -> bool { !ffi::lua_getmetatablepointer(self.0, place).is_null() }
        fn are_same(self, one: Place, other: Place) -> bool { ffi::lua_rawequal(self.0, one, other) != 0 }
        fn type_name(self, place: Place) -> &'static [u8] {
            CStr::from_ptr(ffi::lua_typename(self.0, ffi::lua_type(self.0, place).max(0))).to_bytes()
        }
        /// Raises Lua's own error for an argument that is no number.
        fn number_argument(self, place: Place) -> f64 { ffi::luaL_checknumber(self.0, place) }
        /// Calls the function that lies under its arguments, and leaves one result in their place.
        fn call(self, arguments: c_int) { ffi::lua_call(self.0, arguments, 1) }

        /// Pushes a function's upvalue, counted from 1, and returns its name.
        fn push_upvalue(self, function: Place, number: c_int) -> Option<&'a CStr> {
            ffi::lua_getupvalue(self.0, function, number).as_ref().map(|name| CStr::from_ptr(name))
        }
        /// Pops the value.
        fn set_upvalue(self, function: Place, number: c_int) { ffi::lua_setupvalue(self.0, function, number); }

        fn get(self, place: Place) -> Slot<'a> {
            let state = self.0;
            match ffi::lua_type(state, place) {
                ffi::LUA_TNONE | ffi::LUA_TNIL => Slot::Nil,
                ffi::LUA_TBOOLEAN => Slot::Bool(ffi::lua_toboolean(state, place) != 0),
                ffi::LUA_TNUMBER => Slot::Number(ffi::lua_tonumber(state, place)),
                ffi::LUA_TVECTOR => Slot::Vector(Vec3::from(*ffi::lua_tovector(state, place).cast::<[f32; 3]>())),
                ffi::LUA_TSTRING => self.text(place).map_or(Slot::Other, Slot::Text),
                ffi::LUA_TLIGHTUSERDATA => Slot::Entity(self.entity(place)),
                ffi::LUA_TTABLE => Slot::Table,
                ffi::LUA_TFUNCTION => Slot::Function,
                _ => {
                    let object = |tag| Some(Slot::Object(tag, self.object(place, tag)?));
                    object(Tag::View).or_else(|| object(Tag::Part)).unwrap_or(Slot::Other)
                }
            }
        }

        /// For a place that is known to hold a handle.
        fn entity(self, place: Place) -> EntityId {
            EntityId::from_bits(ffi::lua_tolightuserdata(self.0, place).addr() as u64)
        }

        fn text(self, place: Place) -> Option<&'a [u8]> {
            let mut length = 0;
            // Unlike `lua_tolstring`, this leaves a number as it is.
            let text = ffi::lua_tolstringatom(self.0, place, &mut length, std::ptr::null_mut()).cast::<u8>();
            (!text.is_null()).then(|| std::slice::from_raw_parts(text, length))
        }

        fn object(self, place: Place, tag: Tag) -> Option<&'a [u8]> {
            // `push_blank` has put the length first, and Lua aligns it.
            let memory = ffi::lua_touserdatatagged(self.0, place, tag as c_int).cast::<u32>();
            (!memory.is_null()).then(|| std::slice::from_raw_parts(memory.add(1).cast(), *memory as usize))
        }

        /// Pushes a new userdata of so many zero bytes, to be filled in before anything else looks at it.
        fn push_blank(self, tag: Tag, length: usize) -> &'a mut [u8] {
            let memory = ffi::lua_newuserdatataggedwithmetatable(self.0, 4 + length, tag as c_int).cast::<u32>();
            memory.write(length as u32);
            memory.add(1).cast::<u8>().write_bytes(0, length);
            std::slice::from_raw_parts_mut(memory.add(1).cast(), length)
        }

        /// A table or a function cannot be made from its address, and is pushed as nil.
        fn push(self, value: Slot) {
            match value {
                Slot::Bool(flag) => ffi::lua_pushboolean(self.0, flag.into()),
                Slot::Number(number) => ffi::lua_pushnumber(self.0, number),
                Slot::Vector(Vec3 { x, y, z }) => ffi::lua_pushvector(self.0, x, y, z),
                Slot::Text(text) => ffi::lua_pushlstring_(self.0, text.as_ptr().cast(), text.len()),
                Slot::Entity(id) => ffi::lua_pushlightuserdata(self.0, pointer(id)),
                Slot::Object(tag, bytes) => self.push_blank(tag, bytes.len()).copy_from_slice(bytes),
                Slot::Nil | Slot::Table | Slot::Function | Slot::Other => ffi::lua_pushnil(self.0),
            }
        }

        /// How many calls are open, this one included.
        fn depth(self) -> c_int { ffi::lua_stackdepth(self.0) }

        /// The address of the function that is so many calls out, or 0.
        fn function_at(self, level: c_int) -> usize {
            if ffi::lua_getinfo(self.0, level, c"f".as_ptr(), &mut std::mem::zeroed()) == 0 {
                return 0;
            }
            let address = self.address(-1);
            self.pop(1);
            address
        }

        /// For the function that is so many calls out, unless that is not Lua: the entity that it has as `self`.
        fn self_at(self, level: c_int) -> Option<Option<EntityId>> {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            if ffi::lua_getinfo(self.0, level, c"s".as_ptr(), &mut info) == 0 || CStr::from_ptr(info.what) == c"C" {
                return None;
            }
            // Luau lists the locals of inner blocks ahead of the parameters.
            let mut number = 1;
            while let Some(name) = ffi::lua_getlocal(self.0, level, number).as_ref() {
                let is_it = CStr::from_ptr(name) == c"self" && matches!(self.get(-1), Slot::Entity(_));
                let entity = is_it.then(|| self.entity(-1));
                self.pop(1);
                if is_it {
                    return Some(entity);
                }
                number += 1;
            }
            Some(None)
        }

        /// The chunk's name and the first line of the function on top.
        fn origin_of_function(self) -> (String, usize) {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.0, -1, c"s".as_ptr(), &mut info);
            (CStr::from_ptr(info.source).to_string_lossy().into(), info.linedefined.max(0) as usize)
        }
    }

    #[inline(always)]
    fn table(self, place: Place) -> Place {
        debug_assert!(matches!(self.get(place), Slot::Table));
        place
    }

    #[inline(always)]
    pub fn pop(self, count: c_int) {
        self.truncate(-count - 1);
    }

    /// Works through mlua, on copies of the values at `places`. Pushes the results, and returns how many there are.
    /// An error is raised.
    pub fn with_lua<A: FromLuaMulti, R: IntoLuaMulti>(
        self,
        places: &[Place],
        work: impl FnOnce(&Lua, A) -> mlua::Result<R>,
    ) -> c_int {
        let (top, mut work) = (self.top(), Some(work));
        let bridged: Bridged = &mut |lua, arguments| {
            work.take().expect("the bridge runs it once")(lua, A::from_lua_multi(arguments, lua)?)?.into_lua_multi(lua)
        };
        self.reserve(places.len() + 1);
        // SAFETY: the bridge takes the work before any other Lua runs, so it is used only while this frame lasts.
        unsafe {
            ffi::lua_rawgetfield(self.0, ffi::LUA_REGISTRYINDEX, BRIDGE.as_ptr());
            for place in places {
                self.push_copy(if *place < 0 { top + 1 + place } else { *place });
            }
            BRIDGED.set(Some(std::mem::transmute::<Bridged, Bridged<'static>>(bridged)));
            ffi::lua_call(self.0, places.len() as c_int, ffi::LUA_MULTRET);
        }
        self.top() - top
    }

    #[cold]
    fn raise(self, error: mlua::Error) -> c_int {
        self.with_lua(&[], |_, ()| Err::<(), _>(error))
    }
}
