//! A figure's pose as each joint's rotation from its reference pose, on the tree that its mesh implies.
//!
//! Joints are placed in one space, and the local transforms are solved afterward, with translations wherever the file's
//! tree differs. So a control rig, or a foot that hangs from the floor, does not tear.

use glam::{Quat, Vec3};

use super::chain::{Hock, LimbChain};
use super::rig::Rig;
use super::survey::HullPoint;
use crate::ik::{MAX_FLEXION_RAD, TwoBones};
use crate::math::{Placement, arc, rotation_of, safe_inverse, twist_about};
use crate::skeleton::{JointId, ModelPose, Pose};

/// A translation that changes by less than this share of the figure's size is rounding.
const ROUNDING: f32 = 1e-5;
// A leg of one bone slides into its body, and out of it, by at most these shares of its length.
const MAX_SLIDE_IN: f32 = 0.45;
const MAX_SLIDE_OUT: f32 = 0.06;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Orientation {
    /// On top of its parent's, about figure space's axes.
    Relative(Quat),
    Absolute(Quat),
}

/// Its space is in metres with Y up: the world, or model space scaled.
#[derive(Debug, PartialEq)]
pub struct Posture {
    /// For each node, as are the rest: what takes a direction of figure space there.
    pub rotations: Vec<Quat>,
    pub positions: Vec<Vec3>,
    orientations: Vec<Orientation>,
    /// How far it is slid from where its parent carries it, in its parent's figure space.
    slides: Vec<Vec3>,
}

impl Clone for Posture {
    fn clone(&self) -> Self {
        Self {
            rotations: self.rotations.clone(),
            positions: self.positions.clone(),
            orientations: self.orientations.clone(),
            slides: self.slides.clone(),
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.rotations.clone_from(&other.rotations);
        self.positions.clone_from(&other.positions);
        self.orientations.clone_from(&other.orientations);
        self.slides.clone_from(&other.slides);
    }
}

impl Posture {
    /// The reference pose, in figure space.
    pub fn new(rig: &Rig) -> Self {
        let count = rig.points.len();
        let (rotations, orientations) =
            (vec![Quat::IDENTITY; count], vec![Orientation::Relative(Quat::IDENTITY); count]);
        Self { rotations, positions: rig.points.clone(), orientations, slides: vec![Vec3::ZERO; count] }
    }

    /// Of a pose, in model space scaled to metres.
    pub fn of(rig: &Rig, pose: &Pose) -> Self {
        let mut posture = Self::new(rig);
        posture.read(rig, &rig.skeleton.model_pose(pose));
        posture
    }

    /// Makes every joint ride on its parent.
    pub fn reset(&mut self) {
        self.orientations.fill(Orientation::Relative(Quat::IDENTITY));
        self.slides.fill(Vec3::ZERO);
    }

    /// Takes effect at the next [`solve`](Self::solve), as do `bend`, `slide` and `reach`.
    pub fn set(&mut self, joint: JointId, rotation: Quat) {
        self.orientations[joint.index()] = Orientation::Absolute(rotation);
    }

    /// Turns a joint against its parent.
    pub fn bend(&mut self, joint: JointId, rotation: Quat) {
        self.orientations[joint.index()] = Orientation::Relative(rotation);
    }

    /// Moves a joint from where its parent carries it, in its parent's figure space.
    pub fn slide(&mut self, joint: JointId, offset: Vec3) {
        self.slides[joint.index()] = offset;
    }

    pub fn slide_of(&self, joint: JointId) -> Vec3 {
        self.slides[joint.index()]
    }

    /// Brings a limb's bottom to `target`, with its first hinge near `hinge`. Its end keeps its own orientation.
    pub fn reach(&mut self, rig: &Rig, limb: &LimbChain, target: Vec3, hinge: Vec3, hock: Hock) {
        let (top, parent) = (limb.bones[0], rig.plan.parents[limb.bones[0].index()]);
        let start = limb.top() + self.slide_of(top) * f32::from(limb.has_hinge());
        let span = target - parent.map_or(self.position(top), |parent| self.point(rig, parent, start));
        for (&bone, rotation) in limb.bones.iter().zip(limb.solve(span, hinge, hock)) {
            self.set(bone, rotation);
        }
        if !limb.has_hinge() && rig.plan.part(top) == super::BodyPart::Leg {
            let above = parent.map_or(Quat::IDENTITY, |parent| self.rotation(parent));
            let slide = (span.length() - limb.length).min(MAX_SLIDE_OUT * limb.length).max(-MAX_SLIDE_IN * limb.length);
            self.slide(top, above.conjugate() * span.normalize_or_zero() * slide);
        }
    }

