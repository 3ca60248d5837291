//! Draw lists to pixels, through three-d's core and shaders of our own.

mod context;
mod headless;
mod items;
mod renderer;
mod tables;
#[cfg(test)]
mod tests;
mod uniforms;
mod uploads;

pub(crate) use headless::{picture, with_renderer};
pub(crate) use renderer::Renderer;
