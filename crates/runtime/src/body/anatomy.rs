//! Where a figure's joints and skin are in [figure space](super::survey). The rig measures its limbs from this.

use std::ops::{Deref, Range};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::plan::{BodyPart, BodyPlan};
use super::survey::{HullPoint, Survey};
use crate::skeleton::JointId;

#[derive(Debug)]
pub struct Anatomy {
    pub plan: Arc<BodyPlan>,
    pub survey: Survey,
    /// For each node, where it turns.
    pub points: Vec<Vec3>,
    /// The nodes that move with the figure, depth first, and for each node the range of those that it carries, itself included.
    pub(super) order: Vec<JointId>,
    pub(super) branches: Vec<Range<usize>>,
    /// For each node: the point that it is posed about, in the reference pose's model space.
    pub(super) pivots: Vec<Vec3>,
    /// From the reference pose's model space.
    to_figure: Affine3A,
}

impl Deref for Anatomy {
    type Target = Survey;

    fn deref(&self) -> &Survey {
        &self.survey
    }
}

/// The plan's nodes depth first, and for each node the range of that order which it carries.
fn depth_first(plan: &BodyPlan) -> (Vec<JointId>, Vec<Range<usize>>) {
    let (mut sizes, mut branches) = (vec![1; plan.parents.len()], vec![0..0; plan.parents.len()]);
    for node in plan.order.iter().rev() {
        plan.parents[node.index()].into_iter().for_each(|parent| sizes[parent.index()] += sizes[node.index()]);
    }
    let (mut order, mut next_free) = (plan.order.clone(), vec![0; plan.parents.len()]);
    for &node in &plan.order {
        let (at, parent) = (node.index(), plan.parents[node.index()]);
        let start = parent.map_or(0, |parent| next_free[parent.index()]);
        parent.into_iter().for_each(|parent| next_free[parent.index()] += sizes[at]);
        (order[start], branches[at], next_free[at]) = (node, start..start + sizes[at], start + 1);
    }
    (order, branches)
}

impl Anatomy {
    pub(super) fn new(plan: Arc<BodyPlan>, mut survey: Survey) -> Self {
        let to_figure =
            Affine3A::from_scale_rotation_translation(Vec3::splat(survey.metre), plan.facing, survey.origin).inverse();
        let (order, branches) = depth_first(&plan);
        survey.segments.sort_by_key(|segment| branches[segment.joint.index()].start);
        let mut pivots = plan.pivots.clone();
        survey.moved_pivots.iter().for_each(|&(joint, offset)| pivots[joint.index()] += offset);
        let points = pivots.iter().map(|&pivot| to_figure.transform_point3(pivot)).collect();
        Self { plan, survey, points, order, branches, pivots, to_figure }
    }

    /// A point of the plan, in figure space.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.to_figure.transform_point3(point)
    }

    /// The other way: from figure space to the reference pose's model space.
    pub fn model_point(&self, point: Vec3) -> Vec3 {
        self.to_figure.inverse().transform_point3(point)
    }

    /// A direction of the plan, in figure space.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        self.plan.facing.conjugate() * direction
    }

    /// The first joint of the neck, or with none the head, unless the trunk has no joint to spare for either.
    pub fn nape(&self) -> Option<JointId> {
        self.plan.neck.first().copied().or(self.plan.head).filter(|nape| !self.plan.spine.contains(nape))
    }

    /// Whether `node` is `top`, or moves with it.
    pub fn carries(&self, top: JointId, node: JointId) -> bool {
        let own = &self.branches[node.index()];
        !own.is_empty() && self.branches[top.index()].contains(&own.start)
    }

    /// The range of the segments that `top` carries.
    pub(super) fn segments_below(&self, top: JointId) -> Range<usize> {
        let before =
            |end: usize| self.segments.partition_point(|segment| self.branches[segment.joint.index()].start < end);
        before(self.branches[top.index()].start)..before(self.branches[top.index()].end)
    }

    /// Of the segment that starts at `joint`, without what it holds.
    pub fn hull(&self, joint: JointId) -> &[HullPoint] {
        let mut own = self.segments[self.segments_below(joint)].iter().take_while(|segment| segment.joint == joint);
        own.find(|segment| segment.part != BodyPart::Prop).map_or(&[], |segment| &segment.hull)
    }

    /// The hulls of the props that `top` carries.
    pub fn load(&self, top: JointId) -> impl Iterator<Item = &HullPoint> {
        let props = self.segments[self.segments_below(top)].iter().filter(|segment| segment.part == BodyPart::Prop);
        props.flat_map(|segment| &segment.hull)
    }

    /// The point of the skin that `top` carries which is furthest from `top`.
    pub fn extremity(&self, top: JointId) -> Vec3 {
        let (start, segments) = (self.points[top.index()], &self.segments[self.segments_below(top)]);
        let points = segments.iter().flat_map(|segment| &segment.hull).map(|point| point.position);
        points.max_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start))).unwrap_or(start)
    }
}
