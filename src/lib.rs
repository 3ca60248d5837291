//! Skeletal animation, skinning and ragdolls for any rig.
//!
//! Open a model, let it fall, and save the fall as a clip beside its own:
//!
//! ```
//! use sinew::{Fall, formats, glam::Vec3};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("fallen.glb");
//! let mut model = formats::mannequin(); // or formats::open("knight.glb")?.document
//! let mut fall = Fall::default();
//! fall.push = Vec3::new(0.0, 0.0, -2.0); // m/s
//! let clip = model.bake("death", &fall)?;
//! model.add_clip(clip)?;
//! formats::save(&model, &path)?;
//! # Ok::<(), sinew::Error>(())
//! ```
//!
//! Y is up, space is right-handed, and angles are in degrees. Without the default `viewer`
//! feature the crate links no window or GL library. A game that only plays characters needs `sinew-runtime` alone, whose modules
//! are here too.

#![warn(missing_docs)]
// Much of the editor is reached only through the viewer, and some only through the command line.
#![cfg_attr(any(not(feature = "viewer"), target_family = "wasm"), allow(dead_code, unused_imports))]

use sinew_runtime::error;
#[doc(inline)]
pub use sinew_runtime::{
    Error, ErrorKind, Result, body, clip, glam, ik, math, motion as control, ragdoll, skeleton, verlet,
};

// In the order of the layers: each imports only from the runtime, and from those before it.
mod progress;

mod platform;

pub mod mesh;

mod keys;

pub mod skin;

mod settings;

pub mod rigging;

mod secondary;

mod retarget;

pub mod bake;

mod document;

pub mod formats;

mod editor;

#[cfg(any(feature = "viewer", feature = "bench"))]
mod view;

#[cfg(feature = "viewer")]
mod render;

#[cfg(feature = "viewer")]
mod ui;

#[cfg(feature = "viewer")]
mod app;

#[cfg(all(feature = "viewer", target_family = "wasm"))]
#[doc(hidden)]
pub use app::web;

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod probe;

#[cfg(test)]
#[path = "../crates/runtime/src/samples.rs"]
mod samples;

pub use bake::{Fall, MoveSet};
pub use document::{Document, Engine, Export, Fault, Prepared};
pub use progress::Progress;

#[cfg(doctest)]
#[doc = include_str!("../docs/games.md")]
#[doc = include_str!("../docs/code-map.md")]
struct Manual;
