//! All that guesses at a model: its body plan, its kind and what it holds, its ragdoll, and for a bare mesh its skeleton and weights.

mod face;
mod finding;
mod fusion;
mod hull;
mod kind;
mod mirroring;
mod names;
mod naming;
mod pivots;
mod plan;
mod props;
mod ragdoll;
mod rig;
mod sculpt;
mod stand;
mod survey;
mod t_pose;
mod weights;

pub use finding::Template;
pub(crate) use finding::{Found, Stance, find_fingers, find_skeleton, stances};
pub(crate) use fusion::{Bank, MAX_CUT_FACE, is_cut, limb_banks};
pub(crate) use mirroring::Mirroring;
pub(crate) use names::{Label, Term, is_twist, words};
pub(crate) use naming::{Naming, standard_names};
pub(crate) use plan::{Evidence, find_plan, skinned_joints};
pub(crate) use ragdoll::{SkinEdges, build_asset, find_bodies, infer_limits};
pub use sculpt::Sculpt;
pub(crate) use sculpt::grow;
pub(crate) use stand::{fused_ground, joint as stand_joint};
pub(crate) use survey::{BARE_RADIUS, Figure, dimensions_of_bounds};
pub(crate) use t_pose::{is_standing, t_pose};
pub(crate) use weights::{auto_weight, twist_share};
