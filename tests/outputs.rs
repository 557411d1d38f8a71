//! No flag that writes costs a designer a file, and output that is lost is an error.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

fn plumb(folder: &Path, arguments: &str, out: Stdio) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
    let output = command.current_dir(folder).args(arguments.split(' ')).stdout(out).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

const FILES: [(&str, &str); 4] = [
    ("main.ron", "Level(script: \"a.lua\", entities: [(shape: Mesh(file: \"a.obj\"))])"),
    ("a.lua", "return { on_start = function() print('hello') end }"),
    ("a.test.lua", "test('it starts', 'main.ron', function(t) t:ticks(1) end)"),
    ("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n"),
];

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn no_flag_replaces_a_level_script_test_or_mesh() {
    let folder = project();
    for command in ["test --junit", "run --watch --ticks 1 --record", "run --ticks 1 --screenshot"] {
        for (name, text) in FILES {
            let (status, said) = plumb(folder.path(), &format!("{command} {name}"), Stdio::null());
            assert!(status == 2 && said.contains(name), "{command} {name}: {said}");
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        }
    }
}

#[cfg(feature = "window")]
#[test]
fn a_picture_replaces_no_image_that_any_file_of_the_game_names() {
    let folder = project();
    let users = [
        ("title.ron", "Level(sky: (image: \"sky.png\"))", "sky.png"),
        ("won.lua", "level:show('a', '', { image = 'you won.png' })", "you won.png"),
        ("a.mtl", "newmtl a\nmap_Kd -s 1 1 1 rock.png", "rock.png"),
    ];
    for (user, text, image) in users {
        fs::write(folder.path().join(user), text).unwrap();
        fs::write(folder.path().join(image), b"\x89PNG").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
        let output =
            command.current_dir(&folder).args(["run", "main.ron", "--ticks", "1", "--screenshot", image]).output();
        assert_eq!(output.unwrap().status.code(), Some(2), "{image}");
        assert_eq!(fs::read(folder.path().join(image)).unwrap(), b"\x89PNG");
    }
}

#[test]
fn a_report_replaces_the_last_one() {
    let folder = project();
    for name in ["out/report.xml", "out/report.xml", "report", "report"] {
        assert_eq!(plumb(folder.path(), &format!("test --junit {name}"), Stdio::null()).0, 0);
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().contains("it starts"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = project();
    let full = || fs::File::options().write(true).open("/dev/full").unwrap().into();
    let commands = ["test", "check", "check --json", "run --json", "probe main.ron 0 0 0", "definitions", "--help"];
    for command in commands {
        let (status, said) = plumb(folder.path(), command, full());
        assert!(status == 2 && said.matches("cannot write to standard output").count() == 1, "{command}: {said}");
    }
    let (status, said) = plumb(folder.path(), "test --junit /dev/full", Stdio::null());
    assert!(status == 2 && said.contains("cannot write `/dev/full`"), "{said}");
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(plumb(project().path(), "definitions", writer.into()), (0, String::new()));
}
