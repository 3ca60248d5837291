//! The motion that a figure's bodies start with: its clip's, the push, and a small loss of balance.

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::launch::{Builder, Launch};
use crate::math::{rotation_of, rotation_vector};
use crate::verlet::{Body, Joint, STEP};

/// The fastest start, in figure lengths and radians a second. A stepped key is a jump, not a speed.
const MAX_SPEED: f32 = 8.0;
const MAX_SPIN: f32 = 20.0;
/// A figure that goes limp is never in perfect balance: each joint starts off at up to this many
/// times its range each second. Without it a straight leg stands and a straight snake lands straight.
const SLUMP_RATE: f64 = 1.5;
/// The most motion, in figure lengths a second, that slumping gives.
const SLUMP_SPEED: f64 = 0.1;
/// How fast the top of a swooning figure 1 m tall starts off, in m/s, and how many radians from straight ahead.
const SWOON_SPEED: f64 = 0.85;
const SWOON_HEADING: f64 = 1.1;

impl Builder<'_> {
    /// Gives the bodies the motion of the launch. `limpness` is 1 for no muscle under Earth's gravity.
    pub fn set_moving(&self, bodies: &mut [Body], joints: &[Joint], launch: &Launch, limpness: f64) {
        let mut motions = vec![(DVec3::ZERO, DVec3::ZERO); bodies.len()];
        if let Some([before, after]) =
            launch.motion.as_ref().map(|poses| poses.each_ref().map(|pose| self.skeleton.model_pose(pose)))
        {
            for (plan, motion) in self.anatomy.bodies.iter().zip(&mut motions) {
                let moved = self.carried(&after, plan, plan.centre) - self.carried(&before, plan, plan.centre);
                let turned =
                    rotation_vector(rotation_of(&after[plan.joint]) * rotation_of(&before[plan.joint]).inverse());
                let velocity = (moved / STEP as f32).clamp_length_max(MAX_SPEED * self.anatomy.size);
                *motion = (self.metres(velocity), (turned / STEP as f32).clamp_length_max(MAX_SPIN).as_dvec3());
            }
        }
        let size = f64::from(self.anatomy.size / self.anatomy.metre);
        let slump =
            launch.seed.map_or_else(|| vec![Default::default(); bodies.len()], |seed| slump(bodies, joints, seed));
        // A figure in motion is off balance already, and that motion must be what carries on.
        let (moving, slumping) = (speed(bodies, &motions), speed(bodies, &slump).max(1e-12));
        let most = if moving > 0.01 * size { (0.3 * moving).min(SLUMP_SPEED * size) } else { SLUMP_SPEED * size };
        let amount = limpness * (most / slumping).min(1.0);
        if let Some(seed) = launch.seed.filter(|_| launch.push == Vec3::ZERO && launch.spin == Vec3::ZERO) {
            self.swoon(bodies, seed, limpness * (1.0 - moving / (SLUMP_SPEED * size)).max(0.0));
        }
        let (centre, spin) = (mean(bodies, |body| bodies[body].position), launch.spin.as_dvec3());
        for ((body, motion), slump) in bodies.iter_mut().zip(motions).zip(slump) {
            let thrown = launch.push.as_dvec3() + spin.cross(body.position - centre);
            body.add_velocity(motion.0 + slump.0 * amount + thrown, motion.1 + slump.1 * amount + spin);
        }
    }

    /// Bows a figure that stands on the floor forward and to one side. Left in balance, it would drop onto its
    /// heels and end bent over backward.
    fn swoon(&self, bodies: &mut [Body], seed: u64, amount: f64) {
        let heights = || bodies.iter().map(|body| body.position.y);
        let (low, high) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
        let (floor, tall) = (self.metres(self.anatomy.bounds.min).y, high - low);
        if tall <= 0.0 || low - floor > 0.25 * tall {
            return;
        }
        let heading = if seed.is_multiple_of(2) { SWOON_HEADING } else { -SWOON_HEADING };
        let top =
            DQuat::from_rotation_y(heading) * self.anatomy.forward().as_dvec3() * amount * SWOON_SPEED * tall.sqrt();
        for body in bodies {
            let share = (body.position.y - low) / tall;
            body.add_velocity(top * share * share, DVec3::Y.cross(top) * 2.0 * share / tall);
        }
    }
}

fn mean(bodies: &[Body], value: impl Fn(usize) -> DVec3) -> DVec3 {
    (0..bodies.len()).map(|body| value(body) * bodies[body].mass()).sum::<DVec3>()
        / bodies.iter().map(Body::mass).sum::<f64>()
}

/// The root mean square speed of the bodies about their centre of mass.
fn speed(bodies: &[Body], motions: &[(DVec3, DVec3)]) -> f64 {
    let drift = mean(bodies, |body| motions[body].0);
    mean(bodies, |body| (motions[body].0 - drift).powf(2.0)).element_sum().sqrt()
}

/// Velocities and spins that turn each joint toward the slack side of its range, and leave the
/// figure's momentum as it was.
fn slump(bodies: &[Body], joints: &[Joint], seed: u64) -> Vec<(DVec3, DVec3)> {
    let (mut random, mut motions) = (fastrand::Rng::with_seed(seed), vec![(DVec3::ZERO, DVec3::ZERO); bodies.len()]);
    for joint in joints {
        let [parent, child] = joint.bodies;
        let mut rate = |[low, high]: [f64; 2]| {
            let (low, high) = (low.max(-1.5), high.min(1.5));
            SLUMP_RATE * (0.5 * (low + high) + (high - low - (low + high).abs()) * (random.f64() - 0.5) * 2.0)
        };
        let (velocity, spin) = motions[parent];
        let turn = joint.frames[0] * DVec3::new(rate(joint.limits[0]), rate(joint.limits[1]), 0.0);
        // A level limb needs no help to droop, and would seem to be thrown down.
        let drooping = (joint.frames[1] * DVec3::Z).cross(DVec3::Y);
        let own = spin + turn - drooping * turn.dot(drooping);
        motions[child] = (velocity + spin.cross(joint.anchors[0]) - own.cross(joint.anchors[1]), own);
    }
    let (centre, drift) = (mean(bodies, |body| bodies[body].position), mean(bodies, |body| motions[body].0));
    let (mut inertia, mut momentum) = (DMat3::ZERO, DVec3::ZERO);
    for (body, (velocity, spin)) in bodies.iter().zip(&motions) {
        let (arm, mass) = (body.position - centre, body.mass());
        inertia += DMat3::IDENTITY * (body.inertia() + mass * arm.length_squared())
            - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z) * mass;
        momentum += arm.cross(*velocity) * mass + *spin * body.inertia();
    }
    let whole = inertia.inverse() * momentum;
    bodies
        .iter()
        .zip(motions)
        .map(|(body, (velocity, spin))| (velocity - drift - whole.cross(body.position - centre), spin - whole))
        .collect()
}
