//! Borrowing another model's motion.

use glam::Vec3;

use super::Document;
use crate::bake::ensure_room_for;
use crate::clip::Clip;
use crate::error::{Error, Result, ensure};
use crate::ik::plant_feet;
use crate::retarget::{Mapping, Rig, Transfer};

use crate::skeleton::{Biped, JointId, Outline, Pose, Role};

/// Keys a second in a borrowed clip.
const FPS: f32 = 30.0;

impl Document {
    pub(crate) fn outline(&self) -> Outline<'_> {
        let mut moves_mesh = vec![false; self.skeleton.len()];
        for part in &self.parts {
            let influences = (0..part.mesh.positions.len()).flat_map(|vertex| part.influences(&self.skeleton, vertex));
            influences.for_each(|(joint, _)| moves_mesh[joint.index()] = true);
        }
        Outline::new(&self.skeleton, &moves_mesh)
    }

    /// Its limbs as they are found, with the user's corrections.
    pub(crate) fn biped(&self) -> Result<Biped> {
        let stated = Role::all().filter_map(|role| Some((role, self.humanoid.joint(role.name())?)));
        Biped::corrected(&self.outline(), &stated.chain(self.physics.limbs.clone()).collect())
    }

    fn as_rig(&self) -> Rig<'_> {
        Rig { biped: self.biped().ok(), outline: self.outline() }
    }

    /// Each joint, with the joint of `source` that it follows when motion is borrowed from that.
    pub fn match_joints(&self, source: &Self) -> Vec<(JointId, Option<JointId>)> {
        let mapping = Mapping::find(&source.as_rig(), &self.as_rig());
        self.skeleton.outline().into_iter().map(|(joint, _)| (joint, mapping.sources[joint.index()])).collect()
    }

    /// A warning, if whole limbs would follow nothing of `source`.
    pub(crate) fn unmatched_limbs(&self, source: &Self, corrections: &[(JointId, Option<JointId>)]) -> Option<String> {
        let (anatomy, mut sources) = (self.anatomy().ok()?, Mapping::find(&source.as_rig(), &self.as_rig()).sources);
        // Leaving a joint out is a choice, and needs no warning.
        corrections.iter().for_each(|&(joint, _)| sources[joint.index()] = Some(joint));
        let mut is_moved = vec![false; anatomy.bodies.len()];
        for body in
            self.skeleton.joints().filter_map(|joint| sources[joint.index()].and(anatomy.body_of[joint.index()]))
        {
            anatomy.ancestry(body).for_each(|above| is_moved[above] = true);
        }
        let starts_limb = |&body: &usize| {
            !is_moved[body]
                && anatomy.bodies[body].parent.is_some_and(|parent| is_moved[parent])
                && anatomy.children(body).next().is_some()
        };
        let names: Vec<_> = (0..is_moved.len())
            .filter(starts_limb)
            .map(|body| format!("\"{}\"", self.skeleton[anatomy.bodies[body].joint].name))
            .collect();
        (!names.is_empty()).then(|| format!("nothing matches the limbs from {}, which stay stiff", names.join(", ")))
    }

    /// A clip of `source`, as a clip for [`add_clip`](Self::add_clip). Rest poses, axes, units and
    /// proportions may differ. `corrections` replace what [`match_joints`](Self::match_joints) gives.
    pub fn retarget(&self, source: &Self, clip: usize, corrections: &[(JointId, Option<JointId>)]) -> Result<Clip> {
        ensure!(self.skeleton.base().is_some(), "the model has no skeleton to move; `sinew rig` makes one");
        let clip = source.clips.get(clip).ok_or_else(|| Error::new("the source has no such clip"))?;
        let (theirs, ours) = (source.as_rig(), self.as_rig());
        let mut mapping = Mapping::find(&theirs, &ours);
        for &(joint, other) in corrections {
            let is_known =
                joint.index() < self.skeleton.len() && other.is_none_or(|other| other.index() < source.skeleton.len());
            ensure!(is_known, "a corrected joint is not in its skeleton");
            mapping.set(joint, other);
        }
        let transfer = Transfer::new(&theirs, &ours, &mapping)
            .ok_or_else(|| Error::new("no joint of the two skeletons matches"))?;

        // A whole number of frames, so that a loop still closes.
        let frames = (clip.seconds() * FPS).round().max(f32::from(clip.seconds() > 0.0));
        ensure_room_for(&self.skeleton, frames).and(ensure_room_for(&source.skeleton, frames))?;
        let fps = if frames > 0.0 { frames / clip.seconds() } else { FPS };
        let at = |frame: usize| source.skeleton.model_pose(&clip.pose_at(&source.skeleton, frame as f32 / fps));
        let models: Vec<_> = (0..=frames as usize).map(at).collect();
        let mut poses: Vec<_> = models.iter().map(|model| transfer.pose(model)).collect();
        for (biped, leg) in ours.biped.iter().flat_map(|biped| biped.legs.map(|leg| (biped, leg))) {
            if let Some(path) = leg.end.and_then(|ankle| transfer.footsteps(&models, ankle, fps)) {
                plant_feet(&self.skeleton, &mut poses, (&leg, biped.facing * Vec3::X), &path, fps);
            }
        }
        let anatomy = self.anatomy()?;
        poses.iter_mut().for_each(|pose| anatomy.reattach(&self.skeleton, pose));
        ensure!(poses.iter().all(Pose::is_finite), "the motion leaves the range of finite numbers");
        Ok(self.clip_of_poses(&clip.name, &poses, fps))
    }
}
