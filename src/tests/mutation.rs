//! Damaged copies of the shipped levels, scripts and meshes are refused or run, and never panic or hang.

use crate::digest::Digest;
use crate::level::{Assets, Level};
use crate::project::{Disk, find_files};
use crate::runtime::{Entry, Runtime};
use std::sync::Arc;

const NUMBERS: [&str; 10] = ["0", "-1", "0.001", "1000000", "-999999", "1e39", "NaN", "0.0000001", "360", "2"];

/// Mostly damage that still parses, since that is what reaches the simulation.
fn mutate(bytes: &[u8], random: &mut impl FnMut(usize) -> usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=random(3) {
        let at = random(bytes.len());
        let starts = |is_part: fn(&u8) -> bool| {
            (1..bytes.len()).filter(|at| is_part(&bytes[*at]) && !is_part(&bytes[at - 1])).collect::<Vec<_>>()
        };
        let run = |start: usize, is_part: fn(&u8) -> bool| {
            start..start + bytes[start..].iter().take_while(|byte| is_part(byte)).count()
        };
        let mut pick = |is_part: fn(&u8) -> bool| {
            Some(starts(is_part)).filter(|all| !all.is_empty()).map_or(0..0, |all| run(all[random(all.len())], is_part))
        };
        let (number, words, lines) = (
            pick(|byte| byte.is_ascii_digit() || *byte == b'.'),
            [(); 2].map(|()| pick(u8::is_ascii_alphabetic)),
            [(); 2].map(|()| pick(|byte| *byte != b'\n')),
        );
        let (range, new) = match random(10) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (at..(at + 1).min(bytes.len()), vec![random(256) as u8]),
            2 => (words[0].clone(), bytes[words[1].clone()].to_vec()),
            3 => (lines[0].clone(), bytes[lines[1].clone()].to_vec()),
            4 => (lines[0].clone(), Vec::new()),
            _ => (number, NUMBERS[random(NUMBERS.len())].into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

#[test]
fn damaged_files_never_panic_or_hang() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut digest = Digest::default();
    let mut random = |below: usize| (digest.word(1).finish() >> 16) as usize % below.max(1);
    let (mut refused, mut ran) = (0, 0);
    for path in find_files("levels", ".ron") {
        let assets = Assets::new(Arc::new(Disk));
        let Ok(level) = Level::load(&assets, &path) else { continue };
        let (mut live, _) = Runtime::new(level, &[]).unwrap();
        live.submit(Entry::Stick([0.3, 1.0])).unwrap();
        let files: Vec<_> =
            assets.files().into_iter().filter_map(|(name, contents)| Some((name, contents.ok()?))).collect();
        for round in 0..rounds {
            let (name, bytes) = if round % 2 == 0 {
                files.iter().find(|(name, _)| *name == path).unwrap()
            } else {
                &files[random(files.len())]
            };
            let damaged = mutate(bytes, &mut random);
            // Shown only if the test fails.
            println!("{path}, round {round}: {name}");
            match Level::load(&assets.with_changes([(name.clone(), Ok(damaged.into()))]), &path)
                .and_then(|level| Runtime::new(level.clone(), &[]).map(|new| (level, new.0)))
            {
                Err(errors) => {
                    assert!(
                        errors.iter().all(|error| !error.render(false).is_empty()
                            && error.span.is_some()
                            && !error.hint.is_empty()),
                        "{errors:#?}"
                    );
                    refused += 1;
                }
                Ok((level, mut fresh)) => {
                    live.submit(Entry::Reload(level)).ok();
                    for runtime in [&mut fresh, &mut live] {
                        for _ in 0..10 {
                            runtime.tick();
                        }
                        let world = runtime.world();
                        assert!(world.entities().all(|entity| world.pose(entity.id).is_finite()));
                    }
                    ran += 1;
                }
            }
        }
    }
    assert!(refused > 20 && ran > 20, "{refused} were refused and {ran} ran");
}
