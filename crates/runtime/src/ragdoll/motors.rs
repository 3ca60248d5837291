//! Turning a [`Drive`] into the solver's motors, kinematic bodies and pulls, before each step.

use glam::{DVec3, Vec3};

use super::asset::{DAMPING_RATE, RagdollAsset};
use super::drive::{Drive, Hold, MUSCLE_RATE};
use super::fit::Fit;
use crate::math::EARTH_GRAVITY;
use crate::verlet::{DT, Group, Isometry, Motor, Pull, Spring};

/// Dry friction in a joint cancels this share of the angular acceleration that gravity gives a figure-long pendulum.
const STICTION: f32 = 0.222;
/// At full strength every joint also resists this many times the whole figure's toppling torque for each radian, so
/// that an ankle can carry it.
const BRACING: f32 = 6.0;
/// No target turns faster, in rad/s. A stepped key is a jump, not a speed.
const MAX_TARGET_SPIN: f32 = 20.0;
/// A target that moves further in one step, in figure lengths, has jumped there, as where a loop starts again.
const MAX_TARGET_STEP: f32 = 0.3;
/// Joints with no body follow the target at once from this strength, and lag behind it below.
const RIDER_STRENGTH: f32 = 0.5;

/// What is remembered between steps.
#[derive(Debug, Clone, Default)]
pub(super) struct Motors {
    /// The damping and the gravity that the joints have been set for.
    set_for: Option<[f32; 2]>,
    /// Whether the last step was limp, so that the targets before it say nothing of speed.
    was_limp: bool,
    /// Whether any body was kinematic in the last step, and whether all were.
    was_kinematic: bool,
    was_wholly_kinematic: bool,
    /// The last step's holds.
    holds: Vec<Pull>,
}

impl Motors {
    pub fn new() -> Self {
        Self { holds: Vec::with_capacity(Group::USUAL_HOLDS), ..Self::default() }
    }

    pub fn was_wholly_kinematic(&self) -> bool {
        self.was_wholly_kinematic
    }

    /// The drive's target is so many `steps` ahead.
    pub fn apply(
        &mut self,
        (asset, drive): (&RagdollAsset, &Drive),
        fit: &mut Fit,
        group: &mut Group,
        gravity: Vec3,
        steps: u32,
    ) {
        self.set_flesh(asset, [drive.damping.max(0.0), gravity.length()], group);
        let is_active = drive.is_active(asset);
        // A body that went through the floor while nothing could stop it eases out.
        if std::mem::replace(&mut self.was_kinematic, drive.is_kinematic) && !drive.is_kinematic {
            group.admit();
        }
        if is_active {
            follow_target(asset, drive, fit);
            move_kinematic_bodies(asset, drive, fit, group, steps as f32 * DT);
            fit.shape_joints(asset, group);
            fit.shape_hulls(asset, group, false);
        }
        self.was_wholly_kinematic = group.is_kinematic();
        if !is_active && self.was_limp {
            return;
        }
        let strength =
            |body: usize| if is_active { drive.strengths[asset.bodies()[body].joint].clamp(0.0, 1.0) } else { 0.0 };
        for (at, body) in group.bodies.iter_mut().enumerate() {
            body.lift = if strength(at) > 0.0 { -gravity * drive.gravity_compensation } else { Vec3::ZERO };
        }
        for &(joint, force) in drive.forces.iter().filter(|pair| is_active && pair.1.is_finite()) {
            let (weight, body) = (group.mass() * EARTH_GRAVITY, &mut group.bodies[asset.carrier(joint)]);
            body.lift += force * weight / body.mass;
        }
        let (bracing, mut has_changed) =
            (BRACING * group.mass() * EARTH_GRAVITY * group.size / MUSCLE_RATE.powi(2), false);
        for ((joint, inertia), rest) in group.joints.iter_mut().zip(&asset.inertias).zip(&asset.template.joints) {
            let ([parent, child], before) = (joint.bodies, joint.motor);
            let (target, strength) =
                (fit.frames[parent].rotation.conjugate() * fit.frames[child].rotation, strength(child));
            let step = target * before.target.conjugate();
            let is_moving = !self.was_limp && target != before.target;
            let target_spin =
                (step.xyz() * (2.0 / DT * f32::from(is_moving)).copysign(step.w)).clamp_length_max(MAX_TARGET_SPIN);
            joint.motor = Motor {
                target,
                target_spin,
                spring: Spring::critical(inertia + strength.powi(4) * bracing, MUSCLE_RATE * strength),
            };
            has_changed |= joint.motor.spring != before.spring || (strength > 0.0 && target != before.target);
            joint.limits = rest.limits;
            if strength == 0.0 {
                joint.limits[0][1] = joint.limits[0][1].min(asset.tissue.limp_folds[child]);
            }
            if drive.relaxes_limits && strength > 0.0 && asset.skeleton[asset.bodies()[child].joint].is_inferred {
                let angles = joint.angles(target);
                joint.limits =
                    std::array::from_fn(|i| [rest.limits[i][0].min(angles[i]), rest.limits[i][1].max(angles[i])]);
            }
        }
        group.holds.clear();
        for (at, hold) in
            drive.holds.iter().enumerate().filter(|(_, hold)| is_active && hold.joint.index() < asset.skeleton.len())
        {
            let mut pull = pull(hold, (asset, drive), fit, group);
            let is_same = |old: &&Pull| {
                old.body == pull.body && old.target.distance(pull.target) < f64::from(MAX_TARGET_STEP * group.size)
            };
            pull.previous_target = self.holds.get(at).filter(is_same).map_or(pull.target, |old| old.target);
            group.holds.push(pull);
        }
        if has_changed || group.holds != self.holds {
            group.wake();
        }
        self.holds.clone_from(&group.holds);
        self.was_limp = !is_active;
    }

