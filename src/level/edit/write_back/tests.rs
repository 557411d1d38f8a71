//! Only the intended bytes change, and new text looks like its neighbours.

use super::*;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text;
use crate::level::diff::Change;
use crate::level::{Assets, EntityDef, Kind, Level, Record, Typed, Value, check};
use proptest::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

fn load(files: &[(&str, &[u8])]) -> Arc<Level> {
    let files: BTreeMap<String, Arc<[u8]>> = files.iter().map(|(path, it)| (path.to_string(), (*it).into())).collect();
    Level::load(&Assets::new(Arc::new(files)), "a.ron").unwrap()
}

fn index(level: &Level, name: &str) -> Option<usize> {
    level.entities.iter().position(|entity| entity.def.name.as_deref() == Some(name))
}

/// `owner` is `level` or an entity's name.
fn edit(level: &Level, setting: &str) -> Edit {
    let (property, ron) = setting.split_once('=').unwrap();
    let (owner, path) = property.split_once('.').unwrap();
    let (index, steps) = (index(level, owner), path.split('.').collect::<Vec<_>>());
    let kind = index.map_or_else(|| level.settings.kind_at(&steps), |at| level.entities[at].written().kind_at(&steps));
    Edit::new(
        index.map_or(Place::Level, Place::Entity),
        path,
        check::parse_value(ron, kind.unwrap(), path, "").unwrap(),
    )
}

fn rewritten<T>(
    text: &str,
    make: impl FnOnce(&mut Rewrite, &dyn Fn(&str) -> usize) -> Result<T, Diagnostic>,
) -> Result<String, Diagnostic> {
    let level = load(&[("a.ron", text.as_bytes())]);
    let mut rewrite = Rewrite::new(level.clone());
    make(&mut rewrite, &|name| index(&level, name).unwrap())?;
    assert_eq!(rewrite.level.revised(&rewrite.patch.inverse()).unwrap().span.text(), text);
    Ok(rewrite.level.span.text().into())
}

fn saved(text: &str, settings: &[&str]) -> Result<String, Diagnostic> {
    rewritten(text, |it, _| it.set(&settings.iter().map(|setting| edit(&it.level, setting)).collect::<Vec<_>>()))
}

fn keys(ron: &str) -> Value {
    check::parse_value(ron, Kind::Record(EntityDef::schema), "", "").unwrap()
}

