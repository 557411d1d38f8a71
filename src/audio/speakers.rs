//! The sound device, on a thread of its own, so that opening it and decoding never hold up a frame.

use super::device::{self, Device};
use super::mixer::Mixer;
use super::voice::Voice;
use crate::diagnostic::Problem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// How often the device is looked at, and one is looked for while there is none.
const RETRY: Duration = Duration::from_secs(if cfg!(windows) { 1 } else { 3 });

pub struct Speakers {
    voices: Sender<Vec<Voice>>,
    problems: Receiver<Problem>,
    told: Vec<Problem>,
}

impl Speakers {
    /// With `PLUMB_MUTE` set, no device is opened.
    pub fn open() -> Self {
        let ((voices, incoming), (report, problems)) = (channel(), channel());
        if std::env::var_os("PLUMB_MUTE").is_none() {
            std::thread::spawn(move || serve(&incoming, &report));
        }
        Self { voices, problems, told: Vec::new() }
    }

    /// All that should be heard now.
    pub fn play(&self, voices: Vec<Voice>) {
        self.voices.send(voices).ok();
    }

    /// Each is given once.
    pub fn take_problems(&mut self) -> Vec<Problem> {
        let known = self.told.len();
        for problem in self.problems.try_iter() {
            if !self.told.contains(&problem) {
                self.told.push(problem);
            }
        }
        self.told[known..].to_vec()
    }
}

struct Output {
    mixer: Mixer,
    /// Set whenever the device asks for samples. One whose server has gone says nothing, and only stops asking.
    is_alive: Arc<AtomicBool>,
    device: Device,
}

fn serve(incoming: &Receiver<Vec<Voice>>, report: &Sender<Problem>) {
    let (mut output, mut last_look) = (connect(report), Instant::now());
    for voices in incoming {
        if !voices.is_empty() && last_look.elapsed() > RETRY {
            if let Some(Output { device, .. }) = output.take_if(|it| !it.is_alive.swap(false, Ordering::Relaxed)) {
                // Closing it waits for its server, which may never answer.
                std::thread::spawn(move || drop(device));
            }
            (output, last_look) = (output.or_else(|| connect(report)), Instant::now());
        }
        match &mut output {
            Some(output) => output.mixer.play(voices),
            None if voices.is_empty() => {}
            None => {
                let hint = "it is used as soon as there is one; on Linux that is PipeWire, PulseAudio or ALSA";
                report.send(Problem::new("there is no sound device, so the game is silent", hint)).ok();
            }
        }
    }
}

fn connect(report: &Sender<Problem>) -> Option<Output> {
    let (mut mixer, is_alive) = (None, Arc::new(AtomicBool::new(false)));
    let device = device::open(|rate| {
        let ((new, mut fill), pulse) = (Mixer::new(rate, report.clone()), is_alive.clone());
        mixer = Some(new);
        move |samples: &mut [f32]| {
            pulse.store(true, Ordering::Relaxed);
            fill(samples);
        }
    })?;
    Some(Output { mixer: mixer?, is_alive, device })
}
