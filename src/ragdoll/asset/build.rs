//! From a model's skin to its bodies.

use glam::Vec3;

use super::anatomy::{Anatomy, RagdollBody};
use super::flesh::{self, Flesh, Sample};
use super::limbs::Limbs;
use super::strands::Strands;
use super::{links, masses, selection};
use crate::error::{Result, ensure};
use crate::math::geometry::principal_axes;
use crate::settings::{BodySettings, Capsule, real_size};
use crate::skeleton::{Biped, JointId, Outline, Skeleton};
use crate::skin::Part;

/// In kg/m³: water, as flesh nearly is.
const DENSITY: f32 = 1000.0;
/// No capsule is thinner than this share of the figure's size.
const MIN_RADIUS: f32 = 0.008;
/// A person is at least this share of its longest side tall. A bird, whose wings are no arms, is less.
const UPRIGHT: f32 = 0.7;
/// The most bodies in one figure. Self-collision is quadratic in them.
const MAX_BODIES: usize = 1000;

/// Also returns the edges of the skin that the joints stretch most.
pub(crate) fn find_bodies(skeleton: &Skeleton, parts: &[Part], settings: &BodySettings) -> Result<(Anatomy, Strands)> {
    ensure!(skeleton.base().is_some(), Unsupported: "the model has no skeleton to fall with; `sinew rig` makes one");
    let mut flesh = Flesh::new(skeleton, parts);
    ensure!(flesh.bounds.extent().length_squared().is_finite(), "the model is too large for its size to be finite");
    let found = || Biped::corrected(&Outline::new(skeleton, &flesh.moves_something), &settings.limbs).ok();
    let is_upright = flesh.bounds.extent().y > UPRIGHT * flesh.bounds.size();
    let biped = is_upright.then(found).flatten();
    let is_body = selection::choose(skeleton, &flesh, settings, biped.as_ref());
    let joints: Vec<_> = skeleton.joints().filter(|joint| is_body[joint.index()]).collect();
    ensure!(joints.len() <= MAX_BODIES, LimitExceeded: "the ragdoll would pass the limit of {MAX_BODIES} bodies");
    let mut body_of = vec![None; skeleton.len()];
    for joint in skeleton.joints() {
        body_of[joint.index()] = joints.binary_search(&joint).ok().or_else(|| body_of[skeleton.parent(joint)?.index()]);
    }
    let (size, metre) = (flesh.size(), flesh.bounds.size() / real_size(settings.size, flesh.bounds.size()));
    let mut samples = vec![Vec::new(); joints.len()];
    for joint in skeleton.joints() {
        if let Some(body) = body_of[joint.index()] {
            samples[body].extend(&flesh.samples[joint.index()]);
        }
    }
    let plan = |(&joint, samples): (&JointId, &Vec<Sample>)| {
        let parent = skeleton.parent(joint).and_then(|parent| body_of[parent.index()]);
        RagdollBody { parent, ..around(joint, skeleton.rest_model().position(joint), samples, size, metre) }
    };
    let bodies = joints.iter().zip(&samples).map(plan).collect();
    let (bounds, is_bare, strands) = (flesh.bounds, flesh.is_bare, std::mem::take(&mut flesh.strands));
    let mut anatomy =
        Anatomy { bodies, order: Vec::new(), body_of, bounds, size, metre, is_bare, forward: Vec3::Z, biped };
    links::connect(&mut anatomy, skeleton, &flesh);
    masses::even_out(&mut anatomy);
    for body in &mut anatomy.bodies {
        let edit = settings.bodies.get(&body.joint).copied().unwrap_or_default();
        body.mass = edit.mass.unwrap_or(body.mass);
        if let Some(capsule) = edit.capsule {
            (body.capsule, body.centre, body.has_own_capsule) = (capsule, capsule.from.midpoint(capsule.to), true);
        }
    }
    anatomy.forward = Limbs::new(&anatomy).forward;
    Ok((anatomy, strands))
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
