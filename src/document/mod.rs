//! Everything that is saved: the skeleton, the meshes, the clips and the physics settings.
//!
//! This file has [`Document`]'s data, and the files of its subjects have what can be done with it. Their functions take
//! the least that they need: most see no clips, or cannot change them.

mod body;
mod brush;
pub(crate) mod clip_edits;
mod completion;
mod cycle_search;
mod details;
mod diagnose;
pub(crate) mod foot_lock;
pub(crate) mod joints;
pub(crate) mod layers;
mod looping;
pub(crate) mod markers;
mod memory;
mod motion;
mod naming;
pub(crate) mod packing;
mod parting;
pub(crate) mod pins;
mod preparation;
mod provenance;
mod ready;
mod rekey;
mod repair;
mod reshape;
mod retargeting;
mod retire;
mod rig;
mod root_motion;
mod skins;
mod source_pose;
mod symmetry;

#[cfg(test)]
pub(crate) mod tests;
mod trial;

use std::any::Any;
use std::sync::Arc;

pub(crate) use diagnose::{Fix, Problem};

pub(crate) use brush::{Brush, Dab};
pub(crate) use memory::unshared_bytes;
pub use preparation::Prepared;
pub(crate) use provenance::{FileRole, Fingerprint, Provenance};
pub(crate) use ready::standing;
pub use ready::{Engine, Export};
pub use retargeting::Retarget;
pub(crate) use symmetry::mirror_plane;
pub use trial::Fault;

use crate::clip::Clip;
use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::keys::ClipList;
use crate::math::{Bounds, MAX_COORDINATE, is_in_range};
use crate::settings::{Humanoid, Physics};
use crate::skeleton::{Pose, Skeleton};
use crate::skin::{FaceTree, Part, Skin, Skinning};

/// A model. Cloning one is cheap: the copies share their meshes and clips.
#[derive(Debug, Clone, Default)]
pub struct Document {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) parts: Vec<Part>,
    /// Meshes that are not drawn, and must follow the skeleton's changes all the same: lines and points, other
    /// scenes, lower levels of detail and what is hidden. They may have no triangles.
    pub(crate) unshown: Vec<Part>,
    /// The opened file's skins that no mesh uses. They are how it says which nodes are joints.
    pub(crate) spare_skins: Vec<Arc<Skin>>,
    pub(crate) humanoid: Humanoid,
    pub(crate) clips: ClipList,
    pub(crate) physics: Physics,
    /// Whether the weights are wholly Sinew's, and so are made afresh when the skeleton changes.
    pub(crate) has_automatic_weights: bool,
    /// What the reader kept of the opened file, for its writer. Only they know its type.
    pub(crate) source: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) provenance: Provenance,
}

impl Document {
    /// A model with no clips. Fails if a part refers to a joint or vertex that is not there.
    pub fn new(skeleton: Skeleton, parts: Vec<Part>) -> Result<Self> {
        parts
            .iter()
            .try_for_each(|part| part.validate(&skeleton).map_err(|e| e.at(format!("part \"{}\"", part.name))))?;
        Ok(Self { skeleton: Arc::new(skeleton), parts, ..Self::default() })
    }

