//! The ways to make a model move. Each hands the work to a layer below.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use crate::bake::{self, Baker, Evolution, Evolve, Fall, Handover, Keys, MoveSet, Reaction, Walk};
use crate::clip::Clip;
use crate::control::{FollowClip, MoveLibrary, MoveSettings, Pace, Repertoire, Style, Walker};
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within};
use crate::keys::ClipReduce;
use crate::keys::ensure_room_for;
use crate::progress::Progress;
use crate::ragdoll::{Placement, RagdollAsset, RagdollWorld};
use crate::secondary::Springs;
use crate::settings::{Stage, WorldSettings};
use crate::skeleton::Pose;

impl Document {
    fn world_with(&self, settings: &WorldSettings, asset: &RagdollAsset) -> Result<RagdollWorld> {
        let mut world = RagdollWorld::new();
        world.set_parallel(true);
        Stage::new(settings, &asset.ragdoll.dimensions)
            .solids()
            .into_iter()
            .for_each(|solid| _ = world.add_collider(solid));
        settings.set_forces(&mut world).map(|()| world)
    }

    /// The model's own floor, obstacles and gravity, with no figure yet.
    pub(crate) fn world(&self, asset: &RagdollAsset) -> Result<RagdollWorld> {
        self.world_with(&self.physics.world, asset)
    }

    /// The same with no slope and no obstacles.
    fn level_world(&self, asset: &RagdollAsset) -> Result<RagdollWorld> {
        self.world_with(&WorldSettings { slope: 0.0, obstacles: Vec::new(), ..self.physics.world }, asset)
    }

    /// The built-in moves, with the model's own temperament.
    pub(crate) fn repertoire(&self, asset: &RagdollAsset, style: Style) -> Result<Arc<Repertoire>> {
        self.repertoire_with(asset, style, None)
    }

    /// The same with an energy, or with none that which suits the figure.
    pub(crate) fn repertoire_with(
        &self,
        asset: &RagdollAsset,
        style: Style,
        energy: Option<f32>,
    ) -> Result<Arc<Repertoire>> {
        let mut settings = MoveSettings::default();
        (settings.style, settings.energy, settings.temperament) = (style, energy, self.physics.temperament);
        Repertoire::new(asset, &MoveLibrary::default(), settings)
    }

    /// Plays a clip, or holds the rest pose, with the model's own muscles.
    pub(crate) fn follow_clip(&self, clip: Option<usize>, time: f32) -> FollowClip {
        let mut follow = FollowClip::of(&self.skeleton, clip.map(|clip| self.clips[clip].clone()));
        follow.time = time.clamp(0.0, follow.seconds());
        self.physics.body.give_muscles(&self.skeleton, &mut follow);
        follow
    }

    /// The pose and the motion with which physics takes over from a playing clip. One that is keyed on the spot goes
    /// forward at `speed` in m/s, or with none as fast as its feet go back.
    pub(crate) fn handover(&self, playing: &FollowClip, seed: u64, speed: Option<f32>) -> Handover {
        let velocity = match (speed, &playing.clip) {
            (Some(speed), _) => self.body_plan().map(|plan| plan.forward * speed).ok(),
            (None, clip) => {
                clip.as_ref().and_then(|clip| Some(bake::treadmill_velocity(&self.rig().ok()?, clip, playing.time)))
            }
        };
        Handover { velocity: velocity.unwrap_or(Vec3::ZERO), ..Handover::from_clip(&self.skeleton, playing, seed) }
    }

    /// A world with the figure at the start of `fall`, chasing its clip with whatever muscles it has.
    pub(crate) fn start_fall(&self, fall: &Fall) -> Result<(RagdollWorld, crate::ragdoll::FigureId)> {
        fall.validate()?;
        ensure!(fall.clip.is_none_or(|clip| clip < self.clips.len()), NotFound: "the fall's clip is not in the model");
        let (asset, mut follow) = (self.ragdoll_asset()?, self.follow_clip(fall.clip, fall.time));
        follow.overlay.shift = Vec3::Y * fall.lift * asset.units_per_metre();
        let (mut world, moving) = (self.world(&asset)?, self.handover(&follow, fall.seed, fall.speed));
        let handover = Handover { velocity: moving.velocity + fall.push, spin: fall.spin, ..moving };
        let figure = self.physics.body.spawn(&mut world, &asset, &handover.spawn())?;
        world.set_controller(figure, follow).map(|()| (world, figure))
    }

