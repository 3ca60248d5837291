//! The ways to make a model move. Each hands the work to a layer below.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use crate::bake::{self, Evolution, Evolve, Fall, Handover, Move, MoveSet, Reaction, Take, Walk};
use crate::body::{BodyPlan, Dimensions, Evidence, Rig, find_plan};
use crate::clip::Clip;
use crate::control::{FollowClip, Proportions, Tempo};
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within};
use crate::gait::Walkers;
use crate::progress::Progress;
use crate::ragdoll::{Anatomy, Physics, Ragdoll, RagdollAsset, Stage, Strands, find_bodies, infer_limits};
use crate::secondary::Springs;
use crate::skeleton::{Pose, Skeleton};

impl Document {
    /// Which joints are the trunk, the head, the legs and so on. It fails only if there is no skeleton.
    pub fn body_plan(&self) -> Result<BodyPlan> {
        self.plan_in(None)
    }

    /// The same, if it is known to stand in `reference`.
    pub(crate) fn plan_in(&self, reference: Option<&Pose>) -> Result<BodyPlan> {
        let (Self { skeleton, humanoid, .. }, parts, corrections) =
            (self, &*self.visible_parts(), &self.physics.corrections());
        find_plan(Evidence { skeleton, parts, humanoid, corrections, reference })
    }

    /// Of the figure, or with no skeleton of the model.
    pub(crate) fn dimensions(&self) -> Dimensions {
        match self.body_plan() {
            Ok(plan) => Dimensions::new(&self.skeleton, &self.figure_parts(&plan), &plan, self.physics.size),
            Err(_) => Dimensions::of_bounds(self.bounds(self.skeleton.rest()), self.physics.size),
        }
    }

    fn find_bodies(&self) -> Result<(Anatomy, Strands)> {
        let plan = self.body_plan()?;
        find_bodies(&self.skeleton, &self.figure_parts(&plan), Arc::new(plan), &self.physics.body())
    }

    /// Guesses limits for the joints that have none of their own, from the mesh and the clips.
    pub fn infer_limits(&mut self) {
        self.derive_anatomy();
    }

    /// The same, and returns the bodies that they follow from.
    pub(crate) fn derive_anatomy(&mut self) -> Option<Anatomy> {
        let (anatomy, strands) = self.find_bodies().ok()?;
        infer_limits(Arc::make_mut(&mut self.skeleton), (&anatomy, &strands), &self.clips);
        Some(anatomy)
    }

    pub(crate) fn anatomy(&self) -> Result<Anatomy> {
        self.find_bodies().map(|found| found.0)
    }

    /// The bodies, and the skeleton with inferred limits unless it has been given them already.
    fn limited(&self) -> Result<(Arc<Skeleton>, Arc<Anatomy>, Strands)> {
        let (mut skeleton, (anatomy, strands)) = (self.skeleton.clone(), self.find_bodies()?);
        if skeleton.joints().all(|joint| !skeleton[joint].is_inferred) {
            infer_limits(Arc::make_mut(&mut skeleton), (&anatomy, &strands), &self.clips);
        }
        Ok((skeleton, Arc::new(anatomy), strands))
    }

    /// Works out the model's bodies, masses, shapes and limits, for a [`RagdollWorld`](crate::ragdoll::RagdollWorld).
    pub fn ragdoll_asset(&self) -> Result<Arc<RagdollAsset>> {
        let (skeleton, anatomy, strands) = self.limited()?;
        let parts = self.figure_parts(&anatomy.plan);
        Ok(Arc::new(RagdollAsset::new(skeleton, &parts, (anatomy, &strands), self.physics.damping)))
    }

    /// The model's floor and obstacles, with no figure yet.
    pub(crate) fn empty_ragdoll(&self) -> Result<Ragdoll> {
        Ragdoll::new(self.ragdoll_asset()?, self.physics.world(), self.physics.body())
    }

    /// Plays a clip, or holds the rest pose, with the model's own muscles.
    pub(crate) fn follow_clip(&self, clip: Option<usize>, time: f32) -> FollowClip {
        let mut follow = FollowClip::of(&self.skeleton, clip.map(|clip| self.clips[clip].clone()));
        follow.time = time.clamp(0.0, follow.seconds());
        follow.use_muscles(&self.skeleton, &self.physics.body());
        follow
    }

    /// The pose and the motion with which physics takes over from a playing clip. One that is keyed on the spot goes
    /// forward at `speed` in m/s, or with none as fast as its feet go back.
    pub(crate) fn handover(&self, playing: &FollowClip, seed: u64, speed: Option<f32>) -> Handover {
        let velocity = |rig: Rig| match (speed, &playing.clip) {
            (Some(speed), _) => rig.plan.forward * speed,
            (None, clip) => clip.as_ref().map_or(Vec3::ZERO, |clip| bake::treadmill_velocity(&rig, clip, playing.time)),
        };
        let rig = (speed.is_some() || playing.clip.is_some()).then(|| self.rig().ok()).flatten();
        Handover { velocity: rig.map_or(Vec3::ZERO, velocity), ..Handover::from_clip(&self.skeleton, playing, seed) }
    }

