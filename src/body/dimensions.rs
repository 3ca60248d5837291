//! How large a figure is, and where its floor is. A sword, a stand or scenery in the same file has no say.

use glam::Vec3;

use super::find::prop_meshes;
use super::plan::BodyPlan;
use crate::math::Bounds;
use crate::settings::{BodyPart, real_size};
use crate::skeleton::Skeleton;
use crate::skin::{Part, Skinning};

/// A bare skeleton's bones are this share of its size thick, unless its joints have radii.
pub(crate) const BARE_RADIUS: f32 = 0.025;

/// In model space at rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dimensions {
    /// Around all that is in the file, which is what a given size measures.
    pub whole: Bounds,
    pub figure: Bounds,
    /// Model units in a metre.
    pub metre: f32,
    /// Whether no joint moves a mesh.
    pub is_bare: bool,
}

impl Dimensions {
    /// Of a model that has no figure. `size` is its longest side in metres, if that is given.
    pub fn of_bounds(whole: Bounds, size: Option<f32>) -> Self {
        Self { whole, figure: whole, metre: whole.size() / real_size(size, whole.size()), is_bare: false }
    }

    pub fn new(skeleton: &Skeleton, parts: &[Part], plan: &BodyPlan, size: Option<f32>) -> Self {
        let (mut whole, mut figure) = (Bounds::EMPTY, Bounds::EMPTY);
        for (part, is_prop) in parts.iter().zip(prop_meshes(skeleton, parts)) {
            for (vertex, position) in part
                .deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear)
                .positions
                .into_iter()
                .enumerate()
            {
                whole.include(position);
                if !is_prop
                    && part
                        .owner(skeleton, vertex)
                        .is_some_and(|joint| !matches!(plan.part(joint), BodyPart::Prop | BodyPart::Helper))
                {
                    figure.include(position);
                }
            }
        }
        let is_bare = figure.is_empty();
        for &joint in plan
            .order
            .iter()
            .filter(|&&joint| is_bare && (plan.part(joint) != BodyPart::Helper || joint == plan.order[0]))
        {
            let (position, radius) = (
                skeleton.rest_model().position(joint),
                skeleton[joint].radius.unwrap_or(BARE_RADIUS * skeleton.bounds().size()),
            );
            [-radius, radius].into_iter().for_each(|side| {
                [&mut figure, &mut whole].into_iter().for_each(|bounds| bounds.include(position + side))
            });
        }
        let measured = if size.is_some() { whole } else { figure };
        Self { whole, figure, is_bare, ..Self::of_bounds(measured, size) }
    }

    /// The point of the usual floor below the model's centre.
    pub fn origin(&self) -> Vec3 {
        self.whole.centre().with_y(if self.figure.is_empty() { 0.0 } else { self.figure.min.y })
    }
}
