//! `plumb debug`, through its protocol. `editors/vscode/debug.test.js` does the same with VS Code's own client.

#[path = "support/commands.rs"]
mod commands;
#[path = "support/window.rs"]
mod window;

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use window::Process;

const LEVEL: &str = r#"Level(script: "game.lua", entities: [
    (name: "ball", position: (0, 9, 0), shape: Sphere(radius: 1), body: ()),
    (name: "lamp", solid: false),
])"#;

const GAME: &str = r#"local game = {}
local STEP = 1
local function double(number)
    local twice = number * 2
    return twice
end
function game:on_start()
    self.state.count = 0
    self:blink()
end
function game:on_tick()
    local seen = { tick = level.tick }
    local function bump() seen.tick = 0 end
    self.state.count = self.state.count + STEP
    self.state.last = double(
        seen.tick
    )
end
function game:blink()
    local lamp = level:find("lamp")
    for round = 1, 3 do
        wait(0.5)
        lamp.glow = round
    end
    print("done")
end
return game"#;

const TEST: &str = r#"test("counts", "main.ron", function(t)
    t:ticks(40)
    local count = level.state.count
    t:equal(count, 40)
end)
test("fails", "main.ron", function(t)
    t:ticks(3)
    t:equal(level.state.count, 4)
end)"#;

struct Editor {
    server: Process,
    folder: tempfile::TempDir,
    messages: Receiver<Value>,
    events: VecDeque<Value>,
    output: String,
    seq: u64,
}

impl Editor {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(variables: &[(&str, &str)]) -> Self {
        let mut editor = Self::before_initialize(variables);
        assert_eq!(editor.ask("initialize", json!({ "adapterID": "plumb" }))["supportsStepBack"], true);
        editor.event("initialized");
        editor
    }