#[test]
fn each_form_of_text_gets_the_smallest_change() {
    let cases = [
        ("glow: 1.0", "glow=2", "glow: 2.0"),
        ("position: (1.50, 2, 0x3)", "position=(1.5, 7, 3)", "position: (1.50, 7, 0x3)"),
        ("color: \"#ff0000\"", "color=#0080ff", "color: \"#0080ff\""),
        ("color: \"#ff0000\"", "color.y=0.123", "color: (1, 0.123, 0)"),
        ("glow: 1", "position.y=4", "position: (0, 4, 0), glow: 1"),
        ("glow: 1", "collide.world=false", "glow: 1, collide: (world: false)"),
        ("glow: 1", "field=(source: Point, range: 4)", "glow: 1, field: (source: Point, range: 4)"),
        (
            "glow: 1",
            "shape=Tube(points: [(0, 0, 0), (1, 0, 0)], radius: 1)",
            "glow: 1, shape: Tube(points: [(0, 0, 0), (1, 0, 0)], radius: 1)",
        ),
        ("glow: 1", "copies=Ring(count: 2, radius: 1)", "copies: Ring(count: 2, radius: 1), glow: 1"),
        ("copies: Ring(count: 2, radius: 1)", "copies.rise=3", "copies: Ring(count: 2, radius: 1, rise: 3)"),
        ("character: ()", "character.jump_speed=8", "character: (jump_speed: 8)"),
        ("character: (jump_speed: 8)", "character.jump_speed=6", "character: ()"),
        ("collide: (world: false), glow: 1", "collide.world=true", "glow: 1"),
        ("character: (), magnet: ()", "magnet.window=None", "character: (), magnet: (window: None)"),
        ("spin: Some((0, 1, 0))", "glow=1", "spin: Some((0, 1, 0)), glow: 1"),
        ("spin: Some((0, 1, 0))", "spin.y=2", "spin: Some((0, 2, 0))"),
        ("spin: (0, 1, 0), glow: 1", "spin=None", "glow: 1"),
        ("\n  glow: 1, // Why.\n", "glow=0", "\n  glow: 0, // Why.\n"),
        ("field: (source: Direction(0, -1, 0))", "field.source.direction.x=2", "field: (source: Direction(2, -1, 0))"),
        ("shape: Sphere(radius: 1)", "shape=Box(size: (1, 2, 3))", "shape: Box(size: (1, 2, 3))"),
        ("params: {}", "params.to=Entity(\"it\")", "params: { \"to\": Entity(\"it\") }"),
        ("params: { \"a\": [1, /* b */ 2] }", "params.a.2=5", "params: { \"a\": [1, /* b */ 5] }"),
        ("params: (a: 1)", "params.b=\"x\\\"\\n\"", "params: (a: 1, b: \"x\\\"\\n\")"),
        ("\r\n\tglow: 1, // ), \r\n", "bounce=1", "\r\n\tglow: 1, // ), \r\n\tbounce: 1,\r\n"),
        ("\n  glow: 1 /* a\n /* b */ */\n", "bounce=1", "\n  glow: 1, /* a\n /* b */ */\n  bounce: 1\n"),
    ];
    for (before, setting, after) in cases {
        let level = |keys| format!("Level(entities: [(name: \"it\", {keys})])");
        assert_eq!(saved(&level(before), &[&format!("it.{setting}")]).unwrap(), level(after));
    }
    assert_eq!(saved("Level()", &["level.camera.fov=70"]).unwrap(), "Level(camera: (fov: 70))");
    assert_eq!(
        saved("(entities:[(name:\"it\",glow:1)])", &["it.bounce=1"]).unwrap(),
        "(entities:[(name:\"it\",glow:1,bounce:1)])"
    );
}

const LIFT: &str = r#"Level(entities: [(name: "it", path: (keys: [
    (time: 0, wait: 1), // The bottom.
    // Half way.
    (time: 3, position: (0, 2, 0)),
    (time: 6, position: (0, 4, 0)), // The top.
]))])"#;

#[test]
fn a_list_keeps_its_lines_and_its_comments() {
    let with = |keys: &str| saved(LIFT, &[&format!("it.path.keys=[(time: 0, wait: 1), {keys}]")]).unwrap();
    let (half, top) = ("(time: 3, position: (0, 2, 0))", "(time: 6, position: (0, 4, 0))");
    let bend = "(time: 4, position: (1, 3, 0))";
    assert_eq!(with(&format!("{half}, {bend}, {top}")), LIFT.replace(half, &format!("{half},\n    {bend}")));
    assert_eq!(with(top), LIFT.replace(&format!("    // Half way.\n    {half},\n"), ""));
    // The keys after a new one may all be later, and still keep their own comments.
    let later = with(&format!("{half}, {bend}, (time: 7, position: (0, 4, 0))"));
    assert_eq!(later, LIFT.replace(half, &format!("{half},\n    {bend}")).replace("time: 6", "time: 7"));
}

const PREFABS: &str = r#"Level(
    prefabs: { "moon": (field: (source: Point, strength: 4, fade: 1, range: 9), children: [(name: "flag", glow: 1)]) },
    entities: [
        (name: "a", prefab: "moon"),
        (name: "b", prefab: "moon", field: None),
    ],
)"#;

