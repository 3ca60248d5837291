//! A figure that stands, walks, runs and plays moves, is knocked down and gets up.

use std::sync::Arc;

use glam::Vec3;

use super::animator::Animator;
use super::gait::{Gait, Pace, State};
use super::moves::{MoveLibrary, MoveSettings, Repertoire};
use super::playback::{Mask, Play};
use super::react::{Reflexes, Temperament};
use super::residual::{Residual, posture_of};
use crate::clip::Event;
use crate::error::{Result, ensure};
use crate::math::Placement;
use crate::math::geometry::heading_of;
use crate::ragdoll::{Controller, Drive, FigureState, RagdollAsset, Surroundings};
use crate::skeleton::Pose;

/// It has arrived within this many leg lengths.
const ARRIVAL: f32 = 0.12;
const BRAKING_M_S2: f32 = 1.5;
/// It gives up its destination if it comes no nearer for this time, as it does at a wall.
const PATIENCE_S: f32 = 2.0;
/// A figure is on its feet if its hips' up rises this much, and they are within so many leg lengths of standing height.
const MIN_UPRIGHTNESS: f32 = 0.8;
const MAX_HIP_ERROR: f32 = 0.35;
/// It leaves the pose that it was found standing in over this time.
const ENTRY_S: f32 = 0.35;

/// Stands, walks, runs and jumps on any number of legs, keeps its feet on slopes and stairs, and plays any of its moves. A blow
/// staggers it, and after a hard one it falls and gets up. Positions are in the world, in metres.
#[derive(Debug, Clone)]
pub struct Walker {
    #[doc(hidden)]
    pub animator: Animator,
    /// Where it is going, and how fast.
    #[doc(hidden)]
    pub destination: Option<(Vec3, f32)>,
    /// The nearest that it has been to that, and the seconds since.
    nearest: (f32, f32),
    reflexes: Reflexes,
    residual: Option<Residual>,
}

impl Walker {
    /// Standing on the ground at `position`, and facing along `forward`, with the built-in moves. Spawn its figure in
    /// [`pose`](Self::pose), at [`placement`](Self::placement).
    pub fn new(asset: &RagdollAsset, surroundings: Surroundings, position: Vec3, forward: Vec3) -> Self {
        Repertoire::new(asset, &MoveLibrary::default(), MoveSettings::default())
            .and_then(|moves| Self::with_moves(&moves, surroundings, position, forward))
            .expect("every body can stand and go by the built-in moves")
    }

    /// The same with these moves, which a crowd should share. It fails if they have no idle or no gaits for its body.
    pub fn with_moves(
        moves: &Arc<Repertoire>,
        surroundings: Surroundings,
        position: Vec3,
        forward: Vec3,
    ) -> Result<Self> {
        let animator = Animator::new(moves.clone(), surroundings, position, heading_of(forward))?;
        Ok(Self {
            reflexes: Reflexes::new(&animator, None, 0),
            animator,
            destination: None,
            nearest: (f32::INFINITY, 0.0),
            residual: None,
        })
    }

    /// For a figure in any pose. One that is not on its feet gets up when it has come to rest.
    pub fn taking_over(figure: &FigureState, moves: &Arc<Repertoire>) -> Result<Self> {
        let (rig, mut pose) = (&*moves.rig, Pose::default());
        ensure!(figure.asset().skeleton().len() == rig.skeleton.len(), "the moves are of another figure");
        figure.pose_into(Placement::IDENTITY, &mut pose);
        let posture = posture_of(rig, &pose, Placement::IDENTITY);
        let (hips, pelvis) = (posture.pelvis(rig), posture.rotation(rig.plan.hips()));
        let (ground, forward) = (hips - Vec3::Y * rig.hip_height / 2.0, (pelvis * Vec3::X).cross(Vec3::Y));
        let mut walker = Self::with_moves(moves, figure.surroundings(), ground, forward)?;
        let hip_error = (hips.y - walker.animator.poser.posture.pelvis(rig).y).abs() / rig.leg_length;
        if (pelvis * Vec3::Y).y > MIN_UPRIGHTNESS && hip_error < MAX_HIP_ERROR {
            walker.animator.leave(&posture, ENTRY_S);
        } else {
            walker.reflexes.take_over(&mut walker.animator, figure);
        }
        Ok(walker)
    }