    fn before_initialize(variables: &[(&str, &str)]) -> Self {
        let folder = commands::project(&[("main.ron", LEVEL), ("game.lua", GAME), ("a.test.lua", TEST)]);
        let mut server = Command::new(env!("CARGO_BIN_EXE_plumb"));
        server.arg("debug").current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        server.env("XDG_DATA_HOME", folder.path().join(".data")).env_remove("WAYLAND_DISPLAY");
        let mut server = Process(server.envs(variables.iter().copied()).spawn().unwrap());
        let (mut output, (sender, messages)) = (BufReader::new(server.0.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let mut body =
                    vec![0; 2 + header.trim().strip_prefix("Content-Length: ").unwrap().parse::<usize>().unwrap()];
                output.read_exact(&mut body).unwrap();
                sender.send(serde_json::from_slice(&body).unwrap()).ok();
                header.clear();
            }
        });
        Self { server, folder, messages, events: VecDeque::new(), output: String::new(), seq: 0 }
    }

    fn send(&mut self, text: &str) {
        write!(self.server.0.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    /// Returns a response, and keeps an event.
    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(Duration::from_secs(90)).expect(&self.output);
        match message["event"].as_str() {
            Some("output") => self.output += message["body"]["output"].as_str().unwrap(),
            Some(_) => self.events.push_back(message),
            None => return Some(message),
        }
        None
    }

    #[track_caller]
    fn try_to(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.seq += 1;
        self.send(
            &json!({ "seq": self.seq, "type": "request", "command": command, "arguments": arguments }).to_string(),
        );
        loop {
            let Some(mut response) = self.receive() else { continue };
            assert_eq!((&response["request_seq"], &response["command"]), (&json!(self.seq), &json!(command)));
            return if response["success"] == true {
                Ok(response["body"].take())
            } else {
                assert_eq!(response["body"]["error"]["variables"]["reason"], response["message"]);
                Err(response["message"].to_string())
            };
        }
    }

    #[track_caller]
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.try_to(command, arguments).unwrap()
    }

    #[track_caller]
    fn event(&mut self, name: &str) -> Value {
        while self.events.is_empty() {
            assert_eq!(self.receive(), None);
        }
        let mut event = self.events.pop_front().unwrap();
        assert_eq!(event["event"], name, "{event}\n{}", self.output);
        event["body"].take()
    }

    fn break_at(&mut self, file: &str, breakpoints: Value) -> Value {
        let source = json!({ "path": self.folder.path().join(file) });
        self.ask("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"].take()
    }

    fn launch(&mut self, arguments: Value) {
        self.ask("launch", arguments);
        self.ask("configurationDone", json!({}));
    }

    /// Waits for a stop, and gives its tick and the line of each frame.
    #[track_caller]
    fn stop(&mut self, reason: &str) -> (u64, Vec<u64>) {
        let stop = self.event("stopped");
        assert_eq!(stop["reason"], reason, "{stop}");
        let frames = self.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].take();
        let lines = frames.as_array().unwrap().iter().map(|frame| frame["line"].as_u64().unwrap()).collect();
        let tick = self.value("level.tick");
        assert!(stop["description"].as_str().unwrap().starts_with(&format!("Tick {tick}")), "{stop} at {tick}");
        (tick.parse().unwrap(), lines)
    }

    #[track_caller]
    fn go(&mut self, command: &str, reason: &str) -> (u64, Vec<u64>) {
        self.ask(command, json!({ "threadId": 1 }));
        self.stop(reason)
    }

    #[track_caller]
    fn step(&mut self, command: &str) -> (u64, Vec<u64>) {
        self.go(command, "step")
    }

    fn evaluate(&mut self, expression: &str) -> Result<Value, String> {
        self.try_to("evaluate", json!({ "expression": expression, "frameId": 1 }))
    }

    #[track_caller]
    fn value(&mut self, expression: &str) -> String {
        self.evaluate(expression).unwrap()["result"].as_str().unwrap().into()
    }

    /// The row at the end of a path that starts with a scope's name, and the number of the node that holds it.
    #[track_caller]
    fn unfold(&mut self, path: &[&str]) -> (Value, Value) {
        let (mut rows, mut holder) = (self.ask("scopes", json!({ "frameId": 1 }))["scopes"].take(), Value::Null);
        for (place, name) in path.iter().enumerate() {
            let row = rows
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["name"] == *name)
                .unwrap_or_else(|| panic!("{rows}"))
                .clone();
            if place + 1 == path.len() {
                return (row, holder);
            }
            holder = row["variablesReference"].clone();
            rows = self.ask("variables", json!({ "variablesReference": holder }))["variables"].take();
        }
        unreachable!()
    }

    /// Gives the exit code.
    #[track_caller]
    fn run_out(&mut self) -> Value {
        self.ask("continue", json!({ "threadId": 1 }));
        let code = self.event("exited")["exitCode"].take();
        self.event("terminated");
        self.ask("disconnect", json!({}));
        assert!(self.server.0.wait().unwrap().success());
        code
    }

    fn save(&self, from: &str, to: &str) {
        std::fs::write(self.folder.path().join("game.lua"), GAME.replace(from, to)).unwrap();
    }

    fn hash_of_run(&self, ticks: &str) -> String {
        commands::plumb(self.folder.path(), &["run", "--ticks", ticks]).1.rsplit(' ').next().unwrap().into()
    }
}

#[test]
fn it_steps_in_over_out_and_back() {
    let mut editor = Editor::new();
    let set = editor.break_at("game.lua", json!([{ "line": 16, "condition": "seen.tick == 70" }, { "line": 27 }]));
    assert_eq!(json!([set[0]["line"], set[0]["verified"], set[1]["verified"]]), json!([15, true, false]));
    editor.launch(json!({ "level": "main.ron" }));
    assert_eq!(editor.stop("breakpoint"), (70, vec![15]));
    assert_eq!(editor.step("stepIn"), (70, vec![4, 15]));
    assert_eq!(editor.step("next"), (70, vec![5, 15]));
    assert_eq!(editor.value("twice"), "140");
    assert_eq!(editor.step("stepBack"), (70, vec![4, 15]));
    assert_eq!(editor.step("stepBack"), (70, vec![15]));
    assert_eq!((editor.step("stepBack"), editor.value("self.state.count")), ((70, vec![14]), "69".into()));
    assert_eq!(editor.go("next", "breakpoint"), (70, vec![15]));
    editor.step("stepIn");
    assert_eq!(editor.step("stepOut"), (70, vec![18]));
    assert_eq!(editor.step("next"), (71, vec![12]));
    assert_eq!(editor.step("stepBack"), (70, vec![18]));
}

