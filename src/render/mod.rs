//! Draw lists to pixels, through three-d's core and shaders of our own.

#[cfg(not(target_family = "wasm"))]
mod context;
#[cfg(not(target_family = "wasm"))]
mod headless;
mod items;
mod renderer;
mod tables;
#[cfg(test)]
mod tests;
mod uniforms;
mod uploads;

#[cfg(not(target_family = "wasm"))]
pub(crate) use headless::{picture, with_renderer};
pub(crate) use renderer::Renderer;
