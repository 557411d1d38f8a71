//! Levels, tests and recordings with any damage, however large, get a result within a cap on memory and time.
//! `MUTATION_ROUNDS` makes it run longer.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;

/// Address space in KB, of which the allocator and the threads reserve much, and seconds of the processor.
const CAPS: &str = "ulimit -v 3000000 -t 60";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", "[", "{", ")", "]", "}", "\"", "'", "\\", ",", ":", "\n", "\r", "\0", "/*", "--[[", "r#\"", "é", "\u{feff}", "-", "9", ".",
    "Some(", "(children: [", "{\"a\": ", "function() ", "a.", "a .. ", "not ", "Cut(0)\n", "Restart(0)\n",
];
const NUMBERS: &[&str] = &["0", "-1", "1000000", "4294967295", "18446744073709551615", "1e39", "NaN", "0.0000001"];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    /// One of the runs of such bytes.
    fn run_of(&mut self, bytes: &[u8], is_part: fn(&u8) -> bool) -> std::ops::Range<usize> {
        let starts: Vec<usize> =
            (1..bytes.len()).filter(|at| is_part(&bytes[*at]) && !is_part(&bytes[at - 1])).collect();
        let start = starts.get(self.below(starts.len())).copied().unwrap_or(0);
        start..start + bytes[start..].iter().take_while(|byte| is_part(byte)).count()
    }

    fn damage(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let (at, times) = (self.below(bytes.len()), [1, 2, 130, 3000, 100_000][self.below(5)]);
        let line = self.run_of(&bytes, |byte| *byte != b'\n');
        let (range, new) = match self.below(8) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (at..bytes.len().min(at + 1), vec![self.below(256) as u8]),
            2 => (line.clone(), bytes[self.run_of(&bytes, |byte| *byte != b'\n')].to_vec()),
            3 => (line.clone(), [&bytes[line], b"\n"].concat().repeat(times.min(130))),
            4 | 5 => (self.run_of(&bytes, u8::is_ascii_digit), NUMBERS[self.below(NUMBERS.len())].into()),
            _ => (at..at, PIECES[self.below(PIECES.len())].repeat(times).into()),
        };
        bytes.splice(range, new);
        bytes
    }
}

fn plumb(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("{CAPS} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_plumb")]);
    let output = shell.current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

const TEST: &str = r#"local LEVEL = [[Level(include: ["level.ron"], entities: [(name: "a", position: (0, 9, 0))])]]
test("it is there", LEVEL, function(t)
    local it = level:find("a")
    it.position = it.position + vec(1, 0, 0)
    t:near(it.position, vec(1, 9, 0), 0.01)
    t:equal({ { it.name } }, { { "a" } })
end)
"#;

#[test]
fn no_damage_panics_hangs_or_takes_all_memory() {
    let (folder, fixtures) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"));
    let folder = folder.path();
    fs::create_dir(folder.join("runs")).unwrap();
    for name in ["level.ron", "crate.lua", "rain.lua", "runs/a.replay"] {
        fs::copy(fixtures.join(name), folder.join(name)).unwrap();
    }
    fs::write(folder.join("a.test.lua"), TEST).unwrap();
    plumb(folder, "run level.ron --watch --ticks 5 --record runs/new.replay");
    let readers = [
        ("level.ron", "check level.ron"),
        ("rain.lua", "check level.ron"),
        ("a.test.lua", "check a.test.lua"),
        ("a.test.lua", "test a.test.lua"),
        ("runs/a.replay", "run --replay runs/a.replay"),
        ("runs/new.replay", "run --replay runs/new.replay"),
    ];
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let (mut random, mut faults) = (Random(1), Vec::new());
    for (name, command) in readers {
        let (sound, mut refused) = (fs::read(folder.join(name)).unwrap(), 0);
        assert_eq!(plumb(folder, command).0, Some(0), "{command}");
        for round in 0..rounds {
            let damaged = (0..=random.below(2)).fold(sound.clone(), |bytes, _| random.damage(bytes));
            fs::write(folder.join(name), &damaged).unwrap();
            match plumb(folder, command) {
                (Some(0), _) => {}
                (Some(1 | 2), said) if said.contains("error: ") && said.len() < 1 << 20 => refused += 1,
                (status, said) => {
                    let kept =
                        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{round}-{}", name.replace('/', "-")));
                    fs::write(&kept, damaged).unwrap();
                    faults.push(format!("{command} on {kept:?}: {status:?}, {} bytes\n{said:.300}", said.len()));
                }
            }
        }
        fs::write(folder.join(name), sound).unwrap();
        assert!(refused > 0, "{command} refused nothing");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_short_file_cannot_multiply_into_all_memory() {
    let folder = tempfile::tempdir().unwrap();
    let heavy = format!("\"a\": (params: {{ \"k\": [{}] }})", "1,".repeat(20_000));
    let entities = ["(prefab: \"a\", copies: Ring(count: 9000, radius: 1))".into(), "(prefab: \"a\"),".repeat(9000)];
    for entities in entities {
        fs::write(folder.path().join("a.ron"), format!("Level(prefabs: {{ {heavy} }}, entities: [{entities}])"))
            .unwrap();
        let (status, said) = plumb(folder.path(), "check a.ron");
        assert!(status == Some(2) && said.contains("keys take more than 2 GB"), "{said:.300}");
    }

    // Five thousand saves of a script of a megabyte.
    let first = format!("First(\"a.lua\",Text(\"--{}\"))\n", "x".repeat(1 << 20));
    let saves = "Patch(\"a.lua\",2,1,Text(\"y\"))\nReload(9,\"a.ron\")\n".repeat(5000);
    fs::write(folder.path().join("a.ron"), "Level()").unwrap();
    fs::write(
        folder.path().join("a.replay"),
        format!("PlumbRecording(format:1,level:\"a.ron\",set:[])\n{first}{saves}"),
    )
    .unwrap();
    assert_eq!(plumb(folder.path(), "run --replay a.replay").0, Some(0));
}

#[test]
fn a_long_chain_of_requires_is_not_called_a_cycle() {
    let folder = tempfile::tempdir().unwrap();
    for link in 0..70 {
        fs::write(folder.path().join(format!("{link}.lua")), format!("return require('./{}')", link + 1)).unwrap();
    }
    let (_, said) = plumb(folder.path(), "check 0.lua");
    assert!(said.contains("`require` nests at most 64 deep"), "{said}");
}
