//! Clips, sounds and particles.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::{Kind, PlayOptions, Record, SoundOptions, Typed, paths};
use crate::script::cues::{Burst, Cue, SoundCue};
use crate::script::host::Host;
use crate::script::vm::handle::handle;
use crate::world::components::animation;
use mlua::{Lua, MultiValue, Table};

const PLAY_SOUND: Method = Method {
    name: "play_sound",
    parameters: "file: string, options?: SoundOptions",
    returns: "",
    doc: "Plays an Ogg Vorbis, WAV or MP3 file once, from its place.",
    changes: true,
    run: play_sound,
};

pub const ENTITY_METHODS: &[Method] = &[
    Method {
        name: "animate",
        parameters: "clip?: string, options?: PlayOptions",
        returns: "Task",
        doc: "Plays one of its model's clips once, and then sends `animation_end`. With no clip, it stops the last.",
        changes: true,
        run: |call| {
            let clip = call.optional(0, Call::text)?;
            let options =
                PlayOptions::from_value(&call.checked(1, Kind::Optional(&Kind::Record(PlayOptions::schema)))?);
            animation::animate(&mut *call.world_mut()?, call.id, clip.as_deref(), &options)?;
            call.world_mut()?.activities.finish(call.id, animation::ACTIVITY, Vec::new());
            call.give_task(clip.map(|_| animation::ACTIVITY))
        },
    },
    PLAY_SOUND,
    Method {
        name: "burst",
        parameters: "count: integer",
        returns: "",
        doc: "Throws that many particles at once from its `emitter`. They outlast it.",
        changes: true,
        run: burst,
    },
];

pub const LEVEL_METHODS: &[Method] =
    &[Method { doc: "Plays an Ogg Vorbis, WAV or MP3 file once, from everywhere.", ..PLAY_SOUND }];

fn play_sound(call: &Call) -> mlua::Result<MultiValue> {
    let path = paths::join(&call.host.folder(call.lua), &call.text(0)?);
    let options = SoundOptions::from_value(&call.checked(1, Kind::Optional(&Kind::Record(SoundOptions::schema)))?)?;
    let world = call.world_mut()?;
    let source = (call.id != EntityId::LEVEL).then(|| (call.id, world.pose(call.id).translation));
    add(call.host, Cue::Sound(SoundCue { sound: world.level.assets.sound(&path)?, source, options, tick: world.tick }));
    drop(world);
    call.give(())
}

fn burst(call: &Call) -> mlua::Result<MultiValue> {
    let count = call.amount(0)?.round() as u32;
    let (id, world) = (call.id, call.world_mut()?);
    if world[id].def.emitter.is_none() {
        let message = format!("`{}` has no `emitter` to burst from", world.label(id));
        return Err(Problem::new(message, "give it one that makes none by itself: `emitter: (rate: 0)`").into());
    }
    add(
        call.host,
        Cue::Burst(Burst { id, def: world[id].def.clone(), pose: world.pose(id), count, time: world.time() }),
    );
    drop(world);
    call.give(())
}

fn add(host: &Host, cue: Cue) {
    host.outbox.cues.borrow_mut().add(cue, host.vm.test_modules.borrow().is_some());
}

/// For `t:sounds()`. Paths are as the calling file would write them.
pub fn sounds_heard(lua: &Lua, host: &Host) -> mlua::Result<Table> {
    let (list, folder) = (lua.create_table()?, host.folder(lua));
    for cue in &host.outbox.cues.borrow().heard {
        let sound = lua.create_table_from([("file", paths::relative(&folder, &cue.sound.path))])?;
        sound.set("tick", cue.tick)?;
        sound.set("entity", cue.source.map(|(id, _)| handle(id)))?;
        list.push(sound)?;
    }
    Ok(list)
}
