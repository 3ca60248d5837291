//! The bodies, limits and drops that every solver is given, and the one measure of their errors.

use sinew::glam::{Quat, Vec3, vec3};
use sinew::math::{Angles, Transform};
use sinew::ragdoll::{Capsule, Placement};
use sinew::skeleton::{Joint, JointId, Limits, Skeleton};
use sinew::{Document, Fall, Result};

/// Three seconds: the fall, the landing and lying there.
pub const STEPS: usize = 180;
pub const FRICTION: f32 = 0.8;
/// The share of its spin that a body loses each second.
pub const ANGULAR_DAMPING: f32 = 0.6;
/// In newton-metres for each kilogram of the child.
pub const JOINT_FRICTION: f32 = 0.1;

/// Positions are in metres, at rest.
pub struct Part {
    pub parent: Option<usize>,
    pub pivot: Vec3,
    pub capsule: Capsule,
    pub mass: f32,
    /// Z is along the bone, and a hinge turns about X.
    pub frame: Quat,
    pub limits: Limits,
}

impl Part {
    pub fn centre(&self) -> Vec3 {
        self.capsule.from.midpoint(self.capsule.to)
    }

    pub fn is_hinge(&self) -> bool {
        self.limits.horizontal == [0.0; 2]
    }
}

/// A person of 16 capsules, 1.8 m tall and 70 kg, whose knees and elbows are true hinges.
pub fn person() -> Vec<Part> {
    let mut parts = Vec::new();
    let mut add = |parent: Option<usize>, [from, to]: [Vec3; 2], radius: f32, mass: f32, limits: Limits| {
        let along = (to - from).normalize();
        let capsule = Capsule { from: from + along * 0.9 * radius, to: to - along * 0.9 * radius, radius };
        parts.push(Part { parent, pivot: from, capsule, mass, frame: Quat::from_rotation_arc(Vec3::Z, along), limits });
        Some(parts.len() - 1)
    };
    let ball = |swing: f32, twist: f32| Limits::new([-swing, swing], [-swing, swing], [-twist, twist]);
    let (hinge, up) =
        (Limits::new([0.0; 2], [0.0, 130.0], [0.0; 2]), |from: f32, to: f32| [Vec3::Y * from, Vec3::Y * to]);
    let pelvis = add(None, up(0.9, 1.1), 0.1, 11.0, Limits::FREE);
    let belly = add(pelvis, up(1.1, 1.3), 0.1, 9.0, ball(25.0, 20.0));
    let chest = add(belly, up(1.3, 1.54), 0.12, 14.0, ball(25.0, 20.0));
    add(chest, up(1.56, 1.8), 0.1, 5.0, ball(40.0, 45.0));
    for side in [1.0, -1.0] {
        let bone = |points: [(f32, f32); 2]| points.map(|(x, y)| vec3(side * x, y, 0.0));
        let arm = add(chest, bone([(0.19, 1.46), (0.47, 1.46)]), 0.045, 2.2, ball(80.0, 45.0));
        let forearm = add(arm, bone([(0.47, 1.46), (0.72, 1.46)]), 0.04, 1.4, hinge);
        add(forearm, bone([(0.72, 1.46), (0.88, 1.46)]), 0.035, 0.5, ball(40.0, 20.0));
        let thigh = add(pelvis, bone([(0.11, 0.92), (0.11, 0.5)]), 0.07, 7.0, ball(60.0, 30.0));
        let shin = add(thigh, bone([(0.11, 0.5), (0.11, 0.09)]), 0.05, 3.4, hinge);
        add(shin, [vec3(side * 0.11, 0.09, 0.0), vec3(side * 0.11, 0.04, 0.2)], 0.04, 1.0, ball(30.0, 15.0));
    }
    parts
}

