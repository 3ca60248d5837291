//! Mending baked poses as an animator would: the least turn of the joints that keeps the skin whole and out of the ground.
//!
//! Each fault is a constraint on a few points of skin, projected in turn (Müller et al. 2007). What is planted stays, and
//! a pose with no fault is left exactly as it is. All is in model space.

use glam::{Affine3A, Quat, Vec3};

use crate::body::{BodyPart, HullPoint, Limb};
use crate::math::geometry::ramp;
use crate::math::rotation_of;
use crate::ragdoll::{RagdollAsset, Strand, Surroundings};
use crate::skeleton::{JointId, ModelPose, Pose};

// Lengths are shares of the figure's size.
/// No edge of the skin grows by more, and none of it is further under the ground.
const MAX_STRETCH: f32 = 0.1;
const MAX_DEPTH: f32 = 0.018;
/// A limb is planted while its skin is within the first height of the ground, and free above the second.
const PLANTED: [f32; 2] = [0.015, 0.07];
/// Ground is looked for from this far above a point.
const HEADROOM: f32 = 0.5;
/// A smaller fault is mended.
const NEGLIGIBLE: f32 = 2e-4;
const PASSES: usize = 24;
/// Of those, the last only put the planted limbs back.
const PLANTING_PASSES: usize = 4;
/// To keep a limb planted, a fault may be this many times as large.
const LENIENCE: f32 = 1.12;
/// No projection turns a joint by more radians.
const MAX_TURN: f32 = 0.15;
/// How readily each gives, beside a limb's joint: the spine, a neck, a hand or a foot.
const SPINE: f32 = 0.15;
const NECK: f32 = 0.5;
const END: f32 = 0.5;
/// A slide of one figure length is as hard as a turn of a radian over these: for the top of a limb, and the whole body.
const SLIDE: f32 = 0.003;
const LIFT: f32 = 0.02;

/// How a joint may give.
#[derive(Debug, Clone, Copy, Default)]
struct Freedom {
    turn: f32,
    /// The only axis that it turns about, at rest.
    hinge: Option<Vec3>,
    slide: f32,
    /// Whether it keeps its rotation while the joints above it turn, as a planted foot does.
    is_level: bool,
}

/// A point that a joint carries with some weight, where it is at rest.
type Term = (JointId, f32, Vec3);

struct Mender<'a> {
    asset: &'a RagdollAsset,
    surroundings: Surroundings<'a>,
    freedoms: Vec<Freedom>,
    /// For each body, its skin that can meet the ground, at rest.
    hulls: Vec<Vec<HullPoint>>,
    /// For each node: where it turns at rest, and what takes its skin from rest to the pose.
    pivots: Vec<Vec3>,
    motions: Vec<Affine3A>,
    /// Room for the turn and the slide of each node that lessen one fault fastest, and for its change.
    gradients: Vec<(Vec3, Vec3)>,
    changes: Vec<Option<Affine3A>>,
}

/// A wrist or an ankle: the joint that carries it, its place at rest, and where it stays, how firmly and with what pull.
struct Hold {
    term: Term,
    target: Vec3,
    firmness: f32,
    pull: Vec3,
}

fn freedoms(asset: &RagdollAsset) -> Vec<Freedom> {
    let (plan, skeleton) = (asset.plan(), asset.skeleton());
    let mut freedoms = vec![Freedom::default(); skeleton.len()];
    plan.spine.iter().skip(1).for_each(|joint| freedoms[joint.index()].turn = SPINE);
    let supple = plan.neck.iter().chain(&plan.head).chain(&plan.tail).filter(|joint| !plan.spine.contains(joint));
    supple.for_each(|joint| freedoms[joint.index()].turn = NECK);
    for limb in plan.limbs() {
        limb.girdle.iter().for_each(|joint| freedoms[joint.index()].turn = SPINE);
        for (at, &bone) in limb.bones.iter().enumerate() {
            let hinge = at.checked_sub(1).and_then(|at| limb.hinges.get(at));
            freedoms[bone.index()] = Freedom {
                turn: 1.0,
                hinge: hinge.map(|&axis| skeleton.turn(&plan.reference_model, bone).conjugate() * axis),
                slide: SLIDE * f32::from(at == 0),
                is_level: false,
            };
        }
        limb.end
            .iter()
            .for_each(|end| freedoms[end.index()] = Freedom { turn: END, is_level: true, ..Freedom::default() });
    }
    freedoms[plan.order[0].index()] = Freedom::default();
    freedoms
}

