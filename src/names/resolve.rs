//! From a name to where it is given.

use super::holder::Holder;
use super::in_level::{LevelText, Thing};
use super::mention::{Mention, Receiver};
use super::project::{FileText, Project, Stage};
use super::slot::Named;
use crate::geometry::mesh::Selection;
use crate::level::params::Declared;
use crate::level::paths::is_lua;
use crate::level::{Assets, BUILT_IN_ACTIONS, DEEPEST, Kind, names, paths};
use crate::lua_text::{Value, Word};
use crate::script::CALLBACKS;
use std::collections::BTreeSet;
use std::ops::Range;

/// Prefabs that multiply can make a million names from a few lines.
const MOST_LISTED: usize = 20_000;

#[derive(Clone, Copy)]
pub struct ThingRef<'a> {
    pub level: &'a LevelText,
    pub index: usize,
}

/// A file, and the range of a name in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Definition<'a> {
    pub path: &'a str,
    pub start: usize,
    pub end: usize,
}

impl<'a> Definition<'a> {
    pub fn new(path: &'a str, range: &Range<usize>) -> Self {
        Self { path, start: range.start, end: range.end }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl<'a> ThingRef<'a> {
    pub fn get(self) -> &'a Thing {
        &self.level.things[self.index]
    }

    pub fn name(self) -> Option<&'a str> {
        self.get().name.as_ref().map(|(name, _)| name.as_str())
    }

    fn owner(self) -> Option<Self> {
        Some(Self { index: self.get().owner?, ..self })
    }

    fn at(self, name: &Option<(String, Range<usize>)>) -> Option<Definition<'a>> {
        Some(Definition::new(&self.level.span.source.path, &name.as_ref()?.1))
    }
}

impl Stage {
    pub fn texts(&self) -> impl Iterator<Item = &LevelText> {
        self.levels.iter().map(|(file, level)| &file.levels[*level])
    }