/// The same as a model.
pub fn model(parts: &[Part]) -> Result<Document> {
    let mut joints = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let offset = part.pivot - part.parent.map_or(Vec3::ZERO, |parent| parts[parent].pivot);
        let mut joint = Joint::new(at.to_string(), part.parent.map(JointId::new), Transform::from_translation(offset));
        (joint.frame, joint.limits) = (Some(part.frame), Some(part.limits));
        joints.push(joint);
    }
    let model = Document::new(Skeleton::new(joints)?, Vec::new())?;
    Ok(sinew::probe::with_bodies(model, parts.iter().map(|part| (part.mass, part.capsule))))
}

/// How one figure starts. The spin is about its centre of mass, in degrees a second.
#[derive(Clone, Copy)]
pub struct Drop {
    pub placement: Placement,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Drop {
    /// Upright, from 1 m, with a seeded push and spin. Drops stand 6 m apart.
    pub fn apart(number: usize) -> Self {
        let fall = Fall::default().varied(number as u64);
        let position = vec3(6.0 * (number % 10) as f32, 1.0, 6.0 * (number / 10) as f32);
        Self { placement: Placement::at(position), velocity: fall.push, spin: fall.spin }
    }

    /// Lying, in four stacks side by side.
    pub fn heaped(number: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let rotation = Quat::from_rotation_y(std::f32::consts::TAU * random.f32())
            * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        let centre = vec3(2.2 * (number % 2) as f32, 0.3 + 0.36 * (number / 4) as f32, 2.2 * (number / 2 % 2) as f32);
        Self {
            placement: Placement { position: centre - rotation * Vec3::Y, rotation },
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
        }
    }

    /// Of a part's centre.
    pub fn velocity_of(&self, part: &Part, parts: &[Part]) -> Vec3 {
        let centre = parts.iter().map(|part| part.centre() * part.mass).sum::<Vec3>()
            / parts.iter().map(|part| part.mass).sum::<f32>();
        self.velocity + self.spin.map(f32::to_radians).cross(self.placement.rotation * (part.centre() - centre))
    }
}

/// A run: the seconds that all its steps took, and after each step each body's centre and its rotation from rest.
#[derive(Default)]
pub struct Run {
    pub seconds: f64,
    pub bodies: Vec<(Vec3, Quat)>,
}

/// A figure's widest joint gap, the degrees by which any joint is past a limit, and how deep any capsule is under the floor and
/// in another of its own. Lengths are metres.
pub type Errors = [f32; 4];

pub fn larger(a: Errors, b: Errors) -> Errors {
    std::array::from_fn(|kind| a[kind].max(b[kind]))
}

/// Of one figure at one moment.
pub fn errors(parts: &[Part], bodies: &[(Vec3, Quat)]) -> Errors {
    let carried = |at: usize, point: Vec3| bodies[at].0 + bodies[at].1 * (point - parts[at].centre());
    let capsule = |at: usize| {
        let Capsule { from, to, radius } = parts[at].capsule;
        Capsule { from: carried(at, from), to: carried(at, to), radius }
    };
    let of_part = |(at, part): (usize, &Part)| {
        let depth = part.capsule.radius - carried(at, part.capsule.from).y.min(carried(at, part.capsule.to).y);
        let Some(parent) = part.parent else { return [0.0, 0.0, depth, 0.0] };
        // A body may overlap its parent and its parent's parent, which it lies against at rest.
        let others = (0..at).filter(|&other| other != parent && Some(other) != parts[parent].parent);
        let overlap = others.map(|other| capsule(at).overlap(&capsule(other))).fold(0.0, f32::max);
        let relative = ((bodies[parent].1 * part.frame).conjugate() * bodies[at].1 * part.frame).normalize();
        // Rapier limits the quaternion's parts, and the others swing and twist. A joint is within its limits if either says so.
        let [x, y, z] = (relative.xyz() * relative.w.signum())
            .to_array()
            .map(|part| 2.0 * part.clamp(-1.0, 1.0).asin().to_degrees());
        let excess = part.limits.excess(Angles::from_rotation(relative)).min(part.limits.excess(Angles::new(y, x, z)));
        [carried(parent, part.pivot).distance(carried(at, part.pivot)), excess, depth, overlap]
    };
    parts.iter().enumerate().map(of_part).fold(Errors::default(), larger)
}
