//! Definitions for the Lua language server, which give an editor completion and type checks.

use super::{Function, Group, callbacks, library, lua_type, meaning, methods};
use crate::id::EntityId;
use crate::level::schema::{Choice, Property, Schema};
use crate::level::value::snake_case;
use crate::level::{EntityDef, Record, Settings};
use crate::script::api;
use crate::world::World;

/// Where a project keeps them.
pub const DEFINITIONS_FILE: &str = ".luals/plumb.lua";
pub const DEFINITIONS_HEADING: &str = "---@meta plumb";

/// The level has no body, so nothing happens to it.
const LEVEL_CALLBACKS: [&str; 5] = ["on_start", "on_tick", "on_reload", "on_action", "on_menu"];

pub fn definitions() -> String {
    let mut file = Definitions(format!("{DEFINITIONS_HEADING}\n"));
    file.line("-- Written by `plumb definitions --write`. Run that again after updating Plumb.");
    file.vector();
    file.handle(EntityDef::schema(), EntityId { serial: 1, slot: 1 }, api::ENTITY);
    file.handle(Settings::schema(), EntityId::LEVEL, api::LEVEL);
    file.line("\n---Something that ends later. Calling a function that waits gives one.\n---@class (exact) Task");
    file.line("---@field running boolean True until it ends.");
    file.functions("Task", &methods(api::TASK));
    file.line("\n---The level that is running.\n---@type Level\nlevel = nil");

    file.line("\n---An entity's script. Start one with `---@class (exact) Coin : Script` above `local coin = {}`.");
    file.line("---@class (exact) Script : Entity");
    file.functions("Script", &callbacks());
    file.line("\n---The level's script.\n---@class (exact) LevelScript : Level");
    let own: Vec<Function> = callbacks().into_iter().filter(|it| LEVEL_CALLBACKS.contains(&it.name)).collect();
    file.functions("LevelScript", &own);

    for group in Group::all().into_iter().filter(|group| !group.is_entity_or_level()) {
        match group {
            Group::Keys(schema) => file.record(&group.class(), schema),
            Group::Variants(choice) => file.variants(&group.class(), choice),
        }
    }
    for (class, fields) in library::RESULTS {
        file.line(&format!("\n---@class (exact) {class}"));
        for field in fields.split(", ") {
            file.line(&format!("---@field {}", field.replace(':', "")));
        }
    }
    file.line("\n---What a test is given.\n---@class (exact) Tester");
    file.functions("Tester", library::TESTER);
    for function in library::GLOBALS.iter().chain(library::LUAU) {
        file.function("", function);
    }
    file.0
}

struct Definitions(String);

impl Definitions {
    fn line(&mut self, text: &str) {
        self.0.extend([text.trim_end(), "\n"]);
    }

    fn field(&mut self, name: &str, property: &Property, note: &str) {
        self.line(&format!("---@field {name} {} {}{note}", lua_type(property.kind), meaning(property)));
    }

    fn function(&mut self, owner: &str, function: &Function) {
        self.line(&format!("\n---{}", function.doc));
        for (name, kind) in function.parameters() {
            self.line(&format!("---@param {name} {kind}"));
        }
        if !function.returns.is_empty() {
            self.line(&format!("---@return {}", function.returns));
        }
        let names: Vec<&str> = function.parameters().map(|(name, _)| name.trim_end_matches('?')).collect();
        self.line(&format!("function {owner}{}({}) end", function.name, names.join(", ")));
    }

    /// Ends the class that has just been declared with its methods.
    fn functions(&mut self, class: &str, functions: &[Function]) {
        // Not the class's own name, which a constructor may have too.
        let table = format!("{}_methods", snake_case(class));
        self.line(&format!("local {table} = {{}}"));
        for function in functions.iter() {
            self.function(&format!("{table}:"), function);
        }
    }

    fn vector(&mut self) {
        self.line("\n---Three numbers. It cannot be changed: make a new one.\n---@class (exact) Vector");
        for axis in ["x", "y", "z"] {
            self.line(&format!("---@field {axis} number"));
        }
        for operator in ["add(Vector)", "sub(Vector)", "mul(number|Vector)", "div(number|Vector)", "unm"] {
            self.line(&format!("---@operator {operator}: Vector"));
        }
        self.functions("Vector", library::VECTOR);
    }

    /// The class of an entity or of the level, with only the keys that last into the running game.
    fn handle(&mut self, schema: &'static Schema, id: EntityId, own: api::Methods) {
        let class = Group::Keys(schema).class();
        self.line(&format!("\n---@class (exact) {class}"));
        let live = schema.properties.iter().filter(|key| World::property_names(id).any(|name| name == key.name));
        for key in live {
            self.field(key.name, key, "");
        }
        self.readings(id, "");
        self.line(&format!("---@field state table<any, any> {}", library::STATE));
        if id == EntityId::LEVEL {
            self.line("---@field saved table<any, any> Plain data that outlasts the level and the program.");
        }
        self.functions(&class, &methods(own));
    }

    /// The live properties that lie directly under `prefix`.
    fn readings(&mut self, id: EntityId, prefix: &str) {
        for reading in World::readings(id) {
            if let Some(name) = reading.property.name.strip_prefix(prefix).filter(|name| !name.contains('.')) {
                self.field(name, &reading.property, if reading.is_writable { "" } else { " Read only." });
            }
        }
    }

    fn record(&mut self, class: &str, schema: &Schema) {
        self.line(&format!("\n---@class (exact) {class}"));
        for key in schema.properties.iter() {
            self.field(key.name, key, "");
        }
        self.readings(EntityId { serial: 1, slot: 1 }, &format!("{}.", class.to_lowercase()));
    }

    /// One class holds every variant's parts, since an editor cannot know which variant an entity has.
    fn variants(&mut self, class: &str, choice: &Choice) {
        let built: Vec<_> = choice.variants.iter().filter(|variant| !variant.parts.is_empty()).collect();
        if built.is_empty() {
            return;
        }
        self.line(&format!("\n---@class (exact) {class}\n---@field variant string Which it is, in snake case."));
        let mut parts: Vec<&Property> = built.iter().flat_map(|variant| variant.parts).collect();
        parts.sort_by_key(|part| part.name);
        parts.dedup_by_key(|part| part.name);
        for part in parts.iter() {
            self.field(part.name, part, "");
        }
        for variant in built {
            self.line(&format!("\n---{}", variant.doc.trim()));
            let key = |part: &Property| {
                format!("{}{}: {}", part.name, if variant.requires(part.name) { "" } else { "?" }, lua_type(part.kind))
            };
            let (name, kind) = match variant.parts {
                [only] if variant.is_positional => (only.name, lua_type(only.kind)),
                parts => ("parts", format!("{{ {} }}", parts.iter().map(key).collect::<Vec<_>>().join(", "))),
            };
            self.line(&format!("---@param {name} {kind}\n---@return {class}"));
            if kind == "Vector" {
                self.line(&format!("---@overload fun(x: number, y: number, z: number): {class}"));
            }
            self.line(&format!("function {}({name}) end", variant.name));
        }
    }
}