#[test]
fn it_steps_through_waits_both_ways() {
    let mut editor = Editor::new();
    editor.break_at("game.lua", json!([{ "line": 22, "condition": "round == 1" }]));
    editor.launch(json!({}));
    assert_eq!(editor.stop("breakpoint"), (0, vec![22, 9]));
    assert_eq!(editor.step("next"), (30, vec![23]));
    assert_eq!([editor.value("round"), editor.value("lamp")], ["1", "<lamp>"]);
    assert_eq!(editor.step("next"), (30, vec![21]));
    assert_eq!(editor.step("stepIn"), (30, vec![22]));
    assert_eq!(editor.step("stepIn"), (60, vec![23]));
    assert_eq!(editor.step("stepBack"), (30, vec![22]));
    assert_eq!(editor.go("reverseContinue", "breakpoint"), (0, vec![22, 9]));
    assert_eq!(editor.go("reverseContinue", "entry"), (0, vec![8]));
}

#[test]
fn going_back_passes_the_same_stops_as_going_on() {
    for launch in [json!({}), json!({ "test": "a.test.lua" })] {
        let mut editor = Editor::new();
        let everywhere = (1..=26).map(|line| json!({ "line": line, "condition": "level.tick % 30 == 0" }));
        editor.break_at("game.lua", everywhere.collect());
        editor.launch(launch);
        let mut stops = vec![editor.stop("breakpoint")];
        while stops.last() != Some(&(30, vec![18])) {
            stops.push(editor.go("continue", "breakpoint"));
        }
        let lines: Vec<u64> = stops.iter().map(|(_, lines)| lines[0]).collect();
        assert_eq!(lines, [8, 9, 20, 21, 22, 10, 23, 21, 22, 12, 13, 14, 15, 4, 5, 18]);
        for stop in stops.iter().rev().skip(1) {
            assert_eq!(editor.go("reverseContinue", "breakpoint"), *stop);
        }
    }
}

#[test]
fn a_local_hides_the_one_that_lua_says_it_does() {
    let script = "local m = {}
function m:on_start()
    self:plain(1)
    local x = 'outer'
    do
        local x = 'inner'
        wait(0.1)
        print(x)
    end
end
function m:plain(size)
    local size, x = size + 1, 'outer'
    for _ = 1, 1 do
        local x = 'inner'
        print(size, x)
    end
end
return m";
    let mut editor = Editor::new();
    editor.save(GAME, script);
    editor.break_at("game.lua", json!([{ "line": 15 }, { "line": 6 }, { "line": 8 }]));
    editor.launch(json!({}));
    editor.stop("breakpoint");
    assert_eq!(editor.value("size .. x .. tostring(self)"), "\"2innerlevel\"");
    assert_eq!((editor.go("continue", "breakpoint").1, editor.value("x")), (vec![6], "\"outer\"".into()));
    editor.go("continue", "breakpoint");
    assert_eq!(editor.value("x .. tostring(self)"), "\"innerlevel\"");
}

#[test]
fn a_heavy_script_is_not_stopped_for_the_time_that_stepping_takes() {
    let mut editor = Editor::new();
    editor.save("self:blink()", "for _ = 1, 1e6 do\n local _ = STEP + #game\n end");
    editor.launch(json!({ "ticks": 1 }));
    editor.event("exited");
    assert_eq!(editor.output, format!("the run ended at tick 1, hash {}", editor.hash_of_run("1")));
}

