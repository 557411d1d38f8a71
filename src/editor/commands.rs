//! The edits that a key or a menu makes at a stroke.

use super::context::EditContext;
use super::handles::{self, Gap, Point};
use super::selection::Subject;
use crate::diagnostic::Problem;
use crate::geometry::{Pose, Vec3, frame};
use crate::level::Value;
use crate::level::value::as_typed;
use crate::level::write_back::{Edit, Place, with_dependents};
use crate::project::arrange::{Held, Surface};
use crate::runtime::Entry;

impl EditContext<'_> {
    pub(super) fn refuse<T>(&mut self, message: &str, hint: &str) -> Option<T> {
        self.mind(Err(Problem::new(message, hint)))
    }

    /// A doorway through two walls is two cuts.
    pub(super) fn select_other_halves(&mut self) {
        let halves = super::fitting::other_halves(&self.site(), &self.selection.placed());
        let more: Vec<Subject> = halves.into_iter().map(Subject::Placed).collect();
        if !more.is_empty() {
            self.select([more, self.selection.all().collect()].concat());
        }
    }

    /// What is selected and has text, ready to be edited.
    pub fn take_hold(&mut self) -> Option<Vec<Held>> {
        self.select_other_halves();
        match self.selection.last() {
            _ if self.selection.all().any(|it| self.selection.locked.contains(&it.id(&self.site().world))) => {
                return self.refuse("that is locked", "L unlocks it");
            }
            _ if !self.selection.placed().is_empty() => self.prepare_selection()?,
            Some(Subject::Spawned(_)) => {
                return self.refuse(
                    "a script made this, so no file says where it is",
                    "edit its prefab in the inspector, or the script",
                );
            }
            _ => return self.refuse("no entity is selected", "click one first"),
        }
        let site = self.site();
        Some(self.selection.outermost(&site.world.level).into_iter().map(|index| site.hold(index)).collect())
    }

    fn chosen(&mut self) -> Option<(Vec<usize>, String)> {
        let indices: Vec<usize> = self.take_hold()?.iter().map(|held| held.index).collect();
        let label = self.describe(&indices);
        Some((indices, label))
    }

    /// The copies go that far aside, so that they can be seen.
    pub fn duplicate(&mut self, by: Vec3) -> Option<()> {
        let (indices, label) = self.chosen()?;
        let what = format!("duplicated {label}");
        let copies = self.edit(&what, |rewrite| rewrite.duplicate(&indices))?;
        let edits_prefab = self.selection.edits_prefab;
        self.select(copies.into_iter().map(Subject::Placed));
        self.selection.edits_prefab = edits_prefab;
        let held = self.take_hold()?;
        let level = |it: &Held| it.footing.map_or(by, |foot| frame::level(by, foot.normal) * by.length());
        let mut edits: Vec<Edit> = held.iter().flat_map(|it| it.moved(level(it), 0.1)).collect();
        for (seed, scatter) in (self.free_seed()..=u32::MAX).zip(held.iter().filter(|it| it.is_scatter())) {
            edits.push(Edit::new(Place::Entity(scatter.index), "copies.seed", Value::Number(seed.into())));
        }
        self.set(&what, &edits)
    }

    pub fn delete(&mut self) -> Option<()> {
        let (indices, label) = self.chosen()?;
        if self.selection.preview.recording().is_some() {
            let disable = |index: &usize| Edit::new(Place::Entity(*index), "enabled", Value::Bool(false));
            return self.set(&format!("recorded that {label} goes"), &indices.iter().map(disable).collect::<Vec<_>>());
        }
        let others = with_dependents(self.site().list(), &indices).len().saturating_sub(indices.len());
        let what =
            if others == 0 { format!("deleted {label}") } else { format!("deleted {label}, and {others} attached") };
        self.edit(&what, |rewrite| rewrite.remove(&indices)).map(drop)
    }

    pub fn rename(&mut self, name: &str) -> Option<()> {
        let index = self.take_hold()?.last()?.index;
        let (level, label) = (self.session.level()?, self.describe(&[index]));
        let value = if name.is_empty() { Value::None } else { Value::Text(name.into()) };
        self.edit(&format!("renamed {label} to {name}"), |it| {
            it.set(&[Edit::new(Place::Entity(index), "name", value)])
        })?;
        if let Some(old) = level.entities[index].def.name.as_deref().filter(|old| *old != name) {
            self.session.warn_of_name_in_scripts(old);
        }
        Some(())
    }

    /// By `parent` or `cuts`, without moving them. With `None` they are attached to nothing.
    pub fn attach(&mut self, parent: Option<usize>, key: &str) -> Option<()> {
        let (site, placed) = (self.site(), self.selection.placed());
        let is_cycle = parent.is_some_and(|parent| site.goes_with(parent, &placed));
        let what = match parent {
            Some(parent) if key == "cuts" => {
                format!("cut {} out of {}", self.describe(&placed), self.describe(&[parent]))
            }
            Some(parent) => format!("attached {} to {}", self.describe(&placed), self.describe(&[parent])),
            None => format!("detached {}", self.describe(&placed)),
        };
        let parent = parent.map(|index| site.world.placed()[index]);
        drop(site);
        if is_cycle {
            return self.refuse("that would attach an entity to itself", "detach the other one first");
        }
        self.selection.edits_prefab = false;
        let held = self.take_hold()?;
        self.check_can_leave_ground(&held)?;
        let ids: Vec<_> = held.iter().map(|it| self.site().world.placed()[it.index]).collect();
        // Each edit may change the others' indices.
        for id in ids {
            let site = self.site();
            let find = |id| site.world.placed().iter().position(|it| *it == id);
            let (index, parent) = (find(id)?, parent.and_then(find));
            let (naming, edits) = site.attach(&site.hold(index), parent, key);
            drop(site);
            let changes = edits.into_iter().map(|edit| edit.change).collect();
            self.edit(&what, |rewrite| rewrite.set(&naming).and_then(|()| rewrite.reparent(index, changes)))?;
        }
        Some(())
    }

    pub(super) fn check_can_leave_ground(&mut self, held: &[Held]) -> Option<()> {
        match held.iter().any(|it| it.def.copies.is_some() && it.def.on.is_some()) {
            true => self.refuse(
                "these copies each stand on their ground, and would move",
                "drag them to another, or clear `on`",
            ),
            false => Some(()),
        }
    }

    /// To the one that was selected last.
    pub fn attach_to_last(&mut self, key: &str) -> Option<()> {
        let placed = self.selection.placed();
        let Some((parent, others @ [_, ..])) = placed.split_last() else {
            return self
                .refuse("this takes two", "select what is to be attached or cut out, then Shift+click the other");
        };
        self.select(others.iter().copied().map(Subject::Placed));
        self.attach(Some(*parent), key)
    }

    /// Along gravity, onto whatever is there.
    pub fn drop_down(&mut self) -> Option<()> {
        let held = self.take_hold()?;
        let (site, indices) = (self.site(), held.iter().map(|it| it.index).collect::<Vec<_>>());
        let mut edits = Vec::new();
        for it in &held {
            let up = site.up_at(it.start.translation, Some(it.index)).unwrap_or(it.start.rotation * Vec3::Y);
            if let Some(surface) = site.surface(it.start.translation + up * 0.05, -up, &indices) {
                edits.extend(site.stand(it, surface, 0.01));
                edits.push(Edit::new(
                    Place::Entity(it.index),
                    "lift",
                    Value::Number(as_typed(site.inherited(&it.def).lift)),
                ));
            }
        }
        drop(site);
        if edits.is_empty() {
            return self.refuse("there is no ground below that", "drag it over some first");
        }
        self.set(&format!("dropped {}", self.describe(&indices)), &edits)
    }

    fn change_lists(&mut self, what: &str, lists: &[String], change: impl Fn(&mut Vec<Value>)) -> Option<()> {
        let held = self.take_hold()?.pop()?;
        let edit = |list: &String| {
            let mut items = handles::items(&held.def, list);
            change(&mut items);
            Edit::new(Place::Entity(held.index), list, Value::List(items))
        };
        let edits = self.in_scope(lists.iter().map(edit).collect());
        self.set(&format!("{what} {}.{}", self.describe(&[held.index]), lists[0]), &edits)
    }

    /// The new point is then selected.
    pub fn insert_point(&mut self, gap: &Gap) -> Option<()> {
        self.change_lists("inserted a point in", &gap.lists, |items| items.insert(gap.place, gap.item.clone()))?;
        let part = if matches!(gap.item, Value::Record(_)) { ".position" } else { "" };
        self.selection.point = Some(format!("{}.{}{part}", gap.lists[0], gap.place + 1));
        Some(())
    }

    pub fn remove_point(&mut self, point: &Point) -> Option<()> {
        let Some((lists, place)) = &point.listed else {
            return self.refuse("this point is in no list", "it can only be moved");
        };
        self.change_lists("removed a point from", lists, |items| drop(items.remove(*place)))?;
        self.selection.point = None;
        Some(())
    }

    /// In the designer's text editor.
    pub fn open_text(&mut self) -> Option<()> {
        let site = self.site();
        let place = self.selection.place(&site.world, self.selection.subject(&site.world), "")?;
        drop(site);
        let Some((saved, place)) = self.session.saved_place(&place) else {
            return self.refuse("this is in no file yet", "save first, with Ctrl+S");
        };
        self.mind(crate::open_line::open_line(place.span(&saved)))
    }

    /// In the running game only. Where it starts stays as it is.
    pub fn put_player(&mut self, surface: Option<Surface>) -> Option<()> {
        let site = self.site();
        let Some((player, Surface { point, normal, .. })) = site.world.player().zip(surface) else {
            drop(site);
            return self.refuse("the player cannot go there", "point at some ground, in a level that has a player");
        };
        let (object, up) = (&site.world.physics[player], site.up_at(point + normal, None).unwrap_or(normal));
        let height = crate::level::standing::reach_below(object.geometry.as_deref(), crate::geometry::Quat::IDENTITY);
        let facing = frame::standing(up, frame::level(object.pose.rotation * Vec3::NEG_Z, up));
        let line = |pose: Pose, velocity: Vec3| {
            let [position, rotation, velocity] =
                [pose.translation, frame::to_degrees(pose.rotation), velocity].map(|it| Value::Triple(it).to_ron(""));
            Entry::Console(format!(
                "level.player.position = vec{position} level.player.rotation = vec{rotation} level.player.velocity = vec{velocity}"
            ))
        };
        let there = line(Pose::from_parts(point + normal * (height + 0.05), facing), Vec3::ZERO);
        let back = line(object.pose, site.world.velocity(player));
        drop(site);
        let result = self.session.edit_live("put the player at the pointer", there, back, false);
        self.mind(result)
    }
}