    /// Makes every move keep what `pose`, in which it stands now, has beyond its goals, such as the grip of each finger.
    #[doc(hidden)]
    pub fn keep_details_of(&mut self, pose: Pose) {
        let placement = self.animator.placement();
        self.residual = Some(Residual::new(&mut self.animator, pose, placement));
    }

    /// Puts it at the start of a move at once, with no blend from what it was doing.
    #[doc(hidden)]
    pub fn cue(&mut self, surroundings: Surroundings, name: &str, is_mirrored: bool) -> Result<()> {
        self.play_with(name, Play { is_mirrored, ..Play::default() })?;
        self.animator.stand(surroundings, self.position(), self.animator.stepper.heading);
        self.residual.iter_mut().for_each(|residual| residual.apply(&mut self.animator, 1.0, None));
        Ok(())
    }

    /// Takes a step with no figure, so that a gait is under way before one is spawned.
    #[doc(hidden)]
    pub fn rehearse(&mut self, surroundings: Surroundings) {
        self.animator.advance(surroundings);
        self.animator.pose(surroundings);
        self.animator.finish(surroundings);
        self.residual.iter_mut().for_each(|residual| residual.apply(&mut self.animator, 1.0, None));
    }

    /// Where its model space is in the world. That goes with it, so its pose is as on a treadmill.
    pub fn placement(&self) -> Placement {
        self.animator.placement()
    }

    fn write(&self, pose: &mut Pose) {
        match &self.residual {
            Some(residual) => residual.write(&self.animator, 1.0, pose),
            None => self.animator.poser.write(self.placement(), pose),
        }
    }

