//! Text and lines on the screen.

use super::call::{Call, Method};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::Vec3;
use crate::level::schema::{AMOUNT, Property, Schema, between};
use crate::level::{Kind, Value};
use crate::world::{Anchor, Label, Line};
use mlua::MultiValue;

pub const METHODS: &[Method] = &[
    Method {
        name: "show",
        parameters: "key: string, text: string|number, options?: TextOptions",
        returns: "",
        doc: "Puts text or a counter on the screen, in place of any shown under the same key.",
        changes: true,
        run: show,
    },
    Method {
        name: "hide",
        parameters: "key: string",
        returns: "",
        doc: "Takes the text shown under that key off the screen.",
        changes: true,
        run: |call| {
            let key = call.text(0)?;
            call.world_mut()?.screen.hide(&key);
            call.give(())
        },
    },
    Method {
        name: "line",
        parameters: "from: Vector, to: Vector, color?: Vector|string, seconds?: number",
        returns: "",
        doc: "Draws a line in the world, for one tick or for that long.",
        changes: true,
        run: |call| {
            let color = call.checked(2, Kind::Optional(&Kind::Color))?.triple().unwrap_or(Vec3::ONE);
            let (ends, seconds) = ([call.vector(0)?, call.vector(1)?], call.optional(3, Call::amount)?.unwrap_or(0.0));
            let mut world = call.world_mut()?;
            let until = world.time() + seconds;
            world.screen.draw(Line { ends, color, until });
            call.give(())
        },
    },
];

pub static TEXT_OPTIONS: Schema = Schema {
    noun: "`options`",
    properties: &[
        Property {
            name: "at",
            kind: Kind::Text,
            unit: "",
            doc: "`top_left`, which is the default, `top`, `top_right`, `center`, `bottom_left`, `bottom` or `bottom_right`.",
        },
        Property { name: "size", kind: Kind::Number(between(0.1, 20.0)), unit: "", doc: "1 is ordinary text." },
        Property { name: "color", kind: Kind::Color, unit: "", doc: "White by default." },
        Property { name: "seconds", kind: AMOUNT, unit: "s", doc: "How long it stays. Left out, until it is hidden." },
    ],
    required: &[],
    defaults: Value::default,
};

fn show(call: &Call) -> mlua::Result<MultiValue> {
    let is_number = call.argument(1).is_number() || call.argument(1).is_integer();
    let (key, text) = (call.text(0)?, if is_number { call.argument(1).to_string()? } else { call.text(1)? });
    let options = call.checked(2, Kind::Optional(&Kind::Record(|| &TEXT_OPTIONS)))?;
    let anchor = match options.part("at") {
        Some(Value::Text(at)) => {
            Anchor::ALL.iter().find(|(_, name)| *name == &**at).map(|(anchor, _)| *anchor).ok_or_else(|| {
                Problem::new(
                    format!("`{at}` is not a place on the screen"),
                    suggest(at, Anchor::ALL.map(|(_, name)| name)),
                )
            })?
        }
        _ => Anchor::TopLeft,
    };
    let number = |key| options.part(key).and_then(Value::number);
    let mut world = call.world_mut()?;
    let until = world.time() + number("seconds").unwrap_or(f64::INFINITY);
    let color = options.part("color").and_then(Value::triple).unwrap_or(Vec3::ONE);
    world.screen.show(Label {
        key: key.into(),
        text: text.into(),
        anchor,
        size: number("size").unwrap_or(1.0) as f32,
        color,
        until,
    })?;
    call.give(())
}
