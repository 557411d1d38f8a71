//! `state` as plain data, which is all that it is between turns.
//!
//! A Lua table's order depends on all that has ever been done to it. So each turn rebuilds the tables that it needs
//! from their sorted contents, and stores them again when it ends. Any machine then iterates them alike.

use super::data::DEEPEST_TABLE;
use crate::diagnostic::Problem;
use crate::digest::Digest;
use crate::id::EntityId;
use crate::level::paths;
use crate::script::vm::budget::{HARD_MEMORY, out_of_memory};
use crate::script::vm::handle::pointer;
use mlua::ffi::{self, lua_State};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::c_int;

/// A text longer than this is stored once, however many places hold it.
const LONG_TEXT: usize = 64;

const NIL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const VECTOR: u8 = 4;
const TEXT: u8 = 5;
const ENTITY: u8 = 6;
/// Then whether it is read-only, the length of its list, the number of other keys, the list, and each key and value.
const TABLE: u8 = 7;
/// A table or a long text that has come before, by its number.
const REPEAT: u8 = 8;
const CONSTANT: u8 = 9;

/// One value.
#[derive(Clone, Default, PartialEq)]
pub struct Stored {
    bytes: Vec<u8>,
    /// Each `ENTITY` is the next of these.
    pub entities: Vec<EntityId>,
    /// Each `CONSTANT` is the next of these: a file's path, and the number of one of its frozen tables.
    pub constants: Vec<(String, u32)>,
    has_repeats: bool,
}

impl Stored {
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.entities[..]) + size_of_val(&self.constants[..])
    }

    pub fn is_empty_table(&self) -> bool {
        self.bytes == [TABLE, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    }

    /// Reuses this one's memory.
    pub fn copy_from(&mut self, Self { bytes, entities, constants, has_repeats }: &Self) {
        self.bytes.clone_from(bytes);
        self.entities.clone_from(entities);
        self.constants.clone_from(constants);
        self.has_repeats = *has_repeats;
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { bytes, entities, constants, has_repeats: _ } = self;
        digest.bytes(bytes);
        for id in entities {
            digest.id(*id);
        }
        for (path, number) in constants {
            digest.text(paths::file_name(path)).word((*number).into());
        }
    }

    /// Hashes of the first `most` values that can stand for a choice: flags, texts, entities and whole numbers. Each
    /// comes with a hash of the keys that lead to it.
    pub fn leaves(&self, most: usize) -> Vec<(u64, u64)> {
        let mut reader = LeafReader { bytes: &self.bytes, entities: self.entities.iter(), found: Vec::new(), most };
        reader.value(Some(0));
        reader.found
    }

    /// Pushes the value. If it has constants, they must be in a list at the absolute index `constants`.
    ///
    /// # Safety
    /// Lua may raise an error, so the call must be protected.
    pub unsafe fn push(&self, lua: *mut lua_State, constants: c_int, is_read_only: bool) {
        // SAFETY: the decoder makes room for what it pushes.
        unsafe {
            let repeats = self.has_repeats.then(|| {
                ffi::lua_createtable(lua, 0, 0);
                ffi::lua_gettop(lua)
            });
            let (bytes, entities) = (&self.bytes[..], self.entities.iter());
            Decoder { lua, bytes, entities, constants: (constants, 0), repeats, numbered: 0, is_read_only }.value();
            if let Some(repeats) = repeats {
                ffi::lua_remove(lua, repeats);
            }
        }
    }
}

struct Decoder<'a> {
    lua: *mut lua_State,
    bytes: &'a [u8],
    entities: std::slice::Iter<'a, EntityId>,
    /// The index of their list, and how many have been used.
    constants: (c_int, c_int),
    /// The index of a list of everything that has a number.
    repeats: Option<c_int>,
    numbered: c_int,
    is_read_only: bool,
}

