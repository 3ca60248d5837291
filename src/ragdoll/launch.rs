//! Making a figure's bodies and joints in a pose.
//!
//! A body's own axes are the model's at this moment, so its orientation is its turn since then.

use glam::{DQuat, DVec3, Quat, Vec3};

use super::Capsule;
use super::anatomy::{Anatomy, BodyPlan};
use crate::math::geometry::{principal_axes, sphere_directions};
use crate::math::{Axis, rotation_of, safe_inverse};
use crate::skeleton::{ModelPose, Pose, Skeleton};
use crate::skin::{Part, Skinning};
use crate::verlet::{Body, Joint, Probe, Shape};

/// A body's outline is chosen from its skin's furthest points in twice this many directions.
const OUTLINE_DIRECTIONS: usize = 150;
/// As a share of the figure's size.
const OUTLINE_ERROR: f32 = 0.002;
const MAX_OUTLINE_POINTS: usize = 72;

/// The moment at which physics takes over.
#[derive(Debug, Clone)]
pub(crate) struct Launch {
    pub pose: Pose,
    /// Two poses one step apart, whose difference is the figure's motion.
    pub motion: Option<[Pose; 2]>,
    /// Added to every body, in m/s.
    pub push: Vec3,
    /// About the centre of mass, in radians a second.
    pub spin: Vec3,
    /// Chooses how it slumps. With none it keeps its balance.
    pub seed: Option<u64>,
}

pub(super) struct Builder<'a> {
    pub skeleton: &'a Skeleton,
    pub anatomy: &'a Anatomy,
    /// The starting pose.
    pub model: &'a ModelPose,
}

impl Builder<'_> {
    pub fn metres(&self, length: Vec3) -> DVec3 {
        length.as_dvec3() / f64::from(self.anatomy.metre)
    }

    /// Where a rest point of a body is in `model`.
    pub fn carried(&self, model: &ModelPose, plan: &BodyPlan, point: Vec3) -> Vec3 {
        let rest = &self.skeleton.rest_model()[plan.joint];
        model[plan.joint].transform_point3(safe_inverse(rest).transform_point3(point))
    }

    fn shape(&self, capsule: Capsule, centre: Vec3) -> Shape {
        Shape {
            ends: [capsule.from, capsule.to].map(|end| self.metres(end - centre)),
            radius: f64::from(capsule.radius / self.anatomy.metre),
        }
    }

    pub fn bodies(&self, parts: &[Part], pose: &Pose) -> Vec<Body> {
        let mut skins = vec![Vec::new(); self.anatomy.bodies.len()];
        for part in parts {
            for (vertex, place) in
                part.deform(self.skeleton, pose, self.model, Skinning::Linear).positions.into_iter().enumerate()
            {
                let body = part.owner(self.skeleton, vertex).and_then(|joint| self.anatomy.body_of[joint.index()]);
                if let Some(body) = body {
                    skins[body].push(place);
                }
            }
        }
        let body = |(at, (plan, skin)): (usize, (&BodyPlan, &Vec<Vec3>))| {
            let now = |point| self.carried(self.model, plan, point);
            let centre = now(plan.centre);
            let shape =
                self.shape(Capsule { from: now(plan.capsule.from), to: now(plan.capsule.to), ..plan.capsule }, centre);
            let is_capsule = plan.has_own_capsule || self.anatomy.is_bare || skin.is_empty();
            let points = if is_capsule { Vec::new() } else { outline(skin, centre, self.anatomy.size) };
            let mut probes: Vec<_> = points
                .into_iter()
                .map(|p| Probe { centre: self.metres(p - centre), radius: 0.0, meets_floor: true })
                .collect();
            let balls = (shape.ends[0].distance(shape.ends[1]) / shape.radius).ceil().clamp(1.0, 12.0);
            let ball = |ball: usize| Probe {
                centre: shape.ends[0].lerp(shape.ends[1], ball as f64 / balls),
                radius: shape.radius,
                meets_floor: is_capsule,
            };
            probes.extend((0..=balls as usize).map(ball));
            // A pivot far out on a body with little inertia would spin it instead of moving it.
            let pivots = self
                .anatomy
                .children(at)
                .map(|child| self.anatomy.bodies[child].pivot)
                .chain(plan.parent.map(|_| plan.pivot));
            let lever = pivots.map(|pivot| pivot.distance_squared(plan.centre)).fold(0.0, f32::max);
            let gyration = (0.6 * plan.spread).max(0.35 * lever) / self.anatomy.metre.powi(2);
            Body::new(self.metres(centre), f64::from(plan.mass), f64::from(plan.mass * gyration), shape, probes)
        };
        self.anatomy.bodies.iter().zip(&skins).enumerate().map(body).collect()
    }

    /// One for each body after the trunk, in the anatomy's order.
    pub fn joints(&self, bodies: &[Body]) -> Vec<Joint> {
        let (skeleton, plans) = (self.skeleton, &self.anatomy.bodies);
        let turned = |plan: &BodyPlan| {
            rotation_of(&self.model[plan.joint]) * rotation_of(&skeleton.rest_model()[plan.joint]).inverse()
        };
        let joint = |&child: &usize| {
            let (plan, parent) = (&plans[child], plans[child].parent?);
            let (frame, limits) = (skeleton.frame(plan.joint), skeleton.limits(plan.joint));
            let frames = if plan.is_detached {
                [turned(&plans[parent]) * frame, turned(plan) * frame]
            } else {
                let above = skeleton.posed_frame(self.model, plan.joint);
                [above, turned(plan) * frame]
            };
            let pivot = self.metres(self.carried(self.model, plan, plan.pivot));
            let limits = [Axis::Vertical, Axis::Horizontal, Axis::Twist]
                .map(|axis| limits[axis].map(|degrees| f64::from(degrees).to_radians()));
            let frames = frames.map(|frame: Quat| frame.as_dquat().normalize());
            Some(Joint::new([parent, child], [parent, child].map(|body| pivot - bodies[body].position), frames, limits))
        };
        self.anatomy.order.iter().filter_map(joint).collect()
    }

    /// How deep each pair of capsules is in each other at rest, which is the artist's intent.
    pub fn overlaps(&self) -> Vec<([usize; 2], f64)> {
        let shapes: Vec<_> =
            self.anatomy.bodies.iter().map(|plan| self.shape(plan.capsule, self.anatomy.bounds.centre())).collect();
        let overlap = |[a, b]: [usize; 2]| {
            let (depth, least) = (shapes[a].overlap(&shapes[b]), shapes[a].radius.min(shapes[b].radius));
            // Neighbours once removed would jam the joint between them.
            let is_close_kin =
                self.anatomy.ancestry(a).take(3).any(|x| x == b) || self.anatomy.ancestry(b).take(3).any(|x| x == a);
            match depth {
                _ if depth > least || (is_close_kin && depth > -0.3 * least) => Some(([a, b], f64::INFINITY)),
                _ => (depth > -0.1 * least).then_some(([a, b], depth + 0.2 * least)),
            }
        };
        (0..shapes.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter_map(overlap).collect()
    }
}

