//! A move while it is being fitted to one body: its file's keys, and the tracks that have been made of them so far.

use std::sync::Arc;

use super::curve::{Curve, Ease, Key};
use super::file::{KeyPose, PartKey, Variant};
use super::fitted::Move;
use crate::body::Rig;
use crate::clip::Event;
use crate::math::Placement;
use crate::motion::goals::{Goals, Part, Row};
use crate::motion::poser::Poser;
use crate::motion::react::Temperament;

/// The loop that moves start from, unless they name another.
pub(super) const IDLE: &str = "idle";
/// A loaded arm keeps this share of its swing.
pub(super) const LADEN_SWING: f32 = 0.25;

/// One part's keys so far. They are in order of time.
#[derive(Debug, Clone, Default)]
pub(super) struct Track(pub Vec<Key>);

impl Track {
    /// Adds a key, or replaces the one at its time.
    pub fn set(&mut self, key: Key) {
        let at = self.0.partition_point(|own| own.time < key.time);
        let is_taken = self.0.get(at).is_some_and(|own| own.time == key.time);
        self.0.splice(at..at + usize::from(is_taken), [key]);
    }
}

pub(super) struct Fitting<'a> {
    pub temperament: Temperament,
    pub energy: f32,
    pub rig: &'a Rig,
    pub name: &'a str,
    pub loops: bool,
    pub variant: Variant,
    pub seconds: f32,
    /// What its keys start from, and what relative ones add to.
    pub stance: Goals,
    /// The move whose first pose that is.
    pub stance_move: Option<Arc<Move>>,
    pub from: Option<Arc<Move>>,
    pub to: Option<Arc<Move>>,
    /// What a style and the hands' load add, if the move takes them.
    pub style: Option<Arc<Move>>,
    pub carry: Option<Arc<Move>>,
    pub tracks: Vec<Track>,
    pub events: Vec<Event>,
    pub poser: Poser,
}

impl Fitting<'_> {
    /// The keys of the file that name `part`: the time and the ease of each, and what it says, from the general to the particular.
    pub fn keys_of(&self, part: Part) -> impl Iterator<Item = (f32, Ease, Vec<PartKey>)> + use<> {
        let own = |key: &KeyPose| {
            (key.time, key.ease, key.parts.iter().filter(|own| own.target.covers(self.rig, part)).cloned().collect())
        };
        self.variant.keys.iter().map(own).collect::<Vec<_>>().into_iter()
    }

    /// What a key's values for `part` are added to.
    pub fn base(&self, part: Part) -> Row {
        if self.variant.relative { self.stance.row(part) } else { Row::default() }
    }

    /// What a key of `part` keeps in the channels that it does not name.
    pub fn latest(&self, part: Part) -> Row {
        self.tracks[part.index()].0.last().map_or_else(|| self.stance.row(part), |key| key.value)
    }

    fn period(&self) -> Option<f32> {
        let has_last_key = self.variant.keys.last().is_some_and(|key| key.time >= self.seconds);
        (self.loops && !has_last_key).then_some(self.seconds)
    }

    pub fn curve(&self, part: Part) -> Curve {
        let (keys, still) =
            (&self.tracks[part.index()].0, Key { time: 0.0, value: self.stance.row(part), ease: Ease::Smooth });
        Curve::new(if keys.is_empty() { vec![still] } else { keys.clone() }, self.period())
    }

    pub fn row_at(&self, part: Part, time: f32) -> Row {
        // A span depends on two keys to either side, and no more.
        let keys = &self.tracks[part.index()].0;
        let next = keys.partition_point(|key| key.time <= time);
        match next.checked_sub(2).and_then(|first| keys.get(first..next + 2)) {
            Some(near) => Curve::new(near.to_vec(), None).sample(time),
            None if self.period().is_none() && keys.len() > 4 => {
                let first = next.saturating_sub(2).min(keys.len() - 4);
                Curve::new(keys[first..first + 4].to_vec(), None).sample(time)
            }
            None => self.curve(part).sample(time),
        }
    }

    /// As far as it is fitted yet.
    pub fn goals_at(&self, time: f32) -> Goals {
        let mut goals = self.stance.clone();
        goals.parts().for_each(|part| goals.set_row(part, &self.row_at(part, time)));
        goals.wave.phase = self.variant.cycles * time / self.seconds;
        goals
    }

    /// Sets one part's key at `time` from `goals`, and keeps the ease that a key there has.
    pub fn rekey(&mut self, part: Part, time: f32, goals: &Goals) {
        let track = &mut self.tracks[part.index()];
        let ease = track.0.iter().find(|key| key.time == time).map_or(Ease::Smooth, |key| key.ease);
        track.set(Key { time, value: goals.row(part), ease });
    }

    /// Poses the figure on a level floor at the origin.
    pub fn pose(&mut self, goals: &Goals) {
        let floor = if self.rig.kind == crate::body::Kind::Swimmer { f32::MIN } else { 0.0 };
        self.poser.pose(goals, Placement::IDENTITY, |_| floor);
        crate::body::Clearance { rig: self.rig, ground: |_| floor }.clear(&mut self.poser.posture);
    }
}
