//! The value in which a replay has parted from its recording.

use super::subject::{Sampler, Subject};
use crate::id::EntityId;
use crate::level::diff;
use crate::runtime::Runtime;
use crate::script::Data;
use std::collections::BTreeMap;

/// The first value that is not the same in two runs of one level at one tick, and what each has. It is the subject as
/// the second run knows it. What moves comes first, the player before all, and then `state`, and then other keys.
pub fn first_difference(runs: [&Runtime; 2]) -> Option<(Subject, [String; 2])> {
    let worlds = runs.map(Runtime::world);
    // An edit may have changed the ids, so entities go by what they are called.
    let mut by_label = BTreeMap::from([("level".to_owned(), [Some(EntityId::LEVEL); 2])]);
    for (side, world) in worlds.iter().enumerate() {
        for entity in world.entities() {
            by_label.entry(world.label(entity.id)).or_default()[side] = Some(entity.id);
        }
    }
    let mut pairs: Vec<[Option<EntityId>; 2]> = by_label.into_values().collect();
    pairs.sort_by_key(|ids| (ids[1] != worlds[1].player(), *ids));
    let both = || pairs.iter().filter_map(|ids| Some([ids[0]?, ids[1]?]));
    let values = |ids: [EntityId; 2], path: Vec<String>| {
        let [then, now] = [0, 1].map(|side| {
            let sampler = Sampler::new(&runs[side].scripts.host, Subject::of(&worlds[side], ids[side], path.clone()));
            (sampler.value.show(&|id| worlds[side].label(id)), sampler.subject)
        });
        (then.0 != now.0).then_some((now.1, [then.0, now.0]))
    };
    let moves = |ids: &[EntityId; 2]| worlds[1].get(ids[1]).is_some_and(|it| it.is_actor() || worlds[1].is_driver(it));
    let in_motion =
        |ids| ["position", "velocity", "rotation"].into_iter().find_map(|key| values(ids, vec![key.into()]));
    let alone = |ids: &[Option<EntityId>; 2]| {
        let side = usize::from(ids[0].is_none());
        let subject = Subject::of(&worlds[side], ids[side].filter(|_| ids[1 - side].is_none())?, vec!["alive".into()]);
        Some((Subject::parse(&worlds[1], &subject.text).unwrap_or(subject), ids.map(|id| id.is_some().to_string())))
    };
    let in_state = |ids: [EntityId; 2]| {
        let [then, now] = [0, 1].map(|side| runs[side].scripts.state(ids[side]));
        differing_paths(&then, &now, vec!["state".into()]).into_iter().find_map(|path| values(ids, path))
    };
    let in_keys = |ids: [EntityId; 2]| {
        let changes = match worlds[0].get(ids[0]).zip(worlds[1].get(ids[1])) {
            Some((then, now)) => diff::changes(&*then.def, &*now.def),
            None => diff::changes(&*worlds[0].settings, &*worlds[1].settings),
        };
        changes.iter().find_map(|change| values(ids, change.path.iter().map(|step| step.to_string()).collect()))
    };
    (both().filter(moves).find_map(in_motion))
        .or_else(|| pairs.iter().find_map(alone))
        .or_else(|| both().find_map(in_state))
        .or_else(|| both().find_map(in_keys))
}

fn differing_paths(then: &Data, now: &Data, path: Vec<String>) -> Vec<Vec<String>> {
    let (Data::Table(old), Data::Table(new)) = (then, now) else {
        return if then == now { vec![] } else { vec![path] };
    };
    let name = |(key, _): &(Data, Data)| match key {
        Data::Text(name) => Some(name.clone()),
        Data::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let inner = |key: String| {
        let key = [key];
        differing_paths(&then.at(&key), &now.at(&key), [&path[..], &key].concat())
    };
    let first = old.iter().chain(new).filter_map(name).map(inner).find(|paths| !paths.is_empty());
    first.unwrap_or_default().into_iter().chain((then != now).then(|| path.clone())).collect()
}
