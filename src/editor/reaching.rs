//! Dragging joints with their limbs, and pinning them while the rest moves.

use glam::Vec3;

use super::state::{Pin, State};
use crate::error::{Result, ensure};
use crate::ik::Chain;
use crate::skeleton::{JointId, Pose};

/// A miss under this share of the model's size is not worth telling.
const NEAR: f32 = 1e-3;

/// With whether `joint` hangs from afar, as a foot that is an IK target does, and must be carried along.
fn limb_of(state: &State, joint: JointId) -> (Chain, bool) {
    let skeleton = &state.document.skeleton;
    let chain = state.plan().map_or_else(|_| Chain::to(skeleton, joint), |plan| (plan).chain_to(skeleton, joint));
    let is_detached = chain.joints().last().is_some_and(|&last| skeleton.ancestry(joint).all(|above| above != last));
    (chain, is_detached)
}

/// Takes what `solve` does to the limb of `joint` into the edits. Returns the miss.
fn bend(state: &mut State, joint: JointId, solve: impl FnOnce(&Chain, &mut Pose) -> f32) -> f32 {
    let ((chain, is_detached), mut pose) = (limb_of(state, joint), state.pose_at(state.clock.time));
    let (miss, skeleton) = (solve(&chain, &mut pose), &state.document.skeleton);
    for &turned in chain.joints() {
        state.edits.angles.insert(turned, skeleton.limits(turned).clamp(skeleton.angles(&pose, turned)));
    }
    if let Some(&last) = chain.joints().last().filter(|_| is_detached) {
        // Overlay lie under the placing of the whole figure, so this is worked out without it.
        let mut unplaced = state.unplaced_pose_at(state.clock.time);
        let model = skeleton.model_pose(&unplaced);
        let position = skeleton.motion(&model, last).transform_point3(skeleton.rest_model().position(joint));
        skeleton.move_to(&mut unplaced, &model, joint, position);
        state.edits.locals.insert(joint, unplaced[joint]);
    }
    miss
}

fn pin_here(state: &State, joint: JointId) -> Pin {
    let model = state.document.skeleton.model_pose(&state.pose_at(state.clock.time));
    Pin { position: model.position(joint), rotation: state.document.skeleton.turn(&model, joint) }
}

/// Brings each pinned joint back after an edit. One whose own limb was `turned` stays where that put it.
pub(super) fn hold_pins(state: &mut State, turned: Option<JointId>) {
    let skeleton = state.document.skeleton.clone();
    for (joint, pin) in state.pins.clone() {
        if turned.is_some_and(|turned| turned == joint || limb_of(state, joint).0.joints().contains(&turned)) {
            state.pins.insert(joint, pin_here(state, joint));
            continue;
        }
        // An edit elsewhere must leave the limb to the clip, or a key at another time would take this moment's bend.
        let carries = |edited: JointId| {
            limb_of(state, joint)
                .0
                .joints()
                .iter()
                .chain([&joint])
                .any(|&own| skeleton.ancestry(own).any(|above| above == edited))
        };
        if turned.is_some_and(|turned| !carries(turned)) {
            continue;
        }
        bend(state, joint, |chain, pose| chain.follow(&skeleton, pose, pin.position, None));
        let pose = skeleton
            .pose_with(state.pose_at(state.clock.time), |other| ((other == joint).then_some(pin.rotation), None));
        let angles = skeleton.angles(&pose, joint);
        // Under the body's weight an ankle bends further than its muscles take it, and the toes stay out of the floor.
        let is_foot = state.plan().is_ok_and(|plan| plan.legs.iter().any(|leg| leg.end == Some(joint)));
        state.edits.angles.insert(joint, if is_foot { angles } else { skeleton.limits(joint).clamp(angles) });
    }
}

pub(super) fn pin(state: &mut State, joint: JointId, is_on: bool) -> Result<()> {
    state.pins.remove(&joint);
    if is_on {
        let name = &state.document.skeleton[joint].name;
        ensure!(!limb_of(state, joint).0.joints().is_empty(), "\"{name}\" has no limb above it to hold it in place");
        state.pins.insert(joint, pin_here(state, joint));
    }
    Ok(())
}

pub(super) fn reach(state: &mut State, joint: JointId, target: Vec3, is_drag: bool) -> Result<Option<String>> {
    let skeleton = state.document.skeleton.clone();
    ensure!(target.length_squared().is_finite(), "the position is not a finite number");
    // The elbow or knee of a pinned limb can only swing round, toward the position.
    let limb = state.pins.iter().find(|&(&end, _)| limb_of(state, end).0.joints().last() == Some(&joint));
    if let Some((&end, &pin)) = limb {
        bend(state, end, |chain, pose| chain.follow(&skeleton, pose, pin.position, Some(target)));
        hold_pins(state, None);
        return Ok(None);
    }
    if limb_of(state, joint).0.joints().is_empty() {
        state.edits.shift += target - pin_here(state, joint).position;
        hold_pins(state, None);
        return Ok(None);
    }
    let solve = if is_drag { Chain::follow } else { Chain::reach };
    let miss = bend(state, joint, |chain, pose| solve(chain, &skeleton, pose, target, None));
    state.pins.entry(joint).and_modify(|pin| pin.position = target);
    let top = limb_of(state, joint).0.joints()[0];
    let is_carried = |&pinned: &JointId| skeleton.ancestry(pinned).any(|above| above == top);
    if state.pins.keys().any(is_carried) {
        hold_pins(state, None);
    }
    let is_short = !is_drag && miss > NEAR * state.bounds.size();
    Ok(is_short
        .then(|| format!("\"{}\" cannot reach that position, and stops {miss:.3} from it", skeleton[joint].name)))
}
