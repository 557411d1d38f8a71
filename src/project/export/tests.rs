use super::*;

const SCRIPT_LEVEL: (&str, &str) =
    ("levels/main.ron", r#"Level(script: "../scripts/game.lua", params: { "next": "b" })"#);
const OTHERS: [&str; 14] = [
    "levels/a.ron",
    "levels/b.ron",
    "levels/level1.ron",
    "levels/level2.ron",
    "levels/level1.test.lua",
    "levels/notes.txt",
    "levels/cave/deep.ron",
    "scripts/helper.lua",
    "scripts/secret.lua",
    "scripts/enemies/bat.lua",
    "sounds/step1.ogg",
    "sounds/.hidden.ogg",
    "sounds/win.wav",
    "top.ron",
];

fn search(files: &[(&str, &str)]) -> Reach {
    let files: BTreeMap<String, Arc<[u8]>> =
        files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into())).collect();
    let all = files.keys().cloned().collect();
    Reach::search(Arc::new(files), vec![SCRIPT_LEVEL.0.into()], all)
}

#[test]
fn a_script_brings_what_it_can_name_and_nothing_else() {
    for (code, expected) in [
        (r#"level:show("secret", "Coins: " .. n .. "/" .. total .. a .. b)"#, ""),
        (r#"print("../levels/notes.txt", "../levels/level1.test.lua", "../sounds/.hidden.ogg") -- "../top.ron""#, ""),
        (r#"level:load("../levels/a.ron")"#, "levels/a.ron"),
        (r#"level:load "..\\levels\\a.ron""#, "levels/a.ron"),
        (r#"level:load("../levels/" .. "a.ron")"#, "levels/a.ron"),
        (r#"level:load("../levels/level" .. n + 1 .. ".ron")"#, "levels/level1.ron levels/level2.ron"),
        (r#"level:load(("../levels/level%02d.ron"):format(n))"#, "levels/level1.ron levels/level2.ron"),
        (r#"level:load(`../levels/level{n}.ron`)"#, "levels/level1.ron levels/level2.ron"),
        (r#"local names = { "../levels/cave/deep" } level:load(names[n] .. ".ron")"#, "levels/cave/deep.ron"),
        (r#"local FOLDER = "../sounds/" level:play_sound(FOLDER .. name)"#, "sounds/step1.ogg sounds/win.wav"),
        (r#"local FOLDER = "../sounds" level:play_sound(FOLDER .. "/" .. name .. ".wav")"#, "sounds/win.wav"),
        (
            r#"local FOLDER = "../levels" level:load(FOLDER .. "/" .. self.params.next .. ".ron")"#,
            "levels/a.ron levels/b.ron levels/level1.ron levels/level2.ron",
        ),
        (r#"local FOLDER = "../sounds" level:play_sound(FOLDER .. "/" .. name)"#, "sounds/step1.ogg sounds/win.wav"),
        (r#"local function later() return require("./helper") end"#, "scripts/helper.lua"),
        (r#"require("../scripts/help" .. n)"#, "scripts/helper.lua"),
        (r#"local function later() return require "enemies.bat" end"#, "scripts/enemies/bat.lua"),
        (r#"require("enemies." .. kind)"#, "scripts/enemies/bat.lua"),
        (r#"require "helper""#, "scripts/helper.lua"),
        (r#"require("./enemies/" .. kind)"#, "scripts/enemies/bat.lua"),
        (r#"for _, name in ipairs({ "./helper" }) do require(name) end"#, "scripts/helper.lua"),
    ] {
        let others = OTHERS.map(|path| (path, if path.ends_with(".ron") { "Level()" } else { "" }));
        let found = search(&[&others[..], &[SCRIPT_LEVEL, ("scripts/game.lua", code)]].concat()).files();
        let found: Vec<&str> = found.keys().map(String::as_str).filter(|path| OTHERS.contains(path)).collect();
        assert_eq!(found.join(" "), expected, "{code}");
    }
}

#[test]
fn each_file_that_is_found_is_searched_in_turn() {
    let files = [
        SCRIPT_LEVEL,
        ("art/rock.mtl", "newmtl grey\nKd 0.5 0.5 0.5\n"),
        ("art/rock.obj", "mtllib rock.mtl\nusemtl grey\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        (
            "levels/kit.ron",
            r#"Level(prefabs: { "door": (script: "../scripts/door.lua", params: { "to": "../levels/z.ron" }) })"#,
        ),
        ("levels/world1.ron", r#"Level(include: ["kit.ron"])"#),
        ("levels/z.ron", "Level()"),
        ("plumb.ron", r#"Project(name: "Rocks")"#),
        ("scripts/door.lua", r#"self.model = { file = "../art/rock.obj" }"#),
        ("scripts/game.lua", r#"level:load("../levels/world" .. n .. ".ron")"#),
    ];
    let beside = [("art/unused.obj", ""), ("art/License.txt", "CC-BY"), ("art/license-keys.json", "private")];
    let reach = search(&[&files[..], &beside].concat());
    assert_eq!(
        reach.files().into_keys().collect::<std::collections::BTreeSet<_>>(),
        files.map(|it| it.0.into()).into()
    );
    assert_eq!(Vec::from_iter(&reach.guessed), ["levels/world1.ron"]);
    assert_eq!(reach.left_out(), ["art/unused.obj"]);
    assert_eq!(reach.notices(), [("art/License.txt".into(), "CC-BY".into())]);
}

#[test]
fn a_name_that_leads_to_no_file_is_warned_of() {
    for (code, expected) in [
        (r#"local LEVELS = { "../levels/a.ron", "../levels/gone.ron" }"#, Some("names `../levels/gone.ron`")),
        (r#"level:load("../levles/w" .. n .. ".ron")"#, Some("a name in `../levles`")),
        (r#"local LEVELS = { "a.ron" } level:load("../levels/" .. LEVELS[n]) print("and/or " .. n, ".ron")"#, None),
    ] {
        let warnings = search(&[SCRIPT_LEVEL, ("levels/a.ron", "Level()"), ("scripts/game.lua", code)]).loose_ends();
        let messages: Vec<&str> = warnings.iter().map(|it| it.message.as_str()).collect();
        assert_eq!(messages.len(), expected.iter().len(), "{messages:?}");
        assert!(expected.is_none_or(|it| messages[0].contains(it)), "{messages:?}");
    }
}

#[test]
fn a_game_with_a_signature_after_it_is_still_the_game() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a program that says Plumb game 1").unwrap();
    assert!(!Archive::is_at_end_of(file.path()));
    let manifest = Manifest { name: "Moons".into(), id: "moons".into(), level: "a.ron".into(), is_fullscreen: false };
    let mut game = std::fs::File::options().write(true).open(&file).unwrap();
    std::io::Seek::seek(&mut game, std::io::SeekFrom::End(0)).unwrap();
    archive::append(&mut game, &Contents { manifest, files: BTreeMap::new(), notices: String::new() }).unwrap();
    game.set_len(game.metadata().unwrap().len() + 70_000).unwrap();
    assert!(Archive::is_at_end_of(file.path()) && Archive::open(file.path()).unwrap().1.name == "Moons");
}