    /// Simulates `fall`, and returns it as a clip for [`add_clip`](Self::add_clip).
    pub fn bake(&self, name: &str, fall: &Fall) -> Result<Clip> {
        self.bake_with(name, fall, &Progress::default())
    }

    pub(crate) fn bake_with(&self, name: &str, fall: &Fall, progress: &Progress) -> Result<Clip> {
        let (mut world, figure) = self.start_fall(fall)?;
        ensure_room_for(&self.skeleton, fall.seconds.unwrap_or(0.0) * fall.fps)?;
        self.record(name, &bake::record(&mut world, figure, fall.seconds, progress)?, fall.fps)
    }

    /// The figure standing at ease where the model does. A reaction with no clip starts so, and so does an idle.
    pub(crate) fn walker(&self, style: Style) -> Result<Walker> {
        let asset = self.ragdoll_asset()?;
        bake::stand_at_home(&self.repertoire(&asset, style)?, &self.world(&asset)?)
    }

    /// Strikes the figure as it plays `clip`, or with none as it stands at ease. Returns what it does, and sentences on what its
    /// body kept it from doing.
    pub(crate) fn react(
        &self,
        name: &str,
        clip: Option<usize>,
        reaction: &Reaction,
        progress: &Progress,
    ) -> Result<(Clip, Vec<String>)> {
        reaction.validate()?;
        ensure!(clip.is_none_or(|clip| clip < self.clips.len()), NotFound: "the reaction's clip is not in the model");
        let (asset, moving) =
            (self.ragdoll_asset()?, self.handover(&self.follow_clip(clip, reaction.time), 0, reaction.speed));
        let mut world = self.world(&asset)?;
        let pose = match clip {
            Some(_) => moving.pose,
            None => bake::stand_at_home(&self.repertoire(&asset, Style::Plain)?, &world)?
                .animator
                .pose_in(Placement::IDENTITY),
        };
        let handover = Handover {
            previous: moving.previous.filter(|_| clip.is_some()),
            velocity: moving.velocity,
            ..Handover::still(pose)
        };
        let figure = self.physics.body.spawn(&mut world, &asset, &handover.spawn())?;
        let (keys, notes) = bake::bake_reaction(world, figure, reaction, self.physics.temperament, progress)?;
        Ok((self.clip_of_keys(name, keys), notes))
    }

    /// A clip of the poses that a figure had after each step, with `fps` keys a second.
    pub fn record(&self, name: &str, steps: &[Pose], fps: f32) -> Result<Clip> {
        crate::keys::ensure_frame_rate(fps)?;
        ensure!(steps.iter().all(|pose| pose.locals.len() == self.skeleton.len()), "a pose is of another skeleton");
        ensure_room_for(&self.skeleton, steps.len() as f32 * RagdollWorld::STEP * fps)?;
        Ok(self.clip_of_keys(name, Keys { poses: bake::poses_of_steps(steps, fps)?, fps, ..Keys::default() }))
    }

    pub(crate) fn clip_of_keys(&self, name: &str, Keys { mut poses, fps, events, loops, ground_speed }: Keys) -> Clip {
        bake::drop_rounding(&self.skeleton, &mut poses);
        let mut clip = self.clip_of_poses(name, &poses, fps);
        (clip.loops, clip.events) = (Some(loops), events);
        clip.set_ground_speed(ground_speed);
        clip
    }

    /// What makes the moves of `set`, which names moves of `library` and no files.
    pub(crate) fn baker(&self, set: &MoveSet, library: &MoveLibrary) -> Result<Baker> {
        self.baker_with(self.ragdoll_asset()?, set, library)
    }

    /// The same, with the model's own `asset`.
    pub(crate) fn baker_with(&self, asset: Arc<RagdollAsset>, set: &MoveSet, library: &MoveLibrary) -> Result<Baker> {
        Baker::new(self.level_world(&asset)?, asset, &self.clips, library, set, self.physics.temperament)
    }

