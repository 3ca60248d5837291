//! Finding a skeleton in a bare mesh.

mod biped;
mod centring;
mod curves;
mod quadruped;
mod volume;

use glam::Vec3;

use crate::error::{Result, ensure};
use crate::math::Transform;
use crate::mesh::RayTree;
use crate::progress::Progress;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::Surface;

/// A skeleton of a known shape, to be fitted to a mesh that stands upright.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Template {
    /// In a T or A pose. Its joints have VRM's humanoid names.
    Biped,
    /// On all fours.
    Quadruped,
}

/// Joints by name, parent and place. Parents come first.
#[derive(Default)]
struct Sketch(Vec<(String, Option<usize>, Vec3)>);

impl Sketch {
    fn add(&mut self, name: impl Into<String>, parent: Option<usize>, place: Vec3) -> usize {
        self.0.push((name.into(), parent, place));
        self.0.len() - 1
    }

    /// Each hangs from the one before. Returns the last.
    fn chain(&mut self, parent: usize, joints: impl IntoIterator<Item = (String, Vec3)>) -> usize {
        joints.into_iter().fold(parent, |parent, (name, place)| self.add(name, Some(parent), place))
    }
}

/// With no template, the mesh's own curve skeleton.
pub(crate) fn find_skeleton(mut surface: Surface, template: Option<Template>, progress: &Progress) -> Result<Skeleton> {
    let bounds = surface.bounds();
    ensure!(!surface.triangles.is_empty() && bounds.extent().is_finite(), "there is no surface to find a skeleton in");
    // From here on the model is one unit long, so that every constant is a share of its size.
    surface.points.iter_mut().for_each(|point| *point = (*point - bounds.centre()) / bounds.size());
    progress.report("Filling the mesh", 0.0)?;
    let volume = volume::Volume::new(&surface);
    progress.report("Finding limbs", 0.4)?;
    let sketch = match template {
        None => curves::extract(&volume, &RayTree::new(&surface.points, &surface.triangles), progress)?,
        Some(Template::Biped) => biped::fit(&volume)?,
        Some(Template::Quadruped) => quadruped::fit(&volume)?,
    };
    let place = |at: Option<usize>| at.map_or(Vec3::ZERO, |at| sketch.0[at].2 * bounds.size() + bounds.centre());
    let joint = |(at, (name, parent, _)): (usize, &(String, Option<usize>, Vec3))| {
        Joint::new(name, parent.map(JointId::new), Transform::from_translation(place(Some(at)) - place(*parent)))
    };
    Skeleton::new(sketch.0.iter().enumerate().map(joint).collect())
}