    /// A joint's rotation against what it moves with.
    pub fn relative(&self, rig: &Rig, joint: JointId) -> Quat {
        let above = rig.plan.parents[joint.index()].map_or(Quat::IDENTITY, |parent| self.rotation(parent));
        above.conjugate() * self.rotation(joint)
    }

    /// Goes this `share` of the way to `other`, joint by joint. It takes effect at once, as do the next four.
    pub fn blend(&mut self, rig: &Rig, other: &Self, share: f32) {
        for &node in &rig.order {
            self.bend(node, self.relative(rig, node).slerp(other.relative(rig, node), share));
        }
        self.slides.iter_mut().zip(&other.slides).for_each(|(own, &other)| *own = own.lerp(other, share));
        self.solve(rig, self.pelvis(rig).lerp(other.pelvis(rig), share));
    }

    pub fn translate(&mut self, rig: &Rig, offset: Vec3) {
        rig.order.iter().for_each(|node| self.positions[node.index()] += offset);
    }

    /// Turns `top` and all below it further.
    pub fn rotate_branch(&mut self, rig: &Rig, top: JointId, rotation: Quat) {
        let pivot = self.position(top);
        self.set(top, self.rotation(top));
        for at in rig.order[rig.branches[top.index()].clone()].iter().map(|node| node.index()) {
            self.rotations[at] = rotation * self.rotations[at];
            self.positions[at] = pivot + rotation * (self.positions[at] - pivot);
            if let Orientation::Absolute(own) = &mut self.orientations[at] {
                *own = self.rotations[at];
            }
        }
    }

    /// Turns `top`, with all below it, to this rotation.
    pub fn orient(&mut self, rig: &Rig, top: JointId, rotation: Quat) {
        self.rotate_branch(rig, top, (rotation * self.rotation(top).conjugate()).normalize());
    }

    /// Moves a limb's bottom to `target` from where it is. The limb keeps its plane, and its end keeps its rotation.
    pub fn move_end(&mut self, rig: &Rig, limb: &LimbChain, target: Vec3) {
        let (top, bottom) = (self.position(limb.bones[0]), self.bottom(rig, limb));
        limb.end.into_iter().for_each(|end| self.set(end, self.rotation(end)));
        if let Some(&knee) = limb.bones.get(1) {
            // A hock keeps its angle, so all below the knee turns as one bone.
            let knee = self.position(knee);
            let bones = TwoBones::in_own_plane(knee - top, bottom - knee, self.hinge(limb));
            let turns = bones.reach(target - top, bones.flexion().min(0.0)..=bones.flexion().max(MAX_FLEXION_RAD));
            for (at, &bone) in limb.bones.iter().enumerate() {
                self.set(bone, turns[at.min(1)] * self.rotation(bone));
            }
        } else {
            self.reach(rig, limb, target, arc(bottom - top, target - top) * self.hinge(limb), Hock::FREE);
        }
        self.solve_branch(rig, limb.bones[0]);
    }

