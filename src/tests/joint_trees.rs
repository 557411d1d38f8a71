//! Random trees of children and joints, which are teleported, despawned and resized.

use super::{Game, seeded};
use crate::geometry::Vec3;
use proptest::prelude::*;

const KINDS: [&str; 6] = ["Hinge", "Slider", "Ball", "Fixed", "Rope", "Spring"];

#[derive(Clone, Debug)]
struct Part {
    is_body: bool,
    /// Picks an earlier part to be attached to.
    parent: usize,
    /// Each joint's kind, and a pick of any other part.
    joints: Vec<(usize, usize)>,
}

fn parts() -> impl Strategy<Value = Vec<Part>> {
    let part = (any::<bool>(), 0..64usize, prop::collection::vec((0..6usize, 0..64usize), 0..3));
    prop::collection::vec(part.prop_map(|(is_body, parent, joints)| Part { is_body, parent, joints }), 2..9)
}

fn place(index: usize) -> Vec3 {
    Vec3::new(index as f32 * 1.5, (index % 3) as f32, (index % 2) as f32)
}

/// Every part but the first is attached to an earlier one, or is a body with a first joint of `link` to one.
fn level(parts: &[Part], gravity: f32, link: impl Fn(&Part) -> usize) -> String {
    let entity = |(index, part): (usize, &Part)| {
        let parent = part.parent % index.max(1);
        let keys = match (part.is_body, index) {
            (false, 0) => String::new(),
            (false, _) => format!("parent: \"p{parent}\""),
            (true, _) => {
                let others = part.joints.iter().map(|(kind, to)| (*kind, to % parts.len()));
                let joints = [(link(part), parent)].into_iter().chain(others).filter(|(_, to)| *to != index);
                let joint = |(name, (kind, to)): (usize, (usize, usize))| {
                    format!("\"j{name}\": {}(to: \"p{to}\"),", KINDS[kind])
                };
                format!("body: (), joints: {{ {} }}", joints.enumerate().map(joint).collect::<String>())
            }
        };
        let Vec3 { x, y, z } = place(index) - if part.is_body { Vec3::ZERO } else { place(parent) };
        format!("(name: \"p{index}\", position: ({x}, {y}, {z}), shape: Sphere(radius: 0.3), {keys}),")
    };
    format!(
        "Level(gravity: (0, {gravity}, 0), entities: [{}])",
        parts.iter().enumerate().map(entity).collect::<String>()
    )
}

proptest! {
    #![proptest_config(seeded(450))]

    #[test]
    fn a_teleported_tree_arrives_whole_and_at_rest(parts in parts(), ticks in 1..4u32) {
        // Each hangs by a joint that a teleport tears, which a spring or a slider need not be.
        let mut game = Game::of(&level(&parts, 0.0, |part| [0, 2, 3, 4][part.parent % 4]));
        game.run(ticks);
        game.lua("level:find('p0').position = vec(40, -30, 20)");
        game.run(10);
        for index in 0..parts.len() {
            let offset = game.position(&format!("p{index}")) - place(index);
            prop_assert!(offset.distance(Vec3::new(40.0, -30.0, 20.0)) < 0.02, "p{index} has gone {offset}");
        }
    }

    #[test]
    fn no_change_to_a_tree_crashes_it_or_flings_it_away(
        parts in parts(),
        changes in prop::collection::vec((0..64usize, 0..8usize, 0..3u32), 1..10),
    ) {
        let mut game = Game::of(&level(&parts, -10.0, |part| part.parent % 6));
        for (index, change, ticks) in changes {
            let change = [
                "it.position = it.position + vec(9, 3, -4)",
                "it.position = it.position + vec(0.2, 0, 0.1)",
                "it.rotation = vec(30, 100, 0)",
                "it:despawn()",
                "it.shape = Sphere { radius = 0.6 }",
                "it.shape = Box { size = vec(0.2, 0.5, 0.1) }",
                "if it.body then it.mode = it.mode == 'still' and 'falling' or 'still' end",
                "if it.body then it:respawn() end",
            ][change];
            game.lua(&format!("local it = level:find('p{}') if it then {change} end", index % parts.len()));
            game.run(ticks);
        }
        game.run(10);
        prop_assert_eq!(game.said(), Vec::<String>::new());
        // Half a second's fall gives 5 m/s, and a spring of 100 N/m that is stretched by 50 m gives 1 kg 500 m/s.
        let world = game.runtime.world();
        // A child has no mass, and may have been sent to the end of a long lever.
        for entity in world.entities().filter(|it| it.is_simulated()) {
            let has_springs = world.physics.joints().any(|(_, joint)| joint.kind == crate::level::JointKind::Spring);
            let speed = world.physics[entity.id].velocity.length();
            prop_assert!(speed < if has_springs { 1000.0 } else { 60.0 }, "{} goes at {speed}", world.label(entity.id));
        }
    }
}
