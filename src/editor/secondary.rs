//! Springy chains, ropes and capes as they are shown. They follow the pose in real time and
//! change nothing, so they are in neither the log nor the history.

use std::sync::Arc;

use glam::Quat;

use super::state::State;
use crate::ragdoll::{RagdollBodies, RagdollWorld};
use crate::secondary::{Drapes, Springs};
use crate::settings::{Physics, Stage};
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::verlet::Web;

/// A trunk that moves this share of the figure's size between two frames has jumped there.
const JUMP: f32 = 0.3;
/// Seconds over which the swing fades, where a ragdoll or a baked clip takes over.
const FADE: f32 = 0.2;
/// It rests after this many seconds slower than this many m/s.
const STILL: [f32; 2] = [0.5, 0.01];

#[derive(Debug)]
pub(super) struct Secondary {
    /// What it was made for.
    source: (Arc<Skeleton>, Arc<RagdollBodies>, Physics),
    springs: Springs,
    drapes: Drapes,
    /// The pose of the last frame, without any swing.
    pose: Pose,
    /// What the swing adds to each joint's rotation, and the share of that which is shown.
    swings: Vec<(JointId, Quat)>,
    share: f32,
    /// Real time not yet simulated, in steps.
    owed: f32,
    still_seconds: f32,
}

impl Secondary {
    pub fn swing(&self, pose: &mut Pose) {
        let is_shown = self.share > 0.0 && pose.locals.len() == self.pose.locals.len();
        for &(joint, swing) in self.swings.iter().filter(|_| is_shown) {
            pose[joint].rotation = Quat::IDENTITY.slerp(swing, self.share) * pose[joint].rotation;
        }
    }

    fn advance(&mut self, pose: Pose, seconds: f32, share: f32) {
        let (skeleton, ragdoll, _) = &self.source;
        let trunk = |pose| skeleton.model_pose(pose).position(ragdoll.bodies[ragdoll.order[0]].joint);
        let (shift, steps) = (trunk(&pose) - trunk(&self.pose), (seconds / RagdollWorld::STEP).min(8.0));
        if pose != self.pose || share != self.share {
            self.still_seconds = 0.0;
        }
        if shift.length() > JUMP * ragdoll.size {
            self.springs.carry(shift);
            self.drapes.carry(shift);
            self.pose = pose.clone();
        }
        self.share += (share - self.share).clamp(-seconds / FADE, seconds / FADE);
        for step in 1..=(self.owed + steps) as usize {
            let mut then = self.pose.clone();
            then.blend(&pose, (step as f32 - self.owed) / steps);
            let mut swung = then.clone();
            self.springs.step(&mut swung);
            self.swings = self
                .springs
                .joints()
                .map(|joint| (joint, swung[joint].rotation * then[joint].rotation.inverse()))
                .collect();
            self.swing(&mut then);
            self.drapes.step(&then);
            let is_slow = self.springs.top_speed().max(self.drapes.web.top_speed()) < STILL[1];
            // Cloth that is pinched between two capsules never quite stops.
            self.still_seconds += RagdollWorld::STEP * if is_slow { 1.0 } else { 0.06 };
        }
        (self.pose, self.owed) = (pose, (self.owed + steps).fract());
    }
    /// Lets `seconds` pass, and makes or drops it as the document asks. `pose` gives the figure without any swing.
    /// Returns whether anything is still swinging.
    pub fn tick(
        known: &mut Option<Self>,
        state: &State,
        pose: impl FnOnce() -> Pose,
        is_simulated: bool,
        seconds: f32,
    ) -> bool {
        let (skeleton, physics) = (&state.document.skeleton, &state.document.physics);
        let Some(ragdoll) = state
            .ragdoll
            .as_ref()
            .filter(|_| !physics.secondary.springs.is_empty() || !physics.secondary.drapes.is_empty())
        else {
            *known = None;
            return false;
        };
        let (pose, is_own) = (pose(), is_simulated || state.clip().is_some_and(|clip| clip.has_springs));
        known.take_if(|Self { source, .. }| {
            !Arc::ptr_eq(&source.0, skeleton) || !Arc::ptr_eq(&source.1, ragdoll) || source.2 != *physics
        });
        let stage = || Stage::new(&physics.world, &ragdoll.dimensions);
        let secondary = known.get_or_insert_with(|| Self {
            source: (skeleton.clone(), ragdoll.clone(), physics.clone()),
            springs: Springs::new(
                skeleton.clone(),
                ragdoll.clone(),
                &physics.secondary,
                (&stage(), physics.world.gravity),
                &pose,
            ),
            drapes: Drapes::new(
                skeleton.clone(),
                ragdoll.clone(),
                &physics.secondary,
                (&stage(), physics.world.gravity),
                &pose,
            ),
            pose: pose.clone(),
            swings: Vec::new(),
            share: f32::from(!is_own),
            owed: 0.0,
            still_seconds: 0.0,
        });
        match seconds > 0.0 {
            true => secondary.advance(pose, seconds, f32::from(!is_own)),
            false if pose != secondary.pose => secondary.still_seconds = 0.0,
            false => {}
        }
        secondary.still_seconds < STILL[0]
    }

    /// Its ropes and capes.
    pub fn web(&self) -> &Web {
        &self.drapes.web
    }
}
