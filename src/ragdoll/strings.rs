//! Moving a ragdoll as a puppet is moved, by forces on its parts, and throwing things at it.

use glam::{DVec3, Vec3};

use super::figure::{Figure, strength_of};
use super::launch::turn_between;
use super::{Physics, Ragdoll};
use crate::error::{Result, ensure};
use crate::skeleton::{JointId, Limb, Pose};
use crate::verlet::{Body, Probe, Pull, Shape, Spring};

/// Hips, head and feet.
pub(super) const STRINGS: usize = 4;
/// The keys of strings start here, well clear of those of grabs and pins.
const FIRST_KEY: usize = usize::MAX / 2;
/// How far a held foot trembles: as a share of the figure's size, and in radians.
const PLAY: [f32; 2] = [0.003, 0.05];
/// After so many, the oldest weight is thrown again.
const MAX_WEIGHTS: usize = 8;
/// In kg/m³: a medicine ball.
const WEIGHT_DENSITY: f64 = 900.0;

/// Pulls one part toward where the target pose has it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hold {
    pub joint: JointId,
    /// In model space at rest.
    pub point: Vec3,
    /// How quickly it would bring `mass` there, in rad/s.
    pub rate: f32,
    pub mass: f32,
    /// It turns the part as if that mass were this many metres from the axis.
    pub lever: f32,
    /// In newtons, and newton-metres.
    pub most_force: f32,
    pub most_torque: f32,
    /// The leg that it is the foot of, and the knee's axis in model space at rest.
    pub leg: Option<(Limb, Vec3)>,
}

#[derive(Debug, Default)]
pub(crate) struct Strings {
    pub holds: [Option<Hold>; STRINGS],
    /// An acceleration of every part that has muscle. Borne at the hips alone, a heavy head would wag.
    pub lift: Vec3,
}

impl Ragdoll {
    /// Sets a figure's muscles and strings for the next step. Returns how far each held point is
    /// from where it was wanted by now, in metres.
    pub(crate) fn puppet(
        &mut self,
        figure: usize,
        target: &Pose,
        muscles: &Physics,
        strings: &Strings,
    ) -> [Vec3; STRINGS] {
        let (skeleton, anatomy, world, figure) =
            (&*self.skeleton, &*self.anatomy, &mut self.world, &mut self.figures[figure]);
        figure.flex(world, (skeleton, anatomy), muscles, Some(target));
        figure.puppeted = Some((muscles.clone(), strings.holds));
        let is_held = strings.holds.iter().any(Option::is_some);
        world.set_posed(figure.group, is_held);
        if is_held {
            world.wake(figure.group);
        }
        let (model, first) = (skeleton.model_pose(target), world.bodies_of(figure.group).start);
        // A limit that is only a guess must not trip the figure up.
        for (at, &body) in world.joints_of(figure.group).zip(&anatomy.order[1..]) {
            world.joints[at].make_room(is_held && skeleton[anatomy.bodies[body].joint].is_inferred);
        }
        for (body, plan) in world.bodies[first..].iter_mut().zip(&anatomy.bodies) {
            body.lift = strings.lift.as_dvec3() * f64::from(strength_of(skeleton, muscles, plan.joint) > 0.0);
        }
        std::array::from_fn(|at| {
            let key = FIRST_KEY + figure.group * STRINGS + at;
            let (old, Some(hold)) = (world.pulls.remove(&key), strings.holds[at]) else { return Vec3::ZERO };
            let body = anatomy.body_of[hold.joint.index()].unwrap_or(anatomy.order[0]);
            let plan = &anatomy.bodies[body];
            let carried = |model| {
                skeleton.motion(model, plan.joint).transform_point3(hold.point).as_dvec3() / f64::from(anatomy.metre)
            };
            let (anchor, [rate, mass, lever]) = (
                carried(&figure.start_model) - figure.centres[body],
                [hold.rate, hold.mass, hold.lever].map(f64::from),
            );
            let mut pull = old.unwrap_or_else(|| Pull::new(first + body, anchor, carried(&model), Spring::default()));
            let error = pull.target - world.bodies[pull.body].point(pull.anchor);
            (pull.target, pull.spring) = (carried(&model), Spring::critical(mass, rate));
            (pull.most_force, pull.most_torque) = (f64::from(hold.most_force), f64::from(hold.most_torque));
            pull.turn =
                Some((turn_between(&figure.start_model, &model, plan), Spring::critical(mass * lever * lever, rate)));
            world.pulls.insert(key, pull);
            error.as_vec3()
        })
    }

