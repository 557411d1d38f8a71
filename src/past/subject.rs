//! The one value that a question is about, and noticing when it changes.

use crate::diagnostic::{Problem, suggest};
use crate::id::EntityId;
use crate::level::Value;
use crate::script::Data;
use crate::script::host::Host;
use crate::script::inspect::{self, KeptValue};
use crate::script::properties::convert::to_data;
use crate::world::World;

#[derive(Clone, Debug, PartialEq)]
enum Owner {
    /// Whichever entity has this name at the time.
    Named(String),
    Player,
    Id(EntityId),
}

/// A property, a reading, or a place in `state` or `saved`.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    owner: Owner,
    /// Never empty.
    pub path: Vec<String>,
    /// As a designer would write it.
    pub text: String,
}

impl Subject {
    pub fn of(world: &World, id: EntityId, path: Vec<String>) -> Self {
        Self { owner: Owner::Id(id), text: format!("{}.{}", world.label(id), path.join(".")), path }
    }

    /// A name that no entity has yet may be that of one which is spawned later, so `check_at_end` judges it.
    pub fn parse(world: &World, text: &str) -> Result<Self, Problem> {
        let dotted = text.trim().replace('[', ".").replace([']', '"', '\''], "");
        let steps = |path: &str| path.split('.').map(String::from).collect::<Vec<_>>();
        let (owner, path) = match (world.find_property(&dotted), dotted.split_once('.')) {
            (Ok((EntityId::LEVEL, path)), _) if path.len() > 1 && path[0] == "player" => {
                (Owner::Player, path[1..].to_vec())
            }
            (Ok((EntityId::LEVEL, path)), _) => (Owner::Id(EntityId::LEVEL), path),
            (Ok((id, path)), _) => (Owner::Named(world.label(id)), path),
            (Err(_), Some((name, path))) => (Owner::Named(name.into()), steps(path)),
            (Err(problem), None) => return Err(problem),
        };
        let subject = Self { owner, path, text: text.trim().into() };
        if subject.path.iter().any(String::is_empty) {
            let hint = "write it like `gem.alive`, `moon.field.strength` or `level.state.keys.red`";
            return Err(Problem::new(format!("`{text}` does not name a value"), hint));
        }
        match subject.entity(world) {
            Some(id) if subject.kept(id).is_none() => subject.check_property(world, id).map(|()| subject),
            _ => Ok(subject),
        }
    }

    fn check_property(&self, world: &World, id: EntityId) -> Result<(), Problem> {
        let Err(problem) = world.read(id, &self.steps(), &|_, _| Default::default()) else { return Ok(()) };
        let (key, kept): (_, &[&str]) = (&self.path[0], if id == EntityId::LEVEL { &["saved"] } else { &[] });
        if World::property_names(id).any(|name| name == key) {
            return Err(problem);
        }
        let hint = suggest(key, World::property_names(id).chain(["state"]).chain(kept.iter().copied()));
        let in_state = format!("a script's own values are in `state`, as in `{}.state.{key}`", world.label(id));
        Err(Problem::new(&problem.message, if hint.replacement.is_some() { hint } else { in_state.into() }))
    }

    /// Whose it is at present.
    pub fn entity(&self, world: &World) -> Option<EntityId> {
        match &self.owner {
            Owner::Named(name) => world.find(name),
            Owner::Player => world.player(),
            Owner::Id(id) => (*id == EntityId::LEVEL || world.get(*id).is_some()).then_some(*id),
        }
    }

    fn steps(&self) -> smallvec::SmallVec<[&str; 4]> {
        self.path.iter().map(String::as_str).collect()
    }

    pub fn is_kept(&self) -> bool {
        self.kept(EntityId::LEVEL).is_some()
    }

