//! Joints, limits, poses and forward kinematics.

mod aiming;

mod frames;
mod joint;
mod kinematics;
mod limits;
mod mask;
#[doc(hidden)]
mod overlay;
mod pose;
mod serial;

#[cfg(test)]
mod tests;

use std::ops::{Index, Range};

use glam::{Affine3A, Quat, Vec3};

#[doc(hidden)]
pub use frames::{frame_with_x, level_frame};
pub use joint::{Joint, JointId};
pub use limits::Limits;
pub use mask::JointMask;
#[doc(hidden)]
pub use overlay::Overlay;
pub use pose::{ModelPose, Pose};

use crate::error::{Error, Result, ensure};
use crate::math::lanes::InLanes;
use crate::math::{Angles, Bounds, Transform, rotation_of, safe_inverse};
use kinematics::ForwardKinematics;

/// A tree of joints, stored parents first.
///
/// It may hold plain nodes too (see [`Joint::is_plain`]). [`joints`](Self::joints),
/// [`parent`](Self::parent) and [`children`](Self::children) look through those.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
#[serde(into = "serial::Nodes", try_from = "serial::Nodes")]
pub struct Skeleton {
    nodes: Vec<Joint>,
    // All the rest is derived from `nodes`.
    rest: Pose,
    rest_model: ModelPose,
    /// The rotation in each of its matrices.
    rest_rotations: Vec<Quat>,
    bounds: Option<Bounds>,
    parents: Vec<Option<JointId>>,
    children: Vec<Vec<JointId>>,
    roots: Vec<JointId>,
    base: Option<JointId>,
    bones: Vec<frames::Bone>,
    morph_starts: Vec<usize>,
}

impl Skeleton {
    /// Builds the tree. Each joint must come after its parent.
    pub fn new(nodes: Vec<Joint>) -> Result<Self> {
        let mut made = Self { children: vec![Vec::new(); nodes.len()], ..Self::default() };
        for (index, node) in nodes.iter().enumerate() {
            let name = &node.name;
            ensure!(node.parent.is_none_or(|p| p.index() < index), "joint \"{name}\" comes before its parent");
            ensure!(node.rest.is_finite(), "the transform of joint \"{name}\" is not finite");
            node.limits.iter().try_for_each(Limits::validate).map_err(|e| e.at(format!("joint \"{name}\"")))?;
            let parent =
                node.parent.and_then(|p| if nodes[p.index()].is_plain { made.parents[p.index()] } else { Some(p) });
            made.parents.push(parent);
            if !node.is_plain {
                parent.map_or(&mut made.roots, |p| &mut made.children[p.index()]).push(JointId::new(index));
            }
            made.rest.locals.push(node.rest);
            made.morph_starts.push(made.rest.morphs.len());
            made.rest.morphs.extend(&node.morphs);
        }
        made.nodes = nodes;
        made.rest_model = made.model_pose(&made.rest);
        if let Some(joint) = made.nodes().find(|&joint| !made.rest_model[joint].is_finite()) {
            return Err(Error::new(format!(
                "joint \"{}\" is too far away: its position is not finite",
                made[joint].name
            )));
        }
        made.rest_rotations = made.rest_model.matrices.iter().map(rotation_of).collect();
        made.bounds = Some(made.joints().map(|joint| made.rest_model.position(joint)).collect());
        let mut sizes = vec![1usize; made.len()];
        for joint in made.joints().rev() {
            if let Some(parent) = made.parent(joint) {
                sizes[parent.index()] += sizes[joint.index()];
            }
        }
        made.base = made.roots.iter().rev().copied().max_by_key(|root| sizes[root.index()]);
        made.bones = frames::bones(&made);
        Ok(made)
    }