    /// The joints. There may be none.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The meshes of the default scene. There may be none.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The clips, in the file's order.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = &Clip> {
        self.clips.iter().map(|clip| &**clip)
    }

    /// A clip that outlives the model, for a [`FollowClip`](crate::control::FollowClip).
    pub fn shared_clip(&self, name: &str) -> Result<Arc<Clip>> {
        self.find_clip(name).map(|clip| self.clips[clip].clone())
    }

    /// The index of the first clip of this name, or else the number that `name` spells.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        let by_name = self.clips.iter().position(|clip| clip.name == name);
        match (by_name, name.parse::<usize>()) {
            (Some(index), _) => Ok(index),
            (None, Ok(index)) if index < self.clips.len() => Ok(index),
            (None, Ok(index)) => Err(Error::of(
                ErrorKind::NotFound,
                format!("there is no clip {index}: the model has {}, counted from 0", self.clips.len()),
            )),
            (None, Err(_)) => Err(Error::unknown("clip", name, self.clips.iter().map(|clip| clip.name.as_str()))),
        }
    }

    /// What [`find_clip`](Self::find_clip) finds this clip by. Of clips that share a name, all but the first go by number.
    pub(crate) fn clip_key(&self, clip: usize) -> String {
        Some(self.clips[clip].name.clone()).filter(|name| self.find_clip(name) == Ok(clip)).unwrap_or(clip.to_string())
    }

    /// Adds a clip of this skeleton, and returns its index. No clip is replaced: if the name is
    /// taken, the new one gets a number after it.
    pub fn add_clip(&mut self, clip: Clip) -> Result<usize> {
        let layered = clip.layers.iter().flat_map(|layer| &layer.keys.tracks);
        clip.tracks.iter().chain(layered).try_for_each(|track| track.validate(&self.skeleton))?;
        clip.pins.iter().try_for_each(|pin| pin.validate(&self.skeleton))?;
        let is_valid = |event: &crate::clip::Event| event.joint.index() < self.skeleton.len() && event.time >= 0.0;
        ensure!(clip.events.iter().all(is_valid), "an event is of another skeleton's joint, or has no time");
        Ok(self.clips.add(clip))
    }

    /// A clip with a key for each pose, and a track for all that the model's other clips animate.
    pub(crate) fn clip_of_poses(&self, name: &str, poses: &[Pose], fps: f32) -> Clip {
        Clip::keying(name, &self.skeleton, poses, fps, |channel| self.clips.animates(channel))
    }

    /// What a user knows a part by: its node's name, which the primitives of one mesh share.
    pub(crate) fn label_of<'a>(&'a self, part: &'a Part) -> &'a str {
        let node = part.node.map(|node| &self.skeleton[node].name).filter(|_| part.node != self.placement());
        node.unwrap_or(&part.name)
    }

    pub(crate) fn is_hidden(&self, part: &Part) -> bool {
        self.physics.hidden.iter().any(|label| label == self.label_of(part))
    }

    /// The parts that the user has not hidden. Only they shape the body plan and the ragdoll.
    pub(crate) fn visible_parts(&self) -> Vec<Part> {
        self.parts.iter().filter(|part| !self.is_hidden(part)).cloned().collect()
    }

    /// The shown parts, and then the others.
    pub(crate) fn all_parts(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts.iter().chain(&self.unshown)
    }

    pub(crate) fn all_parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.parts.iter_mut().chain(&mut self.unshown)
    }

    pub(crate) fn skins(&self) -> impl Iterator<Item = &Arc<Skin>> {
        self.all_parts().flat_map(|part| &part.binding).map(|binding| &binding.skin).chain(&self.spare_skins)
    }

    /// Refuses a model that reaches so far that its areas and volumes would not be finite.
    pub(crate) fn ensure_in_range(&self) -> Result<()> {
        let rest = self.skeleton.rest_model();
        let surely_fits = |part: &Part| {
            let corners = part.mesh.positions.iter().copied().collect::<Bounds>().corners();
            part.palette(rest).iter().all(|matrix| corners.iter().all(|&c| is_in_range(matrix.transform_point3(c))))
        };
        let fits = |part: &Part| {
            let posed = part.deform(&self.skeleton, self.skeleton.rest(), rest, Skinning::Linear);
            posed.positions.into_iter().all(is_in_range)
        };
        let is_morphed = |part: &Part| !part.active_morphs(&self.skeleton, self.skeleton.rest()).is_empty();
        let part = self.parts.iter().find(|part| (is_morphed(part) || !surely_fits(part)) && !fits(part));
        let joint = self.skeleton.joints().find(|&joint| !is_in_range(rest.position(joint)));
        if let Some(name) = part.map(|part| &part.name).or(joint.map(|joint| &self.skeleton[joint].name)) {
            bail!(LimitExceeded: "\"{name}\" passes the limit of {MAX_COORDINATE:e} units from the origin");
        }
        Ok(())
    }

    /// Replaces the physics settings, if they are sound.
    pub(crate) fn set_physics(&mut self, physics: Physics) -> Result<()> {
        physics.validate()?;
        ensure!(
            physics.joints().all(|joint| joint.index() < self.skeleton.len()),
            "a setting's joint is not in the skeleton"
        );
        self.physics = physics;
        Ok(())
    }

    /// The box around the meshes in `pose`, or around the joints if there are none.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let model = self.skeleton.model_pose(pose);
        if self.parts.is_empty() {
            return self.skeleton.joints().map(|joint| model.position(joint)).collect();
        }
        self.parts
            .iter()
            .flat_map(|part| part.deform(&self.skeleton, pose, &model, Skinning::Linear).positions)
            .collect()
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.positions.len()).sum()
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.triangles.len()).sum()
    }

    pub(crate) fn junction_face_count(&self) -> usize {
        self.parts.iter().map(|part| FaceTree::new(&self.skeleton, part).junction_faces().len()).sum()
    }
}
