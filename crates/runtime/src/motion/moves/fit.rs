//! Fitting a move's file to one body: from sparse keys by role to a curve for each of the body's parts.

use std::sync::Arc;

use glam::FloatExt;

use super::curve::{Curve, Ease, Key};
use super::file::Variant;
use super::fitted::{GaitCycle, GaitParameters, Move};
use super::fitting::{Fitting, IDLE, LADEN_SWING, Track};
use super::{balance, hands, steps};
use crate::body::Rig;
use crate::clip::Event;
use crate::math::Placement;
use crate::motion::STEP;
use crate::motion::goals::{ArmGoal, Channels, Chest, Goals, Hips, LegGoal, Part, Row};

/// A move lasts between these multiples of its file's seconds, however large the body.
const MIN_TEMPO: f32 = 0.7;
const MAX_TEMPO: f32 = 1.35;
// What a full energy of 1 does. The files are written for `WRITTEN_ENERGY`.
const WRITTEN_ENERGY: f32 = 0.25;
/// The share by which a snap is quicker, and its anticipation longer.
const ENERGY_SNAP: f32 = 0.35;
/// The share by which the chest and the head go further from the stance, and the parts overlap more.
const ENERGY_REACH: f32 = 0.35;
const ENERGY_OVERLAP: f32 = 0.4;
/// A gait bounces as if its legs were this share of the figure's height, its feet are down for this share less, and its limbs
/// swing by this share more.
const ENERGY_BOUNCE_LEGS: f32 = 0.95;
const ENERGY_FLIGHT: f32 = 0.3;
const ENERGY_SPLIT: f32 = 0.25;
/// A run's cycle is this share longer, so that it hangs in the air.
const ENERGY_HANG: f32 = 0.33;
/// A move whose hips pitch further than this leaves its feet.
const MAX_STANDING_PITCH_DEG: f32 = 60.0;
/// A wing beats more slowly than its stance, if it would otherwise have more keys than this.
const MAX_BEAT_KEYS: usize = 4000;
/// A gait's mean pose is found from so many moments.
const MEAN_SAMPLES: usize = 16;