#[test]
fn it_stops_when_a_value_changes_and_shows_trees() {
    let mut editor = Editor::new();
    editor.break_at("game.lua", json!([{ "line": 14, "condition": "level.tick == 2" }]));
    editor.launch(json!({}));
    editor.stop("breakpoint");
    assert_eq!(editor.unfold(&["Locals", "seen", "tick"]).0["value"], "2");
    assert_eq!(editor.unfold(&["State", "count"]).0["value"], "1");
    assert_eq!(editor.unfold(&["Entities", "ball", "shape", "radius"]).0["value"], "1");
    assert_eq!(editor.unfold(&["Level", "(task 1)"]).0["value"], "`blink` waits for 0.5 s more, at line 22");
    let lamp = editor.unfold(&["Entities", "lamp", "glow"]).1;
    let info = editor.ask("dataBreakpointInfo", json!({ "variablesReference": lamp, "name": "glow" }));
    assert_eq!(info["description"], "lamp.glow");
    editor.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": info["dataId"] }] }));
    assert_eq!(editor.go("continue", "data breakpoint"), (30, vec![23]));
    assert_eq!(editor.go("continue", "data breakpoint"), (60, vec![23]));
    assert_eq!(editor.go("continue", "data breakpoint"), (90, vec![23]));
    assert_eq!(
        (editor.go("reverseContinue", "data breakpoint"), editor.value("lamp.glow")),
        ((60, vec![23]), "2".into())
    );
    assert!(editor.output.contains("lamp.glow changed from 1 to 2"), "{}", editor.output);
    let typed = editor.ask("dataBreakpointInfo", json!({ "name": "ball.velocity" }));
    editor.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": typed["dataId"] }] }));
    assert_eq!(editor.ask("dataBreakpointInfo", json!({ "name": "ball.velocty" }))["dataId"], Value::Null);
}

#[test]
fn neither_looking_nor_standing_still_changes_the_run() {
    let mut editor = Editor::new();
    let logged = json!({ "line": 23, "logMessage": "round {round} of {{ 3 }}" });
    editor.break_at("game.lua", json!([{ "line": 14, "condition": "level.tick == 5" }, logged]));
    editor.launch(json!({ "ticks": 100 }));
    editor.stop("breakpoint");
    for writer in [
        "ball:despawn()",
        "rawset(self.state, 'count', 0)",
        "rawset(seen, 'tick', 0)",
        "bump()",
        "self:blink()",
        "x = 1",
    ] {
        assert!(editor.evaluate(writer).is_err(), "{writer}");
    }
    // Together these take longer than any callback may.
    for _ in 0..3 {
        assert!(
            editor
                .evaluate("(function() while true do string.rep('a', 9999) end end)()")
                .unwrap_err()
                .contains("too long")
        );
    }
    assert_eq!(editor.value("double(seen.tick)"), "10");
    assert_eq!(editor.run_out(), 0);
    let wanted = format!(
        "round 1 of {{ 3 }}\nround 2 of {{ 3 }}\nround 3 of {{ 3 }}\ndone\nthe run ended at tick 100, hash {}",
        editor.hash_of_run("100")
    );
    assert_eq!(editor.output, wanted);
}

#[test]
fn a_save_while_it_is_stopped_takes_effect() {
    for (launch, count) in [(json!({}), "15"), (json!({ "test": "a.test.lua" }), "60")] {
        let mut editor = Editor::new();
        editor.break_at("game.lua", json!([{ "line": 15, "condition": "level.tick >= 5" }]));
        editor.launch(launch);
        editor.stop("breakpoint");
        editor.save("STEP = 1", "STEP = 10");
        assert_eq!((editor.go("continue", "breakpoint").0, editor.value("self.state.count")), (6, count.into()));
        editor.go("reverseContinue", "breakpoint");
        assert_eq!((editor.go("continue", "breakpoint").0, editor.value("self.state.count")), (6, count.into()));
        editor.save("STEP = 1", "STEP = = 1");
        assert_eq!(editor.go("continue", "breakpoint").0, 7);
        assert!(editor.output.contains("game.lua:2"), "{}", editor.output);
    }
}

#[test]
fn a_save_after_going_back_takes_the_place_of_a_later_one() {
    let mut editor = Editor::new();
    editor.break_at("game.lua", json!([{ "line": 23 }]));
    editor.launch(json!({}));
    editor.stop("breakpoint");
    editor.go("continue", "breakpoint");
    editor.save("STEP = 1", "STEP = 10");
    for command in ["continue", "reverseContinue", "reverseContinue"] {
        editor.go(command, "breakpoint");
    }
    editor.save("STEP = 1", "STEP = 2");
    editor.go("continue", "breakpoint");
    assert_eq!(
        (editor.go("continue", "breakpoint").0, editor.value("level.state.count")),
        (90, (30 + 59 * 2).to_string())
    );
}

