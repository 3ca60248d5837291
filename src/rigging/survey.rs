//! Measuring a figure's mesh for its rig: how large it is, where its floor is, and the hull of each piece of its skin.

use glam::{Affine3A, Vec3};

use super::hull::hulls;
use super::names::{is_supple, is_twist};
use super::plan::prop_meshes;
use crate::body::{BodyPart, BodyPlan, Dimensions, HullPoint, Kind, Limb, Segment, Survey};
use crate::math::{Bounds, safe_inverse};
use crate::settings::{Physics, real_size};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Part, Skinning};

/// A bare skeleton's bones are this share of its size thick, unless its joints have radii.
pub(crate) const BARE_RADIUS: f32 = 0.025;
/// A shin has the heel if its skin is within this share of the leg's height of the floor.
const HEEL_HEIGHT: f32 = 0.02;
/// The heel goes up this share of the shin.
const HEEL_SHARE: f32 = 0.3;

/// Of a model that has no figure. `size` is its longest side in metres, if that is given.
pub(crate) fn dimensions_of_bounds(whole: Bounds, size: Option<f32>) -> Dimensions {
    Dimensions { whole, figure: whole, metre: whole.size() / real_size(size, whole.size()), is_bare: false }
}

/// One character of a model, with its own meshes.
#[derive(Clone, Copy)]
pub(crate) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    pub parts: &'a [Part],
    pub plan: &'a BodyPlan,
}

/// A vertex in the reference pose, in figure space.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub owner: JointId,
    /// Which of the figure's meshes it is of, and whether that is something held or worn.
    pub part: usize,
    pub is_prop: bool,
}

