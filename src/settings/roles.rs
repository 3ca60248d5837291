//! A user's corrections to the body plan.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::{Error, Result};
use crate::skeleton::{JointId, REQUIRED_BONES};

/// VRM's names, but for the spine, which follows from the others.
const NAMES: &[&str] = REQUIRED_BONES.split_at(1).1;

/// A bone that a person has one of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role(usize);

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[self.0]
    }

    pub fn named(name: &str) -> Result<Self> {
        let known = NAMES.iter().copied().chain(BodyPart::ALL.map(BodyPart::name));
        Self::all()
            .find(|role| role.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::unknown("limb", name, known))
    }
}

/// What a joint is in its figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyPart {
    /// The hips, the spine or the neck.
    Trunk,
    /// The head itself.
    Head,
    /// From the hip bone to the toes.
    Leg,
    /// From the collar bone to the hand.
    Arm,
    /// Any joint of a finger.
    Finger,
    /// A wing or a fin.
    Wing,
    /// What trails from the hips.
    Tail,
    /// Hair, an ear, a jaw, a skirt: skin that is no limb.
    Appendage,
    /// Something held or worn, which is no part of the figure's size.
    Prop,
    /// It moves no skin: a root, an IK target, a control.
    Helper,
}

impl BodyPart {
    pub(crate) const ALL: [Self; 10] = [
        Self::Trunk,
        Self::Head,
        Self::Leg,
        Self::Arm,
        Self::Finger,
        Self::Wing,
        Self::Tail,
        Self::Appendage,
        Self::Prop,
        Self::Helper,
    ];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["trunk", "head", "leg", "arm", "finger", "wing", "tail", "appendage", "prop", "helper"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown("part", name, Self::ALL.map(Self::name)))
    }
}

/// The fields are those of [`Physics`](super::Physics).
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Corrections {
    pub limbs: BTreeMap<Role, JointId>,
    pub parts: BTreeMap<JointId, BodyPart>,
    pub forward: Option<Vec3>,
    pub character: Option<JointId>,
}
