//! The window, or the page: it joins the panels to the renderer and to the user's files.

#[cfg(not(target_family = "wasm"))]
mod native;
mod painting;
#[cfg(target_family = "wasm")]
pub mod web;

#[cfg(not(target_family = "wasm"))]
pub(crate) use native::run;
