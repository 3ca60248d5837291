//! One joint's rest data.

use glam::Quat;

use super::Limits;
use crate::math::Transform;

/// A joint's index in its [`Skeleton`](super::Skeleton). A parent's is lower than its children's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct JointId(u32);

impl JointId {
    /// The joint at `index`.
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The index into a skeleton's or a pose's arrays.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node of the tree: a joint that users turn, or a plain node that only carries a transform.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Joint {
    /// Not always unique.
    pub name: String,
    /// None for a root.
    pub parent: Option<JointId>,
    /// Relative to the parent.
    pub rest: Transform,
    /// A file's armature, mesh and helper nodes. They are hidden from users, and kept so that
    /// the file is reproduced exactly.
    pub is_plain: bool,
    /// None if they were neither given nor inferred; such a joint is free.
    pub limits: Option<Limits>,
    /// Whether `limits` and `frame` are Sinew's guess, which a better guess may replace.
    pub is_inferred: bool,
    /// The frame that the angles are counted in, in model space at rest, if not the usual one.
    pub frame: Option<Quat>,
    /// How thick a mesh grown around this joint is, in model units.
    pub radius: Option<f32>,
    /// Rest weights of the morph targets of the mesh on this node.
    pub morphs: Vec<f32>,
    /// Which node of the opened file this is.
    #[serde(skip)]
    #[doc(hidden)]
    pub origin: Option<usize>,
    /// Whether that file needs the node for something that Sinew does not edit, such as a camera or a collider.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_pinned: bool,
}

impl Joint {
    /// A free joint.
    pub fn new(name: impl Into<String>, parent: Option<JointId>, rest: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            rest,
            is_plain: false,
            limits: None,
            is_inferred: false,
            frame: None,
            radius: None,
            morphs: Vec::new(),
            origin: None,
            is_pinned: false,
        }
    }

    /// The same joint with limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }
}
