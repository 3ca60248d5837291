//! What the tool has measured and guessed of a figure's mesh. With the skeleton and the plan, a survey is all that a rig is made from.
//!
//! Figure space is in metres. The figure stands in its reference pose with +X to its left, +Y up and +Z ahead, and the
//! origin is on the floor below its hips.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::plan::BodyPart;
use crate::error::named_choices;
use crate::math::Bounds;
use crate::skeleton::JointId;

named_choices! {
    /// What sort of creature a figure is, which decides the moves that it gets.
    Kind, "kind" {
        /// It stands upright on two legs.
        Person = "person",
        /// It has two legs and is not built like a person, as a dinosaur is.
        Beast = "beast",
        /// It has more than two legs.
        Animal = "animal",
        /// It has wings to fly with, and perhaps legs.
        Flier = "flier",
        /// A fish or a whale.
        Swimmer = "swimmer",
        /// A snake or a blob.
        Legless = "legless",
    }
}

named_choices! {
    /// What a hand holds.
    Prop, "prop" {
        /// The hand is empty.
        Nothing = "nothing",
        /// A sword, an axe or a club for one hand.
        Blade = "blade",
        /// One that takes both hands.
        LongBlade = "long-blade",
        /// A shield.
        Shield = "shield",
        /// A staff or a wand.
        Staff = "staff",
        /// A bow.
        Bow = "bow",
        /// A gun or a crossbow.
        Gun = "gun",
    }
}

/// Something about a body that its joints do not show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    Horns,
    Hooves,
    /// A level tail fin, which beats up and down.
    Flukes,
    /// It is long and thin, and winds along the ground.
    Slender,
    /// Its legs, if it has any, dangle: they cannot carry it.
    Hovering,
}

/// A prop in a hand, which the mesh has or a game will attach.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub prop: Prop,
    /// A unit vector in figure space: along a blade from the hand, or out of a shield's face. None is along the fist, to
    /// the thumb's side.
    pub axis: Option<Vec3>,
    /// Metres from the hand to the prop's far end.
    pub length: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Jaw {
    pub joint: JointId,
    /// Radians by which it was modelled open.
    pub gape: f32,
}

/// One of the few vertices of a piece of skin that can meet the ground.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HullPoint {
    pub position: Vec3,
    /// The node that carries it, which may be a finger or a sword that rides on the piece.
    pub owner: JointId,
}

/// A piece of skin that moves as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub joint: JointId,
    pub part: BodyPart,
    /// In figure space.
    pub hull: Vec<HullPoint>,
}

/// How large a figure is, in model space at rest. A sword, a stand or scenery in the same file has no say in `figure`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Dimensions {
    /// Around all that is in the file, which is what a given size measures.
    pub whole: Bounds,
    pub figure: Bounds,
    /// Model units in a metre.
    pub metre: f32,
    /// Whether no joint moves a mesh.
    pub is_bare: bool,
}

impl Dimensions {
    /// The point of the usual floor below the model's centre.
    pub fn origin(&self) -> Vec3 {
        self.whole.centre().with_y(if self.figure.is_empty() { 0.0 } else { self.figure.min.y })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub kind: Kind,
    pub features: Vec<Feature>,
    /// The joints that are posed about another point than the plan's pivot, each with the way there in the plan's model space.
    pub moved_pivots: Vec<(JointId, Vec3)>,
    /// Model units in a metre.
    pub metre: f32,
    /// Figure space's origin, in the model space of the reference pose.
    pub origin: Vec3,
    /// The same at rest, in model space scaled to metres.
    pub home: Vec3,
    /// Between the hindmost legs' tops, or else the hips' joint. It is in figure space.
    pub pelvis: Vec3,
    pub segments: Vec<Segment>,
    /// The bones that only spread a limb's roll.
    pub twist_bones: Vec<JointId>,
    /// The first joint of each ear, strand of hair, cape or panel of a skirt.
    pub supple_roots: Vec<JointId>,
    pub jaw: Option<Jaw>,
    /// For each arm.
    pub held: Vec<Held>,
}

impl Survey {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