    /// Shares the roll of each of a limb's joints among the twist bones before it, by how far along the bone they are. A
    /// forearm with none takes `share` of its hand's itself. Call it between two solves.
    pub fn share_roll(&mut self, rig: &Rig, limb: &LimbChain, share: f32) {
        for (at, &bone) in limb.bones.iter().enumerate() {
            let (along, length, own) = (limb.bone(at).normalize_or_zero(), limb.bone(at).length(), self.rotation(bone));
            // An upper bone's twist bones stay behind with the trunk, and a lower one's follow its end.
            let is_last = at + 1 == limb.bones.len() && at > 0;
            let other = if is_last { limb.end } else { rig.plan.parents[bone.index()].filter(|_| at == 0) };
            let Some(roll) = other.map(|other| twist_about(own.conjugate() * self.rotation(other), along)) else {
                continue;
            };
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
        self.solve_branch(rig, rig.order[0]);
        self.translate(rig, pelvis - self.pelvis(rig));
    }

    /// The same for `top` and what it carries. The figure stays where it is.
    pub fn solve_branch(&mut self, rig: &Rig, top: JointId) {
        for node in &rig.order[rig.branches[top.index()].clone()] {
            let (at, parent) = (node.index(), rig.plan.parents[node.index()]);
            self.rotations[at] = match self.orientations[at] {
                Orientation::Relative(own) => parent.map_or(own, |parent| self.rotation(parent) * own),
                Orientation::Absolute(own) => own,
            };
            if let Some(parent) = parent {
                self.positions[at] = self.point(rig, parent, rig.points[at] + self.slides[at]);
            }
        }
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
        self.point(rig, limb.last_bone(), limb.bottom())
    }

    /// The axis of its first hinge.
    pub fn hinge(&self, limb: &LimbChain) -> Vec3 {
        self.rotation(limb.bones[0]) * limb.hinges[0]
    }

    /// Which point of `hull` is lowest, and where it is.
    pub fn lowest(&self, rig: &Rig, hull: &[HullPoint]) -> Option<(usize, Vec3)> {
        // Heights come from one dot product each, with the vertical in the space of the joint that carries the points.
        let (mut lowest, mut first) = ((0, f32::MAX), 0);
        for run in hull.chunk_by(|a, b| a.owner == b.owner) {
            let up = self.rotation(run[0].owner).conjugate() * Vec3::Y;
            let base = self.position(run[0].owner).y - up.dot(rig.points[run[0].owner.index()]);
            for (at, point) in (first..).zip(run) {
                let height = base + up.dot(point.position);
                lowest = if height < lowest.1 { (at, height) } else { lowest };
            }
            first += run.len();
        }
        hull.get(lowest.0).map(|point| (lowest.0, self.point(rig, point.owner, point.position)))
    }

    /// Takes the pose that `model` has, in model space scaled to metres.
    pub fn read(&mut self, rig: &Rig, model: &ModelPose) {
        for node in rig.skeleton.nodes() {
            let (at, (rotation, inverse)) = (node.index(), rig.references[node.index()]);
            self.rotations[at] = (rotation_of(&model[node]) * rotation.conjugate() * rig.plan.facing).normalize();
            self.positions[at] = model[node].transform_point3(inverse.transform_point3(rig.pivots[at])) / rig.metre;
            (self.orientations[at], self.slides[at]) = (Orientation::Absolute(self.rotations[at]), Vec3::ZERO);
        }
        // A foreleg's top slides over the ribs.
        for top in rig.legs.iter().filter(|leg| leg.is_fore && leg.has_hinge()).map(|leg| leg.bones[0]) {
            let Some(parent) = rig.plan.parents[top.index()] else { continue };
            let offset = self.position(top) - self.point(rig, parent, rig.points[top.index()]);
            if offset.length() > ROUNDING * rig.size() {
                self.slide(top, self.rotation(parent).conjugate() * offset);
            }
        }
    }

    /// Writes it as a pose of the skeleton, in a model space that is at `placement`.
    pub fn write(&self, rig: &Rig, placement: Placement, pose: &mut Pose) {
        let (plan, origin, undone) = (&*rig.plan, placement.position, placement.rotation.conjugate());
        // A node's rotation from the reference pose, and where its pivot is, in model space.
        let moved = |node: Option<JointId>| match node.filter(|&node| plan.carries(node)) {
            Some(node) => (
                undone * self.rotation(node) * plan.facing.conjugate(),
                undone * (self.position(node) - origin) * rig.metre,
                rig.pivots[node.index()],
            ),
            None => (Quat::IDENTITY, Vec3::ZERO, Vec3::ZERO),
        };
        let near = ROUNDING * rig.size() * rig.metre;
        pose.clone_from(&plan.reference);
        for &node in &plan.order {
            let (at, parent) = (node.index(), rig.skeleton[node].parent);
            let is_attached = parent.is_some()
                && parent == plan.parents[at]
                && self.slides[at] == Vec3::ZERO
                && rig.pivots[at].distance(plan.reference_model.position(node)) <= near;
            if is_attached && self.orientations[at] == Orientation::Relative(Quat::IDENTITY) {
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
                if then.distance(at_reference) > near {
                    pose[node].translation = inverse.transform_point3(then);
                }
            }
        }
        // Under a scale that differs by axis, a bone would change its length as it turns.
        for node in rig.skeleton.nodes().filter(|&node| rig.is_stretched && plan.carries(node)) {
            let (rotation, position, pivot) = moved(Some(node));
            let above = rig.skeleton.model_transform(pose, rig.skeleton[node].parent);
            let wanted = position + rotation * (plan.reference_model.position(node) - pivot);
            pose[node].translation = safe_inverse(&above).transform_point3(wanted);
        }
    }
}
