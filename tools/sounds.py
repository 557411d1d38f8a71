#!/usr/bin/env python3
"""Synthesises the sounds of the kit and the tour. It needs oggenc, of vorbis-tools."""

import math
import random
import struct
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

RATE = 22050
ROOT = Path(__file__).resolve().parent.parent
# The rest are the kit's.
OF_THE_TOUR = ("splash", "music")

Samples = list[float]
# From a time in seconds.
Curve = Callable[[float], float]


def hertz(note: float) -> float:
    """Notes are numbered as in MIDI, where 69 is the A of 440 Hz."""
    return 440 * math.pow(2, (note - 69) / 12)


def steady(note: float) -> Curve:
    return lambda _: hertz(note)


def envelope(seconds: float, attack: float, decay: float) -> Curve:
    """Rises, dies away, and ends at exactly zero so that nothing clicks."""
    return lambda t: min(1, t / attack) * math.exp(-t / decay) * min(1, 5 * (1 - t / seconds))


def swell(seconds: float) -> Curve:
    return lambda t: math.sin(math.pi * t / seconds) ** 2


def tone(seconds: float, pitch: Curve, level: Curve, partials: dict[float, float]) -> Samples:
    """`partials` gives the strength of each multiple of the pitch."""
    samples, phase = [], 0.0
    for index in range(round(seconds * RATE)):
        t = index / RATE
        phase += math.tau * pitch(t) / RATE
        samples.append(level(t) * sum(strength * math.sin(phase * ratio) for ratio, strength in partials.items()))
    return samples


def noise(seconds: float, centre: Curve, level: Curve, damping: float) -> Samples:
    """White noise through a resonant band-pass filter."""
    dice, low, band, samples = random.Random(1), 0.0, 0.0, []
    for index in range(round(seconds * RATE)):
        t = index / RATE
        step = 2 * math.sin(math.pi * centre(t) / RATE)
        low += step * band
        band += step * (dice.uniform(-1, 1) - low - damping * band)
        samples.append(level(t) * band)
    return samples


def bell(note: float, seconds: float) -> Samples:
    return tone(seconds, steady(note), envelope(seconds, 0.003, seconds / 3.5), {1: 1, 2: 0.3, 3.01: 0.12})


def slide(start: float, end: float, seconds: float, decay: float) -> Samples:
    def pitch(t: float) -> float:
        return hertz(start + (end - start) * math.sqrt(t / seconds))

    return tone(seconds, pitch, envelope(seconds, 0.005, decay), {1: 1, 2: 0.25, 3: 0.1})


def mix(parts: Sequence[tuple[float, float, Samples]], loop: float | None = None) -> Samples:
    """Each part is a start, a gain and a sound. In a loop, what runs over the end comes in at the start."""
    length = round(loop * RATE) if loop else max(round(start * RATE) + len(sound) for start, _, sound in parts)
    mixed = [0.0] * length
    for start, gain, sound in parts:
        for index, sample in enumerate(sound, round(start * RATE)):
            mixed[index % length] += gain * sample
    return mixed


def chime(notes: list[int], gap: float, ring: float) -> Samples:
    return mix([(index * gap, 1, bell(note, ring)) for index, note in enumerate(notes)])


