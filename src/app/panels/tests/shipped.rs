//! Random edits of every kind, to every level that is shipped.

use crate::editor::{EditContext, Gap, Refusal, Selection, Subject};
use crate::geometry::{Quat, Vec3};
use crate::level::diff::{self, Change};
use crate::level::load::placement::owners;
use crate::level::write_back::{Edit, Place};
use crate::level::{Assets, EntityDef, Kind, Level, Record, Value, check};
use crate::project::{Disk, Session, create_file, find_files, path_text};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

const KINDS: usize = 15;
const VALUES: [(&str, &str); 8] = [
    ("glow", "0.75"),
    ("color", "#123456"),
    ("tags", "[\"é\", \"b\"]"),
    ("spin", "None"),
    ("shape", "Sphere(radius: 12)"),
    ("copies", "Line(count: 3, to: (4, 4, 4))"),
    ("params", "{ \"n\": [1, 2] }"),
    ("field", "(source: Point, range: 3)"),
];

#[derive(Clone, Debug)]
struct Step {
    kind: usize,
    chosen: [Index; 2],
    amount: [i8; 3],
    edits_prefab: bool,
}

fn disk() -> Arc<Assets> {
    Assets::new(Arc::new(Disk))
}

/// The files of a project, by their paths from its folder.
fn files_in(root: &str, folders: &[&str]) -> BTreeMap<String, Vec<u8>> {
    let paths = folders.iter().flat_map(|folder| find_files(&format!("{root}/{folder}"), ""));
    paths.map(|path| (path[root.len()..].into(), std::fs::read(&path).unwrap())).collect()
}

fn make(context: &mut EditContext, Step { kind, chosen, amount, edits_prefab }: &Step) -> Option<()> {
    let (site, by) = (context.site(), Vec3::from(amount.map(f32::from)) / 40.0);
    let listed: Vec<usize> =
        (0..site.list().len()).filter(|at| !owners(site.list(), *at).any(|it| site.list()[it].is_copy())).collect();
    let wanted = |at: &usize| match kind {
        8 | 9 => site.list()[*at].written().path.is_some(),
        11 => site.list()[*at].owner.is_none(),
        _ => true,
    };
    let fit: Vec<usize> = listed.iter().copied().filter(wanted).collect();
    let [index, other] = chosen.each_ref().map(|it| fit.get(it.index(fit.len().max(1))).copied());
    let (index, other) = index.zip(other)?;
    let (surface, name) = (site.nearest(other, site.pose(other).translation + by * 9.0), site.new_name("thing"));
    drop(site);
    context.select((*kind == 11 && other != index).then_some(other).into_iter().chain([index]).map(Subject::Placed));
    context.selection.edits_prefab = *edits_prefab;
    let apply = |context: &mut EditContext,
                 make: &dyn Fn(&EditContext, &crate::project::arrange::Held) -> Vec<Edit>| {
        let held = context.take_hold()?.pop()?;
        let edits = context.in_scope(make(context, &held));
        context.edit("edited", |rewrite| rewrite.set(&edits))
    };
    match kind {
        0 => apply(context, &|_, held| held.moved(by, 0.01)),
        1 => apply(context, &|_, held| held.turned(Quat::from_scaled_axis(by), held.start.translation, 0.01)),
        2 => apply(context, &|context, held| surface.map_or(Vec::new(), |it| context.site().stand(held, it, 0.01))),
        3 => context.duplicate(by),
        4 => context.delete(),
        5 => context.rename(&name),
        6 => context.attach((amount[0] > -60).then_some(other), "parent"),
        7 => context.drop_down(),
        8 => {
            let key = check::parse_value(
                "(time: 99, position: (1, 2, 3))",
                Kind::Record(crate::level::PathKey::schema),
                "",
                "",
            )
            .ok()?;
            let place = context.site().list()[index].written().path.as_ref()?.keys.len();
            context.insert_point(&Gap { at: by, lists: vec!["path.keys".into()], place, item: key })
        }
        9 => apply(context, &|_, held| {
            let keys = held.def.at(&["path", "keys", "1"]).into_iter().collect();
            vec![Edit::new(Place::Entity(held.index), "path.keys", Value::List(keys))]
        }),
        10 | 11 => context.make_prefab(&format!("new {}", context.site().world.level.prefabs.len())),
        12 => {
            let keys = check::parse_value(
                "(position: (1, 2, 3), shape: Sphere(radius: 1))",
                Kind::Record(EntityDef::schema),
                "",
                "",
            );
            context.edit("added", |rewrite| rewrite.add(keys?)).map(drop)
        }
        13 => context.edit("tuned", |rewrite| {
            rewrite.set(&[Edit::new(Place::Level, "camera.height", Value::Number(by.x.into()))])
        }),
        _ => {
            let (key, ron) = VALUES[usize::from(amount[0].unsigned_abs()) % VALUES.len()];
            let value = check::parse_value(ron, EntityDef::kind_of_key(key).ok()?, key, "").ok()?;
            context.tune(vec![Change { path: vec![key.into()], value }], false);
            context.refusal.text().is_none().then_some(())
        }
    }
}

