//! The player of moves: it blends a stance, a gait and an action into one figure's goals, and takes those through to its posture.

use std::sync::Arc;

use glam::{FloatExt, Quat, Vec3};

use super::STEP;
use super::gait::{Cycle, Gait, Intent, Pace, Paces, State, Stepper, Terrain, usual_speed};
use super::goals::{Goals, Part};
use super::moves::{Move, Repertoire};
use super::overlap::Overlap;
use super::playback::{Mask, Play, Playback, aim, lay_over};
use super::poser::{Poser, pelvis_placement};
use crate::body::{Posture, Rig};
use crate::clip::Event;
use crate::error::Result;
use crate::math::geometry::ramp;
use crate::math::{EARTH_GRAVITY, Placement};
use crate::ragdoll::Surroundings;
use crate::skeleton::Pose;

// In a person's seconds.
/// One move gives way to another in this time.
const CROSSFADE_S: f32 = 0.22;
/// A masked move fades in and out in this time.
const MASK_FADE_S: f32 = 0.14;
/// Overlap dies away this near a join, so that moves meet in exactly one pose.
const SETTLING_S: f32 = 0.25;
/// A jump rises by this share of the legs' length, or of the figure's size if that is more.
const JUMP_OF_LEG: f32 = 0.45;
const JUMP_OF_FIGURE: f32 = 0.2;
/// Room for this many events in a step is made at the start, so that a step need not allocate.
const USUAL_EVENTS: usize = 16;

#[derive(Debug, Clone)]
pub struct Animator {
    pub moves: Arc<Repertoire>,
    pub gait: Gait,
    pub intent: Intent,
    pub stepper: Stepper,
    /// Of this step, in the space of the stepper's anchor.
    pub goals: Goals,
    pub poser: Poser,
    /// Those of the last step.
    pub events: Vec<Event>,
    /// Whether its stance holds its first pose.
    pub is_still: bool,
    pub(super) overlap: Overlap,
    cycle: Cycle,
    /// The loop that it is in, and the move that it plays over that.
    stance: Playback,
    action: Option<Playback>,
    /// Whether a move, and not the stepper, had its legs in the last step.
    was_keyed: bool,
    is_jumping: bool,
    /// The goals that it is fading from, and the share of that fade which is left.
    fading: Goals,
    fade_left: f32,
    fade_mask: Mask,
    /// The same for a posture that no goals describe, with the fade's seconds.
    leaving: Posture,
    leave_left: f32,
    leave_seconds: f32,
    /// Room for a masked move's goals.
    layer: Goals,
    footstep: Arc<str>,
    /// The steps that have been skipped since it was last posed.
    skipped: u32,
}

impl Animator {
    /// In its idle, on the ground at `position`.
    pub fn new(moves: Arc<Repertoire>, surroundings: Surroundings, position: Vec3, heading: f32) -> Result<Self> {
        let (rig, idle) = (moves.rig.clone(), moves.get("idle", false)?);
        let mut own = Self {
            gait: Gait { style: moves.settings.style, ..Gait::default() },
            intent: Intent::default(),
            stepper: Stepper::new(&rig, Paces::new(&moves)?),
            goals: Goals::new(&rig),
            events: Vec::with_capacity(USUAL_EVENTS),
            is_still: false,
            overlap: Overlap::new(&rig),
            cycle: Cycle::new(&rig),
            stance: Playback::new(idle.clone(), Mask::Whole),
            action: None,
            was_keyed: false,
            is_jumping: false,
            fading: Goals::new(&rig),
            fade_left: 0.0,
            fade_mask: Mask::Whole,
            leaving: Posture::new(&rig),
            leave_left: 0.0,
            leave_seconds: 1.0,
            layer: Goals::new(&rig),
            footstep: Event::FOOTSTEP.into(),
            skipped: 0,
            poser: Poser::new(rig),
            moves,
        };
        own.set_stance(idle);
        own.stand(surroundings, position, heading);
        Ok(own)
    }

