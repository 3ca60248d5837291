//! What goals cannot say of a given pose, kept joint by joint as offsets from the figure's stance. With them a reaction starts and
//! ends in exactly the pose that it was given, and new moves start from a model's own idle.

use glam::{Affine3A, Quat, Vec3};

use super::animator::Animator;
use crate::body::{Leg, Posture, Rig};
use crate::math::{Placement, Transform, safe_inverse};
use crate::skeleton::{JointId, Pose};

#[derive(Debug, Clone)]
pub(super) struct Residual {
    pub pose: Pose,
    /// From the stance: for each node, for the pelvis, and for each ankle and foot, in the anchor's space.
    rotations: Vec<Quat>,
    pelvis: Vec3,
    feet: Vec<(Vec3, Quat)>,
    /// What a posture cannot hold of each node's translation.
    translations: Vec<Vec3>,
    /// Each joint that hangs from one that stays behind, and what keeps it in place when that is not at rest.
    rebased: Vec<(JointId, Affine3A)>,
    /// Where the pose's model space was, in the anchor's space.
    placement: Placement,
    /// Room for each ankle's place.
    ankles: Vec<Vec3>,
}

/// The posture in the world of a `pose` whose model space is at `placement`.
pub(super) fn posture_of(rig: &Rig, pose: &Pose, placement: Placement) -> Posture {
    let mut posture = Posture::of(rig, pose);
    let hips = placement.to_world(posture.pelvis(rig));
    posture.rotate_branch(rig, rig.plan.order[0], placement.rotation);
    posture.solve(rig, hips);
    posture
}

impl Residual {
    /// From how `animator` stands now to `pose`, whose model space is at `placement`. It leaves the animator in that pose.
    pub fn new(animator: &mut Animator, pose: Pose, placement: Placement) -> Self {
        let (rig, anchor) = (animator.poser.rig.clone(), animator.anchor());
        let (plan, model, posture) = (&*rig.plan, rig.skeleton.model_pose(&pose), posture_of(&rig, &pose, placement));
        let (standing, undone) = (&animator.poser.posture, anchor.rotation.conjugate());
        let foot = |leg: &Leg| {
            let turn = standing.rotation(leg.last()).conjugate() * posture.rotation(leg.last());
            (undone * (posture.bottom(&rig, leg) - standing.bottom(&rig, leg)), turn)
        };
        let rebase = |&node: &JointId| {
            let has_moved = |&parent: &JointId| !plan.carries(parent) && model[parent] != plan.reference_model[parent];
            let parent = rig.skeleton[node].parent.filter(has_moved)?;
            Some((node, safe_inverse(&model[parent]) * plan.reference_model[parent]))
        };
        let offset = |node| standing.relative(&rig, node).conjugate() * posture.relative(&rig, node);
        let mut own = Self {
            rotations: rig.skeleton.nodes().map(offset).collect(),
            pelvis: undone * (posture.pelvis(&rig) - standing.pelvis(&rig)),
            feet: rig.feet().iter().map(foot).collect(),
            translations: vec![Vec3::ZERO; rig.skeleton.len()],
            rebased: plan.order.iter().filter_map(rebase).collect(),
            placement: anchor.inverse() * placement,
            ankles: vec![Vec3::ZERO; rig.feet().len()],
            pose,
        };
        own.apply(animator, 1.0, None);
        let mut written = Pose::default();
        own.write(animator, 0.0, &mut written);
        own.translations =
            rig.skeleton.nodes().map(|node| own.pose[node].translation - written[node].translation).collect();
        own
    }

    /// The model space in which the pose is where the figure now stands.
    pub fn placement(&self, animator: &Animator) -> Placement {
        let anchor = animator.anchor();
        Placement { rotation: anchor.rotation * Quat::from_rotation_y(-animator.stepper.twist), ..anchor }
            * self.placement
    }

    /// Adds `share` of the offsets to the posture, and less to an arm that is so far `busy`.
    pub fn apply(&mut self, animator: &mut Animator, share: f32, busy: Option<(usize, f32)>) {
        let (facing, rig, posture) = (animator.stepper.facing(), &*animator.poser.rig, &mut animator.poser.posture);
        for ((ankle, leg), foot) in self.ankles.iter_mut().zip(&rig.legs).zip(&self.feet) {
            *ankle = posture.bottom(rig, leg) + facing * foot.0 * share;
        }
        for &node in &rig.plan.order {
            let busy = busy.filter(|&(arm, _)| rig.carries(rig.plan.arms[arm].root(), node)).map_or(0.0, |busy| busy.1);
            let offset = Quat::IDENTITY.slerp(self.rotations[node.index()], share * (1.0 - busy));
            posture.bend(node, posture.relative(rig, node) * offset);
        }
        for (end, foot) in rig.legs.iter().zip(&self.feet).filter_map(|(leg, foot)| Some((leg.end?, foot))) {
            posture.set(end, posture.rotation(end) * Quat::IDENTITY.slerp(foot.1, share));
        }
        posture.solve(rig, posture.pelvis(rig) + facing * self.pelvis * share);
        for (leg, &ankle) in rig.legs.iter().zip(&self.ankles) {
            if posture.bottom(rig, leg).distance(ankle) > ROUNDING * leg.length {
                posture.move_end(rig, leg, ankle);
            }
        }
    }

    /// Writes the posture in that model space, with all that a posture leaves out as the pose has it.
    pub fn write(&self, animator: &Animator, share: f32, pose: &mut Pose) {
        let rig = animator.rig();
        animator.poser.posture.write(rig, self.placement(animator), pose);
        for &(node, change) in &self.rebased {
            pose[node] = Transform::from_affine(change * pose[node].to_affine());
        }
        for node in rig.skeleton.nodes() {
            if rig.plan.carries(node) {
                pose[node].translation += self.translations[node.index()] * share;
                pose[node].scale = pose[node].scale.lerp(self.pose[node].scale, share);
            } else {
                pose[node] = self.pose[node];
            }
        }
        // A figure that is down is a ragdoll, which keeps its limits itself, or is pushing off the ground.
        if share > 0.0 {
            animator.poser.keep_limits(Some(&self.pose), pose);
        }
        pose.morphs_mut().copy_from_slice(self.pose.morphs());
    }
}

/// An ankle within this share of its leg's length of its place is left there.
const ROUNDING: f32 = 1e-3;
