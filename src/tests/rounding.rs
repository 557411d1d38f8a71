//! What is too far out for its speed to move it is reported, once.

use super::Game;

#[test]
fn what_is_too_far_out_to_move_is_reported() {
    // Positions at 2.5 km are 0.24 mm apart. A body takes 240 steps in a second, and the others 60.
    for (keys, speed) in [("body: ()", 2.5), ("mode: Projectile", 0.6), ("", 0.6)] {
        let level =
            format!("Level(gravity: (0, 0, 0), entities: [(name: \"probe\", shape: Sphere(radius: 1), {keys})])");
        let mut game = Game::of(&level);
        game.lua("local it = level:find('probe') it.position, it.velocity = vec(2500, 0, 0), vec(1, 0, 0)");
        game.run(20);
        assert_eq!(game.said(), Vec::<String>::new());
        game.lua(&format!("level:find('probe').velocity = vec({speed} / 100, 0, 0)"));
        game.run(40);
        let warning = format!("warning: `probe` is 2500 m from the origin, where {speed} cm/s is too slow to move it");
        assert_eq!(game.said(), [warning], "{keys}");
    }
}
