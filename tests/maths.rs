//! A run does not depend on the platform's maths library.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

const UNARY: &str = "sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p cbrt";
const BINARY: &str = "pow atan2 hypot";

/// A body with a mesh, whose inertia takes an eigen solver, and every kind of Lua arithmetic.
const LEVEL: &str = r#"Level(script: "sums.lua", entities: [
    (name: "planet", shape: Sphere(radius: 6), field: (source: Point)),
    (name: "rock", shape: Mesh(file: "rock.obj"), body: (), position: (1, 9, 0.5), rotation: (10, 20, 30)),
    (name: "cone", shape: Cone(radius: 0.5, height: 1), body: (), position: (-2, 8, 0)),
    (name: "ring", shape: Torus(radius: 2, tube_radius: 0.3), position: (0, 6.2, 0), spin: (10, 40, 0)),
    (name: "hero", character: (), player: true, position: (0, 0, 7), velocity: (2, 1, 0)),
])"#;
const ROCK: &str = "v 0 0 0\nv 1.3 0.1 0\nv 0.2 0.9 0.1\nv 0.3 0.2 0.7\nv 1 0.8 0.9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 5\nf 3 4 5\nf 4 2 5\n";
const SUMS: &str = "local sums = {}
function sums:on_tick()
    local x = self.time + 0.3
    self.state.sums = { x ^ 1.7, 1.1 ^ 2.3, math.pow(x, x), math.sin(x), math.exp(x), math.log(x), math.atan2(x, 2), x % 0.37 }
end
return sums";

/// A library that answers as the system's does, but one unit higher in the last place.
fn build_crooked_library(folder: &Path) -> bool {
    let mut source = String::from("#include <dlfcn.h>\nextern \"C\" {\n");
    for (number, suffix) in [("double", ""), ("float", "f")] {
        source += &format!("{number} nextafter{suffix}({number}, {number});\n");
        for (names, types, arguments) in [(UNARY, "T x", "x"), (BINARY, "T x, T y", "x, y")] {
            let types = types.replace('T', number);
            for name in names.split(' ').map(|name| format!("{name}{suffix}")) {
                let real = format!("(({number} (*)({types})) dlsym(RTLD_NEXT, \"{name}\"))({arguments})");
                source += &format!("{number} {name}({types}) {{ return nextafter{suffix}({real}, 1e30); }}\n");
            }
        }
    }
    std::fs::write(folder.join("crooked.cpp"), source + "}\n").unwrap();
    let control = "#include <cmath>\n#include <cstdio>\nint main(int n, char**) { printf(\"%a\", pow(n + 0.5, 1.7)); }";
    std::fs::write(folder.join("control.cpp"), control).unwrap();
    ["-shared -fPIC -fno-builtin crooked.cpp -o crooked.so -ldl -lm", "control.cpp -o control"].iter().all(
        |arguments| {
            Command::new("c++").args(arguments.split(' ')).current_dir(folder).status().is_ok_and(|it| it.success())
        },
    )
}

#[test]
fn a_library_that_is_off_in_the_last_place_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    if !build_crooked_library(folder) {
        assert!(std::env::var_os("CI").is_none(), "`c++` is needed");
        return eprintln!("skipped: `c++` could not build the library");
    }
    for (name, text) in [("level.ron", LEVEL), ("rock.obj", ROCK), ("sums.lua", SUMS)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let both_ways = |program: &Path, arguments: &[&str]| {
        [None, Some(folder.join("crooked.so"))].map(|library| {
            let preload = library.map(|library| ("LD_PRELOAD", library));
            let output = Command::new(program).args(arguments).envs(preload).current_dir(folder).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        })
    };
    let [true_power, crooked_power] = both_ways(&folder.join("control"), &[]);
    assert_ne!(true_power, crooked_power, "the library is not being used");
    let [plain, crooked] =
        both_ways(env!("CARGO_BIN_EXE_plumb").as_ref(), &["run", "level.ron", "--ticks", "240", "--json"]);
    assert_eq!(plain, crooked);
}
