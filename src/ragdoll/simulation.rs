//! One model's figures on its own stage, in model space: a thin wrapper round a [`RagdollWorld`].

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::asset::RagdollAsset;
use super::ids::{ColliderId, FigureId, Handle};
use super::placement::Placement;
use super::spawn::{MAX_SPEED, Spawn};
use super::stage::Stage;
use super::world::RagdollWorld;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within};
use crate::settings::{BodyPart, BodySettings, Physics, WorldSettings};
use crate::skeleton::{JointId, Pose};
use crate::verlet::{Body, ContactSphere, Group, Pull, Shape, Spring, Web};

/// How quickly a grabbed figure follows, and a pinned one is held, in rad/s.
const GRAB_RATE: f32 = 30.0;
const PIN_RATE: f32 = 200.0;
/// A grab pulls with at most this acceleration of the whole figure, in figure lengths a second squared.
const MAX_GRAB: f32 = 50.0;
/// A rope that a figure hangs from: its links, its kilograms, and the share of its speed that air takes each second.
const ROPE_LINKS: usize = 16;
const ROPE_MASS: f32 = 0.3;
const ROPE_DRAG: f32 = 2.0;
/// After so many, the oldest ball is thrown again.
const MAX_BALLS: usize = 8;
/// In kg/m³: a medicine ball.
const BALL_DENSITY: f32 = 900.0;
/// A solid sphere's inertia over its mass times its squared radius.
const BALL_GYRATION: f32 = 0.4;
/// An armature is as if the figure's mass were this many figure lengths from the axis.
const ARMATURE: f32 = 0.028;
/// In seconds.
const MAX_FLIGHT: f32 = 60.0;

/// One or more copies of a model, falling on its own floor and obstacles.
/// [`Document::ragdoll`](crate::Document::ragdoll) makes one. A game wants a [`RagdollWorld`].
///
/// Positions are in model space, and velocities in m/s. The same calls give the same poses.
#[derive(Debug, Clone)]
pub struct Ragdoll {
    pub(crate) world: RagdollWorld,
    pub(crate) asset: Arc<RagdollAsset>,
    pub(crate) ids: Vec<FigureId>,
    pub(crate) stage: Stage,
    settings: (WorldSettings, BodySettings),
    colliders: Vec<ColliderId>,
    /// The solver's groups of thrown balls, oldest first.
    balls: Vec<usize>,
    /// What [`Ragdoll::hang`] shows, in metres. The pull that it belongs to bears the load.
    ropes: Vec<(Handle, Web)>,
}

impl Ragdoll {
    /// Seconds in one [`step`](Self::step).
    pub const STEP: f32 = RagdollWorld::STEP;

    /// With no figure yet.
    pub(crate) fn new(asset: Arc<RagdollAsset>, world: WorldSettings, body: BodySettings) -> Result<Self> {
        let stage = Stage::new(&world, &asset.anatomy.dimensions);
        let (ids, colliders, balls, ropes) = Default::default();
        let mut made =
            Self { world: RagdollWorld::new(), asset, ids, stage, settings: (world, body), colliders, balls, ropes };
        made.world.set_parallel(true);
        made.set_stage().and(made.set_forces()).map(|()| made)
    }

    /// With the model's own muscles. Its pose is read in the world's space, wherever it is spawned.
    pub(crate) fn add_figure(&mut self, spawn: &Spawn) -> Result<FigureId> {
        let id =
            self.world.spawn(&self.asset, &Spawn { limpness: (1.0 - self.settings.1.strength).powi(2), ..*spawn })?;
        self.ids.push(id);
        self.set_muscles(id).map(|()| id)
    }

    /// Makes the bodies of a figure's legs harder to turn, as a geared motor's rotor would. The solver passes a torque
    /// through a slender one too slowly for its muscles to bear the figure's weight.
    pub(crate) fn add_armature(&mut self, id: FigureId) -> Result<()> {
        let ((_, group), plan) = (self.world.parts_mut(id)?, self.asset.plan());
        let least = group.mass() * (ARMATURE * group.size).powi(2);
        for (body, own) in group.bodies.iter_mut().zip(self.asset.bodies()) {
            if plan.part(own.joint) == BodyPart::Leg {
                body.inertia = body.inertia.max(least);
            }
        }
        Ok(())
    }

