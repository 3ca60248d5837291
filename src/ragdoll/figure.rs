//! One ragdoll in a world: its muscles, and the way from its bodies back to a pose.

use glam::{Affine3A, DQuat, DVec3};

use super::launch::{Builder, turn_between};
use super::{Anatomy, Launch, Physics};
use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::skin::Part;
use crate::verlet::{Muscle, Pull, STEP, Spring, World};

/// Limp flesh loses this share of a joint's speed each second.
const DAMPING_RATE: f64 = 3.5;
/// Dry friction in a joint, as the angular acceleration of its limb that it cancels, in rad/s².
const STICTION: f64 = 1.2;
/// A muscle at full strength brings its own limb round at this rate, in rad/s.
const MUSCLE_RATE: f64 = 32.0;
/// At full strength every joint also resists this many times the whole figure's toppling torque
/// for each radian, so that an ankle can carry it.
const BRACING: f64 = 6.0;
const EARTH_GRAVITY: f64 = 9.81;

#[derive(Debug, Clone)]
pub(super) struct Figure {
    pub group: usize,
    start: Pose,
    pub start_model: ModelPose,
    /// Each body's centre at the start, in metres.
    pub centres: Vec<DVec3>,
    /// For each joint of the solver, the inertia of the lighter side about it.
    inertias: Vec<f64>,
    /// The pose that the muscles chase.
    target: Pose,
    /// Whether each node has a body at or below it, and so must stay as the bodies assume.
    is_structural: Vec<bool>,
    /// Its own muscles and holds, while it is on strings.
    pub puppeted: Option<(Physics, [Option<super::Hold>; super::strings::STRINGS])>,
}

impl Figure {
    pub fn new(
        world: &mut World,
        (skeleton, parts, anatomy): (&Skeleton, &[Part], &Anatomy),
        physics: &Physics,
        launch: &Launch,
    ) -> Self {
        let start_model = skeleton.model_pose(&launch.pose);
        let builder = Builder { skeleton, anatomy, model: &start_model };
        let mut bodies = builder.bodies(parts, &launch.pose);
        let joints = builder.joints(&bodies);
        let limpness =
            (f64::from(physics.gravity) / EARTH_GRAVITY).sqrt().min(1.0) * f64::from(1.0 - physics.strength).powi(2);
        builder.set_moving(&mut bodies, &joints, launch, limpness);

        let inertia = |joint: &crate::verlet::Joint| {
            let pivot = bodies[joint.bodies[1]].position + joint.anchors[1];
            let mut sides = [0.0, 0.0];
            for (at, body) in bodies.iter().enumerate() {
                let is_below = anatomy.ancestry(at).any(|above| above == joint.bodies[1]);
                sides[usize::from(is_below)] += body.inertia() + body.mass() * body.position.distance_squared(pivot);
            }
            // A long chain does not swing as one piece, so only its nearer part resists a turn.
            let near: f64 = joint
                .bodies
                .iter()
                .map(|&at| bodies[at].inertia() + bodies[at].mass() * bodies[at].position.distance_squared(pivot))
                .sum();
            f64::min(sides[0], sides[1]).min(12.0 * near)
        };
        let inertias = joints.iter().map(inertia).collect();
        let mut is_structural = vec![false; skeleton.len()];
        for node in skeleton.nodes().rev() {
            is_structural[node.index()] |= anatomy.body_at(node).is_some();
            if let Some(parent) = skeleton[node].parent.filter(|_| is_structural[node.index()]) {
                is_structural[parent.index()] = true;
            }
        }
        let centres = bodies.iter().map(|body| body.position).collect();
        let tendons = builder.tendons(&bodies);
        let group = world.add_group(bodies, joints, &builder.overlaps());
        world.set_tendons(group, tendons);
        Self {
            group,
            start: launch.pose.clone(),
            start_model,
            centres,
            inertias,
            target: launch.pose.clone(),
            is_structural,
            puppeted: None,
        }
    }

    /// Another like this one, which must not have moved yet: turned about the origin, and then shifted by metres.
    pub fn copy(&self, world: &mut World, turn: DQuat, shift: DVec3) -> Self {
        Self { group: world.copy_group(self.group, turn, shift), ..self.clone() }
    }

    /// The key of the pull that holds the trunk up. Grabs and pins use the keys below these.
    fn hold_key(&self) -> usize {
        usize::MAX - self.group
    }