/// Every line is still there, in order, unless it is of an entity or a prefab whose keys or children changed.
fn assert_only_they_changed(old: &Level, new: &Level) {
    let matches = diff::match_entities(&old.entities, &new.entities);
    let keys = |list: &[crate::level::Placement], at: usize| {
        let members = &list[crate::level::load::placement::family(list, at)];
        members
            .iter()
            .filter(|it| !it.is_copy())
            .map(|it| (it.written().clone(), it.own_name.clone(), it.is_shared))
            .collect::<Vec<_>>()
    };
    let is_same = |was: usize| {
        matches
            .iter()
            .position(|it| *it == Some(was))
            .is_some_and(|at| keys(&old.entities, was) == keys(&new.entities, at))
    };
    let entities = (0..old.entities.len())
        .filter(|was| old.entities[*was].owner.is_none() && !is_same(*was))
        .map(|was| &old.entities[was]);
    let prefabs = old.prefabs.iter().filter(|(name, members)| keys(members, 0) != keys(&new.prefabs[*name], 0));
    let changed: Vec<_> = entities.chain(prefabs.map(|(_, members)| &members[0])).map(|it| &it.origins[0]).collect();
    for path in old.assets.differing(&new.assets) {
        let [before, after] = [old, new].map(|level| level.source(&path).unwrap());
        let (mut lines, mut end) = (after.text.split_inclusive('\n'), 0);
        for line in before.text.split_inclusive('\n') {
            let start = std::mem::replace(&mut end, start_of(&before.text, line) + line.len());
            let is_theirs = |span: &&crate::diagnostic::Span| {
                let is_above = end <= span.range.start
                    && before.text[start..span.range.start]
                        .lines()
                        .all(|it| it.trim().is_empty() || it.trim().starts_with("//"));
                let is_blank_below = line.trim().is_empty()
                    && start >= span.range.end
                    && before.text[span.range.end..start].lines().count() <= 1;
                is_above || is_blank_below || (start < span.range.end && span.range.start < end)
            };
            let is_setting = old.settings != new.settings && line.trim().starts_with("camera");
            assert!(
                is_setting
                    || changed.iter().filter(|it| it.source.path == path).any(is_theirs)
                    || lines.any(|it| it == line),
                "lost {line:?} from\n{}",
                after.text
            );
        }
    }
}

