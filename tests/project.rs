//! `plumb.ron`, as the commands see it.

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, project};

const FLOOR: &str =
    r#"(shape: Box(size: (9, 1, 9))), (name: "hero", player: true, character: (), position: (0, 1.4, 0))"#;
const TELL: &str = r#"return { on_start = function(self)
    local actions = self.actions
    print(self.name, self.gravity.y, self.camera.distance, self.camera.fov, actions.dash[1], actions.fire and actions.fire[1])
end }"#;

#[test]
fn defaults_lie_under_each_level_s_own_keys() {
    let game = project(&[
        (
            "plumb.ron",
            r#"Project(name: "Moons", start: "worlds/a/one.ron", defaults: (
                script: "tell.lua", include: ["kit.ron"], gravity: (0, -3, 0), camera: (distance: 20, fov: 40),
                actions: { "dash": ["Q"] }, entities: [(name: "everywhere")],
            ))"#,
        ),
        ("tell.lua", TELL),
        ("kit.ron", r#"Level(prefabs: { "rock": (shape: Sphere(radius: 1)) })"#),
        (
            "worlds/a/one.ron",
            r#"Level(name: "One", camera: (fov: 50), actions: { "fire": ["F"] }, entities: [(prefab: "rock")])"#,
        ),
        ("levels/main.ron", r#"Level(name: "Main", script: None)"#),
    ]);
    let (game, one) = (game.path(), "One\t-3\t20\t50\tQ\tF");
    expect(game, &["check"], 0, "0 errors, 0 warnings");
    expect(game, &["check", "kit.ron", "plumb.ron"], 0, "0 errors, 0 warnings");
    for arguments in [&["run"][..], &["run", "."], &["run", "plumb.ron"], &["run", "worlds/a/one.ron"]] {
        expect(game, arguments, 0, one);
    }
    expect(&game.join("worlds/a"), &["run", "one.ron"], 0, one);
    expect(&game.join("worlds"), &["run"], 0, one);
    assert!(!expect(game, &["run", "levels/main.ron", "--json"], 0, "everywhere").contains("Main\t"));
}

#[test]
fn a_slip_is_reported_once_at_its_line_in_the_project_s_file() {
    for (text, message) in [
        ("Project(\n  nmae: \"A\")", "did you mean `name`?"),
        ("Project(\n  start: \"mian.ron\")", "did you mean `main.ron`?"),
        ("Project(defaults: (\n  gravty: (0, 0, 0)))", "did you mean `gravity`?"),
        ("Project(defaults: (\n  actions: { \"dash\": [\"Spcae\"] }))", "did you mean `Space`?"),
        ("Project(defaults: (\n  script: \"gone.lua\"))", "no such file"),
        ("Project(\n  defaults: 3)", "keys in round brackets"),
        ("Project(\n  version: 2, new: 1)", "update Plumb"),
        ("\nPorject()", "did you mean `Project`?"),
        ("Project(\n  name = \"A\")", "colon"),
    ] {
        let game = project(&[("plumb.ron", text), ("main.ron", "Level()"), ("other.ron", "Level()")]);
        let said = expect(game.path(), &["check"], 2, "1 error,");
        assert!(said.contains("plumb.ron:2:") && said.contains(message), "{said}");
        expect(game.path(), &["run"], 2, message);
    }
}

#[test]
fn a_level_may_be_called_plumb_ron() {
    let game = project(&[("plumb.ron", &format!("Level(entities: [{FLOOR}])")), ("main.ron", "Level()")]);
    expect(game.path(), &["check"], 0, "0 errors");
    expect(game.path(), &["run", "plumb.ron", "--json"], 0, "hero");
    assert!(!expect(game.path(), &["run", "--json"], 0, "600").contains("hero"));
}
