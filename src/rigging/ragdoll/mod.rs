//! A model's ragdoll: its bodies, masses, shapes, limits and tendons.

mod build;
mod flesh;
mod limits;
mod masses;
mod ranges;
mod selection;
mod skin_edges;
mod tendons;

use std::sync::Arc;

pub(crate) use build::find_bodies;
pub(crate) use limits::infer_limits;
pub(crate) use skin_edges::SkinEdges;

use super::hull::hulls;
use crate::body::Rig;
use crate::ragdoll::{RagdollAsset, RagdollBodies, Tissue};
use crate::skeleton::JointId;
use crate::skin::Part;

/// The rig's skeleton has the limits.
pub(crate) fn build_asset(
    rig: Rig,
    parts: &[Part],
    ragdoll: Arc<RagdollBodies>,
    edges: &SkinEdges,
    damping: f32,
) -> RagdollAsset {
    let skeleton = rig.skeleton.clone();
    let piece = |_, joint: JointId| {
        ragdoll.body_of[joint.index()]
            .filter(|&body| !ragdoll.bodies[body].has_own_capsule && !ragdoll.dimensions.is_bare)
    };
    let tissue = Tissue {
        hulls: hulls((&skeleton, parts, skeleton.rest()), (ragdoll.bodies.len(), piece), ragdoll.size),
        tendons: tendons::tendons(&skeleton, &ragdoll, edges),
        limp_folds: ranges::limp_folds(&skeleton, &ragdoll),
        damping,
    };
    RagdollAsset::new(rig, ragdoll, tissue)
}