    /// A ragdoll at the start of `fall`. Joints with no limits get inferred ones.
    pub fn ragdoll(&self, fall: &Fall) -> Result<Ragdoll> {
        self.start_fall(fall).map(|started| started.0)
    }

    /// With what its muscles chase.
    fn start_fall(&self, fall: &Fall) -> Result<(Ragdoll, FollowClip)> {
        fall.validate()?;
        ensure!(fall.clip.is_none_or(|clip| clip < self.clips.len()), NotFound: "the fall's clip is not in the model");
        let (mut ragdoll, mut follow) = (self.empty_ragdoll()?, self.follow_clip(fall.clip, fall.time));
        follow.overlay.shift = Vec3::Y * fall.lift * ragdoll.asset.units_per_metre();
        let handover = self.handover(&follow, fall.seed, fall.speed);
        ragdoll
            .add_figure(&Handover { velocity: handover.velocity + fall.push, spin: fall.spin, ..handover }.spawn())?;
        Ok((ragdoll, follow))
    }

    /// Simulates `fall`, and returns it as a clip for [`add_clip`](Self::add_clip).
    pub fn bake(&self, name: &str, fall: &Fall) -> Result<Clip> {
        self.bake_with(name, fall, &Progress::default())
    }

    pub(crate) fn bake_with(&self, name: &str, fall: &Fall, progress: &Progress) -> Result<Clip> {
        let (Ragdoll { mut world, ids, .. }, follow) = self.start_fall(fall)?;
        bake::ensure_room_for(&self.skeleton, fall.seconds.unwrap_or(0.0) * fall.fps)?;
        world.set_controller(ids[0], follow)?;
        self.record(name, &bake::record(&mut world, ids[0], fall.seconds, progress)?, fall.fps)
    }

    /// The pose in which the figure stands at ease. A reaction with no clip starts in it, and so does an idle.
    pub fn relaxed_stance(&self) -> Result<Pose> {
        Ok(bake::relaxed_stance(&self.empty_ragdoll()?))
    }

    /// Strikes the figure as it plays `clip`, or with none as it stands at ease, and returns what it does as a clip for
    /// [`add_clip`](Self::add_clip). Its [temperament](Physics::temperament) is the model's.
    pub fn react(&self, name: &str, clip: Option<usize>, reaction: &Reaction) -> Result<Clip> {
        self.record(name, &self.react_with(clip, reaction, &Progress::default())?.steps, reaction.fps)
    }

    pub(crate) fn react_with(&self, clip: Option<usize>, reaction: &Reaction, progress: &Progress) -> Result<Take> {
        reaction.validate()?;
        ensure!(clip.is_none_or(|clip| clip < self.clips.len()), NotFound: "the reaction's clip is not in the model");
        let mut ragdoll = self.empty_ragdoll()?;
        let moving = self.handover(&self.follow_clip(clip, reaction.time), 0, reaction.speed);
        let pose = if clip.is_some() { moving.pose } else { bake::relaxed_stance(&ragdoll) };
        let previous = moving.previous.filter(|_| clip.is_some());
        ragdoll.add_figure(&Handover { previous, velocity: moving.velocity, ..Handover::still(pose) }.spawn())?;
        bake::bake_reaction(ragdoll, reaction, self.physics.temperament, progress)
    }

    /// A clip of the poses that a figure had after each step, with `fps` keys a second.
    pub fn record(&self, name: &str, steps: &[Pose], fps: f32) -> Result<Clip> {
        ensure_within("the frame rate", fps, 1.0, 1000.0)?;
        ensure!(steps.iter().all(|pose| pose.locals.len() == self.skeleton.len()), "a pose is of another skeleton");
        bake::ensure_room_for(&self.skeleton, steps.len() as f32 * Ragdoll::STEP * fps)?;
        Ok(self.clip_of_keys(name, bake::poses_of_steps(steps, fps)?, fps))
    }

    fn clip_of_keys(&self, name: &str, mut keys: Vec<Pose>, fps: f32) -> Clip {
        bake::drop_rounding(&self.skeleton, &mut keys);
        Clip { loops: Some(false), ..self.clip_of_poses(name, &keys, fps) }
    }

    /// A copy with no slope and no obstacles.
    fn on_level_ground(&self) -> Self {
        Self { physics: Physics { slope: 0.0, obstacles: Vec::new(), ..self.physics.clone() }, ..self.clone() }
    }

    /// The clips that a game needs, for [`add_clip`](Self::add_clip): `idle`, `walk`, `run`, `jump`, `hit`, `knockdown`,
    /// `get-up` and `death`.
    pub fn move_set(&self, set: &MoveSet, progress: &Progress) -> Result<Vec<Clip>> {
        self.move_set_with_notes(set, progress).map(|made| made.0)
    }