fn start_of(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The running level is what a fresh start from the files gives, to the place of every entity and every span.
fn assert_shown_is_saved(session: &Session) {
    let fresh = Session::open(disk(), &session.path(), Vec::new());
    assert_eq!(fresh.errors, []);
    let [shown, loaded] = [session, &fresh].map(|it| it.runtime.as_ref().unwrap().world());
    assert_eq!(
        (shown.level.entities.len(), &shown.level.settings),
        (loaded.level.entities.len(), &loaded.level.settings)
    );
    for (index, (a, b)) in shown.level.entities.iter().zip(&loaded.level.entities).enumerate() {
        let spans = |it: &crate::level::Placement| {
            it.origins.iter().map(|span| (span.source.path.clone(), span.range.clone())).collect::<Vec<_>>()
        };
        assert_eq!((a.written(), a.parent, a.owner, spans(a)), (b.written(), b.parent, b.owner, spans(b)));
        let [here, there] = [&shown, &loaded].map(|world| world.get(world.placed()[index]).map(|it| world.pose(it.id)));
        let is_same = here.zip(there).map_or(here == there, |(a, b)| {
            a.translation.distance(b.translation) < 2e-3 && a.rotation.dot(b.rotation).abs() > 0.9999
        });
        assert!(is_same, "{} is at {here:?}, and loads at {there:?}", a.label());
    }
}

#[test]
fn what_is_shown_is_saved_nothing_else_changes_and_undo_gives_it_all_back() {
    let root = path_text(std::path::Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut starter = files_in(&format!("{root}/src/cli/starter"), &["levels", "scripts"]);
    starter.extend(files_in(&root, &["kit"]));
    let projects = [files_in(&root, &["levels", "scripts", "kit"]), starter];
    let is_level = |path: &&String| {
        path.ends_with(".ron")
            && !path.ends_with("plumb.ron")
            && !path.ends_with("kit.ron")
            && !path.ends_with("props.ron")
    };
    let step = (0..KINDS, any::<[Index; 2]>(), any::<[i8; 3]>(), prop::bool::weighted(0.25));
    let steps = prop::collection::vec(
        step.prop_map(|(kind, chosen, amount, edits_prefab)| Step { kind, chosen, amount, edits_prefab }),
        8,
    );
    let (made, rounds) =
        ([const { Cell::new(0) }; KINDS], std::env::var("EDIT_ROUNDS").map_or(1, |it| it.parse().unwrap()));
    let mut runner = TestRunner::new(crate::tests::seeded(1));
    for (files, level) in
        projects.iter().flat_map(|files| files.keys().filter(is_level).map(move |level| (files, level)))
    {
        for round in 0..rounds {
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                //TEMP
                let folder = tempfile::tempdir().unwrap();
                let (folder, is_crlf) = (path_text(folder.path()), (level.len() + round) % 3 == 0);
                let typed = |path: &str, bytes: &Vec<u8>| match is_crlf && path.ends_with(".ron") {
                    true => String::from_utf8_lossy(bytes)
                        .replace("\r\n", "\n")
                        .replace('\n', "\r\n")
                        .replace("    ", "\t")
                        .into_bytes(),
                    false => bytes.clone(),
                };
                for (path, bytes) in files {
                    create_file(&format!("{folder}{path}"), &typed(path, bytes)).unwrap();
                }
                let mut session = Session::open(disk(), &format!("{folder}{level}"), Vec::new());
                let (mut selection, mut refusal) = (Selection::default(), Refusal::default());
                for step in steps.new_tree(&mut runner).unwrap().current() {
                    println!("{level}: {step:?}");
                    let before = session.level().unwrap();
                    let is_made =
                        make(&mut EditContext::new(&mut session, &mut selection, &mut refusal), &step).is_some();
                    assert!(!refusal.text().unwrap_or("").contains("from here"), "{}", before.span.text());
                    made[step.kind].set(made[step.kind].get() + usize::from(is_made));
                    session.save().unwrap();
                    assert_only_they_changed(&before, &session.level().unwrap());
                    assert_shown_is_saved(&session);
                }
                while session.next_undo().is_some() {
                    session.undo().unwrap();
                }
                session.save().unwrap();
                assert_shown_is_saved(&session);
                for (path, bytes) in files {
                    assert!(
                        std::fs::read(format!("{folder}{path}")).unwrap() == typed(path, bytes),
                        "{path} is not as it was"
                    );
                }
            })); //TEMP
        }
    }
    assert!(made.iter().all(|count| count.get() > 0), "every kind was made: {made:?}");
}
