//! Dragging joints with their limbs, and pinning them while the rest moves.

use glam::{Quat, Vec3};

use super::{Editor, State};
use crate::error::{Result, ensure};
use crate::ik::Chain;
use crate::skeleton::{JointId, Pose};

/// A miss under this share of the model's size is not worth telling.
const NEAR: f32 = 1e-3;

/// Where a joint is kept, and how it is turned from rest, in model space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Pin {
    pub place: Vec3,
    turn: Quat,
}

impl State {
    /// With whether `joint` hangs from afar, as a foot that is an IK target does, and must be carried along.
    fn chain(&self, joint: JointId) -> (Chain, bool) {
        let (skeleton, anatomy) = (&self.document.skeleton, self.anatomy.as_deref());
        let limb = anatomy.and_then(|anatomy| {
            Some(anatomy.bodies[anatomy.body_at(joint).filter(|body| body.is_detached)?.parent?].joint)
        });
        match limb {
            Some(limb) => (Chain::to_point(skeleton, limb, skeleton.rest_model().position(joint)), true),
            None => (Chain::to(skeleton, joint), false),
        }
    }

    /// Takes what `solve` does to the limb of `joint` into the edits. Returns the miss.
    fn bend(&mut self, joint: JointId, solve: impl FnOnce(&Chain, &mut Pose) -> f32) -> f32 {
        let ((chain, is_detached), mut pose) = (self.chain(joint), self.pose_at(self.clock.time));
        let (miss, skeleton) = (solve(&chain, &mut pose), &self.document.skeleton);
        for &turned in chain.joints() {
            self.edits.angles.insert(turned, skeleton.limits(turned).clamp(skeleton.angles(&pose, turned)));
        }
        if let Some(&last) = chain.joints().last().filter(|_| is_detached) {
            // Edits lie under the placing of the whole figure, so this is worked out without it.
            let mut unplaced = self.unplaced_pose_at(self.clock.time);
            let model = skeleton.model_pose(&unplaced);
            let place = skeleton.motion(&model, last).transform_point3(skeleton.rest_model().position(joint));
            skeleton.move_to(&mut unplaced, &model, joint, place);
            self.edits.locals.insert(joint, unplaced[joint]);
        }
        miss
    }

    fn pin_here(&self, joint: JointId) -> Pin {
        let model = self.document.skeleton.model_pose(&self.pose_at(self.clock.time));
        Pin { place: model.position(joint), turn: self.document.skeleton.turn(&model, joint) }
    }

    /// Brings each pinned joint back after an edit. One whose own limb was `turned` stays where that put it.
    pub(super) fn hold_pins(&mut self, turned: Option<JointId>) {
        let skeleton = self.document.skeleton.clone();
        for (joint, pin) in self.pins.clone() {
            if turned.is_some_and(|turned| turned == joint || self.chain(joint).0.joints().contains(&turned)) {
                self.pins.insert(joint, self.pin_here(joint));
                continue;
            }
            self.bend(joint, |chain, pose| chain.follow(&skeleton, pose, pin.place, None));
            let pose =
                skeleton.pose_with(self.pose_at(self.clock.time), |other| ((other == joint).then_some(pin.turn), None));
            self.edits.angles.insert(joint, skeleton.limits(joint).clamp(skeleton.angles(&pose, joint)));
        }
    }
}

impl Editor {
    pub fn pins(&self) -> impl Iterator<Item = (JointId, Vec3)> {
        self.state.pins.iter().map(|(&joint, pin)| (joint, pin.place))
    }

    pub(super) fn pin(&mut self, joint: JointId, is_on: bool) -> Result<()> {
        self.state.pins.remove(&joint);
        if is_on {
            let name = &self.state.document.skeleton[joint].name;
            ensure!(
                !self.state.chain(joint).0.joints().is_empty(),
                "\"{name}\" has no limb above it to hold it in place"
            );
            self.state.pins.insert(joint, self.state.pin_here(joint));
        }
        Ok(())
    }

    pub(super) fn reach(&mut self, joint: JointId, target: Vec3, is_drag: bool) -> Result<Option<String>> {
        let (skeleton, state) = (self.state.document.skeleton.clone(), &mut self.state);
        ensure!(target.length_squared().is_finite(), "the place is not a finite number");
        // The elbow or knee of a pinned limb can only swing round, toward the place.
        let limb = state.pins.iter().find(|&(&end, _)| state.chain(end).0.joints().last() == Some(&joint));
        if let Some((&end, &pin)) = limb {
            state.bend(end, |chain, pose| chain.follow(&skeleton, pose, pin.place, Some(target)));
            state.hold_pins(None);
            return Ok(None);
        }
        if state.chain(joint).0.joints().is_empty() {
            state.edits.shift += target - state.pin_here(joint).place;
            state.hold_pins(None);
            return Ok(None);
        }
        let solve = if is_drag { Chain::follow } else { Chain::reach };
        let miss = state.bend(joint, |chain, pose| solve(chain, &skeleton, pose, target, None));
        state.pins.entry(joint).and_modify(|pin| pin.place = target);
        state.hold_pins(None);
        let is_short = !is_drag && miss > NEAR * state.bounds.size();
        Ok(is_short
            .then(|| format!("\"{}\" cannot reach that place, and stops {miss:.3} from it", skeleton[joint].name)))
    }
}
