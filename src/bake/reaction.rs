//! Striking a figure, and baking what it does.

use glam::{Quat, Vec3};

use super::keys::Keys;
use super::recording::{Recording, Space};
use crate::control::{Outcome, Reactor, Temperament};
use crate::error::{Result, ensure, ensure_within};
use crate::progress::Progress;
use crate::ragdoll::{FigureId, RagdollWorld};
use crate::skeleton::JointId;

/// The longest reaction, for a figure 1 m long.
const MAX_SECONDS: f32 = 12.0;
/// In m/s.
const MAX_PUSH: f32 = 100.0;
/// A varied blow comes from up to this far to either side, and is harder or softer by up to this share.
const MAX_VEER_RAD: f32 = 0.3;
const MAX_GAIN: f32 = 0.15;
/// A body that is struck alike dies alike, so deaths take turns at these: radians to the side, and how many times as hard.
const DEATH_BLOWS: [(f32, f32); 5] = [(0.0, 1.0), (0.9, 1.2), (0.0, 0.3), (0.0, 2.4), (-0.9, 0.8)];

/// A blow, what it does, and how that is baked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reaction {
    /// Whether it stays up, gets up or dies.
    pub outcome: Outcome,
    /// The velocity that the blow gives the body, in m/s.
    pub push: Vec3,
    /// Seconds into the clip that it starts in.
    pub time: f32,
    /// The part that is struck. None is the chest.
    pub joint: Option<JointId>,
    /// Where, in model space at that moment. None is the middle of the part.
    pub position: Option<Vec3>,
    /// How fast a clip that is keyed on the spot goes forward, in m/s. None takes that from its feet.
    pub speed: Option<f32>,
    /// Whether a stagger keeps its feet where they are, as a flinch does.
    pub stands_firm: bool,
    /// Each acts it differently.
    pub seed: u64,
    /// Keys a second.
    pub fps: f32,
}

impl Default for Reaction {
    fn default() -> Self {
        Self {
            outcome: Outcome::Stagger,
            push: Vec3::ZERO,
            time: 0.0,
            joint: None,
            position: None,
            speed: None,
            stands_firm: false,
            seed: 0,
            fps: 30.0,
        }
    }
}

impl Reaction {
    /// Another variation of it, with the blow a little changed, or for a death much changed. The same `number` gives the same one.
    #[must_use]
    pub fn varied(&self, number: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(self.seed).u64(..).wrapping_add(number));
        let [turn, gain] = [MAX_VEER_RAD, MAX_GAIN].map(|most| most * (2.0 * random.f32() - 1.0));
        let take =
            if self.outcome == Outcome::Death { number.saturating_sub(1) as usize % DEATH_BLOWS.len() } else { 0 };
        let (veer, force) = DEATH_BLOWS[take];
        Self {
            push: (Quat::from_rotation_y(turn + veer) * self.push * (force + gain)).clamp_length_max(MAX_PUSH),
            seed: random.u32(..).into(),
            ..self.clone()
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.time.is_finite(), "the time is not a finite number");
        ensure_within("the push's speed in m/s", self.push.length(), 0.0, MAX_PUSH)?;
        self.speed.map_or(Ok(()), |speed| ensure_within("the speed in m/s", speed, -100.0, 100.0))?;
        crate::keys::ensure_frame_rate(self.fps)
    }
}

/// Strikes `figure`. Returns what it does, and sentences on what its body kept it from doing.
pub(crate) fn bake_reaction(
    mut world: RagdollWorld,
    figure: FigureId,
    reaction: &Reaction,
    temperament: Temperament,
    progress: &Progress,
) -> Result<(Keys, Vec<String>)> {
    let asset = world.figure(figure)?.asset().clone();
    let mut reactor = Reactor::new(&world, figure, reaction.outcome, reaction.seed)?;
    let (notes, most) = (reactor.shortcomings(), reactor.max_stagger());
    ensure!(
        reaction.outcome != Outcome::Stagger || reaction.push.length() <= most,
        "it cannot stay on its feet under a push of more than {most:.1} m/s; try a knockdown or a death"
    );
    reactor.set_temperament(temperament)?;
    if reaction.stands_firm && reaction.outcome == Outcome::Stagger {
        reactor.stand_firm();
    }
    world.set_controller(figure, reactor)?;
    let (state, joint) = (world.figure(figure)?, reaction.joint.unwrap_or(asset.plan().chest()));
    ensure!(
        asset.body_of(joint).is_some() || reaction.joint.is_none(),
        "that joint is no part of the body, so it cannot be struck"
    );
    let position = reaction.position.map_or(state.body(joint).position, |position| position / asset.units_per_metre());
    world.push(figure, joint, position, reaction.push * asset.mass())?;

    let (longest, is_over) =
        (MAX_SECONDS * asset.size().sqrt().max(1.0), |world: &RagdollWorld| world.is_finished(figure));
    let recording = Recording::run((&mut world, figure), Space::default(), longest, ("Reacting", progress), is_over)?;
    ensure!(
        reaction.outcome == Outcome::Death || world.is_finished(figure)?,
        "it has not found its feet after {longest:.0} s; try a softer push or more level ground"
    );
    Ok((Keys::of(recording, reaction.fps)?, notes))
}
