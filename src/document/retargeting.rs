//! Taking another model's motion, and moving a clip's travel.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Document;
use super::reshape::{Draft, drafts_of, reshape};
use crate::bake::{self, RootMotion, ensure_room_for};
use crate::body::{BodyPlan, Dimensions, Rig, is_standing, t_pose};
use crate::clip::Clip;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::math::{Frames, Transform};
use crate::progress::Progress;
use crate::retarget::{Mapping, namesakes, retarget, same_rig};
use crate::skeleton::{Joint, JointId, Pose};

/// Keys a second in a retargeted clip.
const FPS: f32 = 30.0;
/// A capture's first frame is a pose for calibration if the jump from it is over this many radians, and this many times
/// the next.
const CALIBRATION_JUMP: [f32; 2] = [0.5, 5.0];
/// A figure on the same skeleton takes a clip as it is, unless it is larger by this share of the source's size.
const LIKE_BULK: f32 = 0.1;
/// So many poses of a clip are looked at to make a reference pose.
const SAMPLES: usize = 60;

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
}

/// The time of a clip's second key, if its first is a T pose that is no part of the motion.
fn calibration(source: &Document, clip: &Clip) -> Option<f32> {
    let second = clip.keys_around(0.0)[1]?;
    let [a, b, c] = [0.0, second, clip.keys_around(second)[1]?].map(|time| clip.pose_at(&source.skeleton, time));
    let jump = |from: &Pose, to: &Pose| {
        from.locals
            .iter()
            .zip(&to.locals)
            .map(|(from, to)| from.rotation.angle_between(to.rotation))
            .fold(0.0, f32::max)
    };
    let is_apart = jump(&a, &b) > CALIBRATION_JUMP[0].max(CALIBRATION_JUMP[1] * jump(&b, &c));
    (is_apart && source.plan_in(Some(&a)).is_ok_and(|plan| is_standing(&plan))).then_some(second)
}

/// The true reference pose of a source that has no skin to remember it, if that is not its rest pose.
fn bare_reference(source: &Document, clip: &Clip, target: &Rig) -> Option<Pose> {
    let (skeleton, rest) = (&source.skeleton, source.skeleton.rest());
    let is_as_long = |joint: JointId, other: JointId| {
        let [ours, theirs] = [target.plan.reference[joint].translation, rest[other].translation];
        target.skeleton.ancestry(target.plan.hips()).any(|above| above == joint)
            || ours.distance(theirs) <= ours.length() / 100.0
    };
    let own = namesakes(skeleton, (&target.skeleton, &target.plan)).unwrap_or_default();
    let pairs = || target.skeleton.nodes().zip(&own).filter_map(|(joint, other)| Some((joint, (*other)?)));
    if !own.is_empty()
        && target
            .plan
            .limbs()
            .flat_map(|limb| &limb.bones)
            .all(|&bone| own[bone.index()].is_some_and(|other| is_as_long(bone, other)))
    {
        let mut pose = rest.clone();
        pairs().for_each(|(joint, other)| pose[other] = target.plan.reference[joint]);
        return Some(pose);
    }
    // The T pose is stood where the rest pose is, which is where the motion starts.
    if calibration(source, clip).is_some() {
        let (mut pose, plan) = (clip.pose_at(skeleton, 0.0), source.plan_in(None).ok()?);
        let (own, ankle) = (source.plan_in(Some(&pose)).ok()?, plan.legs.first()?.last());
        let shift = (skeleton.rest_model().position(plan.hips()) - own.reference_model.position(plan.hips()))
            .with_y(skeleton.rest_model().position(ankle).y - own.reference_model.position(ankle).y);
        skeleton.place(
            &mut pose,
            own.reference_model.position(plan.hips()),
            plan.facing * own.facing.conjugate(),
            shift,
        );
        return Some(pose);
    }
    let plan = source.plan_in(None).ok().filter(|plan| plan.is_person() && !is_standing(plan))?;
    let frames: Vec<_> =
        (0..SAMPLES).map(|at| clip.pose_at(skeleton, clip.seconds() * at as f32 / SAMPLES as f32)).collect();
    Some(t_pose(skeleton, &plan, &frames))
}

fn rig_of(document: &Document, plan: BodyPlan) -> Rig {
    let parts = document.visible_parts();
    let dimensions = Dimensions::new(&document.skeleton, &parts, &plan, document.physics.size);
    let mut rig = Rig::new(document.skeleton.clone(), &parts, Arc::new(plan), &dimensions);
    // A figure that is saved in mid-stride is not on its floor.
    if dimensions.is_bare && rig.plan.up == Vec3::Y {
        rig.home.y =
            rig.plan.reference_model.position(rig.plan.hips()).y / rig.metre - rig.points[rig.plan.hips().index()].y;
    }
    rig
}

