//! On Windows and macOS, by cpal. The other library does not build with mingw.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

pub type Device = cpal::Stream;

pub fn open<F: FnMut(&mut [f32]) + Send + 'static>(rate: u32, mut prepare: impl FnMut() -> F) -> Option<Device> {
    let (output, mut fill) = (cpal::default_host().default_output_device()?, prepare());
    let config = cpal::StreamConfig { channels: 2, sample_rate: rate, buffer_size: cpal::BufferSize::Default };
    // One that fails stops asking for samples, which is noticed.
    let stream = output.build_output_stream(config, move |samples: &mut [f32], _| fill(samples), |_| {}, None).ok()?;
    stream.play().ok().map(|()| stream)
}
