//! Taking another model's motion.

use glam::Vec3;

use super::Document;
use super::clip_edits::ClipEditor;
use super::source_pose::{bare_reference, calibration, stood_up, turned};
use crate::bake::{self};
use crate::body::Rig;
use crate::clip::Clip;
use crate::clip::Event;
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::math::{Frames, Transform, safe_inverse};
use crate::progress::Progress;
use crate::retarget::{Mapping, MorphMapping, retarget, same_rig};
use crate::skeleton::{JointId, Pose};

/// Keys a second in a retargeted clip.
const FPS: f32 = 30.0;
/// A figure on the same skeleton takes a clip as it is, unless it is larger by this share of the source's size.
const LIKE_BULK: f32 = 0.1;
/// So many moments of a clip are looked at to tell whether it climbs.
const CLIMB_SAMPLES: usize = 16;

/// What to take from another model.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Retarget {
    /// The source's clips, by index.
    pub clips: Vec<usize>,
    /// Each replaces what [`Document::match_joints`] gives. With no source the joint rides on its parent.
    pub corrections: Vec<(JointId, Option<JointId>)>,
    /// A pose of the source in which it stands as it was modelled, where Sinew finds that wrongly.
    pub reference: Option<Pose>,
    /// Whether the clips are the model's own, on its way to a new skeleton. Every frame of those is kept.
    pub(crate) is_own_motion: bool,
}

impl Document {
    /// Each joint, with the joint of `source` that it follows when motion is taken from that.
    pub fn match_joints(&self, source: &Self) -> Vec<(JointId, Option<JointId>)> {
        let plans = source.plan_in(None).ok().zip(self.plan_in(None).ok());
        let mapping = plans.map(|(theirs, ours)| Mapping::find((&source.skeleton, &theirs), (&self.skeleton, &ours)));
        self.skeleton
            .outline()
            .into_iter()
            .map(|(joint, _)| (joint, mapping.as_ref().and_then(|mapping| mapping.sources[joint.index()])))
            .collect()
    }

    /// A warning, if whole limbs would follow nothing of `source`. Leaving a joint out is a choice, and needs none.
    pub(crate) fn unmatched_limbs(&self, source: &Self, corrections: &[(JointId, Option<JointId>)]) -> Option<String> {
        let (plan, matched) = (self.plan_in(None).ok()?, self.match_joints(source));
        let is_left =
            |&top: &JointId| matched.contains(&(top, None)) && corrections.iter().all(|correction| correction.0 != top);
        let names: Vec<_> = plan
            .limbs()
            .map(|limb| limb.bones[0])
            .filter(is_left)
            .map(|top| format!("\"{}\"", self.skeleton[top].name))
            .collect();
        (!names.is_empty()).then(|| format!("nothing matches the limbs from {}, which stay stiff", names.join(", ")))
    }

    /// A clip of `source`, as a clip for [`add_clip`](Self::add_clip). Rest poses, axes, units and
    /// proportions may differ. `corrections` replace what [`match_joints`](Self::match_joints) gives.
    pub fn retarget(&self, source: &Self, clip: usize, corrections: &[(JointId, Option<JointId>)]) -> Result<Clip> {
        let wanted = Retarget { clips: vec![clip], corrections: corrections.to_vec(), ..Retarget::default() };
        self.retarget_all(source, &wanted, &Progress::default()).map(|mut clips| clips.remove(0))
    }

    /// The same for any number of clips. Travel that the source has on its root stays on the root, if the model has one.
    pub(crate) fn retarget_all(&self, source: &Self, wanted: &Retarget, progress: &Progress) -> Result<Vec<Clip>> {
        self.retarget_with_notes(source, wanted, progress).map(|made| made.0)
    }

