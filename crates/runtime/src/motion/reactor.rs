//! One reaction, from whatever a figure was doing and back to it.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::STEP;
use super::animator::Animator;
use super::gait::{Stance, State};
use super::moves::{MoveLibrary, MoveSettings, Repertoire};
use super::react::{Outcome, Reflexes, Temperament};
use super::residual::{Residual, posture_of};
use super::spring::{Response, Spring};
use crate::body::{Leg, LimbChain};
use crate::error::{Result, ensure};
use crate::math::geometry::{heading_of, smoothstep};
use crate::ragdoll::{Controller, Drive, FigureId, FigureState, RagdollAsset, RagdollWorld};
use crate::skeleton::Pose;

/// How it leaves its first pose, and comes back to it.
const LEAVING: Response = Response { rate: 18.0, damping: 1.0 };
const RETURNING: Response = Response { rate: 8.0, damping: 1.0 };
/// It is on its feet if its hips' up rises this much, and they have this share of their standing height.
const MIN_UPRIGHTNESS: f32 = 0.35;
const MIN_HIP_HEIGHT: f32 = 0.3;
/// A hard shove takes away this share of its first pose.
const UPSET: f32 = 0.75;
/// Whatever is left of a reaction at its end fades in this many of a person's seconds.
const ENDING: f32 = 0.3;
/// The end starts once it shows this share of its first pose. A new blow undoes the end so many times as fast.
const RETURNED: f32 = 0.9;
const RESTART_RATE: f32 = 4.0;
/// Above this many of its units of speed it is on the move, and its feet are not where it would stand.
const MOVING: f32 = 0.15;
/// One that stands firm sways at this many of those units at most.
const FIRM_DRIFT: f32 = 0.1;
/// No figure stays up under a blow of more of those units than this.
const MAX_STAGGER: f32 = 2.0;

/// Makes a figure take the blows that it is given as a living body would. Unless it dies, it ends in the pose that it
/// began in, and its [`placement`](RagdollWorld::placement) has moved to wherever it then stands.
#[derive(Debug, Clone)]
pub struct Reactor {
    animator: Animator,
    reflexes: Reflexes,
    start: Residual,
    /// Where its feet were at first, if it was on them.
    stances: Option<Vec<Stance>>,
    /// From 0 to 1: how much of its first pose it shows, and how far it has ended in exactly that.
    kept: Spring<f32>,
    ended: f32,
}

impl Reactor {
    /// From the pose and the speed that `figure` has now. Give it to the figure, and then
    /// [`push`](RagdollWorld::push) that. Each `seed` acts it differently.
    pub fn new(world: &RagdollWorld, figure: FigureId, outcome: Outcome, seed: u64) -> Result<Self> {
        let moves = Repertoire::new(world.figure(figure)?.asset(), &MoveLibrary::default(), MoveSettings::default())?;
        Self::with_moves(&moves, world, figure, outcome, seed)
    }

    /// The same with these moves. A game that keeps them does not fit the falls and the get-ups again for each blow.
    pub fn with_moves(
        moves: &Arc<Repertoire>,
        world: &RagdollWorld,
        figure: FigureId,
        outcome: Outcome,
        seed: u64,
    ) -> Result<Self> {
        let (state, placement, mut pose) = (world.figure(figure)?, world.placement(figure)?, Pose::default());
        ensure!(state.asset().skeleton().len() == moves.rig.skeleton.len(), "the moves are of another figure");
        state.pose_into(placement, &mut pose);
        let (rig, surroundings) = (&*moves.rig, state.surroundings());
        let posture = posture_of(rig, &pose, placement);
        let [pelvis, chest] = [rig.plan.hips(), rig.plan.chest()].map(|joint| posture.rotation(joint));
        let (hips, heading) = (posture.pelvis(rig), heading_of((pelvis * Vec3::X + chest * Vec3::X).cross(Vec3::Y)));
        let stance = |leg: &Leg| {
            let undone = Quat::from_rotation_y(-heading);
            let across = leg
                .end
                .filter(|_| rig.plan.is_upright)
                .map_or(Vec3::X, |foot| undone * posture.rotation(foot) * Vec3::X);
            let place = (undone * (posture.bottom(rig, leg) - hips)).with_y(0.0);
            Stance { place, turn: heading_of(across.cross(Vec3::Y)).clamp(-1.0, 1.0) }
        };
        let (ground, stances) =
            (hips - Vec3::Y * rig.hip_height / 2.0, rig.feet().iter().map(stance).collect::<Vec<_>>());
        let mut animator = Animator::new(moves.clone(), surroundings, ground, heading)?;
        let is_upright = (pelvis * Vec3::Y).y > MIN_UPRIGHTNESS
            && hips.y - animator.stepper.root.y >= MIN_HIP_HEIGHT * rig.hip_height;
        ensure!(
            is_upright || outcome != Outcome::Stagger,
            "it cannot stagger, as it is not on its feet; try a knockdown or a death"
        );
        let usual = std::mem::replace(&mut animator.stepper.stances, stances.clone());
        (animator.is_still, animator.intent.heading) = (true, Some(heading));
        animator.stand(surroundings, ground, heading);
        let start = Residual::new(&mut animator, pose, placement);
        let (mut reflexes, velocity) = (Reflexes::new(&animator, Some(outcome), seed), state.velocity().with_y(0.0));
        if !is_upright {
            reflexes.take_over(&mut animator, &state);
        } else if velocity.length() > MOVING * rig.speed_unit {
            (animator.stepper.velocity, animator.stepper.stances) = (velocity, usual);
        }
        let (stances, kept) = (is_upright.then_some(stances), Spring { value: 1.0, velocity: 0.0 });
        Ok(Self { animator, reflexes, start, stances, kept, ended: 0.0 })
    }