/// A hand's hull at rest may be a fist's, so its fingertips are added.
fn hulls(asset: &RagdollAsset) -> Vec<Vec<HullPoint>> {
    let (plan, mut hulls) = (asset.plan(), asset.hulls.clone());
    for finger in plan.arms.iter().flat_map(|arm| &arm.fingers) {
        let Some((&owner, body)) = finger.joints.last().and_then(|last| Some((last, asset.body_of(*last)?))) else {
            continue;
        };
        let position = asset.skeleton().motion(&plan.reference_model, owner).inverse().transform_point3(finger.tip);
        hulls[body].push(HullPoint { position, owner });
    }
    hulls
}

impl<'a> Mender<'a> {
    fn new(asset: &'a RagdollAsset, surroundings: Surroundings<'a>) -> Self {
        let (skeleton, count) = (asset.skeleton(), asset.skeleton().len());
        let pivot = |node| asset.anatomy.body_at(node).map_or(skeleton.rest_model().position(node), |body| body.pivot);
        Self {
            asset,
            surroundings,
            freedoms: freedoms(asset),
            hulls: hulls(asset),
            pivots: skeleton.nodes().map(pivot).collect(),
            motions: Vec::new(),
            gradients: vec![Default::default(); count],
            changes: vec![None; count],
        }
    }

    fn take(&mut self, model: &ModelPose) {
        self.motions.clear();
        self.motions.extend(model.matrices().iter().zip(&self.asset.inverse_rests).map(|(now, rest)| *now * *rest));
    }

    fn place(&self, joint: JointId, point: Vec3) -> Vec3 {
        self.motions[joint.index()].transform_point3(point)
    }

    fn pivot(&self, joint: JointId) -> Vec3 {
        self.place(joint, self.pivots[joint.index()])
    }

    fn span(&self, strand: &Strand) -> Vec3 {
        terms(strand).map(|(joint, weight, point)| self.place(joint, point) * weight).sum()
    }

    /// A body's lowest skin, and how far that is under the ground.
    fn lowest(&self, body: usize) -> Option<(Term, f32)> {
        let (size, metre) = (self.asset.anatomy.size, self.asset.units_per_metre());
        let points = self.hulls[body].iter().map(|point| (point, self.place(point.owner, point.position)));
        let (point, low) = points.min_by(|a, b| a.1.y.total_cmp(&b.1.y))?;
        let headroom = Vec3::Y * HEADROOM * size / metre;
        let ground = self.surroundings.cast_ray(low / metre + headroom, -2.0 * headroom)?;
        Some(((point.owner, 1.0, point.position), ground.position.y * metre - low.y))
    }

