//! A figure's pose as each joint's rotation from its reference pose, on the tree that its mesh implies.
//!
//! Joints are placed in one space, and the local transforms are solved afterward, with translations wherever the file's
//! tree differs. So a control rig, or a foot that hangs from the floor, does not tear.

use glam::{Quat, Vec3};

use super::hull::HullPoint;
use super::limb_ik::LimbChain;
use super::rig::Rig;
use crate::math::rotation_of;
use crate::skeleton::{JointId, ModelPose, Pose};

/// A translation that changes by less than this share of the figure's size is rounding.
const ROUNDING: f32 = 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Setting {
    /// On top of its parent's, about figure space's axes.
    Relative(Quat),
    Absolute(Quat),
}

/// Its space is in metres with Y up: the world, or model space scaled.
#[derive(Debug, PartialEq)]
pub(crate) struct Posture {
    /// For each node, as are the rest: what takes a direction of figure space there.
    pub rotations: Vec<Quat>,
    pub positions: Vec<Vec3>,
    settings: Vec<Setting>,
    /// How far it is slid from where its parent carries it, in its parent's figure space.
    slides: Vec<Vec3>,
}

impl Clone for Posture {
    fn clone(&self) -> Self {
        Self {
            rotations: self.rotations.clone(),
            positions: self.positions.clone(),
            settings: self.settings.clone(),
            slides: self.slides.clone(),
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.rotations.clone_from(&other.rotations);
        self.positions.clone_from(&other.positions);
        self.settings.clone_from(&other.settings);
        self.slides.clone_from(&other.slides);
    }
}

impl Posture {
    /// The reference pose, in figure space.
    pub fn new(rig: &Rig) -> Self {
        let count = rig.points.len();
        let (rotations, settings) = (vec![Quat::IDENTITY; count], vec![Setting::Relative(Quat::IDENTITY); count]);
        Self { rotations, positions: rig.points.clone(), settings, slides: vec![Vec3::ZERO; count] }
    }

    /// Makes every joint ride on its parent.
    pub fn reset(&mut self) {
        self.settings.fill(Setting::Relative(Quat::IDENTITY));
        self.slides.fill(Vec3::ZERO);
    }

    /// Takes effect at the next [`solve`](Self::solve), as do the next three.
    pub fn set(&mut self, joint: JointId, rotation: Quat) {
        self.settings[joint.index()] = Setting::Absolute(rotation);
    }

    /// Turns a joint against its parent.
    pub fn bend(&mut self, joint: JointId, rotation: Quat) {
        self.settings[joint.index()] = Setting::Relative(rotation);
    }

    /// Slides each joint this `share` of the way to where `other` has it.
    pub fn blend_slides(&mut self, other: &Self, share: f32) {
        self.slides.iter_mut().zip(&other.slides).for_each(|(own, &other)| *own = own.lerp(other, share));
    }

    /// Turns `top` and all below it further.
    pub fn rotate_branch(&mut self, rig: &Rig, top: JointId, rotation: Quat) {
        self.set(top, self.rotation(top));
        for &node in &rig.plan.order {
            if let Setting::Absolute(own) = &mut self.settings[node.index()]
                && rig.plan.ancestry(node).any(|above| above == top)
            {
                *own = rotation * *own;
            }
        }
    }

    /// Brings a limb's bottom to `target`, with its first hinge near `hinge`. Its end keeps its own setting. A leg of one
    /// bone `may_slide` into its body to get there. `second` is as for [`LimbChain::solve`].
    pub fn reach(
        &mut self,
        rig: &Rig,
        limb: &LimbChain,
        (target, hinge): (Vec3, Vec3),
        second: [f32; 2],
        may_slide: bool,
    ) {
        let (top, parent) = (limb.bones[0], rig.plan.parents[limb.bones[0].index()]);
        let above = parent.map_or(Quat::IDENTITY, |parent| self.rotation(parent));
        let span = target - parent.map_or(self.position(top), |parent| self.point(rig, parent, limb.top()));
        for (&bone, rotation) in limb.bones.iter().zip(limb.solve(span, hinge, second)) {
            self.set(bone, rotation);
        }
        if may_slide && limb.bones.len() == 1 {
            /// As shares of its length: into the body, and out of it.
            const MAX_SLIDE: [f32; 2] = [0.45, 0.06];
            let slide = (span.length() - limb.length).clamp(-MAX_SLIDE[0] * limb.length, MAX_SLIDE[1] * limb.length);
            self.slides[top.index()] = above.conjugate() * span.normalize_or_zero() * slide;
        }
    }