impl Decoder<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.bytes.split_first_chunk().expect("the encoder wrote it");
        self.bytes = rest;
        *first
    }

    fn count(&mut self) -> c_int {
        c_int::from_le_bytes(self.take())
    }

    /// Gives the value on top the next number.
    unsafe fn number_it(&mut self) {
        if let Some(repeats) = self.repeats {
            self.numbered += 1;
            // SAFETY: `table` has made room for one more.
            unsafe {
                ffi::lua_pushvalue(self.lua, -1);
                ffi::lua_rawseti_(self.lua, repeats, self.numbered);
            }
        }
    }

    unsafe fn value(&mut self) {
        let lua = self.lua;
        // SAFETY: each arm pushes one value, for which there is room.
        unsafe {
            match self.take() {
                [NIL] => ffi::lua_pushnil(lua),
                [flag @ (FALSE | TRUE)] => ffi::lua_pushboolean(lua, (flag == TRUE).into()),
                [NUMBER] => ffi::lua_pushnumber(lua, f64::from_le_bytes(self.take())),
                [VECTOR] => {
                    let [x, y, z] = [(); 3].map(|()| f32::from_le_bytes(self.take()));
                    ffi::lua_pushvector(lua, x, y, z);
                }
                [TEXT] => {
                    let length = self.count() as usize;
                    let text;
                    (text, self.bytes) = self.bytes.split_at(length);
                    ffi::lua_pushlstring_(lua, text.as_ptr().cast(), length);
                    if length > LONG_TEXT {
                        self.number_it();
                    }
                }
                [ENTITY] => ffi::lua_pushlightuserdata(lua, pointer(*self.entities.next().expect("one for each"))),
                [REPEAT] => _ = ffi::lua_rawgeti_(lua, self.repeats.expect("it was noted"), self.count()),
                [CONSTANT] => {
                    self.constants.1 += 1;
                    ffi::lua_rawgeti_(lua, self.constants.0, self.constants.1);
                }
                _ => self.table(),
            }
        }
    }

    unsafe fn table(&mut self) {
        let (lua, [is_read_only], length, others) = (self.lua, self.take(), self.count(), self.count());
        // SAFETY: there is room for the table, a key, a value and a copy of that.
        unsafe {
            ffi::lua_rawcheckstack(lua, 4);
            ffi::lua_createtable(lua, length, others);
            self.number_it();
            for place in 1..=length {
                self.value();
                ffi::lua_rawseti_(lua, -2, place);
            }
            for _ in 0..others {
                self.value();
                self.value();
                ffi::lua_rawset(lua, -3);
            }
            if self.is_read_only || is_read_only != 0 {
                ffi::lua_setreadonly(lua, -1, 1);
            }
        }
    }
}

struct LeafReader<'a> {
    bytes: &'a [u8],
    entities: std::slice::Iter<'a, EntityId>,
    found: Vec<(u64, u64)>,
    most: usize,
}

impl<'a> LeafReader<'a> {
    fn take(&mut self, length: usize) -> &'a [u8] {
        self.bytes.split_off(..length).expect("the encoder wrote it")
    }

    fn count(&mut self) -> usize {
        self.take(4).iter().rfold(0, |count, byte| count << 8 | usize::from(*byte))
    }

    /// Returns its hash. `path` is `None` for a key.
    fn value(&mut self, path: Option<u64>) -> u64 {
        let (tag, mut digest) = (self.take(1)[0], Digest::default());
        digest.word(tag.into());
        let is_choice = match tag {
            NUMBER => {
                let number = f64::from_le_bytes(self.take(8).try_into().expect("eight bytes"));
                digest.number(number);
                number.fract() == 0.0
            }
            VECTOR | REPEAT => (digest.bytes(self.take(if tag == VECTOR { 12 } else { 4 })), false).1,
            TEXT => {
                let length = self.count();
                digest.bytes(self.take(length));
                true
            }
            ENTITY => (digest.id(self.entities.next().copied()), true).1,
            TABLE => {
                self.take(1);
                let (length, others) = (self.count(), self.count());
                for place in 0..length + others {
                    if self.found.len() >= self.most {
                        break;
                    }
                    let key = if place < length { place as u64 } else { self.value(None) };
                    self.value(Some(Digest::default().word(path.unwrap_or(0)).word(key).finish()));
                }
                false
            }
            _ => tag != NIL,
        };
        self.found.extend(path.filter(|_| is_choice).map(|path| (path, digest.finish())));
        digest.finish()
    }
}

/// Something in a state that is not plain data, and was left out.
pub struct Flaw {
    what: &'static str,
    /// The keys that lead to it, the last first.
    keys: Vec<String>,
    /// The file and the line of the function at fault.
    pub function: Option<(String, usize)>,
}

const TOO_LARGE: &str = "too much";

impl Flaw {
    pub fn problem(&self, root: &str) -> Problem {
        let hint = match self.function {
            _ if self.what == TOO_LARGE => return out_of_memory().about(root),
            Some(_) => {
                "a function cannot survive a reload or a rewind: keep its name, and call it with `self:send(name)`"
            }
            None => {
                "only numbers, text, booleans, vectors, entities and plain tables of those survive a reload or a rewind"
            }
        };
        let place: Vec<&str> = [root].into_iter().chain(self.keys.iter().rev().map(String::as_str)).collect();
        Problem::new(format!("`{}` holds {}", place.join("."), self.what), hint).about(place[place.len() - 1])
    }
}