    /// With a sentence for each thing that was left out.
    pub(crate) fn retarget_with_notes(
        &self,
        source: &Self,
        wanted: &Retarget,
        progress: &Progress,
    ) -> Result<(Vec<Clip>, Vec<String>)> {
        wanted.validate(self, source)?;
        let (stood, mut reference) =
            (stood_up(source).map_err(|error| error.at("the source"))?, wanted.reference.clone());
        if let Some(((_, turn), pose)) = stood.as_ref().zip(reference.as_mut()) {
            let tops = source.skeleton.nodes().filter(|&node| source.skeleton[node].parent.is_none());
            tops.for_each(|top| pose[top] = turned(pose[top], *turn));
        }
        let (source, ours) = (stood.as_ref().map_or(source, |stood| &stood.0), self.rig()?);
        let first = &source.clips[wanted.clips.first().copied().unwrap_or(0)];
        let reference = reference.or_else(|| source.parts.is_empty().then(|| bare_reference(source, first, &ours))?);
        let theirs = source.rig_of(source.plan_in(reference.as_ref())?);
        let mut mapping = Mapping::find((&source.skeleton, &theirs.plan), (&self.skeleton, &ours.plan));
        wanted.corrections.iter().for_each(|&(joint, other)| mapping.correct(joint, other));
        // The same skeleton may carry a bulkier mesh, which has to be kept off the floor.
        let extent = |rig: &Rig| rig.bounds.extent() * rig.metre;
        let is_like = source.parts.is_empty()
            || (extent(&ours) - extent(&theirs)).max_element() < LIKE_BULK * extent(&theirs).length();
        let copied = same_rig(&theirs, &ours).filter(|_| is_like && wanted.corrections.is_empty());
        let morphs = MorphMapping::find((&source.skeleton, &source.parts), (&self.skeleton, &self.parts));

        let (mut clips, mut notes) = (Vec::new(), Vec::new());
        for (done, clip) in wanted.clips.iter().map(|&at| &*source.clips[at]).enumerate() {
            progress.report("Retargeting", done as f32 / wanted.clips.len() as f32)?;
            let start = calibration(source, clip).filter(|_| !wanted.is_own_motion);
            let (sampled, frames) = self.sample_source(source, clip, start.unwrap_or(0.0))?;
            let mut poses = match &copied {
                Some(namesakes) => sampled.iter().map(|theirs| copy_pose(&ours, namesakes, theirs)).collect(),
                None => transfer(&theirs, &ours, &mapping, (&sampled, frames)),
            };
            poses.iter_mut().zip(&sampled).for_each(|(ours, theirs)| morphs.copy(theirs, ours));
            ensure!(poses.iter().all(Pose::is_finite), "the motion leaves the range of finite numbers");
            let mut made =
                Clip { loops: Some(source.loops(clip)), ..self.clip_of_poses(&clip.name, &poses, frames.fps) };
            made.set_ground_speed(bake::ground_speed(&ours, &made));
            let like = |joint| ours.skeleton.joints().find(|own| mapping.sources[own.index()] == Some(joint));
            let carried = |event: &Event| {
                let time = (event.time - start.unwrap_or(0.0)).max(0.0);
                Event::new(&event.name, time, like(event.joint).unwrap_or(ours.plan.hips()))
            };
            made.add_events(clip.events.iter().map(carried));
            if made.seconds() > 0.0 && made.events.iter().all(|event| &*event.name != Event::FOOTSTEP) {
                ClipEditor::new(&ours).find_footsteps(&mut made)?;
            }
            clips.push(made);
            let left_out = [
                start.map(|_| "its first frame, which is taken for a calibration pose".to_owned()),
                morphs
                    .unmatched(&sampled)
                    .map(|names| format!("its keys of the morphs {names}, which the model lacks")),
                (!clip.foreign.is_empty()).then(|| "its keys of materials and the like".to_owned()),
            ];
            notes.extend(left_out.into_iter().flatten().map(|what| format!("\"{}\" comes without {what}", clip.name)));
        }
        Ok((clips, notes))
    }

