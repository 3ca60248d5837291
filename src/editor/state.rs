//! All that undo restores: the document, and how it is posed and shown.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Quat, Vec3};

use super::clock::Clock;
use crate::bake;
use crate::body::{BodyPlan, Dimensions, Rig};
use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::math::{Angles, Bounds};
use crate::ragdoll::RagdollBodies;
use crate::settings::Physics;
use crate::skeleton::{JointId, Overlay, Pose, Skeleton};

/// Where a joint is kept, and how it is turned from rest, in model space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pin {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Copies share their meshes and clips.
#[derive(Debug, Clone)]
pub(crate) struct State {
    /// Change it through [`edit`](Self::edit).
    pub(super) document: Document,
    /// Each different document has its own.
    pub(super) revision: u64,
    /// What is worked out from the document, and kept until the skeleton or the meshes change.
    pub(super) ragdoll: Option<Arc<RagdollBodies>>,
    pub(super) bounds: Bounds,
    /// The same, once something has asked for it.
    rig: Option<Arc<Rig>>,
    /// Whether automatic weights are owed since the skeleton changed.
    pub(super) are_weights_stale: bool,
    /// What the user has changed and not yet keyed.
    pub(super) edits: Overlay,
    pub(super) pins: BTreeMap<JointId, Pin>,
    pub(super) clock: Clock,
    pub(super) selected: Option<JointId>,
    /// Those that are selected with it, while it is.
    pub(super) also_selected: Vec<JointId>,
}

impl State {
    pub(super) fn new(document: Document) -> Self {
        let (bounds, (ragdoll, edits, pins, clock, selected)) =
            (document.bounds(document.skeleton.rest()), Default::default());
        Self {
            document,
            revision: 0,
            ragdoll,
            bounds,
            rig: None,
            are_weights_stale: false,
            edits,
            pins,
            clock,
            selected,
            also_selected: Vec::new(),
        }
    }

    /// The document, to be changed.
    pub(super) fn edit(&mut self) -> &mut Document {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        &mut self.document
    }

    /// Works out the bodies, and the limits that follow from them.
    pub(super) fn derive(&mut self) {
        self.bounds = self.document.bounds(self.document.skeleton.rest());
        (self.ragdoll, self.rig) = (self.document.derive_bodies().map(Arc::new), None);
    }

    pub(super) fn rig(&mut self) -> Result<Arc<Rig>> {
        let rig = self.rig.take().map_or_else(|| self.document.rig().map(Arc::new), Ok)?;
        Ok(self.rig.insert(rig).clone())
    }

    pub(super) fn set_physics(&mut self, physics: Physics) -> Result<()> {
        let before = &self.document.physics;
        let is_reshaped = !physics.body.has_shapes_of(&before.body)
            || (&physics.hidden, &physics.corrections) != (&before.hidden, &before.corrections);
        let labels = || self.document.parts.iter().map(|part| self.document.label_of(part));
        let is_new =
            |name: &&String| !self.document.physics.hidden.contains(name) && labels().all(|label| label != *name);
        if let Some(name) = physics.hidden.iter().find(is_new) {
            return Err(Error::unknown("mesh", name, labels()));
        }
        self.edit().set_physics(physics)?;
        if is_reshaped {
            self.derive();
        }
        Ok(())
    }

    pub(super) fn plan(&self) -> Result<&BodyPlan> {
        self.ragdoll
            .as_ref()
            .map(|ragdoll| &*ragdoll.plan)
            .ok_or_else(|| Error::new("the model has no skeleton: give it one under Rig"))
    }

    /// Of the figure, or with none of the model.
    pub(super) fn dimensions(&self) -> Dimensions {
        self.ragdoll
            .as_ref()
            .map_or(crate::rigging::dimensions_of_bounds(self.bounds, self.document.physics.body.size), |ragdoll| {
                ragdoll.dimensions
            })
    }

    pub(super) fn clip(&self) -> Option<&Clip> {
        self.clock.clip.map(|clip| &*self.document.clips[clip])
    }

    pub(super) fn chosen_clip(&self) -> Result<usize> {
        self.clock.clip.ok_or_else(|| Error::new("no clip is chosen: press K to start one"))
    }

    fn change_clip<T>(&mut self, change: impl FnOnce(&mut Clip, &Skeleton) -> Result<T>) -> Result<T> {
        let (at, Document { clips, skeleton, .. }) = (self.chosen_clip()?, self.edit());
        clips.edit(at, |clip| change(clip, skeleton))
    }

