//! The moves of one figure, each fitted to it once.

use std::sync::{Arc, Mutex, PoisonError};

use super::file::KeyPose;
use super::fit::retime;
use super::fitted::Move;
use super::fitting::{Fitting, IDLE, Track};
use super::library::{MAX_DEPTH, MoveLibrary};
use crate::body::{Prop, Rig};
use crate::error::{Result, ensure, ensure_within};
use crate::math::geometry::ramp;
use crate::motion::gait::Style;
use crate::motion::goals::Goals;
use crate::motion::poser::Poser;
use crate::motion::react::Temperament;
use crate::ragdoll::RagdollAsset;

/// The name for no move at all, in `stance`, `from` and `to`.
const NONE: &str = "none";
const GUARD: &str = "combat-idle";
/// The arms' pose while they carry something.
const CARRY: &str = "carry";
/// A reaction's length goes as this power of the figure's vigour.
const LINGERING: f32 = 0.3;
// The default energy of a figure with life-like proportions, and of a cartoon.
const LIFELIKE_ENERGY: f32 = 0.25;
const CARTOON_ENERGY: f32 = 0.85;
// A person's legs are these shares of its height if it is life-like, and if it is a cartoon.
const LIFELIKE_LEGS: f32 = 0.48;
const CARTOON_LEGS: f32 = 0.38;

/// How all of a figure's moves are played.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MoveSettings {
    /// From 0 for life-like to 1 for a cartoon. None suits the figure's proportions.
    pub energy: Option<f32>,
    /// Its posture and its tempo.
    pub style: Style,
    /// Whether fights start and end in `combat-idle`, and not in `idle`.
    pub guards: bool,
    /// How hard hits and falls show.
    pub temperament: Temperament,
    /// The pose to stand in, in place of `idle`'s.
    #[doc(hidden)]
    pub own_idle: Option<Goals>,
}

impl Default for MoveSettings {
    fn default() -> Self {
        Self { energy: None, style: Style::Plain, guards: true, temperament: Temperament::default(), own_idle: None }
    }
}

/// A library's moves as one figure does them. Any number of [`Walker`](crate::motion::Walker)s of that figure can share it.
#[derive(Debug)]
pub struct Repertoire {
    #[doc(hidden)]
    pub rig: Arc<Rig>,
    library: MoveLibrary,
    pub(crate) settings: MoveSettings,
    energy: f32,
    /// Each with whether it is mirrored.
    fitted: Mutex<Vec<(Arc<Move>, bool)>>,
}

fn usual_energy(rig: &Rig) -> f32 {
    let legs = ramp(rig.hip_height / rig.bounds.max.y, LIFELIKE_LEGS, CARTOON_LEGS) * f32::from(rig.is_person());
    LIFELIKE_ENERGY + (CARTOON_ENERGY - LIFELIKE_ENERGY) * legs.max(rig.head_excess)
}

impl Repertoire {
    /// Moves are fitted as they are first played.
    pub fn new(asset: &RagdollAsset, library: &MoveLibrary, settings: MoveSettings) -> Result<Arc<Self>> {
        Self::of_rig(asset.rig.clone(), library, settings)
    }

    fn of_rig(rig: Arc<Rig>, library: &MoveLibrary, settings: MoveSettings) -> Result<Arc<Self>> {
        let energy = settings.energy.unwrap_or_else(|| usual_energy(&rig));
        ensure_within("the energy", energy, 0.0, 1.0).and(settings.temperament.validate())?;
        Ok(Arc::new(Self { rig, library: library.clone(), settings, energy, fitted: Mutex::default() }))
    }

    /// The names of the moves of a set that the figure can do. The set `all` has every one.
    pub fn set(&self, name: &str) -> Result<Vec<String>> {
        self.library.set(name, Some(&self.rig))
    }

    /// From 0 for life-like to 1 for a cartoon.
    pub fn energy(&self) -> f32 {
        self.energy
    }

    /// The same moves in another style.
    pub(crate) fn in_style(&self, style: Style) -> Result<Arc<Self>> {
        Self::of_rig(self.rig.clone(), &self.library, MoveSettings { style, ..self.settings.clone() })
    }

    /// Whether the library has a move of this name that the figure can do.
    pub fn has(&self, name: &str) -> bool {
        self.library.variant(name, &self.rig).is_ok()
    }

