//! The window's surface, kept fit to draw on through resizing, minimising and the loss of the device.

use super::painter::{Painter, cannot_draw};
use crate::diagnostic::Diagnostic;
use crate::media::contain_panic;
use crate::render::{Gpu, GpuError, Scene};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture as Current;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Window};

/// How many frames may wait for the screen. With one, the processor and the GPU would have to take turns.
const FRAME_LATENCY: u32 = 2;
/// A driver takes some seconds to restart. A lost device is looked for this often, and for this long.
const RETRY: Duration = Duration::from_millis(500);
const LONGEST_OUTAGE: Duration = Duration::from_secs(15);

/// A time with no device. It ends once a new one has drawn for a while, so that one which keeps failing is given up on.
struct Outage {
    began: Instant,
    last_try: Instant,
    cause: Option<GpuError>,
}

pub struct Display {
    /// `None` while it is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_mouse_captured: bool,
    outage: Option<Outage>,
    pub painter: Painter,
    pub egui: egui_winit::State,
    pub window: Arc<Window>,
}

impl Display {
    /// `size` is in pixels. With none, the window suits the screen.
    pub fn open(event_loop: &ActiveEventLoop, size: Option<[u32; 2]>) -> Result<Self, Diagnostic> {
        let failed = |cause: &dyn std::fmt::Display| {
            cannot_draw(format!("cannot open a window: {cause}"), "install or update the graphics driver")
        };
        let size: winit::dpi::Size = match size {
            Some(size) => winit::dpi::PhysicalSize::<u32>::from(size).into(),
            None => winit::dpi::LogicalSize::new(1280, 720).into(),
        };
        let attributes = Window::default_attributes().with_title("Plumb").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(|error| failed(&error))?);
        let handle = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        let (surface, config, painter) = connect(&instance, &window)?;
        let largest = painter.gpu.device.limits().max_texture_dimension_2d as usize;
        let scale = Some(window.scale_factor() as f32);
        let egui =
            egui_winit::State::new(painter.egui.clone(), egui::ViewportId::ROOT, &window, scale, None, Some(largest));
        Ok(Self {
            surface: Some(surface),
            config,
            is_configured: false,
            is_mouse_captured: false,
            outage: None,
            painter,
            egui,
            window,
        })
    }

    /// The texture for the next frame, or `None` while there is nothing to draw on.
    pub fn next_frame(&mut self) -> Option<wgpu::SurfaceTexture> {
        if self.painter.gpu.is_lost() && !self.reconnect() {
            return None;
        }
        self.outage.take_if(|outage| outage.last_try.elapsed() > LONGEST_OUTAGE / 5);
        self.unless_lost(Self::acquire).flatten()
    }

    /// Why nothing will be drawn again, once a lost device has stayed lost.
    pub fn failure(&self) -> Option<Diagnostic> {
        let outage =
            self.outage.as_ref().filter(|it| self.painter.gpu.is_lost() && it.began.elapsed() > LONGEST_OUTAGE)?;
        let failure = cannot_draw("the graphics device was lost, and did not come back", "start the game again");
        Some(outage.cause.iter().fold(failure, |failure, cause| failure.note(&cause.message)))
    }

    fn reconnect(&mut self) -> bool {
        let now = Instant::now();
        if self.outage.as_ref().is_some_and(|outage| now - outage.last_try < RETRY) {
            return false;
        }
        // A window can have only one surface at a time.
        contain_panic(|| self.surface = None).ok();
        let connected = connect(&self.painter.gpu.instance, &self.window);
        let began = self.outage.as_ref().map_or(now, |outage| outage.began);
        self.outage = Some(Outage { began, last_try: Instant::now(), cause: connected.as_ref().err().cloned() });
        let Ok((surface, config, mut painter)) = connected else { return false };
        contain_panic(|| painter.take_over(&self.painter)).ok();
        let lost = std::mem::replace(&mut self.painter, painter);
        contain_panic(|| drop(lost)).ok();
        (self.surface, self.config, self.is_configured) = (Some(surface), config, false);
        eprintln!("warning: the graphics device was lost, and has been opened again");
        true
    }

    /// wgpu and egui panic at some of the places where a device can be lost. Any other panic goes on.
    fn unless_lost<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = contain_panic(|| work(self));
        result.inspect_err(|why| assert!(self.painter.gpu.is_lost(), "{why}")).ok()
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let (gpu, size) = (&self.painter.gpu, self.window.inner_size());
        if size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true) {
            return None;
        }
        if self.surface.is_none() {
            (self.surface, self.is_configured) = (gpu.instance.create_surface(self.window.clone()).ok(), false);
        }
        let surface = self.surface.as_ref()?;
        let size = [size.width, size.height].map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.is_configured = gpu.checked(|| surface.configure(&gpu.device, &self.config)).is_ok();
            if !self.is_configured {
                self.surface = None;
                return None;
            }
        }
        match surface.get_current_texture() {
            Current::Success(frame) => return Some(frame),
            Current::Suboptimal(frame) => {
                self.is_configured = false;
                return Some(frame);
            }
            Current::Timeout | Current::Occluded => {}
            Current::Outdated | Current::Validation => self.is_configured = false,
            Current::Lost => self.surface = None,
        }
        None
    }

    pub fn present(&mut self, frame: wgpu::SurfaceTexture, scene: &Scene, ui: egui::FullOutput) {
        self.unless_lost(|Self { painter, config, window, .. }| {
            let interface = painter.prepare(ui);
            let format = Some(config.format.add_srgb_suffix());
            let target = frame.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            painter.paint(scene, &interface, &target, [frame.texture.width(), frame.texture.height()]);
            window.pre_present_notify();
            painter.gpu.queue.present(frame);
        });
    }

    pub fn capture_mouse(&mut self, is_captured: bool) {
        if std::mem::replace(&mut self.is_mouse_captured, is_captured) != is_captured {
            // Each system has one of the two ways to hold it. With neither, looking still works until it leaves.
            let modes = if is_captured {
                [CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                [CursorGrabMode::None; 2]
            };
            self.window.set_cursor_grab(modes[0]).or_else(|_| self.window.set_cursor_grab(modes[1])).ok();
            self.window.set_cursor_visible(!is_captured);
        }
    }
}

