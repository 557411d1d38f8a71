//! The sound device, on a thread of its own, so that opening it and decoding never hold up a frame.

use super::mixer::{Mixer, RATE};
use super::voice::Voice;
use crate::diagnostic::Problem;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::{Device, DeviceOps};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// How often a device is looked for while there is none, so that one plugged in later is used.
const RETRY: Duration = Duration::from_secs(3);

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

fn serve(incoming: &Receiver<Vec<Voice>>, report: &Sender<Problem>) {
    let (mut output, mut last_try) = (connect(report), Instant::now());
    for voices in incoming {
        output.take_if(|(device, _)| !device.is_started());
        if output.is_none() && !voices.is_empty() && last_try.elapsed() > RETRY {
            (output, last_try) = (connect(report), Instant::now());
        }
        match &mut output {
            Some((_, mixer)) => mixer.play(voices),
            None if voices.is_empty() => {}
            None => {
                let hint = "it is used as soon as there is one; on Linux that is PipeWire, PulseAudio or ALSA";
                report.send(Problem::new("there is no sound device, so the game is silent", hint)).ok();
            }
        }
    }
}

fn connect(report: &Sender<Problem>) -> Option<(Device<f32>, Mixer)> {
    // With no card, ALSA's library fills the terminal with complaints.
    let has_card = std::path::Path::new("/dev/snd").exists();
    let is_wanted = |backend: &Backend| match backend {
        Backend::Null | Backend::Custom | Backend::Jack => false,
        Backend::Alsa => has_card,
        _ => true,
    };
    Backend::all_supported_on_this_platform().filter(is_wanted).find_map(|backend| {
        let context = ContextBuilder::new().preferred_backends([backend]).build().ok()?;
        let (mixer, mut fill) = Mixer::new(report.clone());
        let mut device = DeviceBuilder::playback()
            .f32()
            .context(&context)
            .playback_channels(2)
            .sample_rate(RATE.try_into().ok()?)
            .with_callback(move |_, samples| fill(samples))
            .ok()?;
        device.device_start().ok()?;
        Some((device, mixer))
    })
}
