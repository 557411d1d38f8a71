//! Reading input, quitting, and tweens.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::level::{Bindings, Ease, Kind, Typed};
use crate::script::properties::convert;
use crate::world::components::tweens;
use mlua::MultiValue;

pub const LEVEL_METHODS: &[Method] = &[
    Method {
        name: "held",
        parameters: "action: string",
        returns: "boolean",
        doc: "Whether `jump`, `crouch`, `magnet` or one of the level's own actions is held down.",
        changes: false,
        run: |call| {
            let (action, world) = (call.text(0)?, call.world()?);
            if action.starts_with("move_") || action.starts_with("look_") {
                let hint = "moving is in `level.stick`, and looking in the player's `heading`";
                world.check_action(&action).map_err(|it| Problem::new(&it.message, hint))?;
            }
            world.check_action(&action)?;
            call.give(world.input.reaches_game(&action))
        },
    },
    Method {
        name: "button",
        parameters: "action: string",
        returns: "string?, string?",
        doc: "The name of the first key or mouse button that an action is on, and that of its first pad button.",
        changes: false,
        run: |call| {
            let (action, bindings) = (call.text(0)?, Bindings::of(&call.world()?.settings));
            if bindings.0.iter().all(|(known, _)| **known != action) {
                call.world()?.check_action(&action)?;
            }
            let first = |is_pad| bindings.buttons(&action).iter().find(|it| it.starts_with("Pad") == is_pad).cloned();
            call.give((first(false), first(true)))
        },
    },
    Method {
        name: "quit",
        parameters: "",
        returns: "",
        doc: "Ends the game when this tick ends.",
        changes: true,
        run: |call| {
            call.world_mut()?.flow.is_quitting = true;
            call.give(())
        },
    },
];

pub const METHODS: &[Method] = &[Method {
    name: "tween",
    parameters: "path: string, to: number|Vector|string, seconds: number, ease?: \"linear\"|\"in\"|\"out\"|\"in_out\"",
    returns: "Task",
    doc: "Moves a number, vector or colour property to a new value, in place of any tween of it.",
    changes: true,
    run: tween,
}];

fn tween(call: &Call) -> mlua::Result<MultiValue> {
    let (path, seconds) = (call.text(0)?, call.amount(2)?);
    let steps: Vec<&str> = path.split('.').collect();
    let (kind, name) = (tweens::tween_kind(&*call.world()?, call.id, &steps), steps[steps.len() - 1]);
    let to = convert::to_value(&call.data(1)?, kind.map_err(|problem| problem.about(name))?, name, "")?;
    let ease = Option::from_value(&call.checked(3, Kind::Optional(&Kind::Choice(Ease::choice)))?)?;
    let activity = tweens::tween(&mut *call.world_mut()?, call.id, &steps, to, seconds, ease.unwrap_or(Ease::Linear))?;
    crate::script::calls::start_waiting(call.host);
    call.give_task(activity)
}