    /// The number of joints and plain nodes, which is the length of a pose.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there is no joint or node at all.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Joints and plain nodes, parents first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = JointId> + Clone + use<> {
        (0..self.len()).map(JointId::new)
    }

    /// The joints that users see, parents first.
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = JointId> + Clone {
        self.nodes().filter(|&id| !self[id].is_plain)
    }

    /// The nearest joint above `node`.
    pub fn parent(&self, node: JointId) -> Option<JointId> {
        self.parents[node.index()]
    }

    /// The joints directly below `joint`.
    pub fn children(&self, joint: JointId) -> &[JointId] {
        &self.children[joint.index()]
    }

    /// The joints with none above them.
    pub fn roots(&self) -> &[JointId] {
        &self.roots
    }

    /// The root with the most joints below it. It has no angles: it places the whole figure.
    pub fn base(&self) -> Option<JointId> {
        self.base
    }

    /// The joint that carries `node`: itself, or for a plain node the nearest joint above.
    pub fn carrier(&self, node: JointId) -> Option<JointId> {
        if self[node].is_plain { self.parent(node) } else { Some(node) }
    }

    /// `joint`, its parent, and so on up to a root.
    pub fn ancestry(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(Some(joint), |&below| self.parent(below))
    }

    /// The first joint of this name. The error suggests near names.
    pub fn find(&self, name: &str) -> Result<JointId> {
        let found = self.joints().find(|&joint| self[joint].name == name);
        found.ok_or_else(|| Error::unknown("joint", name, self.joints().map(|joint| self[joint].name.as_str())))
    }

    /// The same, or for `@3` the joint with that index, unless that is a name.
    #[doc(hidden)]
    pub fn find_numbered(&self, name: &str) -> Result<JointId> {
        let number = name.strip_prefix('@').and_then(|number| number.parse::<usize>().ok());
        self.find(name).or_else(|error| self.joints().find(|joint| Some(joint.index()) == number).ok_or(error))
    }

    /// How a user can name `joint`: by its name in quotes, or by its number if an earlier joint has that name.
    #[doc(hidden)]
    pub fn label(&self, joint: JointId) -> String {
        match self.find(&self[joint].name) {
            Ok(first) if first == joint => format!("\"{}\"", self[joint].name),
            _ => format!("@{}", joint.index()),
        }
    }

    /// A warning, if several joints have this name.
    #[doc(hidden)]
    pub fn ambiguity(&self, name: &str) -> Option<String> {
        const MAX_LISTED: usize = 8;
        let numbers: Vec<_> = self
            .joints()
            .filter(|&joint| self[joint].name == name)
            .take(MAX_LISTED)
            .map(|joint| format!("@{}", joint.index()))
            .collect();
        (numbers.len() > 1).then(|| {
            format!(
                "several joints are named \"{name}\", and the first is taken; choose one of {} instead",
                numbers.join(", ")
            )
        })
    }

    /// Visits each joint and then its subtree. `visit` gets what it returned for the parent,
    /// or `top` for a root. This is recursion on a heap stack, so any depth is safe.
    pub fn traverse<T: Clone>(&self, top: T, mut visit: impl FnMut(JointId, &T) -> T) {
        let mut stack: Vec<_> = self.roots.iter().rev().map(|&root| (root, top.clone())).collect();
        while let Some((joint, above)) = stack.pop() {
            let here = visit(joint, &above);
            stack.extend(self.children(joint).iter().rev().map(|&child| (child, here.clone())));
        }
    }

    /// Each joint with its depth, in the order of [`traverse`](Self::traverse).
    pub fn outline(&self) -> Vec<(JointId, usize)> {
        let mut rows = Vec::new();
        self.traverse(0, |joint, &depth| {
            rows.push((joint, depth));
            depth + 1
        });
        rows
    }

    /// The pose in which every angle is zero.
    pub fn rest(&self) -> &Pose {
        &self.rest
    }

    /// The rest pose in model space.
    pub fn rest_model(&self) -> &ModelPose {
        &self.rest_model
    }

    /// The box around the joints at rest.
    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or(Bounds::EMPTY)
    }

    /// Forward kinematics.
    pub fn model_pose(&self, pose: &Pose) -> ModelPose {
        let mut model = ModelPose::default();
        self.model_pose_into(pose, &mut model);
        model
    }

    /// Forward kinematics into a buffer that the caller reuses.
    pub fn model_pose_into(&self, pose: &Pose, model: &mut ModelPose) {
        let count = self.len().min(pose.locals.len());
        model.matrices.resize(count, Affine3A::IDENTITY);
        ForwardKinematics { nodes: &self.nodes[..count], locals: &pose.locals[..count], matrices: &mut model.matrices }
            .run();
    }

    /// Forward kinematics for one node alone, or for the model itself.
    #[doc(hidden)]
    pub fn model_transform(&self, pose: &Pose, node: Option<JointId>) -> Affine3A {
        let upward = std::iter::successors(node, |&below| self[below].parent);
        upward.fold(Affine3A::IDENTITY, |below, node| pose[node].to_affine() * below)
    }

    /// The child that continues the limb; none for a tip.
    pub fn next_in_limb(&self, joint: JointId) -> Option<JointId> {
        self.bones[joint.index()].next
    }

    /// From `joint` to the end of its bone, in model space at rest. A tip continues its
    /// parent's bone for half that length.
    pub fn bone(&self, joint: JointId) -> Vec3 {
        self.bones[joint.index()].direction * self.bones[joint.index()].length
    }

    /// The frame that the angles of `joint` are counted in, in model space at rest.
    pub fn frame(&self, joint: JointId) -> Quat {
        self[joint].frame.map_or_else(|| level_frame(self.bones[joint.index()].direction), Quat::normalize)
    }

    /// Where that frame is in `model`, before the joint's own turn.
    #[doc(hidden)]
    pub fn posed_frame(&self, model: &ModelPose, joint: JointId) -> Quat {
        rotation_of(&model.or_identity(self[joint].parent)) * self.frame_in_parent(joint)
    }

    /// Of a node in model space at rest, or of the model itself.
    fn rest_rotation(&self, node: Option<JointId>) -> Quat {
        node.map_or(Quat::IDENTITY, |node| self.rest_rotations[node.index()])
    }

    /// The frame in the parent node's space.
    fn frame_in_parent(&self, joint: JointId) -> Quat {
        self.rest_rotation(self[joint].parent).inverse() * self.frame(joint)
    }

    /// The limits of `joint`; [`Limits::FREE`] if it has none.
    pub fn limits(&self, joint: JointId) -> Limits {
        self[joint].limits.unwrap_or(Limits::FREE)
    }

    /// How far `joint` is turned from rest in `pose`.
    pub fn angles(&self, pose: &Pose, joint: JointId) -> Angles {
        self.angles_of(joint, pose[joint].rotation)
    }

    /// The angles of a rotation in parent space.
    #[doc(hidden)]
    pub fn angles_of(&self, joint: JointId, rotation: Quat) -> Angles {
        let frame = self.frame_in_parent(joint);
        Angles::from_rotation(frame.inverse() * rotation * self[joint].rest.rotation.inverse() * frame)
    }

    /// Turns `joint` to the nearest angles within its limits, and returns those.
    pub fn set_angles(&self, pose: &mut Pose, joint: JointId, angles: Angles) -> Angles {
        let angles = self.limits(joint).clamp(angles);
        pose[joint].rotation = self.rotation_for(joint, angles);
        angles
    }

    /// The rotation in parent space that has these angles, whatever the limits.
    #[doc(hidden)]
    pub fn rotation_for(&self, joint: JointId, angles: Angles) -> Quat {
        let frame = self.frame_in_parent(joint);
        (frame * angles.to_rotation() * frame.inverse() * self[joint].rest.rotation).normalize()
    }

    /// Moves the whole figure, every root of it, by a turn about `pivot` and then a shift, in model space.
    pub fn place(&self, pose: &mut Pose, pivot: Vec3, rotation: Quat, shift: Vec3) {
        self.place_roots(self.roots.iter().copied(), pose, (pivot, rotation), shift);
    }

    /// The same for some of the roots.
    #[doc(hidden)]
    pub fn place_roots(
        &self,
        roots: impl Iterator<Item = JointId>,
        pose: &mut Pose,
        (pivot, rotation): (Vec3, Quat),
        shift: Vec3,
    ) {
        if rotation == Quat::IDENTITY && shift == Vec3::ZERO {
            return;
        }
        for root in roots {
            let above = self.model_transform(pose, self[root].parent);
            let local: &mut Transform = &mut pose[root];
            let position = rotation * (above.transform_point3(local.translation) - pivot) + pivot + shift;
            let axes = rotation_of(&above);
            local.translation = safe_inverse(&above).transform_point3(position);
            if rotation != Quat::IDENTITY {
                local.rotation = (axes.inverse() * rotation * axes * local.rotation).normalize();
            }
        }
    }

    /// What takes a point that rides on `node` from its rest position to its position in `model`.
    #[doc(hidden)]
    pub fn motion(&self, model: &ModelPose, node: JointId) -> Affine3A {
        model[node] * safe_inverse(&self.rest_model[node])
    }

    /// Where the morph weights of `node` are in a pose.
    pub fn morph_range(&self, node: JointId) -> Range<usize> {
        let start = self.morph_starts[node.index()];
        start..start + self[node].morphs.len()
    }

    /// Gives `joint` limits, as the user's own.
    pub fn set_limits(&mut self, joint: JointId, limits: Limits) -> Result<()> {
        limits.validate()?;
        let node = &mut self.nodes[joint.index()];
        (node.limits, node.is_inferred) = (Some(limits), false);
        Ok(())
    }

    /// Gives `joint` a frame of the user's own, in model space at rest, or the usual one.
    pub fn set_frame(&mut self, joint: JointId, frame: Option<Quat>) -> Result<()> {
        ensure!(frame.is_none_or(|frame| frame.length().is_normal()), "the frame is not a rotation");
        let node = &mut self.nodes[joint.index()];
        (node.frame, node.is_inferred) = (frame, false);
        Ok(())
    }

    /// Sets or clears guessed limits and the frame that goes with them.
    #[doc(hidden)]
    pub fn set_inferred(&mut self, joint: JointId, limits: Option<Limits>, frame: Option<Quat>) {
        let node = &mut self.nodes[joint.index()];
        (node.limits, node.frame, node.is_inferred) = (limits, frame, limits.is_some());
    }

    /// A copy of every joint and plain node, to build a changed skeleton from.
    pub fn to_joints(&self) -> Vec<Joint> {
        self.nodes.clone()
    }
}

impl Index<JointId> for Skeleton {
    type Output = Joint;
    fn index(&self, joint: JointId) -> &Joint {
        &self.nodes[joint.index()]
    }
}