    /// The poses of `clip` from `start` seconds on, in a whole number of frames so that a loop still closes.
    fn sample_source(&self, source: &Self, clip: &Clip, start: f32) -> Result<(Vec<Pose>, Frames)> {
        let seconds = clip.seconds() - start;
        let count = (seconds * FPS).round().max(f32::from(seconds > 0.0));
        ensure_room_for(&self.skeleton, count).and(ensure_room_for(&source.skeleton, count))?;
        let fps = if count > 0.0 { count / seconds } else { FPS };
        let is_loop = count > 1.0 && clip.loop_travel(&source.skeleton).is_some();
        let pose = |frame: usize| clip.pose_at(&source.skeleton, start + frame as f32 / fps);
        Ok(((0..=count as usize).map(pose).collect(), Frames { count: count as usize + 1, fps, is_loop }))
    }

    /// Whether the root bone rises or sinks in any of these clips, as it does on stairs or a ladder.
    pub(crate) fn has_climb(&self, clips: &[usize]) -> bool {
        let Ok(plan) = self.body_plan() else { return false };
        let climbs = |clip: &Clip| {
            let pose = |at: usize| clip.pose_at(&self.skeleton, clip.seconds() * at as f32 / CLIMB_SAMPLES as f32);
            let poses: Vec<_> = (0..=CLIMB_SAMPLES).map(pose).collect();
            bake::travelling_root(&self.skeleton, &plan, &poses).is_some_and(|root| root.climbs(&self.skeleton))
        };
        plan.up == Vec3::Y && clips.iter().any(|&clip| climbs(&self.clips[clip]))
    }
}

impl Retarget {
    fn validate(&self, target: &Document, source: &Document) -> Result<()> {
        let is_known = |&(joint, other): &(JointId, Option<JointId>)| {
            joint.index() < target.skeleton.len() && other.is_none_or(|other| other.index() < source.skeleton.len())
        };
        ensure!(self.corrections.iter().all(is_known), NotFound: "a corrected joint is not in its skeleton");
        ensure!(
            self.reference.iter().all(|pose| pose.locals.len() == source.skeleton.len() && pose.is_finite()),
            "the reference pose is not one of the source"
        );
        let last = self.clips.iter().copied().max().unwrap_or(0);
        ensure!(last < source.clips.len(), NotFound: "the source has no such clip");
        Ok(())
    }
}

fn copy_pose(target: &Rig, namesakes: &[Option<JointId>], theirs: &Pose) -> Pose {
    let (skeleton, plan, mut pose) = (&*target.skeleton, &*target.plan, target.plan.reference.clone());
    skeleton
        .nodes()
        .zip(namesakes)
        .for_each(|(joint, other)| other.iter().for_each(|&other| pose[joint] = theirs[other]));
    // An IK bone that the source lacks goes with its hand or foot.
    for &follower in plan.followers.iter().filter(|follower| namesakes[follower.index()].is_none()) {
        let (leader, reference) = (plan.parents[follower.index()], &plan.reference_model);
        let wanted = skeleton.model_transform(&pose, leader)
            * safe_inverse(&reference.or_identity(leader))
            * reference[follower];
        let above = skeleton.model_transform(&pose, skeleton[follower].parent);
        pose[follower] = Transform::from_affine(safe_inverse(&above) * wanted);
    }
    pose
}

fn transfer(source: &Rig, target: &Rig, mapping: &Mapping, (theirs, frames): (&[Pose], Frames)) -> Vec<Pose> {
    let path = bake::travelling_root(&source.skeleton, &source.plan, theirs);
    let descent =
        path.iter().flat_map(|path| path.positions.iter().map(|at| path.positions[0].y - at.y)).fold(0.0, f32::max);
    let (mut poses, carry) = retarget(source, target, mapping, (theirs, frames), descent);
    if let Some((mut path, root)) = path.zip(bake::root_bone(&target.skeleton, &target.plan)) {
        path.positions.iter_mut().for_each(|position| *position = carry(*position));
        for (pose, travel) in poses.iter_mut().zip(path.travels()) {
            bake::move_joint_alone(&target.skeleton, pose, root, travel);
        }
    }
    poses
}
