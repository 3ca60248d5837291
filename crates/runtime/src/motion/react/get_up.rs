//! Getting up from wherever the body lies.

use glam::{Quat, Vec3};

use super::variation::Variation;
use crate::body::Posture;
use crate::math::{Placement, twist_about};
use crate::motion::animator::Animator;
use crate::motion::goals::rotation;
use crate::motion::playback::{Mask, Play};
use crate::motion::poser::pelvis_placement;
use crate::ragdoll::Surroundings;

/// From its back or its side, and from its front.
const GET_UPS: [&str; 2] = ["get-up", "get-up-front"];
/// Nothing is left of the pose that it lay in after this time. With no move to get up by, that fade is all there is.
const LEAVING_S: f32 = 0.5;
const RIGHTING_S: f32 = 1.0;
/// The side that it favours wins unless the other fits better by this angle.
const FAVOUR_RAD: f32 = 0.1;

/// Plays the get-up whose first pose is most like `lying`, from where that puts the figure.
pub(super) fn start(animator: &mut Animator, surroundings: Surroundings, lying: &Posture, variation: &Variation) {
    let (rig, moves) = (animator.poser.rig.clone(), animator.moves.clone());
    let trunk = lying.rotation(rig.plan.hips()).slerp(lying.rotation(rig.plan.chest()), 0.5);
    let candidates = GET_UPS.into_iter().flat_map(|name| [false, true].map(|is_mirrored| (name, is_mirrored)));
    let judged = candidates.filter_map(|(name, is_mirrored)| {
        let get_up = moves.get(name, is_mirrored).ok()?;
        get_up.sample(0.0, &mut animator.goals);
        let (pelvis, chest) = (pelvis_placement(&rig, &animator.goals, Placement::IDENTITY), animator.goals.chest);
        let keyed = pelvis.rotation * rotation(chest.pitch / 2.0, chest.turn / 2.0, chest.roll / 2.0);
        let heading = twist_about(trunk * keyed.conjugate(), Vec3::Y);
        let facing = Quat::from_rotation_y(heading);
        let misfit =
            trunk.angle_between(facing * keyed) + FAVOUR_RAD * f32::from(is_mirrored != (variation.side < 0.0));
        Some((misfit, get_up, lying.pelvis(&rig) - facing * pelvis.position.with_y(0.0), heading))
    });
    let best = judged.min_by(|a, b| a.0.total_cmp(&b.0));
    animator.stop();
    match best {
        Some((_, get_up, position, heading)) => {
            animator.play(get_up, Play { mask: Some(Mask::Whole), ..Play::default() });
            animator.stand(surroundings, position, heading);
            animator.leave(lying, LEAVING_S);
        }
        None => {
            animator.stand(surroundings, lying.pelvis(&rig), twist_about(trunk, Vec3::Y));
            animator.leave(lying, RIGHTING_S);
        }
    }
}
