//! One ragdoll in a world.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::asset::RagdollAsset;
use super::controller::Controller;
use super::drive::Drive;
use super::fit::Fit;
use super::glide::{Focus, Glide};
use super::ids::{FigureId, Handle};
use super::initial_velocity::set_moving;
use super::motors::Motors;
use super::spawn::Spawn;
use super::state::{Contact, FigureState, Hit, Surroundings, Touched};
use crate::clip::Event;
use crate::math::EARTH_GRAVITY;
use crate::verlet::{Group, Isometry, Other};

/// A push changes the speed of the struck point by at most this many figure lengths a second. The rest is shared by the
/// bodies near it: all of it on one hand would be a gunshot.
const MAX_KICK: f32 = 1.5;
/// Those bodies are within about this share of the figure's length.
const PUSH_REACH: f32 = 0.25;
/// No body gains more than this many times the velocity that a push gives the whole figure.
const MAX_PUSH_GAIN: f32 = 4.0;
/// Room for this many contacts a body is made at the start, so that a step need not allocate.
const CONTACTS_A_BODY: usize = 8;

#[derive(Debug, Clone)]
pub(super) struct Figure {
    pub id: FigureId,
    pub asset: Arc<RagdollAsset>,
    pub controller: Option<Box<dyn Controller>>,
    pub drive: Drive,
    fit: Fit,
    motors: Motors,
    pub glide: Glide,
    /// Where each body was shown before the last step.
    pub earlier: Vec<(DVec3, Quat)>,
    /// Of all steps of the last frame. Those of the last step start at `recent`.
    pub contacts: Vec<Contact>,
    recent: usize,
    hits: Vec<Hit>,
    /// Its controller's, in all steps of the last frame.
    pub events: Vec<Event>,
    /// For each of its group's pulls.
    pub handles: Vec<Handle>,
}

impl Figure {
    pub fn new(id: FigureId, asset: &Arc<RagdollAsset>, spawn: &Spawn, gravity: Vec3) -> (Self, Group) {
        let (fit, mut group, placement) =
            (Fit::new(asset, spawn.pose.clone()), asset.template.clone(), Isometry::from(spawn.placement));
        for (at, body) in group.bodies.iter_mut().enumerate() {
            (body.position, body.orientation) = fit.in_world(asset, at, &placement);
        }
        fit.shape_joints(asset, &mut group);
        fit.shape_hulls(asset, &mut group, true);
        for joint in &mut group.joints {
            joint.motor.target =
                fit.frames[joint.bodies[0]].rotation.conjugate() * fit.frames[joint.bodies[1]].rotation;
        }
        set_moving(asset, &fit, spawn, &mut group, gravity.length() / EARTH_GRAVITY);
        group.admit();
        group.reserve();
        let drive = Drive::limp(asset, spawn.pose.clone(), spawn.placement);
        let figure = Self {
            id,
            asset: asset.clone(),
            controller: None,
            glide: Glide::new(&drive, &group),
            drive,
            fit,
            motors: Motors::new(),
            earlier: group.shown().to_vec(),
            contacts: Vec::with_capacity(CONTACTS_A_BODY * group.bodies.len()),
            recent: 0,
            hits: Vec::with_capacity(group.bodies.len()),
            events: Vec::with_capacity(group.bodies.len()),
            handles: Vec::new(),
        };
        (figure, group)
    }

