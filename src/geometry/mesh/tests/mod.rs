//! Mesh tests, on files built here.

mod clips;
mod features;
mod gltf;
mod maker;
mod obj;
mod shapes;

pub use maker::Maker;

use super::{Alpha, Layer, Loaded, Mesh, Posture, Selection, Slot};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;

type Outcome = Result<(Mesh, Vec<Problem>), Problem>;

/// Also strikes a pose from each clip, which must not panic.
fn read(name: &str, bytes: &[u8], others: &[(&str, &[u8])]) -> Outcome {
    let mut beside = |path: &str| others.iter().find(|(name, _)| *name == path).map(|(_, bytes)| (*bytes).into());
    let Loaded { mesh, rig, warnings } = super::read(name, bytes.into(), &Selection::default(), &mut beside)?;
    if let Some(rig) = rig {
        let layers = (0..rig.clips.len()).map(|clip| Layer { clip: Some(clip), time: 0.3, share: 0.5 });
        rig.pose(layers, &mut Posture::default());
    }
    Ok((mesh, warnings))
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
    assert_eq!((mesh.normals.len(), mesh.uvs.len()), (mesh.positions.len(), mesh.positions.len()));
    assert!(mesh.positions.iter().all(|position| position.is_finite()));
    assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
    assert!(areas(mesh).all(|area| area.length() > 0.0));
    assert!(mesh.parts.iter().flat_map(|part| part.triangles.clone()).eq(0..mesh.triangles.len()));
}

/// Copies of a file, each damaged in a seeded way. `MUTATION_ROUNDS` makes more of them, with more damage.
pub fn damaged_copies(original: &[u8], usual_rounds: usize) -> impl Iterator<Item = Vec<u8>> {
    const WORDS: [&str; 12] =
        ["0", "1", "7", "-1", "4000000", "4294967295", "6148914691236517206", "1e38", "nan", "/", "//", "\\\n"];
    let rounds = std::env::var("MUTATION_ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(usual_rounds);
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = move |limit: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state % limit.max(1) as u64) as usize
    };
    (0..rounds).map(move |round| {
        let mut bytes = original.to_vec();
        for _ in 0..=if round < usual_rounds { 0 } else { below(4) } {
            let anywhere = below(bytes.len());
            let starts_number = |at: &usize| bytes[*at].is_ascii_digit() && !bytes[*at - 1].is_ascii_alphanumeric();
            let digit = (anywhere.max(1)..bytes.len()).find(starts_number).unwrap_or(anywhere);
            match below(12) {
                _ if bytes.is_empty() => {}
                0 => bytes.truncate(anywhere),
                1..4 => bytes[anywhere] = below(256) as u8,
                4 => drop(bytes.drain(anywhere..(anywhere + below(12)).min(bytes.len()))),
                5..9 => bytes[digit] = b'0' + below(10) as u8,
                _ => drop(bytes.splice(digit..=digit, WORDS[below(WORDS.len())].bytes())),
            }
        }
        bytes
    })
}

/// Each damaged copy must be refused or give a sound mesh.
fn survives_mutation(original: &[u8], read: impl Fn(&[u8]) -> Outcome) {
    let mut outcomes = [0; 2];
    for outcome in damaged_copies(original, 1500).map(|bytes| read(&bytes)) {
        outcomes[usize::from(outcome.is_ok())] += 1;
        if let Ok((mesh, _)) = outcome {
            assert_sound(&mesh);
        }
    }
    assert!(outcomes.iter().all(|count| *count > 50), "{outcomes:?} refused and accepted, so one is barely tried");
}

#[test]
fn files_that_are_not_meshes_say_what_they_are() {
    assert_refused(read("a.fbx", b"Kaydara", &[]), ".glb, .gltf and .obj");
    assert_refused(read("a.glb", b"", &[]), "empty");
    assert_refused(read("a.glb", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", &[]), "Git LFS");
    assert_refused(read("a.glb", b"<!DOCTYPE html>", &[]), "not valid glTF");
    assert_refused(read("a.gltf", br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, &[]), "glTF 1.0");
}
