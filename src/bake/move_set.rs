//! Baking moves into clips. Each is a walker that plays the move, recorded.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::keys::Keys;
use super::missing;
use super::recording::Recording;
use super::walk::{bake_cycle, space, spawn_walker, stand_at_home};
use crate::body::Posture;
use crate::clip::Clip;
use crate::control::{Goals, MoveLibrary, MoveSettings, Pace, Poser, Repertoire, Style, Temperament, measure};
use crate::error::{Result, ensure, ensure_within};
use crate::progress::Progress;
use crate::ragdoll::{RagdollAsset, RagdollWorld};
use crate::skeleton::Pose;

/// A seed above 1 makes the temperament more or less dramatic, by up to this.
const DRAMA_SPREAD: f32 = 0.3;

/// Which moves a figure is given, and how they are made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MoveSet {
    /// The name of a set, such as `basic`, `enemy`, `player` or `all`, or the path of a `.set.toml`.
    pub set: String,
    /// Names of moves, or paths of `.move.toml` files. If there are any, they are made in place of the set.
    pub moves: Vec<String>,
    /// Folders of move files and sets, which add to the built-in ones or replace them by name.
    pub libraries: Vec<PathBuf>,
    /// Whether to leave out the moves that the model has clips for, and start the others from its own idle.
    pub only_missing: bool,
    /// A posture and a tempo for all of them.
    pub style: Style,
    /// From 0 for life-like to 1 for a cartoon. None suits the figure's proportions.
    pub energy: Option<f32>,
    /// How many times as fast as usual the clips play. Ground speeds and events follow.
    pub tempo: f32,
    /// Goes before each clip's name.
    pub prefix: String,
    /// Whether gaits, rolls, dodges and turns go along the floor, for an engine that reads root motion.
    pub travels: bool,
    /// Chooses the variations of the hits, the knockdown and the deaths.
    pub seed: u64,
    /// Keys a second.
    pub fps: f32,
}

impl MoveSet {
    /// The slowest tempo, and the fastest.
    pub(crate) const TEMPOS: [f32; 2] = [0.25, 4.0];
}

impl Default for MoveSet {
    fn default() -> Self {
        Self {
            set: "basic".into(),
            moves: Vec::new(),
            libraries: Vec::new(),
            only_missing: false,
            style: Style::Plain,
            energy: None,
            tempo: 1.0,
            prefix: String::new(),
            travels: false,
            seed: 0,
            fps: 30.0,
        }
    }
}

/// What every job of one figure's set shares.
pub(crate) struct Baker {
    /// Level ground, with no figure on it.
    world: RagdollWorld,
    asset: Arc<RagdollAsset>,
    moves: Arc<Repertoire>,
    /// The first pose of the model's own idle, if the moves start from that.
    own_idle: Option<Pose>,
    set: MoveSet,
    /// The moves to make, in order.
    pub names: Vec<String>,
}

impl Baker {
    /// `set` names moves of `library` alone, and no files. `clips` are the model's own.
    pub fn new(
        world: RagdollWorld,
        asset: Arc<RagdollAsset>,
        clips: &[Arc<Clip>],
        library: &MoveLibrary,
        set: &MoveSet,
        mut temperament: Temperament,
    ) -> Result<Self> {
        crate::keys::ensure_frame_rate(set.fps)?;
        ensure_within("the tempo", set.tempo, MoveSet::TEMPOS[0], MoveSet::TEMPOS[1])?;
        let rig = asset.rig.clone();
        let mut names = if set.moves.is_empty() { library.set(&set.set, Some(&rig))? } else { set.moves.clone() };
        ensure!(!names.is_empty(), "this body can do none of the moves of the set \"{}\"", set.set);
        let mut own_idle = None;
        if set.only_missing {
            names = missing::lacking(clips, library, names)?;
            own_idle = missing::own_idle(clips, library)?.map(|idle| clips[idle].pose_at(&rig.skeleton, 0.0));
        }
        if set.seed > 1 {
            let change = DRAMA_SPREAD * (2.0 * fastrand::Rng::with_seed(set.seed).f32() - 1.0);
            temperament.dramatic = (temperament.dramatic + change).clamp(0.0, 1.0);
        }
        let stance = |pose: &Pose| {
            measure(&mut Poser::new(rig.clone()), &Posture::of(&rig, pose), rig.home_placement(), &Goals::new(&rig))
        };
        let mut settings = MoveSettings::default();
        (settings.energy, settings.style, settings.temperament) = (set.energy, set.style, temperament);
        (settings.guards, settings.own_idle) =
            (names.iter().any(|name| name == "combat-idle"), own_idle.as_ref().map(stance));
        let moves = Repertoire::new(&asset, library, settings)?;
        Ok(Self { world, asset, moves, own_idle, set: set.clone(), names })
    }

