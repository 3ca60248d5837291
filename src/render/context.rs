//! An OpenGL context for pictures, with nothing on the screen.

use std::num::NonZeroU32;
use std::sync::Arc;

use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlDisplay, NotCurrentGlContext};
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use three_d::context::Context;
use winit::raw_window_handle::HasWindowHandle;

use crate::error::{Error, Result};

/// A context that is current, and what must outlive its use.
type Current = (Context, Box<dyn std::any::Any>);

fn attributes() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
}

/// From the first EGL device that gives one. It needs no display.
#[cfg(not(any(target_vendor = "apple", windows)))]
fn from_device() -> Option<Current> {
    use glutin::api::egl::{device::Device, display::Display};

    let open = |device: Device| {
        let template = ConfigTemplateBuilder::new().with_surface_type(glutin::config::ConfigSurfaceTypes::empty());
        // SAFETY: no native display or window is given, so there is no handle that could dangle.
        unsafe {
            let display = Display::with_device(&device, None).ok()?;
            let config = display.find_configs(template.build()).ok()?.next()?;
            let context = display.create_context(&config, &attributes().build(None)).ok()?;
            let current = context.make_current_surfaceless().ok()?;
            Some((Context::from_loader_function_cstr(|name| display.get_proc_address(name)), Box::new(current) as _))
        }
    };
    Device::query_devices().ok()?.find_map(open)
}

#[cfg(any(target_vendor = "apple", windows))]
fn from_device() -> Option<Current> {
    None
}

/// From a window that is never shown. A process can do this once, on its main thread.
fn from_hidden_window() -> Option<Current> {
    (std::thread::current().name() == Some("main")).then_some(())?;
    let events = winit::event_loop::EventLoop::new().ok()?;
    let hidden = winit::window::Window::default_attributes().with_visible(false).with_active(false);
    let (window, config) = glutin_winit::DisplayBuilder::new()
        .with_window_attributes(Some(hidden))
        .build(&events, ConfigTemplateBuilder::new(), |mut configs| configs.next().expect("glutin offers one or fails"))
        .ok()?;
    let (window, display) = (window?, config.display());
    let handle = window.window_handle().ok()?.as_raw();
    let surface = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, NonZeroU32::MIN, NonZeroU32::MIN);
    // SAFETY: the window is returned with the context and the surface, and is dropped after them.
    unsafe {
        let surface = display.create_window_surface(&config, &surface).ok()?;
        let context = display.create_context(&config, &attributes().build(Some(handle))).ok()?;
        let current = context.make_current(&surface).ok()?;
        let gl = Context::from_loader_function_cstr(|name| display.get_proc_address(name));
        Some((gl, Box::new((current, surface, window, events))))
    }
}

/// Runs `draw` with an OpenGL 3.3 context of its own.
pub(super) fn with_context<T>(draw: impl FnOnce(Arc<Context>) -> Result<T>) -> Result<T> {
    let advice = match cfg!(target_os = "linux") {
        true => "through EGL or a display; on Debian or Ubuntu install libegl1, libegl-mesa0 and libgl1-mesa-dri",
        false => "and a desktop session to make a hidden window in",
    };
    let missing = || Error::new(format!("pictures need OpenGL 3.3 {advice}"));
    let (gl, _owners) = from_device().or_else(from_hidden_window).ok_or_else(missing)?;
    draw(Arc::new(gl))
}