#[test]
fn it_stops_in_a_test_and_at_a_failed_check() {
    let mut editor = Editor::new();
    editor.break_at("a.test.lua", json!([{ "line": 2 }]));
    editor.launch(json!({ "test": "a.test.lua", "filter": "counts" }));
    assert_eq!(editor.stop("breakpoint"), (0, vec![2]));
    assert_eq!(editor.step("next"), (40, vec![3]));
    assert_eq!((editor.step("next"), editor.value("count")), ((40, vec![4]), "40".into()));
    editor.break_at("game.lua", json!([{ "line": 23 }]));
    assert_eq!(editor.go("reverseContinue", "breakpoint"), (30, vec![23]));
    assert_eq!(editor.run_out(), 0);

    let mut editor = Editor::new();
    editor.ask("setExceptionBreakpoints", json!({ "filters": ["errors"] }));
    editor.launch(json!({ "test": "a.test.lua", "filter": "fails" }));
    assert_eq!(editor.stop("exception"), (3, vec![8]));
    assert_eq!(editor.run_out(), 1);
    assert_eq!(editor.output.matches("expected 4, got 3").count(), 1, "{}", editor.output);
}

#[test]
fn it_stops_at_the_statement_that_raises_an_error() {
    let mut editor = Editor::new();
    editor.save("number * 2", "number * (number < 9 and 2 or nil)");
    editor.ask("setExceptionBreakpoints", json!({ "filters": ["errors"] }));
    editor.launch(json!({ "ticks": 20 }));
    assert_eq!((editor.stop("exception"), editor.value("number")), ((9, vec![4, 15]), "9".into()));
    editor.run_out();
    assert_eq!(editor.output.matches("attempt to perform arithmetic").count(), 1, "{}", editor.output);
}

#[test]
fn it_goes_both_ways_in_a_recording() {
    let mut editor = Editor::new();
    commands::expect(editor.folder.path(), &["run", "--watch", "--ticks", "65", "--record", "a.replay"], 0, "");
    editor.break_at("game.lua", json!([{ "line": 23 }]));
    editor.launch(json!({ "replay": "a.replay" }));
    editor.stop("breakpoint");
    let ticks = ["continue", "reverseContinue", "continue"].map(|command| editor.go(command, "breakpoint").0);
    assert_eq!((ticks, editor.run_out()), ([60, 30, 60], json!(0)));
    assert!(editor.output.contains("the replay matches the recording"), "{}", editor.output);
}

#[test]
fn it_pauses_and_refuses_what_makes_no_sense() {
    let mut editor = Editor::new();
    editor.send("{ not JSON");
    assert!(editor.evaluate("1").is_err());
    assert!(editor.try_to("launch", json!({ "level": "mian.ron" })).unwrap_err().contains("mian.ron"));
    assert!(editor.try_to("launch", json!({ "window": "yes" })).unwrap_err().contains("bad argument"));
    assert!(
        editor.try_to("launch", json!({ "test": "a.test.lua", "filter": "cuonts" })).unwrap_err().contains("counts")
    );
    editor.launch(json!({ "set": ["lamp.opacity=0.5"] }));
    assert!(editor.try_to("next", json!({ "threadId": 1 })).is_err() && editor.try_to("goto", json!({})).is_err());
    editor.go("pause", "pause");
    assert_eq!(editor.value("lamp.opacity"), "0.5");
    assert!(editor.try_to("variables", json!({ "variablesReference": 99 })).is_err());
    drop(editor.server.0.stdin.take());
    assert!(editor.server.0.wait().unwrap().success());
}

#[test]
fn it_speaks_as_the_editor_asks_in_initialize() {
    let mut editor = Editor::before_initialize(&[]);
    editor.send("{ not JSON");
    assert!(editor.try_to("launch", json!({})).unwrap_err().contains("initialize"));
    let wishes =
        json!({ "pathFormat": "uri", "linesStartAt1": false, "columnsStartAt1": false, "supportsVariableType": true });
    editor.ask("initialize", wishes.clone());
    assert!(editor.output.is_empty() && editor.events.is_empty());
    editor.event("initialized");
    assert!(editor.try_to("initialize", wishes).is_err());
    let path = editor.folder.path().join("game%2Elua").to_string_lossy().replace('\\', "/");
    let source = json!({ "path": format!("file:///{}", path.trim_start_matches('/')) });
    // Both lines are of one statement.
    let set = editor.ask("setBreakpoints", json!({ "source": source, "lines": [14, 15] }))["breakpoints"].take();
    editor.launch(json!({}));
    assert_eq!(editor.event("stopped")["hitBreakpointIds"], json!([set[0]["id"], set[1]["id"]]));
    let frame = editor.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0].take();
    assert_eq!(json!([frame["line"], frame["column"]]), json!([14, 0]));
    let uri = frame["source"]["path"].as_str().unwrap();
    assert!(uri.starts_with("file:///") && uri.ends_with("/game.lua"), "{uri}");
    assert_eq!(editor.evaluate("'a'").unwrap()["type"], "string");
}

