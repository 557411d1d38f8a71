//! From the stick to what an actor is asked to do.

use crate::geometry::{Quat, frame};
use crate::level::{CameraControls, EntityName, FieldSource};
use crate::movement::{Controls, Intent, Surroundings, view_from};
use crate::world::components::prelude::*;

pub(super) fn controls(world: &World, id: EntityId) -> Controls {
    let (def, input) = (&world[id].def, &world.input);
    let plane = def.character.as_ref().and_then(|character| Some(character.plane?.normalize()));
    if !(def.player && def.controlled) {
        return Controls { plane, ..Controls::default() };
    }
    let (jump_held, crouch) = (input.reaches_game("jump"), input.reaches_game("crouch"));
    Controls { stick: world.stick(), jump_held, crouch, view: view_for_stick(world), plane }
}

/// The view that the stick is relative to. The camera behind the player already looks along its heading.
fn view_for_stick(world: &World) -> Option<Quat> {
    let camera = Some(&world.settings.camera).filter(|camera| camera.controls == CameraControls::Screen)?;
    let pose =
        |name: &Option<EntityName>| Some(world.physics.get(world.resolve(EntityId::LEVEL, &name.as_ref()?.0)?)?.pose);
    Some(view_from(&pose(&camera.from)?, pose(&camera.look_at).map(|target| target.translation)))
}

pub(super) fn set_heading(world: &mut World, id: EntityId, heading: Vec3) -> Result<(), Problem> {
    let pilot = &mut super::actor_or_problem(world, id, "be given a heading")?.pilot;
    if frame::flatten(heading, pilot.up).length() <= heading.length() * 1e-3 {
        return Err(Problem::new(
            "a heading must point across the ground",
            "it cannot be zero, or straight up or down",
        ));
    }
    (pilot.heading, pilot.goal) = (frame::level(heading.normalize(), pilot.up), None);
    Ok(())
}

/// What input or a script asks of an actor, given which way is up for it.
pub fn intent(world: &World, id: EntityId, vertical: Vec3) -> Intent {
    world.actors[id].pilot.intent(vertical, &controls(world, id))
}

/// Keeps an actor's course through a change of up. `before` is its up of a tick ago.
pub fn keep_course(world: &mut World, id: EntityId, before: Vec3, surroundings: &Surroundings) {
    let pilot = &world.actors[id].pilot;
    let Some(vertical) = surroundings.vertical().filter(|new| pilot.goal.is_some() || pilot.up.dot(*new) < 0.0) else {
        return;
    };
    let field = surroundings.source.and_then(|source| world.get(source)?.def.field.as_ref());
    let walks_its_surface = field.is_some_and(|it| it.source == FieldSource::Surface) && world.base(id).is_some();
    let is_in_corner = walks_its_surface || world[id].mode == Mode::Spider || world.attached_to(id).is_some();
    let controls = controls(world, id);
    let stick = if controls.view.is_some() { [0.0; 2] } else { controls.stick };
    world.actors[id].pilot.follow(before, vertical, stick, is_in_corner);
}
