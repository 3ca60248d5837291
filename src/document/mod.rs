//! Everything that is saved: the skeleton, the meshes, the clips and the physics settings.

mod borrow;
mod diagnose;
mod fall;
mod joints;
mod repair;
mod reshape;
mod rig;
mod springs;
#[cfg(test)]
pub(crate) mod tests;
mod walk;
mod weights;

use std::any::Any;
use std::sync::Arc;

pub(crate) use diagnose::{Fix, Problem};
pub use fall::Fall;
pub(crate) use fall::poses_of_steps;
pub use walk::Walk;
pub(crate) use weights::{Brush, Dab};

use crate::clip::Clip;
use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::ragdoll::{Anatomy, Physics, infer_limits};
use crate::skeleton::{Pose, Skeleton};
use crate::skin::{FaceTree, Part, Skinning};

/// A model. Cloning one is cheap: the copies share their meshes and clips.
#[derive(Debug, Clone, Default)]
pub struct Document {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) parts: Vec<Part>,
    pub(crate) clips: Vec<Arc<Clip>>,
    pub(crate) physics: Physics,
    /// Whether the weights are wholly Sinew's, and so are made afresh when the skeleton changes.
    pub(crate) has_automatic_weights: bool,
    /// What the reader kept of the opened file, for its writer. Only they know its type.
    pub(crate) source: Option<Arc<dyn Any + Send + Sync>>,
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

    /// The index of the first clip of this name, or else the number that `name` spells.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        let by_name = self.clips.iter().position(|clip| clip.name == name);
        match (by_name, name.parse::<usize>()) {
            (Some(index), _) => Ok(index),
            (None, Ok(index)) if index < self.clips.len() => Ok(index),
            (None, Ok(index)) => {
                Err(Error::new(format!("there is no clip {index}: the model has {}, counted from 0", self.clips.len())))
            }
            (None, Err(_)) => Err(Error::unknown("clip", name, self.clips.iter().map(|clip| clip.name.as_str()))),
        }
    }

    /// Adds a clip of this skeleton, and returns its index. No clip is replaced: if the name is
    /// taken, the new one gets a number after it.
    pub fn add_clip(&mut self, mut clip: Clip) -> Result<usize> {
        clip.tracks.iter().try_for_each(|track| track.validate(&self.skeleton))?;
        let numbered = (2..).map(|number| format!("{} {number}", clip.name));
        let is_free = |name: &String| self.clips.iter().all(|other| other.name != *name);
        clip.name = std::iter::once(clip.name.clone()).chain(numbered).find(is_free).unwrap_or_default();
        clip.origin = None;
        self.clips.push(Arc::new(clip));
        Ok(self.clips.len() - 1)
    }

    /// A copy for a format that holds one clip.
    pub(crate) fn with_only_clip(&self, clip: usize) -> Self {
        Self { clips: self.clips.get(clip).cloned().into_iter().collect(), ..self.clone() }
    }

    /// The physics settings.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// Replaces them, if they are sound.
    pub fn set_physics(&mut self, physics: Physics) -> Result<()> {
        physics.validate()?;
        crate::error::ensure!(
            physics.joints().all(|joint| joint.index() < self.skeleton.len()),
            "a setting's joint is not in the skeleton"
        );
        self.physics = physics;
        Ok(())
    }

    /// Guesses limits for the joints that have none of their own, from the mesh and the clips.
    pub fn infer_limits(&mut self) {
        if let Ok(anatomy) = self.anatomy() {
            infer_limits(Arc::make_mut(&mut self.skeleton), &anatomy, &self.clips);
        }
    }

    pub(crate) fn anatomy(&self) -> Result<Anatomy> {
        Anatomy::new(&self.skeleton, &self.parts, &self.physics)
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