def music() -> Samples:
    """Eight bars in F, with a raised fourth: soft chords, a bass, and a music box with its echo."""
    beat = 0.7
    chords = [(41, 57, 60, 64), (43, 59, 62, 67), (40, 55, 59, 62), (45, 57, 60, 64)]
    chords += [(38, 57, 60, 65), (43, 59, 62, 64), (36, 55, 59, 64), (43, 55, 60, 62)]
    tune = [(0, 76), (1.5, 72), (2, 77), (3, 81), (4, 79), (6, 74), (7, 71), (8, 76), (9.5, 79), (10, 83), (12, 81)]
    tune += [(14.5, 76), (16, 77), (17.5, 74), (18, 81), (19, 84), (20, 83), (22, 79), (23, 74), (24, 76), (25.5, 79)]
    tune += [(26, 72), (28, 74), (30, 67)]
    parts = []
    for bar, (root, *upper) in enumerate(chords):
        start = 4 * bar * beat
        for note in upper:
            pad = tone(6 * beat, steady(note), swell(6 * beat), {0.998: 1, 1.002: 1, 2: 0.25})
            parts.append((start - beat, 0.09, pad))
        for at in (0, 2.5):
            parts.append((start + at * beat, 0.3, slide(root, root, 2 * beat, 0.6)))
        for step, which in enumerate((0, 1, 2, 1, 0, 2, 1, 2)):
            parts.append((start + step * beat / 2, 0.08, bell(upper[which], 0.7)))
    for at, note in tune:
        parts += [((at + 0.75 * echo) * beat, 0.26 * 0.35**echo, bell(note, 1.8)) for echo in range(3)]
    return mix(parts, loop=32 * beat)


def sounds() -> dict[str, tuple[float, Samples]]:
    """Each with the height of its peak."""
    thud = [(0, 1, slide(52, 38, 0.14, 0.05)), (0, 1.2, noise(0.08, lambda _: 700, envelope(0.08, 0.002, 0.02), 1.2))]
    rush = noise(0.9, lambda t: 300 + 2400 * t, envelope(0.9, 0.15, 0.4), 0.4)
    spray = noise(0.6, lambda t: 2200 - 2600 * t, envelope(0.6, 0.02, 0.16), 0.9)
    bubbles = [(0.08 + 0.07 * at, 0.2, slide(note, note + 9, 0.07, 0.04)) for at, note in enumerate((67, 74, 70, 77))]
    fanfare = [(0, 1, chime([65, 69, 72, 77, 79], 0.09, 0.5)), (0.5, 0.8, chime([77, 81, 84, 89], 0.02, 1.3))]
    shimmer = [(at * 0.25, 1, tone(1, steady(note), swell(1), {1: 1})) for at, note in enumerate((89, 93, 96, 91) * 2)]
    boing = tone(0.45, lambda t: hertz(55 + 34 * t + 3 * math.sin(90 * t)), envelope(0.45, 0.005, 0.2), {1: 1, 2: 0.4})
    grind = noise(0.8, lambda t: 130 + 30 * math.sin(40 * t), envelope(0.8, 0.06, 0.6), 0.5)
    return {
        "spring": (0.4, boing),
        "hurt": (0.45, mix([(0, 1, slide(69, 50, 0.35, 0.16)), (0, 0.7, slide(68, 47, 0.35, 0.16))])),
        "rumble": (0.5, mix([(0, 1, grind), (0, 0.05, slide(38, 41, 0.8, 0.5))])),
        "coin": (0.45, chime([84, 91], 0.06, 0.4)),
        "jump": (0.3, slide(57, 74, 0.2, 0.11)),
        "land": (0.4, mix(thud)),
        "launch": (0.5, mix([(0, 1, rush), (0, 0.3, slide(48, 79, 0.7, 0.4))])),
        "splash": (0.45, mix([(0, 1, spray), *bubbles])),
        "switch": (0.4, chime([72, 77, 81], 0.08, 0.5)),
        "star": (0.6, mix(fanfare)),
        "shimmer": (0.15, mix(shimmer, loop=2)),
        "music": (0.4, music()),
    }


def main() -> None:
    for name, (peak, samples) in sounds().items():
        scale = 32767 * peak / max(map(abs, samples))
        raw = struct.pack(f"<{len(samples)}h", *(round(sample * scale) for sample in samples))
        options = ["--quiet", "--raw", "--raw-chan=1", f"--raw-rate={RATE}", "--quality=2", "--serial=1"]
        path = ROOT / ("levels" if name in OF_THE_TOUR else "kit") / "sounds" / f"{name}.ogg"
        subprocess.run(["oggenc", *options, "--output", path, "-"], input=raw, check=True)


if __name__ == "__main__":
    main()
