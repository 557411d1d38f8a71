//! What stands on a ground, and its copies, through saves and `--set`. Chains that are long, and those that close.

use super::{Game, assert_near};
use crate::level::{Assets, DEEPEST, Level};
use crate::runtime::Runtime;
use std::collections::BTreeMap;
use std::sync::Arc;

const HOME: &str = r#"Level(gravity: (0, 0, 0), entities: [
    (name: "home", shape: Sphere(radius: 5)),
    (name: "flag", on: "home", position: (0, 0, 5)),
    (name: "gem", on: "home", lift: 1, tags: ["gem"], copies: Scatter(count: 4)),
])"#;

fn load(text: &str) -> Result<Arc<Level>, Vec<String>> {
    let files = BTreeMap::from([("a.ron".to_owned(), Arc::<[u8]>::from(text.as_bytes()))]);
    let level = Level::load(&Assets::new(Arc::new(files)), "a.ron");
    level.map_err(|errors| errors.into_iter().map(|it| it.message).collect())
}

#[test]
fn a_new_radius_takes_everything_along_and_what_was_collected_stays_collected() {
    let mut game = Game::of(HOME);
    game.run(1);
    game.lua("level:find('gem/2'):despawn()");
    let way = game.position("gem/3").normalize();
    game.edit("a.ron", "radius: 5", "radius: 9");
    assert_near(game.position("flag"), (0.0, 0.0, 9.0), 1e-4);
    assert_near(game.position("gem/3"), way * 10.0, 1e-3);
    game.edit("a.ron", "count: 4", "count: 6");
    assert_eq!(game.lua("#level:tagged('gem'), level:find('gem/2')"), "5\tnil");
    assert_near(game.position("gem/3"), way * 10.0, 1e-3);
    game.edit("a.ron", "count: 6", "count: 1");
    assert_eq!(game.lua("#level:tagged('gem')"), "1");
}

#[test]
fn renaming_a_ground_leaves_a_player_where_it_has_walked_to() {
    let level = HOME.replace("(name: \"flag\",", "(name: \"hero\", character: (),");
    let mut game = Game::of(&level);
    game.lua("level:find('hero').position = vec(20, 0, 0)");
    game.save("a.ron", &level.replace("\"home\"", "\"earth\""));
    assert_near(game.position("hero"), (20.0, 0.0, 0.0), 1e-4);
}

#[test]
fn a_setting_places_things_as_the_same_text_would() {
    let settings = ["home.shape.radius=7", "gem.copies.count=6", "gem.lift=2"].map(|it| it.parse().unwrap());
    let set = Game { runtime: Runtime::new(load(HOME).unwrap(), &settings).unwrap().0 };
    let written = HOME.replace("radius: 5", "radius: 7").replace("count: 4", "count: 6").replace("lift: 1", "lift: 2");
    let written = Game::of(&written);
    for name in ["flag", "gem/1", "gem/6"] {
        assert_near(set.position(name), written.position(name), 1e-3);
    }
    assert!((set.position("gem/6").length() - 9.0).abs() < 1e-3);
}

#[test]
fn a_chain_that_is_too_deep_is_not_called_a_cycle() {
    let chain = |length: usize, link: &dyn Fn(usize) -> String| (0..length).map(link).collect::<String>();
    let parents = |length: usize, last: &str| {
        let links = chain(length, &|at| format!("(name: \"e{at}\", parent: \"e{}\"),", at + 1));
        load(&format!("Level(entities: [{links} (name: \"e{length}\", {last})])")).err()
    };
    let prefabs = |length: usize, link: &str, last: &str| {
        let links = chain(length, &|at| format!("\"p{at}\": {},", link.replace('@', &format!("\"p{}\"", at + 1))));
        load(&format!("Level(prefabs: {{ {links} \"p{length}\": ({last}) }})")).err()
    };
    let says = |errors: Option<Vec<String>>, words: &str| {
        assert!(errors.as_ref().is_some_and(|all| all.iter().all(|it| it.contains(words))), "{errors:?}");
    };
    assert_eq!(parents(DEEPEST, ""), None);
    says(parents(DEEPEST + 1, ""), "deep");
    says(parents(DEEPEST / 2, "parent: \"e0\""), "itself");
    assert!(parents(3 * DEEPEST, "parent: \"e0\"").unwrap().iter().any(|it| it.contains("itself")));
    for (link, closing) in [("(prefab: @)", "itself"), ("(children: [(prefab: @)])", "own children")] {
        assert_eq!(prefabs(DEEPEST - 1, link, ""), None);
        says(prefabs(DEEPEST + 2, link, ""), "deep");
        let last = link.replace('@', "\"p0\"");
        says(prefabs(3, link, &last[1..last.len() - 1]), closing);
    }
}

#[test]
fn what_a_script_has_moved_is_stood_again_from_there_until_a_save_moves_it() {
    let mut game = Game::of(HOME);
    game.run(1);
    game.lua("level:find('flag').position = vec(5, 0, 0)");
    game.edit("a.ron", "radius: 5", "radius: 9");
    assert_near(game.position("flag"), (9.0, 0.0, 0.0), 1e-4);
    game.lua("level:find('flag').rotation = vec(90, 0, 0) level:find('flag').lift = 1");
    assert_near(game.position("flag"), (10.0, 0.0, 0.0), 1e-4);
    assert_near(game.read(game.id("flag"), "up").triple().unwrap(), (0.0, 0.0, 1.0), 1e-4);
    game.edit("a.ron", "(0, 0, 5)", "(0, -5, 0)");
    assert_near(game.position("flag"), (0.0, -10.0, 0.0), 1e-4);
    assert_near(game.read(game.id("flag"), "up").triple().unwrap(), (0.0, -1.0, 0.0), 1e-4);
}

#[test]
fn spawned_copies_go_through_a_save_as_placed_ones_do() {
    let mut game = Game::of(
        r#"Level(prefabs: { "ring": (tags: ["coin"], copies: Ring(count: 3, radius: 2), children: [(name: "rim")]) },
            entities: [(name: "placed", prefab: "ring")])"#,
    );
    game.run(1);
    game.lua("level:spawn('ring', { name = 'spawned' })");
    game.lua("for _, name in ipairs({ 'placed', 'spawned' }) do level:find(name):child('2'):despawn() end");
    let first = game.id("spawned/1");
    for (from, to, count) in [("radius: 2", "radius: 3", 4), ("count: 3", "count: 4", 6), ("\"rim\"", "\"edge\"", 6)] {
        assert_eq!(game.id("spawned/1"), first);
        game.edit("a.ron", from, to);
        assert_eq!(game.lua("#level:tagged('coin'), level:find('spawned/2')"), format!("{count}\tnil"));
        assert_near(game.position("spawned/1"), (3.0, 0.0, 0.0), 1e-4);
    }
    assert_eq!(game.lua("level:find('spawned'):child('4/edge').name"), "\"spawned/4/edge\"");
    game.edit("a.ron", "copies: Ring(count: 4, radius: 3), ", "");
    assert_eq!(game.lua("#level:tagged('coin')"), "4");
}
