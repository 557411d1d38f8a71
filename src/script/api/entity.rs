//! What an entity can be told to do.

use super::call::{Call, Method};
use crate::script::calls::field_direction;
use crate::script::vm::handle::{handle, to_vector};
use crate::world::components::{actor, magnet, mover, pose};

pub const METHODS: &[Method] = &[
    Method {
        name: "to_local",
        parameters: "point: Vector",
        returns: "Vector",
        doc: "A point of the world, in this entity's frame.",
        changes: false,
        run: |call| call.give(to_vector(call.world()?.pose(call.id).inverse_transform_point(call.vector(0)?))),
    },
    Method {
        name: "to_world",
        parameters: "point: Vector",
        returns: "Vector",
        doc: "A point of this entity's frame, in the world.",
        changes: false,
        run: |call| call.give(to_vector(call.world()?.pose(call.id).transform_point(call.vector(0)?))),
    },
    Method {
        name: "has_tag",
        parameters: "tag: string",
        returns: "boolean",
        doc: "Whether it has the tag. A despawned entity still answers.",
        changes: false,
        run: |call| {
            let (world, tag) = (call.host.world()?, call.text(0)?);
            call.give(world.last_def(call.id).is_some_and(|def| def.has_tag(&tag)))
        },
    },
    Method {
        name: "child",
        parameters: "name: string",
        returns: "Entity?",
        doc: "The entity of that name among its `children`.",
        changes: false,
        run: |call| call.give(call.world()?.child(call.id, &call.text(0)?).map(handle)),
    },
    Method {
        name: "impulse",
        parameters: "impulse: Vector",
        returns: "",
        doc: "Changes its velocity by this many kg·m/s, divided by its mass.",
        changes: true,
        run: |call| call.give(actor::impulse(&mut *call.world_mut()?, call.id, call.vector(0)?)?),
    },
    Method {
        name: "move_by",
        parameters: "offset: Vector",
        returns: "Vector",
        doc: "Moves it at once by a sweep, and returns how far it got. It keeps its ground and its velocity, and stops at walls.",
        changes: true,
        run: |call| {
            drop(call.world_mut()?);
            let scripted = |id, point| field_direction(call.host, id, point);
            call.give(to_vector(pose::move_by(&call.host.world, call.id, call.vector(0)?, &scripted)))
        },
    },
    Method {
        name: "despawn",
        parameters: "",
        returns: "",
        doc: "Removes it, and what is attached to it. Doing so twice is harmless.",
        changes: true,
        run: |call| {
            let gone = call.host.world_mut()?.despawn(call.id);
            call.host.budget.spend(gone.len() as u64 * 50).ok();
            call.give(())
        },
    },
    Method {
        name: "steer",
        parameters: "direction: Vector",
        returns: "",
        doc: "Steers a character or a ball along a world direction up to 1 long, until it is changed. Zero stops it, or hands a player back to the stick.",
        changes: true,
        run: |call| call.give(actor::steer(&mut *call.world_mut()?, call.id, call.vector(0)?)?),
    },
    Method {
        name: "jump",
        parameters: "",
        returns: "",
        doc: "Jumps to full height, if it stands on something or is about to.",
        changes: true,
        run: |call| call.give(actor::jump(&mut *call.world_mut()?, call.id)?),
    },
    Method {
        name: "crouch",
        parameters: "crouching: boolean",
        returns: "",
        doc: "Keeps a character crouching, or lets it stand as soon as there is room.",
        changes: true,
        run: |call| {
            let is_crouching = call.argument(0).as_boolean().ok_or_else(|| call.refuse(0, "true or false"))?;
            call.give(actor::crouch(&mut *call.world_mut()?, call.id, is_crouching)?)
        },
    },
    Method {
        name: "move_to_key",
        parameters: "index: integer",
        returns: "Task",
        doc: "Plays its path to that key, forward or back, and stops there.",
        changes: true,
        run: |call| {
            mover::move_to_key(&mut *call.world_mut()?, call.id, call.amount(0)?)?;
            call.give_task(Some(mover::ACTIVITY))
        },
    },
    Method {
        name: "engage_magnet",
        parameters: "",
        returns: "boolean",
        doc: "Engages its magnet, if it is within the window after a touch. Returns whether it is engaged.",
        changes: true,
        run: |call| call.give(magnet::engage_magnet(&mut *call.world_mut()?, call.id)?),
    },
    Method {
        name: "release_magnet",
        parameters: "",
        returns: "",
        doc: "Lets go.",
        changes: true,
        run: |call| {
            magnet::release_magnet(&mut *call.world_mut()?, call.id);
            call.give(())
        },
    },
    Method {
        name: "set_checkpoint",
        parameters: "position?: Vector",
        returns: "",
        doc: "Sets where `respawn` puts it: that position, or else where it is now, which moves with what it stands on.",
        changes: true,
        run: |call| {
            call.give(actor::set_checkpoint(&mut *call.world_mut()?, call.id, call.optional(0, Call::vector)?)?)
        },
    },
    Method {
        name: "respawn",
        parameters: "",
        returns: "",
        doc: "Puts a body or a character at rest at its checkpoint, or where it started.",
        changes: true,
        run: |call| call.give(actor::respawn(&mut *call.world_mut()?, call.id)?),
    },
];
