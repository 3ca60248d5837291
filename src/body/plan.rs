//! What a body plan holds.

use glam::{Quat, Vec3};

use crate::settings::BodyPart;
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::skin::Part;

/// The figure's own left or right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// 1 for the left, and −1 for the right.
    pub(crate) fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}

/// From the thumb outward.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum FingerName {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

/// One finger of a hand. A mitten has a thumb and a middle finger at most.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finger {
    /// Which it is.
    pub name: FingerName,
    /// From the knuckle outward; three at most.
    pub joints: Vec<JointId>,
    /// Where it ends, in the reference pose.
    pub(crate) tip: Vec3,
}

/// A leg, an arm or a wing.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// Which side it is on.
    pub side: Side,
    /// What lies between it and the trunk: a collar bone, a shoulder blade or a hip bone.
    pub girdle: Vec<JointId>,
    /// Its long bones from the top down, without twist bones: one if it has no knee, and three if it has a hock.
    pub bones: Vec<JointId>,
    /// Its foot or its hand.
    pub end: Option<JointId>,
    /// Where its foot bends at the ball.
    pub toe: Option<JointId>,
    /// From the thumb outward.
    pub fingers: Vec<Finger>,
    /// The joint of the trunk that it hangs from.
    pub attachment: JointId,
    /// In the reference pose, as are the next two: where its skin ends.
    pub(crate) tip: Vec3,
    /// For each bone after the first, the axis about which it flexes.
    pub(crate) hinges: Vec<Vec3>,
    /// The direction that a hand's palm faces.
    pub(crate) palm: Vec3,
    /// Whether it stands out to the side, as an insect's or a lizard's leg does.
    pub(crate) is_sprawling: bool,
}

impl Limb {
    /// Its bones, and then its end.
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = JointId> + Clone {
        self.bones.iter().copied().chain(self.end)
    }

    /// Its end, or else its last bone.
    pub fn last(&self) -> JointId {
        self.end.unwrap_or(self.bones[self.bones.len() - 1])
    }

    /// Its topmost joint.
    pub fn root(&self) -> JointId {
        *self.girdle.first().unwrap_or(&self.bones[0])
    }
}

/// Which joints are the trunk, the head, the legs, the arms, the fingers, the wings and the tail.
/// [`Document::body_plan`](crate::Document::body_plan) finds it. Limbs go from front to back, and left before right.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BodyPlan {
    /// The direction that the figure faces, in model space at rest.
    pub forward: Vec3,
    /// From its feet toward the sky, in the same space.
    pub up: Vec3,
    /// From the hips to the chest. It has one joint at least.
    pub spine: Vec<JointId>,
    /// From the chest to the head, without either.
    pub neck: Vec<JointId>,
    /// None if no joint has one to itself.
    pub head: Option<JointId>,
    /// From its base to its tip.
    pub tail: Vec<JointId>,
    /// Any number.
    pub legs: Vec<Limb>,
    /// Limbs that reach, and bear no weight.
    pub arms: Vec<Limb>,
    /// Wings and fins.
    pub wings: Vec<Limb>,
    /// Whether its spine stands up, as a person's does and a bird's does not.
    pub is_upright: bool,
    /// Each guess that may be wrong, as a sentence with the way to correct it.
    pub doubts: Vec<String>,

    /// If the file holds several characters, the top joint of each in the file's order. The plan is of one of them.
    pub(crate) characters: Vec<JointId>,
    /// For each node, whether it is another character's.
    pub(crate) bystanders: Vec<bool>,
    /// Joints outside the figure's own tree that go with one of its joints: a loose weapon, IK bones, and the copy of the
    /// skeleton that some clothes have.
    pub(crate) followers: Vec<JointId>,

    /// For each node, as are the next three.
    pub(crate) parts: Vec<BodyPart>,
    /// What it moves with, as the mesh has it. None for the root of the figure, and for what stays behind.
    pub(crate) parents: Vec<Option<JointId>>,
    /// Where it turns on that, in the reference pose.
    pub(crate) pivots: Vec<Vec3>,
    /// The same joint on the other side, or itself.
    pub(crate) twins: Vec<JointId>,
    /// The nodes that move with the figure, each after its parent here.
    pub(crate) order: Vec<JointId>,
    /// The figure standing along Y as it was modelled: its bind pose, if its nodes were saved in another.
    pub(crate) reference: Pose,
    pub(crate) reference_model: ModelPose,
    /// Turns a figure that faces +Z into the one in the reference pose.
    pub(crate) facing: Quat,
}

impl BodyPlan {
    /// What the hindmost legs hang from.
    pub fn hips(&self) -> JointId {
        self.spine[0]
    }

    /// What the arms or the foremost legs hang from.
    pub fn chest(&self) -> JointId {
        self.spine[self.spine.len() - 1]
    }

    /// What `joint` is.
    pub fn part(&self, joint: JointId) -> BodyPart {
        self.parts.get(joint.index()).copied().unwrap_or(BodyPart::Helper)
    }

    /// The same joint on the other side; itself, if it is in the middle.
    pub fn twin(&self, joint: JointId) -> JointId {
        self.twins.get(joint.index()).copied().unwrap_or(joint)
    }

    /// The legs, the arms and the wings.
    pub fn limbs(&self) -> impl Iterator<Item = &Limb> + Clone {
        self.legs.iter().chain(&self.arms).chain(&self.wings)
    }

    /// Whether it stands upright on two legs.
    pub fn is_person(&self) -> bool {
        self.is_upright && self.legs.len() == 2
    }

    /// `node`, what it moves with, and so on to the figure's root.
    pub(crate) fn ancestry(&self, node: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(Some(node), |below| self.parents[below.index()])
    }

    /// For each node, the nearest at or above it that `is_chosen`.
    pub(crate) fn nearest_above(&self, is_chosen: impl Fn(JointId) -> bool) -> Vec<Option<JointId>> {
        let mut nearest = vec![None; self.parents.len()];
        for &node in &self.order {
            nearest[node.index()] = if is_chosen(node) {
                Some(node)
            } else {
                self.parents[node.index()].and_then(|above| nearest[above.index()])
            };
        }
        nearest
    }
}

impl BodyPlan {
    /// Whether `node` goes wherever the body does, and does not stay behind as a root does.
    pub(crate) fn carries(&self, node: JointId) -> bool {
        node == self.order[0] || self.parents[node.index()].is_some()
    }

    /// The skeleton's roots, without those of other characters.
    pub(crate) fn own_roots<'a>(&'a self, skeleton: &'a Skeleton) -> impl Iterator<Item = JointId> + 'a {
        skeleton.roots().iter().copied().filter(|root| !self.bystanders[root.index()])
    }

    /// Whether a mesh is wholly another character's.
    pub(crate) fn is_bystanders(&self, skeleton: &Skeleton, part: &Part) -> bool {
        let is_theirs = |vertex| part.owner(skeleton, vertex).is_some_and(|joint| self.bystanders[joint.index()]);
        !self.characters.is_empty() && (0..part.mesh.positions.len()).all(is_theirs)
    }

    /// Whether sliding `joint` is how an animator moves the body: it is the hips, or a control that carries them.
    pub(crate) fn moves_figure(&self, joint: JointId) -> bool {
        joint == self.hips() || joint == self.order[0]
    }
}
