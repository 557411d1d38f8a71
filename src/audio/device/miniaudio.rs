//! On Linux, by miniaudio, which finds the sound server's library as it runs and so needs no package to build.

use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

/// Frames in a second. The library converts from it.
const RATE: u32 = 48_000;

pub type Device = maudio::device::Device<f32>;

pub fn open<F: FnMut(&mut [f32]) + Send + 'static>(mut prepare: impl FnMut(u32) -> F) -> Option<Device> {
    // With no card, ALSA's library fills the terminal with complaints.
    let has_card = std::path::Path::new("/dev/snd").exists();
    let is_wanted = |backend: &Backend| match backend {
        Backend::Null | Backend::Custom | Backend::Jack => false,
        Backend::Alsa => has_card,
        _ => true,
    };
    Backend::all_supported_on_this_platform().filter(is_wanted).find_map(|backend| {
        let context = ContextBuilder::new().preferred_backends([backend]).build().ok()?;
        let mut fill = prepare(RATE);
        let mut device = DeviceBuilder::playback()
            .f32()
            .context(&context)
            .playback_channels(2)
            .sample_rate(RATE.try_into().ok()?)
            .with_callback(move |_, samples| fill(samples))
            .ok()?;
        device.device_start().ok()?;
        Some(device)
    })
}
