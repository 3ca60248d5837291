//! Giving a model a skeleton, weights or a mesh.

use std::sync::Arc;

use glam::Affine3A;

use super::Document;
use crate::clip::Clip;
use crate::error::{Result, ensure};
use crate::math::Transform;
use crate::progress::Progress;
use crate::rigging::{self, Template};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Surface};

/// The plain node that stands a bare mesh up, turns it and scales it.
const PLACEMENT: &str = "Sinew mesh placement";

impl Document {
    pub(crate) fn placement_node(transform: Transform) -> Joint {
        Joint { is_plain: true, ..Joint::new(PLACEMENT, None, transform) }
    }

    pub(crate) fn placement(&self) -> Option<JointId> {
        self.skeleton.nodes().find(|&node| self.skeleton[node].is_plain && self.skeleton[node].name == PLACEMENT)
    }

    /// Skins the meshes to the joints of `other`, and adds its clips. Its own clips are borrowed by the new
    /// joints. Returns what had to be guessed.
    pub(crate) fn take_skeleton(&mut self, other: &Self, progress: &Progress) -> Result<Vec<String>> {
        let mut rigged = self.clone();
        rigged.replace_joints(other)?;
        let mut notes = rigged.weigh(progress)?;
        let moves_joints = |clip: &Clip| clip.tracks.iter().any(|track| !self.skeleton[track.joint].is_plain);
        let moving: Vec<_> = (0..self.clips.len()).filter(|&clip| moves_joints(&self.clips[clip])).collect();
        for &clip in &moving {
            progress.report("Carrying clips over", clip as f32 / self.clips.len() as f32)?;
            let borrowed = rigged
                .retarget(self, clip, &[])
                .map_err(|error| error.at("its clips cannot follow the new skeleton"))?;
            let tracks = &mut Arc::make_mut(&mut rigged.clips[clip]).tracks;
            tracks.extend(borrowed.tracks.into_iter().filter(|track| track.joint.index() >= self.skeleton.len()));
        }
        if !moving.is_empty() {
            notes.push("its clips were fitted to the new skeleton, and may differ a little".to_owned());
            notes.extend(rigged.unmatched_limbs(self, &[]));
        }
        *self = rigged;
        Ok(notes)
    }

