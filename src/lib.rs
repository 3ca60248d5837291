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
//! feature the crate links no window or GL library.

#![warn(missing_docs)]
// Much of the editor is reached only through the viewer.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

// In the order of the layers: each imports only from those before it.
mod error;
mod progress;

pub mod math;

pub mod skeleton;

pub mod mesh;

pub mod clip;

pub mod skin;

mod settings;

pub mod body;

pub mod ik;

pub mod rigging;

pub mod verlet;

pub mod ragdoll;

mod secondary;

pub mod control;

pub mod gait;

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

#[doc(hidden)]
pub mod cli;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod probe;

pub use bake::{Fall, RootMotion, Walk};
pub use document::{Document, Retarget};
pub use error::{Error, ErrorKind, Result};
pub use glam;
pub use progress::Progress;

#[cfg(doctest)]
#[doc = include_str!("../docs/games.md")]
#[doc = include_str!("../docs/code-map.md")]
struct Manual;