#[test]
fn an_edit_goes_to_this_one_or_to_its_prefab() {
    let changed = |settings, from, to| assert_eq!(saved(PREFABS, settings).unwrap(), PREFABS.replacen(from, to, 1));
    changed(&["a.field.strength=6"], "\"moon\"),", "\"moon\", field: (strength: 6)),");
    changed(&["a/flag.glow=2"], "glow: 1", "glow: 2");
    // The prefab's values would show through if the defaults were left out.
    changed(&["b.field=(source: Point)"], "None", "(strength: 9.81, range: None, fade: 0)");
    let own = rewritten(PREFABS, |it, find| {
        let flag = it.unshare(find("a/flag"))?;
        it.set(&[Edit::new(Place::Entity(flag), "glow", Value::Number(2.0))])
    });
    let children = "\"moon\", children: [\n            (name: \"flag\", glow: 2),\n        ]),";
    assert_eq!(own.unwrap(), PREFABS.replacen("\"moon\"),", children, 1));
}

#[test]
fn a_value_goes_to_the_file_that_its_entity_is_in() {
    let part = "\u{feff}Level(entities: [(name: \"it\", glow: 1)]) // café".as_bytes();
    let level = load(&[("a.ron", b"Level(include: [\"parts/b.ron\"])"), ("parts/b.ron", part)]);
    let mut rewrite = Rewrite::new(level.clone());
    rewrite.set(&[edit(&level, "it.script=s.lua"), edit(&level, "it.tags=[\"é月\"]")]).unwrap();
    let expected = "\u{feff}Level(entities: [(name: \"it\", tags: [\"é月\"], glow: 1, script: \"../s.lua\")]) // café";
    assert_eq!(level.assets.differing(&rewrite.level.assets), ["parts/b.ron"]);
    assert_eq!(&rewrite.level.assets.bytes("parts/b.ron").unwrap()[..], expected.as_bytes());
}

#[test]
fn a_default_is_written_where_the_project_has_another() {
    let level = load(&[("a.ron", b"Level()"), ("plumb.ron", b"Project(defaults: (ties: Nearest))")]);
    let mut rewrite = Rewrite::new(level.clone());
    rewrite.set(&[edit(&level, "level.ties=Sum")]).unwrap();
    assert_eq!(rewrite.level.span.text(), "Level(ties: Sum)");
}

const SKY: &str = r#"Level(
    camera: (from: "home/eye"),
    entities: [
        // The planets.
        (name: "home", shape: Sphere(radius: 5), children: [
            (name: "eye", position: (0, 9, 0)), // High up.
        ]),
        (name: "rock", position: (9, 0, 0), shape: Sphere(radius: 1)), // Small.
        // It is shy.
        (name: "moon", position: (20, 0, 0), shape: Sphere(radius: 2)),
        // (name: "old moon"),
        (name: "flag", on: "moon", position: (0, 2, 0)),

        // Far away.
        (name: "comet", params: { "round": Entity("home") }),
    ],
)
"#;

fn without(lines: &[&str]) -> String {
    let kept = SKY.split_inclusive('\n').filter(|line| !lines.iter().any(|gone| line.contains(gone)));
    kept.collect()
}

#[test]
fn a_removed_entity_takes_its_own_comments_and_what_is_attached() {
    let removed = |name: &str| rewritten(SKY, |it, find| it.remove(&[find(name)]));
    assert_eq!(removed("rock").unwrap(), without(&["rock"]));
    assert_eq!(removed("moon").unwrap(), without(&["shy", "name: \"moon", "flag"]));
    assert_eq!(removed("comet").unwrap(), without(&["Far", "comet"]).replace("\n\n", "\n"));
    assert!(removed("home").unwrap_err().message.contains("cannot go while something names it"));
    let heading = "Level(entities: [\n  // Planets.\n  (name: \"a\"),\n  (name: \"b\")\n])";
    let removed = |name: &str| rewritten(heading, |it, find| it.remove(&[find(name)])).unwrap();
    assert_eq!(removed("a"), "Level(entities: [\n  // Planets.\n  (name: \"b\")\n])");
    assert_eq!(removed("b"), "Level(entities: [\n  // Planets.\n  (name: \"a\")\n])");
}

