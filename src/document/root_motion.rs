//! Moving a clip's travel, and giving a skeleton a root bone for it.

use glam::Affine3A;

use super::Document;
use super::reshape::{Draft, drafts_of, reshape};
use crate::bake::{self, RootMotion};
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::math::Transform;
use crate::skeleton::{Joint, JointId};

/// Keys a second, at most, on what is changed.
const FPS: f32 = 30.0;

impl Document {
    /// Moves a clip's travel and its change of heading, and changes nothing else that is seen. For [`RootMotion::Root`] a
    /// root bone is added if there is none, which renumbers the joints.
    pub(crate) fn set_root_motion(&mut self, clip: usize, wanted: RootMotion) -> Result<()> {
        ensure!(clip < self.clips.len(), NotFound: "there is no such clip");
        if wanted == RootMotion::Root {
            self.ensure_root_bone()?;
        }
        let plan = self.plan_in(None)?;
        ensure_room_for(&self.skeleton, self.clips[clip].seconds() * FPS)?;
        self.clips.edit(clip, |clip| {
            *clip = clip.flattened(&self.skeleton);
            bake::move_travel(&self.skeleton, &plan, clip, wanted);
        });
        Ok(())
    }

    /// The clips from the `first` on that have a ground speed. Of a move set only those take root motion: its other clips
    /// join each other on the spot.
    pub(crate) fn gaits_from(&self, first: usize) -> Vec<usize> {
        (first..self.clips.len()).filter(|&clip| self.clips[clip].ground_speed().is_some()).collect()
    }

    /// Adds a root bone on the floor below the hips, if there is none. Returns each node's new id in that case.
    pub(crate) fn ensure_root_bone(&mut self) -> Result<Option<Vec<Option<JointId>>>> {
        if bake::root_bone(&self.skeleton, &self.plan_in(None)?).is_some() {
            return Ok(None);
        }
        let (rig, skeleton, mut drafts) = (self.rig()?, self.skeleton.clone(), drafts_of(&self.skeleton));
        let above = skeleton.ancestry(rig.plan.order[0]).last().and_then(|top| skeleton[top].parent);
        let name = ["root", "root_motion"]
            .into_iter()
            .find(|name| skeleton.nodes().all(|node| !skeleton[node].name.eq_ignore_ascii_case(name)))
            .unwrap_or("sinew_root");
        let model = Affine3A { translation: (rig.home * rig.metre).into(), ..skeleton.rest_model().or_identity(above) };
        let roots: Vec<_> = rig.plan.own_roots(&skeleton).collect();
        roots.iter().for_each(|root| drafts[root.index()].parent = Some(skeleton.len()));
        drafts.push(Draft::new(Joint::new(name, None, Transform::IDENTITY), above.map(JointId::index), model));
        let ids = reshape(self, drafts)?;
        let root = self.skeleton.find(name)?;
        self.bindings().list_joint(root);
        Ok(Some(ids))
    }
}
