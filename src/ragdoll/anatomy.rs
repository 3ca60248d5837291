//! A model's bodies at rest: their masses, shapes and tree.

use glam::Vec3;

use super::flesh::{self, Flesh, Sample};
use super::strands::Strands;
use super::{Capsule, Physics, links, masses, selection};
use crate::error::{Result, ensure};
use crate::math::Bounds;
use crate::math::geometry::{distance_to_segment, principal_axes};
use crate::skeleton::{Biped, JointId, ModelPose, Outline, Pose, Skeleton};
use crate::skin::Part;

/// In kg/m³: water, as flesh nearly is.
const DENSITY: f32 = 1000.0;
/// No capsule is thinner than this share of the figure's size.
const MIN_RADIUS: f32 = 0.008;
/// A person is at least this share of its longest side tall. A bird, whose wings are no arms, is less.
const UPRIGHT: f32 = 0.7;
/// The most bodies in one figure. Self-collision is quadratic in them.
const MAX_BODIES: usize = 1000;

/// One rigid piece. Places are in model space at rest.
#[derive(Debug, Clone)]
pub(crate) struct BodyPlan {
    /// The joint that it starts at, and moves with.
    pub joint: JointId,
    /// The body that it hangs from; none for the trunk.
    pub parent: Option<usize>,
    /// Where it turns on that.
    pub pivot: Vec3,
    /// Whether the skeleton hangs it from something else, as with a foot that is an IK target.
    pub is_detached: bool,
    pub centre: Vec3,
    pub capsule: Capsule,
    /// Whether the user's capsule, not the mesh, meets the floor.
    pub has_own_capsule: bool,
    /// In kilograms.
    pub mass: f32,
    /// The mean square distance of its skin from its centre.
    pub spread: f32,
    /// Around its skin.
    pub bounds: Bounds,
}

#[derive(Debug, Clone)]
pub(crate) struct Anatomy {
    pub bodies: Vec<BodyPlan>,
    /// The bodies with each parent before its children; the trunk is first.
    pub order: Vec<usize>,
    /// The body that carries each joint; none for a helper that physics leaves where it is.
    pub body_of: Vec<Option<usize>>,
    /// Around the model at rest.
    pub bounds: Bounds,
    /// The figure's longest side without what it holds, in model units.
    pub size: f32,
    /// Model units in a metre.
    pub metre: f32,
    /// Whether there is no mesh, so that capsules meet the floor.
    pub is_bare: bool,
    pub(super) strands: Strands,
    /// Its arms and legs, if it is built like a person.
    pub(super) biped: Option<Biped>,
}

impl Anatomy {
    pub fn new(skeleton: &Skeleton, parts: &[Part], physics: &Physics) -> Result<Self> {
        ensure!(skeleton.base().is_some(), "the model has no skeleton to fall with; `sinew rig` makes one");
        let mut flesh = Flesh::new(skeleton, parts);
        ensure!(flesh.bounds.extent().length_squared().is_finite(), "the model is too large for its size to be finite");
        let found = || Biped::corrected(&Outline::new(skeleton, &flesh.moves_something), &physics.limbs).ok();
        let is_upright = flesh.bounds.extent().y > UPRIGHT * flesh.bounds.size();
        let biped = is_upright.then(found).flatten();
        let is_body = selection::choose(skeleton, &flesh, physics, biped.as_ref());
        let joints: Vec<_> = skeleton.joints().filter(|joint| is_body[joint.index()]).collect();
        ensure!(joints.len() <= MAX_BODIES, "the ragdoll would pass the limit of {MAX_BODIES} bodies");
        let mut body_of = vec![None; skeleton.len()];
        for joint in skeleton.joints() {
            body_of[joint.index()] =
                joints.binary_search(&joint).ok().or_else(|| body_of[skeleton.parent(joint)?.index()]);
        }
        let (size, metre) = (flesh.size(), flesh.bounds.size() / physics.real_size(flesh.bounds.size()));
        let mut samples = vec![Vec::new(); joints.len()];
        for joint in skeleton.joints() {
            if let Some(body) = body_of[joint.index()] {
                samples[body].extend(&flesh.samples[joint.index()]);
            }
        }
        let plan = |(&joint, samples): (&JointId, &Vec<Sample>)| {
            let parent = skeleton.parent(joint).and_then(|parent| body_of[parent.index()]);
            BodyPlan { parent, ..BodyPlan::around(joint, skeleton.rest_model().position(joint), samples, size, metre) }
        };
        let bodies = joints.iter().zip(&samples).map(plan).collect();
        let (bounds, is_bare, strands) = (flesh.bounds, flesh.is_bare, std::mem::take(&mut flesh.strands));
        let mut anatomy = Self { bodies, order: Vec::new(), body_of, bounds, size, metre, is_bare, strands, biped };
        links::connect(&mut anatomy, skeleton, &flesh);
        masses::even_out(&mut anatomy);
        for body in &mut anatomy.bodies {
            let edit = physics.bodies.get(&body.joint).copied().unwrap_or_default();
            body.mass = edit.mass.unwrap_or(body.mass);
            if let Some(capsule) = edit.capsule {
                (body.capsule, body.centre, body.has_own_capsule) = (capsule, capsule.from.midpoint(capsule.to), true);
            }
        }
        Ok(anatomy)
    }

