//! Mesh tests, on files built here.

mod gltf;
mod obj;
mod shapes;

use super::{Mesh, MeshProblem, Vec3};

type Outcome = Result<(Mesh, Vec<MeshProblem>), MeshProblem>;

fn read(name: &str, bytes: &[u8], others: &[(&str, &[u8])]) -> Outcome {
    Mesh::read(name, bytes, &mut |path| others.iter().find(|(name, _)| *name == path).map(|(_, bytes)| (*bytes).into()))
}

#[track_caller]
fn assert_refused(outcome: Outcome, words: &str) {
    let problem = outcome.map(|_| ()).expect_err(words);
    assert!(problem.message.contains(words) && !problem.hint.is_empty(), "{problem:?} lacks `{words}`");
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize]))
}

/// Each triangle's area, along the way that it faces.
fn areas(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    corners(mesh).map(|[a, b, c]| (b - a).cross(c - a) * 0.5)
}

fn assert_sound(mesh: &Mesh) {
    assert!(!mesh.triangles.is_empty());
    assert_eq!((mesh.normals.len(), mesh.uvs.len()), (mesh.positions.len(), mesh.positions.len()));
    assert!(mesh.positions.iter().all(|position| position.is_finite()));
    assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
    assert!(areas(mesh).all(|area| area.length() > 0.0));
    assert!(mesh.parts.iter().flat_map(|part| part.triangles.clone()).eq(0..mesh.triangles.len()));
}

/// Damages a file in many seeded ways. Each copy must be refused or give a sound mesh.
fn survives_mutation(original: &[u8], read: impl Fn(&[u8]) -> Outcome) {
    const WORDS: [&str; 10] = ["0", "1", "7", "-1", "4294967295", "18446744073709551615", "1e38", "nan", "/", "\\\n"];
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |limit: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state % limit as u64) as usize
    };
    let digits: Vec<usize> = (0..original.len()).filter(|at| original[*at].is_ascii_digit()).collect();
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut bytes = original.to_vec();
        let (anywhere, digit) = (below(bytes.len()), digits[below(digits.len())]);
        match below(6) {
            0 => bytes.truncate(anywhere),
            1 => bytes[anywhere] = below(256) as u8,
            2 => drop(bytes.drain(anywhere..(anywhere + below(12)).min(original.len()))),
            3 => bytes[digit] = b'0' + below(10) as u8,
            _ => drop(bytes.splice(digit..=digit, WORDS[below(WORDS.len())].bytes())),
        }
        if let Ok((mesh, _)) = read(&bytes) {
            assert_sound(&mesh);
            accepted += 1;
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted} were accepted, so one outcome is barely tried");
}

#[test]
fn files_that_are_not_meshes_say_what_they_are() {
    assert_refused(read("a.fbx", b"Kaydara", &[]), ".glb, .gltf and .obj");
    assert_refused(read("a.glb", b"", &[]), "empty");
    assert_refused(read("a.glb", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", &[]), "Git LFS");
    assert_refused(read("a.glb", b"<!DOCTYPE html>", &[]), "not valid glTF");
    assert_refused(read("a.gltf", br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, &[]), "glTF 1.0");
}