    /// Sets the muscles for the next step. `target` replaces the pose that they chase.
    pub fn flex(
        &mut self,
        world: &mut World,
        (skeleton, anatomy): (&Skeleton, &Anatomy),
        physics: &Physics,
        target: Option<&Pose>,
    ) {
        let size = f64::from(anatomy.size / anatomy.metre);
        let (before, mass) = (skeleton.model_pose(&self.target), f64::from(anatomy.mass()));
        self.target = target.unwrap_or(&self.target).clone();
        let after = skeleton.model_pose(&self.target);
        let turn = |model, body: usize| turn_between(&self.start_model, model, &anatomy.bodies[body]);
        let (first, mut is_working) = (world.bodies_of(self.group).start, false);
        for (at, &inertia) in world.joints_of(self.group).zip(&self.inertias) {
            let joint = &mut world.joints[at];
            let [parent, child] = joint.bodies;
            joint.damping = DAMPING_RATE * f64::from(physics.damping) * inertia;
            joint.friction = STICTION * f64::from(physics.damping).min(1.0) * inertia * world.gravity.length()
                / (3.0 * size).max(1e-3)
                / 1.8;
            let strength = f64::from(strength_of(skeleton, physics, anatomy.bodies[child].joint));
            let [was, target] = [&before, &after].map(|model| turn(model, parent).conjugate() * turn(model, child));
            let braced = inertia + strength.powi(4) * BRACING * mass * EARTH_GRAVITY * size / MUSCLE_RATE.powi(2);
            let step = target * was.conjugate();
            let target_spin = (2.0 * step.xyz() * step.w.signum() / STEP).clamp_length_max(20.0);
            let muscle = match strength > 0.0 {
                true => Muscle { target, target_spin, spring: Spring::critical(braced, MUSCLE_RATE * strength) },
                false => Muscle::default(),
            };
            is_working |= std::mem::replace(&mut joint.muscle, muscle) != muscle;
        }
        let (trunk, old) = (anatomy.order[0], world.pulls.remove(&self.hold_key()));
        let strength = f64::from(strength_of(skeleton, physics, anatomy.bodies[trunk].joint));
        if physics.stays_up && strength > 0.0 {
            let plan = &anatomy.bodies[trunk];
            let place =
                skeleton.motion(&after, plan.joint).transform_point3(plan.centre).as_dvec3() / f64::from(anatomy.metre);
            // Where a loop starts again the target jumps, and the string must not whip after it.
            let glide = old.clone().filter(|old| old.target.distance(place) < 0.2 * size);
            let mut hold = glide.unwrap_or_else(|| Pull::new(first + trunk, DVec3::ZERO, place, Spring::default()));
            let rate = MUSCLE_RATE * strength * strength;
            (hold.target, hold.spring) = (place, Spring::critical(mass, rate));
            hold.turn = Some((turn(&after, trunk), Spring::critical(mass * size * size / 12.0, rate)));
            world.pulls.insert(self.hold_key(), hold);
        }
        if is_working || old.as_ref() != world.pulls.get(&self.hold_key()) {
            world.wake(self.group);
        }
    }

    /// The pose of the bodies. Only rotations change, and the places of joints that the skeleton
    /// does not hang from their own body's parent, so no bone stretches.
    pub fn pose(&self, world: &World, (skeleton, anatomy): (&Skeleton, &Anatomy), physics: &Physics) -> Pose {
        let (places, metre) = (world.closed_places(self.group), f64::from(anatomy.metre));
        let body_above = |joint| skeleton.parent(joint).and_then(|parent| anatomy.body_of[parent.index()]);
        let (mut pose, mut matrices) = (self.start.clone(), Vec::<Affine3A>::with_capacity(skeleton.len()));
        for node in skeleton.nodes() {
            let above = skeleton[node].parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent.index()]);
            match anatomy.body_of[node.index()].filter(|&body| body_above(node) != Some(body)) {
                Some(body) => {
                    let (plan, (centre, turn)) = (&anatomy.bodies[body], places[body]);
                    let axes_then = rotation_of(&self.start_model.or_identity(skeleton[node].parent));
                    let is_attached = plan.joint == node && plan.parent.is_some() && !plan.is_detached;
                    let turn_above = body_above(node).map_or(DQuat::IDENTITY, |above| places[above].1);
                    let relative = (turn_above.conjugate() * turn).as_quat();
                    if relative != glam::Quat::IDENTITY {
                        pose[node].rotation =
                            (axes_then.inverse() * relative * axes_then * pose[node].rotation).normalize();
                    }
                    if !is_attached {
                        let then = self.start_model.position(node).as_dvec3() / metre;
                        let now = (centre + turn * (then - self.centres[body])) * metre;
                        pose[node].translation = safe_inverse(&above).transform_point3(now.as_vec3());
                    }
                }
                None if !self.is_structural[node.index()] => {
                    let strength = skeleton.carrier(node).map_or(0.0, |joint| strength_of(skeleton, physics, joint));
                    if strength > 0.0 && skeleton.parent(node).is_some() {
                        pose[node] = pose[node].blend(&self.target[node], (2.0 * strength).min(1.0));
                    }
                }
                None => {}
            }
            matrices.push(above * pose[node].to_affine());
        }
        pose.morphs.clone_from(&self.target.morphs);
        pose
    }
}

/// That of the nearest joint at or above `joint` which has its own.
pub(super) fn strength_of(skeleton: &Skeleton, physics: &Physics, joint: JointId) -> f32 {
    if physics.bodies.is_empty() {
        return physics.strength;
    }
    skeleton.ancestry(joint).find_map(|above| physics.bodies.get(&above)?.strength).unwrap_or(physics.strength)
}
