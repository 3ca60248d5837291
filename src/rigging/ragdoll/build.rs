//! From a model's skin to its bodies.

use std::sync::Arc;

use glam::Vec3;

use super::flesh::{self, Flesh, Sample};
use super::skin_edges::SkinEdges;
use super::{masses, selection};
use crate::body::BodyPlan;
use crate::error::{Result, ensure};
use crate::math::geometry::principal_axes;
use crate::math::safe_inverse;
use crate::ragdoll::{Capsule, RagdollBodies, RagdollBody};
use crate::settings::BodySettings;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// In kg/m³: water, as flesh nearly is.
const DENSITY: f32 = 1000.0;
/// No capsule is thinner than this share of the figure's size.
const MIN_RADIUS: f32 = 0.008;

/// The most bodies in one figure. Self-collision is quadratic in them.
const MAX_BODIES: usize = 1000;

/// Also returns the edges of the skin that the joints stretch most.
pub(crate) fn find_bodies(
    skeleton: &Skeleton,
    parts: &[Part],
    plan: Arc<BodyPlan>,
    settings: &BodySettings,
) -> Result<(RagdollBodies, SkinEdges)> {
    let dimensions = crate::rigging::Figure { skeleton, parts, plan: &plan }.dimensions(settings.size);
    ensure!(dimensions.whole.extent().length_squared().is_finite(), "the model is too large for its size to be finite");
    let (flesh, size, metre) =
        (Flesh::new(skeleton, parts, &plan, &dimensions), dimensions.figure.size(), dimensions.metre);
    let is_body = selection::choose(skeleton, &plan, (&flesh, size), settings);
    let joints: Vec<_> = skeleton.joints().filter(|joint| is_body[joint.index()]).collect();
    ensure!(joints.len() <= MAX_BODIES, LimitExceeded: "the ragdoll would pass the limit of {MAX_BODIES} bodies");
    let carriers = plan.nearest_above(|joint| is_body[joint.index()]);
    let carrier = |node: JointId| joints.binary_search(&carriers[node.index()]?).ok();
    let body_of: Vec<_> = skeleton.nodes().map(|node| carrier(node).filter(|_| !skeleton[node].is_plain)).collect();
    let mut samples = vec![Vec::new(); joints.len()];
    for (own, body) in flesh.samples.iter().zip(&body_of).filter_map(|(own, body)| Some((own, (*body)?))) {
        samples[body].extend(own);
    }
    let body = |(&joint, samples): (&JointId, &Vec<Sample>)| {
        let parent = plan.parents[joint.index()].and_then(carrier);
        let is_detached = parent.is_some() && skeleton.parent(joint).and_then(carrier) != parent;
        let to_rest = skeleton.rest_model()[joint] * safe_inverse(&plan.reference_model[joint]);
        let pivot = if is_detached {
            to_rest.transform_point3(plan.pivots[joint.index()])
        } else {
            skeleton.rest_model().position(joint)
        };
        RagdollBody { parent, is_detached, ..around(joint, pivot, samples, size, metre) }
    };
    let bodies = joints.iter().zip(&samples).map(body).collect();
    let order = plan.order.iter().filter_map(|joint| joints.binary_search(joint).ok()).collect();
    let mut ragdoll = RagdollBodies { bodies, order, body_of, plan: plan.clone(), dimensions, size, metre };
    masses::even_out(&mut ragdoll);
    for body in &mut ragdoll.bodies {
        let edit = settings.edits.get(&body.joint).copied().unwrap_or_default();
        body.mass = edit.mass.unwrap_or(body.mass);
        if let Some(capsule) = edit.capsule {
            (body.capsule, body.centre, body.has_own_capsule) = (capsule, capsule.from.midpoint(capsule.to), true);
        }
    }
    Ok((ragdoll, flesh.edges))
}

/// Fits a cylinder to the second moments of the skin.
fn around(joint: JointId, pivot: Vec3, samples: &[Sample], size: f32, metre: f32) -> RagdollBody {
    let centre = flesh::centre(samples.iter()).unwrap_or(pivot);
    // In figure lengths, so that no scale of model overflows or vanishes.
    let axes = principal_axes(samples.iter().map(|sample| ((sample.place - centre) / size, sample.area / size / size)));
    let [long, wide, thin] = axes.map(|(_, mean_square)| mean_square.sqrt().max(0.7 * MIN_RADIUS) * size);
    // A tube's wall has a mean square of r²/2 across it, and of L²/12 along it.
    let radius = (2.0 * wide * thin).sqrt();
    let half = (3f32.sqrt() * long - radius).max(0.0);
    let volume = std::f32::consts::PI * (radius / metre).powi(2) * (2.0 * half + 1.5 * radius) / metre;
    let capsule =
        Capsule { from: centre - axes[0].0 * half, to: centre + axes[0].0 * half, radius: radius.min(1.6 * thin) };
    RagdollBody {
        joint,
        parent: None,
        pivot,
        is_detached: false,
        centre,
        capsule,
        has_own_capsule: false,
        mass: DENSITY * volume,
        spread: long * long + wide * wide + thin * thin,
        bounds: samples.iter().map(|sample| sample.place).chain([centre]).collect(),
    }
}
