//! Finds a graphics adapter and opens it, with or without a window.

use crate::media::contain_panic;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    is_lost: Arc<AtomicBool>,
}

/// Why nothing can be drawn, and what to do about it.
#[derive(Clone, Debug)]
pub struct GpuError {
    pub message: String,
    pub hint: &'static str,
}

impl GpuError {
    pub fn driver(what: &str, cause: impl fmt::Display) -> Self {
        Self {
            message: format!("{what}: {cause}"),
            hint: "install or update the graphics driver; a Linux machine with no GPU can use `mesa-vulkan-drivers`",
        }
    }
}

impl fmt::Display for GpuError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({})", self.message, self.hint)
    }
}

impl std::error::Error for GpuError {}

impl Gpu {
    /// For screenshots. It needs no display.
    pub fn headless<T>(start: impl FnMut(Self) -> Result<T, GpuError>) -> Result<T, GpuError> {
        Self::first_that_works(
            &wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            start,
        )
    }

    /// Opens each adapter in turn, best first, until `start` succeeds on one. The error is the best one's.
    pub fn first_that_works<T>(
        instance: &wgpu::Instance,
        mut start: impl FnMut(Self) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => u8::from(saves_power),
            wgpu::DeviceType::IntegratedGpu => u8::from(!saves_power),
            wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::VirtualGpu => 3,
            wgpu::DeviceType::Cpu => 4,
        });
        let mut first_error = None;
        for adapter in adapters {
            let attempt = contain_panic(|| start(Self::open(instance, adapter)?));
            match attempt.unwrap_or_else(|why| Err(GpuError::driver("the graphics adapter failed", why))) {
                Ok(started) => return Ok(started),
                Err(error) => first_error.get_or_insert(error),
            };
        }
        Err(first_error.unwrap_or_else(|| GpuError::driver("no graphics adapter was found", "no driver offers one")))
    }

    fn open(instance: &wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::driver("the graphics adapter cannot be opened", error))?;
        let is_lost = Arc::new(AtomicBool::new(false));
        let flag = is_lost.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        Ok(Self { instance: instance.clone(), adapter, device, queue, is_lost })
    }

    /// As after a driver's crash or update. Nothing made on it works again.
    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// One that the queue can write to.
    pub(super) fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (size, usage) = (bytes as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Whether the processor does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Runs `work`, and returns the first error that it raises instead of panicking on it.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or(Ok(result), Err)
    }
}