    pub fn things(&self) -> impl Iterator<Item = ThingRef<'_>> {
        self.texts().flat_map(|level| (0..level.things.len()).map(move |index| ThingRef { level, index }))
    }

    pub fn prefab(&self, name: &str) -> Option<ThingRef<'_>> {
        self.texts().find_map(|level| Some(ThingRef { level, index: *level.prefabs.get(name)? }))
    }

    /// The thing, then its prefab, then that one's prefab.
    pub fn chain<'a>(&'a self, thing: ThingRef<'a>) -> impl Iterator<Item = ThingRef<'a>> {
        std::iter::successors(Some(thing), |link| self.prefab(link.get().prefab.as_ref()?)).take(DEEPEST)
    }

    fn children<'a>(&'a self, thing: ThingRef<'a>) -> impl Iterator<Item = ThingRef<'a>> {
        let holder = self.chain(thing).find(|link| link.get().children.is_some());
        holder
            .into_iter()
            .flat_map(|it| it.get().children.iter().flatten().map(move |index| ThingRef { index: *index, ..it }))
    }

    /// The link of a thing's chain that gives it its name.
    fn namer<'a>(&'a self, thing: ThingRef<'a>) -> Option<ThingRef<'a>> {
        self.chain(thing).find(|link| link.name().is_some())
    }

    fn child<'a>(&'a self, owner: ThingRef<'a>, name: &str) -> Option<ThingRef<'a>> {
        self.children(owner).find(|child| self.namer(*child).and_then(ThingRef::name) == Some(name))
    }

    fn model_file(&self, thing: ThingRef) -> Option<String> {
        self.chain(thing).find_map(|link| {
            let (source, file) = (&link.level.span.source, link.level.node_of(link.index).part("model")?.part("file")?);
            Some(paths::join(paths::folder(&source.path), file.as_path(&source.text)?))
        })
    }

    fn has_copies(&self, thing: ThingRef) -> bool {
        self.chain(thing).any(|link| link.level.node_of(link.index).part("copies").is_some())
    }

    /// The thing that each part of a name such as `post/lamp` stands for, as far as they are found, and whether all were.
    /// From within a thing, its own children and its siblings come first.
    pub fn entity<'a>(&'a self, name: &str, within: Option<ThingRef<'a>>) -> (Vec<(Range<usize>, ThingRef<'a>)>, bool) {
        let top =
            |name: &str| self.texts().find_map(|level| Some(ThingRef { level, index: *level.entities.get(name)? }));
        let owners = std::iter::successors(within, |it| it.owner());
        if let Some(found) = names::resolve(name, owners, |it| self.child(it, name), || top(name), || within?.owner()) {
            return (vec![(0..name.len(), found)], true);
        }
        // A name may hold a slash of its own, so the longest start is tried first.
        let mut ends = name.rmatch_indices('/').map(|(at, _)| at).take(DEEPEST);
        let Some((mut end, mut thing)) = ends.find_map(|end| Some((end, top(&name[..end])?))) else {
            return (Vec::new(), false);
        };
        let mut parts = vec![(0..end, thing)];
        for step in name[end..].split('/').skip(1) {
            let range = end + 1..end + 1 + step.len();
            end = range.end;
            match self.child(thing, step) {
                Some(child) => {
                    thing = child;
                    parts.push((range, child));
                }
                None if step.parse::<usize>().is_ok() && self.has_copies(thing) => {}
                None => return (parts, false),
            }
        }
        (parts, true)
    }

    /// Every name that `entity` finds from there. Of copies, only the first is listed.
    pub fn entity_names<'a>(&'a self, within: Option<ThingRef<'a>>) -> Vec<String> {
        let name_of = |thing| self.namer(thing).and_then(ThingRef::name);
        let owners = std::iter::successors(within, |it| it.owner());
        let mut names: Vec<String> =
            owners.flat_map(|owner| self.children(owner)).filter_map(name_of).map(String::from).collect();
        let tops = self.texts().flat_map(|level| {
            level.entities.iter().map(move |(name, index)| (name.clone(), ThingRef { level, index: *index }))
        });
        let mut waiting: std::collections::VecDeque<_> = tops.collect();
        while let Some((mut name, thing)) = waiting.pop_front() {
            names.push(name.clone());
            if names.len() + waiting.len() < MOST_LISTED && name.matches('/').count() < DEEPEST {
                if self.has_copies(thing) {
                    name += "/1";
                    names.push(name.clone());
                }
                waiting.extend(
                    self.children(thing).filter_map(|child| Some((format!("{name}/{}", name_of(child)?), child))),
                );
            }
        }
        names
    }

    /// The things whose script, or their prefab's, is one of `scripts`.
    pub fn things_running<'a>(&'a self, scripts: &BTreeSet<String>) -> Vec<ThingRef<'a>> {
        let given: Vec<ThingRef> = (self.levels.iter())
            .flat_map(|(file, level)| file.mentions.iter().map(move |mention| (file, *level, mention)))
            .filter(|(_, level, it)| {
                it.slot.key == "script" && it.level.is_some_and(|it| it.0 == *level) && scripts.contains(&it.text)
            })
            .filter_map(|(file, level, mention)| Some(ThingRef { level: &file.levels[level], index: mention.thing()? }))
            .collect();
        let places: BTreeSet<_> = given.iter().map(|it| (std::ptr::from_ref(it.level), it.index)).collect();
        let is_given = |link: ThingRef| places.contains(&(std::ptr::from_ref(link.level), link.index));
        self.things().filter(|thing| self.chain(*thing).any(is_given)).collect()
    }
}

impl FileText {
    /// The keys under which it may put a function in a table.
    pub fn methods(&self) -> impl Iterator<Item = &Word> {
        let may_be_function = |value: &Value| matches!(value, Value::Function | Value::Unknown | Value::Either(_));
        let assigned = self.outline.assignments.iter().filter(move |it| may_be_function(&it.value));
        let keys = assigned.filter_map(|it| if let [_, key] = &it.place.steps[..] { Some(key) } else { None });
        keys.chain(&self.outline.table_keys).filter(|key| !key.text.is_empty())
    }

    /// Those of them that are written as functions.
    pub fn functions(&self) -> impl Iterator<Item = &Word> {
        let written = self.outline.assignments.iter().filter(|it| matches!(it.value, Value::Function));
        written.filter_map(|it| if let [_, key] = &it.place.steps[..] { Some(key) } else { None })
    }