#[test]
fn a_new_entity_goes_among_its_like_in_their_layout() {
    let added = |text: &str, ron: &str| rewritten(text, |it, _| it.add(keys(ron))).unwrap();
    let coin = "(position: (2, 0, 0), on: \"moon\")";
    assert_eq!(
        added(SKY, coin),
        SKY.replace("(0, 2, 0)),\n", "(0, 2, 0)),\n        (on: \"moon\", position: (2, 0, 0)),\n")
    );
    assert_eq!(
        added("Level(\n\tname: \"x\",\n)", "(glow: 1)"),
        "Level(\n\tname: \"x\",\n\tentities: [\n\t\t(glow: 1),\n\t],\n)"
    );
    assert_eq!(added("Level()", "(glow: 1)"), "Level(\n    entities: [\n        (glow: 1),\n    ],\n)");
    let tall = "Level(entities: [\r\n  (\r\n    glow: 1,\r\n    bounce: 1,\r\n  ),\r\n])";
    let entity = "  (\r\n    name: \"a\",\r\n    glow: 2,\r\n    solid: false,\r\n    bounce: 0.5,\r\n  ),\r\n])";
    assert_eq!(added(tall, "(glow: 2, solid: false, bounce: 0.5, name: \"a\")"), tall.replace("])", entity));
}

#[test]
fn a_new_name_is_followed_by_all_that_names_it() {
    assert_eq!(saved(SKY, &["home.name=earth"]).unwrap(), SKY.replace("\"home", "\"earth"));
    assert_eq!(saved(SKY, &["home/eye.name=spy"]).unwrap(), SKY.replace("eye", "spy"));
    assert!(saved(SKY, &["home.name=moon"]).unwrap_err().message.contains("two entities"));
}

#[test]
fn a_duplicate_brings_what_stands_on_it() {
    let copies = "(0, 2, 0)),\n        (name: \"moon 2\", position: (20, 0, 0), shape: Sphere(radius: 2)),\n        \
                  (name: \"flag 2\", on: \"moon 2\", position: (0, 2, 0)),\n";
    assert_eq!(rewritten(SKY, |it, find| it.duplicate(&[find("moon")])).unwrap(), SKY.replace("(0, 2, 0)),\n", copies));
}

#[test]
fn the_children_of_a_duplicate_are_wired_to_what_was_duplicated_with_it() {
    let pair = |room: &str, door: &str| {
        let sets = format!("\"{door}.glow\": 1, \"lamp.glow\": 1");
        let plate = format!("(name: \"plate\", switch: (when: Manual, sets: {{ {sets} }}))");
        format!("    (name: \"{room}\", children: [{plate}]),\n    (name: \"{door}\"),\n")
    };
    let level = |pairs: String| format!("Level(entities: [\n    (name: \"lamp\"),\n{pairs}])");
    let copied = rewritten(&level(pair("room", "door")), |it, find| it.duplicate(&[find("room"), find("door")]));
    assert_eq!(copied.unwrap(), level(pair("room", "door") + &pair("room 2", "door 2")));
}

#[test]
fn a_child_leaves_its_owner_with_its_comment_and_stays_itself() {
    let parent = Change { path: vec!["parent".into()], value: Value::Entity("moon".into()) };
    let moved = rewritten(SKY, |it, find| {
        let (old, now) = (it.level.clone(), it.reparent(find("home/eye"), vec![parent])?);
        let matches = crate::level::diff::follow_entities(&old.entities, &it.level.entities, &it.patch);
        assert_eq!(matches[now], Some(find("home/eye")));
        Ok(())
    });
    let old = ", children: [\n            (name: \"eye\", position: (0, 9, 0)), // High up.\n        ]),";
    let new = "),\n        (name: \"eye\", parent: \"moon\", position: (0, 9, 0)), // High up.";
    assert_eq!(moved.unwrap(), SKY.replace(old, new).replace("home/eye", "eye"));
}