impl Document {
    pub(crate) fn rig(&self) -> Result<Rig> {
        self.plan_in(None).map(|plan| rig_of(self, plan))
    }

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
        let wanted = Retarget { clips: vec![clip], corrections: corrections.to_vec(), reference: None };
        self.retarget_all(source, &wanted, &Progress::default()).map(|mut clips| clips.remove(0))
    }

    /// The same for any number of clips. Travel that the source has on its root stays on the root, if the model has one.
    pub fn retarget_all(&self, source: &Self, wanted: &Retarget, progress: &Progress) -> Result<Vec<Clip>> {
        let is_known = |&(joint, other): &(JointId, Option<JointId>)| {
            joint.index() < self.skeleton.len() && other.is_none_or(|other| other.index() < source.skeleton.len())
        };
        ensure!(wanted.corrections.iter().all(is_known), NotFound: "a corrected joint is not in its skeleton");
        ensure!(
            wanted.reference.iter().all(|pose| pose.locals.len() == source.skeleton.len() && pose.is_finite()),
            "the reference pose is not one of the source"
        );
        let clip = |at: usize| {
            source.clips.get(at).ok_or_else(|| Error::of(ErrorKind::NotFound, "the source has no such clip"))
        };
        let (ours, first) = (self.rig()?, clip(wanted.clips.first().copied().unwrap_or(0))?);
        let reference = wanted
            .reference
            .clone()
            .or_else(|| source.parts.is_empty().then(|| bare_reference(source, first, &ours))?);
        let theirs = rig_of(source, source.plan_in(reference.as_ref()).map_err(|error| error.at("the source"))?);
        let mut mapping = Mapping::find((&source.skeleton, &theirs.plan), (&self.skeleton, &ours.plan));
        wanted.corrections.iter().for_each(|&(joint, other)| mapping.correct(joint, other));
        // The same skeleton may carry a bulkier mesh, which has to be kept off the floor.
        let extent = |rig: &Rig| rig.bounds.extent() * rig.metre;
        let is_like = source.parts.is_empty()
            || (extent(&ours) - extent(&theirs)).max_element() < LIKE_BULK * extent(&theirs).length();
        let copied = same_rig(&theirs, &ours).filter(|_| is_like && wanted.corrections.is_empty());
        let one = |(done, &at): (usize, &usize)| {
            progress.report("Retargeting", done as f32 / wanted.clips.len() as f32)?;
            let (clip, start) = clip(at).map(|clip| (clip, calibration(source, clip).unwrap_or(0.0)))?;
            // A whole number of frames, so that a loop still closes.
            let seconds = clip.seconds() - start;
            let count = (seconds * FPS).round().max(f32::from(seconds > 0.0));
            ensure_room_for(&self.skeleton, count).and(ensure_room_for(&source.skeleton, count))?;
            let (fps, is_loop) = (
                if count > 0.0 { count / seconds } else { FPS },
                count > 1.0 && clip.loop_travel(&source.skeleton).is_some(),
            );
            let poses: Vec<_> =
                (0..=count as usize).map(|frame| clip.pose_at(&source.skeleton, start + frame as f32 / fps)).collect();
            let poses = match &copied {
                Some(namesakes) => poses.iter().map(|theirs| copy_pose(&ours, namesakes, theirs)).collect(),
                None => transfer(&theirs, &ours, &mapping, (&poses, Frames { count: poses.len(), fps, is_loop })),
            };
            ensure!(poses.iter().all(Pose::is_finite), "the motion leaves the range of finite numbers");
            Ok(self.clip_of_poses(&clip.name, &poses, fps))
        };
        wanted.clips.iter().enumerate().map(one).collect()
    }

    /// Moves a clip's travel along the floor, and changes nothing else that is seen. For [`RootMotion::Root`] a root bone
    /// is added if there is none, which renumbers the joints.
    pub fn set_root_motion(&mut self, clip: usize, wanted: RootMotion) -> Result<()> {
        ensure!(clip < self.clips.len(), NotFound: "there is no such clip");
        if wanted == RootMotion::Root && bake::root_bone(&self.skeleton, &self.plan_in(None)?).is_none() {
            add_root_bone(self)?;
        }
        let plan = self.plan_in(None)?;
        ensure_room_for(&self.skeleton, self.clips[clip].seconds() * FPS)?;
        self.clips.edit(clip, |clip| {
            *clip = clip.flattened(&self.skeleton);
            bake::move_travel(&self.skeleton, &plan, clip, wanted);
        });
        Ok(())
    }
}

fn copy_pose(target: &Rig, namesakes: &[Option<JointId>], theirs: &Pose) -> Pose {
    let mut pose = target.plan.reference.clone();
    target
        .skeleton
        .nodes()
        .zip(namesakes)
        .for_each(|(joint, other)| other.iter().for_each(|&other| pose[joint] = theirs[other]));
    pose
}

fn transfer(source: &Rig, target: &Rig, mapping: &Mapping, (theirs, frames): (&[Pose], Frames)) -> Vec<Pose> {
    let (mut poses, carry) = retarget(source, target, mapping, (theirs, frames));
    if let Some((from, to)) = bake::travelling_root(&source.skeleton, &source.plan, theirs)
        .zip(bake::root_bone(&target.skeleton, &target.plan))
    {
        let position = |pose: &Pose| carry(source.skeleton.model_transform(pose, Some(from)).translation.into());
        for (pose, own) in poses.iter_mut().zip(theirs) {
            bake::shift_joint(&target.skeleton, pose, to, position(own) - position(&theirs[0]), false);
        }
    }
    poses
}

/// One on the floor below the hips, above every other joint.
fn add_root_bone(document: &mut Document) -> Result<()> {
    let (rig, skeleton, mut drafts) = (document.rig()?, document.skeleton.clone(), drafts_of(&document.skeleton));
    let above = skeleton.ancestry(rig.plan.order[0]).last().and_then(|top| skeleton[top].parent);
    let name = ["root", "root_motion"]
        .into_iter()
        .find(|name| skeleton.nodes().all(|node| !skeleton[node].name.eq_ignore_ascii_case(name)))
        .unwrap_or("sinew_root");
    let model = Affine3A { translation: (rig.home * rig.metre).into(), ..skeleton.rest_model().or_identity(above) };
    skeleton.roots().iter().for_each(|root| drafts[root.index()].parent = Some(skeleton.len()));
    drafts.push(Draft::new(Joint::new(name, None, Transform::IDENTITY), above.map(JointId::index), model));
    reshape(document, drafts)?;
    let (skeleton, root) = (document.skeleton.clone(), document.skeleton.find(name)?);
    document.bindings().change_skins(|skin| skin.with_joint(&skeleton, root, 0));
    Ok(())
}