    /// Whether only running it could tell all the keys of the table that it returns.
    pub fn has_computed_keys(&self) -> bool {
        let is_computed = |steps: &[Word]| matches!(steps, [table, key] if key.text.is_empty() && Some(&table.text) == self.outline.returned.as_ref());
        !self.outline.is_whole || self.outline.assignments.iter().any(|it| is_computed(&it.place.steps))
    }

    pub fn thing_of(&self, mention: &Mention) -> Option<ThingRef<'_>> {
        let (level, thing) = mention.level?;
        Some(ThingRef { level: &self.levels[level], index: thing? })
    }
}

impl Project {
    pub fn stages_around(&self, file: &FileText, mention: &Mention) -> Vec<&Stage> {
        self.stages_of(file.path(), mention.level.map(|(level, _)| level))
    }

    /// The scripts in which a method that is named there may be.
    pub fn method_holders(&self, file: &FileText, mention: &Mention) -> Vec<&FileText> {
        let stages = self.stages_around(file, mention);
        let paths = match mention.in_lua.as_ref().map(|it| it.receiver) {
            Some(receiver) => return self.scripts_behind(file, receiver),
            None => {
                let own = file.mentions.iter().filter(|it| it.slot.key == "script" && it.level == mention.level);
                let own: BTreeSet<String> = own.flat_map(|it| self.with_required(&it.text)).collect();
                if own.is_empty() { stages.iter().flat_map(|it| it.scripts.clone()).collect() } else { own }
            }
        };
        paths.iter().filter_map(|path| self.files.get(path).map(|file| &**file)).collect()
    }

    /// The scripts that a receiver in that file may run.
    pub fn scripts_behind(&self, file: &FileText, receiver: Receiver) -> Vec<&FileText> {
        let paths = match receiver {
            Receiver::This => self.sharing_self(file.path()),
            Receiver::Level => self.stages_reached(file).iter().flat_map(|it| it.level_scripts.clone()).collect(),
            Receiver::Other => {
                self.files.values().filter(|it| is_lua(it.path()) && !it.is_test()).map(|it| it.path().into()).collect()
            }
        };
        paths.iter().filter_map(|path| self.files.get(path).map(|file| &**file)).collect()
    }

    /// The entities that a script's `self` may be, or for any other receiver, all that it could meet.
    pub fn receivers<'a>(&'a self, stage: &'a Stage, file: &FileText, mention: &Mention) -> Vec<ThingRef<'a>> {
        match mention.in_lua.as_ref().map(|it| it.receiver) {
            Some(Receiver::This) => stage.things_running(&self.family(file.path())),
            _ => stage.things().collect(),
        }
    }