#[test]
fn a_prefab_is_made_of_one_entity_or_of_several() {
    let one = rewritten(SKY, |it, find| it.make_prefab(find("rock"), "stone")).unwrap();
    let prefab = "    prefabs: {\n        \"stone\": (shape: Sphere(radius: 1)),\n    },\n    entities";
    let user = "(prefab: \"stone\", name: \"rock\", position: (9, 0, 0))";
    assert_eq!(
        one,
        SKY.replace("    entities", prefab)
            .replace("(name: \"rock\", position: (9, 0, 0), shape: Sphere(radius: 1))", user)
    );
    let both = rewritten(SKY, |it, find| {
        it.group_as_prefab(
            &[(find("moon"), Vec::new()), (find("flag"), Vec::new())],
            "pair",
            keys("(prefab: \"pair\")"),
        )
    });
    let prefab = r#"    prefabs: {
        "pair": (children: [
            // It is shy.
            (name: "moon", position: (20, 0, 0), shape: Sphere(radius: 2)),
            (name: "flag", on: "moon", position: (0, 2, 0)),
        ]),
    },
    entities"#;
    let rest =
        without(&["shy", "name: \"moon", "flag"]).replace("// Small.\n", "// Small.\n        (prefab: \"pair\"),\n");
    assert_eq!(both.unwrap(), rest.replace("    entities", prefab));
}

#[test]
fn two_sets_of_changes_merge_by_key_and_by_entity() {
    let merged = |ours: &str, theirs: &str| {
        let merged = merge(SKY, ours, theirs, &|_| true);
        (merged.text, merged.lost)
    };
    let rock = SKY.split_inclusive('\n').find(|line| line.contains("rock")).unwrap();
    type Hand<'a> = &'a dyn Fn(&str) -> String;
    let ours: [Hand; 4] = [
        &|text| text.replace("radius: 1)", "radius: 1.5)"),
        &|text| text.replace("radius: 1))", "radius: 1), glow: 1)"),
        &|text| text.replace("(0, 2, 0)),\n", "(0, 2, 0)),\n        (on: \"moon\"),\n"),
        &|text| text.split_inclusive('\n').filter(|line| !line.contains("\"flag\"")).collect(),
    ];
    let theirs: [Hand; 4] = [
        &|text| text.replace("(9, 0, 0)", "(8, 0, 0)").replace("The planets", "Planets"),
        &|text| text.replace("\"rock\"", "\"stone\""),
        &|text| text.replace(rock, "").replace("    ],\n)", &format!("{rock}    ],\n)")),
        &|text| text.replace("\"comet\",", "\"comet\", bounce: 1,"),
    ];
    for (ours, theirs) in ours.iter().flat_map(|ours| theirs.iter().map(move |theirs| (ours, theirs))) {
        assert_eq!(merged(&ours(SKY), &theirs(SKY)), (ours(&theirs(SKY)), Vec::new()));
    }
    let clash = SKY.replace("radius: 1)", "radius: 3)");
    assert_eq!(merged(&ours[0](SKY), &clash), (clash.clone(), vec!["rock.shape.radius=1.5".into()]));
    assert_eq!(merged(&ours[0](SKY), &without(&["rock"])).1, ["the change to rock"]);
}

/// `~` stands for any space or comment, and `@N` for the literal of the Nth property in `WRITTEN`.
const TEMPLATE: &str = r#"~Level(~gravity:~(~0,~@0~,~0~)~,~prefabs:~{~"p":~(~bounce: 1,~field: (source: Point,~strength: 3~)~)~}~,~
entities:~[~(~name:~"a",~shape:~Sphere(~radius:~@1~)~,~field:~(~source:~Point,~strength~:~Some(~@2~)~)~,~
children: [~(~name: "c",~glow:~@3~,~)~]~)~,~(~name: "b",~prefab: "p",~params:~{~"n":~@4~}~)~]~)~"#;
const WRITTEN: [&str; 5] = ["level.gravity.y", "a.shape.radius", "a.field.strength", "a/c.glow", "b.params.n"];
const UNWRITTEN: [&str; 7] =
    ["level.camera.height", "a.field.fade", "a.position.z", "a/c.friction", "b.field.strength", "b.params.m", "b.glow"];