    /// Clips of the moves that `set` names, for [`add_clip`](Self::add_clip). The set's files must be in `library`:
    /// [`formats::open_library`](crate::formats::open_library) reads them.
    pub fn move_set(&self, set: &MoveSet, library: &MoveLibrary, progress: &Progress) -> Result<Vec<Clip>> {
        let baker = self.baker(set, library)?;
        let baked = baker.names.iter().zip(bake::bake_move_set(&baker, progress)?);
        let mut clips: Vec<_> =
            baked.map(|(name, keys)| self.clip_of_keys(&format!("{}{name}", set.prefix), keys)).collect();
        // Each keys all that any does, since an engine may leave a joint as the last clip left it.
        let channels: std::collections::BTreeSet<_> =
            clips.iter().flat_map(|clip| &clip.tracks).map(|track| (track.joint, track.property)).collect();
        let secondary = &self.physics.secondary;
        for clip in &mut clips {
            crate::keys::hold_at_rest(clip, &self.skeleton, &channels);
            clip.has_springs = secondary.spring_rigs.is_empty() && !secondary.springs.is_empty();
        }
        Ok(clips)
    }

    /// The text of a move file that plays a clip on other bodies of the figure's type.
    pub fn clip_as_move(&self, clip: &Clip) -> Result<String> {
        bake::capture(&Arc::new(self.rig()?), clip, self.loops(clip))
    }

    /// The figure, ready to learn to walk a generation at a time.
    pub(crate) fn evolution(&self, wanted: &Evolve) -> Result<Evolution> {
        let asset = self.ragdoll_asset()?;
        Evolution::new(self.level_world(&asset)?, &asset, &self.repertoire(&asset, Style::Plain)?, wanted)
    }

    /// Lets the figure learn to walk. Returns its best gait, and a sentence on how it did.
    pub(crate) fn evolve(&self, name: &str, wanted: &Evolve, progress: &Progress) -> Result<(Clip, String)> {
        let mut evolution = self.evolution(wanted)?;
        evolution.run_for(wanted.generations, progress)?;
        let (steps, report) = evolution.best()?;
        Ok((self.record(name, &steps, wanted.fps)?, report))
    }

    /// Drops keys of `clip` while no point of the model strays by more than `error` metres.
    pub(crate) fn reduce_keys(&self, clip: &mut Clip, error: f32) -> Result<()> {
        ensure_within("the allowed error in metres", error, 0.0, 1000.0)?;
        let dimensions = self.dimensions();
        clip.reduce(&self.skeleton, error * dimensions.metre, |_| dimensions.whole.extent().length());
        Ok(())
    }

    /// The speed in m/s that suits the figure's legs, for the gait and the direction of `walk`.
    pub(crate) fn usual_speed(&self, walk: &Walk) -> Result<f32> {
        Ok(self
            .walker(walk.gait.style)?
            .animator
            .usual_speed(walk.gait.pace.unwrap_or(Pace::Walk), walk.direction.vector()))
    }

    pub(crate) fn bake_walk(&self, name: &str, walk: &Walk, progress: &Progress) -> Result<Clip> {
        let asset = self.ragdoll_asset()?;
        let world = if walk.seconds.is_some() { self.world(&asset) } else { self.level_world(&asset) }?;
        Ok(self.clip_of_keys(
            name,
            bake::bake_walk(world, &asset, &self.repertoire(&asset, walk.gait.style)?, walk, progress)?,
        ))
    }

    /// A copy of a clip in which the springy chains swing, with about `fps` keys a second on them. Other joints keep their
    /// keys, and a loop stays seamless.
    pub(crate) fn bake_springs(&self, clip: usize, fps: f32) -> Result<Clip> {
        let clip = self.clips.get(clip).ok_or_else(|| Error::of(ErrorKind::NotFound, "there is no such clip"))?;
        let ((skeleton, ragdoll, _), physics) = (self.limited()?, &self.physics);
        let (stage, start) = (Stage::new(&physics.world, &ragdoll.dimensions), clip.pose_at(&skeleton, 0.0));
        let springs = Springs::new(skeleton, ragdoll, &physics.secondary, (&stage, physics.world.gravity), &start);
        bake::bake_springs(&self.skeleton, &clip.flattened(&self.skeleton), springs, fps)
    }
}