impl Fitting<'_> {
    /// The pose that it starts in, if another move gives that.
    fn start(&self) -> Option<Goals> {
        self.from.as_ref().map(|from| {
            let mut goals = from.pose_at(if from.loops { 0.0 } else { from.seconds() });
            if from.travels {
                let root = goals.root.placement(self.rig);
                goals.move_anchor(self.rig, Placement { position: root.position.with_y(0.0), ..root });
            }
            goals
        })
    }

    /// Keys a part that needs nothing but its own channels.
    fn key_plain_part(&mut self, part: Part) {
        let temperament = self.temperament;
        let recoil = if self.variant.reaction { (temperament.drama() / temperament.toughness()).sqrt() } else { 1.0 };
        let gain = recoil * (1.0 + ENERGY_REACH * (self.energy - WRITTEN_ENERGY));
        let is_expressive =
            matches!(part, Part::Chest | Part::Head) && self.variant.leg_length.is_none() && self.from.is_some();
        let (mut value, rest) = (self.latest(part), self.stance.row(part));
        for (time, ease, keys) in self.keys_of(part).filter(|(.., keys)| !keys.is_empty()) {
            keys.iter().for_each(|key| key.apply(&self.base(part), &mut value));
            // The first three channels of the chest and of the head are their angles.
            let value =
                std::array::from_fn(
                    |at| if is_expressive && at < 3 { rest[at].lerp(value[at], gain) } else { value[at] },
                );
            self.tracks[part.index()].set(Key { time, value, ease });
        }
    }

    /// A top-heavy person leans forward less, in a move that stays on its feet. A gait does that as it plays.
    fn ease_lean(&mut self) {
        let is_upright = |key: &Key| Hips::from_row(&key.value).pitch.abs() < MAX_STANDING_PITCH_DEG;
        let is_written = self.variant.leg_length.is_none() && self.variant.gait.is_none() && !self.variant.balanced;
        if !(self.rig.is_person() && is_written && self.tracks[Part::Hips.index()].0.iter().all(is_upright)) {
            return;
        }
        let (share, has_start, stance) = (self.rig.lightness(), self.from.is_some(), &self.stance);
        let ease = |pitch: f32, rest: f32| pitch.min(rest.lerp(pitch, share));
        for key in self.tracks[Part::Hips.index()].0.iter_mut().skip(usize::from(has_start)) {
            let hips = Hips::from_row(&key.value);
            key.value = Hips { pitch: ease(hips.pitch, stance.hips.pitch), ..hips }.row();
        }
        for key in self.tracks[Part::Chest.index()].0.iter_mut().skip(usize::from(has_start)) {
            let chest = Chest::from_row(&key.value);
            key.value = Chest { pitch: ease(chest.pitch, stance.chest.pitch), ..chest }.row();
        }
    }

    /// A wing that the file does not key beats as it does in the stance, a whole number of times.
    fn keep_wings_beating(&mut self) {
        let Some(stance) = self.stance_move.clone().filter(|stance| stance.loops) else { return };
        let keys_a_round =
            [0, 1].map(|side| stance.curve(Part::Wing(side)).keys().len()).into_iter().max().unwrap_or(1);
        let rounds = (self.seconds / stance.seconds()).round().min((MAX_BEAT_KEYS / keys_a_round) as f32).max(1.0);
        for part in [Part::Wing(0), Part::Wing(1)] {
            let is_keyed = self.keys_of(part).any(|(.., keys)| !keys.is_empty());
            let beat =
                stance.curve(part).keys().iter().filter(|key| !is_keyed && (0.0..stance.seconds()).contains(&key.time));
            for (round, key) in (0..rounds as usize).flat_map(|round| beat.clone().map(move |key| (round, key))) {
                let time = (round as f32 + key.time / stance.seconds()) / rounds * self.seconds;
                self.tracks[part.index()].set(Key { time, ..*key });
            }
        }
    }

    /// The pose that it ends in, where its root has got to, if another move gives that.
    fn end(&self) -> Option<Goals> {
        let mut goals = self.to.as_ref()?.pose_at(0.0);
        if self.variant.travels {
            let root = crate::motion::goals::Root::from_row(&self.latest(Part::Root));
            let placement = root.placement(self.rig);
            goals.move_anchor(self.rig, Placement { position: placement.position.with_y(0.0), ..placement }.inverse());
        }
        let hips = Hips::from_row(&self.latest(Part::Hips));
        goals.unwrap_near(&Goals { hips, wave: goals.wave, ..Goals::default() });
        Some(goals)
    }

    pub fn finish(mut self) -> Move {
        let parts = self.stance.parts();
        if let Some(start) = self.start() {
            parts.clone().for_each(|part| self.rekey(part, 0.0, &start));
        }
        let is_plain = |part: &Part| !matches!(part, Part::Arm(_) | Part::Leg(_));
        parts.clone().filter(is_plain).for_each(|part| self.key_plain_part(part));
        self.ease_lean();
        self.keep_wings_beating();
        let end = self.end();
        if let Some(end) = &end {
            parts.clone().filter(is_plain).for_each(|part| self.rekey(part, self.seconds, end));
        }
        steps::key_legs(&mut self, end.as_ref());
        hands::lower_head(&mut self);
        hands::key_arms(&mut self, end.as_ref());
        if self.variant.balanced {
            balance::balance_keys(&mut self);
        }
        steps::match_free_legs(&mut self);
        if self.variant.styled {
            self.add_style_and_load();
        }
        for key in &self.variant.keys {
            let event =
                |(name, target): &(String, super::target::Target)| Event::new(name, key.time, target.joint(self.rig));
            self.events.extend(key.events.iter().map(event));
        }
        self.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        let gait = self.gait();
        let is_planted = |track: &Track| {
            let goals = || track.0.iter().map(|key| LegGoal::from_row(&key.value));
            let first = goals().next().unwrap_or_default();
            goals().all(|goal| (goal.out, goal.up, goal.ahead, goal.free) == (first.out, first.up, first.ahead, 0.0))
        };
        let rises = self.tracks[Part::Root.index()].0.iter().any(|key| key.value != Row::default());
        let is_upright = self.goals_at(0.0).hips.up > -0.5 && self.stance.legs.iter().all(|leg| leg.free == 0.0);
        let feet = &self.tracks[Part::Leg(0).index()..][..self.rig.feet().len()];
        Move {
            name: self.name.to_owned(),
            loops: self.loops,
            steps: (self.seconds / STEP).round() as u32,
            curves: parts.clone().map(|part| self.curve(part)).collect(),
            is_keyed: parts.map(|part| self.keys_of(part).any(|(.., keys)| !keys.is_empty())).collect(),
            is_standing: self.name == IDLE
                || (self.loops && !rises && is_upright && self.variant.speed == 0.0 && feet.iter().all(is_planted)),
            travels: self.variant.travels,
            is_reaction: self.variant.reaction,
            cycles: self.variant.cycles,
            speed: self.variant.speed * self.rig.speed_unit,
            overlap: self.variant.overlap.unwrap_or(1.0) * (1.0 + ENERGY_OVERLAP * (self.energy - WRITTEN_ENERGY)),
            events: self.events,
            to: self.to,
            from: self.from,
            gait,
        }
    }

    /// Adds the style's pose to every key, and sets each loaded arm to carry its load.
    fn add_style_and_load(&mut self) {
        for part in self.stance.parts() {
            let still = Key { time: 0.0, value: self.stance.row(part), ease: Ease::Smooth };
            let keys = &mut self.tracks[part.index()].0;
            keys.extend(keys.is_empty().then_some(still));
            let of = |overlay: &Option<Arc<Move>>| {
                overlay.as_ref().filter(|own| own.is_keyed[part.index()]).map(|own| own.curve(part).sample(0.0))
            };
            if let Some(load) = of(&self.carry) {
                let mean = keys.iter().fold(ArmGoal::default(), |sum, key| {
                    sum.plus(&ArmGoal::from_row(&key.value), 1.0 / keys.len() as f32)
                });
                for key in keys {
                    let ArmGoal { swing, spread, elbow, .. } = ArmGoal::from_row(&key.value).plus(&mean, -1.0);
                    key.value = ArmGoal::from_row(&load)
                        .plus(&ArmGoal { swing, spread, elbow, ..ArmGoal::default() }, LADEN_SWING)
                        .row();
                }
            } else if let Some(style) = of(&self.style) {
                keys.iter_mut().for_each(|key| key.value = std::array::from_fn(|at| key.value[at] + style[at]));
            }
        }
    }

    /// If it is a gait: its parameters and its legs' swings, with what energy adds to them and to its bounce.
    fn gait(&mut self) -> Option<GaitCycle> {
        let mut row = Row::default();
        self.variant.gait.as_ref()?.iter().for_each(|&(at, value)| row[at] = value);
        let mut parameters = GaitParameters::from_row(&row);
        let keyed_duty = parameters.duty;
        if self.loops {
            let style = self.style.as_ref().and_then(|style| style.gait.as_ref());
            parameters = parameters.plus(&style.map(|gait| gait.parameters).unwrap_or_default(), 1.0).usable();
        }
        let (rig, energy) = (self.rig, (self.energy - WRITTEN_ENERGY) * parameters.cartoon);
        if keyed_duty < 0.5 {
            parameters.duty *= 1.0 - ENERGY_FLIGHT * energy;
            parameters.slowness += ENERGY_HANG * energy.max(0.0);
            parameters.min_duty = (parameters.min_duty / (1.0 + ENERGY_HANG * energy.max(0.0))).min(parameters.duty);
        }
        let stature = if rig.is_person() { ENERGY_BOUNCE_LEGS * rig.bounds.max.y / rig.hip_height } else { 2.0 };
        let (bounce, split) =
            (1.0 + energy * (stature.max(1.5) - 1.0) / (1.0 - WRITTEN_ENERGY), 1.0 + ENERGY_SPLIT * energy);
        let keys = &mut self.tracks[Part::Hips.index()].0;
        let lowest = keys.iter().map(|key| Hips::from_row(&key.value).up).fold(f32::MAX, f32::min);
        for key in keys {
            let hips = Hips::from_row(&key.value);
            key.value = Hips { up: lowest + (hips.up - lowest) * bounce, ..hips }.row();
        }
        let swing = |at: usize| {
            let mut keys = vec![Key { time: 0.0, value: Row::default(), ease: Ease::Smooth }];
            let mut value = Row::default();
            for key in &self.variant.swing {
                let mut own = key.parts.iter().filter(|own| own.target.covers(rig, Part::Leg(at))).peekable();
                if own.peek().is_some() {
                    own.for_each(|own| own.apply(&Row::default(), &mut value));
                    let goal = LegGoal::from_row(&value);
                    keys.retain(|known| known.time < key.time);
                    keys.push(Key {
                        time: key.time,
                        value: LegGoal { swing: goal.swing * split, ..goal }.row(),
                        ease: key.ease,
                    });
                }
            }
            Curve::new(keys, None)
        };
        let swings = (0..rig.legs.len()).map(swing).collect();
        let mut mean = Goals::new(rig);
        for sample in 0..MEAN_SAMPLES {
            mean.combine(&self.goals_at(sample as f32 / MEAN_SAMPLES as f32), |_, sum, own| {
                sum + own / MEAN_SAMPLES as f32
            });
        }
        Some(GaitCycle { parameters, keyed_duty, mean, swings })
    }
}

/// Brings the keys' times to the body's own tempo, times `slowness`, and returns the move's seconds.
pub(super) fn retime(variant: &mut Variant, rig: &Rig, slowness: f32, energy: f32) -> f32 {
    let Some(written) = variant.seconds.filter(|_| variant.gait.is_none()) else { return 1.0 };
    let tempo = variant.leg_length.map_or(rig.quickness().recip(), |metres| (rig.leg_length / metres).sqrt());
    let frames = (written * tempo.clamp(MIN_TEMPO, MAX_TEMPO) * slowness / (2.0 * STEP)).round().max(1.0);
    let seconds = (2.0 * frames) * STEP;
    for at in (1..variant.keys.len()).filter(|&at| variant.keys[at].ease == Ease::In).collect::<Vec<_>>() {
        let span = variant.keys[at].time - variant.keys[at - 1].time;
        let is_first = variant.keys[at - 1].time == 0.0;
        variant.keys[at - 1].time += span * ENERGY_SNAP * (energy - WRITTEN_ENERGY).max(0.0) * f32::from(!is_first);
    }
    variant
        .keys
        .iter_mut()
        .for_each(|key| key.time = if key.time >= written { seconds } else { key.time * seconds / written });
    seconds
}