/// A key's place in the order: its type, then a number, and for texts that start alike, the rest.
type SortKey = (u8, u64, &'static [u8]);
const TEXT_KEY: u8 = 1;

/// Finds the file and the number of a frozen table, by its address.
pub type FindConstant<'a> = &'a dyn Fn(usize) -> Option<(String, u32)>;

/// Stores the values of one turn, one after another. It keeps its memory from turn to turn.
#[derive(Default)]
pub struct Encoder {
    /// The last value.
    pub stored: Stored,
    pub flaw: Option<Flaw>,
    /// The earlier values of this turn with which the last one shares a table.
    pub shares_with: Vec<u32>,
    /// How many bytes are kept already, which count toward the limit.
    pub kept: usize,
    /// By address: which value had it last, and its number there.
    seen: FxHashMap<usize, (u32, c_int)>,
    plain_constants: FxHashSet<usize>,
    value: u32,
    numbered: c_int,
    /// The keys of each table that is being stored, with where Lua's iteration finds them.
    keys: Vec<(SortKey, c_int)>,
}

impl Encoder {
    pub fn begin_turn(&mut self) {
        // Clearing costs by capacity, so one large turn must not slow all the rest.
        if self.seen.capacity() > self.seen.len() * 8 + 64 {
            self.seen = FxHashMap::default();
        }
        self.seen.clear();
        self.plain_constants.clear();
    }

    /// Stores the table on top of the stack as the turn's value number `value`.
    ///
    /// # Safety
    /// The call must be protected, and no table of this turn may be freed before the next `begin_turn`.
    pub unsafe fn store(&mut self, lua: *mut lua_State, value: u32, constants: FindConstant) {
        self.begin_value(value);
        // SAFETY: as above.
        unsafe { self.top(lua, 1, constants) }
    }

    /// As `store`, for a list of values that have each been stored already.
    pub unsafe fn store_list(&mut self, lua: *mut lua_State, constants: FindConstant) {
        self.begin_value(u32::MAX);
        // SAFETY: as for `store`.
        unsafe { self.top(lua, 0, constants) }
    }

    fn begin_value(&mut self, value: u32) {
        self.stored.bytes.clear();
        self.stored.entities.clear();
        self.stored.constants.clear();
        self.shares_with.clear();
        (self.stored.has_repeats, self.flaw, self.value, self.numbered) = (false, None, value, 0);
    }

    fn put(&mut self, tag: u8, bytes: &[u8]) {
        self.stored.bytes.push(tag);
        self.stored.bytes.extend_from_slice(bytes);
    }

    fn refuse(&mut self, what: &'static str, function: Option<(String, usize)>) {
        self.flaw.get_or_insert(Flaw { what, keys: Vec::new(), function });
    }

    /// Writes a repeat if this value has had the address before, and otherwise gives it the next number.
    fn repeats(&mut self, address: usize, is_table: bool) -> bool {
        let earlier = self.seen.insert(address, (self.value, self.numbered + 1));
        if let Some((_, number)) = earlier.filter(|(value, _)| *value == self.value) {
            self.seen.insert(address, (self.value, number));
            self.stored.has_repeats = true;
            self.put(REPEAT, &number.to_le_bytes());
            return true;
        }
        self.numbered += 1;
        self.shares_with.extend(earlier.filter(|_| is_table).map(|(value, _)| value));
        // Both will be stored again, together, so walking the table now would only cost time.
        let is_left_for_later = is_table && earlier.is_some() && self.value != u32::MAX;
        if is_left_for_later {
            self.put(NIL, &[]);
        }
        is_left_for_later
    }

    /// Writes the value on top of the stack, and leaves it there.
    unsafe fn top(&mut self, lua: *mut lua_State, depth: usize, constants: FindConstant) {
        // SAFETY: each read matches the value's type.
        let refusal = unsafe {
            match ffi::lua_type(lua, -1) {
                ffi::LUA_TBOOLEAN => return self.put(if ffi::lua_toboolean(lua, -1) != 0 { TRUE } else { FALSE }, &[]),
                // Processors differ in the bits of the NaN that they make.
                ffi::LUA_TNUMBER => {
                    let number = Some(ffi::lua_tonumber(lua, -1)).filter(|it| !it.is_nan()).unwrap_or(f64::NAN);
                    return self.put(NUMBER, &number.to_le_bytes());
                }
                ffi::LUA_TVECTOR => {
                    let parts = (*ffi::lua_tovector(lua, -1).cast::<[f32; 3]>())
                        .map(|it| if it.is_nan() { f32::NAN } else { it });
                    return self.put(VECTOR, parts.map(f32::to_le_bytes).as_flattened());
                }
                ffi::LUA_TLIGHTUSERDATA => {
                    self.stored.entities.push(EntityId::from_bits(ffi::lua_tolightuserdata(lua, -1).addr() as u64));
                    return self.put(ENTITY, &[]);
                }
                ffi::LUA_TSTRING => return self.text(text_at(lua, -1)),
                ffi::LUA_TTABLE if depth > 1 && self.kept + self.stored.bytes.len() > HARD_MEMORY => (TOO_LARGE, None),
                ffi::LUA_TTABLE if depth <= DEEPEST_TABLE + 1 => return self.table(lua, depth, constants),
                ffi::LUA_TTABLE => ("tables that nest too deep", None),
                ffi::LUA_TFUNCTION => ("a function", Some(origin_of_function(lua))),
                _ => ("a live part of an entity", None),
            }
        };
        self.refuse(refusal.0, refusal.1);
        self.put(NIL, &[]);
    }

    fn text(&mut self, text: &[u8]) {
        if text.len() > LONG_TEXT && self.kept + self.stored.bytes.len() + text.len() > HARD_MEMORY {
            self.refuse(TOO_LARGE, None);
            self.put(TEXT, &[0; 4]);
        } else if text.len() <= LONG_TEXT || !self.repeats(text.as_ptr().addr(), false) {
            self.put(TEXT, &(text.len() as u32).to_le_bytes());
            self.stored.bytes.extend_from_slice(text);
        }
    }

    unsafe fn table(&mut self, lua: *mut lua_State, depth: usize, constants: FindConstant) {
        // SAFETY: the table is on top, there is room above it, and each loop leaves the stack as it found it.
        unsafe {
            ffi::lua_rawcheckstack(lua, 4);
            let (address, is_read_only) = (ffi::lua_topointer(lua, -1).addr(), ffi::lua_getreadonly(lua, -1) != 0);
            if let Some(constant) = is_read_only.then(|| constants(address)).flatten() {
                if self.is_plain(lua, depth) {
                    self.stored.constants.push(constant);
                    return self.put(CONSTANT, &[]);
                }
                self.plain_constants.clear();
            }
            if self.repeats(address, true) {
                return;
            }
            if !ffi::lua_getmetatablepointer(lua, -1).is_null() {
                self.refuse("a table with a metatable", None);
            }
            self.put(TABLE, &[is_read_only.into(), 0, 0, 0, 0, 0, 0, 0, 0]);
            let (counts_at, mut length) = (self.stored.bytes.len() - 8, 0);
            while ffi::lua_rawgeti_(lua, -1, length + 1) != ffi::LUA_TNIL {
                length += 1;
                self.inner(lua, depth, constants, || Some(length.to_string()));
                ffi::lua_pop(lua, 1);
            }
            ffi::lua_pop(lua, 1);

            let first_key = self.keys.len();
            self.gather_keys(lua, length);
            self.keys[first_key..].sort_unstable();
            for index in first_key..self.keys.len() {
                let ((sort, _, text), place) = self.keys[index];
                ffi::lua_rawiter(lua, -1, place);
                if sort == TEXT_KEY {
                    self.text(text);
                } else {
                    ffi::lua_pushvalue(lua, -2);
                    self.top(lua, depth, constants);
                    ffi::lua_pop(lua, 1);
                }
                self.inner(lua, depth, constants, || name_at(lua, -2));
                ffi::lua_pop(lua, 2);
            }
            let others = (self.keys.len() - first_key) as c_int;
            self.keys.truncate(first_key);
            self.stored.bytes[counts_at..][..8]
                .copy_from_slice([length, others].map(c_int::to_le_bytes).as_flattened());
        }
    }

    /// Writes the value on top, and names its key if the first flaw is in it.
    #[inline]
    unsafe fn inner(
        &mut self,
        lua: *mut lua_State,
        depth: usize,
        constants: FindConstant,
        key: impl Fn() -> Option<String>,
    ) {
        let was_sound = self.flaw.is_none();
        // SAFETY: the caller has pushed the value.
        unsafe { self.top(lua, depth + 1, constants) };
        if let Some(flaw) = self.flaw.as_mut().filter(|_| was_sound) {
            flaw.keys.extend(key());
        }
    }

    /// Lists the keys of the table on top that are not in its list.
    unsafe fn gather_keys(&mut self, lua: *mut lua_State, length: c_int) {
        let mut place = 0;
        // SAFETY: `lua_rawiter` pushes a key and a value unless it has ended.
        unsafe {
            while let next @ 0.. = ffi::lua_rawiter(lua, -1, place) {
                match sort_key(lua, -2) {
                    None => self.refuse("a table or a function as a key", None),
                    Some((0, ..)) if is_in_list(ffi::lua_tonumber(lua, -2), length) => {}
                    Some(key) => self.keys.push((key, place)),
                }
                ffi::lua_pop(lua, 2);
                place = next;
            }
        }
    }

    /// Whether the frozen table on top holds nothing but plain data.
    unsafe fn is_plain(&mut self, lua: *mut lua_State, depth: usize) -> bool {
        // SAFETY: as for `gather_keys`.
        unsafe {
            if !self.plain_constants.insert(ffi::lua_topointer(lua, -1).addr()) {
                return true;
            }
            ffi::lua_rawcheckstack(lua, 4);
            let mut is_plain = depth <= DEEPEST_TABLE + 1 && ffi::lua_getmetatablepointer(lua, -1).is_null();
            let mut place = 0;
            while is_plain && let next @ 0.. = ffi::lua_rawiter(lua, -1, place) {
                is_plain = sort_key(lua, -2).is_some()
                    && match ffi::lua_type(lua, -1) {
                        ffi::LUA_TTABLE => self.is_plain(lua, depth + 1),
                        _ => sort_key(lua, -1).is_some(),
                    };
                ffi::lua_pop(lua, 2);
                place = next;
            }
            is_plain
        }
    }
}

fn is_in_list(key: f64, length: c_int) -> bool {
    f64::from(key as c_int) == key && (1..=length).contains(&(key as c_int))
}

/// The bytes of a string. They last as long as Lua keeps it, which the lifetime cannot say.
pub unsafe fn text_at(lua: *mut lua_State, index: c_int) -> &'static [u8] {
    let mut length = 0;
    // SAFETY: the caller has checked that it is a string.
    unsafe { std::slice::from_raw_parts(ffi::lua_tolstring(lua, index, &mut length).cast(), length) }
}

