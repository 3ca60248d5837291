//! The gaits that a figure blends as its speed changes.

use std::sync::Arc;

use super::Pace;
use super::tempo::running_speed;
use crate::body::{BodyType, Rig};
use crate::clip::Event;
use crate::error::{Result, ensure};
use crate::motion::goals::Channels;
use crate::motion::moves::{GaitCycle, GaitParameters, Move, Repertoire};
use crate::motion::spring::eased;

/// For the slow, the middle and the fast pace, a figure takes the first of these moves that it can do.
const PACES: [&[&str]; 3] = [&["walk", "swim"], &["trot", "run", "swim-fast"], &["sprint", "run", "swim-fast"]];
/// The place of a gait that is chosen by name, after those three.
const CHOSEN: usize = 3;
/// It takes the fast pace from this many of its units of speed, or from this multiple of the speed at which it starts to run.
const FAST_PACE_SPEED: f32 = 1.55;
const FAST_PACE_RATIO: f32 = 1.5;
/// A gait with less weight is left out of the blend.
const MIN_WEIGHT: f32 = 1e-3;

#[derive(Debug, Clone)]
pub struct Paces {
    gaits: [Arc<Move>; 4],
    /// They sum to 1.
    weights: [f32; 4],
    has_chosen: bool,
}

impl Paces {
    pub fn new(moves: &Repertoire) -> Result<Self> {
        let gait = |names: &[&str]| {
            let name = names.iter().find(|name| moves.has(name)).unwrap_or(&names[0]);
            let own = moves.get(name, false)?;
            ensure!(own.gait.is_some(), InvalidData: "the move \"{name}\" must have a `gait`");
            Ok(own)
        };
        let [slow, middle, fast] = PACES.map(gait);
        let slow = slow?;
        Ok(Self { gaits: [slow.clone(), middle?, fast?, slow], weights: [1.0, 0.0, 0.0, 0.0], has_chosen: false })
    }

    /// Makes it use one gait at any speed, or with none the pace that suits its speed.
    pub fn choose(&mut self, gait: Option<Arc<Move>>) {
        self.has_chosen = gait.is_some();
        gait.into_iter().for_each(|gait| self.gaits[CHOSEN] = gait);
    }

    /// The gait of a pace, unless one is chosen.
    pub fn gait(&self, rig: &Rig, pace: Pace) -> &Move {
        &self.gaits[self.rank(rig, pace)]
    }

    fn rank(&self, rig: &Rig, pace: Pace) -> usize {
        match pace {
            _ if self.has_chosen => CHOSEN,
            Pace::Walk => 0,
            Pace::Gallop => 2,
            Pace::Run if rig.body_type == BodyType::Quadruped => 2,
            Pace::Trot | Pace::Run => 1,
        }
    }

    /// Takes one step toward `pace`, or with none toward the pace for this `speed`, at `rate` shares a second.
    pub fn shift(&mut self, rig: &Rig, pace: Option<Pace>, speed: f32, rate: f32) {
        let by_speed = match speed {
            _ if speed > (FAST_PACE_SPEED * rig.speed_unit).max(FAST_PACE_RATIO * running_speed(rig)) => Pace::Gallop,
            _ if speed > running_speed(rig) => Pace::Trot,
            _ => Pace::Walk,
        };
        let rank = self.rank(rig, pace.unwrap_or(by_speed));
        self.weights = std::array::from_fn(|at| eased(self.weights[at], f32::from(at == rank), rate));
        let heaviest = self.weights[rank] > 1.0 - MIN_WEIGHT;
        if heaviest {
            self.weights = std::array::from_fn(|at| f32::from(at == rank));
        }
    }

    /// Each gait that shows, with its weight.
    pub fn blend(&self) -> impl Iterator<Item = (&Move, &GaitCycle, f32)> + Clone {
        let weighted = self.gaits.iter().zip(self.weights).filter(|(_, weight)| *weight > 0.0);
        weighted.filter_map(|(gait, weight)| Some((&**gait, gait.gait.as_ref()?, weight)))
    }

    /// The events that the leading gait's file has after one phase, and up to the next. The stepper reports footsteps itself.
    pub fn events(&self, from: f32, to: f32) -> impl Iterator<Item = &Event> {
        let events = self.blend().filter(|gait| gait.2 > 0.5).flat_map(|gait| &gait.0.events);
        let is_passed = move |time: f32| (to - time).rem_euclid(1.0) < (to - from).rem_euclid(1.0);
        events.filter(move |event| &*event.name != Event::FOOTSTEP && is_passed(event.time))
    }

    pub fn parameters(&self) -> GaitParameters {
        self.blend().fold(GaitParameters::default(), |sum, (_, cycle, weight)| sum.plus(&cycle.parameters, weight))
    }

    /// From 0 while it walks to 1 while it hurries.
    pub fn hurry(&self) -> f32 {
        let is_quick = self.gaits[CHOSEN].gait.as_ref().is_some_and(|cycle| cycle.keyed_duty < 0.5);
        self.weights[1] + self.weights[2] + self.weights[CHOSEN] * f32::from(is_quick)
    }
}
