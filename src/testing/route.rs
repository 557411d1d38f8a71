//! A route as a test that a person could have written.

use super::capture::lua::quoted;
use crate::id::EntityId;
use crate::runtime::{Entry, Runtime};
use crate::search::Route;

/// `level` is the level's path as the test's file would write it. The runtime must be where the route begins.
pub fn route_test(runtime: &mut Runtime, route: &Route, goal: EntityId, level: &str) -> String {
    let (name, has_shape) = (runtime.world().label(goal), runtime.world().physics[goal].geometry.is_some());
    let mut lines = vec![format!("local goal = level:find({})", quoted(&name)), "local player".into()];
    let spans: Vec<_> = route.changes().filter(|(_, ticks)| *ticks > 0).collect();
    for (index, (entries, ticks)) in spans.iter().enumerate() {
        for entry in entries {
            lines.extend(match entry {
                Entry::Stick([right, forward]) => Some(format!("t:move({right}, {forward})")),
                Entry::Action(action, true) => Some(format!("t:press({})", quoted(action))),
                Entry::Action(action, false) if index > 0 => Some(format!("t:release({})", quoted(action))),
                _ => None,
            });
        }
        // The goal may load another level, or the player may have become another on the way.
        if index + 1 == spans.len() && has_shape {
            lines.extend((*ticks > 1).then(|| format!("t:ticks({})", ticks - 1)));
            lines.extend(["player = level.player".into(), "t:ticks(1)".into()]);
        } else {
            lines.push(format!("t:ticks({ticks})"));
        }
    }
    let mut heading = "-- A route that `plumb explore` found. It fails if the level changes under it, where `t:reach` would find another.\n".to_owned();
    if has_shape {
        heading += MET;
        lines.push("assert(has_met(t, player, goal), \"the route no longer gets there\")".into());
    } else {
        let end = runtime.speculate(|runtime| {
            route.play(runtime);
            runtime.world().player().map(|player| runtime.world().pose(player).translation)
        });
        lines.drain(..2);
        lines.extend(
            end.map(|at| format!("t:near(level.player.position, vec({:.2}, {:.2}, {:.2}), 0.1)", at.x, at.y, at.z)),
        );
    }
    let title = quoted(&format!("{name} can be reached"));
    format!("{heading}\ntest({title}, {}, function(t)\n    {}\nend)\n", quoted(level), lines.join("\n    "))
}

const MET: &str = r#"
local function has_met(t, player, goal)
    for _, kind in ipairs({ "touch", "touching", "bump", "landed", "hit_wall" }) do
        for _, event in ipairs(t:events(kind, player)) do
            if event.other == goal then
                return true
            end
        end
    end
    return player.base == goal
end
"#;
