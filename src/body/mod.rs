//! One understanding of any body: its [`BodyPlan`].
//!
//! Limits, the ragdoll, IK, mirroring, gaits, reactions and retargeting all read the plan, and none guesses for itself.
//!
//! ```
//! let model = sinew::formats::mannequin();
//! let plan = model.body_plan()?;
//! assert_eq!(model.skeleton()[plan.legs[0].bones[1]].name, "leftLowerLeg");
//! # Ok::<(), sinew::Error>(())
//! ```

mod clearance;
mod dimensions;
mod find;
mod hull;
mod limb_ik;
mod mirroring;
mod names;
mod naming;
mod plan;
mod posture;
mod rig;
mod t_pose;
mod take;

pub(crate) use dimensions::{BARE_RADIUS, Dimensions};
pub(crate) use find::{Evidence, find_plan, prop_meshes, skinned_joints};
pub(crate) use hull::{HullPoint, hulls};
pub(crate) use limb_ik::{LimbChain, frame};
pub(crate) use mirroring::Mirroring;
pub(crate) use names::{Label, Term, is_supple, is_twist, words};
pub use naming::Naming;
pub(crate) use naming::standard_names;
pub use plan::{BodyPlan, Finger, FingerName, Limb, Side};
pub(crate) use posture::Posture;
pub(crate) use rig::Rig;
pub(crate) use t_pose::{is_standing, t_pose};
pub(crate) use take::{Footfalls, Take};

pub use crate::settings::BodyPart;
