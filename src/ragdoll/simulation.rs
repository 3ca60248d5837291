//! A running ragdoll, and the ways to touch it.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::figure::Figure;
use super::{Anatomy, Launch, Physics, Stage};
use crate::error::{Error, Result};
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::Part;
use crate::verlet::{Pull, STEP, Spring, Web, World};

/// How quickly a grabbed figure follows, and a pinned one is held, in rad/s.
const GRAB_RATE: f64 = 30.0;
const PIN_RATE: f64 = 200.0;
/// A grab pulls with at most this acceleration of the whole figure, in figure lengths a second squared.
const MAX_GRAB: f64 = 50.0;

/// A hold on a ragdoll, from [`Ragdoll::grab`] or [`Ragdoll::pin`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handle(usize);

/// One or more copies of a model, falling in one world. [`Document::ragdoll`](crate::Document::ragdoll) makes one.
///
/// Places are in model space, and velocities in m/s. Time moves in fixed steps on one thread,
/// so the same calls give the same poses.
#[derive(Debug, Clone)]
pub struct Ragdoll {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) parts: Vec<Part>,
    pub(crate) anatomy: Arc<Anatomy>,
    pub(crate) physics: Physics,
    pub(crate) stage: Stage,
    pub(super) world: World,
    pub(super) figures: Vec<Figure>,
    /// The bodies of thrown weights, oldest first.
    pub(super) weights: Vec<usize>,
    handles: usize,
    /// What [`Ragdoll::hang`] shows, in metres. The pull that it belongs to bears the load.
    ropes: Vec<(Handle, Web)>,
}

impl Ragdoll {
    /// Seconds in one [`step`](Self::step).
    pub const STEP: f32 = STEP as f32;

    /// With no figure yet.
    pub(crate) fn new(skeleton: Arc<Skeleton>, parts: Vec<Part>, anatomy: Arc<Anatomy>, physics: &Physics) -> Self {
        let stage = Stage::new(physics, anatomy.bounds);
        let mut world = World::new(f64::from(anatomy.size / anatomy.metre), DVec3::NEG_Y * f64::from(physics.gravity));
        world.friction = f64::from(physics.friction);
        world.set_solids(stage.solids());
        Self {
            skeleton,
            parts,
            anatomy,
            physics: physics.clone(),
            stage,
            world,
            figures: Vec::new(),
            handles: 0,
            weights: Vec::new(),
            ropes: Vec::new(),
        }
    }

    pub(crate) fn add_figure(&mut self, launch: &Launch) {
        let mut figure =
            Figure::new(&mut self.world, (&self.skeleton, &self.parts, &self.anatomy), &self.physics, launch);
        figure.flex(&mut self.world, (&self.skeleton, &self.anatomy), &self.physics, None);
        self.figures.push(figure);
    }

    /// Before the first step: adds copies of the first figure until there are `count`. They tumble
    /// through the air round it, `spacing` figure lengths apart.
    pub(crate) fn add_crowd(&mut self, count: usize, spacing: f32) {
        let (size, centre) =
            (f64::from(self.anatomy.size / self.anatomy.metre), self.metres(self.anatomy.bounds.centre()));
        for number in self.figures.len()..count {
            let mut random = fastrand::Rng::with_seed(number as u64);
            let mut any = || random.f64() - 0.5;
            // A sunflower's spiral spreads them evenly.
            let out = DQuat::from_rotation_y(2.399_963 * number as f64)
                * DVec3::Z
                * 0.62
                * f64::from(spacing)
                * (number as f64).sqrt();
            let turn = DQuat::from_rotation_y(6.3 * any())
                * DQuat::from_rotation_x(2.0 * any())
                * DQuat::from_rotation_z(any());
            let place = centre + (out + DVec3::Y * (0.9 + 1.2 * any())) * size;
            self.figures.push(self.figures[0].copy(&mut self.world, turn, place - turn * centre));
        }
    }