    /// The body that starts at `joint`.
    pub fn body_at(&self, joint: JointId) -> Option<&BodyPlan> {
        self.body_of[joint.index()].map(|body| &self.bodies[body]).filter(|body| body.joint == joint)
    }

    pub fn children(&self, body: usize) -> impl Iterator<Item = usize> {
        (0..self.bodies.len()).filter(move |&child| self.bodies[child].parent == Some(body))
    }

    /// `body`, its parent, and so on up.
    pub fn ancestry(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(body), |&below| self.bodies[below].parent)
    }

    /// The way that the figure faces, as far as its feet tell.
    pub fn forward(&self) -> Vec3 {
        super::limbs::Limbs::new(self).forward
    }

    /// Each body's joint, and its capsule in `model`, in model space.
    pub fn capsules(&self, skeleton: &Skeleton, model: &ModelPose) -> impl Iterator<Item = (JointId, Capsule)> {
        self.bodies.iter().map(|body| {
            let carried = |end| skeleton.motion(model, body.joint).transform_point3(end);
            (body.joint, Capsule { from: carried(body.capsule.from), to: carried(body.capsule.to), ..body.capsule })
        })
    }

    /// Puts each joint that the skeleton hangs from afar, such as a foot that is an IK target, back on its limb.
    pub fn reattach(&self, skeleton: &Skeleton, pose: &mut Pose) {
        for body in self.order.iter().map(|&body| &self.bodies[body]).filter(|body| body.is_detached) {
            let model = skeleton.model_pose(pose);
            let pivot = |joint| skeleton.motion(&model, joint).transform_point3(body.pivot);
            let gap = body.parent.map_or(Vec3::ZERO, |parent| pivot(self.bodies[parent].joint) - pivot(body.joint));
            skeleton.move_to(pose, &model, body.joint, model.position(body.joint) + gap);
        }
    }

    /// Whether physics moves `joint`, and does not just turn it. Moving all such joints moves the figure.
    pub fn is_loose(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        let (own, above) =
            (self.body_of[joint.index()], skeleton.parent(joint).and_then(|parent| self.body_of[parent.index()]));
        let is_attached = self.body_at(joint).is_some_and(|body| body.parent.is_some() && !body.is_detached);
        own.is_some() && own != above && !is_attached
    }

    /// `pose` with the figure moved, and a root that stands on the floor left where it is.
    pub fn shifted(&self, skeleton: &Skeleton, pose: Pose, by: Vec3) -> Pose {
        let model = skeleton.model_pose(&pose);
        skeleton.pose_with(pose, |joint| (None, self.is_loose(skeleton, joint).then(|| model.position(joint) + by)))
    }

    pub fn mass(&self) -> f32 {
        self.bodies.iter().map(|body| body.mass).sum()
    }
}

impl BodyPlan {
    /// Fits a cylinder to the second moments of the skin.
    fn around(joint: JointId, pivot: Vec3, samples: &[Sample], size: f32, metre: f32) -> Self {
        let centre = flesh::centre(samples.iter()).unwrap_or(pivot);
        // In figure lengths, so that no scale of model overflows or vanishes.
        let axes =
            principal_axes(samples.iter().map(|sample| ((sample.place - centre) / size, sample.area / size / size)));
        let [long, wide, thin] = axes.map(|(_, mean_square)| mean_square.sqrt().max(0.7 * MIN_RADIUS) * size);
        // A tube's wall has a mean square of r²/2 across it, and of L²/12 along it.
        let radius = (2.0 * wide * thin).sqrt();
        let half = (3f32.sqrt() * long - radius).max(0.0);
        let volume = std::f32::consts::PI * (radius / metre).powi(2) * (2.0 * half + 1.5 * radius) / metre;
        let capsule =
            Capsule { from: centre - axes[0].0 * half, to: centre + axes[0].0 * half, radius: radius.min(1.6 * thin) };
        Self {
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

    /// How far outside the capsule `point` is; zero inside.
    pub fn gap_to(&self, point: Vec3) -> f32 {
        (distance_to_segment(point, self.capsule.from, self.capsule.to) - self.capsule.radius).max(0.0)
    }
}
