//! Random programs do the same with their waits as without.

use super::Game;
use crate::random::Random;

/// `note` prints and `bump` changes `t`, so that any change in the order of evaluation shows.
const HELPERS: &str = "local script = {}
local function nothing() end
local function note(...) print(...) return ... end
local function bump(t) t.x = (t.x * 3 + 1) % 17 return t.x end
local function pair(x) return x, x + 1 end
local function sum(...) local all = 0 for _, x in ipairs({ ... }) do all = all * 2 + x end return all % 101 end
";

/// Writes `WAIT()` where a wait may stand.
struct Writer {
    random: Random,
    names: Vec<String>,
    loops: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names[self.random.below(self.names.len())].clone()
    }

    fn number(&mut self, depth: usize) -> String {
        let kind = self.random.below(if depth == 0 { 4 } else { 15 });
        let mut inner = || self.number(depth - 1);
        match kind {
            0 => self.random.below(9).to_string(),
            1 => self.name(),
            2 => "t.x".into(),
            3 => "bump(t)".into(),
            4 | 5 => format!("(WAIT() or {})", inner()),
            6 => format!("note({})", inner()),
            7 => format!("({} + {} * {}) % 97", inner(), inner(), inner()),
            8 => format!("sum({}, pair({}))", inner(), inner()),
            9 => format!("sum(pair({}), {}, ...)", inner(), inner()),
            10 => format!("({{ {}, k = {}, {} }})[{} % 2 + 1]", inner(), inner(), inner(), inner()),
            11 => format!("#(({}) .. \"-\" .. ({}))", inner(), inner()),
            12 => format!("#`{{{}}}:{{{}}}`", inner(), inner()),
            13 => format!("({1} and {0} or {2})", inner(), self.truth(depth - 1), self.number(depth - 1)),
            _ => format!("(if {1} then {0} else {2})", inner(), self.truth(depth - 1), self.number(depth - 1)),
        }
    }

    fn truth(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 1 } else { 5 }) {
            0 | 1 => format!("{} < {}", self.number(depth), self.number(depth)),
            2 => format!("({} and {})", self.truth(depth - 1), self.truth(depth - 1)),
            3 => format!("({} or {})", self.truth(depth - 1), self.truth(depth - 1)),
            _ => format!("not ({})", self.truth(depth - 1)),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        let known = self.names.len();
        let lines: Vec<String> = (0..=self.random.below(3)).map(|_| self.statement(depth)).collect();
        self.names.truncate(known);
        lines.join("\n")
    }

    /// A loop's body, which may use its variables.
    fn body(&mut self, depth: usize, variables: &[&str]) -> String {
        self.names.extend(variables.iter().map(|name| name.to_string()));
        self.loops += 1;
        let body = self.block(depth - 1);
        self.loops -= 1;
        self.names.truncate(self.names.len() - variables.len());
        body
    }

    fn statement(&mut self, depth: usize) -> String {
        let own = ["a", "b"][self.random.below(2)];
        match self.random.below(if depth == 0 { 8 } else { 16 }) {
            0 => "WAIT()".into(),
            1 => format!("note({}, {})", self.number(2), self.number(1)),
            2 => format!("{own} = {}", self.number(2)),
            3 => format!("{own} += {}", self.number(2)),
            4 => format!("t[{} % 3 + 1], t.x, {own} = {}, pair({})", self.number(1), self.number(1), self.number(1)),
            5 => format!("t.x += {}", self.number(2)),
            6 => {
                let (value, name) = (self.number(2), format!("v{}", self.random.below(3)));
                self.names.push(name.clone());
                format!("local {name} = {value}")
            }
            7 if self.loops > 0 => {
                format!("if {} then {} end", self.truth(1), self.random.pick(&["break", "continue"]))
            }
            7 => format!("if {} and t.x == 3 then note(a) return end", self.truth(1)),
            8 | 9 => {
                let [first, second] = [(); 2].map(|()| format!("{} then\n{}", self.truth(1), self.block(depth - 1)));
                format!("if {first}\nelseif {second}\nelse\n{}\nend", self.block(depth - 1))
            }
            10 => {
                format!("for i = {} % 2, {} % 4 do\n{}\nend", self.number(1), self.number(1), self.body(depth, &["i"]))
            }
            11 => format!("for i, v in ipairs({{ {}, 5 }}) do\n{}\nend", self.number(1), self.body(depth, &["i", "v"])),
            12 => format!("for _, v in pairs({{ {}, 2 }}) do\n{}\nend", self.number(1), self.body(depth, &["v"])),
            13 => format!(
                "do local n = 0 while n < 2 and {} do n += 1\n{}\nend end",
                self.truth(1),
                self.body(depth, &[])
            ),
            14 => {
                let (body, done) = (self.body(depth, &[]), self.truth(1));
                format!("do local n = 0 repeat n += 1 local m = n\ndo {body} end\nuntil m > 1 or {done} end")
            }
            _ => format!("do\n{}\nend", self.block(depth - 1)),
        }
    }
}

#[test]
fn a_program_does_the_same_with_its_waits_and_without() {
    let (mut ticks_waited, mut wrong) = (0, Vec::new());
    for seed in 0..150 {
        let mut writer = Writer { random: Random(seed), names: vec!["a".into(), "b".into()], loops: 0 };
        let body = [(); 3].map(|()| format!("do\n{}\nend", writer.block(2))).join("\n");
        let text = format!(
            "{HELPERS}function script:run(a, ...)\nlocal b, t = 2, {{ x = 1 }}\n{body}\nprint(a, b, t.x, t[1], t[2], t[3])\nend
            function script:on_start() self.state.task = self:run(1, 7, 8) end return script"
        );
        let [plain, waiting] = ["nothing", "wait"].map(|call| {
            let mut game = Game::new(&[("a.ron", r#"Level(script: "a.lua")"#), ("a.lua", &text.replace("WAIT", call))]);
            let mut said = game.said();
            let has_failed = |said: &[String]| said.last().is_some_and(|line| line.starts_with("error"));
            while !has_failed(&said) && game.lua("level.state.task ~= nil and level.state.task.running") == "true" {
                // Whatever a task needs must be in a snapshot.
                let snapshot = game.runtime.snapshot();
                game.run(2);
                game.said();
                game.runtime.restore(&snapshot);
                game.run(1);
                said.extend(game.said());
                ticks_waited += 1;
            }
            said
        });
        assert!(plain.iter().all(|line| !line.starts_with("error")), "seed {seed}: {plain:?}\n{text}");
        if waiting != plain {
            wrong.push(format!("seed {seed} printed {waiting:?}, and not {plain:?}:\n{text}"));
        }
    }
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} differ. The shortest:\n{}", wrong.len(), wrong[..wrong.len().min(3)].join("\n\n"));
    assert!(ticks_waited > 500, "the programs waited for only {ticks_waited} ticks");
}

#[test]
fn a_loop_over_pairs_sees_what_has_changed_since_it_began() {
    let script = "local it = {} function it:on_start() local all = { 1, 2, 3 }
        for _, n in pairs(all) do all[2], all[3] = nil, 30 print(n) wait() end end return it";
    let mut game = Game::new(&[("a.ron", r#"Level(entities: [(script: "a.lua")])"#), ("a.lua", script)]);
    game.run(5);
    assert_eq!(game.said(), ["1", "30"]);
}
