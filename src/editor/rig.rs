//! Commands that change the skeleton or the weights.

use std::sync::Arc;

use super::{Editor, Rig};
use crate::error::Result;
use crate::skeleton::JointId;

impl Editor {
    pub(super) fn rig(&mut self, change: Rig) -> Result<()> {
        let (pose, mirror) = (self.keyed_pose(), self.state.document.mirror(self.state.bounds));
        let side = |is_mirrored: bool| is_mirrored.then_some(&mirror);
        let named = match &change {
            Rig::Add { parent, .. } => vec![*parent],
            Rig::Reparent { joint, parent } => vec![Some(*joint), Some(*parent)],
            Rig::Insert { joint, .. } | Rig::Move { joint, .. } | Rig::Rename(joint, _) | Rig::Delete(joint) => {
                vec![Some(*joint)]
            }
            Rig::Mirror(joint) | Rig::SetFrame(joint, _) | Rig::SetRadius(joint, _) => vec![Some(*joint)],
            Rig::Paint(dab) => vec![Some(dab.joint)],
            Rig::PlaceMesh(_) => Vec::new(),
        };
        named.into_iter().flatten().try_for_each(|joint| self.joint(joint).map(drop))?;
        let document = self.edit();
        let selected: Option<JointId> = match change {
            Rig::Rename(joint, name) => return document.rename_joint(joint, &name),
            Rig::SetRadius(joint, radius) => return document.set_radius(joint, radius),
            Rig::SetFrame(joint, frame) => {
                Arc::make_mut(&mut document.skeleton).set_frame(joint, frame)?;
                self.reset_joint(joint);
                return Ok(());
            }
            Rig::Paint(dab) => {
                document.paint(&dab, &pose, side(dab.is_mirrored))?;
                self.state.are_weights_stale = false;
                return Ok(());
            }
            Rig::Add { parent, place, is_mirrored } => Some(document.add_joint(parent, place, side(is_mirrored))?),
            Rig::Insert { joint, share, is_mirrored } => {
                Some(document.insert_joint(joint, share, side(is_mirrored))?)
            }
            Rig::Move { joint, place, is_mirrored } => Some(document.move_joint(joint, place, side(is_mirrored))?),
            Rig::Reparent { joint, parent } => Some(document.reparent_joint(joint, parent)?),
            Rig::Delete(joint) => document.delete_joint(joint)?,
            Rig::Mirror(joint) => Some(document.mirror_joints(joint, &mirror)?),
            Rig::PlaceMesh(change) => document.place_mesh(change).map(|()| None)?,
        };
        let is_owed =
            document.has_automatic_weights && !document.parts.is_empty() && document.skeleton.base().is_some();
        (self.state.selected, self.state.are_weights_stale) = (selected, is_owed);
        self.state.forget_pose();
        self.state.derive();
        Ok(())
    }
}