    /// Adds copies of `spawn` until there are `count` figures. They tumble through the air round it, `spacing` figure
    /// lengths apart.
    pub(crate) fn add_crowd(&mut self, spawn: &Spawn, count: usize, spacing: f32) -> Result<()> {
        /// A sunflower's spiral spreads them evenly: its angle, and the radius at which seeds are 1 apart.
        const GOLDEN_ANGLE: f32 = 2.399_963;
        const SEED_RADIUS: f32 = 0.62;
        /// In figure lengths.
        const DROP_HEIGHTS: [f32; 2] = [0.3, 1.5];
        let (size, centre) =
            (self.asset.size(), self.asset.anatomy.dimensions.figure.centre() / self.asset.anatomy.metre);
        for number in self.ids.len()..count {
            let mut random = fastrand::Rng::with_seed(number as u64);
            let mut any = || random.f64() as f32 - 0.5;
            let out = Quat::from_rotation_y(GOLDEN_ANGLE * number as f32)
                * Vec3::Z
                * SEED_RADIUS
                * spacing
                * (number as f32).sqrt();
            let rotation = Quat::from_euler(glam::EulerRot::YXZ, std::f32::consts::TAU * any(), 2.0 * any(), any());
            let height = DROP_HEIGHTS[0] + (DROP_HEIGHTS[1] - DROP_HEIGHTS[0]) * (any() + 0.5);
            let position = centre + (out + Vec3::Y * height) * size - rotation * centre;
            self.add_figure(&spawn.at(Placement { position, rotation }).moving(rotation * spawn.velocity))?;
        }
        Ok(())
    }

    /// How many copies there are. The first is number 0.
    pub fn figures(&self) -> usize {
        self.ids.len()
    }