    /// Keeps everything awake for the next step, and returns [`World::joint_errors`] if `is_measured`.
    #[cfg(feature = "bench")]
    pub(crate) fn stir(&mut self, is_measured: bool) -> [f64; 2] {
        self.world.wake_all();
        if is_measured { self.world.joint_errors() } else { [0.0; 2] }
    }

    /// How many copies there are. The first is number 0.
    pub fn figures(&self) -> usize {
        self.figures.len()
    }

    /// Changes gravity, friction, damping, muscles, the floor and the obstacles. Sizes, masses
    /// and shapes stay as they were at the start.
    pub fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        physics.validate()?;
        if *physics == self.physics {
            return Ok(());
        }
        self.physics = Physics { size: self.physics.size, ..physics.clone() };
        let stage = Stage::new(&self.physics, self.anatomy.bounds);
        if stage != self.stage {
            self.world.set_solids(stage.solids());
            self.stage = stage;
        }
        (self.world.gravity, self.world.friction) =
            (DVec3::NEG_Y * f64::from(physics.gravity), f64::from(physics.friction));
        self.world.wake_all();
        for figure in &mut self.figures {
            figure.flex(&mut self.world, (&self.skeleton, &self.anatomy), &self.physics, None);
        }
        Ok(())
    }

    /// Gives the first figure's muscles the pose to reach by the end of the next step.
    pub fn chase(&mut self, target: &Pose) {
        if target.locals.len() == self.skeleton.len() {
            self.figures[0].flex(&mut self.world, (&self.skeleton, &self.anatomy), &self.physics, Some(target));
        }
    }

    /// Advances by [`STEP`](Self::STEP) seconds.
    pub fn step(&mut self) {
        self.world.step();
        for (handle, rope) in &mut self.ropes {
            if let Some((pull, end)) = self.world.pulls.get(&handle.0).zip(rope.points().last()) {
                rope.pin_at(end, self.world.bodies[pull.body].point(pull.anchor).as_vec3());
                rope.step();
            }
        }
    }

    /// The pose of a figure now.
    ///
    /// # Panics
    /// If there is no such figure.
    pub fn pose(&self, figure: usize) -> Pose {
        let figure = &self.figures[figure];
        let muscles = figure.puppeted.as_ref().map_or(&self.physics, |own| &own.0);
        let mut pose = figure.pose(&self.world, (&self.skeleton, &self.anatomy), muscles);
        self.replant(figure, &mut pose);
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

    fn metres(&self, place: Vec3) -> DVec3 {
        place.as_dvec3() / f64::from(self.anatomy.metre)
    }

    /// The solver's body that carries `joint`, woken, with the point of it that is now at `place`.
    fn touch(&mut self, figure: usize, joint: JointId, place: Vec3) -> Result<(usize, DVec3)> {
        crate::error::ensure!(place.is_finite(), "the place is not a finite number");
        let group = self.figures.get(figure).ok_or_else(|| Error::new(format!("there is no figure {figure}")))?.group;
        let body = self.anatomy.body_of.get(joint.index()).copied().flatten().unwrap_or(self.anatomy.order[0]);
        let at = self.world.bodies_of(group).start + body;
        self.world.wake(group);
        let body = &self.world.bodies[at];
        Ok((at, body.orientation.conjugate() * (self.metres(place) - body.position)))
    }

    /// Strikes the part that `joint` moves at `place`, hard enough to give the whole figure `velocity`.
    pub fn shove(&mut self, figure: usize, joint: JointId, place: Vec3, velocity: Vec3) -> Result<()> {
        crate::error::ensure!(velocity.length() <= 1000.0, "a shove must be no faster than 1000 m/s");
        let (struck, _) = self.touch(figure, joint, place)?;
        // The blow is shared by the bodies near it: all of it on one hand would be a gunshot.
        let (place, reach) = (self.metres(place), 0.25 * f64::from(self.anatomy.size / self.anatomy.metre));
        let range = self.world.bodies_of(self.figures[figure].group);
        let near = |at: usize, centre: DVec3| {
            if at == struck { 1.0 } else { (-centre.distance_squared(place) / (reach * reach)).exp() }
        };
        let shares: Vec<_> = range.clone().map(|at| near(at, self.world.bodies[at].position)).collect();
        let bodies = &mut self.world.bodies[range];
        let moved: f64 = bodies.iter().zip(&shares).map(|(body, share)| body.mass() * share).sum();
        let gain = (f64::from(self.anatomy.mass()) / moved).min(4.0);
        bodies.iter_mut().zip(shares).for_each(|(body, share)| {
            body.add_velocity(velocity.as_dvec3() * share * gain, DVec3::ZERO);
            body.blow += velocity.as_dvec3() * share * gain * body.mass();
        });
        Ok(())
    }

    /// Takes hold of the part that `joint` moves, at `place`, to [`drag`](Self::drag) it about.
    pub fn grab(&mut self, figure: usize, joint: JointId, place: Vec3) -> Result<Handle> {
        let most = MAX_GRAB * f64::from(self.anatomy.size / self.anatomy.metre * self.anatomy.mass());
        self.hold(figure, joint, place, GRAB_RATE, most)
    }

    /// Nails that part in place. It can still turn about the nail.
    pub fn pin(&mut self, figure: usize, joint: JointId, place: Vec3) -> Result<Handle> {
        self.hold(figure, joint, place, PIN_RATE, f64::INFINITY)
    }

    /// Ties that part to `hook` with a rope that is just taut.
    pub fn hang(&mut self, figure: usize, joint: JointId, place: Vec3, hook: Vec3) -> Result<Handle> {
        const LINKS: usize = 16;
        let [end, top] = [place, hook].map(|place| self.metres(place));
        crate::error::ensure!(top.distance(end).is_normal(), "a rope needs a length");
        let handle = self.pin(figure, joint, place)?;
        self.world.pulls.entry(handle.0).and_modify(|pull| {
            *pull = Pull::new(pull.body, pull.anchor, top, pull.spring);
            pull.slack = top.distance(end);
        });
        let mut rope = Web::default();
        (rope.gravity, rope.drag) = (self.world.gravity.as_vec3(), 2.0);
        let points = rope.add_rope((0..=LINKS).map(|link| top.lerp(end, link as f64 / LINKS as f64).as_vec3()), 0.3);
        rope.pin(points[0]);
        rope.set_solids(self.stage.solids());
        self.ropes.push((handle, rope));
        Ok(handle)
    }

    pub(crate) fn ropes(&self) -> impl Iterator<Item = &Web> {
        self.ropes.iter().map(|rope| &rope.1)
    }

    fn hold(&mut self, figure: usize, joint: JointId, place: Vec3, rate: f64, most_force: f64) -> Result<Handle> {
        let (body, anchor) = self.touch(figure, joint, place)?;
        let mut pull =
            Pull::new(body, anchor, self.metres(place), Spring::critical(f64::from(self.anatomy.mass()), rate));
        pull.most_force = most_force;
        self.handles += 1;
        self.world.pulls.insert(self.handles, pull);
        Ok(Handle(self.handles))
    }

    /// Moves a hold to `place` over the next step.
    pub fn drag(&mut self, handle: Handle, place: Vec3) {
        let target = self.metres(place);
        if let Some(pull) =
            self.world.pulls.get_mut(&handle.0).filter(|pull| place.is_finite() && pull.target != target)
        {
            pull.target = target;
            self.world.wake_all();
        }
    }

    /// Lets go. The figure keeps its speed, so a drag becomes a fling.
    pub fn release(&mut self, handle: Handle) {
        self.world.pulls.remove(&handle.0);
        self.ropes.retain(|rope| rope.0 != handle);
        self.world.wake_all();
    }

    /// Where the held point of the body is now.
    pub fn held_point(&self, handle: Handle) -> Option<Vec3> {
        let pull = self.world.pulls.get(&handle.0)?;
        Some((self.world.bodies[pull.body].point(pull.anchor) * f64::from(self.anatomy.metre)).as_vec3())
    }
}
