//! What a body plan holds.

use glam::{Quat, Vec3};

use serde::{Deserialize, Serialize};

use crate::error::named_choices;
use crate::ik::Chain;
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};

named_choices! {
    /// What a joint is in its figure.
    BodyPart, "part" {
        /// The hips, the spine or the neck.
        Trunk = "trunk",
        /// The head itself.
        Head = "head",
        /// From the hip bone to the toes.
        Leg = "leg",
        /// From the collar bone to the hand.
        Arm = "arm",
        /// Any joint of a finger.
        Finger = "finger",
        /// A wing or a fin.
        Wing = "wing",
        /// What trails from the hips.
        Tail = "tail",
        /// Hair, an ear, a jaw, a skirt: skin that is no limb.
        Appendage = "appendage",
        /// Something held or worn, which is no part of the figure's size.
        Prop = "prop",
        /// It moves no skin: a root, an IK target, a control.
        Helper = "helper",
    }
}

/// The figure's own left or right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// 1 for the left, and −1 for the right.
    #[doc(hidden)]
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}

/// From the thumb outward.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum FingerName {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

/// One finger of a hand. A mitten has a thumb and a middle finger at most.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finger {
    /// Which it is.
    pub name: FingerName,
    /// From the knuckle outward; three at most.
    pub joints: Vec<JointId>,
    /// Where it ends, in the reference pose.
    #[doc(hidden)]
    pub tip: Vec3,
}

/// A leg, an arm or a wing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    #[doc(hidden)]
    pub tip: Vec3,
    /// For each bone after the first, the axis about which it flexes.
    #[doc(hidden)]
    pub hinges: Vec<Vec3>,
    /// The direction that a hand's palm faces.
    #[doc(hidden)]
    pub palm: Vec3,
    /// Whether it stands out to the side, as an insect's or a lizard's leg does.
    #[doc(hidden)]
    pub is_sprawling: bool,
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
/// The tool's `Document::body_plan` finds it. Limbs go from front to back, and left before right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// Whether enough shows which way it faces.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_facing_sure: bool,
    /// Each guess that may be wrong, as a sentence with the way to correct it.
    pub doubts: Vec<String>,

    /// If the file holds several characters, the top joint of each in the file's order. The plan is of one of them.
    #[doc(hidden)]
    pub characters: Vec<JointId>,
    /// For each node, whether it is another character's.
    #[doc(hidden)]
    pub bystanders: Vec<bool>,
    /// Joints outside the figure's own tree that go with one of its joints: a loose weapon, IK bones, and the copy of the
    /// skeleton that some clothes have.
    #[doc(hidden)]
    pub followers: Vec<JointId>,

    /// For each node, as are the next three.
    #[doc(hidden)]
    pub parts: Vec<BodyPart>,
    /// What it moves with, as the mesh has it. None for the root of the figure, and for what stays behind.
    #[doc(hidden)]
    pub parents: Vec<Option<JointId>>,
    /// Where it turns on that, in the reference pose.
    #[doc(hidden)]
    pub pivots: Vec<Vec3>,
    /// The same joint on the other side, or itself.
    #[doc(hidden)]
    pub twins: Vec<JointId>,
    /// The nodes that move with the figure, each after its parent here.
    #[doc(hidden)]
    pub order: Vec<JointId>,
    /// The figure standing along Y as it was modelled: its bind pose, if its nodes were saved in another.
    #[doc(hidden)]
    pub reference: Pose,
    #[serde(skip)]
    #[doc(hidden)]
    pub reference_model: ModelPose,
    /// Turns a figure that faces +Z into the one in the reference pose.
    #[doc(hidden)]
    pub facing: Quat,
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

    /// The chain that reaches with `joint`: for a hand, the two bones of its arm. A foot that the file hangs from the floor
    /// is reached by its leg all the same. Outside the limbs it is [`Chain::to`].
    pub fn chain_to(&self, skeleton: &Skeleton, joint: JointId) -> Chain {
        let of_limb = |limb: &Limb| {
            let bones = &limb.bones[..limb.joints().position(|own| own == joint).filter(|&at| at > 0)?];
            let last = bones[bones.len() - 1];
            let is_one_chain = bones.iter().all(|&bone| skeleton.ancestry(last).any(|above| above == bone));
            let chain = match skeleton.ancestry(joint).any(|above| above == last) {
                true => Chain::to(skeleton, joint),
                false => Chain::to_point(skeleton, last, skeleton.rest_model().position(joint)),
            };
            is_one_chain.then(|| chain.through(bones))
        };
        self.limbs().find_map(of_limb).unwrap_or_else(|| Chain::to(skeleton, joint))
    }
}

#[doc(hidden)]
impl BodyPlan {
    /// `node`, what it moves with, and so on to the figure's root.
    pub fn ancestry(&self, node: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(Some(node), |below| self.parents[below.index()])
    }

    /// For each node, the nearest at or above it that `is_chosen`.
    pub fn nearest_above(&self, is_chosen: impl Fn(JointId) -> bool) -> Vec<Option<JointId>> {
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
    /// Whether `node` goes wherever the body does, and does not stay behind as a root does.
    pub fn carries(&self, node: JointId) -> bool {
        node == self.order[0] || self.parents[node.index()].is_some()
    }

    /// The skeleton's roots, without those of other characters.
    pub fn own_roots<'a>(&'a self, skeleton: &'a Skeleton) -> impl Iterator<Item = JointId> + 'a {
        skeleton.roots().iter().copied().filter(|root| !self.bystanders[root.index()])
    }

    /// Whether sliding `joint` is how an animator moves the body: it is the hips, or a control that carries them.
    pub fn moves_figure(&self, joint: JointId) -> bool {
        joint == self.hips() || joint == self.order[0]
    }
}
