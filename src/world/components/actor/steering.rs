//! From the stick to what an actor is asked to do.

use crate::level::FieldSource;
use crate::movement::{Controls, Intent, Surroundings};
use crate::world::components::prelude::*;

impl World {
    fn controls(&self, id: EntityId) -> Controls {
        let input = &self.input;
        match self[id].def.player && self[id].def.controlled {
            true => Controls {
                stick: self.stick(),
                jump_held: input.reaches_game("jump"),
                crouch: input.reaches_game("crouch"),
                ..Controls::default()
            },
            false => Controls::default(),
        }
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