    /// The pose that it wants now, in that space.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose::default();
        self.write(&mut pose);
        pose
    }

    /// The ground below its hips.
    pub fn position(&self) -> Vec3 {
        self.animator.anchor().position
    }

    /// Changes how it takes a blow.
    pub fn set_temperament(&mut self, temperament: Temperament) -> Result<()> {
        temperament.validate().map(|()| self.reflexes.set_temperament(temperament))
    }

    /// What it is doing.
    pub fn state(&self) -> State {
        self.reflexes.state(&self.animator)
    }

    /// The speed that suits its legs at this pace, in m/s.
    pub fn usual_speed(&self, pace: Pace) -> f32 {
        self.animator.usual_speed(pace, Vec3::Z)
    }

    /// Changes how it walks.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        self.animator.set_gait(gait)
    }

    /// Makes it go at this velocity: it runs if that is fast, and stops if it is zero.
    pub fn steer(&mut self, velocity: Vec3) {
        (self.animator.intent.velocity, self.destination) =
            (if velocity.is_finite() { velocity } else { Vec3::ZERO }, None);
    }

    /// Makes it face one way wherever it goes, so that it strafes or backs away. With none it faces where it goes.
    pub fn face(&mut self, direction: Option<Vec3>) {
        self.animator.intent.heading = direction.filter(|direction| direction.is_finite()).map(heading_of);
    }

    /// Makes it go straight to `position`, and stop there, or at what it cannot climb.
    pub fn go_to(&mut self, position: Vec3, speed: f32) {
        self.destination = (position.is_finite() && speed > 0.0).then_some((position, speed));
        self.nearest = (f32::INFINITY, 0.0);
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.animator.intent.is_crouching, is_on) != is_on && self.is_free() {
            self.animator.stop();
        }
    }

    /// Makes it jump once.
    pub fn jump(&mut self) {
        if self.is_free() {
            self.animator.jump();
        }
    }

    /// Whether it stands with nothing to do, and has got over any blow.
    pub fn is_at_ease(&self) -> bool {
        let is_going = self.destination.is_some() || self.animator.intent.velocity != Vec3::ZERO;
        !is_going && self.state() == State::Standing && self.playing().is_none() && self.reflexes.has_recovered()
    }

    /// Whether it is on its feet, and so can be told what to do.
    fn is_free(&self) -> bool {
        self.reflexes.is_upright() && self.state() != State::Jumping
    }

    /// Plays a move by name, blending from what it is doing. A loop goes on until [`stop`](Self::stop) or another move, and
    /// a gait is then its way to go at any speed. While it is down, getting up or gathering for a jump it plays nothing, and in
    /// the air only its upper body is free.
    pub fn play(&mut self, name: &str) -> Result<()> {
        self.play_with(name, Play::default())
    }

    /// The same, with a mask or a target.
    pub fn play_with(&mut self, name: &str, play: Play) -> Result<()> {
        let wanted = self.animator.moves.get(name, play.is_mirrored)?;
        if self.is_free() {
            self.animator.play(wanted, play);
        } else if self.animator.is_in_the_air() && self.reflexes.is_upright() && !wanted.loops && !wanted.travels {
            self.animator.play(wanted, Play { mask: Some(Mask::UpperBody), ..play });
        }
        Ok(())
    }

    /// Moves the target of the move that it is playing, for one that does not keep still.
    pub fn aim_at(&mut self, target: Vec3) {
        self.animator.aim_at(target);
    }

    /// Drops whatever move it is playing, and goes back to its idle and its usual gaits.
    pub fn stop(&mut self) {
        if self.is_free() {
            self.animator.stop();
        }
    }

    /// The name of the move that it is playing once, until that has ended.
    pub fn playing(&self) -> Option<&str> {
        self.animator.action().map(|action| action.name.as_str())
    }

    fn head_for_destination(&mut self) {
        let Some((position, speed)) = self.destination else { return };
        let stepper = &self.animator.stepper;
        let (direction, distance) = (position - stepper.root).with_y(0.0).normalize_and_length();
        let stopping = stepper.velocity.length_squared() / (4.0 * BRAKING_M_S2);
        let slack = ARRIVAL * self.animator.rig().leg_length;
        let is_held_up = distance > self.nearest.0 - slack
            && self.is_free()
            && self.state() != State::Recovering
            && self.playing().is_none();
        self.nearest = if is_held_up { (self.nearest.0, self.nearest.1 + super::STEP) } else { (distance, 0.0) };
        let has_arrived =
            distance < slack + stopping || (self.nearest.1 > PATIENCE_S && self.nearest.1 * speed > 2.0 * slack);
        self.animator.intent.velocity =
            if has_arrived { Vec3::ZERO } else { direction * speed.min((2.0 * BRAKING_M_S2 * distance).sqrt()) };
        self.destination = self.destination.filter(|_| !has_arrived);
    }
}

impl Controller for Walker {
    fn update(&mut self, figure: &FigureState, drive: &mut Drive) {
        self.head_for_destination();
        self.reflexes.step(&mut self.animator, figure, drive);
        self.residual.iter_mut().for_each(|residual| residual.apply(&mut self.animator, 1.0, None));
        drive.placement = self.placement();
        self.write(&mut drive.target);
    }

    fn skip(&mut self, figure: &FigureState) -> bool {
        let can_skip = self.reflexes.has_recovered() && self.animator.can_skip();
        if can_skip {
            self.head_for_destination();
            self.animator.skip(figure.surroundings());
        }
        can_skip
    }

    fn is_at_ease(&self) -> bool {
        Walker::is_at_ease(self)
    }

    fn fits(&self, asset: &RagdollAsset) -> bool {
        asset.skeleton().len() == self.animator.rig().skeleton.len()
    }

    fn events(&self) -> &[Event] {
        &self.animator.events
    }
}