    fn kept(&self, id: EntityId) -> Option<KeptValue<'_>> {
        match self.path[0].as_str() {
            "state" => Some(KeptValue { owner: Some(id), keys: &self.path[1..] }),
            "saved" if id == EntityId::LEVEL => Some(KeptValue { owner: None, keys: &self.path[1..] }),
            _ => None,
        }
    }

    /// For a subject that has had no value in a whole run: says so if it is misspelt.
    pub fn check_at_end(&self, host: &Host, has_existed: bool) -> Result<(), Problem> {
        let world = host.world.borrow();
        match &self.owner {
            Owner::Named(name) if !has_existed => drop(world.find_or_suggest(name)?),
            Owner::Player if !has_existed => return Err(Problem::new("this level has no player", "name an entity")),
            _ => {}
        }
        let Some(id) = self.entity(&world) else { return Ok(()) };
        let Some(kept) = self.kept(id) else { return self.check_property(&world, id) };
        // A key that some script's text has is only waiting to be set.
        let modules = host.vm.modules();
        let is_written = |key: &str| {
            let mut sources =
                modules.loaded.borrow().values().map(|it| it.source.clone()).collect::<Vec<_>>().into_iter();
            key.parse::<f64>().is_ok()
                || sources.any(|source| source.span(0..source.text.len()).find_word(key).is_some())
        };
        for (place, key) in kept.keys.iter().enumerate() {
            let holder = inspect::kept_value(host, KeptValue { keys: &kept.keys[..place], ..kept });
            if holder.at(std::slice::from_ref(key)) == Data::Nil && !is_written(key) {
                let entries = if let Data::Table(entries) = &holder { &entries[..] } else { &[] };
                let names =
                    entries.iter().filter_map(|(key, _)| if let Data::Text(name) = key { Some(&**name) } else { None });
                let message =
                    format!("`{}.{}` never has a key `{key}`", world.label(id), self.path[..=place].join("."));
                return Err(Problem::new(message, suggest(key, names)));
            }
        }
        Ok(())
    }
}

/// What was last read, in the form that is cheapest to compare.
#[derive(PartialEq)]
enum Reading {
    Absent,
    Property(Value),
    Fingerprint(u64),
    /// It is in a table that Lua has made in this turn.
    Fresh,
}

/// Reads a subject again and again. While its entity is gone, `alive` is false and any other value stays as it was.
pub struct Sampler {
    pub subject: Subject,
    pub value: Data,
    /// Whose it last was.
    pub entity: Option<EntityId>,
    reading: Reading,
}

impl Sampler {
    pub fn new(host: &Host, subject: Subject) -> Self {
        let value = if subject.path == ["alive"] { Data::Bool(false) } else { Data::Nil };
        let mut sampler = Self { subject, value, entity: None, reading: Reading::Absent };
        sampler.sample(host);
        sampler
    }

    /// Whether any instruction could change it, with no hook to tell.
    pub fn is_in_fresh_table(&self) -> bool {
        self.reading == Reading::Fresh
    }

    /// Returns the old value, if it has changed.
    pub fn sample(&mut self, host: &Host) -> Option<Data> {
        let entity = self.subject.entity(&host.world.borrow());
        let kept = entity.and_then(|id| self.subject.kept(id));
        let reading = match (entity, kept) {
            (_, Some(kept)) => inspect::fingerprint(host, kept).map_or(Reading::Fresh, Reading::Fingerprint),
            (Some(id), _) => Reading::Property(inspect::property(host, id, &self.subject.steps()).unwrap_or_default()),
            _ => Reading::Absent,
        };
        if reading == self.reading && reading != Reading::Fresh {
            return None;
        }
        (self.reading, self.entity) = (reading, entity.or(self.entity));
        let value = match (&self.reading, entity, kept) {
            (_, _, Some(kept)) => inspect::kept_value(host, kept),
            (Reading::Property(value), Some(id), _) => to_data(&host.world.borrow(), id, value, &String::new),
            _ if self.subject.path == ["alive"] => Data::Bool(false),
            _ => return None,
        };
        (!value.is_same(&self.value)).then(|| std::mem::replace(&mut self.value, value))
    }
}