    /// The own names of the children that `child` may be asked for.
    pub fn children<'a>(&'a self, file: &FileText, mention: &Mention) -> Vec<ThingRef<'a>> {
        let stages = self.stages_around(file, mention).into_iter();
        let owners =
            stages.flat_map(|stage| self.receivers(stage, file, mention).into_iter().map(move |it| (stage, it)));
        owners.flat_map(|(stage, owner)| stage.children(owner).filter_map(|child| stage.namer(child))).collect()
    }

    /// What a script's `self`, `level` or another receiver may be, the likeliest first.
    pub fn holders(&self, file: &FileText, receiver: Receiver) -> &'static [Holder] {
        let stages = self.stages_of(file.path(), None);
        match receiver {
            Receiver::Level => &[Holder::Level],
            Receiver::This if stages.iter().any(|it| it.level_scripts.contains(file.path())) => {
                &[Holder::Level, Holder::Entity]
            }
            Receiver::This if !stages.is_empty() => &[Holder::Entity],
            _ => &[Holder::Entity, Holder::Level],
        }
    }

    /// Each place that gives or declares a param of whatever is meant there. In a level, also where its scripts read one.
    pub fn params<'a>(&'a self, file: &'a FileText, mention: &Mention) -> Vec<(&'a FileText, &'a Mention)> {
        let of =
            |file: &'a FileText| file.mentions.iter().filter(|it| it.named == Named::Param).map(move |it| (file, it));
        let (stages, mut found) = (self.stages_around(file, mention), Vec::new());
        let Some(in_lua) = &mention.in_lua else {
            for stage in &stages {
                let scripts =
                    file.thing_of(mention).map_or_else(|| stage.level_scripts.clone(), |it| self.scripts_of(stage, it));
                let all = scripts.iter().filter_map(|path| self.files.get(path)).flat_map(|script| of(script));
                found.extend(all.filter(|(_, it)| it.in_lua.as_ref().is_some_and(|it| it.receiver == Receiver::This)));
            }
            return found;
        };
        for stage in &stages {
            let links = self.receivers(stage, file, mention).into_iter().flat_map(|thing| stage.chain(thing));
            let links: BTreeSet<_> = links.map(|it| (std::ptr::from_ref(it.level), it.index)).collect();
            let is_meant = |thing: Option<ThingRef>| match thing {
                Some(it) => {
                    in_lua.receiver != Receiver::Level && links.contains(&(std::ptr::from_ref(it.level), it.index))
                }
                None => in_lua.receiver != Receiver::This || stage.level_scripts.contains(file.path()),
            };
            for (text, level) in &stage.levels {
                let own = of(text).filter(|(_, it)| it.level.is_some_and(|it| it.0 == *level));
                found.extend(own.filter(|(_, it)| is_meant(text.thing_of(it))));
            }
        }
        let family = self.sharing_self(file.path());
        for script in self.lua_in(&stages).into_iter().chain([file]) {
            let is_shared = in_lua.receiver != Receiver::This || family.contains(script.path());
            let is_given =
                |it: &Mention| it.is_definition && it.in_lua.is_some() && (is_shared || it.slot.holder != "param");
            found.extend(of(script).filter(|(_, it)| is_given(it)));
        }
        found
    }

    /// What the param whose value is written there is declared to take, or each item of it.
    pub fn declared_kind(&self, file: &FileText, value: &Mention) -> Option<Kind> {
        let is_key =
            |it: &&Mention| it.named == Named::Param && it.level == value.level && it.range.end < value.range.start;
        let key = file.mentions.iter().rfind(is_key)?;
        let (script, _) =
            self.params(file, key).into_iter().find(|(_, it)| it.slot.holder == "param" && it.text == key.text)?;
        let kind = Declared::of(&script.source).params.iter().find(|it| *it.name == key.text)?.kind;
        Some(if let Kind::List(item) = kind { *item } else { kind })
    }

    /// The scripts that a thing's text or its prefab's gives it, with all that they require.
    fn scripts_of(&self, stage: &Stage, thing: ThingRef) -> BTreeSet<String> {
        let Some(link) = stage.chain(thing).find(|it| it.level.node_of(it.index).part("script").is_some()) else {
            return BTreeSet::new();
        };
        let Some(file) = self.files.get(&link.level.span.source.path) else { return BTreeSet::new() };
        let is_its = |own: ThingRef| std::ptr::eq(own.level, link.level) && own.index == link.index;
        let given = file.mentions.iter().filter(|it| it.slot.key == "script" && file.thing_of(it).is_some_and(is_its));
        given.flat_map(|it| self.with_required(&it.text)).collect()
    }

    /// The clips of every model that may be asked for the one that is named there.
    pub fn clips(&self, file: &FileText, mention: &Mention, assets: &Assets) -> BTreeSet<String> {
        let (stages, mut models) = (self.stages_around(file, mention), BTreeSet::new());
        for stage in &stages {
            let things = file.thing_of(mention).map_or_else(|| self.receivers(stage, file, mention), |own| vec![own]);
            models.extend(things.into_iter().filter_map(|thing| stage.model_file(thing)));
        }
        if mention.in_lua.is_some() {
            let in_lua = self.lua_in(&stages).into_iter().flat_map(|script| &script.mentions);
            models.extend(
                in_lua.filter(|it| it.named == Named::File && it.slot.holder == "model").map(|it| it.text.clone()),
            );
        }
        let files: Vec<_> = models.iter().map(|path| assets.mesh_file(path, &Selection::of_node(None))).collect();
        files.iter().flat_map(|file| &file.rig).flat_map(|rig| &rig.clips).map(|clip| clip.name.to_string()).collect()
    }

    /// Each part of a mention's text, with a place that gives that name. A script that several levels share has several.
    pub fn resolve<'a>(&'a self, file: &'a FileText, mention: &Mention) -> Vec<(Range<usize>, Definition<'a>)> {
        let (name, stages) = (mention.text.as_str(), self.stages_around(file, mention));
        let mut found = Vec::new();
        let mut whole = |definition: Option<Definition<'a>>| found.extend(definition.map(|it| (0..name.len(), it)));
        match mention.named {
            Named::Prefab | Named::Entity if mention.is_definition => {
                whole(Some(Definition::new(file.path(), &mention.range)))
            }
            Named::Prefab => {
                for prefab in stages.iter().filter_map(|stage| stage.prefab(name)) {
                    whole(prefab.at(&prefab.get().prefab_name));
                }
            }
            Named::Child => {
                for child in self.children(file, mention).into_iter().filter(|child| child.name() == Some(name)) {
                    whole(child.at(&child.get().name));
                }
            }
            Named::Entity
                if mention.is_param_text() && !matches!(self.declared_kind(file, mention), Some(Kind::Entity)) => {}
            // A rename must leave `..` as it is.
            Named::Entity if name == names::OWNER => {}
            Named::Entity => {
                for stage in &stages {
                    for (part, thing) in stage.entity(name, file.thing_of(mention)).0 {
                        found.extend(stage.namer(thing).and_then(|it| it.at(&it.get().name)).map(|it| (part, it)));
                    }
                }
                let scripts = if mention.in_lua.is_some() { self.lua_in(&stages) } else { Vec::new() };
                for script in scripts {
                    let spawned = script
                        .mentions
                        .iter()
                        .filter(|it| it.is_definition && it.named == Named::Entity && it.in_lua.is_some());
                    let is_start = |it: &&Mention| {
                        name.strip_prefix(&it.text).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                    };
                    found.extend(
                        spawned
                            .filter(is_start)
                            .map(|it| (0..it.text.len(), Definition::new(script.path(), &it.range))),
                    );
                }
            }
            Named::Method => {
                for script in self.method_holders(file, mention) {
                    whole(
                        script.methods().find(|it| it.text == name).map(|it| Definition::new(script.path(), &it.range)),
                    );
                }
            }
            Named::Param => {
                for (other, given) in self.params(file, mention) {
                    if given.is_definition && given.text == name {
                        whole(Some(Definition::new(other.path(), &given.range)));
                    }
                }
            }
            Named::Tag | Named::Action | Named::Event => {
                for (other, given) in self.mentions_of(mention.named, name).filter(|(_, it)| it.is_definition) {
                    whole(Some(Definition::new(other.path(), &given.range)));
                }
            }
            Named::File | Named::Button | Named::Clip | Named::Gait | Named::Path => {}
        }
        found.sort_by(|a, b| (a.0.start, &a.1).cmp(&(b.0.start, &b.1)));
        found.dedup();
        found
    }

    /// Every name of that sort that anything in the project gives, or that is built in.
    pub fn known(&self, named: Named) -> BTreeSet<&str> {
        let all = self.files.values().flat_map(|file| &file.mentions);
        let mut known: BTreeSet<&str> =
            all.filter(|it| it.named == named && it.is_definition).map(|it| it.text.as_str()).collect();
        match named {
            Named::Action => known.extend(BUILT_IN_ACTIONS),
            Named::Event => known.extend(CALLBACKS.iter().filter_map(|it| it.name.strip_prefix("on_"))),
            _ => {}
        }
        known
    }

    /// Wherever that very text names that sort of thing.
    pub fn mentions_of<'a>(&'a self, named: Named, text: &str) -> impl Iterator<Item = (&'a FileText, &'a Mention)> {
        let all = self.files.values().flat_map(|file| file.mentions.iter().map(move |mention| (&**file, mention)));
        all.filter(move |(_, mention)| mention.named == named && mention.text == text)
    }
}
