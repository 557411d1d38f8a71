//! Text, images, menus and lines on the screen.

use super::call::{Call, Method};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::Vec3;
use crate::level::FileType;
use crate::level::schema::{AMOUNT, FRACTION, Property, Schema, TRIPLE, between};
use crate::level::{Kind, Text, Value, check, fonts};
use crate::script::state::data::Data;
use crate::world::components::menu;
use crate::world::{Anchor, Fade, Label, Line, Menu, Style};
use mlua::MultiValue;

const MOST_ITEMS: usize = 1000;

pub const METHODS: &[Method] = &[
    Method {
        name: "show",
        parameters: "key: string, text: string|number, options?: TextOptions",
        returns: "",
        doc: "Puts text, an image or a bar on the screen, in place of any shown under the same key.",
        changes: true,
        run: show,
    },
    Method {
        name: "hide",
        parameters: "key: string",
        returns: "",
        doc: "Takes what is shown under that key off the screen, or closes the menu of that key.",
        changes: true,
        run: |call| {
            let key = call.text(0)?;
            let mut world = call.world_mut()?;
            world.screen.hide(&key);
            menu::close_menu(&mut world, &key);
            call.give(())
        },
    },
    Method {
        name: "menu",
        parameters: "key: string, items: string[], options?: MenuOptions",
        returns: "Task",
        doc: "Shows a list to choose from, in place of any other. A choice closes it, and calls the level's `on_menu`. Its task gives the item and its place.",
        changes: true,
        run: menu,
    },
    Method {
        name: "fade",
        parameters: "opacity: number, seconds: number, color?: Vector|string",
        returns: "Task",
        doc: "Covers the world in black or that colour, or with 0 uncovers it. The next level clears it as it begins.",
        changes: true,
        run: |call| {
            let (opacity, seconds) = (call.checked(0, FRACTION)?.number().unwrap_or_default(), call.amount(1)?);
            let color = call.checked(2, Kind::Optional(&Kind::Color))?.triple();
            let mut world = call.world_mut()?;
            world.screen.fade = world.screen.fade.towards(opacity as f32, seconds as f32, color);
            world.activities.finish(call.id, Fade::ACTIVITY, Vec::new());
            drop(world);
            call.give_task((seconds > 0.0).then_some(Fade::ACTIVITY))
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

const fn option(name: &'static str, kind: Kind, doc: &'static str) -> Property {
    Property { name, kind, unit: "", doc }
}

const OFFSET: Property =
    option("offset", TRIPLE, "Moves it to the right and down, in the pixels of a window 720 high.");
const SIZE: Property = option("size", Kind::Number(between(0.1, 20.0)), "1 is ordinary text.");
const OPACITY: Property = option("opacity", FRACTION, "Below 1, it can be seen through.");
const FONT: Property =
    option("font", Kind::File(FileType::Font), "A TrueType or OpenType file, in place of the level's `font`.");
const WIDTH: Kind = Kind::Number(between(1.0, 1e4));

pub static TEXT_OPTIONS: Schema = Schema {
    noun: "`options`",
    properties: &[
        option(
            "at",
            Kind::Text,
            "`top_left`, which is the default, `top`, `top_right`, `left`, `center`, `right`, `bottom_left`, `bottom` or `bottom_right`.",
        ),
        option("over", Kind::Entity, "An entity to float above, in place of `at`."),
        OFFSET,
        SIZE,
        option("width", WIDTH, "That of its bar, or else of its text, or else of its image, in the same pixels."),
        option("color", Kind::Color, "That of its text and its bar. White by default."),
        OPACITY,
        FONT,
        option("image", Kind::File(FileType::Image), "A PNG, JPEG or WebP file, before the text."),
        option("bar", Kind::Number(between(f64::MIN, f64::MAX)), "Adds a bar, which is empty at 0 and full at 1."),
        option("panel", Kind::Any, "`true`, or a colour, puts it on a panel."),
        Property { name: "seconds", kind: AMOUNT, unit: "s", doc: "How long it stays. Left out, until it is hidden." },
    ],
    required: &[],
    defaults: Value::default,
};

pub static MENU_OPTIONS: Schema = Schema {
    noun: "a menu's options",
    properties: &[
        option("title", Kind::Text, "Stands above the items."),
        option("selected", Kind::Whole(between(1.0, MOST_ITEMS as f64)), "The item that is selected first."),
        option("at", Kind::Text, "As for `show`, but `center` by default."),
        OFFSET,
        SIZE,
        option("width", WIDTH, "The least that it has, in the same pixels."),
        option("color", Kind::Color, "That of the title and the selection. Gold by default."),
        OPACITY,
        FONT,
        option("panel", Kind::Any, "The colour behind it, or `false` for none."),
    ],
    required: &[],
    defaults: Value::default,
};

fn number(options: &Value, key: &str) -> Option<f64> {
    options.part(key).and_then(Value::number)
}

fn file(options: &Value, key: &str) -> Option<String> {
    if let Some(Value::File(path)) = options.part(key) { Some(path.clone()) } else { None }
}

fn anchor(at: &str) -> Result<Anchor, Problem> {
    let unknown =
        || Problem::new(format!("`{at}` is not a place on the screen"), suggest(at, Anchor::ALL.map(|it| it.1)));
    Anchor::ALL.iter().find(|(_, name)| *name == at).map(|(anchor, _)| *anchor).ok_or_else(unknown)
}

fn style(call: &Call, options: &Value, usual: Style) -> Result<Style, Problem> {
    let (triple, font) = (|key| options.part(key).and_then(Value::triple), file(options, "font"));
    if let Some(font) = &font {
        fonts::check(&call.world()?.level.assets, font)?;
    }
    Ok(Style {
        anchor: if let Some(Value::Text(at)) = options.part("at") { anchor(at)? } else { usual.anchor },
        offset: triple("offset").unwrap_or_default().truncate().into(),
        size: number(options, "size").unwrap_or(1.0) as f32,
        width: number(options, "width").map(|width| width as f32),
        color: triple("color").unwrap_or(usual.color),
        opacity: number(options, "opacity").unwrap_or(1.0) as f32,
        font,
        panel: match options.part("panel") {
            None => usual.panel,
            Some(Value::Bool(has_one)) => has_one.then_some(Style::PANEL_COLOR),
            Some(color) => check::parse_value(&color.to_ron(""), Kind::Color, "panel", "")?.triple(),
        },
    })
}

fn show(call: &Call) -> mlua::Result<MultiValue> {
    let is_number = call.argument(1).is_number() || call.argument(1).is_integer();
    let (key, text) = (call.text(0)?, if is_number { call.argument(1).to_string()? } else { call.text(1)? });
    let options = call.checked(2, Kind::Optional(&Kind::Record(|| &TEXT_OPTIONS)))?;
    let (style, image) = (style(call, &options, Style::TEXT)?, file(&options, "image"));
    let mut world = call.world_mut()?;
    if let Some(image) = &image {
        call.host.budget.off_the_clock(|| world.level.assets.image(image))?;
    }
    let over = options.part("over").map(|name| world.living(call.id, name)).transpose()?.flatten();
    let until = world.time() + number(&options, "seconds").unwrap_or(f64::INFINITY);
    let bar = number(&options, "bar").map(|share| share.clamp(0.0, 1.0) as f32);
    if over == Some(call.id) || (over.is_some() && options.part("at").is_some()) {
        return Err(Problem::new("`over` takes an entity, and no `at` beside it", "use `offset` to move it").into());
    }
    world.screen.show(Label { key: key.into(), text: text.into(), style, image, bar, over, until })?;
    call.give(())
}

fn menu(call: &Call) -> mlua::Result<MultiValue> {
    let text = |(_, item): &(Data, Data)| match item {
        Data::Text(text) => Some(Text::from(text.as_str())),
        Data::Number(_) => Some(item.show(&|_| String::new()).into()),
        _ => None,
    };
    let items: Option<Vec<Text>> = match call.data(1)? {
        Data::Table(items) if Data::is_list(&items) && (1..=MOST_ITEMS).contains(&items.len()) => {
            items.iter().map(text).collect()
        }
        _ => None,
    };
    let items = items.ok_or_else(|| {
        let message = format!("a menu's items are a list of 1 to {MOST_ITEMS} texts");
        Problem::new(message, "call it as `menu(\"pause\", { \"Resume\", \"Quit\" })`").about("menu")
    })?;
    let options = call.checked(2, Kind::Optional(&Kind::Record(|| &MENU_OPTIONS)))?;
    let selected = number(&options, "selected").map(|place| place as usize - 1);
    if selected.is_some_and(|selected| selected >= items.len()) {
        return Err(Problem::new("`selected` is past the last item", format!("use {} or less", items.len())).into());
    }
    let title = if let Some(Value::Text(title)) = options.part("title") { title.clone() } else { Text::default() };
    let (key, style) = (Text::from(call.text(0)?), style(call, &options, Style::menu())?);
    let activity = Menu::activity(&key);
    menu::open_menu(&mut *call.world_mut()?, Menu { key, title, items: items.into(), style, selected: 0 }, selected);
    call.give_task(Some(activity))
}
