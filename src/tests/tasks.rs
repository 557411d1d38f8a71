//! Tasks, when their code is saved while they wait.

use super::Game;

const SCENE: &str = r#"local scene = {}
function scene:on_start()
    local name = "Ada"
    self:override("camera.distance", 3)
    print("one")
    wait(1)
    print("two " .. name)
    for round = 1, 2 do
        wait(1)
        print("round " .. round)
    end
end
return scene"#;

fn scene_after(ticks: u32) -> Game {
    let mut game = Game::new(&[("a.ron", r#"Level(script: "a.lua")"#), ("a.lua", SCENE)]);
    game.run(ticks);
    game.said();
    game
}

fn warnings_of_saving(game: &mut Game, text: &str) -> Vec<String> {
    game.try_save(&[("a.lua", text)]).unwrap().into_iter().map(|warning| warning.message).collect()
}

#[test]
fn it_goes_on_from_the_same_wait_with_the_new_words() {
    let mut game = scene_after(150);
    let edited =
        SCENE.replace("\"round \"", "\"lap \"").replace("    print(\"one\")", "    wait(9)\n    print(\"one\")");
    assert_eq!(warnings_of_saving(&mut game, &edited), [""; 0]);
    game.run(29);
    assert_eq!(game.said(), [""; 0]);
    game.run(1);
    assert_eq!(game.said(), ["lap 2"]);
    assert_eq!(game.lua("level.camera.distance"), "9");
}

#[test]
fn it_starts_again_if_its_wait_is_gone_or_a_local_is_missing() {
    let without_wait = SCENE.replace("        wait(1)\n", "");
    let with_local = SCENE.replace("\"round \"", "name");
    for (edited, reason) in [(without_wait, "the wait that it was at is gone"), (with_local, "needs `name`")] {
        let mut game = scene_after(90);
        let warnings = warnings_of_saving(&mut game, &edited);
        assert!(
            matches!(&warnings[..], [only] if only.contains("starts again") && only.contains(reason)),
            "{warnings:?}"
        );
        assert_eq!(game.said(), ["one"]);
        assert_eq!(game.lua("level.camera.distance"), "3");
    }
}

#[test]
fn a_replay_from_before_a_save_goes_on_with_the_new_words_too() {
    let mut game = scene_after(30);
    let snapshot = game.runtime.snapshot();
    game.edit("a.lua", "two", "deux");
    game.run(30);
    assert_eq!(game.said(), ["deux Ada"]);
    game.runtime.restore(&snapshot);
    game.run(30);
    assert_eq!(game.said(), ["deux Ada"]);
}

#[test]
fn a_task_that_fails_goes_on_from_its_wait_once_it_is_mended() {
    let mut game = scene_after(30);
    game.edit("a.lua", "\"two \" .. name", "\"two \" .. name .. nil");
    game.run(40);
    assert!(game.said()[0].starts_with("error"));
    game.edit("a.lua", " .. nil", "");
    assert_eq!(game.said(), ["two Ada"]);
}

#[test]
fn a_save_of_an_overridden_key_goes_beneath() {
    let mut game = scene_after(30);
    game.edit("a.ron", "script", "camera: (distance: 20), script");
    assert_eq!(game.lua("level.camera.distance"), "3");
    game.run(180);
    assert_eq!(game.lua("level.camera.distance"), "20");
}

#[test]
fn what_a_save_adds_to_on_start_is_missed_until_it_starts_afresh() {
    let script = "local it = {}\nfunction it:on_start()\nend\nfunction it:on_tick()\nend\nreturn it";
    let mut game = Game::new(&[("a.ron", r#"Level(entities: [(name: "it", script: "a.lua")])"#), ("a.lua", script)]);
    let edited = script.replace("start()", "start() self.state.n = 0").replace("tick()", "tick() self.state.n += 1");
    game.save("a.lua", &edited);
    game.run(1);
    let output = game.runtime.take_output();
    assert!(
        matches!(&output[..], [crate::script::Output::Error(it)] if it.hint.contains("Start afresh")),
        "{output:?}"
    );
    game.lua("level:find('it'):start_afresh()");
    game.run(3);
    assert_eq!(game.lua("level:find('it').state.n"), "3");
}

#[test]
fn a_task_that_is_begun_inside_a_block_belongs_to_the_method_round_it() {
    let script = "local a = {}
local function later(word) wait(0.1) print(word) end
function a:speak() for round = 1, 1 do later(round) end end
return a";
    let mut game = Game::new(&[("a.ron", r#"Level(entities: [(name: "bird", script: "a.lua")])"#), ("a.lua", script)]);
    game.lua("level:find('bird'):speak()");
    assert_eq!([game.id("bird"), crate::id::EntityId::LEVEL].map(|id| game.runtime.scripts.tasks(id).len()), [1, 0]);
}
