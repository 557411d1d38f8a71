//! Spells a captured test in plain Lua.

use crate::diagnostic::printable;
use crate::geometry::Vec3;
use crate::level::value::{Key, snake_case};
use crate::level::write_back::{Edit, Place};
use crate::level::{Level, Value};
use crate::runtime::Entry;
use crate::script::Data;
use std::collections::BTreeMap;

const WIDTH: usize = 110;
const KEYWORDS: &str =
    "and break do else elseif end false for function if in local nil not or repeat return then true until while";

const EXPECT: &str = r#"-- The player must have had this event, with the entity of this name, at about this tick.
local function expect(t, kind, name, tick)
    local instead = "and it has not come"
    for _, event in ipairs(t:events(kind, level.player)) do
        if event.other.name == name then
            if math.abs(event.tick - tick) <= SLACK then
                return
            end
            instead = "but it came at tick " .. event.tick
        end
    end
    error("expected `" .. kind .. "` with " .. (name or "something") .. " at about tick " .. tick .. ", " .. instead, 2)
end
"#;

const TURN: &str = "-- Looks around with the mouse: degrees to the right and upward, a pair for each tick.
local function turn(t, degrees)
    for at = 1, #degrees, 2 do
        t:look(degrees[at], degrees[at + 1])
        t:ticks(1)
    end
end
";

#[derive(Clone, Default)]
pub struct Script {
    pub name: String,
    pub level: String,
    pub remarks: Vec<String>,
    /// `level.saved` as the run began.
    pub saved: Option<String>,
    pub tuning: Vec<String>,
    pub input: Vec<(u64, Entry)>,
    /// Each with the frame at which it is made.
    pub checks: Vec<(u64, String)>,
    /// Ticks by which an event may be off.
    pub slack: u64,
    pub ticks: u64,
    pub endings: Vec<String>,
}

/// What is done between two ticks.
#[derive(Default)]
struct Moment {
    lines: Vec<String>,
    /// A turn that comes after all the lines.
    look: Option<[f32; 2]>,
}

impl Script {
    pub fn to_lua(&self) -> String {
        let (played, has_turns) = self.played();
        let mut text = String::from("-- Captured from play. Change the input, the checks and the tolerances freely.\n");
        for remark in &self.remarks {
            let words = printable(remark).split_whitespace().map(String::from).collect();
            text.extend(wrapped(words).iter().map(|line| format!("-- {line}\n")));
        }
        if !self.checks.is_empty() {
            text += &format!(
                "\n-- How many ticks early or late an event may be.\nlocal SLACK = {}\n\n{EXPECT}",
                self.slack
            );
        }
        if has_turns {
            text += &format!("\n{TURN}");
        }
        let titled = |title: &str, lines: &[String]| match lines {
            [] => Vec::new(),
            _ => [&[format!("-- {title}")], lines].concat(),
        };
        let parts = [
            Vec::from_iter(self.saved.as_ref().map(|saved| format!("t:relaunch({saved})"))),
            titled("Tuning that was not saved. Delete these lines once it is in the level.", &self.tuning),
            played,
            titled("How things ended.", &self.endings),
        ];
        let indented = |lines: &Vec<String>| lines.iter().map(|line| format!("    {line}\n")).collect::<String>();
        let body = parts.iter().filter(|part| !part.is_empty()).map(indented).collect::<Vec<_>>().join("\n");
        text + &format!("\ntest({}, {}, function(t)\n{body}end)\n", quoted(&self.name), quoted(&self.level))
    }

    fn moments(&self) -> BTreeMap<u64, Moment> {
        let mut moments: BTreeMap<u64, Moment> =
            BTreeMap::from([(0, Moment::default()), (self.ticks, Moment::default())]);
        for (frame, check) in &self.checks {
            moments.entry(*frame).or_default().lines.push(check.clone());
        }
        for (frame, entry) in &self.input {
            let moment = moments.entry(*frame).or_default();
            // The stick and the buttons wait for the tick, so only these need to keep their order with a turn.
            if matches!(entry, Entry::Look(_) | Entry::Console(_)) {
                moment.lines.extend(moment.look.take().map(look));
            }
            match entry {
                Entry::Look(turn) => moment.look = Some(*turn),
                Entry::Stick([right, forward]) => {
                    moment.lines.push(format!("t:move({}, {})", right + 0.0, forward + 0.0))
                }
                Entry::Action(action, true) => moment.lines.push(format!("t:press({})", quoted(action))),
                Entry::Action(action, false) => moment.lines.push(format!("t:release({})", quoted(action))),
                Entry::Menu { item, is_chosen } => moment.lines.push(format!("t:select({}, {is_chosen})", item + 1)),
                Entry::Saved(saved) => moment.lines.push(format!("level.saved = {}", table(saved.data()))),
                Entry::Console(line) => moment.lines.push(line.clone()),
                _ => {}
            }
        }
        moments
    }