    fn replace_joints(&mut self, other: &Self) -> Result<()> {
        let theirs = &other.skeleton;

        // The old joints stay as plain nodes: the meshes and clips of the file still refer to them.
        let mut nodes: Vec<_> =
            self.skeleton.to_joints().into_iter().map(|joint| Joint { is_plain: true, ..joint }).collect();
        let mut is_needed = vec![false; theirs.len()];
        for node in theirs.nodes().rev() {
            is_needed[node.index()] |= !theirs[node].is_plain;
            if let Some(parent) = theirs[node].parent.filter(|_| is_needed[node.index()]) {
                is_needed[parent.index()] = true;
            }
        }
        // glTF needs one node above all of a skin's joints.
        let tops = theirs.nodes().filter(|&node| is_needed[node.index()] && theirs[node].parent.is_none()).count();
        let armature = (tops > 1).then(|| JointId::new(nodes.len()));
        nodes.extend(armature.map(|_| Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) }));
        let mut ids = vec![None; theirs.len()];
        for node in theirs.nodes().filter(|node| is_needed[node.index()]) {
            let parent = theirs[node].parent.and_then(|parent| ids[parent.index()]).or(armature);
            ids[node.index()] = Some(JointId::new(nodes.len()));
            nodes.push(Joint { parent, origin: None, morphs: Vec::new(), ..theirs[node].clone() });
        }
        self.skeleton = Arc::new(Skeleton::new(nodes)?);
        self.physics.renumber(|_| None);
        for clip in &other.clips {
            let kept = clip.tracks.iter().filter(|track| track.property != crate::clip::Property::Morphs);
            let tracks: Vec<_> =
                kept.filter_map(|t| Some(crate::clip::Track { joint: ids[t.joint.index()]?, ..t.clone() })).collect();
            if !tracks.is_empty() {
                self.add_clip(Clip { tracks, ..Clip::new(&clip.name) })?;
            }
        }
        if let Some(node) = other.placement().filter(|_| self.placement().is_none()) {
            self.place_mesh(theirs[node].rest)?;
        }
        Ok(())
    }

    /// Skins every mesh to the skeleton with automatic weights, in place of any that it had.
    /// The meshes stay where they are. Returns what had to be guessed.
    pub fn weigh(&mut self, progress: &Progress) -> Result<Vec<String>> {
        if self.parts.is_empty() {
            return Ok(Vec::new());
        }
        let (weights, notes) = rigging::weigh(&self.skeleton, &self.parts, progress)?;
        let mut skins = Vec::<(Affine3A, Arc<Skin>)>::new();
        for (part, weights) in self.parts.iter_mut().zip(weights) {
            let to_model = part.bind_to_rest(&self.skeleton)?;
            let known = skins.iter().position(|(known, _)| *known == to_model).unwrap_or_else(|| {
                skins.push((to_model, Arc::new(Skin::at_rest(&self.skeleton, to_model))));
                skins.len() - 1
            });
            part.binding = Some(Binding { skin: skins[known].1.clone(), weights: Arc::new(weights) });
        }
        self.has_automatic_weights = true;
        Ok(notes)
    }

    /// Gives the mesh a new skeleton, and skins it to that: `template` fitted to it, or with none
    /// the mesh's own curve skeleton. Returns what had to be guessed.
    pub fn find_skeleton(&mut self, template: Option<Template>, progress: &Progress) -> Result<Vec<String>> {
        let found = rigging::find_skeleton(Surface::new(&self.skeleton, &self.parts), template, progress)?;
        self.take_skeleton(&Self { skeleton: Arc::new(found), ..Self::default() }, progress)
    }

    /// Grows one smooth, skinned surface round the skeleton, as thick as the joints' radii.
    pub fn grow_mesh(&mut self, progress: &Progress) -> Result<Vec<String>> {
        ensure!(self.parts.is_empty(), "the model has a mesh already");
        progress.report("Growing a mesh", 0.0)?;
        let mut grown = Self { parts: vec![Part::new("body", rigging::grow(&self.skeleton)?)], ..self.clone() };
        let notes = grown.weigh(progress)?;
        *self = grown;
        Ok(notes)
    }

    /// Moves, turns and scales the meshes by `change`, in model space. The joints stay where they are.
    pub(crate) fn place_mesh(&mut self, change: Transform) -> Result<()> {
        let mut drafts = self.drafts();
        let placement = self.placement().map_or(drafts.len(), JointId::index);
        if placement == drafts.len() {
            drafts.push(super::reshape::Draft::new(
                Self::placement_node(Transform::IDENTITY),
                None,
                Affine3A::IDENTITY,
            ));
        }
        // Every tree of nodes that holds a mesh and no joint hangs from the placement.
        let top = |node: JointId| {
            std::iter::successors(Some(node), |&below| self.skeleton[below].parent).last().unwrap_or(node)
        };
        let jointed: std::collections::BTreeSet<_> = self.skeleton.joints().map(top).collect();
        let moved: std::collections::BTreeSet<_> = self.parts.iter().filter_map(|part| part.node.map(top)).collect();
        ensure!(moved.is_disjoint(&jointed), "the mesh hangs from its skeleton, and cannot be placed apart from it");
        for node in self.skeleton.nodes().filter(|&node| moved.contains(&top(node)) && node.index() != placement) {
            let draft = &mut drafts[node.index()];
            (draft.model, draft.parent) = (change.to_affine() * draft.model, draft.parent.or(Some(placement)));
            draft.carries_meshes = true;
        }
        (drafts[placement].model, drafts[placement].carries_meshes) =
            (change.to_affine() * drafts[placement].model, true);
        let ids = self.reshape(drafts)?;
        for part in &mut self.parts {
            part.node = part.node.or(ids[placement]);
            if let Some(binding) = &mut part.binding {
                let skin = Arc::make_mut(&mut binding.skin);
                for (&joint, unbind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
                    let rest = self.skeleton.rest_model()[joint];
                    *unbind = crate::math::safe_inverse(&rest) * change.to_affine() * rest * *unbind;
                }
            }
        }
        Ok(())
    }
}