    pub fn state<'a>(&'a self, group: &'a Group, surroundings: Surroundings<'a>, gravity: Vec3) -> FigureState<'a> {
        let Self { asset, fit, contacts, recent, hits, .. } = self;
        FigureState { asset, fit, group, contacts: &contacts[*recent..], hits, surroundings, gravity }
    }

    /// Asks its controller and sets its motors, or else glides on.
    pub fn prepare_step(&mut self, group: &mut Group, surroundings: Surroundings, gravity: Vec3, focus: Option<Focus>) {
        let Self { id, asset, controller, drive, fit, motors, glide, contacts, recent, hits, events, .. } = self;
        let is_undisturbed = hits.is_empty() && group.pulls.is_empty() && motors.was_wholly_kinematic();
        let focus = focus.filter(|_| is_undisturbed);
        let interval = focus.zip(controller.as_ref()).map_or(1, |(focus, own)| focus.interval(group, own.is_at_ease()));
        if glide.is_under_way() {
            self.earlier.copy_from_slice(group.shown());
            glide.hurry(group, interval);
            return glide.step(group);
        }
        let (wanted, mut steps) = (focus.map_or(1, |focus| focus.steps_to_turn(interval, id.slot)), 1);
        if let Some(controller) = controller {
            let state = FigureState { asset, fit, group, contacts: &contacts[*recent..], hits, surroundings, gravity };
            while steps < wanted && controller.skip(&state) {
                events.extend_from_slice(controller.events());
                steps += 1;
            }
            if steps > 1 {
                glide.leave(drive);
            }
            controller.update(&state, drive);
            events.extend_from_slice(controller.events());
        }
        hits.clear();
        motors.apply((asset, drive), fit, group, gravity, steps);
        glide.start(group, steps);
        self.earlier.copy_from_slice(group.shown());
    }

    /// Before its drive or its controller is changed: leaves it as if it had been posed in every step.
    pub fn stop_gliding(&mut self, group: &mut Group) {
        if self.glide.stop(&mut self.drive) {
            self.fit.pose.clone_from(&self.drive.target);
            self.fit.update(&self.asset);
            self.fit.shape_joints(&self.asset, group);
        }
    }

    /// Gathers the step's contacts, one for each body and thing that it met. `name` tells what a thing is, and whether
    /// it moves. A sleeping figure keeps those that it lay down with.
    pub fn finish_step(&mut self, group: &Group, is_new_frame: bool, name: impl Fn(Other) -> Option<(Touched, bool)>) {
        if group.is_asleep() {
            self.contacts.drain(..std::mem::take(&mut self.recent));
            return;
        }
        self.contacts.truncate(if is_new_frame { 0 } else { usize::MAX });
        self.recent = self.contacts.len();
        for touches in group.touches.chunk_by(|a, b| (a.body, a.other) == (b.body, b.other)) {
            let Some((other, is_moving)) = name(touches[0].other) else { continue };
            let (joint, pressure) =
                (self.asset.bodies()[touches[0].body].joint, touches.iter().map(|touch| touch.impulse).sum::<f32>());
            let position = touches.iter().map(|touch| touch.point.as_vec3() * (touch.impulse / pressure)).sum();
            let whole: Vec3 = touches.iter().map(|touch| touch.normal * touch.impulse).sum();
            let (normal, impulse) = whole.normalize_and_length();
            self.contacts.push(Contact { figure: self.id, joint, other, position, normal, impulse });
            self.hits.extend(is_moving.then_some(Hit { joint, position, impulse: whole }));
        }
    }

    /// Gives the figure `impulse` in all, at `position` on one body. Kinematic bodies only report it.
    pub fn push(&mut self, group: &mut Group, struck: usize, position: Vec3, impulse: Vec3) {
        self.hits.push(Hit { joint: self.asset.bodies()[struck].joint, position, impulse });
        let (point, size, mass) = (position.as_dvec3(), group.size, group.mass());
        let body = &mut group.bodies[struck];
        let arm = (point - body.position).as_vec3().clamp_length_max(body.reach);
        let kick = impulse.length() / body.mass + arm.cross(impulse).length() * arm.length() / body.inertia;
        let direct = impulse * (MAX_KICK * size / kick).min(1.0);
        (body.velocity, body.spin) = (body.velocity + direct / body.mass, body.spin + arm.cross(direct) / body.inertia);

        let share = |centre: DVec3| (-centre.distance_squared(point) as f32 / (PUSH_REACH * size).powi(2)).exp();
        let near: f32 = group.bodies.iter().map(|body| body.mass * share(body.position)).sum::<f32>() / mass;
        let gain = near.recip().min(MAX_PUSH_GAIN);
        for body in &mut group.bodies {
            body.velocity += (impulse - direct) / mass * (gain * (share(body.position) - near) + 1.0);
        }
        group.wake();
    }
}