    /// Fails if there is no such move, or the figure cannot do it.
    #[doc(hidden)]
    pub fn get(&self, name: &str, is_mirrored: bool) -> Result<Arc<Move>> {
        self.get_within(name, is_mirrored, MAX_DEPTH)
    }

    /// Files are written for a weapon in the right hand, and a shield or a bow in the left.
    fn is_left_handed(&self) -> bool {
        let mut laden = self.rig.arms.iter().filter(|arm| arm.is_holding()).peekable();
        laden.peek().is_some() && laden.all(|arm| matches!(arm.prop, Prop::Shield | Prop::Bow) == (arm.side < 0.0))
    }

    fn get_within(&self, name: &str, is_mirrored: bool, depth: usize) -> Result<Arc<Move>> {
        let fitted = || self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |known: &&(Arc<Move>, bool)| known.0.name.eq_ignore_ascii_case(name) && known.1 == is_mirrored;
        if let Some(known) = fitted().iter().find(is_it) {
            return Ok(known.0.clone());
        }
        ensure!(depth > 0, InvalidData: "\"{name}\" leans on itself, by way of `stance`, `from` or `to`");
        let made = Arc::new(self.start_fitting(name, is_mirrored, depth - 1)?.finish());
        fitted().push((made.clone(), is_mirrored));
        Ok(made)
    }

    /// Gathers the moves that a move leans on, and brings its keys to the figure's tempo.
    fn start_fitting<'a>(&'a self, name: &'a str, is_mirrored: bool, depth: usize) -> Result<Fitting<'a>> {
        let (rig, loops) = (&*self.rig, self.library.loops(name)?);
        let mut variant = self.library.variant(name, rig)?;
        let is_armed = variant.needs.iter().any(|need| need.is_prop());
        let is_gait = variant.gait.is_some();
        if is_mirrored ^ (is_armed && self.is_left_handed()) {
            variant.keys = variant.keys.iter().map(KeyPose::mirrored).collect();
        }
        let other = |wanted: Option<&str>| {
            let has_guard = self.settings.guards && self.has(GUARD);
            let wanted =
                wanted.filter(|&own| own != NONE).map(|own| if own == GUARD && !has_guard { IDLE } else { own });
            // Only the two halves of a sequence, such as a fall and its get-up, are mirrored together.
            let get = |own: &str| self.get_within(own, is_mirrored && !self.library.loops(own)?, depth);
            wanted.map(get).transpose().map_err(|error| error.at(format!("the move \"{name}\"")))
        };
        let stance_name = variant.stance.as_deref().unwrap_or(if is_gait || name == IDLE { NONE } else { IDLE });
        let usual_end = Some(stance_name).filter(|_| !loops);
        let (from, to) = (other(variant.from.as_deref().or(usual_end))?, other(variant.to.as_deref().or(usual_end))?);
        let stance_move = other(Some(stance_name))?;
        let mut stance = stance_move.as_ref().map_or_else(|| Goals::new(rig), |stance| stance.pose_at(0.0));
        let mut is_styled = variant.styled || (is_gait && loops);
        if let Some(own) = self.settings.own_idle.as_ref().filter(|_| name == IDLE) {
            (stance, variant.keys, is_styled) = (own.clone(), Vec::new(), false);
        }
        let style = (self.settings.style != Style::Plain && !name.starts_with("style-") && name != CARRY)
            .then(|| self.get_within(&format!("style-{}", self.settings.style.name()), false, depth))
            .transpose()?;
        let carry = (is_styled && !is_armed).then(|| self.get_within(CARRY, false, depth).ok()).flatten();
        variant.styled = is_styled;
        let slowness =
            style.as_ref().and_then(|style| style.gait.as_ref()).map_or(0.0, |gait| gait.parameters.slowness);
        let lingering = if variant.reaction { self.settings.temperament.vigour().powf(LINGERING) } else { 1.0 };
        let seconds = retime(&mut variant, rig, (1.0 + slowness / 2.0) * lingering, self.energy);
        let (tracks, poser) = (vec![Track::default(); stance.parts().count()], Poser::new(self.rig.clone()));
        Ok(Fitting {
            temperament: self.settings.temperament,
            energy: self.energy,
            rig,
            name,
            loops,
            variant,
            seconds,
            stance,
            stance_move,
            from,
            to,
            style,
            carry,
            tracks,
            events: Vec::new(),
            poser,
        })
    }
}