    /// Moves the weighted sum of `terms` by `distance` along `direction`, or by less if it has a `softness`. The whole body
    /// `may_lift`. Returns the pull that it took.
    fn project(
        &mut self,
        terms: impl Iterator<Item = Term>,
        (direction, distance): (Vec3, f32),
        (softness, may_lift): (f32, bool),
    ) -> f32 {
        let (plan, area) = (self.asset.plan(), self.asset.anatomy.size.powi(2));
        self.gradients.fill(Default::default());
        for (joint, weight, point) in terms {
            let mut point = self.place(joint, point);
            for above in plan.ancestry(joint) {
                let (pivot, at) = (self.pivot(above), above.index());
                self.gradients[at].0 += (point - pivot).cross(direction) * weight;
                self.gradients[at].1 += direction * weight;
                point = if self.freedoms[at].is_level { pivot } else { point };
            }
        }
        let (mut give, mut quickest) = (softness * area, 0f32);
        for &node in &plan.order {
            let (freedom, (turn, slide)) = (self.freedoms[node.index()], self.gradients[node.index()]);
            let axis = freedom.hinge.map(|axis| self.motions[node.index()].transform_vector3(axis).normalize_or_zero());
            let sliding = if node == plan.order[0] { LIFT * f32::from(may_lift) } else { freedom.slide };
            let own = (axis.map_or(turn, |axis| axis * axis.dot(turn)) * freedom.turn, slide * sliding * area);
            (give, quickest) = (give + own.0.dot(turn) + own.1.dot(slide), quickest.max(own.0.length()));
            self.gradients[node.index()] = own;
        }
        let pull = (distance / give).clamp(-MAX_TURN / quickest, MAX_TURN / quickest);
        if !pull.is_finite() {
            return 0.0;
        }
        for &node in &plan.order {
            let (at, above) =
                (node.index(), plan.parents[node.index()].and_then(|parent| self.changes[parent.index()]));
            let ((turn, slide), pivot) = (self.gradients[at], self.pivot(node));
            let level = |above: Affine3A| Affine3A::from_translation(above.transform_point3(pivot) - pivot);
            let mut change = if self.freedoms[at].is_level { above.map(level) } else { above };
            if turn != Vec3::ZERO || slide != Vec3::ZERO {
                let rotation = Quat::from_scaled_axis(turn * pull);
                let own = Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot + slide * pull);
                change = Some(change.unwrap_or_default() * own);
            }
            self.changes[at] = change;
            self.motions[at] = change.map_or(self.motions[at], |change| change * self.motions[at]);
        }
        pull
    }

    fn holds(&self) -> Vec<Hold> {
        let (asset, size) = (self.asset, self.asset.anatomy.size);
        let hold = |limb: &Limb| {
            let (joint, last) = (limb.bones[limb.bones.len() - 1], limb.last());
            let (skin, depth) = self.lowest(asset.body_of(last)?)?;
            let term = limb.end.map_or(skin, |end| (joint, 1.0, self.pivots[end.index()]));
            let point = limb.end.map_or(self.place(skin.0, skin.2), |end| self.pivot(end));
            let term = (term.0, 1.0, self.motions[term.0.index()].inverse().transform_point3(point));
            // One that is in the ground is for the ground to move.
            let firmness =
                ramp(-depth / size, PLANTED[1], PLANTED[0]) * ramp(depth / size, 1.5 * MAX_DEPTH, MAX_DEPTH).max(0.01);
            (firmness > 0.0).then_some(Hold { term, target: point, firmness, pull: Vec3::ZERO })
        };
        asset.plan().legs.iter().chain(&asset.plan().arms).filter_map(hold).collect()
    }

    /// One pass over the faults that are more than `lenience` times what is `allowed`.
    fn lessen_faults(&mut self, allowed: &[f32], lenience: f32) {
        let (asset, negligible) = (self.asset, NEGLIGIBLE * self.asset.anatomy.size);
        let (stretches, depths) = allowed.split_at(asset.strands.len());
        for (strand, allowed) in asset.strands.iter().zip(stretches) {
            let (direction, length) = self.span(strand).normalize_and_length();
            let excess = length - strand.length() - allowed * lenience;
            if excess > negligible {
                self.project(terms(strand), (-direction, excess), (0.0, false));
            }
        }
        for (body, allowed) in depths.iter().map(|allowed| allowed * lenience).enumerate() {
            if let Some((term, depth)) = self.lowest(body).filter(|low| low.1 > allowed + negligible) {
                let bears = matches!(asset.plan().part(term.0), BodyPart::Trunk | BodyPart::Head);
                self.project([term].into_iter(), (Vec3::Y, depth - allowed), (0.0, bears));
            }
        }
    }

    /// Compliant, as in Macklin et al. 2016, so that a limb is let go by degrees as it rises.
    fn plant(&mut self, Hold { term, target, firmness, pull }: &mut Hold) {
        let (size, softness) = (self.asset.anatomy.size, (firmness.recip() - 1.0) * SLIDE);
        for (at, axis) in Vec3::AXES.into_iter().enumerate() {
            let gap = (*target - self.place(term.0, term.2))[at] - softness * size.powi(2) * pull[at];
            if gap.abs() > NEGLIGIBLE * size {
                pull[at] += self.project([*term].into_iter(), (axis, gap), (softness, false));
            }
        }
    }

    /// The fault of each strand, and then of each body, is allowed to be so large. Returns whether any was larger.
    fn mend(&mut self, allowed: &[f32]) -> bool {
        let negligible = NEGLIGIBLE * self.asset.anatomy.size;
        let faults = |own: &Self| own.faults().zip(allowed).any(|(fault, allowed)| fault > allowed + negligible);
        if !faults(self) {
            return false;
        }
        let mut holds = self.holds();
        for pass in 0..PASSES {
            if pass + PLANTING_PASSES < PASSES {
                self.lessen_faults(allowed, 1.0);
            }
            holds.iter_mut().for_each(|hold| self.plant(hold));
        }
        // Where both cannot be had, a planted limb gives.
        (0..PLANTING_PASSES).for_each(|_| self.lessen_faults(allowed, LENIENCE));
        true
    }

    /// How much each strand has grown, and then how deep each body is.
    fn faults(&self) -> impl Iterator<Item = f32> {
        let stretches = self.asset.strands.iter().map(|strand| self.span(strand).length() - strand.length());
        stretches.chain((0..self.hulls.len()).map(|body| self.lowest(body).map_or(0.0, |low| low.1)))
    }

    /// Changes `pose`, which was taken as `model`, to what it has become.
    fn write(&self, model: &ModelPose, pose: &mut Pose) {
        let (skeleton, size) = (self.asset.skeleton(), self.asset.anatomy.size);
        let change = |node: JointId| self.motions[node.index()] * skeleton.motion(model, node).inverse();
        for &node in &self.asset.plan().order {
            let own = skeleton[node].parent.map_or(change(node), |parent| change(parent).inverse() * change(node));
            let (rotation, position) = (rotation_of(&own), own.transform_point3(model.position(node)));
            if rotation.xyz().length() > NEGLIGIBLE {
                skeleton.turn_by(pose, model, node, rotation);
            }
            if position.distance(model.position(node)) > NEGLIGIBLE * size {
                skeleton.move_to(pose, model, node, position);
            }
        }
    }
}