#[test]
fn variables_come_in_pages_and_last_for_one_stop() {
    let mut editor = Editor::new();
    editor.launch(json!({ "stopOnEntry": true }));
    editor.event("stopped");
    let list = editor.evaluate("{ 5, 6, 7, 8 }").unwrap();
    assert_eq!(list.get("type"), None);
    let list = &list["variablesReference"];
    let page = editor.ask("variables", json!({ "variablesReference": list, "start": 1, "count": 2 }));
    let values: Vec<&Value> = page["variables"].as_array().unwrap().iter().map(|row| &row["value"]).collect();
    assert_eq!(json!(values), json!(["6", "7"]));
    let indexed = editor.ask("variables", json!({ "variablesReference": list, "filter": "indexed" }));
    assert_eq!(indexed["variables"], json!([]));
    editor.step("next");
    let stale = editor.ask("dataBreakpointInfo", json!({ "variablesReference": list, "name": "lamp.glow" }));
    assert_eq!(stale["dataId"], Value::Null);
}

#[test]
fn a_long_way_back_can_be_paused() {
    let mut editor = Editor::new();
    editor.break_at("game.lua", json!([{ "line": 14, "condition": "level.tick == 3000" }]));
    editor.launch(json!({}));
    editor.stop("breakpoint");
    for command in ["reverseContinue", "pause"] {
        editor.send(&json!({ "seq": 0, "type": "request", "command": command }).to_string());
    }
    for _ in 0..2 {
        while editor.receive().is_none() {}
    }
    assert_eq!(editor.event("stopped")["reason"], "pause");
    assert_ne!(editor.value("level.tick"), "0");
}

#[test]
fn the_end_is_told_once_however_it_comes() {
    for commands in [&["disconnect"][..], &["terminate", "terminate", "disconnect"]] {
        let mut editor = Editor::new();
        editor.launch(json!({ "noDebug": true, "stopOnEntry": true }));
        assert!(editor.try_to("pause", json!({ "threadId": 1 })).is_err());
        for command in commands {
            editor.ask(command, json!({}));
        }
        editor.event("exited");
        editor.event("terminated");
        assert!(editor.events.is_empty() && editor.server.0.wait().unwrap().success());
    }
}

#[test]
#[cfg(feature = "window")]
fn it_holds_a_window_and_follows_what_is_played_there() {
    let scratch = tempfile::tempdir().unwrap();
    let Some((_server, display)) = window::start_display(scratch.path(), [320, 200]) else { return };
    let mut editor = Editor::with(&[("DISPLAY", &display), ("PLUMB_MUTE", "1")]);
    editor.break_at("game.lua", json!([{ "line": 23 }]));
    editor.launch(json!({ "window": true }));
    while editor.events.is_empty() {
        editor.receive();
    }
    if editor.output.contains("no graphics adapter") {
        return window::skip("this test needs a graphics adapter").unwrap_or(());
    }
    assert_eq!(editor.stop("breakpoint"), (30, vec![23]));
    assert_eq!(editor.go("continue", "breakpoint"), (60, vec![23]));
    assert_eq!(editor.go("reverseContinue", "breakpoint"), (30, vec![23]));
    editor.save("STEP = 1", "STEP = 10");
    while !editor.output.contains("edited in the window") {
        editor.receive();
    }
    assert_eq!(
        (editor.go("continue", "breakpoint").0, editor.value("level.state.count")),
        (60, (30 + 29 * 10).to_string())
    );
    editor.ask("disconnect", json!({}));
    assert!(editor.server.0.wait().unwrap().success());
}
