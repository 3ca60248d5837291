//! Standing, walking, running and jumping for any biped, with no clips.
//!
//! After Ian Horswill's Twig: the ragdoll is moved like a puppet. A state machine places the steps,
//! controllers hold the hips and the head over a reference point between the feet, and muscles
//! chase the pose that follows. Gains scale with the figure's mass and the length of its legs.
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

mod party;
mod tag;

pub(crate) use party::Party;
pub use party::Walkers;

pub use crate::control::{Gait, State};
