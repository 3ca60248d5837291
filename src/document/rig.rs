//! Giving a model a skeleton, weights or a mesh, and repairing them.

use std::sync::Arc;

use glam::Affine3A;

use super::brush::{self, Dab};
use super::diagnose::{self, Fix, Problem};
use super::reshape::{Draft, drafts_of, reshape};
use super::retire::{retire_joints, skeletal_nodes};
use super::skins::Bindings;
use super::{Document, Retarget, details, naming, repair, symmetry};
use crate::body::BodyPlan;
use crate::clip::Event;
use crate::clip::{Clip, Property};
use crate::error::{Result, ensure};
use crate::math::{Mirror, Transform};
use crate::progress::Progress;
use crate::rigging::{self, Label, Naming, Term, skinned_joints};
use crate::skeleton::{Joint, JointId, Pose, Skeleton};
use crate::skin::{Part, Skin};

/// The plain node that stands a bare mesh up, turns it and scales it.
const PLACEMENT: &str = "Sinew mesh placement";

impl Document {
    pub(super) fn bindings(&mut self) -> Bindings<'_> {
        let Self { skeleton, parts, unshown, spare_skins, .. } = self;
        Bindings { skeleton, parts, unshown, spare_skins }
    }

    /// Skins every mesh to the skeleton with automatic weights, in place of any that it had.
    /// The meshes stay where they are, and IK bones and other helpers get no skin. Returns what had to be guessed.
    pub fn auto_weight(&mut self, progress: &Progress) -> Result<Vec<String>> {
        self.weight_without(&self.helpers(), progress)
    }

    /// For each node, whether it only steers or marks the rig, or is another character's.
    pub(super) fn helpers(&self) -> Vec<bool> {
        let (skeleton, is_skinned) = (&*self.skeleton, skinned_joints(&self.skeleton, &self.parts));
        // Sinew's own weights do not show what a joint is for, unless there are joints that they have left out.
        let has_gaps = skeleton.joints().any(|joint| !is_skinned[joint.index()]);
        let is_judged = is_skinned.contains(&true) && (has_gaps || !self.has_automatic_weights);
        let plan = is_judged.then(|| self.body_plan().ok()).flatten();
        let is_helper = |joint: JointId| {
            let label = Label::of(&skeleton[joint].name);
            let has_hips =
                skeleton.children(joint).iter().any(|&child| Label::of(&skeleton[child].name).is(Term::Hips));
            let is_named = label.is_control || label.stem.ends_with("root") && has_hips;
            let is_apart =
                |plan: &BodyPlan| !plan.carries(joint) || plan.followers.contains(&joint) || label.is(Term::Prop);
            plan.as_ref().is_some_and(|plan| plan.bystanders[joint.index()])
                || !is_skinned[joint.index()] && (is_named || plan.as_ref().is_some_and(is_apart))
        };
        let helpers: Vec<_> = skeleton.nodes().map(|node| !skeleton[node].is_plain && is_helper(node)).collect();
        if skeleton.joints().all(|joint| helpers[joint.index()]) { vec![false; helpers.len()] } else { helpers }
    }

    /// A mesh that hangs whole from a helper, as a sword does from its socket, stays as it is.
    fn weight_without(&mut self, is_helper: &[bool], progress: &Progress) -> Result<Vec<String>> {
        let is_on_helper = |part: &Part| {
            let is_owned = |vertex| part.owner(&self.skeleton, vertex).is_some_and(|joint| is_helper[joint.index()]);
            (0..part.mesh.positions.len()).all(is_owned)
        };
        let (places, mut parts): (Vec<_>, Vec<_>) =
            self.parts.iter().cloned().enumerate().filter(|own| !is_on_helper(&own.1)).unzip();
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        let notes = Bindings { parts: &mut parts, ..self.bindings() }.auto_weight(is_helper, progress)?;
        places.into_iter().zip(parts).for_each(|(at, part)| self.parts[at] = part);
        self.has_automatic_weights = true;
        Ok(notes)
    }

    /// Gives each joint of `old` that has a `new` id here the weights that it has there. The two have the same meshes.
    pub(super) fn take_weights_of(&mut self, old: &Self, new: impl Fn(JointId) -> Option<JointId>) {
        let mut is_taken = vec![false; self.skeleton.len()];
        old.skeleton.joints().filter_map(&new).for_each(|joint| is_taken[joint.index()] = true);
        let Some(other) = self.skeleton.base().filter(|_| is_taken.contains(&true)) else { return };
        let donor = |part: &Part| {
            let mut donor = part.clone();
            for binding in donor.binding.iter_mut() {
                Arc::make_mut(&mut binding.skin)
                    .joints
                    .iter_mut()
                    .for_each(|joint| *joint = new(*joint).unwrap_or(other));
            }
            donor
        };
        self.bindings().take_weights(&old.all_parts().map(donor).collect::<Vec<_>>(), &is_taken);
        self.has_automatic_weights = false;
    }

    /// Paints weights on the mesh as it is in `pose`.
    pub(crate) fn paint(&mut self, dab: &Dab, pose: &Pose, mirror: Option<&Mirror>) -> Result<()> {
        let mirror = mirror.and_then(|mirror| Some((mirror, symmetry::twin(self, dab.joint, mirror)?)));
        brush::paint(&mut self.bindings(), dab, pose, mirror).map(|()| self.has_automatic_weights = false)
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        diagnose::problems(&self.skeleton, &self.parts, &self.clips)
    }

    pub(crate) fn fix(&mut self, fix: Fix) -> Result<()> {
        let skeleton = self.skeleton.clone();
        match fix {
            Fix::Names => self.skeleton = Arc::new(repair::number_namesakes(&skeleton)?),
            _ => self.all_parts_mut().for_each(|part| repair::fix_weights(&skeleton, part, fix)),
        }
        Ok(())
    }

    pub(crate) fn placement_node(transform: Transform) -> Joint {
        Joint { is_plain: true, ..Joint::new(PLACEMENT, None, transform) }
    }

    pub(crate) fn placement(&self) -> Option<JointId> {
        self.skeleton.nodes().find(|&node| self.skeleton[node].is_plain && self.skeleton[node].name == PLACEMENT)
    }

    /// Skins the meshes to the joints of `other`, and adds its clips. Its own clips are retargeted to the new
    /// joints. Returns what had to be guessed.
    pub(crate) fn take_skeleton(&mut self, other: &Self, progress: &Progress) -> Result<Vec<String>> {
        let (mut rigged, mut other) = (self.clone(), other.clone());
        [&mut rigged, &mut other].into_iter().for_each(|model| model.clips.flatten(&model.skeleton));
        let (ids, mut is_helper) = (rigged.replace_joints(&other)?, vec![false; rigged.skeleton.len()]);
        ids.iter().zip(other.helpers()).for_each(|(id, helps)| id.iter().for_each(|id| is_helper[id.index()] = helps));
        let mut notes = rigged.weight_without(&is_helper, progress)?;
        let is_skeletal = skeletal_nodes(&self.skeleton);
        let moves_joints = |clip: &Clip| {
            clip.is_layered()
                || clip
                    .tracks
                    .iter()
                    .any(|track| track.property != Property::Morphs && is_skeletal[track.joint.index()])
        };
        let moving: Vec<_> = (0..self.clips.len()).filter(|&clip| moves_joints(&self.clips[clip])).collect();
        for &clip in &moving {
            progress.report("Carrying clips over", clip as f32 / self.clips.len() as f32)?;
            let wanted = Retarget { clips: vec![clip], is_own_motion: true, ..Retarget::default() };
            let fitted = rigged.retarget_all(self, &wanted, &Progress::default());
            let fitted = fitted.map_err(|error| error.at("its clips cannot follow the new skeleton"))?.remove(0);
            let speed = self.clips[clip].ground_speed().and(fitted.ground_speed());
            let tracks = fitted.tracks.into_iter().filter(|track| track.joint.index() >= self.skeleton.len());
            rigged.clips.edit(clip, |clip| {
                clip.tracks.extend(tracks);
                clip.set_ground_speed(speed);
            });
        }
        if !moving.is_empty() {
            notes.push("its clips were fitted to the new skeleton, and may differ a little".to_owned());
            notes.extend(rigged.unmatched_limbs(self, &[]));
            let has_layers = self.clips().any(Clip::is_layered);
            notes.extend(has_layers.then(|| "their layers and pins are merged into their keys".to_owned()));
        }
        retire_joints(&mut rigged, self)?;
        rigged.ensure_in_range()?;
        notes.extend(rigged.humanoid.loss_since(&self.humanoid));
        *self = rigged;
        Ok(notes)
    }

    /// Returns where each of the nodes of `other` is now.
    fn replace_joints(&mut self, other: &Self) -> Result<Vec<Option<JointId>>> {
        let theirs = &other.skeleton;

        // The old joints are plain nodes until nothing refers to them.
        let mut nodes: Vec<_> =
            self.skeleton.to_joints().into_iter().map(|joint| Joint { is_plain: true, ..joint }).collect();
        let is_needed = skeletal_nodes(theirs);
        // glTF needs one node above all of a skin's joints.
        let tops = theirs.nodes().filter(|&node| is_needed[node.index()] && theirs[node].parent.is_none()).count();
        let armature = (tops > 1).then(|| JointId::new(nodes.len()));
        nodes.extend(armature.map(|_| Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) }));
        let mut ids = vec![None; theirs.len()];
        for node in theirs.nodes().filter(|node| is_needed[node.index()]) {
            let parent = theirs[node].parent.and_then(|parent| ids[parent.index()]).or(armature);
            ids[node.index()] = Some(JointId::new(nodes.len()));
            nodes.push(Joint { parent, origin: None, is_pinned: false, morphs: Vec::new(), ..theirs[node].clone() });
        }
        self.skeleton = Arc::new(Skeleton::new(nodes)?);
        self.physics.renumber(|_| None);
        self.humanoid.renumber(|_| None);
        for clip in other.clips() {
            let kept = clip.tracks.iter().filter(|track| track.property != Property::Morphs);
            let tracks: Vec<_> =
                kept.filter_map(|t| Some(crate::clip::Track { joint: ids[t.joint.index()]?, ..t.clone() })).collect();
            if !tracks.is_empty() {
                let carried = |event: &Event| Some(Event::new(&event.name, event.time, ids[event.joint.index()]?));
                let events = clip.events.iter().filter_map(carried).collect();
                self.add_clip(Clip {
                    tracks,
                    events,
                    loops: clip.loops,
                    stride: clip.stride,
                    ..Clip::new(&clip.name)
                })?;
            }
        }
        if let Some(node) = other.placement().filter(|_| self.placement().is_none()) {
            let moved = self.move_meshes(theirs[node].rest)?;
            ids.iter_mut().for_each(|id| *id = id.and_then(|id| moved[id.index()]));
        }
        Ok(ids)
    }

    /// Finds the fingers of each hand that has none. A file's own weights are kept, but for the fingers' share of the
    /// hands. Returns what had to be guessed.
    pub fn add_fingers(&mut self, progress: &Progress) -> Result<Vec<String>> {
        let (mut changed, known) = (self.clone(), self.skeleton.len());
        let (mut notes, mut is_helper) = (details::add_fingers(&mut changed)?, self.helpers());
        if changed.skeleton.len() > known {
            let mut weighted = changed.clone();
            is_helper.resize(changed.skeleton.len(), false);
            let weighting_notes = weighted.weight_without(&is_helper, progress)?;
            if self.has_automatic_weights {
                (changed, notes) = (weighted, [notes, weighting_notes].concat());
            } else {
                let is_finger: Vec<_> = changed.skeleton.nodes().map(|node| node.index() >= known).collect();
                changed.bindings().take_weights(&weighted.all_parts().cloned().collect::<Vec<_>>(), &is_finger);
            }
        }
        *self = changed;
        Ok(notes)
    }

    /// Adds a twist bone to each forearm, upper arm and thigh that has none, with a share of that bone's weights. Walks,
    /// reactions and retargeted clips then share each bone's roll with it.
    pub fn add_twist_bones(&mut self) -> Result<()> {
        let mut changed = self.clone();
        details::add_twists(&mut changed).map(|()| *self = changed)
    }

    /// Renames a person's joints from its body plan, so that an engine's own retargeting knows them. The root, spine
    /// joints, neck and collar bones that the engine expects are added where they are missing, and move no skin.
    pub(crate) fn name_joints(&mut self, naming: Naming) -> Result<()> {
        let mut changed = self.clone();
        naming::conform(&mut changed, naming).map(|()| *self = changed)
    }

    /// Grows one smooth, skinned surface round the skeleton, as thick as the joints' radii.
    pub fn grow_mesh(&mut self, progress: &Progress) -> Result<Vec<String>> {
        ensure!(self.parts.is_empty(), "the model has a mesh already");
        progress.report("Growing a mesh", 0.0)?;
        let mut grown = Self { parts: vec![Part::new("body", rigging::grow(&self.skeleton)?)], ..self.clone() };
        let notes = grown.auto_weight(progress)?;
        *self = grown;
        Ok(notes)
    }

    /// Moves, turns and scales the meshes by `change`, in model space. The joints stay where they are.
    pub(crate) fn place_mesh(&mut self, change: Transform) -> Result<()> {
        self.move_meshes(change).map(drop)
    }

    /// The same, and returns each node's new id.
    fn move_meshes(&mut self, change: Transform) -> Result<Vec<Option<JointId>>> {
        let is_sound = change.rotation.length().is_normal() && change.to_affine().inverse().is_finite();
        ensure!(is_sound, "the mesh's placement needs a rotation, and a scale that is not zero");
        let change = Transform { rotation: change.rotation.normalize(), ..change };
        let mut drafts = drafts_of(&self.skeleton);
        let placement = self.placement().map_or(drafts.len(), JointId::index);
        if placement == drafts.len() {
            drafts.push(Draft::new(Self::placement_node(Transform::IDENTITY), None, Affine3A::IDENTITY));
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
        let ids = reshape(self, drafts)?;
        self.parts.iter_mut().for_each(|part| part.node = part.node.or(ids[placement]));
        let skeleton = self.skeleton.clone();
        self.bindings().change_skins(|skin| {
            let moved = |(&joint, &unbind): (&JointId, &Affine3A)| {
                let rest = skeleton.rest_model()[joint];
                crate::math::safe_inverse(&rest) * change.to_affine() * rest * unbind
            };
            let inverse_binds = skin.joints.iter().zip(&skin.inverse_binds).map(moved).collect();
            skin.joints
                .iter()
                .any(|&joint| !skeleton[joint].is_plain)
                .then(|| Skin { inverse_binds, ..(**skin).clone() })
        });
        self.ensure_in_range().map(|()| ids)
    }
}
