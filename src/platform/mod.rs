//! What differs between a desktop and a browser: files, and how long work is kept off the window's thread.
//!
//! Each of the two folders has a `disk`, an `Errand` and a `Running`, under the same names.

#[cfg(not(target_family = "wasm"))]
mod native;
pub(crate) mod sharing;
#[cfg(target_family = "wasm")]
mod web;

use std::path::Path;

#[cfg(all(feature = "viewer", not(target_family = "wasm")))]
pub(crate) use native::console;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::{Errand, Running, disk, interrupt};
#[cfg(target_family = "wasm")]
pub(crate) use web::{Errand, Running, disk, page, serve};

pub(crate) const IS_WEB: bool = cfg!(target_family = "wasm");

/// The folder that `path` is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