    fn set_flesh(&mut self, asset: &RagdollAsset, now @ [damping, gravity]: [f32; 2], group: &mut Group) {
        if self.set_for.replace(now) != Some(now) {
            for (joint, inertia) in group.joints.iter_mut().zip(&asset.inertias) {
                joint.damping = DAMPING_RATE * damping * inertia;
                joint.friction = STICTION * damping.min(1.0) * inertia * gravity / group.size;
            }
        }
    }
}

/// Brings the fit's pose to the target, but for weak joints that no motor turns.
fn follow_target(asset: &RagdollAsset, drive: &Drive, fit: &mut Fit) {
    let (skeleton, ragdoll) = (&asset.skeleton, &asset.ragdoll);
    for node in skeleton.nodes() {
        let (own, target, share) = (&mut fit.pose[node], drive.target[node], drive.strengths[node] / RIDER_STRENGTH);
        let is_on_a_body = || skeleton.carrier(node).is_some_and(|joint| ragdoll.body_of[joint.index()].is_some());
        *own = if share < 1.0 && is_on_a_body() && !ragdoll.is_loose(skeleton, node) {
            own.blend(&target, share.max(0.0))
        } else {
            target
        };
    }
    asset.bodies().iter().for_each(|body| fit.pose[body.joint].rotation = drive.target[body.joint].rotation);
    fit.pose.morphs.clone_from(&drive.target.morphs);
    fit.update(asset);
}

fn move_kinematic_bodies(asset: &RagdollAsset, drive: &Drive, fit: &Fit, group: &mut Group, seconds: f32) {
    let placement = Isometry::from(drive.placement);
    let mut kinematic = asset
        .ragdoll
        .order
        .iter()
        .filter(|&&at| drive.is_kinematic && drive.strengths[asset.bodies()[at].joint] >= 1.0)
        .peekable();
    let Some(&&first) = kinematic.peek() else { return };
    let jump: DVec3 = fit.in_world(asset, first, &placement).0 - group.bodies[first].position;
    let has_jumped =
        jump.length() > f64::from(MAX_TARGET_STEP * group.size + group.bodies[first].velocity.length() * seconds);
    if has_jumped {
        let onward = (group.bodies[first].velocity * seconds).as_dvec3();
        group.bodies.iter_mut().for_each(|body| body.position += jump - onward);
        group.admit();
    }
    for &at in kinematic {
        let (position, orientation) = fit.in_world(asset, at, &placement);
        group.bodies[at].move_to(position, orientation);
    }
    group.wake();
}

fn pull(hold: &Hold, (asset, drive): (&RagdollAsset, &Drive), fit: &Fit, group: &Group) -> Pull {
    let (body, mass) = (asset.carrier(hold.joint), group.mass());
    let (anchor, (centre, orientation)) =
        (fit.on_body(asset, body, hold.joint, hold.point), fit.in_world(asset, body, &Isometry::from(drive.placement)));
    let target = hold.position.map_or(centre + (orientation * anchor).as_dvec3(), |position| position.as_dvec3());
    let inertia = hold.load * mass * (hold.lever * group.size).powi(2);
    Pull {
        max_force: hold.max_force.max(0.0) * mass * EARTH_GRAVITY,
        max_torque: hold.max_torque.max(0.0) * mass * EARTH_GRAVITY * group.size,
        orientation: (inertia > 0.0).then(|| (orientation, Spring::critical(inertia, hold.rate))),
        ..Pull::new(body, anchor, target, Spring::critical(hold.load * mass, hold.rate))
    }
}
