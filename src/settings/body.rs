//! A figure's size, its muscles, and the user's changes to its automatic bodies.

use std::collections::BTreeMap;

use glam::Vec3;

use super::roles::Corrections;
use crate::error::{Result, ensure, ensure_within};
use crate::math::{MAX_COORDINATE, is_in_range};
use crate::skeleton::{JointId, JointMask, Skeleton};

/// A model whose longest side is in this range is taken to be in metres.
const LIKELY_METRES: std::ops::RangeInclusive<f32> = 0.2..=5.0;
/// Any other is taken to be this many metres long.
const USUAL_SIZE: f32 = 1.8;

/// The fields are those of [`Physics`](super::Physics).
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct BodySettings {
    pub size: Option<f32>,
    pub damping: f32,
    pub strength: f32,
    pub stays_up: bool,
    pub bodies: BTreeMap<JointId, BodyEdit>,
    pub corrections: Corrections,
}

/// The metres of a model whose longest side is `units` long, unless its `size` is given.
pub(crate) fn real_size(size: Option<f32>, units: f32) -> f32 {
    size.unwrap_or(if LIKELY_METRES.contains(&units) { units } else { USUAL_SIZE })
}

impl BodySettings {
    /// Whether any joint has any strength.
    pub fn has_muscles(&self) -> bool {
        self.strength > 0.0 || self.bodies.values().any(|body| body.strength.is_some_and(|strength| strength > 0.0))
    }

    /// Each joint has that of the nearest at or above it which has its own.
    pub fn strengths(&self, skeleton: &Skeleton) -> JointMask {
        let mut strengths = JointMask::new(skeleton, self.strength);
        for (&joint, edit) in &self.bodies {
            edit.strength.into_iter().for_each(|strength| strengths.set_below(skeleton, joint, strength));
        }
        strengths
    }

    /// Whether the two make the same bodies.
    pub fn has_shapes_of(&self, other: &Self) -> bool {
        let shapes = |settings: &Self| {
            let edits = settings.bodies.iter().map(|(&joint, &edit)| (joint, BodyEdit { strength: None, ..edit }));
            edits.filter(|(_, edit)| *edit != BodyEdit::default()).collect::<Vec<_>>()
        };
        (self.size, &self.corrections) == (other.size, &other.corrections) && shapes(self) == shapes(other)
    }

    pub fn validate(&self) -> Result<()> {
        self.size.map_or(Ok(()), |size| ensure_within("the size in metres", size, 0.01, 1000.0))?;
        let is_direction = |forward: Vec3| is_in_range(forward) && forward.length().is_normal();
        ensure!(
            self.corrections.forward.is_none_or(is_direction),
            "the forward direction needs a length, such as 0,0,-1"
        );
        ensure_within("damping", self.damping, 0.0, 20.0)?;
        ensure_within("strength", self.strength, 0.0, 1.0)?;
        for body in self.bodies.values() {
            body.mass.map_or(Ok(()), |mass| ensure_within("a body's mass in kilograms", mass, 1e-6, 1e9))?;
            body.strength.map_or(Ok(()), |strength| ensure_within("strength", strength, 0.0, 1.0))?;
            let is_sound =
                |c: Capsule| is_in_range(c.from) && is_in_range(c.to) && c.radius > 0.0 && c.radius <= MAX_COORDINATE;
            ensure!(
                body.capsule.is_none_or(is_sound),
                "a body's capsule needs a radius above 0, and no number past {MAX_COORDINATE:e}"
            );
        }
        Ok(())
    }
}

/// The points within `radius` of a segment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capsule {
    /// One end of the segment.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// In the segment's units.
    pub radius: f32,
}

/// A user's changes to one joint's body. What is none stays automatic.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct BodyEdit {
    /// Whether the joint has a body of its own, or rides on its parent's.
    pub is_body: Option<bool>,
    /// In kilograms.
    pub mass: Option<f32>,
    /// Replaces the mesh's outline. In model space at rest.
    pub capsule: Option<Capsule>,
    /// Of the muscles of this joint and its subtree, from 0 to 1.
    pub strength: Option<f32>,
}
