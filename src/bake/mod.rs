//! The one loop that steps a world and records a figure, whatever controls it.
//!
//! ```
//! use sinew::ragdoll::{RagdollWorld, Spawn};
//! use sinew::{Progress, bake, formats, verlet::Solid};
//!
//! let mut model = formats::mannequin();
//! let (asset, mut world) = (model.ragdoll_asset()?, RagdollWorld::new());
//! world.add_collider(Solid::floor(-2.0));
//! let figure = world.spawn(&asset, &Spawn::new(asset.skeleton().rest()))?;
//! let steps = bake::record(&mut world, figure, Some(1.5), &Progress::default())?;
//! model.add_clip(model.record("drop", &steps, 30.0)?)?;
//! # Ok::<(), sinew::Error>(())
//! ```

mod capture;
mod evolution;
mod fall;
mod ground_speed;
mod keys;
mod missing;
mod move_set;
mod reaction;
mod recording;
mod root_motion;
mod springs;
mod walk;

pub(crate) use capture::capture;
pub(crate) use evolution::{Evolution, Evolve};
pub use fall::Fall;
pub(crate) use fall::Handover;
pub(crate) use ground_speed::{ground_speed, tracking_ground_speed, treadmill_velocity};
pub(crate) use keys::{Keys, drop_rounding, poses_of_steps};
pub(crate) use missing::{clips_by_move, lacking, own_idle};
pub use move_set::MoveSet;
pub(crate) use move_set::{Baker, bake_move_set};
pub(crate) use reaction::{Reaction, bake_reaction};
pub(crate) use recording::Recording;
pub use recording::record;
pub(crate) use root_motion::{RootMotion, move_joint_alone, move_travel, root_bone, travelling_root};
pub(crate) use springs::bake_springs;
pub(crate) use walk::{Direction, Walk, bake_walk, stand_at_home};
