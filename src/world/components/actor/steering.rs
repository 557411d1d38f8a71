//! From the stick to what an actor is asked to do.

use crate::geometry::{Quat, frame};
use crate::level::{CameraControls, EntityName, FieldSource};
use crate::movement::{Controls, Intent, Surroundings};
use crate::world::components::prelude::*;

impl World {
    pub(super) fn controls(&self, id: EntityId) -> Controls {
        let (def, input) = (&self[id].def, &self.input);
        let plane = def.character.as_ref().and_then(|character| Some(character.plane?.normalize()));
        if !(def.player && def.controlled) {
            return Controls { plane, ..Controls::default() };
        }
        let (jump_held, crouch) = (input.reaches_game("jump"), input.reaches_game("crouch"));
        Controls { stick: self.stick(), jump_held, crouch, view: self.view_for_stick(), plane }
    }

    /// The view that the stick is relative to. The camera behind the player already looks along its heading.
    fn view_for_stick(&self) -> Option<Quat> {
        let camera = Some(&self.settings.camera).filter(|camera| camera.controls == CameraControls::Screen)?;
        let pose =
            |name: &Option<EntityName>| Some(self.physics.get(self.resolve(EntityId::LEVEL, &name.as_ref()?.0)?)?.pose);
        let from = pose(&camera.from)?;
        let Some(ahead) = pose(&camera.look_at).and_then(|it| (it.translation - from.translation).try_normalize())
        else {
            return Some(from.rotation);
        };
        Some(frame::standing(frame::level(from.rotation * Vec3::Y, ahead), ahead))
    }

    pub(in crate::world) fn set_heading(&mut self, id: EntityId, heading: Vec3) -> Result<(), Problem> {
        let pilot = &mut self.actor_or_problem(id, "be given a heading")?.pilot;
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
    pub(in crate::world) fn intent(&self, id: EntityId, vertical: Vec3) -> Intent {
        self.actors[id].pilot.intent(vertical, &self.controls(id))
    }

    /// Keeps an actor's course through a change of up. `before` is its up of a tick ago.
    pub(in crate::world) fn keep_course(&mut self, id: EntityId, before: Vec3, surroundings: &Surroundings) {
        let pilot = &self.actors[id].pilot;
        let Some(vertical) = surroundings.vertical().filter(|new| pilot.goal.is_some() || pilot.up.dot(*new) < 0.0)
        else {
            return;
        };
        let field = surroundings.source.and_then(|source| self.get(source)?.def.field.as_ref());
        let walks_its_surface = field.is_some_and(|it| it.source == FieldSource::Surface) && self.base(id).is_some();
        let is_in_corner = walks_its_surface || self[id].mode == Mode::Spider || self.attached_to(id).is_some();
        let controls = self.controls(id);
        let stick = if controls.view.is_some() { [0.0; 2] } else { controls.stick };
        self.actors[id].pilot.follow(before, vertical, stick, is_in_corner);
    }
}
