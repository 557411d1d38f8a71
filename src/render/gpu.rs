//! Finds a graphics adapter and opens it, with or without a window.

use std::fmt;

pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// Why nothing can be drawn, and what to do about it.
#[derive(Clone, Debug)]
pub struct GpuError {
    pub message: String,
    pub hint: &'static str,
}

impl GpuError {
    pub(super) fn driver(what: &str, cause: impl fmt::Display) -> Self {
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
    pub fn headless() -> Result<Self, GpuError> {
        Self::new(wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// For a window, make the instance and its surface first, so that the adapter chosen can present to it.
    pub fn new(instance: wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|error| GpuError::driver("no graphics adapter was found", error))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::driver("the graphics adapter cannot be opened", error))?;
        Ok(Self { instance, adapter, device, queue })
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