/// Their sum is the vector from one end of the strand to the other.
fn terms(strand: &Strand) -> impl Iterator<Item = Term> {
    let ends = strand.ends.iter().zip([-1.0, 1.0]);
    ends.flat_map(|((point, weights), sign)| weights.iter().map(move |&(joint, weight)| (joint, weight * sign, *point)))
}

/// Mends `steps`, whose model space is the world's. What is amiss in the `given` pose, which is the user's, is allowed.
pub(super) fn touch_up(asset: &RagdollAsset, surroundings: Surroundings, steps: &mut [Pose], given: Option<&Pose>) {
    let (skeleton, mut mender) = (asset.skeleton(), Mender::new(asset, surroundings));
    let (mut model, size) = (skeleton.model_pose(given.unwrap_or(skeleton.rest())), asset.anatomy.size);
    mender.take(&model);
    let limit = |at: usize| size * if at < asset.strands.len() { MAX_STRETCH } else { MAX_DEPTH };
    let allowed = |(at, fault): (usize, f32)| limit(at).max(fault * f32::from(given.is_some()));
    let allowed: Vec<_> = mender.faults().enumerate().map(allowed).collect();
    for pose in steps {
        skeleton.model_pose_into(pose, &mut model);
        mender.take(&model);
        if mender.mend(&allowed) {
            mender.write(&model, pose);
        }
    }
}