const GAPS: [&str; 8] = ["", " ", "\t", "\n", "\n    ", " // strength: 9, é)\n", "/* ), /* \" */ */", "/*\n*/ "];

/// Byte-order marks.
const MARKS: [&[u8]; 4] = [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];

proptest! {
    #![proptest_config(crate::tests::seeded(256))]

    #[test]
    fn nothing_changes_but_the_intended_values(
        gaps in prop::collection::vec(prop::sample::select(&GAPS[..]), TEMPLATE.matches('~').count()),
        newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        mark in prop::sample::select(&MARKS[..]),
        tuned in prop::collection::vec(prop::option::of(101..980u32), WRITTEN.len()),
        added in prop::sample::subsequence(&UNWRITTEN[..], 1..=4),
        removed in 0..3usize,
    ) {
        let numbers: Vec<_> = tuned.iter().map(|it| it.map(|hundredths| (f64::from(hundredths) / 100.0).to_string())).collect();
        let bytes = |is_tuned: bool| {
            let mut text: String = TEMPLATE.split('~').zip(gaps.iter().chain(&[""])).flat_map(|(a, b)| [a, *b]).collect();
            for (at, number) in numbers.iter().enumerate() {
                text = text.replace(&format!("@{at}"), if is_tuned { number.as_deref().unwrap_or("1") } else { "1" });
            }
            text::encode_like(mark, &text.replace('\n', newline))
        };
        let level = load(&[("a.ron", &bytes(false))]);
        let given = WRITTEN.iter().zip(&numbers).filter_map(|(property, it)| Some(format!("{property}={}", it.as_ref()?)));
        let mut rewrite = Rewrite::new(level.clone());
        rewrite.set(&given.map(|setting| edit(&level, &setting)).collect::<Vec<_>>()).unwrap();
        let (expected, before) = (bytes(true), rewrite.level.clone());
        prop_assert_eq!(&before.assets.bytes("a.ron").unwrap()[..], &expected[..]);

        // With keys added too, every old letter is still there in order, and only the intended values differ.
        let edits: Vec<Edit> = added.iter().map(|property| edit(&level, &format!("{property}=7"))).collect();
        rewrite.set(&edits).unwrap();
        let new_bytes = rewrite.level.assets.bytes("a.ron").unwrap();
        let (old, new) = (text::decode(&expected), text::decode(&new_bytes));
        let mut letters = new.chars();
        prop_assert!(new_bytes.starts_with(mark) && old.chars().all(|letter| letters.any(|it| it == letter)));
        prop_assert!(!new.replace(newline, "").contains(['\r', '\n']));
        let after = load(&[("a.ron", &new_bytes)]);
        let whole = |place: &Place, level: &Level| place.placement(level).map_or(level.settings.to_value(), |it| it.def.to_value());
        for place in [Place::Level, Place::Entity(0), Place::Entity(1), Place::Entity(2), Place::Prefab("p".into(), 0)] {
            let mut value = whole(&place, &before);
            for edit in edits.iter().filter(|edit| edit.place == place) {
                value.put(&edit.change.steps(), edit.change.value.clone()).unwrap();
            }
            prop_assert_eq!(whole(&place, &after), value);
        }

        // Whole entities come and go in any layout.
        rewrite.duplicate(&[2]).unwrap();
        rewrite.add(keys("(name: \"new\")")).unwrap();
        rewrite.make_prefab(0, "q").unwrap();
        rewrite.remove(&[removed]).unwrap();
        let level = load(&[("a.ron", &rewrite.level.assets.bytes("a.ron").unwrap())]);
        let names: Vec<_> = level.entities.iter().filter_map(|it| it.def.name.as_deref()).collect();
        let left = [&["b"][..], &["a", "b"], &["a", "a/c"]][removed];
        prop_assert_eq!(names, [left, &["b 2", "new"]].concat());
    }
}

