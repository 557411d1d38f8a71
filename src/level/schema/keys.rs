//! Sets of a record's keys, a bit for each.

#[derive(Clone, Copy, PartialEq)]
pub struct Keys(u128);

impl Keys {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);
    /// No key of the text: an entity's mode, its geometry, or what moves it. Every component reads these.
    pub const STRUCTURE: Self = Self(1 << 127);

    /// The `chosen` among `all` of a record's keys. In a constant, a name that is no key does not compile.
    pub const fn among(all: &[&str], chosen: &[&str]) -> Self {
        let Some((first, rest)) = chosen.split_first() else { return Self::NONE };
        let mut place = 0;
        while !all[place].eq_ignore_ascii_case(first) {
            place += 1;
        }
        Self(1 << place).and(Self::among(all, rest))
    }

    #[inline(always)]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Some of an entity's keys, as in `keys![shape, hollow]`.
macro_rules! keys {
    ($($key:ident),+ $(,)?) => {
        const {
            use $crate::level::{EntityDef, Keys, Record};
            Keys::among(EntityDef::KEYS, &[$(stringify!($key)),+])
        }
    };
}

pub(crate) use keys;
