//! The motion that a figure's bodies start with: its clip's, the push, and a small loss of balance.

use glam::{Mat3, Quat, Vec3};

use super::asset::RagdollAsset;
use super::fit::Fit;
use super::spawn::Spawn;
use crate::math::rotation_vector;
use crate::verlet::{Body, Group};

/// The fastest start, in figure lengths and radians a second. A stepped key is a jump, not a speed.
const MAX_SPEED: f32 = 8.0;
const MAX_SPIN: f32 = 20.0;
/// A figure that goes limp is never in perfect balance: each joint starts off at up to this many
/// times its range each second. Without it a straight leg stands and a straight snake lands straight.
const SLUMP_RATE: f32 = 1.5;
/// No range counts for more than this many radians on either side.
const MAX_SLUMP_RANGE: f32 = 1.5;
/// The most motion, in figure lengths a second, that slumping gives.
const SLUMP_SPEED: f32 = 0.1;
/// Limbs faster than this, in figure lengths a second, are off balance already. Their motion must be what carries on,
/// so slumping adds only the second share of it.
const MIN_OWN_SPEED: f32 = 0.01;
const SLUMP_BESIDE_MOTION: f32 = 0.3;
/// How fast the top of a toppling figure 1 m tall starts off, in m/s, and how many radians from straight ahead.
const TOPPLE_SPEED: f32 = 0.85;
const TOPPLE_HEADING: f32 = 1.1;
/// A person whose weight is above the first share of its height would drop straight onto its own legs, so it topples
/// faster, by up to the second factor.
const TOP_HEAVY: [f32; 2] = [0.6, 1.35];
/// No push is quite through a person's middle, so it twists. Otherwise it may end sitting, or propped on the back of a big head.
/// This is in radians for each of its lengths that the push carries it, and the most in rad/s.
const PUSHED_TWIST: f32 = 1.3;
const MAX_PUSHED_TWIST: f32 = 3.2;
/// A figure stands if its lowest body is within this share of its height of its floor.
const STANDING_GAP: f32 = 0.25;

/// A body's velocity and angular velocity.
type Motion = (Vec3, Vec3);

/// Sets the velocities of a `group` that is already in the spawn's pose, which is `fit`'s. `gravity_share` is of Earth's.
pub(super) fn set_moving(asset: &RagdollAsset, fit: &Fit, spawn: &Spawn, group: &mut Group, gravity_share: f32) {
    let (mut motions, facing) = (vec![Motion::default(); group.bodies.len()], spawn.placement.rotation.normalize());
    if let Some((previous, seconds)) = spawn.previous {
        for ((motion, now), then) in motions.iter_mut().zip(&fit.frames).zip(Fit::new(asset, previous.clone()).frames) {
            let velocity = (now.centre - then.centre) / (asset.ragdoll.metre * seconds);
            let spin = rotation_vector(now.rotation * then.rotation.conjugate()) / seconds;
            *motion =
                (facing * velocity.clamp_length_max(MAX_SPEED * group.size), facing * spin.clamp_length_max(MAX_SPIN));
        }
    }
    let mut spin = spawn.spin.map(f32::to_radians);
    if let Some(seed) = spawn.seed {
        let (limpness, slump) = (spawn.limpness * gravity_share.sqrt().min(1.0), slump(group, seed));
        let (moving, most) = (speed(&group.bodies, &motions), SLUMP_SPEED * group.size);
        let allowed = if moving > MIN_OWN_SPEED * group.size { most.min(SLUMP_BESIDE_MOTION * moving) } else { most };
        let amount = limpness * (allowed / speed(&group.bodies, &slump).max(f32::MIN_POSITIVE)).min(1.0);
        motions.iter_mut().zip(slump).for_each(|(own, more)| *own = (own.0 + more.0 * amount, own.1 + more.1 * amount));
        let (side, share) =
            (if seed.is_multiple_of(2) { 1.0 } else { -1.0 }, limpness * (1.0 - moving / most).max(0.0));
        if spawn.velocity == Vec3::ZERO && spin == Vec3::ZERO {
            let lean = facing * Quat::from_rotation_y(side * TOPPLE_HEADING) * asset.plan().forward * share;
            topple(asset, fit, lean, &mut motions);
        } else if spin == Vec3::ZERO && asset.plan().is_person() {
            let twist = PUSHED_TWIST * spawn.velocity.with_y(0.0).length() / group.size;
            spin = Vec3::Y * side * share * twist.min(MAX_PUSHED_TWIST);
        }
    }
    let arms = arms(&group.bodies);
    for ((body, motion), arm) in group.bodies.iter_mut().zip(motions).zip(arms) {
        (body.velocity, body.spin) = (motion.0 + spawn.velocity + spin.cross(arm), motion.1 + spin);
    }
}

