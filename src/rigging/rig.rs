//! Putting a figure's rig together from its survey, and the guesses at its kind, its jaw and what it holds.

use std::sync::Arc;

use glam::Vec3;

use super::survey::Figure;
use super::{face, kind, props};
use crate::body::{BodyPart, BodyPlan, Dimensions, Rig, Survey};
use crate::settings::Physics;
use crate::skeleton::Skeleton;

impl Figure<'_> {
    /// The figure as a thing to pose. `skeleton` and `plan` are its own.
    pub fn rig(&self, skeleton: Arc<Skeleton>, plan: Arc<BodyPlan>, physics: &Physics, dimensions: &Dimensions) -> Rig {
        // What it is and what it holds are judged from a first rig's measurements.
        let (survey, vertices) = self.survey(physics, dimensions);
        let first = Rig::new(
            skeleton.clone(),
            plan.clone(),
            Survey { held: vec![props::EMPTY_HAND; plan.arms.len()], ..survey },
        );
        let (kind, features) = kind::guess(&first, &vertices, physics.corrections.kind);
        let (jaw, held) =
            (face::jaw(&first, &vertices), props::held(&first, self.parts, &vertices, &physics.corrections));
        let mut survey = Survey { kind, features, jaw, held, ..first.survey.clone() };
        if survey.has(crate::body::Feature::Hovering) {
            stand_on_lowest_point(&mut survey, plan.facing);
        }
        Rig::new(skeleton, plan, survey)
    }
}

/// A figure that hovers has its floor under its body, and not under the legs that dangle beside it.
fn stand_on_lowest_point(survey: &mut Survey, facing: glam::Quat) {
    let flesh =
        survey.segments.iter().filter(|segment| segment.part != BodyPart::Prop).flat_map(|segment| &segment.hull);
    let drop = Vec3::Y * flesh.map(|point| point.position.y).fold(0.0, f32::min);
    survey.segments.iter_mut().flat_map(|segment| &mut segment.hull).for_each(|point| point.position -= drop);
    (survey.origin, survey.pelvis) = (survey.origin + facing * drop * survey.metre, survey.pelvis - drop);
}
