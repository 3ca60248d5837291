//! Fitting a move's legs. A planted foot stays where it is until a key names it, and then steps there.

use glam::FloatExt;

use super::curve::{Ease, Key};
use super::fitting::Fitting;
use crate::clip::Event;
use crate::math::Placement;
use crate::motion::goals::{Channels, Goals, LegGoal, Part, Root, Row};
use crate::motion::poser::measure_leg;

// In leg lengths.
/// A foot below this is on the ground.
const GROUNDED: f32 = 0.02;
/// A foot that moves less than this slides, or pivots.
const MIN_STEP: f32 = 0.05;
/// A step is lifted by this share of its length, within these heights.
const LIFT_SHARE: f32 = 0.3;
const MIN_LIFT: f32 = 0.05;
const MAX_LIFT: f32 = 0.14;

/// A key on the way of a step: the shares of its time, of its way and of its lift, and the heel's pitch in degrees.
struct StepKey {
    time: f32,
    way: f32,
    lift: f32,
    pitch: f32,
}

const STEP_KEYS: [StepKey; 2] = [
    StepKey { time: 0.3, way: 0.14, lift: 1.0, pitch: 16.0 },
    StepKey { time: 0.72, way: 0.86, lift: 0.8, pitch: -4.0 },
];

fn is_planted(goal: &LegGoal) -> bool {
    goal.up < GROUNDED && goal.free < 0.5
}

/// `goal`, of leg number `at`, counted from an anchor at `placement`.
fn reanchored(fitting: &Fitting, at: usize, goal: LegGoal, placement: Placement) -> LegGoal {
    let mut goals = Goals::new(fitting.rig);
    goals.legs[at] = goal;
    goals.move_anchor(fitting.rig, placement);
    goals.legs[at]
}

/// Adds a key, and a step to it if the foot is planted elsewhere before it.
fn arrive(fitting: &mut Fitting, at: usize, key: Key) {
    let (to, track) = (LegGoal::from_row(&key.value), &mut fitting.tracks[Part::Leg(at).index()]);
    let before = track.0.last().filter(|last| last.time < key.time).copied();
    track.set(key);
    let Some((start, from)) = before.map(|before| (before.time, LegGoal::from_row(&before.value))) else { return };
    let length = (to.out - from.out).hypot(to.ahead - from.ahead);
    let is_step = is_planted(&from) && is_planted(&to) && length > MIN_STEP && fitting.variant.leg_length.is_none();
    for step in STEP_KEYS.iter().filter(|_| is_step) {
        let mut goal = from.lerp(&to, step.way);
        goal.up += (LIFT_SHARE * length).clamp(MIN_LIFT, MAX_LIFT) * step.lift;
        goal.pitch += step.pitch;
        track.set(Key { time: start.lerp(key.time, step.time), value: goal.row(), ease: Ease::Smooth });
    }
    if is_planted(&to) && (is_step || !is_planted(&from)) && at < fitting.rig.feet().len() {
        fitting.events.push(Event::new(Event::FOOTSTEP, key.time, fitting.rig.legs[at].last()));
    }
}

pub(super) fn key_legs(fitting: &mut Fitting, end: Option<&Goals>) {
    for at in 0..fitting.rig.legs.len() {
        let (part, LegGoal { out, ahead, turn, .. }) = (Part::Leg(at), fitting.stance.legs[at]);
        let base: Row = if fitting.variant.relative {
            fitting.base(part)
        } else {
            LegGoal { out, ahead, turn, ..LegGoal::default() }.row()
        };
        for (time, ease, keys) in fitting.keys_of(part) {
            let latest = LegGoal::from_row(&fitting.latest(part));
            if !keys.is_empty() {
                // A key counts from where the root is at its time.
                let root = Root::from_row(&fitting.row_at(Part::Root, time)).placement(fitting.rig);
                let mut row = reanchored(fitting, at, latest, root).row();
                keys.iter().for_each(|key| key.apply(&base, &mut row));
                let value = reanchored(fitting, at, LegGoal::from_row(&row), root.inverse()).row();
                arrive(fitting, at, Key { time, value, ease });
            } else if is_planted(&latest) && (time < fitting.seconds || end.is_none()) {
                fitting.tracks[part.index()].set(Key { time, value: latest.row(), ease });
            }
        }
        if let Some(end) = end {
            arrive(fitting, at, Key { time: fitting.seconds, value: end.row(part), ease: Ease::Smooth });
        }
    }
}

/// Where a leg goes from planted to free or back, gives its planted keys the angles that they have, and its free keys their
/// places, so that it takes the same way by both.
pub(super) fn match_free_legs(fitting: &mut Fitting) {
    for at in (0..fitting.rig.feet().len()).filter(|_| fitting.variant.leg_length.is_none()).collect::<Vec<_>>() {
        let keys = fitting.tracks[Part::Leg(at).index()].0.clone();
        let free = |number: usize| keys.get(number).map(|key| LegGoal::from_row(&key.value).free);
        for (number, key) in keys.iter().enumerate() {
            let own = LegGoal::from_row(&key.value);
            let is_border = [number.wrapping_sub(1), number + 1]
                .into_iter()
                .any(|other| free(other).is_some_and(|free| free != own.free));
            if !is_border {
                continue;
            }
            let mut goals = fitting.goals_at(key.time);
            fitting.pose(&goals);
            let seen = measure_leg(fitting.rig, at, &fitting.poser.posture, Placement::IDENTITY, &own);
            goals.legs[at] = match own.free {
                1.0 => {
                    LegGoal { out: seen.out, up: seen.up, ahead: seen.ahead, pitch: seen.pitch, turn: seen.turn, ..own }
                }
                0.0 if own.loose == 0.0 => {
                    LegGoal { swing: seen.swing, spread: seen.spread, knee: seen.knee, ankle: seen.ankle, ..own }
                }
                _ => own,
            };
            fitting.rekey(Part::Leg(at), key.time, &goals);
        }
    }
}