/// Finds an adapter that can draw to the window.
fn connect(
    instance: &wgpu::Instance,
    window: &Arc<Window>,
) -> Result<(wgpu::Surface<'static>, wgpu::SurfaceConfiguration, Painter), GpuError> {
    Gpu::first_that_works(instance, |gpu| {
        let failed = |cause: &dyn std::fmt::Display| GpuError::driver("cannot open a window", cause);
        // wgpu's own handler panics, and a frame that fails while the window changes is only a frame.
        gpu.device.on_uncaptured_error(Arc::new(report_once));
        let surface = instance.create_surface(window.clone()).map_err(|error| failed(&error))?;
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.ok_or_else(|| failed(&"the graphics adapter cannot draw to it"))?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let can_be_srgb = formats.iter().find(|format| format.add_srgb_suffix().is_srgb());
        config.format = *formats.iter().find(|format| format.is_srgb()).or(can_be_srgb).unwrap_or(&config.format);
        let format = config.format.add_srgb_suffix();
        config.view_formats.extend((format != config.format).then_some(format));
        (config.present_mode, config.desired_maximum_frame_latency) = (wgpu::PresentMode::AutoVsync, FRAME_LATENCY);

        let (size, largest) = (window.inner_size(), gpu.device.limits().max_texture_dimension_2d);
        [config.width, config.height] = [size.width, size.height].map(|side| side.clamp(1, largest));
        gpu.checked(|| surface.configure(&gpu.device, &config)).map_err(|error| failed(&error))?;
        Ok((surface, config, Painter::new(gpu, format)?))
    })
}

fn report_once(error: wgpu::Error) {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| eprintln!("warning: a frame could not be drawn: {error}"));
}