impl Figure<'_> {
    fn bare_radius(&self, joint: JointId) -> f32 {
        self.skeleton[joint].radius.unwrap_or(BARE_RADIUS * self.skeleton.bounds().size())
    }

    pub fn dimensions(&self, size: Option<f32>) -> Dimensions {
        let (Self { skeleton, parts, plan }, mut whole, mut figure) = (*self, Bounds::EMPTY, Bounds::EMPTY);
        let is_flesh = |joint: JointId| !matches!(plan.part(joint), BodyPart::Prop | BodyPart::Helper);
        for (part, is_prop) in parts.iter().zip(prop_meshes(skeleton, parts)) {
            let posed = part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear);
            for (vertex, position) in posed.positions.into_iter().enumerate() {
                whole.include(position);
                if !is_prop && part.owner(skeleton, vertex).is_some_and(is_flesh) {
                    figure.include(position);
                }
            }
        }
        let is_bare = figure.is_empty();
        for &joint in plan
            .order
            .iter()
            .filter(|&&joint| is_bare && (plan.part(joint) != BodyPart::Helper || joint == plan.order[0]))
        {
            for corner in [-1.0, 1.0].map(|side| skeleton.rest_model().position(joint) + side * self.bare_radius(joint))
            {
                figure.include(corner);
                whole.include(corner);
            }
        }
        let measured = if size.is_some() { whole } else { figure };
        Dimensions { whole, figure, is_bare, ..dimensions_of_bounds(measured, size) }
    }

    /// The pieces of skin, in the reference pose's model space.
    fn segments(&self, dimensions: &Dimensions) -> Vec<Segment> {
        let (Self { skeleton, parts, plan }, mut is_own) = (*self, vec![false; self.skeleton.len()]);
        let joints = plan.spine.iter().chain(&plan.neck).chain(&plan.head).chain(&plan.tail).copied();
        joints
            .chain(plan.limbs().flat_map(Limb::joints))
            .chain([plan.order[0]])
            .for_each(|joint| is_own[joint.index()] = true);
        let starts = |node: JointId| {
            let is_new = plan.parents[node.index()].is_some_and(|above| plan.part(above) != plan.part(node));
            is_own[node.index()] || (is_new && matches!(plan.part(node), BodyPart::Appendage | BodyPart::Prop))
        };
        // Each piece has a second place, for what it holds or wears.
        let (tops, is_prop) = (plan.nearest_above(starts), prop_meshes(skeleton, parts));
        let piece = |part: usize, joint: JointId| {
            let is_flesh = is_prop[part] || plan.part(joint) != BodyPart::Helper;
            Some(2 * tops[joint.index()].filter(|_| is_flesh)?.index() + usize::from(is_prop[part]))
        };
        let mut found =
            hulls((skeleton, parts, &plan.reference), (2 * skeleton.len(), piece), dimensions.figure.size());
        let is_bone =
            |&&joint: &&JointId| dimensions.is_bare && (plan.part(joint) != BodyPart::Helper || is_own[joint.index()]);
        for &owner in plan.order.iter().filter(is_bone) {
            let (centre, radius) = (plan.reference_model.position(owner), self.bare_radius(owner));
            // A heel is level with the toes.
            let heel =
                plan.legs.iter().find(|leg| leg.end == Some(owner)).map(|leg| centre.with_y(centre.y.min(leg.tip.y)));
            let around = heel
                .into_iter()
                .chain([centre])
                .flat_map(|centre| Vec3::AXES.map(|axis| [centre + axis * radius, centre - axis * radius]));
            found[2 * tops[owner.index()].unwrap_or(owner).index()]
                .extend(around.flatten().map(|position| HullPoint { position, owner }));
        }
        let segment = |(at, hull): (usize, Vec<HullPoint>)| {
            let joint = JointId::new(at / 2);
            (!hull.is_empty()).then(|| Segment {
                joint,
                part: if at % 2 == 1 { BodyPart::Prop } else { plan.part(joint) },
                hull,
            })
        };
        found.into_iter().enumerate().filter_map(segment).collect()
    }

    /// The vertices that the head or an arm carries, which is where jaws, horns and weapons are.
    fn extremities(&self, to_figure: Affine3A) -> Vec<Vertex> {
        let Self { skeleton, parts, plan } = *self;
        let tops =
            plan.nearest_above(|node| Some(node) == plan.head || plan.arms.iter().any(|arm| arm.bones[0] == node));
        let mut vertices = Vec::new();
        for (number, (part, is_prop)) in parts.iter().zip(prop_meshes(skeleton, parts)).enumerate() {
            let palette = part.palette(&plan.reference_model);
            for (vertex, &position) in part.mesh.positions.iter().enumerate() {
                if let Some(owner) = part.owner(skeleton, vertex).filter(|owner| tops[owner.index()].is_some()) {
                    let position = to_figure.transform_point3(part.blend(&palette, vertex).transform_point3(position));
                    vertices.push(Vertex {
                        position,
                        owner,
                        part: number,
                        is_prop: is_prop || plan.part(owner) == BodyPart::Prop,
                    });
                }
            }
        }
        vertices
    }

    /// The joints whose chains follow a move late. A VRM's own springs are left to whatever plays it.
    fn supple_roots(&self, physics: &Physics) -> Vec<JointId> {
        let (Self { skeleton, plan, .. }, secondary) = (*self, &physics.secondary);
        let is_soft = |joint: JointId| {
            let is_named = plan.part(joint) == BodyPart::Appendage && is_supple(&skeleton[joint].name);
            (is_named || secondary.springs.contains_key(&joint)) && plan.carries(joint) && !plan.tail.contains(&joint)
        };
        let is_root = |&joint: &JointId| is_soft(joint) && !plan.ancestry(joint).skip(1).any(is_soft);
        skeleton.joints().filter(is_root).filter(|joint| !secondary.spring_rigs.contains_key(joint)).collect()
    }

    pub(super) fn survey(&self, physics: &Physics, dimensions: &Dimensions) -> (Survey, Vec<Vertex>) {
        let (Self { skeleton, plan, .. }, mut segments, metre) = (*self, self.segments(dimensions), dimensions.metre);
        let moved_pivots = super::pivots::moved_pivots(skeleton, self.parts, plan, dimensions.figure.size());
        let offset = |joint| moved_pivots.iter().find(|moved| moved.0 == joint).map_or(Vec3::ZERO, |moved| moved.1);
        let tops: Vec<_> = plan
            .legs
            .iter()
            .rev()
            .take(2)
            .map(|leg| plan.pivots[leg.bones[0].index()] + offset(leg.bones[0]))
            .collect();
        let pelvis = if tops.is_empty() {
            plan.pivots[plan.hips().index()]
        } else {
            tops.iter().sum::<Vec3>() / tops.len() as f32
        };
        let lowest = |is_chosen: &dyn Fn(BodyPart) -> bool| {
            let points = segments.iter().filter(|segment| is_chosen(segment.part)).flat_map(|segment| &segment.hull);
            points.map(|point| point.position.y).reduce(f32::min)
        };
        let floor =
            lowest(&|part| part == BodyPart::Leg).or(lowest(&|part| part != BodyPart::Prop)).unwrap_or(pelvis.y);
        let origin = pelvis.with_y(floor);
        let to_figure = Affine3A::from_scale_rotation_translation(Vec3::splat(metre), plan.facing, origin).inverse();
        for point in segments.iter_mut().flat_map(|segment| &mut segment.hull) {
            point.position = to_figure.transform_point3(point.position);
        }
        plan.legs.iter().for_each(|leg| {
            give_heel_to_foot(&mut segments, leg, |joint| to_figure.transform_point3(plan.pivots[joint.index()]))
        });
        let hips = skeleton.rest_model()[plan.hips()] * safe_inverse(&plan.reference_model[plan.hips()]);
        // A bare skeleton that is saved in mid-stride is not on its floor.
        let level = if dimensions.is_bare && plan.up == Vec3::Y { floor } else { dimensions.origin().y };
        let is_twist_bone = |&node: &JointId| {
            matches!(plan.part(node), BodyPart::Arm | BodyPart::Leg) && is_twist(&skeleton[node].name)
        };
        let survey = Survey {
            kind: Kind::Animal,
            features: Vec::new(),
            home: hips.transform_point3(pelvis).with_y(level) / metre,
            pelvis: to_figure.transform_point3(pelvis),
            twist_bones: skeleton.joints().filter(is_twist_bone).collect(),
            supple_roots: self.supple_roots(physics),
            moved_pivots,
            jaw: None,
            held: Vec::new(),
            metre,
            origin,
            segments,
        };
        (survey, self.extremities(to_figure))
    }
}

/// A shin that is weighted down to the floor has the heel. That counts as the foot's, though the shin still carries it.
fn give_heel_to_foot(segments: &mut [Segment], leg: &Limb, position: impl Fn(JointId) -> Vec3) {
    let segment = |joint| segments.iter().position(|own| Some(own.joint) == joint && own.part == BodyPart::Leg);
    let shin = leg.bones[leg.bones.len() - 1];
    let Some((own, foot)) = segment(Some(shin)).zip(segment(leg.end)) else { return };
    if segments[own].hull.iter().any(|point| point.position.y < HEEL_HEIGHT * position(leg.bones[0]).y) {
        let top = position(leg.last()).lerp(position(shin), HEEL_SHARE).y;
        let heel: Vec<_> = segments[own].hull.extract_if(.., |point| point.position.y < top).collect();
        segments[foot].hull.extend(heel);
    }
}
