//! On Windows and macOS, by cpal. The other library does not build with mingw.

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub type Device = cpal::Stream;

pub fn open<F: FnMut(&mut [f32]) + Send + 'static>(mut prepare: impl FnMut(u32) -> F) -> Option<Device> {
    let output = cpal::default_host().default_output_device()?;
    // On macOS, asking for any other rate changes the device's own, for every program.
    let sample_rate = output.default_output_config().ok()?.sample_rate();
    let config = cpal::StreamConfig { channels: 2, sample_rate, buffer_size: cpal::BufferSize::Default };
    let (mut fill, is_stale) = (prepare(sample_rate), Arc::new(AtomicBool::new(false)));
    // Windows goes on playing to a device that is no longer the default. Such a stream asks for no more samples, as
    // one that has failed does, and so is replaced.
    let mark = is_stale.clone();
    let on_error = move |error: cpal::Error| {
        if matches!(error.kind(), ErrorKind::StreamInvalidated | ErrorKind::DeviceNotAvailable) {
            mark.store(true, Ordering::Relaxed);
        }
    };
    let on_data = move |samples: &mut [f32], _: &_| match is_stale.load(Ordering::Relaxed) {
        true => samples.fill(0.0),
        false => fill(samples),
    };
    let stream = output.build_output_stream(config, on_data, on_error, None).ok()?;
    stream.play().ok().map(|()| stream)
}
