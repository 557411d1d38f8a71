//! Makes a prefab of what is selected.

use super::context::EditContext;
use super::selection::Subject;
use crate::geometry::{Pose, Vec3};
use crate::level::diff::Change;
use crate::level::load::placement::family;
use crate::level::standing::{reach_below, tilt};
use crate::level::write_back::with_dependents;
use crate::level::{Record, Text, Value};
use crate::project::arrange::{Held, Site, Surface, rounded};

impl EditContext<'_> {
    pub fn make_prefab(&mut self, name: &str) -> Option<()> {
        self.selection.edits_prefab = false;
        let (mut held, what) = (self.take_hold()?, format!("made the prefab {name}"));
        held.sort_by_key(|it| it.index);
        let (site, first) = (self.site(), held.first()?.clone());
        let mut parts = with_dependents(site.list(), &held.iter().map(|it| it.index).collect::<Vec<_>>());
        // One thing stays itself, and takes what is attached to it as children. A player is no part of its ground.
        let is_one = held.len() == 1 && (parts.len() == 1 || first.def.copies.is_none());
        if is_one {
            let players: Vec<usize> = parts.iter().copied().filter(|at| site.list()[*at].def.player).collect();
            parts.retain(|at| *at != first.index && (first.def.player || !site.goes_with(*at, &players)));
        }
        let renamed: Vec<Text> = parts.iter().filter_map(|at| site.list()[*at].def.name.clone()).collect();
        drop(site);
        let made = match is_one {
            true => self.edit(&what, |it| it.adopt(first.index, &parts).and_then(|at| it.make_prefab(at, name)))?,
            false => self.group(&what, name, &held, &parts)?,
        };
        self.select([Subject::Placed(made)]);
        for old in renamed {
            self.session.warn_of_name_in_scripts(&old);
        }
        Some(())
    }

    /// `parts` are the held, and all that is attached to them.
    fn group(&mut self, what: &str, name: &str, held: &[Held], parts: &[usize]) -> Option<usize> {
        self.check_can_leave_ground(held)?;
        let (site, first) = (self.site(), held.first()?);
        // The prefab's origin is under the middle of them, on their ground if they stand on one.
        let middle = held.iter().map(|it| it.start.translation).sum::<Vec3>() / held.len() as f32;
        let mut keys = vec![("prefab", Value::Text(name.into()))];
        // Others can then go on naming its parts.
        let has_names = parts.iter().any(|at| site.list()[*at].def.name.is_some());
        keys.extend(has_names.then(|| ("name", Value::Text(site.new_name(name)))));
        let surface = first.footing.and_then(|it| site.nearest(it.ground, middle));
        let root = surface.and_then(|it| site.standing_keys(&Default::default(), it, 0.1, &mut Vec::new()));
        let frame = site.frame(first.index);
        let local = match (root, site.list()[first.index].parent) {
            (Some(root), Some(ground)) => {
                keys.extend(root.into_iter().filter(|(key, value)| *key != "rotation" && *value != Value::None));
                let position = keys.iter().find_map(|(_, value)| value.triple())?;
                let Surface { point, normal, .. } = site.nearest(ground, frame * position)?;
                Pose::from_parts(frame.inverse_transform_point(point), tilt(frame.rotation.inverse() * normal))
            }
            (_, parent) => {
                let position = frame.inverse_transform_point(middle).map(|part| rounded(part, 0.1));
                let position = position.with_y(rounded(lowest(&site, parts, frame), 0.01));
                keys.extend(parent.and_then(|_| first.def.get("parent")).map(|name| ("parent", name)));
                keys.extend((position != Vec3::ZERO).then_some(("position", Value::Triple(position))));
                Pose::from_translation(position)
            }
        };
        // What is attached to another of them stays so.
        let changes = |index: usize| -> Vec<Change> {
            let own = held.iter().filter(|it| it.index == index);
            own.flat_map(|it| site.keys_in_frame(it, frame * local)).map(|edit| edit.change).collect()
        };
        let parts: Vec<_> = parts.iter().map(|index| (*index, changes(*index))).collect();
        drop(site);
        let keys = Value::Record(keys.into_iter().map(|(key, value)| (key.into(), value)).collect());
        self.edit(what, |rewrite| rewrite.group_as_prefab(&parts, name, keys))
    }
}

/// How far down these and their children reach, in a frame.
fn lowest(site: &Site, indices: &[usize], frame: Pose) -> f32 {
    let bottom = |index: usize| {
        let pose = frame.inv_mul(&site.hold(index).start);
        pose.translation.y - reach_below(site.list()[index].geometry.as_deref(), pose.rotation)
    };
    indices.iter().flat_map(|index| family(site.list(), *index)).map(bottom).fold(f32::MAX, f32::min)
}