    pub(crate) fn move_set_with_notes(&self, set: &MoveSet, progress: &Progress) -> Result<(Vec<Clip>, Vec<String>)> {
        let (stage, mut chains) = (self.on_level_ground().empty_ragdoll()?, self.physics.secondary());
        let asset = &stage.asset;
        for (joint, springiness) in bake::supple_chains(&self.skeleton, asset.plan()) {
            chains.springs.entry(joint).or_insert(springiness);
        }
        let springs = |pose: &Pose| {
            Springs::new(
                asset.skeleton.clone(),
                asset.anatomy.clone(),
                &chains,
                (&stage.stage, self.physics.gravity),
                pose,
            )
        };
        let (moves, notes) = bake::bake_move_set(&stage, (set, self.physics.temperament), &springs, progress)?;
        // Each keys all that any does, since an engine may leave a joint as the last clip left it.
        let mut keyed = self.clone();
        for Move { name, poses, fps, .. } in &moves {
            keyed.clips.add(self.clip_of_keys(name, poses.clone(), *fps));
        }
        let clip = |Move { name, poses, fps, ground_speed, has_springs, loops }| {
            let clip = keyed.clip_of_keys(&format!("{}{name}", set.prefix), poses, fps);
            Clip { stride: ground_speed.map(|speed| speed * clip.seconds()), has_springs, loops: Some(loops), ..clip }
        };
        Ok((moves.into_iter().map(clip).collect(), notes))
    }

    /// The figure, ready to learn to walk a generation at a time.
    pub fn evolution(&self, wanted: &Evolve) -> Result<Evolution> {
        Evolution::new(self.on_level_ground().empty_ragdoll()?, wanted)
    }

    /// Lets the figure learn to walk, and returns its best gait as a clip for [`add_clip`](Self::add_clip).
    pub fn evolve(&self, name: &str, wanted: &Evolve, progress: &Progress) -> Result<Clip> {
        self.evolve_with_notes(name, wanted, progress).map(|made| made.0)
    }

    pub(crate) fn evolve_with_notes(
        &self,
        name: &str,
        wanted: &Evolve,
        progress: &Progress,
    ) -> Result<(Clip, Vec<String>)> {
        let mut evolution = self.evolution(wanted)?;
        evolution.run_for(wanted.generations, progress)?;
        let (steps, report) = evolution.best_with_report()?;
        Ok((self.record(name, &steps, wanted.fps)?, vec![report]))
    }

    /// Drops keys of `clip` while no point of the model strays by more than `error` metres.
    pub fn reduce_keys(&self, clip: &mut Clip, error: f32) -> Result<()> {
        ensure_within("the allowed error in metres", error, 0.0, 1000.0)?;
        let Dimensions { whole, metre, .. } = self.dimensions();
        clip.reduce(&self.skeleton, error * metre, whole.extent().length());
        Ok(())
    }

    pub(crate) fn tempo(&self) -> Result<Tempo> {
        Ok(Tempo::new(&Proportions::new(Arc::new(self.rig()?))))
    }

    /// The speed in m/s that suits the figure's legs, for the gait and the direction of `walk`.
    pub fn usual_speed(&self, walk: &Walk) -> Result<f32> {
        Ok(self.tempo()?.usual_speed(&walk.gait, walk.direction.motion().0))
    }

    /// The model, standing and ready to walk.
    pub fn walkers(&self) -> Result<Walkers> {
        Walkers::new(self.empty_ragdoll()?)
    }

    /// Simulates `walk`, and returns it as a clip for [`add_clip`](Self::add_clip).
    pub fn bake_walk(&self, name: &str, walk: &Walk) -> Result<Clip> {
        self.bake_walk_with(name, walk, &Progress::default())
    }

    pub(crate) fn bake_walk_with(&self, name: &str, walk: &Walk, progress: &Progress) -> Result<Clip> {
        let walkers = if walk.seconds.is_some() { self.walkers() } else { self.on_level_ground().walkers() }?;
        let speed = walk.speed * walk.gait.stride * walk.gait.cadence * walkers.ragdoll.asset.units_per_metre();
        let (keys, fps) = bake::bake_walk(walkers, walk, progress)?;
        let (clip, goes) = (self.clip_of_keys(name, keys, fps), walk.direction.motion().0 != Vec3::ZERO);
        let loops = walk.seconds.is_none();
        Ok(Clip { stride: (loops && goes).then(|| speed * clip.seconds()), loops: Some(loops), ..clip })
    }

    /// A copy of a clip in which the [springy chains](crate::ragdoll::Physics::springs) swing, with
    /// about `fps` keys a second on them. Other joints keep their keys, and a loop stays seamless.
    pub fn bake_springs(&self, clip: usize, fps: f32) -> Result<Clip> {
        let clip = self.clips.get(clip).ok_or_else(|| Error::of(ErrorKind::NotFound, "there is no such clip"))?;
        let ((skeleton, anatomy, _), physics) = (self.limited()?, &self.physics);
        let (stage, start) = (Stage::new(&physics.world(), &anatomy.dimensions), clip.pose_at(&skeleton, 0.0));
        let springs = Springs::new(skeleton, anatomy, &physics.secondary(), (&stage, physics.gravity), &start);
        bake::bake_springs(&self.skeleton, &clip.flattened(&self.skeleton), springs, fps)
    }
}