/// Bows a figure that stands on the floor toward `lean`, which is at most 1 long. Left in balance, it would drop onto
/// its heels and end bent over backward.
fn topple(asset: &RagdollAsset, fit: &Fit, lean: Vec3, motions: &mut [Motion]) {
    let heights = || {
        fit.frames.iter().map(|frame| (frame.centre.y - asset.ragdoll.dimensions.figure.min.y) / asset.ragdoll.metre)
    };
    let low = heights().fold(f32::MAX, f32::min);
    let tall = heights().fold(f32::MIN, f32::max) - low;
    if tall > 0.0 && low <= STANDING_GAP * tall {
        let moment = heights().zip(asset.bodies()).map(|(height, body)| (height - low) * body.mass).sum::<f32>();
        let heaviness = (moment / (asset.mass() * tall) / TOP_HEAVY[0]).clamp(1.0, TOP_HEAVY[1]);
        let top = lean * TOPPLE_SPEED * tall.sqrt() * if asset.plan().is_person() { heaviness } else { 1.0 };
        for (motion, share) in motions.iter_mut().zip(heights().map(|height| (height - low) / tall)) {
            *motion = (motion.0 + top * share * share, motion.1 + Vec3::Y.cross(top) * 2.0 * share / tall);
        }
    }
}

fn mean(bodies: &[Body], value: impl Fn(usize) -> Vec3) -> Vec3 {
    (0..bodies.len()).map(|body| value(body) * bodies[body].mass).sum::<Vec3>()
        / bodies.iter().map(|body| body.mass).sum::<f32>()
}

/// From the centre of mass to each body.
fn arms(bodies: &[Body]) -> Vec<Vec3> {
    let offset = |body: usize| (bodies[body].position - bodies[0].position).as_vec3();
    let centre = mean(bodies, offset);
    (0..bodies.len()).map(|body| offset(body) - centre).collect()
}

/// The root mean square speed of the bodies about their centre of mass.
fn speed(bodies: &[Body], motions: &[Motion]) -> f32 {
    let drift = mean(bodies, |body| motions[body].0);
    mean(bodies, |body| (motions[body].0 - drift).map(|part| part * part)).element_sum().sqrt()
}

/// Motions that turn each joint toward the slack side of its range, and leave the figure's momentum as it was.
fn slump(Group { bodies, joints, .. }: &Group, seed: u64) -> Vec<Motion> {
    let (mut random, mut motions) = (fastrand::Rng::with_seed(seed), vec![Motion::default(); bodies.len()]);
    for joint in joints {
        let ([parent, child], [above, below]) = (joint.bodies, joint.bodies.map(|body| bodies[body].orientation));
        let mut rate = |[low, high]: [f32; 2]| {
            let (low, high) = (low.max(-MAX_SLUMP_RANGE), high.min(MAX_SLUMP_RANGE));
            SLUMP_RATE * (low.midpoint(high) + (high - low - (low + high).abs()) * (2.0 * random.f64() as f32 - 1.0))
        };
        let (velocity, spin) = motions[parent];
        let bending = above * joint.frames[0] * Vec3::new(rate(joint.limits[0]), rate(joint.limits[1]), 0.0);
        // A level limb needs no help to droop, and would seem to be thrown down.
        let drooping = (below * joint.frames[1] * Vec3::Z).cross(Vec3::Y);
        let own = spin + bending - drooping * bending.dot(drooping);
        motions[child] = (velocity + spin.cross(above * joint.anchors[0]) - own.cross(below * joint.anchors[1]), own);
    }
    let (arms, drift, mass) =
        (arms(bodies), mean(bodies, |body| motions[body].0), bodies.iter().map(|body| body.mass).sum::<f32>());
    let (mut inertia, mut momentum) = (Mat3::ZERO, Vec3::ZERO);
    for ((body, (velocity, spin)), &arm) in bodies.iter().zip(&motions).zip(&arms) {
        let (share, own) = (body.mass / mass, body.inertia / mass);
        inertia += Mat3::IDENTITY * (own + share * arm.length_squared())
            - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z) * share;
        momentum += arm.cross(*velocity) * share + *spin * own;
    }
    let whole = (inertia.as_dmat3().inverse() * momentum.as_dvec3()).as_vec3();
    motions
        .iter()
        .zip(arms)
        .map(|((velocity, spin), arm)| (velocity - drift - whole.cross(arm), spin - whole))
        .collect()
}
