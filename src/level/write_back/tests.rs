//! Only the intended bytes change.

use super::*;
use crate::diagnostic::text::Encoding;
use crate::level::{Assets, check};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn load(files: &[(&str, &[u8])]) -> Arc<Level> {
    let files: BTreeMap<String, Arc<[u8]>> = files.iter().map(|(path, it)| (path.to_string(), (*it).into())).collect();
    Level::load(&Assets::new(Arc::new(files)), "a.ron").unwrap()
}

/// `owner` is `level` or an entity's name.
fn edit(level: &Level, setting: &str) -> Edit {
    let (property, ron) = setting.split_once('=').unwrap();
    let (owner, path) = property.split_once('.').unwrap();
    let index = level.entities.iter().position(|entity| entity.def.name.as_deref() == Some(owner));
    let steps: Vec<&str> = path.split('.').collect();
    let kind = index.map_or_else(|| level.settings.kind_at(&steps), |at| level.entities[at].def.kind_at(&steps));
    let value = check::parse_value(ron, kind.unwrap(), path, "").unwrap();
    // As the running world reports it: with defaults filled in.
    let value = match index {
        Some(index) => {
            let mut def = EntityDef::clone(&level.entities[index].def);
            def.put(&steps, value).unwrap();
            def.at(&steps).unwrap_or_default()
        }
        None => value,
    };
    let change = Change { path: steps.iter().map(|step| step.to_string().into()).collect(), value };
    Edit::new(index.map_or(Place::Level, Place::Entity), change)
}

fn saved(text: &str, settings: &[&str]) -> Result<String, Diagnostic> {
    let level = load(&[("a.ron", text.as_bytes())]);
    let edits: Vec<Edit> = settings.iter().map(|setting| edit(&level, setting)).collect();
    Ok(String::from_utf8(rewrite(&level, &edits)?.0[0].new.to_vec()).unwrap())
}

#[test]
fn each_form_of_text_gets_the_smallest_change() {
    let cases = [
        ("glow: 1.0", "glow=2", "glow: 2.0"),
        ("position: (1.50, 2, 0x3)", "position=(1.5, 7, 3)", "position: (1.50, 7, 0x3)"),
        ("color: \"#ff0000\"", "color=#0080ff", "color: \"#0080ff\""),
        ("color: \"#ff0000\"", "color.y=0.123", "color: (1, 0.123, 0)"),
        ("glow: 1", "position.y=4", "glow: 1, position: (0, 4, 0)"),
        ("glow: 1", "collide.world=false", "glow: 1, collide: (world: false)"),
        ("glow: 1", "field=(source: Point, range: 4)", "glow: 1, field: (source: Point, range: 4)"),
        ("character: ()", "character.jump_speed=8", "character: (jump_speed: 8)"),
        ("character: (), magnet: ()", "magnet.window=None", "character: (), magnet: (window: None)"),
        ("spin: Some((0, 1, 0))", "glow=1", "spin: Some((0, 1, 0)), glow: 1"),
        ("spin: (0, 1, 0)", "spin=None", "spin: None"),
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
}

const PREFABS: &str = r#"Level(
    prefabs: { "moon": (field: (source: Point, strength: 4, fade: 1, range: 9), children: [(name: "flag", glow: 1)]) },
    entities: [(name: "a", prefab: "moon"), (name: "b", prefab: "moon", field: None)],
)"#;

#[test]
fn a_prefab_is_overridden_unless_its_text_is_all_there_is() {
    let changed = |settings, from, to| assert_eq!(saved(PREFABS, settings).unwrap(), PREFABS.replacen(from, to, 1));
    changed(&["a.field.strength=6"], "\"moon\"), (", "\"moon\", field: (strength: 6)), (");
    changed(&["a/flag.glow=2"], "glow: 1", "glow: 2");
    assert!(saved(PREFABS, &["a/flag.glow=2", "b/flag.glow=3"]).unwrap_err().hint.contains("every copy"));
    // The prefab's strength would show through if the default were left out.
    assert!(saved(PREFABS, &["b.field=(source: Point)"]).unwrap().contains("strength: 9.81"));
}

#[test]
fn a_value_goes_to_the_file_that_its_entity_is_in() {
    let part = b"Level(entities: [(name: \"it\", glow: 1)]) // caf\xe9";
    let level = load(&[("a.ron", b"Level(include: [\"parts/b.ron\"])"), ("parts/b.ron", part)]);
    let (rewrites, _) = rewrite(&level, &[edit(&level, "it.script=s.lua"), edit(&level, "it.tags=[\"é月\"]")]).unwrap();
    let [Rewrite { path, new, .. }] = &rewrites[..] else { panic!("one file changes") };
    let expected =
        b"Level(entities: [(name: \"it\", glow: 1, script: \"../s.lua\", tags: [\"\xe9\\u{6708}\"])]) // caf\xe9";
    assert_eq!((path.as_str(), &new[..]), ("parts/b.ron", &expected[..]));
}