    pub fn rig(&self) -> &Rig {
        &self.poser.rig
    }

    pub fn anchor(&self) -> Placement {
        self.stepper.anchor(self.rig())
    }

    /// The model space that goes with the figure, so that its pose there is as on a treadmill.
    pub fn placement(&self) -> Placement {
        let rotation = Quat::from_rotation_y(self.stepper.heading - self.stepper.twist - self.rig().heading());
        Placement { position: self.anchor().position - rotation * self.rig().home, rotation }
    }

    /// Puts it at rest on the ground at `position`, at the start of what it is playing, and poses it so.
    pub fn stand(&mut self, surroundings: Surroundings, position: Vec3, heading: f32) {
        let rig = self.poser.rig.clone();
        self.stepper.halt();
        self.stepper.stand(&rig, &Terrain::new(surroundings, &rig), position, heading);
        (self.fade_left, self.leave_left, self.is_jumping) = (0.0, 0.0, false);
        self.overlap.reset();
        self.set_goals(surroundings);
        self.pose(surroundings);
        self.finish(surroundings);
    }

    /// Changes how it walks. Its moves are fitted anew for another style.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate()?;
        if gait.style != self.moves.settings.style {
            let moves = self.moves.in_style(gait.style)?;
            let (paces, stance) = (Paces::new(&moves)?, moves.get(&self.stance.playing.name, false)?);
            (self.moves, self.stepper.paces) = (moves, paces);
            self.crossfade(Mask::Whole);
            self.set_stance(stance);
        }
        self.gait = gait;
        Ok(())
    }

    /// The speed in m/s that suits a pace, in a direction of figure space.
    pub fn usual_speed(&self, pace: Pace, direction: Vec3) -> f32 {
        let cycle = self.stepper.paces.gait(self.rig(), pace).gait.as_ref();
        cycle.map_or(0.0, |cycle| usual_speed(self.rig(), &cycle.parameters, direction))
    }

    fn crossfade(&mut self, mask: Mask) {
        self.fade_mask = if self.fade_left > 0.0 { mask.min(self.fade_mask) } else { mask };
        self.fading.clone_from(&self.goals);
        self.fade_left = 1.0;
    }

    /// Makes it come from `posture`, which is in the world, over so many of a person's seconds.
    pub(super) fn leave(&mut self, posture: &Posture, seconds: f32) {
        self.leaving.clone_from(posture);
        (self.leave_left, self.leave_seconds) = (1.0, seconds);
    }

    fn set_stance(&mut self, stance: Arc<Move>) {
        if stance.is_standing {
            stance.sample(0.0, &mut self.layer);
            self.stepper.set_stances(&self.poser.rig, &self.layer);
        }
        self.stance = Playback::new(stance, Mask::Whole);
    }

    /// Goes over to a move: a gait becomes its way to go, another loop its stance, and any other is played once.
    pub fn play(&mut self, wanted: Arc<Move>, play: Play) {
        let is_going = self.stepper.is_moving(self.rig()) || self.is_jumping;
        let mask = play.mask.unwrap_or(if is_going && !wanted.loops && !wanted.travels {
            Mask::UpperBody
        } else {
            Mask::Whole
        });
        if wanted.gait.is_some() {
            return self.stepper.paces.choose(Some(wanted));
        }
        self.crossfade(self.action.as_ref().map_or(mask, |action| mask.min(action.mask)));
        if wanted.loops && mask == Mask::Whole {
            self.action = None;
            self.set_stance(wanted);
        } else {
            self.action = Some(Playback {
                target: play.target.filter(|target| target.is_finite()),
                ..Playback::new(wanted, mask)
            });
        }
    }

    pub(super) fn aim_at(&mut self, target: Vec3) {
        self.action.iter_mut().filter(|_| target.is_finite()).for_each(|action| action.target = Some(target));
    }

    /// Plays the move of this name, if the figure has one. Returns whether it has.
    pub(super) fn try_play(&mut self, name: &str, mask: Mask) -> bool {
        let play = Play { mask: Some(mask), ..Play::default() };
        self.moves.get(name, false).map(|wanted| self.play(wanted, play)).is_ok()
    }

    /// Drops whatever it is playing, and goes back to its idle and its usual gaits.
    pub fn stop(&mut self) {
        let crouch = |name: &str| self.intent.is_crouching.then(|| self.moves.get(name, false).ok()).flatten();
        let (stance, gait) = (crouch("crouch-idle").or(self.moves.get("idle", false).ok()), crouch("crouch-walk"));
        self.stepper.paces.choose(gait);
        if self.action.is_some() || stance.as_ref().is_some_and(|stance| !Arc::ptr_eq(stance, &self.stance.playing)) {
            stance.into_iter().for_each(|stance| self.play(stance, Play::default()));
        }
    }

    /// Drops a move that has its legs, so that it can step.
    pub(super) fn interrupt(&mut self) {
        if self.leader().is_some() && !self.is_jumping {
            self.stop();
        }
    }

    /// Starts a jump. A figure that is moving skips the crouch.
    pub fn jump(&mut self) {
        if self.is_jumping || self.leader().is_some() {
            return;
        }
        if self.stepper.is_moving(self.rig()) {
            self.is_jumping = self.try_play("jump-air", Mask::Whole);
            self.take_off();
        } else {
            self.is_jumping = self.try_play("jump-start", Mask::Whole);
        }
    }

    /// Whether a jump has left the ground, and its push is over.
    pub(super) fn is_in_the_air(&self) -> bool {
        self.stepper.rising.is_some() && self.action.as_ref().is_none_or(|action| action.mask != Mask::Whole)
    }

    fn take_off(&mut self) {
        let height = (JUMP_OF_LEG * self.rig().leg_length).max(JUMP_OF_FIGURE * self.rig().size());
        self.stepper.rising = self.is_jumping.then(|| (2.0 * EARTH_GRAVITY * height).sqrt());
    }

    /// What has its legs, if the stepper has not.
    fn leader(&self) -> Option<&Playback> {
        let action = self.action.as_ref().filter(|action| action.mask == Mask::Whole);
        action.or(Some(&self.stance).filter(|stance| !stance.playing.is_standing))
    }

    /// The move that it is playing once or under a mask, until that has ended.
    pub fn action(&self) -> Option<&Move> {
        self.action.as_ref().filter(|action| action.playing.loops || !action.is_over()).map(|action| &*action.playing)
    }

    /// Whether it is in a move that is played once, or is still coming from a posture.
    pub(super) fn is_between_poses(&self) -> bool {
        self.action().is_some() || self.leave_left > 0.0
    }

    pub fn state(&self) -> State {
        match self.leader() {
            _ if self.is_jumping => State::Jumping,
            Some(_) => State::Acting,
            None => self.stepper.state,
        }
    }

    /// Takes one step, as far as the goals.
    pub fn advance(&mut self, surroundings: Surroundings) {
        self.move_on(surroundings);
        self.set_goals(surroundings);
    }

    /// Whether it can go on with no goals: its way over the ground does not depend on them.
    pub(super) fn can_skip(&self) -> bool {
        let travels = |leader: &Playback| leader.playing.travels || (leader.is_over() && !leader.playing.loops);
        !(self.leader().is_some_and(travels) || self.is_jumping) && self.was_keyed == self.leader().is_some()
    }

    /// Takes one step with no goals or pose.
    pub(super) fn skip(&mut self, surroundings: Surroundings) {
        self.move_on(surroundings);
        if !self.was_keyed {
            let rig = &*self.poser.rig;
            self.stepper.move_feet(rig, pelvis_placement(rig, &self.goals, self.stepper.anchor(rig)));
        }
        self.skipped += 1;
    }

    /// Since it was last posed.
    fn seconds_unposed(&self) -> f32 {
        (self.skipped + 1) as f32 * STEP
    }

    /// Moves its playbacks, its stepper and its fades on by one step.
    fn move_on(&mut self, surroundings: Surroundings) {
        let rig = self.poser.rig.clone();
        let terrain = Terrain::new(surroundings, &rig);
        self.events.clear();
        self.end_moves();
        let has_action = self.action.as_ref().is_some_and(|action| action.mask == Mask::Whole);
        self.action.iter_mut().for_each(|action| action.advance(&mut self.events));
        if !has_action && !self.is_still {
            self.stance.advance(&mut self.events);
        }
        if self.is_jumping && self.events.iter().any(|event| &*event.name == Event::TAKE_OFF) {
            self.take_off();
        }
        let is_keyed = self.leader().is_some();
        if let Some(leader) = self.leader() {
            let (is_steered, was_aloft) =
                (leader.playing.speed > 0.0 || self.is_jumping, self.stepper.rising.is_some());
            self.stepper.coast(&rig, &terrain, &self.gait, is_steered.then_some(&self.intent));
            if was_aloft && self.stepper.rising.is_none() {
                self.land();
            }
        } else {
            if self.was_keyed {
                self.stepper.stand(&rig, &terrain, self.anchor().position, self.stepper.heading);
            }
            let swinging =
                self.stepper.feet.iter().rev().fold(0u128, |bits, foot| bits << 1 | u128::from(foot.swing.is_some()));
            let phase = self.stepper.phase;
            self.stepper.step(&rig, &terrain, &self.gait, &self.intent);
            self.events.extend(self.stepper.paces.events(phase, self.stepper.phase).cloned());
            for (at, (foot, leg)) in self.stepper.feet.iter().zip(&rig.legs).enumerate().take(u128::BITS as usize) {
                if swinging >> at & 1 == 1 && foot.swing.is_none() {
                    self.events.push(Event {
                        name: self.footstep.clone(),
                        time: self.stepper.phase * self.stepper.cycle,
                        joint: leg.last(),
                    });
                }
            }
        }
        self.was_keyed = is_keyed;
        self.fade_left = (self.fade_left - STEP * rig.quickness() / CROSSFADE_S).max(0.0);
        self.leave_left = (self.leave_left - STEP * rig.quickness() / self.leave_seconds).max(0.0);
    }

    fn land(&mut self) {
        self.is_jumping = false;
        self.stop();
        self.try_play("jump-land", if self.intent.velocity == Vec3::ZERO { Mask::Whole } else { Mask::AboveLegs });
    }

    /// Goes on from an action that has ended to its loop, and from a loop that holds it in place if it is asked to go.
    fn end_moves(&mut self) {
        let is_done = |action: &mut Playback| {
            action.is_over() && !action.playing.loops && (action.mask != Mask::Whole || action.playing.to.is_some())
        };
        if let Some(to) = self
            .action
            .take_if(is_done)
            .filter(|action| action.mask == Mask::Whole)
            .and_then(|action| action.playing.to.clone())
        {
            self.set_stance(to);
            if self.intent.is_crouching && !self.is_jumping {
                self.stop();
            }
        }
        let is_held = !self.stance.playing.is_standing && self.stance.playing.speed == 0.0 && !self.is_jumping;
        if is_held && self.action.is_none() && self.intent.velocity != Vec3::ZERO {
            self.stop();
        }
    }

    fn set_goals(&mut self, surroundings: Surroundings) {
        let seconds = self.seconds_unposed();
        let Self { stepper, goals, poser, action, stance, layer, .. } = self;
        let rig = &*poser.rig;
        let whole = action.as_mut().filter(|action| action.mask == Mask::Whole);
        let is_keyed = whole.is_some() || !stance.playing.is_standing;
        let lead = whole.unwrap_or(stance);
        lead.playing.sample(lead.time(), goals);
        if lead.playing.travels {
            let (root, turn) = (goals.root.placement(rig), goals.root.turn.to_radians());
            let place = root.position.with_y(0.0);
            stepper.carry(rig, Quat::from_rotation_y(-lead.turned) * (place - lead.travelled), turn - lead.turned);
            (lead.travelled, lead.turned) = (place, turn);
            goals.move_anchor(rig, Placement { position: place, ..root });
        }
        if !is_keyed {
            self.cycle.write(rig, stepper, &self.gait, seconds, goals);
        } else if stepper.rising.is_none() {
            follow_ground(rig, &Terrain::new(surroundings, rig), stepper.anchor(rig), goals);
        }
        if let Some(action) = action.as_ref().filter(|action| action.mask != Mask::Whole) {
            action.playing.sample(action.time(), layer);
            let share = if action.playing.loops {
                1.0
            } else {
                ramp(action.seconds_left() * rig.quickness(), 0.0, MASK_FADE_S)
            };
            lay_over(rig, layer, action.mask, share, goals);
        }
        action.iter().for_each(|action| aim(rig, action, stepper.anchor(rig), goals));
        if self.fade_left > 0.0 {
            // Feet that the stepper has planted stay where they are.
            let keeps_feet = !is_keyed && stepper.activity > 0.5;
            goals.blend(&self.fading, |part| {
                if !self.fade_mask.covers(part) || (keeps_feet && matches!(part, Part::Leg(_))) {
                    0.0
                } else {
                    self.fade_left.powi(2)
                }
            });
        }
    }

    /// From 0 at a join to 1 away from any.
    fn looseness(&self) -> f32 {
        let lead = self.leader().unwrap_or(&self.stance);
        let to_join = if lead.playing.loops { lead.seconds_left().min(lead.time()) } else { lead.seconds_left() };
        let stance = ramp(to_join * self.rig().quickness(), 0.0, SETTLING_S).max(f32::from(self.is_still));
        let gait = self.stepper.paces.blend().map(|(gait, _, weight)| gait.overlap * weight).sum();
        (stance * lead.playing.overlap).lerp(gait, self.stepper.activity)
    }

    /// Takes the goals to a posture, with its overlap.
    pub fn pose(&mut self, surroundings: Surroundings) {
        let (rig, anchor, looseness) = (self.poser.rig.clone(), self.anchor(), self.looseness());
        self.poser.pose(&self.goals, anchor, Terrain::new(surroundings, &rig).heights(&rig, anchor.position.y));
        self.overlap.step(&rig, &self.goals, looseness, self.seconds_unposed(), &mut self.poser.posture);
        self.skipped = 0;
        if self.leave_left > 0.0 {
            self.poser.posture.blend(&rig, &self.leaving, crate::math::geometry::smoothstep(self.leave_left));
        }
    }

    /// Keeps the posture out of the ground.
    pub fn finish(&mut self, surroundings: Surroundings) {
        let (rig, level) = (self.poser.rig.clone(), self.stepper.root.y);
        self.poser.finish(Terrain::new(surroundings, &rig).heights(&rig, level));
    }

    /// Its posture as a pose, in a model space that is at `placement`.
    pub fn pose_in(&self, placement: Placement) -> Pose {
        let mut pose = Pose::default();
        self.poser.write(placement, &mut pose);
        pose
    }
}

/// Moves the keyed feet and the planted hands up or down to the ground that is under them.
fn follow_ground(rig: &Rig, terrain: &Terrain, anchor: Placement, goals: &mut Goals) {
    for (goal, leg) in goals.legs.iter_mut().zip(rig.feet()).filter(|(goal, _)| goal.free < 1.0) {
        let (ground, normal) = terrain.under(anchor.to_world(goal.place(rig, leg).with_y(0.0)));
        let (rise, normal) = (ground.y - anchor.position.y, anchor.rotation.conjugate() * normal);
        if rise.abs() < terrain.highest_step {
            (goal.up, goal.slope_x, goal.slope_z) = (goal.up + rise / rig.leg_length, normal.x, normal.z);
        }
    }
    for goal in goals.arms.iter_mut().filter(|goal| goal.reach > 0.0) {
        goal.y += terrain.under(anchor.to_world(goal.wrist().with_y(0.0))).0.y - anchor.position.y;
    }
}