    /// Moves a limb's bottom to `target` from where it is. It keeps its plane, and its end keeps its rotation.
    pub fn move_end(&mut self, rig: &Rig, limb: &LimbChain, target: Vec3) {
        let (top, now) = (self.position(limb.bones[0]), self.bottom(rig, limb));
        let Some(swing) = (now - top)
            .try_normalize()
            .zip((target - top).try_normalize())
            .map(|(now, wanted)| Quat::from_rotation_arc(now, wanted))
        else {
            return;
        };
        limb.end.into_iter().for_each(|end| self.set(end, self.rotation(end)));
        let [upper, lower] = [0, limb.bones.len() - 1].map(|at| self.rotation(limb.bones[at]));
        if limb.bones.len() != 2 {
            return self.reach(rig, limb, (target, swing * self.hinge(limb)), [1.0, 0.0], true);
        }
        // The bend changes about the axis that it has, so an artist's roll of either bone is kept.
        let (thigh, shin) = (upper * limb.bone(0), lower * limb.bone(1));
        let axis = (thigh.cross(shin) + self.hinge(limb) * thigh.length() * shin.length() / 10.0)
            .reject_from(thigh)
            .normalize_or(self.hinge(limb));
        let (flat, lifted) = (shin.reject_from_normalized(axis), shin.dot(axis));
        let cosine = (top.distance_squared(target) - lifted * lifted - thigh.length_squared() - flat.length_squared())
            / (2.0 * thigh.length() * flat.length());
        let bend = Quat::from_axis_angle(
            axis,
            (if cosine.is_nan() { 1.0 } else { cosine.clamp(-0.9, 1.0) }).acos()
                - thigh.cross(flat).dot(axis).atan2(thigh.dot(flat)),
        );
        let aim = Quat::from_rotation_arc((thigh + bend * shin).normalize_or(Vec3::NEG_Y), (target - top).normalize());
        self.set(limb.bones[0], aim * upper);
        self.set(limb.bones[1], aim * bend * lower);
    }

    /// Shares the roll of each of a limb's joints among the twist bones before it, by how far along the bone they are. A
    /// forearm with none takes `share` of its hand's itself. Call it between two solves.
    pub fn share_roll(&mut self, rig: &Rig, limb: &LimbChain, share: f32) {
        for (at, &bone) in limb.bones.iter().enumerate() {
            let (along, length, own) = (limb.bone(at).normalize_or_zero(), limb.bone(at).length(), self.rotation(bone));
            let roll_of =
                |relative: Quat| 2.0 * (relative.xyz().dot(along) * relative.w.signum()).atan2(relative.w.abs());
            // An upper bone's twist bones stay behind with the trunk, and a lower one's follow its end.
            let is_last = at + 1 == limb.bones.len() && at > 0;
            let other = if is_last { limb.end } else { rig.plan.parents[bone.index()].filter(|_| at == 0) };
            let Some(roll) = other.map(|other| roll_of(own.conjugate() * self.rotation(other))) else { continue };
            let mut twists = rig.twists.iter().filter(|twist| twist.0 == bone).peekable();
            if twists.peek().is_none() && is_last {
                limb.end.into_iter().for_each(|end| self.set(end, self.rotation(end)));
                self.set(bone, own * Quat::from_scaled_axis(along * roll * share * share));
            }
            for &(_, twist) in twists {
                let done = ((rig.points[twist.index()] - limb.points[at]).dot(along) / length).clamp(0.0, 1.0);
                self.set(
                    twist,
                    own * Quat::from_scaled_axis(along * roll * if is_last { done } else { (1.0 - done) / 2.0 }),
                );
            }
            limb.bones
                .get(at + 1)
                .copied()
                .or(limb.end)
                .into_iter()
                .for_each(|next| self.set(next, self.rotation(next)));
        }
    }

    /// Works out every rotation and position, with the rig's pelvis at `pelvis`.
    pub fn solve(&mut self, rig: &Rig, pelvis: Vec3) {
        for &node in &rig.plan.order {
            let (at, parent) = (node.index(), rig.plan.parents[node.index()]);
            let above = parent.map_or(Quat::IDENTITY, |parent| self.rotation(parent));
            self.rotations[at] = match self.settings[at] {
                Setting::Relative(own) => above * own,
                Setting::Absolute(own) => own,
            };
            self.positions[at] =
                parent.map_or(pelvis, |parent| self.point(rig, parent, rig.points[at] + self.slides[at]));
        }
        let shift = pelvis - self.pelvis(rig);
        rig.plan.order.iter().for_each(|node| self.positions[node.index()] += shift);
    }

