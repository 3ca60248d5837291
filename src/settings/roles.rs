//! A user's corrections to the body plan.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::body::{BodyPart, Kind, Prop};
use crate::error::{Error, Result, ensure};
use crate::settings::REQUIRED_BONES;
use crate::skeleton::JointId;

/// VRM's names, but for the spine, which follows from the others.
const NAMES: &[&str] = REQUIRED_BONES.split_at(1).1;

/// A bone that a person has one of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) struct Role(usize);

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[self.0]
    }

    pub fn named(name: &str) -> Result<Self> {
        let known = NAMES.iter().copied().chain(BodyPart::ALL.iter().map(|part| part.name()));
        Self::all()
            .find(|role| role.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::unknown("limb", name, known))
    }
}

/// What the user says that a joint is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Correction {
    Bone(Role),
    /// The first joint of such a part.
    Start(BodyPart),
}

impl Correction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bone(role) => role.name(),
            Self::Start(part) => part.name(),
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        Role::named(name).map(Self::Bone).or_else(|error| BodyPart::named(name).map(Self::Start).map_err(|_| error))
    }
}

/// Where the user has overruled Sinew's guesses at a body.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Corrections {
    pub joints: BTreeMap<JointId, Correction>,
    /// The direction that the figure faces, in model space.
    pub forward: Option<Vec3>,
    /// From its feet toward the sky, in the same space.
    pub up: Option<Vec3>,
    /// In a file of several characters, any joint of the one to work on.
    pub character: Option<JointId>,
    pub kind: Option<Kind>,
    /// What each hand holds, or will be given by a game.
    pub left_hand: Option<Prop>,
    pub right_hand: Option<Prop>,
}

impl Corrections {
    /// A person has one of each bone, so another joint that was that bone is no longer.
    pub fn correct(&mut self, joint: JointId, correction: Correction) {
        self.joints.retain(|_, other| *other != correction || matches!(other, Correction::Start(_)));
        self.joints.insert(joint, correction);
    }

    /// The joints that are a person's bones. Scripts and files list these apart from the [`parts`](Self::parts).
    pub fn limbs(&self) -> BTreeMap<Role, JointId> {
        let bone = |(&joint, own): (&JointId, &Correction)| {
            if let Correction::Bone(role) = own { Some((*role, joint)) } else { None }
        };
        self.joints.iter().filter_map(bone).collect()
    }

    pub fn parts(&self) -> BTreeMap<JointId, BodyPart> {
        let start = |(&joint, own): (&JointId, &Correction)| {
            if let Correction::Start(part) = own { Some((joint, *part)) } else { None }
        };
        self.joints.iter().filter_map(start).collect()
    }

    pub fn set_joints(&mut self, limbs: BTreeMap<Role, JointId>, parts: BTreeMap<JointId, BodyPart>) {
        let bones = limbs.into_iter().map(|(role, joint)| (joint, Correction::Bone(role)));
        self.joints = bones.chain(parts.into_iter().map(|(joint, part)| (joint, Correction::Start(part)))).collect();
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_direction = |forward: Vec3| crate::math::is_in_range(forward) && forward.length().is_normal();
        ensure!(self.forward.is_none_or(is_direction), "the forward direction needs a length, such as 0,0,-1");
        ensure!(self.up.is_none_or(is_direction), "the up direction needs a length, such as 0,0,1");
        Ok(())
    }
}