#[test]
fn a_move_to_another_ground_follows_its_rename_and_otherwise_holds_or_goes_as_a_whole() {
    let base =
        r#"Level(entities: [(name: "desk", shape: Sphere(radius: 1), glow: 1), (name: "cup", position: (1, 2, 3))])"#;
    let ours = base.replace("position: (1, 2, 3)", "on: \"desk\", position: (0, 1, 0), glow: 2");
    let merged = |theirs: &str, accepts: &dyn Fn(usize) -> bool| {
        let merged = merge(base, &ours, theirs, accepts);
        (merged.text, merged.lost.len())
    };
    assert_eq!(merged(&base.replace("desk", "bench"), &|_| true), (ours.replace("desk", "bench"), 0));
    let raised = base.replace("(1, 2, 3)", "(1, 9, 3)");
    assert_eq!(merged(&raised, &|_| true), (raised.replace("9, 3)", "9, 3), glow: 2"), 1));
    assert_eq!(merged(base, &|number| number > 0), (base.replace("2, 3)", "2, 3), glow: 2"), 1));
}

const WIRED: &str = r#"Level(
    prefabs: { "button": (switch: (sets: { "door.glow": 1 })) },
    entities: [
        (name: "door", position: (1, 2, 3)),
        (name: "plate", switch: (sets: {
            "door.position.z": 7, // Slides.
            "level.camera.from": "door",
        })),
        (name: "both", switch: (when: All(["plate", "push"]))),
        (name: "push", prefab: "button"),
    ],
)"#;

#[test]
fn wires_are_renamed_in_place_and_cut_with_what_they_name() {
    assert_eq!(saved(WIRED, &["door.name=\"gate\""]).unwrap(), WIRED.replace("door", "gate"));
    let removed = |name: &str| rewritten(WIRED, |it, find| it.remove(&[find(name)])).unwrap();
    assert!(!removed("door").contains("door"), "{}", removed("door"));
    assert!(removed("push").contains(r#"All(["plate"])"#));
}

#[test]
fn a_pasted_switch_works_the_pasted_door_and_loses_the_wire_to_one_that_is_not_there() {
    let (plate, door) =
        (r#"(name: "plate", switch: (sets: { "door.glow": 1, "self.glow": 2 })),"#, r#"(name: "door")"#);
    let both = rewritten(WIRED, |it, _| it.paste(&[plate, door].concat(), None, None)).unwrap();
    assert!(both.contains(r#"(name: "plate 2", switch: (sets: { "door 2.glow": 1, "self.glow": 2 })),"#), "{both}");
    let alone = rewritten("Level()", |it, _| it.paste(plate, None, None)).unwrap();
    assert!(alone.contains(r#"switch: (sets: { "self.glow": 2 })"#), "{alone}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// The door of `WIRED` opens by 4 m along its own +Z.
    #[test]
    fn a_door_that_is_moved_and_turned_opens_as_far_along_its_own_axis(
        position in prop::array::uniform3(-50..50i8),
        rotation in prop::array::uniform3(-80..80i8),
    ) {
        use crate::geometry::{Vec3, frame};
        let [position, rotation] = [position, rotation].map(|parts| Vec3::from(parts.map(f32::from)));
        let mut rewrite = Rewrite::new(load(&[("a.ron", WIRED.as_bytes())]));
        let edit = |key, triple| Edit::new(Place::Entity(0), key, Value::Triple(triple));
        rewrite.arrange(&[edit("position", position), edit("rotation", rotation)]).unwrap();
        let mut open = EntityDef::clone(&rewrite.level.entities[0].def);
        for (key, value) in &rewrite.level.entities[1].def.switch.as_ref().unwrap().sets.0 {
            if let Some(path) = key.strip_prefix("door.") {
                open.put(&path.split('.').collect::<Vec<_>>(), value.clone()).unwrap();
            }
        }
        prop_assert!(open.position.distance(position + frame::from_degrees(rotation) * Vec3::Z * 4.0) < 3e-3);
        prop_assert_eq!(open.rotation, rotation);
    }
}