    /// Changes how it takes a blow.
    pub fn set_temperament(&mut self, temperament: Temperament) -> Result<()> {
        temperament.validate().map(|()| self.reflexes.set_temperament(temperament))
    }

    /// Makes it take blows with its feet where they are.
    #[doc(hidden)]
    pub fn stand_firm(&mut self) {
        self.reflexes.max_drift = FIRM_DRIFT;
    }

    /// What it is doing.
    pub fn state(&self) -> State {
        self.reflexes.state(&self.animator)
    }

    /// The hardest blow that it can take on its feet, in m/s.
    #[doc(hidden)]
    pub fn max_stagger(&self) -> f32 {
        MAX_STAGGER * self.animator.rig().speed_unit
    }

    /// What its body keeps it from doing, as sentences.
    pub fn shortcomings(&self) -> Vec<String> {
        let (rig, is_stiff) = (self.animator.rig(), |limb: &LimbChain| !limb.has_hinge());
        let (is_person, has_no_knees) =
            (rig.is_person(), !rig.feet().is_empty() && rig.feet().iter().all(|leg| is_stiff(leg)));
        let cases = [
            (rig.feet().is_empty(), "it has no legs to stand on, so it sways and sinks, and takes no steps"),
            (!is_person && has_no_knees, "its legs have no knees, so it steps, falls and rises with them straight"),
            (
                is_person && has_no_knees,
                "its legs have no knees, so it steps and falls with them straight, and hops to its feet",
            ),
            (
                is_person && rig.arms.is_empty(),
                "it has no arms, so it cannot break a fall with its hands or hold a wound",
            ),
            (
                is_person && !rig.arms.is_empty() && rig.arms.iter().all(|arm| is_stiff(arm)),
                "its arms have no elbows, so it cannot break a fall with them or hold a wound",
            ),
        ];
        cases.into_iter().filter(|case| case.0).map(|case| case.1.to_owned()).collect()
    }
}

impl Controller for Reactor {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        let Self { animator, reflexes, start, stances, kept, ended } = self;
        let (quickness, speed_unit) = (animator.rig().quickness(), animator.rig().speed_unit);
        let is_at_rest = animator.stepper.velocity == Vec3::ZERO;
        if let Some(stances) = stances.as_ref().filter(|_| is_at_rest && (reflexes.is_calm() || !reflexes.is_upright()))
        {
            animator.stepper.stances.clone_from(stances);
        }
        reflexes.step(animator, state, drive);
        if reflexes.is_upright() && stances.is_some() {
            let upset = UPSET * reflexes.force() + animator.stepper.velocity.length() / speed_unit;
            match reflexes.is_calm() && is_at_rest {
                true => kept.follow(1.0, RETURNING, quickness),
                false => kept.follow((1.0 - upset).max(0.0), LEAVING, quickness),
            };
            start.apply(animator, kept.value, reflexes.busy_arm());
        } else {
            (*kept, animator.stepper.velocity, animator.intent.heading) = (Spring::default(), Vec3::ZERO, None);
        }
        let is_over =
            reflexes.has_recovered() && animator.stepper.is_settled() && (kept.value > RETURNED || stances.is_none());
        *ended = (*ended + STEP * quickness / ENDING * if is_over { 1.0 } else { -RESTART_RATE }).clamp(0.0, 1.0);
        drive.placement = start.placement(animator);
        start.write(animator, kept.value, &mut drive.target);
        drive.target.blend(&start.pose, smoothstep(*ended) * f32::from(stances.is_some()));
    }

    fn fits(&self, asset: &RagdollAsset) -> bool {
        asset.skeleton().len() == self.animator.rig().skeleton.len()
    }

    fn events(&self) -> &[crate::clip::Event] {
        &self.animator.events
    }

    fn is_finished(&self, figure: &FigureState) -> bool {
        if self.reflexes.is_dead() { figure.is_asleep() } else { self.ended >= 1.0 }
    }
}