    pub fn rotation(&self, joint: JointId) -> Quat {
        self.rotations[joint.index()]
    }

    pub fn position(&self, joint: JointId) -> Vec3 {
        self.positions[joint.index()]
    }

    /// Where a point of figure space that rides on `joint` is.
    pub fn point(&self, rig: &Rig, joint: JointId, point: Vec3) -> Vec3 {
        self.position(joint) + self.rotation(joint) * (point - rig.points[joint.index()])
    }

    pub fn pelvis(&self, rig: &Rig) -> Vec3 {
        self.point(rig, rig.plan.hips(), rig.pelvis)
    }

    /// A limb's ankle or wrist, as its last bone carries it.
    pub fn bottom(&self, rig: &Rig, limb: &LimbChain) -> Vec3 {
        self.point(rig, limb.bones[limb.bones.len() - 1], limb.bottom())
    }

    /// The axis of its first hinge.
    pub fn hinge(&self, limb: &LimbChain) -> Vec3 {
        self.rotation(limb.bones[0]) * limb.hinges[0]
    }

    /// Which point of `hull` is lowest, and where it is.
    pub fn lowest(&self, rig: &Rig, hull: &[HullPoint]) -> Option<(usize, Vec3)> {
        hull.iter()
            .map(|point| self.point(rig, point.owner, point.position))
            .enumerate()
            .min_by(|a, b| a.1.y.total_cmp(&b.1.y))
    }

    /// Takes the pose that `model` has, in model space scaled to metres.
    pub fn read(&mut self, rig: &Rig, model: &ModelPose) {
        for node in rig.skeleton.nodes() {
            let (at, (rotation, inverse)) = (node.index(), rig.references[node.index()]);
            self.rotations[at] = (rotation_of(&model[node]) * rotation.conjugate() * rig.plan.facing).normalize();
            self.positions[at] =
                model[node].transform_point3(inverse.transform_point3(rig.plan.pivots[at])) / rig.metre;
            (self.settings[at], self.slides[at]) = (Setting::Absolute(self.rotations[at]), Vec3::ZERO);
        }
    }

    /// Writes it as a pose of the skeleton, in a model space that is at `origin` and has this `orientation`.
    pub fn write(&self, rig: &Rig, (origin, orientation): (Vec3, Quat), pose: &mut Pose) {
        let (plan, undone) = (&*rig.plan, orientation.conjugate());
        // A node's rotation from the reference pose, and where its pivot is, in model space.
        let moved = |node: Option<JointId>| match node.filter(|&node| plan.carries(node)) {
            Some(node) => (
                undone * self.rotation(node) * plan.facing.conjugate(),
                undone * (self.position(node) - origin) * rig.metre,
                plan.pivots[node.index()],
            ),
            None => (Quat::IDENTITY, Vec3::ZERO, Vec3::ZERO),
        };
        pose.clone_from(&plan.reference);
        for &node in &plan.order {
            let (at, parent) = (node.index(), rig.skeleton[node].parent);
            let is_attached = parent.is_some() && parent == plan.parents[at] && self.slides[at] == Vec3::ZERO;
            if is_attached && self.settings[at] == Setting::Relative(Quat::IDENTITY) {
                continue;
            }
            let ((rotation, position, pivot), (above, parent_position, parent_pivot)) =
                (moved(Some(node)), moved(parent));
            let (axes, inverse) =
                parent.map_or((Quat::IDENTITY, glam::Affine3A::IDENTITY), |parent| rig.references[parent.index()]);
            pose[node].rotation =
                (axes.conjugate() * above.conjugate() * rotation * axes * pose[node].rotation).normalize();
            if !is_attached {
                let (at_reference, now) = (
                    plan.reference_model.position(node),
                    position + rotation * (plan.reference_model.position(node) - pivot),
                );
                let then = parent_pivot + above.conjugate() * (now - parent_position);
                if then.distance(at_reference) > ROUNDING * rig.size() * rig.metre {
                    pose[node].translation = inverse.transform_point3(then);
                }
            }
        }
    }
}
