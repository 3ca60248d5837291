//! A VRM's humanoid table: which joint is which bone of a person.

use std::collections::BTreeMap;

use super::JointId;

/// The bones that every VRM must name. After the first three, each three are a limb from the top down.
pub(crate) const REQUIRED_BONES: [&str; 15] = [
    "spine",
    "hips",
    "head",
    "leftUpperLeg",
    "leftLowerLeg",
    "leftFoot",
    "rightUpperLeg",
    "rightLowerLeg",
    "rightFoot",
    "leftUpperArm",
    "leftLowerArm",
    "leftHand",
    "rightUpperArm",
    "rightLowerArm",
    "rightHand",
];

/// By each bone's name in VRM 1. It is empty for a model that is no VRM.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Humanoid(pub BTreeMap<String, JointId>);

impl Humanoid {
    pub fn joint(&self, bone: &str) -> Option<JointId> {
        self.0.get(bone).copied()
    }

    /// Enters a new joint in a VRM's table, unless that has the bone already.
    pub fn enter(&mut self, bone: &str, joint: JointId) {
        if !self.0.is_empty() {
            self.0.entry(bone.to_owned()).or_insert(joint);
        }
    }

    /// Follows a change to the skeleton. A bone whose joint is gone is dropped.
    pub fn renumber(&mut self, new: impl Fn(JointId) -> Option<JointId>) {
        self.0.retain(|_, joint| new(*joint).map(|new| *joint = new).is_some());
    }

    /// A warning, if it lacks required bones that it had `before`.
    pub fn loss_since(&self, before: &Self) -> Option<String> {
        let is_lost = |bone: &&str| before.joint(bone).is_some() && self.joint(bone).is_none();
        let lost: Vec<_> = REQUIRED_BONES.into_iter().filter(is_lost).collect();
        (!lost.is_empty())
            .then(|| format!("the VRM humanoid table has lost {}, which avatar programs require", lost.join(", ")))
    }
}
