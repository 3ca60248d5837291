//! Striking a figure, and baking what it does.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::clearance::clear_ground;
use super::recording::Recording;
use super::touch_up::touch_up;
use crate::control::{Outcome, Proportions, Reactor, State, Walker};
use crate::error::{Result, ensure, ensure_within};
use crate::progress::Progress;
use crate::ragdoll::{Placement, Ragdoll, RagdollAsset};
use crate::settings::Temperament;
use crate::skeleton::{JointId, Pose};

/// The longest reaction, in seconds for a figure 1 m long.
const MAX_SECONDS: f32 = 12.0;
/// Once every joint is within this share of the figure's size of where it ends, it has the second number of steps left.
const SETTLED: f32 = 0.015;
const SETTLING_STEPS: usize = 16;
/// A varied blow comes from up to this many radians to either side, and is harder or softer by up to the second share.
const SPREAD: [f32; 2] = [0.3, 0.15];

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

impl Outcome {
    /// What its clip is called unless it is given a name.
    pub(crate) fn name(self) -> &'static str {
        ["stagger", "knockdown", "death"][self as usize]
    }
}

impl Reaction {
    /// Another take of it, with the blow a little changed. The same `number` gives the same one.
    #[must_use]
    pub fn varied(&self, number: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(self.seed).u64(..).wrapping_add(number));
        let [turn, gain] = SPREAD.map(|most| most * (2.0 * random.f32() - 1.0));
        Self {
            push: Quat::from_rotation_y(turn) * self.push * (1.0 + gain),
            seed: random.u32(..).into(),
            ..self.clone()
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.time.is_finite(), "the time is not a finite number");
        ensure_within("the push's speed in m/s", self.push.length(), 0.0, 100.0)?;
        self.speed.map_or(Ok(()), |speed| ensure_within("the speed in m/s", speed, -100.0, 100.0))?;
        ensure_within("the frame rate", self.fps, 1.0, 1000.0)
    }
}

/// A reaction's pose at the start and after each step.
pub(crate) struct Take {
    pub steps: Vec<Pose>,
    /// Those in which it falls and lies.
    pub down: Range<usize>,
    /// Where its model space has gone by the end.
    pub placement: Placement,
    /// What its body kept it from doing.
    pub notes: Vec<String>,
}

/// The pose in which the model stands at ease on its stage.
pub(crate) fn relaxed_stance(ragdoll: &Ragdoll) -> Pose {
    let (rig, mut pose) = (&ragdoll.asset.rig, Pose::default());
    let walker =
        Walker::of(Arc::new(Proportions::new(rig.clone())), ragdoll.world.surroundings(), rig.home, rig.heading());
    walker.body.write(Placement::IDENTITY, &mut pose);
    pose
}

/// Cuts short the time in which it creeps into its last pose.
fn trim_ending(asset: &RagdollAsset, steps: &mut Vec<Pose>) {
    let (skeleton, last) = (asset.skeleton(), steps[steps.len() - 1].clone());
    let (end, near) = (skeleton.model_pose(&last), SETTLED * asset.anatomy.size);
    let is_away = |pose: &Pose| {
        let model = skeleton.model_pose(pose);
        asset.bodies().iter().any(|body| model.position(body.joint).distance(end.position(body.joint)) > near)
    };
    steps.truncate(steps.iter().rposition(is_away).map_or(steps.len(), |away| away + SETTLING_STEPS));
    super::keys::ease_into(steps, &last, SETTLING_STEPS);
}

/// Strikes the first figure of `ragdoll`.
pub(crate) fn bake_reaction(
    ragdoll: Ragdoll,
    reaction: &Reaction,
    temperament: Temperament,
    progress: &Progress,
) -> Result<Take> {
    let Ragdoll { mut world, ids, asset, .. } = ragdoll;
    let mut reactor = Reactor::new(&world, ids[0], reaction.outcome, reaction.seed)?;
    let (notes, most) = (reactor.shortcomings(), reactor.max_stagger());
    ensure!(
        reaction.outcome != Outcome::Stagger || reaction.push.length() <= most,
        "it cannot stay on its feet under a push of more than {most:.1} m/s; try a knockdown or a death"
    );
    reactor.set_temperament(temperament)?;
    if reaction.stands_firm && reaction.outcome == Outcome::Stagger {
        reactor.stand_firm();
    }
    world.set_controller(ids[0], reactor)?;
    let (state, joint) = (world.figure(ids[0])?, reaction.joint.unwrap_or(asset.plan().chest()));
    ensure!(
        asset.body_of(joint).is_some() || reaction.joint.is_none(),
        "that joint is no part of the body, so it cannot be struck"
    );
    let position = reaction.position.map_or(state.body(joint).position, |position| position / asset.units_per_metre());
    world.push(ids[0], joint, position, reaction.push * asset.mass())?;

    let (mut recording, mut down) = (Recording::start(&world, ids[0])?, 0..0);
    let longest = MAX_SECONDS * asset.size().sqrt().max(1.0);
    super::ensure_room_for(asset.skeleton(), longest / Ragdoll::STEP)?;
    while !world.is_finished(ids[0])? && recording.seconds() < longest {
        progress.report("Reacting", recording.seconds() / longest)?;
        recording.step(&mut world, ids[0])?;
        if world.controller::<Reactor>(ids[0]).is_some_and(|reactor| reactor.state() == State::Limp) {
            down = if down.is_empty() { recording.steps.len() - 1 } else { down.start }..recording.steps.len();
        }
    }
    ensure!(
        reaction.outcome == Outcome::Death || world.is_finished(ids[0])?,
        "it has not found its feet after {longest:.0} s; try a softer push or more level ground"
    );
    let mut steps = recording.steps;
    if reaction.outcome != Outcome::Death {
        trim_ending(&asset, &mut steps);
    }
    clear_ground(&asset.rig, world.surroundings(), &mut steps, reaction.outcome != Outcome::Death);
    let given = steps[0].clone();
    touch_up(&asset, world.surroundings(), &mut steps, Some(&given));
    Ok(Take { steps, down, placement: world.placement(ids[0])?, notes })
}