    /// Closing the hair's gaps in a figure's joints moves its feet by as much, and they would seem
    /// to slide. This bends each leg back to its foot, and takes up the play in the string.
    pub(super) fn replant(&self, figure: &Figure, pose: &mut Pose) {
        let Some((_, holds)) = &figure.puppeted else { return };
        for (at, hold) in holds.iter().enumerate() {
            let pull = self.world.pulls.get(&(FIRST_KEY + figure.group * STRINGS + at));
            if let (Some(Hold { leg: Some((limb, hinge)), point, .. }), Some(pull)) = (hold, pull) {
                let (body, play) =
                    (&self.world.bodies[pull.body], f64::from(PLAY[0] * self.anatomy.size / self.anatomy.metre));
                let place = body.point(pull.anchor).move_towards(pull.target, play).as_vec3() * self.anatomy.metre;
                crate::ik::bend_to(&self.skeleton, pose, limb, (*point, *hinge), place);
                if let Some(foot) = limb.end.filter(|&foot| self.anatomy.body_at(foot).is_some()) {
                    let turn = pull.turn.map_or(body.orientation, |(wanted, _)| {
                        body.orientation.rotate_towards(wanted, f64::from(PLAY[1]))
                    });
                    let turn = turn.as_quat() * self.skeleton.turn(&figure.start_model, foot);
                    let model = self.skeleton.model_pose(pose);
                    self.skeleton.turn_by(pose, &model, foot, turn * self.skeleton.turn(&model, foot).inverse());
                }
            }
        }
        self.anatomy.reattach(&self.skeleton, pose);
    }

    /// The velocity that shoves and collisions have given a figure as a whole, since this was last asked.
    pub(crate) fn take_blow(&mut self, figure: usize) -> Vec3 {
        let bodies = self.world.bodies_of(self.figures[figure].group);
        let momentum: DVec3 = self.world.bodies[bodies].iter_mut().map(|body| std::mem::take(&mut body.blow)).sum();
        momentum.as_vec3() / self.anatomy.mass()
    }

    /// The speed of a figure's fastest body.
    pub(crate) fn top_speed(&self, figure: usize) -> f32 {
        let bodies = &self.world.bodies[self.world.bodies_of(self.figures[figure].group)];
        bodies.iter().map(|body| body.velocity().length()).fold(0.0, f64::max) as f32
    }

    /// Throws a ball of `mass` kilograms from one place so that it passes through another, at about `speed` m/s.
    pub fn throw(&mut self, from: Vec3, to: Vec3, mass: f32, speed: f32) -> Result<()> {
        super::ensure_within("a thrown mass in kilograms", mass, 1e-3, 1e6)?;
        super::ensure_within("a throw's speed in m/s", speed, 0.1, 100.0)?;
        let [from, to] = [from, to].map(|place| place.as_dvec3() / f64::from(self.anatomy.metre));
        let (seconds, mass) = (from.distance(to) / f64::from(speed), f64::from(mass));
        ensure!(seconds.is_normal() && seconds < 60.0, "a throw needs two different places, not too far apart");
        let radius = (mass / WEIGHT_DENSITY * 0.75 / std::f64::consts::PI).cbrt();
        let probe = Probe { centre: DVec3::ZERO, radius, meets_floor: true };
        let mut ball =
            Body::new(from, mass, 0.4 * mass * radius * radius, Shape { ends: [DVec3::ZERO; 2], radius }, vec![probe]);
        ball.add_velocity((to - from) / seconds - 0.5 * seconds * self.world.gravity, DVec3::ZERO);
        if self.weights.len() == MAX_WEIGHTS {
            self.weights.rotate_left(1);
            self.world.replace(self.weights[MAX_WEIGHTS - 1], ball);
        } else {
            self.weights.push(self.world.bodies.len());
            self.world.add_group(vec![ball], Vec::new(), &[]);
        }
        Ok(())
    }

    /// The centre and the radius of each thrown ball, in model units.
    pub fn weights(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let balls = self.weights.iter().map(|&body| &self.world.bodies[body]);
        balls.map(|ball| (ball.position.as_vec3() * self.anatomy.metre, ball.shape.radius as f32 * self.anatomy.metre))
    }
}