/// `~` stands for any space or comment, and `@N` for the literal of the Nth property in `WRITTEN`.
const TEMPLATE: &str = r#"~Level(~gravity:~(~0,~@0~,~0~)~,~prefabs:~{~"p":~(~bounce: 1,~field: (source: Point,~strength: 3~)~)~}~,~
entities:~[~(~name:~"a",~shape:~Sphere(~radius:~@1~)~,~field:~(~source:~Point,~strength~:~Some(~@2~)~)~,~
children: [~(~name: "c",~glow:~@3~,~)~]~)~,~(~name: "b",~prefab: "p",~params:~{~"n":~@4~}~)~]~)~"#;
const WRITTEN: [&str; 5] = ["level.gravity.y", "a.shape.radius", "a.field.strength", "a/c.glow", "b.params.n"];
const UNWRITTEN: [&str; 7] =
    ["level.camera.height", "a.field.fade", "a.position.z", "a/c.friction", "b.field.strength", "b.params.m", "b.glow"];
const GAPS: [&str; 8] = ["", " ", "\t", "\n", "\n    ", " // strength: 9, é)\n", "/* ), /* \" */ */", "/*\n*/ "];

fn encodings() -> impl Strategy<Value = Encoding> {
    let utf16 = |big_endian| Encoding::Utf16 { mark: true, big_endian };
    let utf8 = |mark| Encoding::Utf8 { mark };
    prop::sample::select(vec![utf8(false), utf8(true), utf16(false), utf16(true), Encoding::Windows1252])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_changes_but_the_intended_values(
        gaps in prop::collection::vec(prop::sample::select(&GAPS[..]), TEMPLATE.matches('~').count()),
        newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        encoding in encodings(),
        tuned in prop::collection::vec(prop::option::of(101..1000u32), WRITTEN.len()),
        added in prop::sample::subsequence(&UNWRITTEN[..], 1..=4),
    ) {
        let numbers: Vec<_> = tuned.iter().map(|it| it.map(|hundredths| (f64::from(hundredths) / 100.0).to_string())).collect();
        let bytes = |is_tuned: bool| {
            let mut text: String = TEMPLATE.split('~').zip(gaps.iter().chain(&[""])).flat_map(|(a, b)| [a, *b]).collect();
            for (at, number) in numbers.iter().enumerate() {
                text = text.replace(&format!("@{at}"), number.as_deref().filter(|_| is_tuned).unwrap_or("1"));
            }
            text::encode(&text.replace('\n', newline), encoding).unwrap()
        };
        let level = load(&[("a.ron", &bytes(false))]);
        let given = WRITTEN.iter().zip(&numbers).filter_map(|(property, it)| Some(format!("{property}={}", it.as_ref()?)));
        let mut edits: Vec<Edit> = given.map(|setting| edit(&level, &setting)).collect();
        let expected = bytes(true);
        let (rewrites, _) = rewrite(&level, &edits).unwrap();
        prop_assert_eq!(rewrites.first().map_or(&expected[..], |it| &it.new), &expected[..]);

        // With keys added too, every old letter is still there in order, and only the intended values differ.
        edits.extend(added.iter().map(|property| edit(&level, &format!("{property}=7"))));
        let (rewrites, _) = rewrite(&level, &edits).unwrap();
        let ((old, was), (new, is)) = (text::decode(&expected), text::decode(&rewrites[0].new));
        let mut letters = new.chars();
        prop_assert!(was == is && old.chars().all(|letter| letters.any(|it| it == letter)));
        prop_assert!(!new.replace(newline, "").contains(['\r', '\n']));
        let (before, after) = (load(&[("a.ron", &expected)]), load(&[("a.ron", &rewrites[0].new)]));
        for place in [Place::Level, Place::Entity(0), Place::Entity(1), Place::Entity(2), Place::Prefab("p".into(), 0)] {
            let mut value = place.value(&before).0;
            for edit in edits.iter().filter(|edit| edit.place == place) {
                value.put(&edit.change.steps(), edit.change.value.clone()).unwrap();
            }
            prop_assert_eq!(place.value(&after).0, value);
        }
    }
}