/// Few points of `skin` whose hull is within a small error of its own.
fn outline(skin: &[Vec3], centre: Vec3, size: f32) -> Vec<Vec3> {
    let axes = principal_axes(skin.iter().map(|&point| ((point - centre) / size, 1.0)));
    let [x, y, z] = axes.map(|(axis, mean_square)| axis / mean_square.sqrt().max(1e-3));
    // Half are spread over the skin's own proportions, or a long limb would get points at its ends alone.
    let both = |way: Vec3| [way, (x * way.x + y * way.y + z * way.z).normalize()];
    let ways: Vec<_> = sphere_directions(OUTLINE_DIRECTIONS).flat_map(both).collect();
    let furthest =
        ways.iter().zip(furthest(skin, centre, &ways)).map(|(&way, at)| (way, skin[at as usize], f32::INFINITY));
    // Each direction, its furthest point, and how far that is beyond the points chosen so far.
    let (mut missing, mut chosen): (Vec<_>, Vec<Vec3>) = (furthest.collect(), Vec::new());
    while let Some(&(_, point, error)) = missing.iter().max_by(|a, b| a.2.total_cmp(&b.2)) {
        if error < OUTLINE_ERROR * size || chosen.len() == MAX_OUTLINE_POINTS {
            break;
        }
        chosen.push(point);
        missing.iter_mut().for_each(|(way, furthest, error)| *error = error.min((*furthest - point).dot(*way)));
    }
    chosen
}

/// For each of `ways`, which of `points` is furthest along it. It is laid out for the compiler to vectorise.
fn furthest(points: &[Vec3], centre: Vec3, ways: &[Vec3]) -> Vec<u32> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| ways.iter().map(|way| way[axis]).collect::<Vec<_>>());
    let (mut reaches, mut found) = (vec![f32::MIN; ways.len()], vec![0; ways.len()]);
    for (at, point) in (0..).zip(points.iter().map(|&point| point - centre)) {
        for (((x, y), z), (most, found)) in xs.iter().zip(&ys).zip(&zs).zip(reaches.iter_mut().zip(&mut found)) {
            let reach = point.x * x + point.y * y + point.z * z;
            (*most, *found) = if reach >= *most { (reach, at) } else { (*most, *found) };
        }
    }
    found
}

/// A body's turn from `from` to `to`.
pub(super) fn turn_between(from: &ModelPose, to: &ModelPose, plan: &BodyPlan) -> DQuat {
    (rotation_of(&to[plan.joint]) * rotation_of(&from[plan.joint]).inverse()).as_dquat().normalize()
}