    /// The input and the checks along the way, and whether they use `turn`.
    fn played(&self) -> (Vec<String>, bool) {
        let moments: Vec<(u64, Moment)> = self.moments().into_iter().collect();
        let (mut lines, mut has_turns) = (Vec::new(), false);
        // A mouse turns a little in almost every tick, which would be two lines each.
        let is_one_turn = |(from, a): &(u64, Moment), (to, b): &(u64, Moment)| {
            to - from <= 3 && a.look.is_some() && b.look.is_some() && b.lines.is_empty()
        };
        let mut frame = 0;
        for run in moments.chunk_by(is_one_turn) {
            let (start, first) = &run[0];
            lines.extend((*start > frame).then(|| format!("t:ticks({})", start - frame)));
            lines.extend(first.lines.iter().cloned());
            frame = *start;
            if run.len() == 1 {
                lines.extend(first.look.map(look));
                continue;
            }
            let mut pairs = Vec::new();
            for (at, moment) in run {
                pairs.extend((frame..*at).map(|_| "0,0,".to_owned()));
                pairs.extend(moment.look.map(|[right, up]| format!("{},{},", right + 0.0, up + 0.0)));
                frame = at + 1;
            }
            lines.push("turn(t, {".into());
            lines.extend(wrapped(pairs).iter().map(|line| format!("    {line}")));
            lines.push("})".into());
            has_turns = true;
        }
        (lines, has_turns)
    }
}

fn look([right, up]: [f32; 2]) -> String {
    format!("t:look({}, {})", right + 0.0, up + 0.0)
}

fn wrapped(words: Vec<String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    lines
}

pub fn quoted(text: &str) -> String {
    let spell = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\{:03}", letter as u8),
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}

/// `.name` or `["odd name"]`.
pub fn index(key: &str) -> String {
    let is_word = key.starts_with(|letter: char| !letter.is_ascii_digit())
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == key);
    if is_word { format!(".{key}") } else { format!("[{}]", quoted(key)) }
}

pub fn rounded(point: Vec3) -> String {
    let [x, y, z] = point.to_array().map(|part| (part * 100.0).round() / 100.0 + 0.0);
    format!("vec({x}, {y}, {z})")
}

/// Whether a console line does something, as opposed to asking for a value.
pub fn is_statement(line: &str) -> bool {
    let assigns = line.replace("==", "").replace("~=", "").replace("<=", "").replace(">=", "").contains('=');
    assigns || (line.trim_end().ends_with(')') && line.contains(':') && !line.trim_start().starts_with("print"))
}

/// A line that makes the same change, where Lua has one.
pub fn assignment(level: &Level, edit: &Edit) -> Option<String> {
    let owner = match &edit.place {
        Place::Level => "level".into(),
        Place::Entity(index) => format!("level:find({})", quoted(level.entities[*index].def.name.as_deref()?)),
        Place::Prefab(..) => return None,
    };
    let step = |(depth, step): (usize, &str)| match (depth, step) {
        (0, "position" | "rotation") => format!(".local_{step}"),
        _ if step.parse::<u32>().is_ok() => format!("[{step}]"),
        _ => index(step),
    };
    let path: String = edit.change.steps().into_iter().enumerate().map(step).collect();
    Some(format!("{owner}{path} = {}", literal(&edit.change.value)?))
}

/// Exactly, where `Data::show` is for reading.
pub fn table(data: &Data) -> String {
    let number = |it: f64| if it.is_finite() { it.to_string() } else { format!("tonumber(\"{it}\")") };
    match data {
        Data::Number(it) => number(*it),
        Data::Vector(it) => format!("vec({})", it.to_array().map(|part| number(part.into())).join(", ")),
        Data::Text(text) => quoted(text),
        Data::Table(entries) => {
            let entry = |(key, part): &(Data, Data)| format!("[{}] = {}", table(key), table(part));
            format!("{{ {} }}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        _ => data.show(&|_| String::new()),
    }
}

fn literal(value: &Value) -> Option<String> {
    let table = |entries: Option<Vec<String>>| Some(format!("{{ {} }}", entries?.join(", ")));
    let keyed = || {
        let entry =
            |(key, part): &(Key, Value)| Some(format!("{} = {}", index(key).trim_start_matches('.'), literal(part)?));
        table(value.parts().iter().map(entry).collect())
    };
    Some(match value {
        Value::None => "nil".into(),
        Value::Bool(_) | Value::Number(_) => value.to_ron(""),
        Value::Text(text) => quoted(text),
        Value::Entity(name) => format!("level:find({})", quoted(name)),
        Value::Triple(_) => format!("vec{}", value.to_ron("")),
        Value::List(items) => table(items.iter().map(literal).collect())?,
        Value::Record(_) | Value::Map(_) => keyed()?,
        Value::Variant(name, parts) => match (&**name, &parts[..]) {
            (_, []) => quoted(&snake_case(name)),
            ("Direction", _) => value.to_ron(""),
            ("Script", [(_, function)]) => format!("Script({})", literal(function)?),
            _ => format!("{name} {}", keyed()?),
        },
        // It would be relative to wherever the test is put.
        Value::File(_) => return None,
    })
}
