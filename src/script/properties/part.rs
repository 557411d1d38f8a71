//! A property that has parts, such as `entity.field`. Lua holds only the way to it, and reads and writes through that.

use crate::id::EntityId;
use crate::script::vm::stack::{Stack, Tag, as_text};
use smallvec::SmallVec;

/// Comes before each step. No UTF-8 text has this byte.
const STEP: u8 = 0xff;

pub type Path<'a> = SmallVec<[&'a str; 4]>;

#[inline]
pub fn push(stack: Stack, id: EntityId, path: &[&str]) {
    let length = path.iter().map(|step| 1 + step.len()).sum::<usize>();
    let (start, mut steps) = stack.push_blank(Tag::Part, 8 + length).split_at_mut(8);
    start.copy_from_slice(&id.to_bits().to_le_bytes());
    for step in path {
        let own = steps.split_off_mut(..=step.len()).expect("there is room for it");
        own[0] = STEP;
        own[1..].copy_from_slice(step.as_bytes());
    }
}

/// Adds a part's steps to `path`, and returns whose it is.
#[inline(always)]
pub fn read<'a>(bytes: &'a [u8], path: &mut Path<'a>) -> EntityId {
    let (id, steps) = bytes.split_first_chunk().expect("`push` wrote it");
    for step in steps[1..].split(|byte| *byte == STEP) {
        path.push(as_text(step).unwrap_or_default());
    }
    EntityId::from_bits(u64::from_le_bytes(*id))
}