    /// The set's, or else that which suits the figure.
    pub fn energy(&self) -> f32 {
        self.moves.energy()
    }

    pub fn rig(&self) -> &crate::body::Rig {
        &self.asset.rig
    }

    pub fn bake(&self, name: &str) -> Result<Keys> {
        // It is recorded at the usual tempo, with as many keys as the clip will have at its own.
        let tempo = self.set.tempo;
        let mut keys = self.record(name, &MoveSet { fps: self.set.fps / tempo, ..self.set.clone() })?;
        keys.events.iter_mut().for_each(|event| event.time /= tempo);
        Ok(Keys { fps: keys.fps * tempo, ground_speed: keys.ground_speed.map(|speed| speed * tempo), ..keys })
    }

    fn record(&self, name: &str, set: &MoveSet) -> Result<Keys> {
        let (mut world, rig) = (self.world.clone(), &self.asset.rig);
        let usual = self.moves.get(name, false)?;
        let is_sided = ["left", "right"].iter().any(|side| name.contains(side));
        let is_mirrored =
            usual.is_reaction && set.seed % 2 == 1 && !is_sided && !rig.arms.iter().any(|arm| arm.is_holding());
        let mut walker = stand_at_home(&self.moves, &world)?;
        self.own_idle.iter().for_each(|pose| walker.keep_details_of(pose.clone()));
        let (home, facing) = (walker.placement(), walker.animator.stepper.facing());
        walker.cue(world.surroundings(), name, is_mirrored)?;
        walker.face(Some(facing * Vec3::Z));
        if let Some(gait) = &usual.gait {
            let direction = Quat::from_rotation_y(gait.parameters.direction.to_radians()) * Vec3::Z;
            walker.steer(facing * direction * walker.animator.usual_speed(Pace::Walk, direction));
            return bake_cycle(world, &self.asset, walker, !set.travels, set.fps)
                .map_err(|error| error.at(format!("the move \"{name}\"")));
        }
        let velocity = facing * Vec3::Z * usual.speed * f32::from(set.travels);
        walker.steer(velocity);
        walker.animator.stepper.velocity = velocity;
        let figure = spawn_walker(&mut world, &self.asset, walker)?;
        let job = ("", &Progress::default());
        let recording =
            Recording::run((&mut world, figure), space(home, home, !set.travels), usual.seconds(), job, |_| Ok(false))?;
        let ground_speed = (usual.speed > 0.0).then_some(usual.speed * self.asset.units_per_metre());
        Ok(Keys { loops: usual.loops, ground_speed, ..Keys::of(recording, set.fps)? })
    }
}

/// Each of the baker's moves, in order.
pub(crate) fn bake_move_set(baker: &Baker, progress: &Progress) -> Result<Vec<Keys>> {
    let done = AtomicUsize::new(0);
    let job = |name: &String| {
        progress.report("Animating", done.fetch_add(1, Ordering::Relaxed) as f32 / baker.names.len() as f32)?;
        baker.bake(name)
    };
    baker.names.par_iter().map(job).collect::<Vec<_>>().into_iter().collect()
}
