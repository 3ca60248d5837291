//! One understanding of any body: its [`BodyPlan`] says which joint is what, and its rig measures those parts for posing.
//!
//! Limits, the ragdoll, IK, mirroring, moves and retargeting all read the plan, and none guesses for itself.

#[doc(hidden)]
mod anatomy;
#[doc(hidden)]
mod arm;
#[doc(hidden)]
mod chain;
#[doc(hidden)]
mod clearance;
#[doc(hidden)]
mod leg;
mod plan;
#[doc(hidden)]
mod posture;
#[doc(hidden)]
mod rig;
mod sole;
#[doc(hidden)]
mod survey;
mod wing;

#[doc(hidden)]
pub use arm::Arm;
#[doc(hidden)]
pub use chain::{Hock, LimbChain};
#[doc(hidden)]
pub use clearance::Clearance;
#[doc(hidden)]
pub use leg::Leg;
pub use plan::{BodyPart, BodyPlan, Finger, FingerName, Limb, Side};
#[doc(hidden)]
pub use posture::Posture;
#[doc(hidden)]
pub use rig::{BodyType, Rig};
#[doc(hidden)]
pub use survey::{Dimensions, Feature, Held, HullPoint, Jaw, Segment, Survey};
pub use survey::{Kind, Prop};
pub(crate) use wing::Wing;
