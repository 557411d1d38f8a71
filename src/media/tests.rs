//! Sound files of each kind, whole and damaged.

use super::Sound;
use crate::geometry::mesh::tests::damaged_copies;

/// A quarter of a second of the tone below, as SoX encodes it.
pub const OGG: &[u8] = include_bytes!("../../tests/fixtures/art/tone.ogg");
const MP3: &[u8] = include_bytes!("../../tests/fixtures/art/tone.mp3");

/// 440 Hz at half of full scale, with 8,000 samples a second.
pub fn tone(seconds: f32) -> impl Iterator<Item = f32> {
    (0..(seconds * 8000.0) as u32).map(|at| 0.5 * libm::sinf(at as f32 * 440.0 / 8000.0 * std::f32::consts::TAU))
}

/// Mono and 16 bits, with 8,000 samples a second.
pub fn wav(samples: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let data: Vec<u8> = samples.into_iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let word = |value: usize| (value as u32).to_le_bytes();
    let format = [word(16), [1, 0, 1, 0], word(8000), word(16_000), [2, 0, 16, 0]].concat();
    [&b"RIFF"[..], &word(36 + data.len()), b"WAVEfmt ", &format, b"data", &word(data.len()), &data].concat()
}

#[test]
fn each_format_gives_its_tone_whatever_the_file_is_called() {
    let mut short = wav(tone(0.25));
    short[4..8].copy_from_slice(&4000_u32.to_le_bytes());
    // A tag of 2 MB, in which every other byte looks like the start of a frame.
    let with_cover = [b"ID3\x03\0\0\x01\0\0\0", &b"\xff\xfb".repeat(1 << 20)[..], MP3].concat();
    for bytes in [OGG, MP3, &wav(tone(0.25)), &short, &with_cover] {
        let sound = Sound::new("a.ogg", bytes.into()).unwrap();
        assert_eq!(sound.warning(), None);
        let (mut decoder, mut frames) = (sound.decoder().unwrap(), Vec::new());
        while decoder.read(&mut frames).unwrap() {}
        // This MP3 does not say how much silence pads its ends.
        assert!(frames.len() as u64 == sound.frames && (0.249..0.32).contains(&sound.seconds()), "{}", sound.seconds());
        let middle = &frames[frames.len() / 2..][..sound.rate as usize / 20];
        let cycles = middle.windows(2).filter(|pair| pair[0][1] < 0.0 && pair[1][1] >= 0.0).count();
        let peak = middle.iter().map(|frame| frame[0]).fold(0.0, f32::max);
        assert!(cycles.abs_diff(22) <= 1 && (peak - 0.5).abs() < 0.05, "{cycles} cycles, up to {peak}");
    }
}

/// LAME encoded 4,000 frames of the tone, and noted how much silence it added at each end.
#[test]
fn an_mp3_that_notes_its_padding_loops_with_no_gap() {
    let sound = Sound::new("a.mp3", include_bytes!("../../tests/fixtures/art/gapless.mp3")[..].into()).unwrap();
    let (mut decoder, mut frames) = (sound.decoder().unwrap(), Vec::new());
    while decoder.read(&mut frames).unwrap() {}
    assert_eq!((sound.frames, frames.len()), (4000, 4000));
}

#[test]
fn what_is_no_sound_says_what_it_is() {
    for (bytes, words) in [
        (&b""[..], "is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (b"<!DOCTYPE html>", "not Ogg Vorbis, WAV or MP3"),
        (&wav([]), "holds no sound"),
    ] {
        let problem = Sound::new("a.ogg", bytes.into()).unwrap_err();
        assert!(problem.message.contains("`a.ogg`") && problem.message.contains(words), "{problem}");
    }
}

#[test]
fn a_sound_that_is_cut_short_says_so() {
    for bytes in [OGG, &wav(tone(1.0))] {
        let cut = Sound::new("a", bytes[..bytes.len() - 100].into());
        assert!(cut.map_or_else(Some, |sound| sound.warning()).is_some_and(|it| it.message.contains("damaged")));
    }
}

#[test]
fn damaged_sounds_never_panic() {
    for bytes in [OGG, MP3, &wav(tone(0.005))] {
        let check = |bytes: Vec<u8>| Sound::new("a", bytes.into()).and_then(|sound| sound.check());
        assert!(damaged_copies(bytes, 100).filter_map(|bytes| check(bytes).err()).count() > 0);
    }
}