/// `None` for a value that cannot be a key of plain data.
unsafe fn sort_key(lua: *mut lua_State, index: c_int) -> Option<SortKey> {
    // SAFETY: each read matches the value's type.
    unsafe {
        Some(match ffi::lua_type(lua, index) {
            ffi::LUA_TNUMBER => {
                let bits = ffi::lua_tonumber(lua, index).to_bits();
                (0, if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }, &[])
            }
            ffi::LUA_TSTRING => {
                let text = text_at(lua, index);
                let start = (0..8).fold(0, |start, at| start << 8 | u64::from(text.get(at).copied().unwrap_or(0)));
                (TEXT_KEY, start, text)
            }
            ffi::LUA_TLIGHTUSERDATA => (2, ffi::lua_tolightuserdata(lua, index).addr() as u64, &[]),
            ffi::LUA_TBOOLEAN => (3, ffi::lua_toboolean(lua, index) as u64, &[]),
            ffi::LUA_TVECTOR => {
                let [x, y, z] = *ffi::lua_tovector(lua, index).cast::<[f32; 3]>();
                (4, Digest::default().number(x).number(y).number(z).finish(), &[])
            }
            _ => return None,
        })
    }
}

/// A key as a message would name it.
unsafe fn name_at(lua: *mut lua_State, index: c_int) -> Option<String> {
    // SAFETY: each read matches the value's type.
    unsafe {
        match ffi::lua_type(lua, index) {
            ffi::LUA_TSTRING => Some(String::from_utf8_lossy(text_at(lua, index)).into()),
            ffi::LUA_TNUMBER => Some(ffi::lua_tonumber(lua, index).to_string()),
            _ => None,
        }
    }
}

/// The chunk's name and the first line of the function on top.
unsafe fn origin_of_function(lua: *mut lua_State) -> (String, usize) {
    // SAFETY: level -1 asks about the top of the stack, and "s" fills in the source and the line.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        ffi::lua_getinfo(lua, -1, c"s".as_ptr(), &mut info);
        (std::ffi::CStr::from_ptr(info.source).to_string_lossy().into(), info.linedefined.max(0) as usize)
    }
}