    /// Changes gravity, friction, damping, muscles, the floor and the obstacles. Sizes, masses
    /// and shapes stay as they were at the start.
    pub fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        physics.validate()?;
        let settings = (physics.world(), physics.body());
        if settings == self.settings {
            return Ok(());
        }
        let stage = Stage::new(&settings.0, &self.asset.anatomy.dimensions);
        self.settings = settings;
        if std::mem::replace(&mut self.stage, stage) != self.stage {
            self.set_stage()?;
        }
        self.ids.clone().into_iter().try_for_each(|id| self.set_muscles(id)).and(self.set_forces())
    }

    fn set_stage(&mut self) -> Result<()> {
        self.colliders.drain(..).try_for_each(|collider| self.world.remove_collider(collider))?;
        self.colliders.extend(self.stage.solids().into_iter().map(|solid| self.world.add_collider(solid)));
        self.ropes.iter_mut().for_each(|(_, rope)| rope.set_solids(self.stage.solids()));
        Ok(())
    }

    fn set_forces(&mut self) -> Result<()> {
        let gravity = Vec3::NEG_Y * self.settings.0.gravity;
        self.ropes.iter_mut().for_each(|(_, rope)| rope.gravity = gravity);
        self.world.set_gravity(gravity).and(self.world.set_friction(self.settings.0.friction))
    }

    fn set_muscles(&mut self, figure: FigureId) -> Result<()> {
        let (drive, settings) = (self.world.drive_mut(figure)?, &self.settings.1);
        drive.go_limp();
        (drive.strengths, drive.damping) = (settings.strengths(self.asset.skeleton()), settings.damping);
        if settings.stays_up {
            drive.hold_trunk(&self.asset);
        }
        Ok(())
    }

    /// Gives the first figure's muscles the pose to reach by the end of the next step.
    pub fn chase(&mut self, target: &Pose) {
        if let Some(drive) =
            self.world.drive_mut(self.ids[0]).ok().filter(|drive| drive.target.locals.len() == target.locals.len())
        {
            drive.target.clone_from(target);
        }
    }

    /// Advances by [`STEP`](Self::STEP) seconds.
    pub fn step(&mut self) {
        self.world.step();
        self.step_ropes();
    }

    /// After a step of its world.
    pub(crate) fn step_ropes(&mut self) {
        for at in 0..self.ropes.len() {
            let (held, rope) = (self.held_point(self.ropes[at].0), &mut self.ropes[at].1);
            if let Some((held, end)) = held.zip(rope.points().last()) {
                rope.pin_at(end, held / self.asset.anatomy.metre);
                rope.step();
            }
        }
    }

    /// The pose of a figure now.
    ///
    /// # Panics
    /// If there is no such figure.
    pub fn pose(&self, figure: usize) -> Pose {
        let mut pose = Pose::default();
        self.world.figure(self.ids[figure]).iter().for_each(|state| state.pose_into(Placement::IDENTITY, &mut pose));
        pose
    }

    /// Whether everything has come to exact rest. Any touch wakes it.
    pub fn is_asleep(&self) -> bool {
        self.world.is_asleep()
    }

    /// Kinetic plus potential energy in joules, from a height of zero.
    pub fn energy(&self) -> f64 {
        self.world.energy()
    }

    fn metres(&self, position: Vec3) -> DVec3 {
        position.as_dvec3() / f64::from(self.asset.anatomy.metre)
    }

    fn id(&self, figure: usize) -> Result<FigureId> {
        self.ids
            .get(figure)
            .copied()
            .ok_or_else(|| Error::of(ErrorKind::NotFound, format!("there is no figure {figure}")))
    }

    /// Strikes the part that `joint` moves at `position`, hard enough to give the whole figure `velocity`.
    pub fn shove(&mut self, figure: usize, joint: JointId, position: Vec3, velocity: Vec3) -> Result<()> {
        ensure!(velocity.length() <= MAX_SPEED, "a shove must be no faster than {MAX_SPEED} m/s");
        self.world.push(self.id(figure)?, joint, self.metres(position).as_vec3(), velocity * self.asset.mass())
    }

    /// Takes hold of the part that `joint` moves, at `position`, to [`drag`](Self::drag) it about.
    pub fn grab(&mut self, figure: usize, joint: JointId, position: Vec3) -> Result<Handle> {
        let max_force = MAX_GRAB * self.asset.size() * self.asset.mass();
        self.attach(figure, joint, position, GRAB_RATE, |pull| Pull { max_force, ..pull })
    }

    /// Nails that part in place. It can still turn about the nail.
    pub fn pin(&mut self, figure: usize, joint: JointId, position: Vec3) -> Result<Handle> {
        self.attach(figure, joint, position, PIN_RATE, |pull| pull)
    }

    /// Ties that part to `hook` with a rope that is just taut.
    pub fn hang(&mut self, figure: usize, joint: JointId, position: Vec3, hook: Vec3) -> Result<Handle> {
        let [end, top] = [position, hook].map(|position| self.metres(position));
        let slack = top.distance(end) as f32;
        ensure!(slack.is_normal(), "a rope needs a length");
        let handle = self.attach(figure, joint, position, PIN_RATE, |pull| Pull {
            slack,
            target: top,
            previous_target: top,
            ..pull
        })?;
        let mut rope = Web::default();
        (rope.gravity, rope.drag) = (self.world.solver.gravity, ROPE_DRAG);
        let points = rope
            .add_rope((0..=ROPE_LINKS).map(|link| top.lerp(end, link as f64 / ROPE_LINKS as f64).as_vec3()), ROPE_MASS);
        rope.pin(points[0]);
        rope.set_solids(self.stage.solids());
        self.ropes.push((handle, rope));
        Ok(handle)
    }

    pub(crate) fn ropes(&self) -> impl Iterator<Item = &Web> {
        self.ropes.iter().map(|rope| &rope.1)
    }

    fn attach(
        &mut self,
        figure: usize,
        joint: JointId,
        position: Vec3,
        rate: f32,
        finish: impl Fn(Pull) -> Pull,
    ) -> Result<Handle> {
        ensure!(position.is_finite(), "the position is not a finite number");
        ensure!(joint.index() < self.asset.skeleton.len(), NotFound: "there is no such joint");
        self.world.serial += 1;
        let (at, target, handle) = (self.asset.carrier(joint), self.metres(position), Handle(self.world.serial));
        let (figure, group) = self.world.parts_mut(self.id(figure)?)?;
        let anchor = group.bodies[at].orientation.conjugate() * (target - group.bodies[at].position).as_vec3();
        group.pulls.push(finish(Pull::new(at, anchor, target, Spring::critical(group.mass(), rate))));
        figure.handles.push(handle);
        group.wake();
        Ok(handle)
    }

    /// The figure that a handle holds, and which of its pulls it is.
    fn find(&self, handle: Handle) -> Option<(FigureId, usize)> {
        self.world
            .figures
            .iter()
            .flatten()
            .find_map(|figure| Some((figure.id, figure.handles.iter().position(|&own| own == handle)?)))
    }

    /// Moves a hold to `position` over the next step.
    pub fn drag(&mut self, handle: Handle, position: Vec3) {
        let target = self.metres(position);
        if let Some((id, at)) = self.find(handle).filter(|_| position.is_finite())
            && let Ok((_, group)) = self.world.parts_mut(id)
            && std::mem::replace(&mut group.pulls[at].target, target) != target
        {
            group.wake();
        }
    }

    /// Lets go. The figure keeps its speed, so a drag becomes a fling.
    pub fn release(&mut self, handle: Handle) {
        if let Some((id, at)) = self.find(handle)
            && let Ok((figure, group)) = self.world.parts_mut(id)
        {
            figure.handles.remove(at);
            group.pulls.remove(at);
            group.wake();
        }
        self.ropes.retain(|rope| rope.0 != handle);
    }

    /// Where the held point of the body is now.
    pub fn held_point(&self, handle: Handle) -> Option<Vec3> {
        let (id, at) = self.find(handle)?;
        let Group { bodies, pulls, .. } = self.world.parts(id).ok()?.1;
        Some((bodies[pulls[at].body].point(pulls[at].anchor) * f64::from(self.asset.anatomy.metre)).as_vec3())
    }

    /// Throws a ball of `mass` kilograms from one position so that it passes through another, at about `speed` m/s.
    pub fn throw(&mut self, from: Vec3, to: Vec3, mass: f32, speed: f32) -> Result<()> {
        ensure_within("a thrown mass in kilograms", mass, 1e-3, 1e6)?;
        ensure_within("a throw's speed in m/s", speed, 0.1, 100.0)?;
        let (from, path) = (self.metres(from), self.metres(to - from).as_vec3());
        let seconds = path.length() / speed;
        ensure!(
            seconds.is_normal() && seconds < MAX_FLIGHT,
            "a throw needs two different positions, not too far apart"
        );
        let (radius, mut spheres) = ((mass / BALL_DENSITY * 0.75 / std::f32::consts::PI).cbrt(), Vec::new());
        let (shape, sphere) =
            (Shape { ends: [Vec3::ZERO; 2], radius }, ContactSphere { centre: Vec3::ZERO, radius, meets_floor: true });
        let mut ball = Body::new(from, [mass, BALL_GYRATION * mass * radius * radius], shape, &[sphere], &mut spheres);
        ball.velocity = path / seconds - 0.5 * seconds * self.world.solver.gravity;
        if self.balls.len() == MAX_BALLS {
            self.world.solver.remove_group(self.balls.remove(0));
        }
        self.balls.push(self.world.add_group(Group::new(
            self.asset.size(),
            vec![ball],
            spheres,
            Vec::new(),
            Arc::default(),
        )));
        Ok(())
    }

    /// The centre and the radius of each thrown ball, in model units.
    pub fn balls(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let (metre, groups) =
            (self.asset.anatomy.metre, self.balls.iter().flat_map(|&slot| &self.world.solver.groups[slot]));
        groups.map(move |group| (group.bodies[0].position.as_vec3() * metre, group.bodies[0].shape.radius * metre))
    }

    /// The same as [`balls`](Self::balls).
    #[deprecated = "it is now `balls`"]
    pub fn weights(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.balls()
    }
}
