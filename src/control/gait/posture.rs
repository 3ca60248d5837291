//! From the stepper's wishes to the pose that the muscles chase.

use glam::{Quat, Vec3};

use super::build::Build;
use super::foot::Foot;
use super::stepper::{HITCH, Stepper};
use super::{Gait, State, eased, wrapped};
use crate::ik::bend_to;
use crate::ragdoll::Anatomy;
use crate::skeleton::{JointId, Pose, Skeleton};

/// The upper body. Angles are radians, and forward is positive.
#[derive(Debug, Clone, Default)]
pub(crate) struct Posture {
    shoulders: [f32; 2],
    elbows: [f32; 2],
    /// How far the left leg is ahead of the right, in leg lengths.
    split: f32,
    lean: f32,
    /// Whether the right arm is held out to touch something.
    pub is_reaching: bool,
}

impl Posture {
    pub fn step(&mut self, build: &Build, stepper: &Stepper, gait: &Gait) {
        let (forward, low) = (stepper.forward(), stepper.sink[0] / build.leg);
        // A large body on short, quick legs answers each step less.
        let split = (stepper.feet[0].ankle - stepper.feet[1].ankle).dot(forward) / build.leg.max(0.4 * build.size);
        self.split = eased(self.split, split, 30.0);
        let lean = 0.045 * stepper.swing + 0.17 * stepper.run + 1.5 * low + 0.03 * stepper.surge.dot(forward);
        self.lean = eased(self.lean, lean.min(0.9), 14.0);
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            // Each arm goes with the opposite leg.
            let kick = sign * self.split * gait.arm_swing;
            let (mut shoulder, mut elbow) = (
                (0.42 + 0.2 * stepper.run) * kick - 0.04 - 0.2 * stepper.run
                    + 1.2 * low
                    + 0.5 * self.lean * (1.0 - stepper.run),
                0.2 + 0.12 * stepper.swing + 0.3 * kick.max(0.0) + 1.05 * stepper.run + 0.9 * low,
            );
            if stepper.state == State::Jumping {
                shoulder = if stepper.is_flying() || stepper.sink[1] < 0.0 { 0.9 } else { -0.5 };
            } else if self.is_reaching && side == 1 {
                (shoulder, elbow) = (1.45, 0.15);
            }
            self.shoulders[side] = eased(
                self.shoulders[side],
                shoulder.max(build.backswings[side] + self.lean - 0.5 * elbow).clamp(-1.0, 1.5),
                22.0,
            );
            self.elbows[side] = eased(self.elbows[side], elbow, 18.0);
        }
    }

    /// Also tells each foot how its shin leans.
    pub fn pose(&self, skeleton: &Skeleton, anatomy: &Anatomy, build: &Build, stepper: &mut Stepper) -> Pose {
        let (biped, heading, unface) =
            (&build.biped, Quat::from_rotation_y(stepper.heading), build.biped.facing.inverse());
        let lifts = stepper.feet.each_ref().map(Foot::lifted);
        let hitch = if build.has_knees() { -0.03 * stepper.swing } else { HITCH };
        let twisted =
            |twist: f32, lean: f32| heading * Quat::from_rotation_x(lean) * Quat::from_rotation_y(twist * self.split);
        let hips = twisted(-0.13, 0.65 * self.lean) * Quat::from_rotation_z(hitch * (lifts[0] - lifts[1])) * unface;
        let chest = twisted(0.1 + 0.08 * stepper.run, 1.15 * self.lean);

        let mut turns: Vec<Option<Quat>> = vec![None; skeleton.len()];
        if let Some(top) = build.chest.filter(|&chest| chest != biped.hips) {
            let spine: Vec<_> = skeleton
                .ancestry(top)
                .take_while(|&joint| joint != biped.hips && anatomy.body_of[joint.index()] != Some(anatomy.order[0]))
                .collect();
            for (at, joint) in spine.iter().enumerate() {
                turns[joint.index()] = Some((chest * unface).slerp(hips, at as f32 / spine.len() as f32));
            }
        }
        let mut set = |joint: Option<JointId>, turn: Quat| {
            joint.into_iter().for_each(|joint| turns[joint.index()] = Some(turn * unface))
        };
        set(biped.head, twisted(0.0, 0.35 * self.lean));
        for (side, arm) in biped.arms.iter().flatten().enumerate() {
            let upper = chest * Quat::from_rotation_x(-self.shoulders[side]) * build.lowerings[side];
            set(Some(arm.top), upper);
            let Some(middle) = arm.middle else { continue };
            // An elbow that is bent at rest needs that much less.
            let rest = |from, to| unface * (skeleton.rest_model().position(to) - skeleton.rest_model().position(from));
            let along = rest(arm.top, middle).normalize_or(Vec3::NEG_Y);
            let straight =
                Quat::from_rotation_arc(arm.end.map_or(along, |end| rest(middle, end).normalize_or(along)), along);
            let hinge = along.cross(build.lowerings[side].inverse() * Vec3::Z).normalize_or(Vec3::NEG_X);
            set(arm.middle, upper * Quat::from_axis_angle(hinge, self.elbows[side]) * straight);
        }
        for (foot, leg) in stepper.feet.iter().zip(&build.legs) {
            // A knee points where its foot does.
            set(
                Some(leg.limb.top),
                Quat::from_rotation_y(stepper.heading + 0.8 * wrapped(foot.heading - stepper.heading)),
            );
            set(leg.limb.end, foot.bearing * Quat::from_rotation_x(foot.pitch));
        }
        let mut pose = skeleton.pose_with(skeleton.rest().clone(), |joint| {
            let place =
                || stepper.pelvis * anatomy.metre + hips * (skeleton.rest_model().position(joint) - build.pelvis);
            if anatomy.is_loose(skeleton, joint) {
                (turns[joint.index()].or(Some(hips)), Some(place()))
            } else {
                (turns[joint.index()], None)
            }
        });
        for (foot, leg) in stepper.feet.iter().zip(&build.legs) {
            bend_to(skeleton, &mut pose, &leg.limb, (leg.end, biped.facing * Vec3::X), foot.ankle * anatomy.metre);
        }
        anatomy.reattach(skeleton, &mut pose);

        let model = skeleton.model_pose(&pose);
        for (foot, leg) in stepper.feet.iter_mut().zip(&build.legs) {
            let shin =
                foot.bearing.inverse() * skeleton.turn(&model, leg.limb.middle.unwrap_or(leg.limb.top)) * Vec3::Y;
            foot.lean = shin.z.atan2(shin.y);
        }
        pose
    }
}