    /// A gait's ground speed follows whatever the change does to its steps.
    pub(super) fn edit_clip<T>(&mut self, change: impl FnOnce(&mut Clip, &Skeleton) -> Result<T>) -> Result<T> {
        let rig = self.clip().and_then(Clip::ground_speed).and_then(|_| self.rig().ok());
        self.change_clip(|clip, skeleton| match rig {
            Some(rig) => bake::tracking_ground_speed(&rig, clip, |clip| change(clip, skeleton)),
            None => change(clip, skeleton),
        })
    }

    /// The chosen layer's keys, or else the clip's own.
    pub(super) fn edit_keys<T>(&mut self, change: impl FnOnce(&mut Clip, &Skeleton) -> Result<T>) -> Result<T> {
        let layer = self.clock.layer;
        self.edit_clip(|clip, skeleton| match layer.and_then(|layer| clip.layers.get_mut(layer)) {
            Some(layer) => change(&mut layer.keys, skeleton),
            None => change(clip, skeleton),
        })
    }

    /// The clip as a whole, with its layers and pins merged in first.
    pub(super) fn edit_merged<T>(&mut self, change: impl FnOnce(&mut Clip, &Skeleton) -> Result<T>) -> Result<T> {
        self.clock.layer = None;
        self.change_clip(|clip, skeleton| {
            if clip.is_layered() {
                *clip = clip.flattened(skeleton);
            }
            change(clip, skeleton)
        })
    }

    /// Forgets a chosen layer that a change has merged away.
    pub(super) fn settle_layer(&mut self) {
        let count = self.clip().map_or(0, |clip| clip.layers.len());
        self.clock.layer.take_if(|layer| *layer >= count);
    }

    /// Adds a clip, and shows its start.
    pub(super) fn add_clip(&mut self, clip: Clip) -> Result<()> {
        ensure!(!clip.name.trim().is_empty() && clip.all_tracks().next().is_some(), "a clip needs a name and a key");
        let clip = self.edit().add_clip(clip)?;
        self.clock.choose(Some(clip));
        self.edits = Overlay::default();
        Ok(())
    }

    fn clip_pose_at(&self, seconds: f32) -> Pose {
        let skeleton = &self.document.skeleton;
        self.clip().map_or_else(|| skeleton.rest().clone(), |clip| clip.pose_at(skeleton, seconds))
    }

    /// The same as [`pose_at`](Self::pose_at), without the edits that move the whole figure.
    pub(super) fn unplaced_pose_at(&self, seconds: f32) -> Pose {
        let mut pose = self.clip_pose_at(seconds);
        self.edits.apply_to_joints(&self.document.skeleton, &mut pose);
        pose
    }

    /// The clip at `seconds`, with the user's edits on top.
    pub(super) fn pose_at(&self, seconds: f32) -> Pose {
        let mut pose = self.clip_pose_at(seconds);
        self.edits.apply(&self.document.skeleton, &mut pose);
        pose
    }

    /// The same now.
    pub(super) fn keyed_pose(&self) -> Pose {
        self.pose_at(self.clock.time)
    }

    /// As the user sees them. For the base joint, the rotation of the whole figure.
    pub(super) fn angles(&self, joint: JointId) -> Angles {
        match self.edits.angles.get(&joint) {
            _ if self.document.skeleton.base() == Some(joint) => self.edits.rotation,
            Some(&angles) => angles,
            None => self.document.skeleton.angles(&self.keyed_pose(), joint),
        }
    }

    pub(super) fn has_unkeyed_edits(&self) -> bool {
        self.edits != Overlay::default()
    }

    pub(super) fn forget_pose(&mut self) {
        (self.edits, self.pins) = Default::default();
    }

    pub(super) fn selection(&self) -> Vec<JointId> {
        let is_other = |joint: &JointId| {
            self.selected.is_some_and(|first| first != *joint) && joint.index() < self.document.skeleton.len()
        };
        self.selected.into_iter().chain(self.also_selected.iter().copied().filter(is_other)).collect()
    }

    pub(super) fn select(&mut self, joint: Option<JointId>) {
        (self.selected, self.also_selected) = (joint, Vec::new());
    }

    /// Adds a joint to the selection and makes it the first, or takes it out.
    pub(super) fn toggle_selected(&mut self, joint: JointId) {
        let mut joints = self.selection();
        match joints.iter().position(|&own| own == joint) {
            Some(at) => drop(joints.remove(at)),
            None => joints.insert(0, joint),
        }
        (self.selected, self.also_selected) = (joints.first().copied(), joints);
    }

    pub(super) fn select_next(&mut self, step: isize) {
        let rows = self.document.skeleton.outline();
        let (now, count) = (rows.iter().position(|row| Some(row.0) == self.selected), rows.len().max(1) as isize);
        let next = now.map_or(step.min(0), |now| now as isize + step % count);
        self.select(rows.get(next.rem_euclid(count) as usize).map(|row| row.0));
    }
}
