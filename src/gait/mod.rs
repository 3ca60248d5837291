//! Standing, walking, running and jumping on any number of legs, with no clips.
//!
//! After Ian Horswill's Twig, the ragdoll is moved like a puppet. [`Walkers`] is a model's own floor and obstacles with
//! copies of it on them. A game gives a [`Walker`](crate::control::Walker) to each figure of its own world instead.
//!
//! ```
//! use sinew::{formats, glam::Vec3};
//!
//! let mut walkers = formats::mannequin().walkers()?;
//! walkers.steer(0, Vec3::Z * 1.2); // m/s
//! (0..120).for_each(|_| walkers.step());
//! assert!(walkers.place(0).z > 1.5);
//! # Ok::<(), sinew::Error>(())
//! ```

mod group;
mod members;
mod tag;
mod walkers;

pub(crate) use group::WalkerGroup;
pub(crate) use members::{walker, walker_mut};
pub use walkers::Walkers;

pub use crate::control::{Gait, Pace, State, Style};
