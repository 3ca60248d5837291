//! Taking hold of figures, and throwing things at them.

use std::sync::Arc;

use glam::Vec3;

use super::ids::{FigureId, Handle};
use super::world::RagdollWorld;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within};
use crate::math::is_in_range;
use crate::skeleton::JointId;
use crate::verlet::{Body, ContactSphere, Group, Pull, Shape, Spring};

/// How quickly a grabbed figure follows, and a pinned one is held.
const GRAB_RATE_RAD_S: f32 = 30.0;
const PIN_RATE_RAD_S: f32 = 200.0;
/// A grab pulls with at most this acceleration of the whole figure, in figure lengths a second squared.
const MAX_GRAB: f32 = 50.0;
/// After so many, the oldest ball is taken away.
const MAX_BALLS: usize = 8;
/// A medicine ball's.
const BALL_DENSITY_KG_M3: f32 = 900.0;
/// A solid sphere's inertia over its mass times its squared radius.
const BALL_GYRATION: f32 = 0.4;
/// The solver's margins for a ball are those of a figure so many metres long.
const BALL_SCALE_M: f32 = 1.8;
const MAX_FLIGHT_S: f32 = 60.0;

impl RagdollWorld {
    /// Takes hold of the part that `joint` moves, at `position`, to [`drag`](Self::drag) it about.
    pub fn grab(&mut self, figure: FigureId, joint: JointId, position: Vec3) -> Result<Handle> {
        let max_force = self.parts(figure).map(|(_, group)| MAX_GRAB * group.size * group.mass())?;
        self.attach(figure, joint, position, GRAB_RATE_RAD_S, |pull| Pull { max_force, ..pull })
    }

    /// Nails that part in place. It can still turn about the nail.
    pub fn pin(&mut self, figure: FigureId, joint: JointId, position: Vec3) -> Result<Handle> {
        self.attach(figure, joint, position, PIN_RATE_RAD_S, |pull| pull)
    }

    /// Ties that part to `hook` with a rope that is just taut.
    pub fn hang(&mut self, figure: FigureId, joint: JointId, position: Vec3, hook: Vec3) -> Result<Handle> {
        let (slack, target) = (hook.distance(position), hook.as_dvec3());
        ensure!(slack.is_normal(), "a rope needs a length");
        self.attach(figure, joint, position, PIN_RATE_RAD_S, |pull| Pull {
            slack,
            target,
            previous_target: target,
            ..pull
        })
    }

    fn attach(
        &mut self,
        figure: FigureId,
        joint: JointId,
        position: Vec3,
        rate: f32,
        finish: impl Fn(Pull) -> Pull,
    ) -> Result<Handle> {
        ensure!(is_in_range(position), "the position is not a finite number");
        self.serial += 1;
        let (handle, target) = (Handle { figure, serial: self.serial }, position.as_dvec3());
        let (figure, group) = self.parts_mut(figure)?;
        ensure!(joint.index() < figure.asset.skeleton.len(), NotFound: "there is no such joint");
        let at = figure.asset.carrier(joint);
        let anchor = group.bodies[at].orientation.conjugate() * (target - group.bodies[at].position).as_vec3();
        group.pulls.push(finish(Pull::new(at, anchor, target, Spring::critical(group.mass(), rate))));
        figure.handles.push(handle);
        group.wake();
        Ok(handle)
    }

    /// Which of its figure's pulls a handle is.
    fn pull_of(&self, handle: Handle) -> Result<usize> {
        let found = self.parts(handle.figure)?.0.handles.iter().position(|&own| own == handle);
        found.ok_or_else(|| Error::of(ErrorKind::NotFound, "the hold has been released"))
    }

    /// Moves a grab, a pin or a rope's hook to `position` over the next step.
    pub fn drag(&mut self, handle: Handle, position: Vec3) -> Result<()> {
        ensure!(is_in_range(position), "the position is not a finite number");
        let at = self.pull_of(handle)?;
        let (_, group) = self.parts_mut(handle.figure)?;
        if std::mem::replace(&mut group.pulls[at].target, position.as_dvec3()) != position.as_dvec3() {
            group.wake();
        }
        Ok(())
    }

    /// Lets go. The figure keeps its speed, so a drag becomes a fling.
    pub fn release(&mut self, handle: Handle) -> Result<()> {
        let at = self.pull_of(handle)?;
        let (figure, group) = self.parts_mut(handle.figure)?;
        figure.handles.remove(at);
        group.pulls.remove(at);
        group.wake();
        Ok(())
    }

    /// Where the held point of the body is now.
    pub fn held_point(&self, handle: Handle) -> Result<Vec3> {
        let (at, (_, Group { bodies, pulls, .. })) = (self.pull_of(handle)?, self.parts(handle.figure)?);
        Ok(bodies[pulls[at].body].point(pulls[at].anchor).as_vec3())
    }

    /// Throws a ball of `mass` kilograms from one position so that it passes through another, at about `speed` m/s. A world
    /// keeps its last eight balls.
    pub fn throw(&mut self, from: Vec3, to: Vec3, mass: f32, speed: f32) -> Result<()> {
        ensure_within("a thrown mass in kilograms", mass, 1e-3, 1e6)?;
        ensure_within("a throw's speed in m/s", speed, 0.1, 100.0)?;
        let seconds = from.distance(to) / speed;
        ensure!(
            seconds.is_normal() && seconds < MAX_FLIGHT_S,
            "a throw needs two different positions, not too far apart"
        );
        let (radius, mut spheres) = ((mass / BALL_DENSITY_KG_M3 * 0.75 / std::f32::consts::PI).cbrt(), Vec::new());
        let (shape, sphere) =
            (Shape { ends: [Vec3::ZERO; 2], radius }, ContactSphere { centre: Vec3::ZERO, radius, meets_floor: true });
        let mut ball =
            Body::new(from.as_dvec3(), [mass, BALL_GYRATION * mass * radius * radius], shape, &[sphere], &mut spheres);
        ball.velocity = (to - from) / seconds - 0.5 * seconds * self.solver.gravity;
        if self.balls.len() == MAX_BALLS {
            self.solver.remove_group(self.balls.remove(0));
        }
        let slot = self.add_group(Group::new(BALL_SCALE_M, vec![ball], spheres, Vec::new(), Arc::default()));
        self.balls.push(slot);
        Ok(())
    }

    /// The centre and the radius of each thrown ball.
    pub fn balls(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let balls = self.balls.iter().flat_map(|&slot| &self.solver.groups[slot]).map(|group| &group.bodies[0]);
        balls.map(|ball| (ball.position.as_vec3(), ball.shape.radius))
    }
}
